// WASI preview 1, in terms of the Linux calls.
#include <algorithm>
#include <array>

#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

using Address = uint32_t;
// Each Linux error, and WASI's number for it.
constexpr std::pair<int, int> kErrors[] = {{1, 63},  {2, 44},  {3, 71},  {4, 27},  {6, 60},  {9, 8},   {11, 6},
                                           {13, 2},  {16, 10}, {17, 20}, {18, 75}, {19, 43}, {20, 54}, {21, 31},
                                           {22, 28}, {24, 33}, {27, 22}, {28, 51}, {29, 70}, {30, 69}, {32, 64},
                                           {34, 68}, {36, 37}, {38, 52}, {39, 55}, {40, 32}, {88, 57}, {95, 58}};
constexpr int kInputOutputError = 29;
constexpr uint64_t kRightToRead = 1 << 1, kRightToSeek = 1 << 2, kRightToTell = 1 << 5, kRightToWrite = 1 << 6,
                   kAllRights = (1 << 30) - 1;
constexpr int kWasiAppend = 1, kWasiNonBlocking = 4;

struct WasiStat {
  uint64_t device, inode, type, links, size;
  Nanoseconds accessed, modified, changed;
};

int wasi_error(Reply reply) {
  if (reply.ok()) return 0;
  const auto* found = std::ranges::find(kErrors, -reply.value, &std::pair<int, int>::first);
  return found != std::end(kErrors) ? found->second : kInputOutputError;
}

uint8_t wasi_type(FileType type) {
  return type == FileType::Regular     ? 4
         : type == FileType::Directory ? 3
         : type == FileType::Symlink   ? 7
         : type == FileType::Device    ? 2
                                       : 0;
}

int no_follow_unless(int lookup) { return (lookup & 1) != 0 ? 0 : kAtNoFollow; }

// WASI gives a result through a pointer.
template <class T>
Reply store(Reply reply, Pointer<T> result) {
  if (reply.ok()) result.set(static_cast<T>(reply.value));
  return reply;
}

Vector<Span> parts_at(const Caller& caller, Address array, uint32_t count) {
  struct Part {
    Address address, size;
  };
  Vector<Span> parts;
  for (uint32_t index = 0; index < count; ++index) {
    owe(price::kItem);
    const Part part = caller.at<Part>(array, index).get();
    parts.push_back(caller.bytes(part.address, part.size));
  }
  return parts;
}

Reply measure(const Vector<String>& strings, Pointer<uint32_t> count, Pointer<uint32_t> size) {
  owe(std::ssize(strings));
  size_t total = 0;
  for (const String& text : strings) total += text.size() + 1;
  count.set(static_cast<uint32_t>(strings.size()));
  size.set(static_cast<uint32_t>(total));
  return 0;
}

Reply lay_out(const Caller& caller, const Vector<String>& strings, Address array, uint64_t text) {
  for (size_t index = 0; index < strings.size(); text += strings[index++].size() + 1) {
    owe(price::kItem + current_meter->fuel_for(strings[index].size(), price::kCopy));
    caller.at<Address>(array, index).set(static_cast<Address>(text));
    std::memcpy(caller.bytes(text, strings[index].size() + 1).data(), strings[index].c_str(),
                strings[index].size() + 1);
  }
  return 0;
}

Reply args_get(Caller& caller, Address array, Address text) {
  return lay_out(caller, caller.program.arguments, array, text);
}
Reply args_sizes_get(Caller& caller, Pointer<uint32_t> count, Pointer<uint32_t> size) {
  return measure(caller.program.arguments, count, size);
}
Reply environ_get(Caller& caller, Address array, Address text) {
  return lay_out(caller, environment_strings(caller.process), array, text);
}
Reply environ_sizes_get(Caller& caller, Pointer<uint32_t> count, Pointer<uint32_t> size) {
  return measure(environment_strings(caller.process), count, size);
}

