// Seeded regular expressions, and texts in which they often match.
#pragma once

#include <catch2/catch.hpp>
#include <random>
#include <string>

namespace fuelsh::test {

class RandomPatterns {
 public:
  enum Dialect : uint8_t { Posix, Perl, PerlWithReferences };

  explicit RandomPatterns(Dialect dialect) : dialect_(dialect), random_(Catch::rngSeed() + 1) {}

  std::string pattern(int depth) {
    std::string text;
    for (size_t items = 1 + random_() % 3; items > 0; --items) {
      if (one_in(8)) text += pick({"^", "$", "\\b"});
      if (dialect_ != Posix && one_in(8)) text += pick({"(?<=a)", "(?<!b|é )", "(?<=ab)", "\\K", "(?i)", "\\B", "\\Z"});
      if (dialect_ == PerlWithReferences && one_in(4)) text += reference();
      text += depth > 0 && one_in(3) ? opening() + pattern(depth - 1) + ")" : character();
      const std::string count = pick({"", "", "", "*", "+", "?", "{2}", "{1,3}"});
      text += count.empty() || dialect_ == Posix ? count : count + pick({"", "", "?", "+"});
    }
    for (int choices = one_in(30) ? 9 : one_in(4) ? 1 : 0; choices > 0; --choices) text += "|" + pattern(0);
    return text;
  }

  std::string subject() {
    std::string text;
    for (size_t length = random_() % (one_in(8) ? 48 : 14); length > 0; --length)
      text += pick({"a", "a", "b", "b", "A", " ", "é", "\n"});
    return text;
  }

  // With runs that fill a vector or a window, and characters of every length.
  std::string long_subject(bool with_stray_bytes) {
    std::string text;
    for (size_t runs = random_() % 12; runs > 0; --runs) {
      const bool stray = with_stray_bytes && one_in(20);
      const std::string piece = stray ? pick({"\xC3", "\xA9", "\xFF", "\xE2\x82"})
                                      : pick({"a", "a", "b", "b", "ab", "A", " ", " ", "é", "É", "€", "𝄞", "_", "1"});
      for (size_t times = 1 + (one_in(8) ? random_() % 70 : random_() % 2); times > 0; --times) text += piece;
    }
    return text;
  }

 private:
  bool one_in(unsigned times) { return random_() % times == 0; }
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  std::string character() {
    return pick({"a", "b", "ab", " ", ".", "[ab]", "[^a]", "\\w", "é", "\\S", "[^ ]", "[bé]", "[[:alpha:]]", "\\W",
                 "abababab "});
  }
  std::string opening() {
    return dialect_ == Posix ? "(" : pick({"(", "(", "(?:", "(?=", "(?!", "(?>", "(?s:", "(?m:"});
  }
  std::string reference() {
    return pick(
        {"\\1", "\\2?", "a(?1)?", "(?:b(?R))?", "(?(1)a|b)", "(?(?=a)\\w\\w)", "(?(?!b)a|.)", "\\G", "\\X", "\\R?"});
  }

  Dialect dialect_;
  std::mt19937 random_;
};

}  // namespace fuelsh::test
