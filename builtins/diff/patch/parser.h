// Reading unified, context and normal diffs, and git's headers, out of whatever text surrounds them.
#pragma once

#include <optional>
#include <span>

#include "builtins/diff/compare.h"
#include "runtime/base/arena.h"

namespace fuelsh::patch {

using diff::Index;
using diff::Lines;

struct HunkLine {
  char mark;  // ' ', '-' or '+'
  std::string_view text;
};

struct Hunk {
  Index first[2] = {};  // from 1; for an empty side, the line that follows
  Index count[2] = {};
  Vector<HunkLine> lines;
  std::string_view heading;

  void reverse();
};

enum class Format : uint8_t { None, Unified, Context, Normal };

struct FileName {
  String path;
  std::string_view stamp;  // with the blank before it
  bool absent = false;     // /dev/null, or dated 1970
};

struct FilePatch {
  Format format = Format::Unified;
  FileName names[2];
  String index_name;
  Vector<Hunk> hunks;
  std::span<const std::string_view> preamble;
  size_t first_line = 0;
  std::optional<uint32_t> modes[2];
  bool renames = false;
  bool copies = false;
  bool binary = false;
  bool had_returns = false;
  bool malformed = false;  // its last hunk is, and Parser::error says how
  size_t indent = 0;

  void reverse();
};

class Parser {
 public:
  Parser(std::string_view text, bool keep_returns) : lines_(diff::split_lines(text)), keep_returns_(keep_returns) {}

  // Nothing at the end. Normal diffs name no file, so they count only if the caller has one.
  std::optional<FilePatch> next(bool has_target);

  String error;

 private:
  std::string_view peek(size_t ahead = 0) const { return at_ + ahead < lines_.size() ? lines_[at_ + ahead] : ""; }
  Format hunk_ahead() const;
  bool git_header(std::string_view line, FilePatch& patch);
  void remove_indent();
  bool malformed();
  std::string_view take_text(size_t prefix);
  bool unified_hunk(Hunk& hunk);
  bool context_hunk(Hunk& hunk);
  bool normal_hunk(Hunk& hunk);

  Lines lines_;
  size_t at_ = 0;
  size_t indent_ = 0;  // what the lines before `indented_until_` have lost
  size_t indented_until_ = 0;
  bool keep_returns_;
  bool strip_returns_ = false;
  Arena arena_;
};

}  // namespace fuelsh::patch
