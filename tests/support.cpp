#include "tests/support.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <catch2/catch.hpp>

#include <algorithm>
#include <filesystem>

#include "host/batch/job.h"
#include "host/cli/host_io.h"

namespace fuelsh::test {
namespace {

std::string read_and_close(int fd) {
  std::string text;
  lseek(fd, 0, SEEK_SET);
  while (cli::read_more(fd, text, "a test's file")) {
  }
  close(fd);
  return text;
}

}  // namespace

std::string summary(const Outcome& outcome) {
  std::string text;
  append_outcome(text, outcome, true);
  return text;
}

std::string trap_kind(const Outcome& outcome) { return outcome.trap ? outcome.trap->kind : "none"; }

Outcome run_within(const Limits& limits, const std::string& script) { return Sandbox({.limits = limits}).run(script); }

const std::vector<spec::Case>& spec_cases() {
  static const std::vector<spec::Case> cases = [] {
    std::vector<spec::Case> all = spec::read_cases("spec_cases");
    std::erase_if(all, [](const spec::Case& each) { return !each.skip.empty() || !each.options.empty(); });
    return all;
  }();
  return cases;
}

std::string command_path() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "fuelsh";
}

Outcome run_command(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), command_path());
  return run_program(std::move(arguments), input);
}

Outcome run_program(std::vector<std::string> arguments, const std::string& input) {
  const std::string& program = arguments.front();
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  int streams[3];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) {
    streams[fd] = memfd_create("stream", MFD_CLOEXEC);
    posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
  }
  cli::write_fully(streams[0], input, "the command's input");
  lseek(streams[0], 0, SEEK_SET);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int ended = 0;
  if (error != 0 || waitpid(child, &ended, 0) < 0) throw Error("cannot run " + program);
  close(streams[0]);
  return {.status = WIFEXITED(ended) ? WEXITSTATUS(ended) : -WTERMSIG(ended),
          .out = read_and_close(streams[1]),
          .err = read_and_close(streams[2])};
}

std::string read_text(const std::string& path) { return read_and_close(cli::open_to_read(path)); }

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (size_t at = 0; at < text.size(); at += lines.back().size() + 1) {
    lines.push_back(text.substr(at, text.find('\n', at) - at));
  }
  return lines;
}

std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    // The web build leaves these among the sources.
    if (entry->path().filename() == "node_modules" || entry->path().filename() == "dist")
      entry.disable_recursion_pending();
    if (entry->is_regular_file()) files.push_back(entry->path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void check_generated(const std::string& path, const std::string& text) {
  if (std::getenv("FUELSH_REGENERATE") != nullptr) {
    const int fd = cli::open_to_write(path);
    cli::write_fully(fd, text, path);
    close(fd);
  }
  const std::vector<std::string> kept = lines_of(read_text(path));
  const std::vector<std::string> fresh = lines_of(text);
  const auto [was, is] = std::mismatch(kept.begin(), kept.end(), fresh.begin(), fresh.end());
  INFO(path << " has drifted; if the change is meant, run ./dev regen");
  CHECK((was == kept.end() ? "(the end)" : *was) == (is == fresh.end() ? "(the end)" : *is));
}

}  // namespace fuelsh::test
