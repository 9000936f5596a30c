// cat-file, hash-object and ls-tree: objects as they are stored.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/line_ends.h"
#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {
namespace {

String tree_row(const Version& version, View id) {
  return formatted("{:06o} {} {}", version.mode, name_of(version.type()), id);
}

Status cat_batch(Repository& repo, View format, bool with_contents) {
  for (View line; !failed(repo.out.flush()) && repo.process.in().line(line);) {
    View rest = line;
    const View name = format.find("%(rest)") != kNowhere ? take_until(rest, ' ') : line;
    const Id id = object_named(repo, name);
    const Object object = id ? repo.objects.find(id) : Object();
    if (!object) {
      repo.print("{} missing\n", name);
      continue;
    }
    View pattern = format;
    for (size_t start = 0; (start = pattern.find("%(")) != kNowhere;) {
      repo.out.write(pattern.substr(0, start));
      pattern.remove_prefix(start + 2);
      const View field = take_until(pattern, ')');
      if (field == "objectname") repo.out.write(id.hex());
      else if (field == "objecttype") repo.out.write(name_of(object.type));
      else if (field == "objectsize") repo.print("{}", object.data.size());
      else if (field == "rest") repo.out.write(rest);
      else refuse(concat("the field %(", field, ")"));
    }
    repo.out.line(pattern);
    if (with_contents) repo.out.line(object.data);
  }
  return 0;
}

}  // namespace

Status run_cat_file(Repository& repo, Operands words) {
  const Options options("cat-file", words, {"t s e p batch? batch-check? buffer"});
  const View mode = options.last_of("t s e p batch batch-check");
  if (mode.starts_with("batch"))
    return cat_batch(repo, options.value(mode, "%(objectname) %(objecttype) %(objectsize)"), mode == "batch");
  if (options.operands.size() != (mode.empty() ? 2 : 1)) options.usage("(-t | -s | -e | -p | TYPE) OBJECT");
  const View name = options.operands.back();
  Id id = object_named(repo, name);
  if (!id && contains(name, ':')) die_of_unknown_name(repo, name);
  if (!id) die("Not a valid object name {}", name);
  if (mode == "e") return id == empty_tree() || repo.objects.has(id) ? 0 : 1;
  if (mode.empty()) {
    if (type_named(options.operands[0]) == Type::None) die("invalid object type \"{}\"", options.operands[0]);
    id = peel(repo.objects, id, type_named(options.operands[0]));
    if (!id) die("git cat-file {}: bad file", name);
  }
  const Object object = repo.objects.find(id);
  if (!object && mode == "p") die("Not a valid object name {}", name);
  if (!object) die("git cat-file: could not get object info");
  if (mode == "t") repo.out.line(name_of(object.type));
  else if (mode == "s") repo.print("{}\n", object.data.size());
  else if (mode.empty() || object.type != Type::Tree) repo.out.write(object.data);
  else
    for (TreeReader entry(repo.objects, id); entry.next();)
      repo.print("{}\t{}\n", tree_row(entry.version, entry.version.id.hex()), repo.quoted(entry.name));
  return 0;
}

Status run_hash_object(Repository& repo, Operands words) {
  const Options options("hash-object", words, {"w t= stdin stdin-paths no-filters path= literally"});
  const Type type = type_named(options.value("t", "blob"));
  if (type == Type::None) die("invalid object type \"{}\"", options.value("t"));
  if (options["w"]) repo.require();
  const auto hash = [&](View file) {
    Result<Bytes> contents = repo.read_input(file);
    if (!contents) die("could not open '{}' for reading: {}", file, describe(contents.error()));
    const View path = options.value("path", file);
    if (type == Type::Blob && path != "-" && repo.found() && !options["no-filters"])
      *contents = as_stored(repo, repo.from_prefix(path), *contents);
    if (!options["literally"] && (type == Type::Commit || type == Type::Tag) &&
        !Id::from_hex(field_of(*contents, type == Type::Tag ? "object" : "tree")))
      die("corrupt {}", name_of(type));
    repo.out.line((options["w"] ? repo.objects.write(type, *contents) : id_of(type, *contents)).hex());
  };
  if (options["stdin"]) hash("-");
  for (const View file : options.operands) hash(file);
  for (View line; options["stdin-paths"] && repo.process.in().line(line);) hash(String(line));
  return 0;
}

Status run_ls_tree(Repository& repo, Operands words) {
  const Options options("ls-tree", words,
                        {"r d t z l|long name-status|name-only object-only full-name full-tree abbrev?"});
  if (options.operands.empty()) options.usage("[OPTION]... TREE [PATH]...");
  if (!object_named(repo, options.operands[0])) die("Not a valid object name {}", options.operands[0]);
  const Id tree = tree_named(repo, options.operands[0]);
  if (!tree) die("not a tree object");
  if (options["full-tree"]) repo.prefix.clear();
  repo.literal_pathspecs = true;
  const Pathspec pathspec(repo, Operands(options.operands).subspan(1), Pathspec::Default::CurrentFolder);
  const View prefix = options["full-name"] ? "" : View(repo.prefix);
  const bool recursive = options["r"];
  const bool only_folders = options["d"];
  const bool shows_entered = options["t"] || (recursive && only_folders);
  const View form = options.last_of("long name-only object-only");
  const size_t digits = options["abbrev"] ? static_cast<size_t>(options.number("abbrev", 0)) : Id::kHexSize;
  const char end = options["z"] ? '\0' : '\n';
  walk_tree(repo.objects, tree, "", [&](View path, const Version& version) {
    if (version.is_folder() ? !pathspec.reaches_into(path) : !pathspec.matches(path, version.mode == kSubmoduleMode))
      return false;
    const bool enters =
        version.is_folder() && (recursive || std::ranges::any_of(pathspec.items, [&](const Pathspec::Item& item) {
                                  return is_under(item.path, path);
                                }));
    if (enters ? !shows_entered : only_folders && version.type() == Type::Blob) return enters;
    const String id = form == "name-only" ? "" : repo.abbreviated(version.id, digits);
    const String name = end == 0 ? relative_to(path, prefix) : repo.quoted(relative_to(path, prefix));
    const String size = form != "long" ? ""
                        : version.type() == Type::Blob
                            ? formatted(" {:7}", repo.objects.read(version.id, Type::Blob).size())
                            : "       -";
    repo.out.line(form == "name-only"     ? name
                  : form == "object-only" ? id
                                          : concat(tree_row(version, id) + size, "\t", name),
                  end);
    return enters;
  });
  return 0;
}

}  // namespace fuelsh::git
