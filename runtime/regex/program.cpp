#include "runtime/regex/program.h"

#include <algorithm>

#include "runtime/base/override.h"
#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

uint32_t other_case(const Node& byte) {
  return byte.folded && is_alpha(static_cast<int>(byte.value)) ? byte.value ^ 0x20 : byte.value;
}

class CodeWriter {
 public:
  explicit CodeWriter(Program& program) : program_(program), syntax_(program.syntax), code_(program.code) {}

  void write() {
    if (syntax_.reads_groups && syntax_.is_perl()) {
      opened_ = std::exchange(program_.slots, program_.slots + syntax_.groups + 1);
    }
    emit(syntax_.root);
    put(Op::Match);
    Vector<uint32_t> entries;
    for (const NodeId body : syntax_.called) {
      entries.push_back(here());
      if (body == kNoNode) continue;
      emit(body);
      put(Op::Return);
    }
    for (Instruction& in : code_) {
      if (in.op == Op::Call) in.a = entries[in.b];
      program_.regular &= in.op <= Op::Match;
    }
    program_.exact &= program_.regular;
    program_.regular &= !syntax_.is_perl() || program_.round_starts.empty();  // Perl's empty rounds need backtracking
    program_.memoryless &= !syntax_.reads_groups;
  }

 private:
  uint32_t here() const { return static_cast<uint32_t>(code_.size()); }
  uint32_t put(Op op, uint32_t a = 0, uint32_t b = 0, bool flag = false) {
    code_.push_back({op, flag, 0, a, b});
    return here() - 1;
  }
  uint32_t new_branch() {
    if (round_start_ != 0) program_.round_starts.resize(program_.branches + 1, 0);
    if (round_start_ != 0) program_.round_starts.back() = round_start_;
    return program_.branches++;
  }
  // Instructions that wait for the same target are chained through `a`.
  uint32_t split(bool lazy, uint32_t chain = kNoTarget) { return put(Op::Split, chain, new_branch(), lazy); }
  void land(uint32_t chain) {
    while (chain != kNoTarget) chain = std::exchange(code_[chain].a, here());
  }

  void emit(NodeId id) {
    owe(2 * price::kStep);
    const Node& node = syntax_[id];
    switch (node.kind) {
      case Kind::Byte: put(Op::Byte, node.value, other_case(node)); break;
      case Kind::Set: put(Op::Set, node.value); break;
      case Kind::BackReference: put(Op::BackReference, node.value, 0, node.folded); break;
      case Kind::Grapheme: put(Op::Grapheme); break;
      case Kind::Call: put(Op::Call, 0, node.value); break;
      case Kind::Back: put(Op::Back, node.value); break;
      case Kind::Keep: put(Op::Save, 0); break;
      case Kind::Assert:
        program_.has_assertions = true;
        program_.exact &= Assertion(node.value) != Assertion::LastLineEnd;
        put(Op::Assert, node.value);
        break;
      case Kind::SearchStart:
        program_.memoryless = false;
        put(Op::SearchStart);
        break;
      case Kind::Verb:
        put(Verb(node.value) == Verb::Fail ? Op::Fail : Op::Verb, node.value);
        if (Verb(node.value) == Verb::Fail) break;
        program_.has_verbs = true;
        program_.memoryless = false;
        break;
      default: descend([&] { emit_compound(node); });
    }
  }

