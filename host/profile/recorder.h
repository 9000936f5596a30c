// Makes the profile of one run. Whenever the place that is running changes, the fuel used since the last change is
// booked to the old place in every view, so no unit is lost or counted twice. Its memory is the host's, not the run's.
#pragma once

#include <unordered_map>

#include "host/profile/call_tree.h"
#include "host/profile/sources.h"
#include "vm/code_profiler.h"

namespace fuelsh {

class Recorder final : public CodeProfiler {
 public:
  Recorder(const Meter& meter, const Scheduler& scheduler, std::string_view name, std::string_view script);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Once every task has ended.
  Profile finish(const Outcome& outcome);

 private:
  using Callee = Profile::Callee;
  using Callees = std::map<std::string, Callee, std::less<>>;

  struct Line : Profile::Line {
    std::string label;  // in a stack
    // Its node under the scope that it last ran in, which saves a loop the search.
    CallTree::Node scope = UINT32_MAX;
    CallTree::Node node = 0;
  };

  // Where fuel is going.
  struct Place {
    Line* line;
    Callee* function;
    Callee* builtin;
    CallTree::Node scope = CallTree::kRoot;  // the innermost function or builtin
    CallTree::Node node = CallTree::kRoot;   // that, or its line
    std::optional<size_t> code;  // its file; in `line`, all but the own script's stays on the line that led to it
    Profile::Line* file_line = nullptr;  // the innermost line of another file, unless the own script is further in
    bool opened_call = false;            // it added to the task's `calls`
    int last_command_line = 0;
    size_t last_command_pc = 0;
  };

  // A callee's outermost call. Only that one adds to its total, so recursion counts once.
  struct OpenCall {
    Callee* callee;
    uint64_t fuel_before;  // of the task
  };

  struct TaskState {
    Place place;
    std::vector<Place> outer_places;
    std::vector<OpenCall> calls;  // those that it was started in too
    uint64_t fuel = 0;
  };

  // Instructions that have been charged for together, and are still to be booked.
  struct Stretch {
    const Frame* frame = nullptr;
    size_t first = 0;
    size_t last = 0;
    int64_t fuel_before = 0;
  };

  void task_started(const Task& task) override;
  void task_runs(const Task& task) override;
  void task_ended(const Task& task) override;
  void enter_command(std::string_view name) override;
  void enter_function(std::string_view name) override;
  void enter_frame(const Frame& frame) override;
  void enter_next_command(const Frame& frame) override;
  void paying_for(const Frame& frame, const Instruction* first) override;
  void leave() override;

  static Callee& callee_named(Callees& callees, std::string_view name);
  static std::vector<Callee> costliest_first(const Callees& callees);
  Place& enter();
  void begin_function(std::string_view name);
  void open_call(Callee& callee, CallTree::Node node);
  void close_call();
  void move_to_line(int number);
  void move_to_own_line(int number);
  void count_hit(size_t pc);
  void settle();
  void book_stretch(const Stretch& stretch);
  void book_up_to(int64_t fuel_used);

  const Meter& meter_;
  const Scheduler& scheduler_;
  const std::string name_;
  Sources sources_;
  std::map<std::pair<size_t, int>, Profile::Line> file_lines_;
  CallTree tree_{name_};
  std::unordered_map<int, Line> lines_;
  Callees functions_;
  Callees builtins_;
  Callee* const shell_;
  TaskState no_task_;
  std::unordered_map<const Task*, TaskState> tasks_;
  TaskState* task_ = &no_task_;
  Stretch stretch_;
  int64_t booked_ = 0;
};

}  // namespace fuelsh
