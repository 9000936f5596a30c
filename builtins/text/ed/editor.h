// The editor's state. A step that fails sets `error_` and gives false, and ed then prints "?".
#pragma once

#include "builtins/support/utility.h"
#include "builtins/text/ed/buffer.h"
#include "runtime/regex/regex.h"

namespace fuelsh::ed {

struct Settings {
  OptionValue prompt;
  bool extended = false;
  bool loose = false;
  bool quiet = false;
  bool restricted = false;
  bool scripted = false;
  bool strip_returns = false;
  bool verbose = false;
};

class Editor {
 public:
  Editor(Process& process, const Settings& settings)
      : process_(process),
        out_(process.out()),
        settings_(settings),
        prompts_(settings.prompt.has_value()),
        explains_(settings.verbose) {}

  Status run(OptionValue path);

 private:
  // What the letters p, n and l after a command ask for.
  struct Printing {
    bool wanted = false;
    bool numbered = false;
    bool listed = false;

    // False if it is none of those letters, or a repeated one.
    bool add(char letter);
  };
  struct Substitution {
    Ref<Regex> regex;
    String replacement;
    int64_t nth = 1;
    bool all = false;
    Printing printing;
  };

  bool fail(std::string_view message) {
    error_ = message;
    return false;
  }
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // parsing.cpp
  bool next_line();
  void skip_blanks();
  bool take_number(int64_t& number);
  bool take_delimited(char delimiter, String& pattern);
  bool use_pattern(std::string_view pattern, bool ignore_case);
  bool take_pattern(char delimiter);
  bool search(bool forward, Address& address);
  bool take_address(std::optional<Address>& address);
  bool take_addresses();
  bool take_destination(Address& address);
  bool take_suffix();
  bool take_path(String& path);
  bool check_range(Address first, Address last);
  bool without_address() { return address_count_ == 0 || fail("Unexpected address"); }

  // commands.cpp
  bool command();
  bool dispatch(char letter);
  void print(Address first, Address last, Printing printing);
  void list(std::string_view text, size_t column);
  void begin_change();
  void replace(Address after, Address count, Vector<Line> lines);
  Vector<Line> read_text();
  bool insert(char letter);
  bool remove(bool takes_text);
  bool join();
  bool transfer(bool moves);
  bool undo();
  bool scroll();
  bool global(bool wanted);

  // substitute.cpp
  bool take_replacement(char delimiter, String& replacement);
  bool take_substitution();
  bool take_repetition();
  bool substitute_in(std::string_view line, std::optional<String>& result);
  bool substitute();

  // files.cpp
  bool may_discard();
  bool expand_command(String& command);
  bool report(std::string_view path, Errno error, std::string_view message);
  bool read_file(std::string_view path, Address after);
  bool edit(bool checks);
  bool read();
  bool write(bool appends);
  bool name_file();
  bool shell();

  Process& process_;
  Writer& out_;
  const Settings& settings_;
  LineBuffer lines_;
  Address current_ = 0;
  bool modified_ = false;
  bool warned_ = false;  // of unsaved changes, by the last command
  bool warns_ = false;   // by this one
  bool finished_ = false;
  bool prompts_;
  bool explains_;
  String error_;
  String path_;
  String last_command_;
  uint64_t marks_[26] = {};
  Vector<Line> cut_;
  int64_t window_ = 22;
  Ref<Regex> regex_;
  std::optional<Substitution> substitution_;
  Address current_before_change_ = 0;
  bool modified_before_change_ = false;

  // The command that is being read.
  String line_;
  int64_t line_number_ = 0;
  std::string_view rest_;
  std::optional<std::span<const String>> script_;  // what is left of a `g` command's list
  int address_count_ = 0;
  Address first_ = 0;
  Address last_ = 0;
  Printing printing_;
};

}  // namespace fuelsh::ed
