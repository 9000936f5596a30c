// Declaring a utility. Its option table supplies parsing, usage errors, --help, --version and the inventory.
#pragma once

#include <optional>

#include "runtime/process/process.h"

namespace fuelsh {

using OptionValue = std::optional<std::string_view>;

// A real option that fuelsh does not have: using it is an error, and is listed in `unsupported`.
inline constexpr struct Lacking {
} kLacking;
// A real option that has nothing to do in a sandbox.
inline constexpr struct NoEffect {
} kNoEffect;

template <class Options>
struct Option : OptionInfo {
  // For options whose order matters or whose argument needs checking. False, after reporting why, is a usage error.
  // An optional argument that was not given has a null data().
  using Handler = bool (*)(Options& options, Process& process, std::string_view argument);
  using View = std::string_view;

  constexpr Option(char key, View long_name, bool Options::* member, View text)
      : OptionInfo{key, long_name, {}, text}, flag(member) {}
  constexpr Option(char key, View long_name, OptionValue Options::* member, View argument, View text)
      : OptionInfo{key, long_name, argument, text}, last(member) {}
  constexpr Option(char key, View long_name, Vector<View> Options::* member, View argument, View text)
      : OptionInfo{key, long_name, argument, text}, every(member) {}
  constexpr Option(char key, View long_name, Handler handle, View text)
      : OptionInfo{key, long_name, {}, text}, handler(handle) {}
  constexpr Option(char key, View long_name, Handler handle, View argument, View text)
      : OptionInfo{key, long_name, argument, text}, handler(handle) {}
  constexpr Option(char key, View long_name, NoEffect /*tag*/, View argument = {})
      : OptionInfo{key, long_name, argument, "accepted; it has no effect in a sandbox", Support::NoEffect} {}
  constexpr Option(char key, View long_name, Lacking /*tag*/, View argument = {})
      : OptionInfo{key, long_name, argument, "not supported", Support::Lacking} {}

  bool apply(Options& options, Process& process, View argument) const {
    if (flag) options.*flag = true;
    if (last) options.*last = argument;
    if (every) (options.*every).push_back(argument);
    return !handler || handler(options, process, argument);
  }

  bool Options::* flag = nullptr;
  OptionValue Options::* last = nullptr;
  Vector<View> Options::* every = nullptr;
  Handler handler = nullptr;
};

// A handler that stores a constant: {'n', "numeric", set_to<&Options::order, Order::Numeric>, "..."}.
template <auto Member, auto Constant, class Options>
bool set_to(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  options.*Member = Constant;
  return true;
}

// As GNU getopt_long: clusters, abbreviated long names, and options among operands. Gives a status when the
// command is over already: after --help, --version or a usage error.
std::optional<Status> parse_options(const Utility& utility, Process& process, Operands arguments,
                                    FunctionRef<bool(size_t row, std::string_view argument)> apply,
                                    Vector<std::string_view>& operands);
void print_help(const Utility& utility, Writer& out);
void print_version(const Utility& utility, Writer& out);

// Fails with the message, followed by the pointer to --help.
Status usage_error(Process& process, std::string_view message);

template <const auto& Table>
constexpr OptionTable option_table() {
  return {std::size(Table), [](size_t index) -> const OptionInfo& { return Table[index]; }};
}

template <auto Run, class Options, size_t N>
Status run_with_options(const Option<Options> (&table)[N], const Utility& self, Process& process, Operands arguments) {
  Options options{};
  Vector<std::string_view> operands;
  const auto apply = [&](size_t row, std::string_view value) { return table[row].apply(options, process, value); };
  if (const std::optional<Status> status = parse_options(self, process, arguments, apply, operands)) return *status;
  return Run(process, options, Operands(operands));
}

// Run is Status(Process&, Options&, Operands). While it runs, fail() gives the traits' usage_status.
template <auto Run, const auto& Table>
constexpr Utility utility(std::string_view name, std::string_view usage, std::string_view summary,
                          UtilityTraits traits = {}) {
  const auto run = [](const Utility& self, Process& process, Operands arguments) {
    return run_with_options<Run>(Table, self, process, arguments);
  };
  return {name, usage, summary, run, option_table<Table>(), traits};
}

// For a utility with no options of its own. Run is Status(Process&, Operands).
template <auto Run>
constexpr Utility utility(std::string_view name, std::string_view usage, std::string_view summary,
                          UtilityTraits traits = {}) {
  const auto run = [](const Utility& self, Process& process, Operands arguments) -> Status {
    Vector<std::string_view> operands;
    const auto apply = [](size_t /*row*/, std::string_view /*value*/) { return false; };
    const std::optional<Status> status = parse_options(self, process, arguments, apply, operands);
    return status ? *status : Run(process, Operands(operands));
  };
  return {name, usage, summary, run, {}, traits};
}

// Answers a lone --help or --version.
bool answered_help_or_version(const Utility& utility, Process& process, Operands arguments);

// For a utility with a syntax of its own, as find and expr have. `options` is only shown.
template <auto Run>
constexpr Utility raw_utility(std::string_view name, std::string_view usage, std::string_view summary,
                              UtilityTraits traits = {}, OptionTable options = {}) {
  const auto run = [](const Utility& self, Process& process, Operands arguments) -> Status {
    process.failure_status = self.traits.usage_status;
    return answered_help_or_version(self, process, arguments) ? 0 : Run(process, arguments);
  };
  return {name, usage, summary, run, options, traits};
}

// Calls `each` with a reader for every path, or for standard input if there is none. Reports what cannot be read.
void for_each_input(Process& process, Operands paths, FunctionRef<void(Reader& input, std::string_view path)> each);

}  // namespace fuelsh
