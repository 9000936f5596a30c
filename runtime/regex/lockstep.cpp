#include "runtime/regex/lockstep.h"

#include <algorithm>

namespace fuelsh::re {
namespace {

class Lockstep {
 public:
  Lockstep(const Program& program, std::string_view text)
      : program_(program), text_(text), slots_(program.slots), reached_(program.code.size(), kNowhere) {}

  bool search(RegexSpan within, std::span<RegexSpan> groups) {
    const bool perl = program_.syntax.is_perl();
    const std::string_view allowed = text_.substr(0, within.end);
    size_t best_start = kNowhere;
    for (size_t at = within.begin, next = 0; at <= within.end; at = next) {
      if (best_start == kNowhere) {
        std::fill(slots_.begin(), slots_.end(), kNowhere);
        slots_[0] = at;
        spread(0, at);
      }
      if (best_start != kNowhere && (waiting_.empty() || groups.empty())) break;
      next = program_.after_character(allowed, at);
      current_.swap(waiting_);
      waiting_.clear();
      for (auto path = current_.begin(); path != current_.end(); path += static_cast<ptrdiff_t>(slots_.size()) + 1) {
        charge(price::kItem + static_cast<int64_t>(slots_.size() / 4));
        const auto pc = static_cast<uint32_t>(*path);
        const Instruction& in = program_.code[pc];
        std::copy_n(path + 1, slots_.size(), slots_.begin());
        if (!perl && slots_[0] > best_start) break;
        if (in.op == Op::Match) {
          best_start = slots_[0];
          report_slots(program_, slots_.data(), at, groups);
          if (perl) break;
        } else if (at < within.end && takes(in, allowed.substr(at))) {
          spread(in.op == Op::Run || in.op == Op::LazyRun ? pc : pc + 1, next);
        }
      }
    }
    return best_start != kNowhere;
  }

 private:
  struct Task {
    enum Kind : uint32_t { Follow, Wait, Restore } kind;
    uint32_t index;  // an instruction, or a slot
    size_t value = 0;
  };

  bool takes(const Instruction& in, std::string_view rest) const {
    const auto byte = static_cast<uint8_t>(rest[0]);
    return in.op == Op::Byte ? byte == in.a || byte == in.b : program_.syntax.sets[in.a].take(rest) > 0;
  }

  // Adds the paths from `start` to the instructions that take a character, in the order of their preference.
  void spread(uint32_t start, size_t at) {
    for (tasks_.push_back({Task::Follow, start}); !tasks_.empty();) {
      const Task task = tasks_.back();
      tasks_.pop_back();
      charge(2 * price::kStep);
      if (task.kind == Task::Restore) {
        slots_[task.index] = task.value;
      } else if (task.kind == Task::Wait) {
        owe(price::kItem + static_cast<int64_t>(slots_.size() / 4));
        waiting_.push_back(task.index);
        waiting_.insert(waiting_.end(), slots_.begin(), slots_.end());
      } else if (std::exchange(reached_[task.index], at) != at) {
        follow(task.index, at);
      }
    }
  }

  void follow(uint32_t pc, size_t at) {
    const Instruction& in = program_.code[pc];
    const auto then = [&](Task first, Task second) { tasks_.insert(tasks_.end(), {second, first}); };
    const Task onward{Task::Follow, pc + 1};
    switch (in.op) {
      case Op::Run: return then({Task::Wait, pc}, onward);
      case Op::LazyRun: return then(onward, {Task::Wait, pc});
      case Op::Split: return in.flag ? then({Task::Follow, in.a}, onward) : then(onward, {Task::Follow, in.a});
      case Op::Jump: return tasks_.push_back({Task::Follow, in.a});
      case Op::Save: return then(onward, {Task::Restore, in.a, std::exchange(slots_[in.a], at)});
      case Op::Progress:
        if (slots_[in.a] != at) tasks_.push_back(onward);
        else if (in.b != kNoTarget) tasks_.push_back({Task::Follow, in.b});
        return;
      case Op::Assert:
        if (holds_at(Assertion(in.a), text_, at, program_.syntax.alphabet)) tasks_.push_back(onward);
        return;
      case Op::Fail: return;
      default: return tasks_.push_back({Task::Wait, pc});
    }
  }

  const Program& program_;
  const std::string_view text_;
  Vector<size_t> slots_;
  Vector<size_t> reached_;  // the position at which each instruction was last met
  Vector<size_t> current_;  // paths: each is an instruction, and then its slots
  Vector<size_t> waiting_;
  Vector<Task> tasks_;
};

}  // namespace

bool search_in_lockstep(const Program& program, std::string_view text, RegexSpan within, std::span<RegexSpan> groups) {
  charge(static_cast<int64_t>(program.code.size()));
  return Lockstep(program, text).search(within, groups);
}

void report_slots(const Program& program, const size_t* slots, size_t end, std::span<RegexSpan> groups) {
  if (groups.empty()) return;
  owe(static_cast<int64_t>(groups.size() / 2));
  groups[0] = {slots[0], end};
  for (size_t group = 1; group < groups.size(); ++group) {
    groups[group] = group <= program.syntax.groups ? RegexSpan{slots[2 * group], slots[2 * group + 1]} : RegexSpan{};
  }
}

}  // namespace fuelsh::re
