// A shell's life: how it starts, what a subshell inherits, and how each ends.
#include <algorithm>

#include "compiler/compile.h"
#include "runtime/base/caught.h"
#include "runtime/base/override.h"
#include "runtime/process/spawn.h"
#include "runtime/state/dash.h"
#include "runtime/state/login.h"
#include "vm/dash.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

constexpr std::string_view kLoginScript =
    "[[ -f /etc/profile ]] && . /etc/profile\n"
    "if [[ -f ~/.bash_profile ]]; then . ~/.bash_profile; elif [[ -f ~/.bash_login ]]; then . ~/.bash_login\n"
    "elif [[ -f ~/.profile ]]; then . ~/.profile; fi";

constexpr std::string_view kDashLoginScript =
    "if [ -f /etc/profile ]; then . /etc/profile; fi; if [ -f ~/.profile ]; then . ~/.profile; fi";

constexpr std::string_view kStartupScript = R"(if [[ -f ${BASH_ENV@P} ]]; then . "${BASH_ENV@P}"; fi)";

void describe_script(Vm& vm, const ShellInvocation& invocation) {
  const std::string_view source = invocation.command.value_or("");
  ParseState state = vm.parse_state();
  state.max_nesting = vm.loader.limits.nesting;
  const auto describe =
      invocation.action == ShellInvocation::Action::PrettyPrint ? reprint_script : list_locale_strings;
  if (const std::optional<String> text =
          source.size() <= vm.loader.limits.size ? describe(source, state) : std::nullopt) {
    vm.process.out().write(*text);
    return vm.set_status(vm.process.conclude(0));
  }
  vm.set_option(ShellOption::NoExec, true);  // reading it again reports what is wrong
  vm.run_text(source, {vm.running_file()});
}

}  // namespace

Vm::Vm(Loader& shared, Process& own_process, const SlotTable<Variable>& variables)
    : Shell(variables, own_process, shared.names), loader(shared) {
  process.environment = this;
  process.shell = this;
  process.signals.listener = this;
  state.shell_pid = process.pid();
  state.parent_pid = process.parent_pid;
  state.seconds_origin = process.now();
  state.name = Value("bash");
  state.directory = variable(slot::kPwd).value;
  update_cautions();
}

Vm::Vm(Loader& shared, Process& own_process, const ShellState& saved)
    : Shell(saved, own_process, shared.names), loader(shared) {
  process.environment = this;
  process.shell = this;
  process.signals.listener = this;
}

Vm::Vm(Vm& parent, Process& own_process)
    : Shell(parent.state, own_process, parent.names),
      loader(parent.loader),
      frame(parent.frame),
      trap_runner(*this, parent.trap_runner),
      tracer(*this, parent.tracer),
      launched_as(parent.launched_as),
      inherited_calls_(parent.inherited_calls_),
      launched_at_(parent.launched_at_),
      input_is_piped_(parent.input_is_piped_),
      is_copy_(true) {
  owe(price::kSubshell + state.variables.size() / 65536 * 64);
  ++current_meter->subshells;
  process.environment = this;
  process.shell = this;
  process.signals.listener = this;
  ++state.subshell_depth;
  state.interactive = false;
  state.random.seeded = false;
  job_role.is_quiet = parent.job_role.is_quiet;
  if (state.cautions.has(Cautions::kSignalled)) update_cautions();
  scopes.inherit(parent.scopes);
  if (state.traps.actions().get() == nullptr) return;
  state.traps.enter_subshell((option(ShellOption::ErrTrace) ? trap_bit(kErrorTrap) : 0) |
                             (option(ShellOption::FuncTrace) ? trap_bit(kDebugTrap) | trap_bit(kReturnTrap) : 0));
  update_cautions();
}

void Vm::detach() {
  own_calls_ = call_sites();
  inherited_calls_ = &own_calls_;
  starts_in_test = frame->is_tested();
  frame = nullptr;
  if (state.arguments.owner || state.arguments.items.empty()) return;
  Vector<Value> copies(state.arguments.items.begin(), state.arguments.items.end());
  set_arguments(copies);
}

