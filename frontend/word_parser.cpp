// Words: quoting, and where each expansion starts.
#include <array>

#include "frontend/parser.h"
#include "frontend/printer.h"
#include "runtime/base/caught.h"
#include "runtime/base/escapes.h"
#include "runtime/base/format.h"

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

// The same within double quotes or a here-document.
constexpr auto kOrdinaryInString = [] {
  std::array<bool, 256> table{};
  for (size_t c = 1; c < table.size(); ++c) table[c] = !contains("\\\"$`", static_cast<char>(c));
  return table;
}();

bool is_arithmetic(WordMode mode) { return mode >= WordMode::Arithmetic; }

bool is_string(WordMode mode) { return mode >= WordMode::DoubleQuoted && mode <= WordMode::HereDocument; }

bool is_quoted(WordMode mode) { return is_string(mode) || mode == WordMode::QuotedOperand || is_arithmetic(mode); }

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
    if (last != nullptr && last->kind == PartKind::Literal && last->quoted == is_quoted && !last->quoted_key &&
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
  const Scanner::Mark start = in_.mark();
  parse_parts(*word, mode);
  word->source = in_.since(start);
  if (!is_quoted(mode) && mode != WordMode::Subscript)
    mark_tildes(*word, mode <= WordMode::Regex ? Tildes::InWord : Tildes::AtStart);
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
    case WordMode::DoubleQuoted:
    case WordMode::NestedQuotes: return c == '"';
    case WordMode::Whole:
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
  in_here_document_ |= mode == WordMode::HereDocument;
  const size_t opened = in_.offset();
  const std::array<bool, 256>& ordinary = is_string(mode) ? kOrdinaryInString : kOrdinary;
  while (in_.read_on(mode > WordMode::Regex || builder.depth > 0)) {
    const std::string_view rest = in_.rest();
    size_t run = 0;
    while (run < rest.size() && ordinary[static_cast<unsigned char>(rest[run])]) ++run;
    if (run > 0) builder.take_text(run, builder.quoted);
    if (run == rest.size()) continue;
    const char c = rest[run];
    if (mode == WordMode::Command && builder.depth == 0 && (c == ' ' || c == '\n' || c == ';')) return;
    if (ends_word(mode, c, builder)) return;
    if (c == '\\') {
      parse_backslash(builder, mode);
    } else if (c == '\'') {
      parse_single_quotes(builder, mode);
    } else if (c == '"' && mode == WordMode::QuotedOperand && builder.depth > 0) {
      in_.advance();  // in "${x:-'"'}" it opens nothing, and is still removed
    } else if (c == '"' && mode != WordMode::HereDocument) {
      parse_double_quotes(word, mode == WordMode::QuotedOperand ? WordMode::NestedQuotes : WordMode::DoubleQuoted);
    } else if (c == '$') {
      parse_dollar(builder, mode);
    } else if (c == '`') {
      builder.add(parse_backquotes(mode == WordMode::DoubleQuoted || mode == WordMode::NestedQuotes), builder.quoted);
    } else if ((c == '<' || c == '>') && in_.peek(1) == '(' && !builder.quoted && builder.depth == 0 &&
               mode != WordMode::Subscript) {
      in_.advance(2);
      builder.add(parse_substitution(c == '<' ? PartKind::ProcessIn : PartKind::ProcessOut), true);
    } else if (c == '[' && is_arithmetic(mode) && at_quoted_key()) {
      parse_quoted_key(builder);
    } else {
      if (c == '{' && mode <= WordMode::Whole) {
        word.has_braces = true;
        ++braces_seen_;
      }
      builder.take_text(1, builder.quoted);
    }
  }
  if (builder.depth > 0 && mode <= WordMode::Regex) in_.fail_unclosed(')', opened);
}

bool Parser::at_quoted_key() const {
  constexpr size_t kLongestKey = 1024;
  const std::string_view text = in_.rest().substr(0, kLongestKey);
  const size_t closer = find_closer(text);
  return closer != kNowhere && text.substr(0, closer).find_first_of("'\\") != kNowhere;
}

