// The colours of `ls --color`: the defaults, and what LS_COLORS makes of them.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh::ls {

// Each kind of file, and each part of an escape sequence, that can be given a value.
struct Paint {
  std::string_view key;      // in LS_COLORS
  std::string_view keyword;  // in a file for dircolors
  const char* usual = nullptr;
};

inline constexpr Paint kPaints[] = {
    {"lc", "LEFTCODE", "\033["},
    {"rc", "RIGHTCODE", "m"},
    {"ec", "ENDCODE"},
    {"rs", "RESET", "0"},
    {"no", "NORMAL"},
    {"fi", "FILE"},
    {"di", "DIR", "01;34"},
    {"ln", "LINK", "01;36"},
    {"pi", "FIFO", "33"},
    {"so", "SOCK", "01;35"},
    {"bd", "BLK", "01;33"},
    {"cd", "CHR", "01;33"},
    {"mi", "MISSING"},
    {"or", "ORPHAN"},
    {"ex", "EXEC", "01;32"},
    {"do", "DOOR", "01;35"},
    {"su", "SETUID", "37;41"},
    {"sg", "SETGID", "30;43"},
    {"st", "STICKY", "37;44"},
    {"ow", "OTHER_WRITABLE", "34;42"},
    {"tw", "STICKY_OTHER_WRITABLE", "30;42"},
    {"ca", "CAPABILITY"},
    {"mh", "MULTIHARDLINK"},
    {"cl", "CLRTOEOL", "\033[K"},
};

bool terminal_has_colors(const Process& process);

class Palette {
 public:
  using Color = const String*;  // null for none

  // Nothing if the terminal shows no colours, or after a warning that LS_COLORS is malformed.
  static std::optional<Palette> of_environment(Process& process);

  // Whether any colour depends on where a link leads.
  bool looks_through_links(bool shows_targets) const;
  Color of_file(std::string_view name, const Stat& stat, const Result<Stat>& target) const;
  Color of_target(std::string_view name, const Result<Stat>& target) const;

  // What starts the text of an entry.
  String begin_entry();
  // `wraps` if the name runs past the end of a line.
  String paint(Color color, std::string_view name, bool wraps);
  // What ends the listing.
  String finish();

 private:
  bool parse(Process& process, std::string_view text);
  Color find(std::string_view key) const;
  bool shows(std::string_view key) const;
  String sequence(std::string_view color) const;
  String reset() const;
  String first_reset();

  std::optional<String> values_[std::size(kPaints)];
  Vector<std::pair<String, String>> suffixes_;
  bool used_ = false;
};

}  // namespace fuelsh::ls
