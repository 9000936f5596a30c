#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

Status run_link(Process& process, Operands paths) {
  if (!count_operands(process, paths, 2, 2)) return 1;
  const Errno error = process.files.link(paths[0], paths[1]);
  return failed(error)
             ? process.fail("cannot create link {} to {}: {}", quoted(paths[1]), quoted(paths[0]), describe(error))
             : 0;
}

}  // namespace

extern constexpr Utility kLink = utility<run_link>("link", "FILE NAME", "give a file another name");

}  // namespace fuelsh
