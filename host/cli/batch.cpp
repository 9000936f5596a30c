// `fuelsh batch`: the workers, between the command's input and its output.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "host/batch/workers.h"
#include "host/cli/batch_output.h"
#include "host/cli/batch_progress.h"
#include "host/cli/gathered_output.h"
#include "host/cli/host_io.h"
#include "host/isolate/process_pool.h"

namespace fuelsh::cli {
namespace {

constexpr int kSomeErrors = 1;
constexpr int kFailed = 2;

bool is_same_file(const struct stat& first, const std::string& path) {
  struct stat second{};
  return stat(path.c_str(), &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

bool reads_stdin(const CommandLine& command) { return command.operands.empty() || command.operands[0] == "-"; }

// Then no job is still to be written by someone who awaits a result.
bool names_a_file(const CommandLine& command) {
  struct stat input{};
  return !reads_stdin(command) && stat(command.operands[0].c_str(), &input) == 0 && S_ISREG(input.st_mode);
}

std::unique_ptr<JobSource> open_jobs(const CommandLine& command) {
  struct stat input{};
  const int missing = reads_stdin(command) ? fstat(STDIN_FILENO, &input) : stat(command.operands[0].c_str(), &input);
  if (missing == 0 && is_same_file(input, command.output_path))
    throw Error("-o " + command.output_path + " would overwrite the jobs");
  if (reads_stdin(command)) return jobs_in_file(STDIN_FILENO, "standard input");
  return jobs_at(command.operands[0], command.sandbox.limits);
}

// On this thread, and as many of the others as the host will start.
void work_on_threads(Workers& workers, BatchEnds& ends) {
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < workers.threads()) others.emplace_back([&] { workers.work(ends); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the results are the same with fewer
  }
  workers.work(ends);
}

class CommandBatch final : BatchEnds {
 public:
  explicit CommandBatch(const CommandLine& command)
      : command_(command),
        options_{command.sandbox, command.threads, command.unordered, command.timing},
        jobs_(open_jobs(command)),
        runner_(options_.sandbox, options_.timing, command.setup) {
    if (!command.lcov_path.empty()) {
      if (struct stat old{};
          stat(command.lcov_path.c_str(), &old) == 0 && !reads_stdin(command) && is_same_file(old, command.operands[0]))
        throw Error("--lcov " + command.lcov_path + " would overwrite the jobs");
      close(open_to_write(command.lcov_path));  // so that a bad path fails before the jobs run
      runner_.coverage = &coverage_;
    }
    if (command.isolate) isolate(command.ca_file);
    if (!command.output_path.empty()) file_.emplace(command);
    if (!pool_ && file_ && file_->is_resumed()) guard_against_crashes();
    if (!file_ && !pool_ && !command.unordered && names_a_file(command) && isatty(STDOUT_FILENO) == 0) gather();
    if (isatty(STDERR_FILENO) == 0) return;
    progress_.emplace(!reads_stdin(command) || isatty(STDIN_FILENO) == 0);
    results_on_screen_ = !file_ && isatty(STDOUT_FILENO) != 0;
  }

  int run() {
    if (file_) {
      file_->skip_finished(*jobs_, [&](std::string_view result) {
        if (progress_) progress_->add_kept(result);
      });
    }
    if (progress_) progress_->begin(*jobs_);
    if (pool_) {
      pool_->work(*this);
    } else {
      Workers workers(runner_, options_);
      work_on_threads(workers, *this);
    }
    if (gathered_) gathered_->flush();
    if (input_error_) std::rethrow_exception(input_error_);
    if (file_) file_->finish();
    else confirm_written(STDOUT_FILENO, "standard output");
    if (runner_.coverage != nullptr) write_coverage(command_, coverage_.coverage);
    if (progress_) progress_->print_summary();
    return (file_ ? file_->has_errors() : has_errors_.load()) ? kSomeErrors : 0;
  }

 private:
  void gather() {
    gathered_.emplace();
    runner_.on_slow_job = [this] {
      try {
        gathered_->flush();
      } catch (const Error& error) {
        failed(error);
      }
    };
  }

  void isolate(const std::string& ca_file) {
    try {
      pool_.emplace(runner_, options_, &confinement_.emplace(options_.sandbox, ca_file));
    } catch (const Error& error) {
      throw Error(std::string("--isolate: ") + error.what());
    }
    if (!confinement_->limits_reading()) note(kNoLandlock);
  }

  // A job may have killed the last run. Noting each job as it starts would cost every batch, and this costs only a
  // resumed one.
  void guard_against_crashes() {
    try {
      pool_.emplace(runner_, options_, nullptr);
    } catch (const Error& error) {
      note(std::string(error.what()) + ", so a job that crashed the last run will crash this one");
    }
  }

  // The jobs that were read before an error still get their results.
  bool next_job(JobText& job) override {
    try {
      if (input_error_ || !jobs_->next(job)) return false;
    } catch (const Error&) {
      input_error_ = std::current_exception();
      return false;
    }
    if (file_) file_->job_taken(job);
    if (progress_) progress_->job_taken(*jobs_);
    return true;
  }

  bool has_job_ready() override {
    try {
      return input_error_ || jobs_->is_ready();
    } catch (const Error&) {
      input_error_ = std::current_exception();
      return true;
    }
  }

  void finished(std::string_view result) override {
    if (result.starts_with(kInvalidResultStart)) has_errors_ = true;
    if (progress_) progress_->add(result);
  }

  void deliver(std::string_view results) override {
    if (file_) return file_->write(results);
    if (gathered_) return gathered_->write(results);
    const auto hidden = results_on_screen_ ? progress_->hide() : std::unique_lock<std::mutex>();
    write_fully(STDOUT_FILENO, results, "standard output");
  }

  // Another thread may be waiting for input that never comes, so there is no waiting for the threads.
  void failed(const std::exception& error) override {
    const auto hidden = progress_ ? progress_->hide() : std::unique_lock<std::mutex>();
    report_failure(error);
    _exit(kFailed);
  }

  const CommandLine& command_;
  BatchCoverage coverage_;
  BatchOptions options_;
  std::unique_ptr<JobSource> jobs_;
  JobRunner runner_;
  std::optional<Confinement> confinement_;
  std::optional<ProcessPool> pool_;
  std::optional<ResultFile> file_;
  std::optional<GatheredOutput> gathered_;
  std::optional<Progress> progress_;
  bool results_on_screen_ = false;
  std::atomic<bool> has_errors_ = false;
  std::exception_ptr input_error_;
};

}  // namespace

int run_batch(const CommandLine& command) {
  if (command.operands.size() > 1) throw Error("batch takes one file of jobs, or one folder of scripts");
  if (command.resume && command.output_path.empty()) throw Error("--resume: needs -o FILE");
  if (!command.lcov_path.empty() && (command.isolate || command.resume))
    throw Error("--lcov: needs every job to run in this process; leave out --isolate and --resume");
  if (command.resume && command.unordered) throw Error("--resume: needs the results in order; leave out --unordered");
  if (const std::string_view hint = line_end_hint(command.setup); !hint.empty()) note("--setup: " + std::string(hint));
  // Each is then a write error, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return CommandBatch(command).run();
}

}  // namespace fuelsh::cli
