#include "runtime/regex/syntax.h"

#include <algorithm>

#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

constexpr uint32_t kLargestCount = 32767;
constexpr std::string_view kBeyondPlainPerl = "left to PCRE2";
constexpr std::string_view kUnmatchedBracket = "Unmatched [, [^, [:, [., or [=";
constexpr std::string_view kBadInterval = "Invalid content of \\{\\}";
constexpr std::string_view kBadRange = "Invalid range end";

struct Count {
  uint32_t least;
  uint32_t most;
};

// The children of a node that is being read.
struct Children {
  NodeId first = kNoNode;
  NodeId last = kNoNode;
};

class Parser {
 public:
  explicit Parser(Syntax& out) : out_(out), options_(out.options) {}

  NodeId parse_all(std::span<const std::string_view> patterns) {
    Children choices;
    for (const std::string_view pattern : patterns) {
      rest_ = pattern;
      groups_before_ = out_.groups;
      closed_groups_ = 0;
      append(choices, choice());
      if (!out_.error.empty()) return kNoNode;
    }
    const NodeId any = patterns.empty() ? set({}, false) : join(Kind::Choice, choices);
    if (options_.whole_line) return between(line_start(), any, line_end());
    return options_.whole_word ? between(Assertion::NoWordBefore, any, Assertion::NoWordAfter) : any;
  }

 private:
  bool is(RegexSyntax syntax) const { return options_.syntax == syntax; }
  bool forgiving() const { return options_.lenient || is(RegexSyntax::Awk); }
  Assertion line_start() const { return options_.multiline ? Assertion::LineStart : Assertion::TextStart; }
  Assertion line_end() const { return options_.multiline ? Assertion::LineEnd : Assertion::TextEnd; }

