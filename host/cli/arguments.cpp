#include "host/cli/arguments.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "host/batch/host_files.h"
#include "host/batch/job.h"
#include "host/batch/limits.h"
#include "host/batch/text_input.h"
#include "runtime/state/options.h"

namespace fuelsh::cli {
namespace {

constexpr uint64_t kOutputForAModel = 32 << 10;
constexpr const char* kRunsNothing = "not an option of this subcommand, which runs no script";

Action action_named(std::string_view name) {
  constexpr std::pair<std::string_view, Action> kActions[] = {
      {"batch", Action::Batch},     {"analyze", Action::Analyze},   {"disasm", Action::Disassemble},
      {"profile", Action::Profile}, {"bench", Action::Bench},       {"serve", Action::Serve},
      {"mcp", Action::Mcp},         {"builtins", Action::Builtins}, {"debug", Action::Debug},
      {"verify", Action::Verify}};
  const auto* found = std::ranges::find(kActions, name, &std::pair<std::string_view, Action>::first);
  return found != std::end(kActions) ? found->second : Action::Script;
}

std::shared_ptr<HttpTransport> transport_trusting(const std::string& ca_file) {
  close(open_to_read(ca_file));  // so that a bad path fails here, and not at each request
  return libcurl_transport(ca_file);
}

std::string read_whole_file(const std::string& path) {
  const OwnedFile file(open_to_read(path));
  std::string bytes;
  while (read_more(file.fd, bytes, path)) {
    if (bytes.size() > kLongestJob) throw Error(path + " is larger than 256 MiB; give large files with --overlay");
  }
  return bytes;
}

class Parser {
 public:
  explicit Parser(std::span<char*> words) : rest_(words) {}

  CommandLine parse() {
    command_.action = action_named(rest_.empty() ? "" : rest_[0]);
    const bool script = command_.action == Action::Script;
    if (!script) take();
    if (script) command_.sandbox.limits.output = kNoLimit;
    else if (command_.action == Action::Batch || command_.action == Action::Verify)
      command_.sandbox.limits = kBatchLimits;
    if (serves()) command_.sandbox.limits = kBatchLimits;
    if (command_.action == Action::Mcp) {
      command_.sandbox.limits.output = kOutputForAModel;
      command_.sandbox.truncate_output = true;
    }
    deterministic_ = !script;

    while (!rest_.empty()) {
      const std::string_view word = take();
      if (word == "--") break;
      if (word.starts_with("--")) {
        long_option(word);
      } else if (word.size() > 1 && (word[0] == '-' || (word[0] == '+' && script))) {
        short_options(word);
        if (follows_script() && word != "-c" && command_.late_shell_option.empty()) command_.late_shell_option = word;
      } else {
        if (word != "-" || !script) command_.operands.emplace_back(word);
        if (script) break;
      }
    }
    command_.operands.insert(command_.operands.end(), rest_.begin(), rest_.end());
    command_.sandbox.real_clock = !deterministic_ && !command_.sandbox.epoch_ns;
    if (!deterministic_ && !seeded_ && getentropy(&command_.sandbox.seed, sizeof(uint64_t)) != 0)
      throw Error("no source of randomness; give --seed");
    return std::move(command_);
  }

 private:
  std::string_view take() {
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  // Unlike bash, `profile` takes options after the script too.
  bool follows_script() const { return command_.action == Action::Profile && !command_.operands.empty(); }
  std::string advice() const { return follows_script() ? " (to pass it to the script, put -- before it)" : ""; }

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
    command_.mounted.emplace_back(host, path);
  }

  // A path that holds an = can be written ./a=b.
  void add_image(bool has_no_jobs) {
    const std::string text = value();
    const size_t equals = text.find('=');
    const bool named = equals > 0 && equals < text.find('/');
    SandboxOptions& sandbox = command_.sandbox;
    if (sandbox.image && (!named || has_no_jobs))
      throw Error("only one can be the root; in a batch, give the others names");
    const Image image(named ? text.substr(equals + 1) : text);
    if (named) sandbox.images.add(text.substr(0, equals), image);
    if (!named || has_no_jobs) sandbox.image = image;
  }

  void long_option(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    if (name.size() < word.size()) attached_ = word.substr(name.size() + 1);
    try {
      apply(name);
      if (attached_) throw Error("takes no value");
    } catch (const Error& error) {
      throw Error(std::string(name) + ": " + error.what() + advice());
    }
  }

