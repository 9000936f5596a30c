// declare, typeset, local, export, readonly and unset.
#include "builtins/shell/listings.h"
#include "builtins/support/flags.h"
#include "runtime/state/listing.h"

namespace fuelsh {
namespace {

enum class Verb : uint8_t { Declare, Local, Export, ReadOnly };

// NAME, NAME=value, NAME[key]+=value, or NAME=(...) as the compiler passes it.
struct Declared {
  explicit Declared(Value& word) {
    const bool compound = word.tag() == Value::kCompound;
    text = compound ? word.as<Array>().items()[0].view() : word.str();
    owe_bytes(text.size(), price::kScan);
    size_t end = name_length(text);
    name = text.substr(0, end);
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] == '[' && end == name.size())); ++end) {
      depth += (text[end] == '[') - (text[end] == ']');
    }
    target = text.substr(0, end);
    append = text.substr(end).starts_with("+=");
    assigns = append || text.substr(end).starts_with('=');
    valid = !name.empty() && (assigns || end == text.size()) &&
            (target == name || (target.ends_with(']') && end > name.size() + 2));
    if (compound) items = word.as<Array>().items().subspan(1);
    else if (assigns) value = text.substr(end + (append ? 2 : 1));
  }

  std::string_view text;
  std::string_view name;
  std::string_view target;  // with its subscript
  std::string_view value;
  std::optional<std::span<const Value>> items;
  bool append = false;
  bool assigns = false;
  bool valid = false;
};

template <class Declare>
Status declare_each(Shell& shell, Arguments words, Declare declare) {
  bool all_done = true;
  for (Value& word : words) {
    charge(2 * price::kItem);
    all_done &= declare(word);
    if (shell.flow != Flow::None) break;
  }
  if (!all_done) shell.note_misuse();
  return all_done ? 0 : 1;
}

class Declaration {
 public:
  Declaration(Shell& shell, Verb verb, const Flags& flags)
      : shell_(shell), process_(shell.process), verb_(verb), flags_(flags) {
    for (const auto& [flag, letter] : Variable::kLetters) {
      if (flags[letter]) on_ |= flag;
      if (flags.turned_off(letter)) off_ |= flag;
    }
    if (verb == Verb::ReadOnly) on_ = (on_ & ~Variable::kNameRef) | (flags['n'] ? 0U : Variable::kReadOnly);
    if (verb == Verb::Export) on_ &= ~Variable::kNameRef, (flags['n'] ? off_ : on_) |= Variable::kExported;
    const uint32_t cases = on_ & Variable::kCaseFlags;
    if (cases != 0) off_ |= std::has_single_bit(cases) ? Variable::kCaseFlags & ~cases : uint32_t{Variable::kCaseFlags};
    on_ &= ~off_;
  }

  Status run() {
    if (flags_['f'] || flags_['F']) return functions();
    if (flags_.operands.empty()) {
      list();
      return 0;
    }
    return declare_each(shell_, flags_.operands,
                        [&](Value& word) { return flags_['p'] && declares() ? show(word.str()) : declare(word); });
  }

  bool declare(Value& word) {
    if (verb_ == Verb::Local && word.view() == "-") {
      shell_.scopes.make_options_local();
      return true;
    }
    const Declared declared(word);
    if (!declared.valid || (!declares() && declared.target != declared.name))
      return fail(formatted("`{}'", declared.text), "not a valid identifier");
    if (!declares() && declared.assigns && !declared.items && shell_.option(ShellOption::XTrace)) {
      shell_.trace_assignment(declared.name, declared.append, Value(declared.value));
    }
    std::optional<Reference> target = shell_.variables.parse_reference(declared.target);
    if (!target) return false;
    if (flags_['g']) return in_scope(target->slot, 0, [&] { return declare_shared(declared, *target); });
    if (declares() && shell_.scopes.function_scope() > 0) return declare_local(declared, *target);
    return declare_shared(declared, *target);
  }

 private:
  bool declares() const { return verb_ == Verb::Declare || verb_ == Verb::Local; }
  bool fail(std::string_view subject, std::string_view reason) {
    process_.warn("{}: {}", subject, reason);
    return false;
  }

  static std::string_view kind_option(const Variable& variable) {
    return variable.has(Variable::kAssociative) ? " -A" : variable.has(Variable::kIndexed) ? " -a" : "";
  }

