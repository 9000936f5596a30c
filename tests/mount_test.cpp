// Host folders, on a temporary one: "inside" is mounted, and "outside" must stay out of reach.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

namespace fs = std::filesystem;
using Access = HostFolder::Access;
using Catch::Contains;

class Folders {
 public:
  Folders() {
    scratch_.write("inside/sub/note", "first\n");
    scratch_.write("outside/note", "secret\n");
    inside = scratch_.folder + "/inside";
    outside = scratch_.folder + "/outside";
  }

  SandboxOptions options(Access access) const {
    return {.cwd = "/data", .mounts = {{HostFolder(inside, access), "/data"}}, .follow_symlinks = true};
  }
  Outcome run(Access access, const std::string& script) const { return Sandbox(options(access)).run(script); }

  fs::path inside;
  fs::path outside;

 private:
  Scratch scratch_;
};

}  // namespace

TEST_CASE_METHOD(Folders, "a read-only mount shows files and refuses every change") {
  CHECK(run(Access::ReadOnly, "find . -type f | xargs cat").out == "first\n");
  for (const char* script : {"echo x > new", "echo x >> sub/note", "rm sub/note", "mv sub other", "mkdir d",
                             "chmod 600 sub/note", "touch sub/note", "ln -s a b"}) {
    CAPTURE(script);
    CHECK_THAT(run(Access::ReadOnly, script).err, Contains("Read-only file system"));
  }
  CHECK(read_text(inside / "sub/note") == "first\n");
}

TEST_CASE_METHOD(Folders, "an overlay keeps its writes to itself") {
  CHECK(run(Access::Overlay, "mv sub moved; echo second >> moved/note; cat moved/note; rm -r moved; ls").out ==
        "first\nsecond\n");
  CHECK(run(Access::Overlay, "cat sub/note").out == "first\n");
}

TEST_CASE_METHOD(Folders, "a writable mount passes each change to the host") {
  const Outcome outcome = run(Access::ReadWrite, R"(set -e
    mv sub moved; echo second >> moved/note; cp moved/note copy; truncate -s 3 copy; chmod 600 copy
    mkdir -p a/b; seq 3 > /tmp/numbers; mv /tmp/numbers a/b; ln -s a/b link; touch -d @86400 old
    echo gone > a/gone; mv a/gone /tmp; mkdir -p x/y; rm -r x; cat /tmp/gone copy)");
  CHECK(outcome.err.empty());
  CHECK(outcome.out == "gone\nfir");
  CHECK(read_text(inside / "moved/note") == "first\nsecond\n");
  CHECK(read_text(inside / "copy") == "fir");
  CHECK(read_text(inside / "a/b/numbers") == "1\n2\n3\n");
  CHECK(fs::read_symlink(inside / "link") == "a/b");
  CHECK(run(Access::ReadOnly, "ls . a | xargs; stat -c %a copy; stat -c %Y old").out ==
        ".: a copy link moved old a: b\n600\n86400\n");
}

TEST_CASE_METHOD(Folders, "an open file of a writable mount sees later writes, and outlives its name") {
  const Outcome outcome = run(
      Access::ReadWrite, "seq 2 > f; exec 3< f 4<> f; read -r a <&3; echo -e '8\\n9' >&4; rm f; echo 10 >&4; cat <&3");
  CHECK(outcome.out == "9\n10\n");
}

TEST_CASE_METHOD(Folders, "a writable mount gets no set-ID file, FIFO or link that leads out") {
  for (const char* script : {"chmod u+s sub/note", "mkfifo p", "ln -s ../outside l", "ln -s /tmp l"}) {
    CAPTURE(script);
    CHECK_THAT(run(Access::ReadWrite, script).err, Contains("Operation not permitted"));
  }
  CHECK_THAT(run(Access::ReadWrite, "rm -r /data").err, Contains("busy"));
  CHECK(fs::is_directory(inside));
}

TEST_CASE_METHOD(Folders, "limits hold on a writable mount") {
  SandboxOptions limited = options(Access::ReadWrite);
  limited.limits = {.fuel = 1'000'000, .files = 5};
  CHECK(trap_kind(Sandbox(limited).run("touch sub/{1..9}")) == "files");
  CHECK(files_under(inside / "sub").size() == 6);
  CHECK(trap_kind(Sandbox(limited).run("truncate -s 100M sub/note")) == "fuel");
  CHECK(fs::file_size(inside / "sub/note") == 6);
}

