// Chores that the text tools share.
#pragma once

#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/regex/regex.h"

namespace fuelsh {

// For a loop that keeps some state, and writes, for every byte.
inline constexpr Rate kByteMachine{2 * price::kByteLoop.per_64_bytes};

inline constexpr std::string_view kUtilLinux = "util-linux 2.38.1";
inline constexpr std::string_view kNulByte("\0", 1);
inline constexpr std::string_view kZeroHelp = "lines end with NUL, not newline";
constexpr char line_end(bool zero_terminated) { return zero_terminated ? '\0' : '\n'; }

// An argument as messages show it: ‘text’, or 'text' in the C locale.
String quoted(const Process& process, std::string_view text);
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
// The same, as "cannot open 'PATH' for reading". A directory opens, and fails when read.
std::optional<Reader> open_for_reading(Process& process, std::string_view path);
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

// Appends the parts of `text` between any of the bytes of `separators`; with `merge`, only those that are not empty.
void split_at(std::string_view text, std::string_view separators, bool merge, Vector<std::string_view>& parts);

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

// As "%07d" would.
void write_zero_padded(Writer& out, int64_t number, size_t width);

// Null, after reporting why, if the pattern is bad.
Ref<Regex> compile_or_report(Process& process, std::string_view pattern, RegexSyntax syntax);

// Calls `each` with every chunk of the input, after paying for it, while output can be written.
void for_each_chunk(Process& process, Reader& input, Rate rate, FunctionRef<void(std::string_view)> each);

}  // namespace fuelsh
