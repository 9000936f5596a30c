// The shell code that a run has met: its own script, the files that it has sourced and the scripts that it has started.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "host/profile/script_lines.h"

namespace fuelsh {

inline bool is_at_the_top(const Frame& frame) { return frame.unit.index_of(frame.pc) == 0; }
// By its text alone.
std::string absolute_path(std::string_view directory, std::string_view path);

class Sources {
 public:
  struct File {
    std::string path;  // in the sandbox; empty for the run's own script, which is the first
    ScriptLines lines;
  };

  Sources(const Scheduler& scheduler, std::string_view name, std::string_view script);

  // The file that a frame which is starting has its code from. There is none for an eval, a trap or `bash -c`.
  std::optional<size_t> file_of(const Frame& frame);
  const std::string& own_name() const { return own_name_; }
  size_t size() const { return files_.size(); }
  File& operator[](size_t index) { return files_[index]; }
  const File& operator[](size_t index) const { return files_[index]; }

 private:
  struct Found {
    BytecodePointer program;  // held, so that no other takes its address
    int line_base;
    std::string name;
    size_t file;
  };

  std::optional<size_t> search(const Frame& frame, std::string_view name);
  std::optional<size_t> add(std::string_view name, std::string_view text);

  const Scheduler& scheduler_;
  const std::string own_name_;
  std::deque<File> files_;
  size_t bytes_ = 0;
  std::map<std::string, std::vector<size_t>, std::less<>> by_name_;  // as BASH_SOURCE has it; the latest last
  std::unordered_map<const Bytecode*, Found> found_;
};

}  // namespace fuelsh
