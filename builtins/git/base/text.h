// Cutting, quoting and tidying text as git does. Each function pays for the bytes that it looks at.
#pragma once

#include <optional>

#include "builtins/git/base/fatal.h"
#include "runtime/base/text.h"

namespace fuelsh::git {

inline bool take_prefix(View& text, View prefix) {
  const bool present = text.starts_with(prefix);
  if (present) text.remove_prefix(prefix.size());
  return present;
}
inline bool take_suffix(View& text, View suffix) {
  const bool present = text.ends_with(suffix);
  if (present) text.remove_suffix(suffix.size());
  return present;
}
inline View without_prefix(View text, View prefix) { return text.substr(text.starts_with(prefix) ? prefix.size() : 0); }
// Takes the delimiter too, and gives what came before it.
View take_until(View& text, char delimiter);
inline View take_line(View& text) { return take_until(text, '\n'); }
inline View first_line(View text) { return take_line(text); }
View take_digits(View& text);
// Digits, as a number that stops growing where it could overflow.
int64_t take_number(View& text);
std::optional<uint32_t> parse_octal(View text);
Vector<View> split(View text, char delimiter);
View trim_end(View text);
String concat(View a, View b, View c = {});
String lowered(View text);
// Whether `word` is one of the blank-separated `words`.
bool is_one_of(View word, View words);
inline View plural(size_t count) { return count == 1 ? "" : "s"; }
size_t text_width(View text);
// `prefix` before each line.
String indented(View text, View prefix);
bool looks_binary(View data);

inline uint32_t big_endian(View bytes, size_t at) {
  uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at);
  return __builtin_bswap32(word);
}
void append_big_endian(String& out, uint32_t word);

// Paths within a repository have no slash at either end, and the top is the empty path.
inline View folder_of(View path) { return path.substr(0, contains(path, '/') ? path.rfind('/') : 0); }
inline View name_of(View path) { return path.substr(path.rfind('/') + 1); }
inline bool is_under(View path, View folder) {
  return folder.empty() || (path.size() > folder.size() && path[folder.size()] == '/' && path.starts_with(folder));
}
// How `path` is reached from the folder `prefix`, which ends in a slash unless it is empty.
String relative_to(View path, View prefix);
void sort_paths(Vector<String>& paths);
// Whether it stays within the working tree and outside .git.
bool is_safe_path(View path);

// In double quotes with C's escapes, if it needs them.
String c_quoted(View text, bool escape_high_bytes, bool quote_spaces = false);
// Takes a string that starts with a double quote.
std::optional<String> take_c_quoted(View& text);

// Without trailing blanks, doubled blank lines, or blank lines at either end; and without # lines if asked.
String tidy_message(View text, bool drop_comments);
// The first paragraph as one line. The rest is left in `message`.
String take_subject(View& message);
inline String subject_of(View message) { return take_subject(message); }

}  // namespace fuelsh::git
