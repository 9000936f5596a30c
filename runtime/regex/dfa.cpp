#include "runtime/regex/dfa.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/regex/literal.h"

namespace fuelsh::re {
namespace {

constexpr size_t kLargestTable = 1 << 20;
constexpr size_t kMostCompleteEntries = 8192;

template <class T>
std::string_view bytes_of(const T* items, size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

}  // namespace

Dfa::Dfa(const Program& program)
    : program_(program), utf8_(program.syntax.options.utf8), visited_(program.code.size()) {
  make_columns();
  clear();
  int common = 0;
  for (unsigned byte = 0; byte < 256; ++byte) {
    begins_[byte] = program.first_bytes.has(byte);
    common += static_cast<int>(begins_[byte] && (is_lower(static_cast<int>(byte)) || byte == ' '));
  }
  skips_ = !program.nullable && common <= 4;
}

// Bytes that the pattern cannot tell apart share a column. In UTF-8 all high bytes share one, which stays unknown.
void Dfa::make_columns() {
  const unsigned limit = utf8_ ? 0x80 : 0x100;
  const auto refine = [&](const ByteSet& set) {
    charge(limit);
    std::array<uint16_t, 512> renamed{};
    end_column_ = 0;
    for (unsigned byte = 0; byte < limit; ++byte) {
      uint16_t& name = renamed[column_[byte] * 2U + unsigned{set.has(byte)}];
      if (name == 0) name = ++end_column_;
      column_[byte] = name - 1;
    }
  };
  CharSet word;
  if (program_.syntax.has_word_assertions) word.add_class(CharClass::Word, false);
  refine(word.bytes);
  for (const CharSet& set : program_.syntax.sets) refine(set.bytes);

  ByteSet single;
  single.add('\n');
  charge(static_cast<int64_t>(program_.code.size()) + limit);
  for (const Instruction& in : program_.code) {
    if (in.op != Op::Byte) continue;
    single.add(in.a);
    single.add(in.b);
  }
  std::array<uint16_t, 256> members{};
  for (unsigned byte = 0; byte < limit; ++byte) ++members[column_[byte]];
  for (unsigned byte = 0; byte < limit; ++byte) {
    if (single.has(byte) && --members[column_[byte]] > 0) column_[byte] = end_column_++;
  }
  if (utf8_) std::fill(column_.begin() + limit, column_.end(), end_column_++);
}

void Dfa::clear() {
  table_.clear();
  states_.clear();
  rows_.clear();
  wide_steps_.clear();
  starts_.fill(kUnknown);
  bytes_ = 0;
}

Dfa::Entry Dfa::intern(Header header) {
  if (waiting_.empty() && !header.floating) return kDead;
  if (!program_.has_assertions) header.before = Side::Other;
  key_.assign(bytes_of(&header, 1)).append(bytes_of(waiting_.data(), waiting_.size()));
  const Entry idle = waiting_.empty() && skips_ ? kIdle : 0;
  if (const Entry* known = rows_.find(key_)) return *known | idle;
  owe(4 * price::kAllocation + end_column_ / 4);
  const auto row = static_cast<Entry>(table_.size());
  table_.resize(row + end_column_ + 1, kUnknown);
  states_.emplace_back(std::string_view(key_));
  rows_[key_] = row;
  bytes_ += 2 * key_.size() + end_column_ * sizeof(Entry) + 128;
  return row | idle;
}

Dfa::Entry Dfa::start(Side before, bool floating) {
  Entry& known = starts_[static_cast<size_t>(before) * 2 + size_t{floating}];
  if (known == kUnknown) {
    floating = floating && !program_.anchored;
    waiting_.assign(floating ? 0 : 1, 0);
    known = intern({before, floating}) & kRowMask;
  }
  return known;
}

// Follows all that is pending up to the next character, and takes that. True if a match ends before it.
bool Dfa::advance(char32_t code, Side before, Side after) {
  const bool narrow = code < 0x80 || !utf8_;
  const auto byte = static_cast<uint8_t>(code);
  const auto takes = [&](const CharSet& set) { return narrow ? set.bytes.has(byte) : set.has_wide(code); };
  bool matched = false;
  waiting_.clear();
  ++round_;
  while (!pending_.empty()) {
    const uint32_t pc = pending_.back();
    pending_.pop_back();
    owe(2 * price::kStep);
    if (std::exchange(visited_[pc], round_) == round_) continue;
    const Instruction& in = program_.code[pc];
    switch (in.op) {
      case Op::Byte:
        if (narrow && (byte == in.a || byte == in.b)) waiting_.push_back(pc + 1);
        break;
      case Op::Set:
        if (takes(program_.syntax.sets[in.a])) waiting_.push_back(pc + 1);
        break;
      case Op::Run:
        if (takes(program_.syntax.sets[in.a])) waiting_.push_back(pc);
        pending_.push_back(pc + 1);
        break;
      case Op::Split: pending_.push_back(pc + 1); [[fallthrough]];
      case Op::Jump: pending_.push_back(in.a); break;
      case Op::Assert:
        if (holds(Assertion(in.a), before, after)) pending_.push_back(pc + 1);
        break;
      case Op::Match: matched = true; break;
      default: pending_.push_back(pc + 1);
    }
  }
  owe(static_cast<int64_t>(waiting_.size() * std::bit_width(waiting_.size()) / 2));
  std::sort(waiting_.begin(), waiting_.end());
  waiting_.erase(std::unique(waiting_.begin(), waiting_.end()), waiting_.end());
  return matched;
}

Dfa::Entry Dfa::step(Entry row, char32_t code, Side after) {
  charge(2 * price::kAllocation);
  const std::string_view key = states_[row / (end_column_ + 1)].view();
  Header header{};
  std::memcpy(&header, key.data(), sizeof header);
  pending_.resize((key.size() - sizeof header) / sizeof(uint32_t));
  std::copy(key.begin() + sizeof header, key.end(), reinterpret_cast<char*>(pending_.data()));
  if (header.floating) pending_.push_back(0);
  const Entry matched = advance(code, header.before, after) ? kMatched : 0;
  return matched | (after == Side::Edge ? kDead : intern({after, header.floating}));
}

// The entry for the first character of `rest`, when the table does not have it.
Dfa::Entry Dfa::resolve(Entry row, std::string_view rest, size_t& length) {
  if (bytes_ > kLargestTable) {
    overflowed_ = true;
    const Value state = states_[row / (end_column_ + 1)];
    clear();
    states_.push_back(state);
    table_.resize(end_column_ + 1, kUnknown);
    row = 0;
  }
  const Character character = decode_character(rest, utf8_);
  length = character.length;
  if (character.code < 0x80 || !utf8_) {
    const Entry entry = step(row, character.code, side_of(character.code));
    return table_[row + column_[static_cast<uint8_t>(rest[0])]] = entry;
  }
  const uint32_t key[] = {row, character.code};
  owe(price::kItem);
  if (const Entry* known = wide_steps_.find(bytes_of(key, 2))) return *known;
  const Entry entry = step(row, character.code, side_of(character.code));
  bytes_ += 48;
  return wide_steps_[bytes_of(key, 2)] = entry;
}

template <bool Floating>
size_t Dfa::scan(std::string_view text, size_t from) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto start_at = [&](size_t at) {
    return start(program_.has_assertions ? side_before(text, at, utf8_) : Side::Other, Floating);
  };
  size_t row = start_at(from);
  size_t at = from;
  size_t found = kNowhere;
  size_t paid = from;
  size_t stop = std::min(text.size(), at + kBytesPerBill);
  for (;;) {
    const Entry* const table = table_.data();
    Entry entry = 0;
    for (; at < stop; ++at) {
      entry = table[row + column_[bytes[at]]];
      if (entry > kRowMask) {
        if (Floating || (entry & ~kRowMask) != kMatched) break;
        found = at;
      }
      row = entry & kRowMask;
    }
    if (at >= stop && at < text.size()) {
      charge_bytes(at - paid, price::kByteLoop);
      paid = at;
      stop = std::min(text.size(), at + kBytesPerBill);
      continue;
    }
    size_t length = 1;
    if (at == text.size()) {
      if (table[row + end_column_] == kUnknown) table_[row + end_column_] = step(row, 0, Side::Edge);
      entry = table_[row + end_column_];
    } else if (entry == kUnknown) {
      entry = resolve(row, text.substr(at), length);
    }
    if (entry & kMatched) found = at;
    if (entry & (Floating ? kMatched | kDead : kDead)) break;
    at += length;
    row = entry & kRowMask;
    if (Floating && (entry & kIdle)) {
      const auto begins = [&](size_t ahead) { return unsigned{begins_[bytes[at + ahead]]}; };
      while (at + 4 <= stop && (begins(0) | begins(1) | begins(2) | begins(3)) == 0) at += 4;
      while (at < stop && begins(0) == 0) ++at;
      if (program_.has_assertions) row = start_at(at);
    }
  }
  reached_ = at;
  pay_for_scan(at - paid);
  return found;
}

size_t Dfa::earliest_end(std::string_view text, size_t from) { return scan<true>(text, from); }
size_t Dfa::longest_end(std::string_view text, size_t from) { return scan<false>(text, from); }

bool Dfa::complete() {
  for (const Side before : {Side::Other, Side::Word, Side::Newline, Side::Edge}) start(before, true);
  for (Entry row = 0; row < table_.size(); row += end_column_ + 1) {
    if (table_.size() > kMostCompleteEntries || bytes_ > kLargestTable / 2) return false;
    charge(0x80);
    table_[row + end_column_] = step(row, 0, Side::Edge);
    for (char32_t byte = 0; byte < 0x80; ++byte) {
      if (table_[row + column_[byte]] != kUnknown) continue;
      const Entry entry = step(row, byte, side_of(byte));
      table_[row + column_[byte]] = entry;
    }
  }
  return true;
}

}  // namespace fuelsh::re
