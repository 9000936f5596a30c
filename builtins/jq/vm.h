// Runs a compiled program. Calls live in counted frames and generators in a stack of forks, so neither uses the
// native stack.
#pragma once

#include "builtins/jq/natives.h"
#include "runtime/base/ref.h"

namespace fuelsh::jq {

struct Frame;

class Vm {
 public:
  Vm(const Program& program, Host& host);
  ~Vm();
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;

  void start(Json input);
  // The next output, a failure that nothing caught, or Json::nothing() at the end.
  Json next();

 private:
  using Pc = const Instruction*;
  struct Fork;
  enum class ForkKind : uint8_t { Resume, Each, Range, Try, PastTry };

  // Each gives the instruction to go on with, or null when the run is over or has an output.
  Pc step(Pc pc);
  Pc backtrack();
  Pc unwind();
  Pc checked(Pc pc) { return value_.failed() ? unwind() : pc + 1; }
  Pc raise(Json failure);
  Pc leave(size_t floor);
  Pc each(Pc pc);
  Pc range(Pc pc);
  Pc index(Pc pc);
  Pc object(Pc pc);
  Pc call(Pc pc);
  Pc enter(Pc pc, Ref<Frame> callee, const Function& function);
  Pc end_path(Pc pc);
  Pc follow_path(Pc pc);
  Pc attach(Pc pc);

  void push_fork(ForkKind kind, Pc resume, Json value = {});
  bool find_try(size_t floor);
  void cut(size_t size);
  const Json& operand(int32_t index) const;
  Frame& frame_out(int32_t levels) const;
  void restore(Json& target, int32_t slot);
  bool on_trail() const { return value_.identical(trail_[2]); }
  void extend_trail(const Json& key);
  void visit(const Json& container, size_t position);

  const Program& program_;
  Host& host_;
  Json value_;
  Json trail_;  // inside path(): [the trail so far, the last key, the value there]; else null
  Ref<Frame> frame_;
  Ref<Frame> root_;
  Vector<Fork> forks_;
  Vector<Json> pairs_;
  Pc start_ = nullptr;
};

}  // namespace fuelsh::jq
