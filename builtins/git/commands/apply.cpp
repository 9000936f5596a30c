// Every patch is tried in memory first, so that either all files change or none does.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/merge_trees.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/patch/patched_text.h"
#include "builtins/git/store/packing.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

class Applying {
 public:
  Applying(Repository& repo, const Options& options)
      : repo_(repo),
        options_(options),
        cached_(options["cached"]),
        indexed_(options.any("cached index 3way")),
        rejects_(options["reject"]),
        verbose_(options.any("verbose reject")),
        quiet_(options["quiet"]),
        rules_{options.number("C", INT32_MAX), options["unidiff-zero"],
               options["ignore-whitespace"] ? Blanks::Amount : Blanks::Exact} {}

  // False if any patch does not apply.
  bool try_all(std::span<FilePatch> patches) {
    if (indexed_) repo_.lock_index();
    for (const FilePatch& patch : patches) {
      if (patch.paths[0] != patch.paths[1] && !patch.copies) leaving_[patch.paths[0]] = true;
    }
    bool all = true;
    for (FilePatch& patch : patches) {
      if (verbose_) repo_.tell("Checking patch {}...\n", title_of(patch));
      all &= try_one(patch);
    }
    return all;
  }

  // False if there were conflicts or rejected hunks.
  bool write_all() {
    for (const Outcome& outcome : outcomes_) {
      const FilePatch& patch = *outcome.patch;
      if (patch.paths[0].empty() || patch.paths[0] == patch.paths[1] || patch.copies) continue;
      if (indexed_) repo_.index().remove(patch.paths[0]);
      if (!cached_) remove_tracked(repo_, patch.paths[0]);
    }
    bool clean = true;
    for (const Outcome& outcome : outcomes_) {
      if (!outcome.patch->paths[1].empty()) write(outcome);
      if (!outcome.rejected.empty()) write_rejects(outcome);
      else if (verbose_) repo_.tell("Applied patch {} cleanly.\n", title_of(*outcome.patch));
      clean &= outcome.rejected.empty() && !outcome.stages[1];
    }
    for (const Outcome& outcome : outcomes_) {
      if (outcome.stages[1] && !quiet_) repo_.tell("U {}\n", outcome.patch->path());
    }
    repo_.save_index();
    return clean;
  }

 private:
  struct Draft {
    Bytes text;
    uint32_t mode = 0;  // none if the file has gone
  };
  struct Outcome : Draft {
    const FilePatch* patch;
    Vector<size_t> rejected;
    Id stages[3];  // of a conflict
  };

  String title_of(const FilePatch& patch) const {
    const bool moves = !patch.paths[0].empty() && patch.paths[0] != patch.path();
    return concat(moves ? repo_.quoted(patch.paths[0]) + " => " : "", repo_.quoted(patch.path()));
  }

  bool complain(View path, View fault) {
    if (!quiet_) repo_.tell("error: {}: {}\n", path, fault);
    return false;
  }

  bool is_there(View path) {
    return indexed_ ? !repo_.index().at(path).empty() : Inspector(repo_).stat(path).has_value();
  }

  bool load(FilePatch& patch, Draft& draft) {
    const String path = patch.paths[0];
    if (const Draft* earlier = path == patch.path() ? drafts_.find(path) : nullptr) {
      draft = *earlier;
      return draft.mode != 0 || complain(path, "has been renamed or deleted");
    }
    if (patch.may_create && !is_there(path)) {
      patch.paths[0].clear();
      return true;
    }
    if (indexed_) {
      Entry* entry = repo_.index().find(path);
      if (entry == nullptr) return complain(path, "does not exist in index");
      if (!cached_ && !Inspector(repo_).is_clean(*entry)) return complain(path, "does not match index");
      draft.mode = entry->version.mode;
      if (draft.mode != kSubmoduleMode) draft.text = repo_.objects.read(entry->version.id, Type::Blob);
    } else {
      const std::optional<Stat> stat = Inspector(repo_).stat(path);
      if (!stat) return complain(path, "No such file or directory");
      draft.mode = mode_of(repo_, *stat, patch.modes[0]);
      if (draft.mode != 0 && draft.mode != kSubmoduleMode) draft.text = read_as_blob(repo_, path);
    }
    if (!same_kind(draft.mode, patch.modes[0] != 0 ? patch.modes[0] : draft.mode == kLinkMode ? kLinkMode : kFileMode))
      return complain(path, "wrong type");
    if (patch.modes[0] != 0 && patch.modes[0] != draft.mode && !quiet_)
      repo_.tell("warning: {} has type {:o}, expected {:o}\n", path, draft.mode, patch.modes[0]);
    return true;
  }

