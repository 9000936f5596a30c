// The members of one JSON object, each kept as its text, for a reader that wants them in its own order.
#pragma once

#include <map>

#include "host/api/json.h"
#include "runtime/base/text.h"

namespace fuelsh {

// Each method throws Error, naming the member, if that is missing or is not what was asked for.
class JsonFields {
 public:
  explicit JsonFields(JsonReader& reader) {
    reader.object([&](const std::string& key) {
      if (!texts_.emplace(key, reader.skip()).second) throw Error("\"" + key + "\" is there twice");
    });
  }

  // A null counts as missing.
  bool has(const std::string& key) const { return texts_.contains(key) && !(*this)[key].take_null(); }

  JsonReader operator[](const std::string& key) const {
    const auto found = texts_.find(key);
    if (found == texts_.end()) throw Error("\"" + key + "\" is missing");
    return JsonReader(found->second);
  }

  uint64_t count(const std::string& key) const {
    const std::optional<int64_t> number = parse_integer((*this)[key].skip());
    if (!number || *number < 0) throw Error("\"" + key + "\" is not a whole number");
    return static_cast<uint64_t>(*number);
  }

  std::string text(const std::string& key) const {
    JsonReader reader = (*this)[key];
    if (reader.peek() != '"') throw Error("\"" + key + "\" is not a string");
    return reader.string();
  }

  bool flag(const std::string& key, bool otherwise) const { return has(key) ? (*this)[key].boolean() : otherwise; }

 private:
  std::map<std::string, std::string_view> texts_;
};

}  // namespace fuelsh
