#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/extraction.h"
#include "builtins/archive/zip_format.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/utility.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

constexpr Status kWarned = 1;
constexpr Status kDamaged = 2;
constexpr Status kNoArchive = 9;
constexpr Status kUnzipBadArguments = 10;
constexpr Status kNoMatch = 11;
constexpr Status kUnzipCannotWrite = 50;

enum class Purpose : uint8_t { Extract, List, Names, Test, Pipe, Show, Comment };
enum class Overwrite : uint8_t { Ask, Always, Never };

struct UnzipOptions {
  Purpose task = Purpose::Extract;
  Overwrite overwrite = Overwrite::Ask;
  OptionValue directory;
  Vector<std::string_view> excluded;
  int quietness = 0;
  bool verbose = false;
  bool zipinfo = false;
  bool junk_paths = false;
  bool ignore_case = false;
  bool update = false;
  bool freshen = false;
  bool touch = false;
};

bool quieter(UnzipOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.quietness = options.quietness == 0 ? 1 : 2;
  return true;
}

constexpr Option<UnzipOptions> kUnzipOptions[] = {
    help_row<UnzipOptions>(),
    {'l', "", set_to<&UnzipOptions::task, Purpose::List>, "list the entries"},
    {'v', "", &UnzipOptions::verbose, "list them with their methods and sums"},
    {'Z', "", &UnzipOptions::zipinfo, "with -1: list as zipinfo does"},
    {'1', "", set_to<&UnzipOptions::task, Purpose::Names>, "with -Z: names alone"},
    {'t', "", set_to<&UnzipOptions::task, Purpose::Test>, "check the entries"},
    {'p', "", set_to<&UnzipOptions::task, Purpose::Pipe>, "write their contents to stdout"},
    {'c', "", set_to<&UnzipOptions::task, Purpose::Show>, "the same, each under its name"},
    {'z', "", set_to<&UnzipOptions::task, Purpose::Comment>, "show the archive's comment"},
    {'d', "", &UnzipOptions::directory, "DIR", "extract into DIR"},
    {'x', "", &UnzipOptions::excluded, "PATTERN...", "leave out what matches"},
    {'o', "", set_to<&UnzipOptions::overwrite, Overwrite::Always>, "replace files without asking"},
    {'n', "", set_to<&UnzipOptions::overwrite, Overwrite::Never>, "never replace a file"},
    {'u', "", &UnzipOptions::update, "replace only files that are older"},
    {'f', "", &UnzipOptions::freshen, "as -u, but make no new files"},
    {'j', "", &UnzipOptions::junk_paths, "make no folders"},
    {'C', "", &UnzipOptions::ignore_case, "patterns match either case"},
    {'D', "", &UnzipOptions::touch, "do not restore the folders' times"},
    {'q', "", quieter, "say less; twice for less still"},
    {'b', "", kNoEffect},
    {'a', "", kLacking},
    {'K', "", kLacking},
    {'L', "", kLacking},
    {'P', "", kLacking, "PASSWORD"},
    {'X', "", kLacking},
};

class Unzipper {
 public:
  Unzipper(Process& process, const UnzipOptions& options)
      : process_(process),
        out_(process.out()),
        options_(options),
        overwrite_(options.overwrite),
        talks_(options.quietness == 0 && options.task != Purpose::Pipe && options.task != Purpose::Names) {}

  Status run(std::string_view path, const ZipArchive& archive, Operands wanted) {
    if (talks_) out_.print("Archive:  {}\n", path);
    if (talks_ || options_.task == Purpose::Comment) show_comment(archive.comment);
    if (options_.task == Purpose::Comment) return 0;
    if (archive.entries.empty()) {
      complain(kWarned, formatted("warning [{}]:  zipfile is empty", path));
      return status_;
    }
    if (options_.task == Purpose::Extract && options_.directory) process_.files.make_directory(*options_.directory);

    const Vector<const ZipEntry*> chosen = choose(archive, wanted);
    if (options_.task == Purpose::List) list(chosen);
    for (const ZipEntry* entry : chosen) {
      if (options_.task == Purpose::Names) out_.line(entry->name);
      else if (options_.task != Purpose::List && is_readable(*entry))
        options_.task == Purpose::Extract ? extract(*entry) : stream(*entry);
    }
    folders_.apply(process_.files, [&](std::string_view folder, Errno error) {
      complain(kWarned, formatted("warning:  cannot set permissions for {}\n        {}", folder, describe(error)));
    });
    if (options_.task == Purpose::Test && options_.quietness < 2)
      out_.print(fmt::runtime(status_ != 0     ? "At least one error was detected in {}.\n"
                              : wanted.empty() ? "No errors detected in compressed data of {}.\n"
                                               : "No errors detected in {} for the {} file{} tested.\n"),
                 path, chosen.size(), chosen.size() == 1 ? "" : "s");
    return status_;
  }

 private:
  void complain(Status status, std::string_view message) {
    out_.flush();
    process_.write_error(formatted("{}\n", message));
    status_ = std::max(status_, status);
  }

