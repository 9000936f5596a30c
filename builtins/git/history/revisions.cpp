#include "builtins/git/history/revisions.h"

#include "builtins/git/history/ancestry.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {
namespace {

constexpr View kUseDashes =
    "Use '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'";

// The colon of REVISION:PATH, which is outside any braces.
size_t path_colon(View name) {
  charge_bytes(name.size(), price::kByteLoop);
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] == ':' && depth == 0) return at;
    depth += name[at] == '{' ? 1 : name[at] == '}' && depth > 0 ? -1 : 0;
  }
  return kNowhere;
}

String path_after_colon(Repository& repo, View path) {
  return path.starts_with("./") || path.starts_with("../") ? path_from_top(repo, path) : String(path);
}

// Takes "@{...}" off the end, and gives what was inside.
std::optional<View> take_selector(View& name) {
  const size_t at = name.ends_with('}') ? name.rfind("@{") : kNowhere;
  if (at == kNowhere) return std::nullopt;
  const View selector = name.substr(at + 2, name.size() - at - 3);
  name = name.substr(0, at);
  return selector;
}

bool means_upstream(View selector) { return is_one_of(lowered(selector), "u upstream push"); }

String required_upstream(Repository& repo, View name) {
  const String branch = name.empty() || name == "HEAD" || name == "@" ? String(without_prefix(repo.branch(), kBranches))
                                                                      : with_history_expanded(repo, name);
  if (branch.empty()) die("HEAD does not point to a branch");
  String upstream = upstream_of(repo, branch);
  if (!upstream.empty()) return upstream;
  if (!repo.refs.id(concat(kBranches, branch))) die("no such branch: '{}'", branch);
  die("no upstream configured for branch '{}'", branch);
}

Id logged_value(Repository& repo, View name, View selector) {
  String ref = name.empty() ? repo.refs.resolve("HEAD").name : ref_named(repo, name);
  if (!repo.refs.has_log(ref)) ref = repo.refs.resolve(ref).name;
  const Vector<LogEntry> log = repo.refs.log(ref);
  if (log.empty() || selector.empty() || selector.starts_with('-')) return {};
  if (all_digits(selector) && selector.size() < 9) {
    const auto back = static_cast<size_t>(take_number(selector));
    if (back < log.size()) return log[log.size() - 1 - back].after;
    if (back == log.size() && log[0].before) return log[0].before;
    die("log for '{}' only has {} entries", name.empty() ? repo.refs.shorten(ref) : String(name), log.size());
  }
  const int64_t moment = parse_rough_date(repo.process, selector).seconds;
  for (size_t at = log.size(); at-- > 0;) {
    if (Person::parse(log[at].who).when.seconds <= moment) return log[at].after;
  }
  repo.tell("warning: log for '{}' only goes back to {}\n", name,
            show_date(repo.process, Person::parse(log[0].who).when, "rfc"));
  return log[0].before ? log[0].before : log[0].after;
}

Id abbreviated_object(Repository& repo, View digits, bool wants_commit) {
  if (digits.size() < 4 || digits.size() >= Id::kHexSize || !is_hex(digits)) return {};
  Vector<Id> found = repo.objects.starting_with(lowered(digits));
  const bool several = found.size() > 1;
  if (several && wants_commit)
    std::erase_if(found, [&](const Id& id) { return !peel(repo.objects, id, Type::Commit); });
  if (found.size() == 1) return found[0];
  if (several) repo.tell("error: short object ID {} is ambiguous\n", digits);
  return {};
}

Id plain_object(Repository& repo, View name, bool wants_commit) {
  if (const std::optional<Id> id = Id::from_hex(name)) return *id;
  if (const String ref = ref_named(repo, name); !ref.empty()) return repo.refs.id(ref);
  if (const String earlier = with_history_expanded(repo, name); name != "-" && earlier != name)
    return Id::from_hex(earlier).value_or(Id());
  if (const std::optional<View> selector = take_selector(name)) return logged_value(repo, name, *selector);
  const size_t described = name.rfind("-g");  // v1.0-3-gabc1234
  return described != kNowhere ? abbreviated_object(repo, name.substr(described + 2), true)
                               : abbreviated_object(repo, name, wants_commit);
}

