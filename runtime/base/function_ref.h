#pragma once

#include <type_traits>
#include <utility>

namespace fuelsh {

template <class Signature>
class FunctionRef;

// A callable that is borrowed, never stored or allocated.
template <class R, class... Arguments>
class FunctionRef<R(Arguments...)> {
 public:
  template <class F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
  FunctionRef(F&& callable)
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))),
        call_([](void* self, Arguments... arguments) -> R {
          return (*static_cast<std::remove_reference_t<F>*>(self))(std::forward<Arguments>(arguments)...);
        }) {}

  R operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  void* callable_;
  R (*call_)(void*, Arguments...);
};

}  // namespace fuelsh
