// The zip format. Its index is at the end, so an archive is read where it lies in memory.
#pragma once

#include "builtins/support/calendar.h"

namespace fuelsh {

struct ZipEntry {
  static constexpr uint16_t kStored = 0;
  static constexpr uint16_t kDeflated = 8;

  String name;
  Bytes packed;
  uint64_t size = 0;
  uint32_t crc = 0;
  uint16_t method = kStored;
  uint16_t flags = 0;
  uint16_t unix_mode = 0;      // with the bits of its type; 0 if it was not made on Unix
  int64_t modified = 0;        // in seconds
  bool has_exact_time = true;  // rather than only DOS's, in steps of two seconds
  String comment;

  // What an entry that was read is written back with, whether or not we understand it.
  struct AsRead {
    String name;  // in its maker's code page, if an extra field holds the Unicode one
    String local_extra;
    String central_extra;
    uint16_t made_by = 0;
    uint16_t text_flag = 0;
    uint32_t attributes = 0;
  };
  std::optional<AsRead> as_read;

  bool is_folder() const { return name.ends_with('/'); }
  bool is_symlink() const { return (unix_mode & kTypeBits) == kSymlinkType; }
  bool is_encrypted() const { return (flags & 1) != 0; }
  void set_mode(const Stat& stat) {
    unix_mode = static_cast<uint16_t>(stat.mode | (stat.is_directory() ? 0040000
                                                   : stat.is_symlink() ? kSymlinkType
                                                                       : 0100000));
  }
  // In percent, rounded.
  static int64_t saving(uint64_t size, uint64_t packed_size);

 private:
  static constexpr uint32_t kTypeBits = 0170000;
  static constexpr uint32_t kSymlinkType = 0120000;
};

struct ZipArchive {
  Vector<ZipEntry> entries;
  String comment;
};

// Nothing if it is no zip file, or a damaged one.
std::optional<ZipArchive> read_zip(Process& process, const Bytes& file);
// Whether it can be written without the Zip64 extensions (L-ARC-003).
bool fits_plain_zip(const ZipArchive& archive);
void write_zip(Process& process, const ZipArchive& archive, Writer& out);

// zip and unzip take lists after -x and -i, up to the next option. Gives each word its own option, for parse_options.
Vector<std::string_view> spread_lists(Operands arguments, std::string_view letters);

}  // namespace fuelsh
