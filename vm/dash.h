// Where the VM behaves otherwise as dash. Each is reached from a slow path, so bash pays nothing for them.
//
// Most of the dialect needs no code here: it has its own parser (frontend/dash_parser.h) and builtins
// (builtins/dash), and starts with none of bash's variables and with the options that come nearest.
#pragma once

#include "vm/vm.h"

namespace fuelsh {

Status launch_dash(Loader& loader, Process& process, const ShellInvocation& invocation);

// "sh: 3: ", and then the name of the `eval` or the sourced file that is running, unless a builtin will give its own.
String dash_message_prefix(const Vm& vm);
Status dash_command_not_found(Vm& vm, std::string_view name);
// A variable's value in arithmetic, which must be a number and is never an expression.
int64_t dash_number_in(Vm& vm, const Value& value);
// `expression` has a NUL for each expansion, whose values are in the integer registers from `first_hole` on.
void fail_dash_division(Vm& vm, std::string_view expression, const int64_t* first_hole);
// ${@#a} and its kin trim all the arguments together, and not each.
Value trim_as_one_text(Vm& vm, const Value& list, FunctionRef<Value(const Value&)> trim);
// Where the running command's trace goes: its own redirections do not apply.
Ref<Stream> dash_trace_stream(const Vm& vm);

}  // namespace fuelsh
