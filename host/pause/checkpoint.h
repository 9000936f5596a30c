// A saved run, as it is stored. docs/paused.md gives the format.
#pragma once

#include <fuelsh/sandbox.hpp>

#include "host/api/call_state.h"

namespace fuelsh {

// What a run was started with: all but its limits and callbacks, which whoever resumes it gives again.
struct RunStart {
  static void fields(auto& io, auto& self) {
    auto& run = self.options;
    io(self.snapshot, self.script, run.name, run.args, run.shell_options, run.input);
    io(run.from_file, run.from_stdin, run.interactive, run.login, run.is_terminal[0], run.is_terminal[1],
       run.is_terminal[2], run.input_stays_open, run.merge_output, run.profile, run.refuel, run.debug,
       run.timeout_while_stepping);
    io(self.has_reader, self.real_clock, self.follow_symlinks, self.session, run.truncate_output);
  }

  std::string snapshot;
  std::string script;
  RunOptions options;
  bool has_reader = false;
  // The sandbox's options that a snapshot leaves to `restore`.
  bool real_clock = false;
  bool follow_symlinks = false;
  bool session = false;
};

// What the host has been told. It is too frequent for the journal, so it is only counted.
struct Told {
  static void fields(auto& io, auto& self) { io(self.output, self.verdicts, self.commands, self.notices); }
  bool covers(const Told& other) const {
    return output >= other.output && verdicts >= other.verdicts && notices >= other.notices;
  }

  uint64_t output = 0;    // bytes
  uint64_t verdicts = 0;  // commands that have been allowed or denied
  uint64_t commands = 0;  // the sum of their digests
  uint64_t notices = 0;   // commands that have ended
};

// Where a run had got to.
struct RunPosition {
  static void fields(auto& io, auto& self) {
    io(self.fuel_billed, self.fuel_used, self.stopped_at, self.had_hooks, self.told, self.output_hash);
    io(self.unheard, self.fed_input, self.input_closed);
  }

  int64_t fuel_billed = 0;
  int64_t fuel_used = 0;    // more, when it was paused in paying for something large
  uint64_t stopped_at = 0;  // how many lines it had reached, if it was stopped at one
  bool had_hooks = false;
  Told told;
  uint32_t output_hash = 0;
  // What had come from outside, and the script had yet to take.
  std::vector<std::pair<uint64_t, CallNews>> unheard;  // by the call's number
  std::string fed_input;
  bool input_closed = false;
};

struct Checkpoint {
  static void fields(auto& io, auto& self) { io(self.release, self.prices, self.start, self.journal, self.position); }
  // Throws Error unless it is a checkpoint. The journal's events are not yet checked.
  static Checkpoint read(std::string_view data);
  std::string write() const;
  // Whether fuel is counted here just as it was there.
  bool is_of_this_release() const { return release == version() && prices == fuel_version(); }

  std::string release = version();
  int prices = fuel_version();
  RunStart start;
  std::string journal;
  RunPosition position;
};

}  // namespace fuelsh
