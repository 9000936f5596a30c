// /proc, with --linux. An entry is made in the tree when it is looked up or listed, and a file's text whenever it is
// read. So a run that never looks there pays nothing, and whatever walks the tree by inode needs to know nothing of it.
#pragma once

#include "runtime/vfs/tree.h"

namespace fuelsh {

class Kernel;

class ProcFiles final : public FileGenerator {
 public:
  explicit ProcFiles(Kernel& kernel) : kernel_(kernel) {}

  // For the length of a run, takes over /proc if that is an empty folder. It is left empty again.
  void begin_run();
  void end_run();

 private:
  Errno generate(const Tree& tree, InodeNumber number, std::string_view name) override;
  HeldDescriptor descriptor_behind(const Inode& link) const override;
  Result<Stat> stat_descriptor(HeldDescriptor held) const override;

  Kernel& kernel_;
  InodeNumber root_ = 0;
};

}  // namespace fuelsh
