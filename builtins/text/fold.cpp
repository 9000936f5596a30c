#include <algorithm>

#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct FoldOptions {
  bool bytes = false;
  bool at_blanks = false;
  uint64_t width = 80;
};

bool set_fold_width(FoldOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid number of columns", 1, options.width);
}

constexpr Option<FoldOptions> kFoldOptions[] = {
    {'w', "width", set_fold_width, "N", "break at N columns, not 80"},
    {'#', "", set_fold_width, "the same as -w NUMBER"},
    {'b', "bytes", &FoldOptions::bytes, "count bytes, not columns"},
    {'s', "spaces", &FoldOptions::at_blanks, "break after a blank where there is one"},
};

class Folder {
 public:
  Folder(const FoldOptions& options, Writer& out) : options_(options), out_(out) {}

  void take(std::string_view text) {
    while (!text.empty()) {
      const std::string_view room = text.substr(0, options_.width - std::min(column_, options_.width));
      const std::string_view plain(
          room.begin(), std::find_if(room.begin(), room.end(), [](char c) { return c >= '\b' && c <= '\r'; }));
      if (const size_t blank = options_.at_blanks ? plain.rfind(' ') : kNowhere; blank != kNowhere)
        after_blank_ = line_.size() + blank + 1;
      line_ += plain;
      column_ += plain.size();
      text.remove_prefix(plain.size());
      if (text.empty()) return;
      take_byte(text[0]);
      text.remove_prefix(1);
    }
  }
  void finish() { out_.write(line_); }

 private:
  void take_byte(char c) {
    charge(price::kItem);
    if (c == '\n') return break_after(line_.size());
    while (advanced(c) > options_.width && !line_.empty()) break_after(after_blank_ > 0 ? after_blank_ : line_.size());
    column_ = advanced(c);
    line_ += c;
    if (options_.at_blanks && is_blank(c)) after_blank_ = line_.size();
  }

  uint64_t advanced(char c) const {
    if (c > '\r' || options_.bytes) return column_ + 1;
    if (c == '\b') return column_ - (column_ > 0 ? 1 : 0);
    return c == '\r' ? 0 : c == '\t' ? column_ + 8 - column_ % 8 : column_ + 1;
  }

  void break_after(size_t size) {
    charge(price::kItem);
    out_.line({line_.data(), size});
    line_.erase(0, size);
    column_ = after_blank_ = 0;
    for (const char c : line_) column_ = advanced(c);
  }

  const FoldOptions& options_;
  Writer& out_;
  String line_;
  uint64_t column_ = 0;
  size_t after_blank_ = 0;
};

Status run_fold(Process& process, const FoldOptions& options, Operands paths) {
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    Folder folder(options, process.out());
    for_each_chunk(process, input, price::kByteLoop, [&](std::string_view chunk) { folder.take(chunk); });
    folder.finish();
  });
  return process.status();
}

}  // namespace

extern constexpr Utility kFold = utility<run_fold, kFoldOptions>("fold", "[FILE]...", "break long lines");

}  // namespace fuelsh
