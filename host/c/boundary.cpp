// Errors, arguments, and the containers that several parts of the C API hand out.
#include "host/c/boundary.h"

#include "runtime/base/version.h"

namespace fuelsh::c {

LastError& last_error() {
  static thread_local LastError error;
  return error;
}

void record_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    last_error() = {nullptr, "the host is out of memory"};
  } catch (const std::exception& error) {
    last_error() = {std::current_exception(), error.what()};
  } catch (...) {
    last_error() = {nullptr, "a callback threw an exception"};
  }
}

void refuse_null(const char* what) { throw Error(std::string("the ") + what + " is NULL"); }

std::string_view bytes_in(const void* data, size_t size) {
  if (size == 0) return "";
  const char* start = static_cast<const char*>(required(data, "data"));
  return size == FUELSH_STRLEN ? std::string_view(start) : std::string_view(start, size);
}

const char* bytes_out(const std::string& bytes, size_t* size) {
  if (size != nullptr) *size = bytes.size();
  return bytes.c_str();
}

int checked_choice(int choice, int last, const char* what) {
  if (choice < 0 || choice > last) throw Error(std::string("there is no ") + what + ' ' + std::to_string(choice));
  return choice;
}

void check_flags(int flags, int known) {
  if ((flags & ~known) != 0) throw Error("unknown flags: " + std::to_string(flags & ~known));
}

void check_index(size_t index, size_t count) {
  if (index >= count) throw Error("there is no item " + std::to_string(index) + " among " + std::to_string(count));
}

UserData user_data(void* user, fuelsh_release_fn release) {
  return release != nullptr ? UserData(user, release) : UserData(UserData(), user);
}

}  // namespace fuelsh::c

using namespace fuelsh::c;

const char* fuelsh_error() { return last_error().message; }

const char* fuelsh_version() { return guarded(fuelsh::release_version); }

int fuelsh_fuel_version() { return guarded(fuelsh::fuel_version); }

const char* fuelsh_bytes_data(const fuelsh_bytes* bytes) {
  return guarded([&] { return from(bytes).c_str(); });
}

size_t fuelsh_bytes_size(const fuelsh_bytes* bytes) {
  return guarded([&] { return from(bytes).size(); });
}

void fuelsh_bytes_free(fuelsh_bytes* bytes) { discard(bytes); }

size_t fuelsh_strings_count(const fuelsh_strings* strings) {
  return guarded([&] { return from(strings).size(); });
}

const char* fuelsh_strings_at(const fuelsh_strings* strings, size_t i, size_t* size) {
  return guarded([&] { return bytes_out(item(from(strings), i), size); });
}

size_t fuelsh_pairs_count(const fuelsh_pairs* pairs) {
  return guarded([&] { return from(pairs).size(); });
}

const char* fuelsh_pairs_name(const fuelsh_pairs* pairs, size_t i, size_t* size) {
  return guarded([&] { return bytes_out(item(from(pairs), i).first, size); });
}

const char* fuelsh_pairs_value(const fuelsh_pairs* pairs, size_t i, size_t* size) {
  return guarded([&] { return bytes_out(item(from(pairs), i).second, size); });
}

size_t fuelsh_stack_count(const fuelsh_stack* stack) {
  return guarded([&] { return from(stack).size(); });
}

const char* fuelsh_stack_function(const fuelsh_stack* stack, size_t i) {
  return guarded([&] { return item(from(stack), i).function.c_str(); });
}

int fuelsh_stack_line(const fuelsh_stack* stack, size_t i) {
  return guarded([&] { return item(from(stack), i).line; });
}

const char* fuelsh_stack_file(const fuelsh_stack* stack, size_t i) {
  return guarded([&] { return item(from(stack), i).file.c_str(); });
}

void fuelsh_stack_free(fuelsh_stack* stack) { discard(stack); }
