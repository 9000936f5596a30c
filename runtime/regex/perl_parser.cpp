// Reads Perl's syntax, as PCRE2 10.42 has it.
#include <algorithm>
#include <tuple>

#include "runtime/base/override.h"
#include "runtime/base/recursion.h"
#include "runtime/regex/perl_characters.h"
#include "runtime/regex/perl_checks.h"

namespace fuelsh::re {
namespace {

constexpr uint32_t kLargestPerlNumber = 65535;
constexpr uint32_t kDeepestGroup = 250;
constexpr size_t kLongestGroupName = 128;
constexpr std::string_view kNoSuchGroup = "reference to non-existent subpattern";
constexpr std::string_view kUnclosedGroup = "missing closing parenthesis";

class PerlParser : PerlCharacters {
 public:
  explicit PerlParser(Syntax& out) : PerlCharacters(out) {}

  void parse_all(std::span<const std::string_view> patterns) {
    build(patterns, [&] { return whole_pattern(); });
    if (!ok() || (!has_calls_ && behinds_.empty())) return;
    if (calls_whole_) out_.called[0] = out_.root;
    out_.error = check_calls_and_look_behinds(out_, bodies_, behinds_, largest_);
  }

 private:
  // A node that speaks of a group, which may come later.
  struct Reference {
    NodeId node;
    std::string_view name;
  };

  NodeId whole_pattern() {
    flags_ = {options_.ignore_case, options_.multiline, options_.dot_all, options_.free_spacing};
    quoting_ = false;
    next_group_ = out_.groups + 1;
    take_settings();
    const NodeId root = any_of(choices());
    if (!rest_.empty()) return fail("unmatched closing parenthesis");
    for (const Reference& reference : references_) resolve(reference);
    references_.clear();
    numbers_.clear();
    return root;
  }

  // What a pattern may start with. Most of it tunes PCRE2, and changes no match.
  void take_settings() {
    while (rest_.starts_with("(*")) {
      const std::string_view name = rest_.substr(2, rest_.find_first_of(")=") - 2);
      const bool tuning =
          name.starts_with("NO_") || name.starts_with("LIMIT_") || name == "LF" || name == "BSR_UNICODE";
      if (name == "UCP") use_unicode_classes();
      else if (name == "UTF" || name == "UTF8") out_.options.utf8 = true;
      else if (!tuning) break;
      if (options_.utf8 && out_.alphabet == Alphabet::Bytes) out_.alphabet = Alphabet::AsciiWords;
      skip_past(')', kUnclosedGroup);
    }
  }

  void skip_past(char end, std::string_view complaint) {
    const size_t at = rest_.find(end);
    if (at == kNowhere) fail(complaint);
    else rest_.remove_prefix(at + 1);
  }

  void take_filler() {
    for (take_quote_marks(); !quoting_ && !rest_.empty(); take_quote_marks()) {
      if (take("(?#")) skip_past(')', "missing ) after (?# comment");
      else if (flags_.free_spacing && is_space(rest_[0])) rest_.remove_prefix(1);
      else if (flags_.free_spacing && rest_[0] == '#') rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      else break;
    }
  }

  // In (?|...), each choice numbers its groups from the same start.
  Children choices(bool renumber = false) {
    const uint32_t first_group = next_group_;
    uint32_t last_group = next_group_;
    Children all;
    do {
      if (renumber) next_group_ = first_group;
      append(all, sequence());
      last_group = std::max(last_group, next_group_);
    } while (take("|"));
    next_group_ = last_group;
    return all;
  }

  NodeId sequence() {
    Children items;
    for (take_filler(); !rest_.empty() && (quoting_ || !contains("|)", rest_[0])); take_filler()) {
      if (const NodeId item = quoting_ ? character(take_code()) : atom(); item != kNoNode)
        append(items, repeated(item));
    }
    return join(Kind::Sequence, items);
  }

