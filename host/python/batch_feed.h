// Jobs into a batch and results out of it, many at a call.
//
// A small job takes some 30 microseconds, and Python's thread shares the cores with the workers. So a call of Python's
// JSON encoder, a call of this module and a wake-up for each job would together cost as much as running it.
#pragma once

#include <chrono>
#include <thread>

#include "host/api/json.h"
#include "host/batch/job_source.h"
#include "host/python/handles.h"

namespace fuelsh::python {

// Writes plain dicts, lists, strings and whole numbers. False for anything else, which is left to Python's `json`.
inline bool append_plain_json(std::string& out, PyObject* value, int depth = 0) {
  constexpr int kDeepest = 8;
  const auto append_item = [&](PyObject* item, char after) {
    const bool plain = depth < kDeepest && append_plain_json(out, item, depth + 1);
    out += after;
    return plain;
  };
  const auto close_with = [&](char closer) {
    if (out.ends_with(',')) out.pop_back();
    out += closer;
    return true;
  };
  if (PyUnicode_CheckExact(value)) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(value, &size);
    if (text != nullptr) append_json_string(out, {text, static_cast<size_t>(size)});
    else PyErr_Clear();
    return text != nullptr;
  }
  if (PyDict_CheckExact(value)) {
    out += '{';
    PyObject* key = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(value, &at, &key, &item) != 0;) {
      if (!PyUnicode_CheckExact(key) || !append_item(key, ':') || !append_item(item, ',')) return false;
    }
    return close_with('}');
  }
  if (PyList_CheckExact(value) || PyTuple_CheckExact(value)) {
    out += '[';
    for (Py_ssize_t at = 0; at < PySequence_Fast_GET_SIZE(value); ++at) {
      if (!append_item(PySequence_Fast_GET_ITEM(value, at), ',')) return false;
    }
    return close_with(']');
  }
  int overflow = 0;
  if (PyLong_CheckExact(value)) out += std::to_string(PyLong_AsLongLongAndOverflow(value, &overflow));
  else if (value == Py_None || PyBool_Check(value))
    out += value == Py_None ? "null" : value == Py_True ? "true" : "false";
  else return false;
  return overflow == 0;
}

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
// none, and nothing to submit, it waits for one.
inline py::list take_results(BatchHandle& batch, bool more_jobs, uint64_t timeout_ns) {
  constexpr size_t kMost = 128;
  // Far less than the jobs of a full batch take. A worker that had to wake this thread would lose time on each job.
  constexpr std::chrono::milliseconds kNap(1);
  py::list results;
  const auto take_ready = [&] {
    for (std::optional<std::string> result; results.size() < kMost && (result = batch->take(0));)
      results.append(py::bytes(*result));
  };
  const bool is_full = more_jobs && batch->full();
  take_ready();
  if (is_full && results.size() < kMost / 2) {
    without_gil([&] { std::this_thread::sleep_for(kNap); });
    take_ready();
  }
  if (results.empty() && (!more_jobs || batch->full())) {
    if (const std::optional<std::string> result = without_gil([&] { return batch->take(timeout_ns); }))
      results.append(py::bytes(*result));
  }
  return results;
}

}  // namespace fuelsh::python
