#include "runtime/regex/export.h"

#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

constexpr size_t kLargestExport = 1000;

class Exporter {
 public:
  explicit Exporter(const Syntax& syntax) : syntax_(syntax) {}

  bool write(NodeId id) {
    const Node& node = syntax_[id];
    charge(node.kind == Kind::Set ? price::kProgram : 4 * price::kItem);
    switch (node.kind) {
      case Kind::Byte: return write_byte(node.value);
      case Kind::Set: return write_set(syntax_.sets[node.value].bytes);
      case Kind::Assert: return write_assertion(Assertion(node.value));
      case Kind::BackReference: return false;
      default: return descend([&] { return write_compound(node); });
    }
  }

  String text;

 private:
  bool write_byte(unsigned byte) {
    const bool two_cases = syntax_.options.ignore_case && is_alpha(static_cast<int>(byte));
    if (two_cases) append_format(text, "[\\x{:02x}\\x{:02x}]", byte, byte ^ 0x20);
    else append_format(text, "\\x{:02x}", byte);
    return true;
  }

  bool write_set(const ByteSet& set) {
    text += '[';
    for (unsigned byte = 0; byte < 256; ++byte) {
      if (!set.has(byte)) continue;
      const unsigned low = byte;
      while (byte < 255 && set.has(byte + 1)) ++byte;
      append_format(text, "\\x{:02x}-\\x{:02x}", low, byte);
    }
    text += ']';
    return !text.ends_with("[]");
  }

  bool write_assertion(Assertion assertion) {
    switch (assertion) {
      case Assertion::TextStart: text += "\\A"; return true;
      case Assertion::TextEnd: text += "\\z"; return true;
      case Assertion::LineStart: text += "(?m:^)"; return true;
      case Assertion::LineEnd: text += "(?m:$)"; return true;
      case Assertion::WordEdge: text += "\\b"; return true;
      case Assertion::NotWordEdge: text += "\\B"; return true;
      default: return false;
    }
  }

  bool write_compound(const Node& node) {
    text += node.kind == Kind::Group ? "(" : "(?:";
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      if (node.kind == Kind::Choice && child != node.child) text += '|';
      if (!write(child)) return false;
    }
    text += ')';
    if (node.kind != Kind::Repeat) return true;
    if (node.most == kUnbounded) append_format(text, "{{{},}}", node.value);
    else append_format(text, "{{{},{}}}", node.value, node.most);
    if (node.lazy) text += '?';
    return !syntax_[node.child].nullable;
  }

  const Syntax& syntax_;
};

}  // namespace

std::optional<String> exported(const Syntax& syntax) {
  Exporter exporter(syntax);
  if (syntax[syntax.root].size > kLargestExport || syntax.nodes.size() > kLargestExport) return std::nullopt;
  if (!exporter.write(syntax.root)) return std::nullopt;
  return std::move(exporter.text);
}

}  // namespace fuelsh::re
