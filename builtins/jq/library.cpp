// The builtins that are written in jq. One is parsed only when a program uses it, and is compiled into its caller, so
// it may recur only through an inner definition.
#include <algorithm>

#include "builtins/jq/natives.h"
#include "runtime/base/format.h"

namespace fuelsh::jq {
namespace {

struct Definition {
  std::string_view text;
  std::string_view name;
  size_t arity = 0;

  constexpr Definition(const char* source) : text(source) {
    const std::string_view head = text.substr(4, text.find(':') - 4);
    name = head.substr(0, head.find('('));
    if (name != head) arity = 1 + static_cast<size_t>(std::count(head.begin(), head.end(), ';'));
  }
};

constexpr Definition kDefinitions[] = {
    "def select(f): if f then . else empty end;",
    "def map(f): [.[] | f];",
    "def map_values(f): .[] |= f;",
    "def error(message): message | error;",
    "def halt_error: halt_error(5);",
    "def debug(messages): (messages | debug | empty), .;",
    "def inputs: def more: if _has_input then input, more else empty end; null | more;",

    "def values: select(. != null);",
    "def nulls: select(. == null);",
    R"(def booleans: select(type == "boolean");)",
    R"(def numbers: select(type == "number");)",
    R"(def strings: select(type == "string");)",
    R"(def arrays: select(type == "array");)",
    R"(def objects: select(type == "object");)",
    "def iterables: select(_is_container);",
    "def scalars: select(_is_container | not);",
    R"(def isfinite: type == "number" and (isinfinite | not);)",
    "def finites: select(isfinite);",
    "def normals: select(isnormal);",

    "def range($stop): range(0; $stop; 1);",
    "def range($start; $stop): range($start; $stop; 1);",
    "def recurse: def down: ., (.[]? | down); down;",
    "def recurse(f): def down: ., (f | down); down;",
    "def recurse(f; keep): recurse(f | select(keep));",
    "def repeat(f): def again: f, again; again;",
    "def while(test; f): def loop: if test then ., (f | loop) else empty end; loop;",
    "def until(test; f): def loop: if test then . else f | loop end; loop;",
    "def first: .[0];",
    "def last: .[-1];",
    "def nth($n): .[$n];",
    "def first(f): label $done | f | ., break $done;",
    "def last(f): reduce f as $item ([]; [$item]) | .[];",
    R"(def limit($n; f):
         if $n > 0 then label $done | foreach f as $item (0; . + 1; if . < $n then $item else $item, break $done end)
         elif $n == 0 then empty else error("limit doesn't support negative count") end;)",
    R"(def skip($n; f):
         if $n >= 0 then foreach f as $item (0; . + 1; if . > $n then $item else empty end)
         else error("skip doesn't support negative count") end;)",
    R"(def nth($n; f): if $n >= 0 then first(skip($n; f)) else error("nth doesn't support negative indices") end;)",
    "def isempty(f): label $done | (f | false, break $done), true;",
    "def any(items; test): isempty(items | select(test)) | not;",
    "def all(items; test): isempty(items | if test then empty end);",
    "def any(test): any(.[]; test);",
    "def all(test): all(.[]; test);",
    "def any: any(.);",
    "def all: all(.);",
    "def add(f): reduce f as $item (null; . + $item);",
    "def add: add(.[]);",

