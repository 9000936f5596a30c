// A pack is a shared library with one program, the names that run it, and read-only files. It is loaded once for the
// process, never unloaded, and shared by all sandboxes, so nothing here is counted.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wasi/pack_abi.h"

namespace fuelsh::wasi {

struct Caller;
struct Reply;
using Import = Reply (*)(Caller& caller);

class Pack {
 public:
  // A pack, or why there is none.
  struct Loaded {
    const Pack* pack = nullptr;
    std::string error;  // lint: uncounted
  };
  // These two need the host's own stack.
  static Loaded load(const std::string& path);  // lint: uncounted
  // NAME.so of those installed with fuelsh.
  static Loaded load_installed(std::string_view name);

  const FuelshPack& contents() const { return *contents_; }
  const FuelshCode& code() const { return *contents_->code; }
  std::span<const std::string_view> commands() const { return commands_; }
  std::span<const std::string_view> roots() const { return roots_; }
  int descriptor() const { return descriptor_; }
  Import import(size_t index) const { return imports_[index]; }

  // These take an absolute path in normal form.
  bool covers(std::string_view path) const;
  bool lies_beneath(std::string_view path) const;
  const FuelshFile* find(std::string_view path) const;

  // Everything in a folder, at any depth.
  std::span<const FuelshFile> within(std::string_view prefix) const;
  std::string_view path_of(const FuelshFile& file) const { return {contents_->file_bytes + file.path, file.path_size}; }
  std::string_view bytes_of(const FuelshFile& file) const { return {contents_->file_bytes + file.contents, file.size}; }

  // Puts a private, copy-on-write view of these pages at `address`. False if the host refuses.
  bool map(const FuelshMemory& memory, void* address) const;

 private:
  std::span<const FuelshFile> files() const { return {contents_->files, static_cast<size_t>(contents_->file_count)}; }

  const FuelshPack* contents_ = nullptr;
  const void* library_base_ = nullptr;
  int descriptor_ = -1;
  std::vector<std::string_view> commands_;  // lint: uncounted
  std::vector<std::string_view> roots_;     // lint: uncounted
  std::vector<Import> imports_;             // lint: uncounted
};

// Null if fuelsh has no import of this "module.name/arguments".
Import find_import(std::string_view name);

}  // namespace fuelsh::wasi
