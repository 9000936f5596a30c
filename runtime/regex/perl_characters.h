// The half of Perl's syntax that stands for single characters: escapes, classes and brackets.
#pragma once

#include "runtime/regex/tree_builder.h"

namespace fuelsh::re {

class PerlCharacters : protected TreeBuilder {
 protected:
  explicit PerlCharacters(Syntax& out);

  // Those that (?i) and its like set, up to the end of their group.
  struct Flags {
    bool ignore_case = false;
    bool multiline = false;
    bool dot_all = false;
    bool free_spacing = false;
    bool spaced_classes = false;  // (?xx)
    bool ungreedy = false;
    bool named_groups_only = false;
  };

  // Fails on something that Perl's syntax has, and we do not.
  NodeId refuse(std::string_view what);
  void use_unicode_classes();
  // Reads any \Q and \E that come next.
  void take_quote_marks();
  char32_t take_code();
  NodeId character(char32_t code);
  NodeId any_character(bool newline_too);
  NodeId line_break();
  // After the [.
  NodeId bracket();
  // After a backslash that stands for a character or a class.
  NodeId escaped_item();

  Flags flags_;
  bool quoting_ = false;  // between \Q and \E

 private:
  using Ranges = std::span<const CharSet::Range>;

  NodeId finished(CharSet members, bool negate);
  std::optional<char32_t> bracket_item(CharSet& members);
  void take_bracket_filler();
  size_t posix_class_length() const;
  void posix_class(CharSet& members);
  bool take_escaped_class(CharSet& members);
  void add_class(CharSet& members, CharClass kind, bool negate);
  void add_ranges(CharSet& members, Ranges ranges, bool negate) const;
  void add_property(CharSet& members, bool negate);
  char32_t escaped_code();
  char32_t braced_code(int base);
  char32_t checked(uint32_t code);

  bool unicode_classes_ = false;
  ByteSet caseless_;  // the bytes that classes give the set being read, which ignoring case does not add to
};

}  // namespace fuelsh::re