  void apply(std::string_view name) {
    SandboxOptions& sandbox = command_.sandbox;
    const bool script = command_.action == Action::Script;
    const bool runs_one = script || command_.action == Action::Profile;
    const auto* limit = std::ranges::find(kLimits, name, &LimitInfo::flag);
    if (limit != std::end(kLimits) && heeds(*limit)) sandbox.limits.*limit->member = parse_limit(value(), limit->unit);
    else if (name == "--help") command_.action = Action::Help;
    else if (name == "--version") command_.action = Action::Version;
    else if ((serves() && apply_to_server(name)) || apply_to_action(name)) return;
    else if (runs_nothing()) throw Error(kRunsNothing);
    else if (name == "--mount-ro") mount(HostFolder::Access::ReadOnly);
    else if (name == "--mount-rw") mount(HostFolder::Access::ReadWrite);
    else if (name == "--overlay") mount(HostFolder::Access::Overlay);
    else if (name == "--follow-symlinks") sandbox.follow_symlinks = true;
    else if (name == "--linux") sandbox.as_linux = true;
    else if (name == "--sh") sandbox.sh = parse_sh(value());
    else if (name == "--user") sandbox.user = value();
    else if (name == "--image") add_image(runs_one || command_.action == Action::Bench);
    else if (name == "--pack") sandbox.packs.push_back(value());
    else if (name == "--truncate-output") sandbox.truncate_output = true;
    else if (name == "--allow-net") sandbox.allow_net.push_back(value());
    else if (name == "--ca-file") sandbox.transport = transport_trusting(command_.ca_file = value());
    else if (name == "--env") sandbox.env.push_back(pair('=', "NAME=VALUE"));
    else if (name == "--cwd") sandbox.cwd = value();
    else if (name == "--deterministic") deterministic_ = true;
    else if (name == "--epoch") sandbox.epoch_ns = parse_epoch(value());
    else if (name == "--seed") sandbox.seed = parse_seed(value()), seeded_ = true;
    else if (name == "--stats" && script) command_.stats = true;
    else if (name == "--report" && script) command_.report_path = value();
    else if (name == "--no-stdin" && runs_one) command_.no_stdin = true;
    else if (name == "--posix" && runs_one) command_.run.shell_options.emplace_back("posix", true);
    else if (name == "--login" && script) command_.run.login = true;
    else throw Error("unknown option");
  }

  bool serves() const { return command_.action == Action::Serve || command_.action == Action::Mcp; }
  bool only_reads() const { return command_.action == Action::Analyze || command_.action == Action::Disassemble; }
  bool runs_nothing() const { return only_reads() || command_.action == Action::Builtins; }

  bool heeds(const LimitInfo& limit) const {
    const auto member = limit.member;
    if (!only_reads()) return !runs_nothing();
    return member == &Limits::fuel || member == &Limits::memory || member == &Limits::script ||
           member == &Limits::nesting;
  }

  bool apply_to_server(std::string_view name) {
    const bool many = command_.action == Action::Serve;
    if (name == "--isolate") command_.isolate = true;
    else if (name == "--real-clock") deterministic_ = false;
    else if (name == "--max-sessions" && many) command_.max_sessions = parse_limit(value(), LimitInfo::Unit::Count);
    else if (name == "--total-memory" && many) command_.total_memory = parse_limit(value(), LimitInfo::Unit::Size);
    else if (name == "--mount-rw" && many) throw Error("sessions must not see each other's writes; use --overlay");
    else if (name == "--json") throw Error("unknown option");
    else return false;
    return true;
  }

  // The options of one subcommand.
  bool apply_to_action(std::string_view name) {
    const Action action = command_.action;
    const bool batch = action == Action::Batch;
    const bool bench = action == Action::Bench;
    if (name == "--json" && action != Action::Script && action != Action::Disassemble && !batch) command_.json = true;
    else if (name == "--resume" && batch) command_.resume = true;
    else if (name == "--setup" && batch) command_.setup = read_text_file(value(), kLongestJob);
    else if (name == "--isolate" && batch) command_.isolate = true;
    else if (name == "--unordered" && batch) command_.unordered = true;
    else if (name == "--timing" && batch) command_.timing = true;
    else if (name == "--flamegraph" && action == Action::Profile) command_.flame_graph_path = value();
    else if (name == "--lcov" && (batch || action == Action::Profile)) command_.lcov_path = value();
    else if (name == "--arg" && bench) command_.run.args.push_back(value());
    else if (name == "--stdin" && bench) command_.run.input = read_whole_file(value());
    else if (name == "--save" && bench) command_.save_path = value();
    else if (name == "--baseline" && bench) command_.baseline_path = value();
    else if (name == "--max-regression" && bench) command_.max_regression = value();
    else if (name == "--runs" && bench) command_.runs = count(value(), 1'000'000, "runs");
    else return false;
    return true;
  }

  static unsigned count(const std::string& text, unsigned most, const std::string& what) {
    const uint64_t number = parse_limit(text, LimitInfo::Unit::Count);
    if (number == 0 || number > most)
      throw Error("the number of " + what + " must be from 1 to " + std::to_string(most));
    return static_cast<unsigned>(number);
  }

