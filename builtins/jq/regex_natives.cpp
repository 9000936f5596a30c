#include "builtins/jq/natives.h"
#include "runtime/base/unicode.h"
#include "runtime/process/process.h"
#include "runtime/regex/regex.h"

namespace fuelsh::jq {
namespace {

// Steps through the matches of a regex in a native's input.
class Search {
 public:
  // Gives null or a failure.
  Json begin(const Invocation& call, const Json& pattern, const Json& flags) {
    if (!call.input.is_string()) return type_error(call.input, "cannot be matched, as it is not a string");
    if (!pattern.is_string()) return type_error(pattern, "is not a string");
    if (!flags.is_string() && !flags.is_null()) return type_error(flags, "is not a string");
    RegexOptions options{.syntax = RegexSyntax::Perl};
    for (const char flag : flags.is_null() ? std::string_view() : flags.text()) {
      charge(price::kStep);
      if (flag == 'g') global_ = true;
      else if (flag == 'n') skip_empty_ = true;
      else if (flag == 'i') options.ignore_case = true;
      else if (flag == 'x') options.free_spacing = true;
      else if (flag == 'm' || flag == 'p') options.dot_all = true;
      else if (flag == 'l') return fail((call.host.process.lack("the regex flag l"), "the l flag is not supported"));
      else if (flag != 's') return fail(formatted("{} is not a valid modifier string", flags.text()));
    }
    CompiledRegex compiled = call.host.regexes.compile(call.host.process.kernel(), pattern.text(), options);
    if (compiled.lacking) call.host.process.kernel().note_unsupported(call.host.process.name, compiled.error);
    if (!compiled.regex) return fail("Regex failure: " + compiled.error);
    regex_ = std::move(compiled.regex);
    text = call.input.text();
    return {};
  }

  bool any() { return skip_empty_ ? next() : regex_->matches(text); }

  bool next() {
    groups.resize(regex_->group_count() + 1);
    while (from_ <= text.size() &&
           (from_ == 0 ? regex_->search(text, 0, groups) : regex_->search_onward(text, from_, groups))) {
      charge(static_cast<int64_t>(groups.size()) * price::kAllocation);
      const bool empty = groups[0].begin == groups[0].end;
      from_ = groups[0].end;
      if (empty) from_ += from_ < text.size() ? decode_utf8(text.substr(from_)).length : 1;
      if (empty && skip_empty_) continue;
      if (!global_) from_ = kNowhere;
      return true;
    }
    return false;
  }

  Json string(size_t group) const { return groups[group].matched() ? Json(groups[group].of(text)) : Json(); }
  Json name(size_t group) const { return regex_->group_name(group).empty() ? Json() : Json(regex_->group_name(group)); }

  // In characters, counted on from the last place that was asked about.
  Json offset(size_t byte) {
    const size_t distance = byte > known_byte_ ? byte - known_byte_ : known_byte_ - byte;
    charge_bytes(distance, price::kByteLoop);
    const size_t characters = count_characters(text.substr(std::min(byte, known_byte_), distance));
    known_offset_ = byte > known_byte_ ? known_offset_ + characters : known_offset_ - characters;
    known_byte_ = byte;
    return Json::count(known_offset_);
  }

  std::string_view text;
  Vector<RegexSpan> groups;

 private:
  Ref<Regex> regex_;
  bool global_ = false;
  bool skip_empty_ = false;
  size_t from_ = 0;
  size_t known_byte_ = 0;
  size_t known_offset_ = 0;
};

Json describe_group(Search& search, size_t group) {
  const RegexSpan span = search.groups[group];
  charge(4 * price::kAllocation);
  Json object = Json::object(4);
  object.set("offset", span.matched() ? search.offset(span.begin) : Json(-1.0));
  if (group > 0 && span.of(search.text).empty()) object.set("string", {});  // jq orders these keys differently
  object.set("length", Json::count(count_characters(span.of(search.text))));
  object.set("string", search.string(group));
  if (group > 0) object.set("name", search.name(group));
  return object;
}

Json matches(Invocation& call) {
  Search search;
  if (Json outcome = search.begin(call, call.a, call.b); outcome.failed()) return outcome;
  Json found = Json::array();
  while (search.next()) {
    Json match = describe_group(search, 0);
    Json captures = Json::array();
    for (size_t group = 1; group < search.groups.size(); ++group) captures.push(describe_group(search, group));
    match.set("captures", std::move(captures));
    found.push(std::move(match));
  }
  return found;
}

// [the texts around the matches, an object of named groups for each match]
Json cut(Invocation& call) {
  Search search;
  if (Json outcome = search.begin(call, call.a, call.b); outcome.failed()) return outcome;
  Json gaps = Json::array();
  Json captures = Json::array();
  size_t done = 0;
  for (; search.next(); done = search.groups[0].end) {
    gaps.push(Json(search.text.substr(done, std::max(search.groups[0].begin, done) - done)));
    Json named = Json::object();
    for (size_t group = 1; group < search.groups.size(); ++group) {
      if (const Json name = search.name(group); !name.is_null()) named.edit(name) = search.string(group);
    }
    captures.push(std::move(named));
  }
  gaps.push(Json(search.text.substr(done)));
  return Json::array_of({gaps, captures});
}

// The results of sub: the nth puts each match's nth replacement between the gaps.
Json weave(Invocation& call) {
  const Json& gaps = call.a;
  if (!gaps.is_array() || !call.b.is_array() || gaps.size() != call.b.size() + 1) return cannot_iterate(gaps);
  Json results = Json::array();
  for (size_t match = 0; match < gaps.size(); ++match) {
    const bool last = match == call.b.size();
    if (!last && !call.b[match].is_array()) return cannot_iterate(call.b[match]);
    const size_t count = last ? results.size() : call.b[match].size();
    if (count > results.size()) results.resize(count);
    for (size_t i = 0; i < count; ++i) {
      charge(2 * price::kItem);
      Json piece = last ? gaps[match] : add(gaps[match], call.b[match][i]);
      if (piece.failed()) return piece;
      Json& result = results.edit_items()[i];
      result = add(std::move(result), piece);
      if (result.failed()) return result;
    }
  }
  return results.size() > 0 ? results : Json::array_of({call.input});
}

Json regex_and_flags(Invocation& call) {
  if (call.a.is_string()) return Json::array_of({call.a, Json()});
  if (!call.a.is_array() || call.a.size() == 0) return fail(formatted("{} not a string or array", call.a.type_name()));
  return Json::array_of({call.a[0], call.a.size() > 1 ? call.a[1] : Json()});
}

Json test_with(const Invocation& call, const Json& pattern, const Json& flags) {
  Search search;
  const Json outcome = search.begin(call, pattern, flags);
  return outcome.failed() ? outcome : Json::boolean(search.any());
}

Json test(Invocation& call) {
  const Json parts = regex_and_flags(call);
  return parts.failed() ? parts : test_with(call, parts[0], parts[1]);
}

constexpr Native kRegexNatives[] = {
    {"test", 1, test},        {"test", 2, [](Invocation& call) { return test_with(call, call.a, call.b); }},
    {"_matches", 2, matches}, {"_cut", 2, cut},
    {"_weave", 2, weave},     {"_regex_and_flags", 1, regex_and_flags},
};

}  // namespace

std::span<const Native> regex_natives() { return kRegexNatives; }

}  // namespace fuelsh::jq
