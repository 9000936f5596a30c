// Real runs judge the analysis: whatever runs is listed, or the script is opaque.
#include <catch2/catch.hpp>
#include <random>
#include <span>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

// An unknown word stands for any number of arguments.
bool covers(std::span<const Analysis::Word> words, std::span<const std::string> args) {
  if (words.empty()) return args.empty();
  if (words[0]) return !args.empty() && words[0] == args[0] && covers(words.subspan(1), args.subspan(1));
  for (size_t taken = 0; taken <= args.size(); ++taken) {
    if (covers(words.subspan(1), args.subspan(taken))) return true;
  }
  return false;
}

bool lists(const Analysis& analysis, const CommandEvent& event) {
  return std::any_of(analysis.commands.begin(), analysis.commands.end(), [&](const Analysis::Command& command) {
    const std::string name = command.name.value_or("");
    return (name == event.name || name.ends_with("/bin/" + event.name)) && covers(command.args, event.args);
  });
}

// The commands that ran and that the analysis does not show. Each variable of the environment holds a hidden one.
std::vector<std::string> unlisted_commands(const std::string& script, const Analysis& analysis, bool hostile) {
  SandboxOptions options{.limits = kSpecLimits};
  for (const char* name : {"x", "y", "a", "evil"}) {
    if (hostile) options.env.emplace_back(name, "z[$(hidden)0]");
  }
  Sandbox sandbox(options);
  if (hostile) sandbox.command("hidden", [](Call& /*call*/) { return Reply(); }, {.reads_input = false});
  std::vector<std::string> unlisted;
  sandbox.set_hooks({.before_command = [&](const CommandEvent& event) -> Denial {
    if (!lists(analysis, event)) unlisted.push_back(event.name);
    return std::nullopt;
  }});
  sandbox.run(script);
  return unlisted;
}

TEST_CASE("each way of running an unlisted command makes a script opaque", "[analysis]") {
  for (const std::string script : {
           "c=hidden; $c",
           "{hidden,}",
           "/usr/bin/hidde?",
           "eval hidden",
           "builtin eval hidden",
           "echo hidden > f; . ./f",
           "echo hidden > f; chmod +x f; ./f",
           "echo hidden | sh",
           "timeout 1 env /bin/bash -c hidden",
           "trap hidden EXIT",
           "shopt -s expand_aliases; alias ls=hidden\nls",
           "shopt -s expand_aliases; BASH_ALIASES[ls]=hidden\nls",
           "xargs hidden",
           "find . -exec hidden \\;",
           "e=-exec; find . \"$e\" hidden \\;",
           "env -S hidden",
           "env --split=hidden",
           "t='1 hidden'; timeout $t ls",
           "flock f -c hidden",
           "watch -q 1 hidden",
           "echo | split --filter=hidden",
           "awk 'function f() { system(\"hidden\") } BEGIN { f() }'",
           "awk 'BEGIN { \"hidden\" | getline }'",
           "awk -e 'BEGIN { print | \"hidden\" }'",
           R"(echo 'BEGIN { system("hidden") }' > l.awk; awk -i l 'BEGIN { }')",
           R"(echo 'BEGIN { system("hidden") }' > l.awk; awk '@include "l"')",
           R"(echo 'BEGIN { system("hidden") }' > l.awk; awk -E l.awk)",
           R"(awk -W 'source=BEGIN { system("hidden") }')",
           R"(awk 'BEGIN { f = "system"; @f("hidden") }')",
           "POSIXLY_CORRECT=1 awk 'BEGIN { switch (1)\n{ case /(system(\"hidden\") + 1) #/:\n} }'",
           "echo | sed -e p -e 'e hidden'",
           "echo | sed 's/^/hidden/e'",
           "f='-e1e hidden'; echo > p; sed p \"$f\"",
           "tar cf t --transform 's/.*/hidden/e' .",
           "echo | mapfile -c 1 -C hidden",
           "history -s hidden; fc -s",
           "compgen -C hidden x",
           "compgen -W '$(hidden)'",
           "compgen -F hidden",
           "hash -p /usr/bin/hidden ls; ls",
           "BASH_CMDS[ls]=/usr/bin/hidden; ls",
           "cp /usr/bin/hidden ls; PATH=. ls",
           "cp /usr/bin/hidden ls; env PATH=. ls",
           "cp /usr/bin/hidden ls; read PATH <<< .; ls",
           "cp /usr/bin/hidden /usr/local/bin/ls; ls",
           "cd /usr; nice cp bin/hidden local/bin/ls; ls",
           "echo hidden > /tmp/../usr/bin/ls; ls",
           "echo hidden | dd of=//usr/bin/ls; ls",
           "PS4='$(hidden)'; set -x; :",
           ": ${x@P}",
           ": {$,}{x@P}",
           ": {$,}[x]",
           ": `hidden\nfi`",
           "set -o posix\n: \"${q-'}\"; hidden; : \"'}\"",
           ": $((x))",
           ": ${!x}",
           ": ${PWD:x}",
           "b=(1); : ${b[x]}",
           "[[ x -eq 0 ]]",
           "let x",
           "RANDOM=$x",
           "OPTIND=$x",
           "declare -i n; n=$x",
           "declare -n r=$x; : $r",
           "declare \"$x=1\"",
           "v='($(hidden))'; b=(); declare b=$v",
           "read \"$x\"",
           "f=-v$x; printf \"$f\" 1",
           "z=(); unset \"$x\"",
           "z=(); f=\"-v z[\\$(hidden)]\"; [ $f ]",
           "false && x=0; ((x))",
           ": $((1 / 0)); x=0\n((x))",
           "f() { ((x)); }; f; x=0; f",
           "g() { unset x; ((x)); }; f() { local x=0; g; }; f",
           "m=(1); declare -A m; m[$x]=1",
           "wc() { echo \"$x\"; }; n=$(wc -l); ((n))",
       }) {
    CAPTURE(script);
    const Analysis analysis = analyze(script);
    CHECK_FALSE(unlisted_commands(script, analysis, true).empty());
    CHECK(analysis.opaque());
  }
}

