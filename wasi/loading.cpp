// Finding and loading packs on the host.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

#include "wasi/pack.h"

namespace fuelsh::wasi {
namespace {

namespace fs = std::filesystem;

struct LoadedPacks {
  std::recursive_mutex mutex;
  std::map<std::string, Pack> by_path;
  std::map<std::string, const Pack*, std::less<>> installed;
};

LoadedPacks& loaded_packs() {
  static auto* const packs = new LoadedPacks;  // other threads may still run packs as the process exits
  return *packs;
}

// The folder of the command or the library that this code is in.
fs::path own_folder() {
  Dl_info symbol{};
  link_map* library = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
  std::error_code ignored;
  return fs::canonical(library != nullptr && *library->l_name != 0 ? library->l_name : "/proc/self/exe", ignored)
      .parent_path();
}

std::vector<fs::path> pack_folders() {
  if (const char* chosen = std::getenv("FUELSH_PACKS")) return {chosen};
  const fs::path own = own_folder();
  return {own / "packs", own / "fuelsh/packs", own.parent_path() / "lib/fuelsh/packs"};
}

}  // namespace

Pack::Loaded Pack::load(const std::string& path) {
  LoadedPacks& packs = loaded_packs();
  const std::lock_guard lock(packs.mutex);
  // A confined worker can ask for nothing but the path as it was given.
  if (const auto known = packs.by_path.find(path); known != packs.by_path.end()) return {&known->second};
  // Without a slash, dlopen would search the system's folders.
  void* const handle = dlopen((path.find('/') == std::string::npos ? "./" + path : path).c_str(), RTLD_NOW);
  if (handle == nullptr) return {.error = dlerror()};

  const auto refuse = [&](const std::string& reason) {
    dlclose(handle);
    return Loaded{.error = path + ": " + reason};
  };
  Pack pack;
  pack.contents_ = static_cast<const FuelshPack*>(dlsym(handle, "fuelsh_pack"));
  if (pack.contents_ == nullptr) return refuse("this library is not a pack");
  if (pack.contents_->abi != FUELSH_PACK_ABI) return refuse("this pack was made for another version of fuelsh");
  for (const char* const* name = pack.code().imports; *name != nullptr; ++name) {
    pack.imports_.push_back(find_import(*name));
    if (pack.imports_.back() == nullptr) return refuse(std::string("fuelsh does not have the import ") + *name);
  }
  for (const char* const* name = pack.contents_->commands; *name != nullptr; ++name) pack.commands_.emplace_back(*name);
  for (const char* const* root = pack.contents_->roots; *root != nullptr; ++root) pack.roots_.emplace_back(*root);
  Dl_info library{};
  dladdr(pack.contents_, &library);
  pack.library_base_ = library.dli_fbase;
  pack.descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (pack.descriptor_ < 0) return refuse(std::strerror(errno));
  return {&(packs.by_path[path] = std::move(pack))};
}

Pack::Loaded Pack::load_installed(std::string_view name) {
  LoadedPacks& packs = loaded_packs();
  const std::lock_guard lock(packs.mutex);
  if (const auto known = packs.installed.find(name); known != packs.installed.end()) return {known->second};
  for (const fs::path& folder : pack_folders()) {
    const fs::path path = folder / (std::string(name) + ".so");
    if (access(path.c_str(), F_OK) != 0) continue;
    Loaded loaded = load(path);
    if (loaded.pack != nullptr) packs.installed.emplace(name, loaded.pack);
    return loaded;
  }
  return {.error = "the " + std::string(name) + " pack is not installed; install the package fuelsh-pack-" +
                   std::string(name) + ", or build it with `./dev build packs` (L-PACK-001)"};
}

bool Pack::map(const FuelshMemory& memory, void* address) const {
  if (memory.size == 0) return true;
  const auto* base = static_cast<const uint8_t*>(library_base_);
  const auto& header = *static_cast<const ElfW(Ehdr)*>(library_base_);
  const auto place = static_cast<uintptr_t>(memory.bytes - base);
  for (const auto& segment : std::span(reinterpret_cast<const ElfW(Phdr)*>(base + header.e_phoff), header.e_phnum)) {
    if (segment.p_type != PT_LOAD || place - segment.p_vaddr >= segment.p_filesz) continue;
    return mmap(address, memory.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, descriptor_,
                static_cast<off_t>(place - segment.p_vaddr + segment.p_offset)) != MAP_FAILED;
  }
  return false;
}

}  // namespace fuelsh::wasi
