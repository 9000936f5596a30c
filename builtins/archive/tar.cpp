#include "builtins/archive/tar.h"

#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {
namespace {

template <TarMode Mode>
bool set_mode(TarOptions& options, Process& process, std::string_view /*argument*/) {
  const TarMode earlier = std::exchange(options.mode, Mode);
  return earlier == TarMode::None || earlier == Mode ||
         usage_error(process, "You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option") ==
             0;
}

void place_operands(TarOptions& options) {
  for (const std::string_view name : std::exchange(options.unplaced, {})) {
    charge(price::kAllocation + current_meter->fuel_for(name.size() + options.directory.size(), price::kCopy));
    options.operands.push_back({String(name), options.directory});
  }
}

bool change_directory(TarOptions& options, Process& /*process*/, std::string_view path) {
  place_operands(options);
  charge_bytes(options.directory.size(), price::kCopy);
  options.directory = path.starts_with('/') ? String(path) : join_path(options.directory, path);
  return true;
}

bool exclude(TarOptions& options, Process& /*process*/, std::string_view pattern) {
  options.exclusions.emplace_back(pattern, PatternOptions{.ignore_case = options.ignore_case});
  return true;
}

bool exclude_version_control(TarOptions& options, Process& process, std::string_view /*argument*/) {
  for (const std::string_view name :
       {".git", ".gitignore", ".gitattributes", ".gitmodules", ".hg", ".hgignore", ".hgtags", ".svn", ".bzr",
        ".bzrignore", ".bzrtags", "CVS", ".cvsignore", "RCS", "SCCS", "_darcs"})
    exclude(options, process, name);
  return true;
}

bool exclude_backups(TarOptions& options, Process& process, std::string_view /*argument*/) {
  return exclude(options, process, "*~") && exclude(options, process, ".#*") && exclude(options, process, "#*#");
}

bool include(TarOptions& options, Process& /*process*/, std::string_view name) {
  options.unplaced.push_back(name);
  place_operands(options);
  return true;
}

template <bool Excludes>
bool read_list(TarOptions& options, Process& process, std::string_view path) {
  options.has_name_list |= !Excludes;
  for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
    for (std::string_view line; input.line(line, options.null && !Excludes ? '\0' : '\n');) {
      if (!line.empty()) (Excludes ? exclude : include)(options, process, line);
    }
  });
  return process.status() == 0;
}

template <auto Member, int64_t Least>
bool set_count(TarOptions& options, Process& process, std::string_view text) {
  options.*Member = parse_integer(text).value_or(-1);
  return (options.*Member >= Least && options.*Member <= 1 << 20) ||
         usage_error(process, formatted("{}: Invalid number", text)) == 0;
}

// A date, or a file to take it from.
template <auto Member>
bool set_time(TarOptions& options, Process& process, std::string_view text) {
  const Result<Stat> file = text.starts_with('/') || text.starts_with('.') ? process.files.stat(text) : Errno::NotFound;
  const std::optional<Moment> moment =
      file ? Moment::at(file->modified) : parse_date(process, text, Moment::at(process.now()));
  if (moment) options.*Member = moment;
  return moment || process.fail("unknown date format ‘{}’", text) == 0;
}

bool choose_program(TarOptions& options, Process& process, std::string_view program) {
  options.compression = program == "gzip" || program == "pigz"     ? Compression::Gzip
                        : program == "bzip2"                       ? Compression::Bzip2
                        : program == "xz"                          ? Compression::Xz
                        : program == "zstd" || program == "unzstd" ? Compression::Zstd
                                                                   : Compression::None;
  return options.compression != Compression::None || process.lack(formatted("-I {}", program)) == 0;
}

bool choose_format(TarOptions& options, Process& process, std::string_view name) {
  options.format = name == "ustar"                    ? TarFormat::Ustar
                   : name == "pax" || name == "posix" ? TarFormat::Pax
                                                      : TarFormat::Gnu;
  return options.format != TarFormat::Gnu || name == "gnu" || name == "oldgnu" ||
         process.lack(formatted("--format={}", name)) == 0;
}

bool more_verbose(TarOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.verbosity = options.verbosity == 0 ? 1 : 2;
  return true;
}

template <Compression Kind>
constexpr Option<TarOptions>::Handler kByCompress = set_to<&TarOptions::compression, Kind>;
template <OldFiles Policy>
constexpr Option<TarOptions>::Handler kOldFiles = set_to<&TarOptions::old_files, Policy>;

