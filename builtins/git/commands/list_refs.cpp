// for-each-ref and show-ref
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/ref_lists.h"

namespace fuelsh::git {

Status run_for_each_ref(Repository& repo, Operands words) {
  const Options options("for-each-ref", words, {"count=", kRefListOptions});
  Vector<NamedId> refs = repo.refs.list("refs/");
  choose_refs(repo, options, refs, RefPatterns::WholeNames);
  if (const int64_t most = options.number("count", 0); most > 0 && most < std::ssize(refs))
    refs.resize(static_cast<size_t>(most));
  for (const NamedId& ref : refs)
    repo.out.line(format_ref(repo, ref, options.value("format", "%(objectname) %(objecttype)\t%(refname)")));
  return 0;
}

Status run_show_ref(Repository& repo, Operands words) {
  const Options options("show-ref", words, {"heads tags head verify q|quiet s|hash d|dereference"});
  const auto show = [&](View name, const Id& id) {
    if (options["quiet"]) return;
    repo.out.line(options["hash"] ? id.hex() : concat(id.hex(), " ", name));
    if (const Id target = options["dereference"] ? peel(repo.objects, id, Type::None) : id; target != id)
      repo.print("{} {}^{{}}\n", target.hex(), name);
  };
  if (options["verify"]) {
    if (options.operands.empty()) die("--verify requires a reference");
    for (const View name : options.operands) {
      const Id id =
          name == "HEAD" || (name.starts_with("refs/") && is_valid_ref_name(name)) ? repo.refs.id(name) : Id();
      if (!id && options["quiet"]) return 1;
      if (!id) die("'{}' - not a valid ref", name);
      show(name, id);
    }
    return 0;
  }
  bool any = options["head"] && repo.head();
  if (any) show("HEAD", repo.head());
  for (const NamedId& ref : repo.refs.list("refs/")) {
    const View name = ref.name;
    charge(price::kItem * (1 + std::ssize(options.operands)));
    const bool of_kind = !options.any("heads tags") || (options["heads"] && name.starts_with(kBranches)) ||
                         (options["tags"] && name.starts_with(kTags));
    const auto ends_name = [&](View tail) { return name == tail || name.ends_with(concat("/", tail)); };
    if (!of_kind || (!options.operands.empty() && std::ranges::none_of(options.operands, ends_name))) continue;
    show(name, ref.id);
    any = true;
  }
  return any ? 0 : 1;
}

}  // namespace fuelsh::git
