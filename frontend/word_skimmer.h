// The skimmer's reading of words (skimmer.h). Each step gives false to give up.
//
// The text ends in a newline, so only a step over a newline has to look for the end.
#pragma once

#include <array>
#include <cstdint>

#include "frontend/skimmer.h"
#include "runtime/base/text.h"

namespace fuelsh {

class WordSkimmer {
 protected:
  // Where text is being read. Each is a bit in kStops.
  enum Place : uint8_t {
    kWord = 1,
    kQuotes = 2,
    kOperand = 4,
    kSubscript = 8,
    kArithmetic = 16,
    kBetweenWords = 32,
    kSpacing = 64,    // what may come before a command and mean nothing
    kRedirect = 128,  // what may start a redirection, or end a command
  };
  enum class Groups : uint8_t { None, Extglob, Regex };

  WordSkimmer(std::string_view lines, bool extglob)
      : at_(lines.data()), end_(at_ + lines.size()), groups_(extglob ? Groups::Extglob : Groups::None) {}
  ~WordSkimmer() = default;

  // The commands of $( ), up to its parenthesis.
  virtual bool substituted_commands() = 0;

  static bool stops(char c, Place place) { return (kStops[static_cast<unsigned char>(c)] & place) != 0; }
  bool take(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }
  bool take(char first, char second) {
    if (at_[0] != first || at_[1] != second) return false;
    at_ += 2;
    return true;
  }
  bool pass_newline() { return ++at_ != end_; }
  bool at_substitution() const { return (*at_ == '<' || *at_ == '>') && at_[1] == '('; }
  bool at_word() const { return !stops(*at_, kBetweenWords) || at_substitution(); }
  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }
  template <class F>
  bool nested(F&& skim) {
    const bool read = ++depth_ <= kDeepestSkimmed && skim();
    --depth_;
    return read;
  }

  bool word() { return word(groups_); }
  [[gnu::always_inline]] bool word(Groups groups) {
    const char* const plain = at_;
    skip_plain(kWord);
    return *at_ == ' ' || *at_ == '\n' || rest_of_word(plain, groups);
  }
  // From a [ to just after its ].
  bool subscript();
  // From (( to just after )).
  bool arithmetic();
  // Up to a ; or a ) that nothing opened.
  bool arithmetic_clause();

  const char* at_;
  const char* const end_;

 private:
  static const std::array<uint8_t, 256> kStops;

  void skip_plain(Place place) {
    const char* at = at_;
    while (!stops(*at, place)) ++at;
    at_ = at;
  }
  // `plain` is where the run of plain characters began that has just ended.
  bool rest_of_word(const char* plain, Groups groups);
  bool quoting(bool quoted);
  bool escaped_up_to(char closer);
  bool double_quotes();
  bool dollar(bool quoted);
  bool substitution();
  bool parameter(bool quoted);
  bool parameter_name(char prefix);
  bool operand(bool quoted);
  bool slice_bound();

  const Groups groups_;
  int64_t depth_ = 0;
};

}  // namespace fuelsh
