// The public face of a RunningScript.
#include "host/api/running_script.h"

namespace fuelsh {

Run::Run(std::unique_ptr<RunningScript> running) : running_(std::move(running)) { running_->hand_to_host(); }
Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

Step Run::step(uint64_t fuel) { return running_->step(fuel); }
int64_t Run::sleep_ns() const { return running_->sleep_ns(); }
void Run::wait() { running_->wait(); }
bool Run::done() const { return running_->done(); }
uint64_t Run::fuel() const { return running_->fuel(); }
uint64_t Run::fuel_left() const { return running_->fuel_left(); }
int64_t Run::due_ns() const { return running_->due_ns(); }

bool Run::add_fuel(uint64_t fuel) {
  if (running_->done()) return !running_->outcome().trap;
  if (running_->meter().trap_kind() != TrapKind::None) return false;
  running_->scheduler().add_fuel(bounded(fuel));
  return true;
}

void Run::stop_refuelling() {
  if (!running_->done()) running_->scheduler().refuels = false;
}

void Run::on_wake(std::function<void()> wake) {
  Mailbox& box = *running_->mailbox();
  const std::lock_guard lock(box.mutex);
  if (box.scheduler == nullptr) return;
  box.wake.swap(wake);
  box.may_wake = true;
  box.wake_if_due();
}

void Run::cancel() {
  Mailbox& box = *running_->mailbox();
  box.post([&] {
    box.cancelled = true;
    if (box.scheduler != nullptr) box.scheduler->cancel();
  });
}

void Run::feed(std::string_view input) {
  if (!running_->takes_fed_input()) throw Error("only a run that was started with its input left open can be fed");
  Mailbox& box = *running_->mailbox();
  box.post([&] {
    if (box.input_closed) throw Error("the run's input has been closed");
    if (box.scheduler != nullptr) box.input += input;
  });
}

void Run::close_input() {
  Mailbox& box = *running_->mailbox();
  box.post([&] { box.input_closed = true; });
}

Outcome& Run::outcome() {
  if (!running_->done()) throw Error("the run has not finished");
  return running_->outcome();
}

}  // namespace fuelsh
