#include "builtins/diff/patch/parser.h"

#include <algorithm>

#include "runtime/base/escapes.h"
#include "runtime/base/format.h"

namespace fuelsh::patch {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_number(std::string_view& text, Index& number) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  number = parse_integer(digits).value_or(-1);
  return consume(text, digits) && number >= 0 && number <= INT32_MAX;
}

// "N" or "N,M".
bool take_pair(std::string_view& text, Index& first, std::optional<Index>& second) {
  second.reset();
  return take_number(text, first) && (!consume(text, ",") || take_number(text, second.emplace()));
}

String take_path(std::string_view& text, char separator) {
  String path;
  if (consume(text, "\"")) {
    while (!text.empty() && !consume(text, "\"")) {
      const char c = text[0];
      text.remove_prefix(1);
      if (c == '\\' && !text.empty()) decode_escape(text, EscapeStyle::Format, path);
      else path += c;
    }
    return path;
  }
  path = text.substr(0, text.find(separator));
  text.remove_prefix(path.size());
  return path;
}

FileName parse_name(std::string_view text) {
  const char separator = contains(text, '\t') ? '\t' : ' ';
  text = trim_space(text);
  FileName name{take_path(text, separator), text};
  text = trim_space(text);
  name.absent = name.path == "/dev/null" || text.starts_with("1970-01-01 ") || text.starts_with("1969-12-31 ") ||
                (text.starts_with("Thu Jan  1 ") && text.ends_with(" 1970"));
  return name;
}

uint32_t parse_mode(std::string_view text) {
  uint32_t mode = 0;
  for (const char digit : text) mode = mode * 8 + static_cast<uint32_t>(digit - '0');
  return mode;
}

// "3,4c5".
bool parse_normal_command(std::string_view text, Hunk& hunk) {
  std::optional<Index> last[2];
  if (!take_pair(text, hunk.first[0], last[0]) || text.empty() || !contains("acd", text[0])) return false;
  const char letter = text[0];
  text.remove_prefix(1);
  if (!take_pair(text, hunk.first[1], last[1]) || !trim_space(text).empty()) return false;
  for (const int side : {0, 1}) {
    if (letter == "ad"[side]) ++hunk.first[side];
    else hunk.count[side] = last[side].value_or(hunk.first[side]) - hunk.first[side] + 1;
  }
  return hunk.count[0] >= 0 && hunk.count[1] >= 0;
}

}  // namespace

void Hunk::reverse() {
  charge(std::ssize(lines) * price::kStep);
  std::swap(first[0], first[1]);
  std::swap(count[0], count[1]);
  for (HunkLine& line : lines) line.mark = line.mark == '-' ? '+' : line.mark == '+' ? '-' : ' ';
}

void FilePatch::reverse() {
  std::swap(names[0], names[1]);
  std::swap(modes[0], modes[1]);
  for (Hunk& hunk : hunks) hunk.reverse();
}

bool Parser::malformed() {
  error = at_ < lines_.size() ? formatted("malformed patch at line {}: {}", at_ + 1, peek())
                              : "unexpected end of file in patch";
  return false;
}

// The next line without its mark, ending as it does in the file.
std::string_view Parser::take_text(size_t prefix) {
  charge(2 * price::kItem);
  std::string_view text = lines_[at_++];
  text.remove_prefix(std::min(prefix, diff::without_newline(text).size()));
  if (strip_returns_ && text.ends_with("\r\n")) text = arena_.copy(String(text.substr(0, text.size() - 2)) + '\n');
  if (!text.ends_with('\n')) text = arena_.copy(String(text) + '\n');
  if (!peek().starts_with('\\')) return text;
  ++at_;
  return diff::without_newline(text);
}

