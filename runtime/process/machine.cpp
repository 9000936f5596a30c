#include "runtime/process/machine.h"

#include "runtime/base/format.h"

namespace fuelsh {

void Machine::note_unsupported(std::string_view command, std::string_view what) {
  const int line = scheduler.line();
  Unsupported entry{line, String(command), String(what)};
  unsupported[formatted("{} {} {}", line, command, what)] = std::move(entry);
}

Ref<Pipe> Machine::fifo(const Inode& inode) {
  owe(price::kItem * static_cast<int64_t>(fifos_.size() + 1));
  std::erase_if(fifos_, [](const auto& entry) { return !entry.second || entry.second->unique(); });
  Ref<Pipe>& pipe = fifos_[inode.serial];
  if (!pipe) pipe = make<Pipe>(scheduler);
  pipe->inode = inode.stat.inode;
  return pipe;
}

}  // namespace fuelsh
