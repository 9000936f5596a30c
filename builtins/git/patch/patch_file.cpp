#include "builtins/git/patch/patch_file.h"

#include <algorithm>

#include "builtins/git/diff/binary.h"
#include "builtins/git/diff/edits.h"

namespace fuelsh::git {
namespace {

constexpr View kNoFile = "/dev/null";

class PatchReader {
 public:
  PatchReader(View text, const PatchSyntax& syntax) : lines_(split_lines(text)), syntax_(syntax) {}

  Vector<FilePatch> read() {
    Vector<FilePatch> patches;
    while (at_ < lines_.size()) {
      charge(price::kItem);
      FilePatch patch;
      if (int64_t numbers[4]; read_ranges(peek(), numbers))
        fail(kFatalStatus, "patch fragment without header at line {}: {}", at_ + 1, first_line(peek()));
      if (peek().starts_with("diff --git ")) {
        if (!read_git_header(patch)) continue;
      } else if (peek().starts_with("--- ") && peek(1).starts_with("+++ ") && peek(2).starts_with("@@ -")) {
        read_plain_header(patch);
      } else {
        ++at_;
        continue;
      }
      read_body(patch);
      patches.push_back(std::move(patch));
    }
    return patches;
  }

 private:
  View peek(size_t ahead = 0) const { return at_ + ahead < lines_.size() ? lines_[at_ + ahead] : View(); }
  [[noreturn]] void corrupt() const { fail(kFatalStatus, "corrupt patch at line {}", at_ + 1); }
  size_t strip() const { return syntax_.strip.value_or(1); }

  // Empty if there are too few folders.
  static String stripped(View name, size_t folders) {
    for (; folders > 0 && !name.empty(); --folders) take_until(name, '/');
    String result;
    for (const char c : name) {
      if (c != '/' || !result.ends_with('/')) result += c;
    }
    charge_bytes(name.size(), price::kByteLoop);
    return result;
  }

  // The rest of a header's line, without the date that may follow it.
  static String name_in(View text) {
    if (View rest = text; rest.starts_with('"')) {
      if (std::optional<String> name = take_c_quoted(rest)) return std::move(*name);
    }
    text = text.substr(0, text.find_first_of("\t\r\n"));
    for (size_t blank = text.find(' '); blank != kNowhere; blank = text.find(' ', blank + 1)) {
      const View day = text.substr(blank + 1, 11);
      charge(price::kItem);
      if (day.size() == 11 && all_digits(day.substr(0, 4)) && day[4] == '-' && day[7] == '-' && day[10] == ' ')
        return String(trim_end(text.substr(0, blank)));
    }
    return String(text);
  }

  // The name that "diff --git a/NAME b/NAME" has twice; empty if they differ.
  String doubled_name(View names) const {
    if (names.starts_with('"')) return stripped(take_c_quoted(names).value_or(""), strip());
    for (size_t blank = names.find(' '); blank != kNowhere; blank = names.find(' ', blank + 1)) {
      if (String name = stripped(names.substr(0, blank), strip()); name == stripped(names.substr(blank + 1), strip()))
        return name;
    }
    return "";
  }

  uint32_t mode_in(View text) const {
    const std::optional<uint32_t> mode = parse_octal(trim_end(text));
    if (!mode) fail(kFatalStatus, "invalid mode on line {}: {}", at_ + 1, text);
    return canonical_mode(*mode);
  }

