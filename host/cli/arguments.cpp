#include "host/cli/arguments.h"

#include <sys/random.h>

#include <algorithm>
#include <utility>

#include "host/cli/limits.h"
#include "runtime/state/options.h"

namespace fuelsh::cli {
namespace {

class Parser {
 public:
  explicit Parser(std::span<char*> words) : rest_(words) {}

  CommandLine parse() {
    const std::string_view first = rest_.empty() ? "" : rest_[0];
    command_.action = first == "batch"      ? Action::Batch
                      : first == "disasm"   ? Action::Disassemble
                      : first == "builtins" ? Action::Builtins
                                            : Action::Script;
    const bool script = command_.action == Action::Script;
    if (!script) take();
    if (script) command_.sandbox.limits.output = kNoLimit;
    else command_.sandbox.limits.timeout_ns = uint64_t{30} * 1'000'000'000;
    deterministic_ = !script;

    while (!rest_.empty()) {
      const std::string_view word = take();
      if (word == "--") break;
      if (word.starts_with("--")) {
        long_option(word);
      } else if (word.size() > 1 && (word[0] == '-' || (word[0] == '+' && script))) {
        short_options(word);
      } else {
        if (word != "-" || !script) command_.operands.emplace_back(word);
        if (script) break;
      }
    }
    command_.operands.insert(command_.operands.end(), rest_.begin(), rest_.end());
    command_.sandbox.real_clock = !deterministic_ && !command_.sandbox.epoch_ns;
    if (!deterministic_ && !seeded_ && getrandom(&command_.sandbox.seed, sizeof(uint64_t), 0) < 0)
      throw Error("no source of randomness; give --seed");
    return std::move(command_);
  }