  void list() {
    if (verb_ == Verb::Declare && on_ == 0 && !flags_['p']) return list_variables_and_functions(shell_);
    for (const Slot slot : shell_.variables.sorted()) {
      const Variable& variable = shell_.variable(slot);
      const uint32_t kinds = on_ & Variable::kArrayFlags;
      if ((variable.flags & kinds) != kinds || (on_ != kinds && !variable.has(on_ & ~kinds)) ||
          !is_name(shell_.name_of(slot)))
        continue;
      if (verb_ == Verb::Local && !(variable.has(Variable::kLocal) && variable.scope == shell_.scopes.function_scope()))
        continue;
      const String line = declaration_of(shell_, slot, Asked::InList);
      if (declares() || !shell_.option(ShellOption::Posix)) process_.out().line(line);
      else
        process_.out().print("{}{}{}\n", process_.name, kind_option(shell_.variable(slot)),
                             line.substr(line.find(' ', line.find('-'))));
    }
  }

  bool show(std::string_view name) {
    const std::optional<Slot> slot = shell_.variables.find(name);
    const bool found = slot && shell_.variable(*slot).exists() &&
                       (verb_ != Verb::Local || shell_.variable(*slot).scope == shell_.scopes.function_scope());
    if (!found) return fail(name, "not found");
    process_.out().line(declaration_of(shell_, *slot));
    return true;
  }

  static uint8_t function_flags(uint32_t flags) {
    return ((flags & Variable::kExported) != 0 ? Function::kExported : 0) |
           ((flags & Variable::kReadOnly) != 0 ? Function::kReadOnly : 0) |
           ((flags & Variable::kTraced) != 0 ? Function::kTraced : 0);
  }

  void show_function(Slot slot, bool named) {
    const Function function = *shell_.commands.find_function(slot);
    const String name(shell_.name_of(slot));
    if (!flags_['F']) print_function(shell_, slot);
    if (flags_['F'] && named && !flags_['p']) {
      if (!shell_.option(ShellOption::ExtDebug)) return process_.out().line(name);
      return process_.out().print("{} {} {}\n", name, function.body->line, Text(function.body->file).view());
    }
    if (!flags_['F'] && (function.flags == 0 || (named && !flags_['p']))) return;
    const auto letter = [&](uint8_t flag, std::string_view text) { return (function.flags & flag) != 0 ? text : ""; };
    process_.out().print("declare -f{}{}{} {}\n", letter(Function::kReadOnly, "r"), letter(Function::kTraced, "t"),
                         letter(Function::kExported, "x"), name);
  }

  Status functions() {
    for (const char letter : std::string_view("aAin")) {
      if (flags_[letter] && declares()) return process_.fail("-{}: invalid option", letter);
    }
    const uint8_t on = function_flags(on_);
    const uint8_t off = function_flags(off_) & ~Function::kReadOnly;
    if (flags_.operands.empty()) {
      for (const Slot slot : shell_.commands.sorted_functions(on)) show_function(slot, false);
    }
    Status status = 0;
    for (Value& word : flags_.operands) {
      const std::optional<Slot> slot = shell_.names.find(word.str());
      if (!slot || shell_.commands.find_function(*slot) == nullptr) {
        status = 1;
        if (!declares()) fail(word.view(), "not a function");
        else if (contains(word.view(), '=')) process_.warn("cannot use `-f' to make functions");
        else if (flags_['p']) fail(word.view(), "not found");
      } else if ((off_ & Variable::kReadOnly) != 0 && shell_.commands.find_function(*slot)->has(Function::kReadOnly)) {
        status = process_.fail("{}: readonly function", word.view());
      } else if ((on | off) != 0 && !(flags_['p'] && declares())) {
        shell_.commands.change_flags(*slot, on, off);
      } else {
        show_function(*slot, true);
      }
    }
    return status;
  }

  bool in_scope(Slot slot, uint32_t scope, FunctionRef<bool()> body) {
    bool done = false;
    shell_.scopes.in_scope(slot, scope, [&] { done = body(); });
    return done;
  }

  bool is_pointing(Slot slot) const {
    return shell_.variable(slot).has(Variable::kNameRef) && !shell_.variable(slot).value.is_unset();
  }