constexpr Option<TarOptions> kTarOptions[] = {
    {'c', "create", set_mode<TarMode::Create>, "make a new archive"},
    {'x', "extract", set_mode<TarMode::Extract>, "take members out"},
    {0, "get", set_mode<TarMode::Extract>, "the same"},
    {'t', "list", set_mode<TarMode::List>, "name the members"},
    {'r', "append", set_mode<TarMode::Append>, "add files at the end"},
    {'u', "update", set_mode<TarMode::Update>, "add the files that are newer than their members"},
    {'d', "diff", set_mode<TarMode::Compare>, "say where members and files differ"},
    {0, "compare", set_mode<TarMode::Compare>, "the same"},
    {0, "delete", set_mode<TarMode::Delete>, "remove members"},
    {'f', "file", &TarOptions::archive, "ARCHIVE", "the archive, rather than stdin or stdout"},
    {'C', "directory", change_directory, "DIR", "the names that follow are inside DIR"},
    {'v', "verbose", more_verbose, "name each member; twice for its details"},
    {'z', "gzip", kByCompress<Compression::Gzip>, "through gzip"},
    {0, "gunzip", kByCompress<Compression::Gzip>, "the same"},
    {'j', "bzip2", kByCompress<Compression::Bzip2>, "through bzip2"},
    {'J', "xz", kByCompress<Compression::Xz>, "through xz"},
    {'a', "auto-compress", &TarOptions::by_suffix, "let the archive's name choose"},
    {0, "zstd", kByCompress<Compression::Zstd>, "through zstd"},
    {'I', "use-compress-program", choose_program, "PROGRAM", "gzip, bzip2, xz or zstd"},
    {'H', "format", choose_format, "FORMAT", "gnu, ustar or pax"},
    {0, "posix", set_to<&TarOptions::format, TarFormat::Pax>, "--format=pax"},
    {'b', "blocking-factor", set_count<&TarOptions::blocks_per_record, 1>, "N",
     "pad the archive to a multiple of N blocks"},
    {'i', "ignore-zeros", &TarOptions::ignore_zeros, "read on past the end mark"},
    {'T', "files-from", read_list<false>, "FILE", "take names from FILE"},
    {0, "null", &TarOptions::null, "the names of -T end with NUL"},
    {0, "add-file", include, "FILE", "a name, even one that starts with a dash"},
    {0, "exclude", exclude, "PATTERN", "leave out what matches"},
    {'X', "exclude-from", read_list<true>, "FILE", "take such patterns from FILE"},
    {0, "exclude-vcs", exclude_version_control, "leave out version control's files"},
    {0, "exclude-backups", exclude_backups, "leave out editors' backups"},
    {0, "anchored", &TarOptions::anchored, "exclusions match from the start of a name"},
    {0, "ignore-case", &TarOptions::ignore_case, "patterns match either case"},
    {0, "wildcards", &TarOptions::wildcards, "members' names are patterns"},
    {0, "no-wildcards", set_to<&TarOptions::wildcards, false>, "they are not"},
    {0, "no-recursion", set_to<&TarOptions::recursive, false>, "a folder does not bring its entries"},
    {0, "recursion", &TarOptions::recursive, "it does"},
    {0, "newer-mtime", set_time<&TarOptions::newer_than>, "DATE", "only files changed after DATE"},
    {'N', "newer", set_time<&TarOptions::newer_than>, "DATE", "the same"},
    {'h', "dereference", &TarOptions::dereference, "store what symbolic links lead to"},
    {0, "hard-dereference", &TarOptions::copy_hard_links, "store each hard link as a file"},
    {'P', "absolute-names", &TarOptions::absolute_names, "keep a leading / or .."},
    {0, "strip-components", set_count<&TarOptions::strip, 0>, "N", "drop N leading components on extraction"},
    {0, "transform", &TarOptions::transforms, "EXPRESSION", "rename with sed's s command"},
    {0, "xform", &TarOptions::transforms, "EXPRESSION", "the same"},
    {0, "owner", &TarOptions::owner, "NAME", "store this owner"},
    {0, "group", &TarOptions::group, "NAME", "store this group"},
    {0, "mode", &TarOptions::mode_change, "CHANGES", "change the stored modes as chmod would"},
    {0, "mtime", set_time<&TarOptions::modified>, "DATE", "store this time"},
    {0, "clamp-mtime", &TarOptions::clamp_modified, "but only for files that are newer"},
    {0, "numeric-owner", &TarOptions::numeric_owner, "numbers rather than names"},
    {0, "remove-files", &TarOptions::remove_files, "remove the files once they are stored"},
    {0, "ignore-failed-read", &TarOptions::ignore_unreadable, "a missing file is only a warning"},
    {'O', "to-stdout", &TarOptions::to_stdout, "extract onto stdout"},
    {'k', "keep-old-files", kOldFiles<OldFiles::Refuse>, "an existing file is an error"},
    {0, "skip-old-files", kOldFiles<OldFiles::Skip>, "leave existing files alone"},
    {0, "keep-newer-files", kOldFiles<OldFiles::KeepNewer>, "leave newer files alone"},
    {0, "overwrite", kOldFiles<OldFiles::Overwrite>, "write into existing files, so that their hard links change too"},
    {'U', "unlink-first", kOldFiles<OldFiles::Replace>, "remove them first, as is usual"},
    {0, "no-overwrite-dir", &TarOptions::keep_folder_stamps, "existing folders keep their modes"},
    {0, "overwrite-dir", set_to<&TarOptions::keep_folder_stamps, false>, "they do not"},
    {'m', "touch", &TarOptions::touch, "do not restore times"},
    {'p', "preserve-permissions", set_to<&TarOptions::same_permissions, true>, "do not apply the umask"},
    {0, "same-permissions", set_to<&TarOptions::same_permissions, true>, "the same"},
    {0, "no-same-permissions", set_to<&TarOptions::same_permissions, false>, "apply it"},
    {0, "same-owner", set_to<&TarOptions::same_owner, true>, "restore owners"},
    {'o', "no-same-owner", set_to<&TarOptions::same_owner, false>, "do not"},
    {0, "full-time", &TarOptions::full_time, "list times with their seconds"},
    {0, "utc", &TarOptions::utc, "list times in UTC"},
    {0, "sort", kNoEffect, "ORDER"},
    {0, "warning", kNoEffect, "KEYWORD"},
    {0, "atime-preserve", kNoEffect, "[METHOD]"},
    {'S', "sparse", kNoEffect},
    {'B', "read-full-records", kNoEffect},
    {0, "force-local", kNoEffect},
    {0, "one-file-system", kNoEffect},
    {0, "verbatim-files-from", kNoEffect},
    {0, "acls", kNoEffect},
    {0, "no-acls", kNoEffect},
    {0, "xattrs", kNoEffect},
    {0, "no-xattrs", kNoEffect},
    {'A', "concatenate", kLacking},
    {'g', "listed-incremental", kLacking, "FILE"},
    {'G', "incremental", kLacking},
    {'K', "starting-file", kLacking, "MEMBER"},
    {'M', "multi-volume", kLacking},
    {'V', "label", kLacking, "TEXT"},
    {'W', "verify", kLacking},
    {'Z', "compress", kLacking},
    {0, "backup", kLacking, "[CONTROL]"},
    {0, "checkpoint", kLacking, "[N]"},
    {0, "exclude-caches", kLacking},
    {0, "exclude-vcs-ignores", kLacking},
    {0, "lzma", kLacking},
    {0, "no-anchored", kLacking},
    {0, "occurrence", kLacking, "[N]"},
    {0, "one-top-level", kLacking, "[DIR]"},
    {0, "pax-option", kLacking, "OPTIONS"},
    {0, "show-transformed-names", kLacking},
    {0, "to-command", kLacking, "COMMAND"},
    {0, "totals", kLacking, "[SIGNAL]"},
};

