// What an analysis lists, and which ordinary scripts it sees through.
#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

std::string commands_of(const std::string& script) {
  std::string text;
  for (const Analysis::Command& command : analyze(script).commands) {
    text.append(text.empty() ? "" : "; ").append(command.name.value_or("?"));
    for (const Analysis::Word& word : command.args) text.append(" ").append(word.value_or("?"));
  }
  return text;
}

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("a word is known only if no expansion can change it", "[analysis]") {
  CHECK(commands_of(R"(e'c'h"o" a\ b $'\x41' '*' "{a,b}" "~" {} [ a] a~ $ '')") ==
        "echo a b A * {a,b} ~ {} [ a] a~ $ ");
  for (const std::string word : {"$x", "\"a$x\"", "*", "a?", "[ab]", "[\"a\"]", "{a,b}", "{1..3}", "~", "~/a", "a=~",
                                 "a=b:~", "$((1))", "$1", "\"$@\"", "${x!}"}) {
    CHECK(commands_of("echo " + word) == "echo ?");
  }
  CHECK(commands_of("shopt -s extglob\necho @(a|b)") == "shopt -s extglob; echo ?");
  CHECK(commands_of("export a=* b=$x c=~; declare d=(1)") == "export a=* ? ?; declare ?");
}

TEST_CASE("commands are found wherever they stand", "[analysis]") {
  for (const std::string script :
       {"x=$(found)",
        "x=`found`",
        ": \"${x:-$(found)}\"",
        ": ${x/a/$(found)}",
        ": ${x:$(found)}",
        ": ${a[$(found)]}",
        "a[$(found)]=1",
        "a=([$(found)]=1)",
        "a=(1 $(found))",
        "local x=$(found)",
        ": <<E\n$(found)\nE",
        ": <<< $(found)",
        ": > $(found)",
        ": $(($(found)))",
        "(($(found)))",
        "for ((;$(found);)); do :; done",
        "for x in $(found); do :; done",
        "select x in $(found); do :; done",
        "case $(found) in esac",
        "case x in $(found)) ;; esac",
        "case x in x) found ;; esac",
        "[[ a && -n $(found) ]]",
        ": <(found)",
        ": >(found)",
        "coproc found",
        "f() { found; }",
        "f() { :; } > $(found)",
        "until found; do :; done",
        "if :; then :; else found; fi",
        "! time found &",
        "x=1 found",
        ": {a,b}$(found)",
        "command -p found",
        "builtin exec -a x found",
        "env -i -u A B=$'1' nice -n 1 nohup timeout -k 1 5 stdbuf -oL flock -n f time -p found"}) {
    CAPTURE(script);
    const Analysis analysis = analyze(script);
    CHECK(std::count_if(analysis.commands.begin(), analysis.commands.end(),
                        [](const Analysis::Command& command) { return command.name == "found"; }) == 1);
  }
  CHECK(commands_of(": <<'E'\n$(text)\nE\ncommand -v name # comment") == ":; command -v name");
}

TEST_CASE("ordinary scripts are not opaque", "[analysis]") {
  for (const std::string script : {
           "",
           "for ((i = 0; i < 3; i++)); do echo $((i * 2)); done",
           "n=0\nwhile [ $n -lt 3 ]; do n=$((n + 1)); done\nhalf=$((n / 2))\n[[ $half -gt 1 ]]",
           "cd /tmp; sum=0\nfor i in {1..9} $(seq 1 \"$sum\"); do ((sum += i)); done",
           "lines=$(grep x f | wc -l)\necho $((lines + RANDOM % 6))",
           "count() { total=$((total + 1)); }\ntotal=0\ncount",
           "f() { local name=$1 i=0; let i++; echo \"${name:i:1}\"; }",
           "a=(x y); for i in \"${!a[@]}\"; do echo \"${a[i]}\" \"${a[$i + 1]}\" ${#a[@]}; done",
           "declare -A title=([a]=b) seen\nwhile IFS= read -r word; do seen[$word]=1; echo \"${seen[$word]}\"; done < "
           "f",
           "set -euxo pipefail; [ \"$a\" = \"$b\" ] && test -f \"$c\"; printf '%s\\n' \"$@\"; export A=\"$b\"",
           "sleep 1 & pid=$!; wait \"$pid\"",
           "trap - EXIT; trap '' INT; trap -p; alias; hash -r; PS4='> '",
           "awk -F: -v x=\"$y\" '/a|b/ || $1 == \"system\" { print > \"out\" }' \"$file\"",
           "sed -E -e 's/one/three/g' -e '/e/d' -- \"$file\"; sed --sandbox \"s/a/$b/\" ./*",
           "find \"$folder\" -type f -name \"$pattern\"; tar czf \"$out\" ./*; split -l 1 f; /bin/ls",
           "ls /usr/bin; mkdir -p app/bin ~/bin; cp a /tmp/bin; nice /bin/cat < /bin/ls",
           "touch \"$folder\"/f{1..5000}",
           "shopt -s extglob\necho \"${x##+( )}\" !(*.o)",
       }) {
    INFO(script << '\n' << to_json(analyze(script)));
    CHECK_FALSE(analyze(script).opaque());
  }
}

