// The host's descriptors: a script cannot take them all, and one that finds none gets a true error.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <catch2/catch.hpp>

#include "host/api/host_descriptors.h"
#include "tests/net/loopback_server.h"
#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Access = HostFolder::Access;
using Catch::Contains;

// While it lives, the process can open only this many more files.
class FewDescriptors {
 public:
  explicit FewDescriptors(size_t spare) {
    descriptor_share();  // which is worked out once, from the true limit
    getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lowered{200, before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &lowered) == 0);
    for (int fd = 0; (fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0;) taken_.emplace_back(fd);
    taken_.resize(taken_.size() - spare);
  }
  ~FewDescriptors() { setrlimit(RLIMIT_NOFILE, &before_); }
  FewDescriptors(const FewDescriptors&) = delete;
  FewDescriptors& operator=(const FewDescriptors&) = delete;

 private:
  rlimit before_{};
  std::vector<HostDescriptor> taken_;
};

struct Mounted : Scratch {
  Mounted() { write("a", "one\ntwo\n"); }
  Sandbox sandbox(Access access) const {
    return Sandbox({.cwd = "/data", .mounts = {{HostFolder(folder, access), "/data"}}});
  }
};

constexpr const char* kHoard = R"(for ((i = 10; i < 1000; i++)); do eval "exec $i< a"; done; )";

}  // namespace

TEST_CASE_METHOD(Mounted, "a script's result does not depend on how many descriptors the host has", "[shortage]") {
  const std::string script = std::string(kHoard) + "cat <&10; cat <&999; ls";
  const Access access = GENERATE(Access::ReadOnly, Access::ReadWrite);
  const Outcome plenty = sandbox(access).run(script);
  CHECK(plenty.out == "one\ntwo\none\ntwo\na\n");
  Sandbox box = sandbox(access);
  const FewDescriptors few(3);
  CHECK(summary(box.run(script)) == summary(plenty));
}

TEST_CASE_METHOD(Mounted, "a job that hoards open files leaves its neighbours theirs", "[shortage]") {
  const std::string jobs =
      std::string(R"({"script": "cd /data; for ((i = 10; i < 1000; i++)); do eval \"exec $i< a\"; )") +
      R"(done; TZ=Asia/Tokyo date -d @0 +%H; cat a"})" + '\n';
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit lowered{100, before.rlim_max};
  descriptor_share();
  REQUIRE(setrlimit(RLIMIT_NOFILE, &lowered) == 0);
  const Outcome outcome =
      run_command({"batch", "-j4", "--mount-ro", folder + ":/data", "-"}, jobs + jobs + jobs + jobs);
  setrlimit(RLIMIT_NOFILE, &before);
  REQUIRE(lines_of(outcome.out).size() == 4);
  for (const std::string& line : lines_of(outcome.out)) CHECK_THAT(line, Contains(R"("09\none\ntwo\n")"));
}

TEST_CASE_METHOD(Mounted, "l_only_so_many_open_files_outlive_their_names", "[shortage]") {
  Sandbox box = sandbox(Access::ReadWrite);
  const FewDescriptors few(100);
  CHECK(box.run("mkdir d; seq 2 > d/f; seq 3 > g; exec 3< d/f 4< g 5>> log; echo 1 >&5;" + std::string(kHoard) +
                "mv d e; rm g; echo 2 >&5; cat - log <&3; cat <&4")
            .out == "1\n2\n1\n2\n1\n2\n3\n");
  CHECK_THAT(box.run(std::string(kHoard) + "rm a").err, Contains("Too many open files"));
  CHECK(box.run("rm a").status == 0);
}

TEST_CASE_METHOD(Mounted, "a file that the host has replaced is never read in its place", "[shortage]") {
  Sandbox box = sandbox(Access::ReadOnly);
  box.command("replace", [&](Call&) {
    std::filesystem::rename(write("b", "other\n"), folder + "/a");
    PooledDescriptor::close_all();
    return Reply{};
  });
  const Outcome outcome = box.run("exec 3< a; replace; cat <&3");
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Contains("Input/output error"));
}

TEST_CASE_METHOD(Mounted, "with no descriptor left, a run ends with the true cause, and later ones work",
                 "[shortage]") {
  const auto [script, expected] =
      GENERATE(std::pair("TZ=Asia/Tokyo date -d @0 +%H", "09\n"), std::pair("[[ -f a ]] && echo *", "a\n"));
  Sandbox box = sandbox(Access::ReadOnly);
  {
    const FewDescriptors none(0);
    const Outcome outcome = box.run(script);
    REQUIRE(outcome.trap);
    CHECK_THAT(outcome.trap->message, Contains("the host is out of memory or descriptors"));
    CHECK(outcome.out.empty());
    CHECK_THROWS_WITH(box.read_file("/data/a"), Contains("Too many open files"));
  }
  CHECK(box.run(script).out == expected);
}

#ifndef FUELSH_ASAN  // UBSan needs a pipe to check a virtual call
TEST_CASE("a request that the host had no descriptor for does not spoil the next", "[shortage]") {
  const LoopbackServer server([](const std::string&) { return "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"; });
  Sandbox box({.allow_net = {server.url()}});
  {
    const FewDescriptors none(0);
    CHECK(box.run("curl -sS " + server.url()).status != 0);
  }
  CHECK(box.run("curl -sS " + server.url()).out == "ok");
}
#endif

}  // namespace fuelsh::test
