// What a call is given, and how its arguments are checked on their way in.
#pragma once

#include <cstring>
#include <tuple>
#include <type_traits>

#include "wasi/program.h"

namespace fuelsh::wasi {

// A write to a pipe of up to this size is never split.
inline constexpr size_t kAtomicWrite = 4096;

// A checked place for one T, which need not be aligned. It may be null, and is then a fault to use.
template <class T>
class Pointer {
 public:
  Pointer() = default;
  explicit Pointer(void* place) : place_(place) {}

  explicit operator bool() const { return place_ != nullptr; }
  T get() const {
    T value;
    std::memcpy(&value, place(), sizeof value);
    return value;
  }
  void set(const T& value) const { std::memcpy(place(), &value, sizeof value); }
  void set_if_given(const T& value) const {
    if (place_ != nullptr) set(value);
  }

 private:
  void* place() const {
    if (place_ == nullptr) bad_address();
    return place_;
  }

  void* place_ = nullptr;
};

// A call takes one of these where the guest passes an address and then a size.
using Span = std::span<char>;

inline std::string_view view(Span bytes) { return {bytes.data(), bytes.size()}; }

struct Caller {
  Span bytes(uint64_t address, uint64_t count) const { return program.memory->bytes(address, count); }
  template <class T>
  Pointer<T> at(uint64_t address, uint64_t index = 0) const {
    return Pointer<T>(bytes(address + index * sizeof(T), sizeof(T)).data());
  }

  bool is_first_attempt() const { return !thread.blocked; }
  // Sets the call's deadline if this is its first attempt, and says whether that has passed.
  bool times_out(Nanoseconds delay) const {
    if (is_first_attempt()) thread.wait.deadline = delay == kNever ? kNever : later(process.now(), delay);
    return process.now() >= thread.wait.deadline;
  }
  // The reply of a call that has filled in its thread's Wait.
  Reply block() const {
    if (thread.wait.heeds_signals && program.signals.has_one_for(thread)) return Fail::Interrupted;
    return Reply::kBlocked;
  }
  Reply block_on(const Opened& opened, bool writing) const {
    if (!opened.blocks()) return Fail::Again;
    thread.wait.streams.push_back({opened.stream, writing});
    return block();
  }
  Reply block_on(const uint64_t& counter, WaitQueue& queue) const {
    thread.wait.counter = &counter;
    thread.wait.seen = counter;
    thread.wait.queue = &queue;
    return block();
  }
  // Fails on something that Linux has, and lists it in the result's `unsupported`.
  Reply lack(std::string_view what, Reply error) const {
    process.kernel().note_unsupported(process.name, what);
    return error;
  }

  Program& program;
  GuestThread& thread;
  Process& process;
};

template <class T>
inline constexpr size_t kWordsOf = std::is_same_v<T, Span> ? 2 : 1;

template <class T>
T take_argument(const Caller& caller, const uint64_t*& words) {
  const uint64_t word = *words++;
  if constexpr (std::is_integral_v<T>) return static_cast<T>(word);
  else if constexpr (std::is_same_v<T, Span>) return caller.bytes(word, *words++);
  else if constexpr (std::is_same_v<T, std::string_view>) return caller.program.memory->text(word);
  else return word == 0 ? T() : caller.at<decltype(T().get())>(word);
}

// Makes a call from a guest's words, by the types of its parameters.
template <class... Parameters>
Reply call_with(Reply (*call)(Caller&, Parameters...), Caller& caller, [[maybe_unused]] const uint64_t* words) {
  return std::apply(call, std::tuple<Caller&, Parameters...>{caller, take_argument<Parameters>(caller, words)...});
}

template <class... Parameters>
constexpr size_t words_of(Reply (* /*call*/)(Caller&, Parameters...)) {
  return (size_t{0} + ... + kWordsOf<Parameters>);
}

}  // namespace fuelsh::wasi
