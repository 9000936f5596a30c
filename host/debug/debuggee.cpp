#include "host/debug/debuggee.h"

#include <fuelsh/profile.hpp>

namespace fuelsh::cli {
namespace {

RunOptions for_debugging(RunOptions options) {
  options.record = options.debug = options.timeout_while_stepping = true;
  return options;
}

}  // namespace

Debuggee::Debuggee(SandboxOptions sandbox, std::string script, RunOptions options)
    : sandbox_(std::move(sandbox)),
      replaying_{.write_output = options.write_output, .replay_in_steps = true},
      run_(Sandbox(sandbox_).start(std::move(script), for_debugging(std::move(options)))) {}

void Debuggee::set_breakpoints(const std::string& file, std::set<int> lines) {
  run_.set_breakpoints(file, {lines.begin(), lines.end()});
  breakpoints_[file] = std::move(lines);
}

bool Debuggee::is_at_breakpoint() const {
  const auto found = breakpoints_.find(run_.file());
  return found != breakpoints_.end() && found->second.contains(run_.line());
}

void Debuggee::step_back() {
  const size_t depth = run_.call_stack().size();
  go_back_to([&] { return run_.call_stack().size() <= depth; });
}

void Debuggee::go_back_to_breakpoint() {
  go_back_to([&] { return is_at_breakpoint(); });
}

// One replay finds the line, and another stops there.
void Debuggee::go_back_to(FunctionRef<bool()> is_wanted) {
  const uint64_t here = run_.lines_reached();
  if (here > furthest_line_) {
    furthest_ = run_.checkpoint();
    furthest_line_ = here;
  }
  uint64_t wanted = 1;
  replay_to(std::max<uint64_t>(here - 1, 1), [&] {
    if (is_wanted()) wanted = run_.lines_reached();
  });
  if (wanted != run_.lines_reached()) replay_to(wanted, [] {});
  for (const auto& [file, lines] : breakpoints_) run_.set_breakpoints(file, {lines.begin(), lines.end()});
}

void Debuggee::replay_to(uint64_t line, FunctionRef<void()> at_each) {
  run_ = Sandbox(sandbox_).resume(furthest_, replaying_);
  while (run_.lines_reached() < line) {
    if (run_.step_line() != Step::Stopped) throw Error("the run could not be replayed within its limits");
    at_each();
  }
}

// Nothing runs under noexec, so these are all the lines that never ran.
std::vector<int> lines_with_commands(std::string script) {
  return Sandbox().run(std::move(script), {.shell_options = {{"noexec", true}}, .profile = true}).profile->never_ran;
}

}  // namespace fuelsh::cli
