import { compileFields, withOptions } from "./c_options.js";
import { checkData } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { Handle } from "./handle.js";
import { loadedCore } from "./load.js";
import type { Limits } from "./options.js";
import { decodeExactly, type Data } from "./text.js";

/** A script compiled once, for any number of sandboxes. A run of it costs the same fuel as one of its text. */
export class Program {
  readonly #handle: Handle;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  get source(): string {
    return decodeExactly(this.#handle.core.sized("program_source", this.#handle.pointer));
  }

  /** As in bash, the commands before the error still run. */
  get hasSyntaxError(): boolean {
    return this.#handle.core.call("program_has_syntax_error", this.#handle.pointer) === 1;
  }

  /** Frees its memory now rather than when it is collected. */
  dispose(): void {
    this.#handle.free();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  pointerIn(core: Core): Pointer {
    return this.#handle.pointerIn(core);
  }
}

/** Of the limits, only `script` and `nesting` matter here. */
export function compile(script: Data, options: { limits?: Limits } = {}): Program {
  const core = loadedCore();
  const make = (given: Pointer) => core.wide("program_new", checkData("a script", script), given);
  return new Program(new Handle(core, "program", withOptions(core, "options", options, compileFields, make)));
}