  void emit_compound(const Node& node) {
    switch (node.kind) {
      case Kind::Repeat: return emit_repeat(node);
      case Kind::Group: return emit_group(node);
      case Kind::Condition: return emit_condition(node);
      case Kind::Atomic:
      case Kind::Look:
        if (const uint32_t enter = emit_trial(node); node.value != 0) {
          put(Op::Fail);
          land(enter);
        }
        return;
      default: break;
    }
    uint32_t exits = kNoTarget;
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      const bool another = node.kind == Kind::Choice && syntax_[child].next != kNoNode;
      const uint32_t fork = another ? split(false) : kNoTarget;
      emit(child);
      if (another) exits = put(Op::Jump, exits);
      land(fork);
    }
    land(exits);
  }

  // In (a\1?)+ the reference is to the last round, so there a group changes only when it closes.
  void emit_group(const Node& node) {
    ++groups_written_;
    put(Op::Save, opened_ != 0 ? opened_ + node.value : 2 * node.value, 0, !syntax_.reads_groups);
    emit(node.child);
    if (opened_ != 0) put(Op::Close, node.value, opened_ + node.value);
    else put(Op::Save, 2 * node.value + 1, 0, !syntax_.reads_groups);
  }

  uint32_t emit_trial(const Node& node) {
    const bool looks = node.kind == Kind::Look;
    const bool nested = in_trial_;
    const size_t groups_before = groups_written_;
    const Override inside(in_trial_, true);
    const Override round(round_start_, looks ? 0 : round_start_);
    const uint32_t enter = put(Op::Enter, kNoTarget, 0, looks);
    emit(node.child);
    const Recall recall = !looks                             ? (nested ? Recall::Never : Recall::Always)
                          : groups_written_ != groups_before ? Recall::UnlessGroupsAreWanted
                                                             : Recall::Always;
    const uint32_t leave = put(Op::Leave, static_cast<uint32_t>(recall));
    code_[enter].b = leave;
    return enter;
  }

  void emit_condition(const Node& node) {
    const Node& test = syntax_[node.child];
    const NodeId yes = test.next;
    const NodeId no = syntax_[yes].next;
    const bool negative = test.kind == Kind::Look && test.value != 0;
    const Op plain = test.kind == Kind::IsSet ? Op::IfSet : Op::IfInCall;
    const uint32_t fork = test.kind == Kind::Look ? emit_trial(test) : put(plain, kNoTarget, test.value);
    emit(negative ? no : yes);
    const uint32_t exit = put(Op::Jump, kNoTarget);
    land(fork);
    emit(negative ? yes : no);
    land(exit);
  }

  void emit_repeat(const Node& node) {
    const Node& body = syntax_[node.child];
    const bool lazy = node.greed == Greed::Lazy;
    const bool endless = node.most == kUnbounded;
    uint32_t last_copy = kNoTarget;
    for (uint32_t copy = 0; copy < node.value; ++copy) {
      last_copy = here();
      emit(node.child);
    }
    // In POSIX only the first round may be empty: in (a*)* the group takes part even in a match of nothing.
    const bool empty_round = body.nullable && node.value == 0 && !syntax_.is_perl();
    uint32_t exits = kNoTarget;
    for (uint32_t left = endless ? uint32_t{empty_round} : node.most - node.value; left > 0; --left) {
      exits = split(lazy, exits);
      emit(node.child);
    }
    if (endless && body.kind == Kind::Set) return emit_run(node);
    program_.loops |= endless;
    if (endless && !body.nullable && last_copy != kNoTarget) split(!lazy, last_copy);
    else if (endless) exits = emit_loop(node, exits);
    land(exits);
  }

  void emit_run(const Node& node) {
    const bool possessive = node.greed == Greed::Possessive;
    program_.regular &= !possessive;
    put(node.greed == Greed::Lazy ? Op::LazyRun : Op::Run, syntax_[node.child].value, new_branch(), possessive);
  }

  uint32_t emit_loop(const Node& node, uint32_t exits) {
    const bool nullable = syntax_[node.child].nullable;
    const uint32_t head = split(node.greed == Greed::Lazy, exits);
    const uint32_t mark = nullable ? program_.slots++ : 0;
    const Override round(round_start_, nullable ? mark : round_start_);
    if (nullable) put(Op::Save, mark);
    emit(node.child);
    // In Perl an empty round counts, and is the last.
    if (nullable) put(Op::Progress, mark, syntax_.is_perl() ? here() + 2 : kNoTarget);
    put(Op::Jump, head);
    return head;
  }

  Program& program_;
  const Syntax& syntax_;
  Vector<Instruction>& code_;
  uint32_t opened_ = 0;  // if not 0, the slots that hold where each group was opened
  uint32_t round_start_ = 0;
  size_t groups_written_ = 0;
  bool in_trial_ = false;
};

void add_first_bytes(const Syntax& syntax, NodeId id, ByteSet& first) {
  const Node& node = syntax[id];
  switch (node.kind) {
    case Kind::Byte: first.add(node.value); return first.add(other_case(node));
    case Kind::Set: return first.merge(syntax.sets[node.value].first_bytes());
    case Kind::BackReference:
    case Kind::Grapheme:
    case Kind::Call: return first.add_range(0, 0xFF);
    case Kind::Look: return;
    default: break;
  }
  for (NodeId child = node.child; child != kNoNode; child = syntax[child].next) {
    descend([&] { add_first_bytes(syntax, child, first); });
    if (node.kind == Kind::Sequence && !syntax[child].nullable) break;
  }
}

// What may come right after a run.
struct Followers {
  // Gives up, with false, after a few instructions. `tested` says that the path so far could fail.
  bool add_from(const Program& program, uint32_t pc, bool tested) {
    while (patience-- > 0) {
      owe(price::kStep);
      const Instruction& in = program.code[pc++];
      switch (in.op) {
        case Op::Byte:
          bytes.add(in.a);
          bytes.add(in.b);
          return true;
        case Op::Set: bytes.merge(program.syntax.sets[in.a].first_bytes()); return true;
        case Op::Run:
        case Op::LazyRun: bytes.merge(program.syntax.sets[in.a].first_bytes()); break;
        case Op::Split:
          if (!add_from(program, in.a, tested)) return false;
          break;
        case Op::Jump: pc = in.a; break;
        case Op::Save:
        case Op::Close: break;
        case Op::Assert:
          if (Assertion(in.a) == Assertion::TextEnd) return true;
          if (Assertion(in.a) == Assertion::LineEnd || Assertion(in.a) == Assertion::LastLineEnd) {
            bytes.add('\n');
            return true;
          }
          tested = true;
          break;
        case Op::Enter:
          if (in.a != kNoTarget) return false;
          tested = true;
          break;
        case Op::Match:
        case Op::Leave: may_end = true; return !tested;
        default: return false;
      }
    }
    return false;
  }

