#include "builtins/jq/vm.h"

#include <algorithm>
#include <memory>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/paths.h"

namespace fuelsh::jq {

// Between a slot's being set and its last use, only backtracking leads to earlier code, so forks need not save slots.
struct Slot {
  Json value;
  Ref<Frame> closure;  // of a filter parameter
  size_t mark = 0;     // or a filter parameter's function
};

struct Frame : Counted {
  uint32_t size = 0;
  Ref<Frame> outer;
  Ref<Frame> caller;
  union {
    const Instruction* resume = nullptr;
    Frame* next_dead;
  };

  Slot& operator[](int32_t index) { return reinterpret_cast<Slot*>(this + 1)[index]; }
  static size_t bytes(size_t slots) { return sizeof(Frame) + slots * sizeof(Slot); }

  static Ref<Frame> create(const Function& function, Ref<Frame> outer) {
    owe(price::kFunction + int64_t{function.slots} * 3 * price::kStep);
    auto* frame = new (allocate(bytes(function.slots))) Frame();
    frame->size = function.slots;
    frame->outer = std::move(outer);
    std::uninitialized_default_construct_n(&(*frame)[0], frame->size);
    return Ref<Frame>(frame);
  }

  static void destroy(Frame* dead) {
    dead->next_dead = nullptr;
    while (dead != nullptr) {
      Frame* frame = std::exchange(dead, dead->next_dead);
      const auto let_go = [&](Ref<Frame>& link) {
        Frame* linked = link.leak();
        if (linked != nullptr && linked->drop()) linked->next_dead = std::exchange(dead, linked);
      };
      let_go(frame->outer);
      let_go(frame->caller);
      for (Slot& slot : std::span(&(*frame)[0], frame->size)) {
        let_go(slot.closure);
        slot.~Slot();
      }
      deallocate(frame, bytes(frame->size));
    }
  }
};

struct Vm::Fork {
  ForkKind kind;
  Pc resume;
  Ref<Frame> frame;
  Json value;
  Json trail;
  size_t position = 0;  // of the next element; for PastTry, of the Try's fork
};

Vm::Vm(const Program& program, Host& host)
    : program_(program), host_(host), root_(Frame::create(program.functions[0], nullptr)) {}
Vm::~Vm() = default;

void Vm::start(Json input) {
  cut(0);
  value_ = std::move(input);
  trail_ = Json();
  frame_ = root_;
  start_ = program_.functions[0].code.data();
}

inline const Json& Vm::operand(int32_t index) const {
  return index >= 0 ? (*frame_)[index].value : program_.constants[~static_cast<size_t>(index)];
}

inline Frame& Vm::frame_out(int32_t levels) const {
  owe(levels);
  Frame* frame = frame_.get();
  for (; levels > 0; --levels) frame = frame->outer.get();
  return *frame;
}

inline void Vm::restore(Json& target, int32_t slot) {
  Slot& saved = (*frame_)[slot];
  if (saved.mark == forks_.size()) target = std::move(saved.value);
  else target = saved.value;
}

void Vm::push_fork(ForkKind kind, Pc resume, Json value) {
  owe(price::kItem);
  forks_.emplace_back(kind, resume, frame_, std::move(value), trail_);
}

void Vm::cut(size_t size) {
  while (forks_.size() > size) forks_.pop_back();
}

void Vm::extend_trail(const Json& key) {
  Json link = Json::array(3);
  link.push(std::move(trail_));
  link.push(key);
  link.push(value_);
  trail_ = std::move(link);
}

inline void Vm::visit(const Json& container, size_t position) {
  value_ = container.element(position);
  if (trail_.is_null()) return;
  extend_trail(container.is_array() ? Json::count(position) : container.members()[position].key);
}

// Whether a range with these bounds goes on to `number`.
static bool within(double number, const Json& end, const Json& step) {
  return step.number() > 0 ? number < end.number() : step.number() < 0 && number > end.number();
}

Vm::Pc Vm::backtrack() {
  for (; !forks_.empty(); forks_.pop_back()) {
    Fork& top = forks_.back();
    if (top.kind >= ForkKind::Try) continue;
    const Pc resume = top.resume;
    if (frame_ != top.frame) frame_ = top.frame;
    trail_ = top.trail;
    bool last = true;
    if (top.kind == ForkKind::Each) {
      visit(top.value, top.position);
      last = ++top.position == top.value.size();
    } else {
      value_ = std::move(top.value);
    }
    if (top.kind == ForkKind::Range) {
      const Json& step = operand(resume[-1].c);
      top.value = Json(value_.number() + step.number());
      last = !within(top.value.number(), operand(resume[-1].b), step);
    }
    if (last) forks_.pop_back();
    return resume;
  }
  value_ = Json::nothing();
  return nullptr;
}

// Drops forks until the newest is a Try whose body is running, or only `floor` are left.
bool Vm::find_try(size_t floor) {
  while (forks_.size() > floor && forks_.back().kind != ForkKind::Try) {
    cut(forks_.back().kind == ForkKind::PastTry ? forks_.back().position : forks_.size() - 1);
  }
  return forks_.size() > floor;
}

// Hands the failure in value_ to its handler.
Vm::Pc Vm::unwind() {
  if (host_.halt_status || !find_try(0)) return nullptr;
  forks_.back().value = value_.error();
  forks_.back().kind = ForkKind::Resume;
  return backtrack();
}

// A break is an error to any `try` between it and its label.
Vm::Pc Vm::leave(size_t floor) {
  if (!find_try(floor)) return backtrack();
  Json signal = Json::object(1);
  signal.set("__jq", Json::count(0));
  return raise(Json::failure(std::move(signal)));
}

Vm::Pc Vm::raise(Json failure) {
  value_ = std::move(failure);
  return unwind();
}

Vm::Pc Vm::each(Pc pc) {
  if (!trail_.is_null() && !on_trail()) {
    return raise(fail(formatted("Invalid path expression near attempt to iterate through {}", excerpt(value_))));
  }
  if (!value_.is_container()) return pc->b != 0 ? backtrack() : raise(cannot_iterate(value_));
  if (value_.size() == 0) return backtrack();
  push_fork(ForkKind::Each, pc + 1, std::move(value_));
  return backtrack();
}

Vm::Pc Vm::range(Pc pc) {
  const Json& first = operand(pc->a);
  const Json& end = operand(pc->b);
  const Json& step = operand(pc->c);
  if (!first.is_number() || !end.is_number() || !step.is_number()) return raise(fail("Range bounds must be numeric"));
  if (within(first.number(), end, step)) push_fork(ForkKind::Range, pc + 1, first);
  return backtrack();
}

inline Vm::Pc Vm::index(Pc pc) {
  const Json& key = operand(pc->a);
  const bool tracking = !trail_.is_null();
  if (tracking && !on_trail()) {
    return raise(fail(
        formatted("Invalid path expression near attempt to access element {} of {}", excerpt(key), excerpt(value_))));
  }
  value_ = jq::index(value_, key);
  if (value_.failed()) return pc->b != 0 ? backtrack() : unwind();
  if (tracking) extend_trail(key);
  return pc + 1;
}

Vm::Pc Vm::object(Pc pc) {
  charge(price::kAllocation + int64_t{pc->b} * 2 * price::kStep);
  pairs_.clear();
  for (int32_t i = 0; i < pc->b; ++i) {
    const Json& part = operand(program_.lists[static_cast<size_t>(pc->a) + static_cast<size_t>(i)]);
    if (i % 2 == 0 && !part.is_string()) return raise(cannot_be_key(part));
    pairs_.push_back(part);
  }
  value_ = Json::gather_object(pairs_);
  return pc + 1;
}

Vm::Pc Vm::enter(Pc pc, Ref<Frame> callee, const Function& function) {
  callee->caller = pc->tail ? frame_->caller : frame_;
  callee->resume = pc->tail ? frame_->resume : pc + 1;
  frame_ = std::move(callee);
  return function.code.data();
}

Vm::Pc Vm::call(Pc pc) {
  const Function& function = program_.functions[static_cast<size_t>(pc->a)];
  Ref<Frame> callee = Frame::create(function, Ref<Frame>(&frame_out(pc->b)));
  const int32_t* argument = program_.lists.data() + pc->c;
  for (Slot& parameter : std::span(&(*callee)[0], function.parameters)) {
    if (argument[0] == kValueArgument) parameter.value = operand(argument[1]);
    else if (argument[0] == kFilterArgument) parameter = {Json(), frame_, static_cast<size_t>(argument[1])};
    else parameter = frame_out(argument[2])[argument[1]];
    argument += 3;
  }
  return enter(pc, std::move(callee), function);
}

Vm::Pc Vm::end_path(Pc pc) {
  if (!on_trail()) return raise(fail("Invalid path expression with result " + excerpt(value_)));
  size_t length = 0;
  for (const Json* link = &trail_; !(*link)[0].is_null(); link = &(*link)[0]) ++length;
  charge(static_cast<int64_t>(length) * 2 * price::kStep);
  value_ = Json::array(length);
  value_.resize(length);
  const std::span<Json> keys = value_.edit_items();
  for (const Json* link = &trail_; length > 0; link = &(*link)[0]) keys[--length] = (*link)[1];
  restore(trail_, pc->a);
  return pc + 1;
}

Vm::Pc Vm::follow_path(Pc pc) {
  const Json& path = operand(pc->a);
  const bool tracking = !trail_.is_null() && on_trail();
  value_ = get_path(value_, path);
  if (tracking && !value_.failed()) {
    for (const Json& key : path.items()) extend_trail(key);
  }
  return checked(pc);
}

Vm::Pc Vm::attach(Pc pc) {
  Json& root = (*frame_)[pc->a].value;
  const Slot& path = (*frame_)[pc->b];
  cut(path.mark);
  root = set_path(std::move(root), path.value, std::move(value_));
  return root.failed() ? raise(std::move(root)) : backtrack();
}

[[gnu::always_inline]] inline Vm::Pc Vm::step(Pc pc) {
  Frame& frame = *frame_;
  const auto put = [&](Json value) {
    frame[pc->a].value = std::move(value);
    frame[pc->a].mark = forks_.size();
  };
  switch (pc->op) {
    case Op::Load: value_ = operand(pc->a); break;
    case Op::LoadOuter: value_ = frame_out(pc->b)[pc->a].value; break;
    case Op::Store: frame[pc->a].value = std::move(value_); break;
    case Op::Save: put(value_); break;
    case Op::Restore: restore(value_, pc->a); break;
    case Op::Take: value_ = std::move(frame[pc->a].value); break;
    case Op::Clear: put(Json()); break;
    case Op::Index: return index(pc);
    case Op::Each: return each(pc);
    case Op::Range: return range(pc);
    case Op::Binary: value_ = apply(pc->binary, std::move(value_), operand(pc->a)); return checked(pc);
    case Op::Native: {
      owe(price::kItem);
      Invocation invocation{host_, value_, operand(pc->a), operand(pc->b), operand(pc->c)};
      value_ = pc->native(invocation);
      return checked(pc);
    }
    case Op::Object: return object(pc);
    case Op::Jump: return pc + pc->c;
    case Op::JumpUnless: return pc + (value_.truthy() ? 1 : pc->c);
    case Op::Branch: {
      const Pc target = pc + (value_.truthy() ? 1 : pc->c);
      restore(value_, pc->a);
      return target;
    }
    case Op::Fork: push_fork(ForkKind::Resume, pc + pc->c, value_); break;
    case Op::Loop: push_fork(ForkKind::Resume, pc + pc->c); break;
    case Op::Backtrack: return backtrack();
    case Op::Append: {
      Json& items = frame[pc->a].value;
      if (items.is_null()) items = Json::array(1);
      owe(2 * price::kStep);
      items.push(std::move(value_));
      return backtrack();
    }
    case Op::TakeArray: value_ = frame[pc->a].value.is_null() ? Json::array() : std::move(frame[pc->a].value); break;
    case Op::Keep:
      if (!value_.truthy()) return backtrack();
      frame[pc->a].value = Json::boolean(true);
      if (forks_.size() == frame[pc->a].mark + 1) forks_.pop_back();
      return pc + pc->c;
    case Op::Otherwise: return frame[pc->a].value.truthy() ? backtrack() : pc + 1;
    case Op::Try:
      put(Json());
      push_fork(ForkKind::Try, pc + pc->c);
      break;
    case Op::EndTry:
      if (forks_.size() == frame[pc->a].mark + 1) {
        forks_.pop_back();
      } else {
        push_fork(ForkKind::PastTry, nullptr);
        forks_.back().position = frame[pc->a].mark;
      }
      break;
    case Op::Break: return leave(frame_out(pc->b)[pc->a].mark);
    case Op::Call: return call(pc);
    case Op::CallFilter: {
      const Slot& filter = frame_out(pc->b)[pc->a];
      const Function& function = program_.functions[filter.mark];
      return enter(pc, Frame::create(function, filter.closure), function);
    }
    case Op::Return: {
      const Pc resume = frame.resume;
      if (resume != nullptr) frame_ = frame.caller;
      return resume;
    }
    case Op::BeginPath:
      put(std::move(trail_));
      trail_ = Json::array_of({Json(), Json(), value_});
      break;
    case Op::EndPath: return end_path(pc);
    case Op::Suspend: put(std::move(trail_)); break;
    case Op::Resume: restore(trail_, pc->a); break;
    case Op::GetPath: return follow_path(pc);
    case Op::Detach: {
      // Only the loop's own fork is newer than the value when this is its last path.
      Slot& root = frame[pc->a];
      const Json& path = frame[pc->b].value;
      value_ = forks_.size() == root.mark + 1 ? take_path(root.value, path) : get_path(root.value, path);
      return checked(pc);
    }
    case Op::Attach: return attach(pc);
    case Op::Finish:
      value_ = std::move(frame[pc->a].value);
      if (!frame[pc->b].value.is_null()) value_ = delete_paths(std::move(value_), frame[pc->b].value);
      return checked(pc);
  }
  return pc + 1;
}

Json Vm::next() {
  Meter& meter = *current_meter;
  for (Pc pc = start_ != nullptr ? std::exchange(start_, nullptr) : backtrack(); pc != nullptr; pc = step(pc)) {
    meter.charge(2 * price::kStep);
  }
  return std::move(value_);
}

}  // namespace fuelsh::jq
