// What every function of the C API uses: handles, arguments, and the catching of exceptions.
#pragma once

#include <fuelsh/fuelsh.h>

#include <exception>
#include <fuelsh/sandbox.hpp>
#include <type_traits>
#include <utility>

namespace fuelsh::c {

// Holding the exception keeps its message alive, and needs no memory when there is none left.
struct LastError {
  std::exception_ptr exception;
  const char* message = nullptr;
};
LastError& last_error();
// From a catch block.
void record_exception() noexcept;

// Runs the body of a function of the API. One that returns nothing gives FUELSH_OK, and a bool or an enum an int.
template <class F>
auto guarded(F&& body) noexcept {
  using Given = decltype(body());
  using Result =
      std::conditional_t<std::is_void_v<Given> || std::is_same_v<Given, bool> || std::is_enum_v<Given>, int, Given>;
  Result result{};
  try {
    if constexpr (std::is_void_v<Given>) body();
    else result = static_cast<Result>(body());
    last_error() = {};
  } catch (...) {
    record_exception();
    if constexpr (std::is_signed_v<Result>) result = FUELSH_ERROR;
  }
  return result;
}

// A handle's struct is never defined: it stands for the C++ object that this names.
template <class Handle>
struct Behind;
#define FUELSH_HANDLE(Handle, ...)                \
  template <>                                     \
  struct Behind<Handle> {                         \
    using Type = __VA_ARGS__;                     \
    static constexpr const char* kName = #Handle; \
  }

template <class Handle>
using Object = std::conditional_t<std::is_const_v<Handle>, const typename Behind<std::remove_const_t<Handle>>::Type,
                                  typename Behind<std::remove_const_t<Handle>>::Type>;

[[noreturn]] void refuse_null(const char* what);

template <class Pointer>
Pointer required(Pointer pointer, const char* what) {
  if (pointer == nullptr) refuse_null(what);
  return pointer;
}

template <class Handle>
Object<Handle>& from(Handle* handle) {
  return *reinterpret_cast<Object<Handle>*>(required(handle, Behind<std::remove_const_t<Handle>>::kName));
}

template <class Handle>
Handle* lend(Object<Handle>& object) {
  return reinterpret_cast<Handle*>(&object);
}

template <class Handle>
Handle* give(Object<Handle> object) {
  return lend<Handle>(*new Object<Handle>(std::move(object)));
}

// A destructor may run the host's callbacks, whose own calls must not hide the error that the host is cleaning up
// after.
template <class Handle>
void discard(Handle* handle) noexcept {
  LastError kept = std::exchange(last_error(), {});
  delete reinterpret_cast<Object<Handle>*>(handle);
  last_error() = std::move(kept);
}

std::string_view bytes_in(const void* data, size_t size);
const char* bytes_out(const std::string& bytes, size_t* size);

// An argument that must be one of the constants from 0 to `last`.
int checked_choice(int choice, int last, const char* what);
void check_flags(int flags, int known);
void check_index(size_t index, size_t count);

template <class List>
const typename List::value_type& item(const List& list, size_t index) {
  check_index(index, list.size());
  return list[index];
}

// A callback's `user` pointer, released with its last copy. Make it before anything else can throw.
using UserData = std::shared_ptr<void>;
UserData user_data(void* user, fuelsh_release_fn release);

FUELSH_HANDLE(fuelsh_bytes, std::string);
FUELSH_HANDLE(fuelsh_strings, std::vector<std::string>);
FUELSH_HANDLE(fuelsh_pairs, std::vector<std::pair<std::string, std::string>>);
FUELSH_HANDLE(fuelsh_stack, std::vector<StackFrame>);

}  // namespace fuelsh::c
