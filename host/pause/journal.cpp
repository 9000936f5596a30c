#include "host/pause/journal.h"

#include <algorithm>
#include <chrono>

#include "host/api/running_script.h"
#include "host/profile/display.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace fuelsh {
namespace {

Nanoseconds calendar_time() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

// Of the bytes and where each went, however they were cut into writes.
class OutputHash {
 public:
  OutputHash() { XXH64_reset(&state_, 0); }

  void add(int fd, std::string_view bytes) {
    if (bytes.empty()) return;
    if (std::exchange(fd_, fd) != fd) XXH64_update(&state_, &fd, sizeof fd);
    XXH64_update(&state_, bytes.data(), bytes.size());
  }
  uint32_t value() const { return static_cast<uint32_t>(XXH64_digest(&state_)); }

 private:
  XXH64_state_t state_;
  int fd_ = 1;
};

uint64_t digest_of(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

Journal::Journal(RunningScript& run, SandboxCore& core, Checkpoint saved, uint64_t most_bytes)
    : run_(run),
      core_(core),
      scheduler_(run.scheduler()),
      most_bytes_(most_bytes),
      same_release_(saved.is_of_this_release()),
      saved_(std::move(saved)),
      output_hash_(std::make_unique<OutputHash>()),
      unread_(saved_.journal) {
  if (saved_.journal.size() > most_bytes) throw Error("the checkpoint's journal is larger than the memory limit");
  Unpacker all(saved_.journal);
  for (auto entry = JournalEntry::read(all, {}); entry; entry = JournalEntry::read(all, *entry)) {
    if (same_release_ && entry->event == Event::PausedFileUse) pauses_.push_back(entry->fuel);
    if (entry->event != Event::Seam) continue;
    Told told;
    unpack(entry->answer, told);
    pauses_.clear();
    ++seams_left_;
  }
  read_next({});
  const RunPosition& end = saved_.position;
  replaying_ = !has_replayed_all() || (same_release_ && (end.fuel_used > 0 || end.stopped_at > 0));
  scheduler_.witness = this;
  core.guest->kernel.tree.witness = this;
}

Journal::~Journal() = default;

void Journal::note(const Question& question, std::string_view answer) {
  const uint32_t hash = told_.output != last_written_.output ? output_hash_->value() : 0;
  append({question.event, fuel_used(), told_.output, hash, question.subject, question.digest, answer});
}

void Journal::append(const JournalEntry& entry) {
  if (written_.size() + entry.answer.size() + 2 * kLongestSubject > most_bytes_)
    spoil("what it has taken from outside is more than its memory limit");
  if (!spoiled_.empty()) return;
  entry.write(written_, last_written_);
  last_written_ = {.fuel = entry.fuel, .output = entry.output};
}

void Journal::spoil(std::string reason) {
  if (!spoiled_.empty()) return;
  spoiled_ = std::move(reason);
  std::string().swap(written_);
}

Checkpoint Journal::save() const {
  if (!spoiled_.empty()) throw Error("the run cannot be saved: " + spoiled_);
  if (replaying_) throw Error("the run cannot be saved until it has caught up with its checkpoint");
  if (!errands_.empty()) {
    throw Error(
        "the run cannot be saved while a request or a mounted read is under way, since that would have to be "
        "repeated; step it until there is an answer");
  }
  return {.start = saved_.start,
          .journal = written_,
          .position = {.fuel_billed = scheduler_.fuel_billed(),
                       .fuel_used = fuel_used(),
                       .had_hooks = core_.guest->kernel.has_hooks,
                       .told = told_,
                       .output_hash = output_hash_->value()}};
}

// ---- Replaying ----

void Journal::read_next(const JournalEntry& previous) {
  next_ = JournalEntry::read(unread_, previous);
  if (next_ && next_->event == Event::Seam) {
    unpack(next_->answer, seam_.emplace(*next_, Told()).second);
    next_.reset();
  }
  early_.wake_all();
}

int64_t Journal::fuel_used() const { return core_.meter.fuel_used(); }
bool Journal::is_over() const { return core_.meter.trap_kind() != TrapKind::None; }

void Journal::throw_if_over() const {
  if (is_over()) throw Trapped{};
}

void Journal::fail(const std::string& message) {
  const bool waited_in_vain = core_.meter.trap_kind() == TrapKind::Deadlock && !misfit_.empty();
  if (!is_over() || waited_in_vain) run_.fail(std::make_exception_ptr(Error(message)));
}

void Journal::expect(bool holds, const char* otherwise) {
  if (const std::optional<Error> error = caught<Error>([&] { expect_sound(holds, otherwise); })) fail(error->what());
  throw_if_over();
}

void Journal::differ(const std::string& how) {
  const std::string event = next_ ? "at event " + std::to_string(events_taken_ + 1) + ", which was " + next_->describe()
                                  : "after its " + std::to_string(events_taken_) + " events";
  const std::string cause = same_release_
                                ? "its sandbox's options and limits may not be the same"
                                : "it was made by fuelsh " + printable(saved_.release.substr(0, kLongestSubject));
  fail("the run differs from its checkpoint " + event + ": " + (misfit_.empty() ? how : misfit_) + " (" + cause + ")");
  misfit_.clear();
}

bool Journal::may_give_way(Event event) const {
  return scheduler_.running() != nullptr && !in_command_callback && !reads_mount(event);
}

// Lets the other tasks run until one has taken an event. False if there is no need, or if a signal came.
bool Journal::give_way(std::string misfit) {
  if (by_fuel() || misfit.empty()) return false;
  if (misfit_.empty()) misfit_ = std::move(misfit);
  owe(-price::kSwitch);
  return scheduler_.wait(early_);
}

// The next event's answer. It is kept, so that a resumed run can be saved in turn.
std::string_view Journal::take(const Question& question) {
  const JournalEntry entry = next_.value_or(JournalEntry{});
  misfit_.clear();
  const bool output_differs = entry.output == told_.output
                                  ? entry.output != 0 && entry.output_hash != output_hash_->value()
                                  : by_fuel();  // another release may flush at other times
  if (output_differs) differ("the output before it is not the same");
  else if (const std::string misfit = entry.misfit(question); !misfit.empty()) differ(misfit);
  else if (by_fuel() && entry.fuel != fuel_used())
    differ("it came at " + std::to_string(entry.fuel) + " fuel, and now at " + std::to_string(fuel_used()));
  if (is_over()) return {};
  append(entry);
  ++events_taken_;
  read_next(entry);
  arrive_if_done();
  return entry.answer;
}

bool Journal::has_replayed_all() const {
  const RunPosition& end = saved_.position;
  return !next_ && !seam_ && told_.covers(end.told);
}

// The replay is over, since the run is about to do something new.
void Journal::arrive(const std::string& doing) {
  const RunPosition& end = saved_.position;
  if (!has_replayed_all()) return differ(doing);
  if (end.told.output != 0 && end.output_hash != output_hash_->value()) return differ("the output is not the same");
  if (end.had_hooks && end.told.commands != told_.commands) return differ("its hooks were not shown the same commands");
  if (const int64_t fuel = std::max(fuel_used(), scheduler_.fuel_billed()); same_release_ && fuel < end.fuel_billed)
    return differ(doing + " at " + std::to_string(fuel) + " fuel, and it had used " + std::to_string(end.fuel_billed));
  if (!same_release_) note({Event::Seam}, packed(end.told));
  replaying_ = false;
  early_.wake_all();
  scheduler_.host_has_news();  // so that each unfinished call is offered again
}

// Another release has no way to find the same place, so it stops as soon as there is nothing more to repeat.
void Journal::arrive_if_done() {
  while (seam_ && told_.covers(seam_->second)) {
    const JournalEntry seam = seam_->first;
    seam_.reset();
    misfit_.clear();
    --seams_left_;
    append(seam);
    read_next(seam);
  }
  if (replaying_ && !same_release_ && has_replayed_all()) arrive({});
}

void Journal::go_live(const Question& question) {
  if (replaying_) arrive("now there is " + JournalEntry::describe(question));
  throw_if_over();
  while (catching_up && scheduler_.running() != nullptr && !in_command_callback) scheduler_.hold(RunState::Paused);
}

std::optional<std::string_view> Journal::recall(const Question& question) {
  throw_if_over();
  for (const bool may_wait = may_give_way(question.event); replaying_ && !is_over();) {
    const bool file_use_is_due =
        by_fuel() ? next_is(Event::FileUse) && question.event == Event::Reply : next_is_file_use();
    if (!by_fuel() && next_is(Event::Clock)) {
      replay_clock(Event::Clock);
    } else if (may_wait && file_use_is_due && user_of_next_file() != nullptr) {
      scheduler_.call_on_host([&] { replay_file_use(); });
    } else if (!may_wait ||
               !give_way(next_ ? next_->misfit(question) : "now there is " + JournalEntry::describe(question))) {
      break;
    }
  }
  throw_if_over();
  if (!next_) {
    go_live(question);
    return std::nullopt;
  }
  const std::string_view answer = take(question);
  throw_if_over();
  return answer;
}

RunState Journal::step(int64_t fuel) {
  const int64_t slice_end = std::min(scheduler_.fuel_billed() + fuel, Meter::kUnlimited);
  while (replaying_ && !is_over()) {
    int64_t goal = same_release_ ? std::min(slice_end, saved_.position.fuel_billed) : slice_end;
    if (!pauses_.empty()) goal = std::min(goal, pauses_.front() - 1);
    state_ = scheduler_.step(std::max<int64_t>(goal - scheduler_.fuel_billed(), 0));
    if (state_ == RunState::Done || state_ == RunState::Stopped) {
      const uint64_t stop = saved_.position.stopped_at;
      if (replaying_ && state_ == RunState::Stopped && stop != 0 && run_.lines_reached() >= stop)
        arrive("now it has reached the line at which it was stopped");
      return state_;
    }
    if (!replaying_ && (catching_up || state_ != RunState::Paused)) return state_;
    if (replaying_ && !replay_between_steps(state_, slice_end)) return state_;
    if (!replaying_ && catching_up) return state_;
  }
  return state_ = scheduler_.step(std::max<int64_t>(slice_end - scheduler_.fuel_billed(), 0));
}

// Does what the host did when the run had stopped here. False if this step is over.
bool Journal::replay_between_steps(RunState state, int64_t slice_end) {
  RunPosition& end = saved_.position;
  const bool idle = state == RunState::Waiting || state == RunState::Sleeping;
  const bool at_pause = !pauses_.empty() && fuel_used() >= pauses_.front();
  if (idle ? next_is_file_use() : at_pause && next_is(Event::PausedFileUse)) {
    replay_file_use();
  } else if (idle && !by_fuel() && next_is(Event::Clock)) {
    replay_clock(Event::Clock);
  } else if (idle) {
    arrive("now the run waits");
  } else if (at_pause) {
    differ("now the run goes on without it");
  } else if (same_release_ && scheduler_.fuel_billed() >= end.fuel_billed) {
    // Hooks that only this run has may give it one more place to pause.
    if (has_replayed_all() || end.fuel_billed >= bounded(end.fuel_used)) arrive("now the run goes on without it");
    else end.fuel_billed = bounded(end.fuel_used);
  } else {
    return state == RunState::Paused && scheduler_.fuel_billed() < slice_end;
  }
  return true;
}

void Journal::close() {
  if (replaying_ && is_over()) differ("now the run waits");  // unless one of its own limits has ended it
  else if (replaying_) arrive("now the script has ended");
  scheduler_.witness = nullptr;
  core_.guest->kernel.tree.witness = nullptr;
}

// ---- News and the clock ----

bool Journal::admits_news(std::atomic<bool>& posted, bool idle) {
  const Question question{idle ? Event::IdleWake : Event::Wake};
  if (!replaying_) {
    if (catching_up || !posted.exchange(false, std::memory_order_acquire)) return false;
    note(question);
    return true;
  }
  // The script may be looking for the file, and so never come to an event.
  if (!by_fuel() && !idle && next_is_file_use() && user_of_next_file() != nullptr)
    scheduler_.call_on_host([&] { replay_file_use(); });
  if (by_fuel() ? !next_is(question.event) || (!idle && fuel_used() < next_->fuel)
                : !next_is(Event::Wake) && !next_is(Event::IdleWake))
    return false;
  take({next_->event});
  return true;
}

void Journal::replay_clock(Event event) {
  const std::string_view answer = take({event});
  Nanoseconds time = 0;
  if (const std::optional<Error> error = caught<Error>([&] { unpack(answer, time); })) return fail(error->what());
  if (time < 0) return fail("the checkpoint is damaged: a time is out of range");
  time_ = time;
}

Nanoseconds Journal::read_clock() {
  if (is_over()) return time_;
  if (replaying_ && (next_is(Event::Clock) || (by_fuel() && next_))) {
    replay_clock(Event::Clock);
    return time_;
  }
  if (replaying_ && by_fuel()) arrive("now there is " + JournalEntry::describe({Event::Clock}));
  if (!replaying_) note({Event::Clock}, packed(time_ = calendar_time()));
  return time_;
}

Nanoseconds Journal::glance_at_clock(Nanoseconds due) {
  if (time_ >= due || is_over()) return time_;
  if (next_is(Event::Timer)) replay_clock(Event::Timer);
  else if (const Nanoseconds time = calendar_time(); !replaying_ && time >= due)
    note({Event::Timer}, packed(time_ = time));
  return time_;
}

// ---- Errands. Each of their events holds the fuel that the work had used since it last had control. ----

// The last, since a host command may read a mounted file while a task is paused in paying for a response.
Journal::OpenErrand* Journal::running_errand() {
  const auto found = std::ranges::find(errands_.rbegin(), errands_.rend(), scheduler_.running(), &OpenErrand::task);
  return found != errands_.rend() ? &*found : nullptr;
}

void Journal::note_on_errand(Event event, std::string_view answer) {
  const OpenErrand& errand = *running_errand();
  note({event, {}, errand.number}, packed(fuel_used() - errand.fuel, answer));
}

void Journal::will_wait_for_host(Nanoseconds deadline) {
  if (running_errand() == nullptr) return;
  if (deadline != kNever) spoil("it has waited for the host in a way that cannot be replayed");
  note_on_errand(Event::Wait, {});
}

void Journal::has_waited_for_host() {
  if (OpenErrand* errand = running_errand()) errand->fuel = fuel_used();
}

void Journal::pay_on_errand(uint64_t bytes, FunctionRef<void(uint64_t)> pay) {
  note_on_errand(Event::Payment, packed(bytes));
  pay(bytes);
  has_waited_for_host();
}

std::optional<std::string_view> Journal::carry(const Question& question, FunctionRef<std::string()> work,
                                               FunctionRef<void(uint64_t)> pay) {
  const bool is_past = recall(question).has_value();
  const uint64_t number = ++errands_begun_;
  if (is_past) return replay_errand(question.event, number, pay);
  note(question);
  errands_.push_back({number, scheduler_.running(), fuel_used()});
  struct Leaving {
    Journal& journal;
    uint64_t number;
    ~Leaving() {
      std::erase_if(journal.errands_, [&](const OpenErrand& each) { return each.number == number; });
    }
  } const leaving{*this, number};
  note_on_errand(Event::Return, work());
  return std::nullopt;
}

std::string_view Journal::replay_errand(Event kind, uint64_t number, FunctionRef<void(uint64_t)> pay) {
  constexpr const char* kGoesOn = "now a request or a mounted read goes on";
  for (;;) {
    while (next_is(Event::Clock) && !is_over()) replay_clock(Event::Clock);
    throw_if_over();
    if (!next_ || next_->event < Event::Wait || next_->digest != number) {
      if (next_ && may_give_way(kind) && give_way(kGoesOn)) continue;
      differ(kGoesOn);
      throw Trapped{};
    }
    const Event event = next_->event;
    int64_t fuel = 0;
    std::string_view answer;
    decode(next_->answer, fuel, answer);
    const bool waits = event == Event::Wait;
    expect(fuel >= (waits ? -price::kSwitch : 0) && fuel <= INT32_MAX && (event == Event::Return || may_give_way(kind)),
           "an event is out of place");
    owe(fuel);
    take({event, {}, number});
    throw_if_over();
    if (event == Event::Return) return answer;
    if (waits) {
      scheduler_.wait_for_host();
    } else {
      uint64_t bytes = 0;
      decode(answer, bytes);
      pay(bytes);
    }
  }
}

// ---- Host commands ----

void Journal::open_call(CallState& call) {
  call.number = ++calls_;
  auto& unheard = saved_.position.unheard;
  const auto found = std::ranges::lower_bound(unheard, call.number, {}, &std::pair<uint64_t, CallNews>::first);
  if (found == unheard.end() || found->first != call.number) return;
  expect(found->second.is_sound(), "a reply is out of range");
  call.news = std::move(found->second);
}

bool Journal::next_is_file_use() const {
  return next_is(Event::FileUse) || next_is(Event::IdleFileUse) || next_is(Event::PausedFileUse);
}

void Journal::note_file_use(uint64_t call, const FileRequest& request, bool in_step) {
  const bool idle = scheduler_.running() == nullptr && (state_ == RunState::Waiting || state_ == RunState::Sleeping);
  const bool paused = state_ == RunState::Paused || state_ == RunState::OutOfFuel;
  if (in_step ? !in_command_callback : !idle && !paused)
    return spoil("a host command used its files while the run was in a hook, or stopped at a line");
  const Event event = in_step ? Event::FileUse : idle ? Event::IdleFileUse : Event::PausedFileUse;
  note({event, request.path, call}, packed(request));
}

void Journal::note_file_found(const FileRequest& request) {
  const Question question{Event::FileFound, request.path, request.digest_of_found()};
  if (!recall(question)) note(question);
}

CallState* Journal::user_of_next_file() const {
  const std::vector<CallState*>& calls = run_.mailbox()->calls;
  const auto call = std::ranges::find(calls, next_ ? next_->digest : 0, &CallState::number);
  return call != calls.end() ? *call : nullptr;
}

// On the host's stack, as it was.
void Journal::replay_file_use() {
  const Override callback(in_command_callback, true);
  CallState* const call = user_of_next_file();
  if (call == nullptr || !next_) return differ("its call is not under way");
  if (by_fuel() && next_is(Event::PausedFileUse) && !pauses_.empty()) pauses_.pop_front();
  const std::string_view answer = take({next_->event, next_->subject, call->number});
  FileRequest request;
  if (const std::optional<Error> error = caught<Error>([&] { unpack(answer, request); })) return fail(error->what());
  call->repeat(request);
}

// ---- What the host is told ----

bool Journal::write(int fd, std::string_view text, FunctionRef<bool(std::string_view)> deliver) {
  const Question failure{Event::WriteError};
  const auto count = [&](std::string_view bytes) {
    output_hash_->add(fd, bytes);
    told_.output += bytes.size();
  };
  if (replaying_) {
    const auto old = static_cast<size_t>(std::min<uint64_t>(text.size(), saved_.position.told.output - told_.output));
    count(text.substr(0, old));
    text.remove_prefix(old);
    if (next_is(Event::WriteError) && next_->output <= told_.output) {
      recall(failure);
      return false;
    }
    arrive_if_done();
    if (text.empty()) return true;
  }
  go_live(failure);
  count(text);
  if (deliver(text)) return true;
  note(failure);
  return false;
}

bool Journal::is_past(uint64_t Told::* count) const {
  return replaying_ && (told_.*count < saved_.position.told.*count || !saved_.position.had_hooks);
}

Denial Journal::judge(const CommandEvent& command, FunctionRef<Denial()> ask) {
  const Question question{Event::Denial, command.name, told_.verdicts};
  Denial denial;
  if (is_past(&Told::verdicts)) {
    if (next_is(Event::Denial) && next_->digest == question.digest) denial = recall(question);
  } else {
    go_live(question);
    if ((denial = ask())) note(question, *denial);
  }
  ++told_.verdicts;  // only now: a hook that is still making up its mind is asked again after a resume
  told_.commands += digest_of(packed(command.name, command.args));
  arrive_if_done();
  return denial;
}

void Journal::notify(FunctionRef<void()> tell) {
  const bool past = is_past(&Told::notices);
  if (!past) go_live({Event::Denial, "a command's end"});
  ++told_.notices;
  if (past) arrive_if_done();
  else tell();
}

}  // namespace fuelsh
