// Where a shell is, as the host is told. This runs when a limit has been hit too, so it must not touch the meter.
#include "vm/vm.h"

namespace fuelsh {
namespace {

constexpr size_t kLongestShownName = 256;

// BASH_SOURCE has these two words for a function that came from -c or from standard input.
bool names_no_file(std::string_view file) { return file.empty() || file == "environment" || file == "main"; }

}  // namespace

std::string Vm::shown_file(const Value& file) const {  // lint: uncounted
  const Text name(file);
  if (!names_no_file(name.view())) return std::string(name.view().substr(0, kLongestShownName));  // lint: uncounted
  if (!launched_at_) return {};
  return state.source_flag == 'c' ? "(-c)" : "(standard input)";
}

std::string Vm::file() const { return shown_file(running_file()); }  // lint: uncounted

// 0 if it is not near.
int Vm::line_in_own_script() const {
  constexpr int kMostSearched = 32;
  if (launched_at_) return *launched_at_;
  int searched = 0;
  for (const Frame* each = frame; each != nullptr && ++searched <= kMostSearched; each = each->outer) {
    const Text name(each->origin.file);
    if (names_no_file(name.view()) || name.view() == Text(state.name).view()) return each->line();
  }
  return 0;
}

void Vm::note_launch() {
  const Vm* parent = running_in(process.scheduler());
  launched_at_ = parent != nullptr ? parent->line_in_own_script() : process.scheduler().line();
}

std::vector<Locator::Call> Vm::call_stack() const {  // lint: uncounted
  constexpr size_t kMostShown = 32;
  std::vector<Call> calls;  // lint: uncounted
  const auto add = [&](std::string_view name, int line, const Value& file) {
    if (calls.size() == kMostShown) return;
    calls.push_back({std::string(name.substr(0, kLongestShownName)), line, shown_file(file)});  // lint: uncounted
  };
  const Value no_file;
  for (const Frame* each = frame; each != nullptr; each = each->outer) {
    if (each->callee == Frame::kNoCall) continue;
    const Frame* caller = each->outer;
    add(each->callee == Frame::kSourced ? "source" : name_of(each->callee), caller != nullptr ? caller->line() : 0,
        caller != nullptr ? caller->origin.file : no_file);
  }
  const Vector<CallSite>& outer = *inherited_calls_;
  for (size_t index = 0; index < outer.size(); ++index)
    add(outer[index].function.view(), outer[index].line, index + 1 < outer.size() ? outer[index + 1].file : no_file);
  if (!launched_at_) return calls;
  // A script's file has this frame already, with no line.
  if (!calls.empty() && (calls.back().line == 0 || calls.size() == kMostShown)) calls.pop_back();
  calls.push_back({"(shell)", *launched_at_, {}});
  return calls;
}

}  // namespace fuelsh
