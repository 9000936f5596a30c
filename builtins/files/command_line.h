// Building commands from file names, for xargs and find -exec.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh::files {

// How many bytes of words one command gets, each with its NUL.
inline constexpr size_t kCommandBytes = 128 << 10;

// Words in one buffer, so that adding one seldom allocates.
class CommandLine {
 public:
  void add(std::string_view word);
  // Adds `word` with `replacement` for each `placeholder` in it.
  void add_replacing(std::string_view word, std::string_view placeholder, std::string_view replacement);
  // Keeps only the first words.
  void shorten(size_t count);

  size_t count() const { return ends_.size(); }
  size_t bytes() const { return text_.size() + ends_.size(); }
  // Valid until the next change.
  Operands words();

 private:
  String text_;
  Vector<size_t> ends_;
  Vector<std::string_view> words_;
};

}  // namespace fuelsh::files