bool Parser::unified_hunk(Hunk& hunk) {
  std::string_view header = peek();
  for (const int side : {0, 1}) {
    std::optional<Index> count;
    if (!consume(header, side == 0 ? "@@ -" : " +") || !take_pair(header, hunk.first[side], count)) return malformed();
    hunk.count[side] = count.value_or(1);
    if (hunk.count[side] == 0) ++hunk.first[side];
  }
  if (consume(header, " @@")) hunk.heading = diff::without_newline(header);
  ++at_;
  for (Index left[] = {hunk.count[0], hunk.count[1]}; left[0] > 0 || left[1] > 0;) {
    // Mail and editors drop blank lines at the end, and the space before an empty line.
    const bool dropped = at_ == lines_.size();
    if (dropped && (left[0] != left[1] || left[0] > 3)) return malformed();
    const bool bare = dropped || contains("\t\r\n", peek()[0]);
    const char mark = bare ? ' ' : peek()[0];
    if (!contains(" -+", mark) || (mark != '+' && left[0]-- == 0) || (mark != '-' && left[1]-- == 0))
      return malformed();
    hunk.lines.push_back({mark, dropped ? "\n" : take_text(bare ? 0 : 1)});
  }
  return true;
}

bool Parser::context_hunk(Hunk& hunk) {
  ++at_;
  Vector<HunkLine> halves[2];
  for (const int side : {0, 1}) {
    std::string_view header = peek();
    std::optional<Index> last;
    if (!consume(header, side == 0 ? "*** " : "--- ") || !take_pair(header, hunk.first[side], last)) return malformed();
    ++at_;
    const Index count = last.value_or(hunk.first[side]) - hunk.first[side] + 1;
    const auto belongs = [&](std::string_view line) {
      return line.size() > 1 && contains(side == 0 ? " -!" : " +!", line[0]) && is_space(line[1]);
    };
    while (std::ssize(halves[side]) < count && (belongs(peek()) || (!halves[side].empty() && peek() == "\n"))) {
      const char mark = peek() == "\n" ? ' ' : peek()[0];
      halves[side].push_back({mark == '!' ? "-+"[side] : mark, take_text(2)});
    }
    if (!halves[side].empty() && std::ssize(halves[side]) != count) return malformed();
  }
  // A half with no changes is left out, and the other has its context.
  for (std::span<const HunkLine> rest[] = {halves[0], halves[1]}; !rest[0].empty() || !rest[1].empty();) {
    const int side = rest[0].empty() || (rest[0][0].mark == ' ' && !rest[1].empty() && rest[1][0].mark == '+') ? 1 : 0;
    const HunkLine line = rest[side][0];
    hunk.lines.push_back(line);
    for (const int half : {0, 1}) {
      if (half != side && line.mark != ' ') continue;
      ++hunk.count[half];
      if (!rest[half].empty()) rest[half] = rest[half].subspan(1);
    }
  }
  for (const int side : {0, 1}) hunk.first[side] += hunk.count[side] == 0 ? 1 : 0;
  return true;
}

bool Parser::normal_hunk(Hunk& hunk) {
  parse_normal_command(lines_[at_++], hunk);
  for (const int side : {0, 1}) {
    if (side == 1 && hunk.count[0] > 0 && hunk.count[1] > 0 && peek().starts_with("---")) ++at_;
    for (Index i = 0; i < hunk.count[side]; ++i) {
      if (!peek().starts_with("<>"[side])) return malformed();
      hunk.lines.push_back({"-+"[side], take_text(2)});
    }
  }
  return true;
}

Format Parser::hunk_ahead() const {
  if (peek().starts_with("@@ -")) return Format::Unified;
  if (peek().starts_with("********") && peek(1).starts_with("*** ")) return Format::Context;
  Hunk hunk;
  if ((peek(1).starts_with('<') || peek(1).starts_with('>')) && parse_normal_command(peek(), hunk))
    return Format::Normal;
  return Format::None;
}

