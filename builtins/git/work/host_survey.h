// Questions about many mounted files at once. Bringing a large checkout's folders into the sandbox's tree takes longer
// than all the rest of `git status`, so the host is asked first, and only the folders in which something differs are
// brought in.
//
// Each answer has a flag for every entry of the index, in order. One that is not set says nothing.
#pragma once

#include "builtins/git/store/repository.h"
#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {

using EntryFlags = Vector<bool>;

// Those whose stamps show their files to be as the index has them.
EntryFlags find_unchanged_on_host(Repository& repo, const Pathspec& pathspec);
// A folder has nothing untracked in it, at any depth, if all the entries under it are flagged.
EntryFlags find_tidy_on_host(Repository& repo, const Pathspec& pathspec);

}  // namespace fuelsh::git
