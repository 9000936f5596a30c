#include "builtins/git/diff/printer.h"

#include "builtins/git/diff/binary.h"
#include "builtins/git/diff/words.h"

namespace fuelsh::git {
namespace {

bool is_conflict_marker(View line) {
  constexpr size_t kSize = 7;
  return line.size() > kSize && contains("<=>|", line[0]) && line.find_first_not_of(line[0]) == kSize &&
         is_space(line[kSize]);
}

Line trailing_blank_lines(const Lines& lines) {
  Line count = 0;
  for (size_t at = lines.size(); at-- > 0 && trim_end(lines[at]).empty();) ++count;
  return count;
}

String compact_note(const Change& change) {
  const uint32_t before = change.before.version.mode;
  const uint32_t after = change.after.version.mode;
  if (before == 0) return after == kLinkMode ? " (new +l)" : after == kProgramMode ? " (new +x)" : " (new)";
  if (after == 0 || before == after) return after == 0 ? " (gone)" : "";
  if (before == kLinkMode || after == kLinkMode) return after == kLinkMode ? " (mode +l)" : " (mode -l)";
  return after == kProgramMode ? " (mode +x)" : " (mode -x)";
}

// Both sides of one change, read.
struct Texts {
  Texts(Repository& repo, const DiffSettings& settings, Change& change)
      : before(contents_of(repo, change.before)),
        after(contents_of(repo, change.after)),
        driver(repo.attributes.of(change.before.path).diff) {
    if (driver.size() > 1 && (repo.config.find(concat("diff.", driver, ".textconv")) != nullptr ||
                              repo.config.find(concat("diff.", driver, ".command")) != nullptr))
      repo.process.kernel().note_unsupported("git", concat("the diff driver ", driver));  // L-GIT-003
    binary = !settings.as_text && driver != PathAttributes::kSet &&
             (driver == PathAttributes::kUnset || looks_binary(before) || looks_binary(after));
  }

  Bytes before;
  Bytes after;
  View driver;
  bool binary;
};

class ChangePrinter {
 public:
  ChangePrinter(Repository& repo, const DiffSettings& settings, Sink sink)
      : repo_(repo), settings_(settings), sink_(sink) {}

  DiffResult print(Changes& changes) {
    const DiffSettings& s = settings_;
    const bool by_contents = s.rules.blanks != Blanks::Exact || s.rules.ignores_blank_lines;
    bool gap = s.raw || s.stat || s.numstat || s.shortstat;
    for (Change& change : changes) {
      if (s.check && !change.unmerged) check(change);
      if (s.raw || s.names) list(change);
    }
    if (s.stat || s.numstat || s.shortstat) count(changes);
    for (const Change& change : s.summary ? std::span(changes) : std::span<Change>()) {
      const String line = summary_line(repo_, change);
      gap |= !line.empty();
      sink_(line);
    }
    if (s.patch && gap && !changes.empty()) sink_(s.zero_ended ? View("\0", 1) : "\n");
    result_.differs = !by_contents && !changes.empty();
    for (Change& change : changes) {
      if (!s.patch && (result_.differs || !s.exit_code)) break;
      const String text = patch(change);
      result_.differs |= !text.empty();
      if (s.patch) sink_(text);
    }
    return result_;
  }

 private:
  View shown(const Side& side) const {
    const View path = without_prefix(side.path, settings_.relative);
    return settings_.relative.empty() ? path : without_prefix(path, "/");
  }
  String field(const Side& side, char end) const {
    return settings_.zero_ended ? String(shown(side)) += '\0' : repo_.quoted(shown(side)) += end;
  }

  void list(const Change& change) {
    String line;
    if (settings_.raw) {
      const auto id = [&](const Side& side) {
        return repo_.abbreviated(side.on_disk && !change.renamed() ? Id() : side.version.id, settings_.digits);
      };
      line = formatted(":{:06o} {:06o} {} {} ", change.before.version.mode, change.after.version.mode,
                       id(change.before), id(change.after));
    }
    if (settings_.raw || settings_.letters) {
      line += change.letter();
      if (change.renamed()) append_format(line, "{:03}", change.similarity);
      line += settings_.zero_ended ? '\0' : '\t';
      if (change.renamed()) line += field(change.before, '\t');
    }
    sink_(line + field(change.after.version ? change.after : change.before, '\n'));
  }

