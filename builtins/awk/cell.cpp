#include "builtins/awk/cell.h"

#include <algorithm>
#include <cmath>

#include "builtins/awk/array.h"
#include "builtins/awk/number.h"
#include "builtins/awk/printf.h"
#include "runtime/base/change_case.h"
#include "runtime/base/copy_text.h"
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
  if (size <= kShortCapacity) {
    char joined[kShortCapacity];
    old.copy(joined, old.size());
    more.copy(joined + old.size(), more.size());
    return Cell(std::string_view(joined, size));
  }
  const char* const end = old.data() + old.size();
  const bool in_place = counted() && buffer()->can_append(end, more.size()) && (!is_part() || size <= kLongestPart);
  charge_bytes(in_place ? more.size() : size, price::kCopy);
  if (in_place) {
    buffer()->used += more.copy(buffer()->data() + buffer()->used, more.size());
    if (is_part()) return part_of(Ref(buffer()), Tag(tag()), part_offset(), size);
    return {kLong, reinterpret_cast<uintptr_t>(Ref(buffer()).leak()), size};
  }
  const bool growing = counted() && buffer()->data() + buffer()->used == end;
  Ref<Buffer> target = Buffer::with_capacity(growing ? size + size / 2 + 2 * sizeof(Cell) : size);
  copy_text(copy_text(target->data(), old), more);
  target->used = size;
  return {kLong, reinterpret_cast<uintptr_t>(target.leak()), size};
}

Cell Cell::part_of(Ref<Buffer> buffer, Tag tag, size_t offset, size_t size) {
  return {tag, reinterpret_cast<uintptr_t>(buffer.leak()), uint64_t{offset} << kPartOffsetShift | size};
}

Cell Cell::preceded_by(std::string_view front) const {
  using Mark = uint32_t;
  const std::string_view old = view();
  const size_t size = front.size() + old.size();
  if (size > kLongestPart) return Cell(front).extended(old);
  const bool growing = tag() == kRoomyPart && load_word<Mark>(buffer()->data()) == part_offset();
  const bool in_place = growing && part_offset() >= sizeof(Mark) + front.size();
  charge_bytes(in_place ? front.size() : size, price::kCopy);
  // Some room is left at the end too, for s = "(" s ")".
  const size_t room = growing ? size / 2 : 4 * sizeof(Cell);
  const auto offset = static_cast<Mark>(in_place ? part_offset() - front.size() : sizeof(Mark) + room);
  const Ref<Buffer> target = in_place ? Ref(buffer()) : Buffer::with_capacity(offset + size + room / 2);
  if (!in_place) {
    std::memset(target->data(), 0, offset);
    target->used = offset + front.size() + old.copy(target->data() + offset + front.size(), old.size());
    target->ascii_prefix = offset;
  }
  if (!fuelsh::is_ascii(front)) target->ascii_prefix = std::min(target->ascii_prefix, offset);
  std::memcpy(target->data(), &offset, sizeof offset);
  copy_text(target->data() + offset, front);
  return part_of(target, kRoomyPart, offset, size);
}

// A smaller part is copied, so that it does not keep the rest alive.
Cell Cell::long_slice(std::string_view bytes) const {
  if (bytes.size() < buffer()->used / 2 || buffer()->used > kLongestPart) return Cell(bytes);
  owe(price::kItem);
  return part_of(Ref(buffer()), kPart, static_cast<size_t>(bytes.data() - buffer()->data()), bytes.size());
}

bool Cell::long_is_ascii() const {
  const std::string_view text = view();
  const auto ascii_from = [](const char* start, const char* end) {
    const size_t length = ascii_prefix_length({start, end});
    charge_bytes(length, price::kScan);
    return start + length;
  };
  const char* const end = text.data() + text.size();
  const char* stop = counted() ? buffer()->data() + buffer()->ascii_prefix : text.data();
  if (stop >= end) return true;
  stop = ascii_from(stop, end);
  if (counted())
    buffer()->ascii_prefix = static_cast<uint32_t>(std::min<uint64_t>(stop - buffer()->data(), UINT32_MAX));
  return (stop >= text.data() ? stop : ascii_from(text.data(), end)) == end;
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
  constexpr size_t kPiece = 256;
  char piece[room_to_change_case(kPiece)];
  const auto next_piece = [&] {
    return std::string_view(piece, change_case(text, std::min(text.size(), kPiece), upper, utf8, piece));
  };
  charge(price::kItem);
  Cell result(next_piece());
  while (!text.empty()) result = result.extended(next_piece());
  return result;
}

}  // namespace fuelsh::awk
