#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct DirnameOptions {
  bool zero = false;
};

constexpr Option<DirnameOptions> kDirnameOptions[] = {
    {'z', "zero", &DirnameOptions::zero, "end each result with NUL"},
};

Status run_dirname(Process& process, const DirnameOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  for (const std::string_view path : paths) process.out().line(directory_name(path), options.zero ? '\0' : '\n');
  return 0;
}

}  // namespace

extern constexpr Utility kDirname =
    utility<run_dirname, kDirnameOptions>("dirname", "NAME...", "print a path without its last component");

}  // namespace fuelsh
