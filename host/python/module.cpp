// fuelsh._native: the C++ API with no conveniences. fuelsh/_native.pyi describes it, and the package wraps it.
#include <algorithm>

#include "host/api/image_contents.h"
#include "host/api/sandbox_core.h"
#include "host/batch/limits.h"
#include "host/python/agents.h"
#include "host/python/batch_feed.h"
#include "host/python/bell.h"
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
  py::class_<HostFolder>(module, "HostFolder")
      .def(py::init([](Text path, int access) { return HostFolder(path, static_cast<HostFolder::Access>(access)); }))
      .def_static("of_source", folder_of_source);
  py::class_<Image>(module, "Image")
      .def(py::init<Text>(), py::call_guard<py::gil_scoped_release>())
      .def_static(
          "from_tar", [](Text bytes) { return Image::from_tar(bytes); }, py::call_guard<py::gil_scoped_release>())
      .def("fingerprint", [](const Image& image) { return Internals::contents(image).fingerprint(); });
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
      .def_readwrite("packs", &SandboxOptions::packs)
      .def_readwrite("session", &SandboxOptions::session)
      .def_readwrite("truncate_output", &SandboxOptions::truncate_output)
      .def_readwrite("linux", &SandboxOptions::as_linux)
      .def("set_sh", [](SandboxOptions& options, Text name) { options.sh = parse_sh(name); })
      .def("set_image", [](SandboxOptions& options, const Image& image) { options.image = image; })
      .def("add_image", [](SandboxOptions& options, Text name, const Image& image) { options.images.add(name, image); })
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
      .def_readwrite("truncate_output", &RunOptions::truncate_output)
      .def_readwrite("profile", &RunOptions::profile)
      .def_readwrite("refuel", &RunOptions::refuel)
      .def_readwrite("record", &RunOptions::record)
      .def_readwrite("debug", &RunOptions::debug)
      .def_readwrite("timeout_while_stepping", &RunOptions::timeout_while_stepping)
      .def_readwrite("replay_in_steps", &RunOptions::replay_in_steps)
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
      .def("edit_file",
           [](FilesHandle& self, Text path, Text old_text, Text new_text, bool all) {
             return with_files(self, [&](FileAccess& files) { return files.edit_file(path, old_text, new_text, all); });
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
             return py::make_tuple(self.call.name(), self.call.args(), self.call.cwd(), self.call.line(),
                                   self.call.resumed());
           })
      .def("env", [](Self self) { return self.call.env(); })
      .def("input", [](Self self) { return py::bytes(self.call.input()); })
      .def("charge", [](Self self, uint64_t fuel) { self.call.charge(fuel); })
      .def("fuel_left", [](Self self) { return without_gil([&] { return self.call.fuel_left(); }); })
      .def("try_charge",
           [](Self self, uint64_t fuel) { return without_gil([&] { return self.call.try_charge(fuel); }); })
      .def("write", [](Self self, Text bytes, int fd) { return self.call.write(bytes, fd); })
      .def("when_drained", [](Self self, uint64_t key) { self.call.when_drained(drained(key)); })
      .def("finish", [](Self self, Text out, Text err, int status) { self.call.finish({out, err, status}); })
      .def("fail", [](Self self, Text message) { self.call.fail(message); })
      .def("abandoned", [](Self self) { return self.call.abandoned(); });
}

