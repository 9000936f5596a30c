// Changes, export and file sources, for fuelsh._sandbox and fuelsh._sources.
#pragma once

#include "host/python/handles.h"

namespace fuelsh::python {

// Many threads may compare with one sandbox at once, since each looks at a fork of it.
inline Sandbox private_fork(SandboxHandle& since) {
  return since.use([](Sandbox& box) { return box.fork(); });
}

inline py::tuple changes_since(SandboxHandle& self, SandboxHandle& since, const std::string& root) {
  const Sandbox earlier = private_fork(since);
  const Changes found = self.use_without_gil([&](Sandbox& box) { return box.changes(earlier, root); });
  return py::make_tuple(found.created, found.changed, found.deleted);
}

inline std::string diff_since(SandboxHandle& self, SandboxHandle& since, const std::string& root) {
  const Sandbox earlier = private_fork(since);
  return self.use_without_gil([&](Sandbox& box) { return box.diff(earlier, root); });
}

inline py::bytes export_whole(SandboxHandle& self, const std::string& root) {
  return self.use_without_gil([&](Sandbox& box) { return box.export_tar(root); });
}

inline void export_in_pieces(SandboxHandle& self, py::handle write, const std::string& root) {
  const auto pass_on = [&](std::string_view piece) {
    const WithGil gil;
    call_method(write, "__call__", py::make_tuple(py::bytes(piece)));
  };
  self.use_without_gil([&](Sandbox& box) { box.export_tar(pass_on, root); });
}

// Any thread may ask it, and the last sandbox that mounts it may be dropped on any.
class PythonSource final : public FileSource {
 public:
  explicit PythonSource(py::handle ask) : ask_(ask.inc_ref()) {}
  ~PythonSource() override {
    if (Py_IsInitialized() == 0) return;
    const WithGil gil;
    ask_.dec_ref();
  }
  PythonSource(const PythonSource&) = delete;
  PythonSource& operator=(const PythonSource&) = delete;

  void list(Fetch folder) override { ask(folder, true); }
  void read(Fetch file) override { ask(file, false); }

 private:
  void ask(Fetch& fetch, bool lists) const {
    if (Py_IsInitialized() == 0) return fetch.fail("Python is exiting");
    const WithGil gil;
    call_method(ask_, "__call__", py::make_tuple(fetch, lists));
  }

  py::handle ask_;
};

inline HostFolder folder_of_source(py::handle ask, int access) {
  return {std::make_shared<PythonSource>(ask), static_cast<HostFolder::Access>(access)};
}

inline void give_entries(Fetch& fetch, const py::list& given) {
  std::vector<SourceEntry> entries;
  for (const py::handle each : given) {
    entries.push_back({item<std::string>(each, 0),
                       static_cast<FileInfo::Type>(item<int>(each, 1)),
                       item<uint64_t>(each, 2),
                       {item<std::optional<uint32_t>>(each, 3), item<std::optional<int64_t>>(each, 4)},
                       item<std::string>(each, 5)});
  }
  fetch.give_entries(std::move(entries));
}

inline void bind_agents(py::module_& module) {
  py::class_<Fetch>(module, "Fetch")
      .def("path", &Fetch::path)
      .def("give_entries", give_entries)
      .def("give_contents", &Fetch::give_contents)
      .def("fail", [](Fetch& fetch, const std::string& message) { fetch.fail(message); });
  module.def("outcome_text", [](const py::tuple& outcome) { return to_text(outcome_from(outcome)); });
}

}  // namespace fuelsh::python
