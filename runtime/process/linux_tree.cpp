// The files of a Debian 12 container that scripts look for. Every run with --linux pays for making them, so there are
// few.
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

constexpr uint32_t kShadowGroup = 42;

struct SystemFile {
  std::string_view path;  // after its folder's
  FileType type;
  uint32_t mode;
  std::string_view contents;
};

constexpr SystemFile system_folder(std::string_view path, uint32_t mode = 0755) {
  return {path, FileType::Directory, mode};
}
constexpr SystemFile system_link(std::string_view path, std::string_view target) {
  return {path, FileType::Symlink, 0777, target};
}
constexpr SystemFile system_text(std::string_view path, std::string_view text, uint32_t mode = 0644) {
  return {path, FileType::Regular, mode, text};
}

constexpr std::string_view kDebianUsers = R"(root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
sys:x:3:3:sys:/dev:/usr/sbin/nologin
mail:x:8:8:mail:/var/mail:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
backup:x:34:34:backup:/var/backups:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
user:x:1000:1000::/home/user:/bin/bash
)";

constexpr std::string_view kDebianGroups = R"(root:x:0:
daemon:x:1:
bin:x:2:
sys:x:3:
adm:x:4:
tty:x:5:
mail:x:8:
sudo:x:27:
www-data:x:33:
backup:x:34:
shadow:x:42:
staff:x:50:
users:x:100:
nogroup:x:65534:
user:x:1000:
)";

constexpr std::string_view kDebianShadow = R"(root:*:20454:0:99999:7:::
daemon:*:20454:0:99999:7:::
bin:*:20454:0:99999:7:::
sys:*:20454:0:99999:7:::
mail:*:20454:0:99999:7:::
www-data:*:20454:0:99999:7:::
backup:*:20454:0:99999:7:::
nobody:*:20454:0:99999:7:::
user:!:20454:0:99999:7:::
)";

constexpr std::string_view kDebianRelease = R"-(PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
NAME="Debian GNU/Linux"
VERSION_ID="12"
VERSION="12 (bookworm)"
VERSION_CODENAME=bookworm
ID=debian
)-";

constexpr std::string_view kDebianSudoers = R"(Defaults env_reset
Defaults secure_path="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
root ALL=(ALL:ALL) ALL
%sudo ALL=(ALL:ALL) ALL
@includedir /etc/sudoers.d
)";

constexpr SystemFile kSystemFiles[] = {
    system_folder("dev/shm", 01777),
    system_text("etc/debian_version", "12.0\n"),
    system_text("etc/group", kDebianGroups),
    system_text("etc/hostname", "sandbox\n"),
    system_text("etc/hosts", "127.0.0.1\tlocalhost\n"),
    system_text("etc/os-release", kDebianRelease),
    system_text("etc/passwd", kDebianUsers),
    system_text("etc/shadow", kDebianShadow, 0640),
    system_text("etc/shells", "/bin/sh\n/bin/bash\n/usr/bin/bash\n/bin/dash\n/usr/bin/dash\n"),
    system_text("etc/sudoers", kDebianSudoers, 0440),
    // What the host puts here belongs to the sandbox's user, who must not be able to reach it.
    system_folder("etc/sudoers.d", 0750),
    system_folder("mnt"),
    system_folder("opt"),
    system_folder("proc", 0555),
    system_folder("root", 0700),
    system_folder("run"),
    system_folder("run/lock", 01777),
    system_link("sbin", "usr/sbin"),
    system_folder("srv"),
    system_folder("sys", 0555),
    system_folder("usr/lib"),
    system_folder("usr/local/lib"),
    system_folder("usr/local/sbin"),
    system_folder("usr/local/share"),
    system_folder("usr/sbin"),
    system_folder("usr/share"),
    system_folder("var"),
    system_folder("var/backups"),
    system_folder("var/cache"),
    system_folder("var/lib"),
    system_link("var/lock", "/run/lock"),
    system_folder("var/log"),
    system_link("var/run", "/run"),
    system_folder("var/spool"),
    system_folder("var/tmp", 01777),
};

// For a path with no links in it, which ends in a slash or is empty.
InodeNumber system_folder_at(Tree& tree, std::string_view path) {
  InodeNumber at = Tree::kRoot;
  for (size_t slash = 0; (slash = path.find('/')) != std::string_view::npos; path.remove_prefix(slash + 1)) {
    if (slash > 0) at = *tree.child(at, path.substr(0, slash));
  }
  return at;
}

}  // namespace

std::string_view folder_of(const Registry::Listing& listing) {
  const std::string_view name = listing.utility->name;
  return !is_linux_only(listing) || name == "su" || name == "sudo" || name == "passwd" ? "/usr/bin/" : "/usr/sbin/";
}

Bytes utility_file(std::string_view name) { return Bytes(String(kUtilityMark).append(name).append("\n")); }

void extend_to_linux(Tree& tree, const Registry& registry) {
  Stat& root = tree.edit(Tree::kRoot).stat;
  root.owner = root.group = kRootId;
  for (const SystemFile& file : kSystemFiles) {
    const size_t start = file.path.rfind('/') + 1;
    const InodeNumber folder = system_folder_at(tree, file.path.substr(0, start));
    const std::string_view name = file.path.substr(start);
    if (const InodeNumber old = *tree.child(folder, name); old != 0) {
      tree.detach(folder, name, kDefaultEpoch);
      tree.collect(old);
    }
    const InodeNumber made = add_system_file(tree, folder, name, file.type, file.mode, Bytes::borrow(file.contents));
    if (name == "shadow") tree.edit(made).stat.group = kShadowGroup;
  }
  for (const Registry::Listing& listing : registry.utilities) {
    if (!is_linux_only(listing)) continue;
    const std::string_view name = listing.utility->name;
    add_system_file(tree, system_folder_at(tree, folder_of(listing)), name, FileType::Regular, 0755,
                    utility_file(name));
  }
}

}  // namespace fuelsh
