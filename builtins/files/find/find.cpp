#include "builtins/files/dialogue.h"
#include "builtins/files/find/search.h"

namespace fuelsh {

extern const Utility kFind;

namespace {

using namespace files;

using namespace find;

void evaluate(Search& search) {
  for (size_t at = 0; at < search.steps.size() && !search.quit;) {
    charge(price::kStep * 2);
    Step& step = search.steps[at];
    at = step.next[step.run(search, step) ? 1 : 0];
  }
}

void search_tree(Search& search, std::string_view root) {
  TreeWalk walk(search.process.files, root, search.follow);
  search.walk = &walk;
  search.root = root;
  const Visit passed_over = search.depth_first ? Visit::Enter : Visit::Leave;
  while (!search.quit && walk.next()) {
    if (walk.depth() >= search.max_depth) walk.skip();
    if (walk.visit() == Visit::Error)
      search.process.fail("{}: {}", curly(search.process, walk.path()), describe(walk.error()));
    else if (walk.visit() != passed_over && walk.depth() >= search.min_depth) evaluate(search);
  }
  search.walk = nullptr;
}

// Takes -P, -H, -L and -O.
Operands take_leading_options(Search& search, Operands words) {
  for (; !words.empty(); words = words.subspan(1)) {
    if (words[0] == "-P") search.follow = FollowLinks::Never;
    else if (words[0] == "-H") search.follow = FollowLinks::Operands;
    else if (words[0] == "-L") search.follow = FollowLinks::Always;
    else if (!words[0].starts_with("-O")) return words.subspan(words[0] == "--" ? 1 : 0);
  }
  return words;
}

bool starts_expression(std::string_view word) {
  return (word.size() > 1 && word[0] == '-') || word == "(" || word == "!";
}

Status run_find(Process& process, Operands words) {
  Search search(process);
  words = take_leading_options(search, words);
  if (!words.empty() && words[0] == "-D") return process.lack("-D");
  size_t roots = 0;
  while (roots < words.size() && !starts_expression(words[roots])) ++roots;
  if (roots < words.size() && (words[roots] == "-help" || words[roots] == "-version")) {
    (words[roots] == "-help" ? print_help : print_version)(kFind, process.out());
    return 0;
  }
  if (!compile(search, words.subspan(roots))) return 1;
  if (search.prunes && search.depth_first && !search.asked_depth_first)
    return process.fail("-delete implies -depth, under which -prune does nothing; give -depth to go ahead");
  if (search.roots_file && roots > 0) return process.fail("file operands cannot be combined with -files0-from");

  if (search.roots_file) {
    for_each_input(process, {&*search.roots_file, 1}, [&](Reader& list, std::string_view /*path*/) {
      for (std::string_view root; list.line(root, '\0');) search_tree(search, root);
    });
  } else if (roots == 0) {
    search_tree(search, ".");
  }
  for (const std::string_view root : words.first(roots)) search_tree(search, root);
  for (Step& step : search.steps) run_batch(search, step);
  for (auto& [path, writer] : search.outputs) {
    if (const Errno error = writer.flush(); failed(error)) process.report(path, error);
  }
  return search.command_failed ? 1 : process.status();
}

}  // namespace

extern constexpr Utility kFind =
    raw_utility<run_find>("find", "[-H | -L | -P] [PATH]... [EXPRESSION]",
                          "walk trees of files, and test or act on each", {.compatible = "GNU findutils 4.9"});

}  // namespace fuelsh
