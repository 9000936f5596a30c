// Looking at a run that is not being stepped. Nothing here may change it: not its bill, its memory or what it has read.
#include "host/api/file_request.h"
#include "host/api/running_script.h"
#include "host/pause/line_stepper.h"

namespace fuelsh {

// Keeps other threads out, and gives the shell that the run is in.
class Inspection {
 public:
  explicit Inspection(RunningScript& run) : turn_(run.take_turn()), core_(*run.core_) {
    // Once the run is over, its sandbox shows how it ended, until that is used again.
    if (run.done()) core_.require_idle();
    const Vm* running = run.done() ? nullptr : Vm::running_in(run.scheduler());
    shell = running != nullptr ? running : &core_.guest->shell;
  }

  // Over a copy of the tree, since reading a mount keeps what it has read.
  void visit_files(const std::function<void(Files&)>& visit) const {
    SandboxCore::Guest& guest = *core_.guest;
    Tree tree = guest.kernel.tree;
    tree.witness = nullptr;
    tree.allow_entries(Meter::kUnlimited);
    Onlooker onlooker;
    Files files(tree, onlooker);
    files.cwd = shell->process.files.cwd;
    files.acts_for_host = true;
    visit(files);
  }

  const Vm* shell;

 private:
  struct Onlooker final : FilesOwner {
    Nanoseconds now() const override { return 0; }
    Result<Stat> stat_descriptor(int /*fd*/) const override { return Errno::NotFound; }
    void note_lack(std::string_view /*what*/) override {}
  };

  const std::unique_lock<std::recursive_mutex> turn_;
  const Unmetered unmetered_;
  SandboxCore& core_;
};

namespace {

std::optional<VariableValue> parameter_of(const Shell& shell, std::string_view name) {
  const auto& arguments = shell.state.arguments.items;
  if (name == "?") return std::to_string(shell.status());
  if (name == "#") return std::to_string(arguments.size());
  if (name == "0") return std::string(Text(shell.state.name));
  if (name == "@") {
    std::map<int64_t, std::string> all;
    for (const Value& argument : arguments) all.emplace(std::ssize(all) + 1, Text(argument).view());
    return all;
  }
  const std::optional<int64_t> index = all_digits(name) ? parse_integer(name) : std::nullopt;
  if (!index || *index < 1 || *index > std::ssize(arguments)) return std::nullopt;
  return std::string(Text(arguments[static_cast<size_t>(*index - 1)]));
}

VariableValues list_variables(const Shell& shell, bool only_locals) {
  VariableValues all;
  const uint32_t function = shell.scopes.function_scope();
  for (Slot slot = 0; slot < std::min<size_t>(shell.names.size(), shell.state.variables.size()); ++slot) {
    const Variable& variable = shell.variable(slot);
    if (variable.value.is_unset() || (only_locals && (function == 0 || variable.scope != function))) continue;
    all.emplace(shell.name_of(slot), host_value(variable.value));
  }
  return all;
}

}  // namespace

void RunFiles::visit_files(const std::function<void(Files&)>& /*visit*/) {
  throw Error("a run's files can only be read; a host command can change them");
}

void RunFiles::serve(const FileRequest& request, const std::function<void(Files&)>& visit) {
  if (request.changes_files()) return visit_files(visit);
  Inspection(run_).visit_files(visit);
}

FileAccess& Run::files() const { return running_->files(); }

std::optional<VariableValue> Run::variable(std::string_view name) const {
  const Inspection inspection(*running_);
  return is_name(name) ? host_variable(*inspection.shell, name) : parameter_of(*inspection.shell, name);
}

VariableValues Run::variables() const { return list_variables(*Inspection(*running_).shell, false); }
VariableValues Run::locals() const { return list_variables(*Inspection(*running_).shell, true); }
std::string Run::cwd() const { return std::string(Text(Inspection(*running_).shell->state.directory)); }

std::string RunningScript::shown_file(std::string file) const {
  return file.empty() && options_.from_file ? options_.name : std::move(file);
}

std::vector<StackFrame> RunningScript::shown_calls(const std::vector<Locator::Call>& calls) const {
  std::vector<StackFrame> stack;
  for (const Locator::Call& call : calls) stack.push_back({call.function, call.line, shown_file(call.file)});
  return stack;
}

const LineStepper* RunningScript::stopped_stepper() const {
  return stepper_ && stepper_->is_stopped() ? stepper_.get() : nullptr;
}

int Run::line() const {
  const auto turn = running_->take_turn();
  if (running_->done()) return 0;
  const LineStepper* stepper = running_->stopped_stepper();
  return stepper != nullptr ? stepper->line() : running_->scheduler().line();
}

std::string Run::file() const {
  const auto turn = running_->take_turn();
  if (running_->done()) return {};
  if (const LineStepper* stepper = running_->stopped_stepper()) return running_->shown_file(stepper->file());
  const Locator* place = running_->scheduler().locator();
  return running_->shown_file(place != nullptr ? place->file() : "");
}

std::vector<StackFrame> Run::call_stack() const {
  const auto turn = running_->take_turn();
  if (running_->done()) return {};
  const LineStepper* stepper = running_->stopped_stepper();
  return running_->shown_calls(stepper != nullptr ? stepper->call_stack() : running_->scheduler().call_stack());
}

}  // namespace fuelsh
