// Where a batch's jobs come from.
#pragma once

#include "host/batch/job.h"

namespace fuelsh {

class JobSource {
 public:
  virtual ~JobSource() = default;
  // False at the end. Throws Error if the input cannot be read.
  virtual bool next(JobText& job) = 0;
  // Whether `next` is sure not to wait for whoever writes the jobs. Throws as it does.
  virtual bool is_ready() = 0;
  // Goes back to the first job; false if the input is a stream.
  virtual bool rewind() = 0;
  // How much of the input has been taken, from 0 to 1; negative if its size is not known.
  virtual double fraction_taken() const = 0;
};

// JSON lines, one JSON array, or indented objects one after another. It takes over the descriptor.
std::unique_ptr<JobSource> jobs_in_file(int fd, const std::string& name);
// The same; or for a folder, a job for each *.sh file, in name order, with the name as its id.
std::unique_ptr<JobSource> jobs_at(const std::string& path, const Limits& limits);

}  // namespace fuelsh
