#include "builtins/git/store/config.h"

#include <algorithm>

#include "builtins/git/base/glob.h"
#include "builtins/git/store/disk.h"

namespace fuelsh::git {
namespace {

bool is_key_char(char c) { return is_alnum(c) || c == '-'; }

class ConfigParser {
 public:
  ConfigParser(View text, View path) : text_(text), path_(path), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  Vector<Setting> parse() {
    charge_bytes(text_.size(), price::kHeavy);
    Vector<Setting> settings;
    for (size_t begin = at_; at_ < text_.size();) {
      const char c = next();
      if (c == '#' || c == ';') skip_line();
      else if (c == '[') settings.push_back(header(begin));
      else if (is_alpha(c)) settings.push_back(setting(begin));
      else if (!is_space(c)) bad_line();
      if (!is_blank(c)) begin = at_;
    }
    return settings;
  }

 private:
  char peek() const { return at_ < text_.size() && text_.substr(at_, 2) != "\r\n" ? text_[at_] : '\n'; }
  char next() {
    const char c = peek();
    at_ = std::min(at_ + (text_.substr(at_, 2) == "\r\n" ? 2 : 1), text_.size());
    return c;
  }
  void skip_line() {
    while (next() != '\n') continue;
  }
  [[noreturn]] void bad_line() const {
    die("bad config line {} in file {}", 1 + std::count(text_.begin(), text_.begin() + at_ - 1, '\n'), path_);
  }

  Setting header(size_t begin) {
    section_.clear();
    while (is_key_char(peek()) || peek() == '.') section_ += to_lower(next());
    if (is_blank(peek())) {
      while (is_blank(peek())) next();
      if (next() != '"') bad_line();
      section_ += '.';
      for (char c = next(); c != '"'; c = next()) {
        section_ += c == '\\' ? next() : c;
        if (section_.back() == '\n') bad_line();
      }
    }
    if (next() != ']' || section_.empty()) bad_line();
    if (peek() == '\n') next();
    section_ += '.';
    return {.key = concat(section_, ""), .begin = begin, .end = at_};
  }

  Setting setting(size_t begin) {
    Setting result{.key = concat(section_, ""), .begin = begin};
    for (--at_; is_key_char(peek());) result.key += to_lower(next());
    while (is_blank(peek())) next();
    const char c = next();
    result.has_value = c == '=';
    if (result.has_value) result.value = value();
    else if (c != '\n') bad_line();
    result.end = at_;
    return result;
  }

  String value() {
    String result;
    size_t spaces = 0;
    bool quoted = false;
    for (char c = next(); c != '\n'; c = next()) {
      if (!quoted && (c == '#' || c == ';')) {
        skip_line();
        break;
      }
      if (!quoted && is_space(c)) {
        spaces += result.empty() ? 0 : 1;
        continue;
      }
      result.append(std::exchange(spaces, 0), ' ');
      if (c == '"') {
        quoted = !quoted;
      } else if (c != '\\') {
        result += c;
      } else if (c = next(); c != '\n') {
        const size_t escape = View("ntb\\\"").find(c);
        if (escape == kNowhere) bad_line();
        result += "\n\t\b\\\""[escape];
      }
    }
    if (quoted) bad_line();
    return result;
  }

