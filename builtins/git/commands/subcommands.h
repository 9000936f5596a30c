// Each takes the words after its own name.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

#define SUBCOMMAND(name, function, needs) Status function(Repository& repo, Operands words);
#include "builtins/git/commands/subcommands.def"

// Runs a command whose words are all known, as `git stash branch` runs `git checkout`.
inline Status run_with(Status (*command)(Repository&, Operands), Repository& repo, std::initializer_list<View> words) {
  return command(repo, {words.begin(), words.size()});
}

}  // namespace fuelsh::git
