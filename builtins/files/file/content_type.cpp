#include "builtins/files/file/content_type.h"

#include <algorithm>

#include "runtime/base/format.h"
#include "runtime/base/unicode.h"

namespace fuelsh::files {
namespace {

using namespace std::string_view_literals;

uint32_t big_endian(std::string_view bytes, size_t at, size_t size) {
  uint32_t number = 0;
  for (const char byte : bytes.substr(std::min(at, bytes.size()), size))
    number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

uint32_t little_endian(std::string_view bytes, size_t at, size_t size) {
  return __builtin_bswap32(big_endian(bytes, at, size)) >> (32 - 8 * size);
}

String gzip_details(std::string_view bytes) {
  constexpr size_t kHeader = 10;
  const bool named = bytes.size() > kHeader && bytes[3] == 8;
  String text = named ? formatted(", was \"{}\"", bytes.substr(kHeader, bytes.find('\0', kHeader) - kHeader)) : "";
  return text.append(big_endian(bytes, 9, 1) == 3 ? ", from Unix" : "");
}

String png_details(std::string_view bytes) {
  constexpr std::string_view kColors[] = {" grayscale",  "", "/color RGB", " colormap",
                                          " gray+alpha", "", "/color RGBA"};
  const uint32_t color = big_endian(bytes, 25, 1);
  if (bytes.size() < 29 || color >= std::size(kColors)) return "";
  return formatted(", {} x {}, {}-bit{}, {}interlaced", big_endian(bytes, 16, 4), big_endian(bytes, 20, 4),
                   big_endian(bytes, 24, 1), kColors[color], bytes[28] == 0 ? "non-" : "");
}

String gif_details(std::string_view bytes) {
  return formatted(", version {}, {} x {}", bytes.substr(3, 3), little_endian(bytes, 6, 2), little_endian(bytes, 8, 2));
}

String zip_details(std::string_view bytes) {
  const uint32_t version = little_endian(bytes, 4, 2);
  return formatted(", at least v{}.{} to extract, compression method={}", version / 10, version % 10,
                   little_endian(bytes, 8, 2) == 0 ? "store" : "deflate");
}

String bzip2_details(std::string_view bytes) { return formatted(", block size = {}00k", bytes.substr(3, 1)); }
String xz_details(std::string_view bytes) { return big_endian(bytes, 7, 1) == 4 ? ", checksum CRC64" : ""; }
String pdf_details(std::string_view bytes) { return formatted(", version {}", bytes.substr(5, 3)); }

struct Signature {
  std::string_view bytes;
  std::string_view description;
  std::string_view mime;
  String (*details)(std::string_view bytes) = nullptr;
  size_t offset = 0;
};

constexpr Signature kSignatures[] = {
    {"\x1f\x8b", "gzip compressed data", "application/gzip", gzip_details},
    {"BZh", "bzip2 compressed data", "application/x-bzip2", bzip2_details},
    {"\3757zXZ", "XZ compressed data", "application/x-xz", xz_details},
    {"\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+)", "application/zstd"},
    {"PK\3\4", "Zip archive data", "application/zip", zip_details},
    {"PK\5\6", "Zip archive data (empty)", "application/zip"},
    {"7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed"},
    {"ustar  ", "POSIX tar archive (GNU)", "application/x-tar", nullptr, 257},
    {"ustar\0"sv, "POSIX tar archive", "application/x-tar", nullptr, 257},
    {"!<arch>\n", "current ar archive", "application/x-archive"},
    {"\x89PNG\r\n\x1a\n", "PNG image data", "image/png", png_details},
    {"GIF87a", "GIF image data", "image/gif", gif_details},
    {"GIF89a", "GIF image data", "image/gif", gif_details},
    {"\xff\xd8\xff", "JPEG image data", "image/jpeg"},
    {"WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp", nullptr, 8},
    {"WAVEfmt", "RIFF (little-endian) data, WAVE audio", "audio/x-wav", nullptr, 8},
    {"%PDF-", "PDF document", "application/pdf", pdf_details},
    {"SQLite format 3\0"sv, "SQLite 3.x database", "application/vnd.sqlite3"},
    {"\177ELF\2\1", "ELF 64-bit LSB", "application/x-executable"},
    {"\177ELF", "ELF", "application/x-executable"},
    {"\0asm"sv, "WebAssembly (wasm) binary module", "application/wasm"},
};

struct Language {
  std::string_view clue;
  std::string_view description;
  std::string_view mime;
};

constexpr Language kInterpreters[] = {
    {"bash", "Bourne-Again shell script", "text/x-shellscript"},
    {"sh", "POSIX shell script", "text/x-shellscript"},
    {"zsh", "Paul Falstad's zsh script", "text/x-shellscript"},
    {"python", "Python script", "text/x-script.python"},
    {"ruby", "Ruby script", "text/x-ruby"},
    {"perl", "Perl script", "text/x-perl"},
    {"awk", "awk script", "text/x-awk"},
    {"node", "Node.js script", "application/javascript"},
};

// Each clue is looked for at the start of a line, in lower case.
constexpr Language kDocuments[] = {
    {"<svg", "SVG Scalable Vector Graphics image", "image/svg+xml"},
    {"<!doctype html", "HTML document", "text/html"},
    {"<html", "HTML document", "text/html"},
    {"<?xml version=", "XML 1.0 document", "text/xml"},
    {"<?php", "PHP script", "text/x-php"},
    {"#include <", "C source", "text/x-c"},
    {"#include \"", "C source", "text/x-c"},
    {"@@ -", "unified diff output", "text/x-diff"},
};

bool is_text_byte(unsigned char byte) {
  return (byte >= ' ' && byte != 0x7F) || (byte >= '\a' && byte <= '\r') || byte == '\033';
}

// An empty description if it is not text.
ContentType encoding_of(std::string_view text, bool complete) {
  if (text.starts_with("\xff\xfe")) return {"Unicode text, UTF-16, little-endian text", "text/plain", "utf-16le"};
  if (text.starts_with("\xfe\xff")) return {"Unicode text, UTF-16, big-endian text", "text/plain", "utf-16be"};
  if (!std::ranges::all_of(text, is_text_byte)) return {};
  if (is_ascii(text)) return {"ASCII text", "text/plain", "us-ascii"};
  size_t end = text.size();
  while (!complete && end > text.size() - 4 && (text[--end] & 0xC0) == 0x80) {
  }  // the cut may have split a character
  if (is_valid_utf8(text.substr(0, end)))
    return {text.starts_with("\xef\xbb\xbf") ? "Unicode text, UTF-8 (with BOM) text" : "Unicode text, UTF-8 text",
            "text/plain", "utf-8"};
  if (std::ranges::none_of(text, [](char byte) { return (byte & 0xE0) == 0x80; }))
    return {"ISO-8859 text", "text/plain", "iso-8859-1"};
  return {"Non-ISO extended-ASCII text", "text/plain", "unknown-8bit"};
}

String line_remarks(std::string_view text) {
  constexpr size_t kLongLine = 300;
  bool endings[3] = {};  // CRLF, CR, LF
  size_t longest = 0;
  for (size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] != '\r' && text[at] != '\n') continue;
    longest = std::max(longest, at - start);
    if (text.substr(at).starts_with("\r\n")) endings[0] = ++at > 0;
    else if (at < text.size()) endings[text[at] == '\r' ? 1 : 2] = true;
    start = at + 1;
  }
  String remarks = longest > kLongLine ? formatted(", with very long lines ({})", longest) : "";
  if (endings[0] || endings[1])
    append_format(remarks, ", with {}{}{} line terminators", endings[0] ? "CRLF" : "CR",
                  endings[0] && endings[1] ? ", CR" : "", endings[2] ? ", LF" : "");
  else if (!endings[2]) remarks += ", with no line terminators";
  if (contains(text, '\033')) remarks += ", with escape sequences";
  if (contains(text, '\b')) remarks += ", with overstriking";
  return remarks;
}

// The length of the string, number or literal that `text` starts with; 0 if none.
size_t json_scalar_length(std::string_view text) {
  for (const std::string_view word : {"true", "false", "null"}) {
    if (text.starts_with(word)) return word.size();
  }
  if (text[0] != '"') return std::min(text.find_first_not_of("0123456789+-.eE"), text.size());
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() ? at + 1 : 0;
}

// How many objects and arrays stand at the top level; 0 if it is not JSON.
size_t count_json_documents(std::string_view text) {
  enum class Next : uint8_t { Value, Key, Colon, Comma } next = Next::Value;
  String closers;
  size_t documents = 0;
  for (char last = 0; !(text = trim_space(text)).empty();) {
    const char c = text[0];
    size_t length = 1;
    if (!closers.empty() && c == closers.back() && (next == Next::Comma || last == '{' || last == '[')) {
      closers.pop_back();
      documents += closers.empty() ? 1 : 0;
      next = closers.empty() ? Next::Value : Next::Comma;
    } else if (next == Next::Comma || next == Next::Colon) {
      if (c != (next == Next::Comma ? ',' : ':')) return 0;
      next = c == ',' && closers.back() == '}' ? Next::Key : Next::Value;
    } else if (next == Next::Value && (c == '{' || c == '[')) {
      closers += c == '{' ? '}' : ']';
      next = c == '{' ? Next::Key : Next::Value;
    } else {
      length = json_scalar_length(text);
      if (length == 0 || closers.empty() || (next == Next::Key && c != '"')) return 0;
      next = next == Next::Key ? Next::Colon : Next::Comma;
    }
    last = c;
    text.remove_prefix(length);
  }
  return closers.empty() ? documents : 0;
}

// At least three lines, and the first ten have as many commas as each other.
bool is_csv(std::string_view text) {
  size_t lines = 0;
  size_t commas = 0;
  size_t expected = 0;
  bool quoted = false;
  for (const char c : text) {
    quoted ^= c == '"';
    commas += !quoted && c == ',' ? 1 : 0;
    if (quoted || c != '\n') continue;
    if (lines++ == 0) expected = commas;
    if (expected == 0 || std::exchange(commas, 0) != expected) return false;
    if (lines == 10) break;
  }
  return lines > 2;
}

void name_interpreter(std::string_view text, ContentType& type) {
  std::string_view command = trim_space(text.substr(2, text.find('\n') - 2));
  if (command.starts_with("/usr/bin/env ")) command = trim_space(command.substr(command.find(' ')));
  std::string_view name = command.substr(0, command.find(' '));
  name = name.substr(name.rfind('/') + 1);
  const Language* language =
      std::ranges::find(kInterpreters, name.substr(0, name.find_first_of("0123456789")), &Language::clue);
  const bool known = language != std::end(kInterpreters);
  type.description = formatted(
      "{}, {} executable", known ? String(language->description) : formatted("a {} script", command), type.description);
  if (known) type.mime = language->mime;
}

void name_language(std::string_view text, ContentType& type) {
  constexpr size_t kSearched = 4096;
  String lowered = "\n";
  for (const char c : text.substr(0, kSearched)) lowered += to_lower(c);
  for (const Language& language : kDocuments) {
    if (find_text(lowered, String("\n").append(language.clue)) == kNowhere) continue;
    type.description = formatted("{}, {}", language.description, type.description);
    type.mime = language.mime;
    return;
  }
}

}  // namespace

ContentType identify(std::string_view start, bool complete) {
  constexpr std::string_view kUnknown = "application/octet-stream";
  if (start.empty()) return {"empty", "inode/x-empty"};
  if (start.size() == 1) return {"very short file (no magic)", kUnknown};
  charge(price::kProgram + current_meter->fuel_for(2 * start.size(), price::kHeavy));
  ContentType type = encoding_of(start, complete);
  for (const Signature& signature : kSignatures) {
    if (start.size() < signature.offset || !start.substr(signature.offset).starts_with(signature.bytes)) continue;
    return {String(signature.description).append(signature.details != nullptr ? signature.details(start) : ""),
            signature.mime, type.charset};
  }
  if (type.description.empty()) return {"data", kUnknown};
  if (type.charset.starts_with("utf-16")) return type;
  const size_t documents = count_json_documents(start);
  if (documents == 1) return {"JSON text data", "application/json", type.charset};
  if (documents > 1) return {"New Line Delimited JSON text data", "application/x-ndjson", type.charset};
  if (is_csv(start)) return {"CSV text", "text/csv", type.charset};
  if (start.starts_with("#!")) name_interpreter(start, type);
  else name_language(start, type);
  type.description += line_remarks(start);
  return type;
}

}  // namespace fuelsh::files
