// The ways to run away that signals, jobs and /proc add. Each must end in the right trap, and leave the sandbox usable.
#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {

TEST_CASE("signals, jobs and /proc cannot pass the limits", "[linux]") {
  const auto [script, kind] = GENERATE(table<std::string, std::string>({
      {"trap 'kill -USR1 $$' USR1; kill -USR1 $$", "depth"},
      {"trap : USR1; while :; do kill -USR1 $$; done & while :; do wait; done", "fuel"},
      {"trap 'true &' CHLD; while :; do true & wait; done", "fuel"},
      {"trap 'while :; do :; done' TERM; kill $$", "fuel"},
      {"(trap 'while :; do :; done' EXIT; sleep 9; :) & sleep 1; kill $!; wait", "fuel"},
      {"timeout 1 bash -c 'trap \"\" TERM; sleep 2; while :; do :; done'", "fuel"},
      {"sleep 9 & while :; do kill -STOP $!; kill -CONT $!; done", "fuel"},
      {"kill -STOP $$", "deadlock"},
      {"set -m; sleep 9 & kill -STOP 0", "deadlock"},
      {"sleep 9 & kill -STOP $!; wait", "deadlock"},
      {"while :; do sleep 9 & kill -STOP $!; done", "tasks"},
      {"while :; do setsid -f sleep 9; done", "tasks"},
      {"while :; do (sleep 99; :) & sleep 0.1; kill $!; done", "tasks"},
      {"set -m; f() { f | f & sleep 9; }; f", "tasks"},
      {"f() { trap f EXIT; sleep 9 & sleep 9; }; while :; do f & sleep 0.1; kill $!; done", "tasks"},
      {"for i in {1..50}; do sleep 9 & done; while :; do ps auxf; pgrep -f x; jobs -l; done > /dev/null", "fuel"},
      {"for i in {1..50}; do sleep 9 & done; while :; do kill -0 -1 0; done", "fuel"},
      {"for i in {1..50}; do sleep 9 & done; while :; do grep -r x /proc; find -L /proc; done &> /dev/null", "fuel"},
      {"touch {1..2000}; exec 3< 999; while :; do readlink /proc/$$/fd/3; done > /dev/null", "fuel"},
      {"printf -v X %100000s; export X; while :; do exec {fd}< /proc/$$/environ; done", "fuel"},
      {"ulimit -u 2; sleep 999 & while :; do (true &) done 2> /dev/null", "fuel"},
  }));
  CAPTURE(script);
  Sandbox box({.limits = {.fuel = 3'000'000, .memory = 4 << 20, .depth = 50, .tasks = 60}, .as_linux = true});
  CHECK(trap_kind(box.run(script)) == kind);
  box.reset_shell();
  CHECK(box.run("ps -e -o comm=").out == "init\nbash\nps\n");
}

}  // namespace fuelsh::test
