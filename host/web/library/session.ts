import { checkEntries } from "./checks.js";
import type { RestoreOptions, SandboxOptions } from "./options.js";
import { Parts } from "./parts.js";
import { Sandbox } from "./sandbox.js";

// About 16,000 tokens.
const OUTPUT_BYTES = 64 << 10;

function withDefaults<Options extends RestoreOptions>(options: Options): Options {
  const given = Object.fromEntries(checkEntries("the options", options)) as unknown as Options;
  const limits = Object.fromEntries(checkEntries("limits", given.limits ?? {}));
  return { truncateOutput: true, ...given, limits: { output: OUTPUT_BYTES, ...limits } };
}

/**
 * A sandbox whose runs are the turns of one conversation. Background jobs and descriptors last from turn to turn, and
 * after `exit` the next turn gets a new shell. By default, output past 64 KiB loses its middle and ends nothing.
 */
export class Session extends Sandbox {
  constructor(options?: SandboxOptions);
  /** @internal */
  constructor(parts: Parts);
  constructor(source: SandboxOptions | Parts = {}) {
    super(source instanceof Parts ? source : Parts.create(withDefaults(source), true));
  }

  static override restore(snapshot: Uint8Array, options: RestoreOptions = {}): Session {
    return new Session(Parts.restore(snapshot, withDefaults(options), true));
  }

  override fork(): Session {
    return new Session(this.forkParts());
  }
}
