// The sessions that this process holds. Threads may share it, each with a session of its own at a time.
#pragma once

#include <mutex>
#include <unordered_map>

#include "host/batch/job.h"
#include "host/serve/served_session.h"

namespace fuelsh::serve {

class SessionTable final : public Backend {
 public:
  // Many sessions share the files of `options`, which are read once. A lone one has them mounted, and may write to
  // the host; it does not keep its first files.
  enum class Use : bool { Many, One };

  // `options` are the defaults and the ceilings. Throws Error if no session could have them.
  SessionTable(const SandboxOptions& options, Use use);

  Progress advance(const Order& order, std::string_view request, std::string& reply) override;

 private:
  void carry_out(const Order& order, std::string_view request, std::string& reply, Progress& progress);
  std::unique_ptr<ServedSession> open(Op op, std::string_view request) const;
  // Gives what it holds.
  uint64_t add(uint64_t number, std::unique_ptr<ServedSession> session, uint64_t most_memory);
  ServedSession* find(uint64_t number);
  std::unique_ptr<ServedSession> take(uint64_t number);

  SandboxOptions options_;
  std::optional<JobRunner> shared_files_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::unique_ptr<ServedSession>> sessions_;
};

}  // namespace fuelsh::serve
