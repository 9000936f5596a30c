#include "runtime/base/stack_pool.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/base/platform.h"

#ifdef FUELSH_ASAN
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#endif

namespace fuelsh {
namespace {

#if defined(FUELSH_ASAN) || defined(FUELSH_TSAN) || !defined(__OPTIMIZE__)
constexpr size_t kStackBytes = 1 << 20;
#else
constexpr size_t kStackBytes = 256 << 10;
#endif
constexpr size_t kReserveBytes = kStackBytes * 3 / 8;
constexpr size_t kGapBytes = 64 << 10;  // a whole number of pages on every host
constexpr size_t kCellBytes = kGapBytes + kStackBytes;
constexpr size_t kSlabBytes = 64 * kCellBytes;

constexpr size_t kFirstFloor = 12 << 10;
constexpr size_t kFloorStep = 8 << 10;

// Faulting a stack's pages in costs a hundred times more than reusing it, so idle ones keep theirs up to these bounds.
constexpr size_t kMostForThread = 8;
constexpr size_t kMostSharedBytes = 32 << 20;

uintptr_t address_of(const void* place) { return reinterpret_cast<uintptr_t>(place); }

void drop_pages(char* start, uintptr_t end) {
  static const auto page = static_cast<uintptr_t>(getpagesize());
  platform::drop_pages(start, (end & ~(page - 1)) - address_of(start));
}

}  // namespace

struct Slab {
  static constexpr uint64_t kAll = UINT64_MAX;

  char* start;
  uint64_t unused = kAll;  // a bit for each cell
  uint64_t guarded = 0;
  Slab* previous = nullptr;  // among those that have an unused cell
  Slab* next = nullptr;
};

// Idle stacks that still have their pages, the latest first.
class StackList {
 public:
  void push(Stack* stack) {
    stack->next_ = std::exchange(first_, stack);
    ++count;
    bytes += stack->touched();
  }
  Stack* pop() {
    if (first_ == nullptr) return nullptr;
    --count;
    bytes -= first_->touched();
    return std::exchange(first_, first_->next_);
  }

  size_t count = 0;
  size_t bytes = 0;

 private:
  Stack* first_ = nullptr;
};

class SharedStacks {
 public:
  // Never destroyed, since a static object may hold a paused run.
  static SharedStacks& get() {
    static constinit SharedStacks stacks;
    // A child of fork must not find the lock held by a thread that it does not have.
    constexpr auto unlock = [] { stacks.mutex_.unlock(); };
    if (platform::may_have_threads()) {
      [[maybe_unused]] static const int registered = pthread_atfork([] { stacks.mutex_.lock(); }, unlock, unlock);
    }
    return stacks;
  }

  void add_first_cell() {
    alignas(kGapBytes) static constinit char first_cell[kCellBytes] = {};
    static constinit Slab slab{.start = first_cell, .unused = 1};
    const std::lock_guard lock(mutex_);
    list(slab);
  }

  Stack* take() {
    const std::lock_guard lock(mutex_);
    if (Stack* stack = idle_.pop()) return stack;
    if (roomy_ == nullptr && !add_slab()) return nullptr;
    Slab& slab = *roomy_;
    const int index = std::countr_zero(slab.unused);
    const uint64_t bit = uint64_t{1} << index;
    if ((slab.unused &= ~bit) == 0) unlist(slab);
    char* cell = slab.start + static_cast<size_t>(index) * kCellBytes;
    if ((slab.guarded & bit) == 0 && platform::guard_pages(cell, kGapBytes)) slab.guarded |= bit;
    return new (cell + kCellBytes - sizeof(Stack)) Stack(slab, (slab.guarded & bit) != 0);
  }