Id newest_with_message(Repository& repo, std::span<const Tip> tips, View pattern) {
  const bool negated = take_prefix(pattern, "!-");
  take_prefix(pattern, "!");
  const Ref<Regex> regex = compile_regex(repo.process.kernel(), pattern, {}).regex;
  CommitWalk walk(repo, tips, {});
  while (const Commit* commit = regex ? walk.next() : nullptr) {
    if (regex->matches(commit->message()) != negated) return commit->id;
  }
  return {};
}

Id peeled_as(Repository& repo, const Id& id, View kind, View name) {
  if (take_prefix(kind, "/")) {
    const Tip start[] = {{id}};
    return newest_with_message(repo, start, kind);
  }
  if (kind == "object") return repo.objects.has(id) ? id : Id();
  const Type wanted = type_named(kind);
  if (wanted == Type::None && !kind.empty()) return {};
  const Id peeled = peel(repo.objects, id, wanted);
  if (const Type found = peeled ? Type::None : repo.objects.find(peel(repo.objects, id, Type::None)).type;
      found != Type::None)
    repo.tell("error: {}: expected {} type, but the object dereferences to {} type\n", name, kind,
              name_of(found == Type::Commit ? Type::Tree : found));
  return peeled;
}

Id relative_of(Repository& repo, const Id& id, char step, int64_t count) {
  const Id start = peel(repo.objects, id, Type::Commit);
  Commit* commit = start ? repo.commits.get(start) : nullptr;
  if (commit == nullptr || count == 0) return start;
  if (step == '^')
    return count <= std::ssize(commit->parents) ? commit->parents[static_cast<size_t>(count - 1)]->id : Id();
  for (; count > 0; --count) {
    charge(price::kItem);
    if (repo.commits.load(commit)->parents.empty()) return {};
    commit = commit->parents[0];
  }
  return commit->id;
}

Id object_with_steps(Repository& repo, View name, bool wants_commit) {
  charge_bytes(name.size(), price::kHeavy);
  View steps = name.substr(std::min(name.find_first_of("^~"), name.size()));
  Id id = plain_object(repo, name.substr(0, name.size() - steps.size()), wants_commit || !steps.empty());
  while (id && !steps.empty()) {
    const char step = steps[0];
    steps.remove_prefix(1);
    if (step == '^' && take_prefix(steps, "{"))
      id = contains(steps, '}') ? peeled_as(repo, id, take_until(steps, '}'), name) : Id();
    else if (step != '^' && step != '~') return {};
    else id = relative_of(repo, id, step, !steps.empty() && is_digit(steps[0]) ? take_number(steps) : 1);
  }
  return id;
}

void add_ref_tips(Repository& repo, View prefix, View pattern, Vector<Tip>& tips) {
  const String glob = concat(pattern, literal_length(pattern) == pattern.size() ? "/*" : "");
  for (const NamedId& ref : repo.refs.list(prefix)) {
    if (pattern.empty() || glob_matches(glob, View(ref.name).substr(prefix.size()), Slashes::Ordinary))
      tips.push_back({ref.id, ref.name});
  }
}

void add_all_tips(Repository& repo, Vector<Tip>& tips) {
  add_ref_tips(repo, "refs/", "", tips);
  if (const Id head = repo.head()) tips.push_back({head, "HEAD"});
}

int take_stage(View& path) {
  if (path.size() < 2 || path[1] != ':' || path[0] < '0' || path[0] > '3') return 0;
  return std::exchange(path, path.substr(2))[0] - '0';
}

Id any_object(Repository& repo, View name, bool wants_commit) {
  if (!repo.found()) return {};
  const size_t colon = path_colon(name);
  if (colon == kNowhere) return object_with_steps(repo, name, wants_commit);
  View path = name.substr(colon + 1);
  if (colon > 0) {
    const Id tree = tree_named(repo, name.substr(0, colon));
    return tree ? find_in_tree(repo.objects, tree, path_after_colon(repo, path)).id : Id();
  }
  if (path.size() > 1 && take_prefix(path, "/")) {
    Vector<Tip> tips;
    add_all_tips(repo, tips);
    return newest_with_message(repo, tips, path);
  }
  const int stage = take_stage(path);
  const Entry* entry = repo.index().find(path_after_colon(repo, path), stage);
  return entry != nullptr ? entry->version.id : Id();
}

