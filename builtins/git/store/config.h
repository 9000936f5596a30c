// Settings, from the system's, the user's and the repository's files and from `git -c`. The last one given wins.
//
// A key is "section.name" or "section.subsection.name", in which only the subsection keeps its case.
#pragma once

#include "builtins/git/base/text.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

struct Setting {
  String key;  // for the header of a section, it ends in the dot
  String value;
  bool has_value = true;  // a name alone means true
  size_t begin = 0;       // its lines in the file
  size_t end = 0;
  View scope;
  String origin;

  bool is_header() const { return key.ends_with('.'); }
  bool as_flag() const;
  int64_t as_number() const;
};

// With the headers. Dies on a bad line.
Vector<Setting> parse_config(View text, View path);
String canonical_key(View key);
std::optional<bool> parse_flag(View text);
String expand_home(Process& process, View path);

class Config {
 public:
  explicit Config(Process& process) : process_(process) {}

  // With the files that it includes. One that is missing is passed over.
  void read(View path, View scope, int depth = 0);
  void add(View key, std::optional<View> value);

  // The key is canonical.
  const Setting* find(View key) const;
  View text(View key, View otherwise = {}) const;
  bool flag(View key, bool otherwise) const;
  int64_t number(View key, int64_t otherwise) const;

  Vector<Setting> settings;
  String git_folder;  // absolute, for includeIf
  String branch;
  bool follows_includes = true;

 private:
  bool includes(View key, View path) const;

  Process& process_;
};

// A file of settings, changed so that its comments and layout stay.
class ConfigFile {
 public:
  ConfigFile(Files& files, View path);

  // Puts `value` in place of the settings of that key that `chosen` accepts, or adds it if there is none.
  void replace(View key, std::optional<View> value, FunctionRef<bool(const Setting&)> chosen);
  void set(View key, std::optional<View> value);
  // With no new name it is removed. False if there is no such section.
  bool rename_section(View name, View new_name);
  Vector<Setting> settings() const { return parse_config(text_, path_); }

 private:
  void save();

  Files& files_;
  String path_;
  String text_;
};

}  // namespace fuelsh::git
