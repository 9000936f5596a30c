// Queues requests by session, and has threads carry them out: in order within a session, and side by side otherwise.
//
// A session is known by its name from the moment that the request to make it is submitted, so a client need not wait
// for one reply before it sends the next request. A fork's queue is held until its parent has reached the fork.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <thread>
#include <unordered_map>

#include "host/isolate/confinement.h"
#include "host/serve/session_table.h"

namespace fuelsh::serve {

struct ServerOptions {
  SandboxOptions sandbox;
  SessionTable::Use use = SessionTable::Use::Many;
  unsigned threads = 1;
  uint64_t sessions = kNoLimit;
  uint64_t memory = kNoLimit;  // of all the sessions together
  bool isolate = false;
  std::string ca_file;
};

class Server {
 public:
  // Gets the reply, a JSON object on one line. Any thread may call it, and it may submit.
  using Answer = std::function<void(std::string_view reply)>;
  // One with nothing else to do begins a turn itself, since most are over before another thread could have woken.
  enum class Caller : bool { Busy, Idle };

  explicit Server(const ServerOptions& options);
  // Waits until every request has been answered.
  ~Server();

  void submit(std::string text, Answer answer, Caller caller = Caller::Busy);
  // Blocks while the requests that wait hold much memory.
  void wait_for_room();
  const Confinement* confinement() const { return confinement_ ? &*confinement_ : nullptr; }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  struct Slot;
  using SlotPointer = std::shared_ptr<Slot>;

  struct Request {
    std::string text;
    Envelope envelope;
    Answer answer = {};      // none for the server's own requests
    SlotPointer other = {};  // the fork that it makes, or compares with
    bool begun = false;
    bool cancelled = false;
    uint64_t turns_cancelled = 0;
  };

  // The sessions of one backend.
  struct Lane {
    std::unique_ptr<Backend> confined;
    std::deque<SlotPointer> ready;
    std::multimap<Clock::time_point, SlotPointer> sleeping;
    std::condition_variable work;
    uint64_t sessions = 0;
    uint64_t shared_memory = 0;
  };

  struct Slot {
    enum class State : uint8_t { Unborn, Live, Gone };

    uint64_t number = 0;
    std::string name;  // empty for a fork that is only compared with
    Lane* lane = nullptr;
    State state = State::Live;
    bool taken = false;    // it is ready, sleeping or being served
    bool counted = false;  // against the limit on sessions
    uint64_t held = 0;
    std::list<Request> queue;
    SlotPointer waiter;  // for it to be born
  };

  SlotPointer route(Request& request);
  SlotPointer find(const std::string& name) const;
  SlotPointer make_slot(Lane& lane);
  SlotPointer name_slot(Lane& lane, const std::optional<std::string>& name);
  void enqueue(const SlotPointer& slot, Request request);
  void enqueue_own(const SlotPointer& slot, std::string text, SlotPointer other);
  static bool take_if_runnable(Slot& slot);
  void schedule(const SlotPointer& slot);
  void work(Lane& lane);
  void serve(Lock& lock, const SlotPointer& slot, uint64_t fuel);
  Progress advance(Lock& lock, Slot& slot, uint64_t fuel, std::string& reply);
  void conclude(Slot& slot, const Request& request, const Progress& progress);
  uint64_t reserve_memory(Lock& lock, Op op);
  void set_memory(uint64_t& part, uint64_t bytes);
  void count(Slot& slot, bool counted);
  void retire(Slot& slot);

  const ServerOptions options_;
  SessionTable table_;
  std::optional<Confinement> confinement_;

  std::mutex mutex_;
  std::deque<Lane> lanes_;
  std::unordered_map<std::string, SlotPointer> named_;
  std::condition_variable settled_;  // a request has been answered, or memory given back
  uint64_t slots_made_ = 0;
  uint64_t names_made_ = 0;
  uint64_t sessions_ = 0;
  uint64_t unanswered_ = 0;
  uint64_t waiting_bytes_ = 0;
  uint64_t memory_held_ = 0;
  uint64_t memory_reserved_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace fuelsh::serve
