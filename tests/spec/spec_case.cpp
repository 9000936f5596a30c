#include "tests/spec/spec_case.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace fuelsh::spec {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

void read_file(const std::string& path, std::vector<Case>& cases) {
  enum class Section : uint8_t { Between, Script, Expected } section = Section::Between;
  std::ifstream input(path);
  if (!input) throw std::runtime_error("cannot read " + path);
  int number = 0;
  for (std::string line; std::getline(input, line);) {
    ++number;
    if (section == Section::Between) {
      if (line.starts_with("### ")) {
        cases.push_back({.file = path, .name = line.substr(4)});
        section = Section::Script;
      } else if (!line.empty() && !line.starts_with('#')) {
        throw std::runtime_error(path + ":" + std::to_string(number) + ": text outside a case");
      }
      continue;
    }
    Case& current = cases.back();
    if (line.starts_with("### status: ")) current.status = std::stoi(line.substr(12));
    else if (line.starts_with("### skip: ")) current.skip = line.substr(10);
    else if (line.starts_with("### options: ")) current.options = words_of(line.substr(13));
    else if (line == "### only: fuelsh") current.only_ours = true;
    else if (line == "### expect") section = Section::Expected;
    else if (line == "### end") section = Section::Between;
    else (section == Section::Script ? current.script : current.expected) += line + '\n';
  }
  if (section != Section::Between) throw std::runtime_error(path + ": the last case has no ### end");
}

}  // namespace

SandboxOptions Case::sandbox(const Limits& limits) const {
  SandboxOptions made{.limits = limits};
  for (const std::string& option : options) {
    if (option == "linux") made.as_linux = true;
    else if (option == "sh=bash") made.sh = Sh::Bash;
    else if (option == "sh=dash") made.sh = Sh::Dash;
    else if (option.starts_with("user=")) made.user = option.substr(5);
    else throw std::runtime_error(file + ": " + name + ": unknown option " + option);
  }
  return made;
}

std::vector<Case> read_cases(const std::string& path) {
  std::vector<std::string> files;
  if (!std::filesystem::is_directory(path)) {
    files.push_back(path);
  } else {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".cases") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  std::vector<Case> cases;
  for (const std::string& file : files) read_file(file, cases);
  return cases;
}

}  // namespace fuelsh::spec
