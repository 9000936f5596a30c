// There is no terminfo: tput knows the common capabilities of a few families of terminal (L-SYS-003).
#include <algorithm>

#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

constexpr Status kAbsentCapability = 1;
constexpr Status kUnknownTerminal = 3;
constexpr Status kUnknownCapability = 4;

struct TputOptions {
  OptionValue terminal;
  bool from_input = false;
  bool keep_scrollback = false;
};

constexpr Option<TputOptions> kTputOptions[] = {
    {'T', "", &TputOptions::terminal, "TYPE", "use TYPE rather than TERM"},
    {'S', "", &TputOptions::from_input, "read the capabilities from stdin"},
    {'x', "", &TputOptions::keep_scrollback, "with clear, keep the lines that have scrolled away"},
};

// Each family is one letter of Capability::families.
constexpr std::pair<std::string_view, char> kTerminalFamilies[] = {
    {"xterm", 'x'}, {"screen", 's'}, {"tmux", 't'}, {"linux", 'l'}, {"vt100", 'v'}, {"dumb", 'd'}, {"unknown", 'd'}};

// In `text`, % stands for the next parameter, and + for one more than that. The first row that fits counts.
struct Capability {
  std::string_view name;
  std::string_view text;
  std::string_view families = "xstlv";
};

constexpr Capability kCapabilities[] = {
    {"bel", "\a", "xstlvd"},
    {"blink", "\033[5m"},
    {"bold", "\033[1m"},
    {"civis", "\033[?25l", "xst"},
    {"civis", "\033[?25l\033[?1c", "l"},
    {"clear", "\033[H\033[2J", "x"},
    {"clear", "\033[H\033[J"},
    {"cnorm", "\033[?12l\033[?25h", "x"},
    {"cnorm", "\033[34h\033[?25h", "st"},
    {"cnorm", "\033[?25h\033[?0c", "l"},
    {"cr", "\r", "xstlvd"},
    {"csr", "\033[+;+r"},
    {"cub", "\033[%D"},
    {"cub1", "\b"},
    {"cud", "\033[%B"},
    {"cud1", "\n", "xstlvd"},
    {"cuf", "\033[%C"},
    {"cuf1", "\033[C"},
    {"cup", "\033[+;+H"},
    {"cuu", "\033[%A"},
    {"cuu1", "\033M", "st"},
    {"cuu1", "\033[A"},
    {"dim", "\033[2m", "xstl"},
    {"dl", "\033[%M", "xstl"},
    {"dl1", "\033[M", "xstl"},
    {"ech", "\033[%X", "xl"},
    {"ed", "\033[J"},
    {"el", "\033[K"},
    {"el1", "\033[1K"},
    {"home", "\033[H"},
    {"hpa", "\033[+G", "xstl"},
    {"ht", "\t"},
    {"il", "\033[%L", "xstl"},
    {"il1", "\033[L", "xstl"},
    {"ind", "\n", "xstlvd"},
    {"invis", "\033[8m", "xt"},
    {"op", "\033[39;49m", "xstl"},
    {"rc", "\0338"},
    {"rev", "\033[7m"},
    {"ri", "\033M"},
    {"ritm", "\033[23m", "xt"},
    {"rmam", "\033[?7l", "xlv"},
    {"rmcup", "\033[?1049l\033[23;0;0t", "x"},
    {"rmcup", "\033[?1049l", "st"},
    {"rmkx", "\033[?1l\033>", "xstv"},
    {"rmso", "\033[23m", "s"},
    {"rmso", "\033[m", "v"},
    {"rmso", "\033[27m"},
    {"rmul", "\033[m", "v"},
    {"rmul", "\033[24m"},
    {"sc", "\0337"},
    {"setab", "\033[4%m", "xstl"},
    {"setaf", "\033[3%m", "xstl"},
    {"sgr0", "\033(B\033[m", "x"},
    {"sgr0", "\033[m\017"},
    {"sitm", "\033[3m", "xt"},
    {"smam", "\033[?7h", "xlv"},
    {"smcup", "\033[?1049h\033[22;0;0t", "x"},
    {"smcup", "\033[?1049h", "st"},
    {"smkx", "\033[?1h\033=", "xstv"},
    {"smso", "\033[3m", "s"},
    {"smso", "\033[7m"},
    {"smul", "\033[4m"},
    {"vpa", "\033[+d", "xstl"},
};

