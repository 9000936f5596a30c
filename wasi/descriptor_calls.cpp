// Reading, writing, duplicating and locking.
#include <algorithm>

#include "runtime/io/lock_table.h"
#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

constexpr int kMostParts = 1024;
// Closing a file wakes nobody, so one who waits for a lock looks again this often.
constexpr Nanoseconds kLockPause = kSecond / 200;

struct RangeLock {
  int16_t kind, whence;
  int64_t start, size;
  int32_t pid;
};

Result<Vector<Span>> gather(const Caller& caller, uint64_t address, int count) {
  struct Part {
    uint64_t address, size;
  };
  if (count < 0 || count > kMostParts) return Errno::Invalid;
  owe(price::kItem * count);
  Vector<Span> parts;
  for (int index = 0; index < count; ++index) {
    const Part part = caller.at<Part>(address, index).get();
    parts.push_back(caller.bytes(part.address, part.size));
  }
  return parts;
}

size_t total_size(std::span<const Span> parts) {
  size_t size = 0;
  for (const Span part : parts) size += part.size();
  return size;
}

// Does `transfer` to a file, which must first have what this program has written through a mapping.
template <class F>
Reply through_mappings(Caller& caller, const Stream& stream, bool writes, const F& transfer) {
  SharedMappings& mappings = caller.program.memory->mappings;
  const InodeNumber file = mappings.empty() ? 0 : stream.stat().inode;
  if (file != 0) mappings.write_back(file);
  const Reply reply = transfer();
  if (file != 0 && writes) mappings.read_again(file);
  return reply;
}

Reply read_ready(Stream& stream, std::span<const Span> parts) {
  size_t done = 0;
  if (const Stat stat = stream.stat(); stat.is_regular() || stat.type == FileType::Device) {
    for (const Span part : parts) {
      const Result<size_t> count = read_fully(stream, part);
      if (!count && done == 0) return count;
      done += *count;
      if (*count < part.size()) break;
    }
    return done;
  }
  const Result<Bytes> chunk = stream.read(total_size(parts));
  if (!chunk) return chunk.error();
  owe_bytes(chunk->size(), price::kCopy);
  for (const Span part : parts) done += chunk->view().copy(part.data(), part.size(), done);
  return done;
}

// Writes what has not been written yet, as far as there is room.
Reply write_some(Caller& caller, const Opened& opened, std::span<const Span> parts) {
  Stream& stream = *opened.stream;
  uint64_t& done = caller.thread.wait.progress;
  const size_t size = total_size(parts);
  size_t room = size <= kAtomicWrite && stream.room() < size ? 0 : stream.room();
  size_t skipped = done;
  for (const Span part : parts) {
    const size_t start = std::min(skipped, part.size());
    skipped -= start;
    const std::string_view text = view(part).substr(start, room);
    if (text.empty()) continue;
    if (const Errno error = stream.write(text); failed(error)) return done > 0 ? Reply(done) : Reply(error);
    done += text.size();
    room -= text.size();
  }
  if (done == size) return done;
  const Reply reply = caller.block_on(opened, true);
  return reply.blocked() || done == 0 ? reply : Reply(done);
}

void forget_locks(Caller& caller, int fd) {
  if (const Opened opened = caller.program.files[fd]) caller.program.locks.release(opened.stream->stat().inode);
}

Reply try_again_soon(Caller& caller) {
  caller.thread.wait.deadline = later(caller.process.now(), kLockPause);
  return caller.block();
}

enum class Locking : uint8_t { Test, Try, Wait };

