// dash's commands and redirections.
#include "frontend/dash_parser.h"

#include "frontend/parser.h"
#include "runtime/base/dash.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

constexpr std::pair<std::string_view, RedirectKind> kDashRedirections[] = {
    {"<<-", RedirectKind::HereDocument}, {"<<", RedirectKind::HereDocument}, {"<&", RedirectKind::CopyInput},
    {"<>", RedirectKind::ReadWrite},     {"<", RedirectKind::Input},         {">>", RedirectKind::Append},
    {">&", RedirectKind::CopyOutput},    {">|", RedirectKind::Clobber},      {">", RedirectKind::Output},
};

// Only one digit makes a descriptor: `echo 10>f` writes 10.
bool starts_redirection(std::string_view text) {
  if (!text.empty() && is_digit(text[0])) text.remove_prefix(1);
  return text.starts_with('<') || text.starts_with('>');
}

bool opens_compound(std::string_view word) {
  return word == "{" || word == "if" || word == "for" || word == "while" || word == "until" || word == "case";
}

bool ends_dash_list(std::string_view word) {
  return is_dash_keyword(word) && !opens_compound(word) && word != "!" && word != "in";
}

bool takes_assignments(std::string_view name) {
  return name == "local" || name == "export" || name == "readonly" || name == "alias";
}

}  // namespace

void DashParser::deeper(FunctionRef<void()> parse) {
  if (++depth_ > state_.max_nesting) fail_too_deep(in_, state_.max_nesting);
  descend(parse);
  --depth_;
}

void DashParser::fail(std::string_view message) {
  Scanner::fail({.message = formatted("Syntax error: {}", message), .line = in_.line(), .incomplete = in_.at_end()});
}

// The line is the one that the token ends on.
void DashParser::unexpected(std::string_view wanted, bool keywords) {
  const std::string_view bare = in_.peek_bare_word();
  const bool ended = in_.at_end();
  String token = "word";
  if (ended) token = "end of file";
  else if (in_.take("\n")) token = "newline";
  else if (starts_redirection(in_.rest())) token = "redirection";
  else if (!at_word()) token = formatted("\"{}\"", operator_ahead());
  else if (keywords && is_dash_keyword(bare)) token = formatted("\"{}\"", bare);
  else word();
  String message = formatted("Syntax error: {} unexpected", token);
  if (wanted == "word") message += " (expecting word)";
  else if (!wanted.empty()) append_format(message, " (expecting \"{}\")", wanted);
  Scanner::fail({.message = std::move(message), .line = in_.line(), .incomplete = ended});
}

bool DashParser::at_word() const { return !is_metacharacter(in_.peek()) && !starts_redirection(in_.rest()); }

std::string_view DashParser::operator_ahead() const {
  const char c = in_.peek();
  return in_.rest().substr(0, (c == ';' || c == '&' || c == '|') && in_.peek(1) == c ? 2 : 1);
}

// Any word may be an alias after one that ends in a blank.
void DashParser::next_token(bool aliases) {
  in_.skip_blanks();
  if (state_.aliases == nullptr || (!in_.take_alias_blank() && !aliases)) return;
  while (!is_dash_keyword(in_.peek_bare_word()) && in_.expand_alias(state_)) in_.skip_blanks();
  in_.take_alias_blank();
}

void DashParser::next_line(bool aliases) {
  for (next_token(aliases); in_.take("\n"); next_token(aliases)) here_documents();
}

bool DashParser::accept(std::string_view keyword) { return in_.peek_bare_word() == keyword && in_.take(keyword); }

void DashParser::expect(std::string_view token) {
  if (!(token == ")" ? in_.take(token) : accept(token))) unexpected(token);
}

Command* DashParser::parse_line() {
  in_.forget_marks();
  for (in_.skip_blanks(); in_.take("\n");) in_.skip_blanks();
  if (in_.at_end()) return nullptr;
  Command* commands = list(List::Line);
  if (!in_.at_end() && !in_.take("\n")) unexpected();
  here_documents();
  return commands;
}

Command* DashParser::list(List kind) {
  auto* commands = start<Sequence>(CommandKind::List);
  while (true) {
    if (kind != List::Line) next_line(true);
    for (next_token(true); in_.in_alias() && in_.take("\n"); next_token(true)) here_documents();
    if (in_.at_end() || in_.peek() == '\n') return commands;
    const bool may_end = kind == List::MayBeEmpty || (kind == List::Body && !commands->items.empty());
    if (may_end && (in_.peek() == ')' || operator_ahead() == ";;" || ends_dash_list(in_.peek_bare_word())))
      return commands;
    Command* item = and_or();
    commands->items.push(item);
    if (in_.take("&")) item->separator = Separator::Background;
    else if (in_.peek() == '\n') item->separator = Separator::Newline;
    else if (operator_ahead() != ";" || !in_.take(";")) return commands;
  }
}