bool add_range_tips(Repository& repo, View word, Vector<Tip>& tips) {
  const size_t dots = word.find("..");
  if (dots == kNowhere || word == "..") return false;
  View to = word.substr(dots + 2);
  const bool symmetric = take_prefix(to, ".");
  const View from = dots > 0 ? word.substr(0, dots) : "HEAD";
  if (to.empty()) to = "HEAD";
  const Id a = any_object(repo, from, true);
  const Id b = a ? any_object(repo, to, true) : Id();
  if (!b) return false;
  if (symmetric) {
    Commit* left = commit_named(repo, from);
    Commit* right = commit_named(repo, to);
    if (left == nullptr || right == nullptr) die("Invalid symmetric difference expression {}", word);
    for (const Commit* base : merge_bases(repo, left, right)) tips.push_back({base->id, base->id.hex(), true});
  }
  tips.push_back({a, String(from), !symmetric, symmetric});
  tips.push_back({b, String(to)});
  return true;
}

}  // namespace

Id object_named(Repository& repo, View name) { return any_object(repo, name, false); }

Id tree_named(Repository& repo, View name) { return peel(repo.objects, any_object(repo, name, true), Type::Tree); }

Commit* commit_named(Repository& repo, View name) {
  const Id id = peel(repo.objects, any_object(repo, name, true), Type::Commit);
  return id ? repo.commits.get(id) : nullptr;
}

String ref_named(Repository& repo, View name) {
  if (View branch = name; means_upstream(take_selector(branch).value_or(""))) return required_upstream(repo, branch);
  Vector<String> meanings = repo.refs.expand(name == "@"   ? "HEAD"
                                             : name == "-" ? ""
                                                           : with_history_expanded(repo, name));
  if (meanings.size() > 1) repo.warn_once(concat("warning: refname '", name, "' is ambiguous.\n"));
  return meanings.empty() ? "" : std::move(meanings[0]);
}

String with_history_expanded(Repository& repo, View name) {
  View count = name == "-" ? "@{-1}" : name;
  if (!take_prefix(count, "@{-") || !take_suffix(count, "}") || !all_digits(count)) return String(name);
  int64_t back = take_number(count);
  const Vector<LogEntry> log = repo.refs.log("HEAD");
  for (size_t at = log.size(); at-- > 0;) {
    View message = log[at].message;
    if (take_prefix(message, kMovingFrom) && --back == 0) return String(take_until(message, ' '));
  }
  return String(name);
}

String upstream_of(Repository& repo, View branch) {
  const View remote = repo.config.text(concat("branch.", branch, ".remote"));
  const View merge = repo.config.text(concat("branch.", branch, ".merge"));
  if (remote.empty() || merge.empty()) return "";
  if (remote == ".") return String(merge);
  const String key = concat("remote.", remote, ".fetch");
  for (const Setting& setting : repo.config.settings) {
    charge(price::kStep);
    if (setting.key != key) continue;
    View to = without_prefix(setting.value, "+");
    View from = take_until(to, ':');
    if (from == merge) return String(to);
    if (take_suffix(from, "*") && take_suffix(to, "*") && merge.starts_with(from))
      return concat(to, merge.substr(from.size()));
  }
  return "";
}

void die_of_unknown_name(Repository& repo, View name) {
  if (const size_t colon = path_colon(name); colon != kNowhere && !name.starts_with(":/")) {
    const View revision = name.substr(0, colon);
    View given = name.substr(colon + 1);
    const int stage = colon == 0 ? take_stage(given) : 0;
    const String path = path_after_colon(repo, given);
    const bool on_disk = exists(repo.files, path);
    if (const Index::Entries others = colon == 0 ? repo.index().at(path) : Index::Entries(); !others.empty())
      die("path '{}' is in the index, but not at stage {}\nhint: Did you mean ':{}:{}'?", path, stage, others[0]->stage,
          path);
    if (colon == 0 && on_disk) die("path '{}' exists on disk, but not in the index", path);
    if (colon == 0) die("path '{}' does not exist (neither on disk nor in the index)", path);
    const Id tree = tree_named(repo, revision);
    if (!tree) die("invalid object name '{}'.", revision);
    if (on_disk) die("path '{}' exists on disk, but not in '{}'", path, revision);
    if (const String whole = repo.prefix + path; find_in_tree(repo.objects, tree, whole))
      die("path '{0}' exists, but not '{1}'\nhint: Did you mean '{2}:{0}' aka '{2}:./{1}'?", whole, path, revision);
    die("path '{}' does not exist in '{}'", path, revision);
  }
  die("ambiguous argument '{}': unknown revision or path not in the working tree.\n{}", name, kUseDashes);
}

