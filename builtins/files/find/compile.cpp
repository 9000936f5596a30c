#include "builtins/files/find/search.h"
#include "runtime/base/recursion.h"

namespace fuelsh::find {
namespace {

// The jumps that leave a part of the expression, by its result. Each is 2 * step + that step's own result.
struct Exits {
  Vector<size_t> on[2];
};

class Compiler {
 public:
  Compiler(Search& search, Operands words) : search_(search), process_(search.process), rest_(words) {}

  bool run() {
    Exits exits;
    if (!rest_.empty()) exits = parse_list();
    if (!rest_.empty()) fail("you have too many ')'");
    if (!search_.has_action && !failed_) {
      static constexpr std::string_view kPrint[] = {"-print"};
      rest_ = kPrint;
      continue_here(exits.on[1]);
      merge(exits, parse_primary());
    }
    continue_here(exits.on[0]);
    continue_here(exits.on[1]);
    return !failed_;
  }

 private:
  Exits fail(std::string_view message) {
    if (!std::exchange(failed_, true)) process_.fail("{}", message);
    rest_ = {};
    return {};
  }

  bool at(std::string_view word, std::string_view synonym = {}) const {
    return !rest_.empty() && (rest_[0] == word || (!synonym.empty() && rest_[0] == synonym));
  }
  bool take(std::string_view word, std::string_view synonym = {}) {
    if (!at(word, synonym)) return false;
    last_operator_ = rest_[0];
    rest_ = rest_.subspan(1);
    return true;
  }

  void continue_here(Vector<size_t>& jumps) {
    for (const size_t jump : jumps) search_.steps[jump / 2].next[jump % 2] = search_.steps.size();
    jumps.clear();
  }

  static void merge(Exits& into, const Exits& from) {
    charge(static_cast<int64_t>(from.on[0].size() + from.on[1].size()));
    for (const int result : {0, 1})
      into.on[result].insert(into.on[result].end(), from.on[result].begin(), from.on[result].end());
  }

  Exits parse_list() {
    Exits exits = parse_or();
    while (take(",")) {
      continue_here(exits.on[0]);
      continue_here(exits.on[1]);
      exits = parse_or();
    }
    return exits;
  }

  Exits parse_or() {
    Exits exits = parse_and();
    while (take("-o", "-or")) {
      continue_here(exits.on[0]);
      merge(exits, parse_and());
    }
    return exits;
  }

  Exits parse_and() {
    Exits exits = parse_operand();
    while (!rest_.empty() && !at("-o", "-or") && !at(",", ")")) {
      take("-a", "-and");
      continue_here(exits.on[1]);
      merge(exits, parse_operand());
    }
    return exits;
  }

  Exits parse_operand() {
    bool negated = false;
    while (take("!", "-not")) negated = !negated;
    if (rest_.empty() || at(")")) return fail(formatted("expected an expression after '{}'", last_operator_));
    if (at("-o", "-or") || at("-a", "-and") || at(","))
      return fail(
          formatted("invalid expression; you have used a binary operator '{}' with nothing before it.", rest_[0]));
    Exits exits = take("(") ? descend([&] { return parse_group(); }) : parse_primary();
    if (negated) std::swap(exits.on[0], exits.on[1]);
    return exits;
  }

  Exits parse_group() {
    charge(price::kFunction);
    if (at(")")) return fail("invalid expression; empty parentheses are not allowed.");
    Exits exits = parse_list();
    if (!take(")")) return fail("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
    return exits;
  }

  // With the word that ends it.
  size_t command_length() const {
    for (size_t at = 1; at < rest_.size(); ++at) {
      charge(price::kItem);
      if (rest_[at] == ";" || (rest_[at] == "+" && rest_[at - 1].find("{}") != kNowhere)) return at + 1;
    }
    return kNowhere;
  }

  Exits parse_primary() {
    charge(price::kFileOperation);
    const std::string_view name = rest_[0];
    rest_ = rest_.subspan(1);
    if (!name.starts_with('-')) return fail(formatted("paths must precede expression: `{}'", name));
    const Primary* primary = find_test(name);
    if (primary == nullptr) primary = find_action(name);
    if (primary == nullptr) return fail(formatted("unknown predicate `{}'", name));
    const size_t count =
        primary->arguments == Primary::kUntilSemicolon ? command_length() : static_cast<size_t>(primary->arguments);
    if (count > rest_.size()) return fail(formatted("missing argument to `{}'", name));
    Step& step = search_.steps.emplace_back();
    step.run = primary->run;
    if (count > 0) step.text = rest_[count - 1];
    if (primary->prepare != nullptr && !primary->prepare(search_, step, name, rest_.first(count))) {
      failed_ = true;
      return fail({});
    }
    rest_ = rest_.subspan(count);
    const size_t jump = 2 * (search_.steps.size() - 1);
    return {{{jump}, {jump + 1}}};
  }

  Search& search_;
  Process& process_;
  Operands rest_;
  std::string_view last_operator_;
  bool failed_ = false;
};

}  // namespace

bool compile(Search& search, Operands expression) { return Compiler(search, expression).run(); }

}  // namespace fuelsh::find
