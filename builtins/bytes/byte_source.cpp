#include "builtins/bytes/byte_source.h"

#include <charconv>

#include "builtins/support/sizes.h"

namespace fuelsh {
namespace {

constexpr std::string_view kStandardInput[] = {"-"};

}  // namespace

ByteSource::ByteSource(Process& process, Operands paths)
    : process_(process), paths_(paths.empty() ? Operands(kStandardInput) : paths) {
  open_next();
}

bool ByteSource::open_next() {
  if (input_ && failed(input_->error())) process_.report(path_, input_->error());
  input_.reset();
  for (; !paths_.empty() && !input_; paths_ = paths_.subspan(1)) {
    path_ = paths_[0];
    if (Result<Reader> opened = process_.open_reader(path_)) input_ = std::move(*opened);
    else process_.report(path_, opened.error());
  }
  opened_any_ |= input_.has_value();
  return input_.has_value();
}

// Never reads ahead of the limit, so the next command finds the rest.
Bytes ByteSource::fetch(uint64_t most) {
  while (input_ && most > 0) {
    Bytes chunk = input_->chunk(std::min<uint64_t>(most, Stream::kChunk));
    if (!chunk.empty()) return chunk;
    open_next();
  }
  return {};
}

bool ByteSource::skip(uint64_t count) {
  while (count > 0) {
    const size_t skipped = fetch(count).size();
    if (skipped == 0) return false;
    count -= skipped;
    offset_ += skipped;
  }
  return true;
}

std::string_view ByteSource::take(size_t count) {
  while (buffer_.size() < count) {
    Bytes more = fetch(left_);
    if (more.empty()) break;
    left_ -= more.size();
    if (buffer_.empty()) buffer_ = std::move(more);
    else buffer_.append(more);
  }
  const std::string_view taken = buffer_.view().substr(0, count);
  buffer_.remove_prefix(taken.size());
  offset_ += taken.size();
  return taken;
}

std::optional<uint64_t> parse_byte_count(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), count,
                                            hex                     ? 16
                                            : text.starts_with('0') ? 8
                                                                    : 10);
  if (error != std::errc()) return std::nullopt;
  const std::string_view suffix(end, text.data() + text.size());
  const std::optional<uint64_t> unit = suffix.empty() ? 1 : is_digit(suffix[0]) ? std::nullopt : parse_size(suffix);
  if (!unit || __builtin_mul_overflow(count, *unit, &count)) return std::nullopt;
  return count;
}

std::string_view control_name(unsigned char byte) {
  static constexpr std::string_view kNames[] = {
      "nul", "soh", "stx", "etx", "eot", "enq", "ack", "bel", "bs", "ht",  "nl",  "vt", "ff", "cr", "so", "si", "dle",
      "dc1", "dc2", "dc3", "dc4", "nak", "syn", "etb", "can", "em", "sub", "esc", "fs", "gs", "rs", "us", "sp"};
  return byte <= ' ' ? kNames[byte] : byte == 0x7F ? "del" : "";
}

std::string_view c_escape(unsigned char byte) {
  if (byte == 0) return "\\0";
  return byte >= '\a' && byte <= '\r' ? std::string_view(R"(\a\b\t\n\v\f\r)").substr(size_t{2} * (byte - '\a'), 2) : "";
}

}  // namespace fuelsh
