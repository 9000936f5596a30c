import { restoreFields, sandboxFields, startFields, withOptions } from "./c_options.js";
import { applyFields, checkData, checkFlag, checkFunction, checkText } from "./checks.js";
import type { Command, CommandOptions } from "./commands.js";
import { NULL, type Pointer } from "./core.js";
import { FuelshError } from "./errors.js";
import { FileAccess } from "./files.js";
import { Handle } from "./handle.js";
import { COMMAND_HOOKS, type Hooks } from "./hooks.js";
import { loadedCore } from "./load.js";
import type { RestoreOptions, RunOptions, SandboxOptions, StartOptions } from "./options.js";
import { Program } from "./program.js";
import type { Result } from "./result.js";
import { Run, type Host } from "./run.js";
import { decodeExactly, type Data } from "./text.js";
import { readValue, withValue, type VariableValue } from "./variables.js";

function create(options: SandboxOptions): Handle {
  const core = loadedCore();
  const pointer = withOptions(core, "options", options, sandboxFields, (given) => core.wide("sandbox_new", given));
  return new Handle(core, "sandbox", pointer);
}

/** A shell and its files, which last from run to run. It has one run at a time, and can be used only between runs. */
export class Sandbox extends FileAccess {
  readonly #handle: Handle;
  #host: Host = { commands: new Map(), hooks: {} };
  #lastRun: Run | undefined;

  constructor(options?: SandboxOptions);
  /** @internal */
  constructor(handle: Handle);
  constructor(source: SandboxOptions | Handle = {}) {
    const handle = source instanceof Handle ? source : create(source);
    super(handle);
    this.#handle = handle;
  }

  /** Opens what `snapshot` made, in this or any other build of fuelsh. */
  static restore(snapshot: Uint8Array, options: RestoreOptions = {}): Sandbox {
    const core = loadedCore();
    const bytes = checkData("a snapshot", snapshot);
    const open = (given: Pointer) => core.wide("sandbox_restore", bytes, given);
    return new Sandbox(new Handle(core, "sandbox", withOptions(core, "options", options, restoreFields, open)));
  }

  /** Runs a script, giving way to the event loop every few milliseconds. A failure or a trap is in the result. */
  async execute(script: Data | Program, options: RunOptions = {}): Promise<Result> {
    return this.#startClosed(script, options).finish();
  }

  /** Runs a script without giving way. It throws if the script calls an asynchronous host command (L-WASM-002). */
  executeSync(script: Data | Program, options: RunOptions = {}): Result {
    return this.#startClosed(script, options).finishSync();
  }

  /** Makes a run, of which nothing happens before its first `step` or `finish`. */
  start(script: Data | Program, options: StartOptions = {}): Run {
    const { core, pointer } = this.#handle;
    const begin = (given: Pointer) =>
      script instanceof Program
        ? core.wide("sandbox_start_program", pointer, script.pointerIn(core), given)
        : core.wide("sandbox_start", pointer, checkData("a script", script), given);
    const started = withOptions(core, "run_options", options, (set) => startFields(set, core.callbacks.write), begin);
    return (this.#lastRun = new Run(new Handle(core, "run", started), this.#host, options));
  }

  get cwd(): string {
    const { core, pointer } = this.#handle;
    return decodeExactly(core.takeBytes(core.wide("sandbox_cwd", pointer)));
  }

  /** Undefined if it is unset, or is worked out on each use, as `RANDOM` is. */
  getVariable(name: string): VariableValue | undefined {
    const { core, pointer } = this.#handle;
    const value = core.wide("sandbox_variable", pointer, checkText("a variable's name", name));
    return value === NULL ? undefined : core.borrow("value", value, () => readValue(core, value));
  }

  /** Replaces the variable, attributes and all. A read-only one is refused. */
  setVariable(name: string, value: VariableValue, options: { exported?: boolean } = {}): void {
    const { core, pointer } = this.#handle;
    applyFields<typeof options>("the options", options, { exported: (on, field) => checkFlag(field, on) });
    const exported = Number(options.exported ?? false);
    withValue(core, value, (given) => {
      core.call("sandbox_set_variable", pointer, checkText("a variable's name", name), given, exported);
    });
  }

  unsetVariable(name: string): void {
    this.#handle.core.call("sandbox_unset_variable", this.#handle.pointer, checkText("a variable's name", name));
  }

  /** A new shell over the same files: variables, functions, options and the working directory start again. */
  resetShell(): void {
    this.#handle.core.call("sandbox_reset_shell", this.#handle.pointer);
  }

  /** Adds `/usr/bin/NAME`, in place of any utility of that name. */
  command(name: string, command: Command, options: CommandOptions = {}): void {
    const { core, pointer } = this.#handle;
    checkText("a command's name", name);
    checkFunction("a command", command);
    applyFields<CommandOptions>("the options", options, { readsStdin: (on, field) => checkFlag(field, on) });
    const noInput = Number(options.readsStdin === false);
    core.call("sandbox_add_command", pointer, name, noInput, core.callbacks.command, NULL, NULL);
    this.#host.commands.set(name, command);
  }

  /** Replaces all the hooks. */
  setHooks(hooks: Hooks): void {
    const { core, pointer } = this.#handle;
    const check = (hook: unknown, name: string) => checkFunction(name, hook);
    applyFields<Hooks>("the hooks", hooks, { beforeCommand: check, afterCommand: check, atExit: check });
    for (const [which, name] of COMMAND_HOOKS.entries()) {
      core.call("sandbox_set_hook", pointer, which, hooks[name] ? core.callbacks.hook : NULL, BigInt(which), NULL);
    }
    this.#host.hooks = hooks;
  }

  /** An independent copy, with the same commands and hooks, that shares all it has not changed. */
  fork(): Sandbox {
    const { core, pointer } = this.#handle;
    const copy = new Sandbox(new Handle(core, "sandbox", core.wide("sandbox_fork", pointer)));
    copy.#host = { commands: new Map(this.#host.commands), hooks: this.#host.hooks };
    return copy;
  }

  /** The shell and its files. Host commands, hooks and limits are not in it. */
  snapshot(): Uint8Array {
    const { core, pointer } = this.#handle;
    return core.takeBytes(core.wide("sandbox_snapshot", pointer));
  }

  /** Cancels any run, and frees the sandbox's memory now rather than when it is collected. */
  dispose(): void {
    this.#handle.free();
    this.#lastRun?.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #startClosed(script: Data | Program, options: StartOptions): Run {
    if (options.stdinStaysOpen) throw new FuelshError("stdinStaysOpen needs start(), whose run can be fed");
    return this.start(script, options);
  }
}
