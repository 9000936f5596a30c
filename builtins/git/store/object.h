// An object is a type and some bytes, and its id is the SHA-1 of "TYPE SIZE\0" and those bytes.
//
// A blob is a file's contents. A tree lists a folder: a mode, a name and an id for each entry. A commit names a tree
// and its parents, and a tag names any object. So equal ids mean equal contents all the way down, and most commands are
// fast because they never open what two sides share.
#pragma once

#include <array>

#include "builtins/git/base/text.h"
#include "runtime/base/bytes.h"

namespace fuelsh::git {

// All zeros stands for no object.
struct Id {
  static constexpr size_t kSize = 20;
  static constexpr size_t kHexSize = 40;

  static Id from_raw(View raw) {
    Id id;
    raw.copy(id.bytes.data(), kSize);
    return id;
  }
  static std::optional<Id> from_hex(View text);
  View raw() const { return {bytes.data(), kSize}; }
  String hex() const;
  explicit operator bool() const { return *this != Id(); }
  bool operator==(const Id& other) const { return raw() == other.raw(); }

  std::array<char, kSize> bytes{};
};

// Numbered as in a pack.
enum class Type : uint8_t { None, Commit, Tree, Blob, Tag };
View name_of(Type type);
Type type_named(View name);

struct Object {
  Type type = Type::None;
  Bytes data;

  explicit operator bool() const { return type != Type::None; }
};

inline constexpr uint32_t kKindBits = 0170000;
inline constexpr uint32_t kFolderMode = 040000;
inline constexpr uint32_t kFileMode = 0100644;
inline constexpr uint32_t kProgramMode = 0100755;
inline constexpr uint32_t kLinkMode = 0120000;
inline constexpr uint32_t kSubmoduleMode = 0160000;

inline bool same_kind(uint32_t a, uint32_t b) { return ((a ^ b) & kKindBits) == 0; }
inline bool is_file_mode(uint32_t mode) { return same_kind(mode, kFileMode); }
uint32_t canonical_mode(uint32_t mode);

// What a path holds in a tree, the index or the working tree. With no mode, it holds nothing.
struct Version {
  uint32_t mode = 0;
  Id id;

  explicit operator bool() const { return mode != 0; }
  bool operator==(const Version&) const = default;
  bool is_folder() const { return mode == kFolderMode; }
  Type type() const { return is_folder() ? Type::Tree : mode == kSubmoduleMode ? Type::Commit : Type::Blob; }
};

bool is_hex(View text);
Id sha1_of(View head, View rest = {});
String header_of(Type type, size_t size);
inline Id id_of(Type type, View data) { return sha1_of(header_of(type, data.size()), data); }

}  // namespace fuelsh::git
