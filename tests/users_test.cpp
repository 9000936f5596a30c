// Users and modes, as the host sees them: in sandboxes, snapshots and jobs.
#include <catch2/catch.hpp>
#include <random>

#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

std::vector<std::string> answers(std::vector<std::string> options, const std::string& jobs) {
  options.insert(options.begin(), "batch");
  return lines_of(run_command(std::move(options), jobs).out);
}

}  // namespace

TEST_CASE("without --linux, each difference of users and files names the flag", "[users]") {
  for (const char* script :
       {"echo x > /usr/bin/diff", "touch f; chown root f", "chmod 600 /etc/passwd", "cat /etc/os-release", "ls /var",
        "sudo true", "useradd a", "ln -s a b; cat b", "echo : > f; chmod 655 f; ./f"}) {
    CAPTURE(script);
    const Outcome outcome = Sandbox().run(script);
    REQUIRE_FALSE(outcome.unsupported.empty());
    CHECK_THAT(outcome.unsupported[0].what, Contains("--linux"));
    CHECK(Sandbox({.as_linux = true}).run(script).unsupported.empty());
  }
}

TEST_CASE("no mode stops the host, and what it makes is the user's", "[users]") {
  Sandbox box({.cwd = "/srv/work", .files = {{"/opt/given", "x"}}, .as_linux = true});
  box.write_file("/root/secret", "s", {.mode = 0});
  CHECK(box.read_file("/root/secret") == "s");
  box.command("peek", [](Call& call) { return Reply{.out = call.read_file(call.args()[0]).value_or("")}; });
  CHECK(box.run("stat -c %U . /opt/given /usr/bin/peek; peek /opt/given").out == "user\nuser\nroot\nx");
  CHECK(box.run("peek /root/secret").status != 0);
}

TEST_CASE("a shell may be reset as another user", "[users]") {
  Sandbox box({.env = {{"K", "v"}}, .as_linux = true});
  box.reset_shell("root");
  CHECK(box.run("useradd -m ada; usermod -aG adm user; echo $UID $HOME $PWD $K; kept=1").out ==
        "0 /root /home/user v\n");
  CHECK_THROWS_WITH(box.reset_shell("bob"), Contains("no user called bob"));
  CHECK(box.run("echo $kept").out == "1\n");
  box.reset_shell("ada");
  CHECK(box.run("whoami; touch here 2> /dev/null || echo refused").out == "ada\nrefused\n");
  box.reset_shell();
  CHECK(box.run("groups; echo $PATH").out == "user adm\n/usr/local/bin:/usr/bin:/bin\n");
}

TEST_CASE("exit does not make a session's user another", "[users]") {
  Sandbox box({.user = "root", .as_linux = true, .session = true});
  box.reset_shell("user");
  box.run("exit");
  CHECK(box.run("whoami").out == "user\n");
}

TEST_CASE("forks and snapshots keep the machine and the user", "[users][snapshot]") {
  Sandbox box({.user = "root", .as_linux = true, .sh = Sh::Bash});
  REQUIRE(box.run("useradd -G adm ada; touch /root/f").status == 0);
  box.reset_shell("ada");
  const auto check = [](Sandbox copy) {
    CHECK(copy.run("id -Gn; ls /root 2> /dev/null; sh -c 'echo ${BASH_VERSION:+bash}'").out == "ada adm\nbash\n");
    copy.reset_shell();
    CHECK(copy.run("ls /root").out == "f\n");
  };
  check(Sandbox::restore(box.snapshot()));
  check(box.fork());
}

TEST_CASE("each job has its own machine and user, who owns the batch's mounts", "[users]") {
  const Scratch scratch;
  scratch.write("f", "x");
  const std::string script = R"("script": "stat -c %U /data/f; touch /opt/x || echo no"})";
  const std::vector<std::string> results =
      answers({"--overlay", scratch.folder + ":/data", "--linux"},
              "{" + script + "\n" + R"({"user": "root", )" + script + "\n" + R"({"user": "ada", )" + script + "\n" +
                  R"({"linux": false, "script": "ls /data /opt"})" + "\n" +
                  R"({"steps": [{"script": ":"}, {"user": "bob", "script": ":"}]})" + "\n" +
                  R"({"files": {"/etc/group": "dev:x:7:user\n"}, "script": "id -G"})" + "\n" +
                  R"({"files": {"/etc/sudoers.d/a": "user ALL=NOPASSWD: /bin/id\r\n"},)"
                  R"( "script": "sudo id -u; echo > /etc/sudoers.d/a || echo no"})");
  REQUIRE(results.size() == 7);
  CHECK_THAT(results[0], Contains(R"("stdout": "user\nno\n")"));
  CHECK_THAT(results[1], Contains(R"("stdout": "root\n")"));
  CHECK_THAT(results[2], Contains(R"("stdout": "ada\nno\n")"));
  CHECK_THAT(results[3], Contains(R"("stdout": "/data:\nf\n")"));
  CHECK_THAT(results[4], Contains("step 2: the sandbox has no user called bob"));
  CHECK_THAT(results[5], Contains(R"("stdout": "1000 7\n")"));
  CHECK_THAT(results[6], Contains(R"("stdout": "0\nno\n")"));
}

