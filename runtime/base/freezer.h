// Freezes objects so that threads can share them, and thaws them again so that they can be freed.
#pragma once

#include <utility>
#include <vector>

#include "runtime/base/value.h"

namespace fuelsh {

class Freezer {
 public:
  enum class Term : bool { UntilThawed, Forever };

  explicit Freezer(Term term) : term_(term) {}

  // False if it was frozen already, and so is all that it refers to.
  bool freeze(const Counted& object) {
    if (object.frozen()) return false;
    if (term_ == Term::UntilThawed) counts_.emplace_back(&object, object.refs_);
    object.refs_ = Counted::kFrozen;
    return true;
  }
  void freeze(const Container* container) {
    if (container != nullptr && freeze(*container)) container->freeze_parts(*this);
  }
  void freeze(const Value& value) {
    if (value.tag() == Value::kLong) freeze(*value.buffer());
    else if (value.counted()) freeze(&value.as<Container>());
  }
  // Gives each object its count back. Every reference made since it was frozen must be gone.
  void thaw() {
    for (const auto& [object, count] : counts_) object->refs_ = count;
    counts_.clear();
  }

 private:
  Term term_;
  // Smaller than the objects that it lists. Counting it would make a fork of a nearly full sandbox useless to both.
  std::vector<std::pair<const Counted*, uint32_t>> counts_;  // lint: uncounted
};

}  // namespace fuelsh
