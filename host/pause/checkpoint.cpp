#include "host/pause/checkpoint.h"

#include <algorithm>

#include "host/pause/packing.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr std::string_view kCheckpointMagic =
    "\x89"
    "fuelrun\n";
constexpr uint64_t kCheckpointVersion = 1;
constexpr size_t kChecksumBytes = sizeof(uint64_t);

std::string checksum_of(std::string_view bytes) {
  const Unmetered unmetered;
  const uint64_t hash = hash_bytes(bytes);
  return {reinterpret_cast<const char*>(&hash), kChecksumBytes};
}

}  // namespace

std::string Checkpoint::write() const {
  std::string data(kCheckpointMagic);
  Packer{data}(kCheckpointVersion, *this);
  return data += checksum_of(data);
}

Checkpoint Checkpoint::read(std::string_view data) {
  if (!data.starts_with(kCheckpointMagic)) throw Error("this is not a fuelsh checkpoint");
  expect_sound(data.size() > kCheckpointMagic.size() + kChecksumBytes, "it ends too soon");
  const std::string_view summed = data.substr(0, data.size() - kChecksumBytes);
  Unpacker in(summed.substr(kCheckpointMagic.size()));
  uint64_t format = 0;
  in(format);
  if (format != kCheckpointVersion) {
    throw Error("the checkpoint has format version " + std::to_string(format) + ", and this fuelsh reads up to " +
                std::to_string(kCheckpointVersion));
  }
  expect_sound(data.ends_with(checksum_of(summed)), "its checksum is wrong, or it is cut short");
  Checkpoint saved;
  in(saved);
  expect_sound(in.at_end(), "there is more after its end");
  const RunPosition& at = saved.position;
  expect_sound(at.fuel_billed >= 0 && at.fuel_billed <= at.fuel_used && at.fuel_billed <= Meter::kUnlimited,
               "its fuel is out of range");
  expect_sound(std::ranges::is_sorted(at.unheard, {}, &std::pair<uint64_t, CallNews>::first),
               "its calls are out of order");
  return saved;
}

}  // namespace fuelsh
