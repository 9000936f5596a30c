// [ ], [[ ]], case, for and select.
#include <algorithm>

#include "runtime/base/escapes.h"
#include "runtime/expand/glob.h"
#include "runtime/regex/regex.h"
#include "runtime/state/conditions.h"
#include "vm/fast_paths.h"

namespace fuelsh {
namespace {

// Whether an operand of [ is one word, and so the test is what it looked like when it was compiled.
bool stays_whole(const Vm& vm, const Instruction& in, TestFlags split, const Value& operand) {
  return (in.a & split) == 0 || is_unsplit_number(vm, operand);
}

void push_operand(Vm& vm, Frame& frame, bool split, const Value& operand) {
  if (split) push_split(vm, frame, operand);
  else frame.fields.push(operand);
}

// Runs the fields as an ordinary command: `[` may be a function, or have an error to report.
void call_test(Vm& vm, Frame& frame, const Instruction& in) {
  if ((in.a & kSpelledTest) == 0) frame.fields.push(Value("]"));
  const Arguments command = frame.fields.from(0);
  command[0] = Value((in.a & kSpelledTest) != 0 ? "test" : "[");
  if (vm.flow == Flow::None) vm.call(vm.names.find(command[0].view()), command);
  frame.fields.clear();
}

void finish_test(Vm& vm, const Instruction& in, bool holds, Value last) {
  if (vm.flow != Flow::None) return;
  vm.finish_command(holds ? 0 : 1, (in.a & kSpelledTest) != 0 ? LastArgument::Stored : LastArgument::Bracket);
  if ((in.a & kSpelledTest) != 0) vm.state.last_argument = std::move(last);
}

void trace_condition(Vm& vm, const Instruction& in, std::initializer_list<std::string_view> words) {
  String text = in.has(mode::kNegated) ? "[[ !" : "[[";
  for (const std::string_view word : words) text.append(" ").append(word.empty() ? "''" : word);
  vm.tracer.line(text += " ]]");
}

// A pattern that is wholly quoted shows a backslash before each character.
String traced_operand(Vm& vm, Frame& frame, const Instruction& in) {
  Value operand = vm.get(frame, in.c);
  if (!in.has(mode::kQuotedPattern)) return String(operand.str());
  charge_bytes(operand.str().size(), price::kByteLoop);
  String shown;
  for (std::string_view rest = operand.view(); !rest.empty();) {
    if (rest.size() > 1 && rest[0] == '\\') rest.remove_prefix(1);
    const size_t length = decode_character(rest, vm.state.utf8).length;
    shown.append("\\").append(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return shown;
}

bool match_regex(Vm& vm, std::string_view text, std::string_view pattern) {
  const RegexOptions options{.ignore_case = vm.option(ShellOption::NoCaseMatch), .utf8 = vm.state.utf8};
  const CompiledRegex compiled = compile_regex(vm.process.kernel(), pattern, options);
  if (!compiled.regex) {
    vm.arithmetic_error(2);
    return false;
  }
  Vector<RegexSpan> groups(compiled.regex->group_count() + 1);
  const bool found = compiled.regex->search(text, 0, groups);
  const Ref<Array> captures = make<Array>();
  for (size_t index = 0; found && index < groups.size(); ++index) captures->push(Value(groups[index].of(text)));
  Variable& target = vm.state.variables.edit(slot::kBashRematch);
  target.flags = (target.flags & ~Variable::kAssignHooks) | Variable::kIndexed;
  target.value = array_value(captures);
  return found;
}

bool matches_condition(Vm& vm, Frame& frame, const Instruction& in, std::string_view subject) {
  if (const Source source{in.c};
      in.has(mode::kQuotedPattern) && source.kind() == Source::kRegister && vm.process.kernel().optimising) {
    Value& quoted = frame.registers[source.index()];
    if (const std::optional<bool> same =
            Pattern::matches_plain(quoted.str(), pattern_options(vm, PatternUse::Condition), subject)) {
      quoted.clear();
      return *same;
    }
  }
  return vm.pattern(frame, in.c, PatternUse::Condition).matches(subject);
}

[[gnu::noinline]] void test_any_condition(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode() & mode::kWhichTest);
  Value left = vm.take(frame, in.b);
  if (vm.tracing()) trace_condition(vm, in, {Text(left), name_of(test), traced_operand(vm, frame, in)});
  if (vm.flow != Flow::None) return;
  bool holds = false;
  if (is_equality(test)) {
    holds = matches_condition(vm, frame, in, left.str()) != (test == BinaryTest::Different);
  } else if (Value right = vm.take(frame, in.c); is_numeric(test)) {
    const std::optional<int64_t> first = vm.evaluate(left);
    holds = first && compare_numbers(test, *first, vm.evaluate(right).value_or(0));
  } else if (vm.flow == Flow::None) {
    holds = test == BinaryTest::Regex ? match_regex(vm, left.str(), right.str())
                                      : test_binary(vm.process, test, left.str(), right.str());
  }
  frame.integers[in.a] = holds != in.has(mode::kNegated);
}

// In as many columns as fit COLUMNS, filled downwards.
void show_menu(Vm& vm, std::span<const Value> items) {
  const size_t digits = Decimal(static_cast<int64_t>(items.size())).view().size();
  size_t width = 0;
  for (const Value& item : items) {
    charge_bytes(item.view().size(), price::kHeavy);
    width = std::max(width, count_characters(Text(item)) + digits + 4);
  }
  const int64_t asked = parse_integer(vm.read(vm.slot_of("COLUMNS")).str()).value_or(0);
  const size_t columns = asked > 0 && asked <= INT32_MAX ? static_cast<size_t>(asked) : 80;
  size_t rows = (items.size() - 1) / std::max<size_t>(columns / width, 1) + 1;
  if (rows == 1) rows = items.size();
  for (size_t row = 0; row < rows; ++row) {
    String line;
    for (size_t index = row, column = 0, position = 0; index < items.size(); index += rows, position += width) {
      for (; column < position; ++column) {
        const bool tab = position / 8 > column / 8;
        line += tab ? '\t' : ' ';
        if (tab) column += 7 - column % 8;
      }
      const String entry =
          formatted("{:{}}) {}", index + 1, position == 0 ? Decimal(static_cast<int64_t>(rows)).view().size() : digits,
                    Text(items[index]).view());
      column += count_characters(entry);
      line += entry;
    }
    vm.process.write_error(line += '\n');
  }
}

}  // namespace

void op_TestUnary(Vm& vm, Frame& frame, const Instruction& in) {
  Value operand = vm.take(frame, in.b);
  const char spelling[] = {'-', static_cast<char>(in.c)};
  if (!vm.state.cautions.has(Cautions::kOnCalls) && stays_whole(vm, in, kSplitLeft, operand)) {
    const bool holds = in.c == 'n' || in.c == 'z' ? operand.is_empty_text() == (in.c == 'z')
                                                  : vm.test_unary(spelling[1], operand.str());
    return finish_test(vm, in, holds, std::move(operand));
  }
  frame.fields.push(Value({spelling, 2}));
  push_operand(vm, frame, (in.a & kSplitLeft) != 0, operand);
  call_test(vm, frame, in);
}

void op_TestBinary(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode());
  Value left = vm.take(frame, in.b);
  Value right = vm.take(frame, in.c);
  if (!vm.state.cautions.has(Cautions::kOnCalls) && stays_whole(vm, in, kSplitLeft, left) &&
      stays_whole(vm, in, kSplitRight, right)) {
    if (is_equality(test)) return finish_test(vm, in, left.same_text(right) != (test == BinaryTest::Different), right);
    if (!is_numeric(test)) return finish_test(vm, in, test_binary(vm.process, test, left.str(), right.str()), right);
    if (int64_t first = 0, second = 0; left.to_integer(first) && right.to_integer(second)) {
      return finish_test(vm, in, compare_numbers(test, first, second), right);
    }
  }
  push_operand(vm, frame, (in.a & kSplitLeft) != 0, left);
  frame.fields.push(Value(name_of(test)));
  push_operand(vm, frame, (in.a & kSplitRight) != 0, right);
  call_test(vm, frame, in);
}

void op_CondUnary(Vm& vm, Frame& frame, const Instruction& in) {
  Value operand = vm.take(frame, in.b);
  const char spelling[] = {'-', static_cast<char>(in.c)};
  if (vm.tracing()) trace_condition(vm, in, {{spelling, 2}, operand.str()});
  const OptionOverride once(vm.state.options, ShellOption::AssocExpandOnce, in.has(mode::kKeyExpanded));
  const bool holds =
      in.c == 'n' || in.c == 'z' ? operand.is_empty_text() == (in.c == 'z') : vm.test_unary(spelling[1], operand.str());
  frame.integers[in.a] = holds != in.has(mode::kNegated);
}

void op_CondBinary(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode() & mode::kWhichTest);
  const Value* subject = vm.peek(frame, in.b);
  // With a constant for the pattern, nothing runs that could change the subject while it is matched.
  if (subject == nullptr || subject->is_integer() || !is_equality(test) || vm.tracing() ||
      Source{in.c}.kind() != Source::kConstant) {
    return test_any_condition(vm, frame, in);
  }
  const bool matches = vm.pattern(frame, in.c, PatternUse::Condition).matches(subject->view());
  frame.integers[in.a] = matches != ((test == BinaryTest::Different) != in.has(mode::kNegated));
  release(frame, in.b);
}

