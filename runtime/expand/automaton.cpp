// Matching patterns with groups in one pass, without allocating.
//
// Each atom that takes a character is a state, and the states that the text so far can end in are the bits of a word.
// For +(ab|c), a may be followed by b, and b and c by a or c; a match starts with a or c, and ends with b or c.
#include <bit>

#include "runtime/base/recursion.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

template <class F>
void for_each_state(uint64_t states, F visit) {
  for (; states != 0; states &= states - 1) {
    owe(price::kStep);
    visit(static_cast<size_t>(std::countr_zero(states)));
  }
}

// There are few, and std::popcount may be a call.
int64_t count_states(uint64_t states) {
  int64_t count = 0;
  for (; states != 0; states &= states - 1) ++count;
  return count;
}

// As * and [!a] do. Only the characters that such an atom refuses need to be visited.
bool takes_most(const uint64_t (&ascii)[2]) { return std::popcount(ascii[0]) + std::popcount(ascii[1]) > 64; }

}  // namespace

void Pattern::make_automaton() {
  const bool negated = atoms_[0].group == '!' && atoms_[0].extent == atoms_.size();
  if (atoms_.size() > kMostStates) return;
  for (size_t index = negated ? 1 : 0; index < atoms_.size(); ++index) {
    if (atoms_[index].group == '!') return;
  }
  negated_ = negated;
  links_.resize(atoms_.size());
  whole_ = link_choices(0, atoms_.size());
}

[[gnu::noinline]] void Pattern::make_table() const {
  States take_all = 0;
  for (size_t index = 0; index < atoms_.size(); ++index) take_all |= States{takes_most(atoms_[index].ascii)} << index;
  accepting_.assign(128, take_all);
  for (size_t index = 0; index < atoms_.size(); ++index) {
    for (size_t half = 0; half < 2; ++half) {
      const uint64_t taken = atoms_[index].ascii[half];
      for (uint64_t others = (take_all >> index & 1) != 0 ? ~taken : taken; others != 0; others &= others - 1)
        accepting_[64 * half + static_cast<size_t>(std::countr_zero(others))] ^= States{1} << index;
    }
  }
}

void Pattern::link(States from, States to) {
  for_each_state(from, [&](size_t state) { links_[state][kForwards] |= to; });
  for_each_state(to, [&](size_t state) { links_[state][kBackwards] |= from; });
}

// The atoms from `first` to `last`: sequences, with bars between them.
Pattern::Ends Pattern::link_choices(size_t first, size_t last) {
  Ends all;
  Ends sequence{.optional = true};
  for (size_t index = first;;) {
    if (index == last || atoms_[index].kind == Atom::kBar) {
      all = {all.first | sequence.first, all.last | sequence.last, all.optional || sequence.optional};
      if (index++ == last) return all;
      sequence = {.optional = true};
      continue;
    }
    const Atom& atom = atoms_[index];
    Ends item{States{1} << index, States{1} << index};
    if (atom.kind == Atom::kGroup) item = descend([&] { return link_choices(index + 1, atom.extent); });
    const char repeat = atom.kind == Atom::kStar ? '*' : atom.group;
    if (repeat == '*' || repeat == '+') link(item.last, item.first);
    item.optional |= repeat == '*' || repeat == '?';
    link(sequence.last, item.first);
    sequence = {sequence.first | (sequence.optional ? item.first : 0), item.last | (item.optional ? sequence.last : 0),
                sequence.optional && item.optional};
    index = atom.kind == Atom::kGroup ? atom.extent : index + 1;
  }
}

// Reads from one end, and gives the nearest or the furthest place where a match ends.
template <Pattern::Direction kDirection>
size_t Pattern::run(std::string_view text, bool longest) const {
  constexpr bool kReadsOn = kDirection == kForwards;
  constexpr size_t kWorthATable = 512;
  if (accepting_.empty() && (bytes_offered_ += text.size()) > kWorthATable) make_table();
  const unsigned tabled = accepting_.empty() ? 0 : 128;
  Meter& meter = *current_meter;
  const States* const accepting = accepting_.data();
  const std::array<States, 2>* const links = links_.data();
  const States final = kReadsOn ? whole_.last : whole_.first;
  size_t at = kReadsOn ? 0 : text.size();
  size_t best = whole_.optional != negated_ ? at : kNowhere;
  States next = kReadsOn ? whole_.first : whole_.last;
  // Most characters leave the states as they were, and then these need not be worked out again.
  States reached = 0;
  int64_t tries = count_states(next);
  while (at != (kReadsOn ? text.size() : 0) && (next != 0 || negated_) && (longest || best == kNowhere)) {
    meter.charge(price::kStep);
    States taking = 0;
    if (const auto byte = static_cast<unsigned char>(text[kReadsOn ? at : at - 1]); byte < tabled) [[likely]] {
      meter.owe(tries * price::kStep);
      taking = next & accepting[byte];
      at = kReadsOn ? at + 1 : at - 1;
    } else {
      if (!kReadsOn) at = options_.utf8 ? previous_character(text, at) : at - 1;
      const Character character = decode_character({text.data() + at, text.size() - at}, options_.utf8);
      if (kReadsOn) at += character.length;
      for_each_state(next, [&](size_t state) { taking |= States{accepts(atoms_[state], character.code)} << state; });
    }
    if (taking != reached || taking == 0) {
      reached = taking;
      for (next = 0; taking != 0; taking &= taking - 1) next |= links[std::countr_zero(taking)][kDirection];
      tries = count_states(next);
    }
    if (((reached & final) != 0) != negated_) best = at;
  }
  return best;
}

size_t Pattern::run(std::string_view text, Direction direction, bool longest) const {
  return direction == kForwards ? run<kForwards>(text, longest) : run<kBackwards>(text, longest);
}

}  // namespace fuelsh
