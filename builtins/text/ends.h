// What head and tail share: finding where the last lines or bytes begin, and naming each file.
#pragma once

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

// Rewrites an old-style first argument (-5, -3c, +2) as options of today. Empty if it is no such thing.
Vector<String> modern_spelling(std::string_view word, std::string_view flags);

template <auto Run, const auto& Table, auto Respell>
constexpr Utility utility_with_old_form(std::string_view name, std::string_view summary) {
  Utility result = utility<Run, Table>(name, "[FILE]...", summary);
  result.run = [](const Utility& self, Process& process, Operands arguments) {
    const Vector<String> respelled = arguments.empty() ? Vector<String>() : Respell(arguments);
    Vector<std::string_view> words(respelled.begin(), respelled.end());
    if (!words.empty()) words.insert(words.end(), arguments.begin() + 1, arguments.end());
    return run_with_options<Run>(Table, self, process, words.empty() ? arguments : Operands(words));
  };
  return result;
}

}  // namespace fuelsh
