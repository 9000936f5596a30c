// A script under way.
import { Callbacks, cannotWait } from "./callbacks.js";
import { checkChoice, checkData, checkLimit, checkList, checkText, checkWhole, millisecondsOf } from "./checks.js";
import { NULL, type Argument } from "./core.js";
import { FuelshError } from "./errors.js";
import { yieldToEventLoop } from "./event_loop.js";
import { FileReader } from "./files.js";
import type { Handle } from "./handle.js";
import type { Host } from "./host.js";
import type { StartOptions } from "./options.js";
import { readResult, readStack, type Result, type StackFrame } from "./result.js";
import { decodeExactly, type Data } from "./text.js";
import { takeValue, takeVariables, type VariableValue } from "./variables.js";

const STATES = ["done", "paused", "sleeping", "waiting", "outOfFuel", "stopped"] as const;
const STRIDES = ["into", "over", "out"] as const;
const LAST_LINE = 2n ** 31n - 1n;

// The asynchronous ways to run look at the clock after each slice, and give way once they have had their turn.
const SLICE_FUEL = 50_000;
const TURN_MS = 8;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * `paused`: the slice is used up. `sleeping`: on a timer, which only the real clock causes. `waiting`: on the host, such
 * as for an asynchronous command or for `feed`. `outOfFuel`: with `refuel`, until `addFuel`. `stopped`: with `debug`,
 * before a line.
 */
export type State = (typeof STATES)[number];

/** A state that only the caller can take a run out of. */
export type Halt = Extract<State, "done" | "outOfFuel" | "stopped">;

/** To the next line that runs; the same, but not inside a call; or to the first after this function returns. */
export type Stride = (typeof STRIDES)[number];

/**
 * A script under way. How it is sliced changes neither its output nor its fuel. Between steps and inside callbacks, its
 * variables and files can be read for no fuel.
 */
export class Run extends FileReader {
  readonly #handle: Handle;
  readonly #host: Host;
  readonly #options: StartOptions;
  readonly #callbacks: Callbacks;
  readonly #sleepers = new Set<() => void>();
  readonly #cancelOnAbort = () => this.cancel();
  #hearsWakeUps = false;
  #woken = false;
  #turnEnds = 0;
  #linesReachedInAll = 0;
  #exiting: unknown;
  #result: Result | undefined;

