// A script under way, and the calls that it makes back to the host.
import { checkData, checkLimit, kindOf, millisecondsOf } from "./checks.js";
import { Call, type Command, type CommandResult } from "./commands.js";
import type { Listener } from "./core.js";
import { FuelshError } from "./errors.js";
import { yieldToEventLoop } from "./event_loop.js";
import type { Handle } from "./handle.js";
import { callHook, type Hooks } from "./hooks.js";
import type { StartOptions } from "./options.js";
import { readResult, readStack, type Result, type StackFrame } from "./result.js";
import type { Data } from "./text.js";

const STATES = ["done", "paused", "sleeping", "waiting"] as const;

// `finish` looks at the clock after each slice, and gives way once it has had its turn.
const SLICE_FUEL = 50_000;
const TURN_MS = 8;

/**
 * `paused`: the slice is used up. `sleeping`: on a timer, which only the real clock causes. `waiting`: on an
 * asynchronous host command, or for `feed`.
 */
export type State = (typeof STATES)[number];

/** @internal */
export interface Host {
  commands: Map<string, Command>;
  hooks: Hooks;
}

function isPromise(value: unknown): value is PromiseLike<CommandResult> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";
}

/** A script under way. How it is sliced changes neither its output nor its fuel. */
export class Run {
  readonly #handle: Handle;
  readonly #host: Host;
  readonly #options: StartOptions;
  readonly #listener: Listener;
  readonly #unanswered = new Set<Call>();
  readonly #sleepers = new Set<() => void>();
  readonly #cancelOnAbort = () => this.cancel();
  #canAwait = true;
  #inCallback = false;
  #failure: { error: unknown } | undefined;
  #result: Result | undefined;

  /** @internal */
  constructor(handle: Handle, host: Host, options: StartOptions) {
    this.#handle = handle;
    this.#host = host;
    this.#options = { ...options };
    this.#listener = {
      write: (fd, bytes) => this.#guard(() => this.#options.onOutput?.(fd === 1 ? "stdout" : "stderr", bytes)),
      hook: (which, event) => this.#guard(() => callHook(handle.core, host.hooks, which, event)),
      command: (call) => this.#guard(() => this.#answer(new Call(handle.core, call))),
    };
    if (options.signal?.aborted) this.cancel();
    options.signal?.addEventListener("abort", this.#cancelOnAbort);
  }

  /** Used so far. */
  get fuel(): number {
    return this.#result?.fuel ?? this.#handle.core.call("run_fuel", this.#handle.pointer);
  }

  /** Where it stands, or 0 if it is on no line. */
  get line(): number {
    return this.#result ? 0 : this.#handle.core.call("run_line", this.#handle.pointer);
  }

  /** Innermost first. */
  get callStack(): StackFrame[] {
    if (this.#result) return [];
    const { core, pointer } = this.#handle;
    return core.borrow("stack", core.wide("run_stack", pointer), (stack) => readStack(core, stack));
  }

  /** Once it is done. */
  get result(): Result {
    if (!this.#result) throw new FuelshError("the run has not finished");
    return this.#result;
  }

  /** Runs for at most this much more fuel. It can pause anywhere, inside `sort` or `awk` too. */
  step(fuel = Infinity): State {
    const slice = checkLimit("a step's fuel", fuel);
    if (this.#result) return "done";
    const { core, pointer } = this.#handle;
    let state: State = "done";
    try {
      state = core.listening(this.#listener, () => core.choice(STATES, "run_step", pointer, slice));
    } catch (error) {
      if (!this.#failure || core.crashed) throw error; // otherwise it only says that a callback failed
    }
    if (state === "done") this.#result = readResult(core, core.wide("run_outcome", pointer), this.#options.profile);
    for (const call of this.#unanswered) call.abortIfAbandoned();
    if (state === "done") this.#close();
    return state;
  }

  /** After a step that left it sleeping or waiting: resolves when another is worth trying. */
  wait(): Promise<void> {
    if (this.#result) return Promise.resolve();
    const longest = millisecondsOf(this.#handle.core.wide("run_sleep_ns", this.#handle.pointer));
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, longest);
      this.#sleepers.add(wake);
    });
  }

  /** Runs the rest, giving way to the event loop every few milliseconds. */
  async finish(): Promise<Result> {
    let turnEnds = performance.now() + TURN_MS;
    for (let state; (state = this.step(SLICE_FUEL)) !== "done"; ) {
      if (state !== "paused") await this.wait();
      if (performance.now() < turnEnds) continue;
      await yieldToEventLoop();
      turnEnds = performance.now() + TURN_MS;
    }
    return this.result;
  }

  /** @internal */
  finishSync(): Result {
    this.#canAwait = false;
    while (this.step() !== "done");
    return this.result;
  }

  /** Raises the run's limit. */
  addFuel(fuel: number): void {
    const more = checkLimit("fuel", fuel);
    if (!this.#result) this.#handle.core.call("run_add_fuel", this.#handle.pointer, more);
  }

  /** More input, for a run that was started with `stdinStaysOpen`. */
  feed(input: Data): void {
    this.#tell("run_feed", checkData("the input", input));
  }

  closeInput(): void {
    this.#tell("run_close_input");
  }

  /** The next step ends it, with the trap `cancelled`. */
  cancel(): void {
    if (!this.#handle.core.crashed) this.#tell("run_cancel");
  }

  /** Ends it now, if it is unfinished, which frees its sandbox for other use. A finished run holds nothing. */
  dispose(): void {
    if (this.#result || this.#handle.core.crashed) return;
    this.cancel();
    if (!this.#inCallback) this.finishSync();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #tell(name: string, ...data: Uint8Array[]): void {
    if (this.#result) return;
    this.#handle.core.call(name, this.#handle.pointer, ...data);
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#sleepers) wake();
  }

  #close(): void {
    this.#handle.free();
    this.#options.signal?.removeEventListener("abort", this.#cancelOnAbort);
    this.#wake();
    this.#host.hooks.atExit?.(this.result);
    if (this.#failure) throw this.#failure.error;
  }

  // An exception must not cross the module's frames, so it waits until the run has been wound up.
  #guard(callback: () => void): boolean {
    if (this.#failure) return false;
    this.#inCallback = true;
    try {
      callback();
    } catch (error) {
      this.#failure = { error };
      this.cancel();
    }
    this.#inCallback = false;
    return !this.#failure;
  }

  #answer(call: Call): void {
    const command = this.#host.commands.get(call.name);
    if (!this.#canAwait && kindOf(command) === "AsyncFunction") this.#refuseToAwait(call);
    try {
      const result = command?.(call);
      if (!isPromise(result)) return call.finish(result);
      void this.#answerLater(call, result);
    } catch (error) {
      return call.fail(error);
    }
    if (!this.#canAwait) this.#refuseToAwait(call);
  }

  async #answerLater(call: Call, result: PromiseLike<CommandResult>): Promise<void> {
    this.#unanswered.add(call);
    try {
      call.finish(await result);
    } catch (error) {
      if (!this.#handle.core.crashed) call.fail(error);
    }
    this.#unanswered.delete(call);
    this.#wake();
  }

  #refuseToAwait(call: Call): never {
    throw new FuelshError(
      `executeSync() cannot wait for the asynchronous host command "${call.name}"; use execute() (L-WASM-002)`,
    );
  }
}
