// Only the paths that a side changed are looked at. Each has a slot with its three versions. A rename moves the other
// two versions into the slot of the new path, and after that every slot is settled on its own.
#include "builtins/git/history/merge_trees.h"

#include "builtins/git/diff/renames.h"
#include "builtins/git/history/ancestry.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/checkout.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

class TreeMerge {
 public:
  TreeMerge(Repository& repo, const Id& base, const Id& ours, const Id& theirs, const MergeRules& rules)
      : repo_(repo), rules_(rules), trees_{base, ours, theirs}, result_(repo.objects, ours) {}

  MergedTree run() {
    for (const int side : {kOurs, kTheirs}) {
      changes_[side] = compare_trees(repo_, trees_[kBase], trees_[side]);
      for (const Change& change : changes_[side])
        slot(change.path(), change.before.version).of[side] = change.after.version;
    }
    for (const int side : {kOurs, kTheirs}) {
      if (rules_.finds_renames) find_renames(repo_, changes_[side], {.limit = 7000, .empty_files = false});
    }
    for (const int side : {kOurs, kTheirs}) follow_moved_folders(side);
    follow_renames();
    for (const auto& [path, each] : slots_) result_.remove(path);
    // What lies in a folder comes before a file of the folder's name, which then knows whether it has room.
    for (auto next = slots_.rbegin(); next != slots_.rend(); ++next) settle(next->first, next->second);
    MergedTree merged{result_.write_tree(repo_.objects)};
    for (auto& [path, conflict] : conflicts_) merged.conflicts.push_back(std::move(conflict));
    for (const auto& [path, text] : messages_) merged.messages += text;
    return merged;
  }

 private:
  static constexpr int kBase = 0;
  static constexpr int kOurs = 1;
  static constexpr int kTheirs = 2;

  struct Slot {
    Version of[3];
    String paths[3];        // where each version came from
    bool disputed = false;  // a conflict, whatever becomes of its contents
  };
  struct Blend {
    Version version;
    bool clean;
  };

  static int other_than(int side) { return kOurs + kTheirs - side; }
  View label(int side) const {
    return side == kBase ? rules_.base_label : side == kOurs ? rules_.our_label : rules_.their_label;
  }
  void say(View path, View text) { messages_[String(path)] += concat(text, "\n"); }

  Slot& slot(View path, const Version& base = {}) {
    charge(24 * price::kItem + current_meter->fuel_for(path.size(), price::kHeavy));
    const String name(path);
    return slots_.try_emplace(name, Slot{{base, base, base}, {name, name, name}}).first->second;
  }

  // A folder that `side` emptied has moved to where most of its files went, and what the other side put in it follows.
  void follow_moved_folders(int side) {
    const View setting = repo_.config.text("merge.directoryrenames", "conflict");
    if (rules_.is_inner || parse_flag(setting) == false) return;
    StringMap<StringMap<int>> votes;
    for (const Change& change : changes_[side]) {
      View from = change.before.path;
      View to = change.path();
      for (bool alike = change.renamed(); alike && contains(from, '/');
           alike = !to.empty() && name_of(from) == name_of(to)) {
        from = folder_of(from);
        to = folder_of(to);
        ++votes[from][to];
      }
    }
    const int other = other_than(side);
    for (Change& change : changes_[other]) {
      if (votes.empty() || (change.letter() != 'A' && !change.renamed())) continue;
      // Only a file put straight into the folder makes its move matter.
      const View folder = folder_of(change.path());
      const StringMap<int>* places = votes.find(folder);
      if (places == nullptr || find_in_tree(repo_.objects, trees_[side], folder).is_folder()) continue;
      View best;
      int most = 0;
      bool tied = false;
      for (const auto& place : *places) {
        if (place.value >= most) tied = place.value == most;
        if (place.value > most) best = place.key.view();
        most = std::max(most, place.value);
      }
      const String moved = join_path(best, name_of(change.path()));
      if (tied || find_in_tree(repo_.objects, trees_[other], moved))
        refuse("a merge in which a renamed directory is split, or its new place is taken");
      Slot& target = slot(moved);
      target.of[other] = std::exchange(slot(change.path()).of[other], {});
      target.paths[other] = change.path();
      target.disputed |= setting == "conflict";
      const String what = change.renamed()
                              ? formatted("{} renamed to {} in {},", change.before.path, change.path(), label(other))
                              : formatted("{} added in {}", change.path(), label(other));
      if (setting == "conflict")
        say(moved, formatted("CONFLICT (file location): {} inside a directory that was renamed in {}, suggesting it "
                             "should perhaps be moved to {}.",
                             what, label(side), moved));
      else
        say(moved, formatted("Path updated: {} inside a directory that was renamed in {}; moving it to {}.", what,
                             label(side), moved));
      change.after.path = moved;
    }
  }