void bind_run(py::module_& module) {
  using Self = RunHandle&;
  py::class_<Bell, std::shared_ptr<Bell>>(module, "Bell")
      .def(py::init<>())
      .def("descriptor", &Bell::descriptor)
      .def("take", &Bell::take);
  py::class_<Deferral>(module, "Deferral")
      .def(py::init(&Run::defer))
      .def("finish", &Deferral::finish)
      .def("fail", [](Deferral& self, Text message) { self.fail(message); });
  py::class_<RunHandle, FilesHandle>(module, "Run")
      .def("step_line", [](Self self, int where, uint64_t fuel,
                           py::handle to) { return static_cast<int>(self.step(fuel, to, static_cast<StepTo>(where))); })
      .def("set_breakpoints",
           [](Self self, Text file, const std::vector<int>& lines) {
             self.use([&](Run& run) { run.set_breakpoints(file, lines); });
           })
      .def("lines_reached", [](Self self) { return self.use([](Run& run) { return run.lines_reached(); }); })
      .def("source", [](Self self, Text file) { return self.use([&](Run& run) { return run.source(file); }); })
      .def("checkpoint",
           [](Self self) {
             return py::bytes(self.use([](Run& run) { return without_gil([&] { return run.checkpoint(); }); }));
           })
      .def("ring_on_wake", [](Self self, const std::shared_ptr<Bell>& bell,
                              uint64_t key) { self.shared().on_wake([bell, key] { bell->ring(key); }); })
      .def("due_ns", [](Self self) { return self.use([](Run& run) { return run.due_ns(); }); })
      .def("fuel_left", [](Self self) { return self.use([](Run& run) { return run.fuel_left(); }); })
      .def("stop_refuelling", [](Self self) { self.use([](Run& run) { run.stop_refuelling(); }); })
      .def("variable",
           [](Self self, Text name) { return self.inspect([&](const Run& run) { return run.variable(name); }); })
      .def("variables",
           [](Self self, bool locals) {
             return self.inspect([&](const Run& run) { return locals ? run.locals() : run.variables(); });
           })
      .def("admit_onlookers", &RunHandle::admit_onlookers)
      .def("cwd", [](Self self) { return self.inspect([](const Run& run) { return run.cwd(); }); })
      .def("file", [](Self self) { return self.inspect([](const Run& run) { return run.file(); }); })
      .def("step", [](Self self, uint64_t fuel, py::handle to) { return static_cast<int>(self.step(fuel, to)); })
      .def("done", &RunHandle::done)
      .def("sleep_ns", [](Self self) { return self.use([](Run& run) { return run.sleep_ns(); }); })
      .def("wait", [](Self self) { self.use([](Run& run) { without_gil([&] { run.wait(); }); }); })
      .def("add_fuel", [](Self self, uint64_t fuel) { return self.use([&](Run& run) { return run.add_fuel(fuel); }); })
      .def("fuel", [](Self self) { return self.use([](Run& run) { return run.fuel(); }); })
      .def("line", [](Self self) { return self.done() ? 0 : self.inspect([](const Run& run) { return run.line(); }); })
      .def("call_stack",
           [](Self self) {
             return self.done() ? py::list() : fields(self.inspect([](const Run& run) { return run.call_stack(); }));
           })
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
      .def("changes", changes_since)
      .def("diff", diff_since)
      .def("export", export_whole)
      .def("export_to", export_in_pieces)
      .def("describe", [](Self self) { return self.use_without_gil([](Sandbox& box) { return box.describe(); }); })
      .def("start_program", start<Program>)
      .def("resume",
           [](Self self, Text checkpoint, const RunOptions& options) {
             return self.use_without_gil(
                 [&](Sandbox& box) { return std::make_unique<RunHandle>(box.resume(checkpoint, options), self.turn); });
           })
      .def("reseed", [](Self self, Text seed) { self.use([&](Sandbox& box) { box.reseed(parse_seed(seed)); }); })
      .def("variable", [](Self self, Text name) { return self.use([&](Sandbox& box) { return box.variable(name); }); })
      .def("set_string", set_variable<std::string>)
      .def("set_array", set_variable<std::map<int64_t, std::string>>)
      .def("set_table", set_variable<std::map<std::string, std::string>>)
      .def("unset_variable", [](Self self, Text name) { self.use([&](Sandbox& box) { box.unset_variable(name); }); })
      .def("cwd", [](Self self) { return self.use([](Sandbox& box) { return box.cwd(); }); })
      .def("reset_shell_as", [](Self self, Text user) { self.use([&](Sandbox& box) { box.reset_shell(user); }); })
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
      .def(py::init([](const py::tuple& tuple) { return profile_from(tuple); }))
      .def("to_lcov", [](const Profile& profile) { return to_lcov(profile); })
      .def("fields", [](const Profile& profile) { return fields(profile); })
      .def("annotated_source", [](const Profile& profile) { return annotated_source(profile); })
      .def("to_json", [](const Profile& profile) { return to_json(profile); })
      .def("flame_graph", [](const Profile& profile) { return flame_graph(profile); });
  py::class_<Coverage>(module, "Coverage").def(py::init<>()).def("add", &Coverage::add).def("lcov", &Coverage::lcov);
  module.def("analyze", [](Text script, const Limits& limits) {
    return fields(without_gil([&] { return analyze(script, limits); }));
  });
  module.def("disassemble", [](Text script, const Limits& limits) {
    return without_gil([&] { return disassemble(script, limits); });
  });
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
      .def("pending", [](Self self) { return self->pending(); })
      .def("fill_from_iterator", fill_from_iterator)
      .def("fill_from_file", fill_from_file)
      .def("take", take_results);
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
  bind_agents(module);
  for (const auto bind :
       {bind_error, bind_options, bind_inspection, bind_files, bind_call, bind_run, bind_sandbox, bind_batch})
    bind(module);
}

}  // namespace fuelsh::python
