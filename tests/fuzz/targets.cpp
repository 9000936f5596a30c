#include "tests/fuzz/targets.h"

#include "compiler/compile.h"
#include "host/api/json.h"
#include "host/batch/job.h"
#include "tests/fuzz/altered_checkpoint.h"
#include "tests/fuzz/altered_snapshot.h"
#include "tests/git_packs.h"

namespace fuelsh::fuzz {
namespace {

constexpr Limits kSmall{.fuel = 200'000, .memory = 8 << 20, .output = 64 << 10, .depth = 50, .tasks = 16, .files = 100};
constexpr const char* kText = "alpha 1 beta\n\n  héllo,wörld;42\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\n";
constexpr const char* kJson = R"({"a": [1, 2.5, "é", null], "b": {"c": true}} [] "text")";

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// The script finds the fuzzer's input in a file, and `data` on its stdin.
void run_twice(const std::string& script, const std::string& input = "", const char* data = kText) {
  std::string results[2];
  for (std::string& result : results) {
    Sandbox sandbox({.limits = kSmall});
    sandbox.write_file("input", input);
    const Outcome outcome = sandbox.run(script, {.input = data});
    require(!outcome.trap || outcome.status == 125, "a trap gives status 125");
    require(outcome.fuel <= kSmall.fuel && outcome.peak_memory <= kSmall.memory, "a run keeps within its limits");
    append_outcome(result, outcome, true);
  }
  require(results[0] == results[1], "a run repeats exactly");
}

void compile_shell(const std::string& input) {
  const Unmetered unmetered;
  constexpr int64_t kEnoughFuel = 2'000'000;  // braces can make a short script any size (L-SHELL-017)
  BytecodePointer program;
  try {
    program = compile(input, Grammar::Script, {.extglob = true}, kEnoughFuel);
  } catch (const Trapped&) {
    return;
  }
  require(verify(*program).empty(), "the compiler's code passes the verifier");
  require(!disassemble(*program).empty(), "all code can be shown");
}

void match_patterns(const std::string& input) {
  run_twice(R"sh(p=$(<input) t=$(cat); for syntax in -G -E -P; do grep $syntax -oe "$p" <<< "$t"; done
                 shopt -s extglob; [[ $t =~ $p ]]; [[ $t == $p ]]; echo "${t//$p/x}" "${t%%$p}")sh",
            input);
}

void answer_line(const std::string& input) {
  std::string result;
  answer_job(input, 1, {.limits = kSmall}, result);
  JsonReader json(result);
  json.skip();
  json.expect_end();
}

// The input is a snapshot's payload, so that a changed one gets past the checksum.
void restore_snapshot(const std::string& input) {
  const auto word = [](uint64_t value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
  std::string data =
      "\x89"
      "fuelsh\n" +
      word(1) + word(input.size()) + input;
  data += word(hash_bytes(data));
  std::optional<Sandbox> sandbox;
  try {
    sandbox = Sandbox::restore(data, {.limits = kSmall});
  } catch (const Error&) {
    return;
  }
  const std::string again = sandbox->snapshot();
  require(Sandbox::restore(again).snapshot() == again, "what was restored can be saved and restored");
  sandbox->fork().run(
      R"(declare -p; declare -f; alias; hash; trap; dirs; history; echo "$@" $_ $SECONDS ${PIPESTATUS[@]}
                         f; g; ls -lR / < /dev/stdin; cat ~/*; getopts a b; pwd -P; rm -r ~/* /tmp/*; mkdir -p a/b; date)");
}

// In a repository with one commit.
void run_git(const std::string& script, const std::string& input) {
  run_twice(
      "export EMAIL=a@b GIT_{AUTHOR,COMMITTER}_NAME=A; git init -q; cat > text; git add text; git commit -qm one\n" +
          script,
      input);
}

// The input is a pack's entries, each a line that starts with its kind. A delta applies to the entry before it.
void read_git_pack(const std::string& input) {
  test::HandmadePack pack;
  int count = 0;
  for (size_t start = 0, end = 0; start < input.size() && count < 9; start = end + 1, ++count) {
    end = std::min(input.find('\n', start + 1), input.size());
    const int kind = input[start] & 7;
    pack.add(kind, input.substr(start + 1, end - start - 1), kind == test::HandmadePack::kDelta ? pack.id(count) : "");
  }
  const auto read = [](const std::string& data, const std::string& index) {
    const std::string size = std::to_string(index.size());
    run_git("p=.git/objects/pack/p; head -c -" + size + " input > $p.pack; tail -c " + size +
                " input > $p.idx; git show 0101 0202 0303",
            data + index);
  };
  read(pack.pack(), pack.index());
  // And as damage to each of the two files.
  read(pack.pack().replace(12, input.size(), input), pack.index());
  read(pack.pack(), pack.index().replace(1000, input.size(), input));
}

void read_git_objects(const std::string& input) {
  run_git(R"(for type in commit tree tag; do id=$(git hash-object -w --literally -t $type input); git show $id; done
             git checkout $(git hash-object -t tree input) .; cp -f input .git/objects/${id:0:2}/${id:2}; git cat-file -p $id)",
          input);
}

void read_git_texts(const std::string& input) {
  run_git(R"sh(git config -f input -l; tee .gitignore .gitattributes .mailmap .git/logs/HEAD < input; git status -s
               git reflog --format="$(<input)"; git log "$(<input)"; cp input .git/packed-refs; git branch -v)sh",
          input);
}

constexpr Target kTargets[] = {
    {"shell", compile_shell},
    {"arithmetic", [](const std::string& input) { run_twice("x=3 y=x+1 a=(1 2); echo $(($(<input)))", input); }},
    {"patterns", match_patterns},
    {"awk", [](const std::string& input) { run_twice("awk -f input", input); }},
    {"sed", [](const std::string& input) { run_twice("tee text | sed -f input; sed -E -f input text", input); }},
    {"jq", [](const std::string& input) { run_twice("jq -f input; jq . input", input, kJson); }},
    {"git_index",
     [](const std::string& input) { run_git("cp input .git/index; git status; git commit -am two", input); }},
    {"git_objects", read_git_objects},
    {"git_packs", read_git_pack},
    {"git_patches",
     [](const std::string& input) {
       run_git("git apply --stat --summary input; git apply -3 input; git apply -R -C1 --reject --recount input",
               input);
     }},
    {"git_texts", read_git_texts},
    {"jobs", answer_line},
    {"snapshots", restore_snapshot},
    {"altered_snapshots", alter_snapshot},
    {"altered_checkpoints", [](const std::string& input) { alter_checkpoint(input); }},
    {"runs", [](const std::string& input) { run_twice(input); }},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

}  // namespace fuelsh::fuzz
