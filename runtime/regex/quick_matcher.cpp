#include "runtime/regex/quick_matcher.h"

#include "runtime/regex/lockstep.h"

namespace fuelsh::re {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kMostChoices = 128;
constexpr size_t kSpanBytesPerStep = 8;
constexpr size_t kCreditPerByte = 16;
constexpr size_t kQuickStepsPerBill = 512;
constexpr size_t kRecentAnswers = 2048;

constexpr auto kAsciiSides = [] {
  std::array<Side, 0x80> sides{};
  for (int byte = 0; byte < 0x80; ++byte)
    sides[byte] = is_name_char(byte) ? Side::Word : byte == '\n' ? Side::Newline : Side::Other;
  return sides;
}();

bool is_high(char byte) { return (byte & 0x80) != 0; }
bool is_tail(char byte) { return (byte & 0xC0) == 0x80; }

[[gnu::always_inline]] inline bool has_text(const QuickStep& step, std::string_view text, size_t at) {
  if (text.size() - at < step.number) return false;
  uint64_t word = 0;
  if (text.size() >= sizeof word) {
    const size_t base = std::min(at, text.size() - sizeof word);
    std::memcpy(&word, text.data() + base, sizeof word);
    word >>= 8 * (at - base);
  } else {
    for (size_t index = 0; index < step.number; ++index)
      word |= uint64_t{static_cast<uint8_t>(text[at + index])} << 8 * index;
  }
  return ((word | step.fold) ^ step.word) << (64 - 8 * step.number) == 0;
}

[[gnu::always_inline]] inline bool assertion_holds(const QuickStep& step, std::string_view text, size_t at,
                                                   Alphabet alphabet) {
  const char before = at > 0 ? text[at - 1] : '\0';
  const char after = at < text.size() ? text[at] : '\0';
  if (is_high(before) || is_high(after) || Assertion(step.number) == Assertion::LastLineEnd) [[unlikely]] {
    owe(price::kItem);
    return holds_at(Assertion(step.number), text, at, alphabet);
  }
  const Side left = at > 0 ? kAsciiSides[static_cast<uint8_t>(before)] : Side::Edge;
  const Side right = at < text.size() ? kAsciiSides[static_cast<uint8_t>(after)] : Side::Edge;
  return (step.word >> (4 * static_cast<unsigned>(left) + static_cast<unsigned>(right)) & 1) != 0;
}

// The next place, going down, at which the span may end; or kNowhere.
size_t shorter_end(const QuickStep& span, std::string_view text, size_t at, size_t floor) {
  do {
    at = span.passed.start_of_run(text, at, floor);
    if (at-- == floor) return kNowhere;
  } while (span.wide != nullptr && is_tail(text[at]));
  return at;
}

}  // namespace

std::unique_ptr<QuickMatcher> QuickMatcher::for_program(const Program& program) {
  std::optional<QuickPlan> plan = QuickPlan::of(program.syntax);
  return plan ? std::make_unique<QuickMatcher>(program, std::move(*plan)) : nullptr;
}

QuickMatcher::QuickMatcher(const Program& program, QuickPlan plan)
    : program_(program),
      plan_(std::move(plan)),
      slots_(2 * (size_t{program.syntax.groups} + 1), kNowhere),
      choices_(plan_.forks ? kMostChoices : plan_.steps.size()) {}

// The length of the member at `at`, or 0.
inline size_t QuickMatcher::take_one(const QuickStep& step, std::string_view text, size_t at) {
  if (at == text.size()) return 0;
  if (step.members.has(text[at])) return 1;
  return step.wide != nullptr && is_high(text[at]) ? take_wide(step, text, at) : 0;
}

size_t QuickMatcher::take_wide(const QuickStep& step, std::string_view text, size_t at) {
  owe(2 * price::kStep);
  const Character character = decode_multibyte(text.substr(at));
  if (!character.valid() || step.all_wide) return character.valid() ? character.length : 0;
  if (recent_wide_.empty()) {
    owe(kRecentAnswers / 32);
    recent_wide_.resize(kRecentAnswers);
  }
  const auto asker = static_cast<uint32_t>(&step - plan_.steps.data());
  const uint32_t question = character.code << 8 | asker;
  uint32_t& recent = recent_wide_[(character.code + 331 * asker) % kRecentAnswers];
  if (recent >> 1 != question) recent = question << 1 | (step.wide->has_wide(character.code) ? 1 : 0);
  return (recent & 1) != 0 ? character.length : 0;
}

