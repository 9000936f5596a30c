#include "builtins/processes/ps.h"

#include "runtime/base/sort.h"

namespace fuelsh {
namespace {

struct PsLine {
  const ProcessFacts* facts;
  String branch;  // what the tree puts before its command
};

void sort_lines(Process& process, const PsRequest& request, Nanoseconds now, Vector<PsLine>& lines) {
  struct Keyed {
    const ProcessFacts* facts;
    int64_t number;
    const String* text;
  };
  // The sort is stable, so the first key is sorted by last.
  for (auto order = request.order.rbegin(); order != request.order.rend(); ++order) {
    Vector<String> texts;
    texts.reserve(lines.size());
    Vector<Keyed> keyed;
    for (const PsLine& line : lines) {
      charge(4 * price::kItem);
      const PsRow row{process, *line.facts, now};
      const PsField& field = *order->field;
      texts.push_back(field.key != nullptr ? "" : field.text(row));
      keyed.push_back({line.facts, field.key != nullptr ? field.key(row) : 0, &texts.back()});
    }
    merge_sort(keyed, [&](const Keyed& left, const Keyed& right) {
      charge(price::kItem + current_meter->fuel_for(left.text->size(), price::kCopy));
      const auto comparison = left.number != right.number ? left.number <=> right.number : *left.text <=> *right.text;
      return order->descending ? comparison > 0 : comparison < 0;
    });
    for (size_t index = 0; index < lines.size(); ++index) lines[index].facts = keyed[index].facts;
  }
}

// Each process is followed by its children. Those of init are not drawn under it.
Vector<PsLine> as_tree(const Vector<PsLine>& lines, bool drawn) {
  Map<int, Vector<const ProcessFacts*>> children;
  for (const PsLine& line : lines) children[line.facts->pid];
  Vector<const ProcessFacts*> roots;
  for (const PsLine& line : lines) {
    charge(6 * price::kAllocation);
    const auto parent = children.find(line.facts->parent);
    (parent == children.end() || (drawn && parent->first == kInitPid) ? roots : parent->second).push_back(line.facts);
  }
  struct Visit {
    PsLine line;
    String stem;  // what its children's branches start with
  };
  Vector<Visit> pending;
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) pending.push_back({{*root}});
  Vector<PsLine> ordered;
  while (!pending.empty()) {
    Visit visit = std::move(pending.back());
    pending.pop_back();
    const Vector<const ProcessFacts*>& own = children[visit.line.facts->pid];
    for (auto child = own.rbegin(); child != own.rend(); ++child) {
      charge(2 * price::kAllocation + current_meter->fuel_for(visit.stem.size(), price::kScan));
      const char* gap = !drawn ? "  " : child == own.rbegin() ? "    " : " |  ";
      pending.push_back({{*child, visit.stem + (drawn ? " \\_ " : gap)}, visit.stem + gap});
    }
    ordered.push_back(std::move(visit.line));
  }
  return ordered;
}

// A value that is too wide pushes the next ones along, until some padding can take that up.
void print_ps_line(Writer& out, const PsRequest& request, FunctionRef<String(const PsColumn&)> cell) {
  String line;
  size_t start = 0;
  for (const PsColumn& column : request.columns) {
    String text = cell(column);
    charge(4 * price::kItem + current_meter->fuel_for(text.size() + static_cast<size_t>(column.width), price::kScan));
    const auto width = static_cast<size_t>(column.width);
    const size_t indent = column.field->fit == PsField::kRight ? width - std::min(width, text.size()) : 0;
    line.resize(std::max(start + indent, start == 0 ? 0 : line.size() + 1), ' ');
    line += text;
    start += width + 1;
  }
  out.line(std::string_view(line).substr(0, request.line_width));
}

String fitted(String text, const PsColumn& column, bool is_last) {
  const auto width = static_cast<size_t>(column.width);
  if (is_last || text.size() <= width) return text;
  if (column.field->fit == PsField::kAccount) return text.substr(0, width - 1) + '+';
  return column.field->fit == PsField::kCommand ? text.substr(0, width) : text;
}

}  // namespace

// No process has a terminal, and so all share that of ps.
bool PsRequest::selects(const ProcessFacts& facts, const Process& viewer) const {
  const bool is_own = facts.user_id == viewer.files.who.user;
  const bool by_kind = everything || (all_but_leaders && facts.pid != facts.session) ||
                       (without_terminal && (other_users || is_own)) ||
                       (is_own && !has_list && !bsd && !other_users && !all_but_leaders);
  const bool chosen = by_kind || is_listed(pids, facts.pid) || is_listed(parents, facts.parent) ||
                      is_listed(sessions, facts.session) || is_listed(users, facts.user_id) ||
                      is_listed(groups, facts.group_id) || is_listed(names, std::string_view(facts.name));
  return (chosen && (!only_running || facts.state == 'R')) != negated;
}

Status run_ps(Process& process, Operands arguments) {
  const std::optional<PsRequest> request = read_ps_options(process, arguments);
  if (!request) return process.status();
  let_jobs_start(process.scheduler());
  const Vector<ProcessFacts> all = list_processes(process.kernel());
  const Nanoseconds now = process.now();
  Vector<PsLine> lines;
  for (const ProcessFacts& facts : all) {
    if (request->selects(facts, process)) lines.push_back({&facts});
  }
  sort_lines(process, *request, now, lines);
  if (request->tree != PsRequest::Tree::None) lines = as_tree(lines, request->tree == PsRequest::Tree::Drawn);

  const auto has_header = [](const PsColumn& column) { return !column.header.empty(); };
  if (request->headers && std::ranges::any_of(request->columns, has_header))
    print_ps_line(process.out(), *request, [](const PsColumn& column) { return String(column.header); });
  for (const PsLine& line : lines) {
    print_ps_line(process.out(), *request, [&](const PsColumn& column) {
      const String text = column.field->text({process, *line.facts, now});
      return fitted(column.field->fit == PsField::kCommand ? line.branch + text : text, column,
                    &column == &request->columns.back());
    });
  }
  return lines.empty() ? 1 : 0;
}

}  // namespace fuelsh
