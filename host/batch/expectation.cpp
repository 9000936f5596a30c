#include "host/batch/expectation.h"

#include <charconv>

#include "host/batch/aftermath.h"

namespace fuelsh {
namespace {

std::string contrast(std::string expected, std::string actual) {
  return TextDifference{std::move(expected), std::move(actual)}.members();
}

std::string octal(uint32_t mode) {
  char digits[12];
  return json_string({digits, std::to_chars(digits, digits + sizeof digits, mode, 8).ptr});
}

// Each comparison gives the members of the difference after its field, or nothing if there is none.
class Judge {
 public:
  Judge(Sandbox& sandbox, std::string_view cwd) : sandbox_(sandbox), cwd_(cwd) {}

  void check_pattern(const std::optional<ExpectedText>& expected) {
    if (expected && expected->kind == ExpectedText::Kind::Pattern) output(expected, "");
  }

  std::string output(const std::optional<ExpectedText>& expected, std::string_view actual) {
    if (!expected) return "";
    if (!expected->is_loose()) return text(*expected, actual);
    std::string difference;
    const auto look = [&](Aftermath& /*files*/) { difference = text(*expected, actual); };
    return Aftermath::examine(sandbox_, cwd_, look) ? contrast(R"("a text")", R"("too much work to compare")")
                                                    : difference;
  }

  std::string files(const std::vector<GivenFile>& expected) {
    std::string difference;
    std::string_view path;
    const std::optional<Trap> trap = Aftermath::examine(sandbox_, cwd_, [&](Aftermath& left) {
      for (auto each = expected.begin(); each != expected.end() && difference.empty(); ++each) {
        path = each->path;
        difference = file(*each, left);
      }
    });
    if (trap) difference = contrast(R"("a file")", json_string(trap->message));
    return difference.empty() ? "" : R"(, "path": )" + json_string(path) + difference;
  }

 private:
  std::string text(const ExpectedText& expected, std::string_view actual) {
    const std::optional<TextDifference> difference = compare(expected, actual, Internals::core(sandbox_).guest->kernel);
    return difference ? difference->members() : "";
  }

  std::string file(const GivenFile& expected, Aftermath& left) {
    const FileType type = expected.path.ends_with('/') ? FileType::Directory : FileType::Regular;
    const InodeNumber number = left.find(expected.path);
    const std::string_view wanted = expected.null ? "nothing" : kind_of_file(type);
    const std::string_view found = number == 0 ? "nothing" : kind_of_file(left[number].stat.type);
    if (wanted != found) return contrast(json_string(wanted), json_string(found));
    if (expected.null) return "";
    if (const uint32_t mode = left[number].stat.mode; expected.attributes.mode.value_or(mode) != mode)
      return contrast(octal(*expected.attributes.mode), octal(mode));
    return expected.expected && type == FileType::Regular ? text(*expected.expected, left.contents(number)) : "";
  }

  Sandbox& sandbox_;
  std::string_view cwd_;
};

}  // namespace

void check_patterns(const Expectation& expect, Sandbox& sandbox) {
  Judge judge(sandbox, "/");
  judge.check_pattern(expect.out);
  judge.check_pattern(expect.err);
  for (const GivenFile& file : expect.files) judge.check_pattern(file.expected);
}

std::string first_difference(const Expectation& expect, const Outcome& outcome, Sandbox& sandbox,
                             std::string_view cwd) {
  check_patterns(expect, sandbox);  // so that a bad one makes the job invalid, whatever else it gets wrong first
  Judge judge(sandbox, cwd);
  // Printing the right answer and then running away is no pass.
  if (outcome.trap && expect.status != outcome.status)
    return R"("field": "trap")" + contrast("null", json_string(outcome.trap->kind));
  if (expect.status.value_or(outcome.status) != outcome.status)
    return R"("field": "status")" + contrast(std::to_string(*expect.status), std::to_string(outcome.status));
  if (const std::string how = judge.output(expect.out, outcome.out); !how.empty()) return R"("field": "stdout")" + how;
  if (const std::string how = judge.output(expect.err, outcome.err); !how.empty()) return R"("field": "stderr")" + how;
  const std::string how = expect.files.empty() ? "" : judge.files(expect.files);
  return how.empty() ? "" : R"("field": "files")" + how;
}

}  // namespace fuelsh