void op_CaseSubject(Vm& vm, Frame& frame, const Instruction& in) {
  (frame.registers[in.a] = vm.take(frame, in.b)).str();
}

bool op_JumpIfSame(Vm& vm, Frame& frame, const Instruction& in) {
  Value text = vm.get(frame, in.b);
  if (!vm.option(ShellOption::NoCaseMatch)) return frame.registers[in.a].same_text(text);
  const Value& subject = frame.registers[in.a];
  if (text.is_ascii() && subject.is_ascii()) {
    if (text.str().size() == subject.view().size()) owe_comparison(text.view().size());
    return std::ranges::equal(text.view(), subject.view(), {}, to_upper, to_upper);
  }
  String escaped;
  append_literal(text.str(), TextUse::Glob, escaped);
  return Pattern(escaped, pattern_options(vm)).matches(subject.view());
}

bool op_JumpIfMatch(Vm& vm, Frame& frame, const Instruction& in) {
  return vm.pattern(frame, in.b, PatternUse::Match).matches(frame.registers[in.a].view());
}

bool op_ForNext(Vm& vm, Frame& frame, const Instruction& in) {
  const std::span<const Value> items = frame.registers[in.a].as<Array>().items();
  Value& counter = frame.registers[in.a + 1];
  const auto index = static_cast<size_t>(counter.integer());
  if (items.empty()) vm.state.last.status = 0;
  if (index == items.size()) return false;
  if (vm.state.cautions.has(Cautions::kOnEveryCommand)) vm.before_command(frame);
  counter.set_integer(counter.integer() + 1);
  if (vm.flow != Flow::None) return false;
  // A nameref is pointed at each word in turn, rather than assigned through.
  const Slot slot = slot_in(in.b);
  if (vm.variable(slot).has(Variable::kNameRef) && !vm.variable(slot).has(Variable::kReadOnly))
    vm.state.variables.edit(slot).value = Value::unset();
  if (vm.assign(slot, items[index])) return true;
  if (vm.option(ShellOption::Posix)) vm.fatal();
  else if (vm.flow == Flow::None) vm.set_status(1);
  return false;
}

