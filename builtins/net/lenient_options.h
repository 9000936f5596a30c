// Reads the options of curl, wget and http. They have hundreds, so one that is not in the table is ignored and listed
// in the result's `unsupported` (L-CURL-002).
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh::net {

struct Dialect {
  // The real options that the table leaves out and that take a value, which must not be mistaken for a URL.
  std::string_view letters_with_value;
  std::string_view names_with_value;  // each between spaces
  std::string_view stop;              // the option that ends one group of arguments, if any
};

class LenientParser {
 public:
  LenientParser(const Utility& utility, const Dialect& dialect, Process& process, Operands arguments)
      : utility_(utility), dialect_(dialect), process_(process), rest_(arguments) {}

  // Gives a status when the command is over already: after --help, --version or a usage error.
  template <class Options>
  std::optional<Status> parse(Options& options, Vector<std::string_view>& operands) {
    return parse_group(operands, [&](const OptionInfo& row, std::string_view value, bool on) {
      const auto& option = static_cast<const Option<Options>&>(row);
      if (on) return option.apply(options, process_, value);
      if (option.flag) options.*option.flag = false;
      return true;
    });
  }
  bool at_end() const { return rest_.empty(); }
  // Says on stderr what has been ignored since the last call.
  void warn_of_ignored(bool quiet);

 private:
  // `on` is false for --no-NAME.
  using Apply = FunctionRef<bool(const OptionInfo& row, std::string_view value, bool on)>;

  std::optional<Status> parse_group(Vector<std::string_view>& operands, Apply apply);
  bool parse_letters(std::string_view letters, Apply apply);
  bool parse_name(std::string_view word, Apply apply);
  const OptionInfo* find_name(std::string_view name, bool abbreviated) const;
  // Without `row`, the option is ignored.
  bool use(const OptionInfo* row, const String& spelling, bool takes_value, OptionValue value, Apply apply);

  const Utility& utility_;
  const Dialect& dialect_;
  Process& process_;
  Operands rest_;
  Vector<String> ignored_;
  Status status_ = 0;
  bool stopped_ = false;
};

// Lists something that a command goes on without.
void note_ignored(Process& process, std::string_view what);

bool read_seconds(Process& process, std::string_view text, Nanoseconds& time);
bool read_count(Process& process, std::string_view text, int64_t& count);

// Handlers for an option table.
template <auto Member, class Options>
bool set_seconds(Options& options, Process& process, std::string_view text) {
  return read_seconds(process, text, options.*Member);
}
template <auto Member, class Options>
bool set_count(Options& options, Process& process, std::string_view text) {
  return read_count(process, text, options.*Member);
}

}  // namespace fuelsh::net
