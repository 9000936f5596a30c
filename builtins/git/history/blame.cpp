// Every line starts as a charge against the newest version. A suspect passes to its parents the lines that they had
// too, and is guilty of the rest.
#include "builtins/git/history/blame.h"

#include <algorithm>

#include "builtins/git/diff/renames.h"
#include "builtins/git/history/ancestry.h"
#include "builtins/git/store/trees.h"

namespace fuelsh::git {
namespace {

class Inquiry {
 public:
  struct Claim {
    Line here;
    size_t final_line;
  };
  struct Suspect {
    Origin* origin;
    Vector<Claim> claims;
    std::optional<Bytes> text;
  };

  Inquiry(Repository& repo, Arena& arena, const BlameRules& rules, size_t lines)
      : repo_(repo), arena_(arena), rules_(rules), verdicts_(lines) {}

  Vector<BlamedLine> run(Suspect first) {
    examine(first);
    while (!queue_.empty()) {
      for (Suspect& suspect : std::exchange(waiting_[queue_.pop()], {})) examine(suspect);
    }
    return std::move(verdicts_);
  }

 private:
  Origin* origin_in(Commit* parent, const Origin& child) {
    String path(child.path);
    Version version = find_in_tree(repo_.objects, repo_.commits.load(parent)->tree, path);
    if (!version) {
      Changes changes = child.commit != nullptr ? compare_trees(repo_, parent->tree, child.commit->tree)
                                                : compare_tree_to_index(repo_, parent->tree);
      std::erase_if(changes, [&](const Change& change) { return change.after.version && change.path() != path; });
      find_renames(repo_, changes);
      for (const Change& change : changes) {
        if (!change.renamed()) continue;
        path = change.before.path;
        version = change.before.version;
      }
    }
    if (!version || version.type() != Type::Blob) return nullptr;
    Origin*& known = origins_[concat(parent->id.raw(), path)];
    if (known == nullptr) known = arena_.make<Origin>(parent, arena_.copy(View(path)), version.id);
    return known;
  }

  void accuse(Origin* origin, Vector<Claim> claims, std::optional<Bytes> text) {
    if (claims.empty()) return;
    charge(std::ssize(claims) * price::kStep);
    Vector<Suspect>& suspects = waiting_[origin->commit];
    if (suspects.empty()) queue_.push(origin->commit);
    const auto known = std::ranges::find(suspects, origin, &Suspect::origin);
    if (known == suspects.end()) return suspects.push_back({origin, std::move(claims), std::move(text)});
    known->claims.insert(known->claims.end(), claims.begin(), claims.end());
  }

  void pass_unchanged(Suspect& suspect, Origin* parent) {
    if (!suspect.text) suspect.text = repo_.objects.read(suspect.origin->blob, Type::Blob);
    const Bytes older = repo_.objects.read(parent->blob, Type::Blob);
    const Vector<Edit> edits = find_edits(split_lines(older), split_lines(*suspect.text), rules_.lines);
    Vector<Claim> passed;
    std::erase_if(suspect.claims, [&](const Claim& claim) {
      charge(2 * price::kItem);
      const auto next =
          std::ranges::partition_point(edits, [&](const Edit& edit) { return edit.side[1].end <= claim.here; });
      if (next != edits.end() && next->side[1].begin <= claim.here) return false;
      passed.push_back(
          {claim.here + (next == edits.begin() ? 0 : next[-1].side[0].end - next[-1].side[1].end), claim.final_line});
      return true;
    });
    accuse(parent, std::move(passed), older);
  }

  Vector<Commit*> parents_of(Origin& origin) {
    if (origin.commit == nullptr) {
      Vector<Commit*> heads{repo_.commits.get(repo_.head())};
      if (const Id merged = repo_.refs.id("MERGE_HEAD")) heads.push_back(repo_.commits.get(merged));
      return heads;
    }
    for (const Id& limit : rules_.limits)
      origin.boundary |= is_ancestor(repo_, origin.commit, repo_.commits.get(limit));
    origin.boundary |= origin.commit->parents.empty() && rules_.root_is_boundary;
    if (origin.boundary) return {};
    return {origin.commit->parents.begin(), origin.commit->parents.end()};
  }

  void examine(Suspect& suspect) {
    Origin& origin = *suspect.origin;
    Vector<Origin*> earlier;
    for (Commit* parent : parents_of(origin)) {
      Origin* found = origin_in(parent, origin);
      if (found != nullptr && found->blob == origin.blob)
        return accuse(found, std::move(suspect.claims), std::move(suspect.text));
      if (found != nullptr) earlier.push_back(found);
      if (rules_.first_parent) break;
    }
    if (!earlier.empty()) origin.previous = earlier[0];
    for (Origin* parent : earlier) {
      if (!suspect.claims.empty()) pass_unchanged(suspect, parent);
    }
    for (const Claim& claim : suspect.claims) verdicts_[claim.final_line] = {&origin, claim.here};
  }

  Repository& repo_;
  Arena& arena_;
  const BlameRules& rules_;
  Vector<BlamedLine> verdicts_;
  CommitQueue queue_;
  CommitTable<Vector<Suspect>> waiting_;
  StringMap<Origin*> origins_;
};

}  // namespace

Vector<BlamedLine> blame_lines(Repository& repo, Arena& arena, const Origin& start, const Bytes& text,
                               std::span<const uint8_t> wanted, const BlameRules& rules) {
  Inquiry::Suspect first{arena.make<Origin>(start), {}, text};
  for (size_t line = 0; line < wanted.size(); ++line) {
    if (wanted[line] != 0) first.claims.push_back({static_cast<Line>(line), line});
  }
  return Inquiry(repo, arena, rules, wanted.size()).run(std::move(first));
}

}  // namespace fuelsh::git
