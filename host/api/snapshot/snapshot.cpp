// A snapshot's header and checksum, and the parts that are neither files nor shell.
#include "host/api/snapshot/records.h"

namespace fuelsh {
namespace snapshot {
namespace {

constexpr std::string_view kMagic =
    "\x89"
    "fuelsh\n";
constexpr uint64_t kFormatVersion = 1;
constexpr size_t kWord = 8;
constexpr size_t kHeaderBytes = kMagic.size() + 2 * kWord;
// Restoring makes the standard files the sandbox's own, and briefly holds some things twice.
constexpr uint64_t kSlackBytes = 1 << 20;

std::string word(uint64_t value) { return {reinterpret_cast<const char*>(&value), kWord}; }

uint64_t word_at(std::string_view data, size_t offset) {
  uint64_t value = 0;
  data.copy(reinterpret_cast<char*>(&value), kWord, offset);
  return value;
}

std::string_view checked_payload(std::string_view data, uint64_t most) {
  if (!data.starts_with(kMagic)) throw Error("this is not a fuelsh snapshot");
  Decoder::expect(data.size() >= kHeaderBytes + kWord, "it ends too soon");
  if (const uint64_t version = word_at(data, kMagic.size()); version != kFormatVersion) {
    throw Error("the snapshot has format version " + std::to_string(version) + ", and this fuelsh reads up to " +
                std::to_string(kFormatVersion));
  }
  const size_t size = data.size() - kHeaderBytes - kWord;
  const uint64_t claimed = word_at(data, kMagic.size() + kWord);
  Decoder::expect(claimed <= size, "it ends too soon");
  Decoder::expect(claimed == size, "there is more after its end");
  if (size > most) throw Error("the snapshot has " + std::to_string(size) + " bytes, too many for the memory limit");
  const std::string_view summed = data.substr(0, kHeaderBytes + size);
  Decoder::expect(hash_bytes(summed) == word_at(data, summed.size()), "its checksum is wrong");
  return summed.substr(kHeaderBytes);
}

void check_mounts(Decoder& in, const MountPoints& mounts) {
  std::string wanted;
  const size_t count = in.count();
  bool same = count == mounts.size();
  for (size_t index = 0; index < count; ++index) {
    const std::string_view path = in.text();
    const MountMode mode = in.small(MountMode::Overlay);
    same = same && mounts[index].path == path && Internals::mount(mounts[index].folder).mode == mode;
    if (wanted.size() < 300)
      wanted.append(index > 0 ? ", " : "")
          .append(path.substr(0, 300))
          .append(mode == MountMode::Overlay ? " (overlay)" : " (read-only)");
  }
  if (!same) throw Error("the snapshot needs the mounts that it was made with: " + (count == 0 ? "none" : wanted));
}

// Holds the reading of a snapshot to the limits of a run.
class ReadBudget final : public Supervisor {
 public:
  ReadBudget(Meter& meter, int64_t fuel, uint64_t memory) : meter_(meter) {
    meter.begin_run(this, static_cast<size_t>(std::min<uint64_t>(memory, SIZE_MAX)));
    meter.set_checkpoint(fuel);
  }
  ~ReadBudget() { meter_.end_run(); }
  ReadBudget(const ReadBudget&) = delete;
  ReadBudget& operator=(const ReadBudget&) = delete;

 private:
  void checkpoint() override { meter_.trap(TrapKind::Fuel); }
  void trapping(TrapKind /*kind*/) override {}