  // Through the function's own nameref, it is the variable pointed to that becomes local.
  bool declare_local(const Declared& declared, Reference target) {
    const uint32_t scope = shell_.scopes.function_scope();
    const bool through = ((on_ | off_) & Variable::kNameRef) == 0 && is_pointing(target.slot) &&
                         shell_.variable(target.slot).scope == scope;
    if (through && !shell_.variables.follow(target)) return false;
    if (!(through && !target.is_whole()) && !shell_.scopes.declare_local(target.slot)) return false;
    if (!shell_.variable(target.slot).has(Variable::kTemporary)) return apply(declared, target);
    return in_scope(target.slot, scope, [&] { return apply(declared, target); });
  }

  // Makes no local: this is about whichever binding shows.
  bool declare_shared(const Declared& declared, Reference target) {
    const Slot named = target.slot;
    if ((on_ & Variable::kNameRef) != 0 || !is_pointing(named)) return apply(declared, target);
    const bool detaches = (off_ & Variable::kNameRef) != 0;
    if (detaches && (shell_.variable(named).has(Variable::kReadOnly) ||
                     (on_ == 0 && off_ == Variable::kNameRef && !declared.assigns)))
      return apply(declared, target);
    if (!target.is_whole() && declared.assigns) return apply(declared, target);  // it becomes an array itself
    if (!shell_.variables.follow(target)) return false;
    if (!declares() && !target.is_whole())
      return fail(formatted("`{}'", shell_.variable(named).value.view()), "not a valid identifier");
    if (is_pointing(target.slot) && !target.is_whole()) shell_.variables.make_array(target.slot, false);  // a cycle
    const bool global = flags_['g'] || is_pointing(target.slot);
    const bool done =
        global ? in_scope(target.slot, 0, [&] { return apply(declared, target); }) : apply(declared, target);
    if (detaches) shell_.state.variables.edit(named).flags &= ~Variable::kNameRef;
    return done;
  }

  bool point(const Declared& declared, Slot slot) {
    if (declared.items && !shell_.variables.assign_array(slot, *declared.items, declared.append)) return false;
    if (declared.assigns && (on_ & Variable::kInteger) != 0)
      return fail(declared.name, "a number cannot name a variable");
    if (declared.target != declared.name || declared.items || shell_.variable(slot).has(Variable::kArrayFlags)) {
      return fail(declared.target, "reference variable cannot be an array");
    }
    Value name = declared.assigns && !declared.append ? Value() : shell_.variable(slot).value;
    if (declared.assigns) name.append(declared.value);
    if (!name.is_unset()) {
      const Declared pointed(name);
      if (!pointed.valid || pointed.assigns)
        return fail(formatted("`{}'", name.view()),
                    name.is_empty_text() ? "not a valid identifier" : "invalid variable name for name reference");
      if (pointed.name == declared.name && shell_.variable(slot).scope == 0)
        return fail(declared.name, "nameref variable self references not allowed");
      if (pointed.name == declared.name) process_.warn("warning: {}: circular name reference", declared.name);
    }
    Variable& variable = shell_.state.variables.edit(slot);
    variable.value = std::move(name);
    variable.flags = (variable.flags & ~(off_ | Variable::kInteger | Variable::kCaseFlags | Variable::kComputed)) |
                     (on_ & ~Variable::kArrayFlags);
    return true;
  }

  bool shape(const Declared& declared, const Reference& target) {
    const Slot slot = target.slot;
    const bool associative = (on_ & Variable::kAssociative) != 0;
    const bool implied =
        (declared.items || declared.target != declared.name) && !shell_.variable(slot).has(Variable::kAssociative);
    if (shell_.variable(slot).has(off_ & Variable::kArrayFlags))
      return fail(declared.name, "cannot destroy array variables in this way");
    if (!declares() && !declared.assigns) return true;
    if (((on_ & Variable::kArrayFlags) == 0 && !implied) || shell_.variables.make_array(slot, associative)) return true;
    return fail(declared.name, associative ? "cannot convert indexed to associative array"
                                           : "cannot convert associative to indexed array");
  }

  bool assign(const Declared& declared, const Reference& target) {
    if (declared.items) return shell_.variables.assign_array(target.slot, *declared.items, declared.append);
    // declare -a a='(1 2)' is an array literal after all.
    const std::string_view text = declared.value;
    const bool may_be_literal = shell_.variable(target.slot).has(Variable::kArrayFlags) &&
                                (declares() || (on_ & Variable::kArrayFlags) != 0) &&
                                (target.key.is_unset() || (on_ & Variable::kArrayFlags) != 0);
    if (!may_be_literal || !text.starts_with('(') || !text.ends_with(')'))
      return shell_.variables.assign(target, Value::parsed(text), declared.append);
    const Value items = shell_.expand_elements(text.substr(1, text.size() - 2),
                                               shell_.variable(target.slot).has(Variable::kAssociative));
    return items.is_list() && shell_.variables.assign_array(target.slot, items.as<Array>().items(), declared.append);
  }

