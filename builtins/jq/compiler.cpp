#include "builtins/jq/compiler.h"

#include <algorithm>

#include "builtins/jq/modules.h"
#include "builtins/jq/scope.h"
#include "runtime/base/caught.h"
#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::jq {
namespace {

using Operand = int32_t;
using Role = Scope::Role;
using NodeList = std::span<const Node* const>;

class Compiler {
 public:
  Compiler(Host& host, Program& program) : host_(host), program_(program) {}

  void run(Source source) {
    const Node* root = &parse_program(syntax_, source);
    Scope* scope = link_imports(host_, syntax_, root);
    program_.functions.emplace_back();
    finish_function(*root, scope);
    program_.constants = std::move(syntax_.constants);
  }

 private:
  struct Unit {
    size_t function = 0;
    int32_t depth = 0;
    bool tracking = false;  // this code may run inside path()
  };

  Function& function() { return program_.functions[unit_.function]; }
  int32_t new_slot() { return static_cast<int32_t>(function().slots++); }
  size_t emit(Op op, int32_t a = 0, int32_t b = 0, int32_t c = 0) {
    charge(price::kAllocation);
    function().code.push_back({.op = op, .a = a, .b = b, .c = c});
    return function().code.size() - 1;
  }
  // Makes an earlier instruction's target the next one.
  void land(size_t jump) { function().code[jump].c = static_cast<int32_t>(function().code.size() - jump); }
  int32_t store() {
    const int32_t slot = new_slot();
    emit(Op::Store, slot);
    return slot;
  }
  int32_t into_new_slot(Op op) { return function().code[emit(op, new_slot())].a; }
  static Operand constant_at(size_t index) { return ~static_cast<Operand>(index); }
  Operand constant(Json value) {
    syntax_.constants.push_back(std::move(value));
    return constant_at(syntax_.constants.size() - 1);
  }
  int32_t list(const Vector<int32_t>& numbers) {
    program_.lists.insert(program_.lists.end(), numbers.begin(), numbers.end());
    return static_cast<int32_t>(program_.lists.size() - numbers.size());
  }
  Scope* declare(Scope* outer, Role role, std::string_view name, int32_t index, const Node* node = nullptr) {
    return syntax_.arena.make<Scope>(outer, role, name, unit_.depth, index, node);
  }
  int32_t levels_to(const Scope& entry) const { return unit_.depth - entry.depth; }

  void finish_function(const Node& body, Scope* scope) {
    compile(body, scope);
    emit(Op::Return);
    Vector<Instruction>& code = function().code;
    for (size_t i = code.size() - 1; i-- > 0;) {
      if (code[i].op == Op::Jump && code[i + static_cast<size_t>(code[i].c)].op == Op::Return) code[i].op = Op::Return;
      code[i].tail = code[i + 1].op == Op::Return;
    }
  }

  // Starts a function inside one of the given depth, and gives the unit to go back to.
  Unit begin_function(int32_t depth) {
    program_.functions.emplace_back();
    return std::exchange(unit_, {program_.functions.size() - 1, depth + 1, true});
  }

  void compile(const Node& node, Scope* scope) {
    charge(price::kAllocation);
    descend([&] { compile_form(node, scope); });
  }

  void compile_form(const Node& node, Scope* scope) {
    switch (node.form) {
      case Form::Constant: emit(Op::Load, constant_at(node.constant)); break;
      case Form::Variable: load_variable(node, scope); break;
      case Form::Call: call(node, scope); break;
      case Form::Index: {
        const Operand key = evaluate(node[1], scope);
        compile(node[0], scope);
        emit(Op::Index, key, int32_t{node.optional});
        break;
      }
      case Form::Each:
        compile(node[0], scope);
        emit(Op::Each, 0, int32_t{node.optional});
        break;
      case Form::Pipe:
        compile(node[0], scope);
        compile(node[1], scope);
        break;
      case Form::Comma: {
        const size_t fork = emit(Op::Fork);
        compile(node[0], scope);
        second_branch(emit(Op::Jump), fork, node[1], scope);
        break;
      }
      case Form::Binary: {
        const Operand right = evaluate(node[1], scope);
        untracked([&] { compile(node[0], scope); });
        function().code[emit(Op::Binary, right)].binary = node.op;
        break;
      }
      case Form::Alternative: alternative(node, scope); break;
      case Form::If: conditional(node, scope); break;
      case Form::Try: {
        const int32_t mark = new_slot();
        const size_t attempt = emit(Op::Try, mark);
        compile(node[0], scope);
        emit(Op::EndTry, mark);
        second_branch(emit(Op::Jump), attempt, node[1], scope);
        break;
      }
      case Form::Array: collect([&] { compile(node[0], scope); }); break;
      case Form::Object:
        emit(Op::Object, list(evaluate_all(node.children, scope)), static_cast<int32_t>(node.children.size()));
        break;
      case Form::Update: update(node, scope); break;
      case Form::Bind: {
        const Operand value = evaluate(node[0], scope);
        destructure(node[1], value, scope, [&](Scope* inner) { compile(node[2], inner); });
        break;
      }
      case Form::Reduce:
      case Form::Foreach: fold(node, scope); break;
      case Form::Label: compile(node[0], declare(scope, Role::Label, node.name, into_new_slot(Op::Clear))); break;
      case Form::Break: {
        const Scope* label = find(scope, Role::Label, node.name);
        if (label == nullptr) undefined(node, formatted("$*label-{}", node.name.substr(1)));
        emit(Op::Break, label->index, levels_to(*label));
        break;
      }
      case Form::Define: compile(node[1], declare(scope, Role::Function, node[0].name, 0, &node[0])); break;
      case Form::End: throw CompileError{R"(Top-level program not given (try "."))"};
      default: break;
    }
  }

