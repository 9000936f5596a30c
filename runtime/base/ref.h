// Reference counting and copy-on-write. Counts are not atomic: what threads share is frozen first.
#pragma once

#include <cstdint>
#include <utility>

#include "runtime/base/memory.h"

namespace fuelsh {

class Freezer;

class Counted : public Allocated {
 public:
  Counted() = default;
  Counted(const Counted& /*original*/) {}
  Counted& operator=(const Counted&) = delete;

  void retain() const {
    if (refs_ != kFrozen) ++refs_;
  }
  // True when that was the last reference.
  bool drop() const { return refs_ != kFrozen && --refs_ == 0; }
  bool unique() const { return refs_ == 1; }
  // A frozen object is not changed, counted or freed, so any thread may read it.
  bool frozen() const { return refs_ == kFrozen; }

 private:
  friend class Freezer;
  static constexpr uint32_t kFrozen = UINT32_MAX;
  mutable uint32_t refs_ = 0;
};

// An owning pointer to a Counted. A type of variable size supplies `static void destroy(T*)`.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <class U>
  Ref(Ref<U> other) : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ && object_->drop()) destroy(object_);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;
  // Takes over a count that `leak` gave up.
  static Ref adopt(T* object) {
    Ref owner;
    owner.object_ = object;
    return owner;
  }
  // Gives up the pointer without giving up its count.
  T* leak() { return std::exchange(object_, nullptr); }

 private:
  [[gnu::noinline]] static void destroy(T* object) {
    if constexpr (requires { T::destroy(object); }) T::destroy(object);
    else delete object;
  }

  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

// A private copy of what is shared. It is free if only a fork's freezing makes it necessary.
template <class T>
Ref<T> copy_to_change(const T& shared) {
  if (!shared.frozen() || current_meter->subshells > 0 || !current_meter->is_first_thaw(&shared))
    return make<T>(shared);
  const Prepaid prepaid;
  return make<T>(shared);
}

// A T that is copied only when a sharer changes it, and that takes no memory until it is first changed.
template <class T>
class Cow {
 public:
  const T* get() const { return box_ ? &box_->value : nullptr; }
  T& edit() {
    if (!box_) box_ = make<Box>();
    else if (!box_->unique()) box_ = copy_to_change(*box_);
    return box_->value;
  }
  void reset() { box_ = nullptr; }
  bool owned() const { return !box_ || box_->unique(); }
  // `parts` freezes what the T refers to.
  void freeze(auto& freezer, auto&& parts) const {
    if (box_ && freezer.freeze(*box_)) parts(box_->value);
  }

 private:
  struct Box : Counted {
    T value{};
  };
  Ref<Box> box_;
};

}  // namespace fuelsh