  // By another part of the same patch.
  bool is_vacated(View path) {
    const Draft* earlier = drafts_.find(path);
    return leaving_.find(path) != nullptr || (earlier != nullptr && earlier->mode == 0);
  }

  bool has_room(View path) {
    if (is_vacated(path)) return true;
    if (indexed_ && is_there(path) && !options_["3way"]) return complain(path, "already exists in index");
    const std::optional<Stat> stat =
        cached_ || (indexed_ && is_there(path)) ? std::nullopt : Inspector(repo_).stat(path);
    return !stat || stat->is_directory() || complain(path, "already exists in working directory");
  }

  void require_safe(View path) {
    if (!path.empty() && !is_safe_path(path)) fail(kFatalStatus, "invalid path '{}'", path);
    for (View folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) {
      const Draft* earlier = drafts_.find(folder);
      if (earlier != nullptr ? earlier->mode == kLinkMode
                             : leaving_.find(folder) == nullptr && repo_.files.lstat(folder)->is_symlink())
        fail(1, "affected file '{}' is beyond a symbolic link", path);
    }
  }

  bool try_one(FilePatch& patch) {
    if (patch.modes[0] == kSubmoduleMode || patch.modes[1] == kSubmoduleMode) refuse("applying a patch to a submodule");
    for (const String& path : patch.paths) require_safe(path);
    Outcome outcome{{{}, kFileMode}, &patch};
    if (!patch.paths[0].empty() && !load(patch, outcome)) return false;
    if (patch.path() != patch.paths[0] && !has_room(patch.path())) return false;
    const View path = patch.paths[0].empty() ? patch.path() : View(patch.paths[0]);
    if (!(options_["3way"] && merge_in(patch, outcome)) && !apply_to(patch, outcome))
      return complain(path, "patch does not apply");
    if (patch.paths[1].empty() && !outcome.text.empty()) {
      if (!quiet_) repo_.tell("error: removal patch leaves file contents\n");
      return complain(path, "patch does not apply");
    }
    if (patch.modes[1] != 0) outcome.mode = patch.modes[1];
    if (!patch.paths[0].empty() && !patch.copies) drafts_[patch.paths[0]] = {};
    if (!patch.paths[1].empty()) drafts_[patch.paths[1]] = outcome;
    outcomes_.push_back(std::move(outcome));
    return true;
  }

  bool apply_binary(const FilePatch& patch, Draft& draft) {
    const std::optional<Id> before = Id::from_hex(patch.ids[0]);
    const std::optional<Id> after = Id::from_hex(patch.ids[1]);
    const auto refuse_with = [&](View text) {
      if (!quiet_) repo_.tell("error: {}\n", text);
      return false;
    };
    if (!before || !after)
      return refuse_with(formatted("cannot apply binary patch to '{}' without full index line", patch.path()));
    if (const Id found = id_of(Type::Blob, draft.text); !patch.paths[0].empty() && found != *before)
      return refuse_with(formatted("the patch applies to '{}' ({}), which does not match the current contents.",
                                   patch.path(), found.hex()));
    const std::optional<BinaryHunk>& hunk = patch.binary_hunks[1];
    std::optional<Bytes> result;
    if (!*after) result = Bytes();
    else if (hunk) result = hunk->is_delta ? apply_delta(draft.text, hunk->data) : hunk->data;
    else if (repo_.found() && repo_.objects.has(*after)) result = repo_.objects.read(*after, Type::Blob);
    if (!result || (*after && id_of(Type::Blob, *result) != *after))
      return refuse_with(formatted("binary patch does not apply to '{}'", patch.path()));
    draft.text = std::move(*result);
    return true;
  }

