// set, shopt and getopts.
#include "builtins/shell/listings.h"
#include "builtins/support/flags.h"
#include "runtime/state/history.h"

namespace fuelsh {
namespace {

void show_option(Shell& shell, const ShellOptionInfo& info, bool as_command) {
  const bool on = shell.option(info.option);
  Writer& out = shell.process.out();
  if (!as_command) out.print("{:<15}\t{}\n", info.name, on ? "on" : "off");
  else if (info.is_shopt) out.print("shopt -{} {}\n", on ? 's' : 'u', info.name);
  else out.print("set {}o {}\n", on ? '-' : '+', info.name);
}

void change_option(Shell& shell, ShellOption which, bool on) {
  if (on && which == ShellOption::History) start_history(shell);
  if (on && which == ShellOption::HistExpand)
    shell.process.kernel().note_unsupported("set", "history expansion (L-SHELL-001)");
  if (on && which == ShellOption::Keyword) shell.process.kernel().note_unsupported("set", "-k (L-SHELL-002)");
  const ShellOptionInfo& info = kShellOptions[static_cast<size_t>(which)];
  const bool inert = info.name.starts_with("compat") || which == ShellOption::GnuErrfmt ||
                     which == ShellOption::Extquote || which == ShellOption::Promptvars;
  if (inert && on != info.initially)
    shell.process.kernel().note_unsupported("shopt", formatted("{} (L-SHELL-002)", info.name));
  if (which != ShellOption::LoginShell && which != ShellOption::RestrictedShell) shell.set_option(which, on);
}

// bash checks every letter before it changes anything, so with a CRLF line end `set -e` leaves errexit off.
String first_invalid_option(Arguments words) {
  bool name_may_follow = false;
  for (Value& each : words) {
    const std::string_view word = each.is_integer() && each.integer() >= 0 ? "" : each.str();
    const bool is_option = word.starts_with('-') || word.starts_with('+');
    if (word == "--" || word == "-" || (!is_option && !name_may_follow)) break;
    name_may_follow = is_option && contains(word, 'o');
    for (const char letter : is_option ? word.substr(1) : "") {
      if (letter != 'o' && letter != 'r' && !option_lettered(letter)) return {word[0], letter};
    }
  }
  return {};
}

Status run_set(Shell& shell, Arguments arguments) {
  Arguments rest = arguments.subspan(1);
  if (rest.empty()) {
    list_variables_and_functions(shell);
    return 0;
  }
  if (const String invalid = first_invalid_option(rest); !invalid.empty())
    return builtin_usage(shell, formatted("{}: invalid option", invalid));
  bool replaces = false;
  while (!rest.empty() && !replaces) {
    const std::string_view word = rest[0].is_integer() && rest[0].integer() >= 0 ? "" : rest[0].str();
    if (!word.starts_with('-') && !word.starts_with('+')) break;
    rest = rest.subspan(1);
    replaces = word == "--";
    if (word == "-") {
      shell.set_option(ShellOption::XTrace, false);
      shell.set_option(ShellOption::Verbose, false);
      break;
    }
    for (const char letter : word.substr(replaces ? 2 : 1)) {
      charge(4 * price::kItem);
      if (letter == 'r' && word[0] == '-') shell.enter_restricted_mode();
      if (letter == 'r' && word[0] == '+' && shell.is_restricted()) {
        builtin_usage(shell, "+r: invalid option");
        return 1;
      }
      if (letter == 'r') continue;
      std::optional<ShellOption> which = option_lettered(letter);
      if (letter != 'o' && !which) return builtin_usage(shell, formatted("{}{}: invalid option", word[0], letter));
      if (!which && (rest.empty() || rest[0].str().starts_with('-') || rest[0].view().starts_with('+'))) {
        for (const ShellOptionInfo& info : kShellOptions) {
          if (!info.is_shopt) show_option(shell, info, word[0] == '+');
        }
        continue;
      }
      if (!which) {
        const std::string_view name = std::exchange(rest, rest.subspan(1))[0].view();
        which = option_named(name, false);
        if (!which) shell.note_misuse();
        if (!which) {
          shell.process.warn("{}: invalid option name", name);
          return kUsageStatus;
        }
      }
      change_option(shell, *which, word[0] == '-');
    }
  }
  if (replaces || !rest.empty()) shell.set_arguments(rest);
  return 0;
}

Status run_shopt(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "opqsu");
  if (!flags) return kUsageStatus;
  if (flags['s'] && flags['u']) return shell.process.fail("cannot set and unset shell options simultaneously");
  const bool changes = flags['s'] || flags['u'];
  if (flags.operands.empty() && !flags['q']) {
    for (const ShellOptionInfo& info : kShellOptions) {
      if (info.is_shopt != flags['o'] && (!changes || shell.option(info.option) == flags['s']))
        show_option(shell, info, flags['p']);
    }
  }
  Status status = 0;
  for (Value& name : flags.operands) {
    charge(8 * price::kItem);
    const std::optional<ShellOption> which = option_named(name.str(), !flags['o']);
    if (!which) {
      shell.process.warn("{}: invalid {}option name", name.view(), flags['o'] ? "" : "shell ");
      if (!flags['o'] || !changes) status = 1;
    } else if (changes) {
      change_option(shell, *which, flags['s']);
    } else {
      if (!flags['q']) show_option(shell, kShellOptions[static_cast<size_t>(*which)], flags['p']);
      if (!shell.option(*which)) status = 1;
    }
  }
  return status;
}

class Getopts {
 public:
  Getopts(Shell& shell, std::string_view spec, std::span<const Value> words)
      : shell_(shell),
        silent_(spec.starts_with(':')),
        spec_(spec.substr(silent_ ? 1 : 0)),
        words_(words),
        offset_(shell.state.option_offset) {
    int64_t given = 1;
    shell.read(slot::kOptind).to_integer(given);
    index_ = static_cast<size_t>(std::max<int64_t>(given, 1)) - 1;
  }

