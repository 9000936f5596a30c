#include "host/batch/text_input.h"

#include <poll.h>

#include <fuelsh/common.hpp>
#include <utility>

#include "host/batch/host_files.h"
#include "runtime/base/unicode.h"

namespace fuelsh {

using namespace std::string_view_literals;

bool TextInput::read(std::string& into) {
  if (ended_) return false;
  if (encoding_ == Encoding::Utf8) return !(ended_ = !read_more(fd_, into, name_));
  ended_ = !read_more(fd_, raw_, name_);
  if (encoding_ == Encoding::Unknown) {
    // Four bytes tell any two apart; but a co-process may send a shorter line, and wait for its answer.
    if (raw_.size() < 4 && !ended_ && !(raw_.size() > 1 && raw_.ends_with('\n'))) return true;
    detect_encoding();
  }
  if (encoding_ == Encoding::Utf8) into += std::exchange(raw_, {});
  else convert_utf16(into);
  return true;
}

bool TextInput::has_more_within(std::chrono::milliseconds time) const {
  pollfd watched{.fd = fd_, .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(time.count())) != 0;
}

void TextInput::detect_encoding() {
  constexpr std::pair<std::string_view, std::string_view> kRefused[] = {
      {"\x1F\x8B", "is compressed; pipe it through zcat"},
      {"\x28\xB5\x2F\xFD", "is compressed; pipe it through zstdcat"},
      {"PK\3\4", "is a zip archive; unpack it first"},
      {"\xFF\xFE\0\0"sv, "is UTF-32; save it as UTF-8"},
      {"\0\0"sv, "is UTF-32, or is not text; save it as UTF-8"},
  };
  for (const auto& [start, reason] : kRefused) {
    if (raw_.starts_with(start)) throw Error(name_ + " " + std::string(reason));
  }
  const bool marked = raw_.starts_with("\xFF\xFE") || raw_.starts_with("\xFE\xFF");
  if (raw_.size() > 1 && (marked ? raw_[0] == '\xFF' : raw_[1] == '\0')) encoding_ = Encoding::Utf16Little;
  else if (raw_.size() > 1 && (marked || raw_[0] == '\0')) encoding_ = Encoding::Utf16Big;
  else encoding_ = Encoding::Utf8;
  raw_.erase(0, marked ? 2 : raw_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Half a character becomes a byte that is not UTF-8, so that its job is refused rather than changed.
void TextInput::convert_utf16(std::string& into) {
  const size_t high_byte = encoding_ == Encoding::Utf16Little ? 1 : 0;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(raw_[at + high_byte]) * 256U + static_cast<uint8_t>(raw_[at + 1 - high_byte]);
  };
  const auto is_surrogate = [](char32_t code, char32_t first) { return code >= first && code < first + 0x400; };
  const Unmetered unmetered;
  String text;
  size_t at = 0;
  for (; at + 2 <= raw_.size(); at += 2) {
    char32_t code = unit(at);
    if (is_surrogate(code, 0xD800)) {
      if (at + 4 > raw_.size()) break;
      if (is_surrogate(unit(at + 2), 0xDC00)) code = 0x10000 + ((code - 0xD800) << 10) + (unit(at += 2) - 0xDC00);
    }
    if (is_surrogate(code, 0xD800) || is_surrogate(code, 0xDC00)) text += '\xFF';
    else append_utf8(text, code);
  }
  raw_.erase(0, at);
  if (ended_ && !raw_.empty()) text += '\xFF';
  into += text;
}

std::string read_text_file(const std::string& path, uint64_t longest) {
  const OwnedFile file(open_to_read(path));
  std::string script;
  for (TextInput input(file.fd, path); input.read(script);) {
    if (script.size() > longest) throw Error(path + " is too large (raise the limit with --max-script)");
  }
  return script;
}

}  // namespace fuelsh
