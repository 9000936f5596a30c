// ed's lines. Every change is one splice, which the journal can take back.
#pragma once

#include <span>

#include "runtime/base/bytes.h"

namespace fuelsh::ed {

using Address = int64_t;  // from 1; 0 is the place before the first line

struct Line {
  Bytes text;             // without its newline
  uint64_t serial = 0;    // which marks refer to, since a line's address changes
  bool selected = false;  // by the `g` command that is running
};

class LineBuffer {
 public:
  Address size() const { return std::ssize(before_) + std::ssize(after_); }
  Line& at(Address address) {
    return address <= std::ssize(before_) ? before_[static_cast<size_t>(address - 1)]
                                          : after_[static_cast<size_t>(size() - address)];
  }
  Line new_line(Bytes text) { return {std::move(text), ++serials_}; }
  Vector<Line> copy(Address first, Address last);
  // Puts `lines` in the place of the `count` lines that follow `after`.
  void splice(Address after, Address count, Vector<Line> lines);
  // 0 if the line is gone.
  Address find(uint64_t serial);

  void begin_selection() { unselected_ = 0; }
  // The first selected line, which then is so no more; 0 if there is none.
  Address take_selected();

  // The splices from here on are what `undo` takes back. A second `undo` makes them again.
  void begin_change() { journal_.clear(); }
  bool undo();

 private:
  struct Splice {
    Address after;
    Address count;
    Vector<Line> lines;
  };

  // The lines on each side of the last change, so that changes near each other move few. The second is reversed.
  Vector<Line> before_;
  Vector<Line> after_;
  Vector<Splice> journal_;
  Address unselected_ = 0;  // so many lines at the start are known not to be selected
  uint64_t serials_ = 0;
};

}  // namespace fuelsh::ed
