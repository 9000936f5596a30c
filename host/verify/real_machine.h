// The machine's own bash and tools, under bubblewrap. Nothing else in fuelsh starts a program of the host's.
//
// A script sees a temporary folder as its root, with the machine's programs read-only, and has namespaces of its own
// for everything else, the network included. There is no way to run one but through bubblewrap.
#pragma once

#include <span>

#include "host/verify/file_listing.h"

namespace fuelsh::cli {

using Variables = std::vector<std::pair<std::string, std::string>>;

struct RealScript {
  std::string_view text;
  std::span<const std::string> args = {};
  std::string_view input = {};
  bool merge_output = false;
  Limits limits = {.timeout_ns = 30'000'000'000};
};

// One job's files, which last from script to script, and are removed with it.
class RealMachine {
 public:
  // Throws Error, saying why, unless bubblewrap is here and can confine bash.
  static void check();

  RealMachine(const FileListing& files, std::vector<std::string> read_only, std::string cwd, Variables env);
  ~RealMachine();
  RealMachine(const RealMachine&) = delete;
  RealMachine& operator=(const RealMachine&) = delete;

  // Past its time or its output limit it is ended, with that trap. None of its processes outlives the call.
  Outcome run(const RealScript& script);
  FileListing files(const FileListing& other) const { return list_folder(root_, other); }

 private:
  void show_machine();
  void remove_folder() const;
  std::vector<std::string> command_for(const RealScript& script) const;

  std::filesystem::path folder_;  // private, whatever mode the root is given
  std::filesystem::path root_;
  std::vector<std::string> shown_;      // the machine's folders
  std::vector<std::string> read_only_;  // the job's
  std::string cwd_;
  Variables env_;
};

}  // namespace fuelsh::cli
