#include "builtins/git/history/ref_lists.h"

#include "builtins/git/history/ancestry.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/revisions.h"
#include "builtins/support/version_order.h"
#include "runtime/base/sort.h"

namespace fuelsh::git {
namespace {

constexpr View kRefConditions = "contains no-contains merged no-merged";

String person_part(Repository& repo, View line, View part, View modifier) {
  if (line.empty()) return "";
  const Person person = Person::parse(line);
  return part == "name"    ? String(person.name)
         : part == "email" ? concat("<", person.email, ">")
                           : show_date(repo.process, person.when, modifier);
}

String ref_field(Repository& repo, const NamedId& ref, View field) {
  View modifier = field;
  View name = take_until(modifier, ':');
  const bool is_short = modifier == "short";
  if (name == "refname" && (is_short || modifier.empty())) return is_short ? repo.refs.shorten(ref.name) : ref.name;
  if (field == "refname:lstrip=2" || field == "refname:strip=2") return String(plain_ref_name(ref.name));
  if (name == "objectname" && (is_short || modifier.empty())) return is_short ? repo.abbreviated(ref.id) : ref.id.hex();
  if (field == "HEAD") return ref.name == repo.branch() ? "*" : " ";
  if (field == "upstream") return upstream_of(repo, plain_ref_name(ref.name));
  if (field == "upstream:short") return Tracking(repo, plain_ref_name(ref.name)).upstream;
  const Object object = repo.objects.find(ref.id);
  if (field == "objecttype") return String(name_of(object.type));
  if (field == "subject" || field == "contents:subject") return subject_of(message_of(object.data));
  if (field == "contents") return String(message_of(object.data));
  for (const View role : {"author", "committer", "tagger", "creator"}) {
    if (take_prefix(name, role) && (name == "date" || (modifier.empty() && is_one_of(name, "name email"))))
      return person_part(repo,
                         field_of(object.data, role != "creator"          ? role
                                               : object.type == Type::Tag ? "tagger"
                                                                          : "committer"),
                         name, modifier);
  }
  refuse(concat("the field %(", field, ")"));
}

void sort_refs(Repository& repo, View key, Vector<NamedId>& refs) {
  const bool falling = take_prefix(key, "-");
  const bool by_version = take_prefix(key, "v:") || take_prefix(key, "version:") || key.ends_with("date");
  Vector<std::pair<String, NamedId>> keyed;
  for (NamedId& ref : refs)
    keyed.emplace_back(ref_field(repo, ref, concat(key, key.ends_with("date") ? ":unix" : "")), ref);
  merge_sort(keyed, [&](const auto& a, const auto& b) {
    charge(4 * price::kItem + current_meter->fuel_for(a.first.size(), price::kByteLoop));
    const int order = by_version ? compare_versions(a.first, b.first) : a.first.compare(b.first);
    return falling ? order > 0 : order < 0;
  });
  for (size_t at = 0; at < refs.size(); ++at) refs[at] = std::move(keyed[at].second);
}

}  // namespace

View plain_ref_name(View name) {
  if (take_prefix(name, "refs/")) take_until(name, '/');
  return name;
}

bool asks_for_list(const Options& options) { return options.any(kRefConditions) || options.any("list points-at"); }

void choose_refs(Repository& repo, const Options& options, Vector<NamedId>& refs, RefPatterns kind) {
  Vector<View> patterns = options.operands;
  for (size_t at = options.given.size(); at-- > 0;) {
    const Options::Given& given = options.given[at];
    if (!is_one_of(given.name, kRefConditions)) continue;
    // The commit may be the next word.
    View name = given.value;
    if (name.empty() && given.position < patterns.size()) {
      name = patterns[given.position];
      patterns.erase(patterns.begin() + static_cast<ptrdiff_t>(given.position));
    }
    Commit* named = commit_named(repo, name.empty() ? "HEAD" : name);
    if (named == nullptr && given.name.ends_with("merged"))
      die("malformed object name {}", name.empty() ? "HEAD" : name);
    if (named == nullptr) fail(kUsageStatus, "malformed object name {}", name.empty() ? "HEAD" : name);
    std::erase_if(refs, [&](const NamedId& ref) {
      const Id id = peel(repo.objects, ref.id, Type::Commit);
      Commit* tip = id ? repo.commits.get(id) : nullptr;
      return !id || (given.name.ends_with("merged") ? is_ancestor(repo, tip, named) : is_ancestor(repo, named, tip)) ==
                        given.name.starts_with("no-");
    });
  }
  const Id target = options["points-at"] ? object_named(repo, options.value("points-at")) : Id();
  if (options["points-at"] && !target) fail(kUsageStatus, "malformed object name '{}'", options.value("points-at"));
  const auto folded = [&](View text) { return options["ignore-case"] ? lowered(text) : String(text); };
  std::erase_if(refs, [&](const NamedId& ref) {
    bool wanted = patterns.empty();
    for (View pattern : patterns) {
      if (kind == RefPatterns::PlainNames) {
        wanted |= glob_matches(folded(pattern), folded(plain_ref_name(ref.name)), Slashes::Ordinary);
      } else {
        wanted |= glob_matches(folded(pattern), folded(ref.name), Slashes::Separate);
        take_suffix(pattern, "/");
        wanted |= is_under(ref.name, pattern);
      }
    }
    return !wanted || (target && ref.id != target && peel(repo.objects, ref.id, Type::None) != target);
  });
  Vector<View> keys = options.values("sort");
  if (const View usual = repo.config.text(concat(options.command, ".sort")); keys.empty() && !usual.empty())
    keys.push_back(usual);
  for (const View key : keys) sort_refs(repo, key, refs);
}

String format_ref(Repository& repo, const NamedId& ref, View format) {
  String text;
  while (contains(format, '%')) {
    text += take_until(format, '%');
    if (take_prefix(format, "(")) {
      text += ref_field(repo, ref, take_until(format, ')'));
    } else if (format.size() >= 2 && is_hex(format.substr(0, 2))) {
      text += static_cast<char>(hex_value(format[0]) * 16 + hex_value(format[1]));
      format.remove_prefix(2);
    } else {
      take_prefix(format, "%");
      text += '%';
    }
  }
  return text += format;
}

}  // namespace fuelsh::git
