// Subshells: ( ), $( ), pipelines, jobs and process substitution. Each is a copy of the shell's state.
#include <algorithm>

#include "runtime/base/recursion.h"
#include "vm/job_control.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

constexpr int kHighestSubstitution = 63;

struct Subshell : Allocated {
  explicit Subshell(Vm& parent) : process(parent.process, Process::Child{}), vm(parent, process) {}

  Status run(Unit& unit, int32_t chunk, const Origin& origin) {
    return vm.run_process([&] {
      Frame frame(vm.frame, unit, unit.program->chunks[static_cast<size_t>(chunk)], origin);
      frame.is_whole_process = true;
      vm.execute(frame);
    });
  }

  Process process;
  Vm vm;
};

class ShellTask final : public Task {
 public:
  ShellTask(Vm& parent, Frame& frame, int32_t chunk)
      : subshell_(std::make_unique<Subshell>(parent)), unit_(&frame.unit), origin_(frame.origin), chunk_(chunk) {
    subshell_->vm.detach();
    subshell_->process.signals.assign_to(*this);
  }

  // Until the task ends.
  Vm& vm() { return subshell_->vm; }
  Descriptors& descriptors() { return subshell_->process.descriptors; }

 private:
  int run() override { return subshell_->run(*unit_, chunk_, origin_); }
  void finish() override {
    subshell_.reset();
    unit_ = nullptr;
  }

  std::unique_ptr<Subshell> subshell_;
  Ref<Unit> unit_;
  Origin origin_;
  int32_t chunk_;
};

// On the caller's own task, which has nothing else to do meanwhile.
template <class Prepare>
Status run_subshell(Vm& vm, Frame& frame, int32_t chunk, Prepare prepare) {
  const DepthGuard depth(vm.process.scheduler());
  return with_stack_room([&] {
    Subshell subshell(vm);
    prepare(subshell.vm);
    const Status status = subshell.run(frame.unit, chunk, frame.origin);
    if (!vm.process.kernel().as_linux) return status;
    const int signal = subshell.process.signals.killed_by();
    if (subshell.vm.job_role.place != JobRole::kSubstitution) finish_foreground(vm, subshell.process.pid(), signal);
    else if (signal == kSigInt && !vm.is_dash()) vm.process.signals.deliver(signal);  // bash takes it for its own
    return status;
  });
}

void start_job(Vm& vm, const Ref<ShellTask>& task, bool numbered, bool is_pipeline = false) {
  int pid = task->vm().process.pid();
  const Ref<JobRecord> record =
      numbered && vm.process.kernel().as_linux ? prepare_job(vm, task->vm(), *task, is_pipeline) : nullptr;
  vm.process.scheduler().start(task);
  if (record) pid = await_job_start(vm, task, *record, pid);
  vm.jobs.add(pid, task, numbered, record);
  vm.state.last_background = pid;
}

void finish_substitution(Vm& vm, Value& result, Bytes output, Status status) {
  charge_bytes(output.size(), price::kScan);
  String cleaned;
  if (contains(output, '\0')) {
    if (!vm.is_dash()) vm.error("warning: command substitution: ignored null byte in input");
    charge_bytes(output.size(), price::kByteLoop);
    std::ranges::remove_copy(output.view(), std::back_inserter(cleaned), '\0');
    output = Bytes::borrow(cleaned);
  }
  result = Value::taken_from(output.slice(0, output.view().find_last_not_of('\n') + 1));
  vm.substitution_status = static_cast<int16_t>(status);
  if (!vm.is_dash()) vm.state.last.status = vm.substitution_status;  // `echo "$(date) $?"` tells them apart
}

String minutes_and_seconds(Nanoseconds time, int digits, bool with_minutes) {
  constexpr int64_t kScales[] = {kSecond, kSecond / 10, kSecond / 100, kSecond / 1000};
  const int64_t seconds = time / kSecond;
  String text = with_minutes ? formatted("{}m{}", seconds / 60, seconds % 60) : formatted("{}", seconds);
  if (digits > 0) append_format(text, ".{:0{}}", time % kSecond / kScales[digits], digits);
  return with_minutes ? text + 's' : text;
}

}  // namespace

void op_Subshell(Vm& vm, Frame& frame, const Instruction& in) {
  vm.set_status(run_subshell(vm, frame, in.b, [](Vm& child) {
    if (!child.is_dash()) child.state.loop_depth = 0;
  }));
}

