#include "host/debug/wire.h"

#include <poll.h>
#include <unistd.h>

#include "host/cli/host_io.h"
#include "runtime/base/text.h"

namespace fuelsh::cli {

DapObject& DapObject::raw(std::string_view name, std::string_view json) {
  append_json_string(members_ += members_.empty() ? "" : ", ", name);
  members_.append(": ").append(json);
  return *this;
}

DapObject& DapObject::text(std::string_view name, std::string_view value) {
  append_json_string(raw(name, "").members_, value);
  return *this;
}

DapObject& DapObject::list(std::string_view name, const std::vector<DapObject>& items) {
  std::string json = "[";
  for (const DapObject& item : items) json.append(json.size() > 1 ? ", " : "").append(item.json());
  return raw(name, json + ']');
}

std::optional<std::string> DapWire::receive() {
  constexpr std::string_view kLength = "Content-Length:";
  constexpr std::string_view kHeaderEnd = "\r\n\r\n";
  constexpr size_t kLongestHeader = 1024;
  constexpr int64_t kLongestMessage = 64 << 20;
  const auto more = [&] { return read_more(STDIN_FILENO, unread_, "standard input"); };
  size_t end = 0;
  while ((end = unread_.find(kHeaderEnd)) == kNowhere && unread_.size() < kLongestHeader) {
    if (!more()) break;
  }
  if (unread_.empty()) return std::nullopt;
  const std::string_view header = std::string_view(unread_).substr(0, end == kNowhere ? 0 : end);
  const size_t start = header.find(kLength);
  const std::string_view field = start == kNowhere ? "" : header.substr(start + kLength.size());
  const std::optional<int64_t> length = parse_integer(trim_space(field.substr(0, field.find('\r'))));
  if (!length || *length < 0 || *length > kLongestMessage)
    throw Error("debug: this is for an editor, and expects the Debug Adapter Protocol, in messages of up to 64 MiB");
  unread_.erase(0, end + kHeaderEnd.size());
  const auto size = static_cast<size_t>(*length);
  while (unread_.size() < size) {
    if (!more()) throw Error("debug: the input ends in the middle of a message");
  }
  std::string message = unread_.substr(0, size);
  unread_.erase(0, size);
  return message;
}

bool DapWire::has_input(int64_t timeout_ns) const {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return !unread_.empty() || poll(&input, 1, static_cast<int>((timeout_ns + 999'999) / 1'000'000)) > 0;
}

void DapWire::send(DapObject message) {
  const std::string json = message.number("seq", ++sent_).json();
  write_fully(STDOUT_FILENO, "Content-Length: " + std::to_string(json.size()) + "\r\n\r\n" + json, "standard output");
}

void DapWire::send_event(std::string_view name, const DapObject& body) {
  send(DapObject().text("type", "event").text("event", name).object("body", body));
}

}  // namespace fuelsh::cli
