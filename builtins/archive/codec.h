// zlib, libbz2, liblzma and libzstd behind one metered interface.
#pragma once

#include <memory>
#include <span>

#include "runtime/base/memory.h"

namespace fuelsh {

// Deflate is gzip's data without its wrapping, as zip holds it.
enum class Compression : uint8_t { None, Gzip, Bzip2, Xz, Zstd, Deflate };

// What a gzip header says of the file that went in.
struct Original {
  String name;
  uint32_t modified = 0;
};

struct EncoderSettings {
  int level = -1;              // the format's usual one
  uint64_t size = UINT64_MAX;  // of the input, if it is known
  Original original;
  bool checksum = true;  // zstd may go without
};

class Codec : public Allocated {
 public:
  enum class Outcome : uint8_t { More, End, Corrupt, WrongSum };

  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Takes from the front of both. `last` tells an encoder that the input, which is then empty, is over.
  Outcome step(std::string_view& input, std::span<char>& room, bool last);
  virtual Original original() const { return {}; }

 protected:
  // `usual` covers the slowest bytes that are known for the format. Bytes that only repeat a pattern of at most
  // `longest_pattern`, as zeros and the output of `yes` do, leave it nothing to search for.
  struct Tariff {
    Rate usual;
    Rate repeated{};
    size_t longest_pattern = 0;

    int64_t fuel_for(std::string_view bytes) const;
  };

  Codec(Tariff input, Tariff output) : input_(input), output_(output) {}
  virtual Outcome call(std::string_view& input, std::span<char>& room, bool last) = 0;

  // The libraries' allocator. Nothing may be thrown through them, so it fails, and check_memory traps afterwards.
  template <class Size>
  static void* take_memory(void* self, Size count, Size size) {
    return static_cast<Codec*>(self)->take_bytes(static_cast<size_t>(count) * static_cast<size_t>(size));
  }
  static void* take_block(void* self, size_t size) { return take_memory<size_t>(self, 1, size); }
  static void free_memory(void* self, void* block);
  void check_memory() const;

 private:
  void* take_bytes(size_t size);

  Tariff input_;
  Tariff output_;
  bool starved_ = false;
};

std::unique_ptr<Codec> make_encoder(Compression kind, const EncoderSettings& settings);
// For one member: a file may hold several, one after another.
std::unique_ptr<Codec> make_decoder(Compression kind);

inline constexpr size_t kLongestMagic = 6;
Compression compression_of(std::string_view first_bytes);
// Whether these last bytes of a file could have been the start of a member.
bool is_cut_magic(Compression kind, std::string_view last_bytes);

uint32_t add_to_crc32(uint32_t crc, std::string_view bytes);

}  // namespace fuelsh