  bool apply(const Declared& declared, const Reference& target) {
    const Slot slot = target.slot;
    const uint32_t forbidden = (off_ & Variable::kReadOnly) | ((is_pointing(slot) ? off_ : on_) & Variable::kNameRef);
    if (shell_.variable(slot).has(Variable::kReadOnly) && (declared.assigns || forbidden != 0)) {
      if (declares() && !declared.items) return fail(shell_.name_of(slot), "readonly variable");
      shell_.error("{}: readonly variable", shell_.name_of(slot));
      if (declared.items) shell_.abandon();
      return false;
    }
    if ((on_ & Variable::kNameRef) != 0) return point(declared, slot);
    if (!shape(declared, target)) return false;
    if (on_ == 0 && !declares() && !declared.assigns && !shell_.variable(slot).exists()) return true;
    constexpr uint32_t kAfterwards = Variable::kReadOnly | Variable::kArrayFlags;
    Variable& variable = shell_.state.variables.edit(slot);
    variable.flags = (variable.flags & ~(off_ & ~Variable::kNameRef)) | (on_ & ~kAfterwards) | Variable::kDeclared;
    // In `x=1 export x`, and in `x=1 f` where f exports x, the temporary variable stays.
    if ((on_ & (Variable::kExported | Variable::kReadOnly)) != 0) variable.flags &= ~Variable::kTemporary;
    const bool done = !declared.assigns || assign(declared, target);
    if (!done && shell_.variable(slot).has(Variable::kNameRef) && shell_.variable(slot).scope == 0) {
      shell_.scopes.unset(slot);  // as bash drops a nameref whose first value is no name
      return false;
    }
    Variable& after = shell_.state.variables.edit(slot);
    after.flags = (after.flags & ~off_) | (on_ & Variable::kReadOnly);
    return done;
  }

  Shell& shell_;
  Process& process_;
  Verb verb_;
  const Flags& flags_;
  uint32_t on_ = 0;
  uint32_t off_ = 0;
};

// `local -r x=1` and the like, where the name hides nothing unusual: the same as Declaration, at its price. Nothing,
// with nothing done, for any other word.
std::optional<bool> declare_everyday_local(Shell& shell, Value& word, uint32_t attributes) {
  const bool compound = word.tag() == Value::kCompound;
  const std::string_view text = compound ? word.as<Array>().items()[0].view() : word.view();
  const size_t length = name_length(text);
  const bool assigns = length < text.size();
  if (length == 0 || (assigns && (text[length] != '=' || (!compound && (attributes & Variable::kArrayFlags) != 0))))
    return std::nullopt;
  const Slot slot = shell.slot_of(text.substr(0, length));
  Variable* local = shell.scopes.declare_plain_local(slot);
  if (local == nullptr) return std::nullopt;
  owe_bytes(text.size(), price::kScan);
  owe_bytes(length, price::kByteLoop);
  owe(price::kItem);
  local->flags |= (attributes & ~Variable::kReadOnly) | Variable::kDeclared;
  bool done = true;
  if (compound) done = shell.variables.assign_array(slot, word.as<Array>().items().subspan(1), false);
  else if (assigns) done = shell.assign(slot, Value::parsed(text.substr(length + 1)));
  if ((attributes & Variable::kReadOnly) != 0) shell.state.variables.edit(slot).flags |= Variable::kReadOnly;
  return done;
}

Status declare_everyday_locals(Shell& shell, Verb verb, const Flags& flags) {
  const uint32_t attributes = (flags['r'] ? Variable::kReadOnly : 0U) | (flags['i'] ? Variable::kInteger : 0U) |
                              (flags['a'] ? Variable::kIndexed : 0U) | (flags['A'] ? Variable::kAssociative : 0U);
  return declare_each(shell, flags.operands, [&](Value& word) {
    const std::optional<bool> done = declare_everyday_local(shell, word, attributes);
    return done ? *done : Declaration(shell, verb, flags).declare(word);
  });
}

