// Starting and ending a run, and the special variables.
#include "builtins/awk/interpreter.h"

#include "builtins/awk/lexer.h"

namespace fuelsh::awk {
namespace {

Vector<Separator::Column> parse_widths(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  Vector<Separator::Column> columns;
  while (!(text = trim_space(text)).empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
    text.remove_prefix(word.size());
    const size_t colon = word.find(':');
    const std::string_view size = colon == kNowhere ? word : word.substr(colon + 1);
    const int64_t skip = colon == kNowhere ? 0 : parse_integer(word.substr(0, colon)).value_or(-1);
    const int64_t width = size == "*" && text.empty() ? INT64_MAX : parse_integer(size).value_or(0);
    if (skip < 0 || width <= 0) fatal(formatted("invalid FIELDWIDTHS value near `{}'", word));
    columns.push_back({static_cast<size_t>(skip), static_cast<size_t>(width)});
  }
  return columns;
}

// Only gawk has \w, \y and their kind: elsewhere each is the character itself.
String without_gnu_operators(std::string_view pattern) {
  charge_bytes(pattern.size(), price::kByteLoop);
  String plain;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size() && !contains("wWsSyB<>`'", pattern[++at])) plain += '\\';
    plain += pattern[at];
  }
  return plain;
}

}  // namespace

size_t assigned_name_length(std::string_view argument) {
  size_t length = name_length(argument);
  if (length > 0 && argument.substr(length).starts_with("::") && name_length(argument.substr(length + 2)) > 0)
    length += 2 + name_length(argument.substr(length + 2));
  return argument.substr(length).starts_with('=') ? length : 0;
}

Interpreter::Interpreter(Process& process, Program& program, const RunSettings& settings)
    : process_(process),
      program_(program),
      cells_(program.cells.data()),
      code_(program.code.data()),
      settings_(settings),
      utf8_(settings.utf8),
      convfmt_(special(Special::ConvFmt)),
      ofmt_(special(Special::Ofmt)),
      ofs_(special(Special::Ofs)),
      out_(process.out()),
      channels_(process, program, convfmt_) {}

void Interpreter::prepare(Operands arguments) {
  Array& argv = as_array(special(Special::Argv));
  argv[Key(0)] = Cell(process_.name);
  int64_t count = 1;
  for (const std::string_view argument : arguments) argv[Key(count++)] = Cell(argument, Cell::kInput);
  special(Special::Argc).set(static_cast<double>(count));
  if (program_.mentions(Special::Environ)) fill_environment();
  if (program_.mentions(Special::ProcInfo)) fill_process_information();
  if (program_.mentions(Special::SymTab)) symbols_ = std::make_unique<Symbols>(program_);
  if (program_.mentions(Special::FuncTab)) make_function_table(program_);
  if (settings_.sandboxed) channels_.confine_to(arguments);
}

String Interpreter::explain(std::string_view message) const {
  if (running_ == nullptr) return String(message);
  const Op op = running_->op;
  const bool subscripts = (op >= Op::Element && op <= Op::ListKeys && op != Op::OfferArray) || op == Op::IfIn;
  const std::string_view name = op == Op::Settle ? program_.name_of(running_->a)
                                : subscripts     ? program_.name_of(running_->b)
                                                 : "";
  if (name.empty()) return String(message);
  if (op == Op::Settle) return formatted("attempt to use array `{}' in a scalar context", name);
  if (message != kScalarAsArray || is_real_array(cell_at(cells_, running_->b))) return String(message);
  return formatted("attempt to use scalar `{}' as an array", name);
}

bool Interpreter::check_patterns() {
  for (RegexSite& site : program_.sites) {
    const Cell& pattern = cell_at(cells_, site.operand);
    if (!pattern.is_regex()) continue;
    CompiledRegex compiled = try_pattern(pattern.view());
    if (!compiled.regex) {
      process_.warn("error: {}: /{}/", std::string_view(compiled.error), pattern.view());
      return false;
    }
    site = {site.operand, pattern, std::move(compiled.regex)};
  }
  return true;
}

void Interpreter::assign(std::string_view name, std::string_view value) {
  const Dialect dialect = program_.dialect;
  if (dialect != Dialect::Gawk && contains(name, ':')) fatal(formatted("`{}' is not a legal variable name", name));
  const std::string_view space = name.substr(0, name.find(':'));
  name = without_default_namespace(name);
  if (is_reserved(space, dialect) || is_reserved(name, dialect) ||
      is_reserved(name.substr(name.rfind(':') + 1), Dialect::Posix))
    fatal(formatted("cannot use the reserved word in `{}' as a variable name", name));
  if (find_function(name) != nullptr) fatal(formatted("cannot use function `{}' as variable name", name));
  if (dialect == Dialect::Posix && contains(value, '\n'))
    fatal("POSIX does not allow physical newlines in string values");
  const std::optional<Slot> slot = program_.find_variable(name);
  if (!slot && !symbols_) return;
  Cell& variable = slot ? cell_at(cells_, *slot) : symbols_->add(name);
  const bool special_array = slot >= slot_of(Special::Argv) && slot < slot_of(Special::Zero);
  if (is_real_array(variable) || special_array) fatal(formatted("attempt to use array `{}' in a scalar context", name));
  const bool regex = dialect == Dialect::Gawk && value.size() > 2 && value.starts_with("@/") && value.ends_with('/');
  variable = regex ? Cell::regex(value.substr(2, value.size() - 3)) : Cell(unescape(value, dialect), Cell::kInput);
  apply_named(name);
}