  [[noreturn]] static void undefined(const Node& node, std::string_view name) {
    reject(*node.source, node.where, formatted("{} is not defined", name));
  }

  void second_branch(size_t leave_first, size_t enter_second, const Node& branch, Scope* scope) {
    land(enter_second);
    compile(branch, scope);
    land(leave_first);
  }

  // For code whose result is no part of a path.
  void untracked(FunctionRef<void()> body) {
    if (!unit_.tracking) return body();
    const size_t start = function().code.size();
    const int32_t trail = into_new_slot(Op::Suspend);
    unit_.tracking = false;
    body();
    unit_.tracking = true;
    if (function().code.size() == start + 1) function().code.pop_back();
    else emit(Op::Resume, trail);
  }

  // What holds a node's value already, if anything does.
  std::optional<Operand> ready(const Node& node, Scope* scope) {
    if (node.form == Form::Constant) return constant_at(node.constant);
    if (node.form != Form::Variable) return std::nullopt;
    if (const Scope* entry = find(scope, Role::Variable, node.name)) {
      return entry->index < 0 || levels_to(*entry) == 0 ? std::optional(entry->index) : std::nullopt;
    }
    if (const Json* given = host_.variables.find(Json(node.name.substr(1)))) return constant(*given);
    if (node.name != "$ENV") undefined(node, node.name);
    if (!environment_) environment_ = constant(environment_of(host_));
    return environment_;
  }

  void load_variable(const Node& node, Scope* scope) {
    if (const std::optional<Operand> operand = ready(node, scope)) {
      emit(Op::Load, *operand);
    } else {
      const Scope& entry = *find(scope, Role::Variable, node.name);
      emit(Op::LoadOuter, entry.index, levels_to(entry));
    }
  }

  // Runs each node on `.`, the first in the outermost loop, and leaves `.` as it was.
  Vector<Operand> evaluate_all(NodeList nodes, Scope* scope) {
    Vector<Operand> operands;
    std::optional<int32_t> input;
    untracked([&] {
      for (const Node* node : nodes) {
        if (const std::optional<Operand> operand = ready(*node, scope)) {
          operands.push_back(*operand);
          continue;
        }
        if (input) emit(Op::Load, *input);
        else input = into_new_slot(Op::Save);
        compile(*node, scope);
        operands.push_back(store());
      }
      if (input) emit(Op::Restore, *input);
    });
    return operands;
  }
  Operand evaluate(const Node& node, Scope* scope) {
    const Node* const only[] = {&node};
    return evaluate_all(only, scope)[0];
  }

  void collect(FunctionRef<void()> body) {
    const int32_t items = into_new_slot(Op::Clear);
    const size_t loop = emit(Op::Loop);
    body();
    emit(Op::Append, items);
    land(loop);
    emit(Op::TakeArray, items);
  }

  void alternative(const Node& node, Scope* scope) {
    const int32_t found = into_new_slot(Op::Clear);
    const size_t fork = emit(Op::Fork);
    compile(node[0], scope);
    const size_t keep = emit(Op::Keep, found);
    land(fork);
    emit(Op::Otherwise, found);
    compile(node[1], scope);
    land(keep);
  }

  void conditional(const Node& node, Scope* scope) {
    const bool needs_input = node[1].form != Form::Constant || node[2].form != Form::Constant;
    const int32_t input = needs_input ? into_new_slot(Op::Save) : 0;
    untracked([&] { compile(node[0], scope); });
    const size_t branch = emit(needs_input ? Op::Branch : Op::JumpUnless, input);
    compile(node[1], scope);
    second_branch(emit(Op::Jump), branch, node[2], scope);
  }

