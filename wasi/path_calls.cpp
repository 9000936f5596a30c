// The calls that name a file.
#include <algorithm>

#include "runtime/base/override.h"
#include "wasi/linux_calls.h"
#include "wasi/packed_files.h"

namespace fuelsh::wasi {
namespace {

// Where a guest's path leads.
struct Target {
  String path;  // as Files takes it
  bool in_pack = false;
  const FuelshFile* packed = nullptr;  // null if the pack has no such file
};

Follow follow_unless(int flags) { return (flags & kAtNoFollow) != 0 ? Follow::No : Follow::Yes; }

// Does `action` as if the process were in an open directory.
template <class F>
auto within_directory(Files& files, const Stream& directory, const F& action) {
  const InodeNumber inode = directory.stat().inode;
  const Override entered(files.cwd, WorkingDirectory{inode, files.tree()[inode].serial});
  return action();
}

Result<String> path_of_descriptor(Caller& caller, int fd) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  Files& files = caller.process.files;
  const Stat stat = opened.stream->stat();
  if (opened.file->packed != nullptr) return opened.file->path;
  if (stat.is_directory()) return within_directory(files, *opened.stream, [&] { return files.current_directory(); });
  const Result<Stat> named = files.stat(opened.file->path);
  if (named && named->inode == stat.inode) return opened.file->path;
  return Errno::NotFound;
}

Result<Target> resolve(Caller& caller, int at, Path path, int flags = 0) {
  if (path.size() > Files::kLongestPath) return Errno::NameTooLong;
  if (path.empty() && (flags & kAtEmptyPath) == 0) return Errno::NotFound;
  if (path.find('\0') != Path::npos) return Errno::Invalid;
  Target target{String(path)};
  // Semaphores and shared memory are files there, and multiprocessing needs them.
  if (constexpr Path kShared = "/dev/shm/"; path.starts_with(kShared) && !caller.process.kernel().as_linux)
    target.path = formatted("/tmp/.shm.{}", path.substr(kShared.size()));
  if (!path.starts_with('/') && at != kAtCwd) {
    const Opened opened = caller.program.files[at];
    if (opened && !path.empty() && !opened.stream->stat().is_directory()) return Errno::NotDirectory;
    Result<String> base = path_of_descriptor(caller, at);
    if (!base) return base.error();
    target.path = path.empty() ? std::move(*base) : join_path(*base, path);
  }
  const Pack& pack = caller.program.pack;
  if (!target.path.starts_with('/') || pack.contents().file_count == 0) return target;
  owe(8 * price::kPathStep);
  owe_bytes(target.path.size(), price::kByteLoop);
  if (String plain = normalize_path(target.path); pack.covers(plain)) {
    target.in_pack = true;
    target.packed = pack.find(plain);
    target.path = std::move(plain);
  }
  return target;
}

// Does `change` to a path that is not the pack's.
template <class F>
Reply change_at(Caller& caller, int at, Path path, const F& change, int flags = 0) {
  const Result<Target> target = resolve(caller, at, path, flags);
  if (!target) return target.error();
  return target->in_pack ? Reply(Errno::ReadOnly) : Reply(change(caller.process.files, target->path));
}

// An open file that has lost the name it was opened by can still be changed, unless it is the host's.
template <class ByPath, class InPlace>
Reply change_attributes(Caller& caller, int at, Path path, int flags, const ByPath& by_path, const InPlace& in_place) {
  const Reply reply = change_at(caller, at, path, by_path, flags);
  if (!path.empty() || (flags & kAtEmptyPath) == 0 || reply.value != Reply(Errno::NotFound).value) return reply;
  const Opened opened = caller.program.files[at];
  if (!opened) return reply;
  const Stat stat = opened.stream->stat();
  Files& files = caller.process.files;
  if (stat.inode == 0) return 0;
  if (files.tree()[stat.inode].mount != nullptr) return caller.lack("changing a mounted file by its descriptor", reply);
  if (stat.owner != files.who.user && !files.who.is_root()) return Errno::NotPermitted;
  return in_place(files.tree().edit(stat.inode).stat);
}

Result<Stat> stat_of(Caller& caller, const Target& target, Follow follow) {
  const Pack& pack = caller.program.pack;
  if (target.in_pack) return target.packed != nullptr ? Result(packed_stat(pack, *target.packed)) : Errno::NotFound;
  const Result<Stat> stat = caller.process.files.stat(target.path, follow);
  if (stat || !pack.lies_beneath(target.path)) return stat;
  return Stat{.type = FileType::Directory, .mode = 0755, .owner = 0, .group = 0};
}

uint32_t type_bits(FileType type) {
  switch (type) {
    case FileType::Directory: return kDirectoryBits;
    case FileType::Symlink: return kSymlinkBits;
    case FileType::Fifo: return kFifoBits;
    case FileType::Device: return kDeviceBits;
    default: return kRegularBits;
  }
}

FileStatus status_of(const Stat& stat) {
  constexpr uint64_t kBlock = 4096;
  return {.device = stat.inode != 0 ? 1U : 2U,
          .inode = stat.inode,
          .links = stat.links,
          .mode = type_bits(stat.type) | stat.mode,
          .owner = stat.owner,
          .group = stat.group,
          .size = stat.size,
          .block_size = kBlock,
          .blocks = (stat.size + kBlock - 1) / kBlock * (kBlock / 512),
          .accessed = Timespec::of(stat.accessed),
          .modified = Timespec::of(stat.modified),
          .changed = Timespec::of(stat.changed)};
}

Result<Ref<Stream>> open_target(Caller& caller, const Target& target, int flags, uint32_t permissions) {
  const int access = flags & kAccessModes;
  const OpenMode mode{.read = access != kWriteOnly,
                      .write = access != kReadOnly,
                      .create = (flags & kCreate) != 0,
                      .truncate = (flags & kTruncate) != 0 && access != kReadOnly,
                      .append = (flags & kAppend) != 0,
                      .exclusive = (flags & kCreate) != 0 && (flags & kExclusive) != 0};
  if ((flags & (kNoFollow | kDirectory | kNonBlocking)) != 0 && !mode.exclusive) {
    const Result<Stat> stat = stat_of(caller, target, (flags & kNoFollow) != 0 ? Follow::No : Follow::Yes);
    if (stat && (flags & kDirectory) != 0 && !stat->is_directory()) return Errno::NotDirectory;
    if (stat && stat->is_symlink()) return Errno::LinkLoop;
    if (stat && stat->type == FileType::Fifo && stat->inode != 0 && (flags & kNonBlocking) != 0) {
      // Opening both ends lets in whoever waits, and waits for nobody.
      const Result<Ref<Stream>> both = caller.process.open(target.path, {.read = true, .write = true});
      if (!both) return both.error();
      return caller.process.kernel().fifo(caller.process.files.tree()[stat->inode])->open(mode.read, mode.write);
    }
  }
  if (!target.in_pack) return caller.process.open(target.path, mode, permissions & 07777);
  if (target.packed == nullptr && !mode.create) return Errno::NotFound;
  if (target.packed == nullptr || mode.write) return Errno::ReadOnly;
  return open_packed(caller.program.pack, *target.packed);
}

}  // namespace

