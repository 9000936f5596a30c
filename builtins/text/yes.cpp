#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

Status run_yes(Process& process, Operands words) {
  Bytes block(words.empty() ? "y" : words[0]);
  for (size_t index = 1; index < words.size(); ++index) {
    block.append(" ");
    block.append(words[index]);
  }
  block.append("\n");
  // Starts small, for `yes | head -1`; after that one block serves every write.
  for (size_t wanted = 256; !failed(process.out().error()); wanted = std::min(wanted * 4, Stream::kChunk)) {
    while (block.size() * 2 <= wanted) block.append(Bytes(block));
    process.out().write_through(block);
  }
  return conclude_output(process, "standard output");
}

}  // namespace

extern constexpr Utility kYes = utility<run_yes>("yes", "[WORD]...", "print a line, or y, for ever");

}  // namespace fuelsh
