#include "runtime/state/history.h"

#include <algorithm>

#include "runtime/expand/glob.h"

namespace fuelsh {
namespace {

Value history_setting(Shell& shell, std::string_view name) {
  const std::optional<Slot> slot = shell.variables.find(name);
  return slot ? shell.read(*slot) : Value::unset();
}

bool is_left_out(Shell& shell, std::string_view entry, bool repeats) {
  Value control = history_setting(shell, "HISTCONTROL");
  charge_bytes(control.str().size(), price::kByteLoop);
  const auto asks = [&](std::string_view word) {
    return find_text(control.view(), word) != kNowhere || find_text(control.view(), "ignoreboth") != kNowhere;
  };
  if ((repeats && asks("ignoredups")) || (entry.starts_with(' ') && asks("ignorespace"))) return true;
  Value ignored = history_setting(shell, "HISTIGNORE");
  return std::ranges::any_of(split_pattern(ignored.str(), ':'), [&](std::string_view pattern) {
    return pattern == "&" ? repeats : Pattern(pattern, pattern_options(shell, PatternUse::ExactCase)).matches(entry);
  });
}

}  // namespace

History& history_of(Shell& shell) {
  const int64_t most = parse_integer(history_setting(shell, "HISTSIZE").str()).value_or(-1);
  History& history = shell.process.kernel().history.edit();
  if (const int64_t extra = std::ssize(history.lines) - most; most >= 0 && extra > 0) {
    owe(std::ssize(history.lines));
    history.lines.erase(history.lines.begin(), history.lines.begin() + static_cast<ptrdiff_t>(extra));
    history.saved -= std::min(history.saved, static_cast<size_t>(extra));
    history.first_number += extra;
  }
  return history;
}

void start_history(Shell& shell) {
  constexpr int64_t kUsualSize = 500;
  if (history_setting(shell, "HISTSIZE").is_unset()) shell.assign(shell.slot_of("HISTSIZE"), Value::of(kUsualSize));
  if (history_of(shell).lines.empty()) read_history(shell, history_setting(shell, "HISTFILE").str());
}

bool read_history(Shell& shell, std::string_view path) {
  Result<Reader> file = shell.process.open_reader(path);
  Vector<Value> lines;
  for (std::string_view line; file && file->line(line);) {
    if (!line.empty()) lines.emplace_back(line.substr(0, line.find('\0')));
  }
  History& history = history_of(shell);
  history.lines.insert(history.lines.end(), lines.begin(), lines.end());
  history.saved = history.lines.size();
  history.ends_with_current &= lines.empty();
  return static_cast<bool>(file);
}

bool add_to_history(Shell& shell, std::string_view entry) {
  charge(price::kAllocation);
  const Vector<Value>& lines = history_of(shell).lines;
  if (is_left_out(shell, entry, !lines.empty() && lines.back().view() == entry)) return false;
  history_of(shell).lines.emplace_back(entry);
  return true;
}

void record_command(Shell& shell, std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  for (size_t end = text.find('\n'); end != kNowhere; end = text.find('\n')) {
    const std::string_view line = trim_space(text.substr(0, end));
    if (!line.empty() && line[0] != '#') break;
    if (!line.empty()) add_to_history(shell, text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  // A here-document's last line keeps its newline.
  const bool has_document = text.find('\n') + 1 < text.size() && find_text(text, "<<") != kNowhere;
  if (text.ends_with('\n') && !has_document) text.remove_suffix(1);
  const bool added = add_to_history(shell, text);
  history_of(shell).ends_with_current = added;
}

}  // namespace fuelsh
