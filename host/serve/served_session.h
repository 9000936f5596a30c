// One session of a server, and its operations. Each reads its request's members, and throws Error for a bad one before
// it changes anything.
#pragma once

#include "host/api/running_script.h"
#include "host/batch/job_format.h"
#include "host/serve/backend.h"

namespace fuelsh::serve {

class ServedSession {
 public:
  // `job` has the defaults of its turns, and `ceilings` their greatest limits.
  ServedSession(Sandbox sandbox, BatchJob job, const Limits& ceilings);
  ~ServedSession();

  std::unique_ptr<ServedSession> fork();
  // Notes the files as they are now, for `changes`.
  void mark_origin();
  uint64_t memory_held() const;

  // Fills in the state of a turn that is not over.
  void run(const Order& order, std::string_view request, std::string& reply, Progress& progress);
  void changes(std::string_view request, const ServedSession* since, std::string& reply) const;
  // Any operation that needs no other session.
  void operate(const Order& order, std::string_view request, std::string& reply);

 private:
  struct Turn;

  ServedSession(Sandbox sandbox, const ServedSession& parent);
  // Starts a new shell unless the last was that user's. By default it is the session's own user.
  void become(const std::optional<std::string>& user);
  void use_files(bool as_user, FunctionRef<void(FileAccess&)> use);
  void begin_turn(std::string_view request);
  void append_result(Turn& turn, std::string& reply);
  void read(std::string_view request, std::string& reply);
  void write(std::string_view request);
  void edit(std::string_view request, std::string& reply);
  void export_files(std::string_view request, std::string& reply) const;
  void within_memory(const Order& order, FunctionRef<void()> work);
  const Tree& origin() const;

  Sandbox sandbox_;
  std::shared_ptr<const BatchJob> job_;
  std::shared_ptr<const Tree> origin_;
  const Limits& ceilings_;
  std::string user_;  // whose shell it is, as the client named them
  std::unique_ptr<Turn> turn_;
  bool has_run_ = false;
};

// Reads the members that are not the envelope's. `read` says whether it knew the key.
void read_request(Op op, std::string_view request, MemberReader read);
inline void expect_no_members(Op op, std::string_view request) {
  read_request(op, request, [](std::string_view, JsonReader&) { return false; });
}

inline constexpr std::string_view kServerIsFull =
    "the server's sessions hold all the memory that they may (close some, or raise it with --total-memory)";

}  // namespace fuelsh::serve
