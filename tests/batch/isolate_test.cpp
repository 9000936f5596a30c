// `fuelsh batch --isolate`, and the worker processes under it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "host/isolate/worker_process.h"
#include "tests/batch/workspace.h"
#include "tests/net/loopback_server.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

// For the drivers: the workers of the batch that was started last, and the one that has used the most CPU time.
const std::string kFindWorkers = R"sh(
    workers() { cat /proc/$batch/task/$batch/children; }
    ticks() { cut -d ' ' -f 14 /proc/$1/stat; }
    spinner() { while :; do for w in $(workers); do (($(ticks $w) > 20)) && echo $w && return; done; sleep 0.05; done; }
)sh";

// Stops early if the worker ends.
std::vector<std::string> await_replies(WorkerProcess& worker, size_t count) {
  std::vector<std::string> replies;
  while (replies.size() < count && worker.ending().empty()) {
    worker.flush();
    pollfd watched[] = {worker.wait_to_receive(), worker.wait_to_flush()};
    REQUIRE(poll(watched, 2, 60'000) > 0);
    worker.receive([&](std::string_view reply) { replies.emplace_back(reply); });
  }
  return replies;
}

}  // namespace

TEST_CASE_METHOD(Workspace, "confined workers have the mounts, time zones, libraries and network", "[batch]") {
  const LoopbackServer server([](const std::string& /*request*/) {
    return std::string("HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\nserved");
  });
  write("shown/sub/f", "shown\n");
  write("fixture/f", "fixture\n");
  const std::string jobs = R"({"script": "ls -R /ro; cat /ro/sub/f /f/f; echo own > /f/f", "changes": true})"
                           "\n"
                           R"({"script": "TZ=Asia/Tokyo date +%H%Z; awk 'BEGIN { print sin(1) }'"})"
                           "\n"
                           R"({"script": "seq 99999; echo; curl -sS $URL; wget -qO- $URL"})"
                           "\nnot a job\n";
  std::vector<std::string> arguments = {
      "batch",      "--mount-ro", folder + "/shown:/ro", "--overlay", folder + "/fixture:/f", "--allow-net",
      server.url(), "--env",      "URL=" + server.url()};
  const Outcome plain = run_command(arguments, jobs);
  arguments.emplace_back("--isolate");
  const Outcome isolated = run_command(arguments, jobs);
  CHECK((isolated.out == plain.out));
  CHECK(isolated.status == 1);
  for (const char* part : {R"(shown\nfixture\n)", R"(09JST\n0.841471\n)", "servedserved"})
    CHECK(Contains(part).match(isolated.out));
}

TEST_CASE_METHOD(Scratch, "a confined worker can reach nothing else of the host's", "[batch]") {
  const bool network = GENERATE(false, true);
  const std::string shown = write("shown/f", "");
  const std::string hidden = write("hidden", "");
  SandboxOptions options{.mounts = {{HostFolder(folder + "/shown", HostFolder::Access::ReadOnly), "/s"}}};
  if (network) options.allow_net = {"http://127.0.0.1:1"};
  const Confinement confinement(options);
  const OwnedFile inherited(open_to_read(hidden));
  const pid_t parent = getpid();
  setenv("FUELSH_TEST_SECRET", "1", 1);
  const auto try_all = [&](const std::string& /*request*/, std::string& reply) {
    const auto note = [&](const char* name, bool done) { reply += done ? std::string(name) + ' ' : ""; };
    note("descriptor", fcntl(inherited.fd, F_GETFD) >= 0);
    note("mounted", open(shown.c_str(), O_RDONLY) >= 0);
    note("hidden", confinement.limits_reading() && open(hidden.c_str(), O_RDONLY) >= 0);
    note("write", open(shown.c_str(), O_WRONLY) >= 0 || open(shown.c_str(), O_RDONLY | O_TRUNC) >= 0);
    note("change", unlink(shown.c_str()) == 0 || chmod(shown.c_str(), 0) == 0 || mkdir((shown + "2").c_str(), 0) == 0);
    note("local-socket", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
    note("socket", socket(AF_INET, SOCK_STREAM, 0) >= 0);
    note("signal", kill(parent, 0) == 0);
    note("process", fork() >= 0 || execl("/bin/true", "true", nullptr) == 0);
    note("environment", getenv("FUELSH_TEST_SECRET") != nullptr);
    rlimit data{};
    note("memory", getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_max == RLIM_INFINITY);
  };
  WorkerProcess worker({try_all, needed_descriptors(options), &confinement});
  worker.send({""});
  CHECK(await_replies(worker, 1) == std::vector<std::string>{network ? "mounted socket " : "mounted "});
}

TEST_CASE("a worker's parent learns which request it died of", "[batch]") {
  std::signal(SIGPIPE, SIG_IGN);
  const Confinement confinement({});
  const auto echo = [](const std::string& request, std::string& reply) {
    std::signal(SIGABRT, SIG_DFL);
    if (request == "crash") std::abort();
    reply += request;
  };
  WorkerProcess worker({echo, {}, &confinement});
  const std::string large(3 << 20, 'x');
  for (const std::string& request : std::vector<std::string>{"", large, "crash", "never", "run"})
    worker.send({request});
  CHECK((await_replies(worker, 5) == std::vector<std::string>{"", large}));
  CHECK(worker.ending() == "was ended by signal 6 (Aborted)");
  CHECK(worker.take_back() == 2);
}

TEST_CASE_METHOD(Workspace, "a worker that is killed loses only the job that it was running", "[batch]") {
  const std::string threads = GENERATE("-j1", "-j3");
  write("jobs", numbered_jobs(100) + kEndlessJob + numbered_jobs(100));
  write("innocent", numbered_jobs(100) + numbered_jobs(100));
  CHECK_THAT(drive(kFindWorkers + R"sh("$FUELSH" batch --isolate --fuel unlimited --timeout 200 -o out jobs )sh" +
                   threads + R"sh( & batch=$!
                     victim=$(spinner); grep Seccomp: /proc/$victim/status; kill -KILL $victim
                     wait $batch; (($? == 1)) || exit 1
                     sed -n 101p out; sed 101d out | cmp - <("$FUELSH" batch innocent))sh"),
             Contains("Seccomp:\t2") &&
                 Contains(R"({"line": 101, "id": "endless", "error": "the job's worker process was ended by signal 9 )"
                          R"x((Killed)", "aborted": true})x"));
}

TEST_CASE_METHOD(Workspace, "an idle worker that is killed loses nothing, and a co-process goes on", "[batch]") {
  CHECK(drive(kFindWorkers + R"sh(coproc { exec "$FUELSH" batch --isolate -j1; }; batch=$!
                for n in 1 2 3; do
                  echo '{"script": "exit '$n'"}' >&"${COPROC[1]}"; read -r result <&"${COPROC[0]}"; echo "${result:13:11}"
                  kill -KILL $(workers)
                done)sh") == "\"status\": 1\n\"status\": 2\n\"status\": 3\n");
}

TEST_CASE_METHOD(Workspace, "no job waits behind an endless one, and no worker outlives its batch", "[batch]") {
  write("jobs", numbered_jobs(200) + kEndlessJob + numbered_jobs(200));
  drive(kFindWorkers + R"sh(: > out
          "$FUELSH" batch --isolate -j2 --unordered --fuel unlimited --timeout unlimited -o out jobs & batch=$!
          until (($(wc -l < out) == 400)); do sleep 0.05; done
          left=$(spinner); kill -KILL $batch
          while grep -qs '^State:.R' /proc/$left/status; do sleep 0.05; done)sh");
}

TEST_CASE_METHOD(Workspace, "a worker that is stuck past its job's timeout is killed", "[batch]") {
  write("jobs", std::string(kEndlessJob) + numbered_jobs(1));
  CHECK_THAT(drive(kFindWorkers + R"sh("$FUELSH" batch --isolate -j1 --fuel unlimited --timeout 2 jobs & batch=$!
                     until w=$(workers) && [[ $w ]] && (($(ticks $w) > 3)); do sleep 0.01; done
                     kill -STOP $w; wait $batch; (($? == 1)))sh"),
             Contains("ran far past the job's timeout") && Contains(R"("stdout": "0\n")"));
}

}  // namespace fuelsh::test
