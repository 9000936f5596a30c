// The limits by name, for both flags and job fields.
#pragma once

#include <fuelsh/fuelsh.hpp>

namespace fuelsh {

struct LimitInfo {
  enum class Unit : uint8_t { Count, Size, Seconds };

  std::string_view field;
  std::string_view flag;
  uint64_t Limits::* member;
  Unit unit;
  std::string_view help;
};

inline constexpr LimitInfo kLimits[] = {
    {"fuel", "--fuel", &Limits::fuel, LimitInfo::Unit::Count, "work (2G)"},
    {"memory", "--memory", &Limits::memory, LimitInfo::Unit::Size, "all that the sandbox holds (256M)"},
    {"output", "--max-output", &Limits::output, LimitInfo::Unit::Size, "stdout plus stderr (16M in batch)"},
    {"timeout", "--timeout", &Limits::timeout_ns, LimitInfo::Unit::Seconds, "wall-clock backstop (30 in batch)"},
    {"depth", "--max-depth", &Limits::depth, LimitInfo::Unit::Count, "nesting of calls and substitutions (10000)"},
    {"tasks", "--max-tasks", &Limits::tasks, LimitInfo::Unit::Count, "live pipeline stages and jobs (1024)"},
    {"files", "--max-files", &Limits::files, LimitInfo::Unit::Count, "entries made in the file system (100000)"},
    {"script", "--max-script", &Limits::script, LimitInfo::Unit::Size, "a script's size (16M)"},
    {"nesting", "--max-nesting", &Limits::nesting, LimitInfo::Unit::Count, "the depth of a script's syntax (500)"},
};

// A number with an optional k, M or G, or "unlimited". Seconds come back as nanoseconds. Throws Error.
uint64_t parse_limit(std::string_view text, LimitInfo::Unit unit);
// Seconds since 1970, or 2026-01-01T00:00:00Z, as nanoseconds.
int64_t parse_epoch(std::string_view text);
uint64_t parse_seed(std::string_view text);
Sh parse_sh(std::string_view text);

}  // namespace fuelsh
