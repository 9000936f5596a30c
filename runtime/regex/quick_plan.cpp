#include "runtime/regex/quick_plan.h"

#include "runtime/base/override.h"

namespace fuelsh::re {
namespace {

using Ending = QuickStep::Ending;

constexpr size_t kMostQuickSteps = 96;
constexpr int kDeepestQuickNode = 24;

ByteSet with_high_bytes(ByteSet bytes) {
  bytes.add_range(0x80, 0xFF);
  return bytes;
}

class StepWriter {
 public:
  StepWriter(const Syntax& syntax, QuickPlan& plan) : syntax_(syntax), plan_(plan), steps_(plan.steps) {}

  bool write() {
    if (!emit(syntax_.root)) return false;
    put({QuickStep::End});
    // What a group holds while it is open, or from an earlier round, is left to the backtracker.
    if (syntax_.reads_groups && repeats_groups_) return false;
    while (find_openers()) continue;
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (steps_[index].action == QuickStep::Span || steps_[index].action == QuickStep::LazySpan) settle_span(index);
    }
    for (QuickStep& step : steps_) {
      if (step.ending != Ending::Never) step.openers.add_range(0, 0xFF);
    }
    find_shapes();
    return true;
  }

 private:
  uint32_t here() const { return static_cast<uint32_t>(steps_.size()); }
  uint32_t put(const QuickStep& step, const ByteSet& members = {}) {
    owe(2 * price::kAllocation);
    steps_.push_back(step);
    members_.push_back(members);
    in_text_ = step.action == QuickStep::Text;
    return here() - 1;
  }
  // Steps that wait for the same target are chained through `number`.
  uint32_t fork(bool lazy, uint32_t chain) {
    plan_.forks = true;
    return put({.action = QuickStep::Fork, .flag = lazy, .number = chain});
  }
  void land(uint32_t chain) {
    in_text_ = false;
    while (chain != kNoNode) chain = std::exchange(steps_[chain].number, here());
  }

  bool emit(NodeId id) {
    owe(price::kItem);
    const Override deeper(depth_, depth_ + 1);
    const Node& node = syntax_[id];
    if (steps_.size() > kMostQuickSteps || depth_ > kDeepestQuickNode || ++visits_ > 16 * kMostQuickSteps) return false;
    switch (node.kind) {
      case Kind::Byte: put_byte(static_cast<uint8_t>(node.value), node.folded); return true;
      case Kind::Set: return emit_set(node);
      case Kind::Assert: put_assertion(Assertion(node.value)); return true;
      case Kind::Keep: put({.action = QuickStep::Save}); return !looking_;
      case Kind::Back: put({.action = QuickStep::Back, .number = node.value}); return true;
      case Kind::BackReference:
        put({.action = QuickStep::Reference, .number = node.value});
        return !node.folded && node.value < 64 && (closed_groups_ >> node.value & 1) != 0;
      case Kind::Group: return emit_group(node);
      case Kind::Look: return emit_look(node);
      case Kind::Repeat: return emit_repeat(node);
      case Kind::Sequence:
      case Kind::Choice: return emit_children(node);
      default: return false;
    }
  }

  void put_byte(uint8_t byte, bool folded) {
    const uint8_t fold = folded && is_alpha(byte) ? 0x20 : 0;
    if (!in_text_ || steps_.back().number == sizeof(uint64_t)) {
      ByteSet first;
      first.add(byte);
      first.add(byte ^ fold);
      put({QuickStep::Text}, first);
    }
    QuickStep& step = steps_.back();
    step.word |= static_cast<uint64_t>(byte | fold) << 8 * step.number;
    step.fold |= uint64_t{fold} << 8 * step.number++;
  }

  bool emit_set(const Node& node) {
    const char32_t code = syntax_.sets[node.value].only_character();
    if (code == 0) return put_members({QuickStep::One}, node);
    String bytes;
    append_utf8(bytes, code);
    for (const char byte : bytes) put_byte(static_cast<uint8_t>(byte), false);
    return true;
  }

  // False if a stray byte is a member, since a span could then not tell where its characters start.
  bool put_members(QuickStep step, const Node& node) {
    ByteSet members;
    if (node.kind == Kind::Byte) {
      members.add(static_cast<uint8_t>(node.value));
      if (node.folded) members.add_other_cases();
    } else if (const CharSet& set = syntax_.sets[node.value]; members = set.bytes, set.may_have_wide()) {
      if (!set.ranges.empty() && set.ranges.back().high >= kInvalidByte) return false;
      step.wide = &set;
      step.all_wide =
          set.negated && set.ranges.empty() && set.classes == 0 && set.categories == 0 && set.properties.empty();
    }
    owe(8 * price::kAllocation);
    step.members = ByteClass(members);
    step.member_bytes = step.wide != nullptr ? ByteClass(with_high_bytes(members)) : step.members;
    put(step, members);
    return true;
  }