Interpreter::Flow Interpreter::run_section(Section section) {
  if (program_.entry(section) == Program::kAbsent) return Flow::Done;
  const Section outer = std::exchange(section_, section);
  const Flow flow = execute(code_ + program_.entry(section));
  section_ = outer;
  exiting_ |= flow == Flow::Exit;
  return flow;
}

Status Interpreter::run(InPlace* in_place) {
  in_place_ = in_place;
  if (in_place_ != nullptr) global(InPlace::kEnable).set(1);
  if (run_section(Section::Begin) != Flow::Exit) run_section(Section::Main);
  exiting_ = false;
  if (in_place_ != nullptr) std::exchange(in_place_, nullptr)->commit();
  run_section(Section::End);
  return status_;
}

CompiledRegex Interpreter::try_pattern(std::string_view pattern) const {
  const RegexOptions options{RegexSyntax::Awk, ignore_case_, utf8_};
  if (program_.dialect == Dialect::Gawk) return regexes_.compile(process_.kernel(), pattern, options);
  return regexes_.compile(process_.kernel(), without_gnu_operators(pattern), options);
}

Ref<Regex> Interpreter::compile_pattern(std::string_view pattern) const {
  CompiledRegex compiled = try_pattern(pattern);
  if (!compiled.regex) fatal(formatted("invalid regexp: {}: /{}/", std::string_view(compiled.error), pattern));
  return std::move(compiled.regex);
}

void Interpreter::refresh(RegexSite& site, const Cell& pattern) {
  Cell wanted = to_text(pattern, convfmt_);
  if (!site.regex || site.ignores_case != ignore_case_ ||
      compare_text(site.pattern.view(), wanted.view(), false) != 0) {
    site.regex = compile_pattern(wanted.view());
  }
  site.pattern = std::move(wanted);
  site.ignores_case = ignore_case_;
}

// The caller supplies the regular expression, if it is one.
Separator Interpreter::separator_for(std::string_view text) const {
  using enum Separator::Mode;
  if (text.size() != 1) return {.mode = text.empty() ? Characters : Regex, .utf8 = utf8_};
  return {.mode = text == " " ? Blanks : Byte, .byte = text[0], .other_byte = text[0]};
}

void Interpreter::update_field_separator() {
  const TextOf setting = text(special(splits_by_));
  Separator separator = separator_for(setting);
  if (splits_by_ == Special::FieldWidths) {
    separator = {.mode = Separator::Mode::Widths, .utf8 = utf8_, .columns = parse_widths(setting)};
  } else if (splits_by_ == Special::Fpat) {
    separator = {.mode = Separator::Mode::Contents, .utf8 = utf8_, .regex = compile_pattern(setting)};
  } else if (separator.mode == Separator::Mode::Characters && program_.dialect != Dialect::Gawk) {
    separator = {.mode = Separator::Mode::Widths, .columns = {{0, SIZE_MAX}}};
  } else if (separator.mode == Separator::Mode::Regex || (setting.cell().is_regex() && !setting.view().empty())) {
    separator = {.mode = Separator::Mode::Regex, .utf8 = utf8_};
    if (!ignore_case_) separator.simplify(setting);
    if (separator.mode == Separator::Mode::Regex) separator.regex = compile_pattern(setting);
  } else if (terminator_.paragraphs) {
    separator.other_byte = '\n';
  }
  record_.set_separator(std::move(separator));
  if (!program_.mentions(Special::ProcInfo)) return;
  const std::string_view name = splits_by_ == Special::Fs ? "FS" : splits_by_ == Special::Fpat ? "FPAT" : "FIELDWIDTHS";
  as_array(special(Special::ProcInfo)).at("FS") = Cell(name);
}

void Interpreter::update_terminator() {
  const TextOf setting = text(special(Special::Rs));
  const std::string_view ending = setting;
  const bool one_byte = ending.size() == 1 && !setting.cell().is_regex();
  if (one_byte || (!ending.empty() && program_.dialect != Dialect::Gawk)) terminator_ = {.byte = ending[0]};
  else terminator_ = {.paragraphs = ending.empty(), .regex = compile_pattern(ending.empty() ? "\n\n+" : ending)};
}

void Interpreter::apply_named(std::string_view name) {
  const std::optional<Slot> slot = program_.find_variable(name);
  if (slot && acts_when_assigned(*slot)) apply(static_cast<Special>(*slot / kCellSize));
}

void Interpreter::apply(Special variable) {
  charge(2 * price::kItem);
  const Cell& value = special(variable);
  switch (variable) {
    case Special::Nf:
      if (value.number() < 0) fatal("NF set to negative value");
      return record_.set_field_count(static_cast<size_t>(std::max<int64_t>(to_integer(value.number()), 0)));
    case Special::IgnoreCase: ignore_case_ = value.truth(); [[fallthrough]];
    case Special::Rs: update_terminator(); return update_field_separator();
    case Special::Ofmt: ofmt_ = to_text(value, convfmt_); return;
    case Special::Ofs:
    case Special::ConvFmt:
      (variable == Special::Ofs ? ofs_ : convfmt_) = to_text(value, convfmt_);
      return record_.set_output(ofs_, convfmt_);
    default: splits_by_ = variable; return update_field_separator();
  }
}

}  // namespace fuelsh::awk
