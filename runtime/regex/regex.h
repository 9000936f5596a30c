// Regular expressions, for every command that has them. Compiling and matching are metered.
#pragma once

#include <span>

#include "runtime/base/text.h"
#include "runtime/base/value.h"

namespace fuelsh {

class Machine;

enum class RegexSyntax : uint8_t {
  Literal,
  Basic,     // POSIX BRE with GNU's extensions
  Extended,  // POSIX ERE with GNU's extensions
  Awk,       // ERE with gawk's escapes
  Perl,      // leftmost-first: grep -P, jq
};

struct RegexOptions {
  RegexSyntax syntax = RegexSyntax::Extended;
  bool ignore_case = false;
  bool utf8 = true;
  bool multiline = false;  // ^ and $ also match beside a newline, and neither . nor [^x] matches one
};

// Byte offsets. A group that took no part has begin == kNowhere.
struct RegexSpan {
  size_t begin = kNowhere;
  size_t end = kNowhere;

  bool matched() const { return begin != kNowhere; }
  std::string_view of(std::string_view text) const { return matched() ? text.substr(begin, end - begin) : ""; }
};

class Regex : public Counted {
 public:
  virtual ~Regex() = default;

  // Not counting group 0.
  virtual size_t group_count() const = 0;
  // The first match that starts at or after `from`; ^ and \b still see what lies before it. Fills as many groups as
  // it is given, the whole match first. Asking for fewer is faster, and for none fastest.
  virtual bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const = 0;

  bool matches(std::string_view text) const { return search(text, 0, {}); }
};

struct CompiledRegex {
  Ref<Regex> regex;  // null on an error
  String error;
};

// Cached, so a caller with a changing pattern may simply call it each time.
CompiledRegex compile_regex(Machine& machine, std::string_view pattern, const RegexOptions& options);

}  // namespace fuelsh
