// Which files rg searches: ignore files, hidden names, globs and types.
#pragma once

#include "builtins/search/ignore_rules.h"
#include "builtins/search/rg_options.h"

namespace fuelsh {

struct FoundFile {
  String path;
  Nanoseconds time = 0;  // the one that --sort asks for
  bool named = false;    // on the command line, so that no filter applies
};

class RgFiles {
 public:
  RgFiles(Process& process, const RgOptions& options) : process_(process), options_(options) {}

  // False after reporting a bad glob or type.
  bool prepare();
  void list_types(Writer& out) const;
  // With no operands, the files below the current directory.
  Vector<FoundFile> find(Operands operands);
  // As ripgrep words it.
  void report(std::string_view path, Errno error);
  bool troubled() const { return troubled_; }

 private:
  // The ignore files of one directory.
  struct Level {
    size_t prefix;  // the length of its absolute path, with a final slash
    bool repository = false;
    IgnoreRules own;  // .ignore and .rgignore
    IgnoreRules git;
  };

  bool add_type(std::string_view name, bool select, int depth);
  bool add_globs(IgnoreRules& rules, std::string_view globs, bool negate);
  void read_rules(IgnoreRules& rules, std::string_view path);
  void enter(std::string_view directory);
  void walk(std::string_view root, bool implied, Vector<FoundFile>& found);
  std::optional<bool> ignored(std::string_view absolute, bool directory) const;
  bool admits(std::string_view path, std::string_view absolute, bool directory) const;
  Nanoseconds time_of(const Stat& stat) const;

  Process& process_;
  const RgOptions& options_;
  IgnoreRules globs_;
  IgnoreRules types_;
  IgnoreRules extra_;
  Vector<Level> levels_;
  bool troubled_ = false;
};

}  // namespace fuelsh
