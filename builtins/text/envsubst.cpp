#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct EnvsubstOptions {
  bool list = false;
};

constexpr Option<EnvsubstOptions> kEnvsubstOptions[] = {
    {'v', "variables", &EnvsubstOptions::list, "only print the names that NAMES holds"},
};

// Calls `variable` with each $NAME or ${NAME}, as its name and as written, and `literal` with the text between.
template <class Literal, class Variable>
void scan(std::string_view text, Literal literal, Variable variable) {
  charge_bytes(text.size(), price::kByteLoop);
  for (size_t dollar = text.find('$'); dollar != kNowhere; dollar = text.find('$')) {
    charge(price::kItem);
    literal(text.substr(0, dollar));
    text.remove_prefix(dollar);
    const bool braced = text.starts_with("${");
    const size_t start = braced ? 2 : 1;
    const std::string_view name = text.substr(start, name_length(text.substr(start)));
    const bool closed = braced && !name.empty() && text.substr(start + name.size()).starts_with('}');
    const std::string_view written = text.substr(0, start + name.size() + (closed ? 1 : 0));
    if (!name.empty() && braced == closed) variable(name, written);
    else literal(written);
    text.remove_prefix(written.size());
  }
  literal(text);
}

Status run_envsubst(Process& process, const EnvsubstOptions& options, Operands operands) {
  if (operands.size() > 1) return process.fail("too many arguments");
  if (operands.empty() && options.list) return process.fail("missing arguments");
  Writer& out = process.out();
  StringMap<bool> allowed;
  const auto allow = [&](std::string_view name, std::string_view /*written*/) {
    allowed[name] = true;
    if (options.list) out.line(name);
  };
  if (!operands.empty()) scan(operands[0], [](std::string_view /*text*/) {}, allow);
  if (options.list) return 0;
  const auto substitute = [&](std::string_view name, std::string_view written) {
    charge(2 * price::kAllocation);
    if (operands.empty() || allowed.find(name) != nullptr) out.write(process.getenv(name).value_or(""));
    else out.write(written);
  };
  while (!failed(out.error()) && !process.in().at_end()) {
    scan(process.in().lines(), [&](std::string_view text) { out.write(text); }, substitute);
  }
  check_input(process, process.in(), "standard input");
  return process.status();
}

}  // namespace

extern constexpr Utility kEnvsubst = utility<run_envsubst, kEnvsubstOptions>(
    "envsubst", "[NAMES]", "put exported values in place of $NAME and ${NAME} in stdin",
    {.compatible = "GNU gettext-runtime 0.21"});

}  // namespace fuelsh
