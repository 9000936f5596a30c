#include "host/cli/line_editor.h"

#include <dlfcn.h>
#include <histedit.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>

#include "host/cli/host_io.h"
#include "runtime/base/platform.h"

#define LIBEDIT(function) reinterpret_cast<decltype(&::function)>(dlsym(library_, #function))

namespace fuelsh::cli {

// Loaded only here: linking it would slow the start of every script.
class Libedit {
 public:
  explicit Libedit(void* library) : library_(library) {
    constexpr int kHistorySize = 1000;
    in_utf8([&] {
      editor_ = LIBEDIT(el_init)("fuelsh", stdin, stderr, stderr);
      history_ = LIBEDIT(history_init)();
      LIBEDIT(history)(history_, &event_, H_SETSIZE, kHistorySize);
      LIBEDIT(history)(history_, &event_, H_SETUNIQUE, 1);
      LIBEDIT(el_set)(editor_, EL_HIST, LIBEDIT(history), history_);
      LIBEDIT(el_set)(editor_, EL_EDITOR, "emacs");
      LIBEDIT(el_set)(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
      LIBEDIT(el_set)(editor_, EL_PROMPT, +[](EditLine* /*editor*/) { return prompt_; });
    });
  }
  ~Libedit() {
    LIBEDIT(el_end)(editor_);
    LIBEDIT(history_end)(history_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }
  Libedit(const Libedit&) = delete;
  Libedit& operator=(const Libedit&) = delete;

  LineEditor::Answer read(const char* prompt, std::string& into) {
    prompt_ = prompt;
    LineEditor::Answer answer = LineEditor::Answer::Line;
    in_utf8([&] {
      int size = 0;
      LIBEDIT(el_resize)(editor_);
      if (const char* line = LIBEDIT(el_gets)(editor_, &size)) into += line;
      else answer = size < 0 && errno == EINTR ? LineEditor::Answer::Interrupted : LineEditor::Answer::End;
    });
    return answer;
  }

  void remember(const std::string& command) {
    in_utf8([&] { LIBEDIT(history)(history_, &event_, H_ENTER, command.c_str()); });
  }

 private:
  // The sandbox is UTF-8 whatever the host's locale, and its code must never see any but "C".
  template <class Work>
  void in_utf8(Work work) {
    const locale_t outer = uselocale(utf8_);
    work();
    uselocale(outer);
  }

  static inline const char* prompt_ = "";
  void* library_;
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  EditLine* editor_ = nullptr;
  ::History* history_ = nullptr;
  HistEvent event_{};
};

LineEditor::LineEditor() {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return;
  if (void* library = platform::load(platform::Library::Edit)) libedit_ = std::make_unique<Libedit>(library);
}

LineEditor::~LineEditor() = default;

LineEditor::Answer LineEditor::read(const char* prompt, std::string& into) {
  if (libedit_) return libedit_->read(prompt, into);
  write_fully(STDERR_FILENO, prompt, "standard error");
  // A byte at a time, since what follows the line belongs to the command.
  for (char byte = 0; byte != '\n'; into += byte) {
    const ssize_t count = ::read(STDIN_FILENO, &byte, 1);
    if (count < 0 && errno == EINTR) return Answer::Interrupted;
    if (count <= 0) return Answer::End;
  }
  return Answer::Line;
}

void LineEditor::remember(const std::string& command) {
  const size_t last = command.find_last_not_of(" \t\n");
  if (libedit_ && last != std::string::npos) libedit_->remember(command.substr(0, last + 1));
}

}  // namespace fuelsh::cli
