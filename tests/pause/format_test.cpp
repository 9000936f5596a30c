// The stored form of a checkpoint: its kept sample, its secrets, and damage to it.
#include <fstream>
#include <random>

#include "host/pause/checkpoint.h"
#include "tests/fuzz/altered_checkpoint.h"
#include "tests/pause/stepping.h"

namespace fuelsh::test {

// Only for a version of the format that no release has yet written. No release has the sample's name, so it is always
// replayed as an earlier one's is.
TEST_CASE("write the sample of the checkpoint format", "[.sample]") {
  Checkpoint saved = Checkpoint::read(fuzz::record_sample());
  saved.release += "+sample";
  CHECK((std::ofstream(fuzz::kSampleCheckpoint) << saved.write()).good());
}

TEST_CASE("the sample of the checkpoint format resumes", "[paused]") {
  const std::string saved = GENERATE(true, false) ? read_text(fuzz::kSampleCheckpoint) : fuzz::record_sample();
  CHECK_THAT(saved, !Catch::Contains("the-secret-key"));
  CHECK_THAT(Checkpoint::read(saved).journal, !Catch::Contains("key=hidden"));
  fuzz::SampleHost host;
  Run run = host.sandbox.resume(saved, host.options());
  CHECK(host.callbacks == 0);
  host.finish(run);
  CHECK(host.output == "third again\nfed later\n");

  fuzz::SampleHost collecting;
  run = collecting.sandbox.resume(saved);
  CHECK(collecting.finish(run).out ==
        "argument\nanswered\nwritten by the host\nrm: 126\nrefused\necho: 1\nmounted\nfetched\nmeanwhile\nfed early\n"
        "third again\nfed later\n");
}

TEST_CASE("no change to a checkpoint does worse than an error", "[paused]") {
  std::mt19937 random(2);
  int resumed = 0;
  constexpr int kRounds = 300;
  for (int round = 0; round < kRounds; ++round) {
    std::string changes(5 + 4 * (round % 3 / 2), '\0');
    for (char& byte : changes) byte = static_cast<char>(random());
    CAPTURE(round);
    resumed += fuzz::alter_checkpoint(changes) ? 1 : 0;
  }
  CHECK(resumed > kRounds / 20);
  CHECK(resumed < kRounds / 2);
}

}  // namespace fuelsh::test
