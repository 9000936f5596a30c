#include "builtins/git/history/pretty.h"

#include "runtime/base/unicode.h"

namespace fuelsh::git {
namespace {

String with_tabs_expanded(View line) {
  String result;
  while (contains(line, '\t')) {
    const View piece = take_until(line, '\t');
    result.append(piece).append(8 - text_width(piece) % 8, ' ');
  }
  return result += line;
}

// For %f.
String as_file_name(View subject) {
  charge_bytes(subject.size(), price::kHeavy);
  String name;
  bool gap = false;
  for (const char c : subject) {
    const bool kept = is_name_char(c) || c == '.';
    if (kept && gap && !name.empty()) name += '-';
    if (kept && (c != '.' || !name.ends_with('.'))) name += c;
    gap = !kept;
  }
  while (name.ends_with('.') || name.ends_with('-')) name.pop_back();
  return name;
}

// What %<(N), %>(N) or %><(N) asks of the next placeholder.
struct ColumnFit {
  size_t width = 0;
  View side;
  View cut;
  bool from_line_start = false;

  bool take(View& format) {
    View rest = format;
    const View wanted = take_prefix(rest, "><")  ? "><"
                        : take_prefix(rest, "<") ? "<"
                        : take_prefix(rest, ">") ? ">"
                                                 : "";
    const bool absolute = take_prefix(rest, "|");
    if (wanted.empty() || !take_prefix(rest, "(") || !contains(rest, ')')) return false;
    View inside = take_until(rest, ')');
    const int64_t columns = take_number(inside);
    if (columns == 0 || columns > 16384) return false;
    *this = {static_cast<size_t>(columns), wanted, without_prefix(inside, ","), absolute};
    format = rest;
    return true;
  }