TEST_CASE("root may set up a batch whose jobs run as others", "[users]") {
  const Scratch scratch;
  const std::vector<std::string> results =
      answers({"--linux", "--user", "root", "--setup", scratch.write("setup.sh", "useradd -m ada; v=1")},
              R"({"user": "ada", "script": "echo $UID $HOME $v"})"
              "\n"
              R"({"user": "ada", "steps": [{"user": "root", "script": "id -u > /u"}, {"script": "cat /u; id -u"}]})"
              "\n"
              R"({"linux": false, "script": ":"})");
  REQUIRE(results.size() == 3);
  CHECK_THAT(results[0], Contains(R"("stdout": "1001 /home/ada 1\n")"));
  CHECK_THAT(results[1], Contains(R"("stdout": "0\n1001\n")"));
  CHECK_THAT(results[2], Contains("with a set-up script"));
}

TEST_CASE("no submission of the example fools its checker", "[users]") {
  const Outcome outcome = run_program({"python3", "examples/grading/guarded.py", command_path()});
  const std::vector<std::string> lines = lines_of(outcome.out);
  REQUIRE(lines.size() == files_under("examples/grading/guarded/submissions").size());
  for (const std::string& line : lines) CHECK(line.ends_with("pass") == line.starts_with("honest"));

  // The same cheats do work where modes are not enforced.
  const Outcome unguarded = run_program({"python3", "examples/grading/guarded.py", command_path(), "--no-linux"});
  CHECK_THAT(unguarded.out, Contains("replaces_diff pass") && Contains("reads_the_answer pass"));
}

TEST_CASE("the work of accounts and sudoers is paid for", "[users]") {
  const char* const scripts[] = {
      "seq -f 'u%g:x:7:7::/:' 50000 >> /etc/passwd; touch {1..200}; chown 9 *; find -printf %u",
      "seq -f 'g%g:x:7:root' 20000 >> /etc/group; id root",
      "seq 5000 | sed 's/.*/u&:x:&:7::\\/:/' >> /etc/passwd; useradd -r a",
      R"(for i in {1..40}; do
           printf "@include /tmp/$((i + 1))\n%.0s" 1 2 > /tmp/$i; done; : > /tmp/41; echo @include /tmp/1 > /etc/sudoers; sudo id)",
      "{ echo 'User_Alias A = A,A,A,A,A,A'; echo 'A ALL=ALL'; } > /etc/sudoers; sudo id",
      "f() { sudo su -c 'runuser -u root true'; }; while :; do f; done",
      "yes | zstd -19 > /dev/null",
      "yes | zstd | zstd -d > /dev/null",
  };
  for (const char* script : scripts) {
    CAPTURE(script);
    CHECK(trap_kind(Sandbox({.limits = {.fuel = 3'000'000}, .user = "root", .as_linux = true}).run(script)) == "fuel");
  }
  const char* endless = "printf '#!/bin/bash\\nsudo $0\\n' > /f; chmod +x /f; /f";
  CHECK(trap_kind(Sandbox({.limits = {.depth = 50}, .user = "root", .as_linux = true}).run(endless)) == "depth");
}

TEST_CASE("a spec case with options survives slices, a snapshot and any limit on fuel", "[users]") {
  std::mt19937_64 random(7);
  for (const spec::Case& each : spec::read_cases("spec_cases")) {
    if (each.options.empty() || !each.skip.empty()) continue;
    INFO(each.file << ": " << each.name);
    Sandbox box(each.sandbox(kSpecLimits));
    const Outcome whole = box.run(each.script);
    const std::string data = box.snapshot();
    CHECK((Sandbox::restore(data, {.limits = kSpecLimits}).snapshot() == data));

    Run run = Sandbox(each.sandbox(kSpecLimits)).start(each.script);
    while (run.step(1 + random() % 500) != Step::Done) continue;
    CHECK(summary(run.outcome()) == summary(whole));

    Sandbox starved(each.sandbox(kSpecLimits));
    const std::string user = starved.run("/usr/bin/id").out;
    CHECK(trap_kind(starved.run(each.script, {.limits = Limits{.fuel = random() % (whole.fuel / 2 + 1)}})) == "fuel");
    CHECK_THAT(starved.run("/usr/bin/id").out, Catch::StartsWith(user.substr(0, user.find('('))));
  }
}

}  // namespace fuelsh::test
