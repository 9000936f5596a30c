// Sessions, truncated output, and what changed.
#include <catch2/catch.hpp>
#include <random>
#include <thread>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

Sandbox new_session(const Limits& limits = {}) { return Sandbox({.limits = limits, .session = true}); }

using Paths = std::vector<std::string>;

}  // namespace

TEST_CASE("a file that a later turn writes has a later second", "[session]") {
  Sandbox box({.session = true});
  box.run("touch first");
  box.run("touch second; exit");
  box.write_file("third", "");
  CHECK(box.run("stat -c %Y first second third | uniq | wc -l").out == "3\n");
}

TEST_CASE("a session's jobs and descriptors go on in its next turn", "[session]") {
  Sandbox box = new_session();
  const Outcome first = box.run("exec 3>log; (sleep 5; echo late; echo job >&3; exit 7) & job=$!; coproc cat");
  CHECK(first.out == "");
  CHECK(first.jobs == 2);
  CHECK(box.run(R"(echo turn >&3; echo ping >&"${COPROC[1]}"; read -u "${COPROC[0]}" x; echo $x)").out == "ping\n");
  const Outcome last = box.run("wait $job; echo $?; cat log");
  CHECK(last.out == "late\n7\nturn\njob\n");
  CHECK(last.jobs == 1);
  CHECK(box.run("kill $COPROC_PID; wait").jobs == 0);
}