  void short_options(std::string_view word) {
    for (size_t at = 1; at < word.size(); ++at) {
      try {
        if (serves() && (word[at] != 'j' || command_.action == Action::Mcp)) throw Error("unknown option");
        if (command_.action == Action::Batch || serves()) return batch_option(word[at], word.substr(at + 1));
        if (command_.action == Action::Verify) throw Error("unknown option");
        shell_option(word[at], word[0] == '-');
      } catch (const Error& error) {
        throw Error(std::string{word[0], word[at]} + ": " + error.what() + advice());
      }
    }
  }

  void batch_option(char letter, std::string_view attached) {
    if (letter != 'j' && letter != 'o') throw Error("unknown option");
    const std::string text = attached.empty() ? value() : std::string(attached);
    if (letter == 'o') command_.output_path = text;
    else command_.threads = count(text, 1024, "threads");
  }

  void shell_option(char letter, bool on) {
    RunOptions& run = command_.run;
    if (runs_nothing() && !(only_reads() && letter == 'c')) throw Error(kRunsNothing);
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
       fuelsh batch [OPTION...] [JOBS.jsonl | DIR | -]         run many, each in a fresh sandbox
       fuelsh serve [OPTION...]                                hold sessions, and answer JSON lines about them
       fuelsh mcp [OPTION...]                                  be a Model Context Protocol server, with one session
       fuelsh analyze [--json] (-c SCRIPT | FILE)              list what a script would run, without running it
       fuelsh disasm (-c SCRIPT | FILE)                        show a script's bytecode
       fuelsh profile [OPTION...] (-c SCRIPT | FILE) [ARG...]  run a script, and show where its fuel went
       fuelsh debug [OPTION...]                                be an editor's debugger (Debug Adapter Protocol)
       fuelsh bench [OPTION...] FILE...                        compare scripts by fuel, memory and time
       fuelsh verify [--json] [OPTION...] [JOBS.jsonl | DIR]   run each job here and on real bash, and compare
       fuelsh builtins [--json]                                list the commands

Limits (numbers take k, M, G or 'unlimited'; in batch they are defaults and ceilings):
)";
  for (const LimitInfo& limit : kLimits) {
    constexpr std::string_view kUnits[] = {" N", " SIZE", " SECONDS"};
    std::string flag = std::string(limit.flag).append(kUnits[static_cast<size_t>(limit.unit)]);
    flag.resize(24, ' ');
    text.append("  ").append(flag).append(limit.help).append("\n");
  }
  return text + R"(  --truncate-output       past the output limit, keep the start and the end, and go on

The sandbox:
  --mount-ro HOST:PATH    show a host folder, read-only
  --overlay HOST:PATH     the same, with writes going to a private copy
  --mount-rw HOST:PATH    the same, with writes going to the host (not in batch)
  --follow-symlinks       resolve links, inside the sandbox's own tree
  --linux                 behave as a Debian 12 container: links, modes, signals, jobs, /proc
  --pack FILE             add the commands of a pack, which is native code that you trust
  --sh bash|dash          which shell sh is (bash, or dash with --linux)
  --user NAME             who runs the script, such as root (user)
  --image [NAME=]PATH     a folder or a tar for the whole root; with NAME, for the jobs that name it
  --allow-net URL         let curl, wget and http reach this scheme, host, port and path
  --ca-file FILE          trust the certificate authorities in this PEM file, not the system's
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
  -j N                    threads, or workers (one for each core that may be used)
  --setup FILE            run this script once, and start each job from the shell that it leaves
  --isolate               run the scripts in confined worker processes
  -o FILE                 write the results there
  --resume                carry on an output file that was cut short
  --unordered             write each result as soon as it is ready
  --timing                add wall_ns to each result
  --lcov FILE             write the line coverage of all the jobs together

Serve and mcp (also --isolate and, for serve, -j; the limits are a batch's, and mcp truncates at 32k):
  --max-sessions N        how many sessions serve may hold (10000)
  --total-memory SIZE     what they may hold together (half of the machine's memory)
  --real-clock            use the real clock and a random seed

Profile (the script's own output goes to stderr):
  --json                  print the profile as JSON
  --flamegraph FILE.svg   write a flame graph
  --lcov FILE             write line coverage, for genhtml

Bench:
  --json                  print the figures as JSON
  --arg WORD              give each script this argument, after any earlier ones
  --stdin FILE            give each script this input
  --runs N                time each script this often
  --save FILE             keep the figures as a baseline
  --baseline FILE         compare with a baseline, and fail on a regression or other output
  --max-regression N%     how much more fuel or memory passes (0%)
)";
}

}  // namespace fuelsh::cli
