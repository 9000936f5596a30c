// A table of states that is filled in as the text needs it. Each byte costs one look-up, and each new state is paid
// for. Of a program that is not `exact` it finds more matches than there are, so it can still rule text out.
#pragma once

#include "runtime/base/string_map.h"
#include "runtime/regex/program.h"

namespace fuelsh::re {

class Dfa : public Allocated {
 public:
  explicit Dfa(const Program& program);

  // Where the match that ends first ends, or kNowhere.
  size_t earliest_end(std::string_view text, size_t from);
  // Where the longest match that starts at `from` ends, or kNowhere.
  size_t longest_end(std::string_view text, size_t from);
  // How far the last of those two read.
  size_t reached() const { return reached_; }

  // Whether the pattern has more states than the table holds. From then on a scan may start the table afresh.
  bool overflowed() const { return overflowed_; }
  // Fills in all that earliest_end needs for ASCII text, if that is little. Its price then depends on length alone.
  bool complete();
  static void pay_for_scan(size_t bytes) { charge(price::kItem + current_meter->fuel_for(bytes, price::kByteLoop)); }

 private:
  // The offset of a state's row, and flags.
  using Entry = uint32_t;
  static constexpr Entry kMatched = 1U << 31;  // a match ended before the character that led here
  static constexpr Entry kDead = 1U << 30;
  static constexpr Entry kUnknown = 1U << 29;
  static constexpr Entry kIdle = 1U << 28;  // no match is under way, so bytes that begin none can be skipped
  static constexpr Entry kRowMask = kIdle - 1;

  // A state's identity: this, then the instructions that wait for the next character.
  struct Header {
    Side before;
    bool floating;  // a match may also start here
  };

  // What starting a match adds to a step.
  struct Seed {
    Vector<uint32_t> waiting;
    bool matched = false;
    bool known = false;
  };

  void make_columns();
  uint32_t column_of(char32_t code);
  size_t skip_idle(std::string_view text, size_t at, size_t stop);
  template <bool Floating>
  size_t scan(std::string_view text, size_t from);
  Entry start(Side before, bool floating);
  Entry resolve(Entry row, std::string_view rest, size_t& length);
  Entry step(Entry row, char32_t code, uint32_t column);
  bool advance(char32_t code, Side before, Side after);
  Entry intern(Header header);
  void clear();

  const Program& program_;
  const bool utf8_;
  std::array<uint8_t, 256> column_{};
  bool skips_;  // with the program's filter
  // A row has the columns of single bytes, then one that all other bytes share and that stays unknown, then some for
  // the kinds of wide characters that the text turns out to have, and last one for the end of the text.
  uint32_t wide_column_ = 0;
  uint32_t end_column_ = 0;
  Vector<const CharSet*> wide_sets_;
  Vector<uint64_t> wide_kinds_;    // a bit for each of those sets, and one for words
  Vector<uint32_t> recent_wide_;   // by the low bits of a character: all its bits, then eight for its column
  Vector<uint8_t> short_columns_;  // by a character of one or two bytes, once any is wide
  Vector<Seed> seeds_;             // by side and column
  size_t largest_table_;
  Vector<Entry> table_;
  Vector<Value> states_;
  StringMap<Entry> rows_;
  StringMap<Entry> wide_steps_;  // by row and character, for those without a column
  std::array<Entry, 8> starts_{};
  size_t bytes_ = 0;
  size_t reached_ = 0;
  bool overflowed_ = false;

  Vector<uint32_t> pending_;
  Vector<uint32_t> waiting_;
  Vector<uint64_t> visited_;  // the round in which each instruction was last seen
  uint64_t round_ = 0;
  String key_;
};

}  // namespace fuelsh::re
