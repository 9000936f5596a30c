// What the parts of tar share: the command line's meaning, and the chores of every mode.
#pragma once

#include "builtins/archive/codec.h"
#include "builtins/archive/tar_format.h"
#include "builtins/support/utility.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {

enum class TarMode : uint8_t { None, Create, Append, Update, Extract, List, Compare, Delete };
enum class OldFiles : uint8_t { Replace, Overwrite, Refuse, Skip, KeepNewer };

// A file or member named on the command line, with the -C that was in force there.
struct TarOperand {
  String name;
  String directory;
};

struct TarOptions {
  TarMode mode = TarMode::None;
  Compression compression = Compression::None;
  TarFormat format = TarFormat::Gnu;
  OldFiles old_files = OldFiles::Replace;
  int verbosity = 0;
  int64_t strip = 0;
  int64_t blocks_per_record = 20;
  OptionValue archive;
  OptionValue owner;
  OptionValue group;
  OptionValue mode_change;
  std::optional<Moment> modified;
  std::optional<Moment> newer_than;
  Vector<std::string_view> transforms;
  Vector<Pattern> exclusions;
  Vector<std::string_view> unplaced;  // operands that have yet to get their directory
  Vector<TarOperand> operands;
  String directory;
  bool has_name_list = false;
  bool absolute_names = false;
  bool anchored = false;
  bool by_suffix = false;
  bool clamp_modified = false;
  bool dereference = false;
  bool copy_hard_links = false;
  bool full_time = false;
  bool ignore_case = false;
  bool ignore_unreadable = false;
  bool ignore_zeros = false;
  bool keep_folder_stamps = false;
  bool null = false;
  bool numeric_owner = false;
  bool recursive = true;
  bool remove_files = false;
  std::optional<bool> same_owner;  // root has both by default
  std::optional<bool> same_permissions;
  bool to_stdout = false;
  bool touch = false;
  bool utc = false;
  bool wildcards = false;

  bool replaces() const { return old_files == OldFiles::Replace || old_files == OldFiles::Overwrite; }
  std::string_view archive_path() const { return archive.value_or("-"); }
};

class TarJob {
 public:
  TarJob(Process& owner, const TarOptions& chosen) : process(owner), options(chosen) {}

  bool excludes(std::string_view name) const;
  // Without a leading "/" or "../", unless -P was given.
  std::string_view safe_name(std::string_view name);
  // After --transform.
  String renamed(std::string_view name);
  // The line of -t or -v.
  void show(const TarMember& member, std::string_view name, int verbosity);
  Status cannot(std::string_view verb, std::string_view path, Errno error) {
    return process.fail("{}: Cannot {}: {}", path, verb, describe(error));
  }
  Status give_up() { return process.fail("Error is not recoverable: exiting now"); }
  Status finish() {
    return process.status() != 0 ? process.fail("Exiting with failure status due to previous errors") : 0;
  }

  Process& process;
  const TarOptions& options;

 private:
  StringMap<bool> removed_prefixes_;
  size_t owner_and_size_width_ = 19;
};

// -c, -r and -u.
Status write_archive(TarJob& job);
// -x, -t, -d and --delete.
Status read_archive(TarJob& job);

}  // namespace fuelsh
