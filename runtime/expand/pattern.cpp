#include "runtime/expand/pattern.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/platform.h"
#include "runtime/base/recursion.h"
#include "runtime/expand/brackets.h"

namespace fuelsh {
namespace {

size_t set_length(std::string_view text) {
  return read_brackets(text, false, [](char32_t, char32_t) {}, [](CharClass) {});
}

// Most text has few places that start as the needle does. Where they are many, each is paid for until the search that
// is linear at any rate is the cheaper.
size_t find_literal(std::string_view text, std::string_view needle, size_t from) {
  if (needle.size() > text.size() - from) {
    charge(price::kStep);
    return kNowhere;
  }
  if (needle.size() == 1) {
    const size_t found = text.find(needle[0], from);
    charge((found != kNowhere ? 2 : 1) * price::kStep +
           current_meter->fuel_for(std::min(found, text.size()) - from + 1, price::kScan));
    return found;
  }
  const std::string_view starts = text.substr(0, text.size() - needle.size() + 1);
  int64_t fuel = 0;
  size_t at = from;
  for (; (at = starts.find(needle[0], at)) != kNowhere; ++at) {
    fuel += price::kStep;
    if (text[at + needle.size() - 1] == needle.back()) {
      fuel += current_meter->fuel_for(needle.size(), price::kCopy);
      if (std::memcmp(text.data() + at, needle.data(), needle.size()) == 0) break;
    }
    if (static_cast<size_t>(fuel) > 2 * (at - from) + 64) {
      const size_t start = std::exchange(at, find_text(text, needle, at));
      fuel += current_meter->fuel_for(std::min(at, text.size()) - start + needle.size(), price::kHeavy);
      break;
    }
  }
  charge(price::kStep + fuel + current_meter->fuel_for(std::min(at, text.size()) - from + 1, price::kScan));
  return at;
}

// Besides a step for each character.
int64_t price_of_making(std::string_view source) { return 2 * price::kAllocation + 2 * std::ssize(source); }

bool opens_group(std::string_view text, size_t at) {
  return at + 1 < text.size() && text[at + 1] == '(' && contains("?*+@!", text[at]);
}

bool is_closed(std::string_view group) {
  int depth = 0;
  for (size_t at = 0; at < group.size(); ++at) {
    charge(price::kStep);
    if (group[at] == '\\') {
      ++at;
    } else if (group[at] == '[') {
      const size_t length = set_length(group.substr(at));
      if (length == 0) return false;
      at += length - 1;
    } else if (group[at] == '(') {
      ++depth;
    } else if (group[at] == ')' && --depth == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_pattern(std::string_view text, bool extglob) {
  owe_bytes(text.size(), price::kByteLoop);
  bool bracket = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '*' || c == '?' || (c == ']' && bracket)) return true;
    if (extglob && (c == '+' || c == '@' || c == '!') && text.substr(at + 1).starts_with('(')) return true;
    if (c == '\\') ++at;
    bracket = c != '/' && (bracket || c == '[');
  }
  return false;
}

String without_backslashes(std::string_view text) {
  owe_bytes(text.size(), price::kByteLoop);
  String plain;
  for (size_t at = 0; at < text.size(); ++at) plain += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
  return plain;
}

Pattern::Pattern(std::string_view source, PatternOptions options) : source_(source), options_(options) {
  charge(price_of_making(source));
  if (parse_literals_and_stars()) return;
  atoms_.reserve(source.size());
  parse(0, false);
  if (std::ranges::find(atoms_, Atom::kGroup, &Atom::kind) == atoms_.end()) make_segments();
  else make_automaton();
}

// Most patterns that are made at run time are like *" $word "*, and need no atoms. False if it is not one.
bool Pattern::parse_literals_and_stars() {
  const std::string_view text = source_;
  size_t stars = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (contains("?[(", text[at])) return false;
    stars += static_cast<size_t>(text[at] == '*');
    at += static_cast<size_t>(text[at] == '\\');
  }
  if (options_.ignore_case || !is_ascii(text)) return false;
  segments_.reserve(stars + 1);
  segments_.emplace_back();
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '*') {
      segments_.push_back({.literal_offset = static_cast<uint32_t>(literals_.size())});
      continue;
    }
    charge(price::kStep);
    literals_.push_back(text[text[at] == '\\' && at + 1 < text.size() ? ++at : at]);
    segments_.back().literal_size = ++segments_.back().count;
  }
  return true;
}