  bool apply_to(const FilePatch& patch, Outcome& outcome) {
    if (patch.binary) return apply_binary(patch, outcome);
    PatchedText text(outcome.text, rules_);
    const bool reversed = options_["reverse"];
    for (size_t at = 0; at < patch.hunks.size(); ++at) {
      const PatchHunk& hunk = patch.hunks[at];
      if (const std::optional<PatchedText::Fit> fit = text.apply(hunk)) {
        if (verbose_ && fit->offset != 0)
          repo_.tell("Hunk #{} succeeded at {} (offset {} line{}).\n", at + 1, fit->line + 1,
                     reversed ? -fit->offset : fit->offset, !reversed && fit->offset == 1 ? "" : "s");
        if (fit->reduced && !quiet_)
          repo_.tell("Context reduced to ({}/{}) to apply fragment at {}\n", fit->context[0], fit->context[1],
                     fit->line + 1);
        continue;
      }
      String wanted;
      for (const PatchLine& line : hunk.lines) wanted += line.mark != '+' ? line.text : "";
      if (verbose_) repo_.tell("error: while searching for:\n{}\n", wanted);
      if (!quiet_)
        repo_.tell("error: patch failed: {}:{}\n", patch.paths[patch.paths[0].empty() ? 1 : 0], hunk.starts[0]);
      if (!rejects_) return false;
      outcome.rejected.push_back(at);
    }
    outcome.text = text.text();
    return true;
  }

  // Applies the patch to the blob that it was made for, and merges the result.
  bool merge_in(const FilePatch& patch, Outcome& outcome) {
    const bool creates = patch.paths[0].empty();
    const Entry* rival = creates && !is_vacated(patch.path()) ? repo_.index().find(patch.path()) : nullptr;
    const auto give_up = [&] {
      if (!quiet_) repo_.tell("Falling back to direct application...\n");
      return false;
    };
    if (patch.paths[1].empty() || (creates && rival == nullptr) ||
        (patch.hunks.empty() && !patch.binary && patch.paths[0] != patch.paths[1]))
      return give_up();
    const Id base_id = creates ? repo_.objects.write(Type::Blob, "") : object_named(repo_, patch.ids[0]);
    const Object base = base_id ? repo_.objects.find(base_id) : Object();
    if (base.type != Type::Blob && !quiet_)
      repo_.tell("error: repository lacks the necessary blob to perform 3-way merge.\n");
    Outcome theirs{{base.data}, &patch};
    if (base.type != Type::Blob || !apply_to(patch, theirs)) return give_up();
    const Bytes ours = creates ? repo_.objects.read(rival->version.id, Type::Blob) : outcome.text;
    MergeRules rules(repo_, "base", "ours", "theirs");
    rules.algorithm = Algorithm::Myers;
    MergedText merged{String(ours.view()), ours.view() == theirs.text.view()};
    if (ours.view() == base.data.view()) merged = {String(theirs.text.view())};
    else if (!patch.binary) merged = merge_text(base.data, ours, theirs.text, rules);
    outcome.text = Bytes(merged.text);
    if (!merged.clean) {
      outcome.stages[0] = creates ? Id() : base_id;
      outcome.stages[1] = repo_.objects.write(Type::Blob, ours);
      outcome.stages[2] = repo_.objects.write(Type::Blob, theirs.text);
    }
    if (!quiet_) repo_.tell("Applied patch to '{}' {}.\n", patch.path(), merged.clean ? "cleanly" : "with conflicts");
    return true;
  }

