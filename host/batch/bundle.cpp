#include "host/batch/bundle.h"

#include <algorithm>

#include "host/batch/likeness.h"

namespace fuelsh {

Bundle::Bundle() {
  entries_.reserve(kMostJobs);
  by_likeness_.reserve(kMostJobs);
  jobs_.reserve(kMostJobBytes + kLargestJob);
  results_.reserve(kMostResultBytes);
  stretch_.reserve(kMostResultBytes);
}

void Bundle::add(const JobText& job) {
  entries_.push_back({job.line, job.problem, jobs_.size(), job.text.size()});
  jobs_ += job.text;
}

void Bundle::copy_job(const Entry& entry, JobText& job) const {
  job.text.assign(jobs_, entry.job_start, entry.job_size);
  job.line = entry.line;
  job.problem = entry.problem;
}

void Bundle::run(const JobRunner& runner, FunctionRef<void(std::string_view result)> finished) {
  for (Entry& entry : entries_)
    by_likeness_.emplace_back(likeness_of(std::string_view(jobs_).substr(entry.job_start, entry.job_size)), &entry);
  std::ranges::sort(by_likeness_);

  // With more slow jobs than this, their wasted starts would cost what the order saves.
  size_t patience = size() / 64;
  JobText job;
  for (const auto& [likeness, entry] : by_likeness_) {
    copy_job(*entry, job);
    entry->result_start = results_.size();
    runner.answer_if_quick(job, results_);
    entry->result_size = results_.size() - entry->result_start;
    if (entry->result_size > 0) finished(std::string_view(results_).substr(entry->result_start));
    if ((entry->result_size == 0 && patience-- == 0) || results_.size() > kMostResultBytes || runner.cancelled()) {
      most_jobs_ = std::max(most_jobs_ / 2, kFirstJobs);
      return;
    }
  }
  most_jobs_ = std::min(most_jobs_ * 2, kMostJobs);
}

void Bundle::each_unanswered(FunctionRef<void(size_t index, JobText job)> visit) const {
  for (size_t index = 0; index < size(); ++index) {
    if (entries_[index].result_size > 0) continue;
    JobText job;
    copy_job(entries_[index], job);
    visit(index, std::move(job));
  }
}

void Bundle::each_stretch(FunctionRef<void(size_t index, size_t count, std::string& results)> visit) {
  for (size_t index = 0; index < size(); ++index) {
    const size_t first = index;
    for (; index < size() && entries_[index].result_size > 0; ++index)
      stretch_.append(results_, entries_[index].result_start, entries_[index].result_size);
    if (index > first) visit(first, index - first, stretch_);
    recycle(stretch_);
  }
}

void Bundle::clear() {
  entries_.clear();
  by_likeness_.clear();
  jobs_.clear();
  recycle(results_);
}

}  // namespace fuelsh
