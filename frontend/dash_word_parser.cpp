// dash's words: quoting, and the expansions that POSIX has.
#include "frontend/dash_parser.h"
#include "runtime/base/override.h"
#include "runtime/base/text.h"

namespace fuelsh {

using namespace ast;

namespace {

// A name, a special parameter, or digits: all of them between braces, and otherwise one.
size_t dash_parameter_length(std::string_view text, bool braced) {
  if (text.empty() || is_name_start(text[0])) return name_length(text);
  if (!is_digit(text[0])) return contains("@*#?$!-", text[0]) ? 1 : 0;
  return braced ? std::min(text.find_first_not_of("0123456789"), text.size()) : 1;
}

}  // namespace

struct DashParser::WordReader {
  DashParser& parser;
  Word& word;
  const Within where;
  const bool assigned;  // a ~ after a colon expands too
  Scanner& in = parser.in_;
  const bool quoted = where >= Within::DoubleQuotes;
  int open_parentheses = 0;

  // Stops before whatever closes the word. False if the input ends first.
  bool read() {
    for (bool tilde = !quoted; in.read_on(where != Within::Command);) {
      const char c = in.peek();
      if (closes(c)) return true;
      if (std::exchange(tilde, c == ':' && assigned && !quoted) && c == '~' && home()) continue;
      if (c == '\\') backslash();
      else if (c == '\'' && !quoted) single_quotes();
      else if (c == '"' && where < Within::HereDocument) double_quotes();
      else if (c == '$') dollar();
      else if (c == '`') add(parser.backquotes(quoted));
      else take_text(tilde ? 1 : plain_length(), quoted);
    }
    return false;
  }

  bool closes(char c) {
    switch (where) {
      case Within::Command: return is_metacharacter(c);
      case Within::DoubleQuotes: return c == '"';
      case Within::Operand:
      case Within::QuotedOperand: return c == '}';
      case Within::HereDocument: return false;
      case Within::Arithmetic: break;
    }
    if (c == ')' && open_parentheses == 0) return in.peek(1) == ')';
    open_parentheses += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    return false;
  }

  size_t plain_length() const {
    const std::string_view rest = in.rest();
    const auto is_plain = [&](char c) {
      return is_alnum(c) || (!contains("\\'\"$`}:()", c) && (where != Within::Command || !is_metacharacter(c)));
    };
    return static_cast<size_t>(std::find_if_not(rest.begin() + 1, rest.end(), is_plain) - rest.begin());
  }

  void add(Part* part) {
    part->quoted = part->quoted || quoted;
    word.parts.push(part);
  }
  Part* make(PartKind kind, std::string_view text = {}, bool in_quotes = false) const {
    return parser.arena_.make<Part>(Part{.kind = kind, .quoted = in_quotes, .text = text});
  }
  void add_text(std::string_view text, bool in_quotes) {
    Part* last = word.parts.last;
    const bool adjoins = last != nullptr && last->kind == PartKind::Literal && last->quoted == in_quotes &&
                         std::to_address(last->text.end()) == text.data();
    if (adjoins) last->text = std::string_view(last->text.data(), last->text.size() + text.size());
    else add(make(PartKind::Literal, text, in_quotes));
  }
  void take_text(size_t count, bool in_quotes) {
    add_text(in.rest().substr(0, count), in_quotes);
    in.advance(count);
  }

  // ~ or ~user. dash has no ~+, ~- or ~1.
  bool home() {
    const std::string_view rest = in.rest();
    size_t end = 1;
    while (end < rest.size() && (is_name_char(rest[end]) || (end > 1 && contains("-.", rest[end])))) ++end;
    const char next = in.peek(end);
    if (is_digit(in.peek(1)) || (next != '/' && !closes(next) && !(next == ':' && assigned))) return false;
    add(make(PartKind::Tilde, rest.substr(1, end - 1), true));
    in.advance(end);
    return true;
  }

  void backslash() {
    if (in.take("\\\n")) return;
    const char next = in.peek(1);
    if (next == '\0') return take_text(1, true);
    const bool escapes = !quoted || contains("$`\\", next) || (next == '"' && where != Within::HereDocument) ||
                         (next == '}' && parser.in_braces_);
    in.advance(escapes ? 1 : 0);
    take_text(escapes ? 1 : 2, true);
  }

  void single_quotes() {
    in.advance();
    for (bool closed = false; !closed; closed = in.take("'")) {
      if (!in.read_on(true)) parser.fail("Unterminated quoted string");
      take_text(std::min(in.rest().find('\''), in.rest().size()), true);
    }
  }

  void double_quotes() {
    in.advance();
    // Only a lone "$@" can be no word at all: "$empty$@" is one.
    const bool lone_list = in.rest().starts_with("$@\"") || in.rest().starts_with("${@}\"");
    Word inside;
    if (!WordReader{parser, inside, Within::DoubleQuotes, false}.read()) parser.fail("Unterminated quoted string");
    in.advance();
    bool may_vanish = true;
    for (const Part& part : inside.parts) may_vanish &= part.parameter != nullptr && part.parameter->name == "@";
    if (may_vanish && !lone_list) add(make(PartKind::Literal, {}, true));
    for (Part* part = inside.parts.first; part != nullptr; part = std::exchange(part->next, nullptr)) add(part);
  }

