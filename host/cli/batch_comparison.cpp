#include "host/cli/batch_comparison.h"

#include "host/api/json.h"
#include "host/batch/job.h"
#include "host/batch/job_format.h"
#include "runtime/base/text.h"

namespace fuelsh::cli {
namespace {

bool agree_so_far(std::string_view one, std::string_view other) {
  return one.starts_with(other) || other.starts_with(one);
}

// Quotes in the script's own text are escaped, so it cannot hold a member's name.
std::string_view up_to_timing(std::string_view result) {
  const size_t at = result.rfind(kTimingMember);
  return at == kNowhere ? result : result.substr(0, at + kTimingMember.size());
}

struct Unbilled {
  explicit Unbilled(std::string_view result) {
    JsonReader json(result);
    read(json, true);
  }

  void read(JsonReader& json, bool whole_job) {
    json.object([&](const std::string& key) {
      if (key == "steps") {
        has_steps = true;
        return json.array([&] { read(json, false); });
      }
      const std::string_view value = json.skip();
      if (key == "fuel" && whole_job) fuel = parse_integer(value).value_or(0);
      if (key == "trap" && whole_job) trap = value.substr(0, value.find(','));
      if (key == "wall_ns") members.emplace_back(key, "");
      else if (key != "fuel" && key != "peak_memory" && key != "unsupported" && key != "hint")
        members.emplace_back(key, value);
    });
  }

  // Under another limit it would have been billed less than the other, or the other would have trapped too.
  bool ran_out_beside(const Unbilled& other) const {
    return trap.ends_with("\"fuel\"") && (has_steps || (trap == other.trap ? fuel == other.fuel : fuel >= other.fuel));
  }

  std::vector<std::pair<std::string, std::string_view>> members;
  std::string_view trap;  // as far as its kind
  int64_t fuel = 0;
  bool has_steps = false;
};

}  // namespace

bool starts_alike(std::string_view old_line, std::string_view result) {
  // The job may have been aborted on one of the two runs.
  if (agree_so_far(old_line, kInvalidResultStart) || is_aborted(result)) return true;
  return agree_so_far(old_line, result.substr(0, result.find("\"status\"")));
}

bool have_same_id(std::string_view old_line, std::string_view result) { return find_id(old_line) == find_id(result); }

bool may_not_repeat(std::string_view result) {
  return is_aborted(result) || find_text(result, R"("trap": {"kind": "timeout")") != kNowhere;
}

bool are_same(std::string_view old_line, std::string_view result) {
  return old_line == result || up_to_timing(old_line) == up_to_timing(result);
}

bool are_same_but_for_bills(std::string_view old_line, std::string_view result) {
  try {
    const Unbilled earlier(old_line);
    const Unbilled later(result);
    if (earlier.members == later.members) return true;
    if (!have_same_id(old_line, result)) return false;
    const bool out_of_memory = earlier.trap.ends_with("\"memory\"") && earlier.trap == later.trap;
    return out_of_memory || earlier.ran_out_beside(later) || later.ran_out_beside(earlier);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace fuelsh::cli
