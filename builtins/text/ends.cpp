#include "builtins/text/ends.h"

#include <algorithm>

#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

std::string_view shown_name(std::string_view path) { return path == "-" ? "standard input" : path; }

// Where the last `count` lines or bytes of `text` begin.
size_t start_of_last(std::string_view text, const Extent& extent) {
  if (extent.in_bytes || extent.count == 0) return text.size() - std::min<uint64_t>(text.size(), extent.count);
  uint64_t wanted = extent.count;
  // The last byte belongs to the last line, whether or not it is a delimiter.
  for (size_t end = text.empty() ? 0 : text.size() - 1; end > 0;) {
    const size_t begin = end - std::min<size_t>(end, 1024);
    const std::string_view part = text.substr(begin, end - begin);
    charge_bytes(part.size(), price::kScan);
    const size_t here = count_byte(part, extent.delimiter);
    if (here >= wanted) {
      uint64_t before = here - wanted + 1;
      return begin + pass_delimiters(part, extent.delimiter, before);
    }
    wanted -= here;
    end = begin;
  }
  return 0;
}

// In a regular file, reads ever larger parts of the end until one holds the extent.
std::optional<Bytes> last_by_seeking(Reader& input, const Extent& extent) {
  Stream* stream = input.stream();
  if (stream == nullptr || !stream->stat().is_regular()) return std::nullopt;
  const Result<uint64_t> start = stream->seek(0, Whence::Current);
  const uint64_t size = stream->stat().size;
  if (!start || *start >= size) return std::nullopt;
  for (uint64_t span = 8 << 10;; span *= 4) {
    span = std::min(span, size - *start);
    if (!stream->seek(static_cast<int64_t>(size - span), Whence::Start)) return std::nullopt;
    const Bytes end = input.all();
    const size_t from = start_of_last(end, extent);
    if (from > 0 || span == size - *start) return end.slice(from);
  }
}

}  // namespace

bool Extent::read(Process& process, std::string_view text, bool bytes, char other_end_sign) {
  in_bytes = bytes;
  from_other_end = text.starts_with(other_end_sign);
  if (text.starts_with('-')) text.remove_prefix(1);
  return read_size(process, text, bytes ? "invalid number of bytes" : "invalid number of lines", 0, count);
}

void HeaderPrinter::print(Writer& out, std::string_view path) {
  if (wanted_) out.print("{}==> {} <==\n", std::exchange(first_, false) ? "" : "\n", shown_name(path));
}

void check_reading(Process& process, const Reader& input, std::string_view path) {
  if (failed(input.error())) process.fail("error reading '{}': {}", shown_name(path), describe(input.error()));
}

void pass_first(Reader& input, const Extent& extent, Writer* out) {
  for (uint64_t left = extent.count; left > 0 && (out == nullptr || !failed(out->error()));) {
    Bytes chunk = input.chunk(extent.in_bytes ? std::min<uint64_t>(left, Stream::kChunk) : Stream::kChunk);
    if (chunk.empty()) return;
    if (extent.in_bytes) {
      left -= chunk.size();
    } else {
      const size_t used = pass_delimiters(chunk, extent.delimiter, left);
      charge_bytes(used, price::kCopy);
      if (used < chunk.size()) input.put_back(chunk.slice(used));
      chunk.remove_suffix(chunk.size() - used);
    }
    if (out != nullptr) out->write_through(chunk);
  }
}

Bytes keep_last(Reader& input, const Extent& extent, Writer* out) {
  if (out == nullptr) {
    if (std::optional<Bytes> last = last_by_seeking(input, extent)) return std::move(*last);
  }
  Bytes held;
  size_t kept = 0;
  for (bool more = true; more && (out == nullptr || !failed(out->error()));) {
    const Bytes chunk = input.chunk();
    more = !chunk.empty();
    if (held.empty()) held = chunk;
    else held.append(chunk);
    // Trimming only after doubling keeps the work linear however much is kept.
    if (more && held.size() < 2 * kept) continue;
    const size_t start = start_of_last(held, extent);
    if (out != nullptr) out->write_through(held.slice(0, start));
    held.remove_prefix(start);
    kept = held.size();
  }
  return held;
}

std::optional<Reader> open_apart_from_output(Process& process, std::string_view path) {
  std::optional<Reader> input = open_for_reading(process, path);
  if (!input || input->stream() == nullptr || process.descriptors[1] == nullptr) return input;
  const Stat stat = input->stream()->stat();
  if (!stat.is_regular() || stat.inode == 0 || stat.inode != process.descriptors[1]->stat().inode) return input;
  return Reader(stream_of(input->all()));
}

bool respell_extent(std::string_view word, std::string_view flags, Vector<String>& words) {
  const size_t digits_end = std::min(word.find_first_not_of("0123456789", 1), word.size());
  char unit = 'n';
  String scale;
  for (const char letter : word.substr(digits_end)) {
    charge(price::kItem);
    if (contains(flags, letter)) words.push_back({'-', letter});
    else if (!contains("cbkml", letter)) return false;
    else unit = letter == 'l' ? 'n' : 'c';
    if (contains("bkm", letter)) scale = letter;
  }
  const std::string_view count = digits_end > 1 ? word.substr(1, digits_end - 1) : "10";
  words.push_back(formatted("-{}{}{}{}", unit, word[0] == '+' ? "+" : "", count, scale));
  return true;
}

}  // namespace fuelsh
