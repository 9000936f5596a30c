#include "builtins/git/diff/binary.h"

#include "builtins/git/store/packing.h"

namespace fuelsh::git {
namespace {

// RFC 1924's. The letters that give a line's length, 1 to 52, are a part of it.
constexpr View kBase85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
constexpr View kLengths = kBase85.substr(10, 52);

}  // namespace

String binary_literal(View contents) {
  const String stream = deflated(contents);
  charge_bytes(stream.size(), price::kHeavy);
  String text = formatted("literal {}\n", contents.size());
  for (size_t start = 0; start < stream.size(); start += kLengths.size()) {
    const View piece = View(stream).substr(start, kLengths.size());
    text += kLengths[piece.size() - 1];
    for (size_t at = 0; at < piece.size(); at += 4) {
      const uint32_t word = big_endian(piece, at);
      for (uint32_t unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) text += kBase85[word / unit % 85];
    }
    text += '\n';
  }
  return text += '\n';
}

std::optional<Bytes> decode_binary_lines(std::span<const View> lines, uint64_t size) {
  String stream;
  for (View line : lines) {
    charge_bytes(2 * line.size(), price::kHeavy);
    take_suffix(line, "\n");
    const size_t length = line.empty() ? 0 : kLengths.find(line[0]) + 1;
    if (length == 0 || line.size() != 1 + (length + 3) / 4 * 5) return std::nullopt;
    const size_t end = stream.size() + length;
    uint32_t word = 0;
    for (size_t at = 1; at < line.size(); ++at) {
      const size_t digit = kBase85.find(line[at]);
      if (digit == kNowhere) return std::nullopt;
      word = word * 85 + static_cast<uint32_t>(digit);
      if (at % 5 == 0) append_big_endian(stream, std::exchange(word, 0));
    }
    stream.resize(end);
  }
  View rest = stream;
  const auto more = [&] { return std::exchange(rest, {}); };
  return Inflation(more).finish(size);
}

}  // namespace fuelsh::git