  NodeId fail(std::string_view message) {
    if (out_.error.empty()) out_.error = message;
    rest_ = {};
    return add({.kind = Kind::Sequence});
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  // Basic syntax writes its operators after a backslash.
  bool at_operator(char c) const {
    if (is(RegexSyntax::Basic)) return rest_.size() > 1 && rest_[0] == '\\' && rest_[1] == c;
    return rest_.starts_with(c) && !is(RegexSyntax::Literal);
  }
  bool take_operator(char c) {
    if (!at_operator(c)) return false;
    rest_.remove_prefix(is(RegexSyntax::Basic) ? 2 : 1);
    return true;
  }
  char32_t take_character() {
    const Character character = decode_character(rest_, options_.utf8);
    rest_.remove_prefix(character.length);
    return character.code;
  }
  std::optional<uint32_t> take_number(int base, size_t most_digits) {
    std::optional<uint32_t> number;
    for (; most_digits > 0 && !rest_.empty(); --most_digits, rest_.remove_prefix(1)) {
      const int digit = hex_value(rest_[0]);
      if (digit < 0 || digit >= base) break;
      number = std::min(number.value_or(0) * base + digit, kLargestCount + 1);
    }
    return number;
  }

  NodeId add(const Node& node) {
    if (node.size > kLargestPattern || out_.nodes.size() > 4 * kLargestPattern) {
      out_.error = kTooBig;
      rest_ = {};
    }
    out_.nodes.push_back(node);
    return static_cast<NodeId>(out_.nodes.size() - 1);
  }
  static uint32_t capped(uint64_t size) { return static_cast<uint32_t>(std::min<uint64_t>(size, kLargestPattern + 1)); }

  void append(Children& children, NodeId node) {
    (children.last == kNoNode ? children.first : out_.nodes[children.last].next) = node;
    children.last = node;
  }
  NodeId join(Kind kind, Children children) {
    if (children.first == children.last && children.first != kNoNode) return children.first;
    Node node{.kind = kind, .nullable = kind == Kind::Sequence, .child = children.first};
    for (NodeId id = children.first; id != kNoNode; id = out_[id].next) {
      node.size = capped(node.size + out_[id].size);
      node.nullable = kind == Kind::Sequence ? node.nullable && out_[id].nullable : node.nullable || out_[id].nullable;
    }
    return add(node);
  }
  NodeId between(Assertion before, NodeId inner, Assertion after) {
    Children parts;
    for (const NodeId part : {assertion(before), inner, assertion(after)}) append(parts, part);
    return join(Kind::Sequence, parts);
  }
  NodeId assertion(Assertion which) {
    if (which >= Assertion::WordStart) out_.has_word_assertions = out_.needs_ascii = true;
    return add({.kind = Kind::Assert, .nullable = true, .value = static_cast<uint32_t>(which)});
  }
  NodeId set(CharSet members, bool negate) {
    members.finish(negate, options_.ignore_case, options_.utf8);
    if (options_.by_line) members.bytes.remove('\n');
    out_.sets.push_back(std::move(members));
    return add({.kind = Kind::Set, .value = static_cast<uint32_t>(out_.sets.size() - 1)});
  }
  NodeId literal(char32_t code) {
    if (code == '\n' && options_.by_line) return set({}, false);
    if (code < 0x80 || !options_.utf8) return add({.kind = Kind::Byte, .value = code & 0xFF});
    CharSet one;
    one.add_range(code, code, true);
    if (const char32_t upper = upper_case(code); options_.ignore_case) one.add_range(upper, upper, true);
    return set(std::move(one), false);
  }

  NodeId choice() {
    Children choices;
    append(choices, sequence());
    while (take_operator('|')) append(choices, sequence());
    return join(Kind::Choice, choices);
  }

  NodeId sequence() {
    Children items;
    while (!rest_.empty() && !at_operator('|') && !(depth_ > 0 && at_operator(')'))) {
      charge(3 * price::kItem);
      if (is(RegexSyntax::Literal)) append(items, literal(take_character()));
      else append(items, repeats(atom(items.first == kNoNode)));
    }
    return join(Kind::Sequence, items);
  }

  NodeId repeats(NodeId item) {
    const bool anchor = out_[item].kind == Kind::Assert;
    if (anchor && !(options_.lenient && is(RegexSyntax::Extended))) return item;
    while (const std::optional<Count> count = take_count()) {
      charge(price::kItem);
      const Node& body = out_[item];
      const uint64_t copies = count->most == kUnbounded ? count->least + (body.nullable ? 2 : 1) : count->most;
      const bool perl = is(RegexSyntax::Perl);
      if (perl && (body.nullable || body.kind == Kind::Repeat)) return fail(kBeyondPlainPerl);
      item = add({.kind = Kind::Repeat,
                  .nullable = body.nullable || count->least == 0,
                  .lazy = perl && take("?"),
                  .value = count->least,
                  .most = count->most,
                  .size = capped(copies * body.size + 1),
                  .child = item});
    }
    return item;
  }

  std::optional<Count> take_count() {
    if (take("*")) return Count{0, kUnbounded};
    if (take_operator('+')) return Count{1, kUnbounded};
    if (take_operator('?')) return Count{0, 1};
    const std::string_view start = rest_;
    if (!take_operator('{')) return std::nullopt;
    const std::optional<uint32_t> least = take_number(10, SIZE_MAX);
    const bool comma = take(",");
    const Count count{least.value_or(0), comma ? take_number(10, SIZE_MAX).value_or(kUnbounded) : least.value_or(0)};
    if (is(RegexSyntax::Perl) && !least) {
      fail(kBeyondPlainPerl);
    } else if (!take_operator('}')) {
      if (forgiving() && !is(RegexSyntax::Basic)) rest_ = start;
      else fail(contains(rest_, '}') ? kBadInterval : "Unmatched \\{");
    } else if ((!least && !comma) || count.least > count.most) {
      fail(kBadInterval);
    } else if (count.least > kLargestCount || count.most == kLargestCount + 1) {
      fail(kTooBig);
    } else {
      return count;
    }
    return std::nullopt;
  }

  NodeId atom(bool first) {
    const bool basic = is(RegexSyntax::Basic);
    if (take_operator('(')) return descend([&] { return group(); });
    if (at_operator(')') && (basic || is(RegexSyntax::Perl))) return fail("Unmatched ) or \\)");
    const bool misplaced = at_operator('{') || (!basic && contains("*+?", rest_[0]));
    if (misplaced && (!forgiving() || is(RegexSyntax::Perl))) return fail("Invalid preceding regular expression");
    if (misplaced && is(RegexSyntax::Extended) && take_count()) return join(Kind::Sequence, {});
    if (rest_.empty()) return fail(kBadInterval);
    const char32_t code = take_character();
    switch (code) {
      case '.': return any_character();
      case '[': return bracket();
      case '\\': return escape();
      case '^': return basic && !first ? literal(code) : assertion(line_start());
      case '$':
        if (basic && !rest_.empty() && !at_operator(')') && !at_operator('|')) return literal(code);
        out_.needs_no_final_newline = true;
        return assertion(line_end());
      default: return literal(code);
    }
  }

  NodeId any_character() {
    CharSet excluded;
    if (is(RegexSyntax::Perl) ? !options_.dot_all : options_.multiline) excluded.bytes.add('\n');
    return set(std::move(excluded), true);
  }

  NodeId group() {
    const bool captures = !(is(RegexSyntax::Perl) && take("?:"));
    const uint32_t number = captures ? ++out_.groups : 0;
    ++depth_;
    const NodeId inner = choice();
    --depth_;
    if (!take_operator(')')) return fail("Unmatched ( or \\(");
    if (!captures) return inner;
    if (number - groups_before_ <= 9) closed_groups_ |= 1U << (number - groups_before_);
    const Node& body = out_[inner];
    return add(
        {.kind = Kind::Group, .nullable = body.nullable, .value = number, .size = body.size + 1, .child = inner});
  }

  // \w, \s and Perl's \d, in either case.
  std::optional<CharClass> shorthand(char letter) {
    std::optional<CharClass> kind;
    if (to_lower(letter) == 'w') kind = CharClass::Word;
    if (to_lower(letter) == 's') kind = CharClass::Space;
    if (to_lower(letter) == 'd' && is(RegexSyntax::Perl)) kind = CharClass::Digit;
    out_.needs_ascii |= kind.has_value();
    return kind;
  }

  std::optional<Assertion> escaped_assertion(char letter) const {
    if (letter == (is(RegexSyntax::Awk) ? 'y' : 'b')) return Assertion::WordEdge;
    if (letter == 'B') return Assertion::NotWordEdge;
    if (is(RegexSyntax::Perl)) return std::nullopt;
    switch (letter) {
      case '<': return Assertion::WordStart;
      case '>': return Assertion::WordEnd;
      case '`': return options_.by_line ? Assertion::LineStart : Assertion::TextStart;
      case '\'': return options_.by_line ? Assertion::LineEnd : Assertion::TextEnd;
      default: return std::nullopt;
    }
  }

  NodeId escape() {
    if (rest_.empty()) return fail("Trailing backslash");
    const char letter = rest_[0];
    if (const std::optional<Assertion> which = escaped_assertion(letter)) {
      rest_.remove_prefix(1);
      return assertion(*which);
    }
    if (const std::optional<CharClass> kind = shorthand(letter)) {
      rest_.remove_prefix(1);
      CharSet members;
      members.add_class(*kind, options_.utf8);
      return set(std::move(members), is_upper(letter));
    }
    if (has_c_escapes()) return literal(escaped_character());
    if (letter < '1' || letter > '9') return literal(take_character());
    rest_.remove_prefix(1);
    const auto number = static_cast<uint32_t>(letter - '0');
    if ((closed_groups_ & (1U << number)) == 0) return fail("Invalid back reference");
    out_.has_back_references = true;
    return add({.kind = Kind::BackReference, .nullable = true, .value = groups_before_ + number});
  }

  bool has_c_escapes() const { return is(RegexSyntax::Awk) || is(RegexSyntax::Perl); }

  // After the backslash, in awk or Perl.
  char32_t escaped_character() {
    const bool perl = is(RegexSyntax::Perl);
    const size_t known = std::string_view(perl ? "ntrfa" : "ntrfavb").find(rest_[0]);
    if (known != kNowhere) {
      rest_.remove_prefix(1);
      return static_cast<char32_t>("\n\t\r\f\a\v\b"[known]);
    }
    if (perl && is_alnum(rest_[0])) {
      fail(kBeyondPlainPerl);
      return 0;
    }
    const bool hex = rest_.size() > 1 && hex_value(rest_[1]) >= 0 && take("x");
    const std::optional<uint32_t> number = hex ? take_number(16, 2) : take_number(8, 3);
    if (!number) return take_character();
    const uint32_t byte = *number & 0xFF;
    return byte < 0x80 ? byte : kInvalidByte + byte;
  }

  // The NAME of [:NAME:], [=NAME=] or [.NAME.].
  std::string_view bracketed_name() {
    const char closing[] = {rest_[1], ']'};
    const size_t end = rest_.find(std::string_view(closing, 2), 2);
    if (end == kNowhere || is(RegexSyntax::Perl)) {
      fail(kUnmatchedBracket);
      return {};
    }
    const std::string_view name = rest_.substr(2, end - 2);
    rest_.remove_prefix(end + 2);
    return name;
  }

  // Gives a character, or adds a class to `members`.
  std::optional<char32_t> bracket_item(CharSet& members) {
    if (rest_.starts_with("[:")) {
      const std::optional<CharClass> kind = char_class_named(bracketed_name());
      if (!kind || kind == CharClass::Word || kind == CharClass::Ascii) fail("Invalid character class name");
      else members.add_class(*kind, options_.utf8);
      return std::nullopt;
    }
    if (rest_.starts_with("[=") || rest_.starts_with("[.")) {
      const std::string_view name = bracketed_name();
      const Character character = name.empty() ? Character{0, 1} : decode_character(name, options_.utf8);
      if (character.length != name.size()) fail("Invalid collation character");
      return character.code;
    }
    if (!has_c_escapes() || rest_.size() < 2 || !take("\\")) return take_character();
    const std::optional<CharClass> kind =
        is(RegexSyntax::Perl) && is_lower(rest_[0]) ? shorthand(rest_[0]) : std::nullopt;
    if (!kind) return escaped_character();
    rest_.remove_prefix(1);
    members.add_class(*kind, options_.utf8);
    return std::nullopt;
  }

  bool at_range() const { return rest_.size() > 1 && rest_[0] == '-' && rest_[1] != ']'; }

  NodeId bracket() {
    const bool negate = take("^");
    if (rest_.empty()) return fail("Invalid regular expression");
    const std::string_view start = rest_;
    CharSet members;
    do {
      charge(price::kItem);
      if (rest_.empty()) return fail(kUnmatchedBracket);
      const std::optional<char32_t> low = bracket_item(members);
      std::optional<char32_t> high = low;
      if (at_range()) {
        rest_.remove_prefix(1);
        high = bracket_item(members);
        if (!low || !high || *high < *low || (at_range() && !has_c_escapes())) return fail(kBadRange);
      }
      if (low && high) members.add_range(*low, *high, options_.utf8);
    } while (!take("]"));
    const std::string_view inside = start.substr(0, start.size() - rest_.size() - 1);
    const bool bare_class = inside.size() > 2 && inside.front() == ':' && inside.back() == ':';
    if (bare_class && (options_.lenient || is(RegexSyntax::Perl)) && !contains(inside, '-')) {
      return fail("character class syntax is [[:space:]], not [:space:]");
    }
    if (negate && options_.multiline && !is(RegexSyntax::Perl)) members.bytes.add('\n');
    return set(std::move(members), negate);
  }

  Syntax& out_;
  const RegexOptions& options_;
  std::string_view rest_;
  uint32_t depth_ = 0;
  uint32_t groups_before_ = 0;  // in earlier patterns
  uint32_t closed_groups_ = 0;  // a bit for each of this pattern's first nine
};

}  // namespace

Syntax parse(std::span<const std::string_view> patterns, const RegexOptions& options) {
  Syntax syntax{.options = options};
  syntax.options.multiline |= options.by_line;
  if (patterns.size() == 1) syntax.nodes.reserve(std::min<size_t>(patterns[0].size() + 4, 256));
  syntax.root = Parser(syntax).parse_all(patterns);
  syntax.needs_ascii |= options.ignore_case;
  return syntax;
}

}  // namespace fuelsh::re