// A patch that was quoted in a message or a script may have blanks before every line.
void Parser::remove_indent() {
  const std::string_view indent = peek().substr(0, peek().find_first_not_of(" \t"));
  if (indent.empty() || !peek(1).starts_with(indent)) return;
  const auto starts = [&](size_t ahead, std::string_view mark) {
    return peek(ahead).substr(indent.size()).starts_with(mark);
  };
  if (!(starts(0, "--- ") && starts(1, "+++ ")) && !(starts(0, "*** ") && starts(1, "--- ")) &&
      !starts(0, "diff --git "))
    return;
  indent_ = 0;
  for (const char c : indent) indent_ += c == '\t' ? 8 - indent_ % 8 : 1;
  for (indented_until_ = at_; indented_until_ < lines_.size(); ++indented_until_) {
    charge(price::kItem + current_meter->fuel_for(indent.size(), price::kCopy));
    if (!consume(lines_[indented_until_], indent) && !trim_space(lines_[indented_until_]).empty()) break;
    if (lines_[indented_until_].empty()) lines_[indented_until_] = "\n";
  }
}

// Whether the line asks for something even if no hunk follows.
bool Parser::git_header(std::string_view line, FilePatch& patch) {
  line = trim_space(line);
  if (consume(line, "old mode ")) {
    patch.modes[0] = parse_mode(line);
  } else if (consume(line, "new mode ")) {
    patch.modes[1] = parse_mode(line);
  } else if (const bool added = consume(line, "new file mode "); added || consume(line, "deleted file mode ")) {
    patch.modes[added ? 1 : 0] = parse_mode(line);
    patch.names[added ? 0 : 1].absent = true;
  } else if (line.starts_with("rename to ")) {
    patch.renames = true;
  } else if (line.starts_with("copy to ")) {
    patch.copies = true;
  } else if (line == "GIT binary patch" || line.starts_with("Binary files ")) {
    patch.binary = true;
  } else {
    return false;
  }
  return true;
}

std::optional<FilePatch> Parser::next(bool has_target) {
  FilePatch patch;
  const size_t start = at_;
  bool git = false;
  bool has_effect = false;
  Format format = Format::None;
  for (; at_ < lines_.size(); ++at_) {
    remove_indent();
    std::string_view line = peek();
    charge(4 * price::kItem + current_meter->fuel_for(line.size(), price::kByteLoop));
    format = hunk_ahead();
    if (format == Format::Normal && !has_target && patch.index_name.empty()) format = Format::None;
    if (format != Format::None) break;
    if (consume(line, "diff --git ")) {
      if (has_effect) break;
      git = true;
      line = trim_space(line);
      patch.names[0] = {take_path(line, ' '), {}};
      line = trim_space(line);
      patch.names[1] = {take_path(line, '\n'), {}};
    } else if (consume(line, "Index:")) {
      patch.index_name = trim_space(line);
    } else if ((line.starts_with("--- ") && peek(1).starts_with("+++ ")) ||
               (line.starts_with("*** ") && peek(1).starts_with("--- "))) {
      patch.had_returns = !keep_returns_ && line.ends_with("\r\n");
      patch.names[0] = parse_name(line.substr(4));
      patch.names[1] = parse_name(lines_[++at_].substr(4));
    } else if (git) {
      has_effect |= git_header(line, patch);
    }
  }
  if (format == Format::None && !has_effect) return std::nullopt;
  patch.preamble = std::span(lines_).subspan(start, at_ - start);
  patch.first_line = at_ + 1;
  patch.format = format;
  patch.indent = at_ <= indented_until_ ? indent_ : 0;
  strip_returns_ = patch.had_returns;
  while (format != Format::None && hunk_ahead() == format) {
    Hunk& hunk = patch.hunks.emplace_back();
    if (!(format == Format::Unified   ? unified_hunk(hunk)
          : format == Format::Context ? context_hunk(hunk)
                                      : normal_hunk(hunk))) {
      patch.hunks.pop_back();
      patch.malformed = true;
      return patch;
    }
    while (peek() == "\n" && peek(1).starts_with("@@ -")) ++at_;
  }
  // A date in 1970 means no file only if there are no lines either.
  for (const int side : {0, 1}) {
    if (!patch.hunks.empty() && (patch.hunks[0].count[side] > 0 || patch.hunks[0].first[side] > 1))
      patch.names[side].absent = false;
  }
  return patch;
}

}  // namespace fuelsh::patch
