// The picture that `log --graph` draws to the left of the commits.
//
// It is made of wires, each of which runs down to a commit that is still to come. At rest they stand in every second
// column. A commit puts wires to its parents in place of its own, and then each wire drifts left, a row at a time,
// until it is home: in the first free place, or on an earlier wire to the same commit.
//
//     | | *        the third wire's commit, whose parent is the first wire's too
//     | |/         its wire drifts,
//     |/|          steps over the second, and joins the first
#pragma once

#include "builtins/git/store/commits.h"

namespace fuelsh::git {

class Graph {
 public:
  // `parents` are those that will be shown. If this commit's rows are not asked for, dots mark the gap.
  void advance(const Commit* commit, std::span<Commit* const> parents, char mark);
  // The row for the blank line before the commit.
  String separator();
  // The rows up to the commit's own, which has no newline.
  String rows_to_commit();
  // For each further line. Once the wires are home, they run straight.
  String next_row();
  bool is_settled() const { return shown_ >= rows_.size(); }
  size_t width() const { return width_; }

 private:
  struct Wire {
    const Commit* to;
    size_t column;
    size_t home = 0;
    char stroke = '|';  // as the last row drew it

    bool is_away() const { return column > home + 1; }
  };
  // How a commit's wires leave it.
  struct Junction {
    size_t first;  // among the wires
    size_t count;
    size_t column;
    char mark = '*';
    bool leans = false;  // the first parent of a merge has a wire further left, and heads straight for it
    bool joins = false;  // the last has the next wire to the right, and needs no room
    size_t arm = 0;      // the columns that the dashes of an octopus take
    size_t push = 0;     // how far the wires to its right must move
  };

  Junction connect(size_t place, std::span<Commit* const> parents);
  void find_homes(std::span<Commit* const> parents);
  String commit_rows(const Junction& junction);
  void draw_branching(const Junction& junction);
  void draw_drift();
  void straighten();
  void come_to_rest();
  String row_of(std::span<const Wire> wires) const;
  String gap_row() const { return formatted("{:{}}", "...", width_); }

  Vector<Wire> wires_;  // from left to right
  size_t width_ = 0;
  size_t standing_ = 0;  // how many wires there were above the commit
  std::optional<Junction> undrawn_;
  bool follows_gap_ = false;
  Vector<String> rows_;  // below the commit's
  size_t shown_ = 0;
};

}  // namespace fuelsh::git
