#include "builtins/git/base/fatal.h"

namespace fuelsh::git {

void leave(int status, View message) {
  charge(price::kUnwind);
  throw Exit{status, String(message)};
}

void leave_with(int status, View label, fmt::string_view pattern, fmt::format_args arguments) {
  String message(label);
  vformat_to(message, pattern, arguments);
  leave(status, message += '\n');
}

void refuse(View what, int status) {
  charge(price::kUnwind);
  throw Exit{status, String(what), true};
}

}  // namespace fuelsh::git
