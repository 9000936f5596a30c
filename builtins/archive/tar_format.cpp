#include "builtins/archive/tar_format.h"

#include <algorithm>

#include "builtins/archive/compressed_stream.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

struct Field {
  size_t offset;
  size_t size;
};
constexpr Field kName{0, 100}, kMode{100, 8}, kOwner{108, 8}, kGroup{116, 8}, kSize{124, 12}, kModified{136, 12},
    kSum{148, 8}, kType{156, 1}, kLink{157, 100}, kMagic{257, 8}, kOwnerName{265, 32}, kGroupName{297, 32},
    kMajor{329, 8}, kMinor{337, 8}, kPrefix{345, 155};
constexpr char kLongName = 'L', kLongLink = 'K', kExtended = 'x', kGlobal = 'g', kVolumeLabel = 'V';

std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }
std::string_view text_in(std::string_view block, Field field) {
  return up_to_nul(block.substr(field.offset, field.size));
}

// Octal; or, if the top bit is set, two's complement in the remaining bytes.
int64_t number_in(std::string_view block, Field field) {
  const auto first = static_cast<unsigned char>(block[field.offset]);
  uint64_t number = first == 0xFF ? UINT64_MAX : 0;
  if (first >= 0x80) {
    for (const char byte : block.substr(field.offset + 1, field.size - 1))
      number = number << 8 | static_cast<unsigned char>(byte);
  } else {
    for (const char digit : trim_space(text_in(block, field))) number = number << 3 | (digit & 7U);
  }
  return static_cast<int64_t>(number);
}

void put_text(char* block, Field field, std::string_view text) { text.copy(block + field.offset, field.size); }

void put_number(char* block, Field field, int64_t number) {
  const bool octal = number >= 0 && number < int64_t{1} << 3 * (field.size - 1);
  char* start = block + field.offset;
  if (!octal) *start = static_cast<char>(number < 0 ? 0xFF : 0x80);
  for (size_t index = field.size - 1; index > 0; --index, number >>= octal ? 3 : 8) {
    if (octal) start[index - 1] = static_cast<char>('0' + (number & 7));
    else start[index] = static_cast<char>(number);
  }
}

int64_t sum_of(std::string_view block) {
  charge_bytes(block.size(), price::kByteLoop);
  int sum = 0;
  for (size_t index = 0; index < kTarBlock; ++index) sum += static_cast<unsigned char>(block[index]);
  for (const char byte : block.substr(kSum.offset, kSum.size)) sum += ' ' - static_cast<unsigned char>(byte);
  return sum;
}

TarMember member_in(std::string_view block) {
  TarMember member{block[kType.offset],
                   String(text_in(block, kName)),
                   String(text_in(block, kLink)),
                   String(text_in(block, kOwnerName)),
                   String(text_in(block, kGroupName)),
                   static_cast<uint32_t>(number_in(block, kMode)) & 07777,
                   number_in(block, kOwner),
                   number_in(block, kGroup),
                   number_in(block, kSize),
                   {number_in(block, kModified)}};
  if (text_in(block, kMagic) == "ustar" && !text_in(block, kPrefix).empty())
    member.name.insert(0, "/").insert(0, text_in(block, kPrefix));
  return member;
}

// A decimal number of seconds, such as -1.25.
Moment moment_in(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  String digits(text.substr(std::min(point + 1, text.size()), 9));
  digits.resize(9, '0');
  const auto fraction = static_cast<int32_t>(all_digits(digits) ? parse_integer(digits).value_or(0) : 0);
  const int64_t whole = parse_integer(text.substr(0, point)).value_or(0);
  if (!text.starts_with('-') || fraction == 0 || whole == INT64_MIN) return {whole, fraction};
  return {whole - 1, static_cast<int32_t>(kSecond - fraction)};
}

String moment_text(Moment time) {
  if (time.seconds >= 0 || time.nanoseconds == 0)
    return formatted("{}{}", time.seconds, second_fraction(time.nanoseconds));
  return formatted("-{}{}", -(time.seconds + 1), second_fraction(static_cast<int32_t>(kSecond - time.nanoseconds)));
}

void add_record(String& records, std::string_view key, std::string_view value) {
  // A record's length counts its own digits.
  const String record = formatted(" {}={}\n", key, value);
  size_t length = record.size();
  while (formatted("{}", length).size() + record.size() != length) ++length;
  append_format(records, "{}{}", length, record);
}

