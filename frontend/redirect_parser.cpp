// Redirections and here-documents.
#include "frontend/parser.h"

#include "runtime/base/caught.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

struct RedirectOperator {
  std::string_view text;
  RedirectKind kind;
};

// Longest first.
constexpr RedirectOperator kRedirections[] = {
    {"<<<", RedirectKind::HereString}, {"&>>", RedirectKind::BothAppend}, {"<<", RedirectKind::HereDocument},
    {">>", RedirectKind::Append},      {">&", RedirectKind::CopyOutput},  {"<&", RedirectKind::CopyInput},
    {"&>", RedirectKind::Both},        {"<>", RedirectKind::ReadWrite},   {">|", RedirectKind::Clobber},
    {">", RedirectKind::Output},       {"<", RedirectKind::Input},
};

// The length of the 2 in 2>file, or of the {name} in {name}>file.
size_t prefix_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  if (length > 0 || !text.starts_with('{')) return length;
  length = 1 + name_length(text.substr(1));
  if (length > 1 && text.substr(length).starts_with('[')) length = text.substr(0, 256).find(']') + 1;
  return length > 1 && text.substr(length).starts_with('}') ? length + 1 : 0;
}

// A delimiter is not expanded: only its quotes are removed.
String unquoted_delimiter(std::string_view source) {
  String text;
  char quote = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    const char next = at + 1 < source.size() ? source[at + 1] : '\0';
    if (c == quote) quote = 0;
    else if (quote == 0 && (c == '\'' || c == '"')) quote = c;
    else if (c == '\\' && next == '\n' && quote != '\'') ++at;
    else if (c == '\\' && next != 0 && (quote == 0 || (quote == '"' && contains("$`\"\\", next)))) text += source[++at];
    else if (c != '$' || quote != 0 || (next != '\'' && next != '"')) text += c;
  }
  return text;
}

bool has_quotes(std::string_view source) {
  for (size_t at = 0; (at = source.find_first_of("'\"\\", at)) != kNowhere; at += 2) {
    if (!source.substr(at).starts_with("\\\n")) return true;
  }
  return false;
}

bool ends_in_continuation(std::string_view line) { return (line.size() - 1 - line.find_last_not_of('\\')) % 2 == 1; }

}  // namespace

bool Parser::parse_redirect(Command& command) {
  if (!may_start_redirect(in_.peek())) return false;
  const std::string_view prefix = in_.rest().substr(0, prefix_length(in_.rest()));
  const std::string_view text = in_.rest().substr(prefix.size());
  if (text.starts_with("<(") || text.starts_with(">(") || (!prefix.empty() && text.starts_with('&'))) return false;
  const RedirectOperator* found = kRedirections;
  while (found != std::end(kRedirections) && !text.starts_with(found->text)) ++found;
  if (found == std::end(kRedirections)) return false;

  auto* redirect = arena_.make<Redirect>(found->kind);
  if (prefix.starts_with('{')) {
    redirect->variable = prefix.substr(1, prefix.size() - 2);
  } else if (!prefix.empty()) {
    const std::optional<int64_t> fd = parse_integer(prefix);
    if (!fd || *fd > INT32_MAX) return false;
    redirect->fd = static_cast<int>(*fd);
  }
  in_.advance(prefix.size() + found->text.size());
  command.redirects.push(redirect);
  if (found->kind != RedirectKind::HereDocument) {
    redirect->target = expect_word();
    return true;
  }
  redirect->strip_tabs = in_.take("-");
  const std::string_view delimiter = expect_word()->source;
  redirect->delimiter = arena_.copy(unquoted_delimiter(delimiter));
  redirect->literal = has_quotes(delimiter);
  redirect->target = arena_.make<Word>();
  here_documents_.push_back(redirect);
  return true;
}

void Parser::read_here_documents() {
  for (Redirect* redirect : std::exchange(here_documents_, {})) read_here_document(*redirect);
}

void Parser::read_here_document(Redirect& redirect) {
  const bool literal = redirect.literal;
  const std::string_view delimiter = redirect.delimiter;
  const int first_line = in_.line();
  String body;
  size_t line_start = 0;
  bool ended = false;
  const auto warn_of_end = [&](int line) {
    warnings.push_back({line, formatted("here-document at line {} delimited by end-of-file (wanted `{}')",
                                        std::max(first_line - 1, 1), delimiter)});
  };
  for (std::string_view line; !ended && in_.take_line(line);) {
    while (redirect.strip_tabs && line_start == body.size() && line.starts_with('\t') && line != delimiter)
      line.remove_prefix(1);
    if (open_substitutions_ > 0 && line_start == body.size() && line.starts_with(delimiter) &&
        contains(line.substr(delimiter.size()), ')')) {
      in_.return_to(line.data() + delimiter.size());  // bash lets `EOF)` close both
      warn_of_end(in_.line());
      line = delimiter;
    }
    const bool continued = !literal && ends_in_continuation(line);
    body += line.substr(0, line.size() - static_cast<size_t>(continued));
    if (continued) continue;
    ended = std::string_view(body).substr(line_start) == delimiter;
    if (ended) body.resize(line_start);
    else body += '\n';
    line_start = body.size();
  }
  if (!ended) {
    cut_short = true;
    warn_of_end(in_.line_of_end() - 1);
  }
  Word& word = *redirect.target;
  word.source = arena_.copy(body);
  if (literal) {
    word.parts.push(make_part(PartKind::Literal, word.source));
    word.parts.first->quoted = true;
    return;
  }
  const std::optional<SyntaxError> error = caught<SyntaxError>(
      [&] { Parser(word.source, first_line, state_, arena_, depth_).parse_parts(word, WordMode::HereDocument); });
  if (error) {  // bash finds these only when it expands the body
    word.parts = {};
    word.parts.push(make_part(PartKind::Invalid, arena_.copy(error->message)));
  }
}

}  // namespace fuelsh
