#include "builtins/awk/sources.h"

#include <algorithm>

#include "builtins/awk/cell.h"
#include "builtins/awk/library.h"
#include "runtime/process/spawn.h"

namespace fuelsh::awk {
namespace {

std::string_view without_suffix(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with(".awk") ? 4 : 0));
}

}  // namespace

Source& Sources::add(std::string_view name, std::string_view text) {
  charge_bytes(text.size(), price::kCompile);
  Source& source = *all_.emplace_back(std::make_unique<Source>());
  source.name = name;
  source.text = text;
  source.first_line = next_line_;
  next_line_ += static_cast<uint32_t>(std::ranges::count(text, '\n')) + 1;
  return source;
}

void Sources::add_text(std::string_view text) { given.push_back(&add("cmd. line", text)); }

Result<Reader> Sources::open(std::string_view name) const {
  const bool searched = !contains(name, '/') && name != "-";
  const String folders = searched ? process_->getenv("AWKPATH").value_or("") : "";
  Result<Reader> file = Errno::NotFound;
  const auto attempt = [&](const String& candidate) {
    Result<Reader> found = process_->open_reader(candidate);
    if (found || file.error() == Errno::NotFound) file = std::move(found);
    return !file;
  };
  for (const String& spelling : {String(name), String(name) + ".awk"}) {
    if (folders.empty()) attempt(spelling);
    else for_each_in_path(folders, spelling, attempt);
    if (file) break;
  }
  return file;
}

Result<const Source*> Sources::read(std::string_view name, bool as_library) {
  Result<Reader> file = open(name);
  const std::optional<std::string_view> stock = file ? std::nullopt : stock_library(without_suffix(name));
  if (!file && !stock) return file.error();
  if (stock == "") lack(formatted("the library {}", name));
  if (stock) name = without_suffix(name);
  const InodeNumber inode = file && file->stream() != nullptr ? file->stream()->stat().inode : 0;
  charge(static_cast<int64_t>(all_.size()));
  for (const auto& earlier : all_) {
    if (inode != 0 ? earlier->inode != inode : earlier->name != name) continue;
    if (earlier->is_library != as_library) fatal(formatted("cannot include `{}' and use it as a program file", name));
    if (as_library) return static_cast<const Source*>(nullptr);
  }
  Bytes contents = file ? file->all() : Bytes();
  if (file && failed(file->error())) return file->error();
  Source& source = add(name, stock.value_or(contents.view()));
  source.contents = std::move(contents);
  source.inode = inode;
  source.is_library = as_library;
  return static_cast<const Source*>(&source);
}

Errno Sources::add_file(std::string_view name) {
  const Result<const Source*> source = read(name, false);
  if (source) given.push_back(*source);
  return source.error();
}

Result<const Source*> Sources::include(std::string_view name) {
  if (without_suffix(name) == "inplace") {
    in_place = true;
    return static_cast<const Source*>(nullptr);
  }
  return process_ != nullptr ? read(name, true) : Errno::NotFound;
}

const Source& Sources::holding(uint32_t line) const {
  const auto starts_later = [line](const auto& source) { return source->first_line > line; };
  return **(std::find_if(all_.begin() + 1, all_.end(), starts_later) - 1);
}

String Sources::locate(uint32_t line) const {
  const Source& source = holding(line);
  return formatted("{}:{}", source.name, line - source.first_line + 1);
}

}  // namespace fuelsh::awk