  NodeId repeated(NodeId item) {
    const bool repeatable = std::exchange(repeatable_, true);
    take_filler();
    std::optional<Count> count = quoting_ || !repeatable ? std::nullopt : take_count();
    if (!count) return item;
    if (out_[item].kind == Kind::Look) count = {std::min(count->least, 1U), std::min(count->most, 1U)};
    take_filler();
    if (quoting_ || !take("+")) {
      const bool marked = !quoting_ && take("?");
      return repeat(item, *count, marked != flags_.ungreedy ? Greed::Lazy : Greed::Greedy);
    }
    if (out_[item].kind <= Kind::Set && count->most == kUnbounded) return repeat(item, *count, Greed::Possessive);
    return wrap(Kind::Atomic, 0, repeat(item, *count));
  }

  std::optional<uint32_t> take_decimal() { return take_number(10, SIZE_MAX, kLargestPerlNumber + 1); }

  std::optional<Count> take_count() {
    if (take("*")) return Count{0, kUnbounded};
    if (take("+")) return Count{1, kUnbounded};
    if (take("?")) return Count{0, 1};
    const std::string_view start = rest_;
    const std::optional<uint32_t> least = take("{") ? take_decimal() : std::nullopt;
    const Count count{least.value_or(0), least && take(",") ? take_decimal().value_or(kUnbounded) : least.value_or(0)};
    if (!least || !take("}")) rest_ = start;
    else if (count.least > kLargestPerlNumber || count.most == kLargestPerlNumber + 1)
      fail("number too big in {} quantifier");
    else if (count.least > count.most) fail("numbers out of order in {} quantifier");
    else return count;
    return std::nullopt;
  }

  // An item that takes nothing, and that no quantifier may follow.
  NodeId marker(Kind kind, uint32_t value = 0) {
    repeatable_ = false;
    return kind == Kind::Assert ? assertion(Assertion(value)) : add({.kind = kind, .nullable = true, .value = value});
  }
  NodeId anchor(Assertion which) { return marker(Kind::Assert, static_cast<uint32_t>(which)); }
  NodeId start_anchor(Assertion which) { return anchor(options_.by_line ? Assertion::LineStart : which); }
  NodeId end_anchor(Assertion which) { return anchor(options_.by_line ? Assertion::LineEnd : which); }

  // Gives kNoNode for what only sets flags.
  NodeId atom() {
    if (take_count()) return fail("quantifier does not follow a repeatable item");
    if (rest_.empty()) return kNoNode;
    switch (const char32_t code = take_code()) {
      case '.': return any_character(flags_.dot_all);
      case '[': return bracket();
      case '(': return parenthesis();
      case '\\': return escape();
      case '^':
        if (!flags_.multiline) return start_anchor(Assertion::TextStart);
        return start_anchor(options_.multiline ? Assertion::LineStart : Assertion::NonFinalLineStart);
      case '$':
        if (options_.crlf) return crlf_line_end();
        if (flags_.multiline) return end_anchor(Assertion::LineEnd);
        return end_anchor(options_.anchors_at_ends ? Assertion::TextEnd : Assertion::LastLineEnd);
      default: return character(code);
    }
  }

  NodeId escape() {
    if (take("A")) return start_anchor(Assertion::TextStart);
    if (take("z")) return end_anchor(Assertion::TextEnd);
    if (take("Z")) return end_anchor(Assertion::LastLineEnd);
    if (take("b")) return anchor(Assertion::WordEdge);
    if (take("B")) return anchor(Assertion::NotWordEdge);
    if (take("G")) return marker(Kind::SearchStart);
    if (take("K")) return looking_ ? fail("\\K is not allowed in lookarounds") : marker(Kind::Keep);
    if (take("R")) return line_break();
    if (take("X")) return add({.kind = Kind::Grapheme});
    if (take("C")) return options_.utf8 ? refuse("\\C, which may split a character") : any_character(true);
    if (!rest_.starts_with("N{U+") && take("N")) return any_character(false);
    if (take("g<")) return reference(Kind::Call, '>');
    if (take("g'")) return reference(Kind::Call, '\'');
    if (take("g{") || take("k{")) return reference(Kind::BackReference, '}');
    if (take("k<")) return reference(Kind::BackReference, '>');
    if (take("k'")) return reference(Kind::BackReference, '\'');
    if (take("g") || at_group_number()) return reference(Kind::BackReference, '\0');
    return escaped_item();
  }

