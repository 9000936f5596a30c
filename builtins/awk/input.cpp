#include "builtins/awk/input.h"

namespace fuelsh::awk {

Bytes Input::read() {
  if (clock_ != nullptr && reader_.stream() != nullptr) {
    const Result<Bytes> arrived = reader_.stream()->read(Stream::kChunk, later(clock_->now(), longest_wait_));
    timed_out_ = arrived.error() == Errno::TimedOut;
    if (timed_out_) return {};
    if (arrived) reader_.put_back(*arrived);
  }
  return reader_.chunk();
}

// Adds to what is left of the block.
bool Input::fill(const Terminator& terminator) {
  const Bytes more = ended_ || timed_out_ ? Bytes() : read();
  ended_ = more.empty() && !timed_out_;
  if (more.empty()) return false;
  const size_t before = context(terminator);
  const std::string_view kept(rest_.data() - before, rest_.size() + before);
  if (kept.empty()) {
    block_ = more;
  } else if (more.buffer() == block_.buffer() && more.view().data() == kept.data() + kept.size()) {
    block_ = Bytes(more.buffer(), {kept.data(), kept.size() + more.size()});
  } else {
    block_.remove_prefix(block_.size() - kept.size());
    block_.append(more);
  }
  rest_ = block_.view().substr(before);
  return true;
}

RegexSpan Input::find_ending(const Terminator& terminator, size_t from) const {
  if (!terminator.regex) {
    const size_t at = rest_.find(terminator.byte, from);
    return {at, at + 1};
  }
  const size_t before = context(terminator);
  const std::string_view text(rest_.data() - before, rest_.size() + before);
  from += before;
  for (RegexSpan match; from < text.size() && terminator.regex->search(text, from, {&match, 1}); from = match.end + 1) {
    if (match.end == match.begin) continue;
    // More input could make a match at the very end longer.
    return match.end < text.size() || ended_ ? RegexSpan{match.begin - before, match.end - before} : RegexSpan();
  }
  return {};
}

bool Input::next_slowly(const Terminator& terminator, std::string_view& record) {
  timed_out_ = false;
  if (terminator.paragraphs) {
    while ((!rest_.empty() || fill(terminator)) && rest_[0] == '\n') take(0, 1);
  }
  for (size_t searched = 0;;) {
    if (const RegexSpan ending = find_ending(terminator, searched); ending.matched()) {
      record = take(ending.begin, ending.end - ending.begin);
      return true;
    }
    if (timed_out_) return false;
    if (ended_) break;
    // A pattern is tried from the start each time, so a long record doubles between tries.
    const size_t held = rest_.size();
    searched = terminator.regex ? 0 : held;
    while (fill(terminator) && terminator.regex && held > Stream::kChunk && rest_.size() < 2 * held) {
    }
  }
  if (rest_.empty()) return false;
  const size_t newline = terminator.paragraphs && rest_.back() == '\n' ? 1 : 0;
  record = take(rest_.size() - newline, newline);
  return true;
}

}  // namespace fuelsh::awk
