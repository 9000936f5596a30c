#include "runtime/state/argument_stack.h"

namespace fuelsh {

void ArgumentStack::begin(std::span<const Value> arguments) {
  if (!std::exchange(begun_, true)) push(arguments);
}

void ArgumentStack::push(std::span<const Value> arguments) {
  const Ref<Array> reversed = make<Array>();
  for (size_t at = arguments.size(); at > 0; --at) reversed->push(arguments[at - 1]);
  // A subshell's first change copies them all.
  owe(price::kAllocation + (calls_.owned() ? 0 : std::ssize(*calls_.get())));
  calls_.edit().push_back(reversed);
}

void ArgumentStack::pop() {
  if (calls_.get() != nullptr && !calls_.get()->empty()) calls_.edit().pop_back();
}

Ref<Array> ArgumentStack::words() const {
  Ref<Array> list = make<Array>();
  for (size_t at = calls_.get() != nullptr ? calls_.get()->size() : 0; at > 0; --at) {
    charge(price::kStep);
    for (const Value& word : (*calls_.get())[at - 1]->items()) list->push(word);
  }
  return list;
}

Ref<Array> ArgumentStack::counts() const {
  Ref<Array> list = make<Array>();
  for (size_t at = calls_.get() != nullptr ? calls_.get()->size() : 0; at > 0; --at)
    list->push(Value::of(static_cast<int64_t>((*calls_.get())[at - 1]->size())));
  return list;
}

}  // namespace fuelsh
