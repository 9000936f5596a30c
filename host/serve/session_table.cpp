#include "host/serve/session_table.h"

namespace fuelsh::serve {
namespace {

// Those of a job's fields that make no sense for a session as a whole.
bool belongs_to_turns(std::string_view key) {
  return key.starts_with("script") || key.starts_with("stdin") || key == "steps" || key == "expect";
}

bool is_in_snapshot(std::string_view key) {
  return key == "files" || key == "env" || key == "cwd" || key == "epoch" || key == "seed" || key == "args" ||
         key == "user" || key == "image";
}

}  // namespace

SessionTable::SessionTable(const SandboxOptions& options, Use use) : options_(options) {
  options_.session = true;
  if (use == Use::Many) shared_files_.emplace(options_, false);
}

std::unique_ptr<ServedSession> SessionTable::open(Op op, std::string_view request) const {
  std::optional<std::string> snapshot;
  const auto own_member = [&](std::string_view key, JsonReader& json) {
    if (belongs_to_turns(key)) throw Error("give it to \"run\"");
    if (op == Op::Restore && is_in_snapshot(key)) throw Error("the snapshot has its own");
    if (op == Op::Restore && key == "snapshot") snapshot = decode_base64(json.string());
    else if (is_envelope_member(op, key)) json.skip();
    else return false;
    return true;
  };
  BatchJob job = read_job_fields(request, shared_files_ ? shared_files_->defaults() : options_, own_member);
  if (op == Op::Restore && !snapshot) throw Error("the request needs a \"snapshot\"");
  if (job.truncate_output) job.sandbox.truncate_output = *job.truncate_output;
  if (snapshot) job.sandbox.mounts = options_.mounts;
  Sandbox sandbox = snapshot        ? Sandbox::restore(*snapshot, job.sandbox)
                    : shared_files_ ? shared_files_->new_sandbox(job.sandbox)
                                    : Sandbox(job.sandbox);
  // They are in the shared files already, but a snapshot and a description name them.
  Internals::core(sandbox).options.mounts = options_.mounts;
  give_first_files(sandbox, job);
  job.files = std::vector<GivenFile>();
  const uint64_t limit = job.sandbox.limits.memory;
  if (!snapshot && Internals::core(sandbox).meter.memory_held() > limit)
    throw Error("files: they do not fit in memory (limit " + std::to_string(limit) + "; raise it with --memory)");
  job.sandbox = {.limits = job.sandbox.limits};
  return std::make_unique<ServedSession>(std::move(sandbox), std::move(job), options_.limits);
}

uint64_t SessionTable::add(uint64_t number, std::unique_ptr<ServedSession> session, uint64_t most_memory) {
  if (session->memory_held() > most_memory) throw Error(std::string(kServerIsFull));
  const std::lock_guard lock(mutex_);
  return (sessions_[number] = std::move(session))->memory_held();
}

ServedSession* SessionTable::find(uint64_t number) {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(number);
  return found != sessions_.end() ? found->second.get() : nullptr;
}

std::unique_ptr<ServedSession> SessionTable::take(uint64_t number) {
  const std::lock_guard lock(mutex_);
  auto taken = sessions_.extract(number);
  return taken ? std::move(taken.mapped()) : nullptr;
}

void SessionTable::carry_out(const Order& order, std::string_view request, std::string& reply, Progress& progress) {
  if (order.op == Op::Open || order.op == Op::Restore) {
    add(order.session, open(order.op, request), order.memory);
    if (shared_files_) find(order.session)->mark_origin();
    return;
  }
  if (order.op == Op::Fork || order.op == Op::Close) expect_no_members(order.op, request);
  if (order.op == Op::Close) return take(order.session).reset();
  ServedSession* const session = find(order.session);
  if (session == nullptr) progress.state = Progress::State::Lost;
  else if (order.op == Op::Run) session->run(order, request, reply, progress);
  else if (order.op == Op::Fork) progress.fork_held = add(order.other, session->fork(), order.memory);
  else if (order.op == Op::Changes) session->changes(request, order.other != 0 ? find(order.other) : nullptr, reply);
  else session->operate(order, request, reply);
}

Progress SessionTable::advance(const Order& order, std::string_view request, std::string& reply) {
  Progress progress;
  const size_t start = reply.size();
  const auto fail = [&](std::string_view message) {
    progress.state = Progress::State::Failed;
    reply.replace(start, reply.size() - start, message);
    if (order.op == Op::Open || order.op == Op::Restore) take(order.session);
  };
  try {
    carry_out(order, request, reply, progress);
  } catch (const Error& error) {
    fail(error.what());
  } catch (const std::bad_alloc&) {
    fail("the host has no memory for the request");
  } catch (const Trapped&) {  // outside a run, the only limit is the host's memory
    fail("the host has no memory for the request");
  }
  if (const ServedSession* session = find(order.session)) progress.held = session->memory_held();
  progress.shared = memory_shared_by_forks();
  return progress;
}

}  // namespace fuelsh::serve
