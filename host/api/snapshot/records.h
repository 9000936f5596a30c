// The parts of a snapshot, each written and read in one file. docs/snapshots.md gives the format.
#pragma once

#include "host/api/sandbox_core.h"
#include "host/api/snapshot/encoding.h"

namespace fuelsh {

using MountPoints = std::vector<SandboxOptions::MountPoint>;

struct TreeRecord {
  static void write(snapshot::Encoder& out, const Tree& tree, const MountPoints& mounts);
  // Into a tree that holds only its root. Gives the highest inode number.
  static InodeNumber read(snapshot::Decoder& in, Tree& tree, const MountPoints& mounts);
};

namespace snapshot {

void write_shell(Encoder& out, const Shell& shell);
// Over the state of a shell with no environment.
void read_shell(Decoder& in, ShellState& state, Names& names);

// What a user or a host may be called.
bool is_account_name(std::string_view name);

// What the host gave the sandbox, which no script can change. Version 1 has none of it.
struct HostSetup {
  std::vector<std::pair<std::string, std::string>> env;
  std::string cwd;
  std::vector<std::string> commands;
  std::string user;
  bool as_linux = false;
  std::optional<Sh> sh;
};

struct Contents {
  SavedState state;
  HostSetup setup;
};

inline constexpr uint64_t kFormatVersion = 3;

// The whole, without its header and checksum. `read` charges the current meter, and `write` none.
// What is written without its files is read with `files`.
void write(const SandboxCore& core, std::string& out, bool with_files = true);
Contents read(std::string_view payload, uint64_t version, const MountPoints& mounts, int64_t fuel,
              const Tree* files = nullptr);
// Rewrites the length and the checksum of a whole snapshot.
void seal(std::string& data);

}  // namespace snapshot
}  // namespace fuelsh
