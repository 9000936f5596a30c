// What `meson install` gives, used as a stranger would use it: outside the checkout, and through pkg-config alone.
#include <catch2/catch.hpp>
#include <cstdio>
#include <filesystem>
#include <set>
#include <sstream>

#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

namespace fs = std::filesystem;

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

class Installation {
 public:
  Installation() {
    const fs::path build = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    run("meson install --no-rebuild --quiet --destdir \"$PWD\" -C " + shell_word(build));
    const fs::path pkgconfig = find("fuelsh.pc").parent_path();
    environment_ = "export PKG_CONFIG_SYSROOT_DIR=$PWD PKG_CONFIG_LIBDIR=" + shell_word(pkgconfig) +
                   " LD_LIBRARY_PATH=" + shell_word(pkgconfig.parent_path()) +
                   " PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1; ";
  }

  // The output of a command of the real shell, which must succeed.
  std::string run(const std::string& command) const {
    FILE* pipe =
        popen(("exec 2>&1; cd " + shell_word(scratch_.folder) + " || exit; " + environment_ + command).c_str(), "r");
    REQUIRE(pipe != nullptr);
    std::string output;
    for (int c; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    INFO(command << '\n' << output);
    REQUIRE(pclose(pipe) == 0);
    return output;
  }

  // Gives the program's path.
  std::string compile(const std::string& compiler, const fs::path& source, const std::string& flags) const {
    fs::copy_file(source, scratch_.folder / source.filename());
    const std::string program = "./" + source.stem().string();
    run(compiler + " -Wall -Wextra -Werror " + source.filename().string() + " -o " + program + ' ' + flags);
    return program;
  }

  fs::path find(const std::string& ending) const {
    for (const std::string& path : files_under(scratch_.folder)) {
      if (path.ends_with('/' + ending)) return path;
    }
    throw Error(ending + " is not installed");
  }

  std::string library() const { return shell_word(find("libfuelsh.so.0")); }

 private:
  Scratch scratch_;
  std::string environment_;
};

const Installation& installed() {
  static const Installation installation;
  return installation;
}

const std::string kFlags = "$(pkg-config --cflags --libs fuelsh)";

std::set<std::string> declared_c_functions() {
  std::set<std::string> names;
  for (const std::string& line : lines_of(read_text("host/include/fuelsh/fuelsh.h"))) {
    if (!line.starts_with("FUELSH_API ")) continue;
    const std::string head = line.substr(0, line.find('('));
    names.insert(head.substr(head.rfind(' ') + 1));
  }
  return names;
}

// Whether the public headers mark the class, or the function, that a demangled symbol belongs to.
bool is_marked_for_export(std::string symbol, const std::vector<std::string>& header_lines) {
  for (const std::string prefix : {"typeinfo for ", "typeinfo name for ", "vtable for "}) {
    if (symbol.starts_with(prefix)) symbol.erase(0, prefix.size());
  }
  const std::string space = "fuelsh::";
  if (!symbol.starts_with(space)) return false;
  const std::string name = symbol.substr(space.size(), symbol.find_first_of(":([", space.size()) - space.size());
  return std::any_of(header_lines.begin(), header_lines.end(), [&](const std::string& line) {
    return line.starts_with("class FUELSH_EXPORT " + name + ' ') ||
           line.starts_with("struct FUELSH_EXPORT " + name + ' ') ||
           (line.starts_with("FUELSH_EXPORT ") && line.find(' ' + name + '(') != std::string::npos);
  });
}

}  // namespace

TEST_CASE("an install has the command, its manual and the library of this version", "[install]") {
  CHECK(installed().run(shell_word(installed().find("bin/fuelsh")) + " -c 'echo $((6 * 7))'") == "42\n");
  CHECK(read_text(installed().find("man1/fuelsh.1")) == read_text("docs/fuelsh.1"));
  CHECK(installed().run("pkg-config --modversion fuelsh") == version() + '\n');
  CHECK(fs::equivalent(installed().find("libfuelsh.so"), installed().find("libfuelsh.so." + version())));
  CHECK_THAT(installed().run("readelf -d " + installed().library()), Catch::Contains("[libfuelsh.so.0]"));
}

