#include "host/api/output_clipper.h"

#include <algorithm>

namespace fuelsh {
namespace {

constexpr size_t kLongestCharacter = 4;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string gap_line(uint64_t bytes) { return "\n[... " + std::to_string(bytes) + " bytes dropped ...]\n"; }

}  // namespace

std::unique_ptr<OutputClipper> OutputClipper::for_both_ends(uint64_t limit, std::string out, std::string err) {
  std::unique_ptr<OutputClipper> clipper = for_end(limit - limit / 2);
  clipper->most_start_ = static_cast<size_t>(limit / 2);
  clipper->streams_[0].text = std::move(out);
  clipper->streams_[1].text = std::move(err);
  for (Kept& stream : clipper->streams_) stream.written = stream.text.size();
  return clipper;
}

std::unique_ptr<OutputClipper> OutputClipper::for_end(uint64_t limit) {
  auto clipper = std::make_unique<OutputClipper>();
  clipper->most_end_ = static_cast<size_t>(limit);
  return clipper;
}

size_t OutputClipper::whole_characters(std::string_view text, size_t size) {
  for (size_t back = 0; back < kLongestCharacter && back <= size && size < text.size(); ++back) {
    if (!continues_character(text[size - back])) return size - back;
  }
  return size;
}

void OutputClipper::add(int fd, std::string_view text) {
  Kept& stream = streams_[fd - 1];
  stream.written += text.size();
  stream.text += text;
  // Only once there is as much to drop as to move, so that each byte is moved once. A cut looks at the byte after it.
  const size_t start = most_start_ + 1;
  if (stream.text.size() > start + 2 * most_end_) stream.text.erase(start, stream.text.size() - start - most_end_);
}

uint64_t OutputClipper::cut(Kept& stream, uint64_t room) const {
  if (stream.written <= room) return 0;
  std::string& text = stream.text;
  const size_t longest_line = gap_line(stream.written).size();
  const bool marks_gap = room >= 2 * longest_line;
  const auto kept = static_cast<size_t>(marks_gap ? room - longest_line : room);
  const size_t wanted_start = std::min(kept / 2, most_start_);
  const size_t start = whole_characters(text, wanted_start);
  size_t end = text.size() - (kept - wanted_start);
  for (size_t on = 1; on < kLongestCharacter && end < text.size() && continues_character(text[end]); ++on) ++end;
  const uint64_t dropped = stream.written - start - (text.size() - end);
  text.replace(start, end - start, marks_gap ? gap_line(dropped) : "");
  return dropped;
}

void OutputClipper::finish(Outcome& outcome) {
  const uint64_t limit = most_start_ + most_end_;
  auto& [out, err] = streams_;
  const uint64_t err_room = std::min(err.written, std::max(limit / 2, limit - std::min(limit, out.written)));
  outcome.dropped = cut(out, limit - err_room) + cut(err, err_room);
  outcome.out = std::move(out.text);
  outcome.err = std::move(err.text);
}

}  // namespace fuelsh
