#include "builtins/search/line_search.h"

#include <algorithm>

namespace fuelsh {
namespace {

class LineSearch {
 public:
  LineSearch(const Regex& regex, const Selection& selection, LineSink& sink)
      : regex_(regex), selection_(selection), sink_(sink), has_context_(selection.before > 0 || selection.after > 0) {}

  int64_t run(Reader& input) {
    // Unlimited context is every line, even if none is selected.
    if (selection_.after == Selection::kAll) after_left_ = Selection::kAll;
    while (!finished()) {
      block_ = {};
      block_ = selection_.whole_input ? input.all() : input.lines(selection_.delimiter);
      if (block_.empty() || !sink_.begin_block(block_, offset_)) break;
      text_ = block_.view();
      counted_ = resume_ = 0;
      search_block();
      if (count_ == selection_.most && finished()) {
        input.put_back(block_.slice(std::min(resume_, text_.size())));
        input.hand_back();
      } else {
        number_at(text_.size());
      }
      offset_ += text_.size();
    }
    return count_;
  }

 private:
  struct HeldLine {
    Bytes text;
    int64_t number;
    uint64_t offset;
  };

  bool finished() const { return stopped_ || (count_ == selection_.most && after_left_ == 0); }

  RegexSpan line_at(size_t at) const {
    const RegexSpan line{at, std::min(text_.find(selection_.delimiter, at), text_.size())};
    charge(price::kItem + current_meter->fuel_for(line.end - at, price::kCopy));
    return line;
  }

  RegexSpan next_matching_line(size_t at) const {
    if (selection_.delimiter == '\n') return regex_.find_line(text_, at);
    while (at < text_.size()) {
      const RegexSpan record = line_at(at);
      if (regex_.matches(record.of(text_))) return record;
      at = record.end + 1;
    }
    return {};
  }

  void search_block() {
    for (size_t at = 0; at < text_.size() && !finished();) {
      const RegexSpan line = count_ < selection_.most ? next_matching_line(at) : RegexSpan{};
      const size_t gap_end = line.matched() ? line.begin : text_.size();
      if (selection_.invert) select_lines(at, gap_end);
      else pass_over(at, gap_end);
      if (!line.matched()) return;
      at = std::min(line.end + 1, text_.size());
      if (selection_.invert) pass_over(line.begin, at);
      else select(line);
    }
  }

  int64_t number_at(size_t at) {
    if (!selection_.numbered) return 0;
    number_ += count_occurrences(text_.substr(counted_, at - counted_), selection_.delimiter);
    counted_ = at;
    return number_;
  }

  void show(std::string_view text, int64_t number, uint64_t offset, bool selected) {
    charge(price::kItem);
    stopped_ = stopped_ || !sink_.show({text, number, offset, selected, offset != shown_until_});
    shown_until_ = offset + text.size() + 1;
  }
  void show(RegexSpan line, bool selected) {
    show(line.of(text_), number_at(line.begin), offset_ + line.begin, selected);
  }

  void select(RegexSpan line) {
    if (stopped_) return;
    for (size_t index = held_.size() - std::min<size_t>(held_.size(), selection_.before); index < held_.size();
         ++index) {
      show(held_[index].text, held_[index].number, held_[index].offset, false);
    }
    held_.clear();
    show(line, true);
    ++count_;
    resume_ = line.end + 1;
    after_left_ = selection_.after;
  }

  void select_lines(size_t at, size_t end) {
    const std::string_view lines = text_.substr(at, end - at);
    const bool in_bulk = !has_context_ && selection_.most == Selection::kAll && lines.ends_with(selection_.delimiter);
    if (in_bulk && sink_.show_all(lines)) {
      count_ += count_occurrences(lines, selection_.delimiter);
      return;
    }
    while (at < end && !stopped_ && count_ < selection_.most) {
      const RegexSpan line = line_at(at);
      select(line);
      at = line.end + 1;
    }
    pass_over(at, end);
  }

  // Lines that are not selected: the first may follow a selected one, and the last may come to precede one.
  void pass_over(size_t at, size_t end) {
    if (!has_context_) return;
    for (; at < end && after_left_ > 0 && !stopped_; --after_left_) {
      const RegexSpan line = line_at(at);
      show(line, false);
      at = line.end + 1;
    }
    size_t start = end;
    for (int64_t wanted = selection_.before; wanted > 0 && start > at; --wanted) {
      start = start < 2 ? 0 : text_.rfind(selection_.delimiter, start - 2) + 1;
    }
    if (held_.size() / 2 > static_cast<size_t>(selection_.before))
      held_.erase(held_.begin(), held_.end() - selection_.before);
    while (start < end) {
      const RegexSpan line = line_at(start);
      charge_bytes(line.end - start, price::kByteLoop);
      held_.push_back({block_.slice(start, line.end - start), number_at(start), offset_ + start});
      start = line.end + 1;
    }
  }

  const Regex& regex_;
  const Selection& selection_;
  LineSink& sink_;
  const bool has_context_;
  Bytes block_;
  std::string_view text_;
  Vector<HeldLine> held_;
  uint64_t offset_ = 0;  // of the block
  uint64_t shown_until_ = UINT64_MAX;
  size_t counted_ = 0;  // where in the block line `number_` lies
  size_t resume_ = 0;   // where in the block the last selected line ends
  int64_t number_ = 1;
  int64_t count_ = 0;
  int64_t after_left_ = 0;
  bool stopped_ = false;
};

}  // namespace

int64_t search_lines(Reader& input, const Regex& regex, const Selection& selection, LineSink& sink) {
  if (input.stream() != nullptr && selection.most > 1) regex.expect(input.stream()->stat().size);
  return LineSearch(regex, selection, sink).run(input);
}

size_t peek_for_nul(Reader& input, size_t most) {
  const Bytes first = input.chunk(most);
  input.put_back(first);
  return first.view().find('\0');
}

void turn_nuls_into_newlines(Bytes& block) {
  charge_bytes(block.size(), price::kByteLoop);
  char* const bytes = block.edit();
  std::replace(bytes, bytes + block.size(), '\0', '\n');
}

int64_t count_occurrences(std::string_view text, char byte) {
  charge_bytes(text.size(), price::kCopy);
  int64_t count = 0;
  while (text.size() >= 4 * sizeof(Lanes)) {
    Lanes tallies{};
    for (int round = 0; round < UINT8_MAX && text.size() >= sizeof(Lanes); ++round, text.remove_prefix(sizeof(Lanes))) {
      Lanes lanes;
      std::memcpy(&lanes, text.data(), sizeof lanes);
      tallies -= reinterpret_cast<Lanes>(lanes == static_cast<uint8_t>(byte));
    }
    for (size_t lane = 0; lane < sizeof(Lanes); ++lane) count += tallies[lane];
  }
  return count + std::ranges::count(text, byte);
}

}  // namespace fuelsh
