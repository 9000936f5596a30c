// What one run of git works on: the process, the repository that it found, and that repository's parts.
//
// Opening a repository moves the process to the top of its working tree, as git does. From then on a tracked path is a
// path of the file system too, and `prefix` says where the user stood. Each part reads its files only when first asked.
#pragma once

#include "builtins/git/store/attributes.h"
#include "builtins/git/store/commits.h"
#include "builtins/git/store/config.h"
#include "builtins/git/store/disk.h"
#include "builtins/git/store/index.h"
#include "builtins/git/store/mailmap.h"
#include "builtins/git/store/refs.h"

namespace fuelsh::git {

enum class Role : bool { Author, Committer };

// The folder that PATH is or, as a file, points to, if that holds a repository; else empty.
String repository_at(Files& files, View path);

class Repository {
 public:
  explicit Repository(Process& running);

  // Looks upwards from the current folder, unless told where. Reads the settings even if it finds nothing.
  void discover(View given_git_folder, View given_top);
  // `working_tree` is absolute, or empty for a bare repository.
  void open(View folder, View working_tree);
  void read_config();
  bool found() const { return !git_folder.empty(); }
  void require() const;
  void require_working_tree() const;

  // Files such as MERGE_MSG, which belong to one working tree.
  String path(View name) const { return join_path(git_folder, name); }
  bool has_file(View name) { return exists(files, path(name)); }
  ConfigFile local_config() { return {files, join_path(common_folder, "config")}; }
  // In that file, and for the rest of this run.
  void set_local(View key, View value);
  // The user's file of that name under ~/.config/git, unless the setting names another.
  String users_file(View name, View key = {}) const;
  // A file that the user named.
  String from_prefix(View name) const { return name.starts_with('/') ? String(name) : concat(prefix, name); }
  // "-" is standard input.
  Result<Bytes> read_input(View name);

  Index& index();
  // Call it before reading an index that will be changed.
  Index& lock_index();
  void save_index();
  // Lets a hook change it.
  void release_index();
  // Keeps new stamps if that is possible, so that the next command need not read those files.
  void save_stamps();

  // Puts another in its place, in memory only, and gives the old one.
  std::unique_ptr<Index> exchange_index(std::unique_ptr<Index> other) {
    return std::exchange(index_, std::move(other));
  }

  const Mailmap& mailmap();
  // The whole of such a file; empty if there is none.
  String read_own(View name) { return String(read_file(files, path(name)).value_or(Bytes()).view()); }
  void write_own(View name, View contents) { write_file(files, path(name), contents); }

  Id head() { return refs.id("HEAD"); }
  Id head_tree() { return commits.tree_of(head()); }
  // The whole name of the current branch; empty if HEAD is detached.
  String branch();
  // Follows a symbolic ref, and adds to the logs.
  void update_ref(View name, const Id& id, View reason);
  void log_ref(View name, const Id& before, const Id& after, View reason);

  // "NAME <EMAIL> SECONDS ZONE". Unless `strict`, it is made up where it is not known.
  String identity(Role role, bool strict = true);
  Id write_commit(const Id& tree, std::span<const Id> parents, View author, View message);

  // With no `length`, the usual number of digits; always enough to be unique.
  String abbreviated(const Id& id, size_t length = 0);
  // "abc1234 Its subject"
  String describe_commit(const Id& id) { return concat(abbreviated(id), " ", commits.get(id)->subject()); }
  String quoted(View name, bool quote_spaces = false) const {
    return c_quoted(name, escapes_high_bytes_, quote_spaces);
  }
  // From where the user stands.
  String shown(View tracked) const { return quoted(relative_to(tracked, prefix)); }

  template <class... Arguments>
  void print(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    out.print(pattern, std::forward<Arguments>(arguments)...);
  }
  // To stderr. It overtakes what stdout holds, as git's does where stdout is no terminal.
  template <class... Arguments>
  void tell(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    write_error(formatted(pattern, std::forward<Arguments>(arguments)...));
  }
  void write_error(View text);
  // Unless it has just been said: a name may be looked up more than once.
  void warn_once(View text);
  void hint(View lines) { write_error(indented(lines, "hint: ")); }
  bool advises(View topic) const { return config.flag(concat("advice.", topic), true); }

  Process& process;
  Files& files;
  Writer& out;
  Config config;
  Vector<View> overrides;  // from git -c
  Objects objects;
  Commits commits;
  Refs refs;
  Attributes attributes;
  String git_folder;
  String common_folder;  // the same, but for a linked working tree
  String started_in;
  String top;
  String prefix;  // ends in a slash unless it is empty
  bool trusts_modes = true;
  bool keeps_stamps = true;
  bool is_stashing = false;  // which needs no identity
  String named_folder;       // by --git-dir
  bool literal_pathspecs = false;

 private:
  void check_format();
  String index_path() const;
  Nanoseconds index_time() const;

  String missing_ = "not a git repository (or any of the parent directories): .git";
  std::unique_ptr<Index> index_;
  std::unique_ptr<Lock> index_lock_;
  Nanoseconds index_read_at_ = 0;
  std::optional<Mailmap> mailmap_;
  String last_warning_;
  size_t usual_digits_ = 0;
  bool escapes_high_bytes_ = true;
};

}  // namespace fuelsh::git