  void write(const Outcome& outcome) {
    const View path = outcome.patch->path();
    if (!cached_ && repo_.files.lstat(path)->is_directory() && failed(repo_.files.remove_directory(path)))
      fail(kFatalStatus, "unable to write file '{}' mode {:o}: Directory not empty", path, outcome.mode);
    for (View folder = folder_of(path); !cached_ && !folder.empty(); folder = folder_of(folder)) {
      if (const Result<Stat> stat = repo_.files.lstat(folder); stat && !stat->is_directory())
        fail(kFatalStatus, "unable to write file '{}' mode {:o}: Not a directory", path, outcome.mode);
    }
    if (!cached_) write_contents(repo_, path, outcome.mode, outcome.text);
    if (!indexed_) return;
    if (!outcome.stages[1]) repo_.index().put(path, {outcome.mode, repo_.objects.write(Type::Blob, outcome.text)});
    for (const int stage : {1, 2, 3}) {
      if (outcome.stages[stage - 1]) repo_.index().put(path, {outcome.mode, outcome.stages[stage - 1]}, stage);
    }
  }

  void write_rejects(const Outcome& outcome) {
    const FilePatch& patch = *outcome.patch;
    repo_.tell("Applying patch {} with {} reject{}...\n", title_of(patch), outcome.rejected.size(),
               plural(outcome.rejected.size()));
    String text = formatted("diff a/{0} b/{0}\t(rejected hunks)\n", patch.path());
    for (size_t at = 0, next = 0; at < patch.hunks.size(); ++at) {
      if (next < outcome.rejected.size() && outcome.rejected[next] == at) {
        text += patch.hunks[outcome.rejected[next++]].source;
        repo_.tell("Rejected hunk #{}.\n", at + 1);
      } else {
        repo_.tell("Hunk #{} applied cleanly.\n", at + 1);
      }
    }
    write_contents(repo_, concat(patch.path(), ".rej"), kFileMode, Bytes(text));
  }

  Repository& repo_;
  const Options& options_;
  bool cached_;
  bool indexed_;
  bool rejects_;
  bool verbose_;
  bool quiet_;
  FitRules rules_;
  StringMap<Draft> drafts_;
  StringMap<bool> leaving_;
  Vector<Outcome> outcomes_;
};

// The blanks that added lines should not have.
class Blemishes {
 public:
  Blemishes(Repository& repo, View action)
      : repo_(repo), action_(action), fixes_(action == "fix" || action == "strip") {}

  void check(FilePatch& patch, View file, bool has_context) {
    for (PatchHunk& hunk : patch.hunks) {
      const bool has_returns = std::ranges::any_of(
          hunk.lines, [](const PatchLine& line) { return line.mark != '+' && line.text.ends_with("\r\n"); });
      for (PatchLine& line : action_ == "nowarn" ? std::span<PatchLine>() : hunk.lines) {
        View text = line.text;
        const View ending = has_returns && take_suffix(text, "\r\n") ? "\r\n" : take_suffix(text, "\n") ? "\n" : "";
        const String faults = line.mark == '+' ? whitespace_faults(text) : "";
        if (faults.empty()) continue;
        if (++count_ <= kMostShown) repo_.tell("{}:{}: {}.\n{}\n", file, line.number, faults, first_line(line.text));
        if (fixes_ && faults.find("tab") != kNowhere) refuse("fixing a space before a tab");
        if (fixes_) line.text = arena_.copy(View(concat(trim_end(text), ending)));
      }
    }
    if (action_ != "nowarn" && !patch.hunks.empty() && has_context) check_ending(patch.hunks.back().lines, file);
  }

  bool forbid_applying() const { return count_ > 0 && action_.starts_with("error"); }

  void sum_up() const {
    if (count_ > kMostShown)
      repo_.tell("warning: squelched {} whitespace error{}\n", count_ - kMostShown, plural(count_ - kMostShown));
    if (count_ == 0) return;
    const View fate = fixes_ ? "applied after fixing" : count_ == 1 ? "adds" : "add";
    repo_.tell("{}: {} line{} {} whitespace errors.\n", forbid_applying() ? "error" : "warning", count_, plural(count_),
               fate);
  }

