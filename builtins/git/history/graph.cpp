#include "builtins/git/history/graph.h"

#include <algorithm>

namespace fuelsh::git {
namespace {

void put_stroke(String& row, size_t column, char stroke) {
  if (row.size() <= column) row.resize(column + 1, ' ');
  row[column] = stroke;
}

// A wire that has far to go runs along the foot of the row, under those between. Gives the column that it gets to.
size_t run_along(String& row, size_t column, size_t home) {
  const size_t end = std::min(column, home + 3);
  for (size_t gap = end; gap + 1 < column; gap += 2) put_stroke(row, gap, '_');
  return end;
}

}  // namespace

void Graph::advance(const Commit* commit, std::span<Commit* const> parents, char mark) {
  follows_gap_ = undrawn_.has_value();
  if (follows_gap_) {
    straighten();
    come_to_rest();
  }
  rows_.clear();
  shown_ = 0;
  standing_ = wires_.size();
  const auto place = static_cast<size_t>(std::ranges::find(wires_, commit, &Wire::to) - wires_.begin());
  undrawn_ = connect(place, parents);
  undrawn_->mark = mark;
  width_ = 2 * std::max(standing_, place + 1) + undrawn_->push;
}

String Graph::separator() {
  if (!undrawn_) return next_row();
  if (std::exchange(follows_gap_, false)) return gap_row();
  straighten();
  String row = row_of({});
  for (size_t index = 0; index < standing_; ++index) row[2 * index] = '|';
  return row;
}

String Graph::rows_to_commit() {
  if (!undrawn_) return next_row();
  const Junction junction = *std::exchange(undrawn_, std::nullopt);
  String rows = follows_gap_ ? gap_row() + '\n' : String();
  rows += commit_rows(junction);
  straighten();
  if (junction.count > 1) draw_branching(junction);
  while (std::ranges::any_of(wires_, &Wire::is_away)) draw_drift();
  come_to_rest();
  return rows;
}

String Graph::next_row() { return is_settled() ? row_of(wires_) : std::move(rows_[shown_++]); }

Graph::Junction Graph::connect(size_t place, std::span<Commit* const> parents) {
  Junction junction{place, parents.size(), 2 * place};
  auto next = wires_.begin() + static_cast<ptrdiff_t>(place);
  if (next != wires_.end()) next = wires_.erase(next);
  const bool meets_neighbour = !parents.empty() && next != wires_.end() && next->to == parents.back();
  next = wires_.insert(next, parents.size(), Wire{nullptr, junction.column});
  for (const Commit* parent : parents) next++->to = parent;
  find_homes(parents);
  if (parents.size() < 2) return junction;

  junction.leans = wires_[place].home < junction.column;
  const size_t rightward = parents.size() - (junction.leans ? 2 : 1);
  junction.joins = rightward > 0 && meets_neighbour;
  junction.arm = rightward > 1 ? 2 * (rightward - 1) : 0;
  junction.push = 2 * (rightward - (junction.joins ? 1 : 0));
  return junction;
}

// Only a parent can have more than one wire.
void Graph::find_homes(std::span<Commit* const> parents) {
  Vector<size_t> parents_homes(parents.size(), kNowhere);
  size_t free_place = 0;
  for (Wire& wire : wires_) {
    charge(price::kItem + std::ssize(parents));
    const auto parent = static_cast<size_t>(std::ranges::find(parents, wire.to) - parents.begin());
    wire.home = parent < parents.size() ? std::min(parents_homes[parent], free_place) : free_place;
    if (parent < parents.size()) parents_homes[parent] = wire.home;
    if (wire.home == free_place) free_place += 2;
  }
}

// A wire that came to the row on a slant, and leaves it the same way, keeps that slant.
String Graph::commit_rows(const Junction& junction) {
  const std::span<Wire> right = std::span(wires_).subspan(junction.first + junction.count);
  const auto row_with = [&](char own_stroke) {
    String row = row_of(std::span(wires_).first(junction.first));
    put_stroke(row, junction.column, own_stroke);
    for (const Wire& wire : right) put_stroke(row, wire.column, wire.stroke);
    return row;
  };
  for (Wire& wire : right) {
    const bool goes_on = wire.stroke == '/' ? junction.push == 0 && wire.home < wire.column : junction.push > 0;
    if (!goes_on) wire.stroke = '|';
  }
  String above;
  for (size_t moved = 0; moved < junction.arm && !right.empty(); ++moved) {
    above += row_with('|') + '\n';
    for (Wire& wire : right) wire = {wire.to, wire.column + 1, wire.home, '\\'};
  }
  String row = row_with(junction.mark);
  for (size_t dash = 1; dash <= junction.arm; ++dash)
    put_stroke(row, junction.column + dash, dash < junction.arm ? '-' : '.');
  return above + row;
}

void Graph::draw_branching(const Junction& junction) {
  String row = row_of(std::span(wires_).first(junction.first));
  const size_t straight = junction.first + (junction.leans ? 1 : 0);
  const size_t end = junction.first + junction.count;
  if (junction.leans) {
    Wire& wire = wires_[junction.first];
    put_stroke(row, junction.column - 1, wire.stroke = '/');
    wire.column = run_along(row, junction.column - 1, wire.home);
  }
  for (size_t index = straight; index < wires_.size(); ++index) {
    Wire& wire = wires_[index];
    const size_t step = index < end ? 2 * (index - straight) : junction.push - junction.arm;
    wire.column += step;
    wire.stroke = step > 0 ? '\\' : '|';
    put_stroke(row, wire.column - (step > 0 ? 1 : 0), wire.stroke);
  }
  if (junction.joins) wires_.erase(wires_.begin() + static_cast<ptrdiff_t>(end - 1));
  rows_.push_back(std::move(row));
}

void Graph::draw_drift() {
  String row = row_of({});
  Vector<const Commit*> taken(width_);  // by column: where the wire that is in it leads
  bool foot_is_free = true;
  std::erase_if(wires_, [&](Wire& wire) {
    charge(price::kItem);
    if (wire.column > wire.home) {
      if (taken[--wire.column] == wire.to) return true;
      if (taken[wire.column] != nullptr && wire.column > wire.home) --wire.column;
    }
    taken[wire.column] = wire.to;
    wire.stroke = wire.column > wire.home ? '/' : '|';
    put_stroke(row, wire.column, wire.stroke);
    if (wire.stroke == '/' && std::exchange(foot_is_free, false)) wire.column = run_along(row, wire.column, wire.home);
    return false;
  });
  rows_.push_back(std::move(row));
}

void Graph::straighten() {
  for (Wire& wire : wires_) wire.stroke = '|';
}

void Graph::come_to_rest() {
  Vector<Wire> resting;
  for (const Wire& wire : wires_) {
    if (wire.home / 2 == resting.size()) resting.push_back({wire.to, wire.home, wire.home, wire.stroke});
    else if (wire.stroke == '/') resting[wire.home / 2].stroke = '/';
  }
  wires_ = std::move(resting);
}

String Graph::row_of(std::span<const Wire> wires) const {
  charge(price::kAllocation + static_cast<int64_t>(width_));
  String row(width_, ' ');
  for (const Wire& wire : wires) put_stroke(row, wire.column, '|');
  return row;
}

}  // namespace fuelsh::git