template <auto Call>
Reply read_time(Caller& caller, int clock, Pointer<Nanoseconds> result) {
  Timespec time{};
  const Reply reply = Call(caller, clock, Pointer<Timespec>(&time));
  result.set(time.total());
  return reply;
}
Reply clock_time_get(Caller& caller, int clock, uint64_t /*precision*/, Pointer<Nanoseconds> result) {
  return read_time<sys_clock_gettime>(caller, clock, result);
}

Reply fd_advise(Caller& caller, int fd, uint64_t /*offset*/, uint64_t /*size*/, int /*advice*/) {
  return caller.program.files[fd] ? Errno::Ok : Errno::BadDescriptor;
}
Reply fd_allocate(Caller& caller, int fd, int64_t offset, int64_t size) {
  return sys_fallocate(caller, fd, 0, offset, size);
}

int open_flags(int wasi_flags) {
  return ((wasi_flags & kWasiAppend) != 0 ? kAppend : 0) | ((wasi_flags & kWasiNonBlocking) != 0 ? kNonBlocking : 0);
}

// WASI's C library takes a device that cannot seek for a terminal.
Reply fd_fdstat_get(Caller& caller, int fd, Pointer<std::array<uint64_t, 3>> result) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  const int flags = opened.file->flags, access = flags & kAccessModes;
  const bool terminal = opened.stream->is_terminal();
  const uint64_t shown = ((flags & kAppend) != 0 ? kWasiAppend : 0) | (opened.blocks() ? 0 : kWasiNonBlocking);
  const uint64_t withheld = (terminal ? kRightToSeek | kRightToTell : 0) | (access == kReadOnly ? kRightToWrite : 0) |
                            (access == kWriteOnly ? kRightToRead : 0);
  result.set({wasi_type(terminal ? FileType::Device : opened.stream->stat().type) | shown << 16, kAllRights & ~withheld,
              kAllRights});
  return 0;
}
Reply fd_fdstat_set_flags(Caller& caller, int fd, int flags) { return sys_fcntl(caller, fd, 4, open_flags(flags)); }

Reply stat_at(Caller& caller, int at, Path path, int flags, Pointer<WasiStat> result) {
  FileStatus status{};
  const Reply reply = sys_fstatat(caller, at, path, Pointer<FileStatus>(&status), flags);
  const uint32_t bits = status.mode & kTypeBits;
  const FileType type = bits == kRegularBits     ? FileType::Regular
                        : bits == kDirectoryBits ? FileType::Directory
                        : bits == kSymlinkBits   ? FileType::Symlink
                        : bits == kDeviceBits    ? FileType::Device
                                                 : FileType::Fifo;
  result.set({status.device, status.inode, wasi_type(type), status.links, status.size, status.accessed.total(),
              status.modified.total(), status.changed.total()});
  return reply;
}
Reply fd_filestat_get(Caller& caller, int fd, Pointer<WasiStat> result) {
  return stat_at(caller, fd, "", kAtEmptyPath, result);
}
Reply path_filestat_get(Caller& caller, int at, int lookup, Span path, Pointer<WasiStat> result) {
  return stat_at(caller, at, view(path), no_follow_unless(lookup), result);
}

FileTimes chosen_times(Nanoseconds accessed, Nanoseconds modified, int which) {
  const auto chosen = [](Nanoseconds time, int bits) {
    return (bits & 1) != 0 ? Timespec::of(time) : Timespec{0, (bits & 2) != 0 ? kTimeNow : kTimeOmitted};
  };
  return {chosen(accessed, which), chosen(modified, which >> 2)};
}
Reply fd_filestat_set_times(Caller& caller, int fd, Nanoseconds accessed, Nanoseconds modified, int which) {
  return set_times(caller, fd, "", chosen_times(accessed, modified, which), kAtEmptyPath);
}
Reply path_filestat_set_times(Caller& caller, int at, int lookup, Span path, Nanoseconds accessed, Nanoseconds modified,
                              int which) {
  return set_times(caller, at, view(path), chosen_times(accessed, modified, which), no_follow_unless(lookup));
}