  void follow_renames() {
    Map<View, std::array<View, 3>> targets;
    for (const int side : {kOurs, kTheirs}) {
      for (const Change& change : changes_[side]) {
        if (change.renamed()) targets[change.before.path][static_cast<size_t>(side)] = change.path();
      }
    }
    for (const auto& [from, to] : targets) {
      if (to[kOurs].empty() || to[kTheirs].empty()) {
        const int side = to[kOurs].empty() ? kTheirs : kOurs;
        follow_rename(from, to[static_cast<size_t>(side)], side);
      } else if (to[kOurs] == to[kTheirs]) {
        slot(to[kOurs]).of[kBase] = std::exchange(slot(from).of[kBase], {});

      } else {
        follow_rival_renames(from, to[kOurs], to[kTheirs]);
      }
    }
  }

  void follow_rename(View from, View to, int side) {
    const int other = other_than(side);
    Slot& source = slot(from);
    Slot& target = slot(to);
    if (source.of[other] && !same_kind(source.of[other].mode, source.of[kBase].mode)) {
      target.of[kBase] = std::exchange(source.of[kBase], {});
      return;
    }
    if (!source.of[other]) {
      target.disputed = true;
      say(to, formatted("CONFLICT (rename/delete): {} renamed to {} in {}, but deleted in {}.", from, to, label(side),
                        label(other)));
    }
    if (!target.of[other]) {
      for (const int moved : {kBase, other}) {
        target.of[moved] = source.of[moved];
        target.paths[moved] = from;
      }
    } else if (source.of[other]) {
      source.of[side] = target.of[side];
      source.paths[side] = to;
      const Blend blend = blend_versions(from, source, 1);
      target.of[side] = blend.version;
      if (!blend.clean)
        say(to, formatted("CONFLICT (rename involved in collision): rename of {} -> {} has content conflicts AND "
                          "collides with another path; this may result in nested conflict markers.",
                          from, to));
    }
    source = {};
  }

  void follow_rival_renames(View from, View ours, View theirs) {
    Slot& source = slot(from);
    const Slot all{{source.of[kBase], slot(ours).of[kOurs], slot(theirs).of[kTheirs]},
                   {String(from), String(ours), String(theirs)}};
    const Blend blend = blend_versions(from, all, 1);
    slot(ours).of[kOurs] = blend.version;
    if (blend.clean || blend.version != all.of[kOurs]) slot(theirs).of[kTheirs] = blend.version;
    source.disputed = slot(ours).disputed = slot(theirs).disputed = true;
    say(from, formatted("CONFLICT (rename/rename): {} renamed to {} in {} and to {} in {}.", from, ours, label(kOurs),
                        theirs, label(kTheirs)));
  }

