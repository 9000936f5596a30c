// A host folder, as the file system sees it. The back end that makes system calls lives in host/.
#pragma once

#include <memory>
#include <optional>

#include "runtime/base/function_ref.h"
#include "runtime/base/memory.h"
#include "runtime/base/result.h"
#include "runtime/vfs/stat.h"

namespace fuelsh {

enum class MountMode : uint8_t { ReadOnly, Overlay, ReadWrite };
enum class HostAccess : uint8_t { Read, Write, ReadAndWrite };

class HostFile {
 public:
  virtual ~HostFile() = default;
  virtual Result<size_t> read_at(uint64_t offset, char* into, size_t count) = 0;
  virtual Errno write_at(uint64_t offset, std::string_view bytes) = 0;
  virtual Errno resize(uint64_t size) = 0;
  virtual Result<uint64_t> size() = 0;
  // The whole file, if the mount holds it in memory for as long as it lives.
  virtual std::optional<std::string_view> lend() const { return std::nullopt; }
};

struct MountSurvey;

// Paths are relative to the mounted folder; "." is the folder itself. Threads share a Mount.
class Mount {
 public:
  using Visitor = FunctionRef<void(std::string_view name, const Stat& stat, std::string_view link_target)>;

  explicit Mount(MountMode how) : mode(how) {}
  virtual ~Mount() = default;

  // In name order.
  virtual Errno list(std::string_view path, Visitor visit) const = 0;
  virtual Result<std::unique_ptr<HostFile>> open(std::string_view path, HostAccess access) const = 0;
  virtual void survey(const MountSurvey& /*survey*/) const {}

  // Only for MountMode::ReadWrite. None of these follows a link.
  virtual Errno create(std::string_view path, FileType type, uint32_t permissions,
                       std::string_view link_target) const = 0;
  virtual Errno remove(std::string_view path, FileType type) const = 0;
  virtual Errno rename(std::string_view from, std::string_view to) const = 0;
  virtual Errno set_mode(std::string_view path, uint32_t permissions) const = 0;
  virtual Errno set_times(std::string_view path, std::optional<Nanoseconds> accessed,
                          std::optional<Nanoseconds> modified) const = 0;

  const MountMode mode;
};

// Comes between a tree and the reading of its mounts, while a run is recorded or replayed.
class MountWitness {
 public:
  virtual Errno list(const Mount& mount, std::string_view path, Mount::Visitor visit) = 0;
  virtual Result<std::unique_ptr<HostFile>> open(const Mount& mount, std::string_view path, HostAccess access) = 0;
  virtual void survey(const Mount& mount, const MountSurvey& survey) = 0;

 protected:
  ~MountWitness() = default;
};

}  // namespace fuelsh
