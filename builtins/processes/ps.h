// ps: what its options ask for, and the columns that it can show.
#pragma once

#include "builtins/processes/lists.h"
#include "runtime/process/process_table.h"

namespace fuelsh {

// What a column's value may depend on.
struct PsRow {
  Process& viewer;
  const ProcessFacts& facts;
  Nanoseconds now;
};

struct PsField {
  enum Fit : uint8_t {
    kRight,
    kLeft,
    kAccount,  // a name that is too long ends in a plus
    kCommand,  // it is cut, unless it is last; a tree is drawn before it
  };

  std::string_view names;  // with spaces between them
  std::string_view header;
  int width;
  Fit fit;
  String (*text)(const PsRow& row);
  int64_t (*key)(const PsRow& row) = nullptr;  // to sort by, if the text will not do
};
const PsField* find_ps_field(std::string_view name);

struct PsColumn {
  const PsField* field;
  std::string_view header;
  int width;
};

struct PsRequest {
  struct Order {
    const PsField* field;
    bool descending;
  };
  enum class Tree : uint8_t { None, Indented, Drawn };

  bool selects(const ProcessFacts& facts, const Process& viewer) const;

  // A process is selected if any of these lists has it.
  Vector<int64_t> pids, parents, sessions, users, groups;
  Vector<std::string_view> names;
  bool has_list = false;
  bool everything = false;
  bool all_but_leaders = false;
  bool other_users = false;       // a, -a
  bool without_terminal = false;  // x
  bool only_running = false;
  bool negated = false;
  bool bsd = false;

  Vector<PsColumn> columns;
  Vector<Order> order;
  Tree tree = Tree::None;
  bool headers = true;
  bool numeric = false;
  size_t line_width = SIZE_MAX;
};

// Nothing after an error, which has been reported.
std::optional<PsRequest> read_ps_options(Process& process, Operands arguments);
Status run_ps(Process& process, Operands arguments);

}  // namespace fuelsh
