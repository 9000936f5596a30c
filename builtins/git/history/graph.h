// The lanes that `log --graph` draws to the left of the commits.
//
// Each lane waits for one commit, and takes two columns. A commit hands its lane to its parents. Edges that then stand
// to the right of the lane that they belong to slant left, a column a row, until all are in place.
#pragma once

#include "builtins/git/store/commits.h"

namespace fuelsh::git {

class Graph {
 public:
  // `parents` are those that will be shown.
  void advance(const Commit* commit, std::span<Commit* const> parents, char mark);
  // The row for the blank line before the commit.
  String separator();
  // The rows up to the commit's own, which has no newline.
  String rows_to_commit();
  // For each further line. Once the lanes are in place, they run straight.
  String next_row();
  bool is_settled() const { return shown_ >= rows_.size(); }
  size_t width() const { return static_cast<size_t>(width_); }

 private:
  enum class Last : uint8_t { Straight, Fork, Slant };

  void assign_lanes();
  void add_edge(const Commit* to, bool is_first_of_merge);
  void draw();
  void draw_room_for_octopus();
  void draw_commit();
  void draw_fork();
  void draw_slants();
  bool edges_are_home() const;
  void add_row(String row);
  int lane_count() const { return static_cast<int>(lanes_.size()); }
  int dashes() const { return static_cast<int>(parents_.size()) - (leans_left_ ? 3 : 2); }
  static int& at(Vector<int>& columns, int column) { return columns[static_cast<size_t>(column)]; }

  const Commit* commit_ = nullptr;
  Vector<const Commit*> parents_;
  char mark_ = '*';
  Vector<const Commit*> lanes_;  // above the commit
  Vector<const Commit*> below_;
  Vector<int> edges_;  // for each column, the lane below to which its edge leads, or -1
  Vector<int> drawn_;  // the same, as the last slanting row showed it
  int own_lane_ = 0;
  int width_ = 0;
  bool leans_left_ = false;  // a merge whose first parent has a lane further left
  int growth_ = 0;           // how many lanes a merge pushes its neighbours to the right
  Last last_ = Last::Straight;
  int last_lane_ = 0;
  int last_growth_ = 0;
  bool skipped_ = false;
  bool is_drawn_ = true;
  Vector<String> rows_;
  size_t commit_row_ = 0;
  size_t shown_ = 0;
};

}  // namespace fuelsh::git
