// Selecting lines and their context from a stream, for grep and rg. It searches whole blocks, not line by line.
#pragma once

#include "runtime/base/unicode.h"
#include "runtime/io/reader.h"
#include "runtime/regex/regex.h"

namespace fuelsh {

struct Selection {
  static constexpr int64_t kAll = INT64_MAX;

  bool invert = false;
  bool numbered = false;
  bool whole_input = false;  // one block, for matches that span lines
  char delimiter = '\n';
  int64_t before = 0;
  int64_t after = 0;
  int64_t most = kAll;
};

struct FoundLine {
  std::string_view text;  // without its delimiter
  int64_t number;         // only if the selection is `numbered`
  uint64_t offset;
  bool selected;   // or else context
  bool after_gap;  // it does not follow the last line shown
};

class LineSink {
 public:
  // Sees each block before it is searched, and may change it but for its size. False ends the search.
  virtual bool begin_block(Bytes& block, uint64_t offset) = 0;
  // False ends the search.
  virtual bool show(const FoundLine& line) = 0;
  // Offers selected lines all at once, with their delimiters. False has them shown one by one.
  virtual bool show_all(std::string_view /*lines*/) { return false; }

 protected:
  ~LineSink() = default;
};

// Gives the number of lines selected. After the `most`th, the rest of the input is left for the next reader.
int64_t search_lines(Reader& input, const Regex& regex, const Selection& selection, LineSink& sink);

// Where the first NUL lies in the `most` bytes that the input has at hand, which stay unread.
size_t peek_for_nul(Reader& input, size_t most = Stream::kChunk);
void turn_nuls_into_newlines(Bytes& block);
int64_t count_occurrences(std::string_view text, char byte);

// Calls `each` for every match in turn, the empty ones too, with `groups` filled in.
template <class F>
void for_each_match(const Regex& regex, std::string_view text, std::span<RegexSpan> groups, bool utf8, F&& each) {
  size_t last_end = kNowhere;
  for (size_t from = 0;
       from == 0 ? regex.search(text, 0, groups) : from <= text.size() && regex.search_onward(text, from, groups);) {
    const RegexSpan match = groups[0];
    if (match.end != last_end) each(match);
    last_end = match.end;
    if (match.end > match.begin && match.end > from) from = match.end;
    else from = match.end + (match.end < text.size() ? decode_character(text.substr(match.end), utf8).length : 1);
  }
}

}  // namespace fuelsh
