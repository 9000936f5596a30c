// The tests on files, which the `test` utility needs without a shell.
#pragma once

#include "runtime/base/test_operators.h"
#include "runtime/process/process.h"

namespace fuelsh {

// Any unary operator but -o, -v and -R.
bool test_unary(Process& process, char letter, std::string_view operand);
// Any binary operator that is not on numbers or a regex. Equality here is plain, without patterns.
bool test_binary(Process& process, BinaryTest test, std::string_view left, std::string_view right);

}  // namespace fuelsh
