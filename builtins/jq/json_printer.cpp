#include "builtins/jq/json_printer.h"

#include "builtins/jq/number.h"
#include "builtins/jq/operators.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

constexpr size_t kOnePiece = 1024;

struct TextSink {
  String text;
  size_t enough;

  void write(std::string_view more) { text += more; }
  void put(char c) { text += c; }
  void fill(size_t count, char c) { text.append(count, c); }
};

bool is_done(const TextSink& sink) { return sink.text.size() > sink.enough; }
bool is_done(const Writer& sink) { return failed(sink.error()); }

template <class Sink>
class Printer {
 public:
  Printer(Sink& out, const PrintStyle& style) : out_(out), style_(style) {}

  void print(const Json& value, size_t depth) {
    charge(2 * price::kItem);
    if (depth > kMaxJsonDepth) return out_.write("<skipped: too deep>");
    const Kind kind = value.kind();
    if (kind >= Kind::Array && value.size() > 0) return descend([&] { container(value, depth); });
    begin_color(static_cast<size_t>(kind));
    switch (kind) {
      case Kind::Null: out_.write("null"); break;
      case Kind::False: out_.write("false"); break;
      case Kind::True: out_.write("true"); break;
      case Kind::Number: number(value); break;
      case Kind::String: string(value.text()); break;
      case Kind::Array: out_.write("[]"); break;
      case Kind::Object: out_.write("{}"); break;
    }
    end_color();
  }

 private:
  void begin_color(size_t index) {
    if (style_.colors == nullptr) return;
    out_.write("\033[");
    out_.write((*style_.colors)[index]);
    out_.put('m');
  }
  void end_color() {
    if (style_.colors != nullptr) out_.write("\033[0m");
  }
  void punctuation(Kind kind, char mark) {
    begin_color(static_cast<size_t>(kind));
    out_.put(mark);
    end_color();
  }
  void new_line(size_t depth) {
    if (!style_.pretty) return;
    out_.put('\n');
    out_.fill(style_.tabs ? depth : depth * style_.indent, style_.tabs ? '\t' : ' ');
  }
  void number(const Json& value) {
    const NumberText digits(value);
    owe_bytes(digits.view().size(), price::kScan);
    out_.write(digits.view());
  }

  void container(const Json& value, size_t depth) {
    const Kind kind = value.kind();
    const Json keys = style_.sort_keys && value.is_object() ? sorted_keys(value) : Json();
    punctuation(kind, value.is_array() ? '[' : '{');
    for (size_t i = 0; i < value.size() && !is_done(out_); ++i) {
      if (i > 0) punctuation(kind, ',');
      new_line(depth + 1);
      if (value.is_object()) {
        begin_color(Palette().size() - 1);
        string((keys.is_null() ? value.members()[i].key : keys[i]).text());
        end_color();
        punctuation(kind, ':');
        if (style_.pretty) out_.put(' ');
      }
      print(keys.is_null() ? value.element(i) : *value.find(keys[i]), depth + 1);
    }
    new_line(depth);
    punctuation(kind, value.is_array() ? ']' : '}');
  }

  void unit(char32_t code) {
    out_.write("\\u");
    for (int shift = 12; shift >= 0; shift -= 4) out_.put("0123456789abcdef"[code >> shift & 15]);
  }

  void string(std::string_view text) {
    charge_bytes(text.size(), price::kByteLoop);
    if constexpr (std::is_same_v<Sink, Writer>) {
      if (text.size() <= kOnePiece &&
          skip_plain_ascii(text.data(), text.data() + text.size()) == text.data() + text.size()) {
        char* const start = out_.reserve(text.size() + 2);
        char* const end = copy_text(start + 1, text);
        *start = *end = '"';
        return out_.commit(end + 1);
      }
    }
    out_.put('"');
    while (true) {
      const auto plain = static_cast<size_t>(skip_plain_ascii(text.data(), text.data() + text.size()) - text.data());
      out_.write(text.substr(0, plain));
      text.remove_prefix(plain);
      if (text.empty()) break;
      charge(price::kItem);
      const Character character = decode_utf8(text);
      if (character.code >= 0x80 && !style_.ascii) {
        out_.write(text.substr(0, character.length));
      } else if (const size_t known = kEscapedBytes.find(text[0]); known != kNowhere) {
        out_.put('\\');
        out_.put(kEscapeLetters[known]);
      } else if (character.code > 0xFFFF) {
        unit(0xD800 + ((character.code - 0x10000) >> 10));
        unit(0xDC00 + (character.code & 0x3FF));
      } else {
        unit(character.code);
      }
      text.remove_prefix(character.length);
    }
    out_.put('"');
  }

  Sink& out_;
  const PrintStyle& style_;
};

}  // namespace

void print_json(Writer& out, const Json& value, const PrintStyle& style) { Printer(out, style).print(value, 0); }

String to_json(const Json& value, size_t enough) {
  TextSink sink{{}, enough};
  const PrintStyle style;
  Printer(sink, style).print(value, 0);
  return std::move(sink.text);
}

String excerpt(const Json& value) {
  constexpr size_t kLongest = 29;
  String text = to_json(value, kLongest);
  if (text.size() <= kLongest) return text;
  const std::string_view closer = value.is_number() ? "" : std::string_view(text).substr(text.size() - 1);
  size_t kept = kLongest - 3 - closer.size();
  while ((text[kept] & 0xC0) == 0x80) --kept;
  return text.substr(0, kept).append("...").append(closer);
}

}  // namespace fuelsh::jq
