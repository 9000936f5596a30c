// Hooks, which in C all receive one kind of event.
#include <strings.h>

#include "host/c/handles.h"

namespace fuelsh::c {

// The parts that the hook at hand lacks are null.
struct EventHandle {
  const CommandEvent* command = nullptr;
  const int* status = nullptr;
  const RequestHandle* request = nullptr;
  HttpHeaders* headers = nullptr;
  const HttpResponse* response = nullptr;
  const Outcome* outcome = nullptr;
  Denial* denial = nullptr;
};

FUELSH_HANDLE(fuelsh_event, EventHandle);

namespace {

struct HostHook {
  void call(EventHandle event) const {
    if (function(user.get(), lend<fuelsh_event>(event)) != FUELSH_OK) throw Error("the host's hook failed");
  }
  Denial ask(EventHandle event) const {
    Denial denial;
    event.denial = &denial;
    call(event);
    return denial;
  }

  fuelsh_hook_fn function;
  UserData user;
};

void replace_hook(Hooks& hooks, int which, const HostHook& hook) {
  const auto set = [&](auto& slot, auto adapter) {
    if (hook.function != nullptr) slot = adapter;
    else slot = nullptr;
  };
  switch (checked_choice(which, FUELSH_HOOK_AT_EXIT, "hook")) {
    case FUELSH_HOOK_BEFORE_COMMAND:
      return set(hooks.before_command, [hook](const CommandEvent& event) { return hook.ask({.command = &event}); });
    case FUELSH_HOOK_AFTER_COMMAND:
      return set(hooks.after_command,
                 [hook](const CommandEvent& event) { hook.call({.command = &event, .status = &event.status}); });
    case FUELSH_HOOK_BEFORE_REQUEST:
      return set(hooks.before_request, [hook](HttpRequest& request) {
        const RequestHandle shown{request};
        return hook.ask({.request = &shown, .headers = &request.headers});
      });
    case FUELSH_HOOK_AFTER_REQUEST:
      return set(hooks.after_request, [hook](const HttpRequest& request, const HttpResponse& response) {
        const RequestHandle shown{request};
        hook.call({.request = &shown, .response = &response});
      });
    default: return set(hooks.at_exit, [hook](const Outcome& outcome) { hook.call({.outcome = &outcome}); });
  }
}

template <class Part>
Part& part(Part* present, const char* lack) {
  if (present == nullptr) throw Error(std::string("this hook's event ") + lack);
  return *present;
}

const CommandEvent& command_of(const fuelsh_event* event) { return part(from(event).command, "has no command"); }

}  // namespace
}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

int fuelsh_sandbox_set_hook(fuelsh_sandbox* sandbox, int hook, fuelsh_hook_fn function, void* user,
                            fuelsh_release_fn release) {
  return guarded([&] {
    const HostHook given{function, user_data(user, release)};
    SandboxHandle& box = from(sandbox);
    Hooks hooks = box.hooks;
    replace_hook(hooks, hook, given);
    box.sandbox.set_hooks(hooks);
    box.hooks = std::move(hooks);
  });
}

int fuelsh_event_deny(fuelsh_event* event, const char* reason) {
  return guarded([&] {
    // Denied first, so that a bad reason cannot let it through.
    std::string& denial = part(from(event).denial, "cannot be denied").emplace();
    denial = required(reason, "reason");
  });
}

int fuelsh_event_kind(const fuelsh_event* event) {
  return guarded([&] {
    static_assert(static_cast<int>(CommandEvent::Kind::HostCommand) == FUELSH_KIND_HOST_COMMAND);
    return command_of(event).kind;
  });
}

const char* fuelsh_event_name(const fuelsh_event* event) {
  return guarded([&] { return command_of(event).name.c_str(); });
}

const fuelsh_strings* fuelsh_event_args(const fuelsh_event* event) {
  return guarded([&] { return lend<const fuelsh_strings>(command_of(event).args); });
}

int fuelsh_event_line(const fuelsh_event* event) {
  return guarded([&] { return command_of(event).line; });
}

uint64_t fuelsh_event_fuel(const fuelsh_event* event) {
  return guarded([&] { return command_of(event).fuel; });
}

int fuelsh_event_status(const fuelsh_event* event) {
  return guarded([&] { return part(from(event).status, "has no status"); });
}

const fuelsh_request* fuelsh_event_request(const fuelsh_event* event) {
  return guarded([&] { return lend<const fuelsh_request>(part(from(event).request, "has no request")); });
}

int fuelsh_event_set_header(fuelsh_event* event, const char* name, const char* value) {
  return guarded([&] {
    HttpHeaders& headers = part(from(event).headers, "has no headers to change");
    // Copied first, since they may point into a header that is about to go.
    std::pair<std::string, std::string> header(required(name, "name"), value != nullptr ? value : "");
    std::erase_if(headers, [&](const auto& each) { return strcasecmp(each.first.c_str(), header.first.c_str()) == 0; });
    if (value != nullptr) headers.push_back(std::move(header));
  });
}

const fuelsh_response* fuelsh_event_response(const fuelsh_event* event) {
  return guarded([&] { return lend<const fuelsh_response>(part(from(event).response, "has no response")); });
}

const fuelsh_outcome* fuelsh_event_outcome(const fuelsh_event* event) {
  return guarded([&] { return lend<const fuelsh_outcome>(part(from(event).outcome, "has no outcome")); });
}
