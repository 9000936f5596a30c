#include "builtins/net/files.h"

#include <algorithm>

namespace fuelsh::net {

Result<Bytes> read_whole(Process& process, std::string_view path) {
  Result<Reader> reader = process.open_reader(path);
  if (!reader) return reader.error();
  Bytes bytes = reader->all();
  if (failed(reader->error())) return reader->error();
  return bytes;
}

Errno write_whole(Process& process, std::string_view path, const Bytes& bytes, OpenMode mode) {
  process.out().flush();
  Result<Writer> writer = path == "-" ? Writer(Ref(process.descriptors[1])) : process.open_writer(path, mode);
  if (!writer) return writer.error();
  writer->write_through(bytes);
  return writer->flush();
}

Errno redirect_messages(Process& process, std::string_view path, OpenMode mode) {
  Result<Ref<Stream>> stream = path == "-" ? Ref(process.descriptors[1]) : process.open(path, mode);
  if (stream) process.descriptors.set(2, std::move(*stream));
  return stream.error();
}

uint64_t size_of_file(Process& process, std::string_view path) {
  const Result<Stat> stat = process.files.stat(path);
  return stat && stat->is_regular() ? stat->size : 0;
}

String unused_name(Process& process, std::string_view path, char mark) {
  String name(path);
  for (int number = 1; process.files.lstat(name); ++number) name = formatted("{}{}{}", path, mark, number);
  return name;
}

Vector<std::string_view> lines_in(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Vector<std::string_view> lines;
  while (!text.empty()) {
    if (const std::string_view line = trim_space(take_until(text, '\n')); !line.empty()) lines.push_back(line);
  }
  return lines;
}

String suggested_name(const Response& response) {
  constexpr std::string_view kKey = "filename=";
  std::string_view name = response.headers.find("Content-Disposition").value_or("");
  const size_t at = lower_case(name).find(kKey);
  if (at == kNowhere) return {};
  name.remove_prefix(at + kKey.size());
  name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1) : trim_space(name.substr(0, name.find(';')));
  name.remove_prefix(name.find_last_of("/\\") + 1);
  const bool safe =
      !name.starts_with('.') && name != "-" && std::ranges::none_of(name, [](unsigned char c) { return c < ' '; });
  return String(safe ? name : "");
}

std::string_view media_type_of(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".gif", "image/gif"},  {".htm", "text/html"},       {".html", "text/html"},      {".jpeg", "image/jpeg"},
      {".jpg", "image/jpeg"}, {".png", "image/png"},       {".pdf", "application/pdf"}, {".svg", "image/svg+xml"},
      {".txt", "text/plain"}, {".xml", "application/xml"},
  };
  const String lower = lower_case(name);
  for (const auto& [extension, type] : kTypes) {
    if (lower.ends_with(extension)) return type;
  }
  return {};
}

}  // namespace fuelsh::net