// In `tar cfC a.tar dir` the letters take their values in turn. `storage` keeps the new words.
Vector<std::string_view> without_old_style(Operands arguments, String& storage) {
  Vector<std::string_view> words;
  if (!arguments.empty() && !arguments[0].starts_with('-')) {
    charge_bytes(arguments[0].size(), price::kCompile);
    for (const char letter : arguments[0]) storage.append({'-', letter});
    arguments = arguments.subspan(1);
  }
  for (size_t at = 0; at < storage.size(); at += 2) {
    words.emplace_back(storage.data() + at, 2);
    if (contains("bCfgHIKNTVX", storage[at + 1]) && !arguments.empty()) {
      words.push_back(arguments[0]);
      arguments = arguments.subspan(1);
    }
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Status run_tar(const Utility& self, Process& process, Operands arguments) {
  String storage;
  const Vector<std::string_view> words = without_old_style(arguments, storage);
  TarOptions options;
  const auto apply = [&](size_t row, std::string_view value) {
    return kTarOptions[row].apply(options, process, value);
  };
  if (const std::optional<Status> status = parse_options(self, process, words, apply, options.unplaced)) return *status;
  place_operands(options);
  if (options.mode == TarMode::None)
    return usage_error(process, "You must specify one of the '-Acdtrux', '--delete' or '--test-label' options");
  if (options.mode_change && !apply_mode(*options.mode_change, 0, false, 0))
    return process.fail("Invalid mode given on option");
  TarJob job(process, options);
  job.renamed(".");  // a bad expression must stop it before anything is written
  if (process.status() != 0) return process.status();
  return options.mode <= TarMode::Update ? write_archive(job) : read_archive(job);
}

}  // namespace

extern constexpr Utility kTar{"tar",
                              "[FILE]...",
                              "gather files into an archive, or take them out",
                              run_tar,
                              option_table<kTarOptions>(),
                              {.compatible = "GNU tar 1.34", .usage_status = 2}};

}  // namespace fuelsh
