// malloc is dlmalloc, which suits a memory that can only grow; mmap is made of malloc.
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kWasmPage = 65536, kPage = 4096 };

static void* grow_memory(intptr_t bytes) {
  if (bytes < 0) return (void*)-1;
  size_t pages = __builtin_wasm_memory_grow(0, ((size_t)bytes + kWasmPage - 1) / kWasmPage);
  return pages == SIZE_MAX ? (void*)-1 : (void*)(pages * kWasmPage);
}

#define MORECORE grow_memory
#define MORECORE_CANNOT_TRIM 1
#define HAVE_MMAP 0
#define HAVE_MREMAP 0
#define USE_LOCKS 1
#define USE_SPIN_LOCKS 0
#define NO_MALLINFO 1
#define NO_MALLOC_STATS 1
#define LACKS_TIME_H 1
#define MALLOC_ALIGNMENT 16
#define malloc_getpagesize ((size_t)kWasmPage)
#include "dlmalloc/malloc.c"

void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
void* __libc_malloc(size_t size) { return malloc(size); }
void* __libc_calloc(size_t count, size_t size) { return calloc(count, size); }
void* __libc_realloc(void* block, size_t size) { return realloc(block, size); }
void __libc_free(void* block) { free(block); }

// The block of a file's mapping is filled, and written back, by the host.
void* __mmap(void* wanted, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if (size == 0 || (flags & MAP_FIXED) || offset % kPage != 0) {
    errno = EINVAL;
    return MAP_FAILED;
  }
  void* block = memalign(kPage, size);
  if (!block) return MAP_FAILED;
  memset(block, 0, size);
  if ((flags & MAP_ANONYMOUS) && !(flags & MAP_SHARED)) return block;
  if (syscall(SYS_mmap, block, size, (long)protection, (long)flags, (long)descriptor, offset) != -1) return block;
  free(block);
  return MAP_FAILED;
}

int __munmap(void* block, size_t size) {
  syscall(SYS_munmap, block, size);
  free(block);
  return 0;
}

void* __mremap(void* block, size_t old_size, size_t size, int flags, ...) {
  void* moved = __mmap(0, size, 0, MAP_ANONYMOUS, -1, 0);
  if (moved == MAP_FAILED) return moved;
  memcpy(moved, block, old_size < size ? old_size : size);
  syscall(SYS_mremap, block, old_size, size, (long)flags, moved);
  free(block);
  return moved;
}

weak_alias(__mmap, mmap);
weak_alias(__munmap, munmap);
weak_alias(__mremap, mremap);
