// Every command that exists. There are no others: no process is ever spawned (L-PROC-003).
#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "runtime/base/string_map.h"

namespace fuelsh {

class Process;
class Shell;

using Status = int;
using Operands = std::span<const std::string_view>;
// A shell builtin's arguments, its name first. They are its own to consume.
using Arguments = std::span<Value>;

struct OptionInfo {
  enum class Support : uint8_t { Full, NoEffect, Lacking };

  char letter;             // 0 if none; '#' stands for -NUMBER
  std::string_view name;   // empty if none
  std::string_view value;  // its argument's name; empty if none; "[NAME]" if optional
  std::string_view help;
  Support support = Support::Full;
};

// A view of a table whose rows derive from OptionInfo.
struct OptionTable {
  size_t size = 0;
  const OptionInfo& (*row)(size_t index) = nullptr;
};

struct UtilityTraits {
  std::string_view compatible = "GNU coreutils 9.1";
  Status usage_status = 1;
  bool options_first = false;  // the first operand ends the options, as for env and xargs
};

// A command that bash would find through PATH.
struct Utility {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  Status (*run)(const Utility& self, Process& process, Operands arguments);  // without the command's name
  OptionTable options;
  UtilityTraits traits;
};

// A command that is part of the shell, and may change it.
struct Builtin {
  // kFreeToCall: the compiler may do its work without a call, so calling it has no price of its own.
  enum Flags : uint8_t { kOrdinary = 0, kSpecial = 1, kDeclaration = 2, kFreeToCall = 4 };

  std::string_view name;
  Status (*run)(Shell& shell, Arguments arguments);
  std::string_view usage;
  std::string_view summary;
  int flags = kOrdinary;
};

class Registry {
 public:
  struct Listing {
    const Utility* utility;
    std::string_view group;
  };

  Registry(std::span<const Builtin* const> all_builtins, std::span<const Listing> all_utilities)
      : builtins(all_builtins), utilities(all_utilities) {}

  const Utility* find_utility(std::string_view name) const;

  const std::span<const Builtin* const> builtins;
  const std::span<const Listing> utilities;

 private:
  struct Index : Allocated {
    StringMap<const Utility*> by_name;
  };

  const Index& make_index() const;

  mutable std::atomic<const Index*> index_ = nullptr;  // made on first use, and never freed
};

// A utility's file in /usr/bin holds this and its name, so that a copy of the file still runs.
inline constexpr std::string_view kUtilityMark = "\177fuelsh ";

}  // namespace fuelsh
