// Profiles as line coverage, in lcov's tracefile format.
#include <algorithm>
#include <fuelsh/profile.hpp>

#include "host/profile/display.h"

namespace fuelsh {
namespace {

void add_covered_file(Coverage& coverage, const Profile::File& file) {
  auto found = coverage.files.try_emplace(file.path, Coverage::File{file.source}).first;
  if (found->second.source != file.source)
    found = coverage.files.try_emplace(file.path + '~' + fingerprint(file.source), Coverage::File{file.source}).first;
  std::map<int, uint64_t>& hits = found->second.hits;
  for (const int line : file.never_ran) hits.try_emplace(line, 0);
  for (const Profile::Line& line : file.lines) {
    if (line.line > 0 && line.hits > 0) hits[line.line] += line.hits;
  }
}

}  // namespace

void Coverage::add(const Profile& profile, const std::string& own_path) {
  if (!own_path.empty()) add_covered_file(*this, {own_path, profile.source, profile.lines, profile.never_ran});
  for (const Profile::File& file : profile.files) add_covered_file(*this, file);
}

std::string Coverage::lcov() const {
  std::string text;
  for (const auto& [path, file] : files) {
    if (file.hits.empty()) continue;
    // The format has no escapes, and a script chooses its files' names.
    std::string name = path;
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, '?');
    text += "SF:" + name + '\n';
    for (const auto& [line, hits] : file.hits) text += "DA:" + std::to_string(line) + ',' + std::to_string(hits) + '\n';
    const auto hit = std::ranges::count_if(file.hits, [](const auto& line) { return line.second > 0; });
    text += "LF:" + std::to_string(file.hits.size()) + "\nLH:" + std::to_string(hit) + "\nend_of_record\n";
  }
  return text;
}

std::string to_lcov(const Profile& profile) {
  Coverage coverage;
  coverage.add(profile, profile.name);
  return coverage.lcov();
}

}  // namespace fuelsh