  Meter& meter_;
};

}  // namespace

void write(const World& world, std::string& out) {
  const Unmetered unmetered;
  const Machine& machine = world.inside->machine;
  const Process& process = world.inside->process;
  Encoder encoder;
  encoder.number(world.options.mounts.size());
  for (const SandboxOptions::MountPoint& point : world.options.mounts)
    encoder.text(point.path), encoder.number(static_cast<uint64_t>(Internals::mount(point.folder).mode));
  TreeRecord::write(encoder, machine.tree, world.options.mounts);
  write_shell(encoder, world.inside->shell);
  encoder.signed_number(machine.scheduler.timeline.idle_time);
  encoder.signed_number(machine.scheduler.timeline.earlier_fuel);
  encoder.number(machine.random.state());
  encoder.signed_number(machine.last_pid);
  encoder.text(machine.identity.user);
  encoder.text(machine.identity.host);
  encoder.number(process.files.cwd.inode);
  encoder.number(process.files.cwd.serial);
  encoder.number(process.files.umask);
  encoder.number(process.signals.ignored);
  encoder.number(process.signals.caught);
  encoder.number(world.inside->shell.state.random.seeded);
  const History none;
  const History& history = machine.history.get() != nullptr ? *machine.history.get() : none;
  encoder.number(history.lines.size());
  for (const Value& line : history.lines) encoder.value(line);
  encoder.number(std::min(history.saved, history.lines.size()));
  encoder.append_to(out);
}

SavedState read(std::string_view payload, const MountPoints& mounts, int64_t fuel) {
  Decoder in(payload, fuel);
  check_mounts(in, mounts);
  const ShellImage& image = Images::get().shell;
  SavedState saved{.names = Names(&image.names), .shell = ShellState(image.bare)};
  const InodeNumber last_inode = TreeRecord::read(in, saved.tree, mounts);
  read_shell(in, saved.shell, saved.names);
  saved.timeline = {in.signed_number(), in.signed_number(0, kNever / kNanosecondsPerFuel / 2)};
  saved.random = in.number();
  saved.last_pid = static_cast<int>(in.signed_number(0, INT32_MAX));
  saved.identity = {String(in.text()), String(in.text())};
  saved.cwd = {in.small(last_inode), in.number()};
  Decoder::expect(
      !saved.tree.holds(saved.cwd.inode, saved.cwd.serial) || saved.tree[saved.cwd.inode].stat.is_directory(),
      "the working directory is not a folder");
  saved.umask = in.small(07777U);
  saved.ignored_signals = in.number();
  saved.caught_signals = in.number();
  saved.shell.random.seeded = in.flag();
  const size_t lines = in.count();
  for (size_t index = 0; index < lines; ++index) saved.history.edit().lines.push_back(in.scalar());
  if (const size_t written = in.small(lines); written > 0) saved.history.edit().saved = written;
  in.expect_end();
  return saved;
}

}  // namespace snapshot

std::string Sandbox::snapshot() {
  using namespace snapshot;
  const World& world = Internals::world(*this);
  world.require_idle();
  world.require_copyable("take a snapshot of");
  std::string data = std::string(kMagic) + word(kFormatVersion) + word(0);
  write(world, data);
  data.replace(kHeaderBytes - kWord, kWord, word(data.size() - kHeaderBytes));
  return data += word(hash_bytes(data));
}

Sandbox Sandbox::restore(std::string_view snapshot, const SandboxOptions& options) {
  using namespace snapshot;
  const uint64_t memory = 2 * static_cast<uint64_t>(bounded(options.limits.memory)) + kSlackBytes;
  const std::string_view payload = checked_payload(snapshot, memory);
  // Enough for any true snapshot, and too little for one whose keys were chosen to collide.
  const int64_t fuel = 100'000'000 + 1000 * static_cast<int64_t>(payload.size());
  const auto world = std::make_shared<World>(options);
  const MeterScope scope(world->meter);
  const ReadBudget budget(world->meter, fuel, memory);
  try {
    world->resume(read(payload, options.mounts, fuel));
  } catch (const Trapped&) {
    Decoder::expect(world->meter.trap_kind() == TrapKind::Memory, "it takes too much work to read");
    throw Error("the snapshot holds more than the memory limit allows");
  }
  return Sandbox(world);
}

}  // namespace fuelsh
