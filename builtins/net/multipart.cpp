#include "builtins/net/multipart.h"

#include <algorithm>

namespace fuelsh::net {
namespace {

// As browsers write them. A backslash would escape the closing quote.
String escaped(std::string_view text, std::string_view also) {
  charge_bytes(text.size(), price::kHeavy);
  String out;
  for (const char c : text) {
    if (c == '\r' || c == '\n' || c == '\0' || contains(also, c)) append_format(out, "%{:02X}", int{c});
    else out += c;
  }
  return out;
}

// The randomness can be foreseen, so it is not trusted to miss the contents.
String choose_boundary(Process& process, const Vector<Part>& parts) {
  for (;;) {
    String boundary = formatted("{:->24}{:016x}", "", process.kernel().random.next());
    const auto holds_it = [&](const Part& part) {
      charge_bytes(part.content.size(), price::kScan);
      return find_text(part.content, boundary) != kNowhere;
    };
    if (std::ranges::none_of(parts, holds_it)) return boundary;
  }
}

}  // namespace

void set_multipart_body(Process& process, Request& request, const Vector<Part>& parts) {
  constexpr std::string_view kQuoting = "\"\\";
  const String boundary = choose_boundary(process, parts);
  Bytes body;
  for (const Part& part : parts) {
    charge(price::kUtility + current_meter->fuel_for(part.content.size(), price::kCopy));
    String head =
        formatted("--{}\r\nContent-Disposition: form-data; name=\"{}\"", boundary, escaped(part.name, kQuoting));
    if (part.filename) append_format(head, "; filename=\"{}\"", escaped(*part.filename, kQuoting));
    if (!part.type.empty()) append_format(head, "\r\nContent-Type: {}", escaped(part.type, ""));
    body.append(head += "\r\n\r\n");
    body.append(part.content);
    body.append("\r\n");
  }
  body.append(formatted("--{}--\r\n", boundary));
  request.body = std::move(body);
  const std::string_view type = request.headers.find("Content-Type").value_or("multipart/form-data");
  request.headers.set("Content-Type", formatted("{}; boundary={}", type, boundary));
}

}  // namespace fuelsh::net
