#include <algorithm>

#include "builtins/text/byte_filters.h"
#include "builtins/text/common.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

struct TrOptions {
  bool complement = false;
  bool remove = false;
  bool squeeze = false;
  bool truncate = false;
};

constexpr Option<TrOptions> kTrOptions[] = {
    {'c', "complement", &TrOptions::complement, "use the bytes that are not in SET1"},
    {'C', "", &TrOptions::complement, "the same as -c"},
    {'d', "delete", &TrOptions::remove, "remove the bytes of SET1"},
    {'s', "squeeze-repeats", &TrOptions::squeeze, "keep one of each run of a byte in the last set"},
    {'t', "truncate-set1", &TrOptions::truncate, "cut SET1 to the length of SET2"},
};

// A set as written, spelled out.
struct Sequence {
  String bytes;
  Vector<size_t> case_classes;  // where each [:upper:] or [:lower:] starts
  size_t fill_at = kNowhere;    // where [x*] stands
  char fill = 0;
  bool has_other_class = false;
  bool ends_with_class = false;

  ByteSet members() const {
    ByteSet set;
    for (const char c : bytes) set.add(static_cast<uint8_t>(c));
    return set;
  }
};

class SequenceParser {
 public:
  SequenceParser(Process& process, std::string_view text) : process_(process) {
    charge_bytes(text.size(), price::kHeavy);
    while (!text.empty()) {
      const bool escaped = text[0] == '\\' && text.size() > 1;
      const char c = escaped ? take_escape(text) : text[0];
      if (!escaped) text.remove_prefix(1);
      if (!escaped && c == '\\') process.warn("warning: an unescaped backslash at end of string is not portable");
      bytes_ += c;
      syntax_ += escaped ? '\\' : c;
    }
  }

  bool parse(Sequence& sequence) {
    while (at_ < bytes_.size() && process_.status() == 0) {
      sequence.ends_with_class = false;
      if (syntax_[at_] == '[' && (take_named(sequence) || take_repeat(sequence))) continue;
      if (at_ + 2 < bytes_.size() && syntax_[at_ + 1] == '-') take_range(sequence);
      else sequence.bytes += bytes_[at_++];
    }
    return process_.status() == 0;
  }

 private:
  static char take_escape(std::string_view& text) {
    int value = 0;
    size_t used = 1;
    for (; used < 4 && used < text.size() && text[used] >= '0' && text[used] <= '7' && value < 32; ++used) {
      value = value * 8 + (text[used] - '0');
    }
    if (used == 1) {
      const size_t known = std::string_view("abfnrtv").find(text[used]);
      value = static_cast<uint8_t>(known == kNowhere ? text[used] : "\a\b\f\n\r\t\v"[known]);
      ++used;
    }
    text.remove_prefix(used);
    return static_cast<char>(value);
  }

  size_t find(std::string_view closer, size_t from) const {
    charge_bytes(syntax_.size() - at_, price::kByteLoop);
    return syntax_.find(closer, from);
  }

  void take_range(Sequence& sequence) {
    const auto low = static_cast<uint8_t>(bytes_[at_]);
    const auto high = static_cast<uint8_t>(bytes_[at_ + 2]);
    if (high < low)
      process_.fail("range-endpoints of '{}-{}' are in reverse collating sequence order", bytes_[at_], bytes_[at_ + 2]);
    else charge(high - low);
    for (unsigned byte = low; byte <= high; ++byte) sequence.bytes += static_cast<char>(byte);
    at_ += 3;
  }

  // [:alpha:] or [=x=]
  bool take_named(Sequence& sequence) {
    const char kind = syntax_[at_ + 1];
    const size_t end = kind == ':' || kind == '=' ? find(kind == ':' ? ":]" : "=]", at_ + 2) : kNowhere;
    if (end == kNowhere) return false;
    const std::string_view name = std::string_view(bytes_).substr(at_ + 2, end - at_ - 2);
    const std::optional<CharClass> named = name == "word" || name == "ascii" ? std::nullopt : char_class_named(name);
    if (kind == '=' && name.size() == 1) sequence.bytes += name;
    else if (kind == ':' && named) add_class(sequence, *named);
    else if (take_repeat(sequence)) return true;
    else if (kind == ':') process_.fail("invalid character class {}", quoted(process_, name));
    else process_.fail("{}: equivalence class operand must be a single character", name);
    at_ = end + 2;
    return true;
  }

  static void add_class(Sequence& sequence, CharClass kind) {
    charge(128 * price::kStep);
    if (kind == CharClass::Upper || kind == CharClass::Lower) sequence.case_classes.push_back(sequence.bytes.size());
    else sequence.has_other_class = true;
    for (char32_t code = 0; code < 128; ++code) {
      if (in_class(code, kind)) sequence.bytes += static_cast<char>(code);
    }
    sequence.ends_with_class = true;
  }

