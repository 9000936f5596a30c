#include <algorithm>

#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct GetconfOptions {
  bool all = false;
};

constexpr Option<GetconfOptions> kGetconfOptions[] = {
    {'a', "", &GetconfOptions::all, "show every variable"},
    {'v', "", kNoEffect, "SPECIFICATION"},
};

struct SystemVariable {
  std::string_view name;
  std::string_view value;  // empty for those that count pages of memory
  bool of_path = false;
};

// Those of x86-64 Linux with one processor (L-SYS-001).
constexpr SystemVariable kSystemVariables[] = {
    {"FILESIZEBITS", "64", true},
    {"LINK_MAX", "65000", true},
    {"MAX_CANON", "255", true},
    {"MAX_INPUT", "255", true},
    {"NAME_MAX", "255", true},
    {"PATH_MAX", "4096", true},
    {"PIPE_BUF", "4096", true},
    {"ARG_MAX", "2097152"},
    {"BC_BASE_MAX", "99"},
    {"BC_DIM_MAX", "2048"},
    {"BC_SCALE_MAX", "99"},
    {"BC_STRING_MAX", "1000"},
    {"CHAR_BIT", "8"},
    {"CHAR_MAX", "127"},
    {"CHAR_MIN", "-128"},
    {"CLK_TCK", "100"},
    {"CS_PATH", "/bin:/usr/bin"},
    {"EXPR_NEST_MAX", "32"},
    {"GNU_LIBC_VERSION", "glibc 2.36"},
    {"GNU_LIBPTHREAD_VERSION", "NPTL 2.36"},
    {"HOST_NAME_MAX", "64"},
    {"INT_MAX", "2147483647"},
    {"INT_MIN", "-2147483648"},
    {"IOV_MAX", "1024"},
    {"LEVEL1_DCACHE_LINESIZE", "64"},
    {"LINE_MAX", "2048"},
    {"LOGIN_NAME_MAX", "256"},
    {"LONG_BIT", "64"},
    {"MB_LEN_MAX", "16"},
    {"NGROUPS_MAX", "65536"},
    {"NZERO", "20"},
    {"OPEN_MAX", "1024"},
    {"PAGESIZE", "4096"},
    {"PAGE_SIZE", "4096"},
    {"PATH", "/bin:/usr/bin"},
    {"POSIX2_VERSION", "200809"},
    {"RE_DUP_MAX", "32767"},
    {"SCHAR_MAX", "127"},
    {"SCHAR_MIN", "-128"},
    {"SHRT_MAX", "32767"},
    {"SHRT_MIN", "-32768"},
    {"SSIZE_MAX", "32767"},
    {"TTY_NAME_MAX", "32"},
    {"UCHAR_MAX", "255"},
    {"UINT_MAX", "4294967295"},
    {"ULONG_MAX", "18446744073709551615"},
    {"USHRT_MAX", "65535"},
    {"WORD_BIT", "32"},
    {"_AVPHYS_PAGES", ""},
    {"_NPROCESSORS_CONF", "1"},
    {"_NPROCESSORS_ONLN", "1"},
    {"_PHYS_PAGES", ""},
    {"_POSIX_VERSION", "200809"},
    {"_XOPEN_VERSION", "700"},
};

String value_of_system_variable(const SystemVariable& variable) {
  constexpr uint64_t kPage = 4096;
  if (!variable.value.empty()) return String(variable.value);
  const uint64_t held = variable.name == "_PHYS_PAGES" ? current_meter->memory_held() : 0;
  return formatted("{}", (held + current_meter->memory_room()) / kPage);
}

Status run_getconf(Process& process, const GetconfOptions& options, Operands operands) {
  charge(std::ssize(kSystemVariables) * (options.all ? price::kFileOperation : price::kStep));
  if (options.all) {
    for (const SystemVariable& variable : kSystemVariables)
      process.out().print("{:<35}{}\n", variable.name, value_of_system_variable(variable));
    return 0;
  }
  if (operands.empty()) return usage_error(process, "missing variable name");
  const auto* variable = std::ranges::find(kSystemVariables, operands[0], &SystemVariable::name);
  if (variable == std::end(kSystemVariables)) {
    process.kernel().note_unsupported("getconf", operands[0]);
    return process.fail("Unrecognized variable `{}'", operands[0]);
  }
  if (operands.size() != (variable->of_path ? 2 : 1))
    return usage_error(process, formatted("{} takes {} path", variable->name, variable->of_path ? "one" : "no"));
  if (const Errno error = variable->of_path ? process.files.stat(operands[1]).error() : Errno::Ok;
      failed(error) && variable->name != "PATH_MAX" && variable->name != "PIPE_BUF") {
    process.failure_status = 3;
    return process.fail("pathconf: {}: {}", operands[1], describe(error));
  }
  process.out().line(value_of_system_variable(*variable));
  return 0;
}

}  // namespace

extern constexpr Utility kGetconf =
    utility<run_getconf, kGetconfOptions>("getconf", "VARIABLE [PATH]", "show a limit or a setting of the system",
                                          {.compatible = "GNU libc 2.36", .usage_status = 2});

}  // namespace fuelsh
