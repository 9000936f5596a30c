#include "builtins/git/store/object.h"

#include <sha1.h>

namespace fuelsh::git {
namespace {

constexpr View kTypeNames[] = {"", "commit", "tree", "blob", "tag"};

}  // namespace

bool is_hex(View text) {
  charge_bytes(text.size(), price::kByteLoop);
  for (const char c : text) {
    if (hex_value(c) < 0) return false;
  }
  return true;
}

std::optional<Id> Id::from_hex(View text) {
  if (text.size() != kHexSize || !is_hex(text)) return std::nullopt;
  Id id;
  for (size_t at = 0; at < kSize; ++at)
    id.bytes[at] = static_cast<char>(hex_value(text[2 * at]) * 16 + hex_value(text[2 * at + 1]));
  return id;
}

String Id::hex() const {
  owe(2 * price::kAllocation);
  String text(kHexSize, '0');
  for (size_t at = 0; at < kHexSize; ++at) text[at] = "0123456789abcdef"[(bytes[at / 2] >> (at % 2 == 0 ? 4 : 0)) & 15];
  return text;
}

View name_of(Type type) { return kTypeNames[static_cast<size_t>(type)]; }

Type type_named(View name) {
  for (const Type type : {Type::Commit, Type::Tree, Type::Blob, Type::Tag}) {
    if (name_of(type) == name) return type;
  }
  return Type::None;
}

uint32_t canonical_mode(uint32_t mode) {
  if (is_file_mode(mode)) return (mode & 0100) != 0 ? kProgramMode : kFileMode;
  return same_kind(mode, kLinkMode) ? kLinkMode : same_kind(mode, kFolderMode) ? kFolderMode : kSubmoduleMode;
}

Id sha1_of(View head, View rest) {
  constexpr size_t kPiece = 64 << 10;
  SHA1_CTX context;
  SHA1Init(&context);
  charge_bytes(128, price::kHeavy);  // the last block
  for (const View part : {head, rest}) {
    for (size_t at = 0; at < part.size(); at += kPiece) {
      const View piece = part.substr(at, kPiece);
      charge_bytes(piece.size(), price::kHeavy);
      SHA1Update(&context, reinterpret_cast<const uint8_t*>(piece.data()), piece.size());
    }
  }
  Id id;
  SHA1Final(reinterpret_cast<uint8_t*>(id.bytes.data()), &context);
  return id;
}

String header_of(Type type, size_t size) { return formatted("{} {}", name_of(type), size) += '\0'; }

}  // namespace fuelsh::git
