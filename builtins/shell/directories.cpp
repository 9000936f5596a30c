// cd, pwd and the directory stack.
#include "builtins/shell/directories.h"

#include <algorithm>

#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

// Logically, `a/..` is removed from the text; but `a` must still be a directory.
Errno enter(Shell& shell, std::string_view path, bool physical) {
  Files& files = shell.process.files;
  const String absolute = path.starts_with('/') ? String(path) : join_path(shell.state.directory.view(), path);
  String logical = normalize_path(absolute);
  if (absolute.starts_with("//") && !absolute.starts_with("///")) logical.insert(logical.begin(), '/');
  bool by_text = !physical;
  for (size_t at = absolute.find("/.."); by_text && at != kNowhere && !shell.is_dash();
       at = absolute.find("/..", at + 1)) {
    by_text = at + 3 < absolute.size() && absolute[at + 3] != '/'
                  ? true
                  : files.stat(normalize_path(absolute.substr(0, at)))->is_directory();
  }
  if (!by_text || failed(files.change_directory(logical))) {
    if (by_text && shell.is_dash()) return Errno::NotFound;
    const Errno error = files.change_directory(path.empty() ? "." : path);
    // Of the folders above one that was removed, only the nearest is remembered.
    if (failed(error) &&
        (!path.starts_with("..") || files.current_directory() || failed(files.change_directory(logical))))
      return error;
    logical = *files.current_directory();
  }
  const Value old = shell.read(slot::kPwd);
  shell.state.directory = Value(logical);
  const bool recorded = shell.assign(slot::kOldpwd, old.is_unset() ? Value() : old);
  if (!shell.assign(slot::kPwd, shell.state.directory) || !recorded)
    shell.process.fail("cannot record the change of directory");
  return Errno::Ok;
}

}  // namespace

Status change_directory(Shell& shell, std::string_view path, bool physical, bool announce) {
  if (shell.is_restricted()) return shell.process.fail("restricted");
  if (path == "." && !shell.is_dash() &&
      !shell.process.files.current_directory()) {  // it was removed, and may have been made again
    if (!failed(enter(shell, path, false))) return shell.process.status();
    shell.process.warn("error retrieving current directory: {}", describe(Errno::NotFound));
    return 0;
  }
  Value search = shell.read(slot::kCdpath);
  const std::string_view first = path.substr(0, path.find('/'));
  Errno error = Errno::NotFound;
  if (!search.str().empty() && !first.empty() && first != "." && first != "..") {
    std::string_view entries = search.view();
    for_each_in_path(search.view(), path, [&](const String& candidate) {
      error = enter(shell, candidate, physical);
      announce |= !failed(error) && !entries.empty() && !entries.starts_with(':');
      entries.remove_prefix(std::min(entries.find(':'), entries.size() - 1) + 1);
      return failed(error);
    });
  }
  if (failed(error)) error = enter(shell, path, physical);
  if (failed(error) && shell.option(ShellOption::CdableVars) && is_name(path)) {
    if (Value named = shell.read(shell.slot_of(path));
        named.is_scalar() && !failed(enter(shell, named.str(), physical)))
      error = Errno::Ok, announce = true;
  }
  if (failed(error) && shell.is_dash()) return shell.process.fail("can't cd to {}", path);
  if (failed(error)) return shell.process.fail("{}: {}", printable_name(path), describe(error));
  if (announce) shell.process.out().line(shell.state.directory.view());
  return shell.process.status();
}