// In arithmetic, single quotes and backslashes quote only inside a subscript: (( m['a b']++ )).
void Parser::parse_quoted_key(WordBuilder& builder) {
  builder.take_text(1, true);
  Word& key = *nested([&] { return parse_word(WordMode::Subscript); });
  for (Part* part = key.parts.first; part != nullptr;) {
    Part* next = std::exchange(part->next, nullptr);
    part->quoted_key = part->quoted;
    builder.add(part, true);
    part = next;
  }
  if (!in_.take("]")) in_.fail_unclosed(']', in_.offset());
  builder.add(make_part(PartKind::Literal, "]"), true);
}

void Parser::parse_backslash(WordBuilder& builder, WordMode mode) {
  const char next = in_.peek(1);
  if (next == '\n') {
    in_.advance(2);
    if (state_.for_printing) in_.rewrite(in_.mark() - 2, "");
    return;
  }
  const bool escapes = !builder.quoted || mode == WordMode::NestedQuotes || contains("$`\\", next) ||
                       (next == '"' && mode != WordMode::HereDocument) ||
                       (next == '}' && mode == WordMode::QuotedOperand);
  if (next == '\0') {  // at the end of an alias it escapes what follows that
    const std::string_view backslash = in_.rest();
    in_.advance();
    if (builder.quoted || !in_.read_on(true)) builder.add_text(backslash, true);
    else if (!in_.take("\n")) builder.take_text(1, true);
    return;
  }
  if (escapes) in_.advance();
  builder.take_text(escapes ? 1 : 2, true);
}

void Parser::parse_single_quotes(WordBuilder& builder, WordMode mode) {
  if (builder.quoted) {
    // In "${x:-'}'}" they stay, but still hide the brace.
    if (mode == WordMode::QuotedOperand && !state_.posix) builder.depth ^= 1;
    return builder.take_text(1, true);
  }
  const size_t opened = in_.offset();
  in_.advance();
  do {
    if (!in_.read_on(true)) in_.fail_unclosed('\'', opened);
    builder.take_text(std::min(in_.rest().find('\''), in_.rest().size()), true);
  } while (!in_.take("'"));
}

void Parser::parse_double_quotes(Word& word, WordMode mode) {
  const size_t opened = in_.offset();
  in_.advance();
  Word inside;
  parse_parts(inside, mode);
  if (!in_.take("\"")) in_.fail_unclosed('"', opened);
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
  in_.join_token();
  const std::string_view dollar = in_.rest().substr(0, 1);
  const Scanner::Mark start = in_.mark();
  in_.advance();
  const char next = in_.peek();
  const bool quotes_work =
      !is_string(mode) && !(mode == WordMode::QuotedOperand && in_here_document_ && open_substitutions_ == 0);
  if (next == '\'' && quotes_work) return parse_dollar_quotes(builder, mode, start);
  if (next == '"' && quotes_work) {  // $"..." has no translation
    if (state_.for_printing) in_.rewrite(start, "");
    if (state_.locale_strings == nullptr) return;
    const Scanner::Mark quote = in_.mark();
    parse_double_quotes(builder.word,
                        mode == WordMode::QuotedOperand ? WordMode::NestedQuotes : WordMode::DoubleQuoted);
    state_.locale_strings->emplace_back(in_.since(quote));
    return;
  }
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
    return builder.add_text(dollar, builder.quoted);
  }
  builder.add(part, builder.quoted);
}

void Parser::parse_dollar_quotes(WordBuilder& builder, WordMode mode, Scanner::Mark dollar) {
  const size_t opened = in_.offset();
  in_.advance();
  const Scanner::Mark start = in_.mark();
  for (bool escaped = false; in_.read_on(true) && (escaped || in_.peek() != '\''); in_.advance())
    escaped = !escaped && in_.peek() == '\\';
  String decoded;
  decode_escapes(in_.since(start), EscapeStyle::Dollar, decoded);
  if (!in_.take("'")) in_.fail_unclosed('\'', opened);
  const std::string_view text = arena_.copy(decoded.c_str());  // a NUL ends it
  builder.add(make_part(PartKind::Literal, text), true);
  if (!state_.for_printing) return;
  String quoted;
  quote_verbatim(text, quoted);
  // bash leaves the quotes off in "${x:-$'a'}", even where the result then means something else.
  if (mode != WordMode::QuotedOperand) in_.rewrite(dollar, quoted);
  else if (!contains_any(text, "$`\\\"'}")) in_.rewrite(dollar, text);
}

