#include "builtins/awk/library.h"

#include <algorithm>

namespace fuelsh::awk {
namespace {

constexpr std::pair<std::string_view, std::string_view> kLibraries[] = {
    {"assert", R"(
       END { if (assert::failed) exit 1 }
       function assert(holds, claim) {
         if (assert::failed = !holds) {
           print FILENAME ":" FNR ": assertion failed: " claim > "/dev/stderr"
           exit 1
         }
       })"},
    {"ctime", R"(function ctime(when) { return strftime("%a %b %e %T %Z %Y", when == 0 ? systime() : when) })"},
    {"join", R"(
       function join(list, at, last, glue,    text) {
         glue = glue == SUBSEP ? "" : glue == "" ? " " : glue
         for (text = list[at]; ++at <= last;) text = text glue list[at]
         return text
       })"},
    {"ord", R"(
       BEGIN { for (ord::code = 0; ord::code < 256; ++ord::code) ord::codes[chr(ord::code)] = ord::code }
       function ord(text) { return ord::codes[substr(text, 1, 1)] }
       function chr(code) { return sprintf("%c", +code) })"},
    {"readfile", R"(
       function readfile(path,    line, text) {
         while ((getline line < path) > 0) text = text line RT
         close(path)
         return text
       })"},
    {"round", R"(function round(x) { return int(x) + int(2 * (x - int(x))) })"},
    {"shellquote", R"(
       function shell_quote(text) {
         gsub(/'/, "'\"'\"'", text)
         return text == "" ? "\"\"" : "'" text "'"
       })"},
    {"walkarray", R"(
       function walk_array(tree, label,    key) {
         for (key in tree)
           if (isarray(tree[key])) walk_array(tree[key], label "[" key "]")
           else print label "[" key "] = " tree[key]
       })"},
};

constexpr std::string_view kMissingLibraries[] = {"bits2str", "cliff_rand", "ftrans",   "getopt",       "gettime",
                                                  "group",    "have_mpfr",  "intdiv0",  "isnumeric",    "libintl",
                                                  "noassign", "ns_passwd",  "passwd",   "processarray", "quicksort",
                                                  "readable", "rewind",     "strtonum", "zerofile"};

}  // namespace

std::optional<std::string_view> stock_library(std::string_view name) {
  for (const auto& [known, text] : kLibraries) {
    if (known == name) return text;
  }
  if (std::ranges::find(kMissingLibraries, name) == std::end(kMissingLibraries)) return std::nullopt;
  return "";
}

}  // namespace fuelsh::awk
