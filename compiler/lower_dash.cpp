// dash's simple commands. It redirects before it assigns, where bash does the opposite:
//
//     x=$(ls nope) 2>/dev/null      # silent in dash alone
#include "compiler/lowering.h"
#include "runtime/base/dash.h"

namespace fuelsh {

using namespace ast;

void Lowering::scoped_in_dash(const Simple& node) {
  const std::string_view name = node.words.empty() ? "" : literal_name(*node.words.first);
  const Label after = out_.label();
  out_.emit(Op::ScopeBegin, {}, out_.name(name), after);
  if (name.empty()) out_.emit(Op::BeginBare);
  for (const Word& word : Chain<Word>{name.empty() ? node.words.first : node.words.first->next}) fields(word);
  for (const Redirect& each : node.redirects) {
    const RegScope registers(out_);
    redirect(each, text(each.target));
  }
  // Before a special builtin they are plain assignments, which export nothing unless it starts a program.
  if (node.words.empty() || (is_special_in_dash(name) && (name != "exec" || node.words.size == 1))) {
    for (const Assignment& each : node.assignments) assignment(each, 0);
  } else {
    temporary_assignments(node);
  }
  if (!name.empty()) out_.emit(Op::Call, {}, out_.name(name), {}, mode::kScoped);
  else out_.emit(node.words.empty() ? Op::EndBare : Op::CallFirst, {}, {}, {}, mode::kScoped);
  out_.emit(Op::ScopeEnd);
  out_.place(after);
  check_status();
}

}  // namespace fuelsh
