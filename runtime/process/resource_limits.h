// What `ulimit` has set, by its option letters. A process hands its limits to its children.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "runtime/base/function_ref.h"
#include "runtime/base/map.h"
#include "runtime/base/ref.h"
#include "runtime/base/result.h"

namespace fuelsh {

class Process;
class Scheduler;

// In Linux's own units: bytes, seconds or a count.
struct ResourceLimit {
  static constexpr int64_t kNone = INT64_MAX;

  int64_t soft = kNone;
  int64_t hard = kNone;
};

class ResourceLimits {
 public:
  using Table = Map<char, ResourceLimit>;

  bool any() const { return table.get() != nullptr; }
  std::optional<ResourceLimit> find(char letter) const {
    if (!any()) return std::nullopt;
    const auto found = table.get()->find(letter);
    return found != table.get()->end() ? std::optional(found->second) : std::nullopt;
  }
  int64_t soft(char letter) const { return find(letter).value_or(ResourceLimit()).soft; }
  void set(char letter, ResourceLimit limit) {
    Table& limits = table.edit();
    limits[letter] = limit;
    owe(price::kAllocation * std::ssize(limits));
  }

  Cow<Table> table;
};

// What has been set, or else what a sandbox starts with.
ResourceLimit limit_of(const Process& process, char letter);
// As setrlimit. It fails with NoDevice where the sandbox could not keep the limit (L-SHELL-003).
Errno set_limit(Process& process, char letter, ResourceLimit wanted);
// At the end of a turn: the limits on time and memory.
void enforce_limits(Process& process);
// Has `write` write as many of `size` bytes at `offset` as the running process may. If that is not all, it gets XFSZ.
Errno write_within_limit(const Scheduler& scheduler, uint64_t offset, uint64_t size,
                         FunctionRef<Errno(uint64_t)> write);

}  // namespace fuelsh