  // False if nothing follows its first line.
  bool read_git_header(FilePatch& patch) {
    const size_t start = at_;
    const String usual = doubled_name(first_line(peek().substr(11)));
    bool absent[2] = {};
    for (++at_; peek().ends_with('\n'); ++at_) {
      View line = first_line(peek());
      const auto moved_name = [&] { return stripped(name_in(line), strip() - (strip() > 0 ? 1 : 0)); };
      patch.copies |= line.starts_with("copy ");
      if (const int side = line.starts_with('+') ? 1 : 0; take_prefix(line, "--- ") || take_prefix(line, "+++ ")) {
        const String name = name_in(line);
        if (absent[side] && name != kNoFile)
          fail(kFatalStatus, "git apply: bad git-diff - expected /dev/null on line {}", at_ + 1);
        if (!absent[side]) patch.paths[side] = stripped(name, strip());
      } else if (take_prefix(line, "rename from ") || take_prefix(line, "copy from ")) {
        patch.paths[0] = moved_name();
      } else if (take_prefix(line, "rename to ") || take_prefix(line, "copy to ")) {
        patch.paths[1] = moved_name();
      } else if (take_prefix(line, "old mode ") || (take_prefix(line, "deleted file mode ") && (absent[1] = true))) {
        patch.modes[0] = mode_in(line);
      } else if (take_prefix(line, "new mode ") || (take_prefix(line, "new file mode ") && (absent[0] = true))) {
        patch.modes[1] = mode_in(line);
      } else if (take_prefix(line, "index ")) {
        patch.ids[0] = take_until(line, '.');
        patch.ids[1] = without_prefix(take_until(line, ' '), ".");
        if (!line.empty()) patch.modes[0] = mode_in(line);
      } else if (take_prefix(line, "similarity index ") || take_prefix(line, "dissimilarity index ")) {
        patch.similarity = take_number(line);
      } else {
        break;
      }
    }
    if (at_ == start + 1) return false;
    for (const int side : {0, 1}) {
      if (patch.paths[side].empty() && !absent[side]) patch.paths[side] = usual;
      if ((patch.paths[side].empty() && !absent[side]) || (absent[0] && absent[1]))
        fail(kFatalStatus,
             "git diff header lacks filename information when removing {} leading pathname component{} (line {})",
             strip(), plural(strip()), at_ + 1);
    }
    return true;
  }

  void read_plain_header(FilePatch& patch) {
    const String names[] = {name_in(peek().substr(4)), name_in(peek(1).substr(4))};
    if (!syntax_.strip && !contains(names[names[1] == kNoFile ? 0 : 1], '/')) syntax_.strip = 0;
    const String first = names[0] == kNoFile ? "" : stripped(names[0], strip());
    const String second = names[1] == kNoFile ? "" : stripped(names[1], strip());
    // Of "file" and "file.new", the shorter is meant.
    const String& name = second.empty() || (!first.empty() && second.starts_with(first)) ? first : second;
    if (name.empty()) fail(kFatalStatus, "unable to find filename in patch at line {}", at_ + 1);
    for (const int side : {0, 1}) {
      const bool at_epoch = peek(static_cast<size_t>(side)).find("\t1970-01-01 00:00:00") != kNowhere;
      if (names[side] != kNoFile && !(at_epoch && (side == 0 || !patch.paths[0].empty()))) patch.paths[side] = name;
    }
    patch.is_plain = patch.may_create = true;
    at_ += 2;
  }

  // "@@ -START,COUNT +START,COUNT @@"
  static bool read_ranges(View line, int64_t (&numbers)[4]) {
    for (const int side : {0, 2}) {
      if (!take_prefix(line, side == 0 ? "@@ -" : " +") || line.empty() || !is_digit(line[0])) return false;
      numbers[side] = take_number(line);
      numbers[side + 1] = take_prefix(line, ",") ? take_number(line) : 1;
    }
    return line.starts_with(" @@");
  }

  void recount(int64_t (&numbers)[4]) const {
    numbers[1] = numbers[3] = 0;
    for (size_t ahead = 0; !peek(ahead).empty() && contains(" \n-+\\", peek(ahead)[0]); ++ahead) {
      charge(price::kItem);
      numbers[1] += contains(" \n-", peek(ahead)[0]) ? 1 : 0;
      numbers[3] += contains(" \n+", peek(ahead)[0]) ? 1 : 0;
    }
  }

