// `fuelsh verify`, with the machine's bubblewrap and bash.
#include "tests/batch/workspace.h"

using Catch::Contains;
using Catch::StartsWith;
using namespace fuelsh;
using namespace fuelsh::test;

TEST_CASE("verify gives each job its verdict", "[verify]") {
  const auto [job, verdict] = GENERATE(table<std::string, std::string>({
      {R"({"script": "cat - d/f; echo $1 $V $PWD; ln -s d/f l; exit 3", "stdin": "in", "args": ["a"], "env": {"V": "v"},
           "cwd": "/w", "files": {"d/f": {"text": "x", "mode": "600"}}})",
       R"("same"})"},
      {R"({"steps": [{"script": "echo a > f; sleep 100 &"}, {"script": "cat f >&2", "merge_output": true}]})",
       R"("same"})"},
      {R"({"script": "mkdir -p a/b; touch a/b/f; chmod 0 a/b/f a/b a"})", R"("same"})"},
      {R"({"script": "date +%s | cut -c1-3 >&2", "epoch": 0})", R"("messages", "difference": {"field": "stderr")"},
      {R"({"script": "echo a; date +%C", "epoch": 0})",
       R"("different", "difference": {"field": "stdout", "line": 2, "column": 1, "expected": "20\n", "actual": "19\n"})"},
      {R"({"steps": [{"script": ":"}, {"script": "exit `date +%C`"}], "epoch": 0})",
       R"("different", "difference": {"field": "status", "step": 2, "expected": 20, "actual": 19})"},
      {R"({"script": "date +%C > /tmp/f", "epoch": 0})",
       R"("different", "difference": {"field": "files", "path": "/tmp/f", "line": 1)"},
      {R"({"script": "touch `date +%C`", "epoch": 0})",
       R"("different", "difference": {"field": "files", "path": "/home/user/20")"},
      {R"({"script": "echo a > f; ln f g"})", R"("same"})"},
      {R"({"script": "sleep 60"})", R"("skipped", "reason": "it sleeps for longer)"},
      {R"({"steps": [{"script": "id", "user": "root"}]})", R"("skipped", "reason": "it runs as another user)"},
      {R"({"steps": [{"script": "rmdir /w"}, {"script": ":"}], "cwd": "/w"})",
       R"("skipped", "reason": "a step removes)"},
      {R"({"script": "[ `date +%C` = 19 ] || sleep 60", "epoch": 0, "limits": {"timeout": 1}})",
       R"("different", "difference": {"field": "status", "expected": "the timeout limit")"},
      {R"({"script": "echo a > f; ln -s f l; cat l"})", R"("flagged", "reason": "cat: )"},
      {R"({"script": "echo $SRANDOM$SRANDOM"})", R"("varies")"},
      {R"({"script": "while :; do :; done", "limits": {"fuel": 9000}})",
       R"("skipped", "reason": "it passes the fuel limit here)"},
      {R"({"script": ":", "files": {"/usr/local/bin/x": ""}})",
       R"("skipped", "reason": "/usr/local/bin/x is in a folder)"},
      {R"({"scirpt": ":"})", R"("skipped", "reason": "scirpt: unknown field")"},
  }));
  CAPTURE(job);
  const Outcome outcome = run_command({"verify", "--json"}, '[' + job + ']');
  CHECK_THAT(outcome.out, StartsWith(R"({"line": 1, "id": null, "verdict": )" + verdict));
  CHECK(outcome.status == (verdict.starts_with(R"("same)") || verdict.starts_with(R"("messages)") ? 0 : 1));
}

TEST_CASE("verify shows bash no network, variable or file of the host's, and leaves nothing behind", "[verify]") {
  const Workspace work;
  work.write("data/f", "kept\n");
  work.write("jobs", R"({"script": "echo `grep -c : /proc/net/dev` ${SECRET-none} `ls )" + work.folder +
                         R"( | wc -l`"})"
                         "\n"
                         R"({"script": "cat /ro/f; echo no > /ro/f; echo new > /rw/f; rm -r /rw/f; cat /ro/f"})");
  const std::string log = work.drive(R"(mkdir tmp
    SECRET=1 TMPDIR=$PWD/tmp "$FUELSH" verify --mount-ro data:/ro --overlay data:/rw jobs; ls tmp; cat data/f)");
  CHECK_THAT(log, Contains(R"(bash     "1 none 0\n")") && !Contains("line 2:") && Catch::EndsWith("\nkept\n") &&
                      !Contains("fuelsh-verify"));
}

TEST_CASE("verify follows no link that a step has put in a mount point's place", "[verify]") {
  const Outcome outcome =
      run_command({"verify"}, R"({"steps": [{"script": "mv /etc /old; ln -s old /etc"}, {"script": ":"}]})");
  CHECK_THAT(outcome.out, Contains("skipped") && Contains("/etc/alternatives"));
}

TEST_CASE("verify runs nothing without a bubblewrap that works", "[verify]") {
  const Workspace work;
  work.write("jobs", R"({"script": "touch )" + work.folder + R"(/ran"})");
  work.write("broken/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n");
  const std::string log = work.drive(R"(chmod +x broken/bwrap
    for folder in none broken; do PATH=$PWD/$folder "$FUELSH" verify jobs; echo status $?; done; [ ! -e ran ])");
  CHECK_THAT(log, Contains("is not on PATH; install it, as with `apt install bubblewrap`\nstatus 2") &&
                      Contains("cannot confine bash here: bwrap: no namespaces\nstatus 2"));
  CHECK_THAT(run_command({"verify", "--allow-net", "http://127.0.0.1/"}).err, Contains("no network"));
}
