// ulimit. It can lower what the host allows, and never raise it (L-SHELL-003).
#include <algorithm>

#include "builtins/support/flags.h"

namespace fuelsh {
namespace {

constexpr int64_t kNoLimit = ResourceLimit::kNone;

struct Resource {
  char letter;
  std::string_view name;
  std::string_view unit;
  int64_t scale = 1;
};

constexpr Resource kResources[] = {
    {'R', "real-time non-blocking time", "microseconds"},
    {'c', "core file size", "blocks", 1024},
    {'d', "data seg size", "kbytes", 1024},
    {'e', "scheduling priority", ""},
    {'f', "file size", "blocks", 1024},
    {'i', "pending signals", ""},
    {'l', "max locked memory", "kbytes", 1024},
    {'m', "max memory size", "kbytes", 1024},
    {'n', "open files", ""},
    {'p', "pipe size", "512 bytes", 512},
    {'q', "POSIX message queues", "bytes"},
    {'r', "real-time priority", ""},
    {'s', "stack size", "kbytes", 1024},
    {'t', "cpu time", "seconds"},
    {'u', "max user processes", ""},
    {'v', "virtual memory", "kbytes", 1024},
    {'x', "file locks", ""},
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

  int64_t scale_of(const Resource& resource) const {
    return resource.unit == "blocks" && (shell_.option(ShellOption::Posix) || shell_.is_dash()) ? 512 : resource.scale;
  }

  void show(const Resource& resource, bool labelled) {
    const ResourceLimit limit = limit_of(process_, resource.letter);
    const int64_t value = hard_ && !soft_ ? limit.hard : limit.soft;
    const String unit = formatted("({}{}-{})", resource.unit, resource.unit.empty() ? "" : ", ", resource.letter);
    if (labelled) process_.out().print("{:<20} {:>19} ", resource.name, unit);
    process_.out().line(value == kNoLimit ? std::string_view("unlimited") : Decimal(value / scale_of(resource)).view());
  }

  Status change(const Resource& resource, std::string_view text) {
    const ResourceLimit old = limit_of(process_, resource.letter);
    std::optional<int64_t> value = text == "unlimited" ? kNoLimit
                                   : text == "hard"    ? old.hard
                                   : text == "soft"    ? old.soft
                                   : all_digits(text)  ? parse_integer(text)
                                                       : std::nullopt;
    if (!value) return process_.fail("{}: invalid number", text);
    if (all_digits(text) && __builtin_mul_overflow(*value, scale_of(resource), &*value))
      return process_.fail("{}: limit out of range", text);
    const ResourceLimit wanted{soft_ || !hard_ ? *value : old.soft, hard_ || !soft_ ? *value : old.hard};
    const Errno error = set_limit(process_, resource.letter, wanted);
    if (error == Errno::NoDevice) return process_.lack("changing a limit (L-SHELL-003; use --linux)");
    if (failed(error) && shell_.is_dash()) return process_.fail("error setting limit ({})", describe(error));
    return failed(error) ? process_.fail("{}: cannot modify limit: {}", resource.name, describe(error)) : 0;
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
