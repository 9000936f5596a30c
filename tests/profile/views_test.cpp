// A profile as text, JSON and SVG, and the command that prints them.
#include <algorithm>
#include <catch2/catch.hpp>

#include "host/api/json.h"
#include "runtime/base/unicode.h"
#include "tests/profile/profiled.h"
#include "tests/scratch.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;
using Kind = Profile::FrameKind;

// Markup, an escape sequence, a C1 control, a mark that reverses text, a code that XML lacks and a stray byte.
const std::string kAwkward = "</text>&]]>\x1b[2J\xc2\x9b\xe2\x80\xae\xef\xbf\xbf\xff\r";
const std::string kAwkwardShown = R"(\x1b[2J\u009b\u202e\uffff\xff\r)";

Profile awkward_profile() {
  const std::string script = "cp /bin/seq \"${0//\\//}\"; ./\"${0//\\//}\" 99999 # " + kAwkward + ".\n";
  return *Sandbox().run(script, {.name = kAwkward, .profile = true}).profile;
}

bool is_plain_text(const std::string& text) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
  return is_valid_utf8(text) && std::ranges::none_of(text, is_control) && text.find("\xc2\x9b") == std::string::npos;
}

const Profile kSample{
    .source = "f() {\n\tseq 9\n}\nf ||\n  echo\n",
    .fuel = 2000,
    .lines = {{0, 480, 0}, {1, 15, 0}, {2, 1500, 1}, {4, 5, 1}},
    .never_ran = {5},
    .functions = {{"f", 1500, 1500, 1}, {"(script)", 500, 2000, 1}},
    .builtins = {{"seq", 1400, 1400, 1}, {"(shell)", 600, 600, 0}},
    .stacks = {{{"a.sh"}, 500, {Kind::Script}}, {{"a.sh", "f"}, 1500, {Kind::Script, Kind::Function}}},
    .name = "a.sh",
};

}  // namespace

TEST_CASE("the annotated source shows each line, and then the tables", "[profile]") {
  CHECK(annotated_source(kSample) == R"(a.sh: 2,000 fuel

 fuel   share             hits  line  source
  480   24.0%  ██▌                    (on no line: compiling, starting and ending)
   15    0.8%  ▏                   1  f() {
1,500   75.0%  ████████      1     2      seq 9
                                   3  }
    5    0.3%                1     4  f ||
                         never     5    echo

 fuel   share  total   share  calls  function
1,500   75.0%  1,500   75.0%      1  f
  500   25.0%  2,000  100.0%      1  (script)

 fuel   share  total   share  calls  builtin
1,400   70.0%  1,400   70.0%      1  seq
  600   30.0%    600   30.0%         (shell)

Never ran: line 5
)");
}

TEST_CASE("a profile's JSON keeps its shape", "[profile]") {
  CHECK(to_json(kSample) + '\n' == read_text("tests/profile/version1.json"));
}

TEST_CASE("a flame graph's boxes are as wide as their fuel", "[profile]") {
  const std::string svg = flame_graph(kSample);
  CHECK_THAT(svg, Contains(R"(a.sh: 2,000 fuel, 100.0%</title><rect class="script" x="10" y="57" width="879")"));
  CHECK_THAT(svg, Contains(R"(f: 1,500 fuel, 75.0%</title><rect class="function" x="10" y="36" width="659")"));
}

TEST_CASE("a script's text stays text in every view", "[profile]") {
  const Profile profile = awkward_profile();
  const std::string terminal = annotated_source(profile);
  CHECK(is_plain_text(terminal));
  CHECK_THAT(terminal, Contains("# </text>&]]>" + kAwkwardShown));

  const std::string svg = flame_graph(profile);
  CHECK(is_plain_text(svg));
  CHECK_THAT(svg, Contains("# &lt;/text&gt;&amp;]]&gt;" + kAwkwardShown) && !Contains("]]>") && !Contains("<script"));

  const std::string json = to_json(profile);
  CHECK(is_valid_utf8(json));
  CHECK(JsonReader(json).skip() == json);
  CHECK_THAT(json, Contains("\"source_base64\""));
}

TEST_CASE("a run that did nothing can be shown", "[profile]") {
  for (const Profile& profile : {Profile{}, profile_of(""), profile_of("echo", {.limits = {.fuel = 0}})}) {
    CHECK_THAT(annotated_source(profile), Contains(std::to_string(profile.fuel) + " fuel"));
    CHECK(flame_graph(profile).ends_with("</svg>\n"));
  }
}

TEST_CASE("fuelsh profile keeps standard output for the profile", "[profile]") {
  const std::string script = "cat; echo \"$0 $1\" >&2; exit 3";
  const Outcome json = run_command({"profile", "--json", "-c", script, "name", "one"}, "in\n");
  CHECK(json.status == 3);
  CHECK(json.err == "in\nname one\n");
  CHECK(json.out.starts_with(R"({"version": 1, "name": "name", "fuel": )"));
  CHECK(JsonReader(json.out).skip().size() == json.out.size() - 1);

  const Outcome trapped = run_command({"profile", "--fuel", "5k", "-c", "while :; do :; done\necho"});
  CHECK(trapped.status == 125);
  CHECK_THAT(trapped.out, Contains("bash: 5,000 fuel") && Contains("Never ran: line 2") && Contains("--fuel"));
}

TEST_CASE("fuelsh profile refuses bad usage before it runs the script", "[profile]") {
  const auto error_of = [](const std::vector<std::string>& arguments) {
    const Outcome outcome = run_command(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    return outcome.err;
  };
  CHECK_THAT(error_of({"profile"}), Contains("-c SCRIPT or a FILE"));
  CHECK_THAT(error_of({"profile", "-s", "a"}), Contains("-s"));
  CHECK_THAT(error_of({"profile", "no-such.sh"}), Contains("no-such.sh: No such file"));
  CHECK(error_of({"profile", "--flamegraph", "no/such.svg", "-c", "echo ran"}) ==
        "fuelsh: cannot write no/such.svg: No such file or directory\n");
}

TEST_CASE("fuelsh profile writes a flame graph, but not over the script", "[profile]") {
  const Scratch scratch;
  const std::string& folder = scratch.folder;
  const std::string script = scratch.write("a.sh", read_text("examples/log_report.sh"));
  CHECK(run_command({"profile", "--flamegraph", folder + "/a.svg", script, "10"}).status == 0);
  CHECK_THAT(read_text(folder + "/a.svg"), Contains("<title>make_log: "));
  CHECK_THAT(run_command({"profile", "--flamegraph", folder + "/./a.sh", script}).err, Contains("is the script"));
  CHECK(read_text(script) == read_text("examples/log_report.sh"));
}

TEST_CASE("the flame graph in the docs is up to date", "[generated][profile]") {
  const std::string path = "examples/log_report.sh";
  const Outcome outcome = Sandbox().run(read_text(path), {.name = path, .from_file = true, .profile = true});
  CHECK(outcome.status == 0);
  CHECK(outcome.err == "");
  check_generated("docs/flamegraph.svg", flame_graph(*outcome.profile));
}

}  // namespace fuelsh::test
