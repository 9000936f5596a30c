#include "runtime/regex/hyperscan.h"

#include "runtime/base/platform.h"
#include "runtime/base/unicode.h"
#include "runtime/process/kernel.h"
#include "runtime/regex/literal.h"

#ifdef FUELSH_HYPERSCAN
#include <dlfcn.h>  // lint: uncounted, since linking it would slow every start
#include <hs.h>
#endif

namespace fuelsh::re {
namespace {

// Loading and compiling take 25 to 90 ms, and save about 3 ns a byte on strings and under 1 ns on an expression.
constexpr size_t kSmallestForLiterals = 16 << 20;
constexpr size_t kSmallestForExpression = 128 << 20;
constexpr size_t kTableBytes = 8 << 20;
constexpr int64_t kCompileFuel = 10'000'000;

#ifdef FUELSH_HYPERSCAN
struct Library {
  Library() {
    void* const handle = platform::load(platform::Library::Hyperscan);
    const auto bind = [&]<class F>(F*& function, const char* name) {
      function = reinterpret_cast<F*>(dlsym(handle, name));
      return function != nullptr;
    };
    usable = handle != nullptr && bind(valid_platform, "hs_valid_platform") && valid_platform() == HS_SUCCESS &&
             bind(compile, "hs_compile") && bind(compile_literals, "hs_compile_lit_multi") &&
             bind(free_error, "hs_free_compile_error") && bind(alloc_scratch, "hs_alloc_scratch") &&
             bind(scan, "hs_scan") && bind(free_scratch, "hs_free_scratch") && bind(free_database, "hs_free_database");
  }

  bool usable = false;
  decltype(&hs_valid_platform) valid_platform = nullptr;
  decltype(&hs_compile) compile = nullptr;
  decltype(&hs_compile_lit_multi) compile_literals = nullptr;
  decltype(&hs_free_compile_error) free_error = nullptr;
  decltype(&hs_alloc_scratch) alloc_scratch = nullptr;
  decltype(&hs_scan) scan = nullptr;
  decltype(&hs_free_scratch) free_scratch = nullptr;
  decltype(&hs_free_database) free_database = nullptr;
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

int note_end(unsigned /*id*/, unsigned long long /*from*/, unsigned long long to, unsigned /*flags*/, void* end) {
  *static_cast<size_t*>(end) = to;
  return 1;
}
#endif

}  // namespace

bool Hyperscan::worthwhile(size_t input_bytes, Source source) {
  const size_t smallest = source == Source::Expression ? kSmallestForExpression : kSmallestForLiterals;
  return input_bytes >= smallest && current_meter->memory_room() >= 4 * kTableBytes;
}

Hyperscan::Hyperscan(Kernel& kernel, std::span<const std::string_view> patterns, [[maybe_unused]] Source source)
    : tables_(kTableBytes) {
  charge(kCompileFuel);
  Vector<const char*> texts;
  Vector<size_t> lengths;
  Vector<unsigned> ids;
  for (const std::string_view pattern : patterns) {
    ids.push_back(static_cast<unsigned>(texts.size()));
    texts.push_back(pattern.data());
    lengths.push_back(pattern.size());
  }
  const String expression(patterns[0]);
  Vector<unsigned> flags(patterns.size());
  kernel.scheduler.call_on_host([&] {
#ifdef FUELSH_HYPERSCAN
    const Library& hs = library();
    if (!hs.usable) return;
    if (source == Source::CaselessLiterals) std::fill(flags.begin(), flags.end(), HS_FLAG_CASELESS);
    hs_compile_error_t* error = nullptr;
    const hs_error_t result =
        source == Source::Expression
            ? hs.compile(expression.c_str(), 0, HS_MODE_BLOCK, nullptr, &database_, &error)
            : hs.compile_literals(texts.data(), flags.data(), ids.data(), lengths.data(),
                                  static_cast<unsigned>(texts.size()), HS_MODE_BLOCK, nullptr, &database_, &error);
    if (result == HS_SUCCESS) hs.alloc_scratch(database_, &scratch_);
    else hs.free_error(error);
#endif
  });
}

#ifdef FUELSH_HYPERSCAN
Hyperscan::~Hyperscan() {
  if (scratch_ != nullptr) library().free_scratch(scratch_);
  if (database_ != nullptr) library().free_database(database_);
}

std::optional<size_t> Hyperscan::earliest_end(std::string_view text, size_t from, bool only_ascii) {
  constexpr int64_t kCallInBytes = 128;
  // A table pays for a longer text in instalments, between which other tasks run.
  if (scratch_ == nullptr || credit_ < 0 || text.size() - from > kBytesPerBill) return std::nullopt;
  text.remove_prefix(from);
  size_t end = kNowhere;
  const hs_error_t result =
      library().scan(database_, text.data(), static_cast<unsigned>(text.size()), 0, scratch_, note_end, &end);
  // A table also reads the character after the match.
  const std::string_view read = end == kNowhere ? text : text.substr(0, end + 1);
  const bool good = (result == HS_SUCCESS || result == HS_SCAN_TERMINATED) && (!only_ascii || is_ascii(read));
  credit_ += (good ? 1 : -1) * static_cast<int64_t>(read.size()) - kCallInBytes;
  if (!good) return std::nullopt;
  return end == kNowhere ? kNowhere : from + end;
}
#else
Hyperscan::~Hyperscan() = default;

std::optional<size_t> Hyperscan::earliest_end(std::string_view /*text*/, size_t /*from*/, bool /*only_ascii*/) {
  return std::nullopt;
}
#endif

}  // namespace fuelsh::re
