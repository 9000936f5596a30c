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

}  // namespace

size_t assigned_name_length(std::string_view argument) {
  const size_t length = name_length(argument);
  return argument.substr(length).starts_with('=') ? length : 0;
}

Interpreter::Interpreter(Process& process, Program& program, bool utf8)
    : process_(process),
      program_(program),
      cells_(program.cells.data()),
      code_(program.code.data()),
      utf8_(utf8),
      convfmt_(special(Special::ConvFmt)),
      ofmt_(special(Special::Ofmt)),
      ofs_(special(Special::Ofs)),
      out_(process.out()),
      channels_(process, special(Special::Environ), convfmt_) {}

void Interpreter::prepare(Operands arguments) {
  Array& argv = as_array(special(Special::Argv));
  argv[Key(0)] = Cell(process_.name);
  int64_t count = 1;
  for (const std::string_view argument : arguments) argv[Key(count++)] = Cell(argument, Cell::kInput);
  special(Special::Argc).set(static_cast<double>(count));
  if (program_.mentions(Special::Environ)) fill_environment();
  if (program_.mentions(Special::ProcInfo)) fill_process_information();
}

bool Interpreter::check_patterns() {
  for (RegexSite& site : program_.sites) {
    const Cell& pattern = cell_at(cells_, site.operand);
    if (!pattern.is_regex()) continue;
    CompiledRegex compiled = compile_regex(process_.machine(), pattern.view(), {RegexSyntax::Awk, false, utf8_});
    if (!compiled.regex) {
      process_.warn("error: {}: /{}/", std::string_view(compiled.error), pattern.view());
      return false;
    }
    site = {site.operand, pattern, std::move(compiled.regex)};
  }
  return true;
}

void Interpreter::fill_environment() {
  Array& environment = as_array(special(Special::Environ));
  const OwnedEnvironment copy(*process_.environment);
  copy.for_each(
      [&](std::string_view name, std::string_view value) { environment.at(name) = Cell(value, Cell::kInput); });
}

void Interpreter::fill_process_information() {
  Array& information = as_array(special(Special::ProcInfo));
  information.at("version") = Cell("5.2.1");
  information.at("platform") = Cell("posix");
  information.at("strftime") = Cell(kDefaultTimeFormat);
  information.at("FS") = Cell("FS");
  information.at("pid").set(process_.pid());
  information.at("ppid").set(process_.parent_pid);
}

void Interpreter::assign(std::string_view name, std::string_view value) {
  const std::optional<Slot> slot = find_variable(program_, name);
  if (!slot) return;
  Cell& variable = cell_at(cells_, *slot);
  if (is_real_array(variable)) fatal(formatted("attempt to use array `{}' in a scalar context", name));
  variable = Cell(unescape(value), Cell::kInput);
  if (acts_when_assigned(*slot)) apply(static_cast<Special>(*slot / kCellSize));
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
  if (run_section(Section::Begin) != Flow::Exit) run_section(Section::Main);
  exiting_ = false;
  if (in_place_ != nullptr) std::exchange(in_place_, nullptr)->commit();
  run_section(Section::End);
  return status_;
}

Ref<Regex> Interpreter::compile_pattern(std::string_view pattern) const {
  CompiledRegex compiled = compile_regex(process_.machine(), pattern, {RegexSyntax::Awk, ignore_case_, utf8_});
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
  } else if (separator.mode == Separator::Mode::Regex) {
    separator.regex = compile_pattern(setting);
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
  if (ending.size() == 1) terminator_ = {.byte = ending[0]};
  else terminator_ = {.paragraphs = ending.empty(), .regex = compile_pattern(ending.empty() ? "\n\n+" : ending)};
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