// Gives the offset after the group's closing parenthesis.
size_t Pattern::parse(size_t at, bool in_group) {
  const std::string_view text = source_;
  for (int plain_depth = 0; at < text.size();) {
    const char c = text[at];
    if (is_name_char(c) || c == ' ') {
      at = add_character(at);
      continue;
    }
    if (options_.extglob && opens_group(text, at)) {
      if (!in_group && !is_closed(text.substr(at))) {  // then nothing more is special
        while (at < text.size()) at = add_character(at);
        break;
      }
      const size_t index = atoms_.size();
      atoms_.push_back({Atom::kGroup, c});
      at = descend([&] { return parse(at + 2, true); });
      atoms_[index].extent = static_cast<uint32_t>(atoms_.size());
      continue;
    }
    if (in_group && c == ')' && plain_depth-- == 0) return at + 1;
    plain_depth += static_cast<int>(c == '(');
    if (c == '*' || c == '?' || (c == '|' && in_group && plain_depth == 0)) {
      atoms_.push_back({.kind = c == '*'   ? Atom::kStar
                                : c == '?' ? Atom::kAny
                                           : Atom::kBar,
                        .ascii = {UINT64_MAX, UINT64_MAX}});
      ++at;
      continue;
    }
    Atom atom{.kind = Atom::kSet, .extent = static_cast<uint32_t>(at)};
    const auto add = [&](char32_t code) { atom.ascii[code / 64] |= uint64_t{1} << (code % 64); };
    const auto add_range = [&](char32_t low, char32_t high) {
      for (char32_t code = low; code <= high && code < 128; ++code) {
        owe(price::kStep);
        add(code);
        if (options_.ignore_case) add(upper_case(code)), add(lower_case(code));
      }
    };
    const auto add_class = [&](CharClass kind) {
      owe(16 * price::kItem);
      for (char32_t code = 0; code < 128; ++code) {
        if (in_class(code, kind)) add(code);
      }
    };
    if (const size_t length = c == '[' ? read_brackets(text.substr(at), options_.utf8, add_range, add_class) : 0) {
      if (is_negated(text.substr(at))) atom.ascii[0] = ~atom.ascii[0], atom.ascii[1] = ~atom.ascii[1];
      atoms_.push_back(atom);
      at += length;
      continue;
    }
    at = add_character(at);
  }
  return at;
}

size_t Pattern::add_character(size_t at) {
  charge(price::kStep);
  if (source_[at] == '\\' && at + 1 < source_.size()) ++at;
  if (const auto byte = static_cast<unsigned char>(source_[at]); byte < 128 && !options_.ignore_case) {
    const uint64_t bit = uint64_t{1} << (byte % 64);
    atoms_.push_back({.kind = Atom::kCharacter, .code = byte, .ascii = {byte < 64 ? bit : 0, byte < 64 ? 0 : bit}});
    return at + 1;
  }
  const Character next = decode_character(std::string_view(source_).substr(at), options_.utf8);
  atoms_.push_back({.kind = Atom::kCharacter, .code = options_.ignore_case ? lower_case(next.code) : next.code});
  if (Atom& atom = atoms_.back(); atom.code < 128) {
    const auto same = static_cast<char>(atom.code);
    for (const char c : {same, options_.ignore_case ? to_upper(same) : same})
      atom.ascii[c / 64] |= uint64_t{1} << (c % 64);
  }
  return at + next.length;
}

void Pattern::make_segments() {
  segments_.reserve(1 + static_cast<size_t>(std::ranges::count(atoms_, Atom::kStar, &Atom::kind)));
  segments_.emplace_back();
  for (uint32_t index = 0; index < atoms_.size(); ++index) {
    const Atom& atom = atoms_[index];
    if (atom.kind == Atom::kStar) {
      segments_.push_back({.first = index + 1, .literal_offset = static_cast<uint32_t>(literals_.size())});
      continue;
    }
    Segment& segment = segments_.back();
    ++segment.count;
    segment.literal &= atom.kind == Atom::kCharacter && !options_.ignore_case;
    if (segment.literal && atom.code < 128) literals_.push_back(static_cast<char>(atom.code));
    else if (segment.literal) append_utf8(literals_, atom.code);
    segment.literal_size = static_cast<uint32_t>(literals_.size()) - segment.literal_offset;
  }
  is_one_atom_ = atoms_.size() == 1 && segments_.size() == 1 && !segments_[0].literal;
}

