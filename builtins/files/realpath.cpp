#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct RealpathOptions {
  MustExist needed = MustExist::Parents;
  Follow links = Follow::Yes;
  OptionValue relative_to;
  OptionValue relative_base;
  bool logical = false;
  bool quiet = false;
  bool zero = false;
};

bool physical(RealpathOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.links = Follow::Yes;
  options.logical = false;
  return true;
}

constexpr Option<RealpathOptions> kRealpathOptions[] = {
    {'e', "canonicalize-existing", set_to<&RealpathOptions::needed, MustExist::All>, "all of the path must exist"},
    {'m', "canonicalize-missing", set_to<&RealpathOptions::needed, MustExist::Nothing>, "none of it need exist"},
    {'L', "logical", &RealpathOptions::logical, "resolve .. before links"},
    {'P', "physical", physical, "resolve links as they come (the default)"},
    {'q', "quiet", &RealpathOptions::quiet, "hide errors"},
    {0, "relative-to", &RealpathOptions::relative_to, "DIR", "print the way from DIR"},
    {0, "relative-base", &RealpathOptions::relative_base, "DIR", "the same, but only for paths under DIR"},
    {'s', "strip", set_to<&RealpathOptions::links, Follow::No>, "leave links unresolved"},
    {0, "no-symlinks", set_to<&RealpathOptions::links, Follow::No>, "the same as -s"},
    {'z', "zero", &RealpathOptions::zero, "end each result with NUL"},
};

Result<String> resolve(Files& files, const RealpathOptions& options, std::string_view path) {
  if (!options.logical) return canonical_path(files, path, options.needed, options.links);
  const Result<String> plain = canonical_path(files, path, options.needed, Follow::No);
  return plain ? canonical_path(files, *plain, options.needed, options.links) : plain;
}

Result<String> resolve_directory(Files& files, const RealpathOptions& options, std::string_view path) {
  const Result<String> result = resolve(files, options, path);
  return result && options.needed == MustExist::All && !files.stat(*result)->is_directory() ? Errno::NotDirectory
                                                                                            : result;
}

Status run_realpath(Process& process, const RealpathOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  const Result<String> base = resolve_directory(process.files, options, options.relative_base.value_or("/"));
  if (!base) return process.report(options.relative_base.value_or(""), base.error());
  const Result<String> from =
      options.relative_to ? resolve_directory(process.files, options, *options.relative_to) : base;
  if (!from) return process.report(options.relative_to.value_or(""), from.error());
  const bool relative = (options.relative_to || options.relative_base) && is_within(*from, *base);
  Status status = 0;
  for (const std::string_view path : paths) {
    const Result<String> result = resolve(process.files, options, path);
    if (!result) status = options.quiet ? 1 : process.report(path, result.error());
    else
      process.out().line(relative && is_within(*result, *base) ? relative_path(*result, *from) : *result,
                         options.zero ? '\0' : '\n');
  }
  return status;
}

}  // namespace

extern constexpr Utility kRealpath =
    utility<run_realpath, kRealpathOptions>("realpath", "FILE...", "print absolute paths, free of links and dots");

}  // namespace fuelsh
