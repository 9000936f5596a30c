#include "builtins/sed/script.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct SedOptions : sed::Settings {
  sed::Source source;
  bool unreadable_script = false;
  bool has_line_length = false;
};

bool add_expression(SedOptions& options, Process& /*process*/, std::string_view script) {
  options.source.add(script);
  return true;
}

bool add_file(SedOptions& options, Process& process, std::string_view path) {
  Result<Reader> reader = process.open_reader(path);
  if (reader && options.source.parts.empty())
    options.source.starts_in_pipe = reader->stream() != nullptr && !reader->stream()->stat().is_regular();
  if (reader) options.source.add(reader->all(), path);
  else process.warn("couldn't open file {}: {}", path, describe(reader.error()));
  options.unreadable_script |= !reader;
  return true;
}

bool edit_in_place(SedOptions& options, Process& /*process*/, std::string_view suffix) {
  options.in_place = suffix;
  options.separate = true;
  return true;
}

bool set_line_length(SedOptions& options, Process& process, std::string_view text) {
  const int64_t length = parse_integer(text).value_or(-1);
  if (length < 0) process.fail("invalid line length: {}", text);
  options.has_line_length = true;
  options.line_length = static_cast<size_t>(length);
  return length >= 0;
}

constexpr Option<SedOptions> kSedOptions[] = {
    {'n', "quiet", &SedOptions::quiet, "print only what the script asks for"},
    {0, "silent", &SedOptions::quiet, "the same as -n"},
    {'e', "expression", add_expression, "SCRIPT", "add SCRIPT to the commands"},
    {'f', "file", add_file, "FILE", "add the commands in FILE"},
    {'E', "regexp-extended", &SedOptions::extended, "read patterns as extended regular expressions"},
    {'r', "", &SedOptions::extended, "the same as -E"},
    {'i', "in-place", edit_in_place, "[SUFFIX]", "rewrite each file, keeping the old one under SUFFIX"},
    {'l', "line-length", set_line_length, "N", "fold the output of l at N columns"},
    {'s', "separate", &SedOptions::separate, "give each file its own line numbers and last line"},
    {'u', "unbuffered", &SedOptions::unbuffered, "write after each line, and read no further than needed"},
    {'z', "null-data", set_to<&SedOptions::delimiter, '\0'>, "lines end with NUL"},
    {0, "zero-terminated", set_to<&SedOptions::delimiter, '\0'>, "the same as -z"},
    {0, "follow-symlinks", &SedOptions::follow_links, "with -i, rewrite the file that a link names"},
    {0, "posix", &SedOptions::posix, "refuse GNU's commands, addresses and flags"},
    {0, "sandbox", &SedOptions::sandbox, "refuse the commands e, r and w"},
    {'b', "binary", kNoEffect},
    {0, "debug", kLacking},
};

Status run_sed(Process& process, SedOptions& options, Operands operands) {
  if (options.unreadable_script) return sed::kInputOutputError;
  if (options.source.parts.empty()) {
    if (operands.empty()) return usage_error(process, "no script given");
    options.source.add(operands[0]);
    operands = operands.subspan(1);
  }
  options.utf8 = process.utf8();
  options.posixly_correct = options.posix || process.getenv("POSIXLY_CORRECT");
  if (const std::optional<String> columns = options.has_line_length ? std::nullopt : process.getenv("COLS")) {
    if (const int64_t count = parse_integer(*columns).value_or(0); count > 1)
      options.line_length = static_cast<size_t>(count - 1);
  }
  std::optional<sed::Script> script = sed::compile(process, options.source, options);
  if (!script) return process.status();
  if (operands.empty() && options.in_place) {
    process.warn("no input files");
    return sed::kInputOutputError;
  }
  static constexpr std::string_view kStandardInput[] = {"-"};
  return sed::edit(process, *script, options, operands.empty() ? kStandardInput : operands);
}

}  // namespace

extern constexpr Utility kSed =
    utility<run_sed, kSedOptions>("sed", "[SCRIPT] [FILE]...", "edit lines by a script", {.compatible = "GNU sed 4.9"});

}  // namespace fuelsh
