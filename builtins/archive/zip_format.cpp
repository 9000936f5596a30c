#include "builtins/archive/zip_format.h"

#include <algorithm>
#include <cmath>

#include "builtins/archive/codec.h"

namespace fuelsh {
namespace {

constexpr std::string_view kLocalMark = "PK\3\4";
constexpr std::string_view kCentralMark = "PK\1\2";
constexpr std::string_view kEndMark = "PK\5\6";
constexpr std::string_view kEndMark64 = "PK\6\6";
constexpr size_t kLocalSize = 30;
constexpr size_t kCentralSize = 46;
constexpr size_t kEndSize = 22;
constexpr size_t kEndSize64 = 56 + 20;  // with the record that points to it
constexpr uint64_t kSeeZip64 = 0xFFFFFFFF;
constexpr uint64_t kZip64Field = 0x0001;
constexpr uint64_t kTimeField = 0x5455;
constexpr uint64_t kUnicodeNameField = 0x7075;
constexpr size_t kTimeFieldSize = 9;
constexpr uint64_t kUnix = 3;
constexpr uint16_t kSizesFollowData = 8;

// Both give what there is of it, so that a damaged archive reads as zeros.
std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size = kNowhere) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()), size);
}
uint64_t number(std::string_view bytes, uint64_t offset, size_t size) {
  uint64_t value = 0;
  part(bytes, offset, size).copy(reinterpret_cast<char*>(&value), size);
  return value;
}

void put(String& out, uint64_t value, size_t size) { out.append(reinterpret_cast<const char*>(&value), size); }

int64_t from_dos_time(Process& process, uint64_t stamp) {
  const auto bits = [&](int shift, int count) { return static_cast<int64_t>(stamp >> shift & ((1U << count) - 1)); };
  return from_civil(process, {1980 + bits(25, 7), bits(21, 4), bits(16, 5), bits(11, 5), bits(5, 6), 2 * bits(0, 5)});
}

uint64_t to_dos_time(Process& process, int64_t seconds) {
  CivilTime time = to_civil(process, seconds + (seconds & 1));
  if (time.year < 1980) time = {.year = 1980};
  return static_cast<uint64_t>((time.year - 1980) << 25 | time.month << 21 | time.day << 16 | time.hour << 11 |
                               time.minute << 5 | time.second / 2);
}

// Consumes one of the extra fields: two bytes of kind, two of length, and its data.
std::string_view take_field(std::string_view& extra) {
  const std::string_view field = part(extra, 0, 4 + number(extra, 2, 2));
  extra.remove_prefix(field.size());
  return field;
}

// Zip64's sizes and offsets would be wrong in the archive that we write.
String without_zip64(std::string_view extra) {
  charge_bytes(extra.size(), price::kHeavy);
  String kept;
  while (!extra.empty()) {
    if (const std::string_view field = take_field(extra); number(field, 0, 2) != kZip64Field) kept += field;
  }
  return kept;
}

// The field has a version, and the sum of the name that it stands for: a tool that knows nothing of it may rename.
std::string_view unicode_name_in(std::string_view field, std::string_view name) {
  return number(field, 4, 1) == 1 && number(field, 5, 4) == add_to_crc32(0, name) ? part(field, 9) : "";
}

// A new entry's, as if it had been read.
ZipEntry::AsRead headers_of(const ZipEntry& entry) {
  if (entry.as_read) return *entry.as_read;
  String extra;
  if (entry.has_exact_time) {
    put(extra, kTimeField | (kTimeFieldSize - 4) << 16 | uint64_t{1} << 32, 5);
    put(extra, static_cast<uint64_t>(entry.modified), 4);
  }
  return {.name = entry.name,
          .local_extra = extra,
          .central_extra = extra,
          .made_by = kUnix << 8 | 30,
          .attributes = uint32_t{entry.unix_mode} << 16 | (entry.is_folder() ? 0x10 : 0)};
}