  // Both sides have the path, and as the same kind of thing.
  Blend blend_versions(View path, const Slot& slot, size_t longer_markers) {
    const auto& [base, ours, theirs] = slot.of;
    Blend blend{{ours.mode == base.mode ? theirs.mode : ours.mode, ours.id == base.id ? theirs.id : ours.id},
                ours.mode == theirs.mode || ours.mode == base.mode || theirs.mode == base.mode};
    if (ours.id == theirs.id || ours.id == base.id || theirs.id == base.id) return blend;
    if (ours.mode == kSubmoduleMode) refuse("merging the commits of a submodule");
    const auto pick = [&] {
      blend.version.id = rules_.is_inner && base ? base.id : rules_.favour == Favour::Theirs ? theirs.id : ours.id;
      blend.clean &= rules_.favour == Favour::Ours || rules_.favour == Favour::Theirs;
    };
    if (!is_file_mode(ours.mode)) {
      pick();
      return blend;
    }
    const bool moved = slot.paths[kBase] != slot.paths[kOurs] || slot.paths[kOurs] != slot.paths[kTheirs];
    String labels[3];
    Bytes texts[3];
    const View driver = repo_.attributes.of(path).merge;
    bool binary = driver == PathAttributes::kUnset || driver == "binary";
    for (const int side : {kBase, kOurs, kTheirs}) {
      labels[side] = moved ? concat(label(side), ":", slot.paths[side]) : String(label(side));
      if (is_file_mode(slot.of[side].mode)) texts[side] = repo_.objects.read(slot.of[side].id, Type::Blob);
      binary |= looks_binary(texts[side]);
    }
    if (repo_.config.find(concat("merge.", driver, ".driver")) != nullptr) refuse(concat("the merge driver ", driver));
    if (binary) {
      pick();
      if (rules_.favour == Favour::Neither)
        say(path,
            formatted("warning: Cannot merge binary files: {} ({} vs. {})", path, labels[kOurs], labels[kTheirs]));
    } else {
      const MergedText merged = merge_text(
          texts[kBase], texts[kOurs], texts[kTheirs],
          {labels[kBase], labels[kOurs], labels[kTheirs], rules_.algorithm,
           driver == "union" ? Favour::Both : rules_.favour, rules_.style, rules_.marker_size + longer_markers});
      blend.version.id = repo_.objects.write(Type::Blob, merged.text);
      blend.clean &= merged.clean;
    }
    say(path, concat("Auto-merging ", path));
    return blend;
  }

  String spare_path(View path, int side) {
    String name(label(side));
    for (char& c : name) c = c == '/' ? '_' : c;
    String spare = concat(path, "~", name);
    for (int number = 0; slots_.contains(spare) || !result_.at(spare).empty(); ++number)
      spare = formatted("{}~{}_{}", path, name, number);
    return spare;
  }

  void record(View path, const Version& version, const Slot& slot, bool clean) {
    if (version) result_.put(path, version);
    if (!clean) conflicts_[String(path)] = {String(path), {slot.of[kBase], slot.of[kOurs], slot.of[kTheirs]}};
  }

  // A file and a link, say. The file moves aside.
  void settle_rival_kinds(View path, const Slot& slot) {
    if (rules_.is_inner) return record(path, slot.of[kBase], slot, false);
    const bool both_move = !is_file_mode(slot.of[kOurs].mode) && !is_file_mode(slot.of[kTheirs].mode);
    say(path, formatted("CONFLICT (distinct types): {} had different types on each side; renamed {} of them so each "
                        "can be recorded somewhere.",
                        path, both_move ? "both" : "one"));
    for (const int side : {kOurs, kTheirs}) {
      Slot own;
      own.of[side] = slot.of[side];
      if (same_kind(slot.of[kBase].mode, own.of[side].mode)) own.of[kBase] = slot.of[kBase];
      record(both_move || is_file_mode(own.of[side].mode) ? spare_path(path, side) : String(path), own.of[side], own,
             false);
    }
  }

  void settle(String path, Slot& slot) {
    const auto& [base, ours, theirs] = slot.of;
    const bool is_plain = ours == theirs || (!slot.disputed && (ours == base || theirs == base));
    const Version plain = ours == base ? theirs : ours;
    if ((is_plain ? plain : ours ? ours : theirs) && !result_.under(path).empty()) {
      const int side = find_in_tree(repo_.objects, trees_[kOurs], path).is_folder() ? kTheirs : kOurs;
      const String spare = spare_path(path, side);
      say(spare, formatted("CONFLICT (file/directory): directory in the way of {} from {}; moving it to {} instead.",
                           path, label(side), spare));
      path = spare;
      slot.disputed = true;
    }
    if (is_plain || (!base && (!ours || !theirs))) return record(path, plain, slot, !slot.disputed);
    if (ours && theirs && !same_kind(ours.mode, theirs.mode)) return settle_rival_kinds(path, slot);
    if (ours && theirs) {
      const Blend blend = blend_versions(path, slot, 0);
      if (!blend.clean) say(path, formatted("CONFLICT ({}): Merge conflict in {}", base ? "content" : "add/add", path));
      return record(path, blend.version, slot, blend.clean && !slot.disputed);
    }
    const int kept = ours ? kOurs : kTheirs;
    if (!slot.disputed || slot.of[kept].id != base.id)
      say(path,
          formatted(
              "CONFLICT (modify/delete): {0} deleted in {1} and modified in {2}.  Version {2} of {0} left in tree.",
              path, label(other_than(kept)), label(kept)));
    record(path, slot.of[rules_.is_inner ? kBase : kept], slot, false);
  }

