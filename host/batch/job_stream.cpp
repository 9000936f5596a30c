// Cuts a stream into jobs, holding only one at a time and never waiting for more than the one that it gives.
#include "host/batch/job_source.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "host/batch/host_files.h"
#include "host/batch/text_input.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr std::chrono::seconds kSoon(1);

// Finds where an item of an array ends, a character at a time.
class ItemScanner {
 public:
  enum class Ends : uint8_t { No, Before, After };

  Ends take(char c) {
    if (in_string_) {
      in_string_ = c != '\n' && (escaped_ || c != '"');  // a lost quote spoils only its own line
      escaped_ = !escaped_ && c == '\\';
    } else if (c == '"') in_string_ = true;
    else if (c == '{' || c == '[') ++depth_;
    else if (depth_ == 0) return c == ',' || c == ']' ? Ends::Before : Ends::No;
    else if ((c == '}' || c == ']') && --depth_ == 0) return Ends::After;
    return Ends::No;
  }

 private:
  uint64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

class JobStream final : public JobSource {
 public:
  JobStream(int fd, const std::string& name) : file_(fd), input_(fd, name) {
    if (struct stat file{}; fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
      size_ = file.st_size;
      start_ = lseek(fd, 0, SEEK_CUR);
    }
  }

  bool next(JobText& job) override {
    job.text.clear();
    job.problem.clear();
    if (std::exchange(cut_short_, false)) {
      while (fill() && !(in_array_ ? take_item(nullptr) : take_line(nullptr))) {
      }
    }
    while (in_array_ || skip(" \t\r\n")) {
      if (std::exchange(first_, false) && (in_array_ = starts_array())) ++at_;
      if (in_array_ ? next_item(job) : next_line(job)) return true;
    }
    return false;
  }

  bool is_ready() override {
    if (start_ >= 0) return true;
    if (in_array_ || cut_short_) return false;
    if (buffer_.find('\n', at_) == kNowhere && input_.has_more_within({})) read_more();
    const std::string_view rest = std::string_view(buffer_).substr(at_);
    return rest.starts_with("{\"") && contains(rest, '\n');
  }

  bool rewind() override {
    if (start_ < 0 || lseek(file_.fd, start_, SEEK_SET) < 0) return false;
    input_.restart();
    buffer_.clear();
    at_ = 0;
    line_ = 1;
    first_ = true;
    in_array_ = indented_ = cut_short_ = false;
    return true;
  }

  double fraction_taken() const override {
    if (size_ <= 0) return -1;
    const auto taken = static_cast<double>(lseek(file_.fd, 0, SEEK_CUR)) - static_cast<double>(buffer_.size() - at_);
    return std::clamp(taken / static_cast<double>(size_), 0.0, 1.0);
  }

 private:
  bool read_more() {
    buffer_.erase(0, std::exchange(at_, 0));
    return input_.read(buffer_);
  }

  // Whether there is a character this far ahead.
  bool fill(size_t ahead = 0) {
    while (at_ + ahead >= buffer_.size()) {
      if (!read_more()) return false;
    }
    return true;
  }

  // False at the end of the input.
  bool skip(std::string_view characters) {
    for (; fill(); ++at_) {
      if (buffer_[at_] == '{' || !contains(characters, buffer_[at_])) return true;
      if (buffer_[at_] == '\n') ++line_;
    }
    return false;
  }

  // Of a job that the host has no memory for, only the start is kept, for its id.
  void keep(JobText* job, size_t start, size_t end) const {
    if (job == nullptr || job->problem == kHostOutOfMemory) return;
    try {
      job->text.append(buffer_, start, end - start);
    } catch (const std::bad_alloc&) {
      job->text.resize(std::min<size_t>(job->text.size(), 4096));
      job->text.shrink_to_fit();
      job->problem = kHostOutOfMemory;
    }
  }

