// -printf.
#include "builtins/files/facts.h"
#include "builtins/files/find/search.h"
#include "builtins/support/calendar.h"
#include "builtins/support/directive.h"
#include "builtins/support/file_mode.h"
#include "runtime/base/escapes.h"

namespace fuelsh::find {
namespace {

using namespace files;

constexpr std::string_view kTimeLetters = "ACT";
constexpr std::string_view kPlainLetters = "%abcdDfFgGhHiklmMnpPsStuUyY";

// Seconds come with ten decimals.
String time_field(Search& search, Nanoseconds time, char letter) {
  const char own[] = {'%', letter};
  std::string_view format(own, sizeof own);
  if (letter == '@') format = "%s.%N0";
  if (letter == '+') format = "%Y-%m-%d+%H:%M:%S.%N0";
  if (letter == 'S') format = "%S.%N0";
  if (letter == 'T' || letter == 'X') format = "%T.%N0";
  if (letter == 0) format = "%a %b %e %T.%N0 %Y";
  return format_time(search.process, format, Moment::at(time));
}

std::string_view leading_directories(std::string_view path) {
  // Slashes at the end do not count, unless what is before them is one character: "ab/" is in ".", and "a/" in "a".
  if (const size_t last = path.find_last_not_of('/'); last != kNowhere && last > 0) path = path.substr(0, last + 1);
  return contains(path, '/') ? path.substr(0, path.rfind('/')) : ".";
}

String text_field(Search& search, char letter, char time_letter) {
  const Stat& stat = search.stat();
  const std::string_view path = search.walk->path();
  switch (letter) {
    case 'a':
    case 'A': return time_field(search, stat.accessed, time_letter);
    case 'c':
    case 'C': return time_field(search, stat.changed, time_letter);
    case 't':
    case 'T': return time_field(search, stat.modified, time_letter);
    case 'b': return formatted("{}", disk_usage(stat) / kSectorSize);
    case 'k': return formatted("{}", disk_usage(stat) / 1024);
    case 's': return formatted("{}", stat.size);
    case 'S':
      return format_float(
          {.letter = 'g'},
          stat.size == 0 ? 1.0 : static_cast<double>(disk_usage(stat)) / static_cast<double>(stat.size));
    case 'D': return formatted("{}", kDeviceNumber);
    case 'F': return String(kFileSystemType);
    case 'i': return formatted("{}", stat.inode);
    case 'n': return formatted("{}", stat.links);
    case 'u': return user_name_or_number(search.process, stat.owner);
    case 'g': return group_name_or_number(search.process, stat.group);
    case 'U': return formatted("{}", stat.owner);
    case 'G': return formatted("{}", stat.group);
    case 'M': return mode_string(stat);
    case 'p': return String(path);
    case 'P': return String(search.walk->relative_path());
    case 'H': return String(search.root);
    case 'f': return String(search.walk->name()).append(path.size() > 1 && path.ends_with('/') ? "/" : "");
    case 'h': return String(leading_directories(path));
    case 'l': return stat.is_symlink() ? *search.process.files.read_link(path) : "";
    case 'y': return {type_letter(stat)};
    case 'Y': {
      const Result<Stat> target = stat_target(search);
      return {target ? type_letter(*target) : target.error() == Errno::LinkLoop ? 'L' : 'N'};
    }
    default: return {letter};
  }
}

// `format` starts just after the %.
void print_directive(Search& search, Writer& out, std::string_view& format) {
  const Directive field = Directive::take(format);
  if (format.empty()) return;
  const char letter = format[0];
  const bool timed = contains(kTimeLetters, letter) && format.size() > 1;
  if (letter == 'd') field.with_letter('d').write_integer(out, search.walk->depth());
  else if (letter == 'm') field.with_letter('o').write_integer(out, search.stat().mode);
  else if (timed || contains(kPlainLetters, letter))
    field.write_text(out, text_field(search, letter, timed ? format[1] : '\0'));
  else out.print("%{}", letter);
  format.remove_prefix(timed ? 2 : 1);
}

bool starts_escape(std::string_view rest) { return !rest.empty() && contains("abfnrtv\\01234567", rest[0]); }

}  // namespace

bool check_format(Search& search, std::string_view format) {
  for (size_t at = 0; (at = format.find_first_of("%\\")) != kNowhere; format.remove_prefix(format.empty() ? 0 : 1)) {
    charge(price::kItem);
    const bool directive = format[at] == '%';
    format.remove_prefix(at + 1);
    if (!directive) {
      if (format.starts_with('c')) break;
      if (!starts_escape(format)) search.process.warn("warning: unrecognized escape `\\{}'", format.substr(0, 1));
      continue;
    }
    Directive::take(format);
    if (format.empty()) search.process.fail("error: % at end of format string");
    else if (contains("BZ", format[0])) search.process.lack(formatted("-printf %{}", format[0]));
    else if (!contains(kPlainLetters, format[0]) && !contains(kTimeLetters, format[0]))
      search.process.warn("warning: unrecognized format directive `%{}'", format[0]);
  }
  return search.process.status() == 0;
}

void print_format(Search& search, Writer& out, std::string_view format) {
  charge_bytes(format.size(), price::kHeavy);
  while (!format.empty()) {
    const char c = format[0];
    format.remove_prefix(1);
    if (c == '%' && !format.empty()) {
      charge(price::kFunction);
      print_directive(search, out, format);
    } else if (c == '\\' && starts_escape(format)) {
      String decoded;
      decode_escape(format, EscapeStyle::Format, decoded);
      out.write(decoded);
    } else if (c == '\\' && format.starts_with('c')) {
      return;
    } else {
      out.put(c);
      if (c == '\\' && !format.empty()) out.put(std::exchange(format, format.substr(1))[0]);
    }
  }
}

}  // namespace fuelsh::find