TEST_CASE("a spec case that is not opaque runs only what is listed", "[analysis]") {
  size_t checked = 0;
  for (const spec::Case& each : spec_cases()) {
    const Analysis analysis = analyze(each.script);
    if (analysis.opaque()) continue;
    std::vector<std::string> unlisted = unlisted_commands(each.script, analysis, false);
    // What the shell or a listed tool calls on its own, with arguments of its own.
    const auto mentions = [&](std::string_view text) { return each.script.find(text) != std::string::npos; };
    std::erase_if(unlisted, [&](const std::string& name) {
      if (name == "gzip" || name == "bzip2" || name == "xz") return mentions("grep") || mentions("rg ");
      if (name == "cat") return mentions("$(<");
      if (name == "read") return mentions("select ");
      return name == "sed" ? mentions("tar ") : name == "command_not_found_handle";
    });
    INFO(each.file << ": " << each.name);
    CHECK(unlisted == std::vector<std::string>());
    ++checked;
  }
  CHECK(checked > spec_cases().size() / 2);
}

// V and W stand for variables, and S for a statement.
constexpr std::string_view kStatements[] = {
    // Numbers
    "V=0", "V=1", "V=0; W=2", "V=(1 2)", "V=()", "V=$W", "V=$((W + 1))", "V=${#W}", "V=$((1 / W))", "V[1]=2", "V+=(3)",
    "((V = 1))", "((V = 1 / 0))", "((0 && (V = 1)))", "local V=0", "local V", "declare V=1", "declare -g V=1",
    "export V=1", "V=$(echo | wc -l)", "V=${W:-0}", ": ${V:=0}", "V=08", "V=", "V=0 f", "V=0 :",
    // Text and attributes
    "V=$evil", "read V <<< $evil", "printf -v V %s \"$evil\"", "V=(\"$evil\")", "V[1]=$evil", "V+=$evil", "unset V",
    "unset 'V[0]'", "mapfile -t V <<< $evil", "declare -A V", "declare -A V=()", "local -A V", "declare -a V=1",
    "declare -i V", "readonly V", "readonly V=1", "V=$evil f", "local -I V", "shopt -s localvar_inherit", "IFS=1",
    "V=\"($evil)\"", "V='($(hidden))'", "declare V=$W", "declare -a V",
    // Evaluation
    "((V))", ": $((V + 1))", ": $(($V))", "((V[1]))", ": $((${V[1]}))", ": ${V[W]}", ": ${V[$W]}", "V[$W]=1",
    "V[$evil]=1", "V=([$W]=1)", ": ${V[$evil]:=1}", "declare V[$W]=1", ": ${!V}", ": ${PWD:V}", "[[ $V -eq W ]]",
    "[[ -v V[$W] ]]", "let V++", "[ $V ]", "unset \"V[$W]\"", "((V[W]++))", "wait $V",
    // Control
    "f", "g", "f() { S; S; }", "g() { S; S; }", "S; S", "S; S; S", "{ S; } && { S; }", "{ S; } || { S; } && { S; }",
    "( S )", ": $( S )", "{ S; } | { S; }", "{ S; } < missing", "if false; then S; else S; fi", "if S; then S; fi",
    "{ S; } & wait", "for V in 1 2; do S; S; done", "for V in \"${!W[@]}\"; do S; done",
    "for V in \"${W[@]}\"; do S; done", "for V in $(seq $W); do S; done",
    "for ((V = 0; V < 1; V++)); do S; break; done", "case 1 in 2) S ;; esac", "return", "break", "false",
    ": $((1 / 0))", ": ${V!}", "shift 1 2"};

std::string random_statement(std::mt19937& random, int depth) {
  std::string_view shape;
  do {
    shape = kStatements[random() % std::size(kStatements)];
  } while (depth == 0 && shape.find(" S") != std::string_view::npos);
  const std::string_view names = "xxxya";
  const char first = names[random() % names.size()];
  const char second = names[random() % names.size()];
  std::string text;
  for (size_t at = 0; at < shape.size(); ++at) {
    const char c = shape[at];
    if (c == 'S' && (at == 0 || shape[at - 1] == ' ')) text += random_statement(random, depth - 1);
    else text += c == 'V' ? first : c == 'W' && shape[at - 1] != 'P' ? second : c;
  }
  return text;
}

TEST_CASE("a generated script that is not opaque runs only what is listed", "[analysis]") {
  std::mt19937 random(Catch::rngSeed() + 1);
  size_t checked = 0;
  constexpr size_t kScripts = 20'000;
  for (size_t count = 0; count < kScripts; ++count) {
    std::string script;
    for (size_t lines = 1 + random() % 4; lines > 0; --lines) script += random_statement(random, 2) + '\n';
    script += random() % 2 == 0 ? "((x))" : "x[$evil]=1";
    const Analysis analysis = analyze(script);
    if (analysis.opaque()) continue;
    CAPTURE(script);
    CHECK(unlisted_commands(script, analysis, true) == std::vector<std::string>());
    ++checked;
  }
  CHECK(checked > kScripts / 50);
}

}  // namespace
}  // namespace fuelsh::test
