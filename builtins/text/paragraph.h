// fmt's line breaking: the layout of least cost over the whole paragraph, weighed so as to match GNU's choices.
#pragma once

#include "runtime/io/writer.h"

namespace fuelsh {

struct LineWidths {
  int64_t goal;
  int64_t widest;
};

class Paragraph {
 public:
  Paragraph(Writer& out, LineWidths widths) : out_(out), widths_(widths) {}

  // `gap` is the width of the blanks that followed the word.
  void add(std::string_view text, int64_t gap, bool ends_line, bool uniform);
  // Prints the words, and starts afresh.
  void finish();
  void write_gap(int64_t from_column, int64_t to_column);

  std::string_view prefix;
  int64_t prefix_column = 0;
  int64_t first_indent = 0;
  int64_t other_indent = 0;
  bool use_tabs = false;

 private:
  struct Word {
    size_t offset;
    int64_t column;  // if the paragraph were one line
    int64_t size;
    int64_t gap;
    bool opens;  // with a bracket or a quote
    bool punctuated;
    bool stops;  // with . ? or !
    bool ends_sentence;
    // The best layout of the rest, if a line starts here.
    int64_t cost = 0;
    int64_t line_width = 0;
    int64_t raggedness = 0;  // what it costs to differ from the line before; nothing for the last
    size_t next_line = 0;
  };

  int64_t cost_from(size_t word) const { return word < words_.size() ? words_[word].cost : 0; }
  int64_t break_cost(size_t word) const;
  void plan();
  void print_until(size_t end);
  void print_settled_part();

  Writer& out_;
  LineWidths widths_;
  String text_;
  Vector<Word> words_;
  int64_t printed_width_ = 0;  // of the last line printed, within this paragraph
};

}  // namespace fuelsh
