// What differs between a file and its blob: the line ends that core.autocrlf and the attributes `text` and `eol` ask
// for.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// With `warn`, says so if checking the file out again would change it.
Bytes as_stored(Repository& repo, View path, Bytes contents, bool warn = false);
Bytes as_checked_out(Repository& repo, View path, Bytes blob);

}  // namespace fuelsh::git
