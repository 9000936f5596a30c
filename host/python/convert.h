// The API's structs as tuples, in the order of the fields of the package's dataclasses.
#pragma once

#include <pybind11/pybind11.h>

#include <fuelsh/fuelsh.hpp>

// A shell's words are bytes. As with os.fsdecode, those that are not UTF-8 become surrogates, and go back unchanged.
template <>
class pybind11::detail::type_caster<std::string> {
 public:
  PYBIND11_TYPE_CASTER(std::string, const_name("str"));

  bool load(handle source, bool /*convert*/) {
    const bool is_text = PyUnicode_Check(source.ptr());
    if (!is_text && PyObject_CheckBuffer(source.ptr()) == 0)
      throw type_error(std::string("expected str or bytes, not ") + Py_TYPE(source.ptr())->tp_name);
    const auto encoded = reinterpret_steal<object>(is_text ? PyUnicode_AsEncodedString(source.ptr(), "utf-8", kErrors)
                                                           : PyBytes_FromObject(source.ptr()));
    if (!encoded) throw error_already_set();
    value.assign(PyBytes_AS_STRING(encoded.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(encoded.ptr())));
    return true;
  }

  static handle cast(const std::string& text, return_value_policy /*policy*/, handle /*parent*/) {
    return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), kErrors);
  }

 private:
  static constexpr const char* kErrors = "surrogateescape";
};

#include <pybind11/stl.h>

