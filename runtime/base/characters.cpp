#include "runtime/base/characters.h"
#include "runtime/base/lanes.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

constexpr size_t kBlock = Buffer::kIndexedSize;
constexpr size_t kLookAhead = 3;  // the bytes that settle whether one starts a character

// For each of 16 bytes, how many more belong to the character that it starts. The rules are decode_multibyte's.
[[gnu::always_inline]] inline Lanes trailing_counts(const char* bytes) {
  const auto continues = [&](size_t ahead) { return (lanes_at(bytes + ahead) & 0xC0) == 0x80; };
  const Lanes first = lanes_at(bytes);
  const Lanes second = lanes_at(bytes + 1);
  const auto bad = ((first == 0xE0) & (second < 0xA0)) | ((first == 0xED) & (second >= 0xA0)) |
                   ((first == 0xF0) & (second < 0x90)) | ((first == 0xF4) & (second >= 0x90));
  const auto two = (first >= 0xC2) & (first < 0xE0);
  const auto three = (first >= 0xE0) & (first < 0xF0) & continues(2);
  const auto four = (first >= 0xF0) & (first <= 0xF4) & continues(2) & continues(3);
  return reinterpret_cast<Lanes>(continues(1) & ~bad & ((two & 1) | (three & 2) | (four & 3)));
}

size_t sum_of(Lanes lanes) {
  size_t sum = 0;
  for (size_t lane = 0; lane < kLaneCount; ++lane) sum += lanes[lane];
  return sum;
}

// The bytes, after their first, of the characters that start in [from, to), which is at most a block and its
// look-ahead.
size_t trailing_bytes(std::string_view text, size_t from, size_t to) {
  Lanes sums{};
  for (; from + kLaneCount <= to && from + kLaneCount + kLookAhead <= text.size(); from += kLaneCount)
    sums += trailing_counts(text.data() + from);
  size_t sum = sum_of(sums);
  for (; from < to; ++from) sum += decode_utf8(text.substr(from)).length - 1;
  return sum;
}

// Entry 0 says how many blocks are done, and entry N how many trailing bytes the first N have. Threads that share a
// frozen buffer may all fill it, with the same numbers. Its memory, a 64th of the buffer's, is not counted, since it
// must not matter who came first.
const uint64_t* index_of(Buffer& buffer, std::string_view text, size_t blocks) {
  uint64_t* index = __atomic_load_n(&buffer.index(), __ATOMIC_ACQUIRE);
  if (index == nullptr) {
    auto* made = static_cast<uint64_t*>(std::calloc(buffer.capacity / kBlock + 1, sizeof *index));  // lint: uncounted
    if (made == nullptr) trap(TrapKind::Memory);
    if (__atomic_compare_exchange_n(&buffer.index(), &index, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      index = made;
    else std::free(made);  // lint: uncounted
  }
  auto done = static_cast<size_t>(__atomic_load_n(index, __ATOMIC_ACQUIRE));
  if (done >= blocks) return index;
  for (uint64_t sum = done > 0 ? __atomic_load_n(index + done, __ATOMIC_RELAXED) : 0; done < blocks; ++done) {
    sum += trailing_bytes(text, done * kBlock, (done + 1) * kBlock);
    __atomic_store_n(index + done + 1, sum, __ATOMIC_RELAXED);
  }
  __atomic_store_n(index, done, __ATOMIC_RELEASE);
  return index;
}

}  // namespace

std::string_view Bookmarks::Bookmark::step_to(int64_t wanted) {
  const auto target = static_cast<uint64_t>(wanted);
  if (target >= count || (target != 0 && target - character > 1)) return {};
  const std::string_view whole = text.view();
  measure();
  charge(2 * price::kItem);
  const auto width_here = [&] { return decode_utf8({whole.data() + offset, whole.size() - offset}).length; };
  if (target != character || width == 0) {
    if (target == 0) offset = 0;
    else if (target > character) offset += width != 0 ? width : width_here();
    character = static_cast<size_t>(target);
    width = width_here();
  }
  return {whole.data() + offset, width};
}

void Characters::prepare(const Value& value, Bookmarks& bookmarks) {
  charge(price::kItem + current_meter->fuel_for(std::min(text_.size(), kBlock), price::kScan));
  if (text_.size() < kBlock + kLookAhead) {
    if (!bookmarks.marks[bookmarks.newest].text.identical(value)) bookmarks.newest ^= 1;
    Bookmarks::Bookmark& mark = bookmarks.marks[bookmarks.newest];
    if (!mark.text.identical(value)) mark = {value, count_wide()};
    bookmark_ = &mark;
    return;
  }
  // The index counts from the start of the buffer.
  Buffer& buffer = *value.bytes().buffer();
  const auto start = static_cast<size_t>(text_.data() - buffer.data());
  static_cast<std::string_view&>(text_) = {buffer.data(), start + text_.size()};
  blocks_ = (text_.size() - kLookAhead) / kBlock;
  index_ = index_of(buffer, text_, blocks_);
  skipped_ = count_up_to(start);
}

// One that straddles the block's start makes this too small by its bytes in the block, each of which then counts as
// one.
size_t Characters::characters_before(size_t block) const {
  return block == 0 ? 0 : block * kBlock - static_cast<size_t>(__atomic_load_n(index_ + block, __ATOMIC_RELAXED));
}

size_t Characters::count_up_to(size_t end) const {
  const size_t block = std::min(end / kBlock, blocks_);
  return characters_before(block) + (end - block * kBlock) - trailing_bytes(text_, block * kBlock, end);
}

size_t Characters::count_wide() const {
  return bookmark_ != nullptr ? bookmark_->count : count_up_to(text_.size()) - skipped_;
}

size_t Characters::offset_of(size_t character) const {
  // The block and then the 16 bytes are those that start well before it, so that no straddling character is in doubt.
  size_t block = 0;
  for (size_t last = blocks_; block < last;) {
    const size_t middle = last - (last - block) / 2;
    if (characters_before(middle) + kLookAhead <= character) block = middle;
    else last = middle - 1;
  }
  size_t at = block * kBlock;
  size_t left = character - characters_before(block);
  for (; left >= kLaneCount + kLookAhead && at + kLaneCount + kLookAhead <= text_.size(); at += kLaneCount)
    left -= kLaneCount - sum_of(trailing_counts(text_.data() + at));
  return at + skip_characters(text_.substr(at), left);
}

std::string_view Characters::wide_part(size_t first, size_t most) const {
  charge(2 * price::kItem);
  first += skipped_;
  size_t start = 0;
  if (bookmark_ != nullptr && first - bookmark_->character <= kLaneCount)
    start = bookmark_->offset + skip_characters(text_.substr(bookmark_->offset), first - bookmark_->character);
  else start = offset_of(first);
  if (bookmark_ != nullptr) {
    bookmark_->character = first;
    bookmark_->offset = start;
    bookmark_->width = 0;
  }
  const std::string_view rest = text_.substr(start);
  if (most >= rest.size()) return rest;
  return rest.substr(0, most <= kLaneCount ? skip_characters(rest, most) : offset_of(first + most) - start);
}

}  // namespace fuelsh
