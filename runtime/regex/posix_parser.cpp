// Reads basic, extended and awk syntax, and plain text.
#include "runtime/base/recursion.h"
#include "runtime/regex/tree_builder.h"

namespace fuelsh::re {
namespace {

constexpr uint32_t kLargestCount = 32767;
constexpr uint32_t kDeepestPosixGroup = 20000;
constexpr std::string_view kUnmatchedBracket = "Unmatched [, [^, [:, [., or [=";
constexpr std::string_view kBadInterval = "Invalid content of \\{\\}";
constexpr std::string_view kBadRange = "Invalid range end";

class PosixParser : TreeBuilder {
 public:
  using TreeBuilder::TreeBuilder;

  void parse_all(std::span<const std::string_view> patterns) {
    build(patterns, [&] {
      closed_groups_ = 0;
      return choice();
    });
  }

 private:
  bool is(RegexSyntax syntax) const { return options_.syntax == syntax; }
  bool forgiving() const { return options_.lenient || is(RegexSyntax::Awk); }
  bool anchors_by_line() const { return options_.multiline && !options_.anchors_at_ends; }
  Assertion line_start() const { return anchors_by_line() ? Assertion::LineStart : Assertion::TextStart; }
  Assertion line_end() const { return anchors_by_line() ? Assertion::LineEnd : Assertion::TextEnd; }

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
  std::optional<uint32_t> take_number(int base, size_t most_digits) {
    return TreeBuilder::take_number(base, most_digits, kLargestCount + 1);
  }
  NodeId set(CharSet members, bool negate) {
    return TreeBuilder::set(std::move(members), negate, options_.ignore_case);
  }
  NodeId literal(char32_t code) { return TreeBuilder::literal(code, options_.ignore_case); }

  NodeId choice() {
    Children choices;
    append(choices, sequence());
    while (take_operator('|')) append(choices, sequence());
    return any_of(choices);
  }

  NodeId sequence() {
    Children items;
    while (!rest_.empty() && !at_operator('|') && !(depth_ > 0 && at_operator(')'))) {
      if (is(RegexSyntax::Literal)) append(items, literal(take_character()));
      else append(items, repeats(atom(items.first == kNoNode)));
    }
    return join(Kind::Sequence, items);
  }

  NodeId repeats(NodeId item) {
    const bool anchor = out_[item].kind == Kind::Assert;
    if (anchor && !(options_.lenient && is(RegexSyntax::Extended))) return item;
    while (const std::optional<Count> count = take_count()) item = repeat(item, *count);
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
    if (!take_operator('}')) {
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
    if (at_operator(')') && basic) return fail("Unmatched ) or \\)");
    const bool misplaced = at_operator('{') || (!basic && contains("*+?", rest_[0]));
    if (misplaced && !forgiving()) return fail("Invalid preceding regular expression");
    if (misplaced && is(RegexSyntax::Extended) && take_count()) return join(Kind::Sequence, Children{});
    if (rest_.empty()) return fail(kBadInterval);
    const char32_t code = take_character();
    switch (code) {
      case '.': return any_character();
      case '[': return bracket();
      case '\\': return escape();
      case '^': return basic && !first ? literal(code) : assertion(line_start());
      case '$':
        if (basic && !rest_.empty() && !at_operator(')') && !at_operator('|')) return literal(code);
        return assertion(line_end());
      default: return literal(code);
    }
  }

  NodeId any_character() {
    CharSet excluded;
    if (options_.multiline) excluded.bytes.add('\n');
    return set(std::move(excluded), true);
  }

  NodeId group() {
    const uint32_t number = ++out_.groups;
    if (++depth_ > kDeepestPosixGroup) return fail("stack overflow");
    const NodeId inner = choice();
    --depth_;
    if (!take_operator(')')) return fail("Unmatched ( or \\(");
    if (number - groups_before_ <= 9) closed_groups_ |= 1U << (number - groups_before_);
    return wrap(Kind::Group, number, inner);
  }

  std::optional<Assertion> escaped_assertion(char letter) const {
    if (letter == (is(RegexSyntax::Awk) ? 'y' : 'b')) return Assertion::WordEdge;
    if (letter == 'B') return Assertion::NotWordEdge;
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
    if (contains("wWsS", letter)) {
      rest_.remove_prefix(1);
      CharSet members;
      members.add_class(to_lower(letter) == 'w' ? CharClass::Word : CharClass::Space, options_.utf8);
      return set(std::move(members), is_upper(letter));
    }
    if (is(RegexSyntax::Awk)) return literal(escaped_character());
    if (letter < '1' || letter > '9') return literal(take_character());
    rest_.remove_prefix(1);
    const auto number = static_cast<uint32_t>(letter - '0');
    if ((closed_groups_ & (1U << number)) == 0) return fail("Invalid back reference");
    out_.reads_groups = true;
    return add({.kind = Kind::BackReference,
                .nullable = true,
                .folded = options_.ignore_case,
                .value = groups_before_ + number});
  }

  // After the backslash, in awk.
  char32_t escaped_character() {
    const size_t known = std::string_view("ntrfavb").find(rest_[0]);
    if (known != kNowhere) {
      rest_.remove_prefix(1);
      return static_cast<char32_t>("\n\t\r\f\a\v\b"[known]);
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
    if (end == kNowhere) {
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
    if (!is(RegexSyntax::Awk) || rest_.size() < 2 || !take("\\")) return take_character();
    return escaped_character();
  }

  bool at_range() const { return rest_.size() > 1 && rest_[0] == '-' && rest_[1] != ']'; }

  NodeId bracket() {
    const bool negate = take("^");
    if (rest_.empty()) return fail("Invalid regular expression");
    const std::string_view start = rest_;
    CharSet members;
    do {
      if (rest_.empty()) return fail(kUnmatchedBracket);
      const std::optional<char32_t> low = bracket_item(members);
      std::optional<char32_t> high = low;
      if (at_range()) {
        rest_.remove_prefix(1);
        high = bracket_item(members);
        if (!low || !high || *high < *low || (at_range() && !is(RegexSyntax::Awk))) return fail(kBadRange);
      }
      if (low && high) members.add_range(*low, *high, options_.utf8);
    } while (!take("]"));
    if (options_.lenient && is_bare_class(start.substr(0, start.size() - rest_.size()))) return fail(kBareClass);
    if (negate && options_.multiline) members.bytes.add('\n');
    return set(std::move(members), negate);
  }

  uint32_t depth_ = 0;
  uint32_t closed_groups_ = 0;  // a bit for each of this pattern's first nine
};

}  // namespace

void parse_posix(Syntax& out, std::span<const std::string_view> patterns) { PosixParser(out).parse_all(patterns); }

}  // namespace fuelsh::re
