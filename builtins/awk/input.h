// Cuts a stream into records.
#pragma once

#include "runtime/io/reader.h"
#include "runtime/regex/regex.h"
#include "runtime/task/scheduler.h"

namespace fuelsh::awk {

struct Terminator {
  char byte = '\n';
  bool paragraphs = false;
  Ref<Regex> regex;  // if null, the byte
};

class Input {
 public:
  Input() = default;
  explicit Input(Reader reader) : reader_(std::move(reader)), ended_(false) {}

  // False at the end. The record lies in block(), and lasts until the next call.
  bool next(const Terminator& terminator, std::string_view& record) {
    const void* found = terminator.regex ? nullptr : std::memchr(rest_.data(), terminator.byte, rest_.size());
    if (found == nullptr) return next_slowly(terminator, record);
    record = take(static_cast<size_t>(static_cast<const char*>(found) - rest_.data()), 1);
    return true;
  }
  // What ended that record.
  std::string_view ending(std::string_view record) const { return {record.data() + record.size(), rest_.data()}; }
  const Bytes& block() const { return block_; }
  Errno error() const { return timed_out_ ? Errno::TimedOut : reader_.error(); }
  // A read that waits longer fails, and may be tried again. 0 is no limit.
  void limit_wait(const Scheduler& clock, Nanoseconds longest) {
    clock_ = longest > 0 ? &clock : nullptr;
    longest_wait_ = longest;
  }

 private:
  std::string_view take(size_t size, size_t ending_size) {
    const std::string_view record(rest_.data(), size);
    rest_.remove_prefix(size + ending_size);
    charge(price::kItem + static_cast<int64_t>(size / 32));
    return record;
  }
  bool next_slowly(const Terminator& terminator, std::string_view& record);
  // 1 if the block holds a byte before the rest, which a pattern must see so that ^ matches only once.
  size_t context(const Terminator& terminator) const {
    return terminator.regex && !block_.empty() && rest_.data() != block_.view().data() ? 1 : 0;
  }
  RegexSpan find_ending(const Terminator& terminator, size_t from) const;
  Bytes read();
  bool fill(const Terminator& terminator);

  Reader reader_;
  Bytes block_;
  std::string_view rest_ = "";  // NOLINT(readability-redundant-string-init): memchr may not be given null
  bool ended_ = true;
  bool timed_out_ = false;
  const Scheduler* clock_ = nullptr;
  Nanoseconds longest_wait_ = 0;
};

}  // namespace fuelsh::awk