  // After a backslash, digits such as 12 are octal unless that many groups have begun.
  bool at_group_number() {
    if (rest_.empty() || rest_[0] < '1' || rest_[0] > '9') return false;
    const bool never_octal = rest_[0] >= '8';
    const Override place(rest_, rest_);
    const uint32_t number = take_decimal().value_or(0);
    return never_octal || number < 10 || groups_before_ + number < next_group_;
  }

  bool take_end(char end) { return end == '\0' || take({&end, 1}); }

  std::string_view take_name(char end) {
    size_t length = 0;
    while (length < rest_.size() && (is_name_char(rest_[length]) || static_cast<uint8_t>(rest_[length]) >= 0x80))
      ++length;
    const std::string_view name = rest_.substr(0, length);
    rest_.remove_prefix(length);
    owe(4 * price::kAllocation);
    if (name.empty()) fail("subpattern name expected");
    else if (is_digit(name[0])) fail("subpattern name must start with a non-digit");
    else if (name.size() > kLongestGroupName) fail("subpattern name is too long");
    else if (!take_end(end)) fail("syntax error in subpattern name (missing terminator?)");
    return name;
  }

  // Reads a group's name, or its number, which a sign makes relative; and then `end`, unless that is NUL.
  NodeId reference(Kind kind, char end) {
    const int sign = take("+") ? 1 : take("-") ? -1 : 0;
    const std::optional<uint32_t> number = take_decimal();
    if (!number && (sign != 0 || end == '\0')) return fail("a group's number is expected");
    const std::string_view name = number ? std::string_view() : take_name(end);
    if (number && !take_end(end)) return fail("syntax error in subpattern number (missing terminator?)");
    const uint32_t given = number.value_or(1);
    if (given == 0 ? sign != 0 || kind != Kind::Call : sign < 0 && groups_before_ + given >= next_group_) {
      return fail(kNoSuchGroup);
    }
    const uint32_t group = sign > 0 ? next_group_ + given - 1 : sign < 0 ? next_group_ - given : groups_before_ + given;
    return refer(kind, given == 0 ? 0 : group, name);
  }

  NodeId refer(Kind kind, uint32_t group, std::string_view name = {}) {
    has_calls_ |= kind == Kind::Call;
    out_.reads_groups = true;
    references_.push_back({add({.kind = kind, .nullable = true, .folded = flags_.ignore_case, .value = group}), name});
    return references_.back().node;
  }

  void resolve(const Reference& reference) {
    Node node = out_[reference.node];
    const auto named = numbers_.find(reference.name);
    if (!reference.name.empty()) node.value = named == numbers_.end() ? kAnyGroup : named->second[0];
    if (node.value > out_.groups) {
      fail(kNoSuchGroup);
      return;
    }
    if (node.kind == Kind::Call) {
      if (node.value >= out_.called.size()) out_.called.resize(node.value + 1, kNoNode);
      if (holds_verb_.contains(node.value)) refuse("a (*VERB) in a group that is called");
      calls_whole_ |= node.value == 0;
      if (node.value > 0) out_.called[node.value] = bodies_[node.value];
    }
    if (!reference.name.empty() && named->second.size() > 1 && node.kind != Kind::Call) {
      refuse("a reference to a name that several groups have");
    }
    out_.nodes[reference.node].value = node.value;
  }

