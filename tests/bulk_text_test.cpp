// The text tools take other paths once they have seen much text. Those must give what the plain ones do.
#include "tests/random_patterns.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

// The command is run on the whole text, and then anew on each line, which is mostly too short for a pattern to learn
// from.
void check_whole_against_lines(const std::string& command, const std::string& pattern, const std::string& text) {
  Sandbox sandbox({.limits = {.fuel = 2'000'000'000}});
  sandbox.write_file("pattern", pattern);
  sandbox.write_file("text", text);
  sandbox.run("export p=$(<pattern); try() { " + command + "; }");
  const Outcome whole = sandbox.run("try < text");
  const Outcome by_line =
      sandbox.run(R"(mapfile lines < text; for line in "${lines[@]}"; do try <<< "${line%?}"; done)");
  CAPTURE(command, pattern);
  CHECK(trap_kind(whole) == trap_kind(by_line));
  CHECK(whole.out == by_line.out);
}

std::string random_lines(RandomPatterns& random, int count) {
  std::string text;
  while (count-- > 0) text += random.long_subject(false) + '\n';
  return text;
}

}  // namespace

TEST_CASE("a pattern finds in a long text what it finds in each line", "[text]") {
  const std::string command =
      GENERATE("grep -oE -e \"$p\"", "grep -iE -e \"$p\"", "grep -vwE -e \"$p\"", "LC_ALL=C grep -owE -e \"$p\"",
               "grep -oP -e \"$p\"", "grep -P -e \"$p\"", "sed -E \"s/$p/<&>/g\"", "sed -E \"s/($p)$/\\U\\1/\"",
               R"(awk '{ n = gsub(ENVIRON["p"], "-"); print n, $0 }')");
  RandomPatterns random(command.find("P -e") != std::string::npos ? RandomPatterns::Perl : RandomPatterns::Posix);
  for (int round = 0; round < 12; ++round)
    check_whole_against_lines(command, random.pattern(round % 2), random_lines(random, 70));
}

TEST_CASE("a class of bytes is replaced in bulk as it is one by one", "[text]") {
  RandomPatterns random(RandomPatterns::Posix);
  const std::string text = random_lines(random, 70);
  for (const char* pattern : {"a", "[ab]", " +", "[^ ]+", "\\w+", "."}) {
    for (const char* command : {"sed -E \"s/$p//g\"", "LC_ALL=C sed -E \"s/$p/sixteen bytes..!/gI\"",
                                R"(awk '{ print gsub(ENVIRON["p"], "<>"), $0 }')"})
      check_whole_against_lines(command, pattern, text);
  }
}

TEST_CASE("a list of words selects what an expression of them does", "[text]") {
  RandomPatterns random(RandomPatterns::Posix);
  Sandbox sandbox;
  sandbox.write_file("text", random_lines(random, 600));
  sandbox.run("printf '%s\\n' a ab 'b a' bé A_ 1 aaaaaaaa abababababab ba1 {1..40}x > list");
  for (const std::string flags : {"-ow", "-owi", "-cw", "-o"}) {
    const Outcome listed = sandbox.run("grep " + flags + " -Ff list text");
    CHECK(listed.status == 0);
    CHECK(listed.out == sandbox.run("grep " + flags + " -E \"($(paste -sd '|' list))\" text").out);
  }
}

TEST_CASE("characters are counted and recased in bulk as they are one by one", "[text]") {
  RandomPatterns random(RandomPatterns::Posix);
  Sandbox sandbox;
  sandbox.write_file("text", random_lines(random, 60) + "ıſȺ ɐ Ж\n");
  const auto both_ways = [&](const std::string& bulk, const std::string& single) {
    CHECK(sandbox.run(bulk + " < text").out == sandbox.run(single + " < text").out);
  };
  both_ways("wc -m", "awk '{ n += split($0, each, \"\") + 1 } END { print n }'");
  both_ways("wc -w", "awk '{ n += NF } END { print n }'");
  both_ways("sed 's/.*/\\U&/'", "while IFS= read -r line; do echo \"${line^^}\"; done");
  both_ways("awk '{ print tolower($0) }'", "while IFS= read -r line; do echo \"${line,,}\"; done");
}

TEST_CASE("awk shares the parts of long strings, and no holder sees a change", "[text]") {
  // Each step is made on a string and, as the model, on a list of its characters.
  const char* const script = R"sh(awk '
    function put(v, text,  i, c) { n[v] = split(text, c, ""); for (i = 1; i <= n[v]; i++) m[v, i] = c[i] }
    function part(v, from, to,  out) { while (from <= to) out = out m[v, from++]; return out }
    BEGIN { srand(1); for (v = 0; v < 3; v++) put(v, s[v] = sprintf("%300d", v))
      for (step = 0; step < 200; step++) {
        v = int(rand() * 3); w = int(rand() * 3); way = int(rand() * 6)
        x = rand() < .02 ? "é" : step % 10; all = part(w, 1, n[w])
        if (way == 0) { s[v] = x s[w]; want = sprintf("%1s%s", x, all) }
        if (way == 1) { s[v] = s[w] x; want = all x }
        if (way == 2) { s[v] = "(" s[w] ")"; want = sprintf("(%s)", all) }
        if (way == 3) { s[v] = substr(s[w], 2); want = part(w, 2, n[w]) }
        if (way == 4) { s[v] = substr(s[w], 1, n[w] - 1); want = part(w, 1, n[w] - 1) }
        if (way == 5) { t = s[w]; sub(/^./, "", t); s[v] = t; want = part(w, 2, n[w]) }
        put(v, want)
        for (v = 0; v < 3; v++) right += s[v] == part(v, 1, n[v]) && length(s[v]) == n[v]
      }
      print right }')sh";
  const Outcome outcome = Sandbox().run(script, {.limits = Limits{.fuel = 2'000'000'000}});
  CHECK(outcome.out == "600\n");
}

TEST_CASE("awk's loop that leaves at once gets the first key of a whole one", "[text]") {
  const Outcome outcome = Sandbox().run(R"(awk 'BEGIN { srand(1)
    for (step = 0; step < 3000; step++) {
      if (step % 100 == 0) { delete a; prefix = step % 300 ? "" : "k" }
      key = prefix == "" ? int(rand() * 20) : prefix int(rand() * 20)
      if (rand() < .4) a[key]++; else if (rand() < .5) delete a[key]
      quick = whole = "none"
      for (k in a) { quick = k; break }
      for (k in a) if (whole == "none") whole = k
      right += quick == whole
      if (rand() < .2) delete a[quick]
    }
    print right }')");
  CHECK(outcome.out == "3000\n");
}

TEST_CASE("awk builds and consumes from either end in linear time", "[text]") {
  const std::string loop =
      GENERATE("while (n--) s = \"ab\" s", "s = sprintf(\"%*s\", n, 1); while (s != \"\") s = substr(s, 2)",
               "while (n--) a[\"k\" n]; while (length(a)) for (k in a) { delete a[k]; break }");
  const auto fuel = [&](const std::string& size) {
    return Sandbox().run("awk -v n=" + size + " 'BEGIN { " + loop + " }'").fuel;
  };
  CAPTURE(loop);
  CHECK(fuel("40000") < 6 * fuel("10000"));
}

}  // namespace fuelsh::test
