#include "host/profile/recorder.h"

#include <algorithm>
#include <tuple>

#include "host/profile/display.h"

namespace fuelsh {
namespace {

// A script can make up names without end.
constexpr size_t kMostNames = 4096;
constexpr size_t kLongestName = 100;

std::vector<int> never_ran(const ScriptLines& script, const std::vector<Profile::Line>& lines) {
  std::vector<int> numbers = script.command_lines();
  std::erase_if(numbers, [&](int number) {
    const auto found = std::ranges::lower_bound(lines, number, {}, &Profile::Line::line);
    return found != lines.end() && found->line == number && found->hits > 0;
  });
  return numbers;
}

}  // namespace

Recorder::Recorder(const Meter& meter, const Scheduler& scheduler, std::string_view name, std::string_view script)
    : meter_(meter),
      scheduler_(scheduler),
      name_(abridged(name, kLongestName)),
      sources_(scheduler, name, script),
      shell_(&callee_named(builtins_, "(shell)")),
      no_task_{{&lines_[0], &callee_named(functions_, "(script)"), shell_}} {}

Profile::Callee& Recorder::callee_named(Callees& callees, std::string_view name) {
  std::string key = abridged(name, kLongestName);
  if (const auto found = callees.find(key); found != callees.end()) return found->second;
  if (callees.size() >= kMostNames) key = "(others)";
  return callees.try_emplace(key, Callee{key}).first->second;
}

void Recorder::task_started(const Task& task) {
  settle();
  TaskState& child = tasks_[&task] = {.place = task_->place, .calls = task_->calls};
  for (OpenCall& call : child.calls) call.fuel_before = 0;
}

// Going on after a pause is no event, so slicing cannot change the profile.
void Recorder::task_runs(const Task& task) {
  TaskState* next = &tasks_.try_emplace(&task, no_task_).first->second;
  if (next == task_) return;
  settle();
  task_ = next;
}

void Recorder::task_ended(const Task& task) {
  settle();
  while (!task_->calls.empty()) close_call();
  task_ = &no_task_;
  tasks_.erase(&task);
}

Recorder::Place& Recorder::enter() {
  settle();
  task_->outer_places.push_back(task_->place);
  task_->place.opened_call = false;
  return task_->place;
}

void Recorder::leave() {
  settle();
  if (task_->place.opened_call) close_call();
  task_->place = task_->outer_places.back();
  task_->outer_places.pop_back();
}

void Recorder::open_call(Callee& callee, CallTree::Node node) {
  ++callee.calls;
  Place& place = task_->place;
  place.scope = place.node = node;
  place.last_command_line = 0;
  if (std::ranges::find(task_->calls, &callee, &OpenCall::callee) != task_->calls.end()) return;
  task_->calls.push_back({&callee, task_->fuel});
  place.opened_call = true;
}

void Recorder::close_call() {
  task_->calls.back().callee->total_fuel += task_->fuel - task_->calls.back().fuel_before;
  task_->calls.pop_back();
}

void Recorder::enter_command(std::string_view name) {
  Place& place = enter();
  place.builtin = &callee_named(builtins_, name);
  open_call(*place.builtin, tree_.child(place.node, Profile::FrameKind::Builtin, place.builtin->name));
}

void Recorder::enter_function(std::string_view name) {
  enter();
  begin_function(name);
}

// A function stands straight on its caller, so that all its calls from there make one box.
void Recorder::begin_function(std::string_view name) {
  Place& place = task_->place;
  place.function = &callee_named(functions_, name);
  place.builtin = shell_;
  open_call(*place.function, tree_.child(place.scope, Profile::FrameKind::Function, place.function->name));
}

void Recorder::enter_frame(const Frame& frame) {
  Place& place = enter();
  const bool from_the_top = is_at_the_top(frame);
  if (!frame.is_fragment) place.builtin = shell_;  // an expression is part of the work of `let` or `declare`
  if (from_the_top && frame.origin.label.ends_with(" trap"))
    begin_function('(' + std::string(frame.origin.label) + ')');
  const std::optional<size_t> outer_code = std::exchange(place.code, sources_.file_of(frame));
  if (place.code && place.code != outer_code) place.last_command_line = 0;
  if (place.code && from_the_top) sources_[*place.code].lines.add_commands(*frame.unit.program, frame.origin.line_base);
}

void Recorder::enter_next_command(const Frame& frame) {
  if (enter().code) move_to_line(frame.line());
}

void Recorder::paying_for(const Frame& frame, const Instruction* first) {
  if (!task_->place.code) return;
  settle();
  stretch_ = {&frame, frame.unit.index_of(first), frame.unit.index_of(frame.pc), meter_.fuel_used()};
}

void Recorder::move_to_line(int number) {
  Place& place = task_->place;
  if (place.code == 0U) return move_to_own_line(number);
  place.file_line = &file_lines_[{place.code.value_or(0), number}];
  place.file_line->line = number;
}

void Recorder::move_to_own_line(int number) {
  Place& place = task_->place;
  place.file_line = nullptr;
  if (place.line->line != number) place.line = &lines_[number];
  Line& line = *place.line;
  if (line.scope != place.scope) {
    if (line.label.empty()) {
      line.line = number;
      line.label =
          std::to_string(number) + ": " + abridged(trim_space(sources_[0].lines.text_of(number)), kLongestName);
    }
    line.scope = place.scope;
    line.node = tree_.child(place.scope, Profile::FrameKind::Line, line.label);
  }
  place.node = line.node;
}

// `a; b` is one hit, and each round of a loop within a line is another.
void Recorder::count_hit(size_t pc) {
  Place& place = task_->place;
  Profile::Line& line = place.file_line != nullptr ? *place.file_line : *place.line;
  if (place.last_command_line != line.line || pc <= place.last_command_pc) ++line.hits;
  place.last_command_line = line.line;
  place.last_command_pc = pc;
}

// A stretch is booked after its charge, by when the host has had its chance to raise the limit.
void Recorder::settle() {
  if (stretch_.frame != nullptr) book_stretch(std::exchange(stretch_, {}));
  book_up_to(meter_.fuel_used());
}

// The line changes only at a site's first instruction. What ends an `if` or a loop lies in the site of the body's last
// command, which may not have run, and so stays on the line that jumped to it.
void Recorder::book_stretch(const Stretch& stretch) {
  const Bytecode& program = *stretch.frame->unit.program;
  auto site = std::ranges::lower_bound(program.sites, stretch.first, {}, &Bytecode::Site::pc);
  for (size_t pc = stretch.first; pc <= stretch.last; ++pc) {
    const Instruction& instruction = program.code[pc];
    if (site != program.sites.end() && site->pc == pc) {
      // A Line instruction's own site starts at the comments above its command.
      const int line = instruction.op == Op::Line ? program.site_at(pc + 1)->line : site->line;
      book_up_to(stretch.fuel_before + fuel_between(program.code[stretch.first], instruction));
      move_to_line(stretch.frame->origin.line_base + line);
      ++site;
    }
    if (begins_command(instruction)) count_hit(pc);
  }
}

// What the meter counts past the limit, or past the last slice of a run that was cut short, is not billed.
void Recorder::book_up_to(int64_t fuel_used) {
  const bool cut_short = meter_.trap_kind() != TrapKind::None;
  const int64_t billed = std::min(fuel_used, cut_short ? scheduler_.fuel_billed() : scheduler_.limits().fuel);
  if (billed <= booked_) return;
  const auto fuel = static_cast<uint64_t>(billed - std::exchange(booked_, billed));
  const Place& place = task_->place;
  place.line->fuel += fuel;
  if (place.file_line != nullptr) place.file_line->fuel += fuel;
  place.function->fuel += fuel;
  place.builtin->fuel += fuel;
  tree_.add_fuel(place.node, fuel);
  task_->fuel += fuel;
}

std::vector<Profile::Callee> Recorder::costliest_first(const Callees& callees) {
  std::vector<Callee> list;
  for (const auto& entry : callees) list.push_back(entry.second);
  std::ranges::sort(
      list, [](const Callee& a, const Callee& b) { return std::tie(b.fuel, a.name) < std::tie(a.fuel, b.name); });
  return list;
}

Profile Recorder::finish(const Outcome& outcome) {
  book_up_to(static_cast<int64_t>(outcome.fuel));
  no_task_.place.function->total_fuel = outcome.fuel;
  no_task_.place.function->calls = 1;
  shell_->total_fuel = shell_->fuel;
  Profile profile{.source = sources_[0].lines.source(),
                  .fuel = outcome.fuel,
                  .functions = costliest_first(functions_),
                  .builtins = costliest_first(builtins_),
                  .stacks = tree_.stacks(),
                  .name = name_,
                  .trap = outcome.trap};
  for (const auto& entry : lines_) profile.lines.push_back(entry.second);
  std::ranges::sort(profile.lines, {}, &Profile::Line::line);
  profile.never_ran = never_ran(sources_[0].lines, profile.lines);
  for (size_t index = 1; index < sources_.size(); ++index)
    profile.files.push_back({sources_[index].path, sources_[index].lines.source()});
  for (const auto& [place, line] : file_lines_) profile.files[place.first - 1].lines.push_back(line);
  for (size_t index = 1; index < sources_.size(); ++index)
    profile.files[index - 1].never_ran = never_ran(sources_[index].lines, profile.files[index - 1].lines);
  return profile;
}

}  // namespace fuelsh
