// Files that the host fetches, through the C++ API and the C one.
#include <fuelsh/fuelsh.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <thread>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

// Answers at once, or keeps its questions for `answer_kept`.
class SampleSource final : public FileSource {
 public:
  void list(Fetch folder) override { take(std::move(folder)); }
  void read(Fetch file) override { take(std::move(file)); }
  void answer_kept() {
    for (Fetch& fetch : std::exchange(kept, {})) answer(fetch);
  }

  bool keeps = false;
  std::vector<Fetch> kept;
  std::atomic<int> asked = 0;

 private:
  static constexpr uint64_t kBig = 4 << 20;

  void take(Fetch fetch) {
    ++asked;
    if (keeps) kept.push_back(std::move(fetch));
    else answer(fetch);
  }
  static void answer(Fetch& fetch) {
    if (fetch.path().empty()) fetch.give_entries({{"src", FileInfo::Type::Directory}, {.name = "big", .size = kBig}});
    else if (fetch.path() == "src") fetch.give_entries({{.name = "b", .size = 6}, {.name = "a", .size = 6}});
    else fetch.give_contents(fetch.path() == "big" ? std::string(kBig, '\n') : fetch.path() + '\n');
  }
};

SandboxOptions over_source(const std::shared_ptr<SampleSource>& source) {
  return {.limits = {.memory = 1 << 20}, .mounts = {{HostFolder(source, HostFolder::Access::Overlay), "/repo"}}};
}

}  // namespace

TEST_CASE("a source's files are fetched once, when wanted, and billed to no sandbox", "[source][threads]") {
  const auto source = std::make_shared<SampleSource>();
  const SandboxOptions options = over_source(source);
  Sandbox first(options);
  CHECK(source->asked == 0);
  std::string seen[4];
  {
    std::vector<std::jthread> threads;
    for (std::string& out : seen)
      threads.emplace_back(
          [&] { out = Sandbox(options).run("wc -l </repo/big; echo x >>/repo/src/a; cat /repo/src/a").out; });
  }
  for (const std::string& out : seen) CHECK(out == "4194304\nsrc/a\nx\n");
  CHECK(first.read_file("/repo/big").value_or("").size() == 4 << 20);
  CHECK(first.run("cat /repo/src/a").out == "src/a\n");
  CHECK(source->asked == 4);
}

TEST_CASE("a source that answers late changes nothing in a result", "[source]") {
  const std::string script = "for i in 1 2 3; do echo $i; done & cat /repo/src/* | sort -r; wait; date +%N";
  const auto source = std::make_shared<SampleSource>();
  source->keeps = true;
  Sandbox box(over_source(source));
  Run run = box.start(script);
  int waits = 0;
  for (; run.step() == Step::Waiting; ++waits) {
    CHECK(run.step() == Step::Waiting);
    source->answer_kept();
  }
  CHECK(waits == 4);
  CHECK(summary(run.outcome()) == summary(Sandbox(over_source(std::make_shared<SampleSource>())).run(script)));
}

TEST_CASE("a failed fetch ends the run, and is asked again", "[source]") {
  const auto source = std::make_shared<SampleSource>();
  source->keeps = true;
  Sandbox box(over_source(source));
  box.start("ls /repo").step();  // and is dropped as it waits
  Run run = box.start("[[ -f /repo/big ]] || echo missing");
  CHECK(run.step() == Step::Waiting);
  source->kept.at(0).fail("offline");
  CHECK_THROWS_WITH(run.step(), "the file source could not list '': offline");
  CHECK(run.outcome().out == "");
  source->keeps = false;
  CHECK(box.run("ls /repo").out == "big\nsrc\n");
}

TEST_CASE("the C API has sessions, changes and file sources", "[c][source]") {
  const auto list = [](void*, fuelsh_fetch* fetch) {
    fuelsh_fetch_add_entry(fetch, "a", FUELSH_TYPE_FILE, FUELSH_NO_MODE, 2, FUELSH_NO_TIME, nullptr);
    fuelsh_fetch_finish(fetch, nullptr, 0);
  };
  const auto read = [](void*, fuelsh_fetch* fetch) { fuelsh_fetch_finish(fetch, fuelsh_fetch_path(fetch), 2); };
  const auto text = [](fuelsh_bytes* bytes) {
    REQUIRE(bytes != nullptr);
    std::string copy(fuelsh_bytes_data(bytes), fuelsh_bytes_size(bytes));
    fuelsh_bytes_free(bytes);
    return copy;
  };
  fuelsh_source* source = fuelsh_source_new(list, read, nullptr, nullptr);
  fuelsh_options* options = fuelsh_options_new();
  CHECK(fuelsh_options_add_source(options, source, "/repo", FUELSH_MOUNT_READ_WRITE) == FUELSH_ERROR);
  fuelsh_options_add_source(options, source, "/repo", FUELSH_MOUNT_OVERLAY);
  fuelsh_options_set_session(options, 1);
  fuelsh_options_set_truncate_output(options, 1);
  fuelsh_options_set_limit(options, FUELSH_LIMIT_OUTPUT, 4);
  fuelsh_sandbox* box = fuelsh_sandbox_new(options);
  fuelsh_source_free(source);
  fuelsh_options_free(options);
  fuelsh_sandbox* since = fuelsh_sandbox_fork(box);

  fuelsh_outcome* outcome = fuelsh_sandbox_run(box, "sleep 9 & echo x >/repo/b; echo 12345", FUELSH_STRLEN, nullptr);
  CHECK(fuelsh_outcome_jobs(outcome) == 1);
  CHECK(fuelsh_outcome_dropped(outcome) == 2);
  CHECK(text(fuelsh_outcome_text(outcome)).starts_with("125\n["));
  CHECK(fuelsh_files_edit(fuelsh_sandbox_files(box), "/repo/a", "a", 1, "z", 1, 0) == 1);
  fuelsh_changes* changes = fuelsh_sandbox_changes(box, since, nullptr);
  CHECK(fuelsh_strings_at(fuelsh_changes_paths(changes, FUELSH_CHANGED), 0, nullptr) == std::string("/repo/a"));
  CHECK_THAT(text(fuelsh_sandbox_diff(box, since, "/repo")), Catch::Contains("+++ b/b\n@@ -0,0 +1 @@\n+x\n"));
  CHECK(text(fuelsh_sandbox_export(box, "/repo")).size() == 6 * 512);
  CHECK_THAT(text(fuelsh_sandbox_describe(box)), Catch::Contains("The files in /repo are a private copy."));
  fuelsh_changes_free(changes);
  fuelsh_outcome_free(outcome);
  fuelsh_sandbox_free(since);
  fuelsh_sandbox_free(box);
}

}  // namespace fuelsh::test
