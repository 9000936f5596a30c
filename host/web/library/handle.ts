import { NULL, type Core, type HandleKind, type Pointer } from "./core.js";
import { FuelshError } from "./errors.js";

const forgotten = new FinalizationRegistry<[Core, HandleKind, Pointer]>(([core, kind, pointer]) => {
  core.free(kind, pointer);
});

/** Owns an object of the C API, which is freed at the latest when this is collected. */
export class Handle {
  readonly core: Core;
  readonly kind: HandleKind;
  #pointer: Pointer;

  constructor(core: Core, kind: HandleKind, pointer: Pointer) {
    this.core = core;
    this.kind = kind;
    this.#pointer = pointer;
    forgotten.register(this, [core, kind, pointer], this);
  }

  get pointer(): Pointer {
    if (this.#pointer !== NULL) return this.#pointer;
    throw new FuelshError(
      `the ${this.kind} ${this.kind === "call" || this.kind === "run" ? "is over" : "has been disposed of"}`,
    );
  }

  pointerIn(core: Core): Pointer {
    if (core !== this.core) throw new FuelshError(`the ${this.kind} belongs to a module that crashed`);
    return this.pointer;
  }

  free(): void {
    const pointer = this.#pointer;
    this.#pointer = NULL;
    if (forgotten.unregister(this)) this.core.free(this.kind, pointer);
  }
}
