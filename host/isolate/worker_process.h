// A process that answers requests one at a time, in order, and may die at any moment.
//
// It is a fork, so it starts with all that its parent had loaded, fixtures too, and keeps what it likes from one
// request to the next. Requests queue in one pipe and replies in another, so neither side waits for each. The worker
// claims a request, in a word of shared memory, just before it starts on it. By that word the parent can take back the
// requests that wait behind a slow one, and can tell which one a dead worker was running.
//
// The parent must not be running a script, since a fork would copy the locks that it held; and must ignore SIGPIPE.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <atomic>

#include "host/isolate/confinement.h"
#include "runtime/base/function_ref.h"

namespace fuelsh {

struct WorkerOptions {
  // Runs in the worker, and appends the reply.
  std::function<void(std::string request, std::string& reply)> answer;
  std::vector<int> descriptors;  // the only ones that it keeps open
  const Confinement* confinement = nullptr;
};

// Before the first worker: so that none does it again, or is forked while another thread is in the middle of it.
void load_allocator();

// One thread at a time may use it. No call but the constructor waits for the worker.
class WorkerProcess {
 public:
  // Throws Error if it cannot be started or confined. It is killed when the calling thread ends, if not before.
  explicit WorkerProcess(const WorkerOptions& options);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  // Queues one request, made of these parts, for `flush`.
  void send(std::initializer_list<std::string_view> parts);
  void flush();
  size_t unsent_bytes() const { return outbox_.size() - flushed_; }
  // What to poll for before the next `receive` and `flush`.
  pollfd wait_to_receive() const { return {.fd = replies_, .events = POLLIN}; }
  pollfd wait_to_flush() const { return {.fd = unsent_bytes() > 0 ? requests_ : -1, .events = POLLOUT}; }
  // Shows each whole reply that has come, and gives the number of bytes read.
  size_t receive(FunctionRef<void(std::string_view reply)> visit);
  // Withdraws the requests that it has not started, which are the last ones sent, and says how many they were.
  size_t take_back();

  // What it has already replied can still be received.
  void kill(std::string_view why);
  // Empty until `receive` finds that it is gone; then such as "was ended by signal 9 (Killed)".
  const std::string& ending() const { return ending_; }

 private:
  void start(const WorkerOptions& options);
  void await_greeting();
  void show_replies(FunctionRef<void(std::string_view reply)> visit);
  void bury();
  void release();

  pid_t pid_ = -1;
  int requests_ = -1;
  int replies_ = -1;
  std::atomic<uint64_t>* next_to_claim_ = nullptr;  // shared with the worker, and so not to be trusted
  uint64_t sent_ = 0;
  uint64_t unanswered_ = 0;
  uint64_t longest_reply_;
  std::string outbox_;
  size_t flushed_ = 0;
  std::string inbox_;
  bool deaf_ = false;  // to a worker whose replies cannot be used
  std::string why_killed_;
  std::string ending_;
};

}  // namespace fuelsh
