#include "host/serve/served_session.h"

#include <algorithm>
#include <chrono>

#include "host/agents/changes.h"
#include "host/batch/expectation.h"
#include "host/batch/file_reports.h"
#include "host/batch/job.h"
#include "runtime/base/override.h"

namespace fuelsh::serve {
namespace {

using Clock = std::chrono::steady_clock;

// Those of a job's fields that a turn may have.
constexpr std::string_view kTurnFields[] = {"script", "script_base64", "stdin",           "stdin_base64", "args",
                                            "limits", "merge_output",  "truncate_output", "expect",       "collect"};

void append_paths(std::string& reply, std::string_view name, const std::vector<std::string>& paths) {
  reply.append("\"").append(name).append("\": [");
  for (const std::string& path : paths) append_json_string(reply += &path == paths.data() ? "" : ", ", path);
  reply += ']';
}

void append_changes(std::string& reply, const Changes& changes) {
  append_paths(reply += ", \"changes\": {", "created", changes.created);
  append_paths(reply += ", ", "changed", changes.changed);
  append_paths(reply += ", ", "deleted", changes.deleted);
  reply += '}';
}

const std::string& needed(const std::optional<std::string>& member, std::string_view name) {
  if (!member) throw Error("the request needs a \"" + std::string(name) + "\"");
  return *member;
}

// The trap's own message would blame the session's limit.
void blame_total_memory(Outcome& outcome, Trap& trap) {
  const std::string message = "fuelsh: line " + std::to_string(trap.line) + ": " + std::string(kServerIsFull);
  std::string& said = outcome.err.ends_with(trap.message + '\n') ? outcome.err : outcome.out;
  if (said.ends_with(trap.message + '\n'))
    said.replace(said.size() - trap.message.size() - 1, kNowhere, message + '\n');
  trap.message = message;
}

// A sandbox's files with its shell's rights, or with the host's, which no mode stops.
class FilesWithRights final : public FileAccess {
 public:
  FilesWithRights(Sandbox& sandbox, bool as_user) : core_(Internals::core(sandbox)), as_user_(as_user) {}

 private:
  void visit_files(const std::function<void(Files&)>& visit) override {
    const Visit idle(core_);
    const Override hosts(idle.guest.process.files.acts_for_host, !as_user_ || !core_.options.as_linux);
    visit(idle.guest.process.files);
  }

