// A pack's program, running as one Process on one task.
//
// Its threads take turns within that task, by their counts. A call that cannot go on never waits where it is: it says
// what it waits for, and is made again later. The task itself waits only when all its threads do.
#pragma once

#include <memory>
#include <optional>

#include "wasi/guest_thread.h"
#include "wasi/open_files.h"
#include "wasi/record_locks.h"
#include "wasi/signal_actions.h"

namespace fuelsh::wasi {

class ChildTask;

// What execve was given.
struct Replacement {
  String path;
  Vector<String> arguments;
  OwnedEnvironment environment;
};

// What a program's children tell it. It outlives whichever of them ends first.
struct Family : Counted {
  uint64_t news = 0;  // a child has ended, or has let go of the memory that vfork lent it
  uint64_t deaths = 0;
  WaitQueue queue;
};

class Program : public Allocated {
 public:
  Program(Process& owner, const Pack& its_pack, Operands words, const FuelshMemory& start);
  // The child of a fork by `thread`.
  Program(Process& owner, Program& parent, GuestThread& thread, Ref<LinearMemory> its_memory);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // Runs it, and then whatever it replaces itself with. `let_go` is called once its memory is no longer used.
  static Status run_to_end(std::unique_ptr<Program> program, FunctionRef<void()> let_go);

  void end(Status status) { status_ = status; }
  // As a fault does: no handler runs.
  void die_of(int signal);
  int wake_futex(uint64_t address, int most);
  Nanoseconds cpu_time() const { return fuel_used_ * kNanosecondsPerFuel; }

  Process& process;
  const Pack& pack;
  Vector<String> arguments;
  Ref<LinearMemory> memory;
  OpenFiles files;
  RecordLocks locks;
  SignalActions signals;
  Vector<Ref<GuestThread>> threads;
  uint64_t thread_pointer_word = 0;  // where the C library looks for the running thread
  Ref<Family> family;
  Vector<Ref<ChildTask>> children;  // those not yet waited for
  std::optional<Replacement> replacement;
  String sought;  // a command that execve has not found
  bool from_image = false;
  bool starts_afresh = false;  // the image does not suit the arguments

 private:
  void run();
  void take_turn(GuestThread& thread);
  void serve(GuestThread& thread);
  void make_call(GuestThread& thread);
  void fault(uint64_t kind);
  bool is_due(const GuestThread& thread) const;
  void wait_for_news();

  std::optional<Status> status_;
  int64_t fuel_used_ = 0;
};

// A forked program, and then perhaps the command that replaces it.
class ChildTask final : public Task {
 public:
  ChildTask(Program& parent, GuestThread& thread, Ref<LinearMemory> memory);

  int pid = 0;
  int group = 0;
  int killed_by = 0;
  bool has_let_go = false;

 private:
  int run() override;
  void finish() override;
  void let_go();

  Ref<Family> family_;
  OwnedEnvironment environment_;
  std::optional<Process> process_;
  std::unique_ptr<Program> program_;
};

}  // namespace fuelsh::wasi
