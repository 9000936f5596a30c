#include "builtins/git/work/host_survey.h"

#include "builtins/git/work/worktree.h"
#include "runtime/base/recursion.h"
#include "runtime/vfs/mount_survey.h"

namespace fuelsh::git {
namespace {

using Question = MountSurvey::Question;

// The run cannot pause while the host answers.
constexpr size_t kMostNamesAtOnce = 8192;
constexpr size_t kMostFoldersAtOnce = 1024;

// A tracked folder that the sandbox has not looked into.
struct HostedFolder {
  const Mount* mount;
  String host_path;
  Index::Entries below;
  size_t offset;      // of its own names, in their paths
  size_t parent;      // among these; kNowhere if the tree has it
  bool seen = false;  // the host has answered, and the user may look into it and into all above it
};

// Calls `file` with each entry that lies straight in a folder, and `folder` with the name and the entries of each
// subfolder.
void for_each_name(Index::Entries below, size_t offset, auto file, auto folder) {
  while (!below.empty()) {
    const View rest = below[0]->path.substr(offset);
    const size_t slash = rest.find('/');
    owe(price::kStep + current_meter->fuel_for(rest.size(), price::kScan));
    if (slash != kNowhere && slash > 0) {
      folder(rest.substr(0, slash), take_folder(below, offset, rest.substr(0, slash)));
    } else {
      file(below.front(), rest);
      below = below.subspan(1);
    }
  }
}

class HostSurvey {
 public:
  HostSurvey(Repository& repo, const Pathspec& pathspec)
      : files_(repo.files), tree_(files_.tree()), pathspec_(pathspec), entries_(repo.index().entries()) {
    const Result<Stat> top = files_.stat(".");
    if (top && tree_[top->inode].mount != nullptr) search_tree(top->inode, entries_, 0);
  }

  // `answered` gets each folder that could be seen, its answer, and the position of each name's entry.
  void ask(Question question, auto answered) {
    for (std::span<HostedFolder> left = folders_; !left.empty();) {
      Vector<MountSurvey::Folder> batch = next_batch(left, question);
      if (tree_.witness != nullptr) tree_.witness->survey(*left[0].mount, {question, batch});
      else left[0].mount->survey({question, batch});
      for (const MountSurvey::Folder& answer : batch) {
        HostedFolder& folder = left.front();
        left = left.subspan(1);
        const int64_t each = question == Question::Others ? price::kHostCall / 2 : price::kHostCall;
        charge(4 * price::kHostCall + each * (answer.answered ? std::ssize(answer.names) : 0));
        const Stat stat{
            .type = FileType::Directory, .mode = answer.mode, .owner = tree_.given_owner, .group = tree_.given_group};
        folder.seen = answer.answered && (folder.parent == kNowhere || (folders_[folder.parent].seen && is_open(stat)));
        const auto start = static_cast<size_t>(answer.names.data() - names_.data());
        if (folder.seen) answered(folder, answer, std::span(positions_).subspan(start, answer.names.size()));
      }
    }
  }

  size_t position_of(Entry* const& entry) const { return static_cast<size_t>(&entry - entries_.data()); }

 private:
  bool is_open(const Stat& folder) const { return files_.who.may(folder, kToRead | kToRun); }

  Vector<MountSurvey::Folder> next_batch(std::span<const HostedFolder> left, Question question) {
    names_.clear();
    positions_.clear();
    Vector<size_t> ends;
    for (const HostedFolder& folder : left.first(std::min(left.size(), kMostFoldersAtOnce))) {
      if (folder.mount != left[0].mount || names_.size() >= kMostNamesAtOnce) break;
      add_names(folder, question);
      ends.push_back(names_.size());
    }
    Vector<MountSurvey::Folder> batch;
    for (size_t index = 0, start = 0; index < ends.size(); start = ends[index++])
      batch.push_back({left[index].host_path, std::span(names_).subspan(start, ends[index] - start)});
    return batch;
  }

