// What the rest of the host may know of a mounted FileSource.
#pragma once

#include "runtime/vfs/mount.h"

namespace fuelsh {

bool is_file_source(const Mount& mount);
// An open file over contents that outlive the tree which reads it.
std::unique_ptr<HostFile> lent_file(std::string_view contents);

}  // namespace fuelsh
