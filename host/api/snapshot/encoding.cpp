#include "host/api/snapshot/encoding.h"

namespace fuelsh::snapshot {
namespace {

enum Kind : uint8_t { kUnset, kInteger, kText, kSharedText, kIndexed, kAssociative, kEarlierContainer };

}  // namespace

void Encoder::append_number(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void Encoder::signed_number(int64_t value) {
  number(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
}

void Encoder::text(std::string_view bytes) {
  number(bytes.size());
  body_ += bytes;
}

void Encoder::bytes(const Bytes& part) {
  number(part.size());
  if (part.empty()) return;
  // Bytes with no buffer are constants, which few files share.
  const char* start = part.buffer() ? part.buffer()->data() : part.view().data();
  const size_t index =
      part.buffer() ? buffer_numbers_.try_emplace(part.buffer().get(), buffers_.size()).first->second : buffers_.size();
  if (index == buffers_.size()) buffers_.emplace_back();
  const auto offset = static_cast<size_t>(part.view().data() - start);
  buffers_[index] = {start, std::max(buffers_[index].size(), offset + part.size())};
  number(index);
  number(offset);
}

void Encoder::value(const Value& item) {
  if (item.is_unset()) {
    number(kUnset);
  } else if (item.is_integer()) {
    number(kInteger);
    signed_number(item.integer());
  } else if (item.tag() == Value::kLong) {
    number(kSharedText);
    bytes(item.bytes());
  } else if (item.is_scalar()) {
    number(kText);
    text(item.view());
  } else if (const uint64_t earlier = containers_.meet(&item.as<Container>()); earlier != 0) {
    number(kEarlierContainer);
    number(earlier - 1);
  } else if (item.tag() == Value::kAssoc) {
    assoc(item.as<Assoc>());
  } else {
    array(item.as<Array>());
  }
}

void Encoder::array(const Array& items) {
  number(kIndexed);
  number(items.size());
  uint64_t next = 0;
  items.for_each([&](int64_t index, const Value& item) {
    number(static_cast<uint64_t>(index) - std::exchange(next, static_cast<uint64_t>(index) + 1));
    value(item);
    return true;
  });
}

void Encoder::assoc(const Assoc& items) {
  number(kAssociative);
  number(static_cast<uint64_t>(std::countr_zero(items.bash_buckets)));
  number(items.size());
  for (const Assoc::Entry& entry : items.in_order_of_arrival()) {
    text(entry.key.view());
    value(entry.value);
  }
}

void Encoder::append_to(std::string& out) const {
  append_number(out, buffers_.size());
  for (const std::string_view buffer : buffers_) {
    append_number(out, buffer.size());
    out += buffer;
  }
  out += body_;
}

Decoder::Decoder(std::string_view data, int64_t fuel) : rest_(data), fuel_(fuel) {
  for (size_t left = count(); left > 0; --left) {
    const std::string_view contents = raw();
    buffers_.push_back({Bytes(contents), contents.find('\0')});
  }
}

void Decoder::expect(bool holds, const char* otherwise) {
  if (!holds) throw Error(std::string("the snapshot is damaged: ") + otherwise);
}

uint64_t Decoder::number(uint64_t most) {
  charge(price::kStep);
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    expect(!rest_.empty(), "it ends too soon");
    const auto byte = static_cast<uint8_t>(rest_[0]);
    rest_.remove_prefix(1);
    expect(shift < 63 || byte <= 1, "a number is too long");
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  expect(value <= most, "a number is out of range");
  return value;
}

int64_t Decoder::signed_number(int64_t least, int64_t most) {
  const uint64_t folded = number();
  const auto value = static_cast<int64_t>(folded >> 1 ^ (0 - (folded & 1)));
  expect(value >= least && value <= most, "a number is out of range");
  return value;
}

std::string_view Decoder::raw() {
  const size_t size = count();
  expect(size <= rest_.size(), "it ends too soon");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::string_view Decoder::text() {
  const std::string_view taken = raw();
  expect(!contains(taken, '\0'), "a string holds a NUL byte");
  return taken;
}

const Decoder::Shared& Decoder::buffer() {
  const uint64_t index = number();
  expect(index < buffers_.size(), "a buffer is missing");
  return buffers_[static_cast<size_t>(index)];
}

Bytes Decoder::bytes() {
  const uint64_t size = number();
  if (size == 0) return {};
  const Bytes& whole = buffer().bytes;
  expect(size <= whole.size(), "a file is longer than its buffer");
  return whole.slice(small(whole.size() - static_cast<size_t>(size)), static_cast<size_t>(size));
}

Value Decoder::scalar_of_kind(uint64_t kind) {
  if (kind == kInteger) return Value::of(signed_number());
  if (kind == kText) return Value(text());
  expect(kind == kSharedText, "a value is of the wrong kind");
  const uint64_t size = number();
  const Shared& shared = buffer();
  const size_t offset = small(Value::kLargestOffset);
  const size_t room = std::min(shared.bytes.size(), shared.first_nul);
  expect(offset <= room && size <= room - offset, "a string is longer than its buffer");
  const std::string_view text = shared.bytes.view().substr(offset, static_cast<size_t>(size));
  expect(offset == 0 || text.empty() || (text[0] & 0xC0) != 0x80, "a string starts within a character");
  return text.size() > Value::kInlineCapacity ? Value::sharing(shared.bytes.buffer(), text.size(), offset)
                                              : Value(text);
}

Value Decoder::scalar() { return scalar_of_kind(number()); }

Value Decoder::array() {
  const Ref<Array> items = make<Array>();
  for (size_t left = count(); left > 0; --left) {
    expect(items->end() <= INT64_MAX, "an index is out of range");
    const uint64_t index = items->end() + number(INT64_MAX - items->end());
    Value item = scalar();
    items->at(static_cast<int64_t>(index)) = std::move(item);
  }
  return array_value(items);
}

Value Decoder::assoc() {
  const Ref<Assoc> items = make<Assoc>(size_t{1} << number(30));
  for (size_t left = count(); left > 0; --left) {
    const std::string_view key = text();
    Value item = scalar();
    items->at(key) = std::move(item);
  }
  return {Value::kAssoc, items};
}

Value Decoder::value() {
  const uint64_t kind = number();
  if (kind == kUnset) return Value::unset();
  if (kind == kIndexed || kind == kAssociative) return containers_.emplace_back(kind == kIndexed ? array() : assoc());
  if (kind != kEarlierContainer) return scalar_of_kind(kind);
  const uint64_t index = number();
  expect(index < containers_.size(), "an array is missing");
  return containers_[static_cast<size_t>(index)];
}

}  // namespace fuelsh::snapshot