  // [x*3] or [x*]
  bool take_repeat(Sequence& sequence) {
    const size_t end = at_ + 2 < syntax_.size() && syntax_[at_ + 2] == '*' ? find("]", at_ + 3) : kNowhere;
    if (end == kNowhere) return false;
    const std::string_view digits = std::string_view(syntax_).substr(at_ + 3, end - at_ - 3);
    if (contains(digits, '\\')) return false;
    const size_t base = digits.starts_with('0') ? 8 : 10;
    size_t count = 0;
    if (digits.find_first_not_of(std::string_view("0123456789", base)) != kNowhere) {
      process_.fail("invalid repeat count {} in [c*n] construct", quoted(process_, digits));
      return true;
    }
    for (const char digit : digits)
      count = std::min<size_t>(count * base + static_cast<size_t>(digit - '0'), INT32_MAX / 16);
    if (count == 0 && sequence.fill_at != kNowhere)
      process_.fail("only one [c*] repeat construct may appear in string2");
    if (count == 0) {
      sequence.fill_at = sequence.bytes.size();
      sequence.fill = bytes_[at_ + 1];
    }
    charge(static_cast<int64_t>(count));
    sequence.bytes.append(count, bytes_[at_ + 1]);
    at_ = end + 1;
    return true;
  }

  Process& process_;
  String bytes_;
  String syntax_;  // the same, with a backslash for each byte that was escaped
  size_t at_ = 0;
};

void complement(Sequence& sequence) {
  charge(128 * price::kStep);
  const ByteSet members = sequence.members();
  sequence.bytes.clear();
  for (int byte = 0; byte < 256; ++byte) {
    if (!members.has(static_cast<uint8_t>(byte))) sequence.bytes += static_cast<char>(byte);
  }
}

// Gives a message if the two cannot be paired.
std::string_view pair_up(const TrOptions& options, const Sequence& from, Sequence& to, ByteMap& map) {
  if (to.has_other_class)
    return "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'";
  const size_t missing = from.bytes.size() - std::min(from.bytes.size(), to.bytes.size());
  if (to.fill_at != kNowhere) to.bytes.insert(to.fill_at, missing, to.fill);
  for (size_t start : to.case_classes) {
    if (start >= to.fill_at) start += missing;
    if (!options.complement && start <= from.bytes.size() &&
        !std::binary_search(from.case_classes.begin(), from.case_classes.end(), start))
      return "misaligned [:upper:] and/or [:lower:] construct";
  }
  if (to.bytes.size() < from.bytes.size() && !options.truncate) {
    if (to.bytes.empty()) return "when not truncating set1, string2 must be non-empty";
    if (to.ends_with_class)
      return "when translating with string1 longer than string2,\nthe latter string must not end with a character "
             "class";
    to.bytes.append(missing, to.bytes.back());
  }
  if (options.complement && (from.has_other_class || !from.case_classes.empty()) &&
      (to.bytes.size() != from.bytes.size() || to.bytes.find_first_not_of(to.bytes[0]) != kNowhere)) {
    return "when translating with complemented character classes,\nstring2 must map all characters in the domain to "
           "one";
  }
  for (size_t at = 0; at < std::min(from.bytes.size(), to.bytes.size()); ++at)
    map.set(static_cast<uint8_t>(from.bytes[at]), static_cast<uint8_t>(to.bytes[at]));
  return {};
}

bool check_operands(Process& process, const TrOptions& options, Operands sets) {
  const size_t least = options.remove == options.squeeze ? 2 : 1;
  const size_t most = options.remove && !options.squeeze ? 1 : 2;
  if (sets.empty()) {
    usage_error(process, "missing operand");
  } else if (sets.size() < least) {
    usage_error(process,
                formatted("missing operand after {}\nTwo strings must be given when {}.", quoted(process, sets[0]),
                          options.squeeze ? "both deleting and squeezing repeats" : "translating"));
  } else if (sets.size() > most) {
    usage_error(
        process,
        formatted("extra operand {}{}", quoted(process, sets[most]),
                  sets.size() == 2 ? "\nOnly one string may be given when deleting without squeezing repeats." : ""));
  }
  return process.status() == 0;
}

Status run_tr(Process& process, const TrOptions& options, Operands sets) {
  Sequence first;
  Sequence second;
  if (!check_operands(process, options, sets) || !SequenceParser(process, sets[0]).parse(first) ||
      (sets.size() == 2 && !SequenceParser(process, sets[1]).parse(second))) {
    return process.status();
  }
  const bool translates = sets.size() == 2 && !options.remove;
  if (first.fill_at != kNowhere) return process.fail("the [c*] repeat construct may not appear in string1");
  if (second.fill_at != kNowhere && !translates)
    return process.fail("the [c*] construct may appear in string2 only when translating");
  if (options.complement) complement(first);
  ByteMap map;
  if (const std::string_view problem = translates ? pair_up(options, first, second, map) : ""; !problem.empty())
    return process.fail("{}", problem);
  const ByteSet removed = options.remove ? first.members() : ByteSet();
  const ByteSet squeezed = options.squeeze ? (sets.size() == 2 ? second : first).members() : ByteSet();

  Reader& input = process.in();
  Writer& out = process.out();
  int previous = -1;
  while (!failed(out.error())) {
    const Bytes chunk = input.chunk();
    if (chunk.empty()) break;
    charge_bytes(chunk.size() * (options.squeeze ? 2 : 1), price::kScan);
    char* into = out.reserve(chunk.size());
    std::string_view text = chunk;
    if (translates) text = {into, translate_bytes(text, map, into)};
    if (options.remove) text = {into, delete_bytes(text, removed, into)};
    if (options.squeeze) text = {into, squeeze_bytes(text, squeezed, previous, into)};
    out.commit(into + text.size());
  }
  if (failed(input.error())) process.fail("read error: {}", describe(input.error()));
  return process.status();
}

}  // namespace

extern constexpr Utility kTr =
    utility<run_tr, kTrOptions>("tr", "SET1 [SET2]", "replace, delete or squeeze bytes", {.options_first = true});

}  // namespace fuelsh
