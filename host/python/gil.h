// Giving up the interpreter's lock, and taking it from any thread.
#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

namespace fuelsh::python {

namespace py = pybind11;

// An interpreter that is shutting down ends its daemon threads by unwinding them, which would abort the process at
// the first destructor or `catch (...)` of ours. Such a thread waits here for the process to end instead.
template <class F>
auto or_park(const F& enter_python) {
  try {
    return enter_python();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  ~WithoutGil() {
    or_park([&] { PyEval_RestoreThread(state_); });
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class F>
auto without_gil(const F& work) {
  const WithoutGil released;
  return work();
}

class WithGil {
 public:
  WithGil() = default;
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_ = or_park(PyGILState_Ensure);
};

inline py::object call_method(py::handle object, const char* name, const py::tuple& arguments) {
  const py::object method = object.attr(name);
  PyObject* result = or_park([&] { return PyObject_CallObject(method.ptr(), arguments.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace fuelsh::python