    "def sort_by(f): _sort_by(map([f]));",
    "def group_by(f): _group_by(map([f]));",
    "def unique_by(f): group_by(f) | map(.[0]);",
    "def min_by(f): _min_by(map([f]));",
    "def max_by(f): _max_by(map([f]));",
    "def min: _min_by(.);",
    "def max: _max_by(.);",
    R"(def flatten($depth): if $depth < 0 then error("flatten depth must not be negative") else _flatten($depth) end;)",
    "def flatten: _flatten(infinite);",
    "def reverse: [.[range(length - 1; -1; -1)]];",
    "def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];",
    R"(def combinations: . as $lists
         | def extend: if length == ($lists | length) then . else . + ($lists[length][] | [.]) | extend end;
         [] | extend;)",
    "def combinations(n): [range(n) as $_ | .] | combinations;",
    "def in(container): . as $key | container | has($key);",
    "def inside(whole): . as $part | whole | contains($part);",
    R"(def indices($x):
         if type == "array" and ($x | type) != "array" then .[[$x]]
         elif type == "string" and ($x | type) == "string" then _strindices($x) else .[$x] end;)",
    "def index($x): indices($x)[0];",
    "def rindex($x): indices($x)[-1];",
    "def with_entries(f): to_entries | map(f) | from_entries;",
    R"(def walk(f): def visit: if type == "array" then map(visit) elif type == "object" then .[] |= visit end | f;
         visit;)",

    "def del(f): delpaths([path(f)]);",
    "def paths: path(.[]? | ..);",
    "def paths(test): path(.. | select(test)) | select(. != []);",
    "def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));",
    R"(def tostream:
         def events($path):
           if _is_container and length > 0
           then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
           else [$path, .] end;
         events([]);)",
    R"(def fromstream(events):
         foreach events as $event ([null, false];
           (if .[1] then null else .[0] end | if $event | length == 2 then setpath($event[0]; $event[1]) end)
           | [., ($event | length + (.[0] | length) == 2)];
           select(.[1])[0]);)",
    "def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];",

    "def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);",
    "def INDEX(key): INDEX(.[]; key);",
    "def JOIN($table; rows; key): rows | [., $table[key]];",
    "def JOIN($table; rows; key; f): JOIN($table; rows; key) | f;",
    "def JOIN($table; key): [JOIN($table; .[]; key)];",
    "def IN(items): . as $wanted | any(items; . == $wanted);",
    "def IN(wanted; items): any(wanted == items; .);",

    "def trimstr($affix): ltrimstr($affix) | rtrimstr($affix);",
    "def match($regex): _regex_and_flags($regex) as [$text, $flags] | match($text; $flags);",
    "def match(regex; flags): _matches(regex; flags)[];",
    "def capture($regex): _regex_and_flags($regex) as [$text, $flags] | capture($text; $flags);",
    "def capture(regex; flags): _cut(regex; flags)[1][];",
    R"(def scan($regex; $flags):
         match($regex; "g" + $flags) | if .captures == [] then .string else .captures | map(.string) end;)",
    "def scan(regex): scan(regex; null);",
    R"(def split($regex; $flags): _cut($regex; "g" + $flags)[0];)",
    "def splits(regex; flags): split(regex; flags)[];",
    "def splits(regex): splits(regex; null);",
    R"(def sub($regex; text; $flags):
         _cut($regex; $flags) as [$gaps, $captures] | _weave($gaps; $captures | map([text]))[];)",
    "def sub(regex; text): sub(regex; text; null);",
    R"(def gsub(regex; text; flags): sub(regex; text; flags + "g");)",
    R"(def gsub(regex; text): sub(regex; text; "g");)",

    R"(def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");)",
    R"(def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;)",
    "def todate: todateiso8601;",
    "def fromdate: fromdateiso8601;",
};

constexpr std::span<const Native> (*kNativeTables[])() = {
    collection_natives, string_natives, regex_natives, host_natives, math_natives, time_natives,
};

}  // namespace

std::string_view find_definition(std::string_view name, size_t arity) {
  charge(5 * price::kAllocation);
  for (const Definition& definition : kDefinitions) {
    if (definition.arity == arity && definition.name == name) return definition.text;
  }
  return {};
}

NativeFunction find_native(std::string_view name, size_t arity) {
  charge(5 * price::kAllocation);
  for (const auto table : kNativeTables) {
    for (const Native& native : table()) {
      if (native.arity == arity && native.name == name) return native.run;
    }
  }
  return nullptr;
}

Json list_builtins() {
  // These four are single instructions.
  Json names = Json::array_of({Json("empty/0"), Json("path/1"), Json("getpath/1"), Json("range/3")});
  const auto list = [&](const auto& entry) {
    charge(3 * price::kAllocation);
    if (!entry.name.starts_with('_')) names.push(Json(formatted("{}/{}", entry.name, entry.arity)));
  };
  std::ranges::for_each(kDefinitions, list);
  for (const auto table : kNativeTables) std::ranges::for_each(table(), list);
  return names;
}

}  // namespace fuelsh::jq
