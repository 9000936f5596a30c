#include "builtins/text/sort_lines.h"

#include <algorithm>
#include <bit>

#include "runtime/base/arena.h"

namespace fuelsh {
namespace {

constexpr size_t kWordBytes = 7;

template <class T>
uint64_t load(const char* at) {
  static_assert(std::endian::native == std::endian::little);
  T bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Seven bytes, high first; then how many there are, or 8 if the key goes on.
[[gnu::always_inline]] inline uint64_t word_of(const char* key, size_t size) {
  if (size > kWordBytes) return (__builtin_bswap64(load<uint64_t>(key)) & ~uint64_t{255}) | 8;
  uint64_t bytes = 0;
  if (size >= 4) bytes = load<uint32_t>(key) | load<uint32_t>(key + size - 4) << (size - 4) * 8;
  else if (size > 0)
    bytes = load<uint8_t>(key) | load<uint8_t>(key + size / 2) << size / 2 * 8 |
            load<uint8_t>(key + size - 1) << (size - 1) * 8;
  return __builtin_bswap64(bytes) | size;
}

size_t common_length(const char* a, const char* b, size_t most) {
  size_t at = 0;
  while (at + 8 <= most && load<uint64_t>(a + at) == load<uint64_t>(b + at)) at += 8;
  return at;
}

void insertion_sort(std::span<SortedLine> items) {
  for (size_t next = 1; next < items.size(); ++next) {
    const SortedLine item = items[next];
    size_t at = next;
    for (; at > 0 && items[at - 1].word > item.word; --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

// Each level settles eight more bits of the words, so it goes at most eight deep.
void radix_sort(std::span<SortedLine> items, SortedLine* spare) {
  constexpr size_t kFew = 32;
  const auto count = static_cast<int64_t>(items.size());
  if (items.size() <= kFew) {
    charge(count + count * count / 8);
    return insertion_sort(items);
  }
  uint64_t differing = 0;
  for (const SortedLine& item : items) differing |= item.word ^ items[0].word;
  if (differing == 0) return;
  charge(100 + count * price::kStep);
  const int shift = std::max(static_cast<int>(std::bit_width(differing)) - 8, 0);
  uint32_t ends[256] = {};
  for (const SortedLine& item : items) ++ends[item.word >> shift & 255];
  uint32_t total = 0;
  for (uint32_t& end : ends) total += std::exchange(end, total);
  for (const SortedLine& item : items) spare[ends[item.word >> shift & 255]++] = item;
  std::copy_n(spare, items.size(), items.begin());
  if (std::countr_zero(differing) >= shift) return;
  uint32_t begin = 0;
  for (const uint32_t end : ends) {
    if (end - begin > 1) radix_sort(items.subspan(begin, end - begin), spare);
    begin = end;
  }
}

template <class WordOf>
void set_words(std::span<SortedLine> items, const std::string_view* texts, size_t depth, WordOf word) {
  for (size_t at = 0; at < items.size(); ++at) {
    prefetch_after(items, at, texts, depth);
    items[at].word = word(items[at].index);
  }
}

class Sorter {
 public:
  Sorter(std::span<const std::string_view> lines, std::span<const SortKey> keys) : lines_(lines), keys_(keys) {}

  Vector<SortedLine> sort() {
    Vector<SortedLine> items(lines_.size());
    for (size_t index = 0; index < items.size(); ++index) items[index].index = static_cast<uint32_t>(index);
    if (items.size() > 32) spare_.resize(items.size());
    if (items.size() > 1) refine({items, 0, 0});
    while (!ties_.empty()) {
      const Tie tie = ties_.back();
      ties_.pop_back();
      prefetch_coming_ties();
      refine(tie);
    }
    return items;
  }

 private:
  // Lines that agree in all earlier keys, and in the first `depth` bytes of this one.
  struct Tie {
    std::span<SortedLine> items;
    size_t key;
    size_t depth;
  };

  // Most ties are too short to fetch ahead within, and their lines lie all over memory.
  [[gnu::always_inline]] void prefetch_coming_ties() const {
    constexpr size_t kAhead = 3;
    const auto for_each_text = [&](size_t ahead, auto fetch) __attribute__((always_inline)) {
      if (ties_.size() < ahead) return;
      const Tie& tie = ties_[ties_.size() - ahead];
      const bool in_line = tie.depth == 0 || is_line(keys_[tie.key]);
      for (const SortedLine& item : tie.items.first(std::min<size_t>(tie.items.size(), 12)))
        fetch(in_line ? lines_[item.index] : long_keys_[item.index], tie.depth);
    };
    for_each_text(2 * kAhead, [](const std::string_view& text, size_t /*depth*/) { __builtin_prefetch(&text); });
    for_each_text(kAhead, [](const std::string_view& text, size_t depth) { __builtin_prefetch(text.data() + depth); });
  }

  static bool is_line(const SortKey& key) { return key.is_whole_line() && key.is_verbatim(); }

  void refine(Tie tie) {
    const SortKey& key = keys_[tie.key];
    const uint64_t flip = key.reverse ? ~uint64_t{0} : 0;
    charge(price::kItem + static_cast<int64_t>(tie.items.size()) * price::kItem);
    if (tie.depth == 0 && !is_line(key)) {
      set_words(tie.items, lines_.data(), 0, [&](uint32_t index) { return first_word(key, index) ^ flip; });
    } else {
      const std::string_view* texts = is_line(key) ? lines_.data() : long_keys_.data();
      tie.depth += shared_length(tie, texts);
      set_words(tie.items, texts, tie.depth, [&](uint32_t index) {
        return word_of(texts[index].data() + tie.depth, texts[index].size() - tie.depth) ^ flip;
      });
    }
    radix_sort(tie.items, spare_.data());
    for (size_t begin = 0, end = 1; begin < tie.items.size(); begin = end++) {
      const uint64_t word = tie.items[begin].word;
      while (end < tie.items.size() && tie.items[end].word == word) ++end;
      if (end - begin == 1) continue;
      const std::span<SortedLine> equal = tie.items.subspan(begin, end - begin);
      if (((word ^ flip) & 255) > kWordBytes) ties_.push_back({equal, tie.key, tie.depth + kWordBytes});
      else if (tie.key + 1 < keys_.size()) ties_.push_back({equal, tie.key + 1, 0});
      else std::for_each(equal.begin() + 1, equal.end(), [](SortedLine& item) { item.repeats = true; });
    }
  }

  // Keeps the key only if one word cannot hold it.
  uint64_t first_word(const SortKey& key, uint32_t index) {
    const std::string_view text = key.of(lines_[index], scratch_);
    if (text.size() > kWordBytes) {
      if (long_keys_.empty()) long_keys_.resize(lines_.size());
      long_keys_[index] = key.is_verbatim() ? text : arena_.copy(text);
    }
    return word_of(text.data(), text.size());
  }

  // How much more the keys all share, in whole steps. The steps double, so a lone odd key wastes little.
  static size_t shared_length(const Tie& tie, const std::string_view* texts) {
    const std::string_view first = texts[tie.items[0].index].substr(tie.depth);
    size_t shared = 0;
    for (size_t step = 32;; step *= 2) {
      size_t most = std::min(step, first.size() - shared);
      size_t compared = 0;
      for (const SortedLine& item : tie.items) {
        const std::string_view other = texts[item.index].substr(tie.depth + shared);
        most = common_length(first.data() + shared, other.data(), std::min(most, other.size()));
        if (most == 0) break;
        compared += most + 8;
      }
      charge_bytes(compared, price::kScan);
      shared += most;
      if (most < step) return shared;
    }
  }

  std::span<const std::string_view> lines_;
  std::span<const SortKey> keys_;
  Vector<SortedLine> spare_;
  Vector<Tie> ties_;
  Vector<std::string_view> long_keys_;  // by line
  Arena arena_;
  String scratch_;
};

}  // namespace

Vector<SortedLine> sort_lines(std::span<const std::string_view> lines, std::span<const SortKey> keys) {
  if (lines.size() > UINT32_MAX) trap(TrapKind::Memory);
  return Sorter(lines, keys).sort();
}

}  // namespace fuelsh
