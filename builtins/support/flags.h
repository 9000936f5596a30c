// The options of a shell builtin, read as bash reads them: letters only, and none after the first operand.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

inline constexpr Status kUsageStatus = 2;

class Flags {
 public:
  // A colon after a letter means that it takes a value; a leading + allows +x as well as -x.
  struct Spec {
    consteval Spec(const char* text) : Spec(std::string_view(text)) {}
    explicit constexpr Spec(std::string_view text) : allows_plus(text.starts_with('+')) {
      for (size_t at = 0; at < text.size(); ++at) {
        if (is_alpha(text[at])) known |= bit(text[at]);
        else if (text[at] == ':') with_value |= bit(text[at - 1]);
      }
    }

    uint64_t known = 0;
    uint64_t with_value = 0;
    bool allows_plus;
  };

  Flags(Shell& shell, Arguments arguments, const Spec& spec) : operands(arguments.subspan(1)) {
    if (at_option()) read(shell, spec, nullptr);
  }
  // For options that may be repeated, or whose order matters: `each` is called with every one in turn.
  using Each = FunctionRef<void(char letter, bool turned_on, std::string_view value)>;
  Flags(Shell& shell, Arguments arguments, const Spec& spec, Each each) : operands(arguments.subspan(1)) {
    read(shell, spec, &each);
  }

  // False after a usage error, which has been reported, or after --help. Then return kUsageStatus.
  explicit operator bool() const { return valid_; }
  bool operator[](char letter) const { return (on_ & bit(letter)) != 0; }
  bool turned_off(char letter) const { return (off_ & bit(letter)) != 0; }
  bool any() const { return (on_ | off_) != 0; }
  // Whether no letter but these was given, and none with +.
  bool only(std::string_view letters) const {
    uint64_t allowed = 0;
    for (const char letter : letters) allowed |= bit(letter);
    return off_ == 0 && (on_ & ~allowed) == 0;
  }
  std::optional<std::string_view> value(char letter) const {
    for (size_t index = 0; ((on_ | off_) & bit(letter)) != 0 && index < value_count_; ++index) {
      if (values_[index].letter == letter) return std::string_view(values_[index].text, values_[index].size);
    }
    return std::nullopt;
  }

  Arguments operands;

 private:
  static constexpr size_t kMostValues = 9;  // as many letters as take one in any builtin
  static constexpr uint64_t bit(char letter) { return uint64_t{1} << (letter & 63); }
  bool at_option() const {
    if (operands.empty()) return false;
    const Value& word = operands[0];
    return word.is_integer() ? word.integer() < 0 : word.view().starts_with('-') || word.view().starts_with('+');
  }
  void read(Shell& shell, const Spec& spec, const Each* each);
  bool read_cluster(Shell& shell, std::string_view word, const Spec& spec, const Each* each);

  uint64_t on_ = 0;
  uint64_t off_ = 0;
  struct Given {
    char letter;
    const char* text;
    size_t size;
  } values_[kMostValues];
  size_t value_count_ = 0;
  bool valid_ = true;
};

// Reports `message`, if any, and the running builtin's usage.
Status builtin_usage(Shell& shell, std::string_view message = {});

}  // namespace fuelsh