  Repository& repo_;
  const MergeRules& rules_;
  Id trees_[3];
  Changes changes_[3];
  Map<String, Slot> slots_;
  Index result_;
  Map<String, MergedTree::Conflict> conflicts_;
  Map<String, String> messages_;
};

// One tree that stands for all the bases.
Id merged_bases(Repository& repo, const Vector<Commit*>& bases, MergeRules rules) {
  if (bases.empty()) return {};
  rules.is_inner = true;
  rules.favour = Favour::Neither;
  rules.marker_size += 2;
  rules.our_label = "Temporary merge branch 1";
  rules.their_label = "Temporary merge branch 2";
  Id tree = bases.back()->tree;
  for (size_t at = bases.size() - 1; at-- > 0;) {
    const Vector<Commit*> deeper = merge_bases(repo, bases[at], std::span(bases).subspan(at + 1));
    const Id base = descend([&] { return merged_bases(repo, deeper, rules); });
    tree = merge_trees(repo, base, tree, bases[at]->tree, rules).tree;
  }
  return tree;
}

}  // namespace

MergeRules::MergeRules(Repository& repo, View base, View ours, View theirs) : TextMergeRules{base, ours, theirs} {
  const View name = repo.config.text("merge.conflictstyle");
  style = name == "diff3"    ? ConflictStyle::Diff3
          : name == "zdiff3" ? ConflictStyle::ZealousDiff3
                             : ConflictStyle::Merge;
  finds_renames = repo.config.flag("merge.renames", true);
}

void MergeRules::read_strategy_options(const Options& options) {
  for (const View value : options.values("strategy-option")) {
    if (value == "ours") favour = Favour::Ours;
    else if (value == "theirs") favour = Favour::Theirs;
    else if (value == "patience") algorithm = Algorithm::Patience;
    else if (value == "no-renames") finds_renames = false;
    else refuse(concat(options.command, " -X ", value));
  }
}

MergedTree merge_trees(Repository& repo, const Id& base, const Id& ours, const Id& theirs, const MergeRules& rules) {
  return TreeMerge(repo, base, ours, theirs, rules).run();
}

MergedTree merge_commits(Repository& repo, Commit* ours, Commit* theirs, MergeRules rules) {
  const Vector<Commit*> bases = merge_bases(repo, ours, theirs);
  const String label = bases.empty()      ? "empty tree"
                       : bases.size() > 1 ? "merged common ancestors"
                                          : repo.abbreviated(bases[0]->id);
  rules.base_label = label;
  return merge_trees(repo, merged_bases(repo, bases, rules), ours->tree, theirs->tree, rules);
}

bool check_out_merge(Repository& repo, const Id& ours, const MergedTree& merged) {
  if (!switch_trees(repo, ours, merged.tree, Purpose::Merge)) return false;
  for (const MergedTree::Conflict& conflict : merged.conflicts) {
    for (const int stage : {1, 2, 3}) {
      if (conflict.stages[stage - 1]) repo.index().put(conflict.path, conflict.stages[stage - 1], stage);
    }
  }
  repo.save_index();
  return true;
}

String conflicts_comment(const MergedTree& merged) {
  String text = "\n# Conflicts:\n";
  for (const MergedTree::Conflict& conflict : merged.conflicts) text += concat("#\t", conflict.path, "\n");
  return text;
}

}  // namespace fuelsh::git
