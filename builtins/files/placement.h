// What cp, mv, ln and install share: finding each source's destination, and backing up what is there.
#pragma once

#include "builtins/files/dialogue.h"

namespace fuelsh::files {

enum class BackupMethod : uint8_t { None, Simple, Existing, Numbered };

struct Placement {
  OptionValue target_directory;
  OptionValue backup;  // the method's name; empty to take it from the environment
  OptionValue suffix;
  bool no_target_directory = false;
  bool verbose = false;
  bool strip_slashes = false;
  bool whole_path = false;  // cp --parents
  Follow follow_target = Follow::Yes;
  // place_each works these out.
  BackupMethod backup_method = BackupMethod::None;
  bool several_sources = false;

  bool backs_up() const { return backup_method != BackupMethod::None; }
};

template <class Options>
bool request_backup(Options& options, Process& /*process*/, std::string_view method) {
  if (!options.backup || !method.empty()) options.backup = method;
  return true;
}

template <class Options>
bool set_target_directory(Options& options, Process& process, std::string_view path) {
  if (std::exchange(options.target_directory, path)) process.fail("multiple target directories specified");
  return process.status() == 0;
}

// Rows for the option table of a struct that derives from Placement.
#define FUELSH_PLACEMENT_OPTIONS(Options)                                                                            \
  {'b', "", files::request_backup<Options>, "back up each file that would be replaced"},                             \
      {0, "backup", files::request_backup<Options>, "[METHOD]",                                                      \
       "the same, by a method: none, simple, numbered or existing"},                                                 \
      {'S', "suffix", &Options::suffix, "SUFFIX", "end backups' names with this instead of ~"},                      \
      {'t', "target-directory", files::set_target_directory<Options>, "DIRECTORY", "put every SOURCE in DIRECTORY"}, \
      {'T', "no-target-directory", &Options::no_target_directory, "never put SOURCE inside DEST"},                   \
      {'v', "verbose", &Options::verbose, "name each file"}

using PlaceOne = FunctionRef<void(std::string_view source, std::string_view destination)>;

// Reports bad operands, or else calls `place` for each source.
Status place_each(Process& process, Placement& placement, Operands operands, PlaceOne place);

// What this command has put in place so far, which its later sources must not replace.
class PlacedFiles {
 public:
  explicit PlacedFiles(const Placement& placement) : placement_(placement) {}

  void add(Files& files, std::string_view path);
  bool has(std::string_view path, const Stat& stat) const;
  // Reports a refusal.
  bool may_replace(Process& process, std::string_view source, std::string_view path, const Stat& stat) const;

 private:
  const Placement& placement_;
  StringMap<InodeNumber> inodes_;
};

// The name that a backup of `path` would get now.
String backup_name(Process& process, const Placement& placement, std::string_view path);
// Renames `path` out of the way, and stores its new name. Reports a failure.
bool back_up(Process& process, const Placement& placement, std::string_view path, String& backup);
// After a failure, puts the backup back, if one was made.
void restore_backup(Process& process, std::string_view backup, std::string_view path);

// Replaces `path` by what `create` makes under another name, so that a failure leaves the old file.
Errno replace_by(Files& files, std::string_view path, FunctionRef<Errno(std::string_view name)> create);

// With -v, prints "'source' -> 'destination'".
void announce(Process& process, const Placement& placement, std::string_view verb, std::string_view source,
              std::string_view destination, std::string_view backup = {});

}  // namespace fuelsh::files
