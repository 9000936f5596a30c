#include "runtime/regex/tree_builder.h"

#include <algorithm>

#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

constexpr size_t kFewChoices = 8;
constexpr uint32_t kLargestShared = 32;
constexpr uint32_t kNotShared = UINT32_MAX;

}  // namespace

void TreeBuilder::build(std::span<const std::string_view> patterns, FunctionRef<NodeId()> parse_one) {
  constexpr size_t kMostItems = 1 << 27;
  size_t written = 0;
  for (const std::string_view pattern : patterns) written += pattern.size() + 1;
  largest_ = std::min(kMostGrowth + 2 * written, kMostItems);
  out_.nodes.reserve(std::min<size_t>(written + 4, 256));
  Children choices;
  for (const std::string_view pattern : patterns) {
    rest_ = pattern;
    groups_before_ = out_.groups;
    append(choices, parse_one());
    if (!ok()) return;
  }
  joins_list_ = patterns.size() > 1 && !out_.reads_groups;
  out_.root = patterns.empty() ? set({}, false, false) : any_of(choices);
  if (!options_.whole_line && !options_.whole_word) return;
  const Assertion start = options_.multiline ? Assertion::LineStart : Assertion::TextStart;
  const Assertion end = options_.multiline ? Assertion::LineEnd : Assertion::TextEnd;
  out_.root = join(Kind::Sequence, {assertion(options_.whole_line ? start : Assertion::NoWordBefore), out_.root,
                                    options_.whole_line && options_.crlf
                                        ? crlf_line_end()
                                        : assertion(options_.whole_line ? end : Assertion::NoWordAfter)});
}

NodeId TreeBuilder::fail(std::string_view message) {
  if (ok()) out_.error = message;
  rest_ = {};
  return add({.kind = Kind::Sequence});
}

char32_t TreeBuilder::take_character() {
  const Character character = decode_character(rest_, options_.utf8);
  rest_.remove_prefix(character.length);
  return character.code;
}

std::optional<uint32_t> TreeBuilder::take_number(int base, size_t most_digits, uint32_t ceiling) {
  std::optional<uint32_t> number;
  for (; most_digits > 0 && !rest_.empty(); --most_digits, rest_.remove_prefix(1)) {
    const int digit = hex_value(rest_[0]);
    if (digit < 0 || digit >= base) break;
    number = std::min(number.value_or(0) * base + digit, ceiling);
  }
  return number;
}

NodeId TreeBuilder::add(const Node& node) {
  current_meter->charge_keeping_turn(0);  // a long pattern can be cut short
  if (node.size > largest_) {
    if (ok()) out_.error = kTooBig;
    rest_ = {};
  }
  out_.nodes.push_back(node);
  return static_cast<NodeId>(out_.nodes.size() - 1);
}

void TreeBuilder::append(Children& children, NodeId node) {
  (children.last == kNoNode ? children.first : out_.nodes[children.last].next) = node;
  children.last = node;
}

NodeId TreeBuilder::join(Kind kind, Children children) {
  if (children.first == children.last && children.first != kNoNode) return children.first;
  Node node{.kind = kind, .nullable = kind == Kind::Sequence, .child = children.first};
  for (NodeId id = children.first; id != kNoNode; id = out_[id].next) {
    node.size = capped(node.size + out_[id].size);
    node.nullable = kind == Kind::Sequence ? node.nullable && out_[id].nullable : node.nullable || out_[id].nullable;
  }
  return add(node);
}

NodeId TreeBuilder::join(Kind kind, std::initializer_list<NodeId> children) {
  Children all;
  for (const NodeId child : children) append(all, child);
  return join(kind, all);
}

NodeId TreeBuilder::any_of(Children choices) {
  size_t count = 0;
  for (NodeId id = choices.first; id != kNoNode; id = out_[id].next) ++count;
  if (count <= kFewChoices || !ok()) return join(Kind::Choice, choices);
  Vector<NodeId> tails;
  tails.reserve(count);
  for (NodeId id = choices.first; id != kNoNode; id = std::exchange(out_.nodes[id].next, kNoNode)) {
    tails.push_back(out_[id].kind == Kind::Sequence ? out_[id].child : id);
  }
  return share_beginnings(std::move(tails));
}

// Items with equal keys match alike. Where the order of choices matters, items with different keys never both match.
uint32_t TreeBuilder::sharing_key(NodeId id) {
  if (id == kNoNode) return kNotShared;
  const Node& node = out_[id];
  const bool letter = node.kind == Kind::Byte && is_alpha(static_cast<int>(node.value));
  if (node.kind == Kind::Byte && !letter) return node.value;
  if (letter && node.folded == options_.ignore_case) return node.folded ? node.value | 0x20 : node.value;
  if (order_matters() || node.size > kLargestShared) return kNotShared;
  String shape;
  append_shape(id, shape);
  return keys_by_shape_.try_emplace(std::move(shape), 0x100 + static_cast<uint32_t>(keys_by_shape_.size()))
      .first->second;
}

