// Names for objects. A ref is a file that holds an id, or "ref: " and another ref's name, as HEAD does while a branch
// is checked out. One without a file may be a line of packed-refs. Its earlier values are in its log, under logs/.
#pragma once

#include "builtins/git/store/object.h"
#include "runtime/base/map.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

inline constexpr View kBranches = "refs/heads/";
inline constexpr View kTags = "refs/tags/";
inline constexpr View kRemotes = "refs/remotes/";

// How the log of HEAD starts the entry for a checkout, which goes on "OLD to NEW".
inline constexpr View kMovingFrom = "checkout: moving from ";

struct NamedId {
  String name;
  Id id;
};

struct LogEntry {
  Id before;
  Id after;
  String who;  // with the time
  String message;
};

bool is_valid_ref_name(View name);

class Refs {
 public:
  explicit Refs(Process& process) : process_(process), files_(process.files) {}
  // A linked working tree has HEAD and its like in a folder of its own.
  void open(View own_folder, View common_folder);

  // The ref that it leads to, with no id if that does not exist.
  NamedId resolve(View name);
  Id id(View name) { return resolve(name).id; }
  // In name order. The prefix ends in a slash.
  Vector<NamedId> list(View prefix);
  // The refs that a short name may mean, the preferred one first.
  Vector<String> expand(View name);
  // The shortest name that means only this ref.
  String shorten(View name);

  // These leave the logs alone, and do not follow a symbolic ref.
  void write(View name, const Id& id) { write_text(name, id.hex()); }
  void write_symbolic(View name, View target) { write_text(name, concat("ref: ", target)); }
  // Dies if the name is a folder of other refs, or lies under one.
  void check_room_for(View name);
  // With its log.
  void remove(View name);

  bool has_log(View name);
  // The oldest first.
  Vector<LogEntry> log(View name);
  void append_log(View name, const LogEntry& entry);
  void write_log(View name, std::span<const LogEntry> entries);

 private:
  String path_of(View name, View subfolder = {}) const;
  const Map<View, Id>& packed();
  void list_loose(const String& prefix, Map<String, Id>& found);
  void write_text(View name, View text);
  void remove_file(View name, View subfolder);

  Process& process_;
  Files& files_;
  String own_folder_;
  String common_folder_;
  std::optional<Bytes> packed_text_;
  Map<View, Id> packed_;
};

}  // namespace fuelsh::git