  std::optional<FileCount> count(Change& change) {
    const bool moved = change.before.path != change.after.path;
    FileCount file{.name = moved ? show_rename(repo_, shown(change.before), shown(change.after))
                                 : repo_.quoted(shown(change.after)),
                   .unmerged = change.unmerged};
    if (change.unmerged) return file;
    const Texts texts(repo_, settings_, change);
    file.binary = texts.binary;
    const bool sizes_shown = texts.binary && change.after.on_disk && !moved;  // git has not hashed that file
    if (change.before.version.id == change.after.version.id && !sizes_shown) return file;
    if (texts.binary) return FileCount{file.name, std::ssize(texts.after), std::ssize(texts.before), true};
    const TextDiff diff(texts.before, texts.after, settings_.rules);
    for (const TextDiff::Hunk& hunk : diff.hunks) {
      for (const Edit& edit : hunk.edits) {
        file.deleted += edit.side[0].size();
        file.added += edit.side[1].size();
      }
    }
    if (diff.hunks.empty() && change.letter() == 'M' && change.before.version.mode == change.after.version.mode)
      return std::nullopt;
    return file;
  }

  void count(Changes& changes) {
    Vector<FileCount> files;
    for (Change& change : changes) {
      std::optional<FileCount> file = count(change);
      if (!file) continue;
      if (settings_.numstat && !settings_.zero_ended) sink_(concat(numstat_counts(*file), file->name, "\n"));
      else if (settings_.numstat)
        sink_(concat(numstat_counts(*file),
                     change.before.path != change.after.path ? '\0' + field(change.before, 0) : "",
                     field(change.after, 0)));
      if (settings_.compact_summary && !change.unmerged) file->name += compact_note(change);
      files.push_back(std::move(*file));
    }
    if (settings_.stat) sink_(stat_table(files, settings_.layout));
    if (settings_.shortstat && !files.empty()) sink_(stat_totals(files));
  }

  void check(Change& change) {
    const Texts texts(repo_, settings_, change);
    if (texts.binary) return;
    const TextDiff diff(texts.before, texts.after, {});
    const auto report = [&](Line number, View fault) {
      result_.has_blemishes = true;
      sink_(formatted("{}:{}: {}\n", shown(change.after), number + 1, fault));
    };
    for (const TextDiff::Hunk& hunk : diff.hunks) {
      diff.for_each_line(hunk, [&](char mark, View text, Line number) {
        if (mark != '+') return;
        if (is_conflict_marker(text)) report(number, "leftover conflict marker");
        if (const String faults = whitespace_faults(text); !faults.empty())
          report(number, concat(faults, ".\n+", first_line(text)));
      });
    }
    if (const Line blank = trailing_blank_lines(diff.after); blank > trailing_blank_lines(diff.before))
      report(std::ssize(diff.after) - blank, "new blank line at EOF.");
  }

  String patch(Change& change) {
    if (change.unmerged) return concat("* Unmerged path ", shown(change.after), "\n");
    if (change.letter() != 'T') return patch_of_one_kind(change);
    Change gone{change.before, {change.before.path}};
    Change come{{change.after.path}, change.after};
    const String first = patch_of_one_kind(gone);
    return first + patch_of_one_kind(come);
  }

