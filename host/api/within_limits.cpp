#include "host/api/within_limits.h"

#include <algorithm>

#include "host/api/sandbox_core.h"
#include "runtime/base/recursion.h"

namespace fuelsh {
namespace {

class FuelLimit final : public Supervisor {
 public:
  void checkpoint() override { trap(TrapKind::Fuel); }
  void trapping(TrapKind /*kind*/) override {}
};

}  // namespace

TrapKind on_own_meter(uint64_t fuel, uint64_t memory, FunctionRef<void()> work) {
  Meter meter;
  FuelLimit supervisor;
  meter.begin_run(&supervisor, static_cast<size_t>(std::min<uint64_t>(bounded(memory), SIZE_MAX)));
  meter.set_checkpoint(bounded(fuel));
  try {
    const MeterScope scope(meter);
    work();
  } catch (const Trapped&) {
    if (meter.trap_kind() == TrapKind::Host) throw std::bad_alloc();
  }
  return meter.trap_kind();
}

void within_limits(std::string_view script, const Limits& limits, FunctionRef<void(std::string_view)> work) {
  if (script.size() > limits.script) {
    throw Error("the script has " + std::to_string(script.size()) + " bytes (limit " + std::to_string(limits.script) +
                "; raise it with --max-script)");
  }
  const TrapKind trapped = on_own_meter(limits.fuel, limits.memory, [&] {
    String cleaned;
    std::ranges::remove_copy(script, std::back_inserter(cleaned), '\0');
    with_stack_room([&] { work(cleaned); });
  });
  if (trapped == TrapKind::None) return;
  const bool fuel = trapped == TrapKind::Fuel;
  const std::string what = fuel ? "fuel" : "memory";
  throw Error("reading the script takes too much " + what + " (limit " +
              std::to_string(fuel ? limits.fuel : limits.memory) + "; raise it with --" + what + ")");
}

}  // namespace fuelsh