Reply lock_range(Caller& caller, Stream& stream, Pointer<RangeLock> request, Locking how) {
  RangeLock range = request.get();
  const Stat stat = stream.stat();
  const uint64_t base = range.whence == 0 ? 0 : range.whence == 1 ? *stream.seek(0, Whence::Current) : stat.size;
  const uint64_t from = base + static_cast<uint64_t>(range.start), to = from + static_cast<uint64_t>(range.size);
  const uint64_t start = range.size < 0 ? to : from, end = range.size < 0 ? from : range.size == 0 ? UINT64_MAX : to;
  if (range.kind < 0 || range.kind > 2 || start > INT64_MAX) return Errno::Invalid;
  const RecordLocks::Lock wanted{stat.inode, start, end, static_cast<RecordLocks::Kind>(range.kind),
                                 caller.process.pid()};
  const std::optional<RecordLocks::Lock> held = caller.program.locks.conflict(wanted);
  if (how == Locking::Test) {
    range.kind = static_cast<int16_t>(RecordLocks::Kind::None);
    if (held) {
      range = {static_cast<int16_t>(held->kind), 0, static_cast<int64_t>(held->start),
               held->end == UINT64_MAX ? 0 : static_cast<int64_t>(held->end - held->start), held->pid};
    }
    request.set(range);
    return 0;
  }
  if (held) return how == Locking::Wait ? try_again_soon(caller) : Fail::Again;
  if (stat.inode != 0) caller.program.locks.set(wanted);
  return 0;
}

}  // namespace

Reply read_into(Caller& caller, int fd, std::span<const Span> parts) {
  const Opened opened = caller.program.files[fd];
  if (!opened || (opened.file->flags & kAccessModes) == kWriteOnly) return Errno::BadDescriptor;
  if (total_size(parts) == 0) return 0;
  Stream& stream = *opened.stream;
  if (stream.changes(false) == nullptr)
    return through_mappings(caller, stream, false, [&] { return read_ready(stream, parts); });
  const Prepaid keeps_turn(0);
  return stream.ready() ? read_ready(stream, parts) : caller.block_on(opened, false);
}

Reply write_from(Caller& caller, int fd, std::span<const Span> parts) {
  const Opened opened = caller.program.files[fd];
  if (!opened || (opened.file->flags & kAccessModes) == kReadOnly) return Errno::BadDescriptor;
  if (opened.stream->changes(true) == nullptr)
    return through_mappings(caller, *opened.stream, true, [&] { return write_some(caller, opened, parts); });
  const Prepaid keeps_turn(0);
  return write_some(caller, opened, parts);
}

Reply sys_read(Caller& caller, int fd, Span into) { return read_into(caller, fd, {&into, 1}); }

Reply sys_write(Caller& caller, int fd, Span text) { return write_from(caller, fd, {&text, 1}); }

Reply sys_readv(Caller& caller, int fd, uint64_t parts, int count) {
  const Result<Vector<Span>> spans = gather(caller, parts, count);
  return spans ? read_into(caller, fd, *spans) : spans.error();
}

Reply sys_writev(Caller& caller, int fd, uint64_t parts, int count) {
  const Result<Vector<Span>> spans = gather(caller, parts, count);
  return spans ? write_from(caller, fd, *spans) : spans.error();
}

Reply sys_pread(Caller& caller, int fd, Span into, int64_t offset) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  return through_mappings(caller, *opened.stream, false, [&] { return Reply(read_at(*opened.stream, offset, into)); });
}

Reply sys_pwrite(Caller& caller, int fd, Span text, int64_t offset) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  return through_mappings(caller, *opened.stream, true, [&] {
    const Errno error = write_at(*opened.stream, offset, view(text));
    return failed(error) ? Reply(error) : Reply(text.size());
  });
}

Reply sys_preadv(Caller& caller, int fd, uint64_t parts, int count, int64_t offset) {
  const Result<Vector<Span>> spans = gather(caller, parts, count);
  return spans ? transfer_parts(caller, sys_pread, fd, *spans, offset) : spans.error();
}

Reply sys_pwritev(Caller& caller, int fd, uint64_t parts, int count, int64_t offset) {
  const Result<Vector<Span>> spans = gather(caller, parts, count);
  return spans ? transfer_parts(caller, sys_pwrite, fd, *spans, offset) : spans.error();
}

