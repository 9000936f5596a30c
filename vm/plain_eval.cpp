// `eval "$name=\$value"` is how a portable script assigns to a computed name. Its text seldom comes twice.
#include <algorithm>

#include "compiler/syntax_prices.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

bool strip(std::string_view& text, char first, char last) {
  if (text.size() < 2 || text.front() != first || text.back() != last) return false;
  text = text.substr(1, text.size() - 2);
  return true;
}

bool is_plain_word(std::string_view text) {
  return text.size() <= Value::kInlineCapacity &&
         std::ranges::all_of(text, [](char c) { return is_name_char(c) || contains("./-", c); });
}

// The value of $name, ${name} or $1, if it is set and needs no working out.
const Value* plain_parameter(Vm& vm, std::string_view text) {
  text.remove_prefix(1);
  strip(text, '{', '}');
  if (text.size() == 1 && text[0] > '0' && text[0] <= '9')
    return vm.peek(*vm.frame, Source::of(Source::kArgument, text[0] - '0').bits);
  const std::optional<Slot> slot = is_name(text) ? vm.variables.find(text) : std::nullopt;
  return slot ? vm.peek(*vm.frame, Source::of(Source::kVariable, static_cast<int32_t>(*slot)).bits) : nullptr;
}

}  // namespace

bool Vm::eval_assignment(std::string_view text) {
  constexpr size_t kLongest = 128;
  const size_t length = name_length(text);
  if (length == 0 || !text.substr(length).starts_with('=') || text.size() > std::min(kLongest, loader.limits.size) ||
      state.cautions.lost() != Cautions::kNothing || option(ShellOption::Verbose) || process.signals.caught != 0 ||
      loader.limits.nesting < 1) {
    return false;
  }
  std::string_view word = text.substr(length + 1);
  strip(word, '"', '"');
  const bool expands = word.starts_with('$');
  const Value* found = expands ? plain_parameter(*this, word) : nullptr;
  if (expands ? found == nullptr : !is_plain_word(word)) return false;
  Value value = expands ? *found : Value::parsed(word);
  const Slot target = slot_of(text.substr(0, length));
  if (variable(target).has(Variable::kAssignHooks)) return false;
  charge(price_of_reading(text.size()));
  ++lines_started;
  assign(target, std::move(value));
  finish_command(0, LastArgument::Empty);
  current_meter->charge_keeping_turn(syntax_price::kCommand + (expands ? syntax_price::kExpansion : 0));
  return true;
}

}  // namespace fuelsh
