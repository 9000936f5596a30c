// The JSON of job and result lines. The reader is pulled by its caller, so no tree is built.
#pragma once

#include <fuelsh/fuelsh.hpp>

#include "runtime/base/function_ref.h"

namespace fuelsh {

// Each method throws Error, naming the column, if the text is not what was asked for.
class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : text_(text) {}

  // The first character of the next value.
  char peek() {
    at_ += static_cast<size_t>(at_ < text_.size() && text_[at_] == ' ');
    return at_ < text_.size() && text_[at_] > ' ' ? text_[at_] : peek_past_space();
  }
  bool take_null();
  std::string string();
  // The same, with no copy unless it has escapes, and then in `storage`.
  std::string_view string(std::string& storage);
  // As it is written.
  std::string_view number();
  bool boolean();
  void object(FunctionRef<void(const std::string& key)> member);
  void array(FunctionRef<void()> item);
  // What those two are made of: `for (bool more = open('{'); more; more = has_next('}'))`, with `key` and a value.
  bool open(char opener);
  bool has_next(char closer);
  std::string_view key(std::string& storage);
  // Checks the next value and gives its text.
  std::string_view skip();
  void expect_end();

 private:
  [[noreturn]] void fail(std::string_view wanted) const;
  char peek_past_space();
  bool take(char mark) { return peek() == mark && ++at_ > 0; }
  bool take(std::string_view token);
  void unescape(size_t special, std::string& out);
  char* unicode_escape(char* out);
  uint32_t code_unit();

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
};

// What the text takes between its quotes, once it is escaped.
size_t json_size(std::string_view text);
// How many of its bytes fit in that room, without cutting a character.
size_t json_prefix(std::string_view text, size_t room);

// Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);
void append_valid_json_string(std::string& out, std::string_view utf8);
void append_json_base64(std::string& out, std::string_view bytes);
// `"name": "text"`, or `"name_base64": "..."` if the bytes are not UTF-8.
void append_json_bytes(std::string& out, std::string_view name, std::string_view bytes);
std::string decode_base64(std::string_view text);

}  // namespace fuelsh
