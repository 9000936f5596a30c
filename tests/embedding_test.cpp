// What a host adds to a sandbox and asks of it: commands, hooks, variables, files, programs and fed input.
#include <catch2/catch.hpp>
#include <thread>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

Reply shout(Call& call) {
  std::string text = call.input();
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return {text, call.args().empty() ? "" : call.args()[0] + '\n', static_cast<int>(call.args().size())};
}

std::string commands_seen(const std::string& script) {
  std::string seen;
  Sandbox sandbox;
  sandbox.set_hooks({.before_command = [&](const CommandEvent& event) -> Denial {
    seen += event.name;
    for (const std::string& argument : event.args) seen += ',' + argument;
    seen += ' ';
    return std::nullopt;
  }});
  sandbox.run(script);
  return seen;
}

}  // namespace

TEST_CASE("a host command works wherever a utility does", "[embedding]") {
  Sandbox sandbox;
  sandbox.command("shout", shout);
  const Outcome outcome = sandbox.run(
      "printf 'a\\0b\\n' | shout warn | tr '\\0' -; echo ${PIPESTATUS[1]}; type -p shout\n"
      "env shout <<< c; bash -c 'echo $(shout <<< d)'");
  CHECK(outcome.out == "A-B\n1\n/usr/bin/shout\nC\nD\n");
  CHECK(outcome.err == "warn\n");
  CHECK_THROWS_WITH(sandbox.command("echo", shout), Contains("shell builtin"));
  CHECK_THROWS_WITH(sandbox.command("a/b", shout), Contains("cannot be a command's name"));

  const Outcome restored = Sandbox::restore(sandbox.snapshot()).run("shout");
  CHECK(restored.status == 127);
  CHECK(restored.unsupported.size() == 1);
}

TEST_CASE("a host command leaves the input that it does not ask for", "[embedding]") {
  Sandbox sandbox;
  const auto show = [](Call& call) { return Reply{call.args()[0] + ';'}; };
  sandbox.command("show", show);
  sandbox.command("quick", show, {.reads_input = false});
  CHECK(sandbox.run("seq 3 | while read -r n; do show $n; done; yes | quick 4").out == "1;2;3;4;");
}

TEST_CASE("a host command sees the environment and the files", "[embedding]") {
  Sandbox sandbox({.limits = {.memory = 1 << 20}});
  sandbox.command("copy", [](Call& call) {
    call.write_file("made/" + call.args()[0], call.read_file("in").value_or(std::string(2 << 20, 'x')));
    const bool exported = std::ranges::count(call.env(), std::pair<std::string, std::string>("K", "v")) == 1;
    return Reply{call.cwd() + ':' + std::to_string(call.line()) + (exported ? " K\n" : "\n")};
  });
  CHECK(sandbox.run("cd /tmp; echo text > in\nK=v copy out; cat made/out").out == "/tmp:2 K\ntext\n");
  CHECK(trap_kind(sandbox.run("rm in; copy out || echo caught")) == "memory");
}

