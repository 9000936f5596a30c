#include "runtime/regex/backtracker.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/regex/lockstep.h"

namespace fuelsh::re {
namespace {

constexpr size_t kStepsPerBill = 512;
constexpr size_t kDeepestStack = 1 << 17;
constexpr uint64_t kMostNotes = 1 << 26;
constexpr size_t kNotesPerWord = 32;
constexpr size_t kCallHeader = 2;

// The first position from `at` on, give or take a word at the end, that holds one of `stops` or is not ASCII.
size_t skip_to_stop(const char* text, size_t at, size_t limit, std::array<uint8_t, 2> stops) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (uint64_t word = 0; at + sizeof word <= limit; at += sizeof word) {
    std::memcpy(&word, text + at, sizeof word);
    const auto equal = [&](uint8_t stop) { return ((word ^ (kOnes * stop)) - kOnes) & ~(word ^ (kOnes * stop)); };
    const uint64_t found = (word | equal(stops[0]) | equal(stops[1])) & (kOnes << 7);
    if (found != 0) return std::endian::native == std::endian::little ? at + std::countr_zero(found) / 8 : at;
  }
  return at;
}

}  // namespace

Backtracker::Backtracker(const Program& program)
    : program_(program), code_(program.code.data()), utf8_(program.syntax.options.utf8), slots_(program.slots + 2) {}

void Backtracker::shrink() {
  constexpr size_t kSmallStack = 1024;
  if (stack_.capacity() > kSmallStack) stack_ = {};
  calls_ = Vector<size_t>();
  notes_ = Vector<uint64_t>();
}

void Backtracker::begin(std::string_view text, size_t from, size_t limit) {
  text_ = text;
  base_ = from - std::min(from, program_.syntax.reach_back);
  limit_ = limit;
  noting_ = false;
  const uint64_t patience = uint64_t{limit - from} * (8 + program_.branches / 32);
  patience_ = program_.memoryless ? static_cast<size_t>(std::min<uint64_t>(patience, INT32_MAX)) : SIZE_MAX;
  if (eager_ && program_.memoryless) start_noting();
}

bool Backtracker::search(std::string_view text, size_t from, std::span<RegexSpan> groups, bool onward) {
  if (!onward || gave_up_ || best_ > from || text.data() != text_.data() || text.size() != limit_) {
    begin(text, from, text.size());
  } else if (noting_) {
    // The path of the last match did not fail, and may be met again where it ended.
    owe(program_.branches);
    for (uint32_t branch = 0; branch < program_.branches; ++branch) mark(branch, best_, Note::New);
  }
  return search_from(from, text.size(), groups);
}

void Backtracker::dissect(std::string_view text, RegexSpan whole, std::span<RegexSpan> groups) {
  begin(text, whole.begin, whole.end);
  search_from(whole.begin, whole.begin, groups);
  best_ = kNowhere;
}

bool Backtracker::search_from(size_t from, size_t last_start, std::span<RegexSpan> groups) {
  groups_ = groups;
  search_start_ = skip_to_ = from;
  best_ = kNowhere;
  gave_up_ = false;
  trials_ = 0;
  stack_.cut(stack_.begin());
  steps_ = price::kItem + slots_.size() / 8;
  std::fill(slots_.begin(), slots_.end(), kNowhere);
  size_t start = from == last_start && from < text_.size() ? from : program_.next_start(text_, from);
  while (start <= last_start && !match_at(start)) {
    if (program_.leading_run != nullptr) skip_to_ = end_of_run(*program_.leading_run, start);
    start = program_.next_start(text_, std::max(skip_to_, program_.after_character(text_, start)));
  }
  patience_ -= std::min(patience_, steps_);
  charge(static_cast<int64_t>(steps_));
  return gave_up_ ? search_in_lockstep(program_, text_, {start, limit_}, groups) : start <= last_start;
}

void Backtracker::settle() {
  const size_t steps = std::exchange(steps_, 0);
  charge(static_cast<int64_t>(steps));
  gave_up_ = program_.regular && stack_.size() > kDeepestStack;
  patience_ -= std::min(patience_, steps);
  if (patience_ == 0 && !noting_ && program_.memoryless) start_noting();
}

void Backtracker::start_noting() {
  const uint64_t notes = uint64_t{limit_ - base_ + 1} * program_.branches;
  noting_ = notes <= kMostNotes;
  gave_up_ |= !noting_ && program_.regular;
  if (!noting_) return;
  charge_bytes(notes / 4, price::kScan);
  notes_.assign(notes / kNotesPerWord + 1, 0);
}

