#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/work/changes.h"

namespace fuelsh::git {
namespace {

class Describer {
 public:
  Describer(Repository& repo, const Options& options) : repo_(repo), options_(options) {
    for (const NamedId& ref : repo.refs.list(kTags)) learn(ref);
    if (!any_tag_ && !options["always"]) die("No names found, cannot describe anything.");
  }

  String describe(View name) {
    Commit* const commit = commit_named(repo_, name);
    if (commit == nullptr && object_named(repo_, name)) refuse("describing anything but a commit");
    if (commit == nullptr) die("Not a valid object name {}", name);
    if (const Label own = labels_[commit]; is_usable(own))
      return options_["long"] ? at_distance(own, 0, commit) : own.name;
    if (options_["exact-match"]) die("no tag exactly matches '{}'", commit->id.hex());

    // Of the first few tags to be met, the one that lacks the fewest commits.
    constexpr int kCandidates = 10;
    Label best;
    size_t least = SIZE_MAX;
    bool passed_light_tag = false;
    const Tip start[] = {{commit->id}};
    CommitWalk walk(repo_, start, {});
    for (int met = 0; const Commit* older = met < kCandidates ? walk.next() : nullptr;) {
      const Label label = labels_[older];
      passed_light_tag |= !label.name.empty();
      if (!is_usable(label)) continue;
      ++met;
      if (const size_t distance = count_apart(repo_, commit->id, older->id).first; distance < least) {
        least = distance;
        best = label;
      }
    }
    if (least != SIZE_MAX) return at_distance(best, least, commit);
    if (options_["always"]) return digits_of(commit);
    if (passed_light_tag)
      die("No annotated tags can describe '{}'.\nHowever, there were unannotated tags: try --tags.", commit->id.hex());
    die("No tags can describe '{}'.\nTry --always, or create some tags.", commit->id.hex());
  }

 private:
  struct Label {
    String name;
    std::optional<int64_t> tagged;  // when, if it is annotated
  };

  // An annotated tag beats a light one, and a newer an older.
  void learn(const NamedId& ref) {
    const View name = without_prefix(ref.name, kTags);
    const auto fits = [&](View option) {
      return std::ranges::any_of(options_.values(option),
                                 [&](View pattern) { return glob_matches(pattern, name, Slashes::Ordinary); });
    };
    if (fits("exclude") || (options_["match"] && !fits("match"))) return;
    any_tag_ = true;
    const Id target = peel(repo_.objects, ref.id, Type::Commit);
    if (!target) return;
    Label label{String(name)};
    if (target != ref.id) {
      const Object tag = repo_.objects.find(ref.id);
      label.tagged = Person::parse(field_of(tag.data, "tagger")).when.seconds;
    }
    Label& known = labels_[repo_.commits.get(target)];
    if (known.name.empty() || label.tagged > known.tagged) known = std::move(label);
  }

  bool is_usable(const Label& label) const { return !label.name.empty() && (label.tagged || options_["tags"]); }

  String digits_of(const Commit* commit) {
    const int64_t digits = options_.number("abbrev", -1);
    if (digits == 0) return commit->id.hex();
    return repo_.abbreviated(commit->id, digits < 0 ? 0 : std::max<size_t>(static_cast<size_t>(digits), 4));
  }

  String at_distance(const Label& label, size_t distance, const Commit* commit) {
    return options_.number("abbrev", -1) == 0 ? label.name
                                              : formatted("{}-{}-g{}", label.name, distance, digits_of(commit));
  }

  Repository& repo_;
  const Options& options_;
  CommitTable<Label> labels_;
  bool any_tag_ = false;
};

}  // namespace

Status run_describe(Repository& repo, Operands words) {
  const Options options("describe", words, {"tags always long exact-match abbrev? dirty? match= exclude="});
  if (options["long"] && options.number("abbrev", -1) == 0)
    die("options '--long' and '--abbrev=0' cannot be used together");
  Describer describer(repo, options);
  if (options["dirty"] && !options.operands.empty()) die("option '--dirty' and commit-ishes cannot be used together");
  for (const View name : options.operands) repo.out.line(describer.describe(name));
  if (!options.operands.empty()) return 0;
  const String description = describer.describe("HEAD");
  if (options["dirty"]) repo.require_working_tree();
  const bool dirty = options["dirty"] && !compare_tree_to_files(repo, repo.head_tree()).empty();
  repo.print("{}{}\n", description, dirty ? options.value("dirty", "-dirty") : "");
  return 0;
}

}  // namespace fuelsh::git
