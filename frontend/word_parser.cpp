// Words: quoting, and where each expansion starts.
#include <array>

#include "frontend/parser.h"
#include "runtime/base/caught.h"
#include "runtime/base/escapes.h"

namespace fuelsh {

using namespace ast;

namespace {

// Characters that mean nothing in any mode.
constexpr auto kOrdinary = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) {
    table[c] = !is_metacharacter(static_cast<char>(c)) && !contains("\\'\"$`{}[]/:?", static_cast<char>(c));
  }
  return table;
}();

bool is_arithmetic(WordMode mode) { return mode >= WordMode::Arithmetic; }

bool is_quoted(WordMode mode) {
  return mode == WordMode::DoubleQuoted || mode == WordMode::HereDocument || mode == WordMode::QuotedOperand ||
         is_arithmetic(mode);
}

}  // namespace

// Gathers literal text without copying it, for as long as it is contiguous in the source.
struct Parser::WordBuilder {
  Parser& parser;
  Word& word;
  bool quoted;
  int depth = 0;         // of the brackets that this mode counts
  int conditionals = 0;  // each ? in a slice's offset claims a colon

  void add_text(std::string_view text, bool is_quoted) {
    Part* last = word.parts.last;
    if (last != nullptr && last->kind == PartKind::Literal && last->quoted == is_quoted &&
        last->text.data() + last->text.size() == text.data()) {
      last->text = {last->text.data(), last->text.size() + text.size()};
    } else {
      add(parser.make_part(PartKind::Literal, text), is_quoted);
    }
  }
  void take_text(size_t count, bool is_quoted) {
    add_text(parser.in_.rest().substr(0, count), is_quoted);
    parser.in_.advance(count);
  }
  void add(Part* part, bool is_quoted) {
    part->quoted = is_quoted;
    word.parts.push(part);
  }
  bool at_extglob_operator() const {
    const Part* last = word.parts.last;
    if (last == nullptr) return false;
    if (last->kind == PartKind::Parameter) return last->parameter->name == "?" || last->parameter->name == "@";
    return last->kind == PartKind::Literal && !last->quoted && contains("?*+@!", last->text.back());
  }
};

Part* Parser::make_part(PartKind kind, std::string_view text) {
  Part* part = arena_.make<Part>(kind);
  part->text = text;
  return part;
}

Word* Parser::parse_word(WordMode mode) {
  Word* word = arena_.make<Word>();
  const char* start = in_.position();
  parse_parts(*word, mode);
  word->source = in_.since(start);
  if (!is_quoted(mode) && mode != WordMode::Subscript) mark_tildes(*word, false);
  return word;
}

bool Parser::ends_word(WordMode mode, char c, WordBuilder& builder) {
  int& depth = builder.depth;
  const auto unmatched = [&](char opener, char closer) {
    depth += static_cast<int>(c == opener);
    return c == closer && depth-- == 0;
  };
  switch (mode) {
    case WordMode::Command:
    case WordMode::Pattern:
    case WordMode::Regex:
      if (depth > 0) return unmatched('(', ')');
      if (c == '(' && (mode == WordMode::Regex ||
                       ((state_.extglob || mode == WordMode::Pattern) && builder.at_extglob_operator()))) {
        return unmatched('(', ')');
      }
      if ((c == '<' || c == '>') && in_.peek(1) == '(') return false;
      return is_metacharacter(c) && !(c == '|' && mode == WordMode::Regex);
    case WordMode::DoubleQuoted: return c == '"';
    case WordMode::HereDocument: return false;
    case WordMode::Operand: return c == '}';
    case WordMode::QuotedOperand: return c == '}' && depth == 0;
    case WordMode::ReplacePattern: return c == '}' || c == '/';
    case WordMode::Subscript:
    case WordMode::BracketArithmetic: return unmatched('[', ']');
    case WordMode::Arithmetic: return (c == ';' && depth == 0) || unmatched('(', ')');
    case WordMode::SliceBound:
      builder.conditionals += static_cast<int>(c == '?');
      return c == '}' || (c == ':' && builder.conditionals-- == 0);
  }
  return true;
}

