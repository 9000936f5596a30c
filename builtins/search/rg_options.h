// What rg's command line asks for.
#pragma once

#include "builtins/search/line_search.h"
#include "builtins/search/pattern_list.h"

namespace fuelsh {

struct RgOptions : Selection {
  using Text = std::optional<std::string_view>;
  enum class Mode : uint8_t { Lines, Count, CountMatches, FilesWith, FilesWithout };
  enum class Case : uint8_t { Sensitive, Insensitive, Smart };
  enum class Order : uint8_t { Path, Modified, Accessed };
  struct Choice {
    std::string_view text;
    bool flag;
  };

  // Matching.
  PatternList patterns;
  Case letter_case = Case::Sensitive;
  bool fixed = false;
  bool whole_word = false;
  bool whole_line = false;
  bool dot_all = false;
  bool crlf = false;
  bool unicode = true;
  bool pcre2 = false;
  bool as_text = false;
  bool binary = false;
  bool decompress = false;

  // Files.
  Vector<Choice> globs;  // the flag ignores case
  Vector<Choice> types;  // the flag selects
  Vector<std::string_view> added_types;
  Vector<std::string_view> cleared_types;
  Vector<std::string_view> ignore_files;
  int64_t deepest = kAll;
  int64_t largest_file = kAll;
  int unrestricted = 0;
  Order order = Order::Path;
  bool reverse = false;
  bool hidden = false;
  bool follow = false;
  bool no_ignore = false;
  bool no_ignore_dot = false;
  bool no_ignore_vcs = false;
  bool no_ignore_exclude = false;
  bool no_ignore_parent = false;
  bool no_ignore_files = false;
  bool no_require_git = false;
  bool globs_ignore_case = false;
  bool ignore_files_ignore_case = false;

  // Output.
  Mode mode = Mode::Lines;
  std::optional<bool> with_names;
  std::optional<bool> with_numbers;
  Text replacement;
  Text context_separator = "--";
  Text match_field_separator = ":";
  Text context_field_separator = "-";
  int64_t widest = 0;
  bool json = false;
  bool stats = false;
  bool quiet = false;
  bool only_matching = false;
  bool columns = false;
  bool byte_offsets = false;
  bool vimgrep = false;
  bool heading = false;
  bool colour = false;
  bool nul_after_name = false;
  bool trim = false;
  bool passthru = false;
  bool include_zero = false;
  bool line_buffered = false;
  bool no_messages = false;
  bool list_files = false;
  bool list_types = false;
  bool help = false;
  bool version = false;
};

}  // namespace fuelsh