  void dollar() {
    in.join_token();
    const size_t length = dash_parameter_length(in.rest().substr(1), false);
    Part* part = nullptr;
    if (in.take("${")) {
      parser.deeper([&] { part = parser.braced_parameter(quoted, assigned); });
    } else if (in.take("$((")) {
      part = make(PartKind::Arithmetic);
      parser.deeper([&] { part->word = parser.word(Within::Arithmetic); });
      if (!in.take("))")) parser.fail("Missing '))'");
    } else if (in.take("$(")) {
      parser.deeper([&] { part = parser.substitution(); });
    } else if (length > 0) {
      part = make(PartKind::Parameter);
      part->parameter = parser.arena_.make<Parameter>(in.rest().substr(1, length));
      in.advance(1 + length);
    } else {
      return take_text(1, quoted);
    }
    add(part);
  }
};

Word* DashParser::word(Within where, bool assigned) {
  Word* node = arena_.make<Word>();
  const Scanner::Mark first = in_.mark();
  const Override braces(in_braces_, where == Within::Operand || where == Within::QuotedOperand);
  WordReader{*this, *node, where, assigned}.read();
  node->source = in_.since(first);
  return node;
}

// Nothing in it is expanded, and any quote in it stops the body from being expanded too.
void DashParser::delimiter(Redirect& document) {
  String text;
  for (char quote = 0; in_.read_on(quote != 0) ? quote != 0 || !is_metacharacter(in_.peek()) : quote != 0;) {
    if (in_.at_end()) fail("Unterminated quoted string");
    if (quote != '\'' && in_.take("\\\n")) continue;
    const char c = in_.peek();
    const char next = in_.peek(1);
    const bool escapes = c == '\\' && next != '\0' && (quote == 0 || (quote == '"' && contains("$`\"\\", next)));
    const bool toggles = quote != 0 ? c == quote : c == '\'' || c == '"';
    document.literal = document.literal || escapes || toggles;
    if (toggles) quote = quote != 0 ? '\0' : c;
    else text += escapes ? next : c;
    in_.advance(escapes ? 2 : 1);
  }
  document.delimiter = arena_.copy(text);
  document.target = arena_.make<Word>();
}

Part* DashParser::braced_parameter(bool quoted, bool assigned) {
  auto* parameter = arena_.make<Parameter>();
  // ${#-} is the length of $-, and ${#-x} is $# with a default.
  if (const size_t length = in_.peek() == '#' ? dash_parameter_length(in_.rest().substr(1), true) : 0;
      length > 0 && (is_name_char(in_.peek(1)) || in_.peek(2) == '}')) {
    parameter->form = ParameterForm::Length;
    in_.advance();
  }
  parameter->name = in_.rest().substr(0, dash_parameter_length(in_.rest(), true));
  in_.advance(parameter->name.size());
  bool valid = !parameter->name.empty();
  if (!valid || in_.peek() != '}') {
    valid = valid && parameter->form == ParameterForm::Value;
    parameter->colon = valid && in_.take(":");
    const char sign = in_.peek();
    const size_t choice = std::string_view("-=?+").find(sign);
    const bool trims = valid && !parameter->colon && (sign == '#' || sign == '%');
    if (valid && !in_.at_end()) in_.advance();
    valid = valid && (trims || choice != kNowhere);
    if (trims) {
      parameter->op = sign == '#' ? ParameterOp::TrimPrefix : ParameterOp::TrimSuffix;
      parameter->letter = sign;
      parameter->doubled = in_.take({&sign, 1});
    } else if (valid) {
      parameter->op = static_cast<ParameterOp>(static_cast<size_t>(ParameterOp::Default) + choice);
    }
    parameter->first = word(quoted && !trims ? Within::QuotedOperand : Within::Operand, assigned);
  }
  if (!in_.take("}")) fail("Missing '}'");
  // What dash does not know fails only if it is expanded.
  return arena_.make<Part>(valid ? Part{.kind = PartKind::Parameter, .parameter = parameter}
                                 : Part{.kind = PartKind::Invalid, .text = "Bad substitution"});
}

// A here-document that is still open at the parenthesis is empty.
Part* DashParser::substitution() {
  const Override outer_documents(documents_, {});
  Command* body = list(List::MayBeEmpty);
  expect(")");
  substitutes_ = true;
  return arena_.make<Part>(Part{.kind = PartKind::Command, .body = body});
}

// The text is a script of its own, whose lines count from 1. Whatever follows its commands is dropped.
Part* DashParser::backquotes(bool quoted) {
  String text;
  for (in_.advance(); !in_.read_on(true) || !in_.take("`");) {
    if (in_.at_end()) fail("EOF in backquote substitution");
    if (in_.take("\\\n")) continue;
    const bool escapes = in_.peek() == '\\' && contains(quoted ? "$`\\\"" : "$`\\", in_.peek(1));
    text += in_.peek(escapes ? 1 : 0);
    in_.advance(escapes ? 2 : 1);
  }
  charge_bytes(text.size(), price::kHeavy);
  Scanner inside(arena_.copy(text), 1, arena_);
  Command* body = nullptr;
  deeper([&] { body = DashParser(inside, state_, arena_, depth_).list(List::MayBeEmpty); });
  substitutes_ = true;
  return arena_.make<Part>(Part{.kind = PartKind::Command, .body = body});
}

}  // namespace fuelsh
