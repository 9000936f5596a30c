// A result's `files` and `changes`.
#pragma once

#include <fuelsh/sandbox.hpp>

namespace fuelsh {

// Each call appends one member of a result. When the room runs out, it keeps what fitted and sets the trap.
class FileReports {
 public:
  // The job has `used` some of its output `limit` already.
  FileReports(Sandbox& sandbox, std::string_view cwd, uint64_t limit, uint64_t used)
      : sandbox_(sandbox), cwd_(cwd), limit_(limit), room_(limit - std::min(used, limit)) {}

  void append_files(std::string& out, const std::vector<std::string>& patterns);
  void append_changes(std::string& out, Sandbox& before);

  std::optional<Trap> trap;

 private:
  bool make_room(uint64_t bytes);

  Sandbox& sandbox_;
  std::string_view cwd_;
  uint64_t limit_;
  uint64_t room_;
};

}  // namespace fuelsh
