// A file being patched: finding where each hunk fits, and building the result.
#pragma once

#include "builtins/diff/patch/parser.h"
#include "runtime/base/bytes.h"

namespace fuelsh::patch {

class Target {
 public:
  Target(std::string_view text, bool loose_blanks) : lines_(diff::split_lines(text)), loose_blanks_(loose_blanks) {}

  // The most fuzz that can help.
  static Index context_of(const Hunk& hunk);
  // The nearest line at which the hunk fits, overlooking `fuzz` lines of context at each end; 0 if there is none.
  Index locate(const Hunk& hunk, Index fuzz) const;
  void apply(const Hunk& hunk, Index where);
  bool line_endings_differ(const Hunk& hunk) const;
  Bytes finish();

  Index drift = 0;   // how far the last hunk was from where it said
  Index growth = 0;  // lines added so far, less those removed

 private:
  bool fits(std::span<const std::string_view> wanted, Index where, Index skip_head, Index skip_tail) const;
  void copy_through(Index line);
  void write(std::string_view line);

  Lines lines_;
  bool loose_blanks_;
  Index copied_ = 0;
  Bytes result_;
};

// The hunk as a .rej file holds it, `shift` lines further on.
void append_reject(const Hunk& hunk, Format format, Index shift, String& out);

}  // namespace fuelsh::patch