  void put_assertion(Assertion assertion) {
    QuickStep step{.action = QuickStep::Assert, .number = static_cast<uint32_t>(assertion)};
    for (unsigned sides = 0; sides < 16; ++sides)
      step.word |= uint64_t{holds(assertion, Side(sides / 4), Side(sides % 4))} << sides;
    put(step);
  }

  bool emit_group(const Node& node) {
    repeats_groups_ |= repeating_;
    put({.action = QuickStep::Save, .number = 2 * node.value});
    if (looking_ || !emit(node.child)) return false;
    put({.action = QuickStep::Save, .number = 2 * node.value + 1});
    closed_groups_ |= node.value < 64 ? uint64_t{1} << node.value : 0;
    return true;
  }

  bool emit_look(const Node& node) {
    const Override inside(looking_, true);
    const uint32_t look = put({.action = QuickStep::Look, .flag = node.value != 0, .number = kNoNode});
    if (!emit(node.child)) return false;
    put({.action = QuickStep::End, .flag = true});
    land(look);
    return true;
  }

  bool emit_children(const Node& node) {
    uint32_t exits = kNoNode;
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      const bool another = node.kind == Kind::Choice && syntax_[child].next != kNoNode;
      const uint32_t other = another ? fork(false, kNoNode) : kNoNode;
      if (!emit(child)) return false;
      if (!another) continue;
      exits = put({.action = QuickStep::Jump, .number = exits});
      land(other);
    }
    if (exits != kNoNode) land(exits);
    return true;
  }

  bool emit_repeat(const Node& node) {
    const Node& body = syntax_[node.child];
    const bool lazy = node.greed == Greed::Lazy;
    const bool endless = node.most == kUnbounded;
    if ((body.kind == Kind::Set || body.kind == Kind::Byte) && (!lazy || endless)) {
      const QuickStep span{.action = QuickStep::Span,
                           .flag = node.greed != Greed::Greedy || node.value == node.most,
                           .number = node.value,
                           .most = lazy ? node.value : node.most};
      return (span.most == 0 || put_members(span, body)) && (!lazy || put_members({QuickStep::LazySpan}, body));
    }
    if (node.greed == Greed::Possessive || (body.nullable && endless)) return false;
    const Override inside(repeating_, true);
    for (uint32_t copy = 0; copy < node.value; ++copy) {
      if (!emit(node.child)) return false;
    }
    uint32_t exits = kNoNode;
    for (uint32_t left = endless ? 1 : node.most - node.value; left > 0; --left) {
      exits = fork(lazy, exits);
      if (!emit(node.child)) return false;
    }
    if (endless) put({.action = QuickStep::Jump, .number = exits});
    land(exits);
    return true;
  }

  ByteSet first_bytes(size_t index) const {
    return steps_[index].wide != nullptr ? steps_[index].wide->first_bytes() : members_[index];
  }

  // One pass from the end. True if it learned anything, which a jump backwards may then need.
  bool find_openers() {
    bool changed = false;
    owe(here() * price::kItem);
    for (size_t index = steps_.size(); index-- > 0;) {
      QuickStep& step = steps_[index];
      ByteSet openers = first_bytes(index);
      Ending ending = Ending::Never;
      const auto leads_to = [&](size_t next, Ending at_most = Ending::Surely) {
        openers.merge(steps_[next].openers);
        ending = std::max(ending, std::min(steps_[next].ending, at_most));
      };
      switch (step.action) {
        case QuickStep::Text:
        case QuickStep::One: break;
        case QuickStep::Span:
        case QuickStep::LazySpan:
          if (step.number == 0) leads_to(index + 1);
          break;
        case QuickStep::Fork: leads_to(step.number); [[fallthrough]];
        case QuickStep::Save: leads_to(index + 1); break;
        case QuickStep::Jump: leads_to(step.number); break;
        case QuickStep::Assert:
          if (asserts(step, Assertion::LineEnd) || asserts(step, Assertion::LastLineEnd)) openers.add('\n');
          else if (!asserts(step, Assertion::TextEnd)) leads_to(index + 1, Ending::Perhaps);
          break;
        case QuickStep::Look:
          leads_to(!step.flag && must_take(index + 1) ? index + 1 : step.number, Ending::Perhaps);
          break;
        case QuickStep::Back:
        case QuickStep::Reference:
          openers.add_range(0, 0xFF);
          ending = Ending::Perhaps;
          break;
        case QuickStep::End: ending = Ending::Surely;
      }
      changed |= std::exchange(step.openers, openers) != openers;
      changed |= std::exchange(step.ending, ending) != ending;
    }
    return changed;
  }