  ByteSet bytes;
  bool may_end = false;  // the match may be complete, whatever comes
  int patience = 16;
};

void add_hints(Program& program, uint32_t pc) {
  Instruction& run = program.code[pc];
  const CharSet& set = program.syntax.sets[run.a];
  Followers followers;
  const bool known = followers.add_from(program, pc + 1, false);
  if (run.op == Op::Run && known && !followers.bytes.meets(set.first_bytes())) run.flag = true;
  if (program.hints.size() > UINT16_MAX) return;
  owe(price::kAllocation);
  run.hints = static_cast<uint16_t>(program.hints.size());
  RunHints& hints = program.hints.emplace_back();
  if (known && !followers.may_end) hints.followers = followers.bytes;
  if (run.op == Op::LazyRun && !hints.followers) return;
  ByteSet passed = set.bytes;
  if (run.op == Op::LazyRun) passed.subtract(followers.bytes);
  hints.stops = passed.few_lacking();
}

// A start within the run would try only what a start before it has. Or, after \b, it would be within a word.
const Instruction* find_leading_run(const Program& program, const Instruction* first) {
  const bool at_edge = first->op == Op::Assert && Assertion(first->a) == Assertion::WordEdge;
  if (at_edge) ++first;
  while (first->op == Op::Save) ++first;
  const bool takes_one = first->op == Op::Set && first[1].a == first->a;
  if (takes_one) ++first;
  if (first->op != Op::Run && first->op != Op::LazyRun) return nullptr;
  if (!at_edge) return program.memoryless ? first : nullptr;
  const CharSet& set = program.syntax.sets[first->a];
  ByteSet others = set.bytes;
  others.subtract(ByteSet::of_class(CharClass::Word));
  return others == ByteSet() && !set.may_have_wide() && !program.has_verbs ? first : nullptr;
}

}  // namespace

Program::Program(const Syntax& tree, const RequiredTexts& texts)
    : syntax(tree),
      slots(2 * (tree.groups + 1)),
      lead(texts.placed.text, texts.placed.folded),
      lead_offset(texts.placed_at),
      nullable(tree[tree.root].nullable) {
  code.reserve(tree[tree.root].size + 8);
  CodeWriter(*this).write();
  add_first_bytes(tree, tree.root, first_bytes);
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    if (code[pc].op != Op::Run && code[pc].op != Op::LazyRun) continue;
    if (hints.empty()) hints.resize(1);
    add_hints(*this, pc);
  }
  const Instruction* first = code.data();
  while (first->op == Op::Save) ++first;
  anchored = first->op == Op::Assert && Assertion(first->a) == Assertion::TextStart;
  line_anchored = first->op == Op::Assert && Assertion(first->a) == Assertion::LineStart;
  leading_run = find_leading_run(*this, first);
}

size_t Program::next_start(std::string_view text, size_t at) const {
  if (anchored || at > text.size()) return at == 0 ? 0 : kNowhere;
  const size_t from = at;
  if (line_anchored) {
    if (at == 0 || text[at - 1] == '\n') return at;
    at = text.find('\n', at);
    owe_bytes(std::min(at, text.size()) - from, price::kCopy);
    return at == kNowhere ? at : at + 1;
  }
  if (lead.size() > (filter ? 1U : 0U) && !has_verbs) {
    const auto offset = static_cast<size_t>(lead_offset);  // modular, so it may stand for a negative one
    at = lead.find(text, lead_offset < 0 && at < -offset ? 0 : at + offset);
    return at == kNowhere || at - offset > text.size() ? kNowhere : at - offset;
  }
  if (nullable) return at;
  const auto pass_other_bytes = [&](size_t stop) {
    while (at < stop && !first_bytes.has(static_cast<uint8_t>(text[at]))) ++at;
    return at == stop;
  };
  // Where starts have been dense, the next few bytes are worth a look before the filter is.
  if (filter && (filter->pays() || pass_other_bytes(std::min(at + 4, text.size()))))
    at = filter->skip(text, at, text.size());
  pass_other_bytes(text.size());
  owe_bytes(at - from, price::kByteLoop);
  return at < text.size() ? at : kNowhere;
}

}  // namespace fuelsh::re
