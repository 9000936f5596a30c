// Starting a run that can be saved, saving it, and resuming it.
#include "host/api/embedding.h"
#include "host/api/running_script.h"
#include "host/pause/journal.h"
#include "host/pause/line_stepper.h"

namespace fuelsh {
namespace {

// The state of the snapshot, with all that the host has given `like`.
Sandbox restore_like(const SandboxCore& like, const RunStart& start, const RunOptions& run) {
  SandboxOptions options = like.options;
  options.follow_symlinks = start.follow_symlinks;
  options.as_linux = false;  // the snapshot has these two
  options.sh.reset();
  // The run's own limit is what holds. A sandbox that the host has filled past it can still be saved.
  options.limits.memory =
      std::max<uint64_t>({options.limits.memory, run.limits ? run.limits->memory : 0, like.meter.memory_held()});
  Sandbox restored = Sandbox::restore(start.snapshot, options);
  SandboxCore& core = Internals::core(restored);
  core.options.limits = like.options.limits;
  core.first_forked_size = like.first_forked_size;
  if (like.added) {
    Embedding& added = core.embedding();
    for (const auto& [name, entry] : like.added->commands) {
      if (!added.commands.contains(name)) added.without_files.push_back(name);
      added.commands[name] = entry;
    }
    added.hooks = like.added->hooks;
  }
  const MeterScope scope(core.meter);
  core.connect();
  return restored;
}

void require_same_surroundings(const RunStart& start, const SandboxCore& core, const RunOptions& given) {
  if (start.real_clock != core.options.real_clock) {
    throw Error(std::string("the checkpoint needs a sandbox with the ") + (start.real_clock ? "real" : "virtual") +
                " clock");
  }
  if (start.session != core.options.session)
    throw Error(start.session ? "the checkpoint is of a turn, and needs a session"
                              : "the checkpoint is not of a session");
  if (start.has_reader != static_cast<bool>(given.read_input)) {
    throw Error(start.has_reader ? "the checkpoint's run took its input from a reader, so it needs one for the rest"
                                 : "the checkpoint holds its run's input, so it cannot be given a reader");
  }
}

RunOptions resumed_options(const RunStart& start, RunOptions given) {
  RunOptions options = start.options;
  options.limits = given.limits;
  options.read_input = std::move(given.read_input);
  options.write_output = std::move(given.write_output);
  for (bool RunOptions::* flag :
       {&RunOptions::profile, &RunOptions::refuel, &RunOptions::debug, &RunOptions::timeout_while_stepping})
    options.*flag |= given.*flag;
  return options;
}

}  // namespace

// The sandbox itself goes on from the snapshot, so that a replay starts from just the same memory.
Run Sandbox::start_recording(std::string script, RunOptions options) {
  const SandboxCore& core = Internals::core(*this);
  core.require_copyable("record a run in");
  if (core.holds_live_state) throw Error("cannot record a turn while the session has jobs or open descriptors");
  Checkpoint saved{.start = {.snapshot = snapshot(),
                             .script = script,
                             .options = options,
                             .has_reader = static_cast<bool>(options.read_input),
                             .real_clock = core.options.real_clock,
                             .follow_symlinks = core.options.follow_symlinks,
                             .session = core.options.session}};
  saved.start.options.truncate_output = options.truncate_output.value_or(core.options.truncate_output);
  saved.start.options.read_input = nullptr;
  saved.start.options.write_output = nullptr;
  Sandbox restored = restore_like(core, saved.start, options);
  Run run(std::make_unique<RunningScript>(restored.core_, std::move(script), nullptr, std::move(options)));
  run.running_->record(std::move(saved));
  *this = std::move(restored);
  return run;
}

Run Sandbox::resume(std::string_view checkpoint, RunOptions options) {
  const SandboxCore& core = Internals::core(*this);
  core.require_idle();
  Checkpoint saved = Checkpoint::read(checkpoint);
  require_same_surroundings(saved.start, core, options);
  const bool in_steps = options.replay_in_steps;
  const uint64_t limit = options.limits.value_or(core.options.limits).fuel;
  if (const auto used = static_cast<uint64_t>(saved.position.fuel_billed); used > limit && !in_steps) {
    throw Error("the checkpoint's run has used " + std::to_string(used) + " fuel, more than the limit of " +
                std::to_string(limit));
  }
  Sandbox restored = restore_like(core, saved.start, options);
  if (saved.position.had_hooks) {
    SandboxCore& fresh = Internals::core(restored);
    fresh.embedding().replays_hooks = true;
    const MeterScope scope(fresh.meter);
    fresh.connect();
  }
  Run run(std::make_unique<RunningScript>(restored.core_, saved.start.script, nullptr,
                                          resumed_options(saved.start, std::move(options))));
  run.running_->replay(std::move(saved), in_steps);
  *this = std::move(restored);
  return run;
}

void RunningScript::record(Checkpoint saved) {
  if (done_) return;
  Mailbox& box = *mailbox();
  box.input = std::move(saved.position.fed_input);
  box.input_closed = saved.position.input_closed;
  journal_ = std::make_unique<Journal>(*this, *core_, std::move(saved), limits_.memory);
}

// A run that never gets to its checkpoint was never the host's, so no hook hears of its end.
void RunningScript::replay(Checkpoint saved, bool in_steps) {
  constexpr int64_t kSlice = 100'000;
  const uint64_t stop = saved.position.stopped_at;
  exit_is_due_ = false;
  record(std::move(saved));
  if (journal_ && !in_steps) {
    const Override catching_up(journal_->catching_up, true);
    if (stepper_) stepper_->stop_at = stop;
    RunState state = RunState::Paused;
    while (journal_->replaying() && state != RunState::Done && state != RunState::OutOfFuel)
      state = step_scheduler(kSlice);
    // It may have been found to differ between two steps.
    while (callback_error_ && !done_) step_scheduler(kSlice);
    if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
    if (stepper_) stepper_->stop_at = 0;
    if (journal_->replaying()) {
      throw Error("the run does not get to its checkpoint within its limits: " +
                  (outcome_.trap ? outcome_.trap->message : "it is out of fuel"));
    }
  }
  exit_is_due_ = true;
}

std::string RunningScript::checkpoint() {
  if (!journal_ && !done_) throw Error("only a run that was started with `record` can be saved");
  Mailbox& box = *mailbox();
  const std::lock_guard turn(box.turn);
  if (stepping_) throw Error("a run cannot be saved from one of its own callbacks");
  if (done_ || last_write_ || core_->meter.trap_kind() != TrapKind::None)
    throw Error("the run is over, so it cannot be saved");
  Checkpoint saved = journal_->save();
  RunPosition& position = saved.position;
  if (stepper_ && stepper_->is_stopped()) position.stopped_at = stepper_->lines_reached();
  std::unique_lock lock(box.mutex);
  for (const CallState* call : box.calls) position.unheard.emplace_back(call->number, call->news);
  position.fed_input = box.input;
  position.input_closed = box.input_closed;
  lock.unlock();
  return saved.write();
}

void RunningScript::refuse_checkpoints(std::string reason) {
  if (journal_) journal_->spoil(std::move(reason));
}

std::string Run::checkpoint() { return running_->checkpoint(); }

}  // namespace fuelsh