 private:
  std::string_view take() {
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  std::string value() {
    if (attached_) return std::string(*std::exchange(attached_, std::nullopt));
    if (rest_.empty()) throw Error("needs a value");
    return std::string(take());
  }

  std::pair<std::string, std::string> pair(char separator, std::string_view shape) {
    const std::string text = value();
    const size_t at = separator == ':' ? text.rfind(separator) : text.find(separator);
    if (at == std::string::npos || at == 0) throw Error("'" + text + "' is not " + std::string(shape));
    return {text.substr(0, at), text.substr(at + 1)};
  }

  void mount(HostFolder::Access access) {
    if (access == HostFolder::Access::ReadWrite && command_.action == Action::Batch)
      throw Error("jobs in a batch must not see each other's writes; use --overlay");
    const auto [host, path] = pair(':', "HOST:PATH");
    command_.sandbox.mounts.push_back({HostFolder(host, access), path});
  }

  void long_option(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    if (name.size() < word.size()) attached_ = word.substr(name.size() + 1);
    try {
      apply(name);
      if (attached_) throw Error("takes no value");
    } catch (const Error& error) {
      throw Error(std::string(name) + ": " + error.what());
    }
  }

  void apply(std::string_view name) {
    SandboxOptions& sandbox = command_.sandbox;
    const bool script = command_.action == Action::Script;
    if (const auto* limit = std::ranges::find(kLimits, name, &LimitInfo::flag); limit != std::end(kLimits)) {
      sandbox.limits.*limit->member = parse_limit(value(), limit->unit);
    } else if (name == "--help") command_.action = Action::Help;
    else if (name == "--version") command_.action = Action::Version;
    else if (name == "--mount-ro") mount(HostFolder::Access::ReadOnly);
    else if (name == "--mount-rw") mount(HostFolder::Access::ReadWrite);
    else if (name == "--overlay") mount(HostFolder::Access::Overlay);
    else if (name == "--follow-symlinks") sandbox.follow_symlinks = true;
    else if (name == "--env") sandbox.env.push_back(pair('=', "NAME=VALUE"));
    else if (name == "--cwd") sandbox.cwd = value();
    else if (name == "--deterministic") deterministic_ = true;
    else if (name == "--epoch") sandbox.epoch_ns = parse_epoch(value());
    else if (name == "--seed") sandbox.seed = parse_seed(value()), seeded_ = true;
    else if (name == "--stats" && script) command_.stats = true;
    else if (name == "--report" && script) command_.report_path = value();
    else if (name == "--no-stdin" && script) command_.no_stdin = true;
    else if (name == "--posix" && script) command_.run.shell_options.emplace_back("posix", true);
    else if (name == "--login" && script) command_.run.login = true;
    else if (name == "--json" && command_.action == Action::Builtins) command_.json = true;
    else throw Error("unknown option");
  }

  void short_options(std::string_view word) {
    for (size_t at = 1; at < word.size(); ++at) {
      try {
        if (command_.action == Action::Batch) return batch_option(word[at], word.substr(at + 1));
        shell_option(word[at], word[0] == '-');
      } catch (const Error& error) {
        throw Error(std::string{word[0], word[at]} + ": " + error.what());
      }
    }
  }

  void batch_option(char letter, std::string_view attached) {
    constexpr uint64_t kMostThreads = 1024;
    if (letter != 'j' && letter != 'o') throw Error("unknown option");
    const std::string text = attached.empty() ? value() : std::string(attached);
    if (letter == 'o') {
      command_.output_path = text;
      return;
    }
    const uint64_t threads = parse_limit(text, LimitInfo::Unit::Count);
    if (threads == 0 || threads > kMostThreads) throw Error("the number of threads must be from 1 to 1024");
    command_.threads = static_cast<unsigned>(threads);
  }

  void shell_option(char letter, bool on) {
    RunOptions& run = command_.run;
    if (letter == 'c') command_.inline_script = true;
    else if (letter == 's') run.from_stdin = true;
    else if (letter == 'i') run.interactive = true;
    else if (letter == 'l') run.login = true;
    else if (letter == 'o' || letter == 'O') run.shell_options.emplace_back(value(), on);
    else if (const auto which = option_lettered(letter))
      run.shell_options.emplace_back(kShellOptions[static_cast<size_t>(*which)].name, on);
    else throw Error("unknown option");
  }

  std::span<char*> rest_;
  CommandLine command_;
  std::optional<std::string_view> attached_;
  bool deterministic_ = false;
  bool seeded_ = false;
};

}  // namespace

CommandLine parse_command_line(std::span<char*> words) { return Parser(words).parse(); }

std::string help_text() {
  std::string text = R"(Usage: fuelsh [OPTION...] [-c SCRIPT [NAME] | FILE] [ARG...]   run one script, as bash would
       fuelsh [OPTION...]                                      at a terminal, a prompt
       fuelsh batch [OPTION...] [JOBS.jsonl | -]               run many, each in a fresh sandbox
       fuelsh disasm (-c SCRIPT | FILE)                        show a script's bytecode
       fuelsh builtins [--json]                                list the commands

Limits (numbers take k, M, G or 'unlimited'; in batch they are defaults and ceilings):
)";
  for (const LimitInfo& limit : kLimits) {
    constexpr std::string_view kUnits[] = {" N", " SIZE", " SECONDS"};
    std::string flag = std::string(limit.flag).append(kUnits[static_cast<size_t>(limit.unit)]);
    flag.resize(24, ' ');
    text.append("  ").append(flag).append(limit.help).append("\n");
  }
  return text + R"(
The sandbox:
  --mount-ro HOST:PATH    show a host folder, read-only
  --overlay HOST:PATH     the same, with writes going to a private copy
  --mount-rw HOST:PATH    the same, with writes going to the host (not in batch)
  --follow-symlinks       resolve links, inside the sandbox's own tree
  --env NAME=VALUE        set a variable; the host's are never inherited
  --cwd PATH              start there (/home/user)
  --deterministic         use the virtual clock and seed 0, as batch does
  --epoch TIME            start the virtual clock there (2026-01-01T00:00:00Z)
  --seed N                seed the randomness

One script (also bash's -c -s -i -l -n -e -u -x -f, -o NAME and -O NAME):
  --stats                 show fuel and peak memory on stderr
  --report FILE           write the result, less its output, as JSON
  --no-stdin              give the script an empty stdin

Batch:
  -j N                    threads (all cores)
  -o FILE                 write the results there
)";
}

}  // namespace fuelsh::cli