  String header(const Change& change, const String (&names)[2], bool binary) {
    const Version& before = change.before.version;
    const Version& after = change.after.version;
    String text = formatted("diff --git {} {}\n", names[0], names[1]);
    if (!before) append_format(text, "new file mode {:06o}\n", after.mode);
    else if (!after) append_format(text, "deleted file mode {:06o}\n", before.mode);
    else if (before.mode != after.mode)
      append_format(text, "old mode {:06o}\nnew mode {:06o}\n", before.mode, after.mode);
    if (change.renamed())
      append_format(text, "similarity index {}%\nrename from {}\nrename to {}\n", change.similarity,
                    repo_.quoted(shown(change.before)), repo_.quoted(shown(change.after)));
    if (before.id == after.id) return text;
    const size_t digits = settings_.full_index || (binary && settings_.binary) ? Id::kHexSize : settings_.digits;
    append_format(text, "index {}..{}", repo_.abbreviated(before.id, digits), repo_.abbreviated(after.id, digits));
    if (before.mode == after.mode) append_format(text, " {:06o}", before.mode);
    return text += '\n';
  }

  String patch_of_one_kind(Change& change) {
    const Texts texts(repo_, settings_, change);
    String names[2];
    for (const int side : {0, 1}) {
      const Side& named = (side == 0 && change.before.version) || !change.after.version ? change.before : change.after;
      names[side] = repo_.quoted(concat(settings_.prefixes[side], without_prefix(shown(named), "/")));
    }
    String text = header(change, names, texts.binary);
    const bool header_says_something =
        change.letter() != 'M' || change.before.version.mode != change.after.version.mode;
    if (change.before.version.id == change.after.version.id || (settings_.omits_deleted && !change.after.version))
      return header_says_something ? text : "";
    if (!change.before.version) names[0] = "/dev/null";
    if (!change.after.version) names[1] = "/dev/null";
    if (texts.binary && settings_.binary)
      return text + concat("GIT binary patch\n", binary_literal(texts.after), binary_literal(texts.before));
    if (texts.binary) return text + formatted("Binary files {} and {} differ\n", names[0], names[1]);
    TextDiff diff(texts.before, texts.after, settings_.rules, Headings(repo_, texts.driver));
    if (diff.hunks.empty()) return header_says_something ? text : "";
    // `patch` takes a name to end at a blank, unless a tab follows it.
    for (const int side : {0, 1})
      append_format(text, "{} {}{}\n", side == 0 ? "---" : "+++", names[side], contains(names[side], ' ') ? "\t" : "");
    for (const TextDiff::Hunk& hunk : diff.hunks) {
      text.append(diff.header(hunk)) += '\n';
      if (settings_.by_words) {
        text += word_diff(diff, hunk);
        continue;
      }
      diff.for_each_line(hunk, [&](char mark, View line, Line /*number*/) {
        text.append(1, mark).append(line);
        if (!line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
      });
    }
    return text;
  }

  Repository& repo_;
  const DiffSettings& settings_;
  Sink sink_;
  DiffResult result_;
};

}  // namespace

DiffResult print_changes(Repository& repo, const DiffSettings& settings, Changes& changes, Sink sink) {
  return ChangePrinter(repo, settings, sink).print(changes);
}

DiffResult print_changes(Repository& repo, const DiffSettings& settings, Changes& changes) {
  return print_changes(repo, settings, changes, [&](View text) { repo.out.write(text); });
}

String summary_line(Repository& repo, const Change& change) {
  const uint32_t before = change.before.version.mode;
  const uint32_t after = change.after.version.mode;
  if (change.unmerged) return "";
  if (before == 0 || after == 0)
    return formatted(" {} mode {:06o} {}\n", before == 0 ? "create" : "delete", before | after,
                     repo.quoted(change.path()));
  String text;
  if (change.renamed())
    text = formatted(" rename {} ({}%)\n", show_rename(repo, change.before.path, change.after.path), change.similarity);
  if (before != after)
    append_format(text, " mode change {:06o} => {:06o}{}\n", before, after,
                  change.renamed() ? "" : " " + repo.quoted(change.path()));
  return text;
}

String whitespace_faults(View line) {
  take_suffix(line, "\n");
  const View content = trim_end(line);
  charge_bytes(line.size(), price::kByteLoop);
  String faults = content.size() < line.size() ? "trailing whitespace" : "";
  if (content.substr(0, content.find_first_not_of(" \t")).find(" \t") != kNowhere)
    faults.append(faults.empty() ? "" : ", ") += "space before tab in indent";
  return faults;
}

}  // namespace fuelsh::git
