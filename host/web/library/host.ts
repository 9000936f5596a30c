// What the host has given a sandbox, and the work that it still owes.
import type { Call, Command } from "./commands.js";
import type { Core } from "./core.js";
import type { Hooks } from "./hooks.js";
import { Transport } from "./http.js";
import type { RestoreOptions } from "./options.js";
import { FileSource } from "./sources.js";

/** @internal */
export class Host {
  commands = new Map<string, Command>();
  hooks: Hooks = {};
  readonly unanswered = new Set<Call>();
  readonly isSession: boolean;
  readonly sources: FileSource[];
  readonly #core: Core;
  readonly #options: RestoreOptions;
  #transport: Transport | undefined;

  constructor(core: Core, { fetch, resolve, sources = {} }: RestoreOptions, isSession: boolean) {
    this.isSession = isSession;
    this.#core = core;
    this.#options = { fetch, resolve, sources: { ...sources } };
    this.sources = Object.values(sources)
      .filter(Boolean)
      .map((given) => (given instanceof FileSource ? given : given.source));
  }

  get transport(): Transport {
    return (this.#transport ??= new Transport(this.#core, this.#options));
  }

  fork(): Host {
    const copy = new Host(this.#core, this.#options, this.isSession);
    return Object.assign(copy, { commands: new Map(this.commands), hooks: this.hooks });
  }

  /** Tells the commands and requests for which the script has stopped waiting. */
  abortAbandoned(): void {
    if (this.#core.crashed) return;
    for (const call of this.unanswered) call.abortIfAbandoned();
    this.#transport?.abortAbandoned();
  }
}
