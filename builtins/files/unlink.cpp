#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

Status run_unlink(Process& process, Operands paths) {
  if (!count_operands(process, paths, 1, 1)) return 1;
  const Errno error = process.files.unlink(paths[0]);
  return failed(error) ? cannot(process, "unlink", paths[0], error) : 0;
}

}  // namespace

extern constexpr Utility kUnlink = utility<run_unlink>("unlink", "FILE", "remove one name of a file");

}  // namespace fuelsh
