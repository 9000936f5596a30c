#include "builtins/git/base/glob.h"

#include "runtime/base/unicode.h"

namespace fuelsh::git {
namespace {

// Whether the set that starts at `at` has the byte. Moves past the set, and has nothing if it is not closed.
bool set_has(View pattern, size_t& at, unsigned char byte) {
  const bool negated = ++at < pattern.size() && (pattern[at] == '!' || pattern[at] == '^');
  at += negated ? 1 : 0;
  const auto take = [&] {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    return static_cast<unsigned char>(pattern[at++]);
  };
  bool found = false;
  for (const size_t first = at; at < pattern.size() && (pattern[at] != ']' || at == first);) {
    charge(price::kStep);
    const View ahead = pattern.substr(at, 12);
    if (const size_t end = ahead.starts_with("[:") ? ahead.find(":]", 2) : kNowhere; end != kNowhere) {
      const std::optional<CharClass> kind = char_class_named(ahead.substr(2, end - 2));
      found |= kind && byte < 0x80 && in_class(byte, *kind);
      at += end + 2;
      continue;
    }
    const unsigned char low = take();
    const bool range = at + 1 < pattern.size() && pattern[at] == '-' && pattern[at + 1] != ']';
    at += range ? 1 : 0;
    const unsigned char high = range ? take() : low;
    found |= byte == low || (low <= byte && byte <= high);
  }
  return at++ < pattern.size() && found != negated;
}

// Where to try again, with a star taking more of the text.
struct Retry {
  size_t pattern = kNowhere;
  size_t text = 0;
};

}  // namespace

// Only the last * and the last ** ever need to take more, so matching is never exponential.
bool glob_matches(View pattern, View text, Slashes slashes) {
  const bool separate = slashes == Slashes::Separate;
  Retry star;
  Retry deep;
  for (size_t p = 0, t = 0;;) {
    charge(price::kStep);
    if (p < pattern.size() && pattern[p] == '*') {
      const size_t start = p;
      for (; p < pattern.size() && pattern[p] == '*'; ++p) charge(price::kStep);
      const bool whole = separate && p > start + 1 && (start == 0 || pattern[start - 1] == '/');
      if (p == pattern.size() && (whole || !separate)) return true;
      if (whole && pattern[p] == '/') {
        deep = {++p, t};
        star = {};
      } else {
        star = {p, t};
      }
      continue;
    }
    if (p == pattern.size() && t == text.size()) return true;
    if (p < pattern.size() && t < text.size()) {
      const char c = text[t++];
      const bool wild_allowed = !separate || c != '/';
      if (pattern[p] == '[') {
        if (set_has(pattern, p, static_cast<unsigned char>(c)) && wild_allowed) continue;
      } else if (pattern[p] == '?') {
        ++p;
        if (wild_allowed) continue;
      } else {
        p += pattern[p] == '\\' ? 1 : 0;
        if (p < pattern.size() && pattern[p++] == c) continue;
      }
    }
    if (star.pattern != kNowhere && star.text < text.size() && (!separate || text[star.text] != '/')) {
      p = star.pattern;
      t = ++star.text;
      continue;
    }
    const size_t slash = deep.pattern == kNowhere ? kNowhere : text.find('/', deep.text);
    if (slash == kNowhere) return false;
    owe_bytes(slash - deep.text, price::kScan);
    p = deep.pattern;
    t = deep.text = slash + 1;
    star = {};
  }
}

size_t literal_length(View pattern) {
  charge_bytes(pattern.size(), price::kHeavy);
  return std::min(pattern.find_first_of("*?[\\"), pattern.size());
}

PathGlob::PathGlob(View line)
    : pattern(line), only_folders(take_suffix(pattern, "/")), any_depth(!contains(pattern, '/')) {
  take_prefix(pattern, "/");
  plain_ending = any_depth && pattern.starts_with('*') && literal_length(pattern.substr(1)) + 1 == pattern.size();
}

bool PathGlob::matches(View path, bool is_folder) const {
  charge(price::kItem + current_meter->fuel_for(path.size(), price::kScan));
  if (only_folders && !is_folder) return false;
  if (plain_ending) return path.ends_with(pattern.substr(1));
  return glob_matches(pattern, any_depth ? name_of(path) : path, Slashes::Separate);
}

}  // namespace fuelsh::git
