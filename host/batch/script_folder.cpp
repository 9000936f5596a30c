// A folder of scripts as a batch's jobs.
#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>

#include "host/api/json.h"
#include "host/batch/host_files.h"
#include "host/batch/job_source.h"
#include "host/batch/text_input.h"

namespace fuelsh {
namespace {

class ScriptFolder final : public JobSource {
 public:
  ScriptFolder(const std::string& path, const Limits& limits)
      : prefix_(path.ends_with('/') ? path : path + '/'), longest_(std::min<uint64_t>(limits.script, kLongestJob)) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path.c_str()), closedir);
    if (!listing) fail_to("read", path);
    while (const dirent* entry = readdir(listing.get())) {
      // As the shell's *.sh, which passes over the ._NAME.sh that macOS leaves.
      if (const std::string_view name = entry->d_name; name.ends_with(".sh") && name[0] != '.')
        names_.emplace_back(name);
    }
    if (names_.empty()) throw Error(path + " has no *.sh files");
    std::ranges::sort(names_);
  }

  bool next(JobText& job) override {
    if (taken_ == names_.size()) return false;
    const std::string& name = names_[taken_];
    job = {.text = "{\"id\": ", .line = ++taken_};
    append_json_string(job.text, name);
    const size_t after_id = job.text.size();
    try {
      const std::string script = read_script(prefix_ + name);
      append_json_bytes(job.text += ", ", "script", script);
    } catch (const Error& error) {
      job.problem = error.what();
    } catch (const std::bad_alloc&) {
      job.text.resize(after_id);
      job.problem = kHostOutOfMemory;
    }
    job.text += '}';
    return true;
  }

  bool is_ready() override { return true; }

  bool rewind() override {
    taken_ = 0;
    return true;
  }

  double fraction_taken() const override { return static_cast<double>(taken_) / static_cast<double>(names_.size()); }

 private:
  std::string read_script(const std::string& path) const {
    // Opening a FIFO would stop the batch.
    if (struct stat found{}; stat(path.c_str(), &found) == 0 && !S_ISREG(found.st_mode))
      throw Error(path + " is not a file");
    return read_text_file(path, longest_);
  }

  std::string prefix_;
  uint64_t longest_;
  std::vector<std::string> names_;
  size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<JobSource> jobs_at(const std::string& path, const Limits& limits) {
  struct stat found{};
  if (stat(path.c_str(), &found) == 0 && S_ISDIR(found.st_mode)) return std::make_unique<ScriptFolder>(path, limits);
  return jobs_in_file(open_to_read(path), path);
}

}  // namespace fuelsh
