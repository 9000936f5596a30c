// The parser's view of its input: a cursor over the source and any aliases spliced into it.
#pragma once

#include "runtime/base/string_map.h"

namespace fuelsh {

// What a script can change about how later text is parsed, and how deep it may nest.
struct ParseState {
  const StringMap<Value>* aliases = nullptr;
  bool extglob = false;
  bool posix = false;
  int64_t max_nesting = 500;
};

struct SyntaxError {
  String message;
  int line = 0;
  size_t offset = 0;        // in the source
  bool incomplete = false;  // more input could mend it
};

class Scanner {
 public:
  Scanner(std::string_view source, int first_line);

  // NUL at the end of the source, and of an alias until blanks are skipped.
  char peek(size_t ahead = 0) const { return ahead < static_cast<size_t>(end_ - at_) ? at_[ahead] : '\0'; }
  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }
  const char* position() const { return at_; }
  bool at_end() const { return at_ == end_; }
  void advance(size_t count = 1) { at_ += count; }
  void move_to(const char* position) { at_ = position; }
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    at_ += text.size();
    return true;
  }
  // A syntax error if an alias has begun or ended in between, since the text is then in pieces.
  std::string_view since(const char* start) {
    if (std::less()(start, begin_) || std::less()(at_, start)) [[unlikely]]
      fail("syntax error: a word that is only partly in an alias is not supported by fuelsh");
    return {start, static_cast<size_t>(at_ - start)};
  }

  // Skips blanks, line continuations and a comment, and leaves finished aliases.
  void skip_blanks();
  // The next word if it has no quotes or expansions, as reserved words and aliases must not; otherwise empty.
  std::string_view peek_bare_word() const;
  // The next operator or word, for a message.
  std::string_view peek_token() const;

  // Replaces the next word with its alias, if it has one that is not already being expanded.
  bool expand_alias(const StringMap<Value>& aliases);
  bool in_alias() const { return !outer_.empty(); }
  // An alias that ends in a blank has just ended, so the next word may be one too.
  bool take_alias_blank() { return std::exchange(alias_blank_, false); }
  int aliases_expanded() const { return aliases_expanded_; }

  // These speak of the source itself, even inside an alias.
  const char* source_position() const { return in_alias() ? outer_.front().at : at_; }
  size_t offset() const { return static_cast<size_t>(source_position() - source_.data()); }
  int line();
  // Takes one line of a here-document, without its newline. False at the end.
  bool take_line(std::string_view& line);

  [[noreturn]] void fail(std::string_view message, bool incomplete = false);
  [[noreturn]] void fail_unexpected();
  [[noreturn]] void fail_unclosed(char closer);

 private:
  struct Suspended {
    const char* begin;
    const char* at;
    const char* end;
    std::string_view alias;
  };
  void leave_alias();

  std::string_view source_;
  const char* begin_;  // of the source, or of the alias being read
  const char* at_;
  const char* end_;
  Vector<Suspended> outer_;
  const char* counted_to_;
  int line_;
  int aliases_expanded_ = 0;
  bool alias_blank_ = false;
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

// Where the quotes or brackets that `text` starts with are closed, without parsing what they hold; or kNowhere.
size_t find_closer(std::string_view text);

}  // namespace fuelsh
