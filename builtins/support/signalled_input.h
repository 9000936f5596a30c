// What `read` and `mapfile` read from while the shell catches signals.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

// bash runs a handler in the middle of a wait, and waits on. POSIX has the wait end, and the handler run after it.
class SignalledInput final : public Stream {
 public:
  static Ref<Stream> around(Shell& shell, Ref<Stream> input) {
    if (shell.process.signals.caught == 0 || !shell.process.kernel().as_linux || !input) [[likely]]
      return input;
    return make<SignalledInput>(shell, std::move(input));
  }
  // The status of a builtin whose reading has failed with Interrupted.
  static Status interrupted_status(const Shell& shell) {
    return shell.flow != Flow::None ? shell.status() : shell.is_dash() ? 1 : 128 + shell.process.signals.first_due();
  }

  SignalledInput(Shell& shell, Ref<Stream> input) : shell_(shell), input_(std::move(input)) {}

  void unread(const Bytes& rest) override { input_->unread(rest); }
  Stat stat() const override { return input_->stat(); }
  bool ready() const override { return input_->ready(); }
  bool is_terminal() const override { return input_->is_terminal(); }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds deadline) override {
    SignalTarget& signals = shell_.process.signals;
    while (true) {
      Result<Bytes> chunk = [&] {
        const SignalTarget::Interruptible scope(signals);
        return input_->read(most, deadline);
      }();
      if (chunk.error() != Errno::TimedOut || signals.due() == 0) return chunk;
      if ((shell_.option(ShellOption::Posix) || shell_.is_dash()) && signals.due() != signal_bit(kSigChild))
        return Errno::Interrupted;
      shell_.run_signal_handlers();
      if (shell_.flow != Flow::None) return Errno::Interrupted;
    }
  }

  Shell& shell_;
  Ref<Stream> input_;
};

}  // namespace fuelsh
