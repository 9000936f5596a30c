// A profile's stacks as one SVG with no script in it, so that it shows wherever an image does.
#include <algorithm>
#include <fuelsh/profile.hpp>
#include <map>
#include <tuple>

#include "host/profile/display.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

using Kind = Profile::FrameKind;

// In pixels.
constexpr int kWidth = 900;
constexpr int kMargin = 10;
constexpr int kHeading = 36;
constexpr int kRow = 21;
// In tenths of a pixel.
constexpr int kGraphWidth = (kWidth - 2 * kMargin) * 10;
constexpr int kNarrowestBox = 5;
constexpr int kGap = 10;
constexpr int kPadding = 40;
constexpr int kCharacter = 73;  // the common monospace fonts at 12 pixels are no wider

constexpr std::string_view kStyle =
    "<style>text{font:12px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#24201c}"
    "g:hover rect{stroke:#24201c}.heading{font-weight:bold}"
    ".script{fill:#d9d2c7}.function{fill:#f79767}.line{fill:#fbd786}.builtin{fill:#9fd0e6}.more{fill:#e6e2dc}"
    "</style>\n";

struct Box {
  std::string_view name;
  Kind kind = Kind::Script;
  uint64_t fuel = 0;  // with the boxes above it
  std::map<std::pair<Kind, std::string_view>, size_t> children;
};

struct Placed {
  const Box* box;
  int row;
  int left;
  int width;
};

// The first box is the ground under every stack, and is not drawn.
std::vector<Box> merge_stacks(const Profile& profile) {
  std::vector<Box> boxes(1);
  for (const Profile::Stack& stack : profile.stacks) {
    size_t at = 0;
    boxes[0].fuel += stack.fuel;
    for (size_t depth = 0; depth < stack.frames.size(); ++depth) {
      const Kind kind = depth < stack.kinds.size() ? stack.kinds[depth] : Kind::Function;
      at = boxes[at].children.try_emplace({kind, stack.frames[depth]}, boxes.size()).first->second;
      if (at == boxes.size()) boxes.push_back({stack.frames[depth], kind});
      boxes[at].fuel += stack.fuel;
    }
  }
  return boxes;
}

// Each box's children stand on it, the costliest at the left.
std::vector<Placed> lay_out(const std::vector<Box>& boxes) {
  std::vector<Placed> placed{{boxes.data(), -1, 0, kGraphWidth}};
  for (size_t index = 0; index < placed.size(); ++index) {
    const Placed parent = placed[index];
    std::vector<const Box*> children;
    for (const auto& child : parent.box->children) children.push_back(&boxes[child.second]);
    std::ranges::sort(children, [](const Box* a, const Box* b) { return std::tie(b->fuel, a) < std::tie(a->fuel, b); });
    uint64_t before = 0;
    for (const Box* child : children) {
      const int left = scaled(before, parent.box->fuel, parent.width);
      const int width = scaled(before += child->fuel, parent.box->fuel, parent.width) - left;
      if (width >= kNarrowestBox) placed.push_back({child, parent.row + 1, parent.left + left, width});
    }
  }
  placed.erase(placed.begin());
  return placed;
}

// `shown` is printable.
std::string escaped(std::string_view shown) {
  std::string text;
  for (const char c : shown) {
    if (c == '&') text += "&amp;";
    else if (c == '<') text += "&lt;";
    else if (c == '>') text += "&gt;";
    else text += c;
  }
  return text;
}

// As much of printable text as fits in so many columns, or nothing if that is too little to read.
std::string fitted(std::string_view shown, int columns) {
  size_t before_ellipsis = 0;
  int used = 0;
  for (size_t at = 0; at < shown.size();) {
    const Character next = decode_utf8(shown.substr(at));
    used += display_width(next.code);
    if (used > columns) return columns < 4 ? "" : std::string(shown.substr(0, before_ellipsis)) + "…";
    at += next.length;
    if (used < columns) before_ellipsis = at;
  }
  return std::string(shown);
}

std::string attribute(std::string_view name, int tenths) {
  const std::string fraction = tenths % 10 != 0 ? '.' + std::to_string(tenths % 10) : "";
  return ' ' + std::string(name) + "=\"" + std::to_string(tenths / 10) + fraction + '"';
}

std::string rectangle(Kind kind, int left, int top, int width, int height) {
  return "<rect class=\"" + std::string(name_of(kind)) + '"' + attribute("x", left) + attribute("y", top * 10) +
         attribute("width", width) + attribute("height", height * 10) + " rx=\"2\"/>";
}

std::string label(std::string_view shown, int left, int baseline, std::string_view attributes = "") {
  return "<text" + attribute("x", left) + attribute("y", baseline * 10) + std::string(attributes) + '>' +
         escaped(shown) + "</text>";
}

std::string heading(const Profile& profile) {
  constexpr int kBaseline = 22;
  constexpr int kSwatch = 11;
  constexpr int kNameColumns = 32;
  std::string title = fitted(printable(profile.name), kNameColumns) + ": " + grouped(profile.fuel) + " fuel";
  if (profile.trap)
    title += ", " + printable(profile.trap->kind) + " trap at line " + std::to_string(profile.trap->line);
  std::string svg =
      "<title>" + escaped(title) + "</title>\n" + label(title, kMargin * 10, kBaseline, " class=\"heading\"");
  int left = (kWidth - kMargin) * 10;
  for (const Kind kind : {Kind::Builtin, Kind::Line, Kind::Function}) {
    left -= static_cast<int>(name_of(kind).size()) * kCharacter;
    svg += label(name_of(kind), left, kBaseline);
    left -= kSwatch * 10 + kPadding;
    svg += rectangle(kind, left, kBaseline - kSwatch + 1, kSwatch * 10, kSwatch);
    left -= 2 * kCharacter;
  }
  return svg + '\n';
}

std::string drawn(const Placed& placed, int top, uint64_t whole) {
  constexpr int kBaseline = 14;
  const std::string name = printable(placed.box->name);
  const std::string share = percentage(placed.box->fuel, whole);
  const int left = kMargin * 10 + placed.left;
  const int width = placed.width > 2 * kGap ? placed.width - kGap : placed.width;
  const int columns = (width - kPadding - kGap) / kCharacter;
  std::string text = name + ' ' + share;
  if (fitted(text, columns) != text) text = fitted(name, columns);
  return "<g><title>" + escaped(name) + ": " + grouped(placed.box->fuel) + " fuel, " + share + "</title>" +
         rectangle(placed.box->kind, left, top, width, kRow - 1) +
         (text.empty() ? "" : label(text, left + kPadding, top + kBaseline)) + "</g>\n";
}

}  // namespace

std::string flame_graph(const Profile& profile) {
  const std::vector<Box> boxes = merge_stacks(profile);
  const std::vector<Placed> placed = lay_out(boxes);
  const int rows = placed.empty() ? 0 : placed.back().row + 1;
  const int height = kHeading + rows * kRow + kMargin;
  const std::string size = attribute("width", kWidth * 10) + attribute("height", height * 10);
  std::string svg = "<svg xmlns=\"http://www.w3.org/2000/svg\"" + size + " viewBox=\"0 0 " + std::to_string(kWidth) +
                    ' ' + std::to_string(height) + "\">\n";
  svg.append(kStyle) += "<rect" + size + " rx=\"6\" fill=\"#fdfbf7\"/>\n" + heading(profile);
  for (const Placed& each : placed) svg += drawn(each, kHeading + (rows - 1 - each.row) * kRow, boxes[0].fuel);
  return svg + "</svg>\n";
}

}  // namespace fuelsh