template <auto Transfer>
Reply transfer(Caller& caller, int fd, Address parts, uint32_t count, Pointer<uint32_t> result) {
  return store(Transfer(caller, fd, parts_at(caller, parts, count)), result);
}

template <TransferAt Transfer>
Reply transfer_at(Caller& caller, int fd, Address parts, uint32_t count, int64_t offset, Pointer<uint32_t> result) {
  return store(transfer_parts(caller, Transfer, fd, parts_at(caller, parts, count), offset), result);
}

Reply fd_renumber(Caller& caller, int fd, int to) {
  const Reply reply = sys_dup2(caller, fd, to);
  return reply.ok() && fd != to ? sys_close(caller, fd) : reply;
}

// WASI's C library makes no difference between "/a" and "a", and takes the preopened directory with the longest
// matching name. So each folder of the root is one, and what matches none of them is in the working directory
// (L-PACK-005).
std::optional<String> preopened(Caller& caller, int fd) {
  constexpr int kFirst = 3;
  Vector<String> paths{"."};
  const Result<Vector<DirectoryEntry>> entries = caller.process.files.list("/");
  for (const DirectoryEntry& entry : *entries) {
    if (entry.type == FileType::Directory) paths.push_back(join_path("/", entry.name));
  }
  for (const std::string_view root : caller.program.pack.roots()) paths.emplace_back(root);
  if (fd < kFirst || fd - kFirst >= std::ssize(paths) || fd >= Descriptors::kLimit / 2) return std::nullopt;
  return paths[fd - kFirst];
}

// The C library asks about 3, 4 and so on, until one is not open. It takes any other error for a failure.
Reply fd_prestat_get(Caller& caller, int fd, Pointer<Pair> result) {
  constexpr int kNotAFolder = 1;
  const std::optional<String> path = preopened(caller, fd);
  if (!path) return Errno::BadDescriptor;
  const Reply opened = sys_openat(caller, kAtCwd, *path, kReadOnly | kCloseOnExec, 0);
  const bool kept = opened.ok() && fd_renumber(caller, static_cast<int>(opened.value), fd).ok();
  result.set({kept ? 0 : kNotAFolder, static_cast<int>(path->size())});
  return 0;
}
Reply fd_prestat_dir_name(Caller& caller, int fd, Span into) {
  const std::optional<String> path = preopened(caller, fd);
  return path ? Reply(path->copy(into.data(), into.size())) : Errno::BadDescriptor;
}

// The last entry is cut off where the buffer ends.
Reply fd_readdir(Caller& caller, int fd, Span into, uint64_t first, Pointer<uint32_t> result) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  Vector<OpenFile::Entry>& listing = opened.file->listing;
  if (first == 0) listing.clear();
  if (const Errno error = list_directory(caller, opened); failed(error)) return error;
  size_t done = 0;
  const auto add = [&](std::string_view bytes) { done += bytes.copy(into.data() + done, into.size() - done); };
  for (uint64_t index = first; index < listing.size() && done < into.size(); ++index) {
    owe(price::kItem);
    const OpenFile::Entry& entry = listing[index];
    const uint64_t heading[] = {index + 1, entry.inode, entry.name.size() | uint64_t{wasi_type(entry.type)} << 32};
    add({reinterpret_cast<const char*>(heading), sizeof heading});
    add(entry.name);
  }
  return store(done, result);
}

Reply fd_seek(Caller& caller, int fd, int64_t offset, int whence, Pointer<uint64_t> result) {
  return store(sys_lseek(caller, fd, offset, whence), result);
}
Reply fd_tell(Caller& caller, int fd, Pointer<uint64_t> result) { return fd_seek(caller, fd, 0, 1, result); }

