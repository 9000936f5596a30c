#include "tests/fuzz/altered_checkpoint.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <fstream>
#include <sstream>

#include "host/pause/checkpoint.h"
#include "host/pause/event.h"

namespace fuelsh::fuzz {

struct SampleHost::Transport final : HttpTransport {
  std::vector<std::string> resolve(const std::string& /*host*/) override { return {"203.0.113.7"}; }
  HttpResponse send(const HttpRequest& request, const std::function<bool()>& /*abandoned*/) override {
    ++sent;
    if (request.headers.empty() || request.headers.back().first != "X-Key") ++unjudged;
    request.may_hold(100);
    return {.status = 200, .headers = {{"Content-Type", "text/plain"}}, .body = "fetched\n"};
  }

  std::atomic<int> sent = 0;
  std::atomic<int> unjudged = 0;
};

namespace {

constexpr Limits kResumed{.fuel = 1'000'000, .memory = 8 << 20, .output = 64 << 10, .tasks = 16, .files = 100};

void promise(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

std::vector<JournalEntry> entries_of(std::string_view journal) {
  std::vector<JournalEntry> entries;
  Unpacker in(journal);
  while (const auto entry = JournalEntry::read(in, entries.empty() ? JournalEntry() : entries.back()))
    entries.push_back(*entry);
  return entries;
}

class Alteration {
 public:
  explicit Alteration(const Checkpoint& sample) : saved_(sample), entries_(entries_of(sample.journal)) {}

  void change(size_t kind, size_t first, size_t second, char value) {
    if (entries_.empty()) return;
    const auto place = entries_.begin() + static_cast<ptrdiff_t>(first % entries_.size());
    JournalEntry other = entries_[second % entries_.size()];
    switch (kind % 12) {
      case 0: entries_.erase(place); break;
      case 1: entries_.erase(place, entries_.end()); break;
      // Where it would be believed.
      case 2:
        entries_.insert(place, {other.event, place->fuel, place->output, place->output_hash, other.subject,
                                value % 2 == 0 ? other.digest : place->digest, other.answer});
        break;
      case 3: std::swap(*place, entries_[second % entries_.size()]); break;
      case 4: place->event = static_cast<Event>(value & 31); break;
      case 5: place->fuel += value; break;
      case 6: place->answer = other.answer; break;
      case 7: place->answer = answers_.emplace_back(changed(std::string(place->answer), second, value, false)); break;
      case 8: place->answer = answers_.emplace_back(changed(std::string(place->answer), second, value, true)); break;
      case 9: change_packed(saved_.position, first, value); break;
      case 10: change_start(first, value); break;
      default: stop_before(place - entries_.begin());
    }
  }

  std::string finish() {
    std::string journal;
    for (size_t index = 0; index < entries_.size(); ++index)
      entries_[index].write(journal, index > 0 ? entries_[index - 1] : JournalEntry());
    saved_.journal = journal;
    return saved_.write();
  }

 private:
  static std::string changed(std::string bytes, size_t place, char value, bool vast) {
    if (bytes.empty()) return {value};
    place %= bytes.size();
    return vast ? bytes.insert(place, 1 + (value & 7), '\xFF') : bytes.replace(place, 1, 1, value);
  }

  template <class Part>
  static void change_packed(Part& part, size_t place, char value) {
    Part altered;
    unpack(changed(packed(part), place, value, value == -1), altered);
    part = std::move(altered);
  }

  // Snapshots and scripts have fuzzers of their own.
  void change_start(size_t place, char value) {
    RunStart start = saved_.start;
    start.snapshot = start.script = "";
    change_packed(start, place, value);
    start.snapshot = saved_.start.snapshot;
    start.script = saved_.start.script;
    saved_.start = start;
  }

  // With a position that agrees, so that what comes after is really run.
  void stop_before(ptrdiff_t count) {
    entries_.erase(entries_.begin() + count, entries_.end());
    const JournalEntry last = entries_.empty() ? JournalEntry() : entries_.back();
    saved_.position = {.fuel_billed = last.fuel,
                       .fuel_used = last.fuel,
                       .told = {.output = last.output},
                       .output_hash = last.output_hash};
  }

  Checkpoint saved_;
  std::vector<JournalEntry> entries_;
  std::deque<std::string> answers_;
};

}  // namespace

SampleHost::SampleHost()
    : transport(std::make_shared<Transport>()),
      sandbox({.limits = kResumed,
               .mounts = {{HostFolder("tests/snapshots", HostFolder::Access::ReadOnly), "/data"}},
               .real_clock = true,
               .allow_net = {"https://api.example/"},
               .transport = transport}) {
  sandbox.async_command("ask", [this](Call call) {
    ++callbacks;
    call.read_file("plan");
    calls.push_back(std::move(call));
  });
  sandbox.set_hooks({.before_command =
                         [this](const CommandEvent& event) {
                           ++callbacks;
                           return event.name == "rm" ? Denial("no") : Denial();
                         },
                     .before_request =
                         [this](HttpRequest& request) {
                           ++callbacks;
                           request.headers.emplace_back("X-Key", "the-secret-key");
                           return Denial();
                         }});
}

RunOptions SampleHost::options() {
  return {.write_output = [this](int /*fd*/, std::string_view bytes) {
    ++callbacks;
    output += bytes;
    return bytes != "refused\n";
  }};
}

Outcome SampleHost::finish(Run& run) {
  constexpr int kMostWaits = 100;
  run.close_input();
  run.stop_refuelling();
  int waits = 0;
  for (Step state; (state = run.step()) != Step::Done;) {
    if (++waits > kMostWaits || (state == Step::Sleeping && run.due_ns() > 100'000'000)) run.cancel();
    if (calls.empty()) run.wait();
    for (Call& call : std::exchange(calls, {})) call.finish({.out = call.resumed() ? "third again\n" : "new\n"});
  }
  return run.outcome();
}

std::string record_sample() {
  const std::string script = R"sh(exec 2> /dev/null; echo "$1" | tee plan; ask first <<< question; cat note
    rm plan; echo "rm: $?"; echo refused; echo "echo: $?"
    sleep 0.01; ((EPOCHSECONDS > 1700000000)) && grep -c . /data/shown.txt > /dev/null && echo mounted
    curl -s 'https://api.example/sample?key=hidden'
    ask second < plan > answer & until [[ -e flag && -s answer ]]; do ((1)); done; cat answer
    read -r line; echo "$line"; ask third < plan; cat)sh";
  SampleHost host;
  RunOptions options = host.options();
  options.args = {"argument"};
  options.input_stays_open = options.record = true;
  Run run = host.sandbox.start(script, options);
  const auto step_to_call = [&](size_t count) -> Call& {
    while (host.calls.size() < count) {
      const Step state = run.step(5000);
      promise(state != Step::Done, "the sample's script makes its calls");
      if (state != Step::Paused && host.calls.size() < count) run.wait();
    }
    return host.calls.back();
  };
  step_to_call(1).write_file("note", "written by the host\n");
  host.calls.back().charge(100);
  host.calls.back().finish({.out = "answered\n"});
  step_to_call(2).make_directory("flag");
  host.calls.back().finish({.out = "meanwhile\n"});
  run.feed("fed early\n");
  step_to_call(3).write("third ");
  run.feed("fed later\n");
  return run.checkpoint();
}

bool alter_checkpoint(const std::string& input) {
  static const Checkpoint kept =
      Checkpoint::read((std::ostringstream() << std::ifstream(kSampleCheckpoint).rdbuf()).str());
  static const Checkpoint fresh = Checkpoint::read(record_sample());
  if (input.empty()) return true;
  SampleHost host;
  std::optional<Run> run;
  try {
    Alteration alteration(input[0] % 2 == 0 ? kept : fresh);
    const auto byte = [&](size_t index) -> size_t { return static_cast<uint8_t>(input[index]); };
    for (size_t at = 1; at + 4 <= input.size(); at += 4)
      alteration.change(byte(at), byte(at + 1), byte(at + 2), input[at + 3]);
    run = host.sandbox.resume(alteration.finish(), host.options());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is refused
  }
  promise(host.callbacks == 0 && host.transport->sent == 0, "resuming calls nothing of the host's");
  if (!run) return false;
  try {
    promise(host.finish(*run).fuel <= kResumed.fuel, "a resumed run keeps within its limits");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what had yet to be heard may be damaged too
  }
  promise(host.transport->unjudged == 0, "no request goes past the hook");
  return true;
}

}  // namespace fuelsh::fuzz
