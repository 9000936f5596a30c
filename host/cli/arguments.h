// The command line.
#pragma once

#include <fuelsh/fuelsh.hpp>
#include <span>

namespace fuelsh::cli {

enum class Action : uint8_t {
  Script,
  Batch,
  Serve,
  Mcp,
  Analyze,
  Disassemble,
  Profile,
  Debug,
  Bench,
  Verify,
  Builtins,
  Help,
  Version
};

struct CommandLine {
  Action action = Action::Script;
  SandboxOptions sandbox;
  RunOptions run;
  std::vector<std::string> operands;
  bool inline_script = false;     // -c
  std::string late_shell_option;  // the first that came after an operand, and so may have been meant for the script
  bool no_stdin = false;
  bool stats = false;
  bool json = false;
  std::string report_path;
  std::string output_path;
  std::string ca_file;
  std::string setup;  // the script itself
  unsigned threads = 0;
  bool isolate = false;
  uint64_t max_sessions = 10'000;
  std::optional<uint64_t> total_memory;
  bool resume = false;
  bool unordered = false;
  bool timing = false;
  std::string flame_graph_path;
  std::string lcov_path;
  std::string save_path;
  std::string baseline_path;
  std::string max_regression;  // as it was written
  unsigned runs = 0;

  // host_paths.cpp
  std::vector<std::pair<std::string, std::string>> mounted;  // each of the host's folders, and its path in the sandbox
  std::optional<std::string> in_sandbox(const std::string& host_path) const;
  // Only if the host's file has this text.
  std::optional<std::string> on_host(const std::string& path, std::string_view text) const;
};

// Throws Error on bad usage.
CommandLine parse_command_line(std::span<char*> words);
std::string help_text();

int run_script(CommandLine& command);
int run_repl(CommandLine& command);
int run_batch(const CommandLine& command);
int run_serve(const CommandLine& command);
int run_mcp(const CommandLine& command);
int run_analyze(CommandLine& command);
int run_profile(CommandLine& command);
int run_debug(CommandLine& command);
int run_bench(const CommandLine& command);
int run_verify(const CommandLine& command);
int list_builtins(const CommandLine& command);
// For --lcov. The file at `own_path`, if any, is the command's own script.
void write_coverage(const CommandLine& command, const Coverage& coverage, const std::string& own_path = {});
// The text of -c or FILE, which it takes off the operands.
std::string take_script(CommandLine& command);
// Makes the remaining operands the script's arguments.
void take_arguments(CommandLine& command);

}  // namespace fuelsh::cli