Reply path_create_directory(Caller& caller, int at, Span path) { return sys_mkdirat(caller, at, view(path), 0777); }
Reply path_link(Caller& caller, int from_at, int lookup, Span from, int to_at, Span to) {
  return sys_linkat(caller, from_at, view(from), to_at, view(to), (lookup & 1) != 0 ? kAtFollow : 0);
}
Reply path_open(Caller& caller, int at, int lookup, Span path, int how, uint64_t rights, uint64_t /*inherited*/,
                int wasi_flags, Pointer<int> result) {
  constexpr int kByBit[] = {kCreate, kDirectory, kExclusive, kTruncate};
  int flags = open_flags(wasi_flags) | ((lookup & 1) != 0 ? 0 : kNoFollow);
  for (size_t bit = 0; bit < std::size(kByBit); ++bit) flags |= (how >> bit & 1) != 0 ? kByBit[bit] : 0;
  if ((rights & kRightToWrite) != 0 && (flags & kDirectory) == 0)
    flags |= (rights & kRightToRead) != 0 ? kReadWrite : kWriteOnly;
  return store(sys_openat(caller, at, view(path), flags, 0666), result);
}
Reply path_readlink(Caller& caller, int at, Span path, Span into, Pointer<uint32_t> result) {
  return store(sys_readlinkat(caller, at, view(path), into), result);
}
template <int Flags>
Reply path_remove(Caller& caller, int at, Span path) {
  return sys_unlinkat(caller, at, view(path), Flags);
}
Reply path_rename(Caller& caller, int from_at, Span from, int to_at, Span to) {
  return sys_renameat(caller, from_at, view(from), to_at, view(to));
}
Reply path_symlink(Caller& caller, Span target, int at, Span path) {
  if (view(target).find('\0') != Path::npos) return Errno::Invalid;
  return sys_symlinkat(caller, view(target), at, view(path));
}

Reply poll_oneoff(Caller& caller, Address subscriptions, Address events, uint32_t count, Pointer<uint32_t> result) {
  enum : uint8_t { Clock, Readable };
  struct Subscription {
    uint64_t user;
    uint8_t kind;
    alignas(8) int32_t source;  // a clock or a descriptor
    uint64_t time, precision;
    uint16_t absolute;
  };
  struct Event {
    uint64_t user;
    uint16_t error;
    uint8_t kind;
    uint64_t bytes, hung_up;
  };
  if (count == 0) return Errno::Invalid;
  Wait& wait = caller.thread.wait;
  const Nanoseconds now = caller.process.now();
  if (caller.is_first_attempt()) wait.progress = static_cast<uint64_t>(now);
  wait.deadline = kNever;
  uint32_t ready = 0;
  for (uint32_t index = 0; index < count; ++index) {
    owe(price::kItem);
    const Subscription wanted = caller.at<Subscription>(subscriptions, index).get();
    Event event{wanted.user, 0, wanted.kind};
    if (wanted.kind == Clock) {
      const Nanoseconds due = later((wanted.absolute & 1) != 0 ? 0 : static_cast<Nanoseconds>(wait.progress),
                                    static_cast<Nanoseconds>(std::min<uint64_t>(wanted.time, kNever)));
      wait.deadline = std::min(wait.deadline, due);
      if (now < due) continue;
    } else {
      const int16_t found = poll_events(caller, wanted.source, wanted.kind == Readable ? kPollIn : kPollOut);
      if (found == 0) continue;
      event.error = static_cast<uint16_t>(wasi_error(found == kPollInvalid ? Errno::BadDescriptor : Errno::Ok));
      event.hung_up = (found & kPollHungUp) != 0 ? 1 : 0;
    }
    caller.at<Event>(events, ready++).set(event);
  }
  return ready > 0 ? store(ready, result) : caller.block();
}