  // These two take what the buffer holds of a line or an item, and say whether that was the last of it.
  bool take_line(JobText* into) {
    const size_t newline = buffer_.find('\n', at_);
    const size_t end = newline == kNowhere ? buffer_.size() : newline + 1;
    keep(into, at_, end);
    at_ = end;
    if (newline != kNowhere) ++line_;
    return newline != kNowhere;
  }

  bool take_item(JobText* into) {
    const size_t start = at_;
    auto ends = ItemScanner::Ends::No;
    for (; at_ < buffer_.size() && ends == ItemScanner::Ends::No; ++at_) {
      if ((ends = scanner_.take(buffer_[at_])) == ItemScanner::Ends::Before) break;
      if (buffer_[at_] == '\n') ++line_;
    }
    keep(into, start, at_);
    return ends != ItemScanner::Ends::No;
  }

  // A job that is too long is given at once, to be refused, and the rest of it is dropped later.
  void read_line(JobText& job) {
    while (fill() && !take_line(&job) && !(cut_short_ = job.text.size() > kLongestJob + 1)) {
    }
    if (cut_short_) job.problem = kJobTooLong;
  }

  // False if there was only a byte-order mark, as in files joined by cat.
  bool next_line(JobText& job) {
    job.line = line_;
    read_line(job);
    if (job.text.starts_with(kByteOrderMark)) job.text.erase(0, kByteOrderMark.size());
    while (!job.text.empty() && is_space(job.text.back())) job.text.pop_back();
    if (job.text.size() == 1 && job.text[0] == '{') read_indented(job);
    return !job.text.empty() || !job.problem.empty();
  }

  // What jq prints without -c: a brace alone on its line, indented lines, and a closing brace.
  void read_indented(JobText& job) {
    if (!indented_ && at_ == buffer_.size() && !input_.has_more_within(kSoon)) return;
    job.text += '\n';
    for (bool closed = false; !closed && job.text.size() <= kLongestJob && fill();) {
      if (!(closed = buffer_[at_] == '}') && !is_space(buffer_[at_])) return;
      read_line(job);
      indented_ = true;
    }
  }

  // `[1]`, and `[]` with more lines after it, are only lines that are not jobs.
  bool starts_array() {
    constexpr size_t kFarthest = 1 << 20;
    size_t ahead = 0;
    const auto next_mark = [&] {
      while (ahead < kFarthest && fill(++ahead)) {
        if (!is_space(buffer_[at_ + ahead])) return buffer_[at_ + ahead];
      }
      return '\0';
    };
    if (buffer_[at_] != '[') return false;
    const char mark = next_mark();
    if (mark != ']') return mark == '{';
    const bool more_is_here = !trim_space(std::string_view(buffer_).substr(at_ + ahead + 1)).empty();
    return !more_is_here && input_.has_more_within(kSoon) && next_mark() == '\0';
  }

  // False at the closing bracket.
  bool next_item(JobText& job) {
    in_array_ = skip(" \t\r\n,");
    job.line = line_;
    if (!in_array_) {
      job.problem = "the array of jobs has no closing bracket; is the file cut short?";
      return true;
    }
    if (buffer_[at_] == ']') {
      ++at_;
      in_array_ = false;
      first_ = true;  // another array may follow
      return false;
    }
    scanner_ = {};
    while (fill() && !take_item(&job) && !(cut_short_ = job.text.size() > kLongestJob)) {
    }
    return true;
  }

  OwnedFile file_;
  off_t size_ = 0;
  off_t start_ = -1;
  TextInput input_;
  std::string buffer_;
  size_t at_ = 0;
  uint64_t line_ = 1;
  ItemScanner scanner_;
  bool first_ = true;
  bool in_array_ = false;
  bool indented_ = false;
  bool cut_short_ = false;
};

}  // namespace

std::unique_ptr<JobSource> jobs_in_file(int fd, const std::string& name) {
  return std::make_unique<JobStream>(fd, name);
}

}  // namespace fuelsh
