#include "builtins/archive/quick_deflate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace fuelsh {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kDeflateBlock = 65535;  // the most that a stored block holds
constexpr uint32_t kShortestMatch = 4;
constexpr uint32_t kLongestMatch = 258;
constexpr uint32_t kGoodMatch = 32;  // no better one is looked for at the next byte
constexpr unsigned kHashBits = 15;
constexpr size_t kEndOfBlock = 256;

template <class Word>
Word word_at(const char* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// May read seven bytes past `most`.
uint32_t common_length(const char* a, const char* b, uint32_t most) {
  for (uint32_t length = 0; length < most; length += 8) {
    const uint64_t difference = word_at<uint64_t>(a + length) ^ word_at<uint64_t>(b + length);
    if (difference != 0) return std::min(length + static_cast<uint32_t>(std::countr_zero(difference)) / 8, most);
  }
  return most;
}

// A length or a distance is written as a symbol for its highest bits, and then the rest.
struct SplitNumber {
  uint32_t symbol;
  uint32_t rest;
  unsigned rest_bits;
};

SplitNumber split_number(uint32_t number, unsigned top_bits) {
  const auto bits = static_cast<unsigned>(std::bit_width(number | ((1U << top_bits) - 1))) - top_bits;
  return {(bits << (top_bits - 1)) + (number >> bits), number & ((1U << bits) - 1), bits};
}
SplitNumber split_distance(uint32_t distance) { return split_number(distance - 1, 2); }
SplitNumber split_length(uint32_t length) {
  SplitNumber split = length == kLongestMatch ? SplitNumber{28, 0, 0} : split_number(length - 3, 3);
  split.symbol += kEndOfBlock + 1;
  return split;
}

class BitWriter {
 public:
  BitWriter(char* next, uint64_t bits, unsigned count) : next(next), bits(bits), count(count) {}

  // At most 56 bits between two calls of `spill`, which needs eight bytes of room.
  void put(uint64_t value, unsigned width) {
    bits |= value << count;
    count += width;
  }
  void spill() {
    std::memcpy(next, &bits, sizeof bits);
    next += count / 8;
    bits >>= count & ~7U;
    count %= 8;
  }
  void write(uint64_t value, unsigned width) {
    put(value, width);
    spill();
  }
  void align() { write(0, (8 - count) % 8); }

  char* next;
  uint64_t bits;
  unsigned count;
};

template <size_t Symbols>
struct HuffmanCode {
  // Halves the counts until no code is longer than `longest`.
  void build(unsigned longest) {
    std::array<uint32_t, Symbols> weights = counts;
    // A decoder wants at least two codes.
    for (size_t symbol = 0; std::ranges::count(weights, 0U) + 2 > std::ssize(weights); ++symbol) weights[symbol] |= 1;
    while (find_lengths(weights) > longest) {
      for (uint32_t& weight : weights) weight = (weight + 1) / 2;
    }
    uint32_t next[17] = {};
    for (const uint8_t length : lengths) next[length + 1] += length > 0 ? 1 : 0;
    for (size_t length = 1; length < std::size(next); ++length) next[length] = (next[length - 1] + next[length]) * 2;
    for (size_t symbol = 0; symbol < Symbols; ++symbol) {
      const uint32_t code = next[lengths[symbol]]++;
      for (unsigned bit = 0; bit < lengths[symbol]; ++bit) codes[symbol] = codes[symbol] << 1 | (code >> bit & 1);
    }
  }

  // The leaves in order of weight, and the nodes as they are made, are two queues with their lightest at the front.
  unsigned find_lengths(const std::array<uint32_t, Symbols>& weights) {
    std::array<uint32_t, Symbols> leaves;
    size_t count = 0;
    for (uint32_t symbol = 0; symbol < Symbols; ++symbol) {
      if (weights[symbol] > 0) leaves[count++] = weights[symbol] << 9 | symbol;
    }
    std::sort(leaves.begin(), leaves.begin() + static_cast<std::ptrdiff_t>(count));
    std::array<uint32_t, 2 * Symbols> weight{};
    std::array<uint16_t, 2 * Symbols> parent{};
    for (size_t leaf = 0; leaf < count; ++leaf) weight[leaf] = leaves[leaf] >> 9;
    const size_t root = 2 * count - 2;
    for (size_t made = count, leaf = 0, node = count; made <= root; ++made) {
      for (int child = 0; child < 2; ++child) {
        const size_t lightest = leaf < count && (node == made || weight[leaf] <= weight[node]) ? leaf++ : node++;
        weight[made] += weight[lightest];
        parent[lightest] = static_cast<uint16_t>(made);
      }
    }
    std::array<uint8_t, 2 * Symbols> depth{};
    for (size_t node = root; node-- > 0;) depth[node] = static_cast<uint8_t>(depth[parent[node]] + 1);
    for (size_t leaf = 0; leaf < count; ++leaf) lengths[leaves[leaf] & 511] = depth[leaf];
    return std::ranges::max(lengths);
  }

  void put(BitWriter& writer, size_t symbol) const { writer.put(codes[symbol], lengths[symbol]); }
  void put(BitWriter& writer, SplitNumber number) const {
    put(writer, number.symbol);
    writer.put(number.rest, number.rest_bits);
  }

  std::array<uint32_t, Symbols> counts{};
  std::array<uint32_t, Symbols> codes{};
  std::array<uint8_t, Symbols> lengths{};
};

using LiteralCode = HuffmanCode<286>;
using DistanceCode = HuffmanCode<30>;

// The two codes are sent as their lengths, which are themselves coded, with a symbol for a run of zeros.
void write_codes(BitWriter& writer, const LiteralCode& literals, const DistanceCode& distances) {
  constexpr uint8_t kOrder[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  std::array<uint8_t, 286 + 30> lengths;
  std::ranges::copy(distances.lengths, std::ranges::copy(literals.lengths, lengths.begin()).out);
  const auto for_each_item = [&](auto each) {
    for (uint32_t at = 0, zeros = 0; at < lengths.size(); at += zeros >= 3 ? zeros : 1) {
      for (zeros = 0; zeros < 138 && at + zeros < lengths.size() && lengths[at + zeros] == 0;) ++zeros;
      each(zeros >= 11  ? SplitNumber{18, zeros - 11, 7}
           : zeros >= 3 ? SplitNumber{17, zeros - 3, 3}
                        : SplitNumber{lengths[at], 0, 0});
    }
  };
  HuffmanCode<std::size(kOrder)> code;
  for_each_item([&](SplitNumber item) { ++code.counts[item.symbol]; });
  code.build(7);
  writer.write(literals.lengths.size() - 257, 5);
  writer.write(distances.lengths.size() - 1, 5);
  writer.write(std::size(kOrder) - 4, 4);
  for (const uint8_t symbol : kOrder) writer.write(code.lengths[symbol], 3);
  for_each_item([&](SplitNumber item) {
    code.put(writer, item);
    writer.spill();
  });
}

}  // namespace

QuickDeflate::QuickDeflate(std::string_view history, unsigned depth)
    : text_(history),
      start_(static_cast<uint32_t>(history.size())),
      end_(start_),
      depth_(depth),
      heads_(size_t{1} << kHashBits),
      links_(kWindow) {
  text_.resize(kWindow + kDeflateBlock + sizeof(uint64_t));
}

void QuickDeflate::add(std::string_view& input, String& out) {
  const size_t count = std::min<size_t>(input.size(), start_ + kDeflateBlock - end_);
  input.copy(text_.data() + end_, count);
  input.remove_prefix(count);
  end_ += static_cast<uint32_t>(count);
  if (end_ - start_ < kDeflateBlock) return;
  write_block(false, out);
  const uint32_t dropped = end_ - kWindow;
  std::memmove(text_.data(), text_.data() + dropped, kWindow);
  origin_ += dropped;
  remembered_ -= dropped;
  start_ = end_ = kWindow;
}

void QuickDeflate::finish(String& out) { write_block(true, out); }

// Gives the distance to the last place with the same hash.
[[gnu::always_inline]] inline uint32_t QuickDeflate::remember(uint32_t at) {
  uint16_t& head = heads_[word_at<uint32_t>(text_.data() + at) * 0x9E3779B1U >> (32 - kHashBits)];
  const auto place = static_cast<uint16_t>(origin_ + at);
  links_[place % kWindow] = head;
  return static_cast<uint16_t>(place - std::exchange(head, place));
}

// The length is 0 if there is no match of at least `shortest`.
[[gnu::always_inline]] inline QuickDeflate::Match QuickDeflate::find_match(uint32_t at, uint32_t end, uint32_t shortest,
                                                                           unsigned depth) {
  for (uint32_t skipped = remembered_; skipped < at; ++skipped) remember(skipped);
  remembered_ = at + 1;
  const char* here = text_.data() + at;
  const uint32_t most = std::min(end - at, kLongestMatch);
  const uint32_t reach = std::min<uint32_t>(at, kWindow - 1);
  const uint32_t place = origin_ + at;
  Match best{};
  for (uint32_t distance = remember(at), nearer = 0; distance > nearer && distance <= reach && shortest <= most;) {
    // A longer match must agree at its far end, which few do.
    if (word_at<uint32_t>(here + shortest - 4) == word_at<uint32_t>(here - distance + shortest - 4)) {
      if (const uint32_t length = common_length(here, here - distance, most); length >= shortest) {
        best = {length, distance};
        shortest = length + 1;
      }
    }
    if (--depth == 0) break;
    nearer = std::exchange(distance, static_cast<uint16_t>(place - links_[(place - distance) % kWindow]));
  }
  return best;
}

void QuickDeflate::find_runs(uint32_t end) {
  runs_.clear();
  uint32_t literals_from = start_;
  for (uint32_t at = start_; at + kShortestMatch < end;) {
    Match match = find_match(at, end, kShortestMatch, depth_);
    if (match.length == 0) {
      ++at;
      continue;
    }
    if (depth_ > 2 && match.length < kGoodMatch) {
      if (const Match next = find_match(at + 1, end, match.length + 2, depth_ / 2); next.length != 0) {
        match = next;
        ++at;
      }
    }
    runs_.push_back({at - literals_from, static_cast<uint16_t>(match.length), static_cast<uint16_t>(match.distance)});
    literals_from = at += match.length;
  }
  runs_.push_back({end - literals_from, 0, 0});
}

void QuickDeflate::write_block(bool last, String& out) {
  find_runs(end_);
  const auto for_each_symbol = [&](auto literal, auto match) {
    const char* at = text_.data() + start_;
    for (const Run run : runs_) {
      for (const char* end = at + run.literals; at != end; ++at) literal(static_cast<unsigned char>(*at));
      if (run.length != 0) match(split_length(run.length), split_distance(run.distance));
      at += run.length;
    }
  };
  LiteralCode literals;
  DistanceCode distances;
  literals.counts[kEndOfBlock] = 1;
  for_each_symbol([&](size_t byte) { ++literals.counts[byte]; },
                  [&](SplitNumber length, SplitNumber distance) {
                    ++literals.counts[length.symbol];
                    ++distances.counts[distance.symbol];
                  });
  literals.build(15);
  distances.build(15);

  // No byte takes more than two, and the codes less than 1 KiB.
  const uint32_t size = end_ - start_;
  const size_t kept = out.size();
  out.resize(kept + 2 * size_t{size} + 1024);
  const BitWriter beginning(out.data() + kept, spare_bits_, spare_count_);
  BitWriter writer = beginning;
  writer.write(last ? 0b101 : 0b100, 3);
  BitWriter header = writer;
  write_codes(header, literals, distances);
  writer = header;  // whose own address is never taken, so that it stays in registers
  for_each_symbol([&](size_t byte) { writer.write(literals.codes[byte], literals.lengths[byte]); },
                  [&](SplitNumber length, SplitNumber distance) {
                    literals.put(writer, length);
                    distances.put(writer, distance);
                    writer.spill();
                  });
  writer.write(literals.codes[kEndOfBlock], literals.lengths[kEndOfBlock]);
  if (static_cast<size_t>(writer.next - beginning.next) > size + 4) {
    writer = beginning;
    writer.write(last ? 1 : 0, 3);
    writer.align();
    writer.write(size | ~size << 16, 32);
    writer.next = std::copy_n(text_.data() + start_, size, writer.next);
  }
  if (last) writer.align();
  out.resize(static_cast<size_t>(writer.next - out.data()));
  spare_bits_ = writer.bits;
  spare_count_ = writer.count;
}

}  // namespace fuelsh