// A round that has taken nothing ends differently, so what is known of the branch does not hold for it.
bool Backtracker::in_empty_round(uint32_t branch, size_t at) const {
  const uint32_t slot = branch < program_.round_starts.size() ? program_.round_starts[branch] : 0;
  return slot != 0 && slots_[slot] == at;
}

// What was known of the branch at this position. From now on it counts as failed, unless its path ends a trial.
Backtracker::Note Backtracker::visit(uint32_t branch, size_t at) {
  const size_t index = (at - base_) * program_.branches + branch;
  const size_t shift = index % kNotesPerWord * 2;
  uint64_t& word = notes_[index / kNotesPerWord];
  const auto note = static_cast<Note>((word >> shift) & 3);
  if (note == Note::New) word |= uint64_t{1} << shift;
  ++steps_;
  return note;
}

void Backtracker::mark(uint32_t branch, size_t at, Note note) {
  const size_t index = (at - base_) * program_.branches + branch;
  const size_t shift = index % kNotesPerWord * 2;
  uint64_t& word = notes_[index / kNotesPerWord];
  word = (word & ~(uint64_t{3} << shift)) | static_cast<uint64_t>(note) << shift;
}

bool Backtracker::match_at(size_t start) {
  slots_[0] = start;
  Place place{0, start};
  do {
    if (follow(place)) return true;
  } while (retreat(place));
  return best_ != kNowhere;
}

// Finds the latest way that was not taken. False if there is none.
bool Backtracker::retreat(Place& place) {
  while (!stack_.empty()) {
    Frame& frame = stack_.back();
    ++steps_;
    switch (frame.kind) {
      case Frame::Resume:
        place = {frame.index, frame.at};
        stack_.pop_back();
        return true;
      case Frame::Restore: slots_[frame.index] = frame.at; break;
      case Frame::GiveBack:
        if (!give_back(frame)) break;
        place = {frame.index + 1, frame.at};
        return true;
      case Frame::TakeMore:
        if (take_more(frame, place)) return true;
        continue;
      case Frame::Passed: break;
      case Frame::Trial:
        --trials_;
        if (code_[frame.index].a == kNoTarget) break;
        frame = {Frame::Resume, code_[frame.index].a, frame.at};
        continue;
      case Frame::Verb:
        if (Verb(code_[frame.index].a) == Verb::Skip) skip_to_ = frame.at;
        if (Verb(code_[frame.index].a) == Verb::Commit) skip_to_ = kNowhere;
        stack_.cut(stack_.begin());
        steps_ += slots_.size() / 8;
        std::fill(slots_.begin(), slots_.end(), kNowhere);
        return false;
    }
    stack_.pop_back();
  }
  return false;
}

// The length of what a Byte or a set's instruction takes here, or 0.
inline size_t Backtracker::take_one(const Instruction& in, size_t at) const {
  if (at == limit_) return 0;
  const auto byte = static_cast<uint8_t>(text_[at]);
  if (in.op == Op::Byte) return byte == in.a || byte == in.b ? 1 : 0;
  return program_.syntax.sets[in.a].take({&text_[at], limit_ - at});
}

// Runs one path until it fails or matches. True when no other path need be tried.
bool Backtracker::follow(Place place) {
  const Instruction* in = code_ + place.pc;
  size_t at = place.at;
  const auto pc = [&] { return static_cast<uint32_t>(in - code_); };
  for (;;) {
    if (++steps_ > kStepsPerBill) [[unlikely]] {
      settle();
      if (gave_up_) return true;
    }
    switch (in->op) {
      case Op::Byte: {
        const size_t start = at;
        while (in->op == Op::Byte && take_one(*in, at) != 0) {
          ++in;
          ++at;
        }
        steps_ += (at - start) / 2;
        if (in->op == Op::Byte) return false;
        continue;
      }
      case Op::Set: {
        const size_t length = take_one(*in, at);
        if (length == 0) return false;
        at += length;
        ++in;
        continue;
      }
      case Op::Run:
        if (noting_) break;
        if (const size_t start = std::exchange(at, end_of_run(*in, at)); at > start && !in->flag) {
          push({Frame::GiveBack, pc(), at, start});
        }
        ++in;
        continue;
      case Op::Split: {
        if (noting_) break;
        const Instruction* const first = in->flag ? code_ + in->a : in + 1;
        const uint32_t second = in->flag ? pc() + 1 : in->a;
        const bool hopeless = first->op <= Op::Set && take_one(*first, at) == 0;
        if (!hopeless) push({Frame::Resume, second, at});
        in = hopeless ? code_ + second : first;
        continue;
      }
      case Op::Jump: in = code_ + in->a; continue;
      case Op::Save:
        if (!in->flag || in->a < 2 * groups_.size()) set_slot(in->a, at);
        ++in;
        continue;
      case Op::Assert:
        if (!holds_at(Assertion(in->a), text_, at, program_.syntax.alphabet)) return false;
        ++in;
        continue;
      case Op::Match: return accept(at);
      default: break;
    }
    place = {pc(), at};
    if (!follow_rare(*in, place)) return false;
    in = code_ + place.pc;
    at = place.at;
  }
}