  PatchHunk read_hunk() {
    const char* start = peek().data();
    int64_t numbers[4];
    if (!read_ranges(peek(), numbers)) corrupt();
    ++at_;
    if (syntax_.recounts) recount(numbers);
    PatchHunk hunk{{numbers[0], numbers[2]}};
    bool changes = syntax_.recounts;
    for (; numbers[1] != 0 || numbers[3] != 0; ++at_) {
      charge(2 * price::kItem);
      const View line = peek();
      if (!line.ends_with('\n') || !contains(" \n-+", line[0])) corrupt();
      const char mark = line[0] == '\n' ? ' ' : line[0];
      numbers[1] -= mark != '+' ? 1 : 0;
      numbers[3] -= mark != '-' ? 1 : 0;
      changes |= mark != ' ';
      hunk.lines.push_back({mark, line.substr(line.size() > 1 ? 1 : 0), at_ + 1});
      if (!peek(1).starts_with("\\ ")) continue;
      hunk.lines.back().text.remove_suffix(1);
      ++at_;
    }
    if (!changes) corrupt();
    hunk.source = {start, lines_[at_ - 1].data() + lines_[at_ - 1].size()};
    return hunk;
  }

  std::optional<BinaryHunk> read_binary_hunk() {
    View header = peek();
    const bool is_delta = take_prefix(header, "delta ");
    if (!is_delta && !take_prefix(header, "literal ")) return std::nullopt;
    const size_t start = ++at_;
    while (peek().size() > 1) ++at_;
    std::optional<Bytes> data =
        decode_binary_lines(std::span(lines_).subspan(start, at_ - start), static_cast<uint64_t>(take_number(header)));
    if (!data) fail(kFatalStatus, "corrupt binary patch at line {}", at_ + 1);
    ++at_;
    return BinaryHunk{is_delta, std::move(*data)};
  }

  void read_body(FilePatch& patch) {
    while (peek().starts_with("@@ -")) patch.hunks.push_back(read_hunk());
    const auto has = [&](char mark) {
      return std::ranges::any_of(patch.hunks, [&](const PatchHunk& hunk) {
        return std::ranges::any_of(hunk.lines, [&](const PatchLine& line) { return line.mark != mark; });
      });
    };
    if (patch.paths[0].empty() && has('+')) fail(kFatalStatus, "new file {} depends on old contents", patch.path());
    if (patch.paths[1].empty() && has('-')) fail(kFatalStatus, "deleted file {} still has contents", patch.path());
    patch.may_create &= patch.hunks.size() == 1 && !has('+');
    if (!patch.hunks.empty()) return;
    patch.binary =
        peek() == "GIT binary patch\n" || (peek().starts_with("Binary files ") && peek().ends_with(" differ\n"));
    if (patch.binary) {
      ++at_;
      for (const int side : {1, 0}) patch.binary_hunks[side] = read_binary_hunk();
    } else if (patch.paths[0] == patch.paths[1] && (patch.modes[1] == 0 || patch.modes[1] == patch.modes[0])) {
      fail(kFatalStatus, "patch with only garbage at line {}", at_ + 1);
    }
  }

  Lines lines_;
  PatchSyntax syntax_;
  size_t at_ = 0;
};

}  // namespace

void PatchHunk::reverse() {
  std::swap(starts[0], starts[1]);
  for (PatchLine& line : lines) line.mark = line.mark == '+' ? '-' : line.mark == '-' ? '+' : ' ';
}

void FilePatch::reverse() {
  std::swap(paths[0], paths[1]);
  if (modes[1] != 0 || paths[0].empty()) std::swap(modes[0], modes[1]);
  std::swap(ids[0], ids[1]);
  std::swap(binary_hunks[0], binary_hunks[1]);
  for (PatchHunk& hunk : hunks) hunk.reverse();
}

Vector<FilePatch> parse_patch(View text, const PatchSyntax& syntax) { return PatchReader(text, syntax).read(); }

}  // namespace fuelsh::git
