#include "runtime/process/process.h"

#include "runtime/base/escapes.h"
#include "runtime/base/unicode.h"
#include "runtime/process/process_table.h"

namespace fuelsh {

Process::Process(Kernel& kernel, const Environment& exported)
    : environment(&exported),
      signals(*this, kernel.scheduler, kernel.next_pid(), nullptr),
      files(kernel.tree, *this),
      kernel_(kernel) {}

Process::Process(const Process& parent, Child /*tag*/)
    : name(parent.name),
      parent_pid(parent.pid()),
      environment(parent.environment),
      limits(parent.limits),
      signals(*this, parent.scheduler(), parent.kernel_.next_pid(), &parent.signals),
      descriptors(parent.descriptors),
      files(parent.files, *this),
      kernel_(parent.kernel_) {}

bool Process::utf8() const {
  for (const std::string_view variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const std::optional<String> locale = getenv(variable); locale && !locale->empty())
      return is_utf8_locale(*locale);
  }
  return false;
}

Result<Ref<Stream>> Process::open(std::string_view path, OpenMode mode, uint32_t permissions) {
  const Result<Files::Place> place = files.locate(path, mode.exclusive ? Follow::No : Follow::Yes);
  if (!place) return place.error();
  owe(price::kFileOperation);
  InodeNumber number = place->inode;
  if (number != 0 && mode.exclusive) return Errno::Exists;
  const bool is_new = number == 0;
  if (place->descriptor >= 0) {
    // As on Linux, a file is opened afresh and anything else is shared.
    const SignalTarget* holder = place->holder != 0 ? scheduler().find_process(place->holder) : &signals;
    Ref<Stream> shared(holder != nullptr ? holder->process.descriptors[place->descriptor] : nullptr);
    if (!shared) return Errno::NotFound;
    if (Ref<Stream> other = shared->reopen(mode.read, mode.write)) return other;
    const Stat stat = shared->stat();
    if (!stat.is_regular() || stat.inode == 0) return shared;
    number = stat.inode;
  } else if (number == 0) {
    if (!mode.create) return Errno::NotFound;
    const Result<InodeNumber> created = files.create(*place, FileType::Regular, permissions);
    if (created.error() == Errno::Exists && !mode.exclusive && files.stat(path)) return open(path, mode, permissions);
    if (!created) return created.error();
    number = *created;
  }
  const uint32_t needed = (mode.read ? kToRead : 0U) | (mode.write ? kToWrite : 0U);
  if (const Errno error = is_new ? Errno::Ok : files.may_open(number, needed); failed(error)) return error;
  const Inode& inode = kernel_.tree[number];
  if (inode.stat.type == FileType::Device) return open_device_stream(inode.stat, kernel_.random, mode);
  if (inode.is_generated() && inode.stat.is_regular() && !mode.write) return open_generated(number);
  if (inode.stat.type != FileType::Fifo) return open_file_stream(kernel_.tree, scheduler(), number, mode);
  if (inode.mount != nullptr) return Errno::NoDevice;  // the host's FIFO is not ours to open
  Ref<Stream> end = kernel_.fifo(inode)->open_and_meet(mode.read, mode.write);
  if (!end) return Errno::Interrupted;
  return end;
}

Result<Ref<Stream>> Process::open_generated(InodeNumber number) {
  Tree& tree = kernel_.tree;
  const uint64_t serial = tree[number].serial;
  let_jobs_start(scheduler());
  if (const Errno error = tree.holds(number, serial) ? tree.load(number) : Errno::NotFound; failed(error)) return error;
  return stream_of(std::exchange(tree.edit(number).data, {}));
}

Errno Process::admit_file(uint64_t size) {
  return limits.any() ? write_within_limit(scheduler(), 0, size, [](uint64_t /*part*/) { return Errno::Ok; })
                      : Errno::Ok;
}

Result<Reader> Process::open_reader(std::string_view path) {
  if (path == "-") {
    in_.hand_back();
    return Reader(Ref(descriptors[0]));
  }
  Result<Ref<Stream>> stream = open(path, Open::Read);
  if (!stream) return stream.error();
  if ((*stream)->stat().is_directory()) return Errno::IsDirectory;
  return Reader(std::move(*stream));
}

Result<Writer> Process::open_writer(std::string_view path, OpenMode mode) {
  Result<Ref<Stream>> stream = open(path, mode);
  if (!stream) return stream.error();
  return Writer(std::move(*stream));
}

Reader& Process::in() {
  if (in_.stream() == nullptr) in_ = Reader(Ref(descriptors[0]));
  return in_;
}

Writer& Process::out() {
  if (out_.stream() == nullptr && descriptors[1] != nullptr) out_.rebind(Ref(descriptors[1]));
  return out_;
}

void Process::write_error(std::string_view text) {
  out_.flush();
  if (const Ref<Stream> stream{descriptors[2]}) stream->write(text);
  else charge_bytes(text.size(), price::kCopy);
}

void Process::complain(std::string_view message) { write_error(formatted("{}{}: {}\n", prefix(), name, message)); }

Status Process::report(std::string_view path, Errno error) {
  String shown;
  quote_when_needed(path, shown);
  return fail("{}: {}", shown, describe(error));
}

Status Process::lack(std::string_view what) {
  kernel_.note_unsupported(name, what);
  return fail("{} is not supported by fuelsh", what);
}

Status Process::flush_and_conclude(Status status) {
  const Errno error = out_.flush();
  out_.rebind(nullptr);
  return failed(error) ? fail("write error: {}", describe(error)) : status;
}

Result<Stat> Process::stat_descriptor(int fd) const {
  const Stream* stream = descriptors[fd];
  if (stream == nullptr) return Errno::BadDescriptor;
  return stream->stat();
}

void Process::note_lack(std::string_view what) { kernel_.note_unsupported(name.empty() ? "bash" : name, what); }

}  // namespace fuelsh
