#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

namespace {

// Ends with the same plain line as the spec runner, which `./dev test` adds up.
class CountingReporter : public Catch::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void testRunEnded(const Catch::TestRunStats& stats) override {
    stream << stats.totals.testCases.passed << " passed, " << stats.totals.testCases.failed << " failed\n"
           << std::flush;
  }
};

}  // namespace

CATCH_REGISTER_REPORTER("counting", CountingReporter)
