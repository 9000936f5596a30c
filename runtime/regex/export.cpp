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
      case Kind::Byte: return write_byte(node.value, node.folded);
      case Kind::Set: return write_set(syntax_.sets[node.value].bytes);
      case Kind::Sequence:
      case Kind::Choice:
      case Kind::Group:
      case Kind::Repeat: return descend([&] { return write_compound(node); });
      default: return false;
    }
  }

  String text;

 private:
  bool write_byte(unsigned byte, bool folded) {
    const bool two_cases = folded && is_alpha(static_cast<int>(byte));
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

  bool write_compound(const Node& node) {
    text += "(?:";
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      if (node.kind == Kind::Choice && child != node.child) text += '|';
      if (!write(child)) return false;
    }
    text += ')';
    if (node.kind != Kind::Repeat) return true;
    if (node.most == kUnbounded) append_format(text, "{{{},}}", node.value);
    else append_format(text, "{{{},{}}}", node.value, node.most);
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
