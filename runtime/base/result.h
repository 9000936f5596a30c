// Errors of the sandbox's own "system calls", as values.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace fuelsh {

enum class Errno : uint8_t {
  Ok,
  NotPermitted,
  NotFound,
  NoProcess,
  Io,
  NoDevice,
  BadDescriptor,
  AccessDenied,
  Busy,
  Exists,
  CrossDevice,
  NotDirectory,
  IsDirectory,
  Invalid,
  TooManyOpen,
  TooLarge,
  NoSpace,
  IllegalSeek,
  ReadOnly,
  BrokenPipe,
  NameTooLong,
  NotEmpty,
  LinkLoop,
  LinkNotFollowed,
  TimedOut,
  Interrupted,
  TooManyArguments,
};

// The C library's wording.
std::string_view describe(Errno error);

inline bool failed(Errno error) { return error != Errno::Ok; }

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Errno error) : error_(error) {}

  explicit operator bool() const { return error_ == Errno::Ok; }
  Errno error() const { return error_; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
  Errno error_ = Errno::Ok;
};

}  // namespace fuelsh
