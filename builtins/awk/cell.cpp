#include "builtins/awk/cell.h"

#include <algorithm>
#include <cmath>

#include "builtins/awk/array.h"
#include "builtins/awk/number.h"
#include "builtins/awk/printf.h"
#include "runtime/base/unicode.h"

namespace fuelsh::awk {
namespace {

void require_scalar(const Cell& cell) {
  if (is_real_array(cell)) fatal(kArrayAsScalar);
}

int compare_ignoring_case(std::string_view left, std::string_view right) {
  const size_t common = std::min(left.size(), right.size());
  size_t at = 0;
  while (at < common && (left[at] & 0x80) == 0 && to_lower(left[at]) == to_lower(right[at])) ++at;
  charge(price::kStep + current_meter->fuel_for(at, price::kByteLoop));
  if (at == common) return int{left.size() > at} - int{right.size() > at};
  if (((left[at] | right[at]) & 0x80) == 0) return to_lower(left[at]) - to_lower(right[at]);
  return convert_case(left.substr(at), false, true).view().compare(convert_case(right.substr(at), false, true).view());
}

// The variable that holds it is changed for good, and so compares as text from now on.
const Cell& spell_index(const Cell& index) {
  return const_cast<Cell&>(index) = Cell(Decimal(static_cast<int64_t>(index.raw_number())).view());
}

}  // namespace

void fatal(std::string_view message) { throw Fatal{String(message)}; }
void lack(std::string_view feature) { throw Fatal{String(feature), true}; }

Cell Cell::regex(std::string_view pattern) {
  Cell cell;
  cell.fill_long(pattern, kRegex);
  return cell;
}

Cell Cell::new_array() {
  charge(3 * price::kAllocation);
  return {kArray, reinterpret_cast<uintptr_t>(make<Array>().leak())};
}

void Cell::fill_long(std::string_view text, int tag) {
  charge_bytes(text.size(), price::kCopy);
  Ref<Buffer> buffer = Buffer::with_capacity(text.size());
  buffer->used = text.copy(buffer->data(), text.size());
  low_ = reinterpret_cast<uintptr_t>(buffer.leak());
  high_ = static_cast<uint64_t>(tag) << kTagShift | text.size();
}

void Cell::release(uint64_t low, uint64_t high) {
  if (high >> kTagShift == kArray) {
    auto* array = reinterpret_cast<Array*>(low);
    if (array->drop()) Array::destroy(array);
  } else {
    auto* buffer = reinterpret_cast<Buffer*>(low);
    if (buffer->drop()) Buffer::destroy(buffer);
  }
}

Cell Cell::extended(std::string_view more) const {
  const std::string_view old = view();
  const size_t size = old.size() + more.size();
  if (size <= kShortCapacity) return Cell(String(old).append(more));
  const bool in_place = counted() && buffer()->can_append(old.data() + old.size(), more.size());
  charge_bytes(in_place ? more.size() : size, price::kCopy);
  const bool growing = counted() && buffer()->used == old.size();
  Ref<Buffer> target =
      in_place ? Ref(buffer()) : Buffer::with_capacity(growing ? size + size / 2 + 2 * sizeof(Cell) : size);
  if (!in_place) old.copy(target->data(), old.size());
  target->used = size;
  more.copy(target->data() + old.size(), more.size());
  return {kLong, reinterpret_cast<uintptr_t>(target.leak()), size};
}

bool Cell::long_is_ascii() const {
  const std::string_view text = view();
  const size_t known = counted() ? buffer()->ascii_prefix : 0;
  if (known >= text.size()) return true;
  const size_t more = ascii_prefix_length(text.substr(known));
  charge_bytes(more, price::kScan);
  if (counted()) buffer()->ascii_prefix = static_cast<uint32_t>(std::min<size_t>(known + more, UINT32_MAX));
  return known + more == text.size();
}

double Cell::parse() const {
  if (is_text()) return leading_number(view()).value;
  require_scalar(*this);
  return is_index() ? raw_number() : 0;
}

bool Cell::numeric(double& number) const {
  if (!is_text()) {
    if (is_index()) return spell_index(*this).numeric(number);
    number = this->number();
    return true;
  }
  if (!is_input()) return false;
  const ParsedNumber parsed = leading_number(view());
  number = parsed.value;
  return parsed.whole_text;
}

bool Cell::text_truth() const {
  double number = 0;
  return numeric(number) ? number != 0 : !view().empty();
}

Cell to_text(const Cell& cell, const Cell& format) {
  if (cell.is_text()) return cell;
  require_scalar(cell);
  owe(price::kItem);
  if (!cell.is_number()) return cell.is_index() ? spell_index(cell) : Cell("");
  int64_t whole = 0;
  if (to_exact_integer(cell.raw_number(), whole)) return Cell(Decimal(whole).view());
  return format_number(cell.raw_number(), format.view());
}

int compare_text(std::string_view left, std::string_view right, bool ignore_case) {
  if (ignore_case) return compare_ignoring_case(left, right);
  charge(price::kStep + current_meter->fuel_for(std::min(left.size(), right.size()), price::kCopy));
  return left.compare(right);
}

double compare(const Cell& left, const Cell& right, const Cell& format, bool ignore_case) {
  double first = 0;
  double second = 0;
  if (left.is_index() || right.is_index()) [[unlikely]] {
    const auto counts = [](const Cell& cell, double& number) {
      number = cell.raw_number();
      return cell.is_index() || (!cell.is_unset() && cell.numeric(number));
    };
    if (counts(left, first) && counts(right, second)) {
      for (const Cell* side : {&left, &right}) {
        if (side->is_index()) spell_index(*side);
      }
      return first - second;
    }
  }
  // The right is more often a string constant, which settles it without parsing.
  if (right.numeric(second) && left.numeric(first)) return first == second ? 0 : first - second;
  return compare_text(TextOf(left, format), TextOf(right, format), ignore_case);
}

Cell convert_case(std::string_view text, bool upper, bool utf8) {
  const bool bytewise = !utf8 || is_ascii(text);
  charge(price::kAllocation + current_meter->fuel_for(text.size(), bytewise ? price::kByteLoop : price::kHeavy));
  String result(bytewise ? text : "");
  if (bytewise) {
    for (char& c : result) c = upper ? to_upper(c) : to_lower(c);
    return Cell(result);
  }
  while (!text.empty()) {
    const Character next = decode_utf8(text);
    append_utf8(result, upper ? upper_case(next.code) : lower_case(next.code));
    text.remove_prefix(next.length);
  }
  return Cell(result);
}

}  // namespace fuelsh::awk
