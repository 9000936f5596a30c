#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fuelsh {

enum class ShellOption : uint8_t {
#define SET(name, ...) name,
#define SHOPT(name, ...) name,
#include "runtime/state/options.def"
};

struct ShellOptionInfo {
  ShellOption option;
  std::string_view name;
  char letter;
  bool is_shopt;
  bool initially;
};

inline constexpr ShellOptionInfo kShellOptions[] = {
#define SET(name, spelling, letter, initially) {ShellOption::name, spelling, letter, false, initially},
#define SHOPT(name, spelling, initially) {ShellOption::name, spelling, 0, true, initially},
#include "runtime/state/options.def"
};

constexpr std::optional<ShellOption> option_named(std::string_view name, bool is_shopt) {
  for (const ShellOptionInfo& info : kShellOptions) {
    if (info.name.size() == name.size() && info.name[0] == name[0] && info.name == name && info.is_shopt == is_shopt)
      return info.option;
  }
  return std::nullopt;
}

inline std::optional<ShellOption> option_lettered(char letter) {
  static constexpr auto kByLetter = [] {
    std::array<std::optional<ShellOption>, 256> table{};
    for (const ShellOptionInfo& info : kShellOptions) {
      if (info.letter != 0) table[static_cast<unsigned char>(info.letter)] = std::optional(info.option);
    }
    return table;
  }();
  return kByLetter[static_cast<unsigned char>(letter)];
}

class ShellOptions {
 public:
  static constexpr ShellOptions initial() {
    ShellOptions options;
    for (const ShellOptionInfo& info : kShellOptions) options.set(info.option, info.initially);
    return options;
  }

  constexpr bool operator[](ShellOption option) const { return (words_[index(option)] & bit(option)) != 0; }
  constexpr void set(ShellOption option, bool on) {
    words_[index(option)] = (words_[index(option)] & ~bit(option)) | (on ? bit(option) : 0);
  }

 private:
  static constexpr size_t index(ShellOption option) { return static_cast<size_t>(option) / 64; }
  static constexpr uint64_t bit(ShellOption option) { return uint64_t{1} << (static_cast<size_t>(option) % 64); }
  uint64_t words_[2] = {};
};

// If `wanted`, turns one option on for as long as it lives. Changes to the others last.
class OptionOverride {
 public:
  OptionOverride(ShellOptions& options, ShellOption which, bool wanted)
      : options_(options), which_(which), was_on_(options[which]) {
    options.set(which, was_on_ || wanted);
  }
  ~OptionOverride() { options_.set(which_, was_on_); }
  OptionOverride(const OptionOverride&) = delete;
  OptionOverride& operator=(const OptionOverride&) = delete;

 private:
  ShellOptions& options_;
  ShellOption which_;
  bool was_on_;
};

}  // namespace fuelsh
