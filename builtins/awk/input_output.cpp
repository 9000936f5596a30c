// The main input, getline, print and printf.
#include "builtins/awk/interpreter.h"

namespace fuelsh::awk {
namespace {

// Most of what is printed is short, and a short string's whole cell can be copied at once.
void write_text(Writer& out, const Cell& text) {
  if (!text.is_short()) return out.write(text.view());
  char* end = out.reserve(sizeof(Cell));
  text.copy_short_to(end);
  out.commit(end + text.view().size());
}

}  // namespace

bool Interpreter::read_next_file(std::string_view& record) {
  do {
    if (failed(input_.error())) fatal(formatted("error reading input file: {}", describe(input_.error())));
    if (std::exchange(in_file_, false)) run_section(Section::EndFile);
    if (exiting_ || section_ == Section::End || !open_next_file() || exiting_) return false;
  } while (!input_.next(terminator_, record));
  return true;
}

bool Interpreter::open_next_file() {
  while (static_cast<double>(next_argument_) < special(Special::Argc).number()) {
    charge(price::kItem);
    const Cell* element = as_array(special(Special::Argv)).find(Key(static_cast<int64_t>(next_argument_++)));
    const Cell held = element != nullptr ? to_text(*element, convfmt_) : Cell("");
    const std::string_view argument = held.view();
    charge_bytes(argument.size(), price::kByteLoop);
    if (const size_t length = settings_.assigns_operands ? assigned_name_length(argument) : 0) {
      assign(argument.substr(0, length), argument.substr(length + 1));
    } else if (!argument.empty()) {
      special(Special::ArgInd) = Cell::count(next_argument_ - 1);
      open_file(argument);
      return true;
    }
  }
  if (named_a_file_) return false;
  open_file("-");
  return true;
}

void Interpreter::begin_in_place(std::string_view path) {
  if (!global(InPlace::kEnable).truth()) return;
  const Cell& suffix = global(InPlace::kSuffix);
  in_place_->backup_suffix = text(suffix.truth() ? suffix : global(InPlace::kOldSuffix)).view();
  in_place_->begin(path);
}

void Interpreter::open_file(std::string_view path) {
  named_a_file_ = true;
  input_ = Input();
  if (in_place_ != nullptr) in_place_->commit();
  Result<Reader> reader = channels_.open_file(path);
  if (in_place_ != nullptr && reader) begin_in_place(path);
  special(Special::Filename) = Cell(path);
  special(Special::Fnr).set(0);
  channels_.note_error(reader.error());
  if (channels_.setting("", "readfile") != nullptr) lack("PROCINFO[\"readfile\"]");
  if (program_.entry(Section::BeginFile) != Program::kAbsent) record_.set_field(0, Cell(""));
  const Flow flow = run_section(Section::BeginFile);
  in_file_ = reader && flow != Flow::Exit;
  if (flow != Flow::Done) return;
  if (reader) {
    input_ = Input(std::move(*reader));
    channels_.limit_wait(input_, path);
  } else if (reader.error() == Errno::IsDirectory && program_.dialect == Dialect::Gawk) {
    process_.warn("warning: command line argument `{}' is a directory: skipped", path);
  } else {
    fatal(formatted("cannot open file `{}' for reading: {}", path, describe(reader.error())));
  }
}

double Interpreter::getline(Redirection redirection, const Cell& source, Cell& target) {
  std::string_view record;
  if (redirection == Redirection::None) {
    if (section_ >= Section::BeginFile) fatal("non-redirected `getline' invalid inside a BEGINFILE or ENDFILE rule");
    if (!read_main(record)) return 0;
  } else {
    const Result<Input*> input = channels_.input(redirection, text(source));
    if (!input || !(*input)->next(terminator_, record)) {
      const Errno error = input ? (*input)->error() : input.error();
      if (!failed(error)) return 0;
      channels_.note_error(error);
      return error == Errno::TimedOut && channels_.setting(text(source), "RETRY") != nullptr ? -2 : -1;
    }
    note_ending(**input, record);
  }
  target = Cell(record, Cell::kInput);
  return 1;
}

Writer& Interpreter::output(const Instruction& instruction) {
  const auto redirection = static_cast<Redirection>(instruction.n);
  return redirection == Redirection::None ? out_ : channels_.output(redirection, text(cell_at(cells_, instruction.c)));
}

void Interpreter::print(const Instruction& instruction) {
  const CellList items = list(instruction.b);
  charge(price::kItem + 2 * static_cast<int64_t>(items.size()));
  Writer& out = output(instruction);
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) write_text(out, ofs_);
    write_text(out, TextOf(items[i], ofmt_).cell());
  }
  write_text(out, text(special(Special::Ors)).cell());
  channels_.wrote(out);
}

std::string_view Interpreter::format(CellList arguments) {
  scratch_.clear();
  formats_.append(scratch_, text(arguments[0]).cell(), arguments.rest(), convfmt_, utf8_, program_.dialect);
  return scratch_.view();
}

void Interpreter::print_formatted(const Instruction& instruction) {
  charge(price::kItem);
  Writer& out = output(instruction);
  out.write(format(list(instruction.b)));
  channels_.wrote(out);
}

}  // namespace fuelsh::awk
