#include "builtins/search/ignore_rules.h"

namespace fuelsh {
namespace {

// In extended syntax.
String regex_for(std::string_view glob) {
  charge_bytes(glob.size(), price::kHeavy);
  String regex = "^";
  int braces = 0;
  for (size_t at = 0; at < glob.size(); ++at) {
    const char c = glob[at];
    const std::string_view rest = glob.substr(at);
    if ((at == 0 || glob[at - 1] == '/') && (rest == "**" || rest.starts_with("**/"))) {
      regex += rest == "**" ? ".+" : "(.*/)?";
      at += 2;
    } else if (c == '*' || c == '?') {
      regex += c == '*' ? "[^/]*" : "[^/]";
    } else if (c == '[') {
      const bool negated = rest.starts_with("[!") || rest.starts_with("[^");
      const size_t end = rest.find(']', negated ? 3 : 2);
      if (end == kNowhere) return "[";
      regex.append(negated ? "[^" : "[").append(rest.substr(0, end + 1).substr(negated ? 2 : 1));
      at += end;
    } else if (c == '{' || (braces > 0 && (c == ',' || c == '}'))) {
      braces += int{c == '{'} - int{c == '}'};
      regex += c == '{' ? '(' : c == ',' ? '|' : ')';
    } else {
      if (c == '\\' && at + 1 < glob.size()) ++at;
      if (contains("\\.[*^$+?(){|", glob[at])) regex += '\\';
      regex += glob[at];
    }
  }
  return regex += '$';
}

bool remove_prefix(std::string_view& text, char c) {
  const bool present = text.starts_with(c);
  if (present) text.remove_prefix(1);
  return present;
}

}  // namespace

bool IgnoreRules::add(Kernel& kernel, std::string_view glob, bool ignore_case) {
  const bool negated = remove_prefix(glob, '!');
  const bool only_directories = glob.ends_with('/');
  if (only_directories) glob.remove_suffix(1);
  const bool only_name = !remove_prefix(glob, '/') && !contains(glob, '/');
  Ref<Regex> regex = compile_regex(kernel, regex_for(glob), {.ignore_case = ignore_case}).regex;
  if (!regex) return false;
  has_plain_rule_ |= !negated;
  rules_.push_back({std::move(regex), negated, only_directories, only_name});
  return true;
}

void IgnoreRules::add_lines(Kernel& kernel, std::string_view text, bool ignore_case) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    charge(price::kItem + current_meter->fuel_for(line.size(), price::kByteLoop));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    while (!line.empty() && is_space(line.back()) && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (!line.empty() && !line.starts_with('#')) add(kernel, line, ignore_case);
  }
}

std::optional<bool> IgnoreRules::match(std::string_view relative_path, bool directory) const {
  const std::string_view name = relative_path.substr(relative_path.rfind('/') + 1);
  for (size_t index = rules_.size(); index-- > 0;) {
    const Rule& rule = rules_[index];
    charge(price::kStep);
    if ((directory || !rule.only_directories) && rule.regex->matches(rule.only_name ? name : relative_path))
      return !rule.negated;
  }
  return std::nullopt;
}

}  // namespace fuelsh