// Consumes a record of the index. `body` is the file from where the archive starts.
std::optional<ZipEntry> take_entry(Process& process, std::string_view& index, const Bytes& body) {
  const std::string_view name = part(index, kCentralSize, number(index, 28, 2));
  const std::string_view extra = part(index, kCentralSize + name.size(), number(index, 30, 2));
  const std::string_view comment = part(index, kCentralSize + name.size() + extra.size(), number(index, 32, 2));
  charge(20 * price::kItem + static_cast<int64_t>((name.size() + comment.size()) / 4 + extra.size()));
  ZipEntry entry{.name = String(name.substr(0, name.find('\0'))),
                 .size = number(index, 24, 4),
                 .crc = static_cast<uint32_t>(number(index, 16, 4)),
                 .method = static_cast<uint16_t>(number(index, 10, 2)),
                 .flags = static_cast<uint16_t>(number(index, 8, 2)),
                 .unix_mode = static_cast<uint16_t>(number(index, 5, 1) == kUnix ? number(index, 40, 2) : 0),
                 .modified = from_dos_time(process, number(index, 12, 4)),
                 .has_exact_time = false,
                 .comment = String(comment)};
  ZipEntry::AsRead as_read{.name = String(name),
                           .central_extra = without_zip64(extra),
                           .made_by = static_cast<uint16_t>(number(index, 4, 2)),
                           .text_flag = static_cast<uint16_t>(number(index, 36, 2)),
                           .attributes = static_cast<uint32_t>(number(index, 38, 4))};
  uint64_t packed_size = number(index, 20, 4);
  uint64_t offset = number(index, 42, 4);
  for (std::string_view rest = extra; !rest.empty();) {
    const std::string_view field = take_field(rest);
    const uint64_t kind = number(field, 0, 2);
    if (kind == kTimeField && (number(field, 4, 1) & 1) != 0) {
      entry.modified = static_cast<int64_t>(number(field, 5, 4));
      entry.has_exact_time = true;
    } else if (kind == kUnicodeNameField) {
      const std::string_view unicode = unicode_name_in(field, name);
      if (!unicode.empty()) entry.name = unicode.substr(0, unicode.find('\0'));
    } else if (kind == kZip64Field) {
      size_t at = 4;
      for (uint64_t* wide : {&entry.size, &packed_size, &offset}) {
        if (*wide == kSeeZip64) *wide = number(field, std::exchange(at, at + 8), 8);
      }
    }
  }
  // Some Windows programs write their own separator.
  if (number(index, 5, 1) == 0 && !contains(entry.name, '/')) std::ranges::replace(entry.name, '\\', '/');
  index = part(index, kCentralSize + name.size() + extra.size() + comment.size());
  const std::string_view local = part(body, offset);
  const std::string_view packed = part(local, kLocalSize + number(local, 26, 2) + number(local, 28, 2), packed_size);
  if (!local.starts_with(kLocalMark) || packed.size() != packed_size) return std::nullopt;
  entry.packed = Bytes(body.buffer(), packed);
  as_read.local_extra = without_zip64(part(local, kLocalSize + number(local, 26, 2), number(local, 28, 2)));
  entry.as_read = std::move(as_read);
  return entry;
}

}  // namespace

int64_t ZipEntry::saving(uint64_t size, uint64_t packed_size) {
  return size == 0 ? 0 : std::llround(100 - 100 * static_cast<double>(packed_size) / static_cast<double>(size));
}

