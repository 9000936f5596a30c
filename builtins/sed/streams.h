// Where sed's lines come from and go to: the files in turn, and their replacements under -i.
#pragma once

#include "builtins/sed/script.h"

namespace fuelsh::sed {

// A last line without its delimiter gets one only if more is written after it.
struct Output {
  Writer* writer = nullptr;
  char delimiter = '\n';
  bool owes_delimiter = false;

  Writer& settled() {
    if (std::exchange(owes_delimiter, false)) writer->put(delimiter);
    return *writer;
  }
  void line(std::string_view text, bool terminated) {
    settled().write(text);
    if (terminated) writer->put(delimiter);
    else owes_delimiter = true;
  }
};

class Streams {
 public:
  Streams(Process& process, const Settings& settings, Operands paths)
      : output{&process.out(), settings.delimiter}, process_(process), settings_(settings), paths_(paths) {}

  // The view lasts until the next call.
  bool read(std::string_view& line, bool& terminated) {
    if (rest_.empty() && !refill()) return false;
    const size_t end = rest_.find(settings_.delimiter);
    terminated = end != kNowhere;
    line = rest_.substr(0, end);
    rest_.remove_prefix(line.size() + (terminated ? 1 : 0));
    ++line_number;
    return true;
  }
  // Whether the line just read is the one that $ names.
  bool at_last_line() { return rest_.empty() && nothing_follows(); }
  // Completes the file being edited in place. Not to be called after an error, which leaves it as it was.
  void finish();

  Output output;
  uint64_t line_number = 0;
  String path;
  Status status = 0;

 private:
  bool refill();
  bool nothing_follows();
  bool open_next();
  bool follow_links();
  bool begin_replacement();
  void replace_file();
  bool give_up(std::string_view message);

  Process& process_;
  const Settings& settings_;
  Operands paths_;
  Reader reader_;
  String reader_path_;  // ahead of `path` once $ has looked into the next file
  Bytes block_;
  std::string_view rest_;
  Writer replacement_;
};

}  // namespace fuelsh::sed
