// The public face of a RunningScript.
#include "host/api/running_script.h"

namespace fuelsh {

Run::Run(std::unique_ptr<RunningScript> running) : running_(std::move(running)) { running_->mailbox(); }
Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

Step Run::step(uint64_t fuel) { return running_->step(fuel); }
int64_t Run::sleep_ns() const { return running_->sleep_ns(); }
void Run::wait() { running_->wait(); }
uint64_t Run::fuel() const { return running_->fuel(); }
int Run::line() const { return running_->done() ? 0 : running_->scheduler().line(); }

std::vector<StackFrame> Run::call_stack() const {
  std::vector<StackFrame> stack;
  if (running_->done()) return stack;
  for (const Locator::Call& call : running_->scheduler().call_stack()) stack.push_back({call.function, call.line});
  return stack;
}

void Run::add_fuel(uint64_t fuel) {
  if (!running_->done()) running_->scheduler().add_fuel(bounded(fuel));
}

void Run::cancel() {
  Mailbox& box = *running_->mailbox();
  box.post([&] {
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
