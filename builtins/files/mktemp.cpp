#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct MktempOptions {
  bool directory = false;
  bool dry_run = false;
  bool quiet = false;
  bool lone_name = false;
  OptionValue suffix;
  OptionValue parent;
};

constexpr Option<MktempOptions> kMktempOptions[] = {
    {'d', "directory", &MktempOptions::directory, "make a directory"},
    {'p', "", &MktempOptions::parent, "DIR", "put it in DIR"},
    {'q', "quiet", &MktempOptions::quiet, "say nothing if it cannot be made"},
    {0, "suffix", &MktempOptions::suffix, "SUFFIX", "add this to the name"},
    {'t', "", &MktempOptions::lone_name, "put it in $TMPDIR, or else -p's DIR, or else /tmp"},
    {0, "tmpdir", &MktempOptions::parent, "[DIR]", "put it in DIR, or else $TMPDIR, or else /tmp"},
    {'u', "dry-run", &MktempOptions::dry_run, "only print a name"},
};

String parent_directory(const Process& process, const MktempOptions& options) {
  const std::string_view given = options.parent.value_or("");
  if (!given.empty() && !options.lone_name) return String(given);
  String variable = process.getenv("TMPDIR").value_or("");
  return !variable.empty() ? variable : String(given.empty() ? "/tmp" : given);
}

// Replaces the letters until the name is a new one.
Errno create_unique(Process& process, const MktempOptions& options, const String& path, std::span<char> letters) {
  constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  constexpr int kAttempts = 1000;
  Errno error = Errno::Exists;
  for (int attempt = 0; attempt < kAttempts && error == Errno::Exists; ++attempt) {
    charge_bytes(letters.size(), price::kHeavy);
    for (char& letter : letters) letter = kAlphabet[process.kernel().random.next() % kAlphabet.size()];
    if (options.dry_run) error = process.files.lstat(path) ? Errno::Exists : Errno::Ok;
    else if (options.directory) error = process.files.make_directory(path, 0700);
    else error = process.open(path, Open::Exclusive, 0600).error();
  }
  return error;
}

Status run_mktemp(Process& process, const MktempOptions& options, Operands operands) {
  if (operands.size() > 1) return usage_error(process, "too many templates");
  const std::string_view pattern = operands.empty() ? "tmp.XXXXXXXXXX" : operands[0];
  if (options.suffix && !pattern.ends_with('X'))
    return process.fail("with --suffix, template {} must end in X", curly(process, pattern));
  const std::string_view stem = pattern.substr(0, pattern.rfind('X') + 1);
  const std::string_view suffix = options.suffix.value_or(pattern.substr(stem.size()));
  const size_t count = stem.size() - (stem.find_last_not_of('X') + 1);
  if (count > 0 && contains(suffix, '/'))
    return process.fail("invalid suffix {}, contains directory separator", curly(process, suffix));
  if (count < 3) return process.fail("too few X's in template {}", curly(process, pattern));
  if (options.lone_name && contains(pattern, '/'))
    return process.fail("invalid template, {}, contains directory separator", curly(process, pattern));
  const bool in_parent = operands.empty() || options.parent || options.lone_name;
  if (in_parent && pattern.starts_with('/'))
    return process.fail("invalid template, {}; with --tmpdir, it may not be absolute", curly(process, pattern));

  String path = join_path(in_parent ? parent_directory(process, options) : "", stem).append(suffix);
  const size_t first = path.size() - suffix.size() - count;
  if (const Errno error = create_unique(process, options, path, {&path[first], count}); failed(error)) {
    if (options.quiet) return 1;
    return process.fail("failed to create {} via template {}: {}", options.directory ? "directory" : "file",
                        curly(process, path.replace(first, count, count, 'X')), describe(error));
  }
  process.out().line(path);
  return 0;
}

}  // namespace

extern constexpr Utility kMktemp = utility<run_mktemp, kMktempOptions>(
    "mktemp", "[TEMPLATE]", "make a file or directory with a new name, and print it");

}  // namespace fuelsh
