#include "wasi/open_files.h"

#include <cstring>

namespace fuelsh::wasi {
namespace {

template <class F>
auto at_offset(Stream& stream, uint64_t offset, const F& transfer) -> decltype(transfer()) {
  const Prepaid keeps_turn(0);
  const Result<uint64_t> before = stream.seek(0, Whence::Current);
  if (!before) return before.error();
  if (const Result<uint64_t> moved = stream.seek(static_cast<int64_t>(offset), Whence::Start); !moved)
    return moved.error();
  const auto result = transfer();
  static_cast<void>(stream.seek(static_cast<int64_t>(*before), Whence::Start));
  return result;
}

}  // namespace

OpenFiles::OpenFiles(const OpenFiles& parent, Descriptors& descriptors)
    : descriptors_(descriptors), slots_(parent.slots_) {
  owe(price::kAllocation * std::ssize(slots_));
}

Opened OpenFiles::operator[](int fd) {
  Stream* stream = fd >= 0 ? descriptors_[fd] : nullptr;
  if (stream == nullptr) return {};
  Ref<OpenFile>& file = slots_[fd].file;
  if (!file) file = make<OpenFile>();  // it is inherited
  return {Ref(stream), file};
}

Reply OpenFiles::add(const Opened& opened, bool close_on_exec, int from) {
  const int fd = descriptors_.lowest_free(from);
  if (fd < 0) return Errno::TooManyOpen;
  set(fd, opened, close_on_exec);
  return fd;
}

void OpenFiles::set(int fd, const Opened& opened, bool close_on_exec) {
  slots_[fd] = {opened.file, close_on_exec};
  descriptors_.set(fd, opened.stream);
}

void OpenFiles::close(int fd) {
  slots_.erase(fd);
  descriptors_.set(fd, nullptr);
}

void OpenFiles::close_for_exec() {
  for (const auto& [fd, slot] : slots_) {
    if (slot.close_on_exec) descriptors_.set(fd, nullptr);
  }
  slots_.clear();
}

Opened opened_as(Ref<Stream> stream, int flags) {
  Opened opened{std::move(stream), make<OpenFile>()};
  opened.file->flags = flags & (kAccessModes | kAppend | kNonBlocking);
  return opened;
}

Result<size_t> read_fully(Stream& stream, std::span<char> into) {
  size_t done = 0;
  while (done < into.size()) {
    const Result<Bytes> chunk = stream.read(into.size() - done);
    if (!chunk && done == 0) return chunk.error();
    if (chunk->empty()) break;
    owe_bytes(chunk->size(), price::kCopy);
    std::memcpy(into.data() + done, chunk->view().data(), chunk->size());
    done += chunk->size();
  }
  return done;
}

Result<size_t> read_at(Stream& stream, uint64_t offset, std::span<char> into) {
  return at_offset(stream, offset, [&] { return read_fully(stream, into); });
}

Errno write_at(Stream& stream, uint64_t offset, std::string_view text) {
  return at_offset(stream, offset, [&] { return stream.write(text); });
}

}  // namespace fuelsh::wasi