Reply sys_openat(Caller& caller, int at, Path path, int flags, uint32_t mode) {
  if ((flags & kNameless) != 0) return Fail::NoSupport;  // as on a file system without O_TMPFILE
  if (path == "/dev/ptmx") return caller.lack("terminals", Errno::NotFound);
  Result<Target> target = resolve(caller, at, path);
  if (!target) return target.error();
  Result<Ref<Stream>> stream = open_target(caller, *target, flags, mode);
  if (!stream) return stream.error();
  const Opened opened = opened_as(std::move(*stream), flags);
  opened.file->path = std::move(target->path);
  opened.file->packed = target->packed;
  return caller.program.files.add(opened, (flags & kCloseOnExec) != 0);
}

Reply sys_fstat(Caller& caller, int fd, Pointer<FileStatus> status) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  FileStatus found = status_of(opened.stream->stat());
  if (opened.file->socket != nullptr) found.mode = kSocketBits | 0777;
  else if (opened.stream->is_terminal()) found.mode = kDeviceBits | 0620;
  status.set(found);
  return 0;
}

Reply sys_fstatat(Caller& caller, int at, Path path, Pointer<FileStatus> status, int flags) {
  if (path.empty() && (flags & kAtEmptyPath) != 0) return sys_fstat(caller, at, status);
  const Result<Target> target = resolve(caller, at, path);
  const Result<Stat> stat = target ? stat_of(caller, *target, follow_unless(flags)) : target.error();
  if (stat) status.set(status_of(*stat));
  return stat.error();
}

