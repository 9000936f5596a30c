// Batches. A build without threads leaves this file out.
#include <fuelsh/batch.hpp>

#include "host/c/handles.h"

namespace fuelsh::c {

FUELSH_HANDLE(fuelsh_batch, Batch);

}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

fuelsh_batch* fuelsh_batch_new(const fuelsh_options* options, unsigned threads, int flags) {
  return fuelsh_batch_new_with_setup(options, threads, flags, "", 0);
}

fuelsh_batch* fuelsh_batch_new_with_setup(const fuelsh_options* options, unsigned threads, int flags, const char* setup,
                                          size_t size) {
  return guarded([&] {
    check_flags(flags, FUELSH_BATCH_UNORDERED | FUELSH_BATCH_TIMING);
    BatchOptions given{.sandbox = sandbox_options(options),
                       .threads = threads,
                       .unordered = (flags & FUELSH_BATCH_UNORDERED) != 0,
                       .timing = (flags & FUELSH_BATCH_TIMING) != 0,
                       .setup = std::string(bytes_in(setup, size))};
    if (options == nullptr || !from(options).sets_timeout) given.sandbox.limits.timeout_ns = kBatchLimits.timeout_ns;
    return lend<fuelsh_batch>(*new Batch(std::move(given)));
  });
}

void fuelsh_batch_free(fuelsh_batch* batch) { discard(batch); }

int fuelsh_batch_full(const fuelsh_batch* batch) {
  return guarded([&] { return from(batch).full(); });
}

int fuelsh_batch_submit(fuelsh_batch* batch, const char* job, size_t size, uint64_t line) {
  return guarded([&] { from(batch).submit(std::string(bytes_in(job, size)), line); });
}

size_t fuelsh_batch_pending(const fuelsh_batch* batch) {
  return guarded([&] { return from(batch).pending(); });
}

fuelsh_bytes* fuelsh_batch_take(fuelsh_batch* batch, uint64_t timeout_ns) {
  return guarded([&] {
    std::optional<std::string> result = from(batch).take(timeout_ns);
    return result ? give<fuelsh_bytes>(std::move(*result)) : nullptr;
  });
}
