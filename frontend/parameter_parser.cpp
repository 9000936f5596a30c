// ${...}
#include "frontend/parser.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

size_t parameter_length(std::string_view text) {
  if (text.empty()) return 0;
  if (contains("@*#?$!-", text[0])) return 1;
  return is_digit(text[0]) ? std::min(text.find_first_not_of("0123456789"), text.size()) : name_length(text);
}

}  // namespace

Part* Parser::parse_braced_parameter(bool quoted) {
  const size_t opened = in_.offset();
  const Scanner::Mark start = in_.mark();
  in_.advance();
  Part* part = make_part(PartKind::Parameter);
  part->parameter = arena_.make<Parameter>();
  const bool valid = parse_parameter_name(*part->parameter) && parse_parameter_operator(*part->parameter, quoted);
  if (valid && in_.take("}")) return part;
  // Not a syntax error: it fails only if it is expanded.
  parse_word(WordMode::Operand);
  if (!in_.take("}")) in_.fail_unclosed('}', opened);
  return make_part(PartKind::Invalid, arena_.copy(formatted("${}: bad substitution", in_.since(start))));
}

bool Parser::parse_parameter_name(Parameter& parameter) {
  // # and ! are also names: ${#} and ${#-x} read $#, while ${#-} measures $-.
  const std::string_view after = in_.rest().substr(in_.at_end() ? 0 : 1);
  const size_t following = in_.peek() == '#' || in_.peek() == '!' ? parameter_length(after) : 0;
  const bool special = following == 1 && !is_name_char(after[0]);
  if (in_.peek() == '#' && following > 0 && (!special || after.substr(1).starts_with('}'))) {
    parameter.form = ParameterForm::Length;
  } else if (in_.peek() == '!' && following > 0 && (!special || contains(state_.posix ? "@*" : "#?@*", after[0]))) {
    parameter.form = ParameterForm::Indirect;
  }
  if (parameter.form != ParameterForm::Value) in_.advance();

  parameter.name = in_.rest().substr(0, parameter_length(in_.rest()));
  in_.advance(parameter.name.size());
  if (!is_name(parameter.name)) return !parameter.name.empty();

  const bool indirect = parameter.form == ParameterForm::Indirect;
  if (indirect && (in_.peek() == '*' || in_.peek() == '@') && in_.peek(1) == '}') {
    parameter.form = ParameterForm::Names;
    parameter.all = in_.peek();
    in_.advance();
  } else if (const char inside = in_.peek(1); in_.take("[@]") || in_.take("[*]")) {
    parameter.all = inside;
    if (indirect && in_.peek() == '}') parameter.form = ParameterForm::Keys;
  } else if (in_.take("[")) {
    const Scanner::Mark start = in_.mark();
    parameter.subscript = parse_word(WordMode::Subscript);
    if (!in_.take("]")) {
      charge_bytes(in_.since(start).size(), price::kCompile);  // it is read again
      in_.rewind(start);
      return false;
    }
    in_.join_token();
    return !parameter.subscript->source.empty();
  }
  return true;
}

bool Parser::parse_parameter_operator(Parameter& parameter, bool quoted) {
  if (in_.peek() == '}') return true;
  if (parameter.form == ParameterForm::Length || in_.at_end()) return false;
  if (parameter.name == "#" && in_.peek(1) == '}') return false;  // ${#+} is taken for a length
  parameter.colon = in_.take(":");
  const char c = in_.peek();
  if (const size_t test = std::string_view("-=?+").find(c); test != kNowhere) {
    in_.advance();
    parameter.op = static_cast<ParameterOp>(static_cast<size_t>(ParameterOp::Default) + test);
    parameter.first = parse_word(quoted ? WordMode::QuotedOperand : WordMode::Operand);
    return true;
  }
  if (parameter.colon) {
    if (c == '}') return false;
    parameter.op = ParameterOp::Slice;
    parameter.first = parse_word(WordMode::SliceBound);
    if (in_.take(":")) parameter.second = parse_word(WordMode::SliceBound);
    return true;
  }
  if (!contains("@#%/^,~", c)) return false;
  in_.advance();
  if (c == '@') {
    parameter.op = ParameterOp::Transform;
    parameter.letter = in_.peek();
    if (in_.at_end() || !contains("UuLQEPAKak", parameter.letter)) return false;
    in_.advance();
    return true;
  }
  parameter.doubled = in_.take({&c, 1});
  if (c != '/') {
    parameter.op = c == '#' ? ParameterOp::TrimPrefix : c == '%' ? ParameterOp::TrimSuffix : ParameterOp::ChangeCase;
    parameter.letter = c;
    parameter.first = parse_word(WordMode::Operand);
    return true;
  }
  parameter.op = ParameterOp::Replace;
  if (!parameter.doubled && (in_.peek() == '#' || in_.peek() == '%')) {
    parameter.letter = in_.peek();
    in_.advance();
  }
  if (parameter.doubled && in_.take("/")) {  // ${x///} removes slashes
    parameter.first = arena_.make<Word>();
    parameter.first->parts.push(make_part(PartKind::Literal, "/"));
    parse_parts(*parameter.first, WordMode::ReplacePattern);
  } else {
    parameter.first = parse_word(WordMode::ReplacePattern);
  }
  if (in_.take("/")) parameter.second = parse_word(WordMode::Operand);
  return true;
}

}  // namespace fuelsh