 private:
  static constexpr size_t kMostShown = 5;

  // Only a hunk at the end of a file has no context after it.
  void check_ending(Vector<PatchLine>& lines, View file) {
    size_t end = lines.size();
    while (end > 0 && lines[end - 1].mark == '+' && trim_end(lines[end - 1].text).empty()) --end;
    if (end == lines.size()) return;
    if (++count_ <= kMostShown) repo_.tell("{}:{}: new blank line at EOF.\n+\n", file, lines[end].number);
    if (fixes_) lines.resize(end);
  }

  Repository& repo_;
  View action_;
  bool fixes_;
  size_t count_ = 0;
  Arena arena_;
};

void print_patch_table(Repository& repo, std::span<const FileCount> files, size_t longest_path) {
  const size_t width = std::min<size_t>(longest_path, 50);
  int64_t most = 1;
  for (const FileCount& file : files) most = std::max(most, file.added + file.deleted);
  const int64_t room = std::min(most, 70 - static_cast<int64_t>(width));
  for (const FileCount& file : files) {
    View name = file.name;
    if (name.size() > width)
      name = name.substr(
          std::min(name.find('/', name.size() + 3 - width),
                   contains(name.substr(name.size() + 3 - width), '/') ? kNowhere : name.size() + 3 - width));
    const auto scaled = [&](int64_t count) { return static_cast<size_t>((count * room + most / 2) / most); };
    const String bars =
        String(scaled(file.added), '+').append(scaled(file.added + file.deleted) - scaled(file.added), '-');
    repo.print(" {:{}} |{}\n", concat(name.size() < file.name.size() ? "..." : "", name), width,
               file.binary ? "  Bin" : formatted("{:5} {}", file.added + file.deleted, bars));
  }
  repo.out.write(stat_totals(files));
}

void describe_patches(Repository& repo, const Options& options, std::span<const FilePatch> patches) {
  Vector<FileCount> files;
  size_t longest_path = 0;
  for (const FilePatch& patch : patches) {
    for (const String& path : patch.paths) longest_path = std::max(longest_path, repo.quoted(path).size());
    FileCount& file = files.emplace_back(
        FileCount{.name = options["z"] ? String(patch.path()) : repo.quoted(patch.path()), .binary = patch.binary});
    for (const PatchHunk& hunk : patch.hunks) {
      file.added += std::ranges::count(hunk.lines, '+', &PatchLine::mark);
      file.deleted += std::ranges::count(hunk.lines, '-', &PatchLine::mark);
    }
  }
  if (options["stat"]) print_patch_table(repo, files, longest_path);
  for (const FileCount& file : options["numstat"] ? files : std::span<FileCount>())
    repo.out.line(numstat_counts(file) + file.name, options["z"] ? '\0' : '\n');
  for (const FilePatch& patch : options["summary"] ? patches : std::span<const FilePatch>()) {
    const auto mode = [&](int side) {
      return patch.paths[side].empty() ? 0
             : patch.modes[side] != 0  ? patch.modes[side]
             : patch.modes[0] != 0     ? patch.modes[0]
                                       : kFileMode;
    };
    const bool moves = mode(0) != 0 && patch.paths[0] != patch.path();
    if (moves) {
      size_t shared = 0;
      for (size_t at = 0;
           at < std::min(patch.paths[0].size(), patch.paths[1].size()) && patch.paths[0][at] == patch.paths[1][at];
           ++at)
        shared = patch.paths[0][at] == '/' ? at + 1 : shared;
      repo.print(" {} {}{}{} => {}{} ({}%)\n", patch.copies ? "copy" : "rename", patch.paths[0].substr(0, shared),
                 shared > 0 ? "{" : "", patch.paths[0].substr(shared), patch.paths[1].substr(shared),
                 shared > 0 ? "}" : "", patch.similarity);
    }
    if (!moves)
      repo.out.write(summary_line(repo, {{patch.paths[0], {mode(0), {}}}, {String(patch.path()), {mode(1), {}}}}));
    else if (mode(0) != mode(1)) repo.print(" mode change {:06o} => {:06o}\n", mode(0), mode(1));
  }
}

