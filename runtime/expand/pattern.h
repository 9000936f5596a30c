// Shell patterns: *, ?, [...] and extglob's groups. Matching is metered, and never exponential.
#pragma once

#include <array>
#include <optional>

#include "runtime/base/ref.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {

struct PatternOptions {
  bool extglob = false;
  bool ignore_case = false;
  bool utf8 = true;

  bool operator==(const PatternOptions&) const = default;
  uint32_t bits() const { return uint32_t{extglob} | uint32_t{ignore_case} << 1 | uint32_t{utf8} << 2; }
};

// Whether anything in it is special. A backslash makes the next character literal.
bool is_pattern(std::string_view text, bool extglob);
String without_backslashes(std::string_view text);

class Pattern : public Counted {
 public:
  struct Match {
    size_t begin = kNowhere;
    size_t end = kNowhere;
  };

  Pattern(std::string_view source, PatternOptions options);

  PatternOptions options() const { return options_; }
  bool empty() const { return source_.empty(); }
  std::string_view source() const { return source_; }

  bool matches(std::string_view text) const {
    if (!is_one_atom_ || text.size() != 1 || (text[0] & 0x80) != 0) return matches_any(text);
    owe(price::kStep);
    return accepts(atoms_[0], static_cast<char32_t>(text[0]));
  }
  // As making the pattern and matching it, at that price. Nothing, for nothing, if anything in `source` is special.
  static std::optional<bool> matches_plain(std::string_view source, PatternOptions options, std::string_view text);
  // For a file name that starts with a dot, which no wildcard may match or pass over.
  bool matches_hidden(std::string_view name) const;
  // Where the shortest or longest matching prefix ends, or the suffix starts; kNowhere if there is none.
  size_t prefix_end(std::string_view text, bool longest) const;
  size_t suffix_start(std::string_view text, bool longest) const;
  // The leftmost match from `from` on, as long as it can be.
  Match search(std::string_view text, size_t from) const;

 private:
  struct Atom {
    enum Kind : uint8_t { kCharacter, kAny, kSet, kStar, kGroup, kBar };
    Kind kind;
    char group = 0;  // ?, *, +, @ or !
    char32_t code = 0;
    uint32_t extent = 0;     // a set's offset in the source; the index just after a group's atoms
    uint64_t ascii[2] = {};  // its answers for ASCII
  };

  // The atoms between two stars, each of which takes one character.
  struct Segment {
    uint32_t first = 0;
    uint32_t count = 0;
    uint32_t literal_offset = 0;
    uint32_t literal_size = 0;
    bool literal = true;
  };

  using Positions = Vector<size_t>;
  struct Subject {
    std::string_view text;
    bool hidden = false;
  };

  // A bit for each atom.
  using States = uint64_t;
  static constexpr size_t kMostStates = 64;
  enum Direction : uint8_t { kForwards, kBackwards };
  // The states that a match of some atoms can start and end in.
  struct Ends {
    States first = 0;
    States last = 0;
    bool optional = false;  // they match the empty string too
  };

  bool matches_any(std::string_view text) const;
  bool parse_literals_and_stars();
  size_t parse(size_t at, bool in_group);
  size_t add_character(size_t at);
  void make_segments();
  bool accepts(const Atom& atom, char32_t code) const {
    return code < 128 ? ((atom.ascii[code / 64] >> (code % 64)) & 1) != 0 : accepts_wide(atom, code);
  }
  bool accepts_wide(const Atom& atom, char32_t code) const;
  std::string_view literal_of(const Segment& segment) const {
    return {literals_.data() + segment.literal_offset, segment.literal_size};
  }
  size_t end_of(const Segment& segment, std::string_view text, size_t start) const;
  size_t end_of_atoms(const Segment& segment, std::string_view text, size_t start) const;
  size_t start_of(const Segment& segment, std::string_view text, size_t end) const;
  Match find_first(const Segment& segment, std::string_view text, size_t from) const;
  Match find_last(const Segment& segment, std::string_view text, size_t from) const;
  size_t skip_middle(std::string_view text, size_t from) const;

  // automaton.cpp: for groups, unless there are very many atoms or a !( ) is only part of the pattern.
  void make_automaton();
  void make_table() const;
  Ends link_choices(size_t first, size_t last);
  void link(States from, States to);
  size_t run(std::string_view text, Direction direction, bool longest) const;
  template <Direction kDirection>
  size_t run(std::string_view text, bool longest) const;

  // extglob.cpp: for any groups, by following every position that the text could be at.
  Positions advance(size_t first, size_t last, Subject subject, Positions from) const;
  Positions advance_group(size_t index, Subject subject, const Positions& from) const;
  Positions advance_alternatives(size_t index, Subject subject, const Positions& from) const;
  size_t next_character(std::string_view text, size_t at) const {
    return at + (at < text.size() ? decode_character(text.substr(at), options_.utf8).length : 1);
  }

  String source_;
  String literals_;
  Vector<Atom> atoms_;
  Vector<Segment> segments_;             // one more than there are stars; none if there are groups
  Vector<std::array<States, 2>> links_;  // for each state, those after and before it; none if there is no automaton
  mutable Vector<States> accepting_;     // for each ASCII character, the states that take it; made once it is worth it
  mutable size_t bytes_offered_ = 0;
  Ends whole_;
  bool is_one_atom_ = false;  // such as ? or [a-z]
  bool negated_ = false;      // the pattern is !( )
  PatternOptions options_;
};

}  // namespace fuelsh
