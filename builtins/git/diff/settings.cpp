#include "builtins/git/diff/settings.h"

#include <algorithm>

#include "builtins/search/line_search.h"

namespace fuelsh::git {
namespace {

Algorithm algorithm_named(View name) {
  if (name == "myers" || name == "default") return Algorithm::Myers;
  if (name == "minimal") return Algorithm::Minimal;
  if (name == "patience") return Algorithm::Patience;
  if (name == "histogram") return Algorithm::Histogram;
  fail(kUsageStatus, R"(option diff-algorithm accepts "myers", "minimal", "patience" and "histogram")");
}

// "90%", or digits after an implied decimal point: "9" is 90% too.
int parse_score(View text) {
  const View digits = take_digits(text).substr(0, 6);
  int64_t scale = 100;
  if (!take_prefix(text, "%")) {
    scale = 1;
    for (size_t count = 0; count < digits.size(); ++count) scale *= 10;
  }
  if (!text.empty()) fail(kUsageStatus, "invalid argument to find-renames");
  const int64_t score = std::min(parse_integer(digits).value_or(0), scale) * RenameRules::kWhole / scale;
  return score > 0 ? static_cast<int>(score) : RenameRules().least_score;
}

void read_layout(const Options& options, StatLayout& layout) {
  View sizes = options.value("stat");
  for (int64_t* size : {&layout.width, &layout.name_width, &layout.count}) {
    if (View piece = take_until(sizes, ','); !piece.empty()) *size = take_number(piece);
  }
  layout = {options.number("stat-width", layout.width), options.number("stat-name-width", layout.name_width),
            options.number("stat-graph-width", 0), options.number("stat-count", layout.count)};
}

void read_rules(const Options& options, HunkRules& rules) {
  rules.context = std::max<Line>(options.number("unified", rules.context), 0);
  rules.joined_gap = options.number("inter-hunk-context", rules.joined_gap);
  rules.follows_indents = options.flag("indent-heuristic", rules.follows_indents);
  rules.ignores_blank_lines = options["ignore-blank-lines"];
  rules.whole_functions = options["function-context"];
  if (const View name = options.last_of("minimal patience histogram diff-algorithm"); !name.empty())
    rules.algorithm = algorithm_named(options.value(name, name));
  rules.blanks = options["ignore-all-space"]      ? Blanks::All
                 : options["ignore-space-change"] ? Blanks::Amount
                 : options["ignore-space-at-eol"] ? Blanks::Trailing
                 : options["ignore-cr-at-eol"]    ? Blanks::Returns
                                                  : Blanks::Exact;
}

bool is_picked(Repository& repo, const DiffSettings& settings, Change& change) {
  if (change.unmerged) return false;
  const Bytes before = contents_of(repo, change.before);
  const Bytes after = contents_of(repo, change.after);
  if (settings.pickaxe_counts) {
    int64_t difference = 0;
    RegexSpan match[1];
    for_each_match(*settings.pickaxe, before, match, false, [&](RegexSpan /*span*/) { --difference; });
    for_each_match(*settings.pickaxe, after, match, false, [&](RegexSpan /*span*/) { ++difference; });
    return difference != 0;
  }
  if (!settings.as_text && (looks_binary(before) || looks_binary(after))) return false;
  bool found = false;
  const TextDiff diff(before, after, settings.rules);
  for (const TextDiff::Hunk& hunk : diff.hunks)
    diff.for_each_line(
        hunk, [&](char mark, View text, Line /*number*/) { found |= mark != ' ' && settings.pickaxe->matches(text); });
  return found;
}

bool is_letter_wanted(View wanted, char letter) {
  charge_bytes(wanted.size(), price::kByteLoop);
  return !contains(wanted, to_lower(letter)) && (contains(wanted, letter) || std::ranges::none_of(wanted, is_upper));
}

}  // namespace

void refuse_colour(const Options& options) {
  if (options["color"] && !is_one_of(options.value("color"), "never auto"))
    refuse(concat(options.command, " --color"), kUsageStatus);
}

DiffSettings::DiffSettings(Repository& repo) {
  const Config& config = repo.config;
  rules.context = std::clamp<int64_t>(config.number("diff.context", rules.context), 0, INT32_MAX);
  rules.joined_gap = std::clamp<int64_t>(config.number("diff.interhunkcontext", 0), 0, INT32_MAX);
  rules.algorithm = algorithm_named(config.text("diff.algorithm", "myers"));
  rules.follows_indents = config.flag("diff.indentheuristic", true);
  finds_renames = config.text("diff.renames").starts_with("cop") || config.flag("diff.renames", true);
  renames.limit = std::min<int64_t>(config.number("diff.renamelimit", renames.limit), INT32_MAX);
  if (config.flag("diff.noprefix", false)) prefixes[0] = prefixes[1] = "";
  if (const int64_t columns = parse_integer(repo.process.getenv("COLUMNS").value_or("")).value_or(0); columns > 0)
    layout.width = std::min<int64_t>(columns, INT32_MAX);
}

DiffSettings::DiffSettings(Repository& repo, const Options& options) : DiffSettings(repo) {
  refuse_colour(options);
  exit_code = options.any("exit-code quiet");
  silenced = options["quiet"] || options.last_of("no-patch patch unified") == "no-patch";
  letters = options["name-status"];
  if (int{letters} + int{options["name-only"]} + int{options["check"]} + int{options["no-patch"]} > 1)
    die("options '--name-only', '--name-status', '--check', and '-s' cannot be used together");
  names = !silenced && (letters || options["name-only"]);
  check = !silenced && options["check"];
  if (!silenced && !names && !check) {
    patch = options.any("patch unified patch-with-raw patch-with-stat binary");
    stat = options.any("stat patch-with-stat compact-summary stat-width stat-name-width stat-count stat-graph-width");
    numstat = options["numstat"];
    shortstat = options["shortstat"];
    summary = options["summary"];
    raw = options.any("raw patch-with-raw");
  }
  compact_summary = options["compact-summary"];
  zero_ended = options["z"];
  binary = options["binary"];
  full_index = options["full-index"];
  digits = static_cast<size_t>(options.turned_off("abbrev") ? Id::kHexSize
                                                            : std::max<int64_t>(options.number("abbrev", 0), 0));
  as_text = options["text"];
  reversed = options["R"];
  omits_deleted = options["irreversible-delete"];
  by_words = options["word-diff"] && options.value("word-diff") != "none";
  if (by_words && options.value("word-diff", "plain") != "plain") options.refuse_value("word-diff");
  if (options["no-prefix"]) prefixes[0] = prefixes[1] = "";
  prefixes[0] = options.value("src-prefix", prefixes[0]);
  prefixes[1] = options.value("dst-prefix", prefixes[1]);
  if (reversed) std::swap(prefixes[0], prefixes[1]);
  if (options.flag("relative", repo.config.flag("diff.relative", false)))
    relative = options.value("relative", repo.prefix);
  read_layout(options, layout);
  read_rules(options, rules);
  if (const View last = options.last_of("find-renames no-renames"); !last.empty())
    finds_renames = last == "find-renames";
  renames.least_score = parse_score(options.value("find-renames"));
  renames.limit = options.number("l", renames.limit);
  wanted_letters = options.value("diff-filter");
  for (const char letter : wanted_letters) {
    if (!contains("ACDMRTUXB", to_upper(letter)))
      fail(kUsageStatus, "unknown change class '{}' in --diff-filter={}", letter, wanted_letters);
  }
  ignores_submodules = options["ignore-submodules"] && options.value("ignore-submodules", "all") == "all";
  if (const View which = options.last_of("S G"); !which.empty()) {
    pickaxe_counts = which == "S";
    pickaxe_all = options["pickaxe-all"];
    const bool literal = pickaxe_counts && !options["pickaxe-regex"];
    CompiledRegex compiled = compile_regex(repo.process.kernel(), options.value(which),
                                           {.syntax = literal ? RegexSyntax::Literal : RegexSyntax::Extended,
                                            .ignore_case = options["regexp-ignore-case"],
                                            .multiline = true});
    if (!compiled.regex) die("invalid regex: {}", compiled.error);
    pickaxe = std::move(compiled.regex);
  }
  if (options["output"]) {
    Result<Ref<Stream>> file = repo.process.open(repo.from_prefix(options.value("output")), Open::Truncate);
    if (!file) die("could not open '{}' for writing: {}", options.value("output"), describe(file.error()));
    repo.process.descriptors.set(1, *file);
    repo.out.rebind(*file);
  }
}

void DiffSettings::choose(Repository& repo, Changes& changes) const {
  Changes kept;
  for (Change& change : changes) {
    charge(price::kItem);
    if (!change.path().starts_with(relative)) continue;
    if (ignores_submodules &&
        (change.before.version.mode == kSubmoduleMode || change.after.version.mode == kSubmoduleMode))
      continue;
    // A file whose size differs from its stamp, or from the index, may still equal what it is compared with.
    if (change.after.on_disk && !change.after.version.id && change.before.version.mode == change.after.version.mode) {
      Side read = change.after;
      contents_of(repo, read);
      if (read.version == change.before.version && !change.unmerged) continue;
    }
    if (reversed) std::swap(change.before, change.after);
    kept.push_back(std::move(change));
  }
  changes = std::move(kept);
  if (finds_renames) find_renames(repo, changes, renames);
  if (pickaxe) {
    Changes picked;
    for (Change& change : changes) {
      if (is_picked(repo, *this, change)) picked.push_back(change);
    }
    if (!pickaxe_all || picked.empty()) changes = std::move(picked);
  }
  std::erase_if(changes, [&](const Change& change) { return !is_letter_wanted(wanted_letters, change.letter()); });
}

}  // namespace fuelsh::git
