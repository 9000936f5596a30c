// A snapshot that is changed under a good checksum must be refused, or else be a sandbox like any other.
#pragma once

#include <string>

namespace fuelsh::fuzz {

// A small snapshot with some of every kind of state.
const std::string& sample_snapshot();

// Makes its checksum good, restores it, and uses every variable, function and file. False if it was refused.
bool use_altered_snapshot(std::string data);

// Each four bytes of the input are one change to the sample: two of place, one of kind, and a value.
void alter_snapshot(const std::string& input);

}  // namespace fuelsh::fuzz
