// A host folder, as the file system sees it. The back end that makes system calls lives in host/.
#pragma once

#include <memory>

#include "runtime/base/function_ref.h"
#include "runtime/base/memory.h"
#include "runtime/base/result.h"
#include "runtime/vfs/stat.h"

namespace fuelsh {

enum class MountMode : uint8_t { ReadOnly, Overlay };

class HostFile {
 public:
  virtual ~HostFile() = default;
  virtual Result<size_t> read_at(uint64_t offset, char* into, size_t count) = 0;
};

// Paths are relative to the mounted folder; "." is the folder itself. Threads share a Mount.
class Mount {
 public:
  using Visitor = FunctionRef<void(std::string_view name, const Stat& stat, std::string_view link_target)>;

  explicit Mount(MountMode how) : mode(how) {}
  virtual ~Mount() = default;

  // In name order.
  virtual Errno list(std::string_view path, Visitor visit) const = 0;
  virtual Result<std::unique_ptr<HostFile>> open(std::string_view path) const = 0;

  const MountMode mode;
};

}  // namespace fuelsh
