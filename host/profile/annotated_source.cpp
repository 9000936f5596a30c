// A profile for the terminal: the source with each line's fuel, then the tables.
#include <algorithm>
#include <fuelsh/profile.hpp>

#include "host/profile/display.h"

namespace fuelsh {
namespace {

constexpr size_t kShareWidth = 6;
constexpr int kBarCells = 8;
constexpr size_t kLongestLine = 200;
constexpr size_t kMostCallees = 20;

// With the gap before the next column.
std::string cell(std::string_view text, size_t width) {
  return std::string(width - std::min(width, text.size()), ' ').append(text).append("  ");
}

// In eighths of a cell, so that the hot lines stand out without colour.
std::string bar(uint64_t part, uint64_t whole) {
  constexpr std::string_view kEighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  std::string text;
  const int eighths = scaled(part, whole, kBarCells * 8);
  for (int at = 0; at < kBarCells; ++at) text += kEighths[std::clamp(eighths - at * 8, 0, 8)];
  return text + "  ";
}

class Report {
 public:
  explicit Report(const Profile& profile)
      : profile_(profile), fuel_width_(std::max<size_t>(grouped(profile.fuel).size(), 5)) {}

  std::string write() {
    out_ = printable(profile_.name) + ": " + grouped(profile_.fuel) + " fuel\n\n";
    source({"", profile_.source, profile_.lines, profile_.never_ran});
    for (const Profile::File& file : profile_.files) {
      out_ += '\n' + printable(file.path) + ", whose fuel is also in the lines that led to it:\n\n";
      source(file);
    }
    if (profile_.functions.size() > 1) table(profile_.functions, "function");
    table(profile_.builtins, "builtin");
    never_ran(profile_.never_ran, "");
    for (const Profile::File& file : profile_.files) never_ran(file.never_ran, " in " + printable(file.path));
    if (profile_.trap) out_ += "\nThe run ended in a trap: " + printable(profile_.trap->message) + '\n';
    return std::move(out_);
  }

 private:
  std::string cost(uint64_t fuel) const {
    return cell(grouped(fuel), fuel_width_) + cell(percentage(fuel, profile_.fuel), kShareWidth);
  }

  void source(const Profile::File& file) {
    uint64_t most_fuel = 0;
    uint64_t most_hits = 0;
    for (const Profile::Line& line : file.lines) {
      most_fuel = std::max(most_fuel, line.fuel);
      most_hits = std::max(most_hits, line.hits);
    }
    const size_t hits_width = std::max<size_t>(grouped(most_hits).size(), 5);
    const size_t number_width = std::max<size_t>(std::to_string(std::ranges::count(file.source, '\n') + 1).size(), 4);
    const std::string no_cost = cell("", fuel_width_) + cell("", kShareWidth) + bar(0, 0);
    out_ += cell("fuel", fuel_width_) + cell("share", kShareWidth) + bar(0, 0) + cell("hits", hits_width) +
            cell("line", number_width) + "source\n";

    auto next = file.lines.begin();
    const auto row = [&](int number, std::string_view text) {
      const Profile::Line line = next != file.lines.end() && next->line == number ? *next++ : Profile::Line{};
      const bool never = std::ranges::binary_search(file.never_ran, number);
      const std::string hits = line.hits > 0 ? grouped(line.hits) : "";
      out_ += line.fuel > 0 ? cost(line.fuel) + bar(line.fuel, most_fuel) : no_cost;
      out_ += cell(never ? "never" : hits, hits_width) + cell(number > 0 ? std::to_string(number) : "", number_width);
      out_ += printable(abridged(text, kLongestLine));
      out_.erase(out_.find_last_not_of(' ') + 1) += '\n';
    };
    if (file.path.empty()) row(0, "(on no line: compiling, starting and ending)");
    int number = 0;
    for (std::string_view rest = file.source; !rest.empty() || next != file.lines.end();) {
      if (next != file.lines.end() && next->line <= number) break;
      const std::string_view text = rest.substr(0, rest.find('\n'));
      row(++number, text);
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    }
  }

  void table(const std::vector<Profile::Callee>& callees, std::string_view heading) {
    size_t calls_width = 5;
    for (const Profile::Callee& each : callees) calls_width = std::max(calls_width, grouped(each.calls).size());
    out_ += '\n' + cell("fuel", fuel_width_) + cell("share", kShareWidth) + cell("total", fuel_width_) +
            cell("share", kShareWidth) + cell("calls", calls_width);
    out_.append(heading) += '\n';
    uint64_t rest = profile_.fuel;
    for (size_t index = 0; index < std::min(callees.size(), kMostCallees); ++index) {
      const Profile::Callee& each = callees[index];
      out_ += cost(each.fuel) + cost(each.total_fuel) + cell(each.calls > 0 ? grouped(each.calls) : "", calls_width) +
              printable(each.name) + '\n';
      rest -= each.fuel;
    }
    if (callees.size() <= kMostCallees) return;
    out_ += cost(rest) + cell("", fuel_width_) + cell("", kShareWidth) + cell("", calls_width) + '(' +
            grouped(callees.size() - kMostCallees) + " more, which --json lists)\n";
  }

  void never_ran(const std::vector<int>& lines, const std::string& where) {
    if (lines.empty()) return;
    out_ += "\nNever ran" + where + (lines.size() == 1 ? ": line " : ": lines ");
    for (size_t first = 0, last = 0; first < lines.size(); first = ++last) {
      while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
      out_ += (first > 0 ? ", " : "") + std::to_string(lines[first]);
      if (last > first) out_ += '-' + std::to_string(lines[last]);
    }
    out_ += '\n';
  }

  const Profile& profile_;
  size_t fuel_width_;
  std::string out_;
};

}  // namespace

std::string annotated_source(const Profile& profile) { return Report(profile).write(); }

}  // namespace fuelsh