bool could_be_path(Repository& repo, View word) {
  if (word.find_first_of("*?[") != kNowhere || word.starts_with(":(")) return true;
  if (take_prefix(word, ":/")) return word.empty() || exists(repo.files, word);
  if (!take_prefix(word, ":!")) take_prefix(word, ":^");
  return exists(repo.files, repo.from_prefix(word));
}

void require_not_a_path(Repository& repo, View revision) {
  if (!repo.top.empty() && exists(repo.files, repo.from_prefix(revision)))
    die("ambiguous argument '{}': both revision and filename\n{}", revision, kUseDashes);
}

String with_merge_base_found(Repository& repo, View name) {
  const size_t dots = name.find("...");
  if (dots == kNowhere) return String(name);
  const auto end_named = [&](View end) { return commit_named(repo, end.empty() ? "HEAD" : end); };
  Commit* const one = end_named(name.substr(0, dots));
  Commit* const other = end_named(name.substr(dots + 3));
  const Vector<Commit*> bases = one != nullptr && other != nullptr ? merge_bases(repo, one, other) : Vector<Commit*>();
  return bases.size() == 1 ? String(bases[0]->id.hex()) : String(name);
}

bool add_tips(Repository& repo, View word, Vector<Tip>& tips) {
  if (add_range_tips(repo, word, tips)) return true;
  const bool excluded = take_prefix(word, "^");
  if (word.ends_with("^!") || word.ends_with("^@") || word.ends_with("^-")) {
    const char form = word.back();
    word.remove_suffix(2);
    const Commit* commit = commit_named(repo, word);
    if (commit == nullptr) return false;
    for (const Commit* parent : commit->parents) {
      tips.push_back({parent->id, String(word), excluded != (form != '@')});
      if (form == '-') break;
    }
    if (form == '@') return true;
  }
  const Id id = object_named(repo, word);
  if (id) tips.push_back({id, String(word), excluded});
  return static_cast<bool>(id);
}

Revisions::Revisions(Repository& repo, const Options& options) {
  const Operands words = options.before_dashes();
  bool negating = false;
  auto option = options.given.begin();
  for (size_t at = 0; at <= words.size(); ++at) {
    size_t first = tips.size();
    const auto settle = [&] {
      for (; first < tips.size(); ++first) tips[first].excluded ^= negating;
      any_given = true;
    };
    for (; option != options.given.end() && option->position <= at; ++option) {
      if (option->name == "not") negating = !negating;
      else if (option->name == "all") add_all_tips(repo, tips);
      else if (option->name == "branches") add_ref_tips(repo, kBranches, option->value, tips);
      else if (option->name == "tags") add_ref_tips(repo, kTags, option->value, tips);
      else if (option->name == "remotes") add_ref_tips(repo, kRemotes, option->value, tips);
      if (is_one_of(option->name, "all branches tags remotes")) settle();
    }
    if (at == words.size()) break;
    if (paths.empty() && add_tips(repo, words[at], tips)) {
      if (!options.has_dashes()) require_not_a_path(repo, words[at]);
      settle();
    } else if (options.has_dashes() || words[at].starts_with('^')) {
      die("bad revision '{}'", words[at]);
    } else if (could_be_path(repo, words[at])) {
      paths.push_back(words[at]);
    } else if (paths.empty()) {
      die_of_unknown_name(repo, words[at]);
    } else {
      die("{}: no such path in the working tree.\nUse 'git <command> -- <path>...' to specify paths that do not exist "
          "locally.",
          words[at]);
    }
  }
  for (const Tip& tip : tips) {
    if (tip.id != empty_tree() && !repo.objects.has(tip.id)) die("bad object {}", tip.name);
  }
  paths.insert(paths.end(), options.after_dashes().begin(), options.after_dashes().end());
}

}  // namespace fuelsh::git
