// Regular expressions, for every command that has them. Compiling and matching are metered.
#pragma once

#include <span>

#include "runtime/base/string_map.h"
#include "runtime/base/text.h"
#include "runtime/base/value.h"

namespace fuelsh {

class Kernel;
namespace re {
struct BytePattern;
}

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
  bool by_line = false;    // as multiline, and nothing at all matches a newline: for find_line
  bool whole_word = false;
  bool whole_line = false;
  bool lenient = false;          // as grep: a misplaced * or { is no error
  bool unicode_classes = true;   // in Perl syntax, \w, \d, \s and \b know more than ASCII
  bool dot_all = false;          // Perl's s flag
  bool free_spacing = false;     // Perl's x flag
  bool anchors_at_ends = false;  // ^ and $ ignore newlines in POSIX syntax, and $ a final one in Perl's
  bool crlf = false;             // in Perl syntax, $ also matches before a carriage return that ends a line

  bool operator==(const RegexOptions&) const = default;
};

// Byte offsets. A group that took no part has begin == kNowhere.
struct RegexSpan {
  size_t begin = kNowhere;
  size_t end = kNowhere;

  bool matched() const { return begin != kNowhere; }
  std::string_view of(std::string_view text) const { return matched() ? text.substr(begin, end - begin) : ""; }
};

// A regex learns from the text that it is given, which makes later searches cheaper. So each command has its own.
class Regex : public Counted {
 public:
  virtual ~Regex() = default;

  // Not counting group 0.
  virtual size_t group_count() const = 0;
  // The first match that starts at or after `from`; ^ and \b still see what lies before it. Fills as many groups as
  // it is given, the whole match first. Asking for fewer is faster, and for none fastest.
  virtual bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const = 0;
  // The same, for the next match in the very text of the last search. What that one ruled out is not tried again.
  virtual bool search_onward(std::string_view text, size_t from, std::span<RegexSpan> groups) const {
    return search(text, from, groups);
  }
  // Empty for a group without a name. Only Perl syntax has names.
  virtual std::string_view group_name(size_t /*group*/) const { return {}; }
  // The first line that holds a match, without its newline. `from` is where a line starts. Needs `by_line`.
  virtual RegexSpan find_line(std::string_view lines, size_t from) const;
  // Tells how much text find_line is about to be given, so that it may prepare a faster engine.
  virtual void expect(size_t /*bytes*/) const {}
  // Forgets all that it has learned.
  virtual void start_afresh() const {}
  // Null unless it has been found to be one.
  virtual const re::BytePattern* as_bytes() const { return nullptr; }

  bool matches(std::string_view text) const { return search(text, 0, {}); }
};

struct CompiledRegex {
  Ref<Regex> regex;  // null on an error
  String error;
  bool lacking = false;  // the error names a real feature that we do not have, and belongs in `unsupported`
  int64_t price = 0;     // the fuel that compiling cost
};

// A cache makes it quick to compile a pattern again, but not cheaper: the fuel is the same on a hit as on a miss.
CompiledRegex compile_regex(Kernel& kernel, std::string_view pattern, const RegexOptions& options);
// Matches what any of the patterns does. Not cached.
CompiledRegex compile_any_of(Kernel& kernel, std::span<const std::string_view> patterns, const RegexOptions& options);
// Empties the cache. Called between runs, so that no run's memory depends on an earlier one.
void forget_regexes(Kernel& kernel);

// The patterns of one command that computes them as it runs. It pays to compile each once, unless they are very many.
class CommandRegexes {
 public:
  CompiledRegex compile(Kernel& kernel, std::string_view pattern, const RegexOptions& options);

 private:
  struct Entry {
    RegexOptions options;
    Ref<Regex> regex;
  };

  StringMap<Vector<Entry>> by_pattern_;
  int64_t weight_ = 0;
};

}  // namespace fuelsh