// Runs the instruction at `place`, and moves that on. False if the path fails.
bool Backtracker::follow_rare(const Instruction& in, Place& place) {
  const auto [pc, at] = place;
  ++steps_;
  ++place.pc;
  if (noting_ && in.op >= Op::Run && in.op <= Op::Split && !in_empty_round(in.b, at)) {
    if (const Note note = visit(in.b, at); note != Note::New) return note == Note::Won && end_trial(place, true);
    if (trials_ > 0) push({Frame::Passed, pc, at, at - 1});
  }
  switch (in.op) {
    case Op::Run: return take_noted_run(place);
    case Op::LazyRun: push({Frame::TakeMore, pc, at, at}); return true;
    case Op::Split: push({Frame::Resume, in.flag ? std::exchange(place.pc, in.a) : in.a, at}); return true;
    case Op::Progress:
      if (slots_[in.a] == at) place.pc = in.b;
      return place.pc != kNoTarget;
    case Op::BackReference: place.at = take_group(in, at); return place.at != kNowhere;
    case Op::Close:
      set_slot(2 * in.a, slots_[in.b]);
      set_slot(2 * in.a + 1, at);
      return true;
    case Op::Grapheme:
      if (at < limit_) place.at += grapheme_length(text_.substr(at, limit_ - at), utf8_);
      return place.at > at;
    case Op::SearchStart: return at == search_start_;
    case Op::Verb: push({Frame::Verb, pc, at}); return true;
    case Op::Call: call(in, place); return true;
    case Op::Return: end_call(place); return true;
    case Op::Enter:
      ++trials_;
      push({Frame::Trial, pc, at});
      return true;
    case Op::Leave: return end_trial(place, false);
    case Op::Back:
      if (at < in.a) return false;
      steps_ += in.a / 2;
      for (uint32_t left = in.a; left > 0; --left) {
        if (place.at == 0) return false;
        place.at = step_back(text_, place.at, utf8_);
      }
      return true;
    case Op::IfSet:
      if (slots_[size_t{2} * in.b + 1] == kNowhere) place.pc = in.a;
      return true;
    case Op::IfInCall: {
      const size_t record = slots_[program_.slots];
      if (record == kNowhere || (in.b != kAnyGroup && code_[calls_[record]].b != in.b)) place.pc = in.a;
      return true;
    }
    default: return false;
  }
}

size_t Backtracker::end_of_run(const Instruction& run, size_t at) {
  const CharSet& set = program_.syntax.sets[run.a];
  const auto& stops = program_.hints[run.hints].stops;
  const char* const text = text_.data();
  const size_t limit = limit_;
  const size_t start = at;
  for (size_t length = 1; length != 0; at += length) {
    if (stops) at = skip_to_stop(text, at, limit, *stops);
    while (at < limit && set.bytes.has(static_cast<uint8_t>(text[at]))) ++at;
    length = at < limit && static_cast<uint8_t>(text[at]) >= 0x80 ? take_one(run, at) : 0;
  }
  steps_ += (at - start) / (stops ? 8 : 3);
  return at;
}

// `place` is just past the Run, whose first position has been visited.
bool Backtracker::take_noted_run(Place& place) {
  const uint32_t pc = place.pc - 1;
  const Instruction& run = code_[pc];
  const size_t start = place.at;
  Note next = Note::New;
  for (size_t length = 0; (length = take_one(run, place.at)) != 0; place.at += length) {
    next = visit(run.b, place.at + length);
    if (next != Note::New) break;
  }
  if (!run.flag) push({Frame::GiveBack, pc, place.at, start});
  else if (trials_ > 0) push({Frame::Passed, pc, place.at, start});
  if (next == Note::Won) return end_trial(place, true);
  return next == Note::New || !run.flag;
}

