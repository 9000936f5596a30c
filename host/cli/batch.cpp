// Many jobs, on several threads, answered in order.
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "host/batch/job.h"
#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "runtime/base/text.h"

namespace fuelsh::cli {
namespace {

class Batch {
 public:
  Batch(const CommandLine& command, int input, std::string input_name)
      : defaults_(command.sandbox),
        input_(input),
        input_name_(std::move(input_name)),
        output_(command.output_path.empty() ? STDOUT_FILENO : open_to_write(command.output_path)),
        output_name_(command.output_path.empty() ? "standard output" : command.output_path) {}

  void work() {
    try {
      std::string line;
      for (Ticket ticket; take_line(line, ticket);) {
        std::string result;
        const bool valid = answer_job(line, ticket.line, defaults_, result);
        deliver(ticket.order, std::move(result), valid);
      }
    } catch (const Error& error) {
      const std::lock_guard lock(output_mutex_);
      if (failure_.empty()) failure_ = error.what();
      room_.notify_all();
    }
  }

  int finish() const {
    if (!failure_.empty()) throw Error(failure_);
    return all_valid_ ? 0 : 1;
  }

 private:
  struct Ticket {
    uint64_t order = 0;
    uint64_t line = 0;
  };

  // Results that wait for a slow job before them may hold this much.
  static constexpr size_t kMostWaiting = 64 << 20;

  bool take_line(std::string& line, Ticket& ticket) {
    const std::lock_guard lock(input_mutex_);
    for (size_t searched = taken_;;) {
      size_t end = pending_.find('\n', searched);
      if (end == kNowhere) {
        searched = pending_.erase(0, std::exchange(taken_, 0)).size();
        if (!ended_ && !(ended_ = !read_more(input_, pending_, input_name_))) continue;
        if (pending_.empty()) return false;
        end = pending_.size();
      }
      line.assign(pending_, taken_, end - taken_);
      searched = taken_ = std::min(end + 1, pending_.size());
      if (++lines_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
      if (trim_space(line).empty()) continue;
      ticket = {jobs_++, lines_};
      return true;
    }
  }

  void deliver(uint64_t order, std::string result, bool valid) {
    std::unique_lock lock(output_mutex_);
    all_valid_ &= valid;
    if (order != written_) {
      waiting_bytes_ += result.size();
      waiting_.emplace(order, std::move(result));
      room_.wait(lock, [&] { return waiting_bytes_ <= kMostWaiting || !failure_.empty(); });
    } else {
      for (++written_; !waiting_.empty() && waiting_.begin()->first == written_; ++written_) {
        result += waiting_.begin()->second;
        waiting_bytes_ -= waiting_.begin()->second.size();
        waiting_.erase(waiting_.begin());
      }
      write_fully(output_, result, output_name_);
      room_.notify_all();
    }
    if (!failure_.empty()) throw Error(failure_);
  }

  const SandboxOptions& defaults_;

  std::mutex input_mutex_;
  int input_;
  std::string input_name_;
  std::string pending_;
  size_t taken_ = 0;
  uint64_t lines_ = 0;
  uint64_t jobs_ = 0;
  bool ended_ = false;

  std::mutex output_mutex_;
  std::condition_variable room_;
  int output_;
  std::string output_name_;
  std::map<uint64_t, std::string> waiting_;
  size_t waiting_bytes_ = 0;
  uint64_t written_ = 0;
  bool all_valid_ = true;
  std::string failure_;
};

bool is_same_file(int fd, const std::string& path) {
  struct stat first{};
  struct stat second{};
  return fstat(fd, &first) == 0 && stat(path.c_str(), &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace

int run_batch(const CommandLine& command) {
  if (command.operands.size() > 1) throw Error("batch takes one file of jobs");
  const bool from_stdin = command.operands.empty() || command.operands[0] == "-";
  const int input = from_stdin ? STDIN_FILENO : open_to_read(command.operands[0]);
  if (is_same_file(input, command.output_path)) throw Error("-o " + command.output_path + " would overwrite the jobs");
  const Sandbox check(command.sandbox);  // a bad option is one usage error, not an error in every job
  std::signal(SIGPIPE, SIG_IGN);

  Batch batch(command, input, from_stdin ? "standard input" : command.operands[0]);
  {
    const unsigned threads = command.threads != 0 ? command.threads : std::thread::hardware_concurrency();
    std::vector<std::jthread> others;
    for (unsigned i = 1; i < threads; ++i) others.emplace_back([&] { batch.work(); });
    batch.work();
  }
  return batch.finish();
}

}  // namespace fuelsh::cli
