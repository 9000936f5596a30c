#include "host/cli/bench_report.h"

#include <algorithm>
#include <cstdio>

#include "host/api/json.h"
#include "host/profile/display.h"
#include "runtime/base/unicode.h"

namespace fuelsh::cli {
namespace {

using Row = std::vector<std::string>;

std::string fixed(double number, int decimals) {
  char text[64];
  std::snprintf(text, sizeof text, "%.*f", decimals, number);
  return text;
}

int64_t median(const std::vector<int64_t>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

std::string milliseconds(int64_t nanoseconds) {
  const double value = static_cast<double>(nanoseconds) / 1e6;
  return fixed(value, value < 1 ? 3 : value < 100 ? 2 : 0);
}

template <class T>
std::string ratio(T value, T first) {
  return fixed(static_cast<double>(value) / static_cast<double>(std::max<T>(first, 1)), 2) + 'x';
}

std::string shown_name(const std::string& name) {
  constexpr size_t kMostShown = 60;
  return printable(abridged(name, kMostShown));
}

// Beside each figure is its change from the baseline, or without one its ratio to the first script's.
Row row_of(const Measurement& each, const Measurement* first) {
  if (each.wall_ns.empty()) return {shown_name(each.name), "failed"};
  const auto beside = [&](uint64_t Cost::* figure) {
    if (each.baseline) return percent_change(*each.baseline.*figure, each.cost.*figure);
    return first != nullptr ? ratio(each.cost.*figure, first->cost.*figure) : "";
  };
  return {shown_name(each.name),
          grouped(each.cost.fuel),
          beside(&Cost::fuel),
          grouped(each.cost.peak_memory),
          beside(&Cost::peak_memory),
          milliseconds(median(each.wall_ns)),
          first != nullptr ? ratio(median(each.wall_ns), median(first->wall_ns)) : "",
          milliseconds(each.wall_ns.front()) + " to " + milliseconds(each.wall_ns.back())};
}

// The first column is set left, and the others right. An empty column takes no room.
std::string aligned(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], count_characters(row[at]));
  }
  std::string text;
  for (const Row& row : rows) {
    text.append(row[0]).append(widths[0] - count_characters(row[0]), ' ');
    for (size_t at = 1; at < row.size(); ++at) {
      if (widths[at] > 0) text.append(2 + widths[at] - row[at].size(), ' ').append(row[at]);
    }
    text += '\n';
  }
  return text;
}

std::string cost_json(const Cost& cost) {
  return "\"fuel\": " + std::to_string(cost.fuel) + ", \"peak_memory\": " + std::to_string(cost.peak_memory);
}

void append_measurement(std::string& out, const Measurement& each) {
  append_json_string(out += "{\"name\": ", each.name);
  out += ", \"status\": " + std::to_string(each.status) + ", " + cost_json(each.cost) + ", \"wall_ns\": ";
  const std::vector<int64_t>& times = each.wall_ns;
  out += times.empty()
             ? "null"
             : "{\"runs\": " + std::to_string(times.size()) + ", \"median\": " + std::to_string(median(times)) +
                   ", \"min\": " + std::to_string(times.front()) + ", \"max\": " + std::to_string(times.back()) + '}';
  out.append(", \"same_output\": ").append(each.same_output ? "true" : "false");
  out += ", \"baseline\": " + (each.baseline ? '{' + cost_json(*each.baseline) + '}' : "null") + ", \"problems\": [";
  for (const std::string& problem : each.problems) append_json_string(out += out.ends_with('[') ? "" : ", ", problem);
  out += "]}";
}

}  // namespace

std::string percent_change(uint64_t before, uint64_t after) {
  const double size = 100 * static_cast<double>(std::max(before, after) - std::min(before, after)) /
                      static_cast<double>(std::max<uint64_t>(before, 1));
  int decimals = 2;
  for (double scaled = size * 100; scaled > 0 && scaled < 1; scaled *= 10) ++decimals;
  return (after > before ? "+" : after < before ? "-" : "") + fixed(size, decimals) + '%';
}

std::string bench_table(std::span<const Measurement> measurements) {
  const bool against_baseline =
      std::ranges::any_of(measurements, [](const auto& each) { return each.baseline.has_value(); });
  const bool side_by_side = !against_baseline && measurements.size() > 1 && !measurements[0].wall_ns.empty();
  std::vector<Row> rows = {{"script", "fuel", "", "peak bytes", "", "median ms", "", "range"}};
  std::string notes;
  for (const Measurement& each : measurements) {
    rows.push_back(row_of(each, side_by_side ? measurements.data() : nullptr));
    if (side_by_side && !each.same_output && !each.wall_ns.empty())
      notes += shown_name(each.name) + " and " + shown_name(measurements[0].name) + " print different output.\n";
  }
  return aligned(rows) + notes;
}

std::string bench_json(std::span<const Measurement> measurements) {
  const bool passed = std::ranges::all_of(measurements, [](const Measurement& each) { return each.problems.empty(); });
  std::string out = std::string("{\"passed\": ") + (passed ? "true" : "false") +
                    ", \"fuel_version\": " + std::to_string(fuel_version()) + ", \"scripts\": [";
  for (const Measurement& each : measurements) append_measurement(out += out.ends_with('[') ? "" : ", ", each);
  return out + "]}\n";
}

}  // namespace fuelsh::cli