// All that decides what a node of POSIX syntax matches.
void TreeBuilder::append_shape(NodeId id, String& shape) const {
  owe(2 * price::kItem);
  const Node& node = out_[id];
  const uint32_t fields[] = {static_cast<uint32_t>(node.kind), node.kind == Kind::Group ? 0 : node.value, node.most};
  shape.append(reinterpret_cast<const char*>(fields), sizeof fields);
  if (node.kind == Kind::Repeat && node.most == 0) return;
  for (NodeId child = node.child; child != kNoNode; child = out_[child].next) append_shape(child, shape);
  shape += '\xFF';
}

NodeId TreeBuilder::sequence_from(NodeId first) {
  Children items{first, first};
  for (; items.last != kNoNode && out_[items.last].next != kNoNode; owe(price::kStep))
    items.last = out_[items.last].next;
  return join(Kind::Sequence, items);
}

// Each tail is what is left of one choice: a chain of items, or kNoNode. So `abc|abd|x` becomes `ab(c|d)|x`.
NodeId TreeBuilder::share_beginnings(Vector<NodeId> tails) {
  if (tails.size() == 1) return sequence_from(tails[0]);
  Children shared;
  for (;;) {
    const NodeId item = tails[0];
    const uint32_t key = sharing_key(item);
    owe(2 * static_cast<int64_t>(tails.size()));
    if (key == kNotShared || !std::ranges::all_of(tails, [&](NodeId id) { return sharing_key(id) == key; })) break;
    for (NodeId& tail : tails) tail = std::exchange(out_.nodes[tail].next, kNoNode);
    append(shared, item);
  }
  Children choices;
  Map<uint32_t, Vector<NodeId>> alike;
  const auto add_alike = [&] {
    for (auto& entry : alike) append(choices, descend([&] { return share_beginnings(std::move(entry.second)); }));
    alike.clear();
  };
  for (const NodeId tail : tails) {
    owe(2 * price::kAllocation);
    if (const uint32_t key = sharing_key(tail); key != kNotShared) {
      alike[key].push_back(tail);
      continue;
    }
    if (order_matters()) add_alike();
    append(choices, sequence_from(tail));
  }
  add_alike();
  append(shared, join(Kind::Choice, choices));
  return join(Kind::Sequence, shared);
}

NodeId TreeBuilder::wrap(Kind kind, uint32_t value, NodeId child) {
  const bool nullable = out_[child].nullable || kind == Kind::Look;
  return add({.kind = kind, .nullable = nullable, .value = value, .size = out_[child].size + 1, .child = child});
}

NodeId TreeBuilder::repeat(NodeId item, Count count, Greed greed) {
  if (count.most == kUnbounded && out_[item].kind == Kind::Byte) {  // only a set makes a run
    CharSet one;
    one.bytes.add(static_cast<uint8_t>(out_[item].value));
    if (out_[item].folded) one.bytes.add_other_cases();
    item = set(std::move(one), false, false);
  }
  const Node& body = out_[item];
  const uint64_t copies = count.most != kUnbounded ? count.most
                          : body.nullable          ? count.least + 2
                                                   : std::max(count.least, 1U);
  return add({.kind = Kind::Repeat,
              .nullable = body.nullable || count.least == 0,
              .greed = greed,
              .value = count.least,
              .most = count.most,
              .size = capped(copies * body.size + 1),
              .child = item});
}

NodeId TreeBuilder::assertion(Assertion which) {
  out_.has_word_assertions |= which >= Assertion::WordStart;
  return add({.kind = Kind::Assert, .nullable = true, .value = static_cast<uint32_t>(which)});
}

NodeId TreeBuilder::crlf_line_end() {
  const NodeId ending = join(Kind::Sequence, {repeat(literal('\r', false), {0, 1}), assertion(Assertion::LineEnd)});
  return wrap(Kind::Look, 0, ending);
}

NodeId TreeBuilder::set(CharSet members, bool negate, bool ignore_case) {
  owe(price::kAllocation);
  members.finish(negate, ignore_case, options_.utf8);
  if (options_.by_line) members.bytes.remove('\n');
  const auto fresh = static_cast<uint32_t>(out_.sets.size());
  const uint32_t known = sets_by_hash_.try_emplace(members.hash(), fresh).first->second;
  if (known != fresh && out_.sets[known] == members) return add({.kind = Kind::Set, .value = known});
  out_.sets.push_back(std::move(members));
  return add({.kind = Kind::Set, .value = fresh});
}

NodeId TreeBuilder::literal(char32_t code, bool ignore_case) {
  if (code == '\n' && options_.by_line) return set({}, false, false);
  if (code < 0x80 || !options_.utf8) return add({.kind = Kind::Byte, .folded = ignore_case, .value = code & 0xFF});
  const char32_t upper = ignore_case ? upper_case(code) : code;
  const bool cased = in_class(code, CharClass::Lower) || in_class(code, CharClass::Upper);
  CharSet one;
  one.add_range(code, code, true);
  one.add_range(upper, upper, true);
  return set(std::move(one), false, ignore_case && cased);
}

Syntax parse(std::span<const std::string_view> patterns, const RegexOptions& options) {
  Syntax syntax{.options = options, .alphabet = options.utf8 ? Alphabet::LocaleWords : Alphabet::Bytes};
  syntax.options.multiline |= options.by_line;
  (syntax.is_perl() ? parse_perl : parse_posix)(syntax, patterns);
  return syntax;
}

}  // namespace fuelsh::re
