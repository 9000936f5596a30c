#include "builtins/awk/input.h"

namespace fuelsh::awk {

// Adds to what is left of the block.
bool Input::fill() {
  const Bytes more = ended_ ? Bytes() : reader_.chunk();
  ended_ = more.empty();
  if (ended_) return false;
  if (rest_.empty()) {
    block_ = more;
  } else if (more.buffer() == block_.buffer() && more.view().data() == rest_.data() + rest_.size()) {
    block_ = Bytes(more.buffer(), {rest_.data(), rest_.size() + more.size()});
  } else {
    block_.remove_prefix(block_.size() - rest_.size());
    block_.append(more);
  }
  rest_ = block_.view();
  return true;
}

RegexSpan Input::find_ending(const Terminator& terminator, size_t from) const {
  if (!terminator.regex) {
    const size_t at = rest_.find(terminator.byte, from);
    return {at, at + 1};
  }
  for (RegexSpan match; from < rest_.size() && terminator.regex->search(rest_, from, {&match, 1});
       from = match.end + 1) {
    // More input could make a match at the very end longer.
    if (match.end > match.begin) return match.end < rest_.size() || ended_ ? match : RegexSpan();
  }
  return {};
}

bool Input::next_slowly(const Terminator& terminator, std::string_view& record) {
  if (terminator.paragraphs) {
    while ((!rest_.empty() || fill()) && rest_[0] == '\n') take(0, 1);
  }
  for (size_t searched = 0;;) {
    if (const RegexSpan ending = find_ending(terminator, searched); ending.matched()) {
      record = take(ending.begin, ending.end - ending.begin);
      return true;
    }
    if (ended_) break;
    // A pattern is tried from the start each time, so a long record doubles between tries.
    const size_t held = rest_.size();
    searched = terminator.regex ? 0 : held;
    while (fill() && terminator.regex && held > Stream::kChunk && rest_.size() < 2 * held) {
    }
  }
  if (rest_.empty()) return false;
  const size_t newline = terminator.paragraphs && rest_.back() == '\n' ? 1 : 0;
  record = take(rest_.size() - newline, newline);
  return true;
}

}  // namespace fuelsh::awk
