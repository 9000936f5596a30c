// The primaries that only look at a file, and the options.
#include <algorithm>
#include <charconv>

#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/files/find/search.h"
#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"
#include "runtime/base/read_float.h"

namespace fuelsh::find {
namespace {

using namespace files;
using Name = std::string_view;

constexpr Nanoseconds kMinute = 60 * kSecond;
constexpr Nanoseconds kDay = kMinute * 60 * 24;

bool reject(Search& search, std::string_view message) {
  search.process.fail("{}", message);
  return false;
}

bool invalid(Search& search, Name name, std::string_view argument) {
  return reject(search, formatted("invalid argument `{}' to `{}'", argument, name));
}

bool glob(Search& search, Step& step, Name name, Operands /*arguments*/) {
  const bool ignore_case = name.starts_with("-i");
  step.pattern = make<Pattern>(step.text, PatternOptions{.ignore_case = ignore_case, .utf8 = search.process.utf8()});
  return true;
}

// Rewrites a dialect that lacks some operators, or spells them otherwise, as GNU's basic or extended syntax.
String in_gnu_syntax(std::string_view pattern, RegexDialect dialect) {
  charge_bytes(pattern.size(), price::kHeavy);
  // Those that get a backslash, and those that lose theirs.
  const auto [escaped, bared] = dialect == RegexDialect::Emacs     ? std::pair("+?", "+?{}")
                                : dialect == RegexDialect::Minimal ? std::pair("", "+?|")
                                : dialect == RegexDialect::OldAwk  ? std::pair("{}", "")
                                                                   : std::pair("", "");
  String rewritten;
  for (size_t at = 0, size = 1; at < pattern.size(); at += size) {
    size = pattern[at] == '\\' ? 2 : 1;
    if (pattern[at] == '[')
      size = std::min(pattern.find(']', at + (pattern.substr(at).starts_with("[^") ? 3 : 2)), pattern.size()) - at;
    const std::string_view piece = pattern.substr(at, size);
    if (piece.size() == 1 && contains(escaped, piece[0])) rewritten += '\\';
    rewritten += piece[0] == '\\' && contains(bared, piece.back()) ? piece.substr(1) : piece;
  }
  return rewritten;
}

bool regex(Search& search, Step& step, Name name, Operands /*arguments*/) {
  const RegexOptions options{search.dialect >= RegexDialect::Extended ? RegexSyntax::Extended : RegexSyntax::Basic,
                             name == "-iregex", search.process.utf8()};
  const String source = in_gnu_syntax(step.text, search.dialect);
  const CompiledRegex compiled = compile_regex(search.process.kernel(), source, options);
  step.regex = compiled.regex;
  return step.regex ||
         reject(search, formatted("failed to compile regular expression '{}': {}", step.text, compiled.error));
}

bool regex_type(Search& search, Step& step, Name /*name*/, Operands /*arguments*/) {
  const auto among = [&](std::initializer_list<Name> names) { return std::ranges::count(names, step.text) > 0; };
  if (among({"findutils-default", "emacs"})) search.dialect = RegexDialect::Emacs;
  else if (step.text == "posix-minimal-basic") search.dialect = RegexDialect::Minimal;
  else if (step.text == "awk") search.dialect = RegexDialect::OldAwk;
  else if (among({"posix-basic", "grep", "sed", "ed"})) search.dialect = RegexDialect::Basic;
  else if (among({"posix-extended", "posix-egrep", "egrep", "posix-awk", "gnu-awk"}))
    search.dialect = RegexDialect::Extended;
  else return reject(search, formatted("Unknown regular expression type {}", curly(search.process, step.text)));
  return true;
}

char take_sign(std::string_view& text) {
  return text.starts_with('+') || text.starts_with('-') ? std::exchange(text, text.substr(1))[0] : '=';
}

// +N, -N or N.
bool parse_range(Step& step, std::string_view text) {
  const char sign = take_sign(text);
  const int64_t number = parse_integer(text).value_or(-1);
  if (number < 0 || number == INT64_MAX) return false;
  if (sign != '-') step.least = sign == '+' ? number + 1 : number;
  if (sign != '+') step.most = sign == '-' ? number - 1 : number;
  return true;
}

bool number(Search& search, Step& step, Name name, Operands /*arguments*/) {
  return parse_range(step, step.text) || invalid(search, name, step.text);
}

bool size(Search& search, Step& step, Name /*name*/, Operands /*arguments*/) {
  constexpr uint64_t kUnits[] = {1, 2, kSectorSize, 1 << 10, 1 << 20, 1 << 30};
  if (step.text.empty()) return reject(search, "invalid null argument to -size");
  const bool bare = is_digit(step.text.back());
  const size_t unit = std::string_view("cwbkMG").find(bare ? 'b' : step.text.back());
  if (unit == kNowhere) return reject(search, formatted("invalid -size type `{}'", step.text.back()));
  step.unit = kUnits[unit];
  return parse_range(step, step.text.substr(0, step.text.size() - (bare ? 0 : 1))) ||
         reject(search, formatted("Invalid argument `{}' to -size", step.text));
}

Nanoseconds Stat::* time_named(char letter) {
  return letter == 'a' ? &Stat::accessed : letter == 'c' ? &Stat::changed : &Stat::modified;
}

Nanoseconds clamped(long double time) {
  return static_cast<Nanoseconds>(std::clamp<long double>(time, INT64_MIN / 2, INT64_MAX - kDay));
}

// An age in days is rounded down, and one in minutes up.
bool age(Search& search, Step& step, Name name, Operands /*arguments*/) {
  std::string_view text = step.text;
  const char sign = take_sign(text);
  double count = 0;
  const auto [end, error] = read_float(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || !(count >= 0))
    return invalid(search, name, step.text);
  const bool days = !name.ends_with("min");
  const bool used = name == "-used";
  const auto ago = [&](long double units) {
    return clamped((used ? 0 : search.origin) - units * (days ? kDay : kMinute));
  };
  const Nanoseconds older = ago(days && !used ? count + 1 : count);
  const Nanoseconds newer = ago(days && !used ? count : count - 1);
  step.time = time_named(name[1]);
  if (sign != '+') step.least = (sign == '-' ? ago(count) : older) + 1;
  if (sign != '-') step.most = sign == '+' ? older : newer;
  return true;
}

Result<Stat> stat_reference(Search& search, std::string_view path) {
  const Result<Stat> stat =
      search.process.files.stat(path, search.follow == FollowLinks::Never ? Follow::No : Follow::Yes);
  if (!stat) search.process.fail("{}: {}", curly(search.process, path), describe(stat.error()));
  return stat;
}

// -newer, -anewer, -cnewer and -newerXY.
bool newer(Search& search, Step& step, Name name, Operands /*arguments*/) {
  const bool two_letters = name.size() == std::string_view("-newerXY").size();
  const char reference = two_letters ? name.back() : 'm';
  step.time = time_named(two_letters ? name[name.size() - 2] : name[1]);
  if (reference == 't') {
    const std::optional<Moment> moment = parse_date(search.process, step.text, Moment::at(search.process.now()));
    if (!moment)
      return reject(search, formatted("I cannot figure out how to interpret {} as a date or time",
                                      curly(search.process, step.text)));
    step.least = clamped(static_cast<long double>(moment->seconds) * kSecond) + moment->nanoseconds + 1;
    return true;
  }
  const Result<Stat> stat = stat_reference(search, step.text);
  step.least = (*stat).*time_named(reference) + 1;
  return static_cast<bool>(stat);
}

bool same_file(Search& search, Step& step, Name /*name*/, Operands /*arguments*/) {
  const Result<Stat> stat = stat_reference(search, step.text);
  step.least = step.most = stat->inode;
  return static_cast<bool>(stat);
}

bool account(Search& search, Step& step, Name name, Operands /*arguments*/) {
  const std::optional<uint32_t> id = (name == "-user" ? user_id : group_id)(search.process, step.text);
  step.least = step.most = id.value_or(0);
  return id || reject(search, formatted("{} is not the name of {}", curly(search.process, step.text),
                                        name == "-user" ? "a known user" : "an existing group"));
}

bool types(Search& search, Step& step, Name name, Operands /*arguments*/) {
  if (step.text.empty()) return reject(search, formatted("Arguments to {} should contain at least one letter", name));
  for (size_t at = 0; at < step.text.size(); at += 2) {
    if (!contains("bcdpfls", step.text[at]))
      return reject(search, formatted("Unknown argument to {}: {}", name, step.text[at]));
    if (step.text.find(step.text[at]) < at)
      return reject(search, formatted("Duplicate file type '{}' in the argument list to {}.", step.text[at], name));
    if (at + 1 < step.text.size() && (step.text[at + 1] != ',' || at + 2 == step.text.size()))
      return reject(search, formatted("Must separate multiple arguments to {} using: ','", name));
  }
  return true;
}

bool permissions(Search& search, Step& step, Name /*name*/, Operands /*arguments*/) {
  const std::string_view spec = step.text.substr(step.text.starts_with('-') || step.text.starts_with('/') ? 1 : 0);
  for (const bool directory : {false, true}) {
    const std::optional<uint32_t> mode = apply_mode(spec, 0, directory, 0);
    if (!mode || (spec[0] == '+' && spec.size() > 1 && is_digit(spec[1])))
      return reject(search, formatted("invalid mode {}", curly(search.process, step.text)));
    step.modes[directory ? 1 : 0] = *mode;
  }
  return true;
}

bool depth_limit(Search& search, Step& step, Name name, Operands /*arguments*/) {
  const std::optional<int64_t> depth = all_digits(step.text) ? parse_integer(step.text) : std::nullopt;
  if (!depth)
    return reject(search, formatted("Expected a positive decimal integer argument to {}, but got {}", name,
                                    curly(search.process, step.text)));
  (name == "-maxdepth" ? search.max_depth : search.min_depth) = static_cast<size_t>(*depth);
  return true;
}

bool setting(Search& search, Step& step, Name name, Operands /*arguments*/) {
  if (name == "-follow") {
    search.follow = FollowLinks::Always;
  } else if (name == "-files0-from") {
    search.roots_file = step.text;
  } else if (name == "-daystart") {
    const CivilTime now = to_civil(search.process, search.process.now() / kSecond);
    search.origin = from_civil(search.process, {now.year, now.month, now.day + 1}) * kSecond;
  } else {
    search.depth_first = search.asked_depth_first = true;
  }
  return true;
}

bool lacking(Search& search, Step& /*step*/, Name name, Operands /*arguments*/) {
  search.process.lack(name);
  return false;
}

bool name_matches(Search& search, Step& step) { return step.pattern->matches(search.walk->name()); }
bool path_matches(Search& search, Step& step) { return step.pattern->matches(search.walk->path()); }
bool link_matches(Search& search, Step& step) {
  return search.stat().is_symlink() && step.pattern->matches(*search.process.files.read_link(search.walk->path()));
}
bool regex_matches(Search& search, Step& step) {
  RegexSpan whole[1];
  return step.regex->search(search.walk->path(), 0, whole) && whole[0].begin == 0 &&
         whole[0].end == search.walk->path().size();
}
bool has_type(Search& search, Step& step) { return contains(step.text, type_letter(search.stat())); }
bool has_other_type(Search& search, Step& step) {
  const Result<Stat> stat =
      search.follow == FollowLinks::Always ? search.process.files.lstat(search.walk->path()) : stat_target(search);
  return contains(step.text, stat ? type_letter(*stat) : 'l');
}
template <auto Field>
bool field_in_range(Search& search, Step& step) {
  return step.accepts(search.stat().*Field);
}
bool time_in_range(Search& search, Step& step) { return step.accepts(search.stat().*step.time); }
bool used_in_range(Search& search, Step& step) {
  return search.stat().accessed >= search.stat().changed &&
         step.accepts(search.stat().changed - search.stat().accessed);
}
bool size_in_range(Search& search, Step& step) {
  return step.accepts(static_cast<int64_t>(divide_up(search.stat().size, step.unit)));
}
template <auto Field, auto NameOf>
bool is_nameless(Search& search, Step& /*step*/) {
  return !NameOf(search.process, search.stat().*Field);
}
template <Permission Needed>
bool permits(Search& search, Step& /*step*/) {
  const Result<Stat> stat = stat_target(search);
  return stat && search.process.files.who.may(*stat, Needed);
}
bool on_file_system(Search& /*search*/, Step& step) { return step.text == kFileSystemType; }
bool never(Search& /*search*/, Step& /*step*/) { return false; }

bool is_empty(Search& search, Step& /*step*/) {
  if (!search.stat().is_directory()) return search.stat().is_regular() && search.stat().size == 0;
  const Result<Vector<DirectoryEntry>> entries = search.process.files.list(search.walk->path());
  return entries && entries->empty();
}

bool has_permissions(Search& search, Step& step) {
  const uint32_t mode = search.stat().mode;
  const uint32_t wanted = step.modes[search.stat().is_directory() ? 1 : 0];
  if (step.text[0] == '/') return wanted == 0 || (mode & wanted) != 0;
  return (step.text[0] == '-' ? mode & wanted : mode) == wanted;
}

constexpr Primary kNewer = {"-newer", 1, time_in_range, newer};
constexpr Primary kTests[] = {
    {"-name", 1, name_matches, glob},
    {"-type", 1, has_type, types},
    {"-maxdepth", 1, always, depth_limit},
    {"-mindepth", 1, always, depth_limit},
    {"-iname", 1, name_matches, glob},
    {"-path", 1, path_matches, glob},
    {"-ipath", 1, path_matches, glob},
    {"-wholename", 1, path_matches, glob},
    {"-iwholename", 1, path_matches, glob},
    {"-lname", 1, link_matches, glob},
    {"-ilname", 1, link_matches, glob},
    {"-regex", 1, regex_matches, regex},
    {"-iregex", 1, regex_matches, regex},
    {"-regextype", 1, always, regex_type},
    {"-xtype", 1, has_other_type, types},
    {"-size", 1, size_in_range, size},
    {"-empty", 0, is_empty},
    {"-perm", 1, has_permissions, permissions},
    {"-readable", 0, permits<kToRead>},
    {"-writable", 0, permits<kToWrite>},
    {"-executable", 0, permits<kToRun>},
    {"-amin", 1, time_in_range, age},
    {"-cmin", 1, time_in_range, age},
    {"-mmin", 1, time_in_range, age},
    {"-atime", 1, time_in_range, age},
    {"-ctime", 1, time_in_range, age},
    {"-mtime", 1, time_in_range, age},
    {"-used", 1, used_in_range, age},
    kNewer,
    {"-anewer", 1, time_in_range, newer},
    {"-cnewer", 1, time_in_range, newer},
    {"-links", 1, field_in_range<&Stat::links>, number},
    {"-inum", 1, field_in_range<&Stat::inode>, number},
    {"-samefile", 1, field_in_range<&Stat::inode>, same_file},
    {"-uid", 1, field_in_range<&Stat::owner>, number},
    {"-gid", 1, field_in_range<&Stat::group>, number},
    {"-user", 1, field_in_range<&Stat::owner>, account},
    {"-group", 1, field_in_range<&Stat::group>, account},
    {"-nouser", 0, is_nameless<&Stat::owner, user_name>},
    {"-nogroup", 0, is_nameless<&Stat::group, group_name>},
    {"-fstype", 1, on_file_system},
    {"-context", 1, never, lacking},
    {"-true", 0, always},
    {"-false", 0, never},
    {"-depth", 0, always, setting},
    {"-d", 0, always, setting},
    {"-daystart", 0, always, setting},
    {"-follow", 0, always, setting},
    {"-files0-from", 1, always, setting},
    {"-xdev", 0, always},
    {"-mount", 0, always},
    {"-noleaf", 0, always},
    {"-warn", 0, always},
    {"-nowarn", 0, always},
    {"-ignore_readdir_race", 0, always},
    {"-noignore_readdir_race", 0, always},
};

}  // namespace

bool always(Search& /*search*/, Step& /*step*/) { return true; }

Result<Stat> stat_target(Search& search) {
  return search.stat().is_symlink() ? stat_through_links(search.process.files, search.walk->path()) : search.stat();
}

const Primary* find_test(std::string_view name) {
  if (name.size() == kNewer.name.size() + 2 && name.starts_with(kNewer.name) &&
      contains("acm", name[name.size() - 2]) && contains("acmt", name.back()))
    return &kNewer;
  const Primary* found = std::ranges::find(kTests, name, &Primary::name);
  return found != std::end(kTests) ? found : nullptr;
}

}  // namespace fuelsh::find
