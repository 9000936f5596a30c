#include "builtins/files/ls/palette.h"

#include <algorithm>
#include <ranges>

#include "builtins/support/wording.h"

namespace fuelsh::ls {
namespace {

size_t paint_index(std::string_view key) {
  return static_cast<size_t>(std::ranges::find(kPaints, key, &Paint::key) - std::begin(kPaints));
}

char take_color_escape(std::string_view& text) {
  constexpr std::string_view kLetters = "abefnrtv?_";
  const char first = std::exchange(text, text.substr(1))[0];
  const int base = to_lower(first) == 'x' ? 16 : first >= '0' && first <= '7' ? 8 : 0;
  if (base == 0) return contains(kLetters, first) ? "\a\b\033\f\n\r\t\v\177 "[kLetters.find(first)] : first;
  int code = base == 8 ? first - '0' : 0;
  for (; !text.empty() && hex_value(text[0]) >= 0 && hex_value(text[0]) < base; text.remove_prefix(1))
    code = (code * base + hex_value(text[0])) & 0xFF;
  return static_cast<char>(code);
}

// Reads up to one of `ends`, with escapes such as \e and ^[.
std::optional<String> take_color_text(std::string_view& text, std::string_view ends) {
  String decoded;
  while (!text.empty() && !contains(ends, text[0])) {
    const char c = std::exchange(text, text.substr(1))[0];
    if (contains("\\^", c) && (text.empty() || (c == '^' && (text[0] < '?' || text[0] > '~')))) return std::nullopt;
    if (c == '^') {
      decoded += text[0] == '?' ? '\177' : static_cast<char>(text[0] & 037);
      text.remove_prefix(1);
    } else {
      decoded += c == '\\' ? take_color_escape(text) : c;
    }
  }
  return decoded;
}

}  // namespace

bool terminal_has_colors(const Process& process) {
  const String terminal = process.getenv("TERM").value_or("");
  const auto starts = [&](std::string_view family) { return terminal.starts_with(family); };
  return !process.getenv("COLORTERM").value_or("").empty() || terminal.find("color") != kNowhere ||
         std::ranges::any_of(std::array{"ansi", "cygwin", "konsole", "linux", "putty", "rxvt", "screen", "st", "tmux",
                                        "vt100", "xterm", "alacritty", "foot", "gnome", "Eterm"},
                             starts);
}

std::optional<Palette> Palette::of_environment(Process& process) {
  const String text = process.getenv("LS_COLORS").value_or("");
  if (text.empty() && !terminal_has_colors(process)) return std::nullopt;
  Palette palette;
  for (size_t index = 0; index < std::size(kPaints); ++index) {
    if (kPaints[index].usual != nullptr) palette.values_[index] = kPaints[index].usual;
  }
  if (palette.parse(process, text)) return palette;
  process.warn("unparsable value for LS_COLORS environment variable");
  return std::nullopt;
}

bool Palette::parse(Process& process, std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  for (;;) {
    while (text.starts_with(':')) text.remove_prefix(1);
    if (text.empty()) return true;
    const std::optional<String> key = take_color_text(text, ":=");
    if (!key || !std::exchange(text, text.substr(text.empty() ? 0 : 1)).starts_with('=')) return false;
    std::optional<String> value = take_color_text(text, ":");
    if (!value) return false;
    charge(price::kAllocation);
    if (key->starts_with('*')) {
      suffixes_.emplace_back(key->substr(1), std::move(*value));
    } else if (paint_index(*key) < std::size(kPaints)) {
      values_[paint_index(*key)] = std::move(value);
    } else {
      if (key->size() == 2) process.warn("unrecognized prefix: {}", in_locale_quotes(process, *key));
      return false;
    }
  }
}

Palette::Color Palette::find(std::string_view key) const {
  const std::optional<String>& value = values_[paint_index(key)];
  return value ? &*value : nullptr;
}

bool Palette::shows(std::string_view key) const {
  const Color color = find(key);
  return color != nullptr && !color->empty() && *color != "0" && *color != "00";
}

bool Palette::looks_through_links(bool shows_targets) const {
  return shows("or") || (shows("ex") && *find("ln") == "target") || (shows("mi") && shows_targets);
}

Palette::Color Palette::of_file(std::string_view name, const Stat& stat, const Result<Stat>& target) const {
  charge(price::kUtility + std::ssize(suffixes_) * price::kStep);
  const auto has = [&](uint32_t bits, std::string_view key) { return (stat.mode & bits) == bits && shows(key); };
  switch (stat.type) {
    case FileType::Directory:
      return find(has(01002, "tw") ? "tw" : has(2, "ow") ? "ow" : has(01000, "st") ? "st" : "di");
    case FileType::Fifo: return find("pi");
    case FileType::Device: return find("cd");
    case FileType::Symlink:
      if (*find("ln") == "target") return target ? of_file(name, *target, Errno::NotFound) : find("or");
      return find(!target && shows("or") ? "or" : "ln");
    case FileType::Regular: break;
  }
  if (has(04000, "su")) return find("su");
  if (has(02000, "sg")) return find("sg");
  if (stat.is_program() && shows("ex")) return find("ex");
  if (stat.links > 1 && shows("mh")) return find("mh");
  for (const auto& [suffix, color] : std::views::reverse(suffixes_)) {
    if (suffix.size() > name.size()) continue;
    owe_bytes(suffix.size(), price::kByteLoop);
    if (std::ranges::equal(name.substr(name.size() - suffix.size()), suffix, {}, to_lower, to_lower)) return &color;
  }
  return find("fi");
}

Palette::Color Palette::of_target(std::string_view name, const Result<Stat>& target) const {
  return target ? of_file(name, *target, Errno::NotFound) : find(shows("mi") ? "mi" : "or");
}

String Palette::sequence(std::string_view color) const {
  String text = formatted("{}{}{}", *find("lc"), color, *find("rc"));
  charge_bytes(text.size(), price::kScan);
  return text;
}

String Palette::reset() const { return find("ec") != nullptr ? *find("ec") : sequence(*find("rs")); }

// Whatever colour the terminal was left in is ended before the first of ours.
String Palette::first_reset() { return std::exchange(used_, true) ? String() : reset(); }

String Palette::begin_entry() { return shows("no") ? first_reset() + sequence(*find("no")) : String(); }

String Palette::paint(Color color, std::string_view name, bool wraps) {
  if (color == nullptr && !shows("no")) return String(name);
  String text = first_reset();
  if (color != nullptr) text.append(shows("no") ? sequence("") : "").append(sequence(*color));
  return text.append(name).append(reset()).append(wraps ? *find("cl") : "");
}

String Palette::finish() { return used_ && sequence("") != "\033[m" ? sequence("") : String(); }

}  // namespace fuelsh::ls