  SandboxCore& core_;
  bool as_user_;
};

}  // namespace

void read_request(Op op, std::string_view request, MemberReader read) {
  JsonReader json(request);
  read_members(json, [&](std::string_view key) {
    if (is_envelope_member(op, key)) json.skip();
    else if (!read(key, json)) throw Error("unknown field");
  });
}

struct ServedSession::Turn {
  std::optional<std::string> name;
  std::optional<Expectation> expect;
  std::optional<std::vector<std::string>> collect;
  bool changes = false;
  bool text = false;
  std::string_view hint;
  std::optional<RunningScript> running;
  size_t own_allowance = 0;
  bool squeezed = false;  // the server has less memory to give than the session may use
  std::optional<Clock::time_point> gave_way;
};

ServedSession::ServedSession(Sandbox sandbox, BatchJob job, const Limits& ceilings)
    : sandbox_(std::move(sandbox)),
      job_(std::make_shared<BatchJob>(std::move(job))),
      ceilings_(ceilings),
      user_(Internals::core(sandbox_).options.user) {}

ServedSession::ServedSession(Sandbox sandbox, const ServedSession& parent)
    : sandbox_(std::move(sandbox)),
      job_(parent.job_),
      origin_(parent.origin_),
      ceilings_(parent.ceilings_),
      user_(parent.user_),
      has_run_(parent.has_run_) {}

ServedSession::~ServedSession() = default;

std::unique_ptr<ServedSession> ServedSession::fork() {
  return std::unique_ptr<ServedSession>(new ServedSession(sandbox_.fork(), *this));
}

void ServedSession::mark_origin() {
  SandboxCore& core = Internals::core(sandbox_);
  const Tree& tree = core.freeze().tree;
  origin_ = std::shared_ptr<const Tree>(core.frozen, &tree);
}

const Tree& ServedSession::origin() const {
  if (!origin_) throw Error("this session has not kept its first files");
  return *origin_;
}

uint64_t ServedSession::memory_held() const {
  return sizeof(SandboxCore) + sizeof(BatchJob) + Internals::core(sandbox_).unshared_memory();
}

void ServedSession::become(const std::optional<std::string>& user) {
  const std::string& wanted = user ? *user : Internals::core(sandbox_).options.user;
  if (wanted == user_) return;
  sandbox_.reset_shell(wanted);
  user_ = wanted;
}

void ServedSession::use_files(bool as_user, FunctionRef<void(FileAccess&)> use) {
  if (as_user) become(std::nullopt);
  FilesWithRights files(sandbox_, as_user);
  use(files);
}

void ServedSession::begin_turn(std::string_view request) {
  auto turn = std::make_unique<Turn>();
  turn->changes = job_->changes;
  std::optional<std::string> user;
  BatchJob fields = read_job_fields(request, {.limits = ceilings_}, [&](std::string_view key, JsonReader& json) {
    if (key == "name") turn->name = json.string();
    else if (key == "user") user = json.peek() == '"' ? json.string() : std::string(json.number());
    else if (key == "text") turn->text = json.boolean();
    else if (key == "changes") turn->changes = json.boolean();
    else if (is_envelope_member(Op::Run, key)) json.skip();
    else if (std::ranges::find(kTurnFields, key) == std::end(kTurnFields)) throw Error("unknown field");
    else return false;
    return true;
  });
  JobStep& step = fields;
  turn->collect = fields.collect ? std::move(fields.collect) : job_->collect;
  turn->expect = std::move(step.expect);
  turn->hint = line_end_hint(needed(step.script, "script"));
  // The session's own arguments are for its first turn: a later one may have changed them.
  if (has_run_ && !step.args) step.args.emplace();
  if (turn->expect) check_patterns(*turn->expect, sandbox_);
  become(user);
  SandboxCore& core = Internals::core(sandbox_);
  const std::shared_ptr<SandboxCore> borrowed(std::shared_ptr<SandboxCore>(), &core);
  RunOptions options = take_run_options(*job_, step);
  turn->running.emplace(borrowed, std::move(step.script).value_or(""), nullptr, std::move(options));
  turn->own_allowance = core.meter.memory_held() + core.meter.memory_room();
  turn_ = std::move(turn);
  has_run_ = true;
}

void ServedSession::run(const Order& order, std::string_view request, std::string& reply, Progress& progress) {
  if (!order.continues) begin_turn(request);
  if (!turn_ || !turn_->running) throw Error("the session has no turn under way");
  // Whatever is thrown from here on, the turn is over.
  std::unique_ptr<Turn> turn = std::move(turn_);
  RunningScript& running = *turn->running;
  if (!running.done()) {
    Meter& meter = Internals::core(sandbox_).meter;
    const uint64_t granted = meter.memory_held() + order.memory;
    turn->squeezed = granted < turn->own_allowance;
    meter.limit_memory(turn->squeezed ? granted : turn->own_allowance);
    // Or a crowd of long turns would all run out of time together.
    if (const std::optional<Clock::time_point> since = std::exchange(turn->gave_way, std::nullopt))
      running.scheduler().postpone_timeout(std::chrono::nanoseconds(Clock::now() - *since).count());
    if (order.cancels) running.scheduler().cancel();
  }
  const Step state = running.step(order.fuel);
  if (state == Step::Done) return append_result(*turn, reply);
  progress.state = state == Step::Paused ? Progress::State::Paused : Progress::State::Waiting;
  // An answer from the network comes without a word to the server.
  constexpr int64_t kLookAgain = 2'000'000;
  if (state == Step::Paused) turn->gave_way = Clock::now();
  else progress.sleep_ns = state == Step::Sleeping ? running.sleep_ns() : kLookAgain;
  turn_ = std::move(turn);
}

void ServedSession::append_result(Turn& turn, std::string& reply) {
  Outcome& outcome = turn.running->outcome();
  if (turn.squeezed && outcome.trap && outcome.trap->kind == "memory") blame_total_memory(outcome, *outcome.trap);
  std::string files;
  if (turn.collect) {
    const std::string cwd = sandbox_.cwd();
    FileReports reports(sandbox_, cwd, job_->sandbox.limits.output, outcome.out.size() + outcome.err.size());
    reports.append_files(files, *turn.collect);
    if (reports.trap) files += ", \"truncated\": true";
  }
  if (turn.name) append_json_string(reply += ", \"name\": ", *turn.name);
  append_outcome(reply += ", ", outcome, true);
  if (outcome.exited) reply += ", \"exited\": true";
  if (!turn.hint.empty()) append_json_string(reply += ", \"hint\": ", turn.hint);
  if (turn.text) append_json_string(reply += ", \"text\": ", to_text(outcome));
  if (turn.expect) append_verdict(reply, first_difference(*turn.expect, outcome, sandbox_, sandbox_.cwd()));
  reply += files;
  if (turn.changes) append_changes(reply, changes_since(origin(), sandbox_, "/"));
}

void ServedSession::changes(std::string_view request, const ServedSession* since, std::string& reply) const {
  std::string root = "/";
  bool patch = true;
  read_request(Op::Changes, request, [&](std::string_view key, JsonReader& json) {
    if (key == "root") root = json.string();
    else if (key == "patch") patch = json.boolean();
    else return false;
    return true;
  });
  const Tree& earlier = since != nullptr ? idle_tree(since->sandbox_) : origin();
  append_changes(reply, changes_since(earlier, sandbox_, root));
  if (patch) append_json_bytes(reply += ", ", "patch", patch_since(earlier, sandbox_, root));
}

void ServedSession::operate(const Order& order, std::string_view request, std::string& reply) {
  if (order.op == Op::Read) return within_memory(order, [&] { read(request, reply); });
  if (order.op == Op::Write) return within_memory(order, [&] { write(request); });
  if (order.op == Op::Edit) return within_memory(order, [&] { edit(request, reply); });
  if (order.op == Op::Export) return export_files(request, reply);
  expect_no_members(order.op, request);
  if (order.op == Op::Snapshot) append_json_base64(reply += ", \"snapshot\": ", sandbox_.snapshot());
  if (order.op == Op::Describe) append_json_string(reply += ", \"description\": ", sandbox_.describe());
}

// In the library the host may give a sandbox any amount, but a client is no host.
void ServedSession::within_memory(const Order& order, FunctionRef<void()> work) {
  Meter& meter = Internals::core(sandbox_).meter;
  const uint64_t granted = meter.memory_held() + order.memory;
  const uint64_t own = job_->sandbox.limits.memory;
  struct Unlimit {
    Meter& meter;
    ~Unlimit() { meter.end_run(); }
  } const unlimit{meter};
  meter.limit_memory(std::min(granted, own));
  try {
    work();
  } catch (const Trapped&) {
    if (granted < own) throw Error(std::string(kServerIsFull));
    throw Error("the session would be out of memory (limit " + std::to_string(own) + "; raise it with --memory)");
  }
}

void ServedSession::read(std::string_view request, std::string& reply) {
  std::optional<std::string> path;
  bool as_user = false;
  read_request(Op::Read, request, [&](std::string_view key, JsonReader& json) {
    if (key == "path") path = json.string();
    else if (key == "as_user") as_user = json.boolean();
    else return false;
    return true;
  });
  std::optional<std::string> contents;
  use_files(as_user, [&](FileAccess& files) { contents = files.read_file(needed(path, "path")); });
  if (contents) append_json_bytes(reply += ", ", "text", *contents);
  else require(Errno::NotFound, "read", needed(path, "path"));
}

void ServedSession::write(std::string_view request) {
  bool as_user = false;
  const BatchJob given = read_job_fields(request, {}, [&](std::string_view key, JsonReader& json) {
    if (key == "files") return false;
    if (key == "as_user") as_user = json.boolean();
    else if (is_envelope_member(Op::Write, key)) json.skip();
    else throw Error("unknown field; give \"files\", as for a job");
    return true;
  });
  use_files(as_user, [&](FileAccess& files) { give_files(files, given.files); });
}

void ServedSession::edit(std::string_view request, std::string& reply) {
  std::optional<std::string> path;
  std::optional<std::string> old_text;
  std::optional<std::string> new_text;
  bool all = false;
  bool as_user = false;
  read_request(Op::Edit, request, [&](std::string_view key, JsonReader& json) {
    if (key == "path") path = json.string();
    else if (key == "old") old_text = json.string();
    else if (key == "new") new_text = json.string();
    else if (key == "all") all = json.boolean();
    else if (key == "as_user") as_user = json.boolean();
    else return false;
    return true;
  });
  use_files(as_user, [&](FileAccess& files) {
    const size_t count = files.edit_file(needed(path, "path"), needed(old_text, "old"), needed(new_text, "new"), all);
    reply.append(", \"replaced\": ").append(std::to_string(count));
  });
}

void ServedSession::export_files(std::string_view request, std::string& reply) const {
  std::string root = "/";
  read_request(Op::Export, request, [&](std::string_view key, JsonReader& json) {
    if (key == "root") root = json.string();
    return key == "root";
  });
  append_json_base64(reply += ", \"tar\": ", sandbox_.export_tar(root));
}

}  // namespace fuelsh::serve
