// Matching patterns with groups. Positions are kept sorted and without repeats.
#include <algorithm>
#include <iterator>

#include "runtime/base/recursion.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

using Positions = Vector<size_t>;

Positions united(const Positions& first, const Positions& second) {
  charge(price::kAllocation + static_cast<int64_t>(first.size() + second.size()));
  Positions both;
  both.reserve(first.size() + second.size());
  std::ranges::set_union(first, second, std::back_inserter(both));
  return both;
}

}  // namespace

Pattern::Positions Pattern::advance(size_t first, size_t last, Subject subject, Positions from) const {
  const std::string_view text = subject.text;
  for (size_t index = first; index < last && !from.empty();) {
    const Atom& atom = atoms_[index];
    charge(price::kItem + static_cast<int64_t>(from.size()));
    const bool wild = atom.kind == Atom::kGroup ? atom.group == '!' : atom.kind != Atom::kCharacter;
    if (wild && subject.hidden && from[0] == 0) {
      from.erase(from.begin());
      continue;
    }
    if (atom.kind == Atom::kGroup) {
      from = descend([&] { return advance_group(index, subject, from); });
      index = atom.extent;
      continue;
    }
    ++index;
    if (atom.kind == Atom::kStar) {
      charge(static_cast<int64_t>(text.size() - from[0]));
      from.resize(1);
      while (from.back() < text.size()) from.push_back(next_character(text, from.back()));
      continue;
    }
    size_t kept = 0;
    for (const size_t at : from) {
      if (at == text.size()) break;
      const Character next = decode_character(text.substr(at), options_.utf8);
      if (accepts(atom, next.code)) from[kept++] = at + next.length;
    }
    from.resize(kept);
  }
  return from;
}

// One occurrence of any of the group's alternatives.
Pattern::Positions Pattern::advance_alternatives(size_t index, Subject subject, const Positions& from) const {
  Positions reached;
  const size_t end = atoms_[index].extent;
  for (size_t start = index + 1, at = start;;) {
    owe(price::kStep);
    if (at != end && atoms_[at].kind != Atom::kBar) {
      at = atoms_[at].kind == Atom::kGroup ? atoms_[at].extent : at + 1;
      continue;
    }
    reached = united(reached, advance(start, at, subject, from));
    if (at == end) return reached;
    start = ++at;
  }
}

Pattern::Positions Pattern::advance_group(size_t index, Subject subject, const Positions& from) const {
  const std::string_view text = subject.text;
  const char kind = atoms_[index].group;
  if (kind == '@') return advance_alternatives(index, subject, from);
  if (kind == '?') return united(from, advance_alternatives(index, subject, from));
  Positions reached;
  if (kind == '!') {
    for (const size_t start : from) {
      const Positions excluded = advance_alternatives(index, subject, {start});
      charge(2 * static_cast<int64_t>(text.size() - start));
      Positions others;
      for (size_t at = start; at <= text.size(); at = next_character(text, at)) {
        if (!std::ranges::binary_search(excluded, at)) others.push_back(at);
      }
      reached = united(reached, others);
    }
    return reached;
  }
  if (kind == '*') reached = from;
  for (Positions frontier = from; !frontier.empty();) {
    frontier = advance_alternatives(index, subject, frontier);
    charge(price::kItem * static_cast<int64_t>(frontier.size()));
    std::erase_if(frontier, [&](size_t at) { return std::ranges::binary_search(reached, at); });
    if (frontier.empty()) break;
    if (!reached.empty() && frontier.front() < reached.back()) reached = united(reached, frontier);
    else reached.insert(reached.end(), frontier.begin(), frontier.end());
  }
  return reached;
}

}  // namespace fuelsh