// Records of the form "LENGTH key=value\n".
bool apply_extended(std::string_view records, TarMember& member) {
  while (!records.empty()) {
    charge(8 * price::kItem);
    const size_t space = records.find(' ');
    const auto length = static_cast<size_t>(parse_integer(records.substr(0, space)).value_or(0));
    if (space == kNowhere || length > records.size() || length < space + 2) return false;
    const std::string_view record = records.substr(space + 1, length - space - 2);
    records.remove_prefix(length);
    const std::string_view key = record.substr(0, record.find('='));
    const std::string_view value = up_to_nul(record.substr(std::min(key.size() + 1, record.size())));
    const int64_t number = parse_integer(value.substr(0, value.find('.'))).value_or(0);
    if (key == "path" || key == "GNU.sparse.name") member.name = value;
    if (key == "linkpath") member.link = value;
    if (key == "uname") member.owner_name = value;
    if (key == "gname") member.group_name = value;
    if (key == "uid") member.owner = number;
    if (key == "gid") member.group = number;
    if (key == "size") member.size = number;
    if (key == "mtime") member.modified = moment_in(value);
    member.has_exact_time = true;
    if (key.starts_with("GNU.sparse.")) member.type = TarMember::kSparse;
  }
  return true;
}

// The slash at which ustar cuts a long name in two; kNowhere if it need not or cannot be cut.
size_t prefix_end(std::string_view name) {
  const size_t slash = name.size() > kName.size ? name.rfind('/', std::min(kPrefix.size, name.size() - 2)) : kNowhere;
  return slash != 0 && name.size() - slash - 1 <= kName.size ? slash : kNowhere;
}

uint64_t padding_after(uint64_t offset, uint64_t multiple) { return (multiple - offset % multiple) % multiple; }

}  // namespace

FileType TarMember::file_type() const {
  switch (type) {
    case kSymlink: return FileType::Symlink;
    case kCharacterDevice:
    case kBlockDevice: return FileType::Device;
    case kDirectory: return FileType::Directory;
    case kFifo: return FileType::Fifo;
    default: return FileType::Regular;
  }
}

std::strong_ordering TarMember::compare_time(Moment file) const {
  return std::pair(file.seconds, has_exact_time ? file.nanoseconds : 0) <=>
         std::pair(modified.seconds, modified.nanoseconds);
}

