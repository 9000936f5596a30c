#include "builtins/text/ed/editor.h"

namespace fuelsh {

Status ed::Editor::run(OptionValue path) {
  constexpr Status kLostChanges = 2;
  // A script in a file stops at its first error; one that comes down a pipe goes on, as a person would.
  const bool stops = process_.descriptors[0] != nullptr && process_.descriptors[0]->stat().is_regular();
  if (path) {
    rest_ = line_ = formatted(" {}", *path);
    if (!edit(false) && stops) return kLostChanges;
  }
  Status status = 0;
  while (!finished_) {
    if (prompts_) out_.write(settings_.prompt.value_or("*"));
    // Whoever sends the commands may be waiting for an answer.
    if (failed(out_.flush())) break;
    warned_ = std::exchange(warns_, false);
    if (next_line()) {
      if (command()) continue;
      status = std::max(status, 1);
    } else {
      if (may_discard()) break;
      status = kLostChanges;
    }
    out_.line("?");
    if (explains_ && stops) out_.print("script, line {}: ", line_number_);
    if (explains_) out_.line(error_);
    if (stops) break;
  }
  return settings_.loose ? 0 : status;
}

namespace {

constexpr Option<ed::Settings> kEdOptions[] = {
    {'E', "extended-regexp", &ed::Settings::extended, "patterns are extended regular expressions"},
    {'l', "loose-exit-status", &ed::Settings::loose, "give status 0 even if a command fails"},
    {'p', "prompt", &ed::Settings::prompt, "TEXT", "write TEXT before reading each command"},
    {'q', "quiet", &ed::Settings::quiet, "say nothing on stderr"},
    {0, "silent", &ed::Settings::quiet, "the same"},
    {'r', "restricted", &ed::Settings::restricted, "allow no shell commands, and no files in other directories"},
    {'s', "script", &ed::Settings::scripted, "write no counts of bytes, and no ! after a shell command"},
    {'v', "verbose", &ed::Settings::verbose, "explain each ?"},
    {0, "strip-trailing-cr", &ed::Settings::strip_returns, "read CR LF as LF"},
    {'G', "traditional", kLacking},
};

Status run_ed(Process& process, ed::Settings& settings, Operands paths) {
  for (; !paths.empty() && paths[0] == "-"; paths = paths.subspan(1)) settings.scripted = true;
  return ed::Editor(process, settings).run(paths.empty() ? OptionValue() : paths[0]);
}

}  // namespace

extern constexpr Utility kEd =
    utility<run_ed, kEdOptions>("ed", "[FILE]", "edit a file by the commands on stdin", {.compatible = "GNU ed 1.19"});

}  // namespace fuelsh