  Status run(std::string_view name) {
    const char letter = next();
    shell_.assign(slot::kOptind, Value::of(static_cast<int64_t>(index_) + 1));
    shell_.state.option_offset = offset_;
    if (argument_.is_unset()) shell_.scopes.unset(slot::kOptarg);
    else shell_.assign(slot::kOptarg, argument_);
    const char shown = letter != 0 ? letter : '?';
    if (!shell_.variables.assign_named(name, Value({&shown, 1}))) return is_name(name) ? kUsageStatus : 1;
    return letter != 0 ? 0 : 1;
  }

 private:
  // 0 at the end of the options.
  char next() {
    index_ = std::min(index_, words_.size());
    if (index_ == words_.size()) {
      offset_ = 0;
      return 0;
    }
    const Text word(words_[index_]);
    if (offset_ == 0 || offset_ >= word.size()) {
      offset_ = 0;
      if (word.size() < 2 || word[0] != '-') return 0;
      if (word.view() == "--") {
        ++index_;
        return 0;
      }
      offset_ = 1;
    }
    const char letter = word[offset_++];
    const std::string_view attached = word.substr(offset_);
    owe_bytes(spec_.size(), price::kScan);
    const size_t known = letter == ':' ? kNowhere : spec_.find(letter);
    const bool takes_value = known != kNowhere && spec_.substr(known + 1).starts_with(':');
    if (attached.empty() || takes_value) ++index_, offset_ = 0;
    if (known == kNowhere) {
      complain("illegal option", letter);
      return '?';
    }
    if (!takes_value) return letter;
    if (attached.empty() && index_ == words_.size()) {
      complain("option requires an argument", letter);
      return silent_ ? ':' : '?';
    }
    argument_ = attached.empty() ? words_[index_++] : Value(attached);
    return letter;
  }

  void complain(std::string_view problem, char letter) {
    if (silent_) argument_ = Value({&letter, 1});
    else if (shell_.read(slot::kOpterr).str() != "0")
      shell_.process.write_error(formatted("{}: {} -- {}\n", Text(shell_.state.name).view(), problem, letter));
  }

  Shell& shell_;
  bool silent_;
  std::string_view spec_;
  std::span<const Value> words_;
  size_t offset_;
  size_t index_ = 0;
  Value argument_ = Value::unset();
};

Status run_getopts(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  if (flags.operands.size() < 2) return builtin_usage(shell);
  charge(4 * price::kItem);
  const Positionals positionals = shell.state.arguments;
  return Getopts(shell, flags.operands[0].str(),
                 flags.operands.size() > 2 ? flags.operands.subspan(2) : positionals.items)
      .run(flags.operands[1].str());
}

}  // namespace

extern constexpr Builtin kSet{"set", run_set, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]",
                              "set options and arguments, or list variables", Builtin::kSpecial};
extern constexpr Builtin kShopt{"shopt", run_shopt, "[-pqsu] [-o] [optname ...]", "set or show bash's further options"};
extern constexpr Builtin kGetopts{"getopts", run_getopts, "optstring name [arg ...]",
                                  "take the next option from the arguments"};

}  // namespace fuelsh
