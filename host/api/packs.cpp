#include "host/api/packs.h"

#include "host/api/embedding.h"
#include "wasi/run.h"

namespace fuelsh {
namespace {

const wasi::Pack& load_pack(const std::string& path) {
  const wasi::Pack::Loaded loaded = wasi::Pack::load(path);
  if (loaded.pack == nullptr) throw Error("cannot load a pack: " + loaded.error);
  return *loaded.pack;
}

}  // namespace

void add_packs(Sandbox& sandbox, const SandboxOptions& options) {
  for (const std::string& path : options.packs) {
    const wasi::Pack& pack = load_pack(path);
    for (const std::string_view name : pack.commands()) add_command(sandbox, name, {.pack = &pack});
  }
}

std::vector<int> load_all_packs(const SandboxOptions& options) {
  std::vector<int> descriptors;
  for (const std::string& path : options.packs) descriptors.push_back(load_pack(path).descriptor());
  for (const std::string_view name : wasi::kInstalledPacks) {
    if (const wasi::Pack* pack = wasi::Pack::load_installed(name).pack) descriptors.push_back(pack->descriptor());
  }
  return descriptors;
}

}  // namespace fuelsh
