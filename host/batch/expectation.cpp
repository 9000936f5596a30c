#include "host/batch/expectation.h"

#include <algorithm>
#include <charconv>

#include "host/api/json.h"
#include "host/batch/aftermath.h"

namespace fuelsh {
namespace {

std::string quoted(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string contrast(std::string_view expected, std::string_view actual) {
  return std::string(", \"expected\": ").append(expected).append(", \"actual\": ").append(actual);
}

// The line that starts at `start`, with its newline; of a long one, the part around `at`.
std::string excerpt(std::string_view text, size_t start, size_t at) {
  constexpr size_t kAround = 100;
  if (start == text.size()) return "null";
  const size_t line_end = std::min(text.find('\n', at), text.size() - 1) + 1;
  size_t begin = std::max(start, at - std::min(at, kAround));
  size_t end = std::min(line_end, at + kAround);
  const auto inside_character = [&](size_t index) { return (text[index] & 0xC0) == 0x80; };
  while (begin > start && begin < at && inside_character(begin)) ++begin;
  while (end < line_end && end > at && inside_character(end)) --end;
  return quoted(std::string(begin > start ? "..." : "").append(text, begin, end - begin) +
                (end < line_end ? "..." : ""));
}

std::string compare_text(std::string_view expected, std::string_view actual) {
  if (expected == actual) return "";
  const auto at = static_cast<size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  const std::string_view same = expected.substr(0, at);
  const size_t start = same.rfind('\n') + 1;
  return ", \"line\": " + std::to_string(std::ranges::count(same, '\n') + 1) +
         ", \"column\": " + std::to_string(at - start + 1) +
         contrast(excerpt(expected, start, at), excerpt(actual, start, at));
}

std::string octal(uint32_t mode) {
  char digits[12];
  return quoted({digits, std::to_chars(digits, digits + sizeof digits, mode, 8).ptr});
}

std::string compare_file(const GivenFile& expected, Aftermath& files) {
  constexpr std::string_view kKinds[] = {"a file", "a folder", "a link", "a FIFO", "a device"};
  const FileType type = expected.path.ends_with('/') ? FileType::Directory : FileType::Regular;
  const InodeNumber number = files.find(expected.path);
  const std::string_view wanted = expected.null ? "nothing" : kKinds[static_cast<size_t>(type)];
  const std::string_view found = number == 0 ? "nothing" : kKinds[static_cast<size_t>(files[number].stat.type)];
  if (wanted != found) return contrast(quoted(wanted), quoted(found));
  if (expected.null) return "";
  if (const uint32_t mode = files[number].stat.mode; expected.attributes.mode.value_or(mode) != mode)
    return contrast(octal(*expected.attributes.mode), octal(mode));
  return expected.contents && type == FileType::Regular ? compare_text(*expected.contents, files.contents(number)) : "";
}

std::string compare_files(const std::vector<GivenFile>& expected, Sandbox& sandbox, std::string_view cwd) {
  std::string difference;
  std::string_view path;
  const std::optional<Trap> trap = Aftermath::examine(sandbox, cwd, [&](Aftermath& files) {
    for (auto file = expected.begin(); file != expected.end() && difference.empty(); ++file) {
      path = file->path;
      difference = compare_file(*file, files);
    }
  });
  if (trap) difference = contrast(quoted("a file"), quoted(trap->message));
  return difference.empty() ? "" : R"("field": "files", "path": )" + quoted(path) + difference;
}

}  // namespace

std::string first_difference(const Expectation& expect, const Outcome& outcome, Sandbox& sandbox,
                             std::string_view cwd) {
  // Printing the right answer and then running away is no pass.
  if (outcome.trap && expect.status != outcome.status)
    return R"("field": "trap")" + contrast("null", quoted(outcome.trap->kind));
  if (expect.status.value_or(outcome.status) != outcome.status)
    return R"("field": "status")" + contrast(std::to_string(*expect.status), std::to_string(outcome.status));
  if (expect.out && *expect.out != outcome.out) return R"("field": "stdout")" + compare_text(*expect.out, outcome.out);
  if (expect.err && *expect.err != outcome.err) return R"("field": "stderr")" + compare_text(*expect.err, outcome.err);
  return expect.files.empty() ? "" : compare_files(expect.files, sandbox, cwd);
}

}  // namespace fuelsh
