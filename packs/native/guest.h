// What the translated functions are written in: checked access to memory, counting, and calls through the table.
//
// Each function keeps the memory's address and size in locals. Whatever may have yielded is followed by RELOAD, since
// the memory may have grown meanwhile, or the thread may now be the child of a fork.
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "wasi/pack_abi.h"

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef float f32;
typedef double f64;
typedef struct FuelshGuest w2c_m;

#pragma GCC visibility push(hidden)

struct TableEntry {
  u64 type;
  void (*function)(void);
};
extern const struct TableEntry table[];

__attribute__((preserve_most, cold)) void counts_spent(w2c_m* instance);
__attribute__((noreturn, cold)) void fault(w2c_m* instance, enum FuelshFault kind);
u64 grow_memory(w2c_m* instance, u64 pages);

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TRAP(kind) (fault(instance, FUELSH_FAULT_##kind), 0)
#define UNREACHABLE TRAP(UNREACHABLE)
#define wasm_rt_memcpy __builtin_memcpy

#define RELOAD memory = instance->memory, size = instance->memory_size
#define COUNT_MANY(number)                            \
  if (UNLIKELY((instance->counts -= (number)) < 0)) { \
    counts_spent(instance);                           \
    RELOAD;                                           \
  }
#define COUNT COUNT_MANY(1)
// Within straight code, where no other thread may take a turn.
#define OWE --instance->counts

#define FUNC_PROLOGUE                                           \
  if (UNLIKELY(--instance->counts < 0)) counts_spent(instance); \
  u8* memory;                                                   \
  u64 size;                                                     \
  RELOAD
#define FUNC_EPILOGUE
#define FUNC_END \
  outside:       \
  TRAP(OOB)

// A small offset needs no check of its own, because of FUELSH_MEMORY_SLACK.
#define CHECK(address) \
  if (UNLIKELY((address) >= size)) goto outside
#define CHECK_FAR(address, offset) \
  if (UNLIKELY((offset) >= size || (address) >= size - (offset))) goto outside
#define CHECK_RANGE(address, length) \
  if (UNLIKELY((length) > size || (address) > size - (length))) goto outside

#define UNALIGNED(type) typedef type __attribute__((aligned(1), may_alias)) any_##type
UNALIGNED(u8);
UNALIGNED(s8);
UNALIGNED(u16);
UNALIGNED(s16);
UNALIGNED(u32);
UNALIGNED(s32);
UNALIGNED(u64);
UNALIGNED(f32);
UNALIGNED(f64);
#define AT(type, address) (*(any_##type*)(memory + address))

#define BYTES_A_COUNT 16
#define FILL(to, byte, length)                 \
  CHECK_RANGE(to, length);                     \
  COUNT_MANY((s64)((length) / BYTES_A_COUNT)); \
  memset(memory + (to), byte, length)
#define COPY(to, from, length)                 \
  CHECK_RANGE(to, length);                     \
  CHECK_RANGE(from, length);                   \
  COUNT_MANY((s64)((length) / BYTES_A_COUNT)); \
  memmove(memory + (to), memory + (from), length)

#define SET_STACK_POINTER(value)                                   \
  if (UNLIKELY((value) < instance->stack_floor)) TRAP(EXHAUSTION); \
  instance->stack_pointer = (value)
#define GLOBAL(type, index) (*(any_##type*)((u64*)(instance + 1) + (index)))

#define CHECK_CALL(index, table_size, type_number) \
  if (UNLIKELY((index) >= (table_size) || table[index].type != (type_number))) TRAP(CALL_INDIRECT)
