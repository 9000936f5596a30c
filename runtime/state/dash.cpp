#include "runtime/state/dash.h"

#include "runtime/process/spawn.h"

namespace fuelsh {

bool is_on(const Shell& shell, const DashOption& option) {
  if (option.kept_in) return shell.option(*option.kept_in);
  return option.letter == 'i' ? shell.state.interactive : shell.state.source_flag == 's';
}

String dash_option_letters(const Shell& shell) {
  owe(std::ssize(kDashOptions));
  String letters;
  for (const DashOption& option : kDashOptions) {
    if (option.letter != 0 && is_on(shell, option)) letters.insert(letters.begin(), option.letter);
  }
  return letters;
}

Status fail_as_dash(Shell& shell, std::string_view message) {
  if (shell.process.name.empty()) shell.error("{}", message);
  else shell.process.warn("{}", message);
  shell.note_misuse(Misuse::Syntax);
  return kDashFailure;
}

std::optional<int> dash_count(Shell& shell, std::string_view text) {
  const std::optional<int64_t> number = parse_integer(trim_space(text));
  if (number && *number >= 0 && *number <= INT32_MAX) return static_cast<int>(*number);
  fail_as_dash(shell, formatted("Illegal number: {}", text));
  return std::nullopt;
}

String dash_open_failure(std::string_view path, Errno error, bool creating) {
  const bool missing = error == Errno::NotFound || error == Errno::NotDirectory;
  return formatted("cannot {} {}: {}", creating ? "create" : "open", path,
                   !missing   ? describe(error)
                   : creating ? "Directory nonexistent"
                              : "No such file");
}

Status report_unstarted(Shell& shell, std::string_view name, Errno error) {
  const bool missing = !name.empty() && (error == Errno::NotFound || error == Errno::NotDirectory);
  const bool denied = name.empty() || error == Errno::IsDirectory;
  shell.error("{}{}: {}", shell.process.name == "exec" ? "exec: " : "", name,
              missing ? "not found" : describe(denied ? Errno::AccessDenied : error));
  return missing || !contains(name, '/') ? kNotFound : kCannotExecute;
}

String with_plain_carets(std::string_view pattern) {
  owe_bytes(pattern.size(), price::kByteLoop);
  String plain;
  for (const char c : pattern) {
    if (c == '^' && plain.ends_with('[')) plain += '\\';
    plain += c;
  }
  return plain;
}

}  // namespace fuelsh