  void path(const Node& node, Scope* scope) {
    const int32_t trail = into_new_slot(Op::BeginPath);
    const bool tracking = std::exchange(unit_.tracking, true);
    compile(node, scope);
    unit_.tracking = tracking;
    emit(Op::EndPath, trail);
  }

  // All the paths are found first, so that nothing else holds the value while it is changed.
  void update(const Node& node, Scope* scope) {
    untracked([&] {
      const int32_t root = into_new_slot(Op::Save);
      collect([&] { path(node[0], scope); });
      const int32_t deleted = into_new_slot(Op::Clear);
      const size_t all_paths = emit(Op::Loop);
      emit(Op::Each);
      const int32_t place = into_new_slot(Op::Save);
      emit(Op::Detach, root, place);
      const size_t no_value = emit(Op::Loop);
      compile(node[1], scope);
      emit(Op::Attach, root, place);
      land(no_value);
      emit(Op::Take, place);
      emit(Op::Append, deleted);
      land(all_paths);
      emit(Op::Finish, root, deleted);
    });
  }

  void fold(const Node& node, Scope* scope) {
    const int32_t input = into_new_slot(Op::Save);
    compile(node[2], scope);
    const int32_t state = store();
    emit(Op::Restore, input);
    const bool reduce = node.form == Form::Reduce;
    const size_t loop = reduce ? emit(Op::Loop) : 0;
    compile(node[0], scope);
    destructure(node[1], store(), scope, [&](Scope* inner) {
      emit(Op::Take, state);
      compile(node[3], inner);
      emit(reduce ? Op::Store : Op::Save, state);
      if (!reduce) compile(node[4], inner);
    });
    if (!reduce) return;
    emit(Op::Backtrack);
    land(loop);
    emit(Op::Take, state);
  }

  // Gives each variable of a pattern a slot, set to null.
  Scope* declare_all(const Node& pattern, Scope* scope, const Scope* outer) {
    if (pattern.form == Form::Variable) {
      if (find_since(scope, outer, pattern.name) != nullptr) return scope;
      return declare(scope, Role::Variable, pattern.name, into_new_slot(Op::Clear));
    }
    const size_t step = pattern.form == Form::Structure ? 2 : 1;
    for (size_t i = step - 1; i < pattern.children.size(); i += step) {
      scope = descend([&] { return declare_all(pattern[i], scope, outer); });
    }
    return scope;
  }

  // Takes `.` apart. `visible` gains each variable as it is set, for the keys that follow.
  void match(const Node& pattern, Scope* declared, Scope*& visible) {
    if (pattern.form == Form::Variable) {
      const int32_t slot = find(declared, Role::Variable, pattern.name)->index;
      emit(Op::Store, slot);
      visible = declare(visible, Role::Variable, pattern.name, slot);
      return;
    }
    const int32_t whole = store();
    for (size_t i = 0; i < pattern.children.size(); i += 2) {
      emit(Op::Load, whole);
      emit(Op::Index, evaluate(pattern[i], visible));
      descend([&] { match(pattern[i + 1], declared, visible); });
    }
  }

  void destructure(const Node& patterns, Operand value, Scope* scope, FunctionRef<void(Scope*)> body) {
    const bool several = patterns.children.size() > 1;
    if (!several && patterns[0].form == Form::Variable) {
      return body(declare(scope, Role::Variable, patterns[0].name, value));
    }
    Scope* declared = declare_all(patterns, scope, scope);
    const int32_t input = into_new_slot(Op::Save);
    const int32_t mark = new_slot();
    Vector<size_t> matched;
    for (const Node* pattern : patterns.children) {
      // The last pattern's errors are raised again, so that the body always ends one Try.
      const size_t attempt = several ? emit(Op::Try, mark) : 0;
      Scope* visible = scope;
      emit(Op::Load, value);
      untracked([&] { match(*pattern, declared, visible); });
      if (!several) break;
      matched.push_back(emit(Op::Jump));
      land(attempt);
      for (const Scope* entry = declared; entry != scope; entry = entry->outer) emit(Op::Clear, entry->index);
    }
    if (several) native(find_native("error", 0), {});
    for (const size_t jump : matched) land(jump);
    emit(Op::Restore, input);
    body(declared);
    if (several) emit(Op::EndTry, mark);
  }

  void native(NativeFunction run, Vector<Operand> operands) {
    operands.resize(3, operands.empty() ? absent() : operands[0]);
    function().code[emit(Op::Native, operands[0], operands[1], operands[2])].native = run;
  }
  Operand absent() { return constant(Json()); }