Reply sys_faccessat2(Caller& caller, int at, Path path, uint32_t mode, int flags) {
  const Result<Target> target = resolve(caller, at, path);
  const Result<Stat> stat = target ? stat_of(caller, *target, follow_unless(flags)) : target.error();
  if (!stat) return stat.error();
  if (target->in_pack && (mode & 2) != 0) return Errno::ReadOnly;
  if (target->in_pack || stat->inode == 0) return (mode & ~stat->mode >> 6 & 1) != 0 ? Errno::AccessDenied : Errno::Ok;
  return caller.process.files.who.may(*stat, mode & 7) ? Errno::Ok : Errno::AccessDenied;
}

Errno list_directory(Caller& caller, const Opened& directory) {
  const Stat stat = directory.stream->stat();
  Vector<OpenFile::Entry>& listing = directory.file->listing;
  if (!stat.is_directory()) return Errno::NotDirectory;
  if (!listing.empty()) return Errno::Ok;
  listing = {{".", stat.inode, stat.type}, {"..", stat.inode, stat.type}};
  if (directory.file->packed != nullptr) {
    list_packed(caller.program.pack, *directory.file->packed, listing);
    return Errno::Ok;
  }
  Files& files = caller.process.files;
  const Override permitted(files.acts_for_host, true);  // it was checked when it was opened
  Result<Vector<DirectoryEntry>> entries = within_directory(files, *directory.stream, [&] { return files.list("."); });
  for (DirectoryEntry& entry : *entries) {
    owe(price::kPathStep);
    const auto& numbers = files.tree()[stat.inode].entries;
    const auto found = numbers.find(entry.name);
    listing.push_back({std::move(entry.name), found != numbers.end() ? found->second : 1, entry.type});
  }
  return entries.error();
}

Reply sys_getdents(Caller& caller, int fd, Span into) {
  struct [[gnu::packed]] Heading {
    uint64_t inode, next;
    uint16_t size;
    uint8_t type;
  };
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  if (const Errno error = list_directory(caller, opened); failed(error)) return error;
  size_t done = 0;
  for (size_t& index = opened.file->listed; index < opened.file->listing.size(); ++index) {
    owe(price::kItem);
    const OpenFile::Entry& entry = opened.file->listing[index];
    const size_t size = (sizeof(Heading) + entry.name.size() + 8) / 8 * 8;
    if (size > into.size() - done) return done > 0 ? Reply(done) : Errno::Invalid;
    Pointer<Heading>(into.data() + done)
        .set({entry.inode, index + 1, static_cast<uint16_t>(size), static_cast<uint8_t>(type_bits(entry.type) >> 12)});
    std::memcpy(into.data() + done + sizeof(Heading), entry.name.c_str(), entry.name.size() + 1);
    done += size;
  }
  return done;
}

Reply sys_getcwd(Caller& caller, Span into) {
  const Result<String> path = caller.process.files.current_directory();
  if (!path) return path.error();
  if (path->size() >= into.size()) return Fail::Range;
  std::memcpy(into.data(), path->c_str(), path->size() + 1);
  return path->size() + 1;
}

Reply sys_chdir(Caller& caller, Path path) {
  const Result<Target> target = resolve(caller, kAtCwd, path);
  if (!target) return target.error();
  if (target->packed != nullptr) return caller.lack("entering a folder of a pack", Errno::AccessDenied);
  return caller.process.files.change_directory(target->path);
}

Reply sys_fchdir(Caller& caller, int fd) {
  const Result<Target> target = resolve(caller, fd, ".");
  return target ? sys_chdir(caller, target->path) : target.error();
}

Reply sys_readlinkat(Caller& caller, int at, Path path, Span into) {
  const Result<Target> target = resolve(caller, at, path);
  if (!target) return target.error();
  if (target->in_pack) return target->packed != nullptr ? Errno::Invalid : Errno::NotFound;
  const Result<String> link = caller.process.files.read_link(target->path);
  if (!link) return caller.program.pack.lies_beneath(target->path) ? Errno::Invalid : link.error();
  return link->copy(into.data(), into.size());
}

Reply sys_truncate(Caller& caller, Path path, int64_t size) {
  if (size < 0) return Errno::Invalid;
  return change_at(caller, kAtCwd, path, [&](Files& /*files*/, Path resolved) {
    const Result<Ref<Stream>> stream = caller.process.open(resolved, {.write = true});
    return stream ? (*stream)->truncate(static_cast<uint64_t>(size)) : stream.error();
  });
}

Reply sys_mkdirat(Caller& caller, int at, Path path, uint32_t mode) {
  return change_at(caller, at, path, [&](Files& files, Path made) { return files.make_directory(made, mode & 01777); });
}

