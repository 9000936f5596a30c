// Short scripts that ask for a vast amount of work. Each must run out of fuel, and so must pay as it goes.
#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

struct Runaway {
  const char* name;
  const char* script;
};

// `doubled N TEXT` sets $r to TEXT doubled N times, and `share` makes $a an array of 16,384 copies of $r.
constexpr const char* kPrelude = R"(
  doubled() { r=$2; for ((i = 0; i < $1; i++)); do r+=$r; done; }
  share() { a=("$r"); for ((i = 0; i < 14; i++)); do a+=("${a[@]}"); done; }
)";

constexpr Runaway kRunaways[] = {
    {"a padded number", R"(doubled 20 ' '; for ((i = 0; i < 20000; i++)); do [ -t "$r" ]; done)"},
    {"a builtin's arguments share a string", R"(doubled 20 0; share; kill -0 "${a[@]}")"},
    {"a utility's arguments share a string", R"(doubled 20 n; r=-$r; share; /usr/bin/test -n "${a[@]}" 2>&-)"},
    {"a menu's items share a string", R"(doubled 20 é; share; select x in "${a[@]}"; do :; done 2>/dev/null)"},
    {"a long IFS of wide characters", R"(doubled 19 é; text=$r; doubled 19 è; IFS=$r; set -f; : $text)"},
    {"a long set of wide characters", R"(doubled 16 é; text=$r; doubled 16 è; [[ $text == @(*[$r]) ]])"},
    {"unclosed time formats", R"(doubled 16 '%('; printf "$r" 2>/dev/null >&2)"},
    {"unclosed subscripts",
     R"(doubled 4 '${a['; open=$r; doubled 4 '}'; close=$r; doubled 18 x; eval ": $open$close $r")"},
    {"array literals that turn out to be text",
     R"-(doubled 4 'a=(1)$('; open=$r; doubled 4 ')'; close=$r; doubled 18 x; eval "f() { $open : $r $close; }")-"},
    {"a long prompt for a trace", R"(doubled 20 x; PS4=$r; set -x; for ((i = 0; i < 50; i++)); do :; done 2>&-)"},
    {"many patterns for many names", R"(touch {1..2000}; yes b | head -5000 > x; grep -r --exclude-from=x a .)"},
    {"jobs under many redirections",
     R"(doubled 14 ' 2>&1'; eval "f() { for ((i = 0; i < 2000; i++)); do : & wait; done $r; }"; f)"},
    {"git trees that share their folders", R"(git init -q; id=$(git hash-object -w /dev/null) mode=100644
      for i in {1..40}; do raw=${id//??/\\x&}
        id=$(printf "$mode a\0$raw$mode b\0$raw" | git hash-object -w -t tree --stdin) mode=40000
      done; git grep x $id)"},
    {"a git diff of lines that all recur", "seq 60000 | tr -d 0-4 > a; sort a > b; git diff --minimal a b"},
    {"git ignore rules for many files", "git init -q; seq -f '*a*%g?' 9000 > .gitignore; touch {1..3000}; git status"},
    {"git pathspecs for many files", "git init -q; touch {1..3000}; git add -n '*x'{1..9000}"},
    {"a git hunk that nearly fits everywhere", R"(yes | head -30000 > a
      { printf '%s\n' '--- a' '+++ a' '@@ -5,9002 +5,9001 @@'; yes ' y' | head -9000; printf -- '-n\n y\n'; } | git apply)"},
    {"a git alias that runs itself twice",
     "git config --global alias.x '!(($1)) && git x $(($1 - 1)); (($1)) && git x $(($1 - 1)); :'; git x 30"},
};

TEST_CASE("work that a short script multiplies is paid for") {
  const Limits limits{.fuel = 10'000'000};
  for (const Runaway& each : kRunaways) {
    INFO(each.name);
    CHECK(trap_kind(run_within(limits, std::string(kPrelude) + each.script)) == "fuel");
  }
}

}  // namespace
TEST_CASE("l_braces_beside_expansions_are_compiled") {
  CHECK(trap_kind(run_within({.fuel = 100'000}, "if false; then echo $x{1..99999}; fi")) == "fuel");
  CHECK(run_within({.fuel = 100'000}, "if false; then echo x{1..99999}; fi").status == 0);
}

}  // namespace fuelsh::test
