// What a program can learn of itself and its process: ENVIRON, PROCINFO and --dump-variables.
#include "builtins/awk/interpreter.h"

namespace fuelsh::awk {
namespace {

// As it would be written in a program.
String string_constant(std::string_view text) {
  constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v\"\\";
  constexpr std::string_view kLetters = "abfnrtv\"\\";
  charge_bytes(text.size(), price::kHeavy);
  String result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (contains(kEscaped, c)) append_format(result, "\\{}", kLetters[kEscaped.find(c)]);
    else if (byte < ' ' || byte > '~') append_format(result, "\\{:03o}", byte);
    else result += c;
  }
  return result + '"';
}

String dumped(const Cell& value) {
  if (is_real_array(value)) return formatted("array, {} elements", value.array().size());
  if (value.is_untyped() || value.is_array()) return "untyped variable";
  if (value.is_unset()) return "uninitialized scalar";
  if (value.is_regex()) return formatted("@/{}/", value.view());
  const TextOf text(value, Cell("%.17g"));
  return value.is_text() ? string_constant(text) : String(text.view());
}

}  // namespace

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
  information.at("pgrpid").set(process_.signals.group);
  for (const std::string_view name : {"uid", "euid"}) information.at(name).set(process_.files.who.user);
  for (const std::string_view name : {"gid", "egid"}) information.at(name).set(process_.files.who.group);
  if (!program_.reads_information_tables) return;
  fill_identifiers(as_array(information.at("identifiers")));
  Array& words = as_array(information.at("argv"));
  words[Key(0)] = Cell(process_.name);
  int64_t count = 1;
  for (const std::string_view word : settings_.command_line) words[Key(count++)] = Cell(word, Cell::kInput);
}

// As things stand before the program runs.
void Interpreter::fill_identifiers(Array& identifiers) {
  for (const BuiltinInfo& builtin : kBuiltins) {
    if (builtin.is_in(Dialect::Gawk)) identifiers.at(builtin.name) = Cell("builtin");
  }
  for (Slot slot = 0; slot < slot_of(Special::Zero); slot += kCellSize)
    identifiers.at(program_.name_of(slot)) = Cell(slot < slot_of(Special::Argv) ? "scalar" : "array");
  for (const auto& entry : program_.globals) identifiers.at(entry.key.view()) = Cell("untyped");
  for (const auto& entry : program_.function_numbers) {
    if (program_.functions[entry.value].entry != Program::kAbsent) identifiers.at(entry.key.view()) = Cell("user");
  }
}

void Interpreter::dump_variables(std::string_view path) {
  if (!symbols_) lack("--dump-variables with --posix or --traditional");
  special(Special::Nf) = Cell::count(record_.field_count());
  Array all;
  for (const Cell& name : symbols_->names().keys()) {
    // Names that have a namespace come last.
    const String label = formatted("{:d}{}", contains(name.view(), ':'), name.view());
    all.at(label) = *symbols_->find(key(name));
  }
  all.at("0SYMTAB") = special(Special::SymTab);
  all.at("0FUNCTAB") = special(Special::FuncTab);
  ignore_case_ = false;
  Writer& out = channels_.output(Redirection::Write, path);
  for (const Cell& label : sorted(all, "@ind_str_asc", true))
    out.print("{}: {}\n", label.view().substr(1), dumped(all[key(label)]));
  channels_.wrote(out);
}

}  // namespace fuelsh::awk
