#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct ReadlinkOptions {
  std::optional<MustExist> canonical;
  bool no_newline = false;
  bool verbose = false;
  bool zero = false;
};

constexpr Option<ReadlinkOptions> kReadlinkOptions[] = {
    {'f', "canonicalize", set_to<&ReadlinkOptions::canonical, MustExist::Parents>,
     "resolve the whole path; its last part may be missing"},
    {'e', "canonicalize-existing", set_to<&ReadlinkOptions::canonical, MustExist::All>,
     "the same, but all of it must exist"},
    {'m', "canonicalize-missing", set_to<&ReadlinkOptions::canonical, MustExist::Nothing>,
     "the same, but none of it need exist"},
    {'n', "no-newline", &ReadlinkOptions::no_newline, "leave the only result unended"},
    {'q', "quiet", set_to<&ReadlinkOptions::verbose, false>, "hide errors (the default)"},
    {'s', "silent", set_to<&ReadlinkOptions::verbose, false>, "the same as -q"},
    {'v', "verbose", &ReadlinkOptions::verbose, "show errors"},
    {'z', "zero", &ReadlinkOptions::zero, "end each result with NUL"},
};

Status run_readlink(Process& process, const ReadlinkOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  if (options.no_newline && paths.size() > 1) process.warn("ignoring --no-newline with multiple arguments");
  Status status = 0;
  for (const std::string_view path : paths) {
    const Result<String> result =
        options.canonical ? canonical_path(process.files, path, *options.canonical) : process.files.read_link(path);
    if (!result) status = options.verbose ? process.report(path, result.error()) : 1;
    else if (options.no_newline && paths.size() == 1) process.out().write(*result);
    else process.out().line(*result, options.zero ? '\0' : '\n');
  }
  return status;
}

}  // namespace

extern constexpr Utility kReadlink =
    utility<run_readlink, kReadlinkOptions>("readlink", "FILE...", "print where links lead");

}  // namespace fuelsh
