// Choosing, ordering and formatting refs, for `git branch`, `git tag` and `git for-each-ref`.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

inline constexpr View kRefListOptions =
    "l|list contains? no-contains? merged? no-merged? points-at= sort= format= i|ignore-case color? no-column";

// Whether the options ask for a list, whatever the operands are.
bool asks_for_list(const Options& options);
// A pattern of a whole name also chooses all that lies under it.
enum class RefPatterns : bool { PlainNames, WholeNames };
// Keeps those that the options and the patterns among the operands choose, in the order asked for.
void choose_refs(Repository& repo, const Options& options, Vector<NamedId>& refs,
                 RefPatterns kind = RefPatterns::PlainNames);
// With the %(FIELD)s of --format filled in.
String format_ref(Repository& repo, const NamedId& ref, View format);
// Without refs/heads/ or its like.
View plain_ref_name(View name);

}  // namespace fuelsh::git
