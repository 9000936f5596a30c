// The calls that a run makes back to the host.
import { isPromise, kindOf } from "./checks.js";
import { Call, type CommandResult } from "./commands.js";
import { NULL, type Core, type Listener, type Pointer } from "./core.js";
import { FuelshError } from "./errors.js";
import { callHook, checkDenial } from "./hooks.js";
import type { Host } from "./host.js";
import type { RunOptions } from "./options.js";
import type { Run } from "./run.js";

/** @internal */
export class Callbacks implements Listener {
  canAwait = true;
  inProgress = false;
  /** An exception must not cross the module's frames, so it waits here until the run has been wound up. */
  failure: { error: unknown } | undefined;
  readonly #core: Core;
  readonly #host: Host;
  readonly #run: Run;
  readonly #options: RunOptions;

  constructor(core: Core, host: Host, run: Run, options: RunOptions) {
    this.#core = core;
    this.#host = host;
    this.#run = run;
    this.#options = options;
  }

  write(fd: number, bytes: Uint8Array): boolean {
    return this.#guard(() => this.#awaitIfAsked(this.#options.onOutput?.(fd === 1 ? "stdout" : "stderr", bytes)));
  }

  hook(which: number, event: Pointer): boolean {
    const core = this.#core;
    return this.#guard(() => {
      const { name, returned, changedHeaders } = callHook(core, this.#host.hooks, which, event, this.#run);
      if (name === "afterCommand" || name === "afterRequest") return this.#awaitIfAsked(returned);
      if (isPromise(returned)) {
        return this.#defer(`the hook ${name}`, returned, (deferral, answer) => {
          for (const header of changedHeaders?.().all ?? []) core.call("deferral_add_header", deferral, ...header);
          return checkDenial(name, answer);
        });
      }
      for (const [header, value] of changedHeaders?.().set ?? [])
        core.call("event_set_header", event, header, value ?? NULL);
      const denial = checkDenial(name, returned);
      if (denial !== undefined) core.call("event_deny", event, denial);
    });
  }

  command(borrowed: Pointer): void {
    this.#guard(() => this.#answer(new Call(this.#core, borrowed)));
  }

  resolve(host: string, addresses: Pointer): void {
    this.#useNetwork(() => this.#host.transport.resolve(host, addresses));
  }

  send(request: Pointer, response: Pointer): void {
    this.#useNetwork(() => this.#host.transport.send(request, response));
  }

  idle(): void {
    this.#useNetwork(() => this.#host.transport.idle());
  }

  /** Ends the run, whose caller then gets the exception. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.#run.cancel();
  }

  #guard(callback: () => void): boolean {
    if (this.failure) return false;
    this.inProgress = true;
    try {
      callback();
    } catch (error) {
      this.fail(error);
    }
    this.inProgress = false;
    return !this.failure;
  }

  #useNetwork(use: () => void): void {
    this.#guard(() => {
      if (!this.canAwait) throw cannotWait("an HTTP request");
      use();
    });
  }

  #awaitIfAsked(returned: unknown): void {
    if (this.#options.awaitCallbacks && isPromise(returned)) this.#defer("a callback", returned, () => undefined);
  }

  /** Holds the whole run until the promise settles. `conclude` gives any reason to deny. */
  #defer(
    what: string,
    promise: PromiseLike<unknown>,
    conclude: (deferral: Pointer, answer: unknown) => string | undefined,
  ) {
    const core = this.#core;
    const answered = Promise.resolve(promise);
    if (!this.canAwait) {
      answered.catch(() => undefined);
      throw cannotWait(what);
    }
    const deferral = core.wide("run_defer");
    void answered
      .then((answer) => core.call("deferral_finish", deferral, conclude(deferral, answer) ?? NULL))
      .catch((error) => this.fail(error))
      .finally(() => core.free("deferral", deferral));
  }

  #answer(call: Call): void {
    const command = this.#host.commands.get(call.name);
    const refusal = () => cannotWait(`the asynchronous host command "${call.name}"`);
    if (!this.canAwait && kindOf(command) === "AsyncFunction") throw refusal();
    try {
      const result = command?.(call);
      if (!isPromise(result)) return call.finish(result);
      void this.#answerLater(call, result);
    } catch (error) {
      return call.fail(error);
    }
    if (!this.canAwait) throw refusal();
  }

  async #answerLater(call: Call, result: PromiseLike<CommandResult>): Promise<void> {
    this.#host.unanswered.add(call);
    try {
      call.finish(await result);
    } catch (error) {
      if (!this.#core.crashed) call.fail(error);
    }
    this.#host.unanswered.delete(call);
  }
}

/** @internal */
export function cannotWait(what: string): FuelshError {
  return new FuelshError(`executeSync() cannot wait for ${what}; use execute() (L-WASM-002)`);
}
