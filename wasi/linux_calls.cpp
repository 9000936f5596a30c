#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

#define UNWRAPPED(...) __VA_OPT__(, ) __VA_ARGS__
#define CALL(number, name, ...)
#define AS(number, name, parameters, expression)                           \
  Reply sys_##name([[maybe_unused]] Caller& caller UNWRAPPED parameters) { \
    return expression;                                                     \
  }  // NOLINT(*-parentheses)
#define LACK(number, what)
#include "wasi/linux_calls.def"
#undef UNWRAPPED

int linux_number(Errno error) {
  switch (error) {
    case Errno::Ok: return 0;
    case Errno::NotPermitted: return 1;
    case Errno::NotFound: return 2;
    case Errno::NoProcess: return 3;
    case Errno::NoDevice: return 6;
    case Errno::BadDescriptor: return 9;
    case Errno::AccessDenied: return 13;
    case Errno::Busy: return 16;
    case Errno::Exists: return 17;
    case Errno::CrossDevice: return 18;
    case Errno::NotDirectory: return 20;
    case Errno::IsDirectory: return 21;
    case Errno::Invalid: return 22;
    case Errno::TooManyOpen: return 24;
    case Errno::TooLarge: return 27;
    case Errno::NoSpace: return 28;
    case Errno::IllegalSeek: return 29;
    case Errno::ReadOnly: return 30;
    case Errno::BrokenPipe: return 32;
    case Errno::NameTooLong: return 36;
    case Errno::NotEmpty: return 39;
    case Errno::LinkLoop:
    case Errno::LinkNotFollowed: return 40;
    case Errno::TimedOut: return 62;
    case Errno::Interrupted: return 4;
    case Errno::TooManyArguments: return 7;
    case Errno::Io: break;
  }
  return 5;
}

}  // namespace

Reply::Reply(Errno error) : value(-linux_number(error)) {}

Reply linux_call(Caller& caller) {
  const uint64_t* words = caller.thread.state.arguments;
  owe(2 * price::kBuiltin);
  switch (words[0]) {  // NOLINTBEGIN(bugprone-branch-clone)
#define CALL(number, name, ...) \
  case number: return call_with(sys_##name, caller, words + 1);
#define AS(number, name, parameters, expression) CALL(number, name)
#define LACK(number, what) \
  case number: return caller.lack(what, Fail::NoSupport);
#include "wasi/linux_calls.def"
    default: return caller.lack(formatted("Linux's system call {}", words[0]), Fail::NoCall);
  }  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace fuelsh::wasi