TEST_CASE("the shared library exports the API and nothing else", "[install]") {
  std::vector<std::string> header_lines;
  for (const std::string& path : files_under("host/include")) {
    for (const std::string& line : lines_of(read_text(path))) header_lines.push_back(line);
  }
  std::set<std::string> c_functions;
  const std::string list = "nm -DCj --defined-only --without-symbol-versions " + installed().library();
  for (const std::string& symbol : lines_of(installed().run(list))) {
    if (symbol == "FUELSH_C" || symbol == "FUELSH_CXX_" + version()) continue;  // some linkers list the versions
    if (symbol.starts_with("fuelsh_")) c_functions.insert(symbol);
    else if (!is_marked_for_export(symbol, header_lines)) FAIL_CHECK(symbol << " is exported");
  }
  CHECK(c_functions == declared_c_functions());
}

TEST_CASE("the shared library can be loaded late, and leaves its host's allocator alone", "[install]") {
  const std::string program =
      installed().compile("cc", "tests/c/late_load.c", "$(pkg-config --cflags fuelsh) -pthread -ldl");
  CHECK(installed().run(program + " libfuelsh.so.0") == "99999\n99999\nmimalloc is private\nmalloc is libc's\n");

  // Late libraries with initial-exec storage share about 1,600 bytes of glibc's; this leaves half to the others.
  const std::string segments = installed().run("readelf -lW " + installed().library());
  size_t storage = 0;
  REQUIRE(std::sscanf(segments.substr(segments.find(" TLS ")).c_str(), " TLS %*x %*x %*x %*x %zx", &storage) == 1);
  CHECK(storage <= 800);
}

TEST_CASE("the C example builds against an install and runs its scripts", "[install]") {
  CHECK(installed().run(installed().compile("cc -std=c99 -pedantic -Wstrict-prototypes", "examples/shop.c", kFlags)) ==
        "cake\ntea\n[status 0]\n"
        "rm: denied by the host: orders are kept\n[status 126]\n"
        "fuelsh: line 1: out of fuel (limit 1000000; raise it with --fuel)\n[status 125]\n"
        "total: 11\n");
}

TEST_CASE("the scheduler example builds against an install, is fair, and bills each tenant", "[install]") {
  constexpr uint64_t kSlice = 5'000;
  const std::string program =
      installed().compile("c++ -std=c++20 -Wno-missing-field-initializers", "examples/scheduler.cpp", kFlags);
  const std::vector<std::string> lines = lines_of(installed().run(program));
  REQUIRE(lines.size() == 1002);
  for (int id = 1; id <= 1000; ++id) {
    INFO(lines[id]);
    std::istringstream fields(lines[id]);
    int tenant = 0;
    uint64_t rounds = 0, fuel = 0;
    std::string job, result;
    std::getline(fields >> tenant >> job >> rounds >> fuel >> std::ws, result);
    const std::map<std::string, std::string> expected = {{"greet", "tenant " + std::to_string(id)},
                                                         {"sum", std::to_string(id * (id + 1) / 2)},
                                                         {"sort", std::to_string(id)},
                                                         {"spin", "trap: fuel"}};
    REQUIRE(tenant == id);
    REQUIRE(result == expected.at(job));
    REQUIRE((job == "spin" ? fuel == 200'000 : fuel > 0 && fuel < 200'000));
    REQUIRE(rounds <= fuel / kSlice + 2);  // however many others spin, it waits only for its own slices
  }
  uint64_t lead = kNoLimit;
  std::istringstream(lines.back().substr(lines.back().find(':') + 1)) >> lead;
  CHECK(lead < kSlice);
}

}  // namespace fuelsh::test