  void give_back(Stack* stack) {
    std::unique_lock lock(mutex_);
    if (idle_.bytes + stack->touched() <= kMostSharedBytes) return idle_.push(stack);
    lock.unlock();
    Slab& slab = *stack->slab_;
    platform::drop_pages(stack->bottom(), kStackBytes);
    lock.lock();
    if (slab.unused == 0) list(slab);
    slab.unused |= uint64_t{1} << (address_of(stack) - address_of(slab.start)) / kCellBytes;
    if (slab.unused != Slab::kAll || munmap(slab.start, kSlabBytes) != 0) return;
    unlist(slab);
    delete &slab;
  }

 private:
  bool add_slab() {
    void* start = mmap(nullptr, kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return false;
    platform::avoid_huge_pages(start, kSlabBytes);  // or touching one page of a stack would bring in six whole stacks
    Slab* slab = new (std::nothrow) Slab{static_cast<char*>(start)};
#ifdef FUELSH_ASAN
    __lsan_ignore_object(slab);  // a full one is known only to its stacks, where the leak check does not look
#endif
    if (slab != nullptr) list(*slab);
    else munmap(start, kSlabBytes);
    return slab != nullptr;
  }
  void list(Slab& slab) {
    slab.previous = nullptr;
    slab.next = std::exchange(roomy_, &slab);
    if (slab.next != nullptr) slab.next->previous = &slab;
  }
  void unlist(Slab& slab) {
    (slab.previous != nullptr ? slab.previous->next : roomy_) = slab.next;
    if (slab.next != nullptr) slab.next->previous = slab.previous;
  }

  std::mutex mutex_;
  StackList idle_;
  Slab* roomy_ = nullptr;
};

namespace {

// A few that the thread can take without the lock.
struct ThreadStacks : StackList {
  ~ThreadStacks() {
    while (Stack* stack = pop()) SharedStacks::get().give_back(stack);
    // Full, to a run that a later destructor drops. Volatile, since a store to a dying object may be left out.
    *static_cast<volatile size_t*>(&count) = kMostForThread;
  }
};

thread_local ThreadStacks thread_stacks;

}  // namespace

Stack::Stack(Slab& slab, bool guarded) : slab_(&slab), floor_(address_of(this) - kFirstFloor), guarded_(guarded) {}

void Stack::expect_one_run() {
#ifndef FUELSH_ASAN  // the leak check reads all static storage, and would fault on the guard
  SharedStacks::get().add_first_cell();
#endif
}

size_t Stack::size() { return kStackBytes - sizeof(Stack); }

// These two are not inlined, for the reason in this_thread.h.
[[gnu::noinline]] Stack* Stack::take() {
  Stack* stack = thread_stacks.pop();
  return stack != nullptr ? stack : SharedStacks::get().take();
}

[[gnu::noinline]] void Stack::give_back() {
#ifdef FUELSH_ASAN
  __asan_unpoison_memory_region(bottom(), size());
#endif
  if (thread_stacks.count < kMostForThread) thread_stacks.push(this);
  else SharedStacks::get().give_back(this);
}

bool Stack::lower_floor(const void* frame) {
  const uintptr_t lowest = address_of(bottom()) + kReserveBytes;
  floor_ = std::max(lowest, address_of(frame) - kFloorStep);
  return address_of(frame) > lowest;
}

void Stack::trim(const void* frame) {
  if (address_of(frame) < floor_ + 2 * kFloorStep) return;
  lower_floor(frame);
  drop_pages(bottom(), floor_);
}

void Stack::shrink(const void* frame) {
  lower_floor(frame);
  drop_pages(bottom(), address_of(frame));
}

// The canary is the gap's own zeros, which take no memory.
void Stack::check_gap() {
  constexpr size_t kWords = 32;
  const auto* end = reinterpret_cast<const uintptr_t*>(bottom());
  if (std::all_of(end - kWords, end, [](uintptr_t word) { return word == 0; })) return;
  std::fputs("fuelsh: a stack has overflowed, which is a bug in fuelsh\n", stderr);
  std::abort();
}

}  // namespace fuelsh
