// The record of a run, and its replay.
//
// A paused run is on native stacks, inside sort and zlib too, so it cannot be copied. But it is deterministic, so its
// start and all that came from outside are enough to bring it back. Code that asks the outside something goes through
// here, and is the same code in both cases: while there are events left to replay, the next one is the answer, and the
// question is only checked against it. After the last, the question is really asked, and the answer added.
//
// Each event notes the fuel at which it came. That must agree within a release, and means nothing to another, which
// goes by the order of the events alone: there a task that comes to its event early waits until that is the next.
// That order of tasks is in no journal, so when such a run is saved in turn, those events are kept as they were, up
// to a Seam, and are replayed by their order again.
#pragma once

#include <deque>

#include "host/pause/checkpoint.h"
#include "host/pause/event.h"
#include "runtime/base/caught.h"
#include "runtime/task/witness.h"
#include "runtime/vfs/mount.h"

namespace fuelsh {

class OutputHash;
class RunningScript;
class SandboxCore;

class Journal final : Witness, MountWitness {
 public:
  // For a run that has not yet been stepped. It replays whatever the checkpoint holds, which may be only a start.
  Journal(RunningScript& run, SandboxCore& core, Checkpoint saved, uint64_t most_bytes);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // The host's side.
  // In place of the scheduler's.
  RunState step(int64_t fuel);
  // Every task has ended.
  void close();
  bool replaying() const { return replaying_; }
  // All but what the run itself must add to the position. Throws Error if there can be none just now.
  Checkpoint save() const;
  // Something has come from outside that cannot be replayed. The run goes on, and `save` gives the reason.
  void spoil(std::string reason);
  void note_file_use(uint64_t call, const FileRequest& request, bool in_step);
  // After a use that read something.
  void note_file_found(const FileRequest& request);

  // The tasks' side.
  // `ask` fills in the answer.
  template <class Answer>
  void consult(const Question& question, Answer& answer, FunctionRef<void()> ask) {
    if (const std::optional<std::string_view> past = recall(question)) return decode(*past, answer);
    ask();
    note(question, packed(answer));
  }
  // The same for an errand, and true if it was really run. `pay` must be what `work` passes to `pay_on_errand`.
  template <class Answer>
  bool run_errand(const Question& question, Answer& answer, FunctionRef<void()> work,
                  FunctionRef<void(uint64_t)> pay = pay_nothing) {
    const auto live = [&] {
      work();
      return packed(answer);
    };
    const std::optional<std::string_view> past = carry(question, live, pay);
    if (past) decode(*past, answer);
    return !past;
  }
  void pay_on_errand(uint64_t bytes, FunctionRef<void(uint64_t)> pay);
  // Ends the run unless an answer from the checkpoint is one that could have been given.
  void expect(bool holds, const char* otherwise);
  // These call the host only for what it has not been told before.
  bool write(int fd, std::string_view text, FunctionRef<bool(std::string_view)> deliver);
  Denial judge(const CommandEvent& command, FunctionRef<Denial()> ask);
  void notify(FunctionRef<void()> tell);
  // Gives a new call its number, and whatever the host had said of it that the script had not yet heard.
  void open_call(CallState& call);

  bool catching_up = false;  // the host has not got the run yet, so it is held rather than reach outside
  bool in_command_callback = false;

 private:
  struct OpenErrand {
    uint64_t number;
    const Task* task;
    int64_t fuel;  // when it last had control
  };
  static constexpr auto pay_nothing = [](uint64_t /*bytes*/) {};

  bool admits_news(std::atomic<bool>& posted, bool idle) override;
  void will_wait_for_host(Nanoseconds deadline) override;
  void has_waited_for_host() override;
  Nanoseconds read_clock() override;
  Nanoseconds glance_at_clock(Nanoseconds due) override;
  // journaled_mounts.cpp
  Errno list(const Mount& mount, std::string_view path, Mount::Visitor visit) override;
  Result<std::unique_ptr<HostFile>> open(const Mount& mount, std::string_view path, HostAccess access) override;
  void survey(const Mount& mount, const MountSurvey& survey) override;
  bool is_outside(const Mount& mount) const;

  template <class... Values>
  void decode(std::string_view answer, Values&... values) {
    if (const std::optional<Error> error = caught<Error>([&] { unpack(answer, values...); })) fail(error->what());
    throw_if_over();
  }
  void note(const Question& question, std::string_view answer = {});
  void append(const JournalEntry& entry);
  void read_next(const JournalEntry& previous);
  bool by_fuel() const { return same_release_ && seams_left_ == 0; }
  bool next_is(Event event) const { return next_ && next_->event == event; }
  bool next_is_file_use() const;
  CallState* user_of_next_file() const;
  bool may_give_way(Event event) const;
  bool give_way(std::string misfit);
  std::string_view take(const Question& question);
  std::optional<std::string_view> recall(const Question& question);
  std::optional<std::string_view> carry(const Question& question, FunctionRef<std::string()> work,
                                        FunctionRef<void(uint64_t)> pay);
  std::string_view replay_errand(Event kind, uint64_t number, FunctionRef<void(uint64_t)> pay);
  OpenErrand* running_errand();
  void note_on_errand(Event event, std::string_view answer);
  void replay_file_use();
  void replay_clock(Event event);
  bool replay_between_steps(RunState state, int64_t slice_end);
  bool has_replayed_all() const;
  bool is_past(uint64_t Told::* count) const;
  void arrive(const std::string& doing);
  void arrive_if_done();
  void go_live(const Question& question);
  void differ(const std::string& how);
  void fail(const std::string& message);
  bool is_over() const;
  void throw_if_over() const;
  int64_t fuel_used() const;

  RunningScript& run_;
  SandboxCore& core_;
  Scheduler& scheduler_;
  const uint64_t most_bytes_;
  const bool same_release_;  // as saved it
  Checkpoint saved_;

  std::string written_;
  JournalEntry last_written_;
  std::string spoiled_;
  Told told_;
  std::unique_ptr<OutputHash> output_hash_;
  std::vector<OpenErrand> errands_;
  std::map<std::pair<const Mount*, std::string>, std::string_view> lent_files_;  // each is in the journal once
  uint64_t calls_ = 0;
  uint64_t errands_begun_ = 0;
  Nanoseconds time_ = 0;  // the real clock's last reading
  RunState state_ = RunState::Paused;

  bool replaying_ = true;
  Unpacker unread_;
  std::optional<JournalEntry> next_;
  std::optional<std::pair<JournalEntry, Told>> seam_;  // in place of `next_`
  size_t seams_left_ = 0;
  uint64_t events_taken_ = 0;
  std::deque<int64_t> pauses_;  // the fuel of each PausedFileUse that is left
  WaitQueue early_;             // the tasks whose event is not the next
  std::string misfit_;          // why the next is not that of the first of them
};

// For a run that may have no journal.
template <class Answer>
void consult(Journal* journal, FunctionRef<Question()> question, Answer& answer, FunctionRef<void()> ask) {
  if (journal != nullptr) journal->consult(question(), answer, ask);
  else ask();
}

}  // namespace fuelsh
