// What .gitattributes and its kin say of a path.
#pragma once

#include "builtins/git/base/glob.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

struct PathAttributes {
  // Each is empty if nothing was said, one of these two, or its value.
  static constexpr View kSet = "\1";
  static constexpr View kUnset = "\2";

  View text;
  View eol;
  View diff;
  View merge;
  View filter;
  View ident;
  View encoding;
};

class Attributes {
 public:
  explicit Attributes(Files& files) : files_(files) {}
  void open(View users_file, View repositorys_file);

  // The views last as long as this object.
  PathAttributes of(View path);
  // After a .gitattributes has changed.
  void reread() { by_file_.clear(); }

 private:
  struct Rule {
    PathGlob glob;
    View settings;
  };

  void apply_file(View file, View path, PathAttributes& result);
  void apply(View settings, PathAttributes& result, int depth);

  Files& files_;
  String users_file_;
  String repositorys_file_;
  Vector<Bytes> texts_;
  StringMap<Vector<Rule>> by_file_;
  StringMap<View> macros_;
};

}  // namespace fuelsh::git