  void show_comment(std::string_view comment) {
    if (!comment.empty()) out_.print("{}{}", comment, comment.ends_with('\n') ? "" : "\n");
  }

  Vector<const ZipEntry*> choose(const ZipArchive& archive, Operands wanted) {
    Vector<uint8_t> marks(archive.entries.size(), wanted.empty() ? 1 : 0);
    const auto mark_matches = [&](std::string_view text, uint8_t mark) {
      const Pattern pattern(text, {.ignore_case = options_.ignore_case});
      bool found = false;
      for (size_t index = 0; index < marks.size(); ++index) {
        charge(price::kItem);
        if (!pattern.matches(archive.entries[index].name)) continue;
        marks[index] = mark;
        found = true;
      }
      if (!found)
        complain(mark != 0 ? kNoMatch : 0,
                 formatted("caution: {}filename not matched:  {}", mark != 0 ? "" : "excluded ", text));
    };
    for (const std::string_view text : wanted) mark_matches(text, 1);
    for (const std::string_view text : options_.excluded) mark_matches(text, 0);
    Vector<const ZipEntry*> chosen;
    for (size_t index = 0; index < marks.size(); ++index) {
      if (marks[index] != 0) chosen.push_back(&archive.entries[index]);
    }
    return chosen;
  }

  void list(const Vector<const ZipEntry*>& entries) {
    const bool verbose = options_.verbose;
    const bool framed = options_.quietness < 2;
    if (framed)
      out_.write(verbose ? " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n--------  ------  ------- "
                           "---- ---------- ----- --------  ----\n"
                         : "  Length      Date    Time    Name\n---------  ---------- -----   ----\n");
    uint64_t size = 0;
    uint64_t packed = 0;
    for (const ZipEntry* entry : entries) {
      charge(20 * price::kItem);
      const String time = format_time(process_, "%F %R", {entry->modified});
      const String method = entry->method == ZipEntry::kStored     ? "Stored"
                            : entry->method == ZipEntry::kDeflated ? formatted("Defl:{}", "NXFS"[entry->flags >> 1 & 3])
                                                                   : formatted("Unk:{:03}", entry->method);
      if (verbose)
        out_.print("{:8}  {:7}{:8} {:3}% {} {:08x}  {}\n", entry->size, method, entry->packed.size(),
                   ZipEntry::saving(entry->size, entry->packed.size()), time, entry->crc, entry->name);
      else out_.print("{:9}  {}   {}\n", entry->size, time, entry->name);
      if (talks_) show_comment(entry->comment);
      size += entry->size;
      packed += entry->packed.size();
    }
    const String count = formatted("{} file{}", entries.size(), entries.size() == 1 ? "" : "s");
    if (framed && verbose)
      out_.print("--------          -------  ---{0:28}-------\n{1:8}         {2:8} {3:3}%{0:28}{4}\n", "", size, packed,
                 ZipEntry::saving(size, packed), count);
    else if (framed) out_.print("---------{0:21}-------\n{1:9}{0:21}{2}\n", "", size, count);
  }

  bool is_readable(const ZipEntry& entry) {
    if (!entry.is_encrypted() && (entry.method == ZipEntry::kStored || entry.method == ZipEntry::kDeflated))
      return true;
    status_ = std::max(
        status_, process_.lack(entry.is_encrypted() ? "encryption" : formatted("compression method {}", entry.method)));
    return false;
  }

  // False, with a message, if what came out is not what went in.
  bool unpack(const ZipEntry& entry, FunctionRef<void(const Bytes&)> use) {
    Reader packed(stream_of(entry.packed));
    Reader inflated(entry.method == ZipEntry::kDeflated ? make<Decompressor>(packed, Compression::Deflate) : nullptr);
    Reader& plain = entry.method == ZipEntry::kDeflated ? inflated : packed;
    uint32_t crc = 0;
    uint64_t size = 0;
    for (Bytes chunk; size <= entry.size && !(chunk = plain.chunk()).empty(); size += chunk.size()) {
      crc = add_to_crc32(crc, chunk);
      use(chunk);
    }
    if (crc == entry.crc && size == entry.size) return true;
    complain(kDamaged, formatted("{:22}  bad CRC {:08x}  (should be {:08x})", entry.name, crc, entry.crc));
    return false;
  }

  void announce(const ZipEntry& entry, std::string_view path) {
    if (talks_) out_.print("{:>11}: {:22}  \n", entry.method == ZipEntry::kStored ? "extracting" : "inflating", path);
  }

  void stream(const ZipEntry& entry) {
    if (options_.task == Purpose::Test) {
      if (unpack(entry, [](const Bytes& /*chunk*/) {}) && talks_) out_.print("    testing: {:22}   OK\n", entry.name);
      return;
    }
    announce(entry, entry.name);
    unpack(entry, [&](const Bytes& chunk) { out_.write_through(chunk); });
    if (talks_) out_.put('\n');
  }

