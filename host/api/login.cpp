#include "host/api/login.h"

#include "runtime/base/override.h"
#include "runtime/process/image.h"
#include "runtime/process/spawn.h"
#include "runtime/state/login.h"

namespace fuelsh {
namespace {

constexpr std::string_view kRootsHome = "/root";

void rename_usual_user(Process& process, std::string_view name) {
  String& usual = process.kernel().identity.user;
  constexpr std::pair<std::string_view, size_t> kFiles[] = {{kPasswdFile, AccountFile::kPasswdFields},
                                                            {kGroupFile, AccountFile::kGroupFields},
                                                            {kShadowFile, AccountFile::kShadowFields}};
  for (const auto& [path, fields] : kFiles) {
    AccountFile file(process.files, path, fields);
    AccountFile::Row* row = file.find(usual);
    if (row == nullptr || file.find(name) != nullptr) continue;
    (*row)[AccountFile::kName] = name;
    require(file.save(), "write", path);
  }
  usual = name;
}

}  // namespace

void install_user(SandboxCore& core) {
  Process& process = core.guest->process;
  const std::string& name = core.options.user;
  if (name != "root" && !find_user(process, name)) {
    if (core.options.image) throw Error("the image has no user called " + name);
    rename_usual_user(process, name);
  }
  log_in(core, account_named(core, name));
  process.files.tree().given_owner = process.files.who.user;
  process.files.tree().given_group = process.files.who.group;
}

// Whatever a script has done to /etc/passwd, root is root, and the sandbox has its own user.
UserEntry account_named(SandboxCore& core, std::string_view name) {
  Process& process = core.guest->process;
  const Override hosts(process.files.acts_for_host, true);
  std::optional<UserEntry> entry = find_user(process, name);
  if (name == "root" && (!entry || entry->id != kRootId)) return {.name = name, .home = kRootsHome};
  if (entry) return std::move(*entry);
  if (name != core.options.user) throw Error("the sandbox has no user called " + std::string(name.substr(0, 100)));
  const Tree& tree = process.files.tree();
  return {.name = name, .id = tree.given_owner, .group = tree.given_group, .home = kHomeDirectory};
}

void log_in(SandboxCore& core, const UserEntry& user) {
  Vm& shell = core.guest->shell;
  Files& files = core.guest->process.files;
  const Override hosts(files.acts_for_host, true);
  files.who = credentials_of(files, user);
  show_credentials(shell);
  // No variable can hold a NUL, and /etc/passwd can.
  const auto text = [](std::string_view field) { return field.substr(0, field.find('\0')); };
  shell.import_variable("USER", text(user.name));
  shell.import_variable("HOME", user.home.empty() ? "/" : text(user.home));
  if (files.who.is_root() && shell.read(slot::kPath).view() == kDefaultPath) shell.import_variable("PATH", kRootsPath);
  if (files.who.is_root() && user.home == kRootsHome && !core.options.as_linux) files.make_directory(kRootsHome, 0700);
  core.import_environment();
}

void heed_given_file(SandboxCore& core, std::string_view path, std::string_view user) {
  if (core.options.as_linux && (path == kPasswdFile || path == kGroupFile)) log_in(core, account_named(core, user));
}

}  // namespace fuelsh
