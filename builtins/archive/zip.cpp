#include <algorithm>

#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/extraction.h"
#include "builtins/archive/zip_format.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

constexpr Status kBadArchive = 3;
constexpr Status kNothingToDo = 12;
constexpr Status kCannotOpen = 15;
constexpr Status kCannotWrite = 15;
constexpr Status kBadArguments = 16;
constexpr Status kCannotRead = 18;

struct ZipOptions {
  Vector<Pattern> excluded;
  Vector<Pattern> included;
  int level = 6;
  bool recursive = false;
  bool quiet = false;
  bool junk_paths = false;
  bool no_folders = false;
  bool no_extra = false;
  bool symlinks = false;
  bool remove = false;
  bool update = false;
  bool freshen = false;
  bool move = false;
  bool names_from_stdin = false;
};

template <auto Member>
bool add_pattern(ZipOptions& options, Process& /*process*/, std::string_view text) {
  (options.*Member).emplace_back(text.substr(text.starts_with("./") ? 2 : 0), PatternOptions());
  return true;
}

bool set_zip_level(ZipOptions& options, Process& /*process*/, std::string_view digits) {
  options.level = digits.back() - '0';
  return true;
}

constexpr Option<ZipOptions> kZipOptions[] = {
    help_row<ZipOptions>(),
    {'r', "recurse-paths", &ZipOptions::recursive, "take what folders hold too"},
    {'q', "quiet", &ZipOptions::quiet, "do not name each entry"},
    {'j', "junk-paths", &ZipOptions::junk_paths, "store only the last part of each name"},
    {'D', "no-dir-entries", &ZipOptions::no_folders, "give folders no entries of their own"},
    {'X', "no-extra", &ZipOptions::no_extra, "store times only to two seconds"},
    {'y', "symlinks", &ZipOptions::symlinks, "store links as links"},
    {'d', "delete", &ZipOptions::remove, "remove the entries that match"},
    {'u', "update", &ZipOptions::update, "replace an entry only if its file is newer"},
    {'f', "freshen", &ZipOptions::freshen, "as -u, but add nothing"},
    {'m', "move", &ZipOptions::move, "remove the files once they are stored"},
    {'@', "names-stdin", &ZipOptions::names_from_stdin, "read more names from stdin"},
    {'x', "exclude", add_pattern<&ZipOptions::excluded>, "PATTERN...", "leave out what matches"},
    {'i', "include", add_pattern<&ZipOptions::included>, "PATTERN...", "take only what matches"},
    {'#', "", set_zip_level, "LEVEL", "how hard to compress, from 0 to 9"},
    {'g', "grow", kNoEffect},
    {'b', "temp-path", kNoEffect, "DIR"},
    {'c', "entry-comments", kLacking},
    {'e', "encrypt", kLacking},
    {'F', "fix", kLacking},
    {'l', "to-crlf", kLacking},
    {'n', "suffixes", kLacking, "LIST"},
    {'o', "latest-time", kLacking},
    {'P', "password", kLacking, "TEXT"},
    {'R', "recurse-patterns", kLacking},
    {'s', "split-size", kLacking, "SIZE"},
    {'t', "from-date", kLacking, "DATE"},
    {'T', "test", kLacking},
    {'v', "verbose", kLacking},
    {'z', "archive-comment", kLacking},
    {'Z', "compression-method", kLacking, "METHOD"},
};

class Collector final : public Stream {
 public:
  Bytes bytes;

 private:
  Errno write_all(std::string_view text) override {
    bytes.append(text);
    return Errno::Ok;
  }
};

// Whichever is smaller, deflated or as it is.
void fill_entry(ZipEntry& entry, const Bytes& contents, int level) {
  entry.size = contents.size();
  entry.crc = add_to_crc32(0, contents);
  entry.packed = contents;
  if (level == 0 || contents.empty()) return;
  const Ref<Collector> collector = make<Collector>();
  Writer out(collector);
  const Ref<Compressor> compressor = make<Compressor>(out, Compression::Deflate, EncoderSettings{level});
  compressor->write(contents);
  compressor->finish();
  out.flush();
  if (collector->bytes.size() >= contents.size()) return;
  entry.packed = collector->bytes;
  entry.method = ZipEntry::kDeflated;
}