Word* Parser::parse_arithmetic(WordMode mode, std::string_view closer) {
  const size_t opened = in_.offset();
  const Scanner::Mark start = in_.mark();
  Word* word = parse_word(mode);
  while (in_.peek() == ';') {  // the expression's own error, for later
    WordBuilder{*this, *word, true}.take_text(1, true);
    parse_parts(*word, mode);
  }
  word->source = in_.since(start);
  in_.join_token();
  for (const char c : closer) {
    if (!in_.read_on(true)) in_.fail_unclosed(c, opened);
    if (!in_.take({&c, 1})) in_.fail("syntax error: `))' expected");
  }
  return word;
}

Part* Parser::parse_substitution(PartKind kind) {
  Part* part = make_part(kind);
  const Scanner::Mark start = in_.mark();
  // A here-document opened before it starts after the line that closes it.
  Vector<Redirect*> outer_documents = std::exchange(here_documents_, {});
  ++open_substitutions_;
  part->body = nested([&] { return parse_list(false); });
  if (in_.at_end()) {
    read_here_documents();
    Scanner::fail(
        {.message = "unexpected EOF while looking for matching `)'", .line = in_.line_of_end(), .incomplete = true});
  }
  if (in_.peek() != ')') in_.fail_unexpected();
  --open_substitutions_;
  if (state_.for_printing && here_documents_.empty()) in_.rewrite(start, print_substitution(*part->body));
  part->text = in_.since(start);
  in_.advance();
  if (const size_t count = here_documents_.size(); count > 0) {
    warnings.push_back(
        {in_.line(), formatted("command substitution: {} unterminated here-document{}", count, count > 1 ? "s" : "")});
  }
  outer_documents.insert(outer_documents.end(), here_documents_.begin(), here_documents_.end());
  owe(std::ssize(here_documents_));
  here_documents_ = std::move(outer_documents);
  (kind == PartKind::Command ? substitutes_ : substitutes_processes_) = true;
  return part;
}

Part* Parser::parse_backquotes(bool in_double_quotes) {
  const size_t opened = in_.offset();
  String text;
  for (in_.advance(); in_.read_on(true) && in_.peek() != '`';) {
    if (in_.take("\\\n")) continue;  // even inside single quotes
    const char next = in_.peek(1);
    if (in_.peek() == '\\' && next != '\0' && (contains("$`\\", next) || (next == '"' && in_double_quotes)))
      in_.advance();
    text += in_.peek();
    in_.advance();
  }
  if (!in_.take("`")) in_.fail_unclosed('`', opened);
  Part* part = make_part(PartKind::Command, arena_.copy(text));
  substitutes_ = true;
  charge_bytes(text.size(), price::kHeavy);
  const int first_line = in_.line_at(opened);
  caught<SyntaxError>([&] {  // bash reports it only when it is run
    part->body = descend([&] { return Parser(part->text, first_line, state_, arena_, depth_ + 1).parse_all(); });
  });
  return part;
}

// A ~ expands at the start of a word; in an assignment, or a word that looks like one, after the = and each colon too.
void Parser::mark_tildes(Word& word, Tildes where) {
  if (!contains(word.source, '~') || word.parts.empty()) return;
  charge_bytes(word.source.size(), price::kByteLoop);
  size_t start = 0;
  bool assignment = where == Tildes::InAssignment;
  if (const Part& first = *word.parts.first;
      where == Tildes::InWord && first.kind == PartKind::Literal && !first.quoted) {
    const size_t length = name_length(first.text);
    assignment = length > 0 && first.text.substr(length).starts_with('=');
    if (assignment) start = length + 1;
  }
  const Chain<Part> parts = std::exchange(word.parts, {});
  for (Part* part = parts.first; part != nullptr;) {
    Part* next = std::exchange(part->next, nullptr);
    if (part->kind != PartKind::Literal || part->quoted) {
      const Parameter* parameter = assignment && !part->quoted ? part->parameter : nullptr;
      if (parameter != nullptr && (parameter->op == ParameterOp::Default || parameter->op == ParameterOp::Alternate)) {
        descend([&] { mark_tildes(*parameter->first, Tildes::InAssignment); });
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
        word.parts.last->in_argument = start > 0;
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
