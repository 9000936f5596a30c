// What head and tail share: finding where the last lines or bytes begin, and naming each file.
#pragma once

#include "builtins/support/old_forms.h"
#include "builtins/text/common.h"

namespace fuelsh {

// How much of an input is meant.
struct Extent {
  uint64_t count = 10;
  bool in_bytes = false;
  bool from_other_end = false;  // head -n -N, tail -n +N
  char delimiter = '\n';

  bool read(Process& process, std::string_view text, bool bytes, char other_end_sign);
};

enum class Headers : uint8_t { IfSeveral, Never, Always };

class HeaderPrinter {
 public:
  HeaderPrinter(Headers headers, size_t files)
      : wanted_(headers == Headers::Always || (headers == Headers::IfSeveral && files > 1)) {}
  void print(Writer& out, std::string_view path);

 private:
  bool wanted_;
  bool first_ = true;
};

void check_reading(Process& process, const Reader& input, std::string_view path);

// Reads exactly the extent's first part, and copies it to `out` unless that is null.
void pass_first(Reader& input, const Extent& extent, Writer* out);
// Reads to the end and gives the extent's last part. What came before goes to `out`, unless that is null.
Bytes keep_last(Reader& input, const Extent& extent, Writer* out);

// As open_for_reading. In `tail -n +2 f >> f` the input is what the file held at the start, or it would never end.
std::optional<Reader> open_apart_from_output(Process& process, std::string_view path);

// Rewrites an old-style first argument (-5, -3c, +2) as options of today. False if it is no such thing.
bool respell_extent(std::string_view word, std::string_view flags, Vector<String>& words);

}  // namespace fuelsh