template <Verb Which>
Status run_declaration(Shell& shell, Arguments arguments) {
  if (Which == Verb::Local && shell.scopes.function_scope() == 0) {
    for (Value& word : arguments) {  // bash assigns an array literal as it expands it, before `local` can object
      const Declared declared(word);
      if (declared.items) shell.variables.assign_array(shell.slot_of(declared.name), *declared.items, declared.append);
    }
    return shell.process.fail("can only be used in a function");
  }
  static constexpr Flags::Spec kSpec(Which == Verb::Export || Which == Verb::ReadOnly ? "aAfnp" : "+aAcfFgiIlnprtux");
  const Flags flags(shell, arguments, kSpec);
  if (!flags) return kUsageStatus;
  if ((Which == Verb::Local || Which == Verb::Declare) && shell.scopes.function_scope() > 0 &&
      !flags.operands.empty() && (flags.only("ria") || flags.only("riA")) && shell.process.kernel().optimising) {
    return declare_everyday_locals(shell, Which, flags);
  }
  const OptionOverride inherit(shell.state.options, ShellOption::LocalvarInherit, flags['I']);
  return Declaration(shell, Which, flags).run();
}

bool unset_function(Shell& shell, std::string_view name) {
  const std::optional<Slot> slot = shell.names.find(name);
  const Function* function = slot ? shell.commands.find_function(*slot) : nullptr;
  if (function == nullptr) return true;
  if ((function->flags & Function::kReadOnly) != 0) {
    shell.process.warn("{}: cannot unset: readonly function", name);
    return false;
  }
  shell.commands.set_function(*slot, nullptr);
  return true;
}

bool unset_one(Shell& shell, const Flags& flags, std::string_view word) {
  if (flags['f']) return unset_function(shell, word);
  const std::string_view name = word.substr(0, name_length(word));
  const bool well_formed = !name.empty() && (name == word || (word[name.size()] == '[' && word.ends_with(']')));
  if (!well_formed && flags['v']) {
    shell.process.warn("`{}': not a valid identifier", word);
    return false;
  }
  const std::optional<Slot> slot = well_formed ? shell.variables.find(name) : std::nullopt;
  if (!slot || !shell.variable(*slot).exists()) return flags.any() || unset_function(shell, word);
  const Variable& variable = shell.variable(*slot);
  if (flags['n']) {
    if (variable.has(Variable::kReadOnly)) {
      shell.process.warn("{}: cannot unset: readonly variable", name);
      return false;
    }
    if (variable.has(Variable::kNameRef)) shell.scopes.unset(*slot);
    return true;
  }
  std::optional<Reference> reference = shell.variables.parse_reference(word);
  return !reference || shell.variables.unset(std::move(*reference));
}

Status run_unset(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "fnv");
  if (!flags) return kUsageStatus;
  if (flags['f'] && flags['v']) return shell.process.fail("cannot simultaneously unset a function and a variable");
  bool all_done = true;
  for (size_t index = 0; index < flags.operands.size() && shell.flow == Flow::None; ++index) {
    charge(2 * price::kItem);
    all_done &= unset_one(shell, flags, flags.operands[index].str());
  }
  if (!all_done) shell.note_misuse();
  return all_done ? 0 : 1;
}

constexpr std::string_view kDeclareUsage = "[-aAfFgiIlnrtux] [-p] [name[=value] ...]";

}  // namespace

extern constexpr Builtin kDeclare{"declare", run_declaration<Verb::Declare>, kDeclareUsage,
                                  "set or show variables and their attributes"};
extern constexpr Builtin kTypeset{"typeset", run_declaration<Verb::Declare>, kDeclareUsage, "the same as declare"};
extern constexpr Builtin kLocal{"local", run_declaration<Verb::Local>, "[option] name[=value] ...",
                                "make variables that last until the function returns"};
extern constexpr Builtin kExport{"export", run_declaration<Verb::Export>, "[-fnp] [name[=value] ...]",
                                 "pass variables or functions to commands", Builtin::kSpecial};
extern constexpr Builtin kReadonly{"readonly", run_declaration<Verb::ReadOnly>, "[-aAfp] [name[=value] ...]",
                                   "forbid changes to variables or functions", Builtin::kSpecial};
extern constexpr Builtin kUnset{"unset", run_unset, "[-f] [-v] [-n] [name ...]",
                                "remove variables, elements or functions", Builtin::kSpecial};

}  // namespace fuelsh
