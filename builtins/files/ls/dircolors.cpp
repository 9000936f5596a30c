#include <algorithm>

#include "builtins/files/ls/palette.h"
#include "builtins/support/wording.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

enum class ShellFamily : uint8_t { Unknown, Bourne, C };

struct DircolorsOptions {
  ShellFamily shell = ShellFamily::Unknown;
  bool database = false;
  bool samples = false;
};

constexpr Option<DircolorsOptions> kDircolorsOptions[] = {
    {'b', "sh", set_to<&DircolorsOptions::shell, ShellFamily::Bourne>, "write commands for a Bourne shell"},
    {0, "bourne-shell", set_to<&DircolorsOptions::shell, ShellFamily::Bourne>, "the same"},
    {'c', "csh", set_to<&DircolorsOptions::shell, ShellFamily::C>, "write commands for a C shell"},
    {0, "c-shell", set_to<&DircolorsOptions::shell, ShellFamily::C>, "the same"},
    {'p', "print-database", &DircolorsOptions::database, "write the settings that apply without a FILE"},
    {0, "print-ls-colors", &DircolorsOptions::samples, "show each setting in its colour"},
};

// The types of file only: no suffix has a colour (L-LS-001).
constexpr std::string_view kUsualColors =
    "RESET 0\nDIR 01;34\nLINK 01;36\nMULTIHARDLINK 00\nFIFO 40;33\nSOCK 01;35\nDOOR 01;35\nBLK 40;33;01\nCHR 40;33;01\n"
    "ORPHAN 40;31;01\nMISSING 00\nSETUID 37;41\nSETGID 30;43\nCAPABILITY 00\nSTICKY_OTHER_WRITABLE 30;42\n"
    "OTHER_WRITABLE 34;42\nSTICKY 37;44\nEXEC 01;32\n";

std::string_view key_of_keyword(std::string_view keyword) {
  constexpr ls::Paint kSynonyms[] = {{"no", "NORM"}, {"ln", "LNK"},  {"ln", "SYMLINK"}, {"pi", "PIPE"}, {"bd", "BLOCK"},
                                     {"cd", "CHAR"}, {"lc", "LEFT"}, {"rc", "RIGHT"},   {"ec", "END"},  {"su", "SUID"},
                                     {"sg", "SGID"}, {"ow", "OWR"},  {"tw", "OWT"}};
  for (const auto paints : {std::span<const ls::Paint>(ls::kPaints), std::span<const ls::Paint>(kSynonyms)}) {
    const auto found = std::ranges::find(paints, keyword, &ls::Paint::keyword);
    if (found != paints.end()) return found->key;
  }
  return {};
}

// Turns the lines of a settings file into the value of LS_COLORS.
class ColorSettings {
 public:
  ColorSettings(Process& process, bool samples) : process_(process), samples_(samples) {}

  void read(Reader& input, std::string_view path) {
    int64_t number = 0;
    for (std::string_view line; input.line(line);) {
      ++number;
      charge(price::kFileOperation + current_meter->fuel_for(line.size(), price::kHeavy));
      line = trim_space(line);
      if (line.empty() || line[0] == '#') continue;
      const std::string_view keyword = line.substr(0, line.find_first_of(" \t\v\f\r"));
      const std::string_view value =
          trim_space(line.substr(keyword.size(), line.find('#', keyword.size()) - keyword.size()));
      if (value.empty()) process_.fail("{}:{}: invalid line;  missing second token", path, number);
      else if (!apply(keyword, value) && section_ != Section::Global)
        process_.fail("{}:{}: unrecognized keyword {}", path, number, keyword);
    }
  }

  String text;

 private:
  // A run of TERM lines starts a section, which counts if any of them matches.
  enum class Section : uint8_t { Global, Skipped, Matching, Chosen };

  bool apply(std::string_view keyword, std::string_view value) {
    String word(keyword);
    std::ranges::transform(word, word.begin(), to_upper);
    if (word == "TERM" || word == "COLORTERM") {
      const String actual = process_.getenv(word).value_or("");
      const bool matches = Pattern(value, {}).matches(actual.empty() && word == "TERM" ? "none" : actual);
      if (section_ != Section::Matching) section_ = matches ? Section::Matching : Section::Skipped;
      return true;
    }
    if (section_ == Section::Matching) section_ = Section::Chosen;
    if (section_ == Section::Skipped || word == "OPTIONS" || word == "COLOR" || word == "EIGHTBIT") return true;
    const String key =
        keyword[0] == '.' ? formatted("*{}", keyword) : String(keyword[0] == '*' ? keyword : key_of_keyword(word));
    if (key.empty()) return false;
    if (samples_) append_format(text, "\033[{1}m{0}\t{1}\033[0m\n", key, value);
    else append_format(text, "{}={}:", protect(key), protect(value));
    return true;
  }

  // From both the shell's quotes and LS_COLORS' own separators.
  static String protect(std::string_view part) {
    String result;
    bool escaped = false;
    for (const char c : part) {
      result += c == '\'' ? "'\\'" : contains(":=", c) && !escaped ? "\\" : "";
      result += c;
      escaped = contains("\\^", c) && !escaped;
    }
    return result;
  }

  Process& process_;
  bool samples_;
  Section section_ = Section::Global;
};

Status run_dircolors(Process& process, DircolorsOptions& options, Operands paths) {
  if (int{options.shell != ShellFamily::Unknown} + int{options.database} + int{options.samples} > 1)
    return usage_error(process, "the options to select an output are mutually exclusive");
  if (const size_t most = options.database ? 0 : 1; paths.size() > most) return extra_operand(process, paths[most]);
  if (options.database) {
    process.out().write(kUsualColors);
    return 0;
  }
  if (options.shell == ShellFamily::Unknown && !options.samples) {
    const String shell = process.getenv("SHELL").value_or("");
    if (shell.empty()) return process.fail("no SHELL environment variable, and no shell type option given");
    options.shell = base_name(shell) == "csh" || base_name(shell) == "tcsh" ? ShellFamily::C : ShellFamily::Bourne;
  }
  ColorSettings settings(process, options.samples);
  if (paths.empty()) {
    Reader usual(stream_of(Bytes::borrow(ls::terminal_has_colors(process) ? kUsualColors : "")));
    settings.read(usual, "");
  } else {
    for_each_input(process, paths, [&](Reader& input, std::string_view path) { settings.read(input, path); });
  }
  if (process.status() != 0) return process.status();
  if (options.samples) process.out().write(settings.text);
  else if (options.shell == ShellFamily::C) process.out().print("setenv LS_COLORS '{}'\n", settings.text);
  else process.out().print("LS_COLORS='{}';\nexport LS_COLORS\n", settings.text);
  return 0;
}

}  // namespace

extern constexpr Utility kDircolors =
    utility<run_dircolors, kDircolorsOptions>("dircolors", "[FILE]", "write the commands that set LS_COLORS");

}  // namespace fuelsh