  static bool asserts(const QuickStep& step, Assertion assertion) {
    return step.action == QuickStep::Assert && Assertion(step.number) == assertion;
  }
  bool must_take(size_t index) const {
    const QuickStep& step = steps_[index];
    return step.action <= QuickStep::One || (step.action == QuickStep::Span && step.number > 0);
  }
  size_t past_saves(size_t index) const {
    while (steps_[index].action == QuickStep::Save && steps_[index].number != 0) ++index;
    return index;
  }

  // Whether no word starts or ends between two of the step's members.
  bool stays_in_word(size_t index) const {
    constexpr unsigned kLetters =
        1U << int(CharClass::Alnum) | 1U << int(CharClass::Alpha) | 1U << int(CharClass::Word);
    ByteSet others = members_[index];
    others.subtract(ByteSet::of_class(CharClass::Word));
    const CharSet* wide = steps_[index].wide;
    return others == ByteSet() &&
           (wide == nullptr ||
            (syntax_.alphabet == Alphabet::LocaleWords && (wide->classes & ~kLetters) == 0 && !wide->negated &&
             !wide->folded && wide->ranges.empty() && wide->categories == 0 && wide->properties.empty()));
  }

  void settle_span(size_t index) {
    QuickStep& span = steps_[index];
    const QuickStep& next = steps_[index + 1];
    ByteSet passed = members_[index];
    if (span.action == QuickStep::Span) {
      const QuickStep& test = steps_[past_saves(index + 1)];
      const bool ends_word = asserts(test, Assertion::WordEdge) || asserts(test, Assertion::WordEnd) ||
                             asserts(test, Assertion::NoWordAfter);
      span.flag |= next.ending != Ending::Perhaps && !next.openers.meets(first_bytes(index));
      span.flag |= ends_word && span.number > 0 && stays_in_word(index);
      if (span.wide != nullptr && !next.openers.meets(with_high_bytes({}))) passed = with_high_bytes(passed);
    }
    passed.subtract(next.openers);
    owe(4 * price::kAllocation);
    if (next.ending == Ending::Never) span.passed = ByteClass(passed);
  }

  void find_shapes() {
    size_t first = past_saves(0);
    const QuickStep& test = steps_[first];
    const bool starts_word = asserts(test, Assertion::WordEdge) || asserts(test, Assertion::WordStart) ||
                             asserts(test, Assertion::NoWordBefore);
    if (starts_word) first = past_saves(first + 1);
    if (QuickStep& span = steps_[first]; span.action == QuickStep::Span)
      span.leads = starts_word ? stays_in_word(first) : span.most == kUnbounded && !syntax_.reads_groups;

    const auto is_plain = [](const QuickStep& step) {
      return step.action <= QuickStep::LazySpan || step.action == QuickStep::Save || step.action == QuickStep::Assert;
    };
    plan_.ends_text = steps_.size() > 1 && asserts(steps_.end()[-2], Assertion::TextEnd) &&
                      !asserts(test, Assertion::TextStart) && std::all_of(steps_.begin(), steps_.end() - 1, is_plain);

    const QuickStep& only = steps_[0];
    const bool runs = only.action == QuickStep::Span && only.number == 1 && only.most == kUnbounded;
    if (steps_.size() == 2 && (runs || only.action == QuickStep::One))
      plan_.as_bytes.emplace(members_[0], runs, only.wide != nullptr);
  }

  const Syntax& syntax_;
  QuickPlan& plan_;
  Vector<QuickStep>& steps_;
  Vector<ByteSet> members_;  // by step; of a text, its first byte
  uint64_t closed_groups_ = 0;
  size_t visits_ = 0;
  int depth_ = 0;
  bool in_text_ = false;  // the last step is a text, and nothing leads to its end
  bool looking_ = false;
  bool repeating_ = false;
  bool repeats_groups_ = false;
};

}  // namespace

std::optional<QuickPlan> QuickPlan::of(const Syntax& syntax) {
  QuickPlan plan;
  if (syntax.nodes.empty() || !StepWriter(syntax, plan).write()) return std::nullopt;
  return plan;
}

}  // namespace fuelsh::re
