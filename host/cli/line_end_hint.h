// Tells the user when a script's line ends are the likely cause of what it did.
#pragma once

#include <fuelsh/sandbox.hpp>

namespace fuelsh::cli {

class LineEndHint {
 public:
  LineEndHint(std::string_view script, const RunOptions& options);

  // The shell gives the hint itself with some of its errors, and once is enough.
  void see_output(std::string_view bytes);
  // A line for standard error, or nothing.
  std::string after(const Outcome& outcome) const;

 private:
  std::string name_;
  std::string_view hint_;
  bool saved_that_way_ = false;
};

}  // namespace fuelsh::cli
