#include "builtins/support/wording.h"

#include <algorithm>

#include "runtime/base/escapes.h"

namespace fuelsh {

String in_shell_quotes(std::string_view name) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; };
  if (contains(name, '\'') && name.find_first_of("\"$`\\!") == kNowhere && std::ranges::none_of(name, is_control))
    return formatted("\"{}\"", name);
  String text;
  bool controls = false;
  do {
    const auto size = static_cast<size_t>(
        std::ranges::find_if(name, [&](char c) { return is_control(c) != controls; }) - name.begin());
    owe(price::kItem);
    quote_single(name.substr(0, size), text);
    name.remove_prefix(size);
    controls = !controls;
  } while (!name.empty());
  return text;
}

String in_locale_quotes(const Process& process, std::string_view text) {
  return process.utf8() ? formatted("‘{}’", text) : formatted("'{}'", text);
}

std::optional<size_t> match_choice(Process& process, std::string_view subject, std::string_view argument,
                                   std::initializer_list<std::string_view> choices) {
  size_t chosen = 0;
  int matches = 0;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (choices.begin()[index] == argument) return index;
    if (!choices.begin()[index].starts_with(argument)) continue;
    chosen = index;
    ++matches;
  }
  if (matches == 1) return chosen;
  String message = formatted("{} argument {} for {}\nValid arguments are:", matches == 0 ? "invalid" : "ambiguous",
                             in_locale_quotes(process, argument), in_locale_quotes(process, subject));
  for (const std::string_view choice : choices) append_format(message, "\n  - {}", in_locale_quotes(process, choice));
  usage_error(process, message);
  return std::nullopt;
}

}  // namespace fuelsh