  void call(const Node& node, Scope* scope) {
    const size_t arity = node.children.size();
    const bool reserved = node.name.starts_with(':');
    const std::string_view name = node.name.substr(reserved ? 1 : 0);
    if (Scope* entry = reserved ? nullptr : find_callable(scope, name, arity)) {
      if (entry->role == Role::Function) call_function(node, scope, *entry);
      else if (entry->role == Role::Inlined) compile(*entry->node, entry->inner);
      else emit(Op::CallFilter, entry->index, levels_to(*entry));
    } else if (name == "empty" && arity == 0) {
      emit(Op::Backtrack);
    } else if (name == "path" && arity == 1) {
      path(node[0], scope);
    } else if (name == "getpath" && arity == 1) {
      emit(Op::GetPath, evaluate(node[0], scope));
    } else if (name == "range" && arity == 3) {
      const Vector<Operand> bounds = evaluate_all(node.children, scope);
      emit(Op::Range, bounds[0], bounds[1], bounds[2]);
    } else if (const std::string_view text = find_definition(name, arity); !text.empty()) {
      inline_builtin(parse_program(syntax_, {"<builtin>", text})[0], node, scope);
    } else if (const NativeFunction run = find_native(name, arity)) {
      // A native's last argument is the outermost loop.
      Vector<Operand> operands = evaluate_all(Vector<const Node*>(node.children.rbegin(), node.children.rend()), scope);
      std::ranges::reverse(operands);
      native(run, std::move(operands));
    } else {
      undefined(node, formatted("{}/{}", name, arity));
    }
  }

  void inline_builtin(const Node& definition, const Node& node, Scope* scope) {
    Scope* inner = nullptr;
    for (size_t i = 0; i < node.children.size(); ++i) {
      const Node& parameter = definition[i + 1];
      if (parameter.form == Form::Variable) {
        inner = declare(inner, Role::Variable, parameter.name, evaluate(node[i], scope));
      } else {
        inner = declare(inner, Role::Inlined, parameter.name, 0, &node[i]);
        inner->inner = scope;
      }
    }
    compile(definition[0], inner);
  }

  static bool by_value(const Node& parameter) { return parameter.form == Form::Variable && !parameter.also_filter; }

  // A function is compiled when it is first called.
  void compile_function(Scope& entry) {
    const Node& definition = *entry.node;
    const Unit outer = begin_function(entry.depth);
    entry.index = static_cast<int32_t>(unit_.function);
    function().slots = function().parameters = static_cast<uint32_t>(definition.children.size() - 1);
    Scope* scope = &entry;
    for (int32_t slot = 0; const Node* parameter : definition.children.subspan(1)) {
      const std::string_view name = parameter->name;
      if (by_value(*parameter)) scope = declare(scope, Role::Variable, name, slot++);
      else scope = declare(scope, Role::Filter, name.substr(parameter->also_filter ? 1 : 0), slot++);
      if (!parameter->also_filter) continue;
      scope = declare(scope, Role::Variable, name, evaluate(Node{.form = Form::Call, .name = scope->name}, scope));
    }
    finish_function(definition[0], scope);
    unit_ = outer;
  }

  void call_function(const Node& node, Scope* scope, Scope& entry) {
    if (entry.index == 0) compile_function(entry);
    Vector<int32_t> arguments;
    for (size_t i = 0; i < node.children.size(); ++i) {
      const Node& argument = node[i];
      const bool bare_call = argument.form == Form::Call && argument.children.empty();
      const Scope* callee = bare_call ? find_callable(scope, argument.name, 0) : nullptr;
      if (by_value((*entry.node)[i + 1])) {
        arguments.insert(arguments.end(), {kValueArgument, evaluate(argument, scope), 0});
      } else if (callee != nullptr && callee->role == Role::Filter) {
        arguments.insert(arguments.end(), {kForwardedArgument, callee->index, levels_to(*callee)});
      } else {
        const Unit outer = begin_function(unit_.depth);
        finish_function(argument, scope);
        arguments.insert(arguments.end(), {kFilterArgument, static_cast<int32_t>(unit_.function), 0});
        unit_ = outer;
      }
    }
    emit(Op::Call, entry.index, levels_to(entry), list(arguments));
  }

  Host& host_;
  Program& program_;
  Syntax syntax_;
  Unit unit_;
  std::optional<Operand> environment_;
};

}  // namespace

String compile(Host& host, Source source, Program& program) {
  charge(price::kProgram);
  std::optional<CompileError> error = caught<CompileError>([&] { Compiler(host, program).run(source); });
  if (!error) return {};
  charge(price::kUnwind);
  return std::move(error->message);
}

}  // namespace fuelsh::jq
