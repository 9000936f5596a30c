// What a language model is told: of a sandbox, before it writes a script, and of the script's outcome.
#include <set>

#include "host/agents/file_view.h"
#include "host/api/embedding.h"
#include "runtime/base/unicode.h"
#include "runtime/base/version.h"
#include "wasi/run.h"

namespace fuelsh {
namespace {

std::string as_valid_utf8(std::string_view bytes) {
  std::string text;
  for (Character next{}; !bytes.empty(); bytes.remove_prefix(next.length)) {
    next = decode_utf8(bytes);
    text += next.valid() ? bytes.substr(0, next.length) : "\uFFFD";
  }
  return text;
}

std::string size_in_words(uint64_t bytes) {
  if (bytes >= 1 << 20 && bytes % (1 << 20) == 0) return std::to_string(bytes >> 20) + " MiB";
  if (bytes >= 1 << 10 && bytes % (1 << 10) == 0) return std::to_string(bytes >> 10) + " KiB";
  return std::to_string(bytes) + " bytes";
}

bool lacks_its_pack(const SandboxCore& core, std::string_view name) {
  const std::string_view pack = wasi::installed_pack_of(name);
  return !pack.empty() && !(core.added && core.added->has_command(name)) &&
         wasi::Pack::load_installed(pack).pack == nullptr;
}

// Those whose files are still there to be found through the usual PATH.
std::string runnable_programs(const SandboxCore& core) {
  std::set<std::string> names;
  for (const std::string_view path : {"/usr/local/bin", "/usr/bin", "/usr/sbin"}) {
    const std::optional<FileView> folder = FileView::folder_at(core.guest->kernel.tree, path);
    if (!folder) continue;
    for (const auto& [name, file] : folder->entries()) {
      const bool is_ours = file.loaded() != nullptr && file.loaded()->data.view().starts_with(kUtilityMark);
      if (lacks_its_pack(core, name)) continue;
      if (is_ours || core.guest->kernel.registry.find_utility(name) != nullptr) names.emplace(name);
    }
  }
  std::string list;
  for (const std::string& name : names) list.append(list.empty() ? "" : " ").append(name);
  return list;
}

void describe_files(std::string& text, const SandboxCore& core) {
  constexpr std::string_view kAccess[] = {"are read-only", "are a private copy", "are the user's own, and are changed"};
  if (core.options.as_linux) text.append("You are logged in as ").append(core.guest->kernel.identity.user).append(". ");
  text.append("The working directory is ").append(core.guest->shell.state.directory.view()).append(".");
  for (const auto& [folder, path] : core.options.mounts) {
    const auto mode = static_cast<size_t>(Internals::mount(folder).mode);
    text.append(" The files in ").append(path).append(" ").append(kAccess[mode]).append(".");
  }
  if (!core.guest->kernel.tree.follow_symlinks) text += " Symbolic links are not followed.";
}

void describe_surroundings(std::string& text, const SandboxOptions& options) {
  if (options.allow_net.empty()) text += "There is no network.";
  for (const std::string& url : options.allow_net)
    text.append(&url == options.allow_net.data() ? "HTTP can reach only " : ", ").append(url);
  if (!options.allow_net.empty()) text += " and what is under that.";
  text += " Standard input is empty and there is no terminal.";
  if (!options.real_clock) text += " The clock is simulated: sleep returns at once, and only commands move time on.";
}

void describe_limits(std::string& text, const SandboxOptions& options) {
  const Limits& limits = options.limits;
  text += "A call is stopped if it computes for too long";
  if (limits.timeout_ns != kNoLimit)
    text += formatted(", takes over {} seconds", static_cast<double>(limits.timeout_ns) / kSecond);
  if (limits.output != kNoLimit && !options.truncate_output) text += ", prints over " + size_in_words(limits.output);
  if (limits.memory != kNoLimit) text += ", or needs over " + size_in_words(limits.memory) + " of memory and files";
  text += '.';
  if (limits.output != kNoLimit && options.truncate_output)
    text += " Of output over " + size_in_words(limits.output) + ", only the start and the end are shown.";
}

}  // namespace

std::string Sandbox::describe() const {
  const SandboxCore& core = Internals::core(*this);
  core.require_idle();
  const Unmetered unmetered;
  std::string text = "Runs a bash 5.2 command or script in a sandbox, and gives its output and exit status. ";
  text += core.options.session
              ? "The working directory, variables, functions, files and background jobs last from call to call."
              : "The working directory, variables, functions and files last from call to call; background jobs do not.";
  text += "\nBesides bash's builtins and shell scripts, only these programs exist, and none can be installed: ";
  text += runnable_programs(core);
  text += "\nThey take the usual GNU options, which --help lists. The result says so if something was not supported.\n";
  describe_files(text, core);
  describe_surroundings(text += ' ', core.options);
  describe_limits(text += '\n', core.options);
  return as_valid_utf8(text);
}

std::string to_text(const Outcome& outcome) {
  std::string text = outcome.out;
  const auto note = [&](const std::string& line) {
    text.append(text.empty() || text.ends_with('\n') ? "[" : "\n[").append(line).append("]\n");
  };
  if (!outcome.err.empty()) note("stderr");
  text += outcome.err;
  if (text.empty() && outcome.dropped == 0) note("no output");
  if (outcome.dropped > 0) note("the output was too long: " + std::to_string(outcome.dropped) + " bytes are left out");
  for (const Gap& gap : outcome.unsupported) note("unsupported in this sandbox: " + gap.command + ": " + gap.what);
  if (outcome.trap)
    note("stopped by the sandbox (" + outcome.trap->kind + "); its files and variables are as the command left them");
  if (outcome.orphans > 0) note("background jobs were ended");
  if (outcome.exited) note("the shell has exited; its files remain");
  if (outcome.status != 0) note("exit status " + std::to_string(outcome.status));
  return as_valid_utf8(text);
}

}  // namespace fuelsh
