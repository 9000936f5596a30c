#include "host/inspect/given_options.h"

#include <algorithm>

namespace fuelsh::inspect {
namespace {

constexpr std::string_view kMayBeOption =
    "may expand to an option that runs a command (quote it, and put -- before it)";

}  // namespace

GivenOptions::GivenOptions(Survey& survey, Words words, std::string_view letters)
    : survey_(survey), rest_(words.subspan(1)), letters_(letters) {
  read(true);
}

GivenOptions::GivenOptions(Survey& survey, Words words, const Utility& utility)
    : survey_(survey), rest_(words.subspan(1)), table_(utility.options) {
  read(utility.traits.options_first);
}

bool GivenOptions::has(char letter) const {
  return std::ranges::any_of(options, [&](const Option& each) { return each.letter == letter && !each.turned_off; });
}

void GivenOptions::unclear(const Argument& word) { survey_.hidden(word.word->source, kMayBeOption); }

void GivenOptions::read(bool options_first) {
  const bool takes_plus = letters_.starts_with('+');
  while (!rest_.empty()) {
    const Argument& word = rest_[0];
    rest_ = rest_.subspan(1);
    if (word.is("--")) break;
    const bool signed_word = word.may_start_with('-') || (takes_plus && word.may_start_with('+'));
    if (signed_word && word.single && word.start.size() > 1) {
      if (word.start.starts_with("--")) read_long(word);
      else read_cluster(word);
      continue;
    }
    if (signed_word && !word.literal) survey_.hidden_unless_number(word, word.word->source, kMayBeOption);
    if (operands.empty()) from_first_operand = {&word, rest_.size() + 1};
    operands.push_back(word);
    if (options_first && word.single) break;  // otherwise it may be no word at all
  }
  if (operands.empty()) from_first_operand = rest_;
  operands.insert(operands.end(), rest_.begin(), rest_.end());
}

// Completes the option from its letter, or from its name or the start of that.
GivenOptions::Takes GivenOptions::identify(Option& option) {
  if (const size_t at = is_alpha(option.letter) ? letters_.find(option.letter) : kNowhere; at != kNowhere)
    return letters_.substr(at + 1).starts_with(':') ? Takes::Value : Takes::Nothing;
  charge(static_cast<int64_t>(table_.size));
  const OptionInfo* found = nullptr;
  for (size_t index = 0; index < table_.size; ++index) {
    const OptionInfo& row = table_.row(index);
    if (option.letter != 0 ? row.letter == option.letter : row.name == option.name) found = &row;
    else if (found == nullptr && !option.name.empty() && row.name.starts_with(option.name)) found = &row;
  }
  valid_ &= found != nullptr;
  if (found == nullptr) return Takes::Nothing;
  option.letter = found->letter;
  option.name = found->name;
  return found->value.empty() ? Takes::Nothing : found->value.starts_with('[') ? Takes::AttachedValue : Takes::Value;
}

// The value starts at `offset` in the word, or else is the next word.
void GivenOptions::take_value(Option& option, const Argument& word, size_t offset, Takes takes) {
  option.value = {word.literal ? word.start.substr(offset) : "", word.literal, true, word.word};
  if (offset < word.start.size() || takes == Takes::AttachedValue) return;
  if (!word.literal) return unclear(word);
  if (rest_.empty()) return;
  option.value = rest_[0];
  rest_ = rest_.subspan(1);
  if (!option.value.single) unclear(option.value);
}

void GivenOptions::read_cluster(const Argument& word) {
  for (size_t at = 1; at < word.start.size(); ++at) {
    Option& option = options.emplace_back(Option{.letter = word.start[at], .turned_off = word.start[0] == '+'});
    if (const Takes takes = identify(option); takes != Takes::Nothing) return take_value(option, word, at + 1, takes);
  }
  if (!word.literal) unclear(word);
}

void GivenOptions::read_long(const Argument& word) {
  const size_t equals = word.start.find('=');
  if (equals == kNowhere && !word.literal) return unclear(word);
  Option& option = options.emplace_back(Option{.name = word.start.substr(2, equals - 2)});
  const Takes takes = identify(option);
  if (equals != kNowhere) take_value(option, word, equals + 1, Takes::AttachedValue);
  else if (takes != Takes::Nothing) take_value(option, word, word.start.size(), takes);
}

}  // namespace fuelsh::inspect
