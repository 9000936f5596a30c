// The parser's view of its input: a cursor over the source, and over the pieces that stand in for parts of it.
//
// A piece is the text of an alias, or a line whose first token was cut by backslash-newline and has been joined:
//
//     i\<newline>f true; then ...      is read as the piece `if true; then ...`
//
// So a token always lies within one piece, and the parser can look ahead with plain string operations.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/closer.h"
#include "runtime/base/string_map.h"

namespace fuelsh {

// What a script can change about how later text is parsed, and how deep it may nest.
struct ParseState {
  const StringMap<Value>* aliases = nullptr;
  bool extglob = false;
  bool posix = false;
  int64_t max_nesting = 500;
  Vector<String>* alias_candidates = nullptr;  // gets each word that is looked up in `aliases`
  bool for_printing = false;  // a word's source is then as bash keeps it: $(a;b) is $(a; b), and $'\x41' is 'A'
  Vector<String>* locale_strings = nullptr;  // gets the quoted part of each $"..."
  bool dash = false;                         // another grammar altogether (dash_parser.h)
};

// Looking is free, unless the names were made to collide: an alias that a script does not use costs it nothing.
const Value* find_alias(const StringMap<Value>& aliases, std::string_view name);

// What bash does after a syntax error.
enum class AfterError : uint8_t {
  Stop,               // reading this script or string, with status 2
  StopKeepingStatus,  // in [[ ]]
  Exit,               // in $( ), even under eval
  SkipLine,           // in a=( ), with status 1
};

struct SyntaxError {
  String message;
  String evidence;  // a second line, which shows the text at fault
  int line = 0;
  bool incomplete = false;  // more input could mend it
  AfterError after = AfterError::Stop;
};

class Scanner {
 public:
  // How much had been read at some point, whatever pieces it came from.
  using Mark = size_t;

  Scanner(std::string_view source, int first_line, Arena& arena);

  // These stop at the end of a piece, where peek gives NUL, until skip_blanks or read_on leaves it.
  char peek(size_t ahead = 0) const { return ahead < static_cast<size_t>(end_ - at_) ? at_[ahead] : '\0'; }
  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }
  bool at_end() const { return at_ == end_; }
  void advance(size_t count = 1) { at_ += count; }
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    at_ += text.size();
    return true;
  }
  // Whether there is more of a word. The end of an alias ends a word, unless it has `open` quotes or brackets.
  bool read_on(bool open) { return at_ != end_ || leave_pieces(open); }

  Mark mark() const { return run_start_ + static_cast<size_t>(at_ - run_); }
  // The text that has been read, with aliases replaced.
  std::string_view since(Mark start) {
    return start >= run_start_ ? std::string_view(run_ + (start - run_start_), at_) : gather(start);
  }
  // Makes it seem to `since` that `text` was read instead.
  void rewrite(Mark start, std::string_view text);
  // False if the mark is in another piece.
  bool rewind(Mark start);
  // No earlier mark will be used again.
  void forget_marks() { runs_.clear(); }

  // Skips blanks, line continuations and a comment, leaves finished pieces, and joins the next token.
  void skip_blanks() {
    if (at_ != end_ && *at_ == ' ') ++at_;
    if (at_ >= whole_until_ || is_blank(*at_) || *at_ == '#' || *at_ == '\\') skip_to_token();
  }
  // Removes the continuations between here and the next blank, quote or backslash.
  void join_token() {
    if (at_ >= whole_until_) join_if_cut();
  }
  // The next word if it has no quotes or expansions, as reserved words and aliases must not; otherwise empty.
  std::string_view peek_bare_word(size_t most = SIZE_MAX) const;
  // The same, but it may be empty too if the word is longer than any that is reserved.
  std::string_view peek_keyword() const { return peek_bare_word(std::string_view("function").size()); }
  // The next operator or word, for a message.
  std::string_view peek_token() const;

  // Replaces the next word with its alias, if it has one that is not already being expanded.
  bool expand_alias(const ParseState& state);
  bool in_alias() const { return open_aliases_ > 0; }
  // An alias that ends in a blank has just ended, so the next word may be one too.
  bool take_alias_blank() { return std::exchange(alias_blank_, false); }

  // These speak of the source itself, even inside a piece.
  size_t offset() const { return static_cast<size_t>((outer_.empty() ? at_ : outer_.front().at) - source_.data()); }
  int line() { return offset() - counted_to_ <= same_line_for_ ? line_ : line_at(offset()); }
  int line_at(size_t offset);
  // Takes one line of a here-document, without its newline. False at the end.
  bool take_line(std::string_view& line);
  // Gives back the end of the line that was just taken.
  void return_to(const char* position) { at_ = position; }
  // Drops every piece, and what is left of the source's line.
  void skip_line();

  [[noreturn]] static void fail(SyntaxError error);
  [[noreturn]] void fail(std::string_view message, AfterError after = AfterError::Stop);
  [[noreturn]] void fail_unexpected();
  // The same, where the end of the input is taken for a newline.
  [[noreturn]] void fail_near_token(AfterError after = AfterError::Stop);
  // `opened` is the offset of what is not closed.
  [[noreturn]] void fail_unclosed(char closer, size_t opened, AfterError after = AfterError::Stop);
  // The line after the last, where bash says that a file ended.
  int line_of_end() { return line_at(source_.size()) + static_cast<int>(!source_.ends_with('\n')); }

 private:
  struct Suspended {
    const char* begin;
    const char* at;
    const char* end;
    const char* whole_until;
    std::string_view alias;  // whose text is being read instead; empty for a joined line
  };
  void end_run(const char* next);
  void enter_piece(std::string_view text, std::string_view alias);
  void leave_piece();
  bool leave_pieces(bool aliases_too);
  void skip_to_token();
  void join_if_cut();
  std::string_view gather(Mark start);
  std::string_view line_in_hand() const;

  std::string_view source_;
  Arena& arena_;
  const char* begin_;  // of the source, or of the piece being read
  const char* at_;
  const char* end_;
  const char* whole_until_;  // no token before this is cut by a continuation
  Vector<Suspended> outer_;
  int open_aliases_ = 0;
  bool alias_blank_ = false;

  // What has been read is the `runs_`, and then all from `run_` to `at_`.
  Vector<std::string_view> runs_;
  const char* run_;
  Mark run_start_ = 0;

  size_t counted_to_ = 0;
  size_t same_line_for_ = 0;  // so many bytes from there on are known to be no newline
  int line_;
};

constexpr bool is_metacharacter(char c) {
  switch (c) {
    case '\0':
    case ' ':
    case '\t':
    case '\n':
    case ';':
    case '&':
    case '|':
    case '(':
    case ')':
    case '<':
    case '>': return true;
    default: return false;
  }
}

}  // namespace fuelsh