namespace {

// Of -L and -P, the last one counts.
Flags directory_flags(Shell& shell, Arguments arguments, const Flags::Spec& spec, bool& physical) {
  physical = shell.option(ShellOption::Physical);
  return {shell, arguments, spec, [&](char letter, bool /*turned_on*/, std::string_view /*value*/) {
            if (letter != 'e') physical = letter == 'P';
          }};
}

Status run_cd(Shell& shell, Arguments arguments) {
  bool physical = false;
  const Flags flags = directory_flags(shell, arguments, "LPe", physical);
  if (!flags) return kUsageStatus;
  if (flags.operands.size() > 1) return shell.process.fail("too many arguments");
  const bool back = !flags.operands.empty() && flags.operands[0].str() == "-";
  Value path = flags.operands.empty() || back ? shell.read(back ? slot::kOldpwd : slot::kHome) : flags.operands[0];
  if (path.is_unset()) return shell.process.fail("{} not set", back ? "OLDPWD" : "HOME");
  return change_directory(shell, path.str(), physical, back);
}

Status print_physical_directory(Process& process) {
  const Result<String> path = process.files.current_directory();
  if (!path) return process.fail("error retrieving current directory: {}", describe(path.error()));
  process.out().line(*path);
  return 0;
}

Status run_pwd(Shell& shell, Arguments arguments) {
  bool physical = false;
  if (!directory_flags(shell, arguments, "LP", physical)) return kUsageStatus;
  if (physical) return print_physical_directory(shell.process);
  shell.process.out().line(shell.state.directory.view());
  return 0;
}

struct PwdOptions {
  std::optional<bool> logical;
};
constexpr Option<PwdOptions> kPwdOptions[] = {
    {'L', "logical", set_to<&PwdOptions::logical, true>, "use PWD if it leads here"},
    {'P', "physical", set_to<&PwdOptions::logical, false>, "show the path without links"},
};

Status run_pwd_utility(Process& process, const PwdOptions& options, Operands operands) {
  if (!operands.empty()) process.warn("ignoring non-option arguments");
  const bool logical = options.logical.value_or(process.getenv("POSIXLY_CORRECT").has_value());
  const String claimed = logical ? process.getenv("PWD").value_or("") : "";
  const auto has_part = [&](std::string_view part) { return find_text(claimed + '/', part) != kNowhere; };
  if (!claimed.starts_with('/') || has_part("/./") || has_part("/../") ||
      process.files.stat(claimed)->inode != process.files.stat(".")->inode) {
    return print_physical_directory(process);
  }
  process.out().line(claimed);
  return 0;
}

// The stack as dirs shows it: the working directory first.
class Stack {
 public:
  Stack(Shell& shell, Arguments arguments, std::string_view letters) : entries{shell.state.directory}, shell_(shell) {
    if (const Vector<Value>* below = shell.state.directory_stack.get())
      entries.insert(entries.end(), below->rbegin(), below->rend());
    charge(price::kItem * static_cast<int64_t>(entries.size()));
    bool options_ended = false;
    for (Value& argument : arguments.subspan(1)) {
      const std::string_view word = argument.str();
      if (options_ended || word.size() < 2 || (word[0] != '-' && word[0] != '+')) operands.push_back(word);
      else if (word == "--") options_ended = true;
      else if (word.size() == 2 && word[0] == '-' && contains(letters, word[1])) given_ += word[1];
      else if (all_digits(word.substr(1))) position_ = word;
      else if (valid) valid = false, builtin_usage(shell, formatted("{}: invalid number", word));
    }
  }

  bool operator[](char letter) const { return contains(given_, letter); }
  bool has_position() const { return !position_.empty(); }
  std::optional<size_t> position() const {
    const auto count = static_cast<size_t>(
        parse_integer(position_.substr(has_position() ? 1 : 0)).value_or(has_position() ? INT64_MAX : 0));
    if (count < entries.size()) return position_.starts_with('-') ? entries.size() - 1 - count : count;
    if (entries.size() == 1) shell_.process.warn("directory stack empty");
    else
      shell_.process.warn("{}: directory stack index out of range",
                          position_.substr(shell_.process.name == "dirs" ? 1 : 0));
    return std::nullopt;
  }

  // Enters the first entry unless -n was given, keeps the rest, and shows them.
  Status commit(bool enters, bool shows = true) {
    if (enters && !(*this)['n'] &&
        change_directory(shell_, Value(entries[0]).str(), shell_.option(ShellOption::Physical), false) != 0)
      return 1;
    entries[0] = shell_.state.directory;
    shell_.state.directory_stack.edit().assign(entries.rbegin(), entries.rend() - 1);
    for (size_t index = 0; shows && index < entries.size(); ++index)
      shell_.process.out().line(shown(index), index + 1 < entries.size() ? ' ' : '\n');
    return 0;
  }

