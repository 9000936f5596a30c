// bash and sh: a new shell inside the same sandbox and limits.
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/version.h"
#include "runtime/process/spawn.h"

namespace fuelsh {

extern const Utility kDash;

namespace {

constexpr std::string_view kUsage =
    "[-abefhilmnprtuvxBCEHPT] [-o OPTION] [-O SHOPT] [-c SCRIPT [NAME] | -s | FILE] [ARG]...";

// A status when there is nothing more to do.
std::optional<Status> long_option(Process& process, std::string_view word, Operands& rest,
                                  ShellInvocation& invocation) {
  if (word == "--help") {
    process.out().print("Usage: {} {}\nstart a new shell in this sandbox\n", process.name, kUsage);
    return 0;
  }
  if (word == "--version") {
    process.out().print("GNU bash, version {} (compatible; this is fuelsh {})\n", kBashVersion, release_version());
    return 0;
  }
  if (word == "--login") invocation.login = true;
  else if (word == "--restricted") invocation.restricted = true;
  else if (word == "--posix") invocation.options.emplace_back(ShellOption::Posix, true);
  else if (word == "--verbose") invocation.options.emplace_back(ShellOption::Verbose, true);
  else if (word == "--noprofile") invocation.no_profile = true;
  else if ((word == "--rcfile" || word == "--init-file") && !rest.empty()) rest = rest.subspan(1);
  else if (word == "--pretty-print") invocation.action = ShellInvocation::Action::PrettyPrint;
  else if (word == "--dump-strings") invocation.action = ShellInvocation::Action::ListLocaleStrings;
  else if (word == "--debugger" || word == "--dump-po-strings") return process.lack(word);
  else if (word != "--norc" && word != "--noediting") return process.fail("{}: invalid option", word);
  return std::nullopt;
}

template <bool Posix>
Status run_shell(const Utility& /*self*/, Process& process, Operands rest) {
  if (Posix && process.kernel().sh == ShellKind::Dash) return kDash.run(kDash, process, rest);
  process.failure_status = kUsageStatus;
  ShellInvocation invocation{.name = process.called_as};
  // A dash before the name that it is called by makes a login shell, and the name itself may choose a mode.
  invocation.login = process.called_as.starts_with('-');
  const std::string_view called = base_name(process.called_as.substr(invocation.login ? 1 : 0));
  invocation.restricted = called == "rbash";
  if (Posix || called == "sh") invocation.options.emplace_back(ShellOption::Posix, true);
  const auto take = [&] { return std::exchange(rest, rest.subspan(1))[0]; };
  bool has_command = false;
  bool from_stdin = false;
  while (!rest.empty() && (rest[0].starts_with('-') || rest[0].starts_with('+'))) {
    const std::string_view word = take();
    if (word == "--" || word == "-") break;
    if (word.starts_with("--")) {
      if (const std::optional<Status> status = long_option(process, word, rest, invocation)) return *status;
      continue;
    }
    for (const char letter : word.substr(1)) {
      charge(4 * price::kItem);
      std::optional<ShellOption> which = option_lettered(letter);
      if (letter == 'c') has_command = true;
      else if (letter == 's') from_stdin = true;
      else if (letter == 'l') invocation.login = true;
      else if (letter == 'i') invocation.interactive = true;
      else if (letter == 'r') invocation.restricted = true;
      else if (letter == 'D') invocation.action = ShellInvocation::Action::ListLocaleStrings;
      else if (letter != 'o' && letter != 'O' && !which) return process.fail("{}{}: invalid option", word[0], letter);
      else if (!which && rest.empty()) return process.fail("-{}: option requires an argument", letter);
      else if (const std::string_view name = which ? "" : take();
               !which && !(which = option_named(name, letter == 'O'))) {
        return process.fail("{}: invalid {}option name", name, letter == 'O' ? "shell " : "");
      }
      if (which) invocation.options.emplace_back(*which, word[0] == '-');
    }
  }
  if (has_command && rest.empty()) return process.fail("-c: option requires an argument");
  if (has_command) invocation.command = take();
  if (!rest.empty() && (has_command || !from_stdin)) invocation.name = take();
  if (!has_command && !from_stdin && invocation.name.data() != process.called_as.data())
    invocation.script = invocation.name;
  invocation.arguments = rest;
  if (has_command && invocation.action == ShellInvocation::Action::PrettyPrint)
    invocation.action = ShellInvocation::Action::Run;
  Bytes source;
  if (!has_command && invocation.action != ShellInvocation::Action::Run) {
    Result<Reader> file = process.open_reader(invocation.script.value_or("-"));
    process.failure_status = kNotFound;
    if (!file) return process.report(invocation.name, file.error());
    source = file->all();
    invocation.command = source.view();
  }
  return process.kernel().shells->launch(process, invocation);
}

}  // namespace

extern constexpr Utility kBash{"bash",           kUsage, "start a new shell in this sandbox",
                               run_shell<false>, {},     {"GNU bash 5.2"}};
extern constexpr Utility kSh{"sh", kUsage,          "bash in POSIX mode, or dash with --sh dash", run_shell<true>,
                             {},   {"GNU bash 5.2"}};

}  // namespace fuelsh