class Zipper {
 public:
  Zipper(Process& process, const ZipOptions& options, std::string_view path)
      : process_(process), options_(options), path_(path) {
    if (path != "-" && !contains(base_name(path), '.')) path_ += ".zip";
  }

  Status run(Operands names) {
    if (const Result<Stat> old = path_ == "-" ? Errno::NotFound : process_.files.stat(path_)) {
      const Result<Bytes> contents = process_.files.read_file(path_);
      if (contents.error() == Errno::AccessDenied) return error(kCannotOpen, describe(contents.error()));
      std::optional<ZipArchive> archive = read_zip(process_, *contents);
      if (!archive) return error(kBadArchive, "Zip file structure invalid");
      archive_ = std::move(*archive);
      own_inode_ = old->inode;
      for (size_t index = 0; index < archive_.entries.size(); ++index) positions_[archive_.entries[index].name] = index;
    }
    if (names.empty() && (options_.update || options_.freshen)) refresh_all();
    for (const std::string_view name : names) options_.remove ? remove_matches(name) : add_tree(name);
    if (!changed_)
      return (options_.update || options_.freshen) && own_inode_ != 0 ? kNothingToDo
                                                                      : error(kNothingToDo, "Nothing to do!");
    return save();
  }

 private:
  // zip writes its warnings and errors on stdout too, unless the archive goes there.
  void say(std::string_view text) {
    if (path_ == "-") process_.write_error(text);
    else process_.out().write(text);
  }
  void note(std::string_view text) {
    if (!options_.quiet) say(text);
  }
  void not_matched(std::string_view name) { note(formatted("\tzip warning: name not matched: {}\n", name)); }
  Status error(Status status, std::string_view message) {
    say(formatted("\nzip error: {} ({})\n", message, path_));
    return status;
  }

  bool wants(std::string_view name) const {
    charge(static_cast<int64_t>(options_.excluded.size() + options_.included.size()));
    const auto matches = [&](const Pattern& pattern) { return pattern.matches(name); };
    return std::none_of(options_.excluded.begin(), options_.excluded.end(), matches) &&
           (options_.included.empty() || std::any_of(options_.included.begin(), options_.included.end(), matches));
  }

  void remove_matches(std::string_view text) {
    const Pattern pattern(text, {});
    const size_t removed = std::erase_if(archive_.entries, [&](const ZipEntry& entry) {
      charge(price::kItem);
      if (!pattern.matches(entry.name) || !wants(entry.name)) return false;
      note(formatted("deleting: {}\n", entry.name));
      return true;
    });
    if (removed == 0) not_matched(text);
    changed_ |= removed > 0;
  }

  void refresh_all() {
    for (const auto& known : StringMap<size_t>(positions_)) {
      if (const Result<Stat> stat = process_.files.stat(known.key.view()))
        add(without_trailing_slashes(known.key.view()), *stat);
    }
  }

  void add_tree(std::string_view root) {
    if (root == "-") return add(root, {.mode = 0600, .modified = process_.now()});
    for (TreeWalk walk(process_.files, root, options_.symlinks ? FollowLinks::Never : FollowLinks::Always);
         walk.next();) {
      if (walk.visit() == Visit::Enter && !options_.recursive) walk.skip();
      if (walk.visit() == Visit::Error || (walk.stat().is_symlink() && !options_.symlinks)) not_matched(walk.path());
      else if (walk.visit() != Visit::Leave && walk.stat().inode != own_inode_)
        add(without_trailing_slashes(walk.path()), walk.stat());
    }
  }

  Result<Bytes> contents_of(std::string_view path, const Stat& stat) {
    if (stat.is_directory()) return Bytes();
    if (stat.is_symlink()) return Bytes(*process_.files.read_link(path));
    return path == "-" ? process_.in().all() : process_.files.read_file(path);
  }