  /** @internal */
  constructor(handle: Handle, host: Host, options: StartOptions) {
    super(handle);
    this.#handle = handle;
    this.#host = host;
    this.#options = { ...options };
    this.#callbacks = new Callbacks(handle.core, host, this, this.#options);
    if (options.signal?.aborted) this.cancel();
    options.signal?.addEventListener("abort", this.#cancelOnAbort);
  }

  /** Used so far. */
  get fuel(): number {
    return this.#result?.fuel ?? this.#call("run_fuel");
  }

  /** Of what has been granted. */
  get fuelLeft(): number {
    return this.#result ? 0 : this.#call("run_fuel_left");
  }

  /** Where it stands, or 0 if it is on no line. */
  get line(): number {
    return this.#result ? 0 : this.#call("run_line");
  }

  /** The path of the file that holds `line`, or "" for the run's own script. */
  get file(): string {
    return this.#result ? "" : decodeExactly(this.#bytes("run_file"));
  }

  /** With `debug`: how many lines it has reached. A replay that stops at one fewer is a step backwards. */
  get linesReached(): number {
    return this.#result ? this.#linesReachedInAll : this.#call("run_lines_reached");
  }

  /** Innermost first. */
  get callStack(): StackFrame[] {
    if (this.#result) return [];
    const { core, pointer } = this.#handle;
    return core.borrow("stack", core.wide("run_stack", pointer), (stack) => readStack(core, stack));
  }

  get cwd(): string {
    return decodeExactly(this.#bytes("run_cwd"));
  }

  /** Once it is done. */
  get result(): Result {
    if (!this.#result) throw new FuelshError("the run has not finished");
    return this.#result;
  }

  /** As the line at which it stands would see it. It also knows the arguments, by number or as `@`, and `#` and `?`. */
  getVariable(name: string): VariableValue | undefined {
    const { core, pointer } = this.#handle;
    return takeValue(core, core.wide("run_variable", pointer, checkText("a variable's name", name)));
  }

  variables(): Record<string, VariableValue> {
    const { core, pointer } = this.#handle;
    return takeVariables(core, core.wide("run_variables", pointer));
  }

  /** Those of the innermost function. */
  locals(): Record<string, VariableValue> {
    const { core, pointer } = this.#handle;
    return takeVariables(core, core.wide("run_locals", pointer));
  }

  /** With `debug`: the text that a file had when it began to run, or undefined if it has not. */
  source(file = ""): string | undefined {
    const { core, pointer } = this.#handle;
    const text = core.wide("run_source", pointer, checkText("a path", file));
    return text === NULL ? undefined : decodeExactly(core.takeBytes(text));
  }

  /** With `record`: all that `Sandbox.resume` needs to go on from here, in any process. */
  checkpoint(): Uint8Array {
    return this.#bytes("run_checkpoint");
  }

  /** With `debug`: replaces the breakpoints of one file, by default the run's own script. */
  setBreakpoints(lines: readonly number[], file = ""): void {
    const checked = checkList("the lines", lines).map((line) => Number(checkWhole("a line", line, LAST_LINE)));
    this.#call("run_set_breakpoints", checkText("a path", file), Int32Array.from(checked));
  }

  /** Runs for at most this much more fuel. It can pause anywhere, inside `sort` or `awk` too. */
  step(fuel = Infinity): State {
    return this.#step("run_step", checkLimit("a step's fuel", fuel));
  }

  /** With `debug`: as `step`, but it is `stopped` before the next line. After any other state, call it again. */
  stepLine(stride: Stride = "into", fuel = Infinity): State {
    return this.#step("run_step_line", checkChoice("a stride", stride, STRIDES), checkLimit("a step's fuel", fuel));
  }

  /** After a step that left it sleeping or waiting: resolves when another is worth trying, and uses no CPU until then. */
  wait(): Promise<void> {
    if (this.#result || this.#woken || !this.#hearsWakeUps) return Promise.resolve();
    const due = millisecondsOf(this.#handle.core.wide("run_due_ns", this.#handle.pointer));
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      // Even when nothing is due, since the module's own reference to this run is weak.
      const timer = setTimeout(wake, Math.min(Math.ceil(due), LONGEST_TIMER_MS));
      this.#sleepers.add(wake);
    });
  }

  /**
   * Runs until it is done, out of fuel or at a breakpoint, giving way to the event loop every few milliseconds. With a
   * stride, it stops where `stepLine` would.
   */
  async proceed(stride?: Stride): Promise<Halt> {
    this.#turnEnds ||= performance.now() + TURN_MS;
    for (;;) {
      if (performance.now() >= this.#turnEnds) {
        await yieldToEventLoop();
        this.#turnEnds = performance.now() + TURN_MS;
      }
      const state = stride ? this.stepLine(stride, SLICE_FUEL) : this.step(SLICE_FUEL);
      if (state === "done" && this.#options.awaitCallbacks) await this.#exiting;
      if (state === "sleeping" || state === "waiting") await this.wait();
      else if (state !== "paused") return state;
    }
  }

  /** Runs the rest, past any breakpoint. An empty tank is now the trap `fuel`. */
  async finish(): Promise<Result> {
    for (let halt; (halt = await this.proceed()) !== "done";) {
      if (halt === "outOfFuel") this.#call("run_stop_refuelling");
    }
    return this.result;
  }

  /** @internal */
  finishSync(): Result {
    this.#callbacks.canAwait = false;
    for (let state; (state = this.step()) !== "done";) {
      if (state === "waiting") this.#callbacks.fail(cannotWait("the host's answer"));
    }
    return this.result;
  }

  /** Raises the run's limit. False if that is too late, since it has ended or trapped. */
  addFuel(fuel: number): boolean {
    const more = checkLimit("fuel", fuel);
    return !this.#result && this.#call("run_add_fuel", more) === 0;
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
    if (!this.#callbacks.inProgress) this.finishSync();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal It must not call the module. */
  wake(): void {
    this.#woken = true;
    for (const wake of this.#sleepers) wake();
  }

  #call(name: string, ...args: Argument[]): number {
    return this.#handle.core.call(name, this.#handle.pointer, ...args);
  }

  #bytes(name: string): Uint8Array {
    const { core, pointer } = this.#handle;
    return core.takeBytes(core.wide(name, pointer));
  }

  #tell(name: string, ...data: Uint8Array[]): void {
    if (this.#result) return;
    this.#call(name, ...data);
    this.wake();
  }

  #step(name: string, ...args: Argument[]): State {
    if (this.#result) return "done";
    const { core, pointer } = this.#handle;
    if (this.#callbacks.canAwait && !this.#hearsWakeUps) {
      this.#call("run_on_wake", core.callbacks.wake, core.register(this), core.callbacks.release);
      this.#hearsWakeUps = true;
    }
    this.#woken = false;
    let state: State = "done";
    try {
      state = core.listening(this.#callbacks, () => core.choice(STATES, name, pointer, ...args));
    } catch (error) {
      if (core.crashed || core.unchecked("run_outcome", pointer) === NULL) throw error;
      this.#callbacks.failure ??= { error }; // if there is one, this says only that a callback failed
    }
    if (state === "done")
      this.#result = readResult(core, core.wide("run_outcome", pointer), this.#options.profile, this.#host.isSession);
    this.#host.abortAbandoned();
    if (state === "done") this.#close();
    return state;
  }

  #close(): void {
    if (this.#options.debug) this.#linesReachedInAll = this.#call("run_lines_reached");
    this.#handle.free();
    this.#options.signal?.removeEventListener("abort", this.#cancelOnAbort);
    this.wake();
    this.#exiting = this.#host.hooks.atExit?.(this.result);
    if (this.#callbacks.failure) throw this.#callbacks.failure.error;
  }
}
