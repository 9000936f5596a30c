#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

// The same on every host, so that results are too (L-SYS-001).
constexpr std::string_view kMachine = "x86_64";
constexpr std::string_view kUnknown = "unknown";

struct UnameOptions {
  bool all = false;
  unsigned fields = 0;
};

template <int Index>
bool choose(UnameOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.fields |= 1U << Index;
  return true;
}

constexpr Option<UnameOptions> kUnameOptions[] = {
    {'a', "all", &UnameOptions::all, "everything that is known"},
    {'s', "kernel-name", choose<0>, "the kernel's name"},
    {'n', "nodename", choose<1>, "the host's name"},
    {'r', "kernel-release", choose<2>, "the kernel's release"},
    {'v', "kernel-version", choose<3>, "the kernel's version"},
    {'m', "machine", choose<4>, "the architecture"},
    {'p', "processor", choose<5>, "the processor"},
    {'i', "hardware-platform", choose<6>, "the platform"},
    {'o', "operating-system", choose<7>, "the operating system"},
};

Status run_uname(Process& process, const UnameOptions& options, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  const std::string_view fields[] = {
      "Linux",    process.kernel().identity.host, kKernelRelease, kKernelVersion, kMachine, kUnknown, kUnknown,
      "GNU/Linux"};
  const unsigned chosen = options.fields != 0 ? options.fields : 1;
  std::string_view separator;
  for (size_t index = 0; index < std::size(fields); ++index) {
    if (options.all ? fields[index] != kUnknown : (chosen >> index & 1) != 0)
      process.out().print("{}{}", std::exchange(separator, " "), fields[index]);
  }
  process.out().put('\n');
  return 0;
}

Status run_arch(Process& process, Operands operands) { return run_uname(process, {.fields = 1U << 4}, operands); }

}  // namespace

extern constexpr Utility kUname =
    utility<run_uname, kUnameOptions>("uname", "", "describe the system that the sandbox stands for");
extern constexpr Utility kArch = utility<run_arch>("arch", "", "the same as uname -m");

}  // namespace fuelsh
