#include "host/serve/server.h"

#include <algorithm>

#include "host/serve/confined_table.h"

namespace fuelsh::serve {
namespace {

// A few milliseconds, after which other sessions get a turn; and a fraction of one, for the thread that reads.
constexpr uint64_t kServedSlice = 1'000'000;
constexpr uint64_t kFirstSlice = 50'000;
constexpr size_t kLongestQuickRequest = 16 << 10;
constexpr uint64_t kMostWaitingBytes = 256 << 20;
// A full server still lets a turn start, so that it can remove something.
constexpr uint64_t kRoomForATurn = 128 << 10;
constexpr uint64_t kMostOverTotal = 1 << 20;

std::string reply_with(const Envelope& envelope, std::string_view members) {
  return std::string("{\"id\": ").append(envelope.id).append(members) += '}';
}

std::string error_member(std::string_view message) {
  std::string member = ", \"error\": ";
  append_json_string(member, message);
  return member;
}

std::string no_such_session(std::string_view name) {
  return "there is no session named '" + std::string(name.substr(0, 200)) + "'";
}

}  // namespace

Server::Server(const ServerOptions& options) : options_(options), table_(options.sandbox, options.use) {
  lanes_.resize(options.isolate ? options.threads : 1);
  if (options.isolate) {
    SandboxOptions all = options.sandbox;
    if (options.use == SessionTable::Use::Many) all.limits.memory = options.memory;
    confinement_.emplace(all, options.ca_file);
    load_allocator();
    for (Lane& lane : lanes_)
      lane.confined = std::make_unique<ConfinedTable>(table_, *confinement_, needed_descriptors(all));
  }
  try {
    for (unsigned index = 0; index < options.threads; ++index)
      threads_.emplace_back([this, index] { work(lanes_[index % lanes_.size()]); });
  } catch (const std::system_error&) {  // the replies are the same with fewer
    if (threads_.empty()) throw;
    lanes_.resize(std::min(lanes_.size(), threads_.size()));
  }
}

Server::~Server() {
  Lock lock(mutex_);
  settled_.wait(lock, [&] { return unanswered_ == 0; });
  stopping_ = true;
  for (Lane& lane : lanes_) lane.work.notify_all();
}

void Server::wait_for_room() {
  Lock lock(mutex_);
  settled_.wait(lock, [&] { return waiting_bytes_ < kMostWaitingBytes; });
}

void Server::submit(std::string text, Answer answer, Caller caller) {
  Envelope envelope(text);
  Request request{std::move(text), std::move(envelope), std::move(answer)};
  Lock lock(mutex_);
  const SlotPointer slot = route(request);
  if (!slot) {
    lock.unlock();
    return request.answer(reply_with(request.envelope, error_member(request.envelope.refusal)));
  }
  const bool quick = caller == Caller::Idle && request.envelope.op == Op::Run && !options_.isolate &&
                     request.text.size() <= kLongestQuickRequest && slot->lane->ready.empty();
  enqueue(slot, std::move(request));
  if (!quick) schedule(slot);
  else if (take_if_runnable(*slot)) serve(lock, slot, kFirstSlice);
}

// Gives the session in whose queue it belongs, if any. A refusal too waits its turn there.
Server::SlotPointer Server::route(Request& request) {
  Envelope& envelope = request.envelope;
  SlotPointer slot;
  try {
    if (envelope.session) slot = find(*envelope.session);
    if (!envelope.refusal.empty()) return slot;
    if (!slot) return name_slot(*std::ranges::min_element(lanes_, {}, &Lane::sessions), envelope.name);
    if (envelope.op == Op::Close || envelope.op == Op::Cancel) expect_no_members(envelope.op, request.text);
    if (envelope.op == Op::Close) count(*slot, false);
    if (envelope.op == Op::Fork) (request.other = name_slot(*slot->lane, envelope.name))->state = Slot::State::Unborn;
    if (envelope.op == Op::Changes && envelope.since) {
      // The other session may go on meanwhile, so what is compared is a fork of it.
      const SlotPointer since = find(*envelope.since);
      if (since->lane != slot->lane) throw Error("since: with --isolate, it must be related to the session by forks");
      request.other = make_slot(*slot->lane);
      request.other->state = Slot::State::Unborn;
      request.other->waiter = slot;
      enqueue_own(since, R"({"op": "fork", "session": ""})", request.other);
    }
    if (envelope.op != Op::Cancel) return slot;
    for (Request& earlier : slot->queue) {
      if (earlier.envelope.op != Op::Run || earlier.envelope.id != envelope.request.value_or(earlier.envelope.id))
        continue;
      if (!std::exchange(earlier.cancelled, true)) ++request.turns_cancelled;
    }
  } catch (const Error& error) {
    if (envelope.refusal.empty()) envelope.refusal = error.what();
  }
  return slot;
}

Server::SlotPointer Server::find(const std::string& name) const {
  const auto found = named_.find(name);
  if (found == named_.end()) throw Error(no_such_session(name));
  return found->second;
}

Server::SlotPointer Server::make_slot(Lane& lane) {
  auto slot = std::make_shared<Slot>();
  slot->number = ++slots_made_;
  slot->lane = &lane;
  return slot;
}

Server::SlotPointer Server::name_slot(Lane& lane, const std::optional<std::string>& name) {
  if (sessions_ >= options_.sessions) {
    throw Error("too many sessions (limit " + std::to_string(options_.sessions) +
                "; close one, or raise it with --max-sessions)");
  }
  if (name && named_.contains(*name) && named_[*name]->counted)
    throw Error("name: there is a session named '" + *name + "' already");
  SlotPointer slot = make_slot(lane);
  slot->name = name.value_or("");
  while (!name && (slot->name.empty() || named_.contains(slot->name))) slot->name = "s" + std::to_string(++names_made_);
  count(*slot, true);
  return named_[slot->name] = slot;
}

void Server::count(Slot& slot, bool counted) {
  if (std::exchange(slot.counted, counted) == counted) return;
  for (uint64_t* total : {&sessions_, &slot.lane->sessions}) *total = counted ? *total + 1 : *total - 1;
}

void Server::retire(Slot& slot) {
  slot.state = Slot::State::Gone;
  count(slot, false);
  set_memory(slot.held, 0);
  if (const auto found = named_.find(slot.name); found != named_.end() && found->second.get() == &slot)
    named_.erase(found);
}

void Server::enqueue(const SlotPointer& slot, Request request) {
  ++unanswered_;
  waiting_bytes_ += sizeof request + request.text.size();
  slot->queue.push_back(std::move(request));
}

void Server::enqueue_own(const SlotPointer& slot, std::string text, SlotPointer other) {
  Envelope envelope(text);
  enqueue(slot, {std::move(text), std::move(envelope), {}, std::move(other)});
  schedule(slot);
}

bool Server::take_if_runnable(Slot& slot) {
  if (slot.taken || slot.state == Slot::State::Unborn || slot.queue.empty()) return false;
  const Request& next = slot.queue.front();
  return slot.taken = next.envelope.op != Op::Changes || !next.other || next.other->state != Slot::State::Unborn;
}

void Server::schedule(const SlotPointer& slot) {
  if (!slot || !take_if_runnable(*slot)) return;
  slot->lane->ready.push_back(slot);
  slot->lane->work.notify_one();
}

void Server::work(Lane& lane) {
  Lock lock(mutex_);
  while (!stopping_) {
    while (!lane.sleeping.empty() && lane.sleeping.begin()->first <= Clock::now())
      lane.ready.push_back(std::move(lane.sleeping.extract(lane.sleeping.begin()).mapped()));
    if (!lane.ready.empty()) {
      const SlotPointer slot = std::move(lane.ready.front());
      lane.ready.pop_front();
      serve(lock, slot, kServedSlice);
    } else if (lane.sleeping.empty()) {
      lane.work.wait(lock);
    } else {
      lane.work.wait_until(lock, Clock::time_point(lane.sleeping.begin()->first));
    }
  }
}

// Takes the session's first request one step further.
void Server::serve(Lock& lock, const SlotPointer& slot, uint64_t fuel) {
  using State = Progress::State;
  Request& request = slot->queue.front();
  std::string reply;
  const Progress progress = advance(lock, *slot, fuel, reply);
  if (progress.state == State::Waiting) {
    slot->lane->sleeping.emplace(Clock::now() + std::chrono::nanoseconds(progress.sleep_ns), slot);
    return slot->lane->work.notify_one();
  }
  if (progress.state != State::Paused) {
    conclude(*slot, request, progress);
    lock.unlock();
    if (progress.state != State::Done)
      reply = error_member(reply) + (progress.state == State::Lost ? ", \"lost\": true" : "");
    else if (makes_session(request.envelope.op))
      append_json_string(reply += ", \"session\": ", (request.other ? request.other : slot)->name);
    if (request.answer) request.answer(reply_with(request.envelope, reply));
    lock.lock();
    waiting_bytes_ -= sizeof request + request.text.size();
    --unanswered_;
    // Only now, so that the fork's first reply comes after the one that names it.
    if (const SlotPointer made = request.envelope.op == Op::Fork ? request.other : nullptr) {
      if (made->state == Slot::State::Unborn) made->state = Slot::State::Live;
      schedule(made);
      schedule(std::exchange(made->waiter, nullptr));
    }
    slot->queue.pop_front();
    settled_.notify_all();
  }
  slot->taken = false;
  schedule(slot);
}

Progress Server::advance(Lock& lock, Slot& slot, uint64_t fuel, std::string& reply) {
  Request& request = slot.queue.front();
  const Op op = request.envelope.op;
  reply = request.envelope.refusal;
  if (reply.empty() && slot.state == Slot::State::Gone) reply = no_such_session(slot.name);
  if (reply.empty() && request.other && request.other->state == Slot::State::Gone)
    reply = "since: the session is gone, or there is no memory for a fork of it";
  if (!reply.empty()) return {.state = Progress::State::Failed};
  if (op == Op::Cancel) {
    reply = ", \"cancelled\": " + std::to_string(request.turns_cancelled);
    return {};
  }
  const uint64_t memory = reserve_memory(lock, op);
  const Order order{.op = op,
                    .continues = std::exchange(request.begun, true),
                    .cancels = request.cancelled,
                    .session = slot.number,
                    .other = request.other ? request.other->number : 0,
                    .fuel = fuel,
                    .memory = memory};
  Backend& backend = slot.lane->confined ? *slot.lane->confined : table_;
  lock.unlock();
  const Progress progress = backend.advance(order, request.text, reply);
  lock.lock();
  memory_reserved_ -= memory;
  set_memory(slot.held, progress.held);
  set_memory(slot.lane->shared_memory, progress.shared);
  if (op == Op::Fork) set_memory(request.other->held, progress.fork_held);
  settled_.notify_all();
  return progress;
}

void Server::conclude(Slot& slot, const Request& request, const Progress& progress) {
  const Op op = request.envelope.op;
  const bool done = progress.state == Progress::State::Done;
  const bool never_made = !done && request.begun && (op == Op::Open || op == Op::Restore);
  if (never_made || (done && op == Op::Close) || progress.state == Progress::State::Lost) retire(slot);
  if (op == Op::Fork && request.other && !done) retire(*request.other);
  if (op == Op::Changes && request.other) enqueue_own(request.other, R"({"op": "close", "session": ""})", nullptr);
}

// Sets aside all that an order could use, so that the total holds however many run at once. When there is not enough
// for that, they go one at a time, each with what is left.
uint64_t Server::reserve_memory(Lock& lock, Op op) {
  if (op == Op::Close || op == Op::Changes || op == Op::Export || op == Op::Snapshot || op == Op::Describe) return 0;
  const auto room_under = [&](uint64_t limit) { return limit - std::min(limit, memory_held_ + memory_reserved_); };
  const uint64_t total = std::min<uint64_t>(options_.memory, Meter::kUnlimited);
  // A restored snapshot may hold twice the limit.
  const uint64_t own = std::min(options_.sandbox.limits.memory, total) * (op == Op::Restore ? 2 : 1);
  const uint64_t wanted = own + kMostOverTotal;
  const bool limited = options_.memory != kNoLimit;
  if (limited) settled_.wait(lock, [&] { return memory_reserved_ == 0 || room_under(total) >= wanted; });
  uint64_t granted = std::min(wanted, limited ? room_under(total) : total);
  if (op == Op::Run) granted = std::max(granted, std::min(kRoomForATurn, room_under(total + kMostOverTotal)));
  memory_reserved_ += granted;
  return granted;
}

void Server::set_memory(uint64_t& part, uint64_t bytes) { memory_held_ += bytes - std::exchange(part, bytes); }

}  // namespace fuelsh::serve
