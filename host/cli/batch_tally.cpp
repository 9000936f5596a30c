#include "host/cli/batch_tally.h"

#include <algorithm>
#include <cstdio>

#include "host/api/json.h"
#include "host/batch/job.h"
#include "host/profile/display.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh::cli {
namespace {

// A script chose this text, and must not reach the terminal with it.
std::string printable(std::string_view text) {
  constexpr size_t kLongest = 64;
  std::string shown;
  for (Character next{}; !text.empty() && shown.size() < kLongest; text.remove_prefix(next.length)) {
    next = decode_utf8(text);
    shown += next.valid() && in_class(next.code, CharClass::Print) ? text.substr(0, next.length) : "?";
  }
  return text.empty() ? shown : shown + "...";
}

std::string read_gap(JsonReader& json) {
  std::string gap;
  json.object([&](const std::string& key) {
    if (key == "line") json.skip();
    else gap.append(gap.empty() ? "" : ": ").append(json.string());
  });
  return printable(gap);
}

uint64_t three_figures(uint64_t number) {
  uint64_t scale = 1;
  for (; number >= 1000; number /= 10) scale *= 10;
  return number * scale;
}

// As the limits are written: 41, 2.5k, 1.23M.
std::string abbreviated(uint64_t number) {
  auto amount = static_cast<double>(number);
  size_t power = 0;
  for (; amount >= 1000 && power < 4; amount /= 1000) ++power;
  constexpr const char* kSuffixes[] = {"", "k", "M", "G", "T"};
  char text[32];
  std::snprintf(text, sizeof text, "%g%s", amount, kSuffixes[power]);
  return text;
}

constexpr size_t kIndent = 15;

std::string row(const std::string& label, const std::string& text) {
  return text.empty() ? "" : "  " + label + std::string(kIndent - 2 - label.size(), ' ') + text + '\n';
}

std::string commonest(const std::map<std::string, uint64_t>& counts, size_t most, std::string_view between) {
  std::vector<std::pair<std::string, uint64_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  std::string text;
  for (size_t index = 0; index < std::min(sorted.size(), most); ++index)
    text.append(index > 0 ? between : "").append(sorted[index].first + " (" + grouped(sorted[index].second) + ")");
  return sorted.size() > most ? text.append(between).append("and others") : text;
}

}  // namespace

ResultFacts::ResultFacts(std::string_view result)
    : valid(!result.starts_with(kInvalidResultStart)), aborted(is_aborted(result)) {
  if (!valid) return;
  JsonReader json(result);
  json.object([&](const std::string& key) {
    if (json.take_null()) return;
    if (key == "status") status = json.number();
    else if (key == "fuel") fuel = static_cast<uint64_t>(parse_integer(json.number()).value_or(0));
    else if (key == "passed") verdict = json.boolean() ? "passed" : "failed";
    else if (key == "unsupported") json.array([&] { gaps.push_back(read_gap(json)); });
    else if (key != "trap") json.skip();
    else
      json.object([&](const std::string& part) {
        if (part == "kind") trap = json.string();
        else json.skip();
      });
  });
  std::ranges::sort(gaps);
  gaps.erase(std::unique(gaps.begin(), gaps.end()), gaps.end());
}

void Tally::add(const ResultFacts& facts) {
  constexpr size_t kMostGaps = 10'000;
  ++jobs_;
  if (!facts.valid) {
    ++errors_;
    if (facts.aborted) ++aborted_;
    return;
  }
  ++statuses_[facts.status];
  ++fuels_[three_figures(facts.fuel)];
  if (!facts.trap.empty()) ++traps_, ++trap_kinds_[facts.trap];
  if (!facts.verdict.empty()) ++verdicts_[facts.verdict];
  for (const std::string& gap : facts.gaps) ++gaps_[gap];
  // Scripts can invent commands without end, so the rarest make way.
  for (uint64_t rare = 1; gaps_.size() > kMostGaps; rare *= 2)
    std::erase_if(gaps_, [&](const auto& entry) { return entry.second <= rare; });
}

uint64_t Tally::fuel_percentile(uint64_t percent) const {
  uint64_t seen = 0;
  for (const auto& [fuel, count] : fuels_) {
    if ((seen += count) * 100 >= (jobs_ - errors_) * percent) return fuel;
  }
  return 0;
}

std::string Tally::summary() const {
  const auto errors = [](uint64_t count) {
    return count > 0 ? grouped(count) + " (see \"error\" in their results)" : "";
  };
  std::string text = row("invalid", errors(errors_ - aborted_)) + row("aborted", errors(aborted_));
  text += row("expect", commonest(verdicts_, 2, ", "));
  text += row("status", commonest(statuses_, 5, ", "));
  text += row("traps", commonest(trap_kinds_, trap_kinds_.size(), ", "));
  text += row("unsupported", commonest(gaps_, 5, '\n' + std::string(kIndent, ' ')));
  if (fuels_.empty()) return text;
  const auto at = [&](uint64_t percent) { return abbreviated(fuel_percentile(percent)); };
  return text + row("fuel", "p50 " + at(50) + ", p90 " + at(90) + ", p99 " + at(99) + ", max " + at(100));
}

}  // namespace fuelsh::cli
