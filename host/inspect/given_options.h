// A command's options and operands, read as the command would read them, from words that are only partly known.
#pragma once

#include "frontend/survey.h"
#include "runtime/process/registry.h"

namespace fuelsh::inspect {

using Argument = Survey::Argument;
using Words = Survey::Arguments;

// Where a word may be an option but is not known, the survey is told that the script is opaque.
class GivenOptions {
 public:
  struct Option {
    char letter = 0;
    std::string_view name;
    bool turned_off = false;  // +x
    Argument value;
  };

  // A shell builtin's, with `letters` as its Flags has them.
  GivenOptions(Survey& survey, Words words, std::string_view letters);
  GivenOptions(Survey& survey, Words words, const Utility& utility);

  bool has(char letter) const;
  // The command accepts each of them.
  bool valid() const { return valid_; }

  Vector<Option> options;
  Vector<Argument> operands;
  Words from_first_operand;  // to the end of the command

 private:
  enum class Takes : uint8_t { Nothing, Value, AttachedValue };

  void read(bool options_first);
  void read_cluster(const Argument& word);
  void read_long(const Argument& word);
  void take_value(Option& option, const Argument& word, size_t offset, Takes takes);
  Takes identify(Option& option);
  void unclear(const Argument& word);

  Survey& survey_;
  Words rest_;
  std::string_view letters_;
  OptionTable table_;
  bool valid_ = true;
};

}  // namespace fuelsh::inspect
