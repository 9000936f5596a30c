// The parts of a snapshot, each written and read in one file. docs/snapshots.md gives the format.
#pragma once

#include "host/api/snapshot/encoding.h"
#include "host/api/world.h"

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

// The whole, without its header and checksum. `read` charges the current meter, and `write` none.
void write(const World& world, std::string& out);
SavedState read(std::string_view payload, const MountPoints& mounts, int64_t fuel);

}  // namespace snapshot
}  // namespace fuelsh
