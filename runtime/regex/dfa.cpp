#include "runtime/regex/dfa.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/regex/literal.h"

namespace fuelsh::re {
namespace {

constexpr size_t kLargestTable = 1 << 20;
constexpr size_t kMostCompleteEntries = 8192;
constexpr size_t kMostWideSets = 63;
constexpr size_t kRecentWide = 2048;  // so all characters of two bytes fit
constexpr size_t kLargeProgram = 256;

template <class T>
std::string_view bytes_of(const T* items, size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

}  // namespace

Dfa::Dfa(const Program& program)
    : program_(program),
      utf8_(program.syntax.options.utf8),
      skips_(program.filter != nullptr),
      largest_table_(kLargestTable + 64 * std::min(program.code.size(), kLargestTable / 4)),
      visited_(program.code.size()) {
  make_columns();
  clear();
}

// Bytes that the pattern cannot tell apart share a column.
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
  refine(program_.syntax.has_word_assertions ? ByteSet::of_class(CharClass::Word) : ByteSet());
  for (const CharSet& set : program_.syntax.sets) {
    if (set.bytes != ByteSet()) refine(set.bytes);
    if (set.may_have_wide()) wide_sets_.push_back(&set);
  }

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
  wide_column_ = end_column_;
  if (!utf8_) return;
  std::fill(column_.begin() + limit, column_.end(), end_column_++);
  if (wide_sets_.size() <= kMostWideSets) end_column_ += 3 + 2 * static_cast<uint32_t>(wide_sets_.size() / 2 + 1);
}

// For a wide character. Gives the column that stays unknown if there are more kinds than columns.
uint32_t Dfa::column_of(char32_t code) {
  if (wide_sets_.size() > kMostWideSets) return wide_column_;
  if (recent_wide_.empty()) {
    owe(kRecentWide / 32);
    recent_wide_.resize(kRecentWide);
    short_columns_.assign(kRecentWide, static_cast<uint8_t>(wide_column_));
    std::copy_n(column_.begin(), 0x80, short_columns_.begin());
  }
  uint32_t& recent = recent_wide_[code % kRecentWide];
  if (recent >> 8 == code) return recent & 0xFF;
  owe(static_cast<int64_t>(2 + wide_sets_.size()) * price::kItem);
  uint64_t kind = program_.syntax.has_word_assertions && side_of(code, program_.syntax.alphabet) == Side::Word ? 1 : 0;
  for (const CharSet* set : wide_sets_) kind = kind << 1 | (set->has_wide(code) ? 1 : 0);
  const auto index = static_cast<uint32_t>(std::ranges::find(wide_kinds_, kind) - wide_kinds_.begin());
  const uint32_t column = wide_column_ + 1 + index < end_column_ ? wide_column_ + 1 + index : wide_column_;
  if (index == wide_kinds_.size() && column != wide_column_) wide_kinds_.push_back(kind);
  recent = code << 8 | column;
  if (code < kRecentWide) short_columns_[code] = static_cast<uint8_t>(column);
  return column;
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
  const Entry idle = waiting_.empty() && (program_.line_anchored ? header.before < Side::Newline : skips_) ? kIdle : 0;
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
      case Op::LazyRun:
        if (takes(program_.syntax.sets[in.a])) waiting_.push_back(pc);
        pending_.push_back(pc + 1);
        break;
      case Op::BackReference:
      case Op::Grapheme:
      case Op::Call:  // each is taken for .*
        if (code != '\n' || !program_.syntax.options.by_line) waiting_.push_back(pc);
        pending_.push_back(pc + 1);
        break;
      case Op::Enter:  // a look-around is taken to go either way
        pending_.push_back(in.flag ? in.b : pc + 1);
        if (in.a != kNoTarget) pending_.push_back(in.a);
        break;
      case Op::Fail: break;
      case Op::IfSet:
      case Op::IfInCall:
      case Op::Split: pending_.push_back(pc + 1); [[fallthrough]];
      case Op::Jump: pending_.push_back(in.a); break;
      case Op::Assert:
        if (holds(Assertion(in.a), before, after)) pending_.push_back(pc + 1);
        break;
      case Op::Match: matched = true; break;
      default: pending_.push_back(pc + 1);
    }
  }
  return matched;
}

Dfa::Entry Dfa::step(Entry row, char32_t code, uint32_t column) {
  charge(2 * price::kAllocation);
  const Side after = column == end_column_ ? Side::Edge : side_of(code, program_.syntax.alphabet);
  const std::string_view key = states_[row / (end_column_ + 1)].view();
  Header header{};
  std::memcpy(&header, key.data(), sizeof header);
  Seed* seed = nullptr;
  if (header.floating && program_.code.size() > kLargeProgram && column != wide_column_) {
    seeds_.resize(4 * (size_t{end_column_} + 1));
    seed = &seeds_[4 * size_t{column} + static_cast<size_t>(header.before)];
  }
  if (seed != nullptr && !seed->known) {
    pending_.assign(1, 0);
    const bool matched = advance(code, header.before, after);
    *seed = {waiting_, matched, true};
  }
  pending_.resize((key.size() - sizeof header) / sizeof(uint32_t));
  std::copy(key.begin() + sizeof header, key.end(), reinterpret_cast<char*>(pending_.data()));
  if (header.floating && seed == nullptr) pending_.push_back(0);
  const Entry matched = advance(code, header.before, after) || (seed != nullptr && seed->matched) ? kMatched : 0;
  if (seed != nullptr) waiting_.insert(waiting_.end(), seed->waiting.begin(), seed->waiting.end());
  owe(static_cast<int64_t>(waiting_.size() * std::bit_width(waiting_.size()) / 2));
  std::sort(waiting_.begin(), waiting_.end());
  waiting_.erase(std::unique(waiting_.begin(), waiting_.end()), waiting_.end());
  return matched | (after == Side::Edge ? kDead : intern({after, header.floating}));
}

