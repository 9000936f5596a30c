// Handles of the C API that free themselves, for its tests.
#pragma once

#include <fuelsh/fuelsh.h>

#include <catch2/catch.hpp>

namespace fuelsh::test {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

inline std::string last_error() { return fuelsh_error() != nullptr ? fuelsh_error() : "(none)"; }

template <class Handle>
Owned<Handle> own(Handle* handle, void (*free)(Handle*)) {
  if (handle == nullptr) FAIL(last_error());
  return {handle, free};
}

inline auto new_options() { return own(fuelsh_options_new(), fuelsh_options_free); }
inline auto new_run_options() { return own(fuelsh_run_options_new(), fuelsh_run_options_free); }
inline auto new_sandbox(const fuelsh_options* options = nullptr) {
  return own(fuelsh_sandbox_new(options), fuelsh_sandbox_free);
}

inline std::string take(fuelsh_bytes* bytes) {
  const auto owned = own(bytes, fuelsh_bytes_free);
  return {fuelsh_bytes_data(bytes), fuelsh_bytes_size(bytes)};
}

template <class Handle>
std::string bytes_of(const char* (*get)(Handle*, size_t*), std::type_identity_t<Handle>* handle) {
  size_t size = 0;
  const char* data = get(handle, &size);
  return data != nullptr ? std::string(data, size) : last_error();
}

inline std::string output_of(const fuelsh_outcome* outcome) {
  return bytes_of(fuelsh_outcome_stdout, outcome) + bytes_of(fuelsh_outcome_stderr, outcome);
}

inline auto run_in(const Owned<fuelsh_sandbox>& box, const char* script, const fuelsh_run_options* options = nullptr) {
  return own(fuelsh_sandbox_run(box.get(), script, FUELSH_STRLEN, options), fuelsh_outcome_free);
}

inline auto start_in(const Owned<fuelsh_sandbox>& box, const char* script,
                     const fuelsh_run_options* options = nullptr) {
  return own(fuelsh_sandbox_start(box.get(), script, FUELSH_STRLEN, options), fuelsh_run_free);
}

inline std::string output_in(const Owned<fuelsh_sandbox>& box, const char* script,
                             const fuelsh_run_options* options = nullptr) {
  return output_of(run_in(box, script, options).get());
}

}  // namespace fuelsh::test