void Vm::import_variable(std::string_view name, std::string_view value) {
  charge(price::kItem);
  constexpr std::string_view kFunctionPrefix = "BASH_FUNC_";
  if (name.starts_with(kFunctionPrefix) && name.ends_with("%%") && value.starts_with("() ")) {
    name = name.substr(kFunctionPrefix.size(), name.size() - kFunctionPrefix.size() - 2);
    // Only a definition may run, never a command after it.
    const Ref<Unit> unit = loader.load(formatted("{} {}", name, value), Grammar::Script, {.extglob = true}, false);
    const std::optional<uint32_t> at = unit->program->lone_definition;
    if (!at) return;
    const Origin origin{Value("environment"), -1};
    Frame running(frame, *unit, unit->program->chunks[0], origin);
    op_Define(*this, running, unit->code[*at]);
    commands.change_flags(slot_in(unit->code[*at].b), Function::kExported, 0);
    return;
  }
  if (name == "SHELLOPTS" || name == "BASHOPTS") {
    for (size_t start = 0, end = 0; start < value.size(); start = end + 1) {
      end = std::min(value.find(':', start), value.size());
      charge(std::size(kShellOptions));
      if (const auto which = option_named(value.substr(start, end - start), name[0] == 'B')) set_option(*which, true);
    }
  }
  // A name that is no identifier cannot be expanded, and is still passed on.
  const Slot slot = slot_of(name);
  Variable& target = state.variables.edit(slot);
  if (slot == slot::kUnderscore) return;
  target.flags |= Variable::kExported;
  if (slot == slot::kIfs || slot == slot::kOptind ||
      target.has(Variable::kComputed | Variable::kReadOnly | Variable::kIndexed))
    return;
  target.value = Value::parsed(value);
  variables.changed(slot);
  // A shell that starts in a locale that is not installed is in C.
  if (slot == slot::kLang || slot == slot::kLcAll || slot == slot::kLcCtype) state.utf8 = process.utf8();
}

void Vm::set_directory(std::string_view path) {
  state.directory = Value(path);
  assign(slot::kPwd, state.directory);
}

void Vm::inherit_from_process() {
  state.traps.fix_as_ignored(process.signals.ignored);
  const Value claimed = read(slot::kPwd);
  const Result<Stat> there = claimed.view().starts_with('/') ? process.files.stat(claimed.view()) : Errno::NotFound;
  const bool true_claim = there && there->inode == process.files.stat(".")->inode;
  set_directory(true_claim ? String(claimed.view()) : *process.files.current_directory());
}

Status Loader::launch(Process& process, const ShellInvocation& invocation) {
  charge(price::kShell);
  const Environment& inherited = *process.environment;
  const Override environment(process.environment, process.environment);
  const Override prefix(process.shell, process.shell);
  const Override listener(process.signals.listener, process.signals.listener);
  const Override<uint64_t> handlers(process.signals.caught, 0);
  if (invocation.dash_builtin != nullptr) return launch_dash(*this, process, invocation);
  Vm vm(*this, process, image.bare);
  vm.note_launch();
  vm.state.utf8 = false;
  if (!process.files.who.is_usual()) show_credentials(vm);
  if (process.program != nullptr) {
    const Prepaid prepaid;  // by the price of a shell
    vm.launched_as = Value(process.program->describe());
  }
  vm.state.called_sh = process.name == "sh";
  inherited.for_each([&](std::string_view name, std::string_view value) {
    if (!invocation.restricted || (name != "SHELLOPTS" && !name.starts_with("BASH_FUNC_")))
      vm.import_variable(name, value);
  });
  vm.inherit_from_process();
  int64_t level = 0;
  vm.read(slot::kShlvl).to_integer(level);
  vm.assign(slot::kShlvl, Value::of(level >= 0 && level < 1000 ? level + 1 : 1));
  return vm.run_main(invocation);
}