Reply transfer_parts(Caller& caller, TransferAt transfer, int fd, std::span<const Span> parts, int64_t offset) {
  uint64_t done = 0;
  for (const Span part : parts) {
    const Reply reply = transfer(caller, fd, part, static_cast<int64_t>(static_cast<uint64_t>(offset) + done));
    if (!reply.ok()) return done > 0 ? Reply(done) : reply;
    done += static_cast<uint64_t>(reply.value);
  }
  return done;
}

Reply sys_close_range(Caller& caller, uint32_t first, uint32_t last, int flags) {
  if (flags != 0 || first > last) return Errno::Invalid;
  for (uint32_t fd = first; fd <= last && fd < Descriptors::kLimit; ++fd) {
    owe(price::kStep);
    static_cast<void>(sys_close(caller, static_cast<int>(fd)));
  }
  return 0;
}

Reply sys_close(Caller& caller, int fd) {
  if (!caller.program.files[fd]) return Errno::BadDescriptor;
  forget_locks(caller, fd);
  caller.program.files.close(fd);
  return 0;
}

Reply sys_lseek(Caller& caller, int fd, int64_t offset, int whence) {
  constexpr int kData = 3, kHole = 4;
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  if (whence == kData || whence == kHole) {
    if (offset < 0 || static_cast<uint64_t>(offset) >= opened.stream->stat().size) return Errno::NoDevice;
    return whence == kData ? opened.stream->seek(offset, Whence::Start) : opened.stream->seek(0, Whence::End);
  }
  if (whence < 0 || whence > 2) return Errno::Invalid;
  if (whence == 0) opened.file->listed = static_cast<size_t>(offset);
  if (whence == 0 && offset == 0) opened.file->listing.clear();
  return opened.stream->seek(offset, static_cast<Whence>(whence));
}

Reply sys_ioctl(Caller& caller, int fd, uint32_t request, uint64_t argument) {
  constexpr uint32_t kWindowSize = 0x5413, kBytesWaiting = 0x541B, kSetNonBlocking = 0x5421, kKeepOnExec = 0x5450,
                     kDropOnExec = 0x5451;
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  switch (request) {
    case kKeepOnExec:
    case kDropOnExec: caller.program.files.closes_on_exec(fd) = request == kDropOnExec; return 0;
    case kSetNonBlocking:
      opened.file->flags &= ~kNonBlocking;
      if (caller.at<int>(argument).get() != 0) opened.file->flags |= kNonBlocking;
      return 0;
    case kBytesWaiting: {
      const Result<Bytes> waiting = opened.stream->read(INT32_MAX, 0);
      if (!waiting->empty()) opened.stream->unread(*waiting);
      caller.at<int>(argument).set(static_cast<int>(waiting->size()));
      return 0;
    }
    default: break;
  }
  if (!opened.stream->is_terminal()) return Fail::NotTerminal;
  if (request != kWindowSize) return caller.lack("a terminal's settings", Fail::NotTerminal);
  caller.at<Pair>(argument).set({24 | 80 << 16, 0});
  return 0;
}

Reply sys_dup2(Caller& caller, int fd, int to) {
  if (fd != to) return sys_dup3(caller, fd, to, 0);
  return caller.program.files[fd] ? Reply(fd) : Errno::BadDescriptor;
}

Reply sys_dup3(Caller& caller, int fd, int to, int flags) {
  if (fd == to) return Errno::Invalid;
  const Opened opened = caller.program.files[fd];
  if (!opened || to < 0 || to >= Descriptors::kLimit) return Errno::BadDescriptor;
  forget_locks(caller, to);
  caller.program.files.set(to, opened, (flags & kCloseOnExec) != 0);
  return to;
}

