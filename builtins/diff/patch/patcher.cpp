#include "builtins/diff/patch/patcher.h"

#include <algorithm>

#include "builtins/support/successor.h"
#include "runtime/base/escapes.h"

namespace fuelsh::patch {
namespace {

String quoted(std::string_view path) {
  String text;
  quote_when_needed(path, text);
  return text;
}

std::string_view plural(size_t count) { return count == 1 ? "" : "s"; }

// A patch may not name a file outside the current directory.
bool is_dangerous(std::string_view path) {
  return path.starts_with('/') || find_text(formatted("/{}/", path), "/../") != kNowhere;
}

}  // namespace

void Patcher::say(std::string_view text) {
  if (settings_.output == "-") process_.write_error(text);
  else process_.out().write(text);
}

void Patcher::note(std::string_view text) {
  if (!settings_.silent) say(text);
}

// Empty if the path has too few components.
String Patcher::stripped(std::string_view path) const {
  if (path == "/dev/null") return {};
  if (settings_.strip < 0) return String(path.substr(path.rfind('/') + 1));
  for (Index i = 0; i < settings_.strip; ++i) {
    const size_t next = path.find_first_not_of('/', path.find('/'));
    if (next == kNowhere) return {};
    path.remove_prefix(next);
  }
  return String(path);
}

// Of the names that exist, or else of those that the patch would create, the shortest.
String Patcher::choose_file(const FilePatch& patch) {
  if (settings_.target) return String(*settings_.target);
  const bool may_create = patch.names[0].absent || patch.names[1].absent ||
                          (!patch.hunks.empty() && patch.hunks[0].count[0] == 0 && patch.hunks[0].first[0] == 1);
  const auto rank = [&](std::string_view path) {
    return std::tuple(!process_.files.lstat(path), std::ranges::count(path, '/'), base_name(path).size(), path.size());
  };
  String best;
  for (const String* name : {&patch.names[0].path, &patch.names[1].path, &patch.index_name}) {
    const String path = stripped(*name);
    if (path.empty()) continue;
    if (is_dangerous(path)) say(formatted("Ignoring potentially dangerous file name {}\n", quoted(path)));
    else if ((may_create || process_.files.lstat(path)) && (best.empty() || rank(path) < rank(best))) best = path;
  }
  return best;
}

void Patcher::show_preamble(const FilePatch& patch) {
  if (!patch.preamble.empty()) {
    say("The text leading up to this was:\n--------------------------\n");
    for (const std::string_view line : patch.preamble) say(formatted("|{}", line));
    say("--------------------------\n");
  }
}

void Patcher::introduce(const FilePatch& patch, bool first) {
  const std::string_view kind = patch.format == Format::Normal    ? "normal"
                                : patch.format == Format::Context ? "new-style context"
                                                                  : "unified";
  say(formatted("Hmm...  {} like a {} diff to me...\n", first ? "Looks" : "The next patch looks", kind));
  show_preamble(patch);
}

void Patcher::explain_missing_file(const FilePatch& patch) {
  note(formatted("can't find file to patch at input line {}\nPerhaps you {} -p or --strip option?\n", patch.first_line,
                 settings_.strip < 0 ? "should have used the" : "used the wrong"));
  if (!settings_.verbose) show_preamble(patch);
  if (settings_.force || settings_.batch) return say("No file to patch.  Skipping patch.\n");
  say("File to patch: \nSkip this patch? [y] \n");
  note("Skipping patch.\n");
}

Patcher::Answer Patcher::ask_to_reverse(std::string_view reason) {
  may_reverse_ = false;
  if (settings_.forward) {
    say(formatted("{}  Skipping patch.\n", reason));
    return Answer::Skip;
  }
  if (settings_.force) {
    note(formatted("{}  Applying it anyway.\n", reason));
    return Answer::Proceed;
  }
  if (settings_.batch) {
    say(formatted("{}  {} -R.\n", reason, settings_.reverse ? "Ignoring" : "Assuming"));
    return Answer::Reverse;
  }
  say(formatted("{}  {} -R? [n] \nApply anyway? [n] \n", reason, settings_.reverse ? "Ignore" : "Assume"));
  note("Skipping patch.\n");
  return Answer::Skip;
}

Patcher::Answer Patcher::check_existence(const FilePatch& patch, std::string_view path, const Result<Bytes>& contents) {
  const bool creates = patch.names[0].absent && contents && !contents->empty();
  if (!creates && !(patch.names[1].absent && !contents)) return Answer::Proceed;
  return ask_to_reverse(formatted("The next patch{} would {} the file {},\nwhich {}!",
                                  settings_.reverse ? ", when reversed," : "", creates ? "create" : "delete",
                                  quoted(path), creates ? "already exists" : "does not exist"));
}

// A first hunk that fits better backwards suggests that the patch has been applied already.
Index Patcher::place(FilePatch& patch, size_t number, const Target& target, Index& fuzz, Outcome& outcome) {
  const Hunk& hunk = patch.hunks[number];
  for (fuzz = 0; fuzz <= std::min(settings_.fuzz, Target::context_of(hunk)); ++fuzz) {
    if (const Index where = target.locate(hunk, fuzz)) return where;
    if (number > 0 || !may_reverse_ || settings_.force) continue;
    Hunk reversed = hunk;
    reversed.reverse();
    const Index where = target.locate(reversed, fuzz);
    if (where == 0) continue;
    outcome.mismatched = true;
    outcome.skipped =
        ask_to_reverse(settings_.reverse ? "Unreversed patch detected!"
                                         : "Reversed (or previously applied) patch detected!") == Answer::Skip;
    if (outcome.skipped) break;
    patch.reverse();
    return where;
  }
  return 0;
}

void Patcher::apply_hunks(FilePatch& patch, Target& target, Outcome& outcome) {
  for (size_t number = 0; number < patch.hunks.size(); ++number) {
    const Hunk& hunk = patch.hunks[number];
    Index fuzz = 0;
    const Index where = outcome.skipped ? 0 : place(patch, number, target, fuzz, outcome);
    const Index offset = where - hunk.first[0];
    outcome.mismatched |= fuzz > 0 || offset != 0;
    if (where == 0) {
      ++outcome.failures;
      append_reject(hunk, patch.format, target.growth, outcome.rejects);
      if (!outcome.skipped)
        note(formatted("Hunk #{} FAILED at {}{}.\n", number + 1, hunk.first[0] + target.growth,
                       target.line_endings_differ(hunk) ? " (different line endings)" : ""));
      continue;
    }
    if (fuzz > 0 || offset != 0 || settings_.verbose)
      note(formatted("Hunk #{} succeeded at {}{}{}.\n", number + 1, where + target.growth,
                     fuzz > 0 ? formatted(" with fuzz {}", fuzz) : "",
                     offset != 0 ? formatted(" (offset {} line{})", offset, offset == 1 ? "" : "s") : ""));
    target.apply(hunk, where);
  }
}

// With `accumulate`, what this run has written there before is kept.
void Patcher::save(std::string_view path, const Bytes& contents, bool accumulate) {
  if (path == "-") return process_.out().write(contents);
  process_.files.make_directories(directory_name(path));
  // The file is replaced, not rewritten, so it is the folder's mode that decides.
  const Result<Stat> old = process_.kernel().as_linux && !accumulate ? process_.files.lstat(path) : Errno::NotFound;
  const bool replaces = old && old->is_regular();
  if (const Errno error = replaces ? process_.files.unlink(path) : Errno::Ok; failed(error))
    return static_cast<void>(process_.fail("**** Can't replace file {} : {}", quoted(path), describe(error)));
  const bool append = accumulate && std::exchange(written_[path], true);
  const Result<Ref<Stream>> stream = process_.open(path, append ? Open::Append : Open::Truncate);
  if (const Errno error = stream ? (*stream)->write(contents) : stream.error(); failed(error))
    process_.fail("**** Can't create file {} : {}", quoted(path), describe(error));
  if (replaces) take_mode_and_owners(process_.files, path, *old);
}

void Patcher::back_up(std::string_view path, const Bytes& original) {
  const String backup = formatted("{}{}{}", settings_.backup_prefix.value_or(""), path,
                                  settings_.backup_suffix.value_or(settings_.backup_prefix ? "" : ".orig"));
  if (written_.find(backup) == nullptr) save(backup, original, true);
}

void Patcher::remove(std::string_view path) {
  process_.files.unlink(path);
  while (contains(path = path.substr(0, path.rfind('/') + 1), '/') && !failed(process_.files.remove_directory(path)))
    path.remove_suffix(1);
}

void Patcher::report_failures(const FilePatch& patch, std::string_view path, const Outcome& outcome) {
  if (outcome.failures == 0) return;
  say(formatted("{} out of {} hunk{} {}", outcome.failures, patch.hunks.size(), plural(patch.hunks.size()),
                outcome.skipped ? "ignored" : "FAILED"));
  if (path.empty() || settings_.dry_run || settings_.reject_path == "-") return say("\n");
  const String reject_path(settings_.reject_path.value_or(String(path) + ".rej"));
  say(formatted(" -- saving rejects to file {}\n", quoted(reject_path)));
  String header;
  for (const int side : {0, 1}) {
    const FileName& name = patch.names[side];
    const String shown = stripped(name.path);
    header.append(3, (patch.format == Format::Unified ? "-+" : "*-")[side]);
    append_format(header, " {}{}\n", shown.empty() ? "/dev/null" : shown, name.stamp);
  }
  save(reject_path, Bytes(header + outcome.rejects), true);
}

bool Patcher::apply(FilePatch& patch) {
  if (settings_.reverse) patch.reverse();
  may_reverse_ = true;
  if (patch.indent > 0)
    note(formatted("(Patch is indented {} space{}.)\n", patch.indent, patch.indent == 1 ? "" : "s"));
  if (patch.had_returns) note("(Stripping trailing CRs from patch; use --binary to disable.)\n");
  const String source = choose_file(patch);
  String path(settings_.output.value_or(source));
  const bool moves = (patch.renames || patch.copies) && !settings_.output && !settings_.target;
  if (moves) path = stripped(patch.names[1].path);
  const Result<Stat> stat = process_.files.lstat(source);
  Outcome outcome{patch.hunks.size(), true, false, {}};
  if (source.empty() || (moves && (path.empty() || is_dangerous(path)))) {
    explain_missing_file(patch);
  } else if (patch.binary) {
    say(formatted("File {}: git binary diffs are not supported.\n", quoted(source)));
  } else if (patch.modes[1].value_or(0) >> 12 == 012) {
    process_.lack("a patch to a symbolic link");
  } else if (stat && !stat->is_regular()) {
    say(formatted("File {} is not a regular file -- refusing to patch\n", quoted(source)));
  } else {
    outcome = {};
  }
  if (outcome.skipped) {
    report_failures(patch, "", outcome);
    return false;
  }

  const Result<Bytes> original = process_.files.read_file(source);
  if (original.error() == Errno::AccessDenied)
    return process_.fail("**** Can't open file {} : {}", quoted(source), describe(original.error())) == 0;
  if (original && !settings_.output && process_.kernel().as_linux && !process_.files.who.may(*stat, kToWrite))
    say(formatted("File {} is read-only; trying to patch anyway\n", quoted(source)));
  const Answer answer = check_existence(patch, source, original);
  if (answer == Answer::Skip) {
    report_failures(patch, "", {patch.hunks.size(), true, false, {}});
    return false;
  }
  if (answer == Answer::Reverse) patch.reverse();
  const std::string_view verb = !moves ? "read" : patch.renames ? "renamed" : "copied";
  note(formatted("{} file {}{}\n", settings_.dry_run ? "checking" : "patching", quoted(path),
                 path != source ? formatted(" ({} from {})", verb, source)
                 : moves        ? formatted(" (already {})", verb)
                                : ""));
  if (settings_.verbose) say("Using Plan A...\n");
  Target target(*original, settings_.loose_blanks);
  apply_hunks(patch, target, outcome);
  if (patch.malformed) return false;
  const Bytes result = target.finish();
  const bool left_over = patch.names[1].absent && !result.empty() && !outcome.skipped;
  if (left_over) note(formatted("Not deleting file {} as content differs from patch\n", quoted(path)));
  if (!settings_.dry_run && !outcome.skipped) {
    if (!settings_.output && (settings_.backup || (outcome.mismatched && settings_.backup_on_mismatch)))
      back_up(path, *original);
    if (result.empty() && !settings_.output && (patch.names[1].absent || settings_.remove_empty)) remove(path);
    else save(path, result, settings_.output.has_value());
    if (patch.modes[1] || (moves && stat)) process_.files.set_mode(path, patch.modes[1].value_or(stat->mode) & 0777);
    if (moves && patch.renames && path != source && process_.status() == 0) remove(source);
  }
  report_failures(patch, path, outcome);
  return outcome.failures == 0 && !left_over;
}

}  // namespace fuelsh::patch