String second_fraction(int32_t nanoseconds) {
  if (nanoseconds == 0) return {};
  const String digits = formatted(".{:09}", nanoseconds);
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

bool is_tar_header(std::string_view block) {
  return block.size() == kTarBlock && sum_of(block) == number_in(block, kSum);
}

Bytes TarReader::take(size_t count) {
  if (count == 0) return {};
  const size_t size = peek(input_, count).size();
  offset_ += size;
  return size > 0 ? input_.chunk(size) : Bytes();
}

Bytes TarReader::data() {
  if (left_ == 0) return {};
  Bytes part = input_.at_end() ? Bytes() : input_.chunk(std::min<uint64_t>(left_, Stream::kChunk));
  if (part.empty()) damage_ = Damage::Truncated;
  left_ -= part.size();
  offset_ += part.size();
  return part;
}

String TarReader::take_text(int64_t size) {
  left_ = static_cast<uint64_t>(size);
  String text;
  for (Bytes part; !(part = data()).empty();) text += part.view();
  take(padding_after(offset_, kTarBlock));
  return text;
}

bool TarReader::stop(Damage damage) {
  if (damage_ == Damage::None) damage_ = damage;
  return false;
}

bool TarReader::next(TarMember& member) {
  while (!data().empty()) continue;
  const size_t padding = padding_after(offset_, kTarBlock);
  if (take(padding).size() < padding) return stop(Damage::Truncated);
  member_offset_ = offset_;
  String name;
  String link;
  String extended;
  while (damage_ == Damage::None) {
    const Bytes block = take(kTarBlock);
    charge(20 * price::kItem);
    if (block.view().find_first_not_of('\0') == kNowhere) {
      if (reads_past_zeros_ && !block.empty()) continue;
      return false;
    }
    if (!is_tar_header(block))
      return stop(offset_ <= kTarBlock       ? Damage::NotTar
                  : block.size() < kTarBlock ? Damage::Truncated
                                             : Damage::BadHeader);
    member = member_in(block);
    switch (member.type) {
      case kLongName: name = up_to_nul(take_text(member.size)); continue;
      case kLongLink: link = up_to_nul(take_text(member.size)); continue;
      case kExtended: extended = take_text(member.size); continue;
      case kGlobal:
      case kVolumeLabel: take_text(member.size); continue;
      default: break;
    }
    if (!name.empty()) member.name = name;
    if (!link.empty()) member.link = link;
    if (!apply_extended(extended, member) || member.size < 0) return stop(Damage::BadHeader);
    if (member.file_type() == FileType::Regular && member.name.ends_with('/')) member.type = TarMember::kDirectory;
    left_ = member.type == TarMember::kDirectory ? 0 : static_cast<uint64_t>(member.size);
    return true;
  }
  return false;
}

void TarWriter::header(const TarMember& member) {
  char* block = out_.reserve(kTarBlock);
  std::fill_n(block, kTarBlock, 0);
  const std::string_view name = member.name;
  const size_t slash = format_ == TarFormat::Ustar ? prefix_end(name) : kNowhere;
  if (slash != kNowhere) put_text(block, kPrefix, name.substr(0, slash));
  put_text(block, kName, name.substr(slash + 1));
  put_number(block, kMode, member.mode);
  put_number(block, kOwner, member.owner);
  put_number(block, kGroup, member.group);
  put_number(block, kSize, member.size);
  put_number(block, kModified, member.modified.seconds);
  put_text(block, kType, {&member.type, 1});
  put_text(block, kLink, member.link);
  put_text(block, kMagic, format_ == TarFormat::Gnu ? "ustar  " : std::string_view("ustar\00000", kMagic.size));
  put_text(block, kOwnerName, member.owner_name);
  put_text(block, kGroupName, member.group_name);
  if (format_ != TarFormat::Gnu) {
    put_number(block, kMajor, 0);
    put_number(block, kMinor, 0);
  }
  put_number(block, {kSum.offset, kSum.size - 1}, sum_of({block, kTarBlock}));
  block[kSum.offset + kSum.size - 1] = ' ';
  out_.commit(block + kTarBlock);
  offset_ += kTarBlock;
}

bool TarWriter::can_hold(const TarMember& member) const {
  return format_ != TarFormat::Ustar || (member.link.size() <= kLink.size &&
                                         (member.name.size() <= kName.size || prefix_end(member.name) != kNowhere));
}

void TarWriter::text_member(char type, std::string_view text) {
  header({.type = type,
          .name = type == kExtended ? "././@PaxHeader" : "././@LongLink",
          .owner_name = "root",
          .group_name = "root",
          .mode = 0644,
          .size = static_cast<int64_t>(text.size())});
  out_.write(text);
  offset_ += text.size();
  pad_to(kTarBlock);
}

void TarWriter::long_name(char type, std::string_view key, std::string_view name, String& records) {
  if (name.size() <= kName.size || format_ == TarFormat::Ustar) return;
  if (format_ == TarFormat::Gnu) return text_member(type, String(name) + '\0');
  add_record(records, key, name);
}

void TarWriter::pad_to(uint64_t multiple) {
  out_.fill(padding_after(offset_, multiple), '\0');
  offset_ += padding_after(offset_, multiple);
}

bool TarWriter::add(const TarMember& member, Reader* data) {
  String records;
  long_name(kLongLink, "linkpath", member.link, records);
  long_name(kLongName, "path", member.name, records);
  if (format_ == TarFormat::Pax && member.modified.nanoseconds != 0)
    add_record(records, "mtime", moment_text(member.modified));
  if (!records.empty()) text_member(kExtended, records);
  header(member);
  const auto size = static_cast<uint64_t>(member.size);
  const uint64_t missing = data != nullptr ? size - copy_bytes(*data, &out_, size) : size;
  out_.fill(missing, '\0');
  offset_ += size;
  pad_to(kTarBlock);
  return missing == 0 || failed(out_.error());
}

void TarWriter::finish(uint64_t blocks_per_record) {
  out_.fill(2 * kTarBlock, '\0');
  offset_ += 2 * kTarBlock;
  pad_to(blocks_per_record * kTarBlock);
}

}  // namespace fuelsh
