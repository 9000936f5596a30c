#include "builtins/awk/splitter.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/base/unicode.h"

namespace fuelsh::awk {
namespace {

// A bit for each byte of the window that is one of `wanted`.
template <class... Chars>
uint64_t find_in_window(const char* window, Chars... wanted) {
  uint64_t mask = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (size_t at = 0; at < Splitter::kWindow; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(window + at));
    mask |= static_cast<uint64_t>(_mm_movemask_epi8((_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)) | ...))) << at;
  }
#else
  for (size_t at = 0; at < Splitter::kWindow; ++at) mask |= uint64_t{((window[at] == wanted) || ...)} << at;
#endif
  return mask;
}

}  // namespace

void Separator::simplify(std::string_view pattern) {
  constexpr size_t kLongestList = 32;
  const bool run = pattern.ends_with('+');
  pattern.remove_suffix(run ? 1 : 0);
  if (mode != Mode::Regex || pattern.size() < 3 || pattern.size() > kLongestList || pattern[0] != '[' ||
      pattern[1] == '^' || pattern.back() != ']')
    return;
  const std::string_view list = pattern.substr(1, pattern.size() - 2);
  owe(static_cast<int64_t>(list.size()));
  for (size_t at = 0; at < list.size(); ++at) {
    const std::string_view rest = list.substr(at + 1);
    char c = list[at];
    if (c == '\\') {
      if (rest.empty() || !contains("tnr/.\\\"", rest[0])) return;
      c = rest[0] == 't' ? '\t' : rest[0] == 'n' ? '\n' : rest[0] == 'r' ? '\r' : rest[0];
      ++at;
    } else if ((c & 0x80) != 0 || (c == ']' && at > 0) || (c == '-' && at > 0 && !rest.empty()) ||
               (c == '[' && !rest.empty() && contains(":.=", rest[0]))) {
      return;
    }
    listed[c / 64] |= uint64_t{1} << (c & 63);
  }
  mode = run ? Mode::RunOf : Mode::OneOf;
}

template <bool Blanks>
void Splitter::scan_bytes(size_t count, char byte, char other_byte) {
  while (found() < count && !finished_) {
    make_room(2 * kWindow + 2);
    const size_t base = scanned_;
    const size_t left = text_.size() - base;
    const char* window = text_.data() + base;
    char padded[kWindow];
    if (readable_ - base < kWindow) {
      std::memset(padded, 0, kWindow);
      window = static_cast<const char*>(std::memcpy(padded, window, left));
    }
    finished_ = left < kWindow;
    const uint64_t inside = finished_ ? (uint64_t{1} << left) - 1 : ~uint64_t{0};
    size_t* const first = edges_.data() + edge_count_;
    size_t* edge = first;
    if constexpr (Blanks) {
      const uint64_t words = ~find_in_window(window, ' ', '\t', '\n') & inside;
      for (uint64_t changes = words ^ (words << 1 | (edge_count_ & 1)); changes != 0; changes &= changes - 1) {
        *edge++ = base + static_cast<size_t>(std::countr_zero(changes));
      }
    } else {
      if (base == 0) *edge++ = 0;
      for (uint64_t hits = find_in_window(window, byte, other_byte) & inside; hits != 0; hits &= hits - 1) {
        const size_t at = base + static_cast<size_t>(std::countr_zero(hits));
        *edge++ = at;
        *edge++ = at + 1;
      }
      if (finished_) *edge++ = text_.size();
    }
    edge_count_ += static_cast<size_t>(edge - first);
    scanned_ += kWindow;
    charge(price::kItem + (edge - first) / 4);
  }
}

void Splitter::add(size_t begin, size_t end) {
  charge(price::kItem);
  make_room(2);
  edges_[edge_count_++] = begin;
  edges_[edge_count_++] = end;
}

size_t Splitter::character_size(size_t at, bool utf8) const {
  return at < text_.size() ? decode_character(text_.substr(at), utf8).length : 1;
}

void Splitter::scan_listed(size_t count, const Separator& separator) {
  const size_t start = scanned_;
  while (found() < count && !finished_) {
    size_t at = scanned_;
    while (at < text_.size() && !separator.lists(text_[at])) ++at;
    add(scanned_, at);
    finished_ = at++ == text_.size();
    while (separator.mode == Separator::Mode::RunOf && at < text_.size() && separator.lists(text_[at])) ++at;
    scanned_ = at;
  }
  charge_bytes(scanned_ - start, price::kByteLoop);
}

void Splitter::scan_between_matches(size_t count, const Regex& regex, bool utf8) {
  for (size_t from = scanned_; found() < count && !finished_;) {
    RegexSpan match;
    if (from >= text_.size() || !regex.search(text_, from, {&match, 1})) {
      add(scanned_, text_.size());
      finished_ = true;
    } else if (match.begin == match.end) {
      from = match.end + character_size(match.end, utf8);
    } else {
      add(scanned_, match.begin);
      from = scanned_ = match.end;
    }
  }
}

void Splitter::scan_matches(const Regex& regex, bool utf8) {
  RegexSpan match;
  for (size_t from = 0; from <= text_.size() && regex.search(text_, from, {&match, 1});) {
    const bool empty = match.begin == match.end;
    // An empty match that touches the last field is no field.
    if (!empty || found() == 0 || edges_[edge_count_ - 1] != match.begin) add(match.begin, match.end);
    from = match.end + (empty ? character_size(match.end, utf8) : 0);
  }
}

void Splitter::scan_columns(const Separator& separator) {
  charge_bytes(text_.size(), price::kByteLoop);
  const auto advance = [&](size_t from, size_t count) {
    return from + (separator.utf8 ? skip_characters(text_.substr(from), count) : std::min(count, text_.size() - from));
  };
  size_t at = 0;
  for (const Separator::Column& column : separator.columns) {
    if (at >= text_.size()) break;
    const size_t begin = advance(at, column.skip);
    at = advance(begin, column.width);
    add(begin, at);
  }
}

void Splitter::scan(size_t count, const Separator& separator) {
  switch (separator.mode) {
    case Separator::Mode::Blanks: return scan_bytes<true>(count, 0, 0);
    case Separator::Mode::Byte: return scan_bytes<false>(count, separator.byte, separator.other_byte);
    case Separator::Mode::OneOf:
    case Separator::Mode::RunOf: return scan_listed(count, separator);
    case Separator::Mode::Regex: return scan_between_matches(count, *separator.regex, separator.utf8);
    case Separator::Mode::Contents: scan_matches(*separator.regex, separator.utf8); break;
    case Separator::Mode::Widths: scan_columns(separator); break;
    case Separator::Mode::Characters:
      for (size_t at = 0; at < text_.size(); at = edges_[edge_count_ - 1])
        add(at, at + character_size(at, separator.utf8));
  }
  finished_ = true;
}

}  // namespace fuelsh::awk
