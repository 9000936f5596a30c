// What cp, mv, ln and install share: finding each source's destination, and backing up what is there.
#pragma once

#include "builtins/files/dialogue.h"

namespace fuelsh::files {

struct Placement {
  OptionValue target_directory;
  OptionValue backup;  // the method; empty to take it from the environment
  OptionValue suffix;
  bool no_target_directory = false;
  bool verbose = false;
  bool strip_slashes = false;
  bool whole_path = false;  // cp --parents
  Follow follow_target = Follow::Yes;

  bool backs_up() const { return (backup || suffix) && backup != "none" && backup != "off"; }
};

template <class Options>
bool request_backup(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  if (!options.backup) options.backup = "";
  return true;
}

// Rows for the option table of a struct that derives from Placement.
#define FUELSH_PLACEMENT_OPTIONS(Options)                                                                       \
  {'b', "", files::request_backup<Options>, "back up each file that would be replaced"},                        \
      {0, "backup", &Options::backup, "[METHOD]", "the same, by a method: none, simple, numbered or existing"}, \
      {'S', "suffix", &Options::suffix, "SUFFIX", "end backups' names with this instead of ~"},                 \
      {'t', "target-directory", &Options::target_directory, "DIRECTORY", "put every SOURCE in DIRECTORY"},      \
      {'T', "no-target-directory", &Options::no_target_directory, "never put SOURCE inside DEST"},              \
      {'v', "verbose", &Options::verbose, "name each file"}

using PlaceOne = FunctionRef<void(std::string_view source, std::string_view destination)>;

// Reports bad operands, or else calls `place` for each source.
Status place_each(Process& process, const Placement& placement, Operands operands, PlaceOne place);

// Renames `path` out of the way and gives its new name, which is empty if no backups are wanted. Reports a failure.
std::optional<String> back_up(Process& process, const Placement& placement, std::string_view path);

// With -v, prints "'source' -> 'destination'".
void announce(Process& process, const Placement& placement, std::string_view verb, std::string_view source,
              std::string_view destination, std::string_view backup = {});

}  // namespace fuelsh::files
