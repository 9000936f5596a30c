#include "builtins/git/history/graph.h"

#include <algorithm>

namespace fuelsh::git {

void Graph::advance(const Commit* commit, std::span<Commit* const> parents, char mark) {
  skipped_ = !std::exchange(is_drawn_, false);
  commit_ = commit;
  parents_.assign(parents.begin(), parents.end());
  mark_ = mark;
  last_lane_ = own_lane_;
  last_growth_ = std::exchange(growth_, 0);
  rows_.clear();
  shown_ = 0;
  assign_lanes();
}

void Graph::assign_lanes() {
  lanes_ = std::exchange(below_, {});
  own_lane_ = static_cast<int>(std::ranges::find(lanes_, commit_) - lanes_.begin());
  edges_.assign(2 * (lanes_.size() + parents_.size()) + 2, -1);
  width_ = 0;
  for (int lane = 0; lane < std::max(lane_count(), own_lane_ + 1); ++lane) {
    if (lane != own_lane_) {
      add_edge(lanes_[static_cast<size_t>(lane)], false);
      continue;
    }
    for (size_t parent = 0; parent < parents_.size(); ++parent)
      add_edge(parents_[parent], parent == 0 && parents_.size() > 1);
    if (parents_.empty()) width_ += 2;
  }
  while (edges_.size() > 1 && edges_.back() < 0) edges_.pop_back();
}

void Graph::add_edge(const Commit* to, bool is_first_of_merge) {
  charge(price::kItem + std::ssize(below_) * price::kStep);
  const auto lane = static_cast<int>(std::ranges::find(below_, to) - below_.begin());
  if (lane == std::ssize(below_)) below_.push_back(to);
  if (is_first_of_merge) {
    const int distance = own_lane_ - lane;
    leans_left_ = distance > 0;
    growth_ = dashes() + 1;
    if (leans_left_) {
      at(edges_, width_ - std::max(2 * distance - 3, 1)) = lane;
      return;
    }
  } else if (growth_ > 0 && width_ >= 2 && at(edges_, width_ - 2) == lane) {
    growth_ = -1;  // it joins the merge's last edge at once
    return;
  }
  at(edges_, width_) = lane;
  width_ += 2;
}

bool Graph::edges_are_home() const {
  for (size_t column = 0; column < edges_.size(); ++column) {
    if (edges_[column] >= 0 && static_cast<size_t>(edges_[column]) != column / 2) return false;
  }
  return true;
}

void Graph::add_row(String row) {
  charge(price::kAllocation + 2 * (std::ssize(row) + std::ssize(edges_)) * price::kStep);
  if (row.size() < width()) row.resize(width(), ' ');
  rows_.push_back(std::move(row));
}

void Graph::draw() {
  if (std::exchange(is_drawn_, true)) return;
  if (skipped_) {
    add_row("...");
    last_ = Last::Straight;
  }
  if (parents_.size() > 2 && own_lane_ + 1 < lane_count()) draw_room_for_octopus();
  commit_row_ = rows_.size();
  draw_commit();
  last_ = Last::Straight;
  if (parents_.size() > 1) draw_fork();
  while (!edges_are_home()) draw_slants();
}

void Graph::draw_room_for_octopus() {
  for (int step = 0; step < 2 * dashes(); ++step) {
    String row;
    for (int lane = 0; lane < lane_count(); ++lane) {
      const bool slants = lane > own_lane_ && (step > 0 || (last_ == Last::Fork && last_lane_ < lane));
      row.append(1, slants ? '\\' : '|').append(static_cast<size_t>(lane == own_lane_ ? step + 1 : 1), ' ');
    }
    add_row(std::move(row));
    last_ = Last::Straight;
  }
}

void Graph::draw_commit() {
  String row;
  const auto edge = [](Vector<int>& columns, int column) {
    return column < std::ssize(columns) ? at(columns, column) : -1;
  };
  for (int lane = 0; lane < std::max(lane_count(), own_lane_ + 1); ++lane) {
    if (lane == own_lane_) {
      row += mark_;
      if (parents_.size() > 2 && dashes() > 0) row.append(static_cast<size_t>(2 * dashes() - 1), '-') += '.';
    } else if (lane > own_lane_ && growth_ > 0) {
      row += growth_ > 1 || (last_ == Last::Fork && last_growth_ > 0 && last_lane_ < lane) ? '\\' : '|';
    } else {
      row += last_ == Last::Slant && edge(drawn_, 2 * lane + 1) == lane && edge(edges_, 2 * lane) < lane ? '/' : '|';
    }
    row += ' ';
  }
  add_row(std::move(row));
}

void Graph::draw_fork() {
  String row;
  bool passed_first_parent = false;
  for (int lane = 0; lane < own_lane_; ++lane) {
    row += '|';
    if (!leans_left_ || lane + 1 != own_lane_) row += passed_first_parent ? '_' : ' ';
    passed_first_parent |= lanes_[static_cast<size_t>(lane)] == parents_[0];
  }
  row += leans_left_ ? "/|" : "|";
  for (size_t parent = leans_left_ ? 2 : 1; parent < parents_.size(); ++parent)
    row += growth_ > 0 || parent + 1 < parents_.size() ? "\\ " : "\\";
  if (growth_ == 0) row += ' ';
  for (int lane = own_lane_ + 1; lane < lane_count(); ++lane) row += growth_ > 0 ? "\\ " : "| ";
  add_row(std::move(row));
  last_ = Last::Fork;
}

// The first edge that moves may go all the way home, along a line of underscores.
void Graph::draw_slants() {
  Vector<int> moved(edges_.size(), -1);
  int level_end = -1;
  int level_lane = -1;
  for (int column = 0; column < std::ssize(edges_); ++column) {
    const int lane = at(edges_, column);
    if (lane < 0) continue;
    if (2 * lane >= column) at(moved, column) = lane;
    if (2 * lane >= column || at(moved, column - 1) == lane) continue;
    const int landing = at(moved, column - 1) < 0 || column < 2 ? column - 1 : column - 2;
    at(moved, landing) = lane;
    if (level_end >= 0) continue;
    level_end = landing;
    level_lane = lane;
    for (int between = 2 * lane + 3; between < column - 2; between += 2) at(moved, between) = lane;
  }
  drawn_ = edges_ = std::move(moved);
  if (edges_.back() < 0) edges_.pop_back();
  String row;
  for (int column = 0; column < std::ssize(edges_); ++column) {
    int& lane = at(edges_, column);
    const char stroke = lane < 0                                    ? ' '
                        : 2 * lane == column                        ? '|'
                        : lane == level_lane && column != level_end ? '_'
                                                                    : '/';
    if (stroke == '_' ? column != 2 * lane + 3 : stroke == '/' && column <= level_end && contains(row, '_')) lane = -1;
    row += stroke;
  }
  add_row(std::move(row));
  last_ = Last::Slant;
}

String Graph::separator() {
  if (is_drawn_ || skipped_ || (parents_.size() > 2 && dashes() > 0 && own_lane_ + 1 < lane_count())) return next_row();
  String row;
  for (int lane = 0; lane < lane_count(); ++lane)
    row.append("|").append(lane == own_lane_ && parents_.size() > 2 ? 2 * (parents_.size() - 2) : 1, ' ');
  last_ = Last::Straight;
  if (row.size() < width()) row.resize(width(), ' ');
  return row;
}

String Graph::rows_to_commit() {
  draw();
  String text;
  while (shown_ < commit_row_) text += next_row() + '\n';
  return text + next_row();
}

String Graph::next_row() {
  draw();
  if (!is_settled()) return std::move(rows_[shown_++]);
  charge(price::kAllocation + width_ * price::kStep);
  String row(std::max(width(), 2 * below_.size()), ' ');
  for (size_t lane = 0; lane < below_.size(); ++lane) row[2 * lane] = '|';
  return row;
}

}  // namespace fuelsh::git