Command* DashParser::and_or() {
  Command* first = pipeline();
  if (operator_ahead() != "&&" && operator_ahead() != "||") return first;
  auto* chain = start<Sequence>(CommandKind::AndOr);
  chain->line = first->line;
  chain->items.push(first);
  while (operator_ahead() == "&&" || operator_ahead() == "||") {
    chain->items.last->separator = in_.peek() == '&' ? Separator::And : Separator::Or;
    in_.advance(2);
    next_line(true);
    chain->items.push(pipeline());
  }
  return chain;
}

Command* DashParser::pipeline() {
  const bool negated = accept("!");
  if (negated) next_token(true);
  Command* first = command();
  if (!negated && operator_ahead() != "|") return first;
  auto* stages = start<Pipeline>(CommandKind::Pipeline);
  stages->negated = negated;
  stages->items.push(first);
  while (operator_ahead() == "|") {
    in_.advance();
    next_line(true);
    stages->items.push(command());
  }
  return stages;
}

Command* DashParser::command() {
  charge(price::kItem);
  const bool outer_substitutes = std::exchange(substitutes_, false);
  const Scanner::Mark first = in_.mark();
  const std::string_view keyword = in_.peek() == '(' ? "(" : in_.peek_bare_word();
  Command* node = nullptr;
  if (keyword == "(" || opens_compound(keyword)) {
    in_.advance(keyword.size());
    deeper([&] { node = compound(keyword); });
    for (next_token(true); redirect(*node);) next_token(false);
  } else {
    if (is_dash_keyword(keyword) || (!at_word() && !starts_redirection(in_.rest()))) unexpected();
    node = simple();
  }
  node->source = in_.since(first);
  node->substitutes = std::exchange(substitutes_, outer_substitutes);
  return node;
}

Command* DashParser::compound(std::string_view keyword) {
  if (keyword == "if") return if_clause();
  if (keyword == "for") return for_clause();
  if (keyword == "case") return case_clause();
  if (keyword == "while" || keyword == "until") {
    auto* loop = start<Loop>(CommandKind::Loop);
    loop->until = keyword == "until";
    loop->condition = list(List::Body);
    loop->body = do_group();
    return loop;
  }
  auto* block = start<Block>(keyword == "(" ? CommandKind::Subshell : CommandKind::Group);
  block->body = list(List::Body);
  expect(keyword == "(" ? ")" : "}");
  return block;
}

Command* DashParser::if_clause() {
  auto* node = start<If>(CommandKind::If);
  for (bool more = true; more; more = accept("elif")) {
    auto* branch = arena_.make<Branch>(list(List::Body));
    expect("then");
    branch->body = list(List::Body);
    node->branches.push(branch);
  }
  if (accept("else")) node->branches.push(arena_.make<Branch>(nullptr, list(List::Body)));
  expect("fi");
  return node;
}

Command* DashParser::do_group() {
  expect("do");
  Command* body = list(List::Body);
  expect("done");
  return body;
}

Command* DashParser::for_clause() {
  auto* loop = start<For>(CommandKind::For);
  next_token(false);
  if (at_word()) loop->name = word()->bare();
  if (!is_name(loop->name)) fail("Bad for loop variable");
  next_line(true);
  loop->has_words = accept("in");
  if (loop->has_words) {
    for (next_token(false); at_word(); next_token(false)) loop->words.push(word());
    if (in_.peek() != '\n' && operator_ahead() != ";") unexpected();
  }
  if (operator_ahead() == ";") in_.advance();
  next_line(true);
  loop->body = do_group();
  return loop;
}