// A path outside the current folder is left alone.
bool is_patch_wanted(Repository& repo, const Options& options, View path) {
  if (!path.starts_with(repo.prefix)) return false;
  for (const Options::Given& given : options.given) {
    if ((given.name == "include" || given.name == "exclude") && glob_matches(given.value, path, Slashes::Ordinary))
      return given.name == "include";
  }
  return !options["include"];
}

Vector<FilePatch> wanted_patches(Repository& repo, const Options& options, View text) {
  const PatchSyntax syntax{options["p"] ? std::optional(static_cast<size_t>(options.number("p", 1))) : std::nullopt,
                           options["recount"]};
  Vector<FilePatch> patches = parse_patch(text, syntax);
  if (patches.empty() && !options["allow-empty"])
    fail(kFatalStatus, "No valid patches in input (allow with \"--allow-empty\")");
  for (FilePatch& patch : patches) {
    for (String& path : patch.paths) {
      if (!path.empty()) path = concat(patch.is_plain ? repo.prefix : "", join_path(options.value("directory"), path));
    }
    if (options["reverse"]) patch.reverse();
  }
  if (options["reverse"]) std::ranges::reverse(patches);
  std::erase_if(patches, [&](const FilePatch& patch) {
    const bool skipped = !is_patch_wanted(repo, options, patch.path());
    if (skipped && options["verbose"]) repo.tell("Skipped patch '{}'.\n", patch.path());
    return skipped;
  });
  return patches;
}

}  // namespace

Status run_apply(Repository& repo, Operands words) {
  const Options options("apply", words,
                        {"check stat numstat summary apply index cached 3|3way R|reverse reject v|verbose q|quiet z p= "
                         "C= directory= include= exclude= "
                         "unidiff-zero recount allow-empty whitespace= ignore-space-change|ignore-whitespace "
                         "allow-binary-replacement|binary"});
  if (const View option = options.last_of("index cached 3way"); !option.empty() && !repo.found())
    fail(kFatalStatus, "'--{}' outside a repository", option);
  if (options["reject"] && options["3way"])
    fail(kFatalStatus, "options '--reject' and '--3way' cannot be used together");
  const bool writes = options["apply"] || !options.any("check stat numstat summary");
  const View action = options.value("whitespace", repo.config.text("apply.whitespace", writes ? "warn" : "nowarn"));
  if (!is_one_of(action, "nowarn warn fix strip error error-all"))
    fail(kUsageStatus, "unrecognized whitespace option '{}'", action);
  Blemishes blemishes(repo, options["quiet"] && action == "warn" ? "nowarn" : action);
  for (const View file : options.operands.empty() ? Vector<View>{"-"} : options.operands) {
    const Result<Bytes> text = repo.read_input(file);
    if (!text) fail(kFatalStatus, "can't open patch '{}': {}", file, describe(text.error()));
    Vector<FilePatch> patches = wanted_patches(repo, options, *text);
    for (FilePatch& patch : patches) blemishes.check(patch, file == "-" ? "<stdin>" : file, !options["unidiff-zero"]);
    if (blemishes.forbid_applying()) break;
    Applying applying(repo, options);
    const bool fits = (!writes && !options["check"]) || applying.try_all(patches);
    if (!fits && !options["reject"]) return 1;
    if ((writes && !applying.write_all()) || !fits) return 1;
    if (options.any("stat numstat summary")) describe_patches(repo, options, patches);
  }
  blemishes.sum_up();
  return blemishes.forbid_applying() ? kFatalStatus : 0;
}

}  // namespace fuelsh::git