// The span began at `start`, and has met its first wide character at `at`.
QuickMatcher::Taken QuickMatcher::take_wide_span(const QuickStep& step, std::string_view text, size_t start,
                                                 size_t at) {
  size_t count = at - start;
  size_t floor = start + step.number;
  if (step.all_wide && step.most == kUnbounded) {
    const size_t end = step.member_bytes.end_of_run(text, at, text.size());
    const ValidText valid = valid_start(text.substr(at, end - at));
    owe(price::kItem + static_cast<int64_t>((end - at) / 4));
    if (count + valid.characters < step.number) return {kNowhere, at + valid.size};
    if (count < step.number && !step.flag) floor = at + skip_characters(text.substr(at), step.number - count);
    return {floor, at + valid.size};
  }
  for (size_t length = 0; count < step.most && (length = take_one(step, text, at)) != 0;) {
    at += length;
    if (++count == step.number) floor = at;
  }
  owe(static_cast<int64_t>(count / 2));
  return {count < step.number ? kNowhere : floor, at};
}

// The first place from `at` on at which the lazy span may end, or kNowhere.
size_t QuickMatcher::take_lazily(Search& search, const QuickStep& step, size_t at) {
  for (const std::string_view text = search.text;;) {
    const size_t start = std::exchange(at, step.passed.end_of_run(text, at, text.size()));
    search.work += 1 + (at - start) / kSpanBytesPerStep;
    if ((&step)[1].is_open_to(text, at)) return at;
    const size_t length = take_one(step, text, at);
    if (length == 0) return kNowhere;
    at += length;
  }
}

size_t QuickMatcher::take_group(Search& search, uint32_t group, size_t at) const {
  const RegexSpan span{slots_[size_t{2} * group], slots_[size_t{2} * group + 1]};
  const std::string_view text = search.text;
  if (!span.matched() || span.end - span.begin > text.size() - at) return kNowhere;
  if (span.end > span.begin && text[span.begin] != text[at]) return kNowhere;
  search.work += 2 + (span.end - span.begin) / 16;
  return text.substr(at).starts_with(span.of(text)) ? at + span.end - span.begin : kNowhere;
}

inline size_t QuickMatcher::follow(Search& search, const QuickStep* step, size_t at, Choice* const base) {
  const std::string_view text = search.text;
  const QuickStep* const steps = plan_.steps.data();
  const Choice* const full = choices_.data() + choices_.size();
  Choice* top = base;
  size_t best = kNowhere;
  const auto keep = [&](const Choice& choice) {
    if (top != full) *top++ = choice;
    else search.most_work = 0;
  };
  for (;;) {
    if (++search.work > search.most_work) [[unlikely]] {
      search.gave_up = true;
      return kNowhere;
    }
    switch (step->action) {
      case QuickStep::Text:
        if (!has_text(*step, text, at)) break;
        at += step++->number;
        continue;
      case QuickStep::One:
        if (const size_t length = take_one(*step++, text, at)) {
          at += length;
          continue;
        }
        break;
      case QuickStep::Span: {
        const size_t limit = text.size() - at > step->most && step->most != kUnbounded ? at + step->most : text.size();
        Taken taken{at + step->number, step->members.end_of_run(text, at, limit)};
        if (step->wide != nullptr && taken.end < limit && is_high(text[taken.end]))
          taken = take_wide_span(*step, text, at, taken.end);
        search.work += (taken.end - at) / kSpanBytesPerStep;
        if (step->leads) search.skip_to = taken.end;
        if (taken.end < taken.floor) break;
        at = taken.end;
        if (!step->flag && at > taken.floor) keep({step, at, taken.floor});
        ++step;
        continue;
      }
      case QuickStep::LazySpan:
        at = take_lazily(search, *step, at);
        if (at == kNowhere) break;
        keep({step++, at, at});
        continue;
      case QuickStep::Fork: {
        const QuickStep* const first = step->flag ? steps + step->number : step + 1;
        const QuickStep* const second = step->flag ? step + 1 : steps + step->number;
        step = first->is_open_to(text, at) ? first : second;
        if (step != second && second->is_open_to(text, at)) keep({second, at, kNowhere});
        continue;
      }
      case QuickStep::Jump: step = steps + step->number; continue;
      case QuickStep::Save:
        // Without forks, every path that matches sets every slot.
        if (plan_.forks) keep({step, slots_[step->number], 0});
        slots_[step++->number] = at;
        continue;
      case QuickStep::Assert:
        if (!assertion_holds(*step++, text, at, program_.syntax.alphabet)) break;
        continue;
      case QuickStep::Look:
        if (looks(search, step + 1, at, top) == step->flag) break;
        step = steps + step->number;
        continue;
      case QuickStep::Back: {
        uint32_t left = step++->number;
        search.work += left / 2;
        for (; left > 0 && at > 0; --left) at = step_back(text, at, program_.syntax.options.utf8);
        if (left > 0) break;
        continue;
      }
      case QuickStep::Reference:
        at = take_group(search, step++->number, at);
        if (at == kNowhere) break;
        continue;
      case QuickStep::End:
        if (step->flag || search.groups.empty()) return at;
        if (best != kNowhere && at <= best) break;
        best = at;
        if (search.groups.size() == 1) search.groups[0] = {slots_[0], at};
        else report_slots(program_, slots_.data(), at, search.groups);
        if (at == text.size() || program_.syntax.is_perl()) return at;
        break;
      default: __builtin_unreachable();
    }

    for (at = kNowhere; at == kNowhere;) {
      if (top == base) return best;
      Choice& choice = *--top;
      step = choice.step;
      ++search.work;
      if (choice.floor == kNowhere) {
        at = choice.at;
      } else if (step->action == QuickStep::Save) {
        slots_[step->number] = choice.at;
      } else if (step->action == QuickStep::Span) {
        at = shorter_end(*step++, text, choice.at, choice.floor);
        search.work += (choice.at - (at != kNowhere ? at : choice.floor)) / kSpanBytesPerStep;
        choice.at = at;
        top += at != kNowhere ? 1 : 0;
      } else if (const size_t length = take_one(*step, text, choice.at)) {
        at = choice.at + length;
      }
    }
  }
}

