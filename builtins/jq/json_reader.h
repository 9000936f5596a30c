// Reads JSON texts one after another, as input arrives, with jq's messages for bad ones.
#pragma once

#include "builtins/jq/json.h"
#include "runtime/io/reader.h"

namespace fuelsh::jq {

struct ReadMode {
  bool stream = false;         // give [path, leaf] events in place of whole values
  bool stream_errors = false;  // give an error as one more event
  bool sequence = false;       // RFC 7464: go on at the next record after an error
};

class JsonReader {
 public:
  JsonReader(Reader& source, ReadMode mode) : source_(&source), mode_(mode) {}
  explicit JsonReader(std::string_view text) : begin_(text.data()), at_(begin_), end_(begin_ + text.size()) {}

  // A value, a failure, or Json::nothing() at the end.
  Json next();
  // How many lines are used up, counting the one in which the last value ended.
  size_t lines_read();

 private:
  struct Level {
    size_t start;  // in values_
    bool object;
    size_t retired = 0;  // elements already given as events
  };
  using Problem = const char*;  // null if there is none

  bool refill();
  void count_lines();
  Problem read_value();
  Problem read_string();
  Problem read_escaped_string();
  Problem read_word();
  Problem open(bool object);
  Problem colon();
  Problem comma();
  Problem close(bool object);
  Problem accept(Json value);
  bool after_key() const { return levels_.back().object && (values_.size() - levels_.back().start - held_) % 2 == 1; }
  Json current_path() const;
  void retire(bool last);
  Json fail(Problem problem);
  void skip_to_record();

  Reader* source_ = nullptr;
  ReadMode mode_;
  Bytes buffer_;
  const char* begin_ = nullptr;  // lines are counted up to here
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  size_t line_ = 0;
  size_t column_ = 0;
  Vector<Level> levels_;
  Vector<Json> values_;
  Vector<Json> events_;
  String unescaped_;
  bool held_ = false;  // the last of values_ waits for a separator
  bool started_ = false;
  bool hit_end_ = false;
  bool broken_ = false;
};

// The one value of a text.
Json parse_json(std::string_view text);
// All its values, in an array.
Json parse_json_values(std::string_view text);
// Appends the inside of a string literal, or gives what is wrong with it.
const char* unescape_json(std::string_view text, String& out);

}  // namespace fuelsh::jq