  String applied(View text, View before) const {
    const size_t room =
        width - (from_line_start ? std::min(width, text_width(before.substr(before.rfind('\n') + 1))) : 0);
    const size_t used = text_width(text);
    charge_bytes(room, price::kCopy);
    if (used <= room) {
      const size_t left = side == ">" ? room - used : side == "><" ? (room - used) / 2 : 0;
      return String(left, ' ').append(text).append(room - used - left, ' ');
    }
    if (cut.empty() || room < 2) return String(text);
    const auto bytes_of = [&](size_t columns) {
      size_t size = 0;
      for (size_t seen = 0; size < text.size() && seen < columns;) {
        const size_t length = decode_utf8(text.substr(size)).length;
        seen += text_width(text.substr(size, length));
        size += length;
      }
      return size;
    };
    const size_t head = cut == "ltrunc" ? 0 : cut == "mtrunc" ? room / 2 - 1 : room - 2;
    return concat(text.substr(0, bytes_of(head)), "..", text.substr(bytes_of(used - (room - 2 - head))));
  }
};

}  // namespace

Pretty::Pretty(Repository& repo, const Options& options, View usual_format)
    : abbreviates(options.flag("abbrev-commit", options["oneline"] || repo.config.flag("log.abbrevcommit", false))),
      repo_(repo),
      date_style_(options.value("date", options["relative-date"] ? "relative" : repo.config.text("log.date"))),
      digits_(options.turned_off("abbrev") ? Id::kHexSize
                                           : static_cast<size_t>(std::max<int64_t>(options.number("abbrev", 0), 0))),
      decoration_(options.turned_off("decorate") ? "no"
                  : options["decorate"]          ? options.value("decorate", "short")
                                                 : repo.config.text("log.decorate", "no")),
      shows_parents_(options["parents"]),
      shows_side_(options["left-right"]),
      maps_people_(options.flag("use-mailmap", repo.config.flag("log.mailmap", true))),
      dates_in_selectors_(options.any("date relative-date")) {
  if (decoration_ != "full") decoration_ = decoration_ == "short" || parse_flag(decoration_) == true ? "short" : "";
  if (options["encoding"] && !is_one_of(lowered(options.value("encoding")), "utf-8 utf8 none"))
    options.refuse_value("encoding");
  const View option = options.last_of("pretty format oneline");
  choose(option.empty() ? usual_format : option == "oneline" ? option : options.value(option, "medium"));
  if (option.empty() && !options["no-notes"] && repo.refs.id("refs/notes/commits"))
    repo.process.kernel().note_unsupported("git", "showing notes");
  show_date(repo.process, {}, date_style_);  // a bad style is an error even where no date is shown
}

void Pretty::choose(View format, int depth) {
  if (is_one_of(format, "oneline short medium full fuller raw")) {
    style_ = format;
    terminates = is_oneline();
    return;
  }
  if (format == "reference") {
    format = "%h (%s, %ad)";
    if (date_style_.empty()) date_style_ = "short";
  }
  if (format == "email" || format == "mboxrd") refuse(concat("--pretty=", format));
  style_ = "format";
  terminates = !take_prefix(format, "format:");
  if (!terminates || take_prefix(format, "tformat:") || format.empty() || contains(format, '%')) {
    format_ = format;
    return;
  }
  const Setting* named = depth < 8 ? repo_.config.find(concat("pretty.", lowered(format))) : nullptr;
  if (named == nullptr) die("invalid --pretty format: {}", format);
  choose(named->value, depth + 1);
}

String Pretty::names_of(const Commit* commit) {
  if (!names_) {
    names_.emplace();
    for (const NamedId& ref : repo_.refs.list("refs/")) {
      const View name = ref.name;
      if (name.starts_with(kBranches) || name.starts_with(kRemotes) || name == "refs/stash")
        (*names_)[ref.id.raw()].push_back(ref.name);
      else if (name.starts_with(kTags)) (*names_)[peel(repo_.objects, ref.id, Type::None).raw()].push_back(ref.name);
    }
    (*names_)[repo_.head().raw()].emplace_back("HEAD");
  }
  const auto shown = [&](View name) {
    if (decoration_ == "full") return name;
    return name.starts_with(kBranches) ? name.substr(kBranches.size())
                                       : without_prefix(without_prefix(name, kTags), kRemotes);
  };
  String text = commit->grafted ? ", grafted" : "";
  if (const Vector<String>* names = names_->find(commit->id.raw())) {
    const String current = names->back() == "HEAD" ? repo_.branch() : "";
    for (size_t at = names->size(); at-- > 0;) {
      const View name = (*names)[at];
      if (name != current) text += concat(", ", name.starts_with(kTags) ? "tag: " : "", shown(name));
      if (name == "HEAD" && !current.empty()) text += concat(" -> ", shown(current));
    }
  }
  return text.erase(0, 2);
}

String Pretty::selector(const Shown& shown, bool shortened) {
  const String which = dates_in_selectors_ ? show_date(repo_.process, Person::parse(shown.entry->who).when, date_style_)
                                           : formatted("{}", shown.back);
  return formatted("{}@{{{}}}", shortened ? repo_.refs.shorten(shown.ref) : String(shown.ref), which);
}

String Pretty::heading(const Shown& shown, bool has_graph) {
  if (is_custom()) return "";
  const auto id = [&](const Commit* commit) { return abbreviates ? short_id(commit->id) : commit->id.hex(); };
  String text = concat(is_oneline() ? "" : "commit ",
                       !shows_side_ || has_graph ? ""
                       : shown.left              ? "< "
                                                 : "> ",
                       id(shown.commit));
  for (const Commit* parent : shows_parents_ ? shown.parents : std::span<Commit* const>()) text += " " + id(parent);
  if (shown.against != nullptr) text += concat(" (from ", id(shown.against), ")");
  if (const String names = decoration_.empty() ? "" : names_of(shown.commit); !names.empty())
    text += concat(" (", names, ")");
  return text += is_oneline() ? ' ' : '\n';
}

String Pretty::person_lines(View role, const Person& person) {
  if (is_oneline()) return "";
  const String address = (maps_people_ ? repo_.mailmap().of(person) : person).address();
  const String date = show_date(repo_.process, person.when, date_style_);
  if (style_ == "fuller") return formatted("{0}:     {1}\n{0}Date: {2}\n", role, address, date);
  return formatted("{}: {}\n{}", role, address, style_ == "medium" ? concat("Date:   ", date, "\n") : "");
}

String Pretty::message_lines(View message) const {
  String text;
  while (!message.empty()) {
    const View line = trim_end(take_line(message));
    if (line.empty() && text.empty()) continue;
    if (line.empty() && style_ == "short") break;
    text += concat("    ", style_ == "short" || style_ == "raw" ? String(line) : with_tabs_expanded(line), "\n");
  }
  return text;
}

String Pretty::body(const Shown& shown) {
  const Commit& commit = *shown.commit;
  const View encoding = is_ascii(commit.text) ? "" : field_of(commit.text, "encoding");
  if (!encoding.empty() && !is_one_of(lowered(encoding), "utf-8 utf8"))
    repo_.process.kernel().note_unsupported("git", "converting a commit from its encoding");
  if (is_custom()) return expand(shown);
  if (is_oneline())
    return shown.entry != nullptr ? concat(selector(shown, false), ": ", shown.entry->message) : commit.subject();
  String text;
  if (shown.entry != nullptr)
    text = formatted("Reflog: {} ({})\nReflog message: {}\n", selector(shown, false),
                     Person::parse(shown.entry->who).address(), shown.entry->message);
  if (style_ == "raw") {
    text.append(commit.text.substr(0, commit.text.find("\n\n"))) += '\n';
  } else {
    if (shown.parents.size() > 1) {
      text += "Merge:";
      for (const Commit* parent : shown.parents) text += " " + short_id(parent->id);
      text += '\n';
    }
    text += person_lines("Author", commit.author());
    if (style_.starts_with("full")) text += person_lines("Commit", commit.committer());
  }
  return concat(trim_end(concat(text, "\n", message_lines(commit.message()))), "\n");
}

std::optional<String> Pretty::person_field(Person person, char letter) {
  if (contains("NEL", letter)) person = repo_.mailmap().of(person);
  if (to_lower(letter) == 'n') return String(person.name);
  if (to_lower(letter) == 'e') return String(person.email);
  if (to_lower(letter) == 'l') return String(take_until(person.email, '@'));
  const View styles[] = {date_style_, "rfc", "relative", "unix", "iso", "iso-strict", "short", "human"};
  const size_t style = View("dDrtiIsh").find(letter);
  return style != kNowhere ? std::optional(show_date(repo_.process, person.when, styles[style])) : std::nullopt;
}

// Nothing if what follows the % means nothing, and then it stands for itself.
std::optional<String> Pretty::take_placeholder(const Shown& shown, View& format) {
  const Commit& commit = *shown.commit;
  if (format.empty()) return std::nullopt;
  if (format.starts_with("w(") || format.starts_with("(trailers") || format.starts_with("(describe") ||
      format.starts_with(">>") || contains("GS", format[0]))
    refuse(concat("the placeholder %", format.substr(0, format.starts_with('(') ? 9 : 2)));
  const char letter = std::exchange(format, format.substr(1))[0];
  const auto take_second = [&] { return format.empty() ? '\0' : std::exchange(format, format.substr(1))[0]; };
  View message = commit.message();
  switch (letter) {
    case 'n': return "\n";
    case 'H': return commit.id.hex();
    case 'h': return short_id(commit.id);
    case 'T': return commit.tree.hex();
    case 't': return short_id(commit.tree);
    case 'P':
    case 'p': {
      String ids;
      for (const Commit* parent : shown.parents)
        ids += concat(ids.empty() ? "" : " ", letter == 'P' ? parent->id.hex() : short_id(parent->id));
      return ids;
    }
    case 'a': return person_field(commit.author(), take_second());
    case 'c': return person_field(commit.committer(), take_second());
    case 's': return take_subject(message);
    case 'f': return as_file_name(first_line(trim_space(message)));
    case 'b': take_subject(message); return String(message);
    case 'B': return String(message);
    case 'e': return String(field_of(commit.text, "encoding"));
    case 'N': return "";
    case 'm': return shown.left ? "<" : ">";
    case 'D': return names_of(&commit);
    case 'd': {
      const String names = names_of(&commit);
      return names.empty() ? "" : concat(" (", names, ")");
    }
    case 'g': {
      const char second = take_second();
      if (!contains("dDsnNeE", second)) return std::nullopt;
      if (shown.entry == nullptr) return "";
      if (second == 's') return shown.entry->message;
      return to_lower(second) == 'd' ? selector(shown, second == 'd')
                                     : person_field(Person::parse(shown.entry->who), second);
    }
    case 'x':
      if (format.size() < 2 || !is_hex(format.substr(0, 2))) return std::nullopt;
      message = std::exchange(format, format.substr(2));
      return String(1, static_cast<char>(hex_value(message[0]) * 16 + hex_value(message[1])));
    case 'C':
      if (format.starts_with("(always,")) refuse("colours");
      if (format.starts_with('(') && contains(format, ')')) take_until(format, ')');
      else if (!take_prefix(format, "red") && !take_prefix(format, "green") && !take_prefix(format, "blue") &&
               !take_prefix(format, "reset"))
        return std::nullopt;
      return "";
    default: return std::nullopt;
  }
}

String Pretty::expand(const Shown& shown) {
  String text;
  ColumnFit fit;
  for (View format = format_; !format.empty();) {
    const bool has_more = contains(format, '%');
    text += take_until(format, '%');
    if (!has_more || fit.take(format)) continue;
    View rest = format;
    const char joint = !rest.empty() && contains("+- ", rest[0]) ? std::exchange(rest, rest.substr(1))[0] : '\0';
    const bool is_colour = rest.starts_with('C');
    std::optional<String> value = take_placeholder(shown, rest);
    if (!value) {
      take_prefix(format, "%");
      text += '%';
      continue;
    }
    format = rest;
    charge(price::kAllocation + current_meter->fuel_for(value->size(), price::kCopy));
    if (fit.width > 0 && !is_colour) value = std::exchange(fit, {}).applied(*value, text);
    while (joint == '-' && value->empty() && text.ends_with('\n')) text.pop_back();
    if ((joint == '+' || joint == ' ') && !value->empty()) text += joint == '+' ? '\n' : ' ';
    text += *value;
  }
  return text;
}

}  // namespace fuelsh::git
