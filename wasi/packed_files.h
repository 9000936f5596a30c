// A pack's read-only files, as its own program sees them. They are no part of the sandbox's tree.
#pragma once

#include "wasi/open_files.h"
#include "wasi/pack.h"

namespace fuelsh::wasi {

Stat packed_stat(const Pack& pack, const FuelshFile& file);
Ref<Stream> open_packed(const Pack& pack, const FuelshFile& file);
void list_packed(const Pack& pack, const FuelshFile& folder, Vector<OpenFile::Entry>& into);

}  // namespace fuelsh::wasi
