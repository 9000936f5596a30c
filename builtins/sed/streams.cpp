#include "builtins/sed/streams.h"

#include "builtins/support/successor.h"

namespace fuelsh::sed {
namespace {

// Keeps what is written. The file is replaced only at the end, so an error or a trap leaves it whole.
class Draft final : public Stream {
 public:
  Bytes contents;

 private:
  Errno write_all(std::string_view text) override {
    contents.append(text);
    return Errno::Ok;
  }
};

// A * stands for the file's name as it was given.
String backup_name(std::string_view path, std::string_view suffix) {
  if (!contains(suffix, '*')) return String(path).append(suffix);
  String name;
  for (const char c : suffix) name += c == '*' ? path : std::string_view(&c, 1);
  charge_bytes(name.size(), price::kCopy);
  return name;
}

}  // namespace

bool Streams::give_up(std::string_view message) {
  process_.warn("{}", message);
  status = kInputOutputError;
  return false;
}

// Only the last part of the path is followed, and the rest is kept as it was written.
bool Streams::follow_links() {
  constexpr int kMostLinks = 40;
  for (int links = 0; links <= kMostLinks; ++links) {
    const Result<Stat> stat = process_.files.lstat(reader_path_);
    if (!stat) return give_up(formatted("couldn't readlink {}: {}", reader_path_, describe(stat.error())));
    if (!stat->is_symlink()) return true;
    const String target = *process_.files.read_link(reader_path_);
    reader_path_.resize(target.starts_with('/') ? 0 : reader_path_.rfind('/') + 1);
    reader_path_ += target;
  }
  return give_up(formatted("couldn't follow symlink {}: {}", reader_path_, describe(Errno::LinkLoop)));
}

bool Streams::begin_replacement() {
  if (!reader_.stream()->stat().is_regular())
    return give_up(formatted("couldn't edit {}: not a regular file", reader_path_));
  replacement_ = Writer(make<Draft>());
  output = {&replacement_, settings_.delimiter};
  return true;
}

void Streams::replace_file() {
  if (replacement_.stream() == nullptr) return;
  replacement_.flush();
  Bytes contents = std::move(static_cast<Draft*>(replacement_.stream())->contents);
  replacement_ = Writer();
  Files& files = process_.files;
  const Stat original = reader_.stream()->stat();
  String temporary;
  for (int attempt = 0; temporary.empty() || files.lstat(temporary); ++attempt)
    temporary = join_path(directory_name(reader_path_), formatted("sed{}.{}", process_.pid(), attempt));
  Errno error = files.write_file(temporary, std::move(contents));
  if (failed(error)) {
    give_up(formatted("couldn't open temporary file {}: {}", temporary, describe(error)));
  } else {
    take_mode_and_owners(files, temporary, original);
    if (const std::string_view suffix = settings_.in_place.value_or(""); !suffix.empty())
      error = files.rename(reader_path_, backup_name(reader_path_, suffix));
    if (!failed(error)) error = files.rename(temporary, reader_path_);
    if (!failed(error)) return;
    give_up(formatted("cannot rename {}: {}", reader_path_, describe(error)));
  }
  files.unlink(temporary);
  paths_ = {};
}

bool Streams::open_next() {
  if (failed(reader_.error())) {
    paths_ = {};
    give_up(formatted("read error on {}: {}", reader_path_, describe(reader_.error())));
  } else {
    replace_file();
  }
  reader_ = Reader(stream_of({}));
  while (!paths_.empty()) {
    reader_path_ = paths_[0];
    paths_ = paths_.subspan(1);
    const bool dash = reader_path_ == "-";
    if (settings_.follow_links && (settings_.in_place || !dash) && !follow_links()) {
      paths_ = {};
      break;
    }
    Result<Reader> opened = process_.open_reader(settings_.in_place && dash ? "./-" : std::string_view(reader_path_));
    if (opened) {
      reader_ = std::move(*opened);
      if (settings_.separate) line_number = 0;
      if (!settings_.in_place || begin_replacement()) return true;
    } else if (opened.error() != Errno::IsDirectory) {
      process_.warn("can't read {}: {}", reader_path_, describe(opened.error()));
      status = kUnreadableInput;
      continue;
    } else if (settings_.in_place) {
      give_up(formatted("couldn't edit {}: not a regular file", reader_path_));
    } else {
      give_up(formatted("read error on {}: Is a directory", reader_path_));
    }
    paths_ = {};
  }
  return false;
}

bool Streams::refill() {
  block_ = {};
  if (failed(output.writer->error())) return false;
  while (reader_.stream() == nullptr || (block_ = reader_.lines(settings_.delimiter)).empty()) {
    if (!open_next()) return false;
  }
  path = reader_path_;
  rest_ = block_.view();
  return true;
}

bool Streams::nothing_follows() {
  while (reader_.at_end()) {
    if (settings_.separate || paths_.empty() || !open_next()) return true;
  }
  return false;
}

void Streams::finish() {
  replace_file();
  // What q left unread is there for the next command: { sed 1q; cat; } < file.
  if (reader_.stream() == nullptr || !(settings_.unbuffered || reader_.stream()->stat().is_regular())) return;
  if (!rest_.empty()) reader_.put_back(block_.slice(block_.size() - rest_.size()));
  reader_.hand_back();
}

}  // namespace fuelsh::sed
