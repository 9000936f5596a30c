// A snapshot's header and checksum, and the parts that are neither files nor shell.
#include <algorithm>

#include "compiler/compile.h"
#include "host/api/embedding.h"
#include "host/api/packs.h"
#include "host/api/snapshot/records.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace snapshot {
namespace {

constexpr std::string_view kMagic =
    "\x89"
    "fuelsh\n";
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
  if (const uint64_t version = word_at(data, kMagic.size()); version == 0 || version > kFormatVersion) {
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

void write_setup(Encoder& out, const SandboxCore& core) {
  out.number(core.options.env.size());
  for (const auto& [name, value] : core.options.env) {
    out.text(name);
    out.text(value);
  }
  out.text(core.options.cwd);
  out.number(core.added ? core.added->commands.size() : 0);
  if (!core.added) return;
  for (const auto& [name, entry] : core.added->commands) out.text(name);
}

HostSetup read_setup(Decoder& in) {
  HostSetup setup;
  MemoryHold copies;
  const auto text = [&] {
    const std::string_view taken = in.text();
    copies.add(taken.size() + sizeof(Embedding::Entry));
    return std::string(taken);
  };
  for (size_t left = in.count(); left > 0; --left) {
    std::string name = text();
    Decoder::expect(!name.empty() && !contains(name, '='), "an environment variable has a bad name");
    const auto& [key, value] = setup.env.emplace_back(std::move(name), text());
    // A new shell compiles an exported function under no limit, so it is tried here under one.
    if (key.starts_with("BASH_FUNC_") && value.starts_with("() "))
      compile(formatted("{} {}", key, value), Grammar::Script, {.extglob = true}, in.fuel_left());
  }
  setup.cwd = text();
  for (size_t left = in.count(); left > 0; --left) setup.commands.push_back(text());
  return setup;
}

void write_users(Encoder& out, const SandboxCore& core) {
  const Files& files = core.guest->process.files;
  const Tree& tree = core.guest->kernel.tree;
  out.number(core.options.as_linux);
  out.number(core.options.sh ? static_cast<uint64_t>(*core.options.sh) + 1 : 0);
  out.text(core.options.user);
  for (const uint32_t id : {tree.given_owner, tree.given_group, files.who.user, files.who.group}) out.number(id);
  const std::span<const uint32_t> others =
      files.who.other_groups ? files.who.other_groups->sorted : std::span<const uint32_t>();
  out.number(others.size());
  for (const uint32_t id : others) out.number(id);
}

void read_users(Decoder& in, SavedState& saved, HostSetup& setup) {
  setup.as_linux = in.flag();
  if (const uint64_t sh = in.number(static_cast<uint64_t>(Sh::Dash) + 1); sh != 0) setup.sh = static_cast<Sh>(sh - 1);
  const std::string_view name = in.text();
  Decoder::expect(is_account_name(name), "the user has a bad name");
  setup.user = name;
  saved.tree.given_owner = in.small(UINT32_MAX);
  saved.tree.given_group = in.small(UINT32_MAX);
  const uint32_t user = in.small(UINT32_MAX);
  Vector<uint32_t> groups{in.small(UINT32_MAX)};
  for (size_t left = in.count(); left > 0; --left) groups.push_back(in.small(UINT32_MAX));
  saved.who = make_credentials(user, groups);
}

void write_machine(Encoder& out, const Process& process) {
  out.signed_number(process.scheduler().timeline.boot);
  const ResourceLimits::Table* limits = process.limits.table.get();
  out.number(limits != nullptr ? limits->size() : 0);
  if (limits == nullptr) return;
  for (const auto& [letter, limit] : *limits) {
    out.signed_number(letter);
    out.signed_number(limit.soft);
    out.signed_number(limit.hard);
  }
}

void read_machine(Decoder& in, SavedState& saved) {
  saved.timeline.boot = in.signed_number();
  for (size_t left = in.count(); left > 0; --left) {
    const auto letter = static_cast<char>(in.signed_number('A', 'z'));
    const int64_t soft = in.signed_number(0, ResourceLimit::kNone);
    saved.resource_limits.set(letter, {soft, in.signed_number(soft, ResourceLimit::kNone)});
  }
}

// What `restore` was given comes first.
void adopt(SandboxCore& core, HostSetup setup) {
  if (core.options.env.empty()) core.options.env = std::move(setup.env);
  if (core.options.cwd.empty()) core.options.cwd = std::move(setup.cwd);
  core.options.user = std::move(setup.user);
  core.options.as_linux |= setup.as_linux;
  if (!core.options.sh) core.options.sh = setup.sh;
  core.options.image.reset();  // its files are in the snapshot
  for (std::string& name : setup.commands) core.embedding().commands.try_emplace(std::move(name));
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

bool is_account_name(std::string_view name) {
  const auto allowed = [](char c) { return is_name_char(c) || c == '-' || c == '.'; };
  return !name.empty() && name.size() <= 255 && std::ranges::all_of(name, allowed);
}

void write(const SandboxCore& core, std::string& out, bool with_files) {
  const Unmetered unmetered;
  const Kernel& kernel = core.guest->kernel;
  const Process& process = core.guest->process;
  Encoder encoder;
  encoder.number(core.options.mounts.size());
  for (const SandboxOptions::MountPoint& point : core.options.mounts)
    encoder.text(point.path), encoder.number(static_cast<uint64_t>(Internals::mount(point.folder).mode));
  if (with_files) TreeRecord::write(encoder, kernel.tree, core.options.mounts);
  write_shell(encoder, core.guest->shell);
  encoder.signed_number(kernel.scheduler.timeline.idle_time);
  encoder.signed_number(kernel.scheduler.timeline.earlier_fuel);
  encoder.number(kernel.random.state());
  encoder.signed_number(kernel.last_pid);
  encoder.text(kernel.identity.user);
  encoder.text(kernel.identity.host);
  encoder.number(process.files.cwd.inode);
  encoder.number(process.files.cwd.serial);
  encoder.number(process.files.umask);
  encoder.number(process.signals.ignored);
  encoder.number(process.signals.caught);
  encoder.number(core.guest->shell.state.random.seeded);
  const History none;
  const History& history = kernel.history.get() != nullptr ? *kernel.history.get() : none;
  encoder.number(history.lines.size());
  for (const Value& line : history.lines) encoder.value(line);
  encoder.number(std::min(history.saved, history.lines.size()));
  write_setup(encoder, core);
  write_users(encoder, core);
  write_machine(encoder, process);
  encoder.append_to(out);
}

Contents read(std::string_view payload, uint64_t version, const MountPoints& mounts, int64_t fuel, const Tree* files) {
  Decoder in(payload, fuel);
  check_mounts(in, mounts);
  const ShellImage& image = Images::get().shell;
  SavedState saved{
      .tree = files != nullptr ? *files : Tree(), .names = Names(&image.names), .shell = ShellState(image.bare)};
  const InodeNumber last_inode = files != nullptr ? UINT32_MAX : TreeRecord::read(in, saved.tree, mounts);
  read_shell(in, saved.shell, saved.names);
  saved.timeline = {in.signed_number(), in.signed_number(0, kMostTimedFuel)};
  saved.random = in.number();
  saved.last_pid = static_cast<int>(in.signed_number(0, INT32_MAX));
  saved.identity = {String(in.text()), String(in.text())};
  Decoder::expect(is_account_name(saved.identity.user) && is_account_name(saved.identity.host),
                  "the user or the host has a bad name");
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
  HostSetup setup = version >= 2 ? read_setup(in) : HostSetup();
  if (version >= 3) {
    read_users(in, saved, setup);
    read_machine(in, saved);
  } else {
    setup.user = saved.identity.user;
  }
  in.expect_end();
  return {std::move(saved), std::move(setup)};
}

void seal(std::string& data) {
  const size_t end = data.size() - kWord;
  data.replace(kHeaderBytes - kWord, kWord, word(end - kHeaderBytes));
  data.replace(end, kWord, word(hash_bytes(std::string_view(data).substr(0, end))));
}

}  // namespace snapshot

std::string Sandbox::snapshot() {
  using namespace snapshot;
  const SandboxCore& core = Internals::core(*this);
  core.require_idle();
  core.require_copyable("take a snapshot of");
  std::string data = std::string(kMagic) + word(kFormatVersion) + word(0);
  write(core, data);
  seal(data += word(0));
  return data;
}

Sandbox Sandbox::restore(std::string_view snapshot, const SandboxOptions& options) {
  using namespace snapshot;
  const uint64_t memory = 2 * static_cast<uint64_t>(bounded(options.limits.memory)) + kSlackBytes;
  const std::string_view payload = checked_payload(snapshot, memory);
  // Enough for any true snapshot, and too little for one whose keys were chosen to collide.
  const int64_t fuel = 100'000'000 + 1000 * static_cast<int64_t>(payload.size());
  const auto core = std::make_shared<SandboxCore>(options);
  const MeterScope scope(core->meter);
  try {
    const ReadBudget budget(core->meter, fuel, memory);
    Contents contents = read(payload, word_at(snapshot, kMagic.size()), options.mounts, fuel);
    adopt(*core, std::move(contents.setup));
    core->resume(contents.state);
  } catch (const Trapped&) {
    Decoder::expect(core->meter.trap_kind() == TrapKind::Memory, "it takes too much work to read");
    throw Error("the snapshot holds more than the memory limit allows");
  }
  Sandbox restored(core);
  add_packs(restored, options);
  return restored;
}

}  // namespace fuelsh
