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
  char peek();
  bool take_null();
  std::string string();
  // As it is written.
  std::string_view number();
  bool boolean();
  void object(FunctionRef<void(const std::string& key)> member);
  void array(FunctionRef<void()> item);
  // Checks the next value and gives its text.
  std::string_view skip();
  void expect_end();

 private:
  [[noreturn]] void fail(std::string_view wanted) const;
  bool take(std::string_view token);
  void nested(char opener, char closer, FunctionRef<void()> each);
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
void append_json_base64(std::string& out, std::string_view bytes);
// `"name": "text"`, or `"name_base64": "..."` if the bytes are not UTF-8.
void append_json_bytes(std::string& out, std::string_view name, std::string_view bytes);
std::string decode_base64(std::string_view text);

}  // namespace fuelsh
