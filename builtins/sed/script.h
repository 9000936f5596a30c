// A sed script, compiled to a flat list of commands.
#pragma once

#include <optional>

#include "runtime/process/process.h"
#include "runtime/regex/regex.h"

namespace fuelsh::sed {

inline constexpr Status kUnreadableInput = 2;
inline constexpr Status kInputOutputError = 4;

struct Address {
  enum class Kind : uint8_t {
    None,
    Line,      // N
    Stride,    // N~STEP
    Last,      // $
    Pattern,   // /REGEX/
    Plus,      // ,+N
    Multiple,  // ,~N
  };
  Kind kind = Kind::None;
  uint64_t number = 0;
  uint64_t step = 0;
  Ref<Regex> regex;  // null for //, the last one used
};

enum class Case : uint8_t { Keep, Upper, Lower };

// A part of a replacement: text, then a group.
struct Piece {
  Case whole = Case::Keep;  // \U \L
  Case first = Case::Keep;  // \u \l
  int group = -1;
  String text;
};

struct Substitution {
  Ref<Regex> regex;  // null for //
  Vector<Piece> pieces;
  uint64_t occurrence = 1;
  size_t spans = 1;  // how many the replacement needs, with the whole match
  bool global = false;
  bool print = false;
  bool print_command = false;  // p came before e
  bool execute = false;
  bool changes_case = false;
};

struct Transliteration {
  String bytes;                                 // a table of 256, when no character is longer than a byte
  Vector<std::pair<char32_t, char32_t>> pairs;  // otherwise these, sorted
};

struct Command {
  enum class Range : uint8_t { Waiting, Open, Closed };

  char name = 0;
  bool negated = false;
  Range range = Range::Waiting;
  Address from;
  Address to;
  uint64_t range_end = 0;  // the last line of an open range that ends by number
  size_t operand = 0;      // a place to jump to, an index into the script's tables, or a number
  size_t file = kNowhere;  // an index into `outputs`, or for R into `inputs`
  String text;
};

struct Script {
  Vector<Command> commands;
  Vector<Substitution> substitutions;
  Vector<Transliteration> transliterations;
  Vector<String> outputs;
  Vector<String> inputs;
  bool quiet = false;  // it starts with #n
};

// The text of every -e and -f, joined by newlines.
struct Source {
  struct Part {
    size_t start;
    std::string_view path;  // empty for -e
  };
  String text;
  Vector<Part> parts;
  bool starts_in_pipe = false;  // where #n is an ordinary comment

  void add(std::string_view script, std::string_view path = {}) {
    if (!parts.empty()) text += '\n';
    parts.push_back({text.size(), path});
    text += script;
  }
};

struct Settings {
  bool quiet = false;
  bool extended = false;
  bool separate = false;
  bool unbuffered = false;
  bool posix = false;            // GNU's commands, addresses and flags are refused
  bool posixly_correct = false;  // where the two disagree, POSIX wins. --posix implies it, and the command v ends it
  bool sandbox = false;
  bool follow_links = false;
  bool utf8 = false;
  char delimiter = '\n';
  size_t line_length = 70;
  std::optional<std::string_view> in_place;  // the backup's suffix
};

// Reports what is wrong, and then gives nothing.
std::optional<Script> compile(Process& process, const Source& source, Settings& settings);

Status edit(Process& process, Script& script, const Settings& settings, Operands paths);

}  // namespace fuelsh::sed