  // After the (.
  NodeId parenthesis() {
    if (rest_.size() > 1 && rest_[0] == '*' && (is_alpha(rest_[1]) || rest_[1] == ':')) return verb();
    if (!take("?")) return flags_.named_groups_only ? group() : capture({});
    if (const NodeId look = take_look(); look != kNoNode) return look;
    if (take(":")) return group();
    if (take("|")) return any_of(inside(true));
    if (take(">")) return atomic();
    if (take("(")) return conditional();
    if (take("*") || take("<*")) return refuse("a non-atomic look-around");
    if (take("C")) return refuse("a callout");
    if (take("<") || take("P<")) return capture(take_name('>'));
    if (take("'")) return capture(take_name('\''));
    if (take("P=")) return reference(Kind::BackReference, ')');
    if (take("R)")) return refer(Kind::Call, 0);
    const size_t sign = rest_.starts_with('+') || rest_.starts_with('-') ? 1 : 0;
    if ((rest_.size() > sign && is_digit(rest_[sign])) || take("P>") || take("&")) return reference(Kind::Call, ')');
    return flag_group();
  }

  // The choices of a group, and its ).
  Children inside(bool renumber = false) {
    const Override flags(flags_, flags_);
    const Override depth(depth_, depth_ + 1);
    if (depth_ > kDeepestGroup) fail("parentheses are too deeply nested");
    const Children all = descend([&] { return choices(renumber); });
    if (!take(")")) fail(kUnclosedGroup);
    return all;
  }
  NodeId group() { return any_of(inside()); }

  NodeId atomic() {
    const Override enclosed(enclosed_, true);
    return wrap(Kind::Atomic, 0, group());
  }

  NodeId capture(std::string_view name) {
    const uint32_t number = next_group_++;
    out_.groups = std::max(out_.groups, number);
    if (number - groups_before_ > kLargestPerlNumber) return fail("too many capturing groups (maximum 65535)");
    if (number >= bodies_.size()) bodies_.resize(number + 1, kNoNode);
    if (!name.empty()) {
      if (number >= out_.names.size()) out_.names.resize(number + 1);
      out_.names[number] = name;
      Vector<uint32_t>& numbers = numbers_[name];
      if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
    }
    const size_t verbs = verbs_;
    const NodeId body = group();
    if (verbs_ != verbs) holds_verb_[number] = true;
    if (bodies_[number] == kNoNode) bodies_[number] = body;
    return wrap(Kind::Group, number, body);
  }

  // After (?. Gives kNoNode if no look-around starts here.
  NodeId take_look() {
    if (take("=")) return look(false, false);
    if (take("!")) return look(false, true);
    if (take("<=")) return look(true, false);
    return take("<!") ? look(true, true) : kNoNode;
  }

  NodeId look(bool behind, bool negative) {
    const Override looking(looking_, true);
    const Override enclosed(enclosed_, true);
    if (!behind) return wrap(Kind::Look, negative ? 1 : 0, group());
    Children stepped;
    for (NodeId id = inside().first, next = kNoNode; id != kNoNode; id = next) {
      next = std::exchange(out_.nodes[id].next, kNoNode);
      behinds_.push_back(add({.kind = Kind::Back, .nullable = true}));
      append(stepped, join(Kind::Sequence, {behinds_.back(), id}));
    }
    return wrap(Kind::Look, negative ? 1 : 0, join(Kind::Choice, stepped));
  }

  // After (?(.
  NodeId conditional() {
    const bool defines = take("DEFINE)");
    const NodeId test = defines ? kNoNode : condition();
    const Children branches = inside();
    if (defines && branches.first != branches.last) return fail("DEFINE subpattern contains more than one branch");
    if (defines) return repeat(branches.first, {0, 0});
    const NodeId second = out_[branches.first].next;
    if (second != kNoNode && second != branches.last)
      return fail("conditional subpattern contains more than two branches");
    const NodeId otherwise = second == kNoNode ? join(Kind::Sequence, Children{}) : second;
    const NodeId id = join(Kind::Condition, {test, branches.first, otherwise});
    out_.nodes[id].nullable = out_[branches.first].nullable || out_[otherwise].nullable;
    return id;
  }