void Parser::parse_parts(Word& word, WordMode mode) {
  WordBuilder builder{*this, word, is_quoted(mode)};
  while (!in_.at_end()) {
    const std::string_view rest = in_.rest();
    size_t run = 0;
    while (run < rest.size() && kOrdinary[static_cast<unsigned char>(rest[run])]) ++run;
    if (run > 0) {
      builder.take_text(run, builder.quoted);
      continue;
    }
    const char c = rest[0];
    if (ends_word(mode, c, builder)) return;
    if (c == '\\') {
      parse_backslash(builder, mode);
    } else if (c == '\'') {
      parse_single_quotes(builder, mode);
    } else if (c == '"' && mode != WordMode::HereDocument) {
      parse_double_quotes(word);
    } else if (c == '$') {
      parse_dollar(builder, mode);
    } else if (c == '`') {
      builder.add(parse_backquotes(mode == WordMode::DoubleQuoted), builder.quoted);
    } else if ((c == '<' || c == '>') && in_.peek(1) == '(' && !builder.quoted && builder.depth == 0 &&
               mode != WordMode::Subscript) {
      in_.advance(2);
      builder.add(parse_substitution(c == '<' ? PartKind::ProcessIn : PartKind::ProcessOut), true);
    } else {
      word.has_braces |= c == '{' && mode == WordMode::Command;
      builder.take_text(1, builder.quoted);
    }
  }
  if (builder.depth > 0 && mode <= WordMode::Regex) in_.fail_unclosed(')');
}

void Parser::parse_backslash(WordBuilder& builder, WordMode mode) {
  const char next = in_.peek(1);
  if (next == '\n') return in_.advance(2);
  const bool escapes = !builder.quoted || contains("$`\\", next) || (next == '"' && mode != WordMode::HereDocument) ||
                       (next == '}' && mode == WordMode::QuotedOperand);
  if (next == '\0') return builder.take_text(1, true);
  if (escapes) in_.advance();
  builder.take_text(escapes ? 1 : 2, true);
}

void Parser::parse_single_quotes(WordBuilder& builder, WordMode mode) {
  if (builder.quoted) {
    // In "${x:-'}'}" they stay, but still hide the brace.
    if (mode == WordMode::QuotedOperand && !state_.posix) builder.depth ^= 1;
    return builder.take_text(1, true);
  }
  const size_t closer = in_.rest().find('\'', 1);
  if (closer == kNowhere) in_.fail_unclosed('\'');
  in_.advance();
  builder.take_text(closer - 1, true);
  in_.advance();
}

void Parser::parse_double_quotes(Word& word) {
  in_.advance();
  Word inside;
  parse_parts(inside, WordMode::DoubleQuoted);
  if (!in_.take("\"")) in_.fail_unclosed('"');
  if (inside.parts.empty()) inside.parts.push(make_part(PartKind::Literal));
  bool has_list = false;
  for (const Part& part : inside.parts) has_list |= part.parameter != nullptr && part.parameter->list_kind() == '@';
  for (Part* part = inside.parts.first; part != nullptr;) {
    Part* next = std::exchange(part->next, nullptr);
    part->quoted = true;
    part->beside_list = has_list;
    word.parts.push(part);
    part = next;
  }
}

void Parser::parse_dollar(WordBuilder& builder, WordMode mode) {
  const char* dollar = in_.position();
  in_.advance();
  while (in_.take("\\\n")) {
  }
  const char next = in_.peek();
  const bool quotes_work = mode != WordMode::DoubleQuoted && mode != WordMode::HereDocument;
  if (next == '\'' && quotes_work) return parse_dollar_quotes(builder);
  if (next == '"' && quotes_work) return;  // $"..." has no translation
  Part* part = nullptr;
  if (next == '{') {
    part = nested([&] { return parse_braced_parameter(builder.quoted); });
  } else if (next == '[' || at_arithmetic()) {
    in_.advance(next == '[' ? 1 : 2);
    part = make_part(PartKind::Arithmetic);
    part->word = nested([&] {
      return next == '[' ? parse_arithmetic(WordMode::BracketArithmetic, "]")
                         : parse_arithmetic(WordMode::Arithmetic, "))");
    });
  } else if (in_.take("(")) {
    part = parse_substitution(PartKind::Command);
  } else if (is_name_char(next) || (next != '\0' && contains("@*#?$!-", next))) {
    part = make_part(PartKind::Parameter);
    part->parameter = arena_.make<Parameter>(in_.rest().substr(0, std::max<size_t>(1, name_length(in_.rest()))));
    in_.advance(part->parameter->name.size());
  } else {
    return builder.add_text({dollar, 1}, builder.quoted);
  }
  builder.add(part, builder.quoted);
}

void Parser::parse_dollar_quotes(WordBuilder& builder) {
  const std::string_view rest = in_.rest();
  size_t closer = 1;
  while (closer < rest.size() && rest[closer] != '\'') closer += rest[closer] == '\\' ? 2 : 1;
  if (closer >= rest.size()) in_.fail_unclosed('\'');
  String text;
  decode_escapes(rest.substr(1, closer - 1), EscapeStyle::Dollar, text);
  builder.add(make_part(PartKind::Literal, arena_.copy(text.c_str())), true);  // a NUL ends it
  in_.advance(closer + 1);
}