bool op_Select(Vm& vm, Frame& frame, const Instruction& in) {
  const std::span<const Value> items = frame.registers[in.a].as<Array>().items();
  if (items.empty()) {
    vm.set_status(0);
    return false;
  }
  Value& rounds = frame.registers[in.a + 1];
  if (rounds.integer() == 0 && vm.state.cautions.has(Cautions::kOnEveryCommand)) vm.before_command(frame);
  bool show = rounds.integer() == 0 || vm.read(slot::kReply).is_empty_text();
  rounds.set_integer(1);
  for (; vm.flow == Flow::None; show = true) {
    if (show) show_menu(vm, items);
    Value prompt = vm.read(slot::kPs3);
    vm.process.write_error(prompt.is_unset() ? "#? " : prompt.str());
    Value read[] = {Value("read")};
    if (vm.run(read, Lookup::NoFunctions) != 0 && vm.flow == Flow::None) {
      if (const Ref<Stream> out{vm.process.descriptors[1]}) out->write(std::string_view("\n"));
      vm.set_status(1);
      return false;
    }
    if (vm.flow != Flow::None) return false;  // by a signal's handler
    Value reply = vm.read(slot::kReply);
    if (reply.is_empty_text()) continue;
    const size_t index = static_cast<size_t>(parse_integer(trim_space(reply.str())).value_or(0)) - 1;
    return vm.assign(slot_in(in.b), index < items.size() ? items[index] : Value());
  }
  return false;
}

}  // namespace fuelsh
