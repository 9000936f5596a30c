#include "builtins/git/diff/stat.h"

#include <algorithm>

#include "runtime/base/unicode.h"

namespace fuelsh::git {
namespace {

int64_t digits_in(int64_t number) { return std::ssize(Decimal(number).view()); }
int64_t width_of(View text) { return static_cast<int64_t>(text_width(text)); }

struct StatColumns {
  int64_t name = 0;
  int64_t number = 0;
  int64_t graph = 0;
  int64_t most_changes = 0;

  StatColumns(std::span<const FileCount> files, const StatLayout& layout) {
    constexpr int64_t kPunctuation = 6;
    int64_t words = 0;  // "Bin 1 -> 2 bytes" takes the room of the number and the graph
    for (const FileCount& file : files) {
      name = std::max(name, width_of(file.name));
      if (file.unmerged) words = std::max<int64_t>(words, 8);
      else if (file.binary) words = std::max(words, 14 + digits_in(file.added) + digits_in(file.deleted));
      else most_changes = std::max(most_changes, file.added + file.deleted);
      if (file.binary) number = 3;
    }
    number = std::max(number, digits_in(most_changes));
    const int64_t width = std::max(layout.width, 16 + kPunctuation + number);
    const auto limited = [](int64_t size, int64_t limit) { return limit > 0 ? std::min(size, limit) : size; };
    graph = limited(std::max(most_changes, words - 4), layout.graph_width);
    name = limited(name, layout.name_width);
    const int64_t room = width - number - kPunctuation;
    if (name + graph <= room) return;
    if (const int64_t share = width * 3 / 8 - number - kPunctuation; graph > share)
      graph = limited(std::max<int64_t>(share, 6), layout.graph_width);
    if (name > room - graph) name = room - graph;
    else graph = room - name;
  }

  // A name that is too long loses its start, up to a slash.
  String fitted(View text) const {
    String shown(text);
    if (int64_t width = width_of(text); width > name) {
      while (width > std::max<int64_t>(name - 3, 0) && !text.empty()) {
        const size_t length = decode_utf8(text).length;
        width -= width_of(text.substr(0, length));
        text.remove_prefix(length);
      }
      shown = concat("...", text.substr(contains(text, '/') ? text.find('/') : 0));
    }
    return shown.append(static_cast<size_t>(std::max<int64_t>(name - width_of(shown), 0)), ' ');
  }

  String bars(int64_t added, int64_t deleted) const {
    const auto scaled = [&](int64_t count) { return count == 0 ? 0 : 1 + count * (graph - 1) / most_changes; };
    if (graph <= most_changes) {
      const int64_t total = std::max<int64_t>(scaled(added + deleted), added > 0 && deleted > 0 ? 2 : 0);
      added = added < deleted ? scaled(added) : total - scaled(deleted);
      deleted = total - added;
    }
    return String(static_cast<size_t>(added), '+').append(static_cast<size_t>(deleted), '-');
  }
};

}  // namespace

String stat_table(std::span<const FileCount> files, const StatLayout& layout) {
  if (files.empty()) return "";
  const auto shown =
      layout.count > 0 && layout.count < std::ssize(files) ? files.first(static_cast<size_t>(layout.count)) : files;
  const StatColumns columns(shown, layout);
  String table;
  for (const FileCount& file : shown) {
    const int64_t total = file.added + file.deleted;
    append_format(table, " {} | ", columns.fitted(file.name));
    if (file.unmerged) table += "Unmerged";
    else if (!file.binary)
      append_format(table, "{:>{}}{}{}", total, columns.number, total > 0 ? " " : "",
                    columns.bars(file.added, file.deleted));
    else append_format(table, "{:>{}}", "Bin", columns.number);
    if (file.binary && total > 0) append_format(table, " {} -> {} bytes", file.deleted, file.added);
    if (!file.unmerged) table += '\n';  // as git 2.39 has it
  }
  return concat(table, shown.size() < files.size() ? " ...\n" : "", stat_totals(files));
}

String stat_totals(std::span<const FileCount> files) {
  size_t count = 0;
  size_t added = 0;
  size_t deleted = 0;
  for (const FileCount& file : files) {
    count += file.unmerged ? 0 : 1;
    added += file.binary ? 0 : static_cast<size_t>(file.added);
    deleted += file.binary ? 0 : static_cast<size_t>(file.deleted);
  }
  String line = formatted(" {} file{} changed", count, plural(count));
  if (count > 0 && (added > 0 || deleted == 0)) append_format(line, ", {} insertion{}(+)", added, plural(added));
  if (count > 0 && (deleted > 0 || added == 0)) append_format(line, ", {} deletion{}(-)", deleted, plural(deleted));
  return line += '\n';
}

String numstat_counts(const FileCount& file) {
  return file.binary ? "-\t-\t" : formatted("{}\t{}\t", file.added, file.deleted);
}

}  // namespace fuelsh::git
