#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

using namespace files;

// chgrp is chown with half of its operand.
struct ChownOptions {
  FollowLinks traverse = FollowLinks::Never;
  Follow follow = Follow::Yes;
  OptionValue reference;
  OptionValue from;
  bool changes = false;
  bool quiet = false;
  bool verbose = false;
  bool recursive = false;
  bool preserve_root = false;
};

constexpr Option<ChownOptions> kChownOptions[] = {
    {'c', "changes", &ChownOptions::changes, "name each file that changes"},
    {'f', "silent", &ChownOptions::quiet, "hide most errors"},
    {0, "quiet", &ChownOptions::quiet, "the same as -f"},
    {'v', "verbose", &ChownOptions::verbose, "name every file"},
    {0, "dereference", set_to<&ChownOptions::follow, Follow::Yes>, "change what a link leads to (the default)"},
    {'h', "no-dereference", set_to<&ChownOptions::follow, Follow::No>, "change a link itself"},
    {0, "from", &ChownOptions::from, "OWNER:GROUP", "change only files that have these now"},
    {0, "no-preserve-root", set_to<&ChownOptions::preserve_root, false>, "allow -R on / (the default)"},
    {0, "preserve-root", &ChownOptions::preserve_root, "refuse -R on /"},
    {0, "reference", &ChownOptions::reference, "FILE", "take the ownership from FILE"},
    {'R', "recursive", &ChownOptions::recursive, "change all that directories hold too"},
    {'H', "", set_to<&ChownOptions::traverse, FollowLinks::Operands>, "with -R, follow links that are operands"},
    {'L', "", set_to<&ChownOptions::traverse, FollowLinks::Always>, "with -R, follow every link"},
    {'P', "", set_to<&ChownOptions::traverse, FollowLinks::Never>, "with -R, follow no link (the default)"},
};

struct Ownership {
  std::optional<uint32_t> owner;
  std::optional<uint32_t> group;

  bool describes(const Stat& stat) const {
    return owner.value_or(stat.owner) == stat.owner && group.value_or(stat.group) == stat.group;
  }
  // The same parts, as a file has them.
  Ownership of(const Stat& stat) const {
    return {owner ? std::optional(stat.owner) : owner, group ? std::optional(stat.group) : group};
  }
  String show(Process& process) const {
    return formatted("{}{}{}", owner ? user_name_or_number(process, *owner) : "", owner && group ? ":" : "",
                     group ? group_name_or_number(process, *group) : "");
  }
};

Ownership parse_ownership(Process& process, std::string_view spec, bool only_group) {
  const bool dotted = !only_group && !contains(spec, ':') && contains(spec, '.') && !user_id(process, spec);
  const size_t colon = only_group ? kNowhere : spec.find(dotted ? '.' : ':');
  const std::string_view owner = only_group ? "" : spec.substr(0, colon);
  const std::string_view group = only_group ? spec : colon == kNowhere ? "" : spec.substr(colon + 1);
  Ownership result{user_id(process, owner), group_id(process, group)};
  if (colon != kNowhere && group.empty() && result.owner) {
    const std::optional<UserEntry> entry = find_user(process, owner);
    if (entry && entry->name == owner) result.group = entry->group;
    else process.fail("invalid spec: {}", curly(process, spec));
  }
  if (!owner.empty() && !result.owner) process.fail("invalid user: {}", curly(process, spec));
  else if (!group.empty() && !result.group) process.fail("invalid group: {}", curly(process, spec));
  return result;
}

bool change_owner(Process& process, const ChownOptions& options, const Ownership& wanted, const Ownership& required,
                  const TreeWalk& walk) {
  const Stat& stat = walk.stat();
  if (stat.is_symlink() && !options.recursive && options.follow == Follow::Yes) {
    if (!options.quiet) process.warn("cannot dereference {}: {}", quoted(walk.path()), describe(Errno::NotFound));
    return false;
  }
  const bool applies = required.describes(stat);
  Errno error = walk.error();
  if (!failed(error) && applies)
    error =
        process.files.set_owner(walk.path(), wanted.owner, wanted.group, stat.is_symlink() ? Follow::No : Follow::Yes);
  const std::string_view what = wanted.owner || !wanted.group ? "ownership" : "group";
  if (failed(error)) {
    const String action = walk.is_unreadable()   ? "cannot read directory"
                          : failed(walk.error()) ? "cannot access"
                                                 : formatted("changing {} of", what);
    if (!options.quiet) process.warn("{} {}: {}", action, quoted(walk.path()), describe(error));
  } else if (applies && !wanted.describes(stat) && (options.changes || options.verbose)) {
    process.out().print("changed {} of {} from {} to {}\n", what, quoted(walk.path()), wanted.of(stat).show(process),
                        wanted.show(process));
  } else if (options.verbose) {
    process.out().print("{} of {} retained as {}\n", what, quoted(walk.path()), wanted.of(stat).show(process));
  }
  return !failed(error);
}

template <bool OnlyGroup>
Status run_chown(Process& process, const ChownOptions& options, Operands paths) {
  if (!count_operands(process, paths, options.reference ? 1 : 2)) return 1;
  Ownership wanted;
  if (options.reference) {
    const Result<Stat> stat = process.files.stat(*options.reference);
    if (!stat)
      return process.fail("failed to get attributes of {}: {}", quoted(*options.reference), describe(stat.error()));
    wanted = {OnlyGroup ? std::nullopt : std::optional(stat->owner), stat->group};
  } else {
    wanted = parse_ownership(process, paths[0], OnlyGroup);
    paths = paths.subspan(1);
  }
  const Ownership required = parse_ownership(process, options.from.value_or(""), false);
  if (process.status() != 0) return 1;
  const FollowLinks operand_links = options.follow == Follow::Yes ? FollowLinks::Operands : FollowLinks::Never;
  bool ok = true;
  for (const std::string_view path : paths) {
    for (TreeWalk walk(process.files, with_one_last_slash(path), options.recursive ? options.traverse : operand_links);
         walk.next();) {
      if (!options.recursive) walk.skip();
      else if (options.preserve_root && walk.stat().inode == Tree::kRoot)
        return process.fail("it is dangerous to operate recursively on '/'");
      if (walk.visit() != Visit::Enter) ok &= change_owner(process, options, wanted, required, walk);
    }
  }
  return ok ? 0 : 1;
}

}  // namespace

extern constexpr Utility kChown =
    utility<run_chown<false>, kChownOptions>("chown", "[OWNER][:GROUP] FILE...", "change files' owners");
extern constexpr Utility kChgrp =
    utility<run_chown<true>, kChownOptions>("chgrp", "GROUP FILE...", "change files' groups");

}  // namespace fuelsh
