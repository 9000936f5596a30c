#include "builtins/awk/record.h"

#include "builtins/awk/number.h"

namespace fuelsh::awk {

double Record::field_as_number(size_t number) {
  if (edited_ || number == 0) return field(number).number();
  return splitter_.reach(number, separator_) ? leading_number(splitter_.field(number - 1)).value : 0;
}

Cell Record::edited_field(size_t number) {
  if (number == 0) {
    if (fields_.empty()) return assigned_;
    join();
    return Cell::borrow(joined_.view());
  }
  if (!fields_.empty() && number >= fields_.size()) return Cell::borrow("");
  if (!fields_.empty() && !fields_[number].is_hole()) return fields_[number];
  return Cell::borrow(splitter_.reach(number, separator_) ? splitter_.field(number - 1) : "");
}

void Record::learn_if_ascii() {
  ascii_ = fields_.empty() && Cell::borrow(splitter_.text()).is_ascii();
  ascii_known_ = true;
  owned_from_ = nullptr;
}

const Cell& Record::owned(const Cell& borrowed) {
  if (!ascii_known_) learn_if_ascii();
  const std::string_view text = borrowed.view();
  if (std::exchange(owned_from_, text.data()) != text.data() || owned_.view().size() != text.size()) owned_ = borrowed;
  return owned_;
}

void Record::join() {
  if (!std::exchange(stale_, false)) return;
  joined_.clear();
  const std::string_view separator = output_separator_.view();
  for (size_t number = 1; number < fields_.size(); ++number) {
    if (number > 1 && separator.size() == 1) joined_.put(separator[0]);
    else if (number > 1) joined_.append(separator);
    if (fields_[number].is_hole()) joined_.append(splitter_.field(number - 1));
    else joined_.append(TextOf(fields_[number], number_format_).cell());
  }
  charge(2 * static_cast<int64_t>(fields_.size()) + current_meter->fuel_for(joined_.view().size(), price::kCopy));
}

void Record::set_field_count(size_t count) {
  if (count >= current_meter->memory_room() + fields_.capacity()) trap(TrapKind::Memory);
  const size_t before = fields_.size();
  if (before == 0) {
    fields_.resize(splitter_.count_all(separator_) + 1);
    for (Cell& field : fields_) field = Cell::hole();
  }
  if (fields_.size() != count + 1) fields_.resize(count + 1, Cell(""));
  charge(price::kItem + static_cast<int64_t>(count - std::min(count, before)));
  edited_ = stale_ = true;
  ascii_known_ = false;
}

void Record::set_field(size_t number, Cell value) {
  if (number > 0) {
    set_field_count(std::max(number, field_count()));
    fields_[number] = std::move(value);
    return;
  }
  assigned_text_ = to_text(value, number_format_);
  assigned_ = std::move(value);
  start(assigned_text_.view(), assigned_text_.view().size());
  edited_ = true;
}

void Record::set_separator(Separator separator) {
  splitter_.count_all(separator_);
  separator_ = std::move(separator);
}

void Record::set_output(Cell separator, Cell number_format) {
  join();
  output_separator_ = std::move(separator);
  number_format_ = std::move(number_format);
}

}  // namespace fuelsh::awk