void op_Capture(Vm& vm, Frame& frame, const Instruction& in) {
  const Ref<Pipe> pipe = make<Pipe>(vm.process.scheduler(), SIZE_MAX);
  pipe->hold_for_capture();
  const Status status = run_subshell(vm, frame, in.b, [&](Vm& child) {
    child.process.descriptors.set(1, pipe->open(false, true));
    child.tracer.deepen();
    child.job_role.place = JobRole::kSubstitution;
    child.job_role.is_quiet = true;
    if (child.is_dash()) {  // where errexit applies in `if x=$(false; echo on)`
      child.detach();
      child.starts_in_test = false;
    }
    child.state.options.set(ShellOption::Verbose, false);
    if (!child.option(ShellOption::InheritErrexit)) child.state.options.set(ShellOption::ErrExit, false);
  });
  finish_substitution(vm, frame.registers[in.a], pipe->take_capture(), status);
}

void op_CaptureFile(Vm& vm, Frame& frame, const Instruction& in) {
  Value path = vm.take(frame, in.b);
  if (vm.flow != Flow::None) return;
  Result<Ref<Stream>> file = vm.process.open(path.str(), Open::Read);
  if (!file) vm.error("{}: {}", path.view(), describe(file.error()));
  finish_substitution(vm, frame.registers[in.a], file ? Reader(*file).all() : Bytes(), file ? 0 : 1);
}

void op_Substitute(Vm& vm, Frame& frame, const Instruction& in) {
  const int fd = vm.process.descriptors.highest_free(kHighestSubstitution);
  if (fd < 0) {
    vm.error("cannot make pipe for process substitution: {}", describe(Errno::TooManyOpen));
    return vm.abandon();
  }
  const bool we_read = in.c == '<';
  const Ref<Pipe> pipe = make<Pipe>(vm.process.scheduler());
  const Ref<ShellTask> task = make<ShellTask>(vm, frame, in.b);
  task->awaited_at_exit = true;
  task->descriptors().set(we_read ? 1 : 0, pipe->open(!we_read, we_read));
  task->vm().tracer.deepen();
  task->vm().job_role.place = JobRole::kSubstitution;
  // In an expression that was text until now, no scope is there to close it.
  if (frame.is_fragment) vm.process.descriptors.set(fd, pipe->open(we_read, !we_read));
  else vm.set_descriptor(fd, pipe->open(we_read, !we_read), Undo::kSubstitution);
  start_job(vm, task, false);
  frame.registers[in.a] = Value(String("/dev/fd/").append(Decimal(fd)));
}

void op_Pipeline(Vm& vm, Frame& frame, const Instruction& in) {
  Scheduler& scheduler = vm.process.scheduler();
  const bool last_here = vm.option(ShellOption::LastPipe) && !vm.option(ShellOption::Monitor);
  const bool as_linux = vm.process.kernel().as_linux;
  if (as_linux && !may_fork(vm)) return;
  int first_pid = 0;
  int last_pid = 0;
  Vector<Ref<Task>> stages;
  Ref<Stream> input;
  for (int32_t index = 0; index < in.c - static_cast<int32_t>(last_here); ++index) {
    const Ref<ShellTask> stage = make<ShellTask>(vm, frame, in.b + index);
    if (input) stage->vm().read_from_pipe(std::exchange(input, {}));
    if (index + 1 < in.c) {
      const Ref<Pipe> pipe = make<Pipe>(scheduler);
      stage->descriptors().set(1, pipe->open(false, true));
      input = pipe->open(true, false);
    }
    if (as_linux) {
      last_pid = stage->vm().process.pid();
      if (index == 0) first_pid = last_pid;
      prepare_stage(vm, stage->vm(), *stage, first_pid);
    }
    stages.emplace_back(stage);
    scheduler.start(stage);
  }
  if (last_here) {
    const size_t mark = vm.undo.size();
    vm.set_descriptor(0, std::move(input));
    scheduler.yield();
    const DepthGuard depth(scheduler);
    vm.run_chunk(frame.unit, static_cast<size_t>(in.b + in.c - 1), frame.origin);
    vm.undo_to(mark);
    if (vm.flow != Flow::None) return;
  }
  const Ref<Array> statuses = make<Array>();
  for (const Ref<Task>& stage : stages) {
    scheduler.join(*stage);
    statuses->push(Value::of(stage->status()));
    if (as_linux && vm.is_dash() && &stage != &stages.back()) finish_foreground(vm, 0, stage->killed_by);
  }
  if (as_linux) finish_foreground(vm, last_pid, last_here ? 0 : stages.back()->killed_by);
  if (last_here) statuses->push(Value::of(vm.status()));
  int64_t status = 0;
  for (const Value& each : statuses->items()) {
    if (each.integer() != 0 || !vm.option(ShellOption::PipeFail)) status = each.integer();
  }
  vm.state.pipe_statuses = array_value(statuses);
  vm.state.last.status = static_cast<int16_t>(status);
  vm.state.last.pipe_status = LastCommand::kPipeline;
}