  NodeId condition() {
    if (take("?")) {
      const NodeId test = take_look();
      return test != kNoNode ? test : fail("assertion expected after (?( or (?(?C)");
    }
    if (rest_.starts_with('*') || take("VERSION")) return refuse("this kind of condition");
    if (take("R)")) return add({.kind = Kind::InCall, .nullable = true, .value = kAnyGroup});
    if (take("R&") || (rest_.size() > 1 && is_digit(rest_[1]) && take("R"))) return reference(Kind::InCall, ')');
    const char end = take("<") ? '>' : take("'") ? '\'' : ')';
    const NodeId test = reference(Kind::IsSet, end);
    return end == ')' || take(")") ? test : fail("missing closing parenthesis for condition");
  }

  // After (, at a *.
  NodeId verb() {
    if (take("*pla:") || take("*positive_lookahead:")) return look(false, false);
    if (take("*nla:") || take("*negative_lookahead:")) return look(false, true);
    if (take("*plb:") || take("*positive_lookbehind:")) return look(true, false);
    if (take("*nlb:") || take("*negative_lookbehind:")) return look(true, true);
    if (take("*atomic:")) return atomic();
    if (take("*F)") || take("*FAIL)")) return marker(Kind::Verb, static_cast<uint32_t>(Verb::Fail));
    const Verb which = take("*SKIP)")     ? Verb::Skip
                       : take("*PRUNE)")  ? Verb::Prune
                       : take("*COMMIT)") ? Verb::Commit
                                          : Verb::Fail;
    if (which == Verb::Fail) return refuse("a (*VERB) other than FAIL, SKIP, PRUNE and COMMIT");
    if (enclosed_) return refuse("a (*VERB) in a look-around or an atomic group");
    ++verbs_;
    holds_verb_[0] = true;
    return marker(Kind::Verb, static_cast<uint32_t>(which));
  }

  // After (?.
  NodeId flag_group() {
    Flags flags = flags_;
    if (take("^")) flags = {.ungreedy = flags.ungreedy};
    for (bool on = true; !rest_.starts_with(')') && !rest_.starts_with(':');) {
      if (on && take("-")) on = false;
      else if (take("i")) flags.ignore_case = on;
      else if (take("m")) flags.multiline = on;
      else if (take("s")) flags.dot_all = on;
      else if (take("n")) flags.named_groups_only = on;
      else if (take("U")) flags.ungreedy = on;
      else if (take("x")) std::tie(flags.free_spacing, flags.spaced_classes) = std::pair(on, take("x") && on);
      else if (!take("J")) return fail(rest_.empty() ? kUnclosedGroup : "unrecognized character after (? or (?-");
    }
    if (take(")")) {
      flags_ = flags;
      return kNoNode;
    }
    take(":");
    const Override inner(flags_, flags);
    return group();
  }

  uint32_t depth_ = 0;
  uint32_t next_group_ = 1;
  bool repeatable_ = true;  // the item that was just read
  bool looking_ = false;    // inside a look-around
  bool enclosed_ = false;   // inside that, or an atomic group
  bool has_calls_ = false;
  bool calls_whole_ = false;
  size_t verbs_ = 0;
  Map<uint32_t, bool> holds_verb_;  // by group
  Vector<NodeId> bodies_;           // by group
  Vector<NodeId> behinds_;          // the Back nodes, whose distances are known only when all groups are
  Vector<Reference> references_;
  Map<std::string_view, Vector<uint32_t>> numbers_;  // of the groups with each name
};

}  // namespace

void parse_perl(Syntax& out, std::span<const std::string_view> patterns) { PerlParser(out).parse_all(patterns); }

}  // namespace fuelsh::re