  void add(std::string_view path, const Stat& stat) {
    ZipEntry entry{.name = String(path).append(stat.is_directory() ? "/" : ""),
                   .modified = Moment::at(stat.modified).seconds,
                   .has_exact_time = !options_.no_extra};
    while (entry.name.starts_with('/') || entry.name.starts_with("./")) entry.name.erase(0, entry.name.find('/') + 1);
    if (entry.name.empty() || !wants(entry.name) ||
        (stat.is_directory() && (options_.junk_paths || options_.no_folders)))
      return;
    if (options_.junk_paths) entry.name = base_name(path);
    if (const String& first = stored_paths_[entry.name]; !first.empty()) {
      if (first != path && options_.junk_paths) status_ = kBadArguments;
      return;
    }
    stored_paths_[entry.name] = path;
    const size_t* position = positions_.find(entry.name);
    if (position == nullptr
            ? options_.freshen
            : (options_.update || options_.freshen) && archive_.entries[*position].modified >= entry.modified)
      return;
    const Result<Bytes> contents = contents_of(path, stat);
    if (!contents) {
      process_.report(path, contents.error());
      status_ = std::max(status_, kCannotRead);
      return;
    }
    entry.set_mode(stat);
    if (!is_ascii(entry.name) && is_valid_utf8(entry.name)) entry.flags = 1 << 11;
    fill_entry(entry, *contents, options_.level);
    note(formatted("{}: {} ({} {}%)\n",
                   position == nullptr ? "  adding"
                   : options_.freshen  ? "freshening"
                                       : "updating",
                   entry.name, entry.method == ZipEntry::kStored ? "stored" : "deflated",
                   ZipEntry::saving(entry.size, entry.packed.size())));
    if (position != nullptr) entry.comment = archive_.entries[*position].comment;
    (position != nullptr ? archive_.entries[*position] : archive_.entries.emplace_back()) = std::move(entry);
    if (options_.move && path != "-") moved_.emplace_back(path);
    changed_ = true;
  }

  Status save() {
    if (status_ == kBadArguments) return error(status_, "Invalid command arguments: cannot repeat names in zip file");
    if (!fits_plain_zip(archive_)) return process_.lack("writing Zip64");
    if (std::any_of(archive_.entries.begin(), archive_.entries.end(),
                    [](const ZipEntry& entry) { return entry.is_encrypted(); }))
      return process_.lack("encryption");
    Result<Writer> out = path_ == "-" ? Writer(Ref(process_.descriptors[1])) : process_.open_writer(path_);
    if (out) write_zip(process_, archive_, *out);
    if (!out || failed(out->flush())) return error(kCannotWrite, "Could not create output file");
    for (auto path = moved_.rbegin(); path != moved_.rend(); ++path) clear_place(process_.files, *path);
    return status_;
  }

  Process& process_;
  const ZipOptions& options_;
  String path_;
  ZipArchive archive_;
  StringMap<size_t> positions_;     // of the entries that were there before
  StringMap<String> stored_paths_;  // by entry
  Vector<String> moved_;
  InodeNumber own_inode_ = 0;
  Status status_ = 0;
  bool changed_ = false;
};

Status zip_files(Process& process, const ZipOptions& options, Operands operands) {
  static constexpr std::string_view kAsFilter[] = {"-", "-"};
  if (operands.empty()) operands = kAsFilter;
  Vector<std::string_view> names(operands.begin() + 1, operands.end());
  const Bytes list = options.names_from_stdin ? process.in().all() : Bytes();
  for (std::string_view rest = list; !rest.empty(); charge(price::kItem)) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (!line.empty()) names.push_back(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return Zipper(process, options, operands[0]).run(names);
}

Status run_zip(const Utility& self, Process& process, Operands arguments) {
  return run_with_options<zip_files>(kZipOptions, self, process, spread_lists(arguments, "xi"));
}

}  // namespace

extern constexpr Utility kZip{
    "zip",   "ARCHIVE [FILE]...",         "add files to a zip archive",
    run_zip, option_table<kZipOptions>(), {.compatible = "Info-ZIP Zip 3.0", .usage_status = kBadArguments}};

}  // namespace fuelsh
