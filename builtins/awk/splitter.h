// Finds the fields of a text, only as far as they are asked for.
#pragma once

#include "builtins/awk/cell.h"
#include "runtime/regex/regex.h"

namespace fuelsh::awk {

struct Separator {
  enum class Mode : uint8_t { Blanks, Byte, Characters, OneOf, RunOf, Regex, Contents, Widths };
  struct Column {
    size_t skip;
    size_t width;
  };

  // A pattern that is a plain list in brackets, as [,;] and [ \t]+ are, needs no regular expression.
  void simplify(std::string_view pattern);
  bool lists(char c) const { return (listed[static_cast<uint8_t>(c) / 64] >> (c & 63) & 1) != 0; }

  Mode mode = Mode::Blanks;
  char byte = ' ';
  char other_byte = ' ';  // a newline separates too when records are paragraphs
  bool utf8 = false;
  Ref<Regex> regex;
  Vector<Column> columns;
  uint64_t listed[4] = {};
};

class Splitter {
 public:
  // How far the scans would like to read past the end of a text.
  static constexpr size_t kWindow = 64;

  // `readable` bytes from the start of the text, which may be more than its size, are safe to load.
  void start(std::string_view text, size_t readable) {
    text_ = text;
    readable_ = readable;
    scanned_ = edge_count_ = 0;
    finished_ = text.empty();
  }
  // Whether there are at least `count` fields.
  bool reach(size_t count, const Separator& separator) {
    if (count > found() && !finished_) scan(count, separator);
    return count <= found();
  }
  size_t count_all(const Separator& separator) {
    reach(SIZE_MAX, separator);
    return found();
  }
  std::string_view text() const { return text_; }
  // From 0.
  std::string_view field(size_t index) const {
    return {text_.data() + edges_[2 * index], edges_[2 * index + 1] - edges_[2 * index]};
  }
  // What lies before a field, or after the last.
  std::string_view gap(size_t index) const {
    const size_t begin = index > 0 ? edges_[2 * index - 1] : 0;
    return text_.substr(begin, (index < found() ? edges_[2 * index] : text_.size()) - begin);
  }

 private:
  size_t found() const { return edge_count_ / 2; }
  void scan(size_t count, const Separator& separator);
  template <bool Blanks>
  void scan_bytes(size_t count, char byte, char other_byte);
  void scan_listed(size_t count, const Separator& separator);
  void scan_between_matches(size_t count, const Regex& regex, bool utf8);
  void scan_matches(const Regex& regex, bool utf8);
  void scan_columns(const Separator& separator);
  size_t character_size(size_t at, bool utf8) const;
  void make_room(size_t edges) {
    if (edges_.size() < edge_count_ + edges) edges_.resize(edge_count_ + edge_count_ / 2 + edges);
  }
  void add(size_t begin, size_t end);

  std::string_view text_;
  size_t readable_ = 0;
  size_t scanned_ = 0;
  size_t edge_count_ = 0;
  bool finished_ = true;
  Vector<size_t> edges_;  // where each field begins and ends
};

}  // namespace fuelsh::awk
