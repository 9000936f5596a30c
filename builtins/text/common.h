// Chores that the text tools share.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

inline constexpr std::string_view kZeroHelp = "lines end with NUL, not newline";
constexpr char line_end(bool zero_terminated) { return zero_terminated ? '\0' : '\n'; }

// An argument as messages show it: ‘text’, or 'text' in the C locale.
String quoted(const Process& process, std::string_view text);
Status extra_operand(Process& process, std::string_view operand);
// For a tool that takes exactly two operands. Reports any other number.
bool has_two_operands(Process& process, Operands operands);

// Decimal digits, after an optional plus. Saturates.
std::optional<uint64_t> parse_count(std::string_view text);
// These store a number of at least `least`, or fail with "COMPLAINT: ‘text’". A size may have a suffix.
bool read_count(Process& process, std::string_view text, std::string_view complaint, uint64_t least, uint64_t& count);
bool read_size(Process& process, std::string_view text, std::string_view complaint, uint64_t least, uint64_t& size);

// Which of `choices` the argument of --OPTION abbreviates. Reports a usage error if none does.
std::optional<size_t> choose(Process& process, std::string_view option, std::string_view argument,
                             std::initializer_list<std::string_view> choices);

inline Operands or_standard_input(Operands paths) {
  static constexpr std::string_view kStandardInput[] = {"-"};
  return paths.empty() ? Operands(kStandardInput) : paths;
}
// Opens `path`, or reports why not.
std::optional<Reader> open_input(Process& process, std::string_view path);
// Reports the error that ended the input, if one did.
void check_input(Process& process, const Reader& input, std::string_view path);
std::optional<Bytes> read_whole(Process& process, std::string_view path);

// The NUL-separated names of --files0-from=PATH.
struct NameList {
  bool read(Process& process, std::string_view path, Operands operands);

  Bytes text;
  Vector<std::string_view> names;
};

// As Reader::lines, but the last line gets its delimiter too.
Bytes whole_lines(Reader& input, char delimiter);

// Standard output, or the file that an option or operand names.
class Output {
 public:
  explicit Output(Process& process) : process_(process) {}
  bool open(OptionValue path);
  Writer& writer() { return file_ ? *file_ : process_.out(); }
  Status finish();

 private:
  Process& process_;
  std::optional<Writer> file_;
};

// Right-aligned, as "%7d" would.
void write_padded(Writer& out, std::string_view text, size_t width, char fill = ' ');

// Calls `each` on parts of `text` small enough that a run can pause between them, after paying for each.
template <class Each>
void in_paid_parts(std::string_view text, Rate rate, Each each) {
  for (size_t at = 0; at < text.size(); at += Stream::kChunk) {
    const std::string_view part = text.substr(at, Stream::kChunk);
    charge_bytes(part.size(), rate);
    each(part);
  }
}

}  // namespace fuelsh
