#include "host/cli/batch_output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/cli/batch_comparison.h"
#include "runtime/base/text.h"

namespace fuelsh::cli {
namespace {

constexpr std::chrono::seconds kBetweenCheckpoints(1);

int open_to_keep(const std::string& path, bool also_to_read) {
  const int fd = open(path.c_str(), (also_to_read ? O_RDWR : O_WRONLY) | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) fail_to("write", path);
  return fd;
}

}  // namespace

ResultFile::ResultFile(const CommandLine& command)
    : command_(command),
      path_(command.output_path),
      checkpoint_path_(path_ + ".resume"),
      resumed_(command.resume && access(path_.c_str(), F_OK) == 0),
      file_(open_to_keep(path_, command.resume)),
      checking_(command.resume),
      next_mark_(Clock::now() + kBetweenCheckpoints) {
  if (struct stat found{}; fstat(file_.fd, &found) != 0 || !S_ISREG(found.st_mode)) {
    if (command.resume) throw Error("--resume: " + path_ + " is not a regular file");
    return;
  }
  if (flock(file_.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw Error("another batch is writing " + path_);
  if (!command.resume) {
    remove_checkpoint(checkpoint_path_);
    if (ftruncate(file_.fd, 0) != 0) fail_to("write", path_);
  }
  if ((keeps_checkpoint_ = !command.unordered)) written_ = first_checkpoint(command);
}

std::string_view ResultFile::next_old_line() {
  size_t newline = old_text_.find('\n', old_at_);
  while (newline == kNowhere) {
    const size_t searched = old_text_.erase(0, std::exchange(old_at_, 0)).size();
    if (!read_old_text()) break;
    if (!old_text_.empty() && old_text_[0] != '{') refuse("it is not a file of results");
    newline = old_text_.find('\n', searched);
  }
  const size_t start = std::exchange(old_at_, newline == kNowhere ? old_text_.size() : newline + 1);
  return std::string_view(old_text_).substr(start, old_at_ - start);
}

// After a power cut, the blocks that never reached the disk read as NULs, which no result holds. The results end there.
bool ResultFile::read_old_text() {
  const size_t known = old_text_.size();
  if (old_text_ended_ || !read_more(file_.fd, old_text_, path_)) return false;
  const size_t hole = old_text_.find('\0', known);
  if (hole == kNowhere) return true;
  // Many other kinds of file start with a NUL.
  const bool at_start = hole == 0 && lseek(file_.fd, 0, SEEK_CUR) == static_cast<off_t>(old_text_.size());
  for (bool more = at_start; more; more = read_more(file_.fd, old_text_.erase(), path_)) {
    if (old_text_.find_first_not_of('\0') != kNowhere) refuse("it is not a file of results");
  }
  old_text_.resize(hole);
  return old_text_ended_ = true;
}

void ResultFile::rewind() {
  old_text_ended_ = false;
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

// False if they are not its jobs, and `jobs` is back at its start.
bool ResultFile::skip_jobs_of(const Checkpoint& saved, JobSource& jobs) {
  for (JobText job; taken_.count < saved.count && jobs.next(job);) taken_.add_job(job);
  if (taken_.count == saved.count && taken_.jobs == saved.jobs) return true;
  if (saved.is_surely_intact()) refuse("it was made from other jobs");
  if (!jobs.rewind())
    refuse("it was made from other jobs, or " + checkpoint_path_ + " is damaged (remove that to check each result)");
  taken_ = {};
  return false;
}

void ResultFile::skip_finished(JobSource& jobs, const std::function<void(std::string_view result)>& kept) {
  const std::optional<Checkpoint> saved = resumed_ ? load_checkpoint(checkpoint_path_) : std::nullopt;
  if (!saved || saved->count == 0 || !holds_results_of(*saved)) return;
  const bool same_release = saved->release == written_.release;
  if (same_release) maker_ = Maker::ThisRelease;
  if (!saved->has_options_of(command_)) {
    if (same_release) refuse("it was made with other options");
    return;  // an option's default may have changed since
  }
  if (saved->mounts != written_.mounts) return;  // what changed in them may be nothing that a job reads
  if (!skip_jobs_of(*saved, jobs)) return;
  while (written_.count < saved->count) {
    const std::string_view line = next_old_line();
    count_result(line);
    kept(line);
  }
  if (same_release) return;
  maker_ = Maker::AnotherRelease;
  note_mixed_bills();
}

void ResultFile::note_mixed_bills() {
  if (std::exchange(written_.release, Checkpoint::kOtherReleases) == Checkpoint::kOtherReleases) return;
  note("the bills in " + path_ + " are mixed: it keeps results of another release or fuel version, whose fuel and " +
       "peak_memory may not compare with those of " + version() + " (fuel version " + std::to_string(fuel_version()) +
       ")");
}

void ResultFile::job_taken(const JobText& job) {
  if (!keeps_checkpoint_) return;
  taken_.add_job(job);
  if (marked_count_.load(std::memory_order_acquire) != 0 || Clock::now() < next_mark_) return;
  next_mark_ = Clock::now() + kBetweenCheckpoints;
  marked_hash_ = taken_.jobs;
  marked_count_.store(taken_.count, std::memory_order_release);
}

bool ResultFile::may_keep(std::string_view old_line, std::string_view result) {
  if (!old_line.ends_with('\n')) {
    if (starts_alike(old_line, result)) return false;
  } else if (are_same(old_line, result)) {
    return true;
  } else if (have_same_id(old_line, result)) {
    if (!command_.sandbox.allow_net.empty() || may_not_repeat(old_line) || may_not_repeat(result)) return true;
    if (maker_ == Maker::AnotherRelease) return false;
    if (maker_ == Maker::Unknown && are_same_but_for_bills(old_line, result)) {
      note_mixed_bills();
      return true;
    }
  }
  refuse("from its line " + std::to_string(written_.count + 1) + " it was made from other jobs, or with other options" +
         (maker_ == Maker::Unknown ? ", or by a release that answers that job differently" : ""));
}

void ResultFile::drop_the_rest() {
  checking_ = false;
  std::string().swap(old_text_);
  const auto end = static_cast<off_t>(bytes_written_);
  if (ftruncate(file_.fd, end) != 0 || lseek(file_.fd, end, SEEK_SET) < 0) fail_to("write", path_);
}

void ResultFile::write(std::string_view results) {
  while (checking_ && !results.empty()) {
    const std::string_view result = results.substr(0, results.find('\n') + 1);
    const std::string_view old_line = next_old_line();
    if (!may_keep(old_line, result)) {
      drop_the_rest();
      break;
    }
    count_result(old_line);
    results.remove_prefix(result.size());
  }
  write_fully(file_.fd, results, path_);
  for_each_line(results, [&](std::string_view line) { count_result(line); });
}

void ResultFile::count_result(std::string_view line) {
  has_errors_ = has_errors_ || line.starts_with(kInvalidResultStart);
  if (!keeps_checkpoint_) return;
  written_.add_result(line);
  bytes_written_ += line.size();
  if (written_.count != marked_count_.load(std::memory_order_acquire)) return;
  written_.jobs = marked_hash_;
  marked_count_.store(0, std::memory_order_release);
  save_checkpoint(checkpoint_path_, written_);
}

void ResultFile::finish() {
  if (checking_ && !next_old_line().empty()) refuse("it has more results than there are jobs");
  if (checking_) drop_the_rest();
  confirm_written(file_.fd, path_);
  if (!keeps_checkpoint_) return;
  written_.jobs = taken_.jobs;
  if (command_.resume && written_.count > 0) save_checkpoint(checkpoint_path_, written_);
  else remove_checkpoint(checkpoint_path_);
}

void ResultFile::refuse(const std::string& reason) const {
  throw Error("cannot resume " + path_ + ": " + reason + "; leave out --resume to start again");
}

}  // namespace fuelsh::cli
