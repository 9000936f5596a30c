#include "runtime/process/kernel.h"

#include "runtime/process/host.h"
#include "runtime/process/image.h"

#include "runtime/base/format.h"

namespace fuelsh {
namespace {

// The list is part of the result, and outside the limit on output.
constexpr size_t kMostUnsupported = 100;
constexpr size_t kLongestUnsupported = 256;

String clipped(std::string_view text) {
  if (text.size() <= kLongestUnsupported) return String(text);
  constexpr std::string_view kMark = "...";
  size_t end = kLongestUnsupported - kMark.size();
  for (int back = 0; back < 3 && (text[end] & 0xC0) == 0x80; ++back) --end;  // not within a character
  return String(text.substr(0, end)).append(kMark);
}

}  // namespace

void Kernel::note_unsupported(std::string_view command, std::string_view what) {
  if (unsupported.size() == kMostUnsupported) return;
  Unsupported entry{scheduler.line(), clipped(command), clipped(what)};
  const String key = formatted("{} {} {}", entry.line, entry.command, entry.what);
  if (unsupported.find(key) != nullptr) return;
  if (unsupported.size() == kMostUnsupported - 1) entry = {entry.line, "fuelsh", "more, which this list leaves out"};
  unsupported[key] = std::move(entry);
}

void Kernel::note_not_found(std::string_view command) {
  if (registry.find_utility(command) == nullptr && (host == nullptr || !host->has_command(command)))
    return note_unsupported(command, "unknown command");
  if (as_linux) return;
  owe(std::ssize(registry.utilities));
  for (const Registry::Listing& listing : registry.utilities) {
    if (is_linux_only(listing) && listing.utility->name == command) note_unsupported(command, kNeedsLinux);
  }
}

Ref<Pipe> Kernel::fifo(const Inode& inode) {
  owe(price::kItem * static_cast<int64_t>(fifos_.size() + 1));
  std::erase_if(fifos_, [](const auto& entry) { return !entry.second || entry.second->unique(); });
  Ref<Pipe>& pipe = fifos_[inode.serial];
  if (!pipe) pipe = make<Pipe>(scheduler);
  pipe->inode = inode.stat.inode;
  return pipe;
}

}  // namespace fuelsh
