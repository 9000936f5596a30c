#include "runtime/regex/backtracker.h"

#include <algorithm>

namespace fuelsh::re {
namespace {

constexpr size_t kStepsPerBill = 512;

}  // namespace

Backtracker::Backtracker(const Program& program)
    : program_(program), utf8_(program.syntax.options.utf8), slots_(program.slots) {}

void Backtracker::begin(std::string_view text, size_t from, size_t limit, std::span<RegexSpan> groups) {
  text_ = text;
  from_ = from;
  limit_ = limit;
  groups_ = groups;
  best_ = kNowhere;
  depth_ = 0;
  noting_ = false;
  steps_ = price::kItem + slots_.size() / 8;
  patience_ = program_.syntax.has_back_references ? SIZE_MAX : (limit - from) * (4 + program_.branches / 32);
  std::fill(slots_.begin(), slots_.end(), kNowhere);
}

void Backtracker::settle() {
  const size_t steps = std::exchange(steps_, 0);
  charge(static_cast<int64_t>(steps));
  patience_ -= std::min(patience_, steps);
  if (patience_ > 0 || noting_) return;
  const size_t words = (limit_ - from_ + 1) * program_.branches / 64 + 1;
  charge_bytes(words * sizeof(uint64_t), price::kScan);
  seen_.assign(words, 0);
  noting_ = true;
}

bool Backtracker::seen_before(uint32_t branch, size_t at) {
  const size_t index = (at - from_) * program_.branches + branch;
  const uint64_t bit = uint64_t{1} << (index & 63);
  uint64_t& word = seen_[index >> 6];
  ++steps_;
  return (std::exchange(word, word | bit) & bit) != 0;
}

bool Backtracker::search(std::string_view text, size_t from, std::span<RegexSpan> groups) {
  begin(text, from, text.size(), groups);
  bool found = false;
  for (size_t at = from; !found;) {
    const size_t start = program_.next_start(text, at);
    if (!program_.anchored && at < text.size()) steps_ += (std::min(start, text.size()) - at) / 4;
    if (start == kNowhere) break;
    found = match_at(start);
    at = program_.after_character(text, start);
  }
  charge(static_cast<int64_t>(steps_));
  return found;
}

void Backtracker::dissect(std::string_view text, RegexSpan whole, std::span<RegexSpan> groups) {
  begin(text, whole.begin, whole.end, groups);
  match_at(whole.begin);
  charge(static_cast<int64_t>(steps_));
}

bool Backtracker::match_at(size_t start) {
  slots_[0] = start;
  if (follow(0, start)) return true;
  while (depth_ > 0) {
    Frame& frame = stack_[--depth_];
    ++steps_;
    if (frame.kind == Frame::Restore) {
      slots_[frame.index] = frame.at;
      continue;
    }
    if (frame.kind == Frame::GiveBack) {
      const bool wide = utf8_ && static_cast<uint8_t>(text_[frame.at - 1]) >= 0x80;
      frame.at = wide ? std::max(previous_character(text_, frame.at), frame.floor) : frame.at - 1;
      if (frame.at > frame.floor) ++depth_;
    }
    if (follow(frame.index, frame.at)) return true;
  }
  return best_ != kNowhere;
}

// Runs one path until it fails or matches. True when no other path could do better.
bool Backtracker::follow(uint32_t pc, size_t at) {
  const Instruction* const code = program_.code.data();
  for (;;) {
    if (++steps_ > kStepsPerBill) [[unlikely]]
      settle();
    const Instruction& in = code[pc++];
    switch (in.op) {
      case Op::Byte: {
        if (at == limit_) return false;
        const auto byte = static_cast<uint8_t>(text_[at++]);
        if (byte != in.a && byte != in.b) return false;
        break;
      }
      case Op::Set: {
        const size_t length = at == limit_ ? 0 : program_.syntax.sets[in.a].take({&text_[at], limit_ - at});
        if (length == 0) return false;
        at += length;
        break;
      }
      case Op::Run: {
        const size_t end = take_run(in, at);
        if (end == kNowhere) return false;
        if (end > at && !in.flag) push({Frame::GiveBack, pc, end, at});
        at = end;
        break;
      }
      case Op::Split:
        if (noting_ && seen_before(in.b, at)) return false;
        push({Frame::Resume, in.flag ? std::exchange(pc, in.a) : in.a, at, 0});
        break;
      case Op::Jump: pc = in.a; break;
      case Op::Save: push({Frame::Restore, in.a, std::exchange(slots_[in.a], at), 0}); break;
      case Op::Progress:
        if (slots_[in.a] == at) return false;
        break;
      case Op::Assert:
        if (!passes(Assertion(in.a), at)) return false;
        break;
      case Op::BackReference:
        at = take_group(in.a, at);
        if (at == kNowhere) return false;
        break;
      case Op::Match: return accept(at);
    }
  }
}

size_t Backtracker::take_run(const Instruction& run, size_t at) {
  const CharSet& set = program_.syntax.sets[run.a];
  if (noting_ && seen_before(run.b, at)) return kNowhere;
  const size_t start = at;
  const size_t quick_limit = noting_ ? at : limit_;
  while (at < quick_limit && set.bytes.has(static_cast<uint8_t>(text_[at]))) ++at;
  while (at < limit_) {
    const size_t length = set.take({&text_[at], limit_ - at});
    if (length == 0) break;
    if (noting_ && seen_before(run.b, at + length)) return run.flag ? kNowhere : at;
    at += length;
  }
  steps_ += (at - start) / 2;
  return at;
}

size_t Backtracker::take_group(uint32_t group, size_t at) {
  const RegexSpan span{slots_[size_t{2} * group], slots_[size_t{2} * group + 1]};
  if (!span.matched() || span.end == kNowhere || span.end < span.begin) return kNowhere;
  std::string_view wanted = span.of(text_);
  if (!program_.syntax.options.ignore_case) {
    steps_ += wanted.size() / 16;
    return text_.substr(at, limit_ - at).starts_with(wanted) ? at + wanted.size() : kNowhere;
  }
  while (!wanted.empty()) {
    if (at >= limit_) return kNowhere;
    steps_ += price::kItem;
    const Character one = decode_character(wanted, utf8_);
    const Character other = decode_character(text_.substr(at, limit_ - at), utf8_);
    if (upper_case(one.code) != upper_case(other.code)) return kNowhere;
    wanted.remove_prefix(one.length);
    at += other.length;
  }
  return at;
}

bool Backtracker::passes(Assertion assertion, size_t at) const {
  if (assertion == Assertion::TextStart) return at == 0;
  if (assertion == Assertion::TextEnd) return at == text_.size();
  owe(2 * price::kStep);
  return holds(assertion, side_before(text_, at, utf8_), side_after(text_, at, utf8_));
}

bool Backtracker::accept(size_t at) {
  if (best_ != kNowhere && at <= best_) return false;
  best_ = slots_[1] = at;
  steps_ += groups_.size() / 2;
  for (size_t group = 0; group < groups_.size(); ++group) {
    groups_[group] =
        group <= program_.syntax.groups ? RegexSpan{slots_[2 * group], slots_[2 * group + 1]} : RegexSpan{};
  }
  return at == limit_ || groups_.empty() || program_.syntax.options.syntax == RegexSyntax::Perl;
}

}  // namespace fuelsh::re