TEST_CASE("a job that never waits neither holds a turn up nor uses up its fuel", "[session]") {
  Sandbox box = new_session({.fuel = 200'000});
  CHECK(trap_kind(box.run("while :; do ((++n)); echo $n >count; done &")) == "none");
  const Outcome next = box.run("echo next");
  CHECK(next.out == "next\n");
  CHECK(next.jobs == 1);
  CHECK(box.run("kill %1; wait $!; echo $?").out == "143\n");
}

TEST_CASE("no turn swallows the next", "[session]") {
  Sandbox box = new_session();
  for (const char* script : {"cat", "read x", "echo \"open", "cat <<END", "if true; then", "echo \\", "bash", "echo $(",
                             "exec <&- >&- 2>&-", "set -u; echo $none", ": ${none:?}", "f() { return; }; break"}) {
    INFO(script);
    box.run("v=kept");
    box.run(script);
    CHECK(box.run("echo $v").out == "kept\n");
  }
  CHECK(box.run("read x; echo $x", {.input = "a\nb\n"}).out == "a\n");
  CHECK(box.run("read x; echo $?").out == "1\n");
}

TEST_CASE("after exit, a session's next turn has a new shell over the same files", "[session]") {
  for (const char* ending : {"exit 3", "set -e; false", "exec true", "kill -9 $$"}) {
    INFO(ending);
    Sandbox box = new_session();
    CHECK(box.run("cd /tmp; v=1; echo x >f; exec 3<f; sleep 100 &").out == "");
    const Outcome ended = box.run(ending);
    CHECK(ended.exited);
    CHECK(ended.orphans == 1);
    CHECK(box.run("echo $PWD ${v-unset}; cat /tmp/f; cat <&3").out == "/home/user unset\nx\n");
  }
}

TEST_CASE("l_a_trap_ends_a_sessions_jobs", "[session]") {
  for (const char* runaway : {"while :; do :; done", "f() { f; }; f >&3", "yes", "x=$(yes)", "mkfifo p; cat p"}) {
    INFO(runaway);
    Sandbox box = new_session({.fuel = 3'000'000, .memory = 8 << 20, .output = 1000, .depth = 50});
    box.run("cd /tmp; v=1; exec 3>log; mkfifo never; cat never &");
    const Outcome trapped = box.run(runaway);
    CHECK(trapped.trap);
    CHECK(trapped.orphans == 1);
    const Outcome next = box.run("echo $? $v $PWD; echo x >&3; cat log");
    CHECK(next.out == "125 1 /tmp\nx\n");
    CHECK(next.jobs == 0);
  }
}

TEST_CASE("a session is the same however its turns are sliced", "[session]") {
  const auto play = [](uint64_t slice) {
    Sandbox box = new_session({.fuel = 100'000});
    std::string all;
    for (const char* script : {"while :; do echo $((++n)); done | sed -n '$p;0~500p' &", "sleep 0.001; echo a",
                               "{ sleep 1; echo b; } &", "kill %1; wait $!"}) {
      Run run = box.start(script);
      while (run.step(slice) != Step::Done) {
      }
      all += summary(run.outcome());
    }
    return all;
  };
  CHECK(play(37) == play(kNoLimit));
}

TEST_CASE("a turn waits for a host command that a job has called", "[session][threads]") {
  Sandbox box = new_session();
  std::jthread answering;
  box.async_command("slow", [&](Call call) { answering = std::jthread([call]() mutable { call.finish({"ok\n"}); }); });
  CHECK(box.run("slow >f &").jobs == 0);
  CHECK(box.run("cat f").out == "ok\n");
}

TEST_CASE("l_a_fork_of_a_session_has_no_jobs_or_descriptors", "[session][threads]") {
  Sandbox parent = new_session();
  parent.run("seq 1000 >old; f() { echo $v; }");
  const Sandbox base = parent.fork();
  parent.run("v=$(seq 50 | wc -l); seq 2000 >new; cp new twin; exec 3>>new 4<old 5>gone; rm old gone; sleep 9 &");
  Sandbox child = parent.fork();
  std::string in_child;
  {
    const std::jthread thread([&] { in_child = child.run("f; echo c >>twin; wc -l <new; echo x >&3; echo $?").out; });
    CHECK(parent.run("f; echo p >&3; wc -l <new; wc -l <&4; wait $!; echo $?").out == "50\n2001\n1000\n0\n");
  }
  CHECK(in_child == "50\n2000\n1\n");
  CHECK(child.changes(base).created == Paths{"/home/user/new", "/home/user/twin"});
  CHECK(Sandbox::restore(parent.snapshot()).run("f").out == "50\n");
}

TEST_CASE("reading a shared file takes no memory, and the file outlives its name", "[session]") {
  Sandbox parent;
  parent.run("for i in {1..500}; do echo $i >$i; done");
  Sandbox child = parent.fork();
  const uint64_t before = child.run("cat 1; :").peak_memory;
  child.run("cat {1..500} >/dev/null");
  CHECK(child.run("cat 1; :").peak_memory < before + 5000);
  CHECK(child.run("exec 3<7 4<7; rm 7; exec 4<&-; echo new >n; cat <&3").out == "7\n");
}

TEST_CASE("truncated output keeps both ends within the limit, and counts the rest", "[truncate]") {
  std::mt19937 random(17);
  for (int round = 0; round < 150; ++round) {
    const uint64_t limit = random() % 400;
    const std::string script = "for ((i = 0; i < " + std::to_string(random() % 60) + "; i++)); do printf '%" +
                               std::to_string(random() % 30) + "s€' $i; ((i % " + std::to_string(1 + random() % 40) +
                               ")) || printf 'é%s' $i >&2; done; exit 3";
    INFO(script << " within " << limit);
    const Outcome whole = Sandbox().run(script);
    const Outcome cut = Sandbox({.limits = {.output = limit}, .truncate_output = true}).run(script);
    CHECK(cut.status == 3);
    CHECK(cut.fuel == whole.fuel);
    CHECK(cut.out.size() + cut.err.size() <= limit);
    CHECK(to_json(cut).find("base64") == std::string::npos);
    if (whole.out.size() + whole.err.size() <= limit) CHECK(summary(cut) == summary(whole));
    if (whole.err.size() <= limit / 2) CHECK(cut.err == whole.err);
    size_t kept = 0;
    for (const auto& [part, all] : {std::pair(cut.out, whole.out), std::pair(cut.err, whole.err)}) {
      const size_t gap = part.find("\n[... ");
      const std::string end = gap == std::string::npos ? "" : part.substr(part.find("]\n") + 2);
      kept += std::min(gap, part.size()) + end.size();
      if (gap != std::string::npos) CHECK((all.starts_with(part.substr(0, gap)) && all.ends_with(end)));
    }
    CHECK(kept + cut.dropped == whole.out.size() + whole.err.size());
  }
}

TEST_CASE("streamed output is truncated too, and a run may choose for itself", "[truncate]") {
  Sandbox box({.limits = {.output = 200}, .truncate_output = true});
  std::string seen;
  const Outcome outcome = box.run("seq 10000", {.write_output = [&](int, std::string_view bytes) {
                                    seen += bytes;
                                    return true;
                                  }});
  CHECK((seen.starts_with("1\n2\n") && seen.ends_with("\n9999\n10000\n") && seen.size() <= 200));
  CHECK_THAT(seen, Catch::Contains(std::to_string(outcome.dropped) + " bytes dropped"));
  CHECK(trap_kind(box.run("seq 10000", {.truncate_output = false})) == "output");
}

TEST_CASE("the changes since a fork are those that comparing every file finds", "[changes]") {
  std::mt19937 random(17);
  const auto path = [&] {
    std::string text = "/tmp";
    for (auto depth = 1 + random() % 3; depth > 0; --depth) text += {'/', static_cast<char>('a' + random() % 3)};
    return text;
  };
  const auto shuffle = [&](Sandbox& box, int steps) {
    for (; steps > 0; --steps) {
      constexpr const char* kSteps[] = {"mkdir -p $1",  "mkdir -p $1", "echo $RANDOM >$1", "echo x >>$1",
                                        "rm -rf $1",    "mv $1 $2",    "ln $1 $2",         "ln -s $1 $2",
                                        "chmod 700 $1", "cp -r $1 $2", "cat $1",           "touch $1"};
      box.run(kSteps[random() % std::size(kSteps)], {.args = {path(), path()}});
    }
  };
  for (int round = 0; round < 30; ++round) {
    Sandbox box;
    shuffle(box, 30);
    Sandbox since = box.fork();
    shuffle(box, 1 + round % 6);
    shuffle(since, round % 2);
    // Restored ones share nothing, so they are compared in full.
    const Changes slow = Sandbox::restore(box.snapshot()).changes(Sandbox::restore(since.snapshot()));
    const Changes quick = box.changes(since);
    CHECK(quick.created == slow.created);
    CHECK(quick.changed == slow.changed);
    CHECK(quick.deleted == slow.deleted);
  }
}

}  // namespace fuelsh::test
