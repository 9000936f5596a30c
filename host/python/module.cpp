// fuelsh._native: the C++ API with no conveniences. fuelsh/_native.pyi describes it, and the package wraps it.
#include <algorithm>

#include "host/batch/job_source.h"
#include "host/batch/limits.h"
#include "host/python/callbacks.h"

namespace fuelsh::python {
namespace {

using Text = const std::string&;

void set_limit(Limits& limits, Text flag, Text value) {
  const auto* info = std::ranges::find(kLimits, flag, &LimitInfo::flag);
  if (info == std::end(kLimits)) throw Error("no limit has the flag " + flag);
  limits.*info->member = parse_limit(value, info->unit);
}

void bind_options(py::module_& module) {
  py::class_<Limits>(module, "Limits")
      .def(py::init([](bool for_batch) { return for_batch ? kBatchLimits : Limits(); }))
      .def("copy", [](const Limits& limits) { return limits; })
      .def("set", set_limit);
  py::class_<HostFolder>(module, "HostFolder").def(py::init([](Text path, int access) {
    return HostFolder(path, static_cast<HostFolder::Access>(access));
  }));
  py::class_<SandboxOptions>(module, "Options")
      .def(py::init<>())
      .def_readwrite("limits", &SandboxOptions::limits)
      .def_readwrite("env", &SandboxOptions::env)
      .def_readwrite("files", &SandboxOptions::files)
      .def_readwrite("cwd", &SandboxOptions::cwd)
      .def_readwrite("user", &SandboxOptions::user)
      .def_readwrite("hostname", &SandboxOptions::hostname)
      .def_readwrite("follow_symlinks", &SandboxOptions::follow_symlinks)
      .def_readwrite("real_clock", &SandboxOptions::real_clock)
      .def_readwrite("allow_net", &SandboxOptions::allow_net)
      .def("set_epoch", [](SandboxOptions& options, Text epoch) { options.epoch_ns = parse_epoch(epoch); })
      .def("set_seed", [](SandboxOptions& options, Text seed) { options.seed = parse_seed(seed); })
      .def("mount", [](SandboxOptions& options, const HostFolder& folder,
                       Text path) { options.mounts.push_back({folder, path}); })
      .def("set_ca_file", [](SandboxOptions& options, Text path) { options.transport = libcurl_transport(path); })
      .def("set_transport", [](SandboxOptions& options, py::handle table, uint64_t key) {
        options.transport = std::make_shared<PythonTransport>(table, key);
      });
  py::class_<RunOptions>(module, "RunOptions")
      .def(py::init<>())
      .def_readwrite("name", &RunOptions::name)
      .def_readwrite("args", &RunOptions::args)
      .def_readwrite("from_file", &RunOptions::from_file)
      .def_readwrite("from_stdin", &RunOptions::from_stdin)
      .def_readwrite("interactive", &RunOptions::interactive)
      .def_readwrite("login", &RunOptions::login)
      .def_readwrite("shell_options", &RunOptions::shell_options)
      .def_readwrite("limits", &RunOptions::limits)
      .def_readwrite("input", &RunOptions::input)
      .def_readwrite("input_stays_open", &RunOptions::input_stays_open)
      .def_readwrite("merge_output", &RunOptions::merge_output)
      .def_readwrite("profile", &RunOptions::profile)
      .def("set_terminal", [](RunOptions& options, size_t fd) { options.is_terminal[fd % 3] = true; })
      .def("stream_input", [](RunOptions& options) { options.read_input = read_input; })
      .def("stream_output", [](RunOptions& options) { options.write_output = write_output; });
}

template <class F>
auto with_files(FilesHandle& owner, const F& work) {
  decltype(work(std::declval<FileAccess&>())) result{};
  owner.use_files([&](FileAccess& files) { result = work(files); });
  return result;
}

void bind_files(py::module_& module) {
  using Mode = std::optional<uint32_t>;
  using Time = std::optional<int64_t>;
  py::class_<FilesHandle>(module, "Files")
      .def("write_file",
           [](FilesHandle& self, Text path, Text contents, Mode mode, Time time) {
             self.use_files([&](FileAccess& files) { files.write_file(path, contents, {mode, time}); });
           })
      .def("make_directory",
           [](FilesHandle& self, Text path, Mode mode, Time time) {
             self.use_files([&](FileAccess& files) { files.make_directory(path, {mode, time}); });
           })
      .def("read_file",
           [](FilesHandle& self, Text path) {
             const auto contents = with_files(self, [&](FileAccess& files) { return files.read_file(path); });
             return contents ? py::object(py::bytes(*contents)) : py::none();
           })
      .def("stat",
           [](FilesHandle& self, Text path) {
             return fields(with_files(self, [&](FileAccess& files) { return files.stat(path); }));
           })
      .def("list_directory",
           [](FilesHandle& self, Text path) {
             return fields(with_files(self, [&](FileAccess& files) { return files.list_directory(path); }));
           })
      .def("remove", [](FilesHandle& self, Text path) {
        return with_files(self, [&](FileAccess& files) { return files.remove(path); });
      });
}

void bind_call(py::module_& module) {
  using Self = HostCallHandle&;
  py::class_<HostCallHandle, FilesHandle>(module, "Call")
      .def("describe",
           [](Self self) {
             return py::make_tuple(self.call.name(), self.call.args(), self.call.cwd(), self.call.line());
           })
      .def("env", [](Self self) { return self.call.env(); })
      .def("input", [](Self self) { return py::bytes(self.call.input()); })
      .def("charge", [](Self self, uint64_t fuel) { self.call.charge(fuel); })
      .def("finish", [](Self self, Text out, Text err, int status) { self.call.finish({out, err, status}); })
      .def("fail", [](Self self, Text message) { self.call.fail(message); })
      .def("abandoned", [](Self self) { return self.call.abandoned(); });
}

void bind_run(py::module_& module) {
  using Self = RunHandle&;
  py::class_<RunHandle>(module, "Run")
      .def("step", [](Self self, uint64_t fuel, py::handle to) { return static_cast<int>(self.step(fuel, to)); })
      .def("done", &RunHandle::done)
      .def("sleep_ns", [](Self self) { return self.use([](Run& run) { return run.sleep_ns(); }); })
      .def("wait", [](Self self) { self.use([](Run& run) { without_gil([&] { run.wait(); }); }); })
      .def("add_fuel", [](Self self, uint64_t fuel) { self.use([&](Run& run) { run.add_fuel(fuel); }); })
      .def("fuel", [](Self self) { return self.use([](Run& run) { return run.fuel(); }); })
      .def("line", [](Self self) { return self.use([](Run& run) { return run.line(); }); })
      .def("call_stack", [](Self self) { return fields(self.use([](Run& run) { return run.call_stack(); })); })
      .def("outcome", [](Self self) { return self.use([](Run& run) { return fields(run.outcome()); }); })
      .def("cancel", [](Self self) { self.shared().cancel(); })
      .def("feed", [](Self self, Text input) { self.shared().feed(input); })
      .def("close_input", [](Self self) { self.shared().close_input(); });
}

template <class Script>
std::unique_ptr<RunHandle> start(SandboxHandle& self, const Script& script, const RunOptions& options) {
  return self.use([&](Sandbox& box) { return std::make_unique<RunHandle>(box.start(script, options), self.turn); });
}

template <class Value>
void set_variable(SandboxHandle& self, Text name, const Value& value, bool exported) {
  self.use([&](Sandbox& box) { box.set_variable(name, value, exported); });
}

void bind_sandbox(py::module_& module) {
  using Self = SandboxHandle&;
  using Options = const SandboxOptions&;
  py::class_<SandboxHandle, FilesHandle>(module, "Sandbox")
      .def(py::init([](Options options) { return SandboxHandle(without_gil([&] { return Sandbox(options); })); }))
      .def_static("restore",
                  [](Text snapshot, Options options) {
                    return SandboxHandle(without_gil([&] { return Sandbox::restore(snapshot, options); }));
                  })
      .def("snapshot",
           [](Self self) { return py::bytes(self.use_without_gil([](Sandbox& box) { return box.snapshot(); })); })
      .def("fork", [](Self self) { return SandboxHandle(self.use([](Sandbox& box) { return box.fork(); })); })
      .def("start", start<std::string>)
      .def("start_program", start<Program>)
      .def("variable", [](Self self, Text name) { return self.use([&](Sandbox& box) { return box.variable(name); }); })
      .def("set_string", set_variable<std::string>)
      .def("set_array", set_variable<std::map<int64_t, std::string>>)
      .def("set_table", set_variable<std::map<std::string, std::string>>)
      .def("unset_variable", [](Self self, Text name) { self.use([&](Sandbox& box) { box.unset_variable(name); }); })
      .def("cwd", [](Self self) { return self.use([](Sandbox& box) { return box.cwd(); }); })
      .def("reset_shell", [](Self self) { self.use([](Sandbox& box) { box.reset_shell(); }); })
      .def("command",
           [](Self self, Text name, bool reads_input) {
             self.use([&](Sandbox& box) { box.async_command(name, start_command, {reads_input}); });
           })
      .def("set_hooks", [](Self self, bool before, bool after, bool before_request, bool after_request, bool exit) {
        self.use([&](Sandbox& box) { box.set_hooks(hooks_for(before, after, before_request, after_request, exit)); });
      });
}

void bind_inspection(py::module_& module) {
  py::class_<Program>(module, "Program")
      .def(py::init(
          [](Text script, const Limits& limits) { return without_gil([&] { return Program(script, limits); }); }))
      .def("source", [](const Program& program) { return std::string(program.source()); })
      .def("has_syntax_error", &Program::has_syntax_error);
  py::class_<Profile, std::shared_ptr<Profile>>(module, "Profile")
      .def("fields", [](const Profile& profile) { return fields(profile); })
      .def("annotated_source", [](const Profile& profile) { return annotated_source(profile); })
      .def("to_json", [](const Profile& profile) { return to_json(profile); })
      .def("flame_graph", [](const Profile& profile) { return flame_graph(profile); });
  module.def("analyze", [](Text script, const Limits& limits) {
    return fields(without_gil([&] { return analyze(script, limits); }));
  });
  module.def("disassemble", [](Text script, const Limits& limits) {
    return without_gil([&] { return disassemble(script, limits); });
  });
}

// False at the file's end.
bool submit_next(BatchHandle& batch, JobSource& file) {
  const WithoutGil released;
  JobText job;
  if (!file.next(job)) return false;
  batch->submit(std::move(job.text), job.line, std::move(job.problem));
  return true;
}

void bind_batch(py::module_& module) {
  using Self = BatchHandle&;
  py::class_<JobSource>(module, "JobFile").def(py::init([](Text path, const Limits& limits) {
    return without_gil([&] { return jobs_at(path, limits); });
  }));
  py::class_<BatchHandle>(module, "Batch")
      .def(py::init([](const SandboxOptions& sandbox, unsigned threads, bool unordered, bool timing, Text setup) {
        return std::make_unique<BatchHandle>(BatchOptions{sandbox, threads, unordered, timing, setup});
      }))
      .def("close", &BatchHandle::close)
      .def("full", [](Self self) { return self->full(); })
      .def("pending", [](Self self) { return self->pending(); })
      .def("submit", [](Self self, std::string job, uint64_t line) { self->submit(std::move(job), line); })
      .def("submit_next", submit_next)
      .def("take", [](Self self, uint64_t timeout_ns) {
        const auto take = [&] { return self->take(timeout_ns); };
        const std::optional<std::string> result = timeout_ns == 0 ? take() : without_gil(take);
        return result ? py::object(py::bytes(*result)) : py::none();
      });
  module.def("outcome_json", [](const py::tuple& outcome) { return to_json(outcome_from(outcome)); });
}

// A message may quote a path that is not UTF-8.
void bind_error(py::module_& module) {
  static PyObject* const error = PyErr_NewExceptionWithDoc(
      "fuelsh.Error", "Misuse, or an option that cannot be honoured. A script's own failures are never exceptions.",
      nullptr, nullptr);
  module.add_object("Error", error);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& caught) {
      PyErr_SetObject(error, py::bytes(caught.what()).attr("decode")("utf-8", "backslashreplace").ptr());
    }
  });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = version();
  module.attr("fuel_version") = fuel_version();
  for (const auto bind :
       {bind_error, bind_options, bind_inspection, bind_files, bind_call, bind_run, bind_sandbox, bind_batch})
    bind(module);
}

}  // namespace fuelsh::python