Reply proc_raise(Caller& caller, int /*signal*/) { return caller.lack("proc_raise", Fail::NoCall); }
Reply yield_turn(Caller& /*caller*/) { return 0; }
template <class... Words>
Reply refuse_socket(Caller& caller, Words... /*words*/) {
  return caller.lack("sockets", Fail::NoSupport);
}

template <auto Call>
Reply wasi_call(Caller& caller) {
  owe(2 * price::kBuiltin);
  const Reply reply = call_with(Call, caller, caller.thread.state.arguments);
  return reply.blocked() ? reply : Reply(wasi_error(reply));
}

struct WasiImport {
  std::string_view name;
  size_t words;
  Import call;
};

template <auto Call>
constexpr WasiImport named(std::string_view name) {
  return {name, words_of(Call), wasi_call<Call>};
}

constexpr WasiImport kWasiImports[] = {
    named<args_get>("args_get"),
    named<args_sizes_get>("args_sizes_get"),
    named<read_time<sys_clock_getres>>("clock_res_get"),
    named<clock_time_get>("clock_time_get"),
    named<environ_get>("environ_get"),
    named<environ_sizes_get>("environ_sizes_get"),
    named<fd_advise>("fd_advise"),
    named<fd_allocate>("fd_allocate"),
    named<sys_close>("fd_close"),
    named<sys_fsync>("fd_datasync"),
    named<fd_fdstat_get>("fd_fdstat_get"),
    named<fd_fdstat_set_flags>("fd_fdstat_set_flags"),
    named<fd_filestat_get>("fd_filestat_get"),
    named<sys_ftruncate>("fd_filestat_set_size"),
    named<fd_filestat_set_times>("fd_filestat_set_times"),
    named<transfer_at<sys_pread>>("fd_pread"),
    named<fd_prestat_dir_name>("fd_prestat_dir_name"),
    named<fd_prestat_get>("fd_prestat_get"),
    named<transfer_at<sys_pwrite>>("fd_pwrite"),
    named<transfer<read_into>>("fd_read"),
    named<fd_readdir>("fd_readdir"),
    named<fd_renumber>("fd_renumber"),
    named<fd_seek>("fd_seek"),
    named<sys_fsync>("fd_sync"),
    named<fd_tell>("fd_tell"),
    named<transfer<write_from>>("fd_write"),
    named<path_create_directory>("path_create_directory"),
    named<path_filestat_get>("path_filestat_get"),
    named<path_filestat_set_times>("path_filestat_set_times"),
    named<path_link>("path_link"),
    named<path_open>("path_open"),
    named<path_readlink>("path_readlink"),
    named<path_remove<kAtRemoveDirectory>>("path_remove_directory"),
    named<path_rename>("path_rename"),
    named<path_symlink>("path_symlink"),
    named<path_remove<0>>("path_unlink_file"),
    named<poll_oneoff>("poll_oneoff"),
    named<sys_exit_group>("proc_exit"),
    named<proc_raise>("proc_raise"),
    named<sys_getrandom>("random_get"),
    named<yield_turn>("sched_yield"),
    named<refuse_socket<int, int, int>>("sock_accept"),
    named<refuse_socket<int, int, int, int, int, int>>("sock_recv"),
    named<refuse_socket<int, int, int, int, int>>("sock_send"),
    named<refuse_socket<int, int>>("sock_shutdown"),
};

}  // namespace

Import find_import(std::string_view name) {
  constexpr std::string_view kModule = "wasi_snapshot_preview1.";
  if (name == "fuelsh.syscall/7") return linux_call;
  if (!name.starts_with(kModule)) return nullptr;
  name.remove_prefix(kModule.size());
  for (const WasiImport& each : kWasiImports) {
    const char ending[] = {'/', static_cast<char>('0' + each.words)};
    if (name.starts_with(each.name) && name.substr(each.name.size()) == std::string_view(ending, 2)) return each.call;
  }
  return nullptr;
}

}  // namespace fuelsh::wasi
