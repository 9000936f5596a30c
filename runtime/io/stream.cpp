#include "runtime/io/stream.h"

namespace fuelsh {
namespace {

class MemoryStream final : public Stream {
 public:
  explicit MemoryStream(Bytes contents) : rest_(std::move(contents)) {}
  void unread(const Bytes& rest) override { rest_.prepend(rest); }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    Bytes chunk = rest_.slice(0, most);
    rest_.remove_prefix(chunk.size());
    return chunk;
  }

  Bytes rest_;
};

}  // namespace

Ref<Stream> stream_of(Bytes contents) { return make<MemoryStream>(std::move(contents)); }

}  // namespace fuelsh