Word* Parser::parse_arithmetic(WordMode mode, std::string_view closer) {
  const char* start = in_.position();
  Word* word = parse_word(mode);
  while (closer != ";" && in_.peek() == ';') {  // the expression's own error, for later
    WordBuilder{*this, *word, true}.take_text(1, true);
    parse_parts(*word, mode);
  }
  word->source = in_.since(start);
  if (in_.at_end()) in_.fail_unclosed(closer == "]" ? ']' : ')');
  if (!in_.take(closer))
    in_.fail(closer == ";" ? "syntax error: arithmetic expression required" : "syntax error: `))' expected");
  return word;
}

Part* Parser::parse_substitution(PartKind kind) {
  Part* part = make_part(kind);
  const char* start = in_.source_position();
  // A here-document opened before it starts after the line that closes it.
  Vector<Redirect*> outer_documents = std::exchange(here_documents_, {});
  ++open_substitutions_;
  part->body = nested([&] { return parse_list(false); });
  --open_substitutions_;
  part->text = {start, static_cast<size_t>(in_.source_position() - start)};
  if (in_.at_end()) in_.fail_unclosed(')');
  if (!in_.take(")")) in_.fail_unexpected();
  outer_documents.insert(outer_documents.end(), here_documents_.begin(), here_documents_.end());
  owe(std::ssize(here_documents_));
  here_documents_ = std::move(outer_documents);
  (kind == PartKind::Command ? substitutes_ : substitutes_processes_) = true;
  return part;
}

Part* Parser::parse_backquotes(bool in_double_quotes) {
  const int first_line = in_.line();
  String text;
  for (in_.advance(); !in_.take("`"); in_.advance()) {
    if (in_.at_end()) in_.fail_unclosed('`');
    const char next = in_.peek(1);
    if (in_.peek() == '\\' && next != '\0' && (contains("$`\\", next) || (next == '"' && in_double_quotes)))
      in_.advance();
    text += in_.peek();
  }
  Part* part = make_part(PartKind::Command, arena_.copy(text));
  substitutes_ = true;
  charge_bytes(text.size(), price::kHeavy);
  caught<SyntaxError>([&] {  // bash reports it only when it is run
    part->body = descend([&] { return Parser(part->text, first_line, state_, arena_, depth_ + 1).parse_all(); });
  });
  return part;
}

// A ~ expands at the start of a word; in an assignment, or a word that looks like one, after the = and each colon too.
void Parser::mark_tildes(Word& word, bool assignment) {
  if (!contains(word.source, '~') || word.parts.empty()) return;
  charge_bytes(word.source.size(), price::kByteLoop);
  size_t start = 0;
  if (const Part& first = *word.parts.first; !assignment && first.kind == PartKind::Literal && !first.quoted) {
    const size_t length = name_length(first.text);
    assignment = length > 0 && first.text.substr(length).starts_with('=') && !state_.posix;
    if (assignment) start = length + 1;
  }
  const Chain<Part> parts = std::exchange(word.parts, {});
  for (Part* part = parts.first; part != nullptr;) {
    Part* next = std::exchange(part->next, nullptr);
    if (part->kind != PartKind::Literal || part->quoted) {
      const Parameter* parameter = assignment && !part->quoted ? part->parameter : nullptr;
      if (parameter != nullptr && (parameter->op == ParameterOp::Default || parameter->op == ParameterOp::Alternate)) {
        descend([&] { mark_tildes(*parameter->first, true); });
      }
      word.parts.push(part);
    } else {
      std::string_view text = part->text;
      size_t home = part == parts.first ? start : kNowhere;
      for (size_t at = text.find('~'); at != kNowhere; at = text.find('~', at)) {
        if (at != home && !(assignment && at > 0 && text[at - 1] == ':')) {
          ++at;
          continue;
        }
        const size_t end = text.find_first_of("/:", at);
        if (end == kNowhere && next != nullptr) break;
        if (at > 0) word.parts.push(make_part(PartKind::Literal, text.substr(0, at)));
        word.parts.push(make_part(PartKind::Tilde, text.substr(at + 1, end - at - 1)));
        word.parts.last->quoted = true;
        text.remove_prefix(std::min(end, text.size()));
        home = kNowhere;
        at = 0;
      }
      if (!text.empty()) word.parts.push(make_part(PartKind::Literal, text));
    }
    part = next;
  }
}

}  // namespace fuelsh
