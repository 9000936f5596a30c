// The two ways in which git makes objects smaller: zlib streams, and deltas against another object.
#pragma once

#include "builtins/archive/codec.h"
#include "builtins/git/store/object.h"
#include "runtime/base/function_ref.h"

namespace fuelsh::git {

String deflated(View head, View rest = {});

class Inflation {
 public:
  // `more` gives the stream's next bytes, and none at its end.
  explicit Inflation(FunctionRef<View()> more);

  // Gives how much of `room` was filled: all of it, unless the stream ended or is damaged.
  size_t read(std::span<char> room);
  // `start`, which was read already, and the rest of a stream of `size` bytes in all; nothing if it is damaged.
  std::optional<Bytes> finish(uint64_t size, View start = {});

 private:
  std::optional<uint32_t> take_bytes(int count);

  FunctionRef<View()> more_;
  std::unique_ptr<Codec> codec_;
  View input_;
  uint32_t sum_ = 1;
  Codec::Outcome outcome_ = Codec::Outcome::More;
};

// Nothing if the delta is damaged, or was made for another base.
std::optional<Bytes> apply_delta(View base, View delta);
// The number of a pack's offsets and of index version 4, whose every further byte adds one.
std::optional<uint64_t> take_offset_number(View& bytes);

}  // namespace fuelsh::git
