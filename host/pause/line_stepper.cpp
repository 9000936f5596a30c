#include "host/pause/line_stepper.h"

#include "host/api/running_script.h"

namespace fuelsh {
namespace {

constexpr size_t kMostCallsShown = 200;

std::span<const Locator::Call> innermost_calls(const std::vector<Locator::Call>& calls) {
  return std::span(calls).last(std::min(calls.size(), kMostCallsShown));
}

}  // namespace

LineStepper::LineStepper(Scheduler& scheduler, CodeProfiler* profiler, std::string_view name, std::string_view script,
                         std::string directory)
    : scheduler_(scheduler), profiler_(profiler), directory_(std::move(directory)), sources_(scheduler, name, script) {
  wants_commands = true;
}

std::string LineStepper::path_of(std::string_view file) const {
  return file.empty() || file == sources_.own_name() ? "" : absolute_path(directory_, file);
}

void LineStepper::set_breakpoints(std::string_view file, const std::vector<int>& lines) {
  breakpoints_[path_of(file)] = {lines.begin(), lines.end()};
}

const std::string* LineStepper::source_of(std::string_view file) const {
  const std::string path = path_of(file);
  for (size_t index = sources_.size(); index-- > 0;) {
    if (sources_[index].path == path) return &sources_[index].lines.source();
  }
  return nullptr;
}

std::vector<Locator::Call> LineStepper::call_stack() const {
  const std::span<const Locator::Call> calls = innermost_calls(task_->calls);
  return {calls.rbegin(), calls.rend()};
}

void LineStepper::task_started(const Task& task) {
  if (profiler_ != nullptr) profiler_->task_started(task);
  const std::span<const Locator::Call> calls = innermost_calls(task_->calls);
  tasks_[&task] = {{task_->levels.back()}, {calls.begin(), calls.end()}};
}

void LineStepper::task_runs(const Task& task) {
  if (profiler_ != nullptr) profiler_->task_runs(task);
  task_ = &tasks_[&task];
}

void LineStepper::task_ended(const Task& task) {
  if (profiler_ != nullptr) profiler_->task_ended(task);
  task_ = &no_task_;
  tasks_.erase(&task);
}

LineStepper::Level& LineStepper::enter_level() {
  Level& level = task_->levels.emplace_back(Level(task_->levels.back()));
  level.opened_call = false;
  return level;
}

void LineStepper::leave() {
  if (profiler_ != nullptr) profiler_->leave();
  if (task_->levels.back().opened_call) task_->calls.pop_back();
  task_->levels.pop_back();
}

void LineStepper::enter_command(std::string_view name) {
  if (profiler_ != nullptr) profiler_->enter_command(name);
  enter_level();
}

void LineStepper::enter_function(std::string_view name) {
  if (profiler_ != nullptr) profiler_->enter_function(name);
  enter_level();
}

void LineStepper::enter_next_command(const Frame& frame) {
  if (profiler_ != nullptr) profiler_->enter_next_command(frame);
  enter_level();
}

void LineStepper::paying_for(const Frame& frame, const Instruction* first) {
  if (profiler_ != nullptr) profiler_->paying_for(frame, first);
}

void LineStepper::enter_frame(const Frame& frame) {
  if (profiler_ != nullptr) profiler_->enter_frame(frame);
  Level& level = enter_level();
  level.code = sources_.file_of(frame);
  level.pc = 0;
  const bool starts_shell = std::exchange(level.in_frame, true) && frame.outer == nullptr && is_at_the_top(frame);
  if (frame.callee == Frame::kNoCall && !starts_shell) return;
  const std::string_view name = frame.callee == Frame::kNoCall    ? "(shell)"
                                : frame.callee == Frame::kSourced ? "source"
                                                                  : Vm::running_in(scheduler_)->name_of(frame.callee);
  task_->calls.push_back({std::string(name.substr(0, 256)), level.line, sources_[level.file].path});
  level.opened_call = level.is_new = true;
  ++level.depth;
}

bool LineStepper::should_stop(const Level& level) const {
  if (stop_at != 0) return lines_reached_ >= stop_at;
  if (wanted == StepTo::NextLine || (wanted == StepTo::Over && level.depth <= depth_of_last_stop_) ||
      (wanted == StepTo::Out && level.depth < depth_of_last_stop_))
    return true;
  const auto lines = breakpoints_.find(sources_[level.file].path);
  return lines != breakpoints_.end() && lines->second.contains(level.line);
}

// `a; b` is one visit to a line, and each round of a loop within a line is another.
void LineStepper::before_command(const Frame& frame) {
  Level& level = task_->levels.back();
  if (!level.code) return;
  size_t pc = frame.unit.index_of(frame.pc);
  bool comes_again = pc <= level.pc;
  if (frame.pc->op == Op::ForNext) {  // it stands after its body, and runs once more to find that no word is left
    const int64_t round = frame.registers[frame.pc->a + 1].integer();
    if (round >= std::ssize(frame.registers[frame.pc->a].as<Array>().items())) return;
    comes_again = round > 0;
    pc = 0;
  }
  const int line = frame.line();
  const bool arrives = level.is_new || comes_again || line != level.line || *level.code != level.file;
  level.file = *level.code;
  level.line = line;
  level.pc = pc;
  level.is_new = false;
  if (!arrives) return;
  ++lines_reached_;
  if (!should_stop(level)) return;
  depth_of_last_stop_ = level.depth;
  const Override stopped(stopped_, true);
  scheduler_.hold(RunState::Stopped);
}

void RunningScript::debug() {
  if (done_ || !options_.debug || stepper_) return;
  Vm& shell = core_->guest->shell;
  const std::string_view text = compiled_ ? std::string_view(compiled_->source) : script_;
  stepper_ = std::make_unique<LineStepper>(scheduler(), CodeProfiler::of(scheduler()), options_.name,
                                           options_.from_stdin ? "" : text, std::string(Text(shell.state.directory)));
  scheduler().profiler = stepper_.get();
  shell.reports_calls = true;
}

LineStepper& RunningScript::stepper() const {
  if (!stepper_) throw Error("only a run that was started with `debug` can stop at lines");
  return *stepper_;
}

uint64_t RunningScript::lines_reached() const { return stepper_ ? stepper_->lines_reached() : 0; }

Step Run::step_line(StepTo where, uint64_t fuel) {
  const Override<std::optional<StepTo>> wanted(running_->stepper().wanted, where);
  return step(fuel);
}

void Run::set_breakpoints(std::string_view file, const std::vector<int>& lines) {
  running_->stepper().set_breakpoints(file, lines);
}

uint64_t Run::lines_reached() const { return running_->lines_reached(); }

std::optional<std::string> Run::source(std::string_view file) const {
  const std::string* text = running_->stepper().source_of(file);
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

}  // namespace fuelsh
