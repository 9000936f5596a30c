// The native halves of the package's Sandbox, Run, Call and batch. They release the GIL, so they guard themselves.
#pragma once

#include <mutex>

#include "host/python/convert.h"
#include "host/python/gil.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/override.h"

namespace fuelsh::python {

// Held by whichever thread is using a sandbox or its run. That thread's callbacks may take it again.
class Turn {
 public:
  using Lock = std::unique_lock<std::recursive_mutex>;

  Lock take() const {
    Lock lock(*mutex_, std::try_to_lock);
    if (!lock) throw Error("another thread is using the sandbox; give each thread a fork of its own");
    return lock;
  }
  Lock wait() const { return Lock(*mutex_); }

 private:
  std::shared_ptr<std::recursive_mutex> mutex_ = std::make_shared<std::recursive_mutex>();
};

class FilesHandle {
 public:
  virtual ~FilesHandle() = default;
  virtual void use_files(FunctionRef<void(FileAccess&)> use) = 0;
};

struct SandboxHandle final : FilesHandle {
  explicit SandboxHandle(Sandbox given) : sandbox(std::move(given)) {}

  template <class F>
  auto use(const F& work) {
    const Turn::Lock lock = turn.take();
    return work(sandbox);
  }
  // For work that may be long.
  template <class F>
  auto use_without_gil(const F& work) {
    return without_gil([&] { return use(work); });
  }
  void use_files(FunctionRef<void(FileAccess&)> use) override { use_without_gil(use); }

  Sandbox sandbox;
  Turn turn;
};

struct HostCallHandle final : FilesHandle {
  explicit HostCallHandle(Call given) : call(std::move(given)) {}

  // This may wait for a step, whose callbacks need the GIL.
  void use_files(FunctionRef<void(FileAccess&)> use) override {
    without_gil([&] { use(call); });
  }

  Call call;
};

// The step that this thread is in. Callbacks find their Python half through it, so no native object owns a Python
// one, and the garbage collector can see every cycle.
struct Stepping {
  py::handle callbacks;
  Run& run;
  std::exception_ptr interruption;  // such as KeyboardInterrupt in a host command
  std::vector<Call> interrupted;    // kept unfinished, so that the script does not go on past them
};
inline thread_local Stepping* stepping = nullptr;

class RunHandle final : public FilesHandle {
 public:
  RunHandle(Run run, Turn turn) : run_(std::make_unique<Run>(std::move(run))), turn_(std::move(turn)) {}
  ~RunHandle() override {
    if (done_) return;
    const WithoutGil released;
    const Turn::Lock lock = turn_.wait();
    const Override no_callbacks(stepping, static_cast<Stepping*>(nullptr));
    run_.reset();
  }
  RunHandle(const RunHandle&) = delete;
  RunHandle& operator=(const RunHandle&) = delete;

  Step step(uint64_t fuel, py::handle callbacks, std::optional<StepTo> to_line = {}) {
    const Turn::Lock lock = take_turn();
    Stepping frame{callbacks, *run_};
    const Override current(stepping, &frame);
    const Step state = step_once(fuel, to_line);
    if (!frame.interruption) return state;
    while (step_once(kNoLimit) != Step::Done) {
    }
    std::rethrow_exception(frame.interruption);
  }
  bool done() const { return done_; }

  template <class F>
  auto use(const F& work) {
    const Turn::Lock lock = take_turn();
    return work(*run_);
  }
  // Asynchronous work may look from its own thread at any time, so from now on a look waits for the step in progress.
  void admit_onlookers() { admits_onlookers_ = true; }
  template <class F>
  auto inspect(const F& work) {
    const bool needs_turn = done_ || !admits_onlookers_;
    return without_gil([&] {
      const Turn::Lock lock = needs_turn ? turn_.take() : Turn::Lock();
      return work(std::as_const(*run_));
    });
  }
  void use_files(FunctionRef<void(FileAccess&)> use) override {
    inspect([&](const Run& run) { use(run.files()); });
  }
  // For the methods that any thread may call.
  Run& shared() { return *run_; }

 private:
  Step step_once(uint64_t fuel, std::optional<StepTo> to_line = {}) {
    try {
      const Step state = without_gil([&] { return to_line ? run_->step_line(*to_line, fuel) : run_->step(fuel); });
      done_ = state == Step::Done;
      return state;
    } catch (const std::exception&) {  // a callback's comes out once the run has ended
      done_ = run_->done();
      throw;
    }
  }
  // A finished run has no more to do with its sandbox, which may be busy with the next.
  Turn::Lock take_turn() const { return done_ ? Turn::Lock() : turn_.take(); }

  std::unique_ptr<Run> run_;
  Turn turn_;
  bool done_ = false;
  bool admits_onlookers_ = false;
};

// One generator owns it, and so one thread at a time.
class BatchHandle {
 public:
  // A set-up script may need the GIL for a transport.
  explicit BatchHandle(BatchOptions options)
      : batch_(without_gil([&] { return std::make_unique<Batch>(std::move(options)); })) {}
  ~BatchHandle() { close(); }

  // It waits for threads that may need the GIL for a transport.
  void close() {
    std::unique_ptr<Batch> closing = std::move(batch_);
    without_gil([&] { closing.reset(); });
  }
  Batch* operator->() const {
    if (!batch_) throw Error("the batch has been closed");
    return batch_.get();
  }

  uint64_t lines_read = 0;

 private:
  std::unique_ptr<Batch> batch_;
};

}  // namespace fuelsh::python
