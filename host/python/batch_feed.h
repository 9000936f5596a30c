// Jobs into a batch and results out of it, many at a call.
//
// Python's thread shares the cores with the workers, and a call of this module and a wake-up for each small job would
// together cost as much as running it.
#pragma once

#include <chrono>
#include <thread>

#include "host/batch/job_source.h"
#include "host/python/handles.h"
#include "host/python/plain_json.h"

namespace fuelsh::python {

// Calls `submit_one` until the batch is full, or a slow source has kept the results waiting for a moment. False once
// that has returned false, at the source's end.
inline bool fill_batch(BatchHandle& batch, FunctionRef<bool()> submit_one) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(1);
  while (!batch->full() && Clock::now() < end) {
    if (!submit_one()) return false;
  }
  return true;
}

// `spell(job, line)` gives the text of a job that is not a plain dict, or None for a blank line.
inline bool fill_from_iterator(BatchHandle& batch, const py::iterator& jobs, py::handle spell) {
  return fill_batch(batch, [&] {
    const auto job = py::reinterpret_steal<py::object>(or_park([&] { return PyIter_Next(jobs.ptr()); }));
    if (!job && PyErr_Occurred() != nullptr) throw py::error_already_set();
    if (!job) return false;
    const uint64_t line = ++batch.lines_read;
    std::string text;
    text.reserve(256);
    if (!PyDict_CheckExact(job.ptr()) || !append_plain_json(text, job.ptr())) {
      const py::object spelled = call_method(spell, "__call__", py::make_tuple(job, line));
      if (spelled.is_none()) return true;
      text = spelled.cast<std::string>();
    }
    batch->submit(std::move(text), line);
    return true;
  });
}

inline bool fill_from_file(BatchHandle& batch, JobSource& file) {
  const WithoutGil released;
  return fill_batch(batch, [&] {
    JobText job;
    if (!file.next(job)) return false;
    batch->submit(std::move(job.text), job.line, std::move(job.problem));
    return true;
  });
}

// The results that are ready, but few enough that the workers have jobs left while Python uses them. If there are
// none, and nothing to submit, it waits for one. They are bytes if `parse` is None; otherwise it is called for those
// that are not plain.
inline py::list take_results(BatchHandle& batch, bool more_jobs, uint64_t timeout_ns, py::handle parse) {
  constexpr size_t kMost = 256;
  // Far less than the jobs of a full batch take. A worker that had to wake this thread would lose time on each job.
  constexpr std::chrono::milliseconds kNap(1);
  py::list results;
  PlainJsonReader plain;
  const auto add = [&](const std::string& line) {
    if (parse.is_none()) return results.append(py::bytes(line));
    const py::object result = plain.read(line);
    results.append(result ? result : call_method(parse, "__call__", py::make_tuple(py::bytes(line))));
  };
  const auto take_ready = [&] {
    for (std::optional<std::string> result; results.size() < kMost && (result = batch->take(0));) add(*result);
  };
  const bool is_full = more_jobs && batch->full();
  take_ready();
  if (is_full && results.size() < kMost / 2) {
    without_gil([&] { std::this_thread::sleep_for(kNap); });
    take_ready();
  }
  if (results.empty() && (!more_jobs || batch->full())) {
    if (const std::optional<std::string> result = without_gil([&] { return batch->take(timeout_ns); })) add(*result);
  }
  return results;
}

}  // namespace fuelsh::python
