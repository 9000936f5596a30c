#include "wasi/guest_thread.h"

#include <boost/context/detail/fcontext.hpp>
#include <cstring>

namespace fuelsh::wasi {
namespace {

namespace fcontext = boost::context::detail;

constexpr size_t kDeepestStack = 32 << 20;
// Each call is a count, so a batch cannot go further than this past the last check. The rest is for the C library and
// the host's signal handlers.
constexpr size_t kHeadroom = (GuestThread::kBatch + 2) * FUELSH_LARGEST_FRAME + (256 << 10);
constexpr size_t kStackStep = 64 << 10;

struct Launch {
  const FuelshCode* code;
  uint64_t argument;
};

// These two run on the guest's stack, of which the sanitizers know nothing. That stack is always at one address, so
// their frames survive a fork.
__attribute__((no_sanitize("address", "thread"))) void yield_to_host(FuelshGuest* guest) {
  guest->host = fcontext::jump_fcontext(guest->host, nullptr).fctx;
}

__attribute__((no_sanitize("address", "thread"))) void begin_guest(fcontext::transfer_t from) {
  auto* guest = static_cast<FuelshGuest*>(from.data);
  const Launch* launch = reinterpret_cast<const Launch*>(guest) - 1;
  guest->host = from.fctx;
  launch->code->enter(guest, launch->argument);
}

}  // namespace

// From the top: the FuelshGuest with the module's globals, a Launch, and the frames.
struct GuestThread::Stack : Counted {
  explicit Stack(size_t guest_size)
      : space(kDeepestStack + kHeadroom + (guest_size + kStackStep) / kStackStep * kStackStep,
              AddressSpace::Use::Stack),
        guest(reinterpret_cast<FuelshGuest*>(space.end() - (guest_size + 15) / 16 * 16)) {}

  AddressSpace space;
  FuelshGuest* guest;
  GuestThread* occupant = nullptr;
};

GuestThread::GuestThread(const FuelshCode& code, uint64_t argument) : stack_(make<Stack>(code.guest_size)) {
  owe(8 * price::kHostCall);
  code.initialise(stack_->guest);
  state = *stack_->guest;
  state.yield = yield_to_host;
  Launch* launch = reinterpret_cast<Launch*>(stack_->guest) - 1;
  *launch = {&code, argument};
  context_ = fcontext::make_fcontext(launch, kDeepestStack, begin_guest);
  count_stack();
  stack_->occupant = this;
}

GuestThread::GuestThread(GuestThread& parent, std::in_place_t /*tag*/)
    : state(parent.state),
      pointer(parent.pointer),
      blocked_signals(parent.blocked_signals),
      stack_(parent.stack_),
      context_(parent.context_) {
  parent.take_stack();
  owe_bytes(depth(), price::kCopy);
  frames_.assign(static_cast<char*>(context_), depth());
}

GuestThread::~GuestThread() {
  if (stack_->occupant == this) stack_->occupant = nullptr;
}

size_t GuestThread::depth() const { return static_cast<size_t>(stack_->space.end() - static_cast<char*>(context_)); }

void GuestThread::take_stack() {
  GuestThread* other = stack_->occupant;
  if (other == this) return;
  if (other != nullptr) other->frames_.assign(static_cast<char*>(other->context_), other->depth());
  owe_bytes(depth() + (other != nullptr ? other->depth() : 0), price::kCopy);
  std::memcpy(context_, frames_.data(), depth());
  stack_->occupant = this;
}

int64_t GuestThread::resume(const LinearMemory& memory) {
  take_stack();
  state.counts = kBatch;
  state.memory = reinterpret_cast<uint8_t*>(memory.data());
  state.memory_size = memory.size();
  *stack_->guest = state;
  context_ = fcontext::jump_fcontext(context_, stack_->guest).fctx;
  state = *stack_->guest;
  return kBatch - state.counts;
}

bool GuestThread::count_stack() {
  for (; counted_ < depth() + kStackStep / 2; counted_ += kStackStep) {
    hold_.add(kStackStep);
    owe_bytes(kStackStep, price::kFreshMemory);
  }
  return depth() < kDeepestStack;
}

}  // namespace fuelsh::wasi
