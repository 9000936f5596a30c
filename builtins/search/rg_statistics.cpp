#include "builtins/search/rg_statistics.h"

namespace fuelsh {
namespace {

class CountingRelay final : public Stream {
 public:
  explicit CountingRelay(Writer& destination) : destination_(destination) {}

  uint64_t count = 0;

 private:
  Errno write_all(std::string_view text) override {
    count += text.size();
    destination_.write(text);
    return destination_.flush();
  }

  Writer& destination_;
};

}  // namespace

RgStatistics::RgStatistics(Writer& destination) : out(make<CountingRelay>(destination)) {}

void RgStatistics::end_file(int64_t lines, uint64_t bytes) {
  lines_ += lines;
  files_with_matches_ += lines > 0 ? 1 : 0;
  ++files_;
  bytes_ += bytes;
}

// The times are zero, so that runs repeat.
void RgStatistics::report(bool printed_lines) {
  out.flush();
  const uint64_t printed = printed_lines ? static_cast<const CountingRelay*>(out.stream())->count : 0;
  out.print("\n{} matches\n{} matched lines\n{} files contained matches\n{} files searched\n", matches, lines_,
            files_with_matches_, files_);
  out.print("{} bytes printed\n{} bytes searched\n0.000000 seconds spent searching\n0.000000 seconds\n", printed,
            bytes_);
  out.flush();
}

}  // namespace fuelsh