// The entry for the first character of `rest`, when the scan cannot find it by itself.
Dfa::Entry Dfa::resolve(Entry row, std::string_view rest, size_t& length) {
  if (bytes_ > largest_table_) {
    overflowed_ = true;
    const Value state = states_[row / (end_column_ + 1)];
    clear();
    states_.push_back(state);
    table_.resize(end_column_ + 1, kUnknown);
    row = 0;
  }
  const Character character = decode_character(rest, utf8_);
  length = character.length;
  const bool wide = utf8_ && character.code >= 0x80;
  const uint32_t column = wide ? column_of(character.code) : column_[static_cast<uint8_t>(rest[0])];
  owe(2 * price::kStep);
  if (column != wide_column_) {
    const Entry entry = table_[row + column] != kUnknown ? table_[row + column] : step(row, character.code, column);
    return table_[row + column] = entry;
  }
  const uint32_t key[] = {row, character.code};
  owe(price::kItem);
  if (const Entry* known = wide_steps_.find(bytes_of(key, 2))) return *known;
  const Entry entry = step(row, character.code, column);
  bytes_ += 48;
  return wide_steps_[bytes_of(key, 2)] = entry;
}

// Passes over text in which no match can start, up to about `stop`.
size_t Dfa::skip_idle(std::string_view text, size_t at, size_t stop) {
  if (at >= stop) return at;
  if (program_.line_anchored) return std::min(text.substr(0, stop).find('\n', at), stop);
  if (!skips_) return at;
  at = program_.filter->skip(text, at, stop);
  skips_ = program_.filter->pays();
  if (skips_) return at;
  owe(static_cast<int64_t>(table_.size() / 8));
  for (Entry& entry : table_) entry &= ~kIdle;
  return at;
}

template <bool Floating>
size_t Dfa::scan(std::string_view text, size_t from) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto start_at = [&](size_t at) {
    return start(program_.has_assertions ? side_before(text, at, program_.syntax.alphabet) : Side::Other, Floating);
  };
  size_t row = start_at(from);
  size_t at = from;
  size_t found = kNowhere;
  size_t paid = from;
  // The next bill falls between two characters.
  const auto next_stop = [&] {
    size_t end = std::min(text.size(), at + kBytesPerBill);
    for (int spare = 3; spare > 0 && end < text.size() && (bytes[end] & 0xC0) == 0x80; --spare) ++end;
    return end;
  };
  size_t stop = next_stop();
  for (;;) {
    const Entry* const table = table_.data();
    Entry entry = 0;
    const auto goes_on = [&](size_t column) {
      entry = table[row + column];
      if (entry > kRowMask) {
        if (Floating || (entry & ~kRowMask) != kMatched) return false;
        found = at;
      }
      row = entry & kRowMask;
      return true;
    };
    // Characters of one byte and of two are told apart without a branch, which would be guessed wrong in most words.
    for (const uint8_t* const columns = short_columns_.empty() ? nullptr : short_columns_.data();
         columns != nullptr && at + 1 < stop;) {
      const uint32_t pair = uint32_t{bytes[at]} << 8 | bytes[at + 1];
      const uint32_t wide = bytes[at] >> 7;
      const uint32_t code = (((pair >> 2 & 0x7C0) | (pair & 0x3F)) & (0 - wide)) | (bytes[at] & (wide - 1));
      if ((wide & (uint32_t{(pair & 0xE0C0) != 0xC080} | uint32_t{pair < 0xC200})) != 0 || !goes_on(columns[code]))
        break;
      at += 1 + wide;
    }
    if (entry <= kRowMask || (!Floating && (entry & ~kRowMask) == kMatched)) {
      while (at < stop && goes_on(column_[bytes[at]])) ++at;
    } else if (bytes[at] >= 0x80) {
      entry = kUnknown;
    }
    if (at >= stop && at < text.size()) {
      charge_bytes(at - paid, price::kByteLoop);
      paid = at;
      stop = next_stop();
      continue;
    }
    size_t length = 1;
    if (at == text.size()) {
      if (table[row + end_column_] == kUnknown) table_[row + end_column_] = step(row, 0, end_column_);
      entry = table_[row + end_column_];
    } else if (entry == kUnknown) {
      entry = resolve(row, text.substr(at), length);
    }
    if (entry & kMatched) found = at;
    if (entry & (Floating ? kMatched | kDead : kDead)) break;
    at += length;
    row = entry & kRowMask;
    if (Floating && (entry & kIdle)) {
      at = skip_idle(text, at, stop);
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
    table_[row + end_column_] = step(row, 0, end_column_);
    for (char32_t byte = 0; byte < 0x80; ++byte) {
      if (table_[row + column_[byte]] != kUnknown) continue;
      const Entry entry = step(row, byte, column_[byte]);
      table_[row + column_[byte]] = entry;
    }
  }
  return true;
}

}  // namespace fuelsh::re
