// Assignments and declarations, and what each proves or refutes about its variable.
#include <algorithm>

#include "frontend/survey.h"

namespace fuelsh {

using namespace ast;

namespace {

constexpr std::string_view kUnknownName = "names a variable, and a subscript in that name can run commands";
constexpr std::string_view kEvaluatesValues = "evaluates each value as arithmetic, and one may not be a number";

// Empty for a variable that has no say in what runs.
std::string_view effect_of_changing(std::string_view name) {
  if (name == "PATH" || name == "BASH_CMDS") return "is changed, so a command's name may stand for another program";
  if (name == "BASH_ALIASES") return "is changed, which defines an alias";
  if (name == "BASH_ENV") return "is changed, and names a script that each new shell runs";
  if (name == "PS4") return "is changed, and can run commands under set -x";
  return {};
}

}  // namespace

void Survey::know_shell_variables() {
  const auto refute = [&](std::initializer_list<Kind> kinds, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      for (const Kind kind : kinds) facts_.refute(facts_.about(kind, name));
    }
  };
  // The shell itself puts text in these.
  refute({Kind::Number, Kind::Table}, {"_", "REPLY", "OPTARG", "PWD", "OLDPWD", "BASH_COMMAND", "BASH_ARGV0",
                                       "BASH_EXECUTION_STRING", "SHELLOPTS", "BASHOPTS", "EPOCHREALTIME"});
  refute({Kind::Number, Kind::Table, Kind::NoArray},
         {"MAPFILE", "BASH_REMATCH", "FUNCNAME", "BASH_SOURCE", "BASH_LINENO", "BASH_ARGC", "BASH_ARGV", "DIRSTACK",
          "BASH_VERSINFO", "GROUPS", "COMPREPLY", "BASH_ALIASES", "BASH_CMDS"});
  refute({Kind::Table, Kind::NoArray}, {"PIPESTATUS"});
  refute({Kind::NoTable}, {"BASH_ALIASES", "BASH_CMDS"});
  refute({Kind::Writable, Kind::Table}, {"UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO"});
}

void Survey::change_environment(std::string_view name) {
  if (const std::string_view effect = effect_of_changing(name); !effect.empty()) hidden(name, effect);
}

// Gives the fact that the value, too, must be a number for.
Facts::Id Survey::assigned(std::string_view name) {
  change_environment(name);
  facts_.refute(facts_.about(Kind::Untouched, name));
  if (!is_writable(name)) may_abandon();
  const Id number = facts_.about(Kind::Number, name);
  const bool is_integer = name == "RANDOM" || name == "SRANDOM" || name == "OPTIND" || name == "BASHPID";
  if (is_integer) facts_.derive(doubt(name, kEvaluatesValues), number);
  return number;
}

// This makes an indexed array, unless the variable is an associative one already.
void Survey::made_array(std::string_view name) {
  facts_.refute(facts_.about(Kind::NoArray, name));
  const Id table = facts_.about(Kind::Table, name);
  facts_.derive_here(table, table);
}

// Gives the variable's name, or nothing if that is not known.
std::string_view Survey::reference(std::string_view text) {
  const std::string_view name = text.substr(0, name_length(text));
  const std::string_view rest = text.substr(name.size());
  if (rest.starts_with(kHole) && (!name.empty() || rest.size() > 1)) {
    hidden(text, kUnknownName);
  } else if (!name.empty() && rest.starts_with('[')) {
    subscript(name, rest.substr(1, rest.size() - (rest.ends_with(']') ? 2 : 1)));
  }
  return name;
}

std::string_view Survey::reference(const Argument& argument) {
  if (argument.literal) return reference(argument.start);
  if (argument.single && contains(argument.start, '[')) return reference(formula(*argument.word));
  hidden(argument.word->source, kUnknownName);
  return {};
}

void Survey::assign_named(const Argument& reference, bool is_array) {
  const std::string_view name = this->reference(reference);
  assigned_text(name);
  if (is_array || !reference.is(name)) made_array(name);
}

// It may uncover a variable that a local one hid. So may a[0], of a scalar.
void Survey::unset_named(const Argument& reference) {
  const std::string_view name = this->reference(reference);
  if (name == "PATH") change_environment(name);
  facts_.refute(facts_.about(Kind::Number, name));
  if (reference.is(name)) facts_.refute(facts_.about(Kind::Table, name));
}