TEST_CASE("a host command's charge is billed, and its exception is its failure", "[embedding]") {
  Sandbox sandbox({.limits = {.fuel = 100'000}});
  sandbox.command("pay", [](Call& call) {
    call.charge(std::stoull(call.args()[0]));
    return Reply{"paid\n"};
  });
  sandbox.command("boom", [](Call&) -> Reply { throw std::runtime_error("no such key"); });
  CHECK(sandbox.fork().run("pay 60000").fuel - sandbox.fork().run("pay 10000").fuel == 50'000);
  const Outcome unpaid = sandbox.run("pay 18446744073709551615");
  CHECK(trap_kind(unpaid) == "fuel");
  CHECK(unpaid.out.empty());
  const Outcome thrown = sandbox.run("boom || echo $?");
  CHECK(thrown.out + thrown.err == "1\nboom: no such key\n");
}

TEST_CASE("a run waits for asynchronous commands, which finish in any order", "[embedding]") {
  Sandbox sandbox;
  std::vector<Call> calls;
  sandbox.async_command("fetch", [&](Call call) { calls.push_back(std::move(call)); });
  Run run = sandbox.start("timeout 1 fetch a & fetch b; wait; fetch dropped; fetch cancelled");
  REQUIRE(run.step() == Step::Waiting);
  REQUIRE(calls.size() == 2);
  calls[0].write_file("note", "between steps");
  for (Call& call : {std::ref(calls[0]), std::ref(calls[1])}) call.finish({call.args()[0]});
  calls[1].finish({"ignored"});
  REQUIRE(run.step() == Step::Waiting);
  calls.clear();
  REQUIRE(run.step() == Step::Waiting);
  CHECK(!calls[0].abandoned());
  run.cancel();
  REQUIRE(run.step() == Step::Done);
  CHECK((run.outcome().out == "ab" || run.outcome().out == "ba"));
  CHECK_THAT(run.outcome().err, Contains("fetch: the host dropped the call") && Contains("cancelled"));
  CHECK(calls[0].abandoned());
  CHECK_THROWS_WITH(calls[0].read_file("note"), Contains("the call is over"));
  CHECK(sandbox.read_file("note") == "between steps");
}

TEST_CASE("a charge past the limit moves the clock only as far as the limit", "[embedding]") {
  Sandbox sandbox({.limits = {.fuel = 20'000'000}});
  sandbox.command("dear", [](Call& call) {
    call.charge(kNoLimit);
    return Reply{};
  });
  REQUIRE(sandbox.run("dear").trap);
  CHECK(Sandbox::restore(sandbox.snapshot()).run("echo $SECONDS").out == "2\n");
}

TEST_CASE("another thread can finish a call while the script is busy", "[embedding][threads]") {
  Sandbox sandbox({.limits = {.fuel = kNoLimit}});
  std::jthread worker;
  sandbox.async_command("slow", [&](const Call& call) {
    worker = std::jthread([own = call]() mutable { own.charge(5), own.finish({"done\n"}); });
  });
  CHECK(sandbox.run("slow > out & until [[ -s out ]]; do :; done; cat out; slow").out == "done\ndone\n");
}

TEST_CASE("hooks hear of every command, by the name that it resolves to", "[embedding]") {
  CHECK(commands_seen(": a; true; false; [ 1 = 1 ]; test -n x; echo 1; printf x; read -r v < /dev/null") ==
        ":,a true false [,1,=,1,] test,-n,x echo,1 printf,x read,-r,v ");
  CHECK(commands_seen(
            "f() { local a=1; shift; return 2; }; for i in 1; do f x; break; done; while [ -z 1 ]; do :; done") ==
        "f,x local,a=1 shift return,2 break [,-z,1,] ");
  CHECK(commands_seen("cp /bin/rm x; ./x y; echo z | xargs ls; bash -c true; (exec id)") ==
        "cp,/bin/rm,x rm,y echo,z xargs,ls ls,z bash,-c,true true exec,id id ");
  CHECK(commands_seen("echo : > s; chmod +x s; ./s 1; eval 'command true'") ==
        "echo,: chmod,+x,s ./s,1 : eval,command true command,true true ");
}

TEST_CASE("a hook may deny a command, and one that throws cancels the run", "[embedding]") {
  Sandbox sandbox({.files = {{"keep", "x"}}});
  std::vector<CommandEvent> after;
  sandbox.set_hooks({.before_command = [](const CommandEvent& event) -> Denial {
                       if (event.name == "mv") throw std::runtime_error("the policy is down");
                       return event.name == "rm" ? Denial("read-only task") : std::nullopt;
                     },
                     .after_command = [&](const CommandEvent& event) { after.push_back(event); }});
  const Outcome outcome = sandbox.run("rm keep; echo $?\nfind keep -exec rm {} +");
  CHECK(outcome.out == "126\n");
  CHECK_THAT(outcome.err, Contains("rm: denied by the host: read-only task"));
  REQUIRE(after.size() == 2);
  CHECK((after[1].name == "find" && after[1].kind == CommandEvent::Kind::Utility && after[1].line == 2 &&
         after[1].status == 1));
  CHECK((after[0].fuel < after[1].fuel && after[1].fuel <= outcome.fuel));
  CHECK_THROWS_WITH(sandbox.run("mv keep gone || echo > caught"), "the policy is down");
  CHECK(sandbox.run("ls").out == "keep\n");

  sandbox.set_hooks({});
  CHECK(sandbox.run("rm keep").status == 0);
}

TEST_CASE("a callback cannot re-enter its own sandbox", "[embedding]") {
  Sandbox sandbox;
  std::optional<Run> run;
  sandbox.command(
      "again", [&](Call& call) { return call.args().empty() ? Reply{sandbox.run(":").out} : (run->step(), Reply{}); });
  sandbox.command("other", [](Call&) { return Reply{Sandbox().run("echo inner").out}; });
  run = sandbox.start("again; again step; other");
  REQUIRE(run->step() == Step::Done);
  CHECK(run->outcome().out == "inner\n");
  CHECK_THAT(run->outcome().err, Contains("middle of a run") && Contains("its own callbacks"));
}

TEST_CASE("the host reads and writes variables and files", "[embedding]") {
  using List = std::map<int64_t, std::string>;
  using Table = std::map<std::string, std::string>;
  Sandbox sandbox({.cwd = "/work", .files = {{"in/a", "1"}, {"out/", ""}}, .user = "ada", .hostname = "lab"});
  sandbox.set_variable("text", "$(touch x) '", true);
  sandbox.set_variable("list", List{{0, "a"}, {9, "b"}});
  sandbox.set_variable("table", Table{{"k", "v"}});
  sandbox.write_file("run", "echo ran", {.mode = 0750, .modified_ns = 5'000'000'000});
  CHECK(sandbox
            .run("printenv text; ./run; list+=(c) table[j]=2 n=$((6 * 7)); echo $USER@$HOSTNAME $(whoami); stat -c %Y "
                 "run; cd in")
            .out == "$(touch x) '\nran\nada@lab ada\n5\n");
  CHECK(sandbox.variable("n") == VariableValue("42"));
  CHECK(sandbox.variable("list") == VariableValue(List{{0, "a"}, {9, "b"}, {10, "c"}}));
  CHECK(sandbox.variable("table") == VariableValue(Table{{"j", "2"}, {"k", "v"}}));
  sandbox.unset_variable("n");
  CHECK(!sandbox.variable("n"));
  CHECK_THROWS_WITH(sandbox.set_variable("UID", "0"), Contains("read-only"));
  CHECK_THROWS_WITH(sandbox.set_variable("a[$(x)]", "0"), Contains("not a variable's name"));
  CHECK(sandbox.cwd() == "/work/in");
  CHECK(sandbox.list_directory("..").at(2).mode == 0750);
  CHECK((sandbox.remove("a") && !sandbox.remove("a") && !sandbox.stat("a") && !sandbox.read_file("a")));
  CHECK_THROWS_WITH(sandbox.read_file("."), Contains("Is a directory"));

  sandbox.reset_shell();
  CHECK(sandbox.run("echo ${text-gone} $PWD $USER *").out == "gone /work ada in out run\n");
}

TEST_CASE("a trap leaves no locals, hidden traps or paused tracing behind", "[embedding]") {
  Sandbox sandbox({.limits = {.fuel = 100'000}});
  REQUIRE(sandbox.run("x=outer; trap 'echo err' ERR; f() { local x=inner; while :; do :; done; }; f > log").trap);
  CHECK(sandbox.variable("x") == VariableValue("outer"));
  CHECK(sandbox.run("false").out == "err\n");
  REQUIRE(sandbox.run("PS4='$(f)'; set -x; :").trap);
  sandbox.set_variable("PS4", "> ");
  CHECK(sandbox.run(":").err == "> :\n");
}

TEST_CASE("threads share a program, which costs what its text does", "[embedding][threads]") {
  const std::string script = "f() { echo $((n += $1)); }; f 2; eval f 3\n# " + std::string(300'000, 'x') + "\nfi";
  const Program program(script);
  CHECK(program.has_syntax_error());
  const Outcome expected = Sandbox().run(script);
  CHECK(expected.out == "2\n5\n");
  Outcome theirs;
  std::thread other([&] { theirs = Sandbox().run(program); });
  CHECK(summary(Sandbox().run(program)) == summary(expected));
  other.join();
  CHECK(summary(theirs) == summary(expected));
  CHECK_THROWS_WITH(Program(script, {.script = 100}), Contains("limit 100"));
}

TEST_CASE("input can be fed while a run waits, and the host sees where it is", "[embedding]") {
  Sandbox sandbox;
  Run run = sandbox.start("f() {\n  while read -r line; do echo \"<$line>\"; done\n}\nf; echo end >&2",
                          {.input = "a\n", .input_stays_open = true, .merge_output = true});
  REQUIRE(run.step() == Step::Waiting);
  CHECK(run.line() == 2);
  CHECK((run.call_stack().at(0).function == "f" && run.call_stack()[0].line == 4));
  run.feed("b");
  REQUIRE(run.step() == Step::Waiting);
  run.feed("c\n");
  run.close_input();
  CHECK_THROWS_WITH(run.feed("d"), Contains("closed"));
  REQUIRE(run.step() == Step::Done);
  CHECK(run.outcome().out == "<a>\n<bc>\nend\n");
}

}  // namespace fuelsh::test
