#include "builtins/git/commands/commit.h"
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/settings.h"
#include "builtins/git/history/ref_lists.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/work/hooks.h"

namespace fuelsh::git {
namespace {

Status list_tags(Repository& repo, const Options& options) {
  Vector<NamedId> refs = repo.refs.list(kTags);
  choose_refs(repo, options, refs);
  const int64_t lines = options["n"] ? options.number("n", 1) : 0;
  for (const NamedId& ref : refs) {
    if (options["format"] || lines <= 0) {
      repo.out.line(format_ref(repo, ref, options.value("format", "%(refname:strip=2)")));
      continue;
    }
    const Object object = repo.objects.find(ref.id);
    View message = object.type == Type::Tag || object.type == Type::Commit ? message_of(object.data) : "";
    if (object.type == Type::Tag) message = without_signature(message);
    repo.print("{:15} {}\n", plain_ref_name(ref.name), take_line(message));
    for (int64_t line = 1; line < lines && !message.empty(); ++line) repo.print("    {}\n", take_line(message));
  }
  return 0;
}

Status delete_tags(Repository& repo, Operands names) {
  Status status = 0;
  for (const View name : names) {
    if (const Id id = repo.refs.id(concat(kTags, name))) {
      repo.refs.remove(concat(kTags, name));
      repo.print("Deleted tag '{}' (was {})\n", name, repo.abbreviated(id));
    } else {
      repo.tell("error: tag '{}' not found.\n", name);
      status = 1;
    }
  }
  return status;
}

Id write_tag(Repository& repo, const Options& options, View name, const Id& target) {
  const Type type = repo.objects.find(target).type;
  if (type == Type::None) die("bad object type.");
  const String tagger = repo.identity(Role::Committer);
  std::optional<String> message = message_from_options(repo, options);
  if (!message) {
    repo.write_own("TAG_EDITMSG", "\n# Write the tag's message above. Lines that start with '#' are dropped.\n");
    if (!edit_file(repo, repo.path("TAG_EDITMSG")))
      leave(1, "Please supply the message using either -m or -F option.\n");
    message = repo.read_own("TAG_EDITMSG");
    if (tidy_message(*message, true).empty()) die("no tag message?");
  }
  return repo.objects.write(Type::Tag, formatted("object {}\ntype {}\ntag {}\ntagger {}\n\n{}", target.hex(),
                                                 name_of(type), name, tagger, tidy_message(*message, true)));
}

}  // namespace

Status run_tag(Repository& repo, Operands words) {
  const Options options("tag", words, {"a|annotate m|message= F|file= f|force d|delete n? no-sign", kRefListOptions});
  refuse_colour(options);
  if (options["delete"]) return delete_tags(repo, options.operands);
  const bool annotates = options.any("annotate message file");
  if (!annotates && (options.operands.empty() || options["n"] || asks_for_list(options)))
    return list_tags(repo, options);
  if (options.operands.empty()) options.usage("[-a] [-f] [-m MESSAGE] NAME [OBJECT]");
  if (options.operands.size() > 2) die("too many arguments");
  const View name = options.operands[0];
  const View target = options.operands.size() > 1 ? options.operands[1] : "HEAD";
  Id id = object_named(repo, target);
  if (!id) die("Failed to resolve '{}' as a valid ref.", target);
  const String ref = concat(kTags, name);
  if (name.starts_with('-') || !is_valid_ref_name(ref)) die("'{}' is not a valid tag name.", name);
  const Id old = repo.refs.id(ref);
  if (old && !options["force"]) die("tag '{}' already exists", name);
  if (annotates) id = write_tag(repo, options, name, id);
  if (!repo.objects.has(id))
    die("cannot update ref '{0}': trying to write ref '{0}' with nonexistent object {1}", ref, id.hex());
  repo.update_ref(ref, id, "tag");
  if (old && old != id) repo.print("Updated tag '{}' (was {})\n", name, repo.abbreviated(old));
  return 0;
}

}  // namespace fuelsh::git
