// The API's callbacks, each of which calls a method of fuelsh._callbacks.Callbacks or fuelsh._http.Transports.
#pragma once

#include "host/python/handles.h"

namespace fuelsh::python {

inline py::object call_back(const char* method, const py::tuple& arguments) {
  return call_method(stepping->callbacks, method, arguments);
}

// Python turns an ordinary exception into the command's failure, so any that gets here must stop the run.
template <class F>
void work_on_call(const Call& call, const F& work) {
  if (stepping == nullptr) return;
  const WithGil gil;
  try {
    work();
  } catch (const py::error_already_set&) {
    stepping->interruption = std::current_exception();
    stepping->interrupted.push_back(call);
    stepping->run.cancel();
  }
}

inline void start_command(const Call& call) {
  work_on_call(call, [&] { call_back("command", py::make_tuple(std::make_unique<HostCallHandle>(call))); });
}

inline AsyncCommand drained(uint64_t key) {
  return [key](const Call& call) { work_on_call(call, [&] { call_back("drained", py::make_tuple(key)); }); };
}

inline std::string read_input() {
  if (stepping == nullptr) return "";
  const WithGil gil;
  return call_back("read_input", py::tuple()).cast<std::string>();
}

inline bool write_output(int fd, std::string_view bytes) {
  if (stepping == nullptr) return false;
  const WithGil gil;
  return call_back("write_output", py::make_tuple(fd, py::bytes(bytes))).cast<bool>();
}

template <class... Events>
auto observer(const char* method) {
  return [method](const Events&... events) {
    if (stepping == nullptr) return;
    const WithGil gil;
    call_back(method, py::make_tuple(fields(events)...));
  };
}

inline constexpr const char* kRunDropped = "the run has been dropped";

inline Denial before_command(const CommandEvent& event) {
  if (stepping == nullptr) return kRunDropped;
  const WithGil gil;
  return call_back("before_command", py::make_tuple(fields(event))).cast<Denial>();
}

inline Denial before_request(HttpRequest& request) {
  if (stepping == nullptr) return kRunDropped;
  const WithGil gil;
  const py::object answer = call_back("before_request", py::make_tuple(fields(request)));
  request.headers = item<Pairs>(answer, 1);
  return item<Denial>(answer, 0);
}

// Only those that are wanted, since the rest would cost fuel and time.
inline Hooks hooks_for(bool before_commands, bool after_commands, bool before_requests, bool after_requests,
                       bool exits) {
  Hooks hooks;
  if (before_commands) hooks.before_command = before_command;
  if (after_commands) hooks.after_command = observer<CommandEvent>("after_command");
  if (before_requests) hooks.before_request = before_request;
  if (after_requests) hooks.after_request = observer<HttpRequest, HttpResponse>("after_request");
  if (exits) hooks.at_exit = observer<Outcome>("at_exit");
  return hooks;
}

// It is called outside any step, so it finds its Python half by a key.
class PythonTransport final : public HttpTransport {
 public:
  // `table` lasts as long as the interpreter.
  PythonTransport(py::handle table, uint64_t key) : table_(table), key_(key) {}

  std::vector<std::string> resolve(const std::string& host) override {
    if (Py_IsInitialized() == 0) return {};
    const WithGil gil;
    return ask("resolve", py::make_tuple(key_, host)).cast<std::vector<std::string>>();
  }

  HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) override {
    if (Py_IsInitialized() == 0) return {.failure = HttpResponse::Failure::Other, .error = "Python is exiting"};
    const WithGil gil;
    const auto sending = std::make_shared<bool>(false);  // Python may keep the function after that
    const Override until_return(*sending, true);
    const py::cpp_function is_abandoned([sending, &abandoned] { return !*sending || abandoned(); });
    return response_from(ask("send", py::make_tuple(key_, fields(request), is_abandoned)));
  }

 private:
  // The script will read the message, so it must not carry the host's traceback.
  py::object ask(const char* method, const py::tuple& arguments) const {
    try {
      return call_method(table_, method, arguments);
    } catch (const py::error_already_set& error) {
      throw Error(call_method(table_, "explain", py::make_tuple(error.value())).cast<std::string>());
    }
  }

  py::handle table_;
  uint64_t key_;
};

}  // namespace fuelsh::python
