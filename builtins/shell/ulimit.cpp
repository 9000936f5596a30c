// ulimit. What a script may really use is the host's to say, so it can set only the limits that are no part of that
// (L-SHELL-003).
#include <algorithm>

#include "builtins/support/flags.h"

namespace fuelsh {
namespace {

constexpr int64_t kNoLimit = ResourceLimit::kNone;

struct Resource {
  char letter;
  std::string_view name;
  std::string_view unit;
  ResourceLimit initially;
  bool settable = true;
};

constexpr Resource kResources[] = {
    {'R', "real-time non-blocking time", "microseconds", {}},
    {'c', "core file size", "blocks", {0, kNoLimit}},
    {'d', "data seg size", "kbytes", {}, false},
    {'e', "scheduling priority", "", {0, 0}},
    {'f', "file size", "blocks", {}, false},
    {'i', "pending signals", "", {}},
    {'l', "max locked memory", "kbytes", {}},
    {'m', "max memory size", "kbytes", {}},
    {'n', "open files", "", {Descriptors::kLimit, Descriptors::kLimit}},
    {'p', "pipe size", "512 bytes", {8, 8}, false},
    {'q', "POSIX message queues", "bytes", {}},
    {'r', "real-time priority", "", {0, 0}},
    {'s', "stack size", "kbytes", {}},
    {'t', "cpu time", "seconds", {}, false},
    {'u', "max user processes", "", {}, false},
    {'v', "virtual memory", "kbytes", {}, false},
    {'x', "file locks", "", {}},
};

const Resource* resource_lettered(char letter) {
  const Resource* found = std::ranges::find(kResources, letter, &Resource::letter);
  return found != std::end(kResources) ? found : nullptr;
}

class Ulimit {
 public:
  explicit Ulimit(Shell& shell) : shell_(shell), process_(shell.process) {}

  Status run(Arguments words) {
    if (!read(words)) return kUsageStatus;
    if (all_) {
      for (const Resource& resource : kResources) show(resource, true);
      return 0;
    }
    for (const auto& [resource, value] : requests_) {
      if (value) change(*resource, *value);
      else show(*resource, requests_.size() > 1);
    }
    return process_.status();
  }

 private:
  struct Request {
    const Resource* resource;
    std::optional<std::string_view> value;
  };

  // Each resource's letter may have a value after it, and a last operand goes to the last of them.
  bool read(Arguments words) {
    bool options_ended = false;
    for (Value& each : words) {
      const std::string_view word = each.str();
      if (!options_ended && word == "--") {
        options_ended = true;
      } else if (!options_ended && word.size() > 1 && word[0] == '-') {
        if (!read_letters(word.substr(1))) return false;
      } else {
        if (requests_.empty()) requests_.push_back({resource_lettered('f')});
        if (!requests_.back().value) requests_.back().value = word;
      }
    }
    if (requests_.empty()) requests_.push_back({resource_lettered('f')});
    return true;
  }

  bool read_letters(std::string_view letters) {
    for (size_t at = 0; at < letters.size(); ++at) {
      charge(2 * price::kItem);
      const char letter = letters[at];
      soft_ |= letter == 'S';
      hard_ |= letter == 'H';
      all_ |= letter == 'a';
      if (contains("SHa", letter)) continue;
      if (resource_lettered(letter) == nullptr) {
        builtin_usage(shell_, formatted("-{}: invalid option", letter));
        return false;
      }
      requests_.push_back({resource_lettered(letter)});
      if (at + 1 < letters.size()) requests_.back().value = letters.substr(at + 1);
      break;
    }
    return true;
  }

  ResourceLimit limit_of(const Resource& resource) const {
    const int64_t tasks = process_.scheduler().limits().tasks;
    if (resource.letter == 'u') return {tasks, tasks};
    return shell_.state.resource_limits.find(resource.letter).value_or(resource.initially);
  }

  void show(const Resource& resource, bool labelled) {
    const ResourceLimit limit = limit_of(resource);
    const int64_t value = hard_ && !soft_ ? limit.hard : limit.soft;
    const String unit = formatted("({}{}-{})", resource.unit, resource.unit.empty() ? "" : ", ", resource.letter);
    if (labelled) process_.out().print("{:<20} {:>19} ", resource.name, unit);
    process_.out().line(value == kNoLimit ? std::string_view("unlimited") : Decimal(value).view());
  }

  Status change(const Resource& resource, std::string_view text) {
    const ResourceLimit old = limit_of(resource);
    const std::optional<int64_t> value = text == "unlimited" ? kNoLimit
                                         : text == "hard"    ? old.hard
                                         : text == "soft"    ? old.soft
                                         : all_digits(text)  ? parse_integer(text)
                                                             : std::nullopt;
    if (!value) return process_.fail("{}: invalid number", text);
    const ResourceLimit wanted{soft_ || !hard_ ? *value : old.soft, hard_ || !soft_ ? *value : old.hard};
    if (wanted.soft == old.soft && wanted.hard == old.hard) return 0;
    if (!resource.settable || (resource.letter == 'n' && *value > Descriptors::kLimit))
      return process_.lack("changing a limit (L-SHELL-003)");
    if (wanted.soft > wanted.hard || wanted.hard > old.hard) {
      return process_.fail("{}: cannot modify limit: {}", resource.name,
                           wanted.soft > wanted.hard ? "Invalid argument" : "Operation not permitted");
    }
    shell_.state.resource_limits.set(resource.letter, wanted);
    return 0;
  }

  Shell& shell_;
  Process& process_;
  Vector<Request> requests_;
  bool soft_ = false;
  bool hard_ = false;
  bool all_ = false;
};

Status run_ulimit(Shell& shell, Arguments arguments) { return Ulimit(shell).run(arguments.subspan(1)); }

}  // namespace

extern constexpr Builtin kUlimit{"ulimit", run_ulimit, "[-SHacdefilmnpqrstuvxR] [limit]", "show or set a limit"};

}  // namespace fuelsh