  bool may_write(const ZipEntry& entry, std::string_view path) {
    const Result<Stat> old = process_.files.lstat(path);
    if (!old) return !options_.freshen;
    if ((options_.update || options_.freshen) && old->modified >= file_time(entry.modified)) return false;
    if (overwrite_ != Overwrite::Ask) return overwrite_ == Overwrite::Always;
    out_.flush();
    process_.write_error(formatted("replace {}? [y]es, [n]o, [A]ll, [N]one: ", path));
    std::string_view answer;
    if (!process_.in().line(answer)) {
      complain(kWarned, " NULL\n(EOF or read error, treating as \"[N]one\" ...)");
      answer = "N";
    }
    if (answer.starts_with('A') || answer.starts_with('N'))
      overwrite_ = answer[0] == 'A' ? Overwrite::Always : Overwrite::Never;
    return answer.starts_with('A') || answer.starts_with('y') || answer.starts_with('Y');
  }

  void extract(const ZipEntry& entry) {
    Files& files = process_.files;
    const std::string_view directory = options_.directory.value_or("");
    const std::string_view safe = without_unsafe_prefix(entry.name);
    if (safe.size() != entry.name.size() && !options_.junk_paths)
      complain(kWarned, formatted("warning:  stripped the leading \"/\" or \"../\" from {}", entry.name));
    if (safe.empty() || (entry.is_folder() && (options_.junk_paths || options_.freshen))) return;
    const std::string_view name = options_.junk_paths ? base_name(safe) : without_trailing_slashes(safe);
    const String path = join_path(directory, name);
    if (entry.is_folder() ? static_cast<bool>(files.lstat(path)) : !may_write(entry, path)) return;
    const uint32_t mode =
        entry.unix_mode != 0 ? entry.unix_mode & 0777U : (entry.is_folder() ? 0777 : 0666) & ~files.umask;
    Errno error = make_parents(files, directory, name);
    if (!failed(error)) error = clear_place(files, path);
    if (!failed(error))
      error = entry.is_folder()    ? create_folder(entry, path, mode)
              : entry.is_symlink() ? create_link(entry, path)
                                   : create_file(entry, path, mode);
    if (failed(error))
      complain(kUnzipCannotWrite, formatted("error:  cannot create {}\n        {}", path, describe(error)));
  }

  Errno create_folder(const ZipEntry& entry, std::string_view path, uint32_t mode) {
    if (talks_) out_.print("   creating: {}/\n", path);
    const Errno error = process_.files.make_directory(path);
    if (!failed(error))
      folders_.add(process_.files, path, mode,
                   options_.touch ? std::nullopt : std::optional(file_time(entry.modified)));
    return error;
  }

  Errno create_link(const ZipEntry& entry, std::string_view path) {
    String target;
    if (!unpack(entry, [&](const Bytes& chunk) { target += chunk.view(); })) return Errno::Ok;
    if (talks_) out_.print("    linking: {:22}  -> {} \n", path, target);
    return process_.files.make_symlink(target.c_str(), path);
  }

  Errno create_file(const ZipEntry& entry, std::string_view path, uint32_t mode) {
    Result<Writer> file = process_.open_writer(path, Open::Exclusive);
    if (!file) return file.error();
    announce(entry, path);
    unpack(entry, [&](const Bytes& chunk) { file->write(chunk); });
    if (failed(file->flush())) return file->error();
    if (const Errno error = process_.files.set_mode(path, mode); failed(error)) return error;
    return process_.files.set_times(path, file_time(entry.modified), file_time(entry.modified));
  }

  Process& process_;
  Writer& out_;
  const UnzipOptions& options_;
  Overwrite overwrite_;
  bool talks_;
  FolderStamps folders_;
  Status status_ = 0;
};

Status unzip_archive(Process& process, UnzipOptions& options, Operands operands) {
  if (options.zipinfo && options.task != Purpose::Names) return process.lack("-Z without -1");
  if (operands.empty()) return usage_error(process, "missing archive");
  if (options.verbose && options.task == Purpose::Extract) options.task = Purpose::List;
  String path(operands[0]);
  Result<Reader> file = process.open_reader(path == "-" ? "./-" : path);
  if (!file) file = process.open_reader(path += ".zip");
  const std::optional<ZipArchive> archive = file ? read_zip(process, file->all()) : std::nullopt;
  if (archive) return Unzipper(process, options).run(path, *archive, operands.subspan(1));
  if (file && options.quietness == 0 && options.task != Purpose::Pipe) process.out().print("Archive:  {}\n", path);
  if (file) process.warn("{} is not a zip file, or is damaged", path);
  else process.warn(" cannot find or open {0}, {0}.zip or {0}.ZIP.", operands[0]);
  return kNoArchive;
}

Status run_unzip(const Utility& self, Process& process, Operands arguments) {
  return run_with_options<unzip_archive>(kUnzipOptions, self, process, spread_lists(arguments, "x"));
}

}  // namespace

extern constexpr Utility kUnzip{
    "unzip",   "ARCHIVE [PATTERN]...",        "list, test or extract a zip archive",
    run_unzip, option_table<kUnzipOptions>(), {.compatible = "Info-ZIP UnZip 6.0", .usage_status = kUnzipBadArguments}};

}  // namespace fuelsh