namespace fuelsh::python {

namespace py = pybind11;

using Pairs = std::vector<std::pair<std::string, std::string>>;

inline py::tuple fields(const StackFrame& frame) { return py::make_tuple(frame.function, frame.line, frame.file); }
inline py::tuple fields(const Gap& gap) { return py::make_tuple(gap.line, gap.command, gap.what); }
inline py::tuple fields(const Analysis::Function& function) { return py::make_tuple(function.line, function.name); }
inline py::tuple fields(const Analysis::Note& note) { return py::make_tuple(note.line, note.message); }
inline py::tuple fields(const Profile::Line& line) { return py::make_tuple(line.line, line.fuel, line.hits); }

inline py::tuple fields(const Profile::Stack& stack) {
  py::list kinds;
  for (const Profile::FrameKind kind : stack.kinds) kinds.append(static_cast<int>(kind));
  return py::make_tuple(stack.frames, stack.fuel, kinds);
}

inline py::tuple fields(const Profile::Callee& callee) {
  return py::make_tuple(callee.name, callee.fuel, callee.total_fuel, callee.calls);
}

inline py::tuple fields(const Analysis::Command& command) {
  return py::make_tuple(command.line, command.name, command.args, command.function);
}

inline py::tuple fields(const Analysis::Redirection& redirection) {
  return py::make_tuple(redirection.line, static_cast<int>(redirection.mode), redirection.path);
}

inline py::tuple fields(const FileInfo& info) {
  return py::make_tuple(info.name, static_cast<int>(info.type), info.mode, info.size, info.modified_ns);
}

inline py::tuple fields(const CommandEvent& event) {
  return py::make_tuple(static_cast<int>(event.kind), event.name, event.args, event.line, event.fuel, event.status);
}

inline py::tuple fields(const HttpRequest& request) {
  return py::make_tuple(request.method, request.url, request.headers, py::bytes(request.body), request.timeout_ns,
                        request.addresses, request.most_bytes);
}

inline py::tuple fields(const HttpResponse& response) {
  return py::make_tuple(response.status, response.headers, py::bytes(response.body), static_cast<int>(response.failure),
                        response.error);
}

inline py::tuple fields(const Trap& trap);
inline py::tuple fields(const Profile::File& file);

template <class T>
py::list fields(const std::vector<T>& items) {
  py::list list;
  for (const T& item : items) list.append(fields(item));
  return list;
}

template <class T>
py::object fields(const std::optional<T>& item) {
  return item ? py::object(fields(*item)) : py::none();
}

inline py::tuple fields(const Trap& trap) {
  return py::make_tuple(trap.kind, trap.line, trap.message, fields(trap.stack), trap.file);
}

inline py::tuple fields(const Outcome& outcome) {
  return py::make_tuple(outcome.status, py::bytes(outcome.out), py::bytes(outcome.err), outcome.fuel,
                        outcome.peak_memory, fields(outcome.trap), fields(outcome.unsupported), outcome.orphans,
                        outcome.exited, std::const_pointer_cast<Profile>(outcome.profile), outcome.dropped,
                        outcome.jobs);
}

inline py::tuple fields(const Analysis& analysis) {
  return py::make_tuple(fields(analysis.commands), fields(analysis.redirections), fields(analysis.functions),
                        fields(analysis.opaque_reasons), fields(analysis.syntax_error), to_json(analysis));
}

inline py::tuple fields(const Profile::File& file) {
  return py::make_tuple(file.path, file.source, fields(file.lines), file.never_ran);
}

inline py::tuple fields(const Profile& profile) {
  return py::make_tuple(profile.source, profile.fuel, fields(profile.lines), profile.never_ran,
                        fields(profile.functions), fields(profile.builtins), fields(profile.stacks),
                        fields(profile.files), profile.name, fields(profile.trap));
}

template <class T>
T item(py::handle tuple, size_t index) {
  return py::reinterpret_borrow<py::tuple>(tuple)[index].cast<T>();
}

inline HttpResponse response_from(py::handle tuple) {
  return {item<int>(tuple, 0), item<Pairs>(tuple, 1), item<std::string>(tuple, 2),
          static_cast<HttpResponse::Failure>(item<int>(tuple, 3)), item<std::string>(tuple, 4)};
}

inline std::optional<Trap> trap_from(py::handle tuple) {
  if (tuple.is_none()) return std::nullopt;
  Trap trap{
      item<std::string>(tuple, 0), item<int>(tuple, 1), item<std::string>(tuple, 2), {}, item<std::string>(tuple, 4)};
  for (const py::handle frame : item<py::sequence>(tuple, 3))
    trap.stack.push_back({item<std::string>(frame, 0), item<int>(frame, 1), item<std::string>(frame, 2)});
  return trap;
}

template <class F>
auto list_from(py::handle tuple, size_t index, F convert) {
  std::vector<decltype(convert(tuple))> list;
  for (const py::handle each : item<py::sequence>(tuple, index)) list.push_back(convert(each));
  return list;
}

inline Profile profile_from(py::handle tuple) {
  const auto line = [](py::handle each) {
    return Profile::Line{item<int>(each, 0), item<uint64_t>(each, 1), item<uint64_t>(each, 2)};
  };
  const auto callee = [](py::handle each) {
    return Profile::Callee{item<std::string>(each, 0), item<uint64_t>(each, 1), item<uint64_t>(each, 2),
                           item<uint64_t>(each, 3)};
  };
  const auto stack = [](py::handle each) {
    const auto kind = [](py::handle number) { return static_cast<Profile::FrameKind>(number.cast<int>()); };
    return Profile::Stack{item<std::vector<std::string>>(each, 0), item<uint64_t>(each, 1), list_from(each, 2, kind)};
  };
  const auto file = [&](py::handle each) {
    return Profile::File{item<std::string>(each, 0), item<std::string>(each, 1), list_from(each, 2, line),
                         item<std::vector<int>>(each, 3)};
  };
  return {item<std::string>(tuple, 0),      item<uint64_t>(tuple, 1),    list_from(tuple, 2, line),
          item<std::vector<int>>(tuple, 3), list_from(tuple, 4, callee), list_from(tuple, 5, callee),
          list_from(tuple, 6, stack),       item<std::string>(tuple, 8), trap_from(item<py::object>(tuple, 9)),
          list_from(tuple, 7, file)};
}

// As much as its JSON and its text show.
inline Outcome outcome_from(py::handle tuple) {
  Outcome outcome{item<int>(tuple, 0), item<std::string>(tuple, 1), item<std::string>(tuple, 2),
                  item<uint64_t>(tuple, 3), item<uint64_t>(tuple, 4)};
  outcome.trap = trap_from(item<py::object>(tuple, 5));
  for (const py::handle gap : item<py::tuple>(tuple, 6))
    outcome.unsupported.push_back({item<int>(gap, 0), item<std::string>(gap, 1), item<std::string>(gap, 2)});
  outcome.orphans = item<int>(tuple, 7);
  outcome.exited = item<bool>(tuple, 8);
  outcome.dropped = item<uint64_t>(tuple, 10);
  outcome.jobs = item<int>(tuple, 11);
  return outcome;
}

}  // namespace fuelsh::python
