// Mappings, and what a program asks about itself and its machine.
#include <algorithm>

#include "runtime/process/process_table.h"
#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

// Files are held in memory, as in a tmpfs.
FileSystemFacts file_system_facts(Process& process) {
  constexpr uint64_t kTmpfs = 0x01021994, kBlock = 1024;
  const MemoryFacts memory = memory_facts(process.scheduler());
  return {kTmpfs, kBlock, memory.total, memory.free, memory.free, 0, 0, 0, Files::kLongestName, kBlock};
}

}  // namespace

// The C library has chosen the place, and zeroed it.
Reply sys_mmap(Caller& caller, Span into, int protection, int flags, int fd, int64_t offset) {
  constexpr int kWritable = 2, kSharedMapping = 1, kAnonymous = 0x20;
  const bool writes_back = (flags & kSharedMapping) != 0 && (protection & kWritable) != 0;
  Opened opened;
  if ((flags & kAnonymous) == 0) {
    opened = caller.program.files[fd];
    if (!opened) return Errno::BadDescriptor;
    if (!opened.stream->stat().is_regular()) return Fail::NoSuchDevice;
    const int access = opened.file->flags & kAccessModes;
    if (access == kWriteOnly || (writes_back && access == kReadOnly)) return Errno::AccessDenied;
    caller.program.memory->mappings.write_back(opened.stream->stat().inode);
    if (const Result<size_t> count = read_at(*opened.stream, offset, into); !count) return count;
  }
  if (!writes_back || caller.program.memory->mappings.add(caller.process.kernel(), into, opened.stream.get(), offset))
    return 0;
  return caller.lack("shared mappings that overlap", Fail::NoSuchDevice);
}

Reply sys_mremap(Caller& caller, Span from, uint64_t size, int /*flags*/, uint64_t to) {
  SharedMappings& mappings = caller.program.memory->mappings;
  if (mappings.move(from.data(), caller.bytes(to, size))) return 0;
  mappings.remove(from.data());
  return caller.lack("resizing a mapping that others share", Errno::Invalid);
}

Reply sys_uname(Caller& caller, uint64_t address) {
  constexpr size_t kField = 65;
  const std::string_view fields[] = {
      "Linux", caller.process.kernel().identity.host, kKernelRelease, kKernelVersion, "x86_64", "(none)"};
  const Span into = caller.bytes(address, std::size(fields) * kField);
  std::ranges::fill(into, 0);
  for (size_t index = 0; index < std::size(fields); ++index) fields[index].copy(&into[index * kField], kField - 1);
  return 0;
}

Reply sys_sysinfo(Caller& caller, Pointer<MachineFacts> facts) {
  const MemoryFacts memory = memory_facts(caller.process.scheduler());
  facts.set({.uptime = uptime_of(caller.process.scheduler()) / kSecond,
             .total_memory = memory.total,
             .free_memory = memory.free,
             .memory_unit = 1024});
  return 0;
}

Reply sys_statfs(Caller& caller, Path path, Pointer<FileSystemFacts> facts) {
  facts.set(file_system_facts(caller.process));
  return sys_faccessat2(caller, kAtCwd, path, 0, 0);
}

Reply sys_fstatfs(Caller& caller, int fd, Pointer<FileSystemFacts> facts) {
  facts.set(file_system_facts(caller.process));
  return caller.program.files[fd] ? Errno::Ok : Errno::BadDescriptor;
}

Reply sys_getrusage(Caller& caller, int who, Pointer<Usage> usage) {
  if (who < -1 || who > 1) return Errno::Invalid;
  const auto kilobytes = static_cast<int64_t>(caller.program.memory->size() >> 10);
  usage.set(who == -1 ? Usage{} : Usage{.user = Timeval::of(caller.program.cpu_time()), .peak_kilobytes = kilobytes});
  return 0;
}

Reply sys_times(Caller& caller, Pointer<Ticks> ticks) {
  constexpr Nanoseconds kTick = kSecond / 100;
  ticks.set_if_given({.user = caller.program.cpu_time() / kTick});
  return std::max<Nanoseconds>(caller.process.now(), 0) / kTick;
}

Reply sys_setuid(Caller& caller, uint32_t user) {
  Credentials& who = caller.process.files.who;
  if (user != who.user && !who.is_root()) return Errno::NotPermitted;
  who.user = user;
  return 0;
}

Reply sys_setgid(Caller& caller, uint32_t group) {
  Credentials& who = caller.process.files.who;
  if (group != who.group && !who.is_root()) return Errno::NotPermitted;
  who.group = group;
  return 0;
}

Reply sys_getresuid(Caller& caller, Pointer<uint32_t> real, Pointer<uint32_t> effective, Pointer<uint32_t> saved) {
  for (const Pointer<uint32_t> place : {real, effective, saved}) place.set(caller.process.files.who.user);
  return 0;
}

Reply sys_getresgid(Caller& caller, Pointer<uint32_t> real, Pointer<uint32_t> effective, Pointer<uint32_t> saved) {
  for (const Pointer<uint32_t> place : {real, effective, saved}) place.set(caller.process.files.who.group);
  return 0;
}

Reply sys_getgroups(Caller& caller, int size, uint64_t groups) {
  const Credentials& who = caller.process.files.who;
  Vector<uint32_t> all = who.other_groups ? who.other_groups->sorted : Vector<uint32_t>();
  if (std::ranges::find(all, who.group) == all.end()) all.push_back(who.group);
  owe(std::ssize(all));
  if (size != 0 && size < std::ssize(all)) return Errno::Invalid;
  for (size_t index = 0; index < all.size() && size != 0; ++index) caller.at<uint32_t>(groups, index).set(all[index]);
  return all.size();
}

Reply sys_sched_getaffinity(Caller& caller, int /*pid*/, uint64_t size, uint64_t address) {
  if (size < sizeof(uint64_t)) return Errno::Invalid;
  caller.at<uint64_t>(address).set(1);
  return sizeof(uint64_t);
}

Reply sys_prlimit(Caller& caller, int pid, int resource, Pointer<Limit> wanted, Pointer<Limit> before) {
  constexpr std::string_view kLetters = "tfdscmunlvxiqerR";  // ulimit's, in the order of Linux's numbers
  if (resource < 0 || resource >= std::ssize(kLetters)) return Errno::Invalid;
  if (pid != 0 && pid != caller.process.pid()) return caller.lack("another process's limits", Errno::NotPermitted);
  const auto shown = [](int64_t most) {
    return most == ResourceLimit::kNone ? UINT64_MAX : static_cast<uint64_t>(most);
  };
  const auto kept = [](uint64_t most) { return static_cast<int64_t>(std::min<uint64_t>(most, ResourceLimit::kNone)); };
  const ResourceLimit old = limit_of(caller.process, kLetters[resource]);
  const Errno error =
      wanted ? set_limit(caller.process, kLetters[resource], {kept(wanted.get().soft), kept(wanted.get().hard)})
             : Errno::Ok;
  before.set_if_given({shown(old.soft), shown(old.hard)});
  return error == Errno::NoDevice ? caller.lack("this limit of setrlimit (L-SHELL-003)", Errno::NotPermitted) : error;
}

Reply sys_getrandom(Caller& caller, Span into) {
  charge_bytes(into.size(), price::kByteLoop);
  for (size_t at = 0; at < into.size(); at += sizeof(uint64_t)) {
    const uint64_t bits = caller.process.kernel().random.next();
    std::memcpy(&into[at], &bits, std::min(sizeof bits, into.size() - at));
  }
  return into.size();
}

}  // namespace fuelsh::wasi