bool Pattern::accepts_wide(const Atom& atom, char32_t code) const {
  if (atom.kind == Atom::kCharacter) return atom.code == (options_.ignore_case ? lower_case(code) : code);
  if (atom.kind != Atom::kSet) return true;
  charge(price::kStep);  // settles what reading the set has owed
  const std::string_view set = std::string_view(source_).substr(atom.extent);
  bool found = false;
  const auto try_range = [&](char32_t low, char32_t high) {
    const auto within = [&](char32_t each) { return each >= low && each <= high; };
    found |= within(code) || (options_.ignore_case && (within(lower_case(code)) || within(upper_case(code))));
  };
  read_brackets(set, options_.utf8, try_range, [&](CharClass kind) { found |= in_class(code, kind); });
  return found != is_negated(set);
}

inline size_t Pattern::end_of(const Segment& segment, std::string_view text, size_t start) const {
  if (!segment.literal) return end_of_atoms(segment, text, start);
  const std::string_view literal = literal_of(segment);
  if (literal.empty()) return start;
  if (literal.size() > text.size() - start || text[start] != literal[0]) return kNowhere;
  if (literal.size() == 1) return start + 1;
  owe_bytes(literal.size(), price::kCopy);
  return std::memcmp(text.data() + start, literal.data(), literal.size()) == 0 ? start + literal.size() : kNowhere;
}

size_t Pattern::end_of_atoms(const Segment& segment, std::string_view text, size_t start) const {
  for (uint32_t i = 0; i < segment.count; ++i) {
    owe(price::kStep);
    if (start == text.size()) return kNowhere;
    const Character next = decode_character(text.substr(start), options_.utf8);
    if (!accepts(atoms_[segment.first + i], next.code)) return kNowhere;
    start += next.length;
  }
  return start;
}

size_t Pattern::start_of(const Segment& segment, std::string_view text, size_t end) const {
  size_t start = end;
  if (segment.literal || !options_.utf8) {
    const size_t size = segment.literal ? segment.literal_size : segment.count;
    if (size > end) return kNowhere;
    start -= size;
  } else {
    for (uint32_t i = 0; i < segment.count; ++i) {
      owe(price::kStep);
      if (start == 0) return kNowhere;
      start = previous_character(text, start);
    }
  }
  return end_of(segment, text, start) == end ? start : kNowhere;
}

Pattern::Match Pattern::find_first(const Segment& segment, std::string_view text, size_t from) const {
  if (segment.literal) {
    if (segment.literal_size == 0) {
      owe(price::kStep);
      return Match{from, from};
    }
    const size_t found = find_literal(text, literal_of(segment), from);
    return found != kNowhere ? Match{found, found + segment.literal_size} : Match{};
  }
  for (; from < text.size(); from = next_character(text, from)) {
    charge(price::kStep);
    if (const size_t end = end_of(segment, text, from); end != kNowhere) return {from, end};
  }
  return {};
}

Pattern::Match Pattern::find_last(const Segment& segment, std::string_view text, size_t from) const {
  if (segment.count == 0) {
    owe(price::kStep);
    return Match{text.size(), text.size()};
  }
  if (segment.literal && segment.literal_size == 1) {
    const char* found = from < text.size()
                            ? platform::last_byte(text.data() + from, literal_of(segment)[0], text.size() - from)
                            : nullptr;
    const size_t at = found != nullptr ? static_cast<size_t>(found - text.data()) : from;
    charge(2 * price::kStep + current_meter->fuel_for(text.size() - at, price::kScan));
    return found != nullptr ? Match{at, at + 1} : Match{};
  }
  for (size_t end = text.size();; end = options_.utf8 ? previous_character(text, end) : end - 1) {
    charge(2 * price::kStep);
    const size_t start = start_of(segment, text, end);
    if (start != kNowhere) return start >= from ? Match{start, end} : Match{};
    if (end <= from) return {};
  }
}

