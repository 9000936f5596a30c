#include "builtins/text/ed/buffer.h"

#include <algorithm>
#include <ranges>

namespace fuelsh::ed {
namespace {

void move_last_line(Vector<Line>& from, Vector<Line>& to) {
  charge(price::kItem);
  to.push_back(std::move(from.back()));
  from.pop_back();
}

}  // namespace

Vector<Line> LineBuffer::copy(Address first, Address last) {
  charge((last - first + 1) * price::kItem);
  Vector<Line> lines;
  for (Address address = first; address <= last; ++address) lines.push_back(at(address));
  return lines;
}

void LineBuffer::splice(Address after, Address count, Vector<Line> lines) {
  charge(price::kFileOperation + std::ssize(lines) * price::kItem);
  while (std::ssize(before_) > after) move_last_line(before_, after_);
  while (std::ssize(before_) < after) move_last_line(after_, before_);
  Splice& reverse = journal_.emplace_back(Splice{after, std::ssize(lines), {}});
  while (std::ssize(reverse.lines) < count) move_last_line(after_, reverse.lines);
  for (Line& line : lines) before_.emplace_back(std::move(line)).selected = false;
  if (unselected_ > after) unselected_ = std::max(unselected_ - count, after) + reverse.count;
}

Address LineBuffer::find(uint64_t serial) {
  charge(size() * price::kStep);
  Address address = size();
  while (address > 0 && at(address).serial != serial) --address;
  return address;
}

Address LineBuffer::take_selected() {
  while (unselected_ < size()) {
    charge(price::kStep);
    if (std::exchange(at(++unselected_).selected, false)) return unselected_;
  }
  return 0;
}

bool LineBuffer::undo() {
  Vector<Splice> splices = std::exchange(journal_, {});
  for (Splice& step : std::views::reverse(splices)) splice(step.after, step.count, std::move(step.lines));
  return !splices.empty();
}

}  // namespace fuelsh::ed
