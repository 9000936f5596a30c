#include "builtins/search/decompressor.h"

#include "runtime/process/spawn.h"

namespace fuelsh {

bool read_decompressed(Process& process, std::string_view tool, Reader& input, FunctionRef<void(Reader&)> use) {
  constexpr Status kEndedByClosedPipe = 141;
  const Ref<Pipe> pipe = make<Pipe>(process.scheduler());
  Reader text(pipe->open(true, false));
  const String program = join_path("/usr/bin", tool);
  const std::string_view command[] = {program, "-cdfq"};
  const Spawned child = start_command(process, command, [&](Process& decompressor) {
    decompressor.descriptors.set(0, Ref(input.stream()));
    decompressor.descriptors.set(1, pipe->open(false, true));
  });
  use(text);
  text = {};
  process.scheduler().join(*child.task);
  return child.task->status() == 0 || child.task->status() == kEndedByClosedPipe;
}

}  // namespace fuelsh
