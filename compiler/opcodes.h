// The instruction format, and what opcodes.def says about each instruction.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fuelsh {

enum class Op : uint8_t {
#define OP(name, ...) name,
#include "compiler/opcodes.def"
};

enum class OperandKind : uint8_t {
  None,
  Reg,     // a register that holds a Value
  Int,     // a register that holds an integer
  Source,  // see Source
  Name,    // an index into the program's names; once linked, a slot
  Names,   // the first of several such indices
  Label,   // a distance in instructions
  Chunk,
  Function,
  Number,
  Letter,
};

struct OpInfo {
  std::string_view name;
  OperandKind operands[3];
  std::string_view meaning;
};

inline constexpr OpInfo kOps[] = {
#define OP(name, style, a, b, c, meaning) {#name, {OperandKind::a, OperandKind::b, OperandKind::c}, meaning},
#include "compiler/opcodes.def"
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

// For the passes over a whole program: what B and C are, without the table's text between them.
inline constexpr auto kWideOperands = [] {
  std::array<std::array<OperandKind, 2>, std::size(kOps)> kinds{};
  for (size_t op = 0; op < kinds.size(); ++op) kinds[op] = {kOps[op].operands[1], kOps[op].operands[2]};
  return kinds;
}();

// Where an operand's value is. Variables and arguments are read in place, without a copy.
struct Source {
  enum Kind : uint8_t { kRegister, kConstant, kVariable, kArgument };

  static constexpr Source of(Kind kind, int32_t index) { return {index << 2 | kind}; }
  constexpr Kind kind() const { return static_cast<Kind>(bits & 3); }
  constexpr uint32_t index() const { return static_cast<uint32_t>(bits) >> 2; }

  int32_t bits = 0;
};

// The low six bits of an instruction's flags. Each group belongs to the instructions named.
namespace mode {
// Store, IntStore, StoreElement, StoreArray, StoreTemporary, PushKeyMark
inline constexpr uint8_t kAppend = 1;
inline constexpr uint8_t kInExpression = 2;   // not an assignment command, so not traced
inline constexpr uint8_t kEndsCommand = 4;    // sets $? to 0
inline constexpr uint8_t kOpensScope = 8;     // the first temporary variable
inline constexpr uint8_t kNameInFields = 16;  // the command may expand to nothing
// StoreArray
inline constexpr uint8_t kMayKeep = 8;  // KeepElements came before it
// IntLoadElement, StoreElement
inline constexpr uint8_t kKeyIsData = 16;  // the $k of (( a[$k] )), whose brackets are no subscript
// The loads
inline constexpr uint8_t kKeepUnset = 1;
inline constexpr uint8_t kAllowUnset = 2;  // despite set -u
inline constexpr uint8_t kWithZero = 4;    // $@ with $0 before it, for a slice
inline constexpr uint8_t kCount = 8;       // only how many there are, or how long an element is
// JumpIfSet, FailUnset
inline constexpr uint8_t kColon = 1;
inline constexpr uint8_t kQuoted = 2;
// Trim, Replace, ChangeCase
inline constexpr uint8_t kDoubled = 1;
inline constexpr uint8_t kAtEnd = 2;
inline constexpr uint8_t kAtStart = 4;
// Slice
inline constexpr uint8_t kHasLength = 1;
inline constexpr uint8_t kOneLong = 2;  // the length is 1, and C is not read
// Character
inline constexpr uint8_t kThenNext = 1;  // C++
// EvaluateJoined, StoreJoined
inline constexpr uint8_t kBytesAfter = 31;  // how much of the text follows the name, which the price counts
// Hole
inline constexpr uint8_t kNoSign = 1;  // a-$x with x=-1 reads as a--1
// Hole, Evaluate
inline constexpr uint8_t kTraced = 2;  // the whole of a (( )) command
// Evaluate
inline constexpr uint8_t kNoName = 1;  // the text is more than a name
// Fail
inline constexpr uint8_t kArithmetic = 1;
inline constexpr uint8_t kWarning = 2;
inline constexpr uint8_t kCommand = 4;  // the command fails, and the script goes on
inline constexpr uint8_t kBashism = 8;  // no error: B is something that dash lacks
// Call, CallFirst
inline constexpr uint8_t kScoped = 1;  // the innermost scope is this command's own
inline constexpr uint8_t kAlreadyTraced = 2;
inline constexpr uint8_t kEndsChunk = 4;  // nothing runs after it, so in a subshell it may take the process over
// The jumps
inline constexpr uint8_t kRepeats = 32;  // it starts a loop's next round, which is where tasks may take turns
// Line
inline constexpr uint8_t kUnreadable = 1;  // it has a syntax error, which even set -n reports
// LoadHome
inline constexpr uint8_t kNotInPosix = 1;
// TakeFields
inline constexpr uint8_t kCompound = 1;
// Background
inline constexpr uint8_t kOnlyPipeline = 1;  // the job is a pipeline and no more
// TimeEnd
inline constexpr uint8_t kPosixFormat = 1;
// CondUnary, CondBinary
inline constexpr uint8_t kWhichTest = 15;      // CondBinary's BinaryTest
inline constexpr uint8_t kQuotedPattern = 32;  // CondBinary: all of it is, as xtrace shows
inline constexpr uint8_t kNegated = 16;
inline constexpr uint8_t kKeyExpanded = 32;  // [[ -v m[$k] ]] does not expand the key again
}  // namespace mode

// FieldPart's mode.
enum class FieldMode : uint8_t {
  Literal,      // may hold globs
  Split,        // may hold globs and separators
  OperandList,  // the $@ of ${x:-$@}
  Quoted,
  BesideList,  // quoted, but makes no field by being there
};

// Steer's operand C: builtins that are too small to be worth calling.
enum class Steering : uint8_t { Colon, Return, Shift, Break, Continue };
inline constexpr std::string_view kSteeringNames[] = {":", "return", "shift", "break", "continue"};

// Operand A of TestUnary and TestBinary, enough to rebuild the command when `[` is not the builtin.
enum TestFlags : uint16_t { kSplitLeft = 1, kSplitRight = 2, kSpelledTest = 4 };

// Redirect's operand A, for {name}>file.
inline constexpr uint16_t kNamedDescriptor = 0xFFFF;

struct Instruction {
  static constexpr uint8_t kStartsCommand = 64;  // for DEBUG traps and xtrace
  static constexpr uint8_t kTested = 128;        // inside a condition, where errexit is off

  uint8_t mode() const { return flags & 63; }
  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  int32_t operand(size_t which) const { return which == 0 ? a : which == 1 ? b : c; }

  Op op;
  uint8_t flags;
  uint16_t a;
  int32_t b;
  int32_t c;
  // The prices of all the code before it, summed modulo 2^32. So any run of instructions is paid by one subtraction.
  uint32_t fuel_before;
};

// The price of the instructions from `first` up to `end`.
inline int64_t fuel_between(const Instruction& first, const Instruction& end) {
  return static_cast<uint32_t>(end.fuel_before - first.fuel_before);
}

static_assert(sizeof(Instruction) == 16);

}  // namespace fuelsh
