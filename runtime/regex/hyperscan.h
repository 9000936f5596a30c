// Hyperscan, as a faster way to do what a finished table does. It is loaded on first use, and may be absent: so the
// same fuel and memory are charged whether or not it runs, and its callers charge for a scan as the table would.
#pragma once

#include <optional>
#include <span>

#include "runtime/base/text.h"

struct hs_database;
struct hs_scratch;

namespace fuelsh {
class Kernel;
}

namespace fuelsh::re {

class Hyperscan : public Allocated {
 public:
  enum class Source : uint8_t { Expression, Literals, CaselessLiterals };

  // Whether compiling is likely to be repaid by a scan of this many bytes.
  static bool worthwhile(size_t input_bytes, Source source);

  // The patterns must be of a shape that compiles quickly, and must not match the empty string.
  Hyperscan(Kernel& kernel, std::span<const std::string_view> patterns, Source source);
  ~Hyperscan();
  Hyperscan(const Hyperscan&) = delete;
  Hyperscan& operator=(const Hyperscan&) = delete;

  // Where the match that ends first ends, or kNowhere. Nothing if the table must be asked instead. Charges nothing.
  std::optional<size_t> earliest_end(std::string_view text, size_t from, bool only_ascii);

 private:
  MemoryHold tables_;
  hs_database* database_ = nullptr;
  hs_scratch* scratch_ = nullptr;
  int64_t credit_ = 1 << 20;  // bytes of scanning that it has saved, less the cost of its calls
};

}  // namespace fuelsh::re