// Places each segment between the first star and the last as early as it goes, which is never the wrong choice.
size_t Pattern::skip_middle(std::string_view text, size_t from) const {
  for (size_t i = 1; i + 1 < segments_.size() && from != kNowhere; ++i) from = find_first(segments_[i], text, from).end;
  return from;
}

std::optional<bool> Pattern::matches_plain(std::string_view source, PatternOptions options, std::string_view text) {
  size_t size = 0;
  bool same = true;
  unsigned all_bits = 0;
  for (size_t at = 0; at < source.size(); ++at, ++size) {
    if (contains("*?[(", source[at])) return std::nullopt;
    if (source[at] == '\\' && (++at == source.size() || (source[at] & 0x80) != 0)) return std::nullopt;
    same = same && size < text.size() && text[size] == source[at];
    all_bits |= static_cast<unsigned char>(source[at]);
  }
  if (options.ignore_case) return std::nullopt;
  const size_t characters = all_bits >= 0x80 && options.utf8 ? count_characters(source) - (source.size() - size) : size;
  charge(price_of_making(source) + price::kStep * static_cast<int64_t>(characters));
  if (size > 1 && size <= text.size() && text[0] == source[source[0] == '\\' ? 1 : 0]) owe_bytes(size, price::kCopy);
  return same && size == text.size();
}

bool Pattern::matches_any(std::string_view text) const {
  if (segments_.empty()) return prefix_end(text, true) == text.size();
  const size_t head = end_of(segments_[0], text, 0);
  if (segments_.size() == 1 || head == kNowhere) return head == text.size();
  const size_t tail = start_of(segments_.back(), text, text.size());
  return tail != kNowhere && tail >= head && skip_middle(text.substr(0, tail), head) != kNowhere;
}

bool Pattern::matches_hidden(std::string_view name) const {
  if (atoms_.empty()) return segments_[0].count > 0 && matches(name);
  if (atoms_[0].kind != Atom::kGroup && atoms_[0].kind != Atom::kCharacter) return false;
  if (atoms_[0].kind == Atom::kCharacter) return matches(name);
  const Positions ends = advance(0, atoms_.size(), {name, true}, {0});
  return !ends.empty() && ends.back() == name.size();
}

size_t Pattern::prefix_end(std::string_view text, bool longest) const {
  if (segments_.empty()) {
    if (!links_.empty()) return run(text, kForwards, longest);
    const Positions ends = advance(0, atoms_.size(), {text}, {0});
    return ends.empty() ? kNowhere : longest ? ends.back() : ends.front();
  }
  const size_t from = skip_middle(text, end_of(segments_[0], text, 0));
  if (segments_.size() == 1 || from == kNowhere) return from;
  return (longest ? find_last(segments_.back(), text, from) : find_first(segments_.back(), text, from)).end;
}

size_t Pattern::suffix_start(std::string_view text, bool longest) const {
  if (segments_.empty()) {
    if (!links_.empty()) return run(text, kBackwards, longest);
    size_t best = kNowhere;
    for (size_t start = 0; start <= text.size() && !(longest && best != kNowhere);
         start = next_character(text, start)) {
      if (matches(text.substr(start))) best = start;
    }
    return best;
  }
  size_t limit = start_of(segments_.back(), text, text.size());
  if (segments_.size() == 1 || limit == kNowhere) return limit;
  for (size_t i = segments_.size() - 2; i > 0 && limit != kNowhere; --i)
    limit = find_last(segments_[i], text.substr(0, limit), 0).begin;
  if (limit == kNowhere) return limit;
  text = text.substr(0, limit);
  return (longest ? find_first(segments_[0], text, 0) : find_last(segments_[0], text, 0)).begin;
}

Pattern::Match Pattern::search(std::string_view text, size_t from) const {
  if (segments_.empty()) {
    for (; from <= text.size(); from = next_character(text, from)) {
      if (const size_t size = prefix_end(text.substr(from), true); size != kNowhere) return {from, from + size};
    }
    return {};
  }
  const Match head = find_first(segments_[0], text, from);
  if (segments_.size() == 1 || head.begin == kNowhere) return head;
  // If the rest fails from here it fails from any later start too, so there is no need to scan again.
  const size_t middle = skip_middle(text, head.end);
  const size_t end = middle != kNowhere ? find_last(segments_.back(), text, middle).end : kNowhere;
  return end != kNowhere ? Match{head.begin, end} : Match{};
}

}  // namespace fuelsh
