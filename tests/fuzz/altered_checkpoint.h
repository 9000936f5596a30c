// A checkpoint that is changed under a good checksum must be refused, or else be a run like any other.
#pragma once

#include <fuelsh/fuelsh.hpp>

namespace fuelsh::fuzz {

inline constexpr const char* kSampleCheckpoint = "tests/snapshots/version1.checkpoint";

// All that the sample's run was given: the command `ask`, hooks, a transport, a mount at /data and the real clock.
class SampleHost {
 public:
  SampleHost();

  RunOptions options();
  // Answers each call, and ends the input. It cancels a run that sleeps or waits for long.
  Outcome finish(Run& run);

  struct Transport;
  std::shared_ptr<Transport> transport;
  Sandbox sandbox;
  std::vector<Call> calls;
  std::string output;
  int callbacks = 0;
};

// A run with nearly every kind of event, saved in its third call.
std::string record_sample();

// The first byte of the input says whether the sample is of this release. Each four after it are one change: its kind,
// two places and a value. False if the result was refused.
bool alter_checkpoint(const std::string& input);

}  // namespace fuelsh::fuzz