std::optional<ZipArchive> read_zip(Process& process, const Bytes& file) {
  const std::string_view tail = file.view().substr(file.size() - std::min(file.size(), kEndSize + UINT16_MAX));
  const size_t found = tail.size() < kEndSize ? kNowhere : tail.rfind(kEndMark, tail.size() - kEndSize);
  charge_bytes(found == kNowhere ? tail.size() : tail.size() - found, price::kHeavy);
  if (found == kNowhere) return std::nullopt;
  const std::string_view end = tail.substr(found);
  size_t index_end = file.size() - end.size();
  const std::string_view end64 = index_end >= kEndSize64 ? part(file, index_end - kEndSize64) : "";
  const bool is_zip64 = end64.starts_with(kEndMark64);
  if (is_zip64) index_end -= kEndSize64;
  const uint64_t index_size = is_zip64 ? number(end64, 40, 8) : number(end, 12, 4);
  const uint64_t index_offset = is_zip64 ? number(end64, 48, 8) : number(end, 16, 4);
  if (index_size > index_end || index_offset > index_end - index_size) return std::nullopt;

  // Offsets count from the archive's start, and a script may come before that.
  const Bytes body = file.slice(index_end - index_size - index_offset);
  ZipArchive archive{.comment = String(part(end, kEndSize, number(end, 20, 2)))};
  for (std::string_view index = part(body, index_offset, index_size); !index.empty();) {
    std::optional<ZipEntry> entry = index.starts_with(kCentralMark) ? take_entry(process, index, body) : std::nullopt;
    if (!entry) return std::nullopt;
    archive.entries.push_back(std::move(*entry));
  }
  return archive;
}

bool fits_plain_zip(const ZipArchive& archive) {
  uint64_t total = 0;
  for (const ZipEntry& entry : archive.entries) {
    if (entry.size >= kSeeZip64) return false;
    const ZipEntry::AsRead headers = headers_of(entry);
    total += kLocalSize + kCentralSize + 2 * headers.name.size() + headers.local_extra.size() +
             headers.central_extra.size() + entry.comment.size() + entry.packed.size();
  }
  return total < kSeeZip64 && archive.entries.size() < UINT16_MAX;
}

void write_zip(Process& process, const ZipArchive& archive, Writer& out) {
  String index;
  uint64_t offset = 0;
  for (const ZipEntry& entry : archive.entries) {
    charge(20 * price::kItem);
    const ZipEntry::AsRead headers = headers_of(entry);
    String shared;  // what the local header and the index both say
    put(shared, entry.method == ZipEntry::kStored ? 10 : 20, 2);
    put(shared, entry.flags & ~uint64_t{kSizesFollowData}, 2);
    put(shared, entry.method, 2);
    for (const uint64_t field :
         {to_dos_time(process, entry.modified), uint64_t{entry.crc}, uint64_t{entry.packed.size()}, entry.size})
      put(shared, field, 4);
    put(shared, headers.name.size(), 2);
    String local = String(kLocalMark) + shared;
    put(local, headers.local_extra.size(), 2);
    out.write(local.append(headers.name).append(headers.local_extra));
    out.write(entry.packed.view());

    index += kCentralMark;
    put(index, headers.made_by, 2);
    index += shared;
    put(index, headers.central_extra.size(), 2);
    put(index, entry.comment.size(), 2);
    put(index, 0, 2);  // the disk that it starts on
    put(index, headers.text_flag, 2);
    put(index, headers.attributes, 4);
    put(index, offset, 4);
    index.append(headers.name).append(headers.central_extra).append(entry.comment);
    offset += local.size() + entry.packed.size();
  }
  const size_t index_size = index.size();
  index += kEndMark;
  put(index, archive.entries.size() << 32 | archive.entries.size() << 48, 8);
  put(index, index_size | offset << 32, 8);
  put(index, archive.comment.size(), 2);
  out.write(index.append(archive.comment));
}

Vector<std::string_view> spread_lists(Operands arguments, std::string_view letters) {
  Vector<std::string_view> words;
  std::string_view open_list;
  for (const std::string_view word : arguments) {
    const bool is_option = word.size() > 1 && word[0] == '-';
    if (is_option) open_list = word == "--exclude" ? "-x" : word.size() == 2 && contains(letters, word[1]) ? word : "";
    else if (!open_list.empty()) words.push_back(open_list);
    if (!is_option || open_list.empty()) words.push_back(word);
  }
  return words;
}

}  // namespace fuelsh
