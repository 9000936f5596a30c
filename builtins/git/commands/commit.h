// The parts of `git commit` that merge, cherry-pick, revert and tag share.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// From -m and -F; nothing if there is neither.
std::optional<String> message_from_options(Repository& repo, const Options& options);
// Adds "KEY: value" to the message's last paragraph if that is made of such lines, and otherwise in one of its own.
void append_trailer(String& message, View line);
void append_sign_off(Repository& repo, String& message);
// "[main abc1234] Subject", and what changed.
void print_commit_summary(Repository& repo, const Id& id, bool is_first, bool with_date);

}  // namespace fuelsh::git
