#include "builtins/math/bc/compiler.h"
#include "builtins/math/bc/vm.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct BcOptions {
  bool library = false;
};

constexpr Option<BcOptions> kBcOptions[] = {
    {'l', "mathlib", &BcOptions::library, "define s, c, a, l, e and j, and start with a scale of 20"},
    {'q', "quiet", kNoEffect},
    {'i', "interactive", kLacking},
    {'s', "standard", kLacking},
    {'w', "warn", kLacking},
};

int64_t line_length(const Process& process) {
  constexpr int64_t kUsual = 70;
  const std::optional<String> text = process.getenv("BC_LINE_LENGTH");
  const int64_t length = text ? parse_integer(*text).value_or(0) : kUsual;
  return length == 0 || length >= 3 ? length : kUsual;
}

Status calculate(Process& process, const BcOptions& options, Operands paths) {
  bc::Program program;
  for (const bc::LibraryFunction& native : bc::math_library().first(options.library ? bc::math_library().size() : 0)) {
    bc::Function function;
    function.name = program.intern(native.name);
    function.arity = native.arity;
    function.native = &native;
    program.define(std::move(function));
  }
  bc::Vm vm(process, program, options.library ? 20 : 0, line_length(process));
  const auto run = [&](bc::Function& line) { return vm.run(line); };
  for (const std::string_view path : paths) {
    Result<Reader> input = process.open_reader(path);
    if (!input) {
      process.write_error(formatted("File {} is unavailable.\n", path));
      return 1;
    }
    if (!bc::compile(process, *input, path, program, run)) return process.status();
  }
  bc::compile(process, process.in(), "(standard_in)", program, run);
  return process.status();
}

// The words of BC_ENV_ARGS come before the arguments.
Status run_bc(const Utility& self, Process& process, Operands arguments) {
  const String preset = process.getenv("BC_ENV_ARGS").value_or("");
  Vector<std::string_view> words;
  for (std::string_view rest = trim_space(preset); !rest.empty(); rest = trim_space(rest.substr(words.back().size())))
    words.push_back(rest.substr(0, rest.find(' ')));
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_with_options<calculate>(kBcOptions, self, process, words);
}

}  // namespace

extern constexpr Utility kBc = {"bc",
                                "[FILE]...",
                                "calculate with numbers of any size",
                                run_bc,
                                option_table<kBcOptions>(),
                                {.compatible = "GNU bc 1.07.1"}};

}  // namespace fuelsh
