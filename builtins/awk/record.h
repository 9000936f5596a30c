// $0 and its fields. They stay views into the input until one is assigned.
#pragma once

#include "builtins/awk/printf.h"
#include "builtins/awk/splitter.h"

namespace fuelsh::awk {

class Record {
 public:
  // `text` lies in `block`.
  void read(std::string_view text, const Bytes& block) {
    if (block_ != block.buffer()) block_ = block.buffer();
    start(text, static_cast<size_t>(block.view().data() + block.size() - text.data()));
  }

  // Borrows a long field's text: it lasts until the record changes.
  Cell field(size_t number) {
    if (edited_) [[unlikely]]
      return edited_field(number);
    if (number == 0) return Cell::borrow(splitter_.text());
    return Cell::borrow(splitter_.reach(number, separator_) ? splitter_.field(number - 1) : "");
  }
  // Whether a borrowed field is ASCII. Asked for each substr($0, i, 1), so the record remembers.
  bool is_ascii(const Cell& borrowed) {
    if (!ascii_known_) learn_if_ascii();
    return ascii_ || borrowed.is_ascii();
  }
  // A copy of a borrowed field, kept for the next time that it is asked for.
  const Cell& owned(const Cell& borrowed);
  double field_as_number(size_t number);
  size_t field_count() { return fields_.empty() ? splitter_.count_all(separator_) : fields_.size() - 1; }

  void set_field(size_t number, Cell value);
  void set_field_count(size_t count);
  // Each leaves the present record as the old setting would.
  void set_separator(Separator separator);
  void set_output(Cell separator, Cell number_format);
  const Separator& separator() const { return separator_; }

 private:
  void start(std::string_view text, size_t readable) {
    splitter_.start(text, readable);
    edited_ = stale_ = ascii_known_ = false;
    fields_.clear();
  }
  Cell edited_field(size_t number);
  void join();
  void learn_if_ascii();

  Splitter splitter_;
  Separator separator_;
  Ref<Buffer> block_;
  Cell assigned_;  // the value given to $0, if any
  Cell assigned_text_;
  Cell owned_;
  const char* owned_from_ = nullptr;
  bool ascii_known_ = false;  // nor, while it is false, is `owned_from_`
  bool ascii_ = false;
  bool edited_ = false;
  bool stale_ = false;   // $0 must be joined anew
  Vector<Cell> fields_;  // from 1, once one is assigned; a hole is a field that is still the splitter's
  TextBuilder joined_;
  Cell output_separator_{" "};
  Cell number_format_{"%.6g"};
};

}  // namespace fuelsh::awk