  String shown(size_t index) const {
    const Text path(entries[index]);
    Value home = shell_.read(slot::kHome);
    const size_t size = home.str().size();
    const bool under_home =
        !(*this)['l'] && size > 1 && path.starts_with(home.view()) && (path.size() == size || path[size] == '/');
    return under_home ? String("~").append(path.substr(size)) : String(path.view());
  }

  Vector<Value> entries;
  Vector<std::string_view> operands;
  bool valid = true;

 private:
  Shell& shell_;
  String given_;
  std::string_view position_;
};

Status run_pushd(Shell& shell, Arguments arguments) {
  Stack stack(shell, arguments, "n");
  if (!stack.valid) return kUsageStatus;
  if (stack.operands.size() > 1) return shell.process.fail("too many arguments");
  Vector<Value>& entries = stack.entries;
  if (!stack.operands.empty()) {
    entries.insert(entries.begin() + (stack['n'] ? 1 : 0),
                   stack.operands[0] == "-" ? shell.read(slot::kOldpwd) : Value(stack.operands[0]));
  } else if (!stack.has_position()) {
    if (stack['n']) return 0;
    if (entries.size() == 1) return shell.process.fail("no other directory");
    std::swap(entries[0], entries[1]);
  } else if (const std::optional<size_t> position = stack.position()) {
    std::rotate(entries.begin(), entries.begin() + static_cast<ptrdiff_t>(*position), entries.end());
  } else {
    return 1;
  }
  return stack.commit(true, !stack['n'] || !stack.operands.empty());
}

Status run_popd(Shell& shell, Arguments arguments) {
  Stack stack(shell, arguments, "n");
  if (!stack.valid) return kUsageStatus;
  if (!stack.operands.empty()) return builtin_usage(shell, formatted("{}: invalid argument", stack.operands[0]));
  if (stack.entries.size() == 1) return shell.process.fail("directory stack empty");
  const std::optional<size_t> position = stack.position();
  if (!position) return 1;
  stack.entries.erase(stack.entries.begin() + static_cast<ptrdiff_t>(std::max<size_t>(*position, stack['n'] ? 1 : 0)));
  return stack.commit(*position == 0);
}

Status run_dirs(Shell& shell, Arguments arguments) {
  const Stack stack(shell, arguments, "clpv");
  if (!stack.valid) return kUsageStatus;
  if (!stack.operands.empty()) return builtin_usage(shell, formatted("{}: invalid option", stack.operands[0]));
  if (stack['c']) {
    shell.state.directory_stack.reset();
    return 0;
  }
  const std::optional<size_t> first = stack.position();
  if (!first) return 1;
  const size_t end = stack.has_position() ? *first + 1 : stack.entries.size();
  for (size_t index = *first; index < end; ++index) {
    if (stack['v']) shell.process.out().print("{:2}  ", index);
    shell.process.out().line(stack.shown(index), stack['v'] || stack['p'] || index + 1 == end ? '\n' : ' ');
  }
  return 0;
}

}  // namespace

extern constexpr Builtin kCd{"cd", run_cd, "[-L|[-P [-e]]] [dir]", "change the working directory"};
extern constexpr Builtin kPwd{"pwd", run_pwd, "[-LP]", "show the working directory"};
extern constexpr Builtin kPushd{"pushd", run_pushd, "[-n] [+N | -N | dir]", "change directory, remembering this one"};
extern constexpr Builtin kPopd{"popd", run_popd, "[-n] [+N | -N]", "go back to a remembered directory"};
extern constexpr Builtin kDirs{"dirs", run_dirs, "[-clpv] [+N] [-N]", "show the remembered directories"};
extern constexpr Utility kPwdUtility = utility<run_pwd_utility, kPwdOptions>("pwd", "", "show the working directory");

}  // namespace fuelsh
