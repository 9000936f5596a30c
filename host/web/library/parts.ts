// The two halves of a sandbox: the core's, and the host's.
import { restoreFields, sandboxFields, withOptions } from "./c_options.js";
import { checkData } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { Handle } from "./handle.js";
import { Host } from "./host.js";
import { loadedCore } from "./load.js";
import type { RestoreOptions, SandboxOptions } from "./options.js";

/** @internal */
export class Parts {
  readonly handle: Handle;
  readonly host: Host;

  private constructor(core: Core, pointer: Pointer, host: Host) {
    this.handle = new Handle(core, "sandbox", pointer);
    this.host = host;
  }

  static create(options: SandboxOptions, isSession = false): Parts {
    return Parts.#make(options, sandboxFields, isSession, (core, given) => core.wide("sandbox_new", given));
  }

  static restore(snapshot: Uint8Array, options: RestoreOptions, isSession = false): Parts {
    const bytes = checkData("a snapshot", snapshot);
    return Parts.#make(options, restoreFields, isSession, (core, given) => core.wide("sandbox_restore", bytes, given));
  }

  fork(): Parts {
    const { core, pointer } = this.handle;
    return new Parts(core, core.wide("sandbox_fork", pointer), this.host.fork());
  }

  static #make(
    options: RestoreOptions,
    fields: typeof restoreFields,
    isSession: boolean,
    make: (core: Core, options: Pointer) => Pointer,
  ): Parts {
    const core = loadedCore();
    const pointer = withOptions(core, "options", options, fields, (given) => {
      if (isSession) core.call("options_set_session", given, 1);
      return make(core, given);
    });
    return new Parts(core, pointer, new Host(core, options, isSession));
  }
}