  View text_;
  View path_;
  size_t at_;
  String section_;
};

String escaped_for_config(View text) {
  charge_bytes(text.size(), price::kHeavy);
  String result;
  for (const char c : text) {
    const size_t escape = View("\n\t\\\"").find(c);
    if (escape == kNowhere) result += c;
    else result.append({'\\', "nt\\\""[escape]});
  }
  return result;
}

String header_line(View section) {
  const View name = take_until(section, '.');
  return section.empty() ? formatted("[{}]\n", name) : formatted("[{} \"{}\"]\n", name, escaped_for_config(section));
}

String setting_line(View key, View value) {
  const View quote =
      value.starts_with(' ') || value.ends_with(' ') || value.find_first_of(";#") != kNowhere ? "\"" : "";
  return formatted("\t{} = {}{}{}\n", key.substr(key.rfind('.') + 1), quote, escaped_for_config(value), quote);
}

std::optional<int64_t> parse_size(View text) {
  const size_t unit = text.empty() ? kNowhere : View("kmg").find(to_lower(text.back()));
  const std::optional<int64_t> number = parse_integer(text.substr(0, text.size() - (unit != kNowhere ? 1 : 0)));
  int64_t product = 0;
  if (!number || __builtin_mul_overflow(*number, int64_t{1} << (10 * (unit + 1)), &product)) return std::nullopt;
  return product;
}

}  // namespace

std::optional<bool> parse_flag(View text) {
  const String word = lowered(text);
  if (is_one_of(word, "true yes on")) return true;
  if (word.empty() || is_one_of(word, "false no off")) return false;
  const std::optional<int64_t> number = parse_size(text);
  return number ? std::optional(*number != 0) : std::nullopt;
}

bool Setting::as_flag() const {
  const std::optional<bool> flag = has_value ? parse_flag(value) : true;
  if (!flag) die("bad boolean config value '{}' for '{}'", value, key);
  return *flag;
}

int64_t Setting::as_number() const {
  const std::optional<int64_t> number = parse_size(value);
  if (!number) die("bad numeric config value '{}' for '{}': invalid unit", value, key);
  return *number;
}

Vector<Setting> parse_config(View text, View path) { return ConfigParser(text, path).parse(); }

String canonical_key(View key) {
  const size_t first = key.find('.');
  const size_t last = key.rfind('.');
  if (first == kNowhere || last == 0) fail(2, "key does not contain a section: {}", key);
  if (last + 1 == key.size()) fail(2, "key does not contain variable name: {}", key);
  const View section = key.substr(0, first);
  const View name = key.substr(last + 1);
  if (!std::ranges::all_of(section, is_key_char) || !std::ranges::all_of(name, is_key_char) || !is_alpha(name[0]) ||
      contains(key, '\n'))
    fail(1, "invalid key: {}", key);
  return concat(lowered(section), key.substr(first, last + 1 - first), lowered(name));
}

String expand_home(Process& process, View path) {
  return path == "~" || path.starts_with("~/") ? concat(process.getenv("HOME").value_or(""), path.substr(1))
                                               : String(path);
}

bool Config::includes(View key, View path) const {
  if (key == "include.path") return true;
  if (!take_prefix(key, "includeif.") || !take_suffix(key, ".path")) return false;
  const View all_below = key.ends_with('/') ? "**" : "";
  if (take_prefix(key, "onbranch:")) return glob_matches(concat(key, all_below), branch, Slashes::Separate);
  if (!take_prefix(key, "gitdir:") && !take_prefix(key, "gitdir/i:")) return false;
  const String pattern =
      key.starts_with("./") ? concat(directory_name(path), key.substr(1)) : expand_home(process_, key);
  return glob_matches(concat(pattern.starts_with('/') ? "" : "**/", pattern, all_below), git_folder, Slashes::Separate);
}

void Config::read(View path, View scope, int depth) {
  const std::optional<Bytes> text = read_file(process_.files, path);
  if (!text) return;
  if (depth > 10) die("exceeded maximum include depth (10) while including {}", path);
  for (Setting& setting : parse_config(*text, path)) {
    if (setting.is_header()) continue;
    setting.scope = scope;
    setting.origin = concat("file:", path);
    const String included = follows_includes && includes(setting.key, path) ? expand_home(process_, setting.value) : "";
    settings.push_back(std::move(setting));
    if (!included.empty())
      read(included.starts_with('/') ? included : join_path(directory_name(path), included), scope, depth + 1);
  }
}

void Config::add(View key, std::optional<View> value) {
  settings.push_back({.key = canonical_key(key),
                      .value = String(value.value_or("")),
                      .has_value = value.has_value(),
                      .scope = "command",
                      .origin = "command line:"});
}

const Setting* Config::find(View key) const {
  for (size_t at = settings.size(); at-- > 0;) {
    charge(price::kStep);
    if (settings[at].key == key) return &settings[at];
  }
  return nullptr;
}

View Config::text(View key, View otherwise) const {
  const Setting* setting = find(key);
  return setting != nullptr ? setting->value : otherwise;
}

bool Config::flag(View key, bool otherwise) const {
  const Setting* setting = find(key);
  return setting != nullptr ? setting->as_flag() : otherwise;
}

int64_t Config::number(View key, int64_t otherwise) const {
  const Setting* setting = find(key);
  return setting != nullptr ? setting->as_number() : otherwise;
}

ConfigFile::ConfigFile(Files& files, View path)
    : files_(files), path_(path), text_(read_file(files, path).value_or(Bytes()).view()) {
  if (!text_.empty() && !text_.ends_with('\n')) text_ += '\n';
}

void ConfigFile::save() {
  check_not_locked(files_, path_);
  if (!is_folder(files_, directory_name(path_)))
    fail(255, "could not lock config file {}: No such file or directory", path_);
  write_file(files_, path_, text_);
}

void ConfigFile::replace(View key, std::optional<View> value, FunctionRef<bool(const Setting&)> chosen) {
  const String wanted = canonical_key(key);
  const View section = View(wanted).substr(0, wanted.rfind('.') + 1);
  const Vector<Setting> all = settings();
  String result;
  size_t copied = 0;
  size_t place = kNowhere;  // in the result
  size_t section_end = kNowhere;
  size_t header = 0;
  for (size_t at = 0; at < all.size(); ++at) {
    const Setting& setting = all[at];
    if (setting.is_header()) header = at;
    if (all[header].key == section) section_end = setting.end;
    if (setting.key != wanted || !chosen(setting)) continue;
    result.append(text_, copied, setting.begin - copied);
    copied = setting.end;
    place = result.size();
    // A section that is left with nothing, not even a comment, goes too.
    const View header_text = View(text_).substr(all[header].begin, all[header].end - all[header].begin);
    const bool last =
        at + 1 == all.size() ? copied == text_.size() : all[at + 1].is_header() && all[at + 1].begin == copied;
    if (!value && last && result.ends_with(header_text)) result.resize(result.size() - header_text.size());
  }
  result.append(text_, copied);
  if (value) {
    if (place == kNowhere && section_end == kNowhere) result += header_line(key.substr(0, key.rfind('.')));
    if (place == kNowhere) place = section_end == kNowhere ? result.size() : section_end;
    result.insert(place, concat(result[place - 1] == '\n' ? "" : "\n", setting_line(key, *value)));
  }
  text_ = std::move(result);
  save();
}

void ConfigFile::set(View key, std::optional<View> value) {
  replace(key, value, [](const Setting& /*setting*/) { return true; });
}

bool ConfigFile::rename_section(View name, View new_name) {
  String section = canonical_key(concat(name, ".x"));
  section.pop_back();
  String result;
  size_t copied = 0;
  bool dropping = false;
  for (const Setting& setting : settings()) {
    if (!setting.is_header()) continue;
    if (std::exchange(dropping, false)) copied = setting.begin;
    if (setting.key != section) continue;
    result.append(text_, copied, setting.begin - copied);
    copied = setting.end;
    dropping = new_name.empty();
    if (!dropping) result += header_line(new_name);
  }
  if (copied == 0) return false;
  text_ = dropping ? result : result.append(text_, copied);
  save();
  return true;
}

}  // namespace fuelsh::git
