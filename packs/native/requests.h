// The guest's side of a request. It is compiled once for each pack, after the module's declarations.
//
// Nothing here, or in the translated code, may take the address of a local: see wasi/pack_abi.h on forking.

// A leaf function may use this much beneath the stack pointer.
enum { kRedZone = 128 };

static u64 request(w2c_m* instance, u64 kind) {
  instance->request = kind;
  instance->yield(instance);
  const u64 result = instance->result;
  while (instance->signal.number != 0) {
    const u64 number = instance->signal.number, mask = instance->signal.mask;
    instance->signal.number = 0;
    instance->stack_pointer -= kRedZone;
    RUN_HANDLER(instance, instance->signal.handler, number, instance->signal.flags);
    instance->stack_pointer += kRedZone;
    instance->arguments[0] = mask;
    instance->request = FUELSH_HANDLER_RETURNED;
    instance->yield(instance);
  }
  return result;
}

__attribute__((preserve_most)) void counts_spent(w2c_m* instance) { request(instance, FUELSH_COUNTS_SPENT); }

void fault(w2c_m* instance, enum FuelshFault kind) {
  instance->arguments[0] = kind;
  request(instance, FUELSH_FAULT);
  __builtin_trap();
}

u64 grow_memory(w2c_m* instance, u64 pages) {
  instance->arguments[0] = pages;
  return request(instance, FUELSH_GROW_MEMORY);
}

static void enter(w2c_m* instance, u64 thread) {
  if (thread == 0) {
    START(instance);
  } else {
    START_THREAD(instance, thread);
  }
  request(instance, FUELSH_RETURNED);
}