  // Another task may remove a folder at any charge.
  void search_tree(InodeNumber folder, Index::Entries below, size_t offset) {
    if (!is_open(tree_[folder].stat)) return;
    if (const Inode& inode = tree_[folder]; inode.unloaded) {
      if (inode.entries.empty() && !inode.is_generated())
        add_folders(inode.mount, tree_.host_path(folder), below, offset, kNowhere);
      return;
    }
    const uint64_t serial = tree_[folder].serial;
    for_each_name(
        below, offset, [](Entry* /*entry*/, View /*name*/) {},
        [&](View name, Index::Entries inner) {
          if (!is_wanted(inner, offset + name.size()) || !tree_.holds(folder, serial)) return;
          const InodeNumber child = *tree_.child(folder, name);
          if (child != 0 && tree_[child].stat.is_directory())
            descend([&] { search_tree(child, inner, offset + name.size() + 1); });
        });
  }

  void add_folders(const Mount* mount, const String& host_path, Index::Entries below, size_t offset, size_t parent) {
    charge(4 * price::kAllocation);
    const size_t own = folders_.size();
    folders_.push_back({mount, host_path, below, offset, parent});
    for_each_name(
        below, offset, [](Entry* /*entry*/, View /*name*/) {},
        [&](View name, Index::Entries inner) {
          if (name == "." || name == ".." || !is_wanted(inner, offset + name.size())) return;
          descend([&] {
            add_folders(mount, host_path == "." ? String(name) : join_path(host_path, name), inner,
                        offset + name.size() + 1, own);
          });
        });
  }

  bool is_wanted(Index::Entries inner, size_t path_size) const {
    return pathspec_.reaches_into(inner[0]->path.substr(0, path_size));
  }

  void add_names(const HostedFolder& folder, Question question) {
    const auto add_file = [&](Entry* const& entry, View name) {
      names_.push_back({name});
      positions_.push_back(position_of(entry));
    };
    for_each_name(folder.below, folder.offset, add_file, [&](View name, Index::Entries /*inner*/) {
      if (question != Question::Others) return;
      names_.push_back({{name.data(), name.size() + 1}});
      positions_.push_back(kNowhere);
    });
  }

  Files& files_;
  Tree& tree_;
  const Pathspec& pathspec_;
  const Index::Entries entries_;
  Vector<HostedFolder> folders_;
  Vector<MountSurvey::Sighting> names_;
  Vector<size_t> positions_;  // in the index, by name; kNowhere for a subfolder
};

}  // namespace

EntryFlags find_unchanged_on_host(Repository& repo, const Pathspec& pathspec) {
  HostSurvey survey(repo, pathspec);
  const Index::Entries entries = repo.index().entries();
  EntryFlags unchanged(entries.size());
  survey.ask(Question::Stats, [&](const HostedFolder& /*folder*/, const MountSurvey::Folder& answer,
                                  std::span<const size_t> positions) {
    for (size_t index = 0; index < answer.names.size(); ++index) {
      const MountSurvey::Sighting& seen = answer.names[index];
      const Entry& entry = *entries[positions[index]];
      const Stat stat{
          .type = seen.type, .mode = seen.mode, .size = seen.size, .modified = seen.modified, .changed = seen.modified};
      unchanged[positions[index]] = seen.found && !stat.is_directory() && entry.stage == 0 && !entry.intent_to_add &&
                                    mode_of(repo, stat, entry.version.mode) == entry.version.mode &&
                                    Index::freshness(entry, stat) == Freshness::Same;
    }
  });
  return unchanged;
}

EntryFlags find_tidy_on_host(Repository& repo, const Pathspec& pathspec) {
  HostSurvey survey(repo, pathspec);
  EntryFlags tidy(repo.index().entries().size());
  Vector<size_t> doubts;
  survey.ask(Question::Others,
             [&](const HostedFolder& folder, const MountSurvey::Folder& answer, std::span<const size_t> positions) {
               if (answer.holds_others) doubts.push_back(survey.position_of(folder.below.front()));
               for (const size_t position : positions) {
                 if (position != kNowhere) tidy[position] = true;
               }
             });
  for (const size_t position : doubts) tidy[position] = false;
  return tidy;
}

}  // namespace fuelsh::git
