#include "runtime/regex/program.h"

#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

ByteSet first_bytes_of(const CharSet& set) {
  ByteSet bytes = set.bytes;
  if (set.may_have_wide()) bytes.add_high_bytes();
  return bytes;
}

class Compiler {
 public:
  explicit Compiler(Program& program) : program_(program), syntax_(program.syntax), code_(program.code) {}

  void emit(NodeId id) {
    charge(price::kItem);
    const Node& node = syntax_[id];
    switch (node.kind) {
      case Kind::Byte: return code_.push_back({Op::Byte, false, node.value, other_case(node.value)});
      case Kind::Set: return code_.push_back({Op::Set, false, node.value});
      case Kind::BackReference: return code_.push_back({Op::BackReference, false, node.value});
      case Kind::Assert: program_.has_assertions = true; return code_.push_back({Op::Assert, false, node.value});
      default: return descend([&] { emit_compound(node); });
    }
  }

  void add_first_bytes(NodeId id) {
    const Node& node = syntax_[id];
    if (node.kind == Kind::Byte) {
      program_.first_bytes.add(node.value);
      program_.first_bytes.add(other_case(node.value));
    }
    if (node.kind == Kind::Set) program_.first_bytes.merge(first_bytes_of(syntax_.sets[node.value]));
    if (node.kind == Kind::BackReference) program_.first_bytes.add_range(0, 0xFF);
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      descend([&] { add_first_bytes(child); });
      if (node.kind == Kind::Sequence && !syntax_[child].nullable) break;
    }
  }

  // Whether no path from `pc` can begin with a byte of `run`. Gives up, with false, after a few instructions.
  bool cannot_begin_with(uint32_t pc, const ByteSet& run, int& patience) const {
    while (patience-- > 0) {
      const Instruction& in = code_[pc++];
      switch (in.op) {
        case Op::Byte: return !run.has(in.a) && !run.has(in.b);
        case Op::Set:
        case Op::Run:
          if (run.meets(first_bytes_of(syntax_.sets[in.a]))) return false;
          if (in.op == Op::Set) return true;
          break;
        case Op::Split:
          if (!cannot_begin_with(in.a, run, patience)) return false;
          break;
        case Op::Jump: pc = in.a; break;
        case Op::Save: break;
        case Op::Assert:
          return Assertion(in.a) == Assertion::TextEnd || (Assertion(in.a) == Assertion::LineEnd && !run.has('\n'));
        default: return in.op == Op::Match;
      }
    }
    return false;
  }

 private:
  uint32_t other_case(uint32_t byte) const {
    return syntax_.options.ignore_case && is_alpha(static_cast<int>(byte)) ? byte ^ 0x20 : byte;
  }
  uint32_t here() const { return static_cast<uint32_t>(code_.size()); }

  // Instructions that wait for the same target are chained through `a`.
  uint32_t split(bool lazy, uint32_t chain = kNoNode) {
    code_.push_back({Op::Split, lazy, chain, program_.branches++});
    return here() - 1;
  }
  void land(uint32_t chain) {
    while (chain != kNoNode) chain = std::exchange(code_[chain].a, here());
  }

  void emit_compound(const Node& node) {
    if (node.kind == Kind::Repeat) return emit_repeat(node);
    if (node.kind == Kind::Group) code_.push_back({Op::Save, false, 2 * node.value});
    uint32_t exits = kNoNode;
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      const bool another = node.kind == Kind::Choice && syntax_[child].next != kNoNode;
      const uint32_t fork = another ? split(false) : kNoNode;
      emit(child);
      if (another) code_.push_back({Op::Jump, false, std::exchange(exits, here())});
      land(fork);
    }
    land(exits);
    if (node.kind == Kind::Group) code_.push_back({Op::Save, false, 2 * node.value + 1});
  }

  void emit_repeat(const Node& node) {
    const Node& body = syntax_[node.child];
    for (uint32_t copy = 0; copy < node.value; ++copy) emit(node.child);
    // Only the first round may be empty: in (a*)* the group takes part even in a match of nothing.
    const bool endless = node.most == kUnbounded;
    const uint32_t optional = endless ? uint32_t{body.nullable && node.value == 0} : node.most - node.value;
    uint32_t exits = kNoNode;
    for (uint32_t copy = 0; copy < optional; ++copy) {
      exits = split(node.lazy, exits);
      emit(node.child);
    }
    program_.loops |= endless && (body.kind > Kind::Set || node.lazy);
    if (endless && body.kind == Kind::Set && !node.lazy) {
      code_.push_back({Op::Run, false, body.value, program_.branches++});
    } else if (endless) {
      exits = split(node.lazy, exits);
      const uint32_t mark = body.nullable ? program_.slots++ : 0;
      if (body.nullable) code_.push_back({Op::Save, false, mark});
      emit(node.child);
      if (body.nullable) code_.push_back({Op::Progress, false, mark});
      code_.push_back({Op::Jump, false, exits});
    }
    land(exits);
  }

  Program& program_;
  const Syntax& syntax_;
  Vector<Instruction>& code_;
};

}  // namespace

Program::Program(const Syntax& tree) : syntax(tree), slots(2 * (tree.groups + 1)), nullable(tree[tree.root].nullable) {
  Compiler compiler(*this);
  code.reserve(tree[tree.root].size + 8);
  compiler.emit(tree.root);
  code.push_back({Op::Match});
  compiler.add_first_bytes(tree.root);
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    if (code[pc].op != Op::Run) continue;
    int patience = 16;
    charge(patience);
    code[pc].flag = compiler.cannot_begin_with(pc + 1, first_bytes_of(tree.sets[code[pc].a]), patience);
  }
  const Instruction* first = code.data();
  while (first->op == Op::Save) ++first;
  anchored = first->op == Op::Assert && Assertion(first->a) == Assertion::TextStart;
}

}  // namespace fuelsh::re