Reply sys_fcntl(Caller& caller, int fd, int command, uint64_t argument) {
  enum : uint16_t { Duplicate, GetFd, SetFd, GetFlags, SetFlags, GetLock, SetLock, AwaitLock };
  enum : uint16_t { DuplicateUntilExec = 1030, GetPipeSize = 1032 };
  OpenFiles& files = caller.program.files;
  const Opened opened = files[fd];
  if (!opened) return Errno::BadDescriptor;
  const int number = static_cast<int>(argument);
  switch (command) {
    case Duplicate:
    case DuplicateUntilExec:
      if (number < 0 || number >= Descriptors::kLimit) return Errno::Invalid;
      return files.add(opened, command == DuplicateUntilExec, number);
    case GetFd: return files.closes_on_exec(fd);
    case SetFd: files.closes_on_exec(fd) = (number & 1) != 0; return 0;
    case GetFlags: return opened.file->flags;
    case SetFlags:
      if ((number & ~opened.file->flags & kAppend) != 0) static_cast<void>(opened.stream->seek(0, Whence::End));
      opened.file->flags = (opened.file->flags & kAccessModes) | (number & (kAppend | kNonBlocking));
      return 0;
    case GetLock:
    case SetLock:
    case AwaitLock:
      return lock_range(caller, *opened.stream, caller.at<RangeLock>(argument),
                        static_cast<Locking>(command - GetLock));
    case GetPipeSize: return Pipe::kCapacity;
    default: return caller.lack(formatted("fcntl's command {}", command), Errno::Invalid);
  }
}

Reply sys_flock(Caller& caller, int fd, int operation) {
  constexpr int kShared = 1, kAlone = 2, kAtOnce = 4, kUnlock = 8;
  Stream* stream = fd >= 0 ? caller.process.descriptors[fd] : nullptr;
  const int kind = operation & ~kAtOnce;
  if (stream == nullptr) return Errno::BadDescriptor;
  if (kind != kShared && kind != kAlone && kind != kUnlock) return Errno::Invalid;
  const Lock lock = kind == kShared ? Lock::Shared : kind == kAlone ? Lock::Exclusive : Lock::None;
  if (caller.process.kernel().service<LockTable>().try_lock(*stream, lock)) return 0;
  return (operation & kAtOnce) != 0 ? Fail::Again : try_again_soon(caller);
}

Reply sys_fsync(Caller& caller, int fd) {
  const Opened opened = caller.program.files[fd];
  return !opened ? Errno::BadDescriptor : opened.stream->stat().type == FileType::Fifo ? Errno::Invalid : Errno::Ok;
}

Reply sys_ftruncate(Caller& caller, int fd, int64_t size) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  return size < 0 ? Errno::Invalid : opened.stream->truncate(static_cast<uint64_t>(size));
}

Reply sys_fallocate(Caller& caller, int fd, int mode, int64_t offset, int64_t size) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  if (mode != 0) return Fail::NoSupport;
  if (offset < 0 || size <= 0 || size > INT64_MAX - offset) return Errno::Invalid;
  const auto end = static_cast<uint64_t>(offset + size);
  return end > opened.stream->stat().size ? opened.stream->truncate(end) : Errno::Ok;
}

Reply sys_pipe2(Caller& caller, Pointer<Pair> ends, int flags) {
  const Ref<Pipe> pipe = make<Pipe>(caller.process.scheduler());
  flags &= ~kAccessModes;
  return add_pair(caller, opened_as(pipe->open(true, false), flags | kReadOnly),
                  opened_as(pipe->open(false, true), flags | kWriteOnly), flags, ends);
}

Reply add_pair(Caller& caller, const Opened& first, const Opened& second, int flags, Pointer<Pair> ends) {
  OpenFiles& files = caller.program.files;
  owe(price::kFileOperation);
  const Reply one = files.add(first, (flags & kCloseOnExec) != 0);
  if (!one.ok()) return one;
  const Reply other = files.add(second, (flags & kCloseOnExec) != 0);
  if (other.ok()) ends.set({static_cast<int>(one.value), static_cast<int>(other.value)});
  else files.close(static_cast<int>(one.value));
  return other.ok() ? Reply(0) : other;
}

}  // namespace fuelsh::wasi
