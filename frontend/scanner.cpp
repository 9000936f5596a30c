#include "frontend/scanner.h"

#include <algorithm>

#include "runtime/base/format.h"

namespace fuelsh {

Scanner::Scanner(std::string_view source, int first_line)
    : source_(source),
      begin_(source.data()),
      at_(begin_),
      end_(at_ + source.size()),
      counted_to_(at_),
      line_(first_line) {}

void Scanner::leave_alias() {
  alias_blank_ = alias_blank_ || is_blank(end_[-1]);
  begin_ = outer_.back().begin;
  at_ = outer_.back().at;
  end_ = outer_.back().end;
  outer_.pop_back();
}

void Scanner::skip_blanks() {
  for (bool comment = false;;) {
    if (at_ == end_) {
      if (!in_alias()) return;
      leave_alias();
    } else if (comment || *at_ == '#') {
      at_ = std::find(at_, end_, '\n');
      if (at_ != end_) return;
      comment = true;
    } else if (is_blank(*at_)) {
      ++at_;
    } else if (*at_ != '\\' || !take("\\\n")) {
      return;
    }
  }
}

std::string_view Scanner::peek_bare_word() const {
  const char* stop = at_;
  for (; stop != end_ && !is_metacharacter(*stop); ++stop) {
    if (*stop == '\\' && stop + 1 != end_ && stop[1] == '\n' && (stop + 2 == end_ || is_metacharacter(stop[2]))) break;
    if (*stop == '\'' || *stop == '"' || *stop == '\\' || *stop == '$' || *stop == '`') return {};
  }
  return {at_, static_cast<size_t>(stop - at_)};
}

std::string_view Scanner::peek_token() const {
  if (at_end() || peek() == '\n') return "newline";
  for (const std::string_view token :
       {";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>"}) {
    if (rest().starts_with(token)) return token;
  }
  const char* stop = is_metacharacter(*at_) ? at_ + 1 : std::find_if(at_, end_, is_metacharacter);
  return {at_, static_cast<size_t>(stop - at_)};
}

bool Scanner::expand_alias(const StringMap<Value>& aliases) {
  const std::string_view name = peek_bare_word();
  const Value* replacement = name.empty() ? nullptr : aliases.find(name);
  if (replacement == nullptr) return false;
  const std::string_view text = replacement->view();
  charge(price::kItem * static_cast<int64_t>(outer_.size() + 1));
  if (std::ranges::find(outer_, name, &Suspended::alias) != outer_.end()) return false;
  charge_bytes(text.size(), price::kCompile);
  at_ += name.size();
  ++aliases_expanded_;
  if (text.empty()) return true;
  outer_.push_back({begin_, at_, end_, name});
  begin_ = at_ = text.data();
  end_ = at_ + text.size();
  return true;
}

int Scanner::line() {
  const char* target = source_position();
  if (target >= counted_to_) line_ += static_cast<int>(std::count(counted_to_, target, '\n'));
  else line_ -= static_cast<int>(std::count(target, counted_to_, '\n'));
  counted_to_ = target;
  return line_;
}

bool Scanner::take_line(std::string_view& line) {
  while (at_end() && in_alias()) leave_alias();
  if (at_end()) return false;
  line = rest().substr(0, rest().find('\n'));
  at_ += std::min(line.size() + 1, rest().size());
  return true;
}

void Scanner::fail(std::string_view message, bool incomplete) {
  owe(price::kUnwind);
  throw SyntaxError{String(message), line(), offset(), incomplete};
}

void Scanner::fail_unexpected() {
  if (at_end()) {
    if (!source_.ends_with('\n')) ++line_;
    fail("syntax error: unexpected end of file", true);
  }
  fail(formatted("syntax error near unexpected token `{}'", peek_token().substr(0, 200)));
}

void Scanner::fail_unclosed(char closer) {
  fail(formatted("unexpected EOF while looking for matching `{}'", closer), true);
}

size_t find_closer(std::string_view text) {
  const auto closer_of = [](char c) { return c == '(' ? ')' : c == '[' ? ']' : c == '{' ? '}' : c; };
  String open(1, closer_of(text[0]));
  size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const char wanted = open.back();
    if (c == wanted) {
      open.pop_back();
      if (open.empty()) break;
    } else if (wanted == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (wanted == '`') {
      continue;
    } else if (c == '$' && at + 1 < text.size() && (text[at + 1] == '(' || text[at + 1] == '{')) {
      open += closer_of(text[++at]);
    } else if (c == '`' || (wanted != '"' && (c == '"' || c == '\'' || closer_of(c) == wanted))) {
      open += closer_of(c);
    }
  }
  charge_bytes(at, price::kHeavy);
  return open.empty() ? at : kNowhere;
}

}  // namespace fuelsh
