// The commands that read and write files, or run the shell.
#include "builtins/support/capture.h"
#include "builtins/text/ed/editor.h"
#include "builtins/text/scan.h"

namespace fuelsh::ed {
namespace {

constexpr std::string_view kNoFileName = "No current filename";

std::array<std::string_view, 3> in_the_shell(std::string_view bang_command) {
  return {"/bin/sh", "-c", bang_command.substr(1)};
}

}  // namespace

// Unsaved changes are given up when that is asked twice in a row.
bool Editor::may_discard() {
  warns_ = modified_ && !warned_;
  return !warns_ || fail("Warning: buffer modified");
}

// Appends the rest of the line. % is the file's name, and a first ! the last command.
bool Editor::expand_command(String& command) {
  if (settings_.restricted) return fail("Shell access restricted");
  bool expanded = take('!');
  if (expanded && last_command_.empty()) return fail("No previous command");
  if (expanded) command = last_command_;
  while (!rest_.empty()) {
    if (take('%')) {
      if (path_.empty()) return fail(kNoFileName);
      charge_bytes(path_.size(), price::kCopy);
      command += path_;
      expanded = true;
      continue;
    }
    const std::string_view part = rest_.substr(0, rest_[0] == '\\' ? 2 : 1);
    command += part == "\\%" ? "%" : part;
    rest_.remove_prefix(part.size());
  }
  last_command_ = command;
  if (expanded) out_.line(std::string_view(command).substr(1));
  return true;
}

bool Editor::report(std::string_view path, Errno error, std::string_view message) {
  out_.flush();
  if (!settings_.quiet) process_.write_error(formatted("{}: {}\n", path, describe(error)));
  return fail(message);
}

bool Editor::read_file(std::string_view path, Address after) {
  Bytes contents;
  if (path.starts_with('!')) {
    process_.in().hand_back();
    capture_command(process_, in_the_shell(path), contents, [](Process& /*child*/) {});
  } else {
    Result<Reader> input = process_.open_reader(path == "-" ? "./-" : path);
    if (input) contents = input->all();
    if (!input || failed(input->error()))
      return report(path, input ? input->error() : input.error(), "Cannot open input file");
  }
  if (!contents.empty() && !contents.view().ends_with('\n')) {
    contents.append("\n");
    out_.line("Newline appended");
  }
  charge_bytes(contents.size(), price::kScan);
  Vector<Line> text;
  size_t size = 0;
  split_lines(contents, '\n', [&](std::string_view line) {
    charge(price::kAllocation);
    if (settings_.strip_returns && line.ends_with('\r')) line.remove_suffix(1);
    text.push_back(lines_.new_line({contents.buffer(), line}));
    size += line.size() + 1;
  });
  replace(after, 0, std::move(text));
  if (!settings_.scripted) out_.print("{}\n", size);
  return true;
}

bool Editor::edit(bool checks) {
  String path;
  if ((checks && !may_discard()) || !without_address() || !take_path(path)) return false;
  if (path.empty()) path = path_;
  if (path.empty()) return fail(kNoFileName);
  if (!path.starts_with('!')) path_ = path;
  replace(0, lines_.size(), {});
  const bool loaded = read_file(path, 0);
  lines_.begin_change();
  modified_ = false;
  return loaded;
}

bool Editor::read() {
  String path;
  if (!take_path(path)) return false;
  if (path_.empty() && !path.starts_with('!')) path_ = path;
  if (path.empty() && path_.empty()) return fail(kNoFileName);
  begin_change();
  return read_file(path.empty() ? path_ : path, address_count_ > 0 ? last_ : lines_.size());
}

bool Editor::write(bool appends) {
  const bool leaves_anyway = take('Q');
  const bool leaves = leaves_anyway || take('q');
  String path;
  if (!take_path(path)) return false;
  if (address_count_ == 0 && lines_.size() == 0) first_ = 1;
  else if (!check_range(1, lines_.size())) return false;
  if (path_.empty() && !path.starts_with('!')) path_ = path;
  if (path.empty()) path = path_;
  if (path.empty()) return fail(kNoFileName);
  Bytes contents;
  for (const Line& line : lines_.copy(first_, last_)) {
    contents.append(line.text);
    contents.append("\n");
  }
  if (path.starts_with('!')) {
    run_command(process_, in_the_shell(path), [&](Process& child) { child.descriptors.set(0, stream_of(contents)); });
  } else {
    out_.flush();
    Result<Ref<Stream>> file = process_.open(path, appends ? Open::Append : Open::Truncate);
    if (!file) return report(path, file.error(), "Cannot open output file");
    if (const Errno error = (*file)->write(contents); failed(error)) return report(path, error, "Cannot write file");
    if (last_ - first_ + 1 == lines_.size()) modified_ = false;
  }
  if (!settings_.scripted) out_.print("{}\n", contents.size());
  if (leaves) finished_ = leaves_anyway || may_discard();
  return finished_ || !leaves;
}

bool Editor::name_file() {
  String path;
  if (!take_path(path)) return false;
  if (path.starts_with('!')) return fail("Invalid redirection");
  if (!path.empty()) path_ = path;
  if (path_.empty()) return fail(kNoFileName);
  out_.line(path_);
  return true;
}

bool Editor::shell() {
  String command = "!";
  if (!expand_command(command)) return false;
  process_.in().hand_back();
  run_command(process_, in_the_shell(command));
  if (!settings_.scripted) out_.line("!");
  return true;
}

}  // namespace fuelsh::ed
