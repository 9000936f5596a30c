// The operators of ${...}, applied to a string or to each item of a list.
#include "runtime/base/escapes.h"
#include "runtime/expand/glob.h"
#include "runtime/expand/operators.h"
#include "runtime/state/dash.h"
#include "runtime/state/listing.h"
#include "vm/arithmetic.h"
#include "vm/dash.h"

namespace fuelsh {
namespace {

Ref<Pattern> make_pattern(const Vm& vm, std::string_view text, PatternOptions options) {
  return vm.is_dash() ? make<Pattern>(with_plain_carets(text), options) : make<Pattern>(text, options);
}

template <class F>
void apply(Value& subject, F&& change) {
  if (!subject.is_list()) {
    subject = subject.is_unset() ? Value() : change(subject);
    return;
  }
  const Ref<Array> list = make<Array>();
  subject.as<Array>().for_each_value([&](const Value& item) {
    charge(price::kItem);
    list->push(change(item));
  });
  subject = array_value(list, static_cast<Value::Tag>(subject.tag()));
}

Value slice_of_list(const Value& subject, int64_t offset, int64_t length) {
  const Array& items = subject.as<Array>();
  if (offset < 0) offset = wrapping_add(offset, static_cast<int64_t>(items.end()));
  if (const int64_t left = std::ssize(items.items()) - std::max<int64_t>(offset, 0);
      items.is_list() && offset >= 0 && left > 0 && length > 0) {
    const auto part = items.items().subspan(static_cast<size_t>(offset), static_cast<size_t>(std::min(left, length)));
    owe(price::kStep * std::ssize(part));
    return array_value(Array::copy_of(part), static_cast<Value::Tag>(subject.tag()));
  }
  const Ref<Array> list = make<Array>();
  if (offset >= 0 && length > 0) {
    items.for_each(
        [&](int64_t /*index*/, const Value& item) {
          list->push(item);
          return --length > 0;
        },
        offset);
  }
  return array_value(list, static_cast<Value::Tag>(subject.tag()));
}

// False, with nothing done, unless that character of wide text is next to the one that was read last.
[[gnu::always_inline]] inline bool step_to_character(Vm& vm, const Value& text, int64_t offset, Value& result) {
  Bookmarks::Bookmark* mark = vm.bookmark_in(text);
  const std::string_view character = mark != nullptr ? mark->step_to(offset) : "";
  if (!character.empty()) result = Value(character);
  return !character.empty();
}

[[gnu::noinline]] void slice(Vm& vm, Value& subject, int64_t offset, std::optional<int64_t> length) {
  if (subject.is_unset()) return subject.clear();
  if (!subject.is_list()) {
    const Characters text = vm.characters_of(subject);
    if (const std::optional<std::string_view> part = substring(text, offset, length)) {
      subject = subject.part(*part);
      return;
    }
  } else if (length.value_or(0) >= 0 || subject.as<Array>().size() == 0) {
    subject = slice_of_list(subject, offset, length.value_or(INT64_MAX));
    return;
  }
  vm.error("{}: substring expression < 0", length.value_or(0));
  vm.abandon();
}

// ${a[@]@K} and ${a[@]@k}: the keys and the values in turn.
Value keys_and_values(Vm& vm, Slot slot, bool as_words, Value::Tag tag) {
  const Ref<Array> keys = vm.variables.keys_of(slot);
  const Ref<Array> list = make<Array>();
  String text;
  size_t index = 0;
  vm.variables.values_of(slot)->for_each_value([&](const Value& item) {
    const Value& key = keys->items()[index++];
    list->push(key);
    list->push(item);
    if (needs_quoting(Text(key)) || key.view() == "@") quote_double(Text(key), text);
    else text += Text(key);
    quote_double(Text(item), text += ' ');
    text += ' ';
  });
  if (!text.empty() && !vm.variable(slot).has(Variable::kAssociative)) text.pop_back();
  return as_words ? array_value(list, tag) : Value(text);
}

// ${x@A}: a command that would make it again.
Value assignment_of(Vm& vm, std::optional<Slot> slot, const Value& subject) {
  if (!slot) {
    if (!subject.is_list() || subject.as<Array>().size() == 0) return {};
    String text = "set --";
    subject.as<Array>().for_each_value([&](const Value& item) { quote_single(Text(item), text += ' '); });
    return Value(text);
  }
  if (subject.is_list() && vm.variable(*slot).has(Variable::kArrayFlags)) return Value(declaration_of(vm, *slot));
  const String letters = attribute_letters(vm.variables.target(*slot));
  const Value value = subject.is_list() ? vm.read(*slot) : subject;
  if (letters.empty() && value.is_unset()) return {};
  String text = (letters.empty() ? String() : formatted("declare -{} ", letters)).append(vm.name_of(*slot));
  if (!value.is_unset()) quote_single(Text(value), text += '=');
  return Value(text);
}

}  // namespace

// Reading the source paid for compiling it. One that takes more than that is not kept, and so pays at each use.
const Pattern& Vm::constant_pattern(Unit& unit, uint32_t index, PatternOptions options) {
  PatternCache& cache = unit.frozen() ? loader.frozen_units_patterns[&unit] : unit.patterns;
  cache.first.resize(unit.constants.size());
  Ref<Pattern>* kept = &cache.first[index];
  if (*kept && (*kept)->options() != options) kept = &cache.under_others[uint64_t{index} << 8 | options.bits()];
  if (*kept) return **kept;
  const Text text(unit.constants[index]);
  const Prepaid prepaid(24 * price::kItem * (std::ssize(text) + 1));
  last_pattern_text_ = Value::unset();
  last_pattern_ = make_pattern(*this, text, options);
  if (prepaid.excess() == 0 && process.kernel().optimising) *kept = last_pattern_;
  return *last_pattern_;
}

const Pattern& Vm::compile_pattern(Frame& running, int32_t operand, PatternOptions options) {
  if (const Source source{operand}; source.kind() == Source::kConstant)
    return constant_pattern(running.unit, source.index(), options);
  Value text = take(running, operand);
  if (!last_pattern_text_.is_unset() && last_pattern_->options() == options &&
      last_pattern_text_.view() == text.str()) {
    charge(last_pattern_fuel_);
    return *last_pattern_;
  }
  {
    const Prepaid measured(0);
    last_pattern_text_ = Value::unset();
    last_pattern_ = make_pattern(*this, text.str(), options);
    last_pattern_fuel_ = measured.excess();
  }
  if (process.kernel().optimising) last_pattern_text_ = std::move(text);
  charge(0);  // a turn may end here, as above
  return *last_pattern_;
}

void op_AppendLiteral(Vm& vm, Frame& frame, const Instruction& in) {
  Value text = vm.take(frame, in.b);
  const auto use = static_cast<TextUse>(in.c);
  if (use != TextUse::Plain && is_literal(text.str(), use)) {
    owe_bytes(text.view().size(), price::kByteLoop);
    if (!frame.registers[in.a].append_short(text)) frame.registers[in.a].append(text.view());
    return;
  }
  String escaped;
  append_literal(text.str(), use, escaped);
  frame.registers[in.a].append(escaped);
}

void op_Length(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* text = vm.peek(frame, in.b);
  if (const Bookmarks::Bookmark* mark = text != nullptr ? vm.bookmark_in(*text) : nullptr)
    return frame.registers[in.a].set_integer(static_cast<int64_t>(mark->measure()));
  const Value value = vm.take(frame, in.b);
  frame.registers[in.a].set_integer(
      static_cast<int64_t>(value.is_list() ? value.as<Array>().size() : vm.characters_of(value).count()));
}

void op_Trim(Vm& vm, Frame& frame, const Instruction& in) {
  const Pattern& pattern = vm.pattern(frame, in.c, PatternUse::ExactCase);
  if (const Value* text = vm.peek(frame, in.b); text != nullptr && text->is_scalar()) {
    frame.registers[in.a] = trim(*text, pattern, in.has(mode::kAtEnd), in.has(mode::kDoubled));
    return;
  }
  const Ref<const Pattern> held(&pattern);  // a nameref's subscript may compile another in its place
  Value subject = vm.take(frame, in.b);
  const auto trimmed = [&](const Value& item) {
    return trim(item, pattern, in.has(mode::kAtEnd), in.has(mode::kDoubled));
  };
  if (vm.is_dash() && subject.is_list()) subject = trim_as_one_text(vm, subject, trimmed);
  else apply(subject, trimmed);
  frame.registers[in.a] = std::move(subject);
}

void op_Replace(Vm& vm, Frame& frame, const Instruction& in) {
  Value replacement = vm.take(frame, in.c);
  const Pattern& pattern = vm.pattern(frame, in.b, PatternUse::Match);
  const ReplaceScope scope = in.has(mode::kDoubled)   ? ReplaceScope::All
                             : in.has(mode::kAtStart) ? ReplaceScope::Prefix
                             : in.has(mode::kAtEnd)   ? ReplaceScope::Suffix
                                                      : ReplaceScope::First;
  const bool ampersand = vm.option(ShellOption::PatsubReplacement);
  apply(frame.registers[in.a],
        [&](const Value& item) { return replace(item, pattern, replacement.str(), scope, ampersand); });
}

void op_Slice(Vm& vm, Frame& frame, const Instruction& in) {
  Value& subject = frame.registers[in.a];
  const int64_t offset = frame.integers[in.b];
  if (in.has(mode::kOneLong) && step_to_character(vm, subject, offset, subject)) return;
  slice(vm, subject, offset,
        in.has(mode::kOneLong)     ? std::optional<int64_t>(1)
        : in.has(mode::kHasLength) ? std::optional(frame.integers[in.c])
                                   : std::nullopt);
}

void op_Character(Vm& vm, Frame& frame, const Instruction& in) {
  const Slot index = slot_in(in.c);
  Value& result = frame.registers[in.a];
  if (const Value* text = vm.peek(frame, in.b);
      text != nullptr && !in.has(mode::kThenNext) && vm.variable(index).value.is_integer() &&
      step_to_character(vm, *text, vm.variable(index).value.integer(), result)) {
    return;
  }
  result = vm.load(frame, {in.b}, mode::kKeepUnset);
  const int64_t offset = vm.flow == Flow::None ? load_number(vm, index) : 0;
  if (in.has(mode::kThenNext)) store_number(vm, index, wrapping_add(offset, 1));
  if (vm.flow == Flow::None && !step_to_character(vm, result, offset, result)) slice(vm, result, offset, 1);
}

void op_ChangeCase(Vm& vm, Frame& frame, const Instruction& in) {
  const Pattern& pattern = vm.pattern(frame, in.b, PatternUse::ExactCase);
  apply(frame.registers[in.a],
        [&](const Value& item) { return change_case(item, pattern, static_cast<char>(in.c), in.has(mode::kDoubled)); });
}

void op_Transform(Vm& vm, Frame& frame, const Instruction& in) {
  Value& subject = frame.registers[in.a];
  const char letter = static_cast<char>(in.c);
  Value name = vm.get(frame, in.b);
  std::optional<Slot> slot = vm.variables.find(name.str().substr(0, name_length(name.str())));
  if (Reference reference{slot.value_or(0)}; slot && vm.variables.follow(reference)) slot = reference.slot;
  if (letter == 'A') {
    subject = assignment_of(vm, slot, subject);
  } else if (letter == 'a') {
    const Value letters(slot ? attribute_letters(vm.variable(*slot)) : String());
    const Value whole = slot ? vm.variables.whole(*slot) : Value::unset();
    const bool has_elements =
        whole.tag() == Value::kAssoc ? whole.as<Assoc>().size() > 0 : whole.is_list() && whole.as<Array>().size() > 0;
    if (subject.is_unset()) subject = vm.checked(subject, name.view(), has_elements ? mode::kAllowUnset : 0);
    if (subject.is_list() && whole.is_unset() && !letters.is_empty_text()) subject.clear();  // declared, and no more
    apply(subject, [&](const Value& /*item*/) { return Value(letters); });
  } else if (to_upper(letter) == 'K' && subject.is_list() && slot && vm.variable(*slot).has(Variable::kArrayFlags)) {
    subject = keys_and_values(vm, *slot, letter == 'k', static_cast<Value::Tag>(subject.tag()));
  } else if (letter == 'Q' || to_upper(letter) == 'K') {
    apply(subject, [&](const Value& item) {
      String text;
      quote_single(Text(item), text, vm.state.utf8);
      return Value(text);
    });
  } else if (letter == 'P') {
    apply(subject, [&](const Value& item) { return expand_prompt(vm, Text(item)); });
  } else if (letter == 'E') {
    apply(subject, [&](const Value& item) {
      String text;
      decode_escapes(Text(item), EscapeStyle::Dollar, text, vm.state.utf8);
      return Value(text.c_str());
    });
  } else {
    const Pattern any("", pattern_options(vm));
    apply(subject, [&](const Value& item) { return change_case(item, any, letter == 'L' ? ',' : '^', letter != 'u'); });
  }
}

}  // namespace fuelsh
