#include "runtime/base/result.h"

namespace fuelsh {

std::string_view describe(Errno error) {
  switch (error) {
    case Errno::Ok: return "Success";
    case Errno::NotPermitted: return "Operation not permitted";
    case Errno::NotFound: return "No such file or directory";
    case Errno::NoProcess: return "No such process";
    case Errno::Io: return "Input/output error";
    case Errno::NoDevice: return "No such device or address";
    case Errno::BadDescriptor: return "Bad file descriptor";
    case Errno::AccessDenied: return "Permission denied";
    case Errno::Busy: return "Device or resource busy";
    case Errno::Exists: return "File exists";
    case Errno::CrossDevice: return "Invalid cross-device link";
    case Errno::NotDirectory: return "Not a directory";
    case Errno::IsDirectory: return "Is a directory";
    case Errno::Invalid: return "Invalid argument";
    case Errno::TooManyOpen: return "Too many open files";
    case Errno::TooLarge: return "File too large";
    case Errno::NoSpace: return "No space left on device";
    case Errno::IllegalSeek: return "Illegal seek";
    case Errno::ReadOnly: return "Read-only file system";
    case Errno::BrokenPipe: return "Broken pipe";
    case Errno::NameTooLong: return "File name too long";
    case Errno::NotEmpty: return "Directory not empty";
    case Errno::LinkLoop: return "Too many levels of symbolic links";
    case Errno::LinkNotFollowed: return "Symbolic links are not followed (allow it with --follow-symlinks)";
    case Errno::Interrupted: return "Interrupted system call";
    case Errno::TooManyArguments: return "Argument list too long";
    case Errno::TimedOut: return "Timer expired";
  }
  return {};
}

}  // namespace fuelsh