bool Backtracker::give_back(Frame& frame) {
  const auto& followers = program_.hints[code_[frame.index].hints].followers;
  size_t at = frame.at;
  bool found = false;
  while (!found && at > frame.floor) {
    at = std::max(step_back(text_, at, utf8_), frame.floor);
    found = !followers || followers->has(static_cast<uint8_t>(text_[at]));
  }
  steps_ += (frame.at - at) / 2;
  frame.at = at;
  return found;
}

// Takes the frame off the stack, if it has no more to offer.
bool Backtracker::take_more(Frame& frame, Place& place) {
  const Instruction& run = code_[frame.index];
  const auto& [followers, stops] = program_.hints[run.hints];
  size_t at = frame.at;
  Note note = Note::New;
  for (size_t length = 0; note == Note::New;) {
    length = take_one(run, at);
    at += length;
    if (stops && length != 0 && !noting_) at = skip_to_stop(text_.data(), at, limit_, *stops);
    note = length == 0 ? Note::Failed : noting_ ? visit(run.b, at) : Note::New;
    if (!followers || at == limit_ || followers->has(static_cast<uint8_t>(text_[at]))) break;
  }
  steps_ += (at - frame.at) / (stops ? 4 : 1);
  frame.at = at;
  place = {frame.index + 1, at};
  if (note == Note::Failed) stack_.pop_back();
  return note == Note::New || (note == Note::Won && end_trial(place, true));
}

size_t Backtracker::take_group(const Instruction& in, size_t at) {
  const RegexSpan span{slots_[size_t{2} * in.a], slots_[size_t{2} * in.a + 1]};
  if (!span.matched() || span.end == kNowhere || span.end < span.begin) return kNowhere;
  std::string_view wanted = span.of(text_);
  if (!in.flag) {
    if (wanted.size() > limit_ - at) return kNowhere;
    steps_ += wanted.size() / 16;
    return text_.substr(at).starts_with(wanted) ? at + wanted.size() : kNowhere;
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

// The latest trial has succeeded, or has met a branch through which it did before. Drops its other ways.
bool Backtracker::end_trial(Place& place, bool recalled) {
  Frame* trial = stack_.end() - 1;
  while (trial->kind != Frame::Trial) --trial;
  const Instruction& enter = code_[trial->index];
  place = {enter.b + 1, enter.flag ? trial->at : place.at};
  const auto recall = static_cast<Recall>(code_[enter.b].a);
  const bool recallable = recall == Recall::Always || (recall == Recall::UnlessGroupsAreWanted && groups_.size() <= 1);
  Frame* kept = trial;
  for (const Frame* frame = trial + 1; frame != stack_.end(); ++frame) {
    ++steps_;
    if (frame->kind == Frame::Restore) *kept++ = *frame;
    if (!noting_ || frame->kind < Frame::GiveBack) continue;
    steps_ += frame->at - frame->floor;
    for (size_t at = frame->at; at != frame->floor; --at) {
      mark(code_[frame->index].b, at, recallable ? Note::Won : Note::New);
    }
  }
  stack_.cut(kept);
  --trials_;
  // An atomic group would end where it did before, and all that follows from there has failed.
  return enter.flag || !recalled;
}

void Backtracker::call(const Instruction& in, Place& place) {
  const size_t record = slots_[program_.slots + 1] == kNowhere ? 0 : slots_[program_.slots + 1];
  steps_ += price::kItem + program_.slots / 4;
  calls_.resize(record);
  calls_.insert(calls_.end(), {size_t{place.pc} - 1, slots_[program_.slots]});
  calls_.insert(calls_.end(), slots_.begin(), slots_.begin() + program_.slots);
  set_slot(program_.slots, record);
  set_slot(program_.slots + 1, calls_.size());
  place.pc = in.a;
}

// The groups go back to what they were before the call. The record stays, since a failure may lead back into it.
void Backtracker::end_call(Place& place) {
  const size_t* const record = &calls_[slots_[program_.slots]];
  steps_ += price::kItem + program_.slots / 2;
  for (uint32_t slot = 2; slot < program_.slots; ++slot) {
    if (slots_[slot] != record[kCallHeader + slot]) set_slot(slot, record[kCallHeader + slot]);
  }
  set_slot(program_.slots, record[1]);
  place.pc = static_cast<uint32_t>(record[0]) + 1;
}

bool Backtracker::accept(size_t at) {
  if (best_ != kNowhere && at <= best_) return false;
  best_ = at;
  report_slots(program_, slots_.data(), at, groups_);
  return at == limit_ || groups_.empty() || program_.syntax.is_perl();
}

}  // namespace fuelsh::re