void Vm::run_script_file(std::string_view path) {
  String found(path);
  if (!contains(path, '/') && !process.files.stat(path) && !is_dash())
    found = commands.find_program(path, false).value_or(found);
  Result<Reader> file = process.open_reader(found == "-" ? "./-" : found);
  const Bytes text = file ? file->all() : Bytes();
  const bool binary = contains(text.view().substr(0, std::min<size_t>(text.view().find('\n'), 80)), '\0');
  if (file && (!binary || is_dash())) {
    // What is appended to the file while it runs is run too.
    Origin origin{script_file_};
    for (Bytes part = text; !part.empty();) {
      run_text(part, origin);
      const Bytes done = std::exchange(part, flow == Flow::None ? Reader(Ref(file->stream())).all() : Bytes());
      if (!part.empty()) origin.line_base += static_cast<int>(std::ranges::count(done.view(), '\n'));
    }
    return;
  }
  if (is_dash()) {  // which reads a directory as an empty file
    if (file.error() == Errno::IsDirectory) return;
    process.write_error(formatted("{}: 0: {}\n", process.called_as, dash_open_failure(path, file.error(), false)));
    return set_status(kDashFailure);
  }
  process.write_error(
      formatted("bash: {}: {}\n", path, binary ? "cannot execute binary file" : describe(file.error())));
  set_status(file.error() == Errno::NotFound ? kNotFound : kCannotExecute);
}

void Vm::reset_after_run() {
  flow = Flow::None;
  word.reset();
  scopes.reset();
  undo_to(0);
  state.argument_stack = {};
  if (!process.kernel().as_linux) process.limits = {};
  if (state.cautions.has(Cautions::kSignalled)) update_cautions();
  process.out().rebind(nullptr);
  state.loop_depth = 0;
}

Status Vm::run_main(const ShellInvocation& invocation) {
  state.name = Value(invocation.name);
  state.interactive = invocation.interactive;
  state.source_flag = invocation.command ? 'c' : invocation.script ? 0 : 's';
  if (!invocation.arguments.empty()) {
    Vector<Value> arguments(invocation.arguments.begin(), invocation.arguments.end());
    set_arguments(arguments);
  }
  if (invocation.interactive) set_option(ShellOption::ExpandAliases, true);
  if (invocation.login) set_option(ShellOption::LoginShell, true);
  for (const auto& [which, on] : invocation.options) set_option(which, on);
  if (invocation.command && !invocation.script) {
    const Prepaid prepaid;  // by the price of reading it
    state.command_string = Value(*invocation.command);
  }
  own_calls_.clear();
  script_file_ = Value(invocation.script.value_or(""));
  if (invocation.script) own_calls_.push_back({Value("main"), script_file_, 0});

  run_to_end([&] {
    if (invocation.action != ShellInvocation::Action::Run) return describe_script(*this, invocation);
    if (invocation.login && !invocation.no_profile) run_text(is_dash() ? kDashLoginScript : kLoginScript, {});
    if (variable(slot::kBashEnv).exists() && !state.interactive && !option(ShellOption::Posix))
      run_text(kStartupScript, {});
    if (flow != Flow::None) return;
    if (invocation.restricted) enter_restricted_mode();
    if (invocation.command) run_text(*invocation.command, {script_file_, 0, invocation.script ? "" : "-c"});
    else if (invocation.script) run_script_file(*invocation.script);
    else run_stream({});
  });
  return status();
}

void Vm::run_to_end(FunctionRef<void()> body) {
  const Override<const Locator*> locator(process.scheduler().current().locator, this);
  const bool killed = caught<Killed>(body).has_value();
  // In bash a fatal signal still runs the EXIT trap, unless it is KILL.
  if (killed && (is_dash() || !state.traps.is_active(kExitTrap) || !process.signals.hold_signal())) throw Killed{};
  if (killed) process.out().rebind(nullptr);  // the builtin that was cut short has not let go of its output
  if (flow == Flow::DashError) set_status(kDashFailure);
  exited_ = flow == Flow::Exit;
  if (flow != Flow::Exit && (!state.interactive || killed)) exit(status());
  if (killed) process.signals.release_signal();
}

Status Vm::run_process(FunctionRef<void()> body) {
  return process.signals.run([&] {
    run_to_end(body);
    return status();
  });
}

}  // namespace fuelsh
