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
  Meter& meter = *current_meter;
  const Atom* const atoms = atoms_.data();
  const std::array<States, 2>* const links = links_.data();
  const States final = kReadsOn ? whole_.last : whole_.first;
  size_t at = kReadsOn ? 0 : text.size();
  size_t best = whole_.optional != negated_ ? at : kNowhere;
  States next = kReadsOn ? whole_.first : whole_.last;
  while (at != (kReadsOn ? text.size() : 0) && (next != 0 || negated_) && (longest || best == kNowhere)) {
    meter.charge(price::kStep);
    if (!kReadsOn) at = options_.utf8 ? previous_character(text, at) : at - 1;
    const Character character = decode_character({text.data() + at, text.size() - at}, options_.utf8);
    if (kReadsOn) at += character.length;
    States reached = 0;
    for (States states = std::exchange(next, 0); states != 0; states &= states - 1) {
      meter.owe(price::kStep);
      const int state = std::countr_zero(states);
      if (!accepts(atoms[state], character.code)) continue;
      next |= links[state][kDirection];
      reached |= States{1} << state;
    }
    if (((reached & final) != 0) != negated_) best = at;
  }
  return best;
}

size_t Pattern::run(std::string_view text, Direction direction, bool longest) const {
  return direction == kForwards ? run<kForwards>(text, longest) : run<kBackwards>(text, longest);
}

}  // namespace fuelsh
