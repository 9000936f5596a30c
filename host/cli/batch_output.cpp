#include "host/cli/batch_output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/text.h"

namespace fuelsh::cli {
namespace {

constexpr std::chrono::seconds kBetweenCheckpoints(1);

int open_to_keep(const std::string& path, bool also_to_read) {
  const int fd = open(path.c_str(), (also_to_read ? O_RDWR : O_WRONLY) | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) fail_to("write", path);
  return fd;
}

bool timed_out(std::string_view result) { return find_text(result, R"("trap": {"kind": "timeout")") != kNowhere; }

// Quotes in the script's own text are escaped, so it cannot hold a member's name.
std::string_view before(std::string_view member, std::string_view result) {
  const size_t at = result.rfind(member);
  return at == kNowhere ? result : result.substr(0, at + member.size());
}

}  // namespace

ResultFile::ResultFile(const CommandLine& command)
    : path_(command.output_path),
      checkpoint_path_(path_ + ".resume"),
      resume_(command.resume),
      timing_(command.timing),
      uses_network_(!command.sandbox.allow_net.empty()),
      file_(open_to_keep(path_, resume_)),
      checking_(resume_),
      next_mark_(Clock::now() + kBetweenCheckpoints) {
  if (struct stat found{}; fstat(file_.fd, &found) != 0 || !S_ISREG(found.st_mode)) {
    if (resume_) throw Error("--resume: " + path_ + " is not a regular file");
    return;
  }
  if (flock(file_.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw Error("another batch is writing " + path_);
  if (!resume_) {
    remove_checkpoint(checkpoint_path_);
    if (ftruncate(file_.fd, 0) != 0) fail_to("write", path_);
  }
  if ((keeps_checkpoint_ = !command.unordered)) written_ = first_checkpoint(command);
}

std::string_view ResultFile::next_old_line() {
  size_t newline = old_text_.find('\n', old_at_);
  while (newline == kNowhere) {
    const size_t searched = old_text_.erase(0, std::exchange(old_at_, 0)).size();
    if (!read_more(file_.fd, old_text_, path_)) break;
    if (old_text_[0] != '{') refuse("it is not a file of results");
    newline = old_text_.find('\n', searched);
  }
  const size_t start = std::exchange(old_at_, newline == kNowhere ? old_text_.size() : newline + 1);
  return std::string_view(old_text_).substr(start, old_at_ - start);
}

void ResultFile::rewind() {
  old_text_.clear();
  old_at_ = 0;
  lseek(file_.fd, 0, SEEK_SET);
}

// After a power cut, or an edit, the file may not be the one that the checkpoint describes.
bool ResultFile::holds_results_of(const Checkpoint& saved) {
  Checkpoint found;
  for (std::string_view line; found.count < saved.count && !(line = next_old_line()).empty();) found.add_result(line);
  rewind();
  return found.count == saved.count && found.results == saved.results;
}

void ResultFile::skip_finished(JobSource& jobs, const std::function<void(std::string_view result)>& kept) {
  const std::optional<Checkpoint> saved = resume_ ? load_checkpoint(checkpoint_path_) : std::nullopt;
  if (!saved || !holds_results_of(*saved)) return;
  if (saved->options != written_.options) refuse("it was made with other options, or by another version of fuelsh");
  if (saved->mounts != written_.mounts) return;  // what changed in them may be nothing that a job reads
  for (JobText job; taken_.count < saved->count && jobs.next(job);) {
    taken_.add_job(job);
    const std::string_view line = next_old_line();
    written_.add_result(line);
    bytes_written_ += line.size();
    kept(line);
  }
  if (taken_.count != saved->count || taken_.jobs != saved->jobs) refuse("it was made from other jobs");
}

void ResultFile::job_taken(const JobText& job) {
  if (!keeps_checkpoint_) return;
  taken_.add_job(job);
  if (marked_count_.load(std::memory_order_acquire) != 0 || Clock::now() < next_mark_) return;
  next_mark_ = Clock::now() + kBetweenCheckpoints;
  marked_hash_ = taken_.jobs;
  marked_count_.store(taken_.count, std::memory_order_release);
}

bool ResultFile::check(std::string_view old_line, std::string_view result) {
  const bool whole = old_line.ends_with('\n');
  std::string_view settled = timing_ ? before(kTimingMember, result) : result;
  // These may not repeat, and a line that was cut may not have come to its trap, so only their ids can be compared.
  if (uses_network_ || !whole || timed_out(old_line) || timed_out(result))
    settled = result.substr(0, result.find(result.starts_with(kInvalidResultStart) ? "\"error\"" : "\"status\""));
  if (!old_line.starts_with(settled) && (whole || !settled.starts_with(old_line)))
    refuse("its line " + std::to_string(written_.count + 1) + " was made from another job, or with other options");
  if (whole) return true;
  const auto end = static_cast<off_t>(bytes_written_);
  if (ftruncate(file_.fd, end) != 0 || lseek(file_.fd, end, SEEK_SET) < 0) fail_to("write", path_);
  return false;
}

void ResultFile::write(std::string_view results) {
  while (checking_ && !results.empty()) {
    const std::string_view result = results.substr(0, results.find('\n') + 1);
    const std::string_view old_line = next_old_line();
    if (!(checking_ = !old_line.empty() && check(old_line, result))) break;
    count_result(old_line);
    results.remove_prefix(result.size());
  }
  write_fully(file_.fd, results, path_);
  if (keeps_checkpoint_) for_each_line(results, [&](std::string_view line) { count_result(line); });
}

void ResultFile::count_result(std::string_view line) {
  written_.add_result(line);
  bytes_written_ += line.size();
  if (written_.count != marked_count_.load(std::memory_order_acquire)) return;
  written_.jobs = marked_hash_;
  marked_count_.store(0, std::memory_order_release);
  save_checkpoint(checkpoint_path_, written_);
}

void ResultFile::finish() {
  if (checking_ && !next_old_line().empty()) refuse("it has more results than there are jobs");
  if (!keeps_checkpoint_) return;
  written_.jobs = taken_.jobs;
  if (resume_ && written_.count > 0) save_checkpoint(checkpoint_path_, written_);
  else remove_checkpoint(checkpoint_path_);
}

void ResultFile::refuse(const std::string& reason) const {
  throw Error("cannot resume " + path_ + ": " + reason + "; leave out --resume to start again");
}

}  // namespace fuelsh::cli
