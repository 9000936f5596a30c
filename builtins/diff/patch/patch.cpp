#include "builtins/diff/patch/patcher.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct PatchOptions : patch::Settings {
  OptionValue input;
  OptionValue directory;
  bool binary = false;
};

bool parse_patch_count(Process& process, std::string_view text, std::string_view what, patch::Index& count) {
  count = parse_integer(text).value_or(-1);
  if (count < 0) process.fail("**** {} {} is {}", what, text, parse_integer(text) ? "negative" : "not a number");
  return count >= 0;
}
bool set_strip(PatchOptions& options, Process& process, std::string_view text) {
  return parse_patch_count(process, text, "strip count", options.strip);
}
bool set_fuzz(PatchOptions& options, Process& process, std::string_view text) {
  return parse_patch_count(process, text, "fuzz factor", options.fuzz);
}

constexpr Option<PatchOptions> kPatchOptions[] = {
    {'p', "strip", set_strip, "N", "drop N leading components from each file name"},
    {'F', "fuzz", set_fuzz, "N", "overlook at most N lines of context at each end of a hunk"},
    {'l', "ignore-whitespace", &PatchOptions::loose_blanks, "let any run of blanks match any other"},
    {'R', "reverse", &PatchOptions::reverse, "undo the patch"},
    {'N', "forward", &PatchOptions::forward, "skip a patch that seems to be applied already"},
    {'t', "batch", &PatchOptions::batch, "undo a patch that seems to be applied already"},
    {'f', "force", &PatchOptions::force, "never take a patch to be applied already"},
    {'i', "input", &PatchOptions::input, "FILE", "read the patch from FILE"},
    {'o', "output", &PatchOptions::output, "FILE", "write the result to FILE; - is stdout"},
    {'r', "reject-file", &PatchOptions::reject_path, "FILE", "keep failed hunks in FILE; - drops them"},
    {'d', "directory", &PatchOptions::directory, "DIR", "work in DIR"},
    {'E', "remove-empty-files", &PatchOptions::remove_empty, "remove a file that ends up empty"},
    {'b', "backup", &PatchOptions::backup, "keep each original"},
    {0, "backup-if-mismatch", set_to<&PatchOptions::backup_on_mismatch, true>, "keep it after an inexact match"},
    {0, "no-backup-if-mismatch", set_to<&PatchOptions::backup_on_mismatch, false>, "keep it only with -b"},
    {'B', "prefix", &PatchOptions::backup_prefix, "TEXT", "start each backup's path with TEXT"},
    {'z', "suffix", &PatchOptions::backup_suffix, "TEXT", "end it with TEXT rather than .orig"},
    {'s', "silent", &PatchOptions::silent, "speak only of failures"},
    {0, "quiet", &PatchOptions::silent, "the same as -s"},
    {0, "verbose", &PatchOptions::verbose, "tell of every patch and hunk"},
    {0, "dry-run", &PatchOptions::dry_run, "say what would happen, and change nothing"},
    {0, "binary", &PatchOptions::binary, "keep the patch's carriage returns"},
    {'u', "unified", kNoEffect},
    {'c', "context", kNoEffect},
    {'n', "normal", kNoEffect},
    {'g', "get", kNoEffect, "N"},
    {0, "read-only", kNoEffect, "BEHAVIOUR"},
    {'e', "ed", kLacking},
    {'D', "ifdef", kLacking, "NAME"},
    {0, "merge", kLacking, "[STYLE]"},
    {'T', "set-time", kLacking},
    {'Z', "set-utc", kLacking},
    {'V', "version-control", kLacking, "STYLE"},
    {'Y', "basename-prefix", kLacking, "TEXT"},

    {0, "posix", kLacking},
    {0, "follow-symlinks", kLacking},
    {0, "quoting-style", kLacking, "STYLE"},
    {0, "reject-format", kLacking, "FORMAT"},
};

Status run_patch(Process& process, PatchOptions& options, Operands operands) {
  if (operands.size() > 2) return usage_error(process, formatted("{}: extra operand", operands[2]));
  if (!operands.empty()) options.target = operands[0];
  if (options.directory) {
    if (const Errno error = process.files.change_directory(*options.directory); failed(error))
      return process.fail("**** Can't change to directory {} : {}", *options.directory, describe(error));
  }
  const std::string_view path = operands.size() > 1 ? operands[1] : options.input.value_or("-");
  Result<Reader> input = process.open_reader(path);
  if (!input) return process.fail("**** Can't open patch file {} : {}", path, describe(input.error()));
  const Bytes text = input->all();
  patch::Parser parser(text, options.binary);
  patch::Patcher patcher(process, options);
  bool found = text.empty();
  bool complete = true;
  while (std::optional<patch::FilePatch> patch = parser.next(options.target.has_value())) {
    if (options.verbose) patcher.introduce(*patch, !found);
    found = true;
    complete &= patcher.apply(*patch);
    if (process.status() != 0) return process.status();
    if (patch->malformed) break;
  }
  if (!parser.error.empty()) return process.fail("**** {}", parser.error);
  if (!found) return process.fail("**** Only garbage was found in the patch input.");
  if (options.verbose) patcher.say("done\n");
  return complete ? 0 : 1;
}

}  // namespace

extern constexpr Utility kPatch = utility<run_patch, kPatchOptions>(
    "patch", "[FILE [PATCH]]", "apply a diff to files", {.compatible = "GNU patch 2.7.6", .usage_status = 2});

}  // namespace fuelsh