TEST_CASE("redirections have their modes, and copies of descriptors are left out", "[analysis]") {
  std::string found;
  for (const auto& each :
       analyze("a <r >w >>a <>rw >|c &>b &>>ba >&f >$x 2>&1 >&2 <&0 >&- >&3- <<<s |& b").redirections)
    found.append(name_of(each.mode)).append(" ").append(each.path.value_or("?")).append(",");
  CHECK(found == "read r,write w,append a,read-write rw,write c,write b,append ba,write f,write ?,");
}

TEST_CASE("analyze prints JSON, and text in which no word can pass for another", "[analysis]") {
  const std::string script = "f() { rm -- \"$1\" 'a b' '?' $'\\e[2J\\n' $'\\xff'; }\neval x > log\n";
  CHECK(
      run_command({"analyze", "--json", "-c", script}).out ==
      R"({"opaque": true, "commands": [{"line": 1, "name": "rm", "args": ["--", null, "a b", "?", "\u001b[2J\n", null], )"
      R"("function": "f"}, {"line": 2, "name": "eval", "args": ["x"], "function": null}], )"
      R"("redirections": [{"line": 2, "mode": "write", "path": "log"}], "functions": [{"line": 1, "name": "f"}], )"
      R"("opaque_reasons": [{"line": 2, "message": "`eval` runs commands that are not listed"}], "syntax_error": null})"
      "\n");
  const Outcome text = run_command({"analyze", "-c", script});
  CHECK(text.status == 0);
  CHECK(text.out == R"(Commands:
    1  rm -- ? 'a b' '?' $'\E[2J\n' $'\377'  (in f)
    2  eval x
Redirections:
    2  write log
Functions:
    1  f
Opaque:
    2  `eval` runs commands that are not listed
)");
}

TEST_CASE("the lines before a syntax error are listed, and the script is opaque", "[analysis]") {
  const Analysis analysis = analyze("ls\nrm x; fi\ncat");
  CHECK(commands_of("ls\nrm x; fi\ncat") == "ls");
  CHECK(analysis.syntax_error.value_or(Analysis::Note()).line == 2);
  CHECK(analysis.opaque());
  CHECK(run_command({"analyze", "-c", "fi"}).status == 2);
  CHECK(run_command({"analyze", "--fuel", "1M", "--max-nesting", "9", "-c", ":"}).status == 0);
  for (const char* action : {"analyze", "disasm", "builtins"}) {
    for (const char* unheeded : {"-e", "--env=A=1", "--timeout=1"}) {
      const Outcome refused = run_command({action, unheeded, "-c", ":"});
      CHECK(refused.status == 2);
      CHECK_THAT(refused.err, Catch::Contains("runs no script"));
    }
  }
  CHECK(commands_of(std::string("r\0m x", 5)) == "rm x");
}

TEST_CASE("an analysis keeps to its limits", "[analysis]") {
  CHECK_THROWS_WITH(analyze("echo hello", {.script = 5}), Contains("--max-script"));
  CHECK_THROWS_WITH(analyze(repeated("echo a; ", 1000), {.fuel = 1000}), Contains("--fuel"));
  CHECK_THROWS_WITH(analyze(repeated("command ", 2000), {.memory = 4 << 20}), Contains("--memory"));
  const std::string deep = repeated(": $(", 5000) + repeated(")", 5000);
  CHECK_THAT(analyze(deep).syntax_error.value_or(Analysis::Note()).message, Contains("--max-nesting"));
  CHECK(analyze(deep, {.nesting = kNoLimit}).commands.size() == 5000);
  CHECK(analyze(": $(a){1..99999999999}").opaque());
}

}  // namespace
}  // namespace fuelsh::test
