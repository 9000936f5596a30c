// All that a pack and fuelsh know of each other. It is C, and any change to it raises FUELSH_PACK_ABI.
//
// A guest's code runs on a stack of its own, and never calls into fuelsh. For anything that it needs it fills in a
// request and yields. So fuelsh can pause it, run other threads or drop it without unwinding, and can fork it by
// copying that stack.
#ifndef FUELSH_PACK_ABI_H
#define FUELSH_PACK_ABI_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

enum {
  FUELSH_PACK_ABI = 1,
  // No function of a pack has a larger native frame, so a number of counts bounds how far the stack can grow.
  FUELSH_LARGEST_FRAME = 8192,
  // This much is mapped past the end of a guest's memory, so that one check serves all the fields of a structure.
  FUELSH_MEMORY_SLACK = 65536,
  FUELSH_MOST_ARGUMENTS = 10,
};

enum FuelshRequest {
  FUELSH_COUNTS_SPENT,
  FUELSH_GROW_MEMORY,       // by arguments[0] pages; the result is the pages before, or -1
  FUELSH_FAULT,             // arguments[0] is a FuelshFault; never resumed
  FUELSH_RETURNED,          // from its entry; never resumed
  FUELSH_HANDLER_RETURNED,  // arguments[0] is the `mask` that the handler was given
  FUELSH_FIRST_IMPORT,
};

enum FuelshFault {
  FUELSH_FAULT_OOB,
  FUELSH_FAULT_EXHAUSTION,
  FUELSH_FAULT_CALL_INDIRECT,
  FUELSH_FAULT_UNREACHABLE,
  FUELSH_FAULT_DIV_BY_ZERO,
  FUELSH_FAULT_INT_OVERFLOW,
  FUELSH_FAULT_INVALID_CONVERSION,
};

// One thread of a guest. The module's other globals follow it.
struct FuelshGuest {
  int64_t counts;  // how many more it may make before it must yield
  uint8_t* memory;
  uint64_t memory_size;
  uint64_t stack_pointer;  // of the C stack within `memory`
  uint64_t stack_floor;
  void (*yield)(struct FuelshGuest* guest);
  void* host;
  uint64_t request;
  uint64_t arguments[FUELSH_MOST_ARGUMENTS];
  uint64_t result;
  // A handler to run before going on with the result, if `number` is not 0.
  struct {
    uint64_t number, handler, flags, mask;
  } signal;
};

struct FuelshCode {
  uint64_t guest_size;
  uint64_t most_pages;
  const char* const* imports;  // "module.name/arguments", and null after the last
  void (*initialise)(struct FuelshGuest* guest);
  // Runs the program, or a further thread if `thread` is not 0.
  void (*enter)(struct FuelshGuest* guest, uint64_t thread);
};

// Memory as a program starts with it. Everything but these bytes is zero.
struct FuelshMemory {
  uint64_t pages;
  uint64_t address;  // this, the size and the bytes' own place are multiples of 64 KiB
  uint64_t size;
  const uint8_t* bytes;
};

// Offsets into `file_bytes`. The files are sorted by path, and folders are among them.
struct FuelshFile {
  uint32_t path, path_size;
  uint32_t contents, size;
  uint32_t is_folder;
};

// A pack exports one of these, named fuelsh_pack.
struct FuelshPack {
  uint64_t abi;
  const char* const* commands;  // null after the last
  const char* const* roots;     // the folders that its files stand in for, and null after the last
  const struct FuelshCode* code;
  struct FuelshMemory fresh;
  struct FuelshMemory image;  // of the program once started; it has no pages if there is none
  uint64_t file_count;
  const struct FuelshFile* files;
  const char* file_bytes;
};

#endif
