#include <algorithm>

#include "builtins/archive/extraction.h"
#include "builtins/archive/tar.h"
#include "builtins/support/calendar.h"
#include "builtins/support/capture.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {
namespace {

String printable(std::string_view name, bool utf8) {
  charge_bytes(name.size(), price::kHeavy);
  String text;
  while (!name.empty()) {
    const Character character = decode_character(name, utf8);
    if (character.code == '\\') text += "\\\\";
    else if (character.code >= '\a' && character.code <= '\r') text.append({'\\', "abtnvfr"[character.code - '\a']});
    else if (character.valid() && character.code >= ' ' && character.code != 0x7F)
      text += name.substr(0, character.length);
    else append_format(text, "\\{:03o}", static_cast<unsigned char>(name[0]));
    name.remove_prefix(character.length);
  }
  return text;
}

}  // namespace

// A pattern may match any run of whole components.
bool TarJob::excludes(std::string_view name) const {
  if (options.exclusions.empty()) return false;
  name = without_trailing_slashes(name);
  for (size_t start = 0; start < name.size();
       start = options.anchored ? kNowhere : std::min(name.find('/', start), name.size()) + 1) {
    for (size_t end = start; end < name.size();) {
      end = std::min(name.find('/', end + 1), name.size());
      for (const Pattern& pattern : options.exclusions) {
        charge(price::kItem);
        if (pattern.matches(name.substr(start, end - start))) return true;
      }
    }
  }
  return false;
}

std::string_view TarJob::safe_name(std::string_view name) {
  if (options.absolute_names) return name;
  const std::string_view safe = without_unsafe_prefix(name);
  const std::string_view prefix = name.substr(0, name.size() - safe.size());
  if (!prefix.empty() && !std::exchange(removed_prefixes_[prefix], true))
    process.warn("Removing leading `{}' from member names", prefix);
  return safe.empty() ? "." : safe;
}

// The expressions are sed's, so sed runs them.
String TarJob::renamed(std::string_view name) {
  if (options.transforms.empty() || name.empty()) return String(name);
  Vector<std::string_view> command = {"/usr/bin/sed", "-z"};
  for (std::string_view expression : options.transforms) {
    if (expression.ends_with('x')) {
      expression.remove_suffix(1);
      command.emplace_back("-E");
    }
    command.insert(command.end(), {"-e", expression});
  }
  Bytes result;
  const Status status = capture_command(process, command, result,
                                        [&](Process& child) { child.descriptors.set(0, stream_of(Bytes(name))); });
  if (status != 0) process.fail("Invalid transform expression");
  return String(status == 0 ? result.view() : name);
}

void TarJob::show(const TarMember& member, std::string_view name, int verbosity) {
  if (verbosity == 0) return;
  const bool utf8 = is_ascii(name) && is_ascii(member.link) ? false : process.utf8();
  String line;
  if (verbosity > 1) {
    charge(20 * price::kItem);
    line = mode_string({.type = member.file_type(), .mode = member.mode});
    if (member.type == TarMember::kHardLink) line[0] = 'h';
    const auto account = [&](const String& known, int64_t number) {
      return known.empty() || options.numeric_owner ? String(Decimal(number).view()) : known;
    };
    const String owners = account(member.owner_name, member.owner) + "/" + account(member.group_name, member.group);
    const Decimal size(member.size);
    owner_and_size_width_ = std::max(owner_and_size_width_, owners.size() + 1 + size.view().size());
    append_format(line, " {}{:>{}} {}{} ", owners, size.view(), owner_and_size_width_ - owners.size(),
                  format_time(process, options.full_time ? "%F %T" : "%F %R", member.modified,
                              options.utc ? Zone::Utc : Zone::Local),
                  second_fraction(options.full_time ? member.modified.nanoseconds : 0));
  }
  line += printable(name, utf8);
  if (verbosity > 1 && !member.link.empty())
    line.append(member.type == TarMember::kHardLink ? " link to " : " -> ").append(printable(member.link, utf8));
  line += '\n';
  const bool stdout_is_taken = options.mode == TarMode::Extract
                                   ? options.to_stdout
                                   : options.mode == TarMode::Create && options.archive_path() == "-";
  if (stdout_is_taken) process.write_error(line);
  else process.out().write(line);
}

}  // namespace fuelsh