class TerminalCodes {
 public:
  TerminalCodes(Process& process, const TputOptions& options, char family, bool many_colors)
      : process_(process), options_(options), family_(family), many_colors_(many_colors) {}

  // Each capability is followed by its parameters.
  Status put_all(Operands words) {
    while (!words.empty()) {
      charge(price::kUtility);
      const std::string_view name = words[0];
      words = words.subspan(1);
      if (const std::optional<int64_t> value = number(name)) process_.out().line(Decimal(*value));
      else if (const Status status = put_text(name, words); status != 0) return status;
    }
    return 0;
  }

 private:
  std::optional<int64_t> number(std::string_view name) const {
    if (name == "colors") return contains("vd", family_) ? -1 : many_colors_ ? 256 : 8;
    if (name != "cols" && name != "lines") return std::nullopt;
    const String size = options_.terminal ? "" : process_.getenv(name == "cols" ? "COLUMNS" : "LINES").value_or("");
    const int64_t given = parse_integer(size).value_or(0);
    return given > 0 ? given : name == "cols" ? 80 : 24;
  }

  Status put_text(std::string_view name, Operands& words) {
    const auto* row = std::ranges::find_if(
        kCapabilities, [&](const Capability& each) { return each.name == name && contains(each.families, family_); });
    if (row == std::end(kCapabilities)) {
      if (std::ranges::count(kCapabilities, name, &Capability::name) > 0)
        return name == "clear" ? process_.failure_status : kAbsentCapability;
      process_.kernel().note_unsupported("tput", name);
      process_.warn("unknown terminfo capability '{}'", name);
      return kUnknownCapability;
    }
    const auto next = [&] {
      return words.empty() ? 0 : parse_integer(std::exchange(words, words.subspan(1))[0]).value_or(0) % INT32_MAX;
    };
    Writer& out = process_.out();
    if (many_colors_ && name.starts_with("seta")) {
      const int64_t color = next();
      const int ground = name == "setaf" ? 3 : 4;
      if (color < 16) out.print("\033[{}{}m", color < 8 ? ground : ground + 6, color < 8 ? color : color - 8);
      else out.print("\033[{}8;5;{}m", ground, color);
      return 0;
    }
    for (const char c : row->text) {
      if (contains("%+", c)) out.write(Decimal(next() + (c == '+' ? 1 : 0)));
      else out.put(c);
    }
    if (name == "clear" && !options_.keep_scrollback && contains("xtl", family_)) out.write("\033[3J");
    return 0;
  }

  Process& process_;
  const TputOptions& options_;
  char family_;
  bool many_colors_;
};

Status run_tput(Process& process, const TputOptions& options, Operands words) {
  const String terminal = options.terminal ? String(*options.terminal) : process.getenv("TERM").value_or("");
  if (terminal.empty()) return process.fail("No value for $TERM and no -T specified");
  const bool many_colors = terminal.ends_with("-256color");
  const std::string_view base = std::string_view(terminal).substr(0, many_colors ? terminal.rfind('-') : kNowhere);
  const auto* family = std::ranges::find_if(kTerminalFamilies, [&](const auto& each) { return each.first == base; });
  if (family == std::end(kTerminalFamilies)) {
    process.kernel().note_unsupported("tput", "-T " + terminal);
    process.warn("unknown terminal \"{}\"", terminal);
    return kUnknownTerminal;
  }
  TerminalCodes codes(process, options, family->second, many_colors && contains("xst", family->second));
  if (!options.from_input) return words.empty() ? usage_error(process, "missing capability") : codes.put_all(words);
  Status failures = 0;
  for (std::string_view line; process.in().line(line);) {
    Vector<std::string_view> parts;
    for (; !(line = trim_space(line)).empty(); line.remove_prefix(parts.back().size())) {
      charge(price::kItem);
      parts.push_back(line.substr(0, line.find_first_of(" \t")));
    }
    const Status status = codes.put_all(parts);
    if (status == kUnknownCapability) return status;
    if (status != 0) failures = std::min(failures + 1, 255 - kUnknownCapability);
  }
  return failures == 0 ? 0 : kUnknownCapability + failures;
}

}  // namespace

extern constexpr Utility kTput = utility<run_tput, kTputOptions>("tput", "CAPABILITY [PARAMETER]...",
                                                                 "write a terminal's control codes, or its size",
                                                                 {.compatible = "ncurses 6.4", .usage_status = 2});

}  // namespace fuelsh