Reply sys_mknodat(Caller& caller, int at, Path path, uint32_t mode) {
  return change_at(caller, at, path, [&](Files& files, Path made) {
    if ((mode & kTypeBits) == kFifoBits) return files.make_fifo(made, mode & 07777);
    if ((mode & kTypeBits & ~kRegularBits) != 0) return Errno::NotPermitted;
    return caller.process.open(made, Open::Exclusive, mode & 07777).error();
  });
}

Reply sys_unlinkat(Caller& caller, int at, Path path, int flags) {
  if (const Result<Target> target = resolve(caller, at, path); target->in_pack && target->packed == nullptr)
    return Errno::NotFound;
  return change_at(caller, at, path, [&](Files& files, Path gone) {
    return (flags & kAtRemoveDirectory) != 0 ? files.remove_directory(gone) : files.unlink(gone);
  });
}

Reply sys_renameat(Caller& caller, int from_at, Path from, int to_at, Path to) {
  return change_at(caller, from_at, from, [&](Files& /*files*/, Path source) {
    return change_at(caller, to_at, to, [&](Files& files, Path target) { return files.rename(source, target); });
  });
}

Reply sys_linkat(Caller& caller, int from_at, Path from, int to_at, Path to, int flags) {
  return change_at(caller, from_at, from, [&](Files& /*files*/, Path source) {
    return change_at(caller, to_at, to, [&](Files& files, Path target) {
      const Result<String> existing = (flags & kAtFollow) != 0 ? files.real_path(source) : String(source);
      return existing ? files.link(*existing, target) : existing.error();
    });
  });
}

Reply sys_symlinkat(Caller& caller, Path target, int at, Path path) {
  return change_at(caller, at, path, [&](Files& files, Path made) { return files.make_symlink(String(target), made); });
}

Reply sys_fchmodat(Caller& caller, int at, Path path, uint32_t mode) {
  return change_at(caller, at, path, [&](Files& files, Path file) { return files.set_mode(file, mode & 07777); });
}

Reply sys_fchmod(Caller& caller, int fd, uint32_t mode) {
  return change_attributes(
      caller, fd, "", kAtEmptyPath, [&](Files& files, Path file) { return files.set_mode(file, mode & 07777); },
      [&](Stat& stat) {
        stat.mode = mode & 07777;
        return Errno::Ok;
      });
}

Reply sys_fchownat(Caller& caller, int at, Path path, uint32_t owner, uint32_t group, int flags) {
  const auto given = [](uint32_t id) { return id == UINT32_MAX ? std::nullopt : std::optional(id); };
  return change_attributes(
      caller, at, path, flags,
      [&](Files& files, Path file) { return files.set_owner(file, given(owner), given(group), follow_unless(flags)); },
      [&](Stat& stat) {
        const uint32_t new_owner = given(owner).value_or(stat.owner), new_group = given(group).value_or(stat.group);
        if ((new_owner != stat.owner || new_group != stat.group) && !caller.process.files.who.is_root())
          return Errno::NotPermitted;
        stat.owner = new_owner;
        stat.group = new_group;
        return Errno::Ok;
      });
}

Reply set_times(Caller& caller, int at, Path path, const FileTimes& times, int flags) {
  const auto chosen = [&](const Timespec& time) -> std::optional<Nanoseconds> {
    if (time.fraction == kTimeOmitted) return std::nullopt;
    return time.fraction == kTimeNow ? caller.process.now() : time.total();
  };
  for (const Timespec& time : {times.accessed, times.modified}) {
    if (!time.valid() && time.fraction != kTimeNow && time.fraction != kTimeOmitted) return Errno::Invalid;
  }
  const std::optional<Nanoseconds> accessed = chosen(times.accessed), modified = chosen(times.modified);
  return change_attributes(
      caller, at, path, flags,
      [&](Files& files, Path file) { return files.set_times(file, accessed, modified, follow_unless(flags)); },
      [&](Stat& stat) {
        stat.accessed = accessed.value_or(stat.accessed);
        stat.modified = modified.value_or(stat.modified);
        return Errno::Ok;
      });
}

Reply sys_utimensat(Caller& caller, int at, uint64_t path, Pointer<FileTimes> times, int flags) {
  const FileTimes wanted = times ? times.get() : FileTimes{{0, kTimeNow}, {0, kTimeNow}};
  if (path == 0) return set_times(caller, at, "", wanted, kAtEmptyPath);
  return set_times(caller, at, caller.program.memory->text(path), wanted, flags);
}

}  // namespace fuelsh::wasi