Command* DashParser::case_clause() {
  auto* node = start<Case>(CommandKind::Case);
  next_token(false);
  if (!at_word()) unexpected("word");
  node->subject = word();
  next_line(true);
  expect("in");
  for (next_line(false); !accept("esac"); next_line(false)) {
    auto* arm = arena_.make<CaseArm>();
    node->arms.push(arm);
    in_.take("(");
    do {
      next_token(false);
      // dash takes any token for a pattern, and objects only to the one after it.
      if (at_word()) arm->patterns.push(word());
      else in_.advance(operator_ahead().size());
      next_token(false);
    } while (operator_ahead() == "|" && in_.take("|"));
    if (!in_.take(")")) unexpected(")", false);
    if (Command* body = list(List::MayBeEmpty); !body->as<Sequence>().items.empty()) arm->body = body;
    if (!in_.take(";;") && in_.peek_bare_word() != "esac") unexpected(";;");
  }
  return node;
}

Command* DashParser::simple() {
  auto* node = start<Simple>(CommandKind::Simple);
  bool seeks_name = true;  // which may follow `command` and its options
  bool declares = false;
  for (bool first = true;; first = false) {
    if (redirect(*node)) {
      next_token(node->words.empty());
      continue;
    }
    if (!at_word()) break;
    Assignment* assigned = node->words.empty() || declares ? assignment() : nullptr;
    if (assigned == nullptr) {
      node->words.push(word());
      const std::string_view text = node->words.last->bare();
      declares = declares || (seeks_name && takes_assignments(text));
      seeks_name = seeks_name && (text == "command" || (node->words.size > 1 && text.starts_with('-')));
    } else if (declares) {
      node->words.push(arena_.make<Word>(Word{.source = assigned->source, .assignment = assigned}));
    } else {
      node->assignments.push(assigned);
    }
    if (first) node->line = in_.line();
    next_token(node->words.empty());
  }
  const bool is_heading = node->words.size == 1 && node->assignments.empty() && node->redirects.empty();
  return is_heading && in_.take("(") ? function(*node) : node;
}

// Its body may be any command: `f() echo hi`.
Command* DashParser::function(const Simple& heading) {
  next_token(false);
  if (!in_.take(")")) unexpected(")", false);
  auto* node = start<Block>(CommandKind::Function);
  node->name = heading.words.first->bare();
  if (!is_name(node->name) || is_special_in_dash(node->name)) fail("Bad function name");
  next_line(true);
  deeper([&] { node->body = command(); });
  return node;
}

Assignment* DashParser::assignment() {
  const std::string_view name = in_.rest().substr(0, name_length(in_.rest()));
  if (name.empty() || in_.peek(name.size()) != '=') return nullptr;
  const Scanner::Mark first = in_.mark();
  in_.advance(name.size() + 1);
  auto* node = arena_.make<Assignment>();
  node->name = name;
  node->value = word(Within::Command, true);
  node->source = in_.since(first);
  return node;
}

bool DashParser::redirect(Command& owner) {
  if (!starts_redirection(in_.rest())) return false;
  const int fd = is_digit(in_.peek()) ? in_.peek() - '0' : -1;
  if (fd >= 0) in_.advance();
  const auto* found = std::ranges::find_if(kDashRedirections, [&](const auto& row) { return in_.take(row.first); });
  auto* node = arena_.make<Redirect>(found->second, fd);
  owner.redirects.push(node);
  next_token(false);
  if (!at_word()) unexpected();
  if (node->kind == RedirectKind::HereDocument) {
    node->strip_tabs = found->first == "<<-";
    delimiter(*node);
    documents_.push_back(node);
  } else {
    node->target = word();
  }
  return true;
}

void DashParser::here_documents() {
  in_.take_alias_blank();
  for (Redirect* document : std::exchange(documents_, {})) here_document(*document);
}

void DashParser::here_document(Redirect& document) {
  const int first_line = in_.line();
  String body;
  bool ended = false;
  for (bool continued = false; !ended && in_.read_on(true);) {
    std::string_view line = in_.rest().substr(0, in_.rest().find('\n'));
    in_.advance(line.size());
    const bool whole = in_.take("\n");
    if (document.strip_tabs && !continued) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
    ended = !continued && line == document.delimiter;
    if (!ended) body.append(line).append(whole ? "\n" : "");
    continued = !document.literal && (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
  }
  cut_short = cut_short || !ended;
  const std::string_view text = arena_.copy(body);
  if (document.literal) {
    document.target->parts.push(arena_.make<Part>(Part{.kind = PartKind::Literal, .quoted = true, .text = text}));
  } else {
    charge_bytes(depth_ > 0 ? text.size() : 0, price::kScan);  // each level of nesting reads it again
    Scanner inside(text, first_line, arena_);
    *document.target = *DashParser(inside, state_, arena_, depth_).word(Within::HereDocument);
  }
}

}  // namespace fuelsh
