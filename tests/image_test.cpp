// Images: what a sandbox finds in one, and which are refused.
#include <fuelsh/fuelsh.h>
#include <catch2/catch.hpp>
#include <random>

#include "host/api/sandbox_core.h"
#include "runtime/process/image.h"
#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

// What a script writes to stdout, in an empty folder.
std::string archive_from(const std::string& script) {
  const Outcome outcome = Sandbox({.cwd = "/work", .user = "root", .as_linux = true}).run(script);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

const std::string& task_tar() {
  static const std::string tar = archive_from(R"(
    mkdir -p app bin dev etc usr/bin; echo data > app/f; ln app/f app/g; ln -s ../../../etc/passwd app/up; echo x > dev/null
    printf 'root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/app:/bin/sh\n' > etc/passwd; printf 'root:x:0:\napp:x:1000:\n' > etc/group
    printf '\177ELF\0' | tee bin/busybox usr/bin/gcc > app/cat; ln -s busybox bin/ls; printf '#!/bin/sh\necho own' > usr/bin/tac
    chmod +x bin/busybox usr/bin/* app/cat; chown -R 1000:1000 app; chmod 750 app; touch -d @5 app; tar c --numeric-owner .)");
  return tar;
}

}  // namespace

TEST_CASE("an image keeps its files and accounts, and our commands stand in for its binaries", "[image]") {
  Sandbox box({.user = "app", .as_linux = true, .image = Image::from_tar(task_tar())});
  CHECK(
      box.run("cd; stat -c '%U %a %Y' .; stat -c %h f; /bin/ls; tac; cat /dev/null; head -1 up; id user").out ==
      "app 750 5\n2\ncat\nf\ng\nup\nown\nroot:x:0:0::/root:/bin/sh\nuid=1001(user) gid=1001(user) groups=1001(user)\n");
  for (const char* binary : {"gcc", "./cat"}) {
    const Outcome outcome = box.run(binary);
    CHECK(outcome.status == 126);
    REQUIRE(outcome.unsupported.size() == 1);
    CHECK(outcome.unsupported[0].what == "a compiled program");
  }
  box.reset_shell("user");
  CHECK(box.run("touch ~/mine; ls /app").err == "ls: cannot open directory '/app': Permission denied\n");
  CHECK_THROWS_WITH(Sandbox({.user = "ada", .image = Image::from_tar(task_tar())}), Contains("no user called ada"));
}

TEST_CASE("sandboxes share an image, which counts against none of their limits", "[image]") {
  std::optional<Image> image =
      Image::from_tar(archive_from("head -c 8M /dev/zero > big; chmod 666 big; tar c --zstd big"));
  const SandboxOptions options{.limits = {.memory = 4 << 20}, .as_linux = true, .image = std::exchange(image, {})};
  Sandbox box(options);
  CHECK(Sandbox(options).run("echo > /big; wc -c < /big").out == "1\n");
  // Enough to have the line of forks copied out.
  for (int round = 0; round < 12; ++round) {
    CHECK(box.run("head -c 500k /dev/zero > f; wc -c < /big").out == "8388608\n");
    box = box.fork();
  }
  CHECK(Sandbox::restore(box.snapshot()).run("wc -c < /big; touch /x").out == "8388608\n");
}

TEST_CASE("a bad image is refused with the cause", "[image]") {
  const auto changed = [](std::string data, size_t at) {
    return data.replace(at, 1, 1, static_cast<char>(data[at] ^ 1));
  };
  const std::string packed = archive_from("seq 9999 > f; tar cz f");
  const std::pair<std::string, const char*> images[] = {
      {"", "neither a folder nor a tar"},
      {"some text", "neither a folder nor a tar"},
      {task_tar().substr(0, 1024), "cut short"},
      {task_tar().substr(0, 1700), "cut short"},
      {changed(task_tar(), 512), "a header is wrong"},
      {task_tar() + task_tar(), "more after its end"},
      {changed(packed, packed.size() - 6), "compressed data"},
      {archive_from("touch ../f; tar cP ../f"), "the path ../f leads outside it"},
      {archive_from("tar cP /etc/hosts"), "the path /etc/hosts leads outside it"},
      {archive_from("touch ../f; ln ../f g; tar cP ../f g | tail -c +513"), "the path ../f leads outside it"},
      {archive_from("touch f; ln f g; tar c f g | tail -c +513"), "hard link /g"},
      {archive_from("touch manifest.json repositories; tar c ."), "docker export"},
  };
  for (const auto& [data, cause] : images) CHECK_THROWS_WITH(Image::from_tar(data), Contains(cause));

  const Scratch scratch;
  std::filesystem::resize_file(scratch.write("vast", ""), Image::kMostBytes + 1);
  CHECK_THROWS_WITH(Image(scratch.folder), Contains("too large"));
  CHECK_THROWS_WITH(Image(scratch.folder + "/none"), Contains("No such file"));
}

TEST_CASE("an image with bytes changed at random is refused, or is a sandbox like any other", "[image]") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 40; ++round) {
    // Changes that cancel out keep a header's sum right.
    std::string data = task_tar();
    const size_t block = random() % 20 * 512;
    for (int swaps = 0; swaps < 3; ++swaps) std::swap(data[block + random() % 148], data[block + random() % 148]);
    try {
      Sandbox sandbox({.user = "root", .as_linux = true, .image = Image::from_tar(data)});
      CHECK(sandbox.run("find / > /dev/null").trap == std::nullopt);
    } catch (const Error& error) {
      CHECK_THAT(error.what(), Contains("cannot use the image"));
    }
  }
}

TEST_CASE("jobs name their images", "[image]") {
  const Scratch scratch;
  scratch.write("folder/etc/motd", "hello");
  const std::vector<std::string> results =
      lines_of(run_command({"batch", "--image", scratch.folder + "/folder", "--image",
                            "task=" + scratch.write("t.tar", task_tar())},
                           R"({"script": "cat /etc/motd"})"
                           "\n"
                           R"({"image": "task", "user": "app", "script": "cat ~/f"})"
                           "\n"
                           R"({"image": "/etc", "script": ":"})")
                   .out);
  REQUIRE(results.size() == 3);
  CHECK_THAT(results[0], Contains(R"("stdout": "hello")"));
  CHECK_THAT(results[1], Contains(R"("stdout": "data\n")"));
  CHECK_THAT(results[2], Contains("no image is called /etc (there are task)"));
}

TEST_CASE("C has the options of a Linux machine", "[image]") {
  CHECK(fuelsh_image_from_tar("x", 1) == nullptr);
  CHECK_THAT(fuelsh_error(), Contains("neither a folder nor a tar"));
  fuelsh_image* image = fuelsh_image_from_tar(task_tar().data(), task_tar().size());
  fuelsh_options* options = fuelsh_options_new();
  CHECK(fuelsh_options_set_image(options, image) == FUELSH_OK);
  CHECK(fuelsh_options_set_linux(options, 1) == FUELSH_OK);
  CHECK(fuelsh_options_set_sh(options, 2) == FUELSH_ERROR);
  fuelsh_image_free(image);
  fuelsh_sandbox* box = fuelsh_sandbox_new(options);
  fuelsh_options_free(options);
  const auto status = [&] {
    constexpr std::string_view kScript = "ls /app";
    fuelsh_outcome* outcome = fuelsh_sandbox_run(box, kScript.data(), kScript.size(), nullptr);
    const int result = fuelsh_outcome_status(outcome);
    fuelsh_outcome_free(outcome);
    return result;
  };
  CHECK(status() == 2);
  CHECK(fuelsh_sandbox_reset_shell_as(box, "app") == FUELSH_OK);
  CHECK(status() == 0);
  fuelsh_sandbox_free(box);
}

TEST_CASE("the utilities' files are the same for being made on first use", "[image]") {
  const Unmetered unmetered;
  Tree whole;
  populate_image(whole, Images::get().registry);
  Tree deferred = Images::get().tree;
  for (Tree* tree : {&whole, &deferred}) tree->create(Tree::kRoot, "new", FileType::Regular, 0644, 0);
  REQUIRE(deferred.count_inodes() == whole.count_inodes());
  for (InodeNumber number = Tree::kRoot; number <= whole.count_inodes(); ++number) {
    const Inode& wanted = whole[number];
    CHECK(deferred.holds(number, wanted.serial));
    const Inode& got = deferred.edit(number);
    CHECK((got.entries == wanted.entries && got.data.view() == wanted.data.view() && got.parent == wanted.parent &&
           got.stat.links == wanted.stat.links));
  }
  CHECK(Sandbox({.user = "root"}).run("exec 3< /bin/cat; rm /bin/cat; wc -c <&3; : > n; cat n").out == "12\n");
}

}  // namespace fuelsh::test
