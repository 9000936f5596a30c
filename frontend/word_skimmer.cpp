#include "frontend/word_skimmer.h"

#include "runtime/base/closer.h"

namespace fuelsh {

constinit const std::array<uint8_t, 256> WordSkimmer::kStops = [] {
  std::array<uint8_t, 256> table{};
  const auto mark = [&](std::string_view characters, unsigned places) {
    for (const char c : characters) table[static_cast<unsigned char>(c)] |= static_cast<uint8_t>(places);
  };
  mark("\n\\\"$`", kWord | kQuotes | kOperand | kSubscript | kArithmetic);
  mark("'", kWord | kOperand | kSubscript | kArithmetic);
  mark(std::string_view(" \t\n;&|()<>\0", 11), kWord | kBetweenWords);
  mark("{", kWord);
  mark("}(", kOperand);
  mark("[] \t", kSubscript);
  mark("();[]", kArithmetic);
  mark(" \t\n\\#", kSpacing);
  mark(std::string_view("0123456789\n;&|()<>\0", 19), kRedirect);
  return table;
}();

[[gnu::always_inline]] inline bool WordSkimmer::double_quotes() {
  for (const char* at = at_ + 1;;) {
    if (end_ - at >= static_cast<ptrdiff_t>(kLaneCount)) {
      const Lanes lanes = lanes_at(at);
      at += first_true((lanes == '"') | (lanes == '$') | (lanes == '\\') | (lanes == '`') | (lanes == '\n'));
    }
    while (!stops(*at, kQuotes)) ++at;
    if (*at == '$' && (kNameChars[static_cast<unsigned char>(at[1])] || at[1] == '\'' || at[1] == '"')) {
      ++at;
      continue;
    }
    at_ = at;
    if (take('"')) return true;
    // A continuation after a blank cuts no token.
    if (*at_ == '\\' && at_[1] == '\n' && is_blank(at_[-1])) ++at_;
    if (*at_ == '$' ? !dollar(true) : *at_ == '\n' ? !pass_newline() : !quoting(true)) return false;
    at = at_;
  }
}

// A quote, a backslash or an expansion.
[[gnu::noinline]] bool WordSkimmer::quoting(bool quoted) {
  switch (*at_) {
    case '$': return dollar(quoted);
    case '"': return double_quotes();
    case '`': return escaped_up_to('`');
    case '\\': return at_[1] != '\n' && (at_ += 2) != end_;
    case '\'': {
      const size_t closer = quoted ? kNowhere : rest().find('\'', 1);
      if (closer != kNowhere) at_ += closer + 1;
      return closer != kNowhere;
    }
    default: return false;
  }
}

bool WordSkimmer::escaped_up_to(char closer) {
  for (++at_; !take(closer);) {
    if ((take('\\') && *at_ == '\n') || ++at_ == end_) return false;
  }
  return true;
}

bool WordSkimmer::rest_of_word(const char* plain, Groups groups) {
  for (int open = 0;; plain = at_, skip_plain(kWord)) {
    const char c = *at_;
    if (c == '"') {
      if (!double_quotes()) return false;
      if (open == 0 && (*at_ == ' ' || *at_ == '\n')) return true;
    } else if (!stops(c, kBetweenWords)) {
      if (!quoting(false)) return false;
    } else if (open > 0) {
      if (c == '\n') return false;
      open += static_cast<int>(c == '(') - static_cast<int>(c == ')');
      ++at_;
    } else if (at_substitution()) {
      ++at_;
      if (!substitution()) return false;
    } else if (c == '(' && groups != Groups::None &&
               (groups == Groups::Regex || (at_ != plain && contains("?*+@!", at_[-1])))) {
      ++open;
      ++at_;
    } else if (groups != Groups::Regex || !take('|')) {
      return true;
    }
  }
}

bool WordSkimmer::dollar(bool quoted) {
  const char next = *++at_;
  if (next == '{') return nested([&] { return parameter(quoted); });
  if (next == '(') return at_[1] == '(' ? nested([&] { return arithmetic(); }) : substitution();
  if (next == '\'') return !quoted && escaped_up_to('\'');
  // The second $ of $$ starts nothing, and the @ of $@( may open a group.
  if (!is_name_char(next) && contains("@*#?$!-", next)) return *++at_ != '(';
  return next != '[';
}

bool WordSkimmer::substitution() {
  ++at_;
  return nested([&] { return substituted_commands(); }) && take(')');
}

bool WordSkimmer::parameter_name(char prefix) {
  if (is_digit(*at_)) {
    while (is_digit(*at_)) ++at_;
    return true;
  }
  if (!is_name_start(*at_)) return take('@') || take('*') || (prefix == 0 && (take('?') || take('$') || take('-')));
  at_ += name_length(rest());
  if (prefix == '!' && (*at_ == '*' || *at_ == '@') && at_[1] == '}') ++at_;
  if (*at_ != '[') return true;
  if ((at_[1] != '@' && at_[1] != '*') || at_[2] != ']') return at_[1] != ']' && subscript();
  at_ += 3;
  return true;
}

bool WordSkimmer::parameter(bool quoted) {
  ++at_;
  const char prefix = take('#') ? '#' : take('!') ? '!' : '\0';
  if (prefix != 0 && take('}')) return true;
  if (!parameter_name(prefix)) return false;
  if (take('}')) return true;
  if (prefix == '#') return false;
  const bool colon = take(':');
  const char c = *at_;
  if (c == '-' || c == '=' || c == '?' || c == '+') return operand(quoted);
  if (colon) return c != '}' && slice_bound() && (!take(':') || slice_bound()) && take('}');
  if (!take('@')) return contains("#%/^,~", c) && operand(false);
  return contains("UuLQEPAKak", *at_) && take(*at_, '}');
}

bool WordSkimmer::operand(bool quoted) {
  for (skip_plain(kOperand); !take('}'); skip_plain(kOperand)) {
    if (take('(') ? at_[-2] == '<' || at_[-2] == '>' : !quoting(quoted)) return false;
  }
  return true;
}

bool WordSkimmer::slice_bound() {
  while (*at_ != '}' && *at_ != ':') {
    if (is_name_char(*at_) || contains(" +-*/%()", *at_)) ++at_;
    else if (*at_ != '$' || !dollar(true)) return false;
  }
  return true;
}

bool WordSkimmer::subscript() {
  const char* const opener = at_;
  const size_t closer = find_closer(rest());
  int open = 0;
  do {
    skip_plain(kSubscript);
    if (take('[')) ++open;
    else if (take(']')) --open;
    else if (!take(' ') && !quoting(false)) return false;
  } while (open > 0);
  return static_cast<size_t>(at_ - opener) == closer + 1;
}

bool WordSkimmer::arithmetic_clause() {
  const char* const start = at_;
  int parentheses = 0;
  int brackets = 0;
  for (skip_plain(kArithmetic); parentheses > 0 || (*at_ != ')' && *at_ != ';'); skip_plain(kArithmetic)) {
    if (take('(')) ++parentheses;
    else if (take(')')) --parentheses;
    else if (take('[')) ++brackets;
    else if (brackets > 0 && take(']')) --brackets;
    else if (*at_ == '\n' ? !pass_newline() : !quoting(true)) return false;
  }
  // The parser reads a subscript that has these in another way.
  const std::string_view text(start, static_cast<size_t>(at_ - start));
  return brackets == 0 && !contains(text, '\'') && !contains(text, '\\');
}

bool WordSkimmer::arithmetic() {
  const char* const inner = ++at_;
  const size_t closer = find_closer(rest());
  ++at_;
  return arithmetic_clause() && static_cast<size_t>(at_ - inner) == closer && take(')', ')');
}

}  // namespace fuelsh
