// The changes between two sandboxes, as `git diff --binary --full-index --no-renames` would show them.
#include "builtins/git/diff/binary.h"
#include "builtins/git/diff/hunks.h"
#include "host/agents/changes.h"
#include "runtime/base/recursion.h"

namespace fuelsh {
namespace {

// What git would keep of a path. The mode is 0 where it would keep nothing.
struct PatchSide {
  PatchSide() = default;
  explicit PatchSide(const std::optional<FileView>& file) {
    if (!file || (!file->stat().is_regular() && !file->stat().is_symlink())) return;
    const Stat& stat = file->stat();
    mode = stat.is_symlink() ? git::kLinkMode : (stat.mode & 0100) != 0 ? git::kProgramMode : git::kFileMode;
    contents = file->contents();
    id = git::id_of(git::Type::Blob, contents);
  }

  uint32_t mode = 0;
  Bytes contents;
  git::Id id;
};

void append_file_patch(String& patch, std::string_view path, const PatchSide& before, const PatchSide& after) {
  if (before.mode == after.mode && before.id == after.id) return;
  const String old_name = git::c_quoted(git::concat("a/", path), true);
  const String new_name = git::c_quoted(git::concat("b/", path), true);
  append_format(patch, "diff --git {} {}\n", old_name, new_name);
  if (before.mode == 0) append_format(patch, "new file mode {:06o}\n", after.mode);
  else if (after.mode == 0) append_format(patch, "deleted file mode {:06o}\n", before.mode);
  else if (before.mode != after.mode)
    append_format(patch, "old mode {:06o}\nnew mode {:06o}\n", before.mode, after.mode);
  if (before.id == after.id) return;
  append_format(patch, "index {}..{}", before.id.hex(), after.id.hex());
  if (before.mode == after.mode) append_format(patch, " {:06o}", before.mode);
  patch += '\n';
  if (git::looks_binary(before.contents) || git::looks_binary(after.contents)) {
    patch.append("GIT binary patch\n").append(git::binary_literal(after.contents));
    patch += git::binary_literal(before.contents);
    return;
  }
  git::TextDiff diff(before.contents, after.contents, {});
  if (diff.hunks.empty()) return;
  const std::string_view tab = contains(path, ' ') ? "\t" : "";
  patch.append("--- ").append(before.mode != 0 ? git::concat(old_name, tab) : "/dev/null") += '\n';
  patch.append("+++ ").append(after.mode != 0 ? git::concat(new_name, tab) : "/dev/null") += '\n';
  for (const git::TextDiff::Hunk& hunk : diff.hunks) {
    patch.append(diff.header(hunk)) += '\n';
    diff.for_each_line(hunk, [&](char mark, std::string_view line, git::Line /*number*/) {
      patch.append(1, mark).append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    });
  }
}

}  // namespace

std::string Sandbox::diff(const Sandbox& since, std::string_view root) const {
  return patch_since(idle_tree(since), *this, root);
}

std::string patch_since(const Tree& earlier, const Sandbox& sandbox, std::string_view root) {
  const Tree& later = idle_tree(sandbox);
  std::string whole;
  within_comparison_budget([&] {
    const String top = absolute_folder(sandbox, root);
    String patch;
    compare_trees(earlier, later, top, GitFolders::Skip, [&](const FilePair& pair) {
      const std::string_view path = std::string_view(pair.path).substr(top.size());
      PatchSide before(pair.earlier);
      const PatchSide after(pair.later);
      with_stack_room([&] {
        if (before.mode != 0 && !git::same_kind(before.mode, after.mode))
          append_file_patch(patch, path, std::exchange(before, {}), {});
        append_file_patch(patch, path, before, after);
      });
      return true;
    });
    whole = patch;
  });
  return whole;
}

}  // namespace fuelsh