TEST_CASE_METHOD(Folders, "neither dots nor the host's links lead out of a mount") {
  const Access access = GENERATE(Access::ReadOnly, Access::Overlay, Access::ReadWrite);
  fs::create_directory_symlink(outside, inside / "absolute");
  fs::create_directory_symlink("../outside", inside / "relative");
  CHECK(run(access, "for d in ../outside absolute relative; do cat $d/note; echo x > $d/note; done").out.empty());
  CHECK(read_text(outside / "note") == "secret\n");
}

TEST_CASE_METHOD(Folders, "a folder that the host swaps for a link is not followed") {
  Sandbox sandbox(options(Access::ReadWrite));
  REQUIRE(sandbox.run("ls sub").out == "note\n");
  fs::remove_all(inside / "sub");
  fs::create_directory_symlink(outside, inside / "sub");
  CHECK(sandbox.run("cat sub/note; echo x > sub/note; echo x > sub/new; mv sub/note taken; rm sub/note").out.empty());
  CHECK(files_under(outside).size() == 1);
  CHECK(read_text(outside / "note") == "secret\n");
}

TEST_CASE_METHOD(Folders, "the host's FIFOs are refused") {
  REQUIRE(mkfifo((inside / "pipe").c_str(), 0600) == 0);
  CHECK_THAT(run(Access::ReadWrite, "cat pipe").err, Contains("No such device"));
}

TEST_CASE_METHOD(Folders, "a mounted file larger than the memory limit streams, both ways") {
  SandboxOptions limited = options(Access::ReadWrite);
  limited.limits.memory = 4 << 20;
  CHECK(Sandbox(limited).run("head -c 8M /dev/zero > big; cp big copy; cat copy | wc -c").out == "8388608\n");
}

TEST_CASE_METHOD(Folders, "sandboxes that append to one file lose no line, even if it is new to both") {
  Sandbox first(options(Access::ReadWrite));
  Sandbox second(options(Access::ReadWrite));
  for (Sandbox* each : {&first, &second}) REQUIRE(each->run("ls").out == "sub\n");
  const char* script = "exec >> log; for i in {1..5000}; do echo line; done";
  std::thread other([&] { second.run(script); });
  first.run(script);
  other.join();
  CHECK(fs::file_size(inside / "log") == 50'000);
}

TEST_CASE_METHOD(Folders, "a folder that can be listed and not entered is an error") {
  fs::permissions(inside.parent_path(), fs::perms::all);
  fs::permissions(inside / "sub", fs::perms(0444));
  Sandbox sandbox(options(Access::ReadOnly));
  constexpr uid_t kNobody = 65534;
  const bool was_root = geteuid() == 0 && seteuid(kNobody) == 0;  // root may enter any folder
  const Outcome outcome = sandbox.run("cp -r sub /tmp");
  if (was_root) REQUIRE(seteuid(0) == 0);
  fs::permissions(inside / "sub", fs::perms::owner_all);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains("Permission denied"));
}

TEST_CASE_METHOD(Folders, "tar sets modes on a mount, or says that it cannot") {
  const Outcome outcome = run(Access::ReadWrite, R"(cd /tmp; : > run; : > sudo; chmod 755 run; chmod 4755 sudo
    tar -c run | tar -xC /data; echo $?; tar -c sudo | tar -xpC /data; echo $?)");
  CHECK(outcome.out == "0\n2\n");
  CHECK_THAT(outcome.err, Contains("sudo: Cannot change mode"));
  CHECK(fs::status(inside / "run").permissions() == fs::perms(0755));
}

TEST_CASE_METHOD(Folders, "a mounted file's time stops at the last that the sandbox can hold") {
  constexpr time_t kYear2400 = 13'569'465'600;
  const timespec times[] = {{kYear2400, 0}, {kYear2400, 0}};
  struct stat host{};
  REQUIRE(utimensat(AT_FDCWD, (inside / "sub/note").c_str(), times, 0) == 0);
  REQUIRE(stat((inside / "sub/note").c_str(), &host) == 0);
  // Some file systems stop sooner.
  CHECK(run(Access::ReadOnly, "stat -c %Y sub/note").out ==
        std::to_string(std::min<time_t>(host.st_mtime, INT64_MAX / 1'000'000'000)) + '\n');
}

TEST_CASE_METHOD(Folders, "batch refuses a writable mount") {
  CHECK_THAT(run_command({"batch", "--mount-rw", inside.string() + ":/data"}).err, Contains("use --overlay"));
}

}  // namespace fuelsh::test
