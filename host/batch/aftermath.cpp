#include "host/batch/aftermath.h"

#include "runtime/process/image.h"

namespace fuelsh {
namespace {

// About a second's work, and many times what the usual limits let a script leave.
constexpr int64_t kFuelToLook = 300'000'000;
constexpr size_t kMemoryToLook = 512 << 20;

class Budget final : public Supervisor {
 public:
  Budget() {
    meter.begin_run(this, kMemoryToLook);
    meter.set_checkpoint(kFuelToLook);
  }
  void checkpoint() override { meter.trap(TrapKind::Fuel); }
  void trapping(TrapKind /*kind*/) override {}

  Meter meter;
};

String absolute(std::string_view path, std::string_view base) {
  return normalize_path(path.starts_with('/') ? String(path) : join_path(base, path));
}

}  // namespace

std::optional<Trap> Aftermath::examine(Sandbox& sandbox, std::string_view cwd, FunctionRef<void(Aftermath&)> look) {
  Budget budget;
  const MeterScope scope(budget.meter);
  try {
    Aftermath files(sandbox, cwd);
    look(files);
    return std::nullopt;
  } catch (const Trapped&) {
    return Trap{.kind = budget.meter.trap_kind() == TrapKind::Fuel ? "fuel" : "memory",
                .message = "fuelsh: the job's files are too many or too large to look through"};
  }
}

Aftermath::Aftermath(Sandbox& sandbox, std::string_view cwd)
    : tree_(Internals::core(sandbox).guest->kernel.tree), cwd_(absolute(cwd, kHomeDirectory)) {}

InodeNumber Aftermath::find(std::string_view path) {
  const String whole = absolute(path, cwd_);
  InodeNumber number = Tree::kRoot;
  for (size_t start = 1; start < whole.size() && number != 0;) {
    const size_t end = std::min(whole.find('/', start), whole.size());
    if (!tree_[number].stat.is_directory()) return 0;
    const Map<String, InodeNumber>& names = entries(number);
    const auto entry = names.find(std::string_view(whole).substr(start, end - start));
    number = entry != names.end() ? entry->second : 0;
    start = end + 1;
  }
  return number;
}

const Inode& Aftermath::loaded(InodeNumber number) {
  const Errno error = tree_.load(number);
  require(error, "read the mounted", tree_[number].host_path);
  charge(price::kPathStep);
  return tree_[number];
}

}  // namespace fuelsh
