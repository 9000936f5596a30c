// What fuelsh needs of Linux, beyond POSIX. A port writes platform_NAME.cpp, and `./dev lint` keeps such calls out of
// other files. `--isolate`, `verify` and the loading of packs are Linux's through and through, and stand apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <optional>

namespace fuelsh::platform {

// Null if it is not there.
inline const char* last_byte(const char* bytes, char byte, size_t size) {
  return static_cast<const char*>(memrchr(bytes, byte, size));
}

// Advice, which a port may ignore.
void prefer_huge_pages(void* start, size_t bytes);
void avoid_huge_pages(void* start, size_t bytes);
void bring_in_pages(void* start, size_t bytes);
// Gives their memory back. They stay mapped, and then read as zeros.
void drop_pages(void* start, size_t bytes);
// Makes touching them a fault, without splitting their mapping. False if the host cannot.
bool guard_pages(void* start, size_t bytes);
// Enlarges a whole mapping, and may move it. Null if the host has no more.
void* enlarge_mapping(void* start, size_t old_bytes, size_t new_bytes);
// Of a block from malloc.
size_t usable_size(void* block);

// These take longer to load than most scripts do to run, and so are loaded on first use.
enum class Library : uint8_t { Mimalloc, Hyperscan, Curl, Edit, Seccomp };
// A handle for dlsym; or null, and dlerror says why.
void* load(Library library);

// How many this process may run on; 0 if the host does not say.
unsigned allowed_cores();
bool may_have_threads();
timespec read_clock(clockid_t clock);

// The flags that open a folder only to reach what is in it.
int flags_to_search();
// As openat, but it follows no link and cannot leave the folder. Nothing if the host has no such call.
std::optional<int> open_beneath(int folder, const char* path, int flags);

}  // namespace fuelsh::platform
