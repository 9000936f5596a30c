// The texts of a program: those of the command line, and the files that they include. Lines are numbered on through
// all of them, so that one number finds both a text and a line in it.
#pragma once

#include <memory>

#include "runtime/process/process.h"

namespace fuelsh::awk {

struct Source : Allocated {
  String name;
  Bytes contents;  // of a file
  std::string_view text;
  uint32_t first_line = 1;
  InodeNumber inode = 0;
  bool is_library = false;
};

class Sources {
 public:
  // With no process, no file can be read.
  explicit Sources(Process* process) : process_(process) {}

  // The text must outlive this.
  void add_text(std::string_view text);
  // These two search AWKPATH, and may throw Fatal. A library that is here already, or is built in, gives null.
  Errno add_file(std::string_view name);
  Result<const Source*> include(std::string_view name);

  // "cmd. line:3" or "report.awk:3".
  String locate(uint32_t line) const;
  const Source& holding(uint32_t line) const;

  Vector<const Source*> given;          // to be parsed, in order
  Vector<std::string_view> extensions;  // of -l
  bool in_place = false;                // the library inplace is included

 private:
  Result<Reader> open(std::string_view name) const;
  Result<const Source*> read(std::string_view name, bool as_library);
  Source& add(std::string_view name, std::string_view text);

  Process* process_;
  Vector<std::unique_ptr<Source>> all_;
  uint32_t next_line_ = 1;
};

}  // namespace fuelsh::awk
