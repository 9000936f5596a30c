// Hooks and output callbacks that finish later. The whole run is held meanwhile, so they change nothing else.
#include "host/api/running_script.h"

namespace fuelsh {
namespace {

constinit thread_local Callback* innermost_callback = nullptr;

}  // namespace

Callback::Callback(RunningScript& run, std::shared_ptr<DeferredVerdict>* deferred)
    : run_(run), deferred_(deferred), outer_(std::exchange(innermost_callback, this)) {}

Callback::~Callback() {
  innermost_callback = outer_;
  if (lent_) std::ignore = lent_->running_.release();
}

Callback& Callback::innermost() {
  if (innermost_callback == nullptr) throw Error("this thread is not in a callback of a run");
  return *innermost_callback;
}

class DeferralHandle {
 public:
  explicit DeferralHandle(std::shared_ptr<DeferredVerdict> shared) : state_(std::move(shared)) {}
  ~DeferralHandle() { settle({}, "the host dropped a deferred callback without finishing it"); }
  DeferralHandle(const DeferralHandle&) = delete;
  DeferralHandle& operator=(const DeferralHandle&) = delete;

  void settle(Verdict verdict, std::optional<std::string> failure) {
    if (settled_.exchange(true)) return;
    state_->mailbox->post([&] {
      state_->finished = true;
      state_->verdict = std::move(verdict);
      state_->failure = std::move(failure);
    });
  }

 private:
  const std::shared_ptr<DeferredVerdict> state_;
  std::atomic<bool> settled_ = false;
};

void Deferral::finish(Denial denial, std::optional<HttpHeaders> headers) {
  handle_->settle({std::move(denial), std::move(headers)}, std::nullopt);
}

void Deferral::fail(std::string_view message) { handle_->settle({}, std::string(message)); }

Run::Run() = default;

const Run& Run::current() {
  Callback& callback = Callback::innermost();
  if (!callback.lent_) {
    callback.lent_.emplace(Run());
    callback.lent_->running_.reset(&callback.run_);
  }
  return *callback.lent_;
}

Deferral Run::defer() {
  Callback& callback = Callback::innermost();
  if (callback.deferred_ == nullptr)
    throw Error("only an output callback, or a hook before or after a command or a request, can be deferred");
  if (*callback.deferred_) throw Error("this callback has been deferred already");
  *callback.deferred_ = std::make_shared<DeferredVerdict>(DeferredVerdict{callback.run_.mailbox()});
  return Deferral(std::make_shared<DeferralHandle>(*callback.deferred_));
}

std::optional<Verdict> RunningScript::call_deferrable(FunctionRef<void()> call) {
  std::shared_ptr<DeferredVerdict> deferred;
  call_host(call, &deferred);
  if (!deferred) return std::nullopt;
  const auto finished = [&] {
    const std::lock_guard lock(mailbox_->mutex);
    return deferred->finished;
  };
  while (!finished()) scheduler().hold(RunState::Waiting);
  if (!deferred->failure) return std::move(deferred->verdict);
  fail(std::make_exception_ptr(Error(*deferred->failure)));
  throw Trapped{};
}

}  // namespace fuelsh
