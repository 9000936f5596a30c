// The tar format: ustar, GNU and pax, and for reading also v7.
#pragma once

#include <compare>

#include "builtins/support/calendar.h"
#include "runtime/io/reader.h"
#include "runtime/io/writer.h"

namespace fuelsh {

inline constexpr size_t kTarBlock = 512;

enum class TarFormat : uint8_t { Gnu, Ustar, Pax };

struct TarMember {
  // The format's own letters. Any other is a regular file.
  enum Type : char {
    kRegular = '0',
    kHardLink = '1',
    kSymlink = '2',
    kCharacterDevice = '3',
    kBlockDevice = '4',
    kDirectory = '5',
    kFifo = '6',
    kSparse = 'S'
  };

  char type = kRegular;
  String name;
  String link;
  String owner_name;
  String group_name;
  uint32_t mode = 0;
  int64_t owner = 0;
  int64_t group = 0;
  int64_t size = 0;
  Moment modified;
  bool has_exact_time = false;  // only pax keeps fractions of a second

  FileType file_type() const;
  // How a file's time compares with the member's, as finely as the member's was stored.
  std::strong_ordering compare_time(Moment file) const;
};

// ".25" for a quarter of a second; empty for none.
String second_fraction(int32_t nanoseconds);

bool is_tar_header(std::string_view block);

class TarReader {
 public:
  enum class Damage : uint8_t { None, NotTar, BadHeader, Truncated };

  TarReader(Reader& input, bool reads_past_zeros) : input_(input), reads_past_zeros_(reads_past_zeros) {}

  // Passes over what is left of the last member. False at the end, or at damage.
  bool next(TarMember& member);
  // The next part of the member's data; empty at its end.
  Bytes data();
  Damage damage() const { return damage_; }
  // Where the member starts, with its long names; after the last, where the archive ends.
  uint64_t member_offset() const { return member_offset_; }

 private:
  Bytes take(size_t count);
  String take_text(int64_t size);
  bool stop(Damage damage);

  Reader& input_;
  bool reads_past_zeros_;
  uint64_t offset_ = 0;
  uint64_t member_offset_ = 0;
  uint64_t left_ = 0;
  Damage damage_ = Damage::None;
};

class TarWriter {
 public:
  // `offset` is how much of the archive there is already.
  TarWriter(Writer& out, TarFormat format, uint64_t offset) : out_(out), format_(format), offset_(offset) {}

  // ustar has no room for long names.
  bool can_hold(const TarMember& member) const;
  // Takes exactly member.size bytes of `data`, with zeros for any that are missing. False if some were.
  bool add(const TarMember& member, Reader* data);
  void finish(uint64_t blocks_per_record);

 private:
  void header(const TarMember& member);
  void long_name(char type, std::string_view key, std::string_view name, String& records);
  void text_member(char type, std::string_view text);
  void pad_to(uint64_t multiple);

  Writer& out_;
  TarFormat format_;
  uint64_t offset_;
};

}  // namespace fuelsh
