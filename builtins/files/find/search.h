// A run of find. Its expression compiles to a flat list of steps, each with a next step for true and one for false.
#pragma once

#include "builtins/files/command_line.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"
#include "runtime/expand/pattern.h"
#include "runtime/regex/regex.h"

namespace fuelsh::find {

struct Search;

struct Step {
  bool (*run)(Search& search, Step& step) = nullptr;
  size_t next[2] = {};  // by the result; past the last step, the file is done
  std::string_view text;
  // A number passes if it lies in this range.
  int64_t least = INT64_MIN;
  int64_t most = INT64_MAX;
  uint64_t unit = 1;
  Nanoseconds Stat::* time = &Stat::modified;
  uint32_t modes[2] = {};  // for files and for directories
  Ref<Pattern> pattern;
  Ref<Regex> regex;
  Writer* out = nullptr;

  Operands command;
  files::CommandLine line;
  String directory;  // where the line will run
  bool in_directory = false;
  bool asks = false;
  bool batches = false;

  bool accepts(int64_t number) const { return number >= least && number <= most; }
};

enum class RegexDialect : uint8_t { Emacs, Minimal, Basic, Extended, OldAwk };

struct Search {
  explicit Search(Process& owner) : process(owner), origin(owner.now()) {}

  const Stat& stat() const { return walk->stat(); }

  Process& process;
  Vector<Step> steps;
  Map<std::string_view, Writer> outputs;
  FollowLinks follow = FollowLinks::Never;
  RegexDialect dialect = RegexDialect::Emacs;
  Nanoseconds origin;  // what ages are measured from
  size_t min_depth = 0;
  size_t max_depth = kNowhere;
  OptionValue roots_file;
  bool depth_first = false;
  bool asked_depth_first = false;
  bool prunes = false;
  bool has_action = false;

  TreeWalk* walk = nullptr;
  std::string_view root;
  bool quit = false;
  bool command_failed = false;
};

// A test, action or option of the expression.
struct Primary {
  static constexpr int kUntilSemicolon = -1;

  std::string_view name;
  int arguments;
  bool (*run)(Search& search, Step& step);
  // Fills in the step. False after reporting a bad argument.
  bool (*prepare)(Search& search, Step& step, std::string_view name, Operands arguments) = nullptr;
};

// Null if there is none of that name.
const Primary* find_test(std::string_view name);
const Primary* find_action(std::string_view name);

// Fills search.steps. False after reporting an error.
bool compile(Search& search, Operands expression);

bool always(Search& search, Step& step);
// Runs the command that `-exec ... +` has gathered.
void run_batch(Search& search, Step& step);
// The type of what a link leads to, or of the file itself if it is no link.
Result<Stat> stat_target(Search& search);
// For -printf.
bool check_format(Search& search, std::string_view format);
void print_format(Search& search, Writer& out, std::string_view format);

}  // namespace fuelsh::find
