// Replacing text in a file, as an agent's edit tool does.
#include <fuelsh/files.hpp>

#include "host/api/sandbox_core.h"

namespace fuelsh {
namespace {

constexpr uint64_t kLargestEdited = 1 << 30;

size_t next_occurrence(std::string_view text, std::string_view part, size_t from) {
  const size_t found = find_text(text.substr(from), part);
  return found == kNowhere ? found : from + found;
}

size_t count_occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = next_occurrence(text, part, at)) != kNowhere; at += part.size()) ++count;
  return count;
}

std::string with_replacements(std::string_view text, std::string_view part, std::string_view replacement) {
  std::string changed;
  size_t done = 0;
  for (size_t at = 0; (at = next_occurrence(text, part, done)) != kNowhere; done = at + part.size())
    changed.append(text.substr(done, at - done)).append(replacement);
  return changed.append(text.substr(done));
}

}  // namespace

size_t FileAccess::edit_file(std::string_view path, std::string_view old_text, std::string_view new_text, bool all) {
  const auto refusal = [&](const std::string& why) {
    return Error("cannot edit " + std::string(path.substr(0, 300)) + ": " + why);
  };
  if (old_text.empty()) throw refusal("the text to replace is empty");
  const std::optional<std::string> text = read_file(path);
  if (!text) throw refusal("there is no such file");
  std::string sought(old_text);
  std::string replacement(new_text);
  std::string changed;
  size_t count = 0;
  {
    const Unmetered unmetered;
    // A model writes its lines with \n, whatever the file's end in.
    if (contains(*text, '\r') && !contains(old_text, '\r') && !contains(new_text, '\r') &&
        count_occurrences(*text, "\r\n") == count_occurrences(*text, "\n")) {
      sought = with_replacements(old_text, "\n", "\r\n");
      replacement = with_replacements(new_text, "\n", "\r\n");
    }
    count = count_occurrences(*text, sought);
    if (count == 0) throw refusal("the text to replace is not there; it must match exactly, white space too");
    // "aa" is in "aaa" twice.
    if (!all && next_occurrence(*text, sought, find_text(*text, sought) + 1) != kNowhere)
      throw refusal("the text to replace is there more than once; give more of what is around it, or replace all");
    if (uint64_t{count} * replacement.size() > kLargestEdited) throw refusal("it would grow by more than 1 GiB");
    changed = with_replacements(*text, sought, replacement);
  }
  write_file(path, changed);
  return count;
}

}  // namespace fuelsh