bool QuickMatcher::looks(Search& search, const QuickStep* step, size_t at, Choice* base) {
  ++search.work;
  return step->is_open_to(search.text, at) && follow(search, step, at, base) != kNowhere;
}

// Of a pattern that ends with the text: each step, from the last, reaches back as far as it could.
size_t QuickMatcher::earliest_start(Search& search, size_t from) const {
  const std::string_view text = search.text;
  size_t at = text.size();
  for (const QuickStep* step = &plan_.steps.back() - 1; step-- != plan_.steps.data() && at > from;) {
    const uint64_t count = step->action == QuickStep::One    ? 1
                           : step->action == QuickStep::Span ? step->most
                                                             : kUnbounded;
    const uint64_t reach = count == kUnbounded ? UINT64_MAX : step->wide != nullptr ? 4 * count : count;
    if (step->action == QuickStep::Text) at -= std::min<size_t>(step->number, at - from);
    else if (step->action <= QuickStep::LazySpan)
      at = step->member_bytes.start_of_run(text, at, at - static_cast<size_t>(std::min<uint64_t>(reach, at - from)));
    ++search.work;
  }
  for (int spare = 3; spare > 0 && program_.syntax.options.utf8 && at > from && at < text.size() && is_tail(text[at]);
       --spare)
    --at;
  search.work += (text.size() - at) / kSpanBytesPerStep;
  return at;
}

QuickMatcher::Answer QuickMatcher::search(std::string_view text, size_t from, std::span<RegexSpan> groups) {
  constexpr size_t kTableWakes = 32;  // for about this many bytes at each start, and takes a step for every two
  Search search{text, groups, price::kItem};
  const size_t allowance = static_cast<size_t>(std::max<int64_t>(credit_, 0)) + (text.size() - from) / 2;
  const QuickStep* const first = plan_.steps.data();
  size_t paid = 0;
  size_t table_work = 4 * price::kItem;
  size_t end = kNowhere;
  size_t start = plan_.ends_text ? earliest_start(search, from) : from;
  if (!plan_.ends_text || !first->is_open_to(text, start)) start = program_.next_start(text, start);
  while (start != kNowhere) {
    search.most_work =
        static_cast<size_t>(std::min<uint64_t>(allowance + uint64_t{kCreditPerByte} * (start - from), SIZE_MAX / 2));
    slots_[0] = start;
    end = follow(search, first, start, choices_.data());
    if (end != kNowhere || search.gave_up || start == text.size() || program_.anchored) break;
    if (search.work - paid > kQuickStepsPerBill)
      charge(static_cast<int64_t>(search.work - std::exchange(paid, search.work)));
    size_t next = std::max(search.skip_to, program_.after_character(text, start));
    // Where starts are dense, the next byte is as likely as any.
    if (beats_table() || program_.lead.size() > 0 || program_.line_anchored || !first->is_open_to(text, next)) {
      next = program_.next_start(text, next);
      search.work += 2;
    }
    table_work += std::min(next - start, kTableWakes) / 2;
    start = next;
  }
  if (plan_.forks && (end != kNowhere || search.gave_up)) std::fill(slots_.begin(), slots_.end(), kNowhere);
  const size_t passed = (search.gave_up ? start : std::min(end, text.size())) - from;
  const auto work = static_cast<int64_t>(search.work);
  credit_ =
      std::min<int64_t>(credit_ + int64_t{kCreditPerByte} * (static_cast<int64_t>(passed) + 4) - work, kMostCredit);
  if (start != kNowhere) table_work += (from + passed - start) / 2;
  lead_ = std::clamp(lead_ + static_cast<int64_t>(table_work) - work, -kMostLead, kMostLead);
  charge(work - static_cast<int64_t>(paid));
  return search.gave_up ? Answer::GaveUp : end != kNowhere ? Answer::Yes : Answer::No;
}

}  // namespace fuelsh::re