void op_Background(Vm& vm, Frame& frame, const Instruction& in) {
  Kernel& kernel = vm.process.kernel();
  if (kernel.as_linux && !may_fork(vm)) return;
  if (!kernel.as_linux && vm.option(ShellOption::Monitor))
    kernel.note_unsupported("set", "-m, which gives a job its own process group (L-PROC-002; use --linux)");
  const Ref<ShellTask> task = make<ShellTask>(vm, frame, in.b);
  if (!kernel.as_linux || !vm.has_job_control()) {
    // Without job control a job reads nothing, unless something around it redirects its input.
    if (!vm.input_is_redirected() || vm.is_dash()) task->descriptors().set(0, stream_of({}));
    task->vm().process.signals.ignored |= signal_bit(kSigInt) | signal_bit(kSigQuit);
  }
  start_job(vm, task, true, in.has(mode::kOnlyPipeline));
  vm.state.last.status = 0;
}

void op_Coproc(Vm& vm, Frame& frame, const Instruction& in) {
  Descriptors& descriptors = vm.process.descriptors;
  const Ref<ShellTask> task = make<ShellTask>(vm, frame, in.b);
  const Ref<Array> ends = make<Array>();
  for (const bool we_read : {true, false}) {
    const int fd = descriptors.highest_free(we_read ? kHighestSubstitution : kHighestSubstitution - 3);
    if (fd < 0) {
      vm.error("pipe error: {}", describe(Errno::TooManyOpen));
      return vm.set_status(1);
    }
    const Ref<Pipe> pipe = make<Pipe>(vm.process.scheduler());
    task->descriptors().set(we_read ? 1 : 0, pipe->open(!we_read, we_read));
    descriptors.set(fd, pipe->open(we_read, !we_read));
    ends->push(Value::of(fd));
  }
  start_job(vm, task, true);
  const Value name = vm.get(frame, in.c);
  const Jobs::Coprocess coprocess{vm.state.last_background, vm.slot_of(name.view()),
                                  vm.slot_of(formatted("{}_PID", name.view()))};
  vm.jobs.set_coprocess(coprocess);
  vm.variables.replace_array(coprocess.descriptors, ends);
  vm.assign(coprocess.pid_variable, Value::of(coprocess.pid));
  vm.state.last.status = 0;
}

void op_TimeBegin(Vm& vm, Frame& frame, const Instruction& in) {
  frame.integers[in.a] = vm.process.now();
  frame.integers[in.a + 1] = vm.process.scheduler().cpu_time();
}

// User time is fuel, at the virtual clock's rate. There is no system time.
void op_TimeEnd(Vm& vm, Frame& frame, const Instruction& in) {
  const Nanoseconds real = vm.process.now() - frame.integers[in.a];
  const Nanoseconds user = vm.process.scheduler().cpu_time() - frame.integers[in.a + 1];
  Value setting = vm.read(slot::kTimeformat);
  const std::string_view format = in.has(mode::kPosixFormat) ? "real %2R\nuser %2U\nsys %2S"
                                  : setting.is_unset()       ? "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
                                                             : setting.str();
  String text;
  for (size_t at = 0; at < format.size(); ++at) {
    charge(price::kStep);
    if (format[at] != '%' || at + 1 == format.size() || format[++at] == '%') {
      text += format[at];
      continue;
    }
    const int digits = is_digit(format[at]) ? std::min(format[at++] - '0', 3) : 3;
    const bool with_minutes = format.substr(at).starts_with('l');
    const char letter = (at += static_cast<size_t>(with_minutes)) < format.size() ? format[at] : ' ';
    if (!contains("RUSP", letter)) return vm.error("TIMEFORMAT: `{}': invalid format character", letter);
    if (letter == 'P')
      text += minutes_and_seconds(
          real > 0 ? static_cast<Nanoseconds>(100.0 * kSecond *
                                              std::min(1.0, static_cast<double>(user) / static_cast<double>(real)))
                   : 0,
          2, false);
    else text += minutes_and_seconds(letter == 'R' ? real : letter == 'U' ? user : 0, digits, with_minutes);
  }
  if (!format.empty()) vm.process.write_error(text += '\n');
}

}  // namespace fuelsh
