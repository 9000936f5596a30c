// Lines from standard input, with editing and history where it is a terminal and libedit is installed.
#pragma once

#include <memory>
#include <string>

namespace fuelsh::cli {

class LineEditor {
 public:
  enum class Answer : uint8_t { Line, Interrupted, End };

  LineEditor();
  ~LineEditor();

  // Appends the line, with its newline.
  Answer read(const char* prompt, std::string& into);
  void remember(const std::string& command);

 private:
  std::unique_ptr<class Libedit> libedit_;
};

}  // namespace fuelsh::cli