void Survey::assign(const Assignment& assignment) {
  const std::string_view name = assignment.name;
  const bool plain_prompt = name == "PS4" && assignment.value != nullptr && !assignment.append &&
                            assignment.subscript == nullptr && !contains_any(assignment.value->source, "$`\\~");
  const Id number = plain_prompt ? facts_.about(Kind::Number, name) : assigned(name);
  if (assignment.subscript != nullptr) subscript(name, *assignment.subscript);
  if (assignment.subscript != nullptr || assignment.value == nullptr) made_array(name);
  if (assignment.subscript != nullptr && assignment.value == nullptr) may_abandon();
  if (assignment.value != nullptr && assignment.append) facts_.refute(number);
  else if (assignment.value != nullptr) derive_number(number, assignment.value, Use::Text);
  for (const Element& element : assignment.elements) {
    if (element.key != nullptr) subscript(name, *element.key);
    if (element.append) facts_.refute(number);
    derive_number(number, element.value, element.key != nullptr ? Use::Text : Use::List);
  }
}

void Survey::assign_temporarily(const Assignment& assignment, bool for_read) {
  if (for_read && assignment.name == "IFS" && assignment.subscript == nullptr && assignment.value != nullptr)
    return facts_.derive(facts_.about(Kind::Untouched, "IFS"), facts_.about(Kind::NoFunction, "read"));
  assign(assignment);
  facts_.refute(facts_.about(Kind::Table, assignment.name));
  // It is passed as the text of the list.
  if (assignment.value == nullptr) facts_.refute(facts_.about(Kind::Number, assignment.name));
}

void Survey::establish(const Assignment& assignment) {
  if (assignment.append || assignment.subscript != nullptr) return;
  facts_.establish(facts_.about(Kind::Number, assignment.name));
  if (assignment.value == nullptr) facts_.establish(facts_.about(Kind::Numbers, assignment.name));
}

void Survey::declare(Arguments operands, const Declaration& how) {
  for (const Argument& operand : operands) declare(operand, how);
  for (const Argument& operand : operands) {
    if (how.certain && operand.single && operand.word->assignment != nullptr) establish(*operand.word->assignment);
  }
}

void Survey::give_attributes(std::string_view name, const Declaration& how, bool has_value) {
  const Id table = facts_.about(Kind::Table, name);
  const Id number = facts_.about(Kind::Number, name);
  if (how.table || how.indexed) facts_.refute(facts_.about(Kind::NoArray, name));
  if (how.table) facts_.refute(facts_.about(Kind::NoTable, name));
  if (how.indexed || (!how.table && (how.may_shadow || has_value))) facts_.refute(table);
  else if (how.table && how.certain && (how.may_shadow || has_value)) facts_.establish(table);
  // One kind of array cannot become the other, and then keeps its values.
  if (how.indexed) facts_.derive(number, facts_.about(Kind::NoTable, name));
  if (how.table) facts_.derive(number, table);
  if (how.integer) facts_.derive(doubt(name, kEvaluatesValues), number);
  if (how.read_only && !has_value) facts_.refute(number);  // it keeps what it had, whatever is assigned
  if (name == "PATH" && how.may_shadow) change_environment(name);
}

void Survey::declare(const Argument& operand, const Declaration& how) {
  const Assignment* assignment = operand.word->assignment;
  const size_t equals = operand.start.find('=');
  const std::string_view name =
      assignment != nullptr ? assignment->name : operand.start.substr(0, name_length(operand.start));
  if (!operand.single || (assignment == nullptr && !operand.literal && equals == kNowhere))
    return hidden(operand.word->source, kUnknownName);
  const bool has_value = assignment != nullptr || equals != kNowhere;
  give_attributes(name, how, has_value);

  Argument value{.literal = true};
  if (assignment != nullptr) {
    assign(*assignment);
    if (assignment->value != nullptr) value = literal_start(*assignment->value, false);
    // The command reads the subscript's value as part of a name.
    if (assignment->subscript != nullptr) subscript(name, formula(*assignment->subscript));
  } else {
    const bool subscripted = operand.start.substr(name.size()).starts_with('[');
    if (subscripted) hidden(operand.word->source, kUnknownName);
    if (has_value) assigned_text(name);
    if (has_value) value = {.start = operand.start.substr(equals + 1), .literal = operand.literal};
  }
  if (how.read_only) facts_.refute(facts_.about(Kind::Writable, name));

  // With v='($(rm f))', `declare -a a=$v` expands it again.
  if (!value.may_start_with('(') || !(how.may_shadow || how.indexed || how.table)) return;
  const Id stays_text = doubt(name, "may be an array, and then `declare` expands a value in parentheses again");
  facts_.derive(stays_text, facts_.about(Kind::NoArray, name));
}

}  // namespace fuelsh
