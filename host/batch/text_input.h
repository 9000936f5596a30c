// A file's text as UTF-8, however it was saved.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace fuelsh {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Reads UTF-8, or UTF-16 in either order, with or without a byte-order mark, which it drops.
class TextInput {
 public:
  TextInput(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}

  // Appends what one read gives; false at the end. Throws Error for a file that is plainly not text.
  bool read(std::string& into);
  // For a file that has been put back at its start.
  void restart() { *this = TextInput(fd_, name_); }
  // Whether `read` would return in that time.
  bool has_more_within(std::chrono::milliseconds time) const;

 private:
  enum class Encoding : uint8_t { Unknown, Utf8, Utf16Little, Utf16Big };

  void detect_encoding();
  void convert_utf16(std::string& into);

  int fd_;
  std::string name_;
  Encoding encoding_ = Encoding::Unknown;
  std::string raw_;
  bool ended_ = false;
};

// The whole of a script. Throws Error if it has more than `longest` bytes.
std::string read_text_file(const std::string& path, uint64_t longest);

}  // namespace fuelsh
