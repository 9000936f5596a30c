#include "builtins/files/copy.h"
#include "builtins/files/facts.h"
#include "builtins/files/parents.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {
namespace {

using namespace files;

struct InstallOptions : CopyOptions {
  OptionValue mode;
  OptionValue owner;
  OptionValue group;
  bool compare = false;
  bool directories = false;
  bool parents = false;
};

constexpr Option<InstallOptions> kInstallOptions[] = {
    {'c', "", kNoEffect},
    {'C', "compare", &InstallOptions::compare, "leave alone a DEST that is the same already"},
    {'d', "directory", &InstallOptions::directories, "make each operand as a directory"},
    {'D', "", &InstallOptions::parents, "make the directories above DEST"},
    {'g', "group", &InstallOptions::group, "GROUP", "give it this group"},
    {'m', "mode", &InstallOptions::mode, "MODE", "give it this mode instead of 755"},
    {'o', "owner", &InstallOptions::owner, "OWNER", "give it this owner"},
    {'p', "preserve-timestamps", &InstallOptions::keep_times, "keep SOURCE's times"},
    {'s', "strip", kLacking},
    {0, "strip-program", kLacking, "PROGRAM"},
    {'Z', "", kNoEffect},
    FUELSH_PLACEMENT_OPTIONS(InstallOptions),
};

class Installer {
 public:
  Installer(Process& process, InstallOptions& options)
      : process_(process),
        files_(process.files),
        options_(options),
        mode_(apply_mode(options.mode.value_or("755"), 0, options.directories, 0)),
        owner_(user_id(process, options.owner.value_or(""))),
        group_(group_id(process, options.group.value_or(""))) {}

  Status run(Operands operands) {
    if (!mode_) return process_.fail("invalid mode {}", curly(process_, options_.mode.value_or("")));
    if (options_.owner && !owner_) return process_.fail("invalid user {}", quoted(*options_.owner));
    if (options_.group && !group_) return process_.fail("invalid group {}", quoted(*options_.group));
    files_.umask = 022;
    if (options_.directories && !operands.empty()) {
      for (const std::string_view path : operands) {
        if (make_above(join_path(path, "."))) finish(path);
      }
      return process_.status();
    }
    if (options_.parents && options_.target_directory && !make_above(join_path(*options_.target_directory, ".")))
      return 1;
    Copier copier(process_, options_);
    return place_each(process_, options_, operands, [&](std::string_view source, std::string_view destination) {
      if (options_.compare && is_installed(source, destination)) return;
      if (options_.parents && files_.lstat(source) && !make_above(destination)) return;
      if (copier.copy(source, destination)) finish(destination);
    });
  }

 private:
  bool make_above(std::string_view path) {
    return make_parents(process_, path, [&](std::string_view directory) {
      if (options_.verbose) process_.out().print("install: creating directory {}\n", quoted(directory));
    });
  }

  bool is_installed(std::string_view source, std::string_view destination) {
    const Result<Stat> there = files_.lstat(destination);
    if (!there || there->mode != mode_ || there->owner != owner_.value_or(files_.who.user) ||
        there->group != group_.value_or(files_.who.group))
      return false;
    charge_bytes(there->size, price::kCopy);
    const Result<Bytes> old_bytes = files_.read_file(destination);
    const Result<Bytes> new_bytes = files_.read_file(source);
    return old_bytes && new_bytes && old_bytes->view() == new_bytes->view();
  }

  void finish(std::string_view path) {
    if (const Errno error = owner_ || group_ ? files_.set_owner(path, owner_, group_) : Errno::Ok; failed(error)) {
      cannot(process_, "change ownership of", path, error);
      return;
    }
    if (const Errno error = files_.set_mode(path, mode_.value_or(0)); failed(error))
      cannot(process_, "change permissions of", path, error);
  }

  Process& process_;
  Files& files_;
  InstallOptions& options_;
  std::optional<uint32_t> mode_;
  std::optional<uint32_t> owner_;
  std::optional<uint32_t> group_;
};

Status run_install(Process& process, InstallOptions& options, Operands operands) {
  options.remove_destination = true;
  return Installer(process, options).run(operands);
}

}  // namespace

extern constexpr Utility kInstall =
    utility<run_install, kInstallOptions>("install", "SOURCE... DEST", "copy files and set their modes");

}  // namespace fuelsh
