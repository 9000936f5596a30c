import { resumeFields, startFields, withOptions } from "./c_options.js";
import { applyFields, checkData, checkFlag, checkFunction, checkText, checkWhole, refuse } from "./checks.js";
import type { Command, CommandOptions } from "./commands.js";
import { NULL, type Argument, type Pointer } from "./core.js";
import { FuelshError } from "./errors.js";
import { FileAccess } from "./files.js";
import { Handle } from "./handle.js";
import { CORE_HOOKS, type Hooks } from "./hooks.js";
import type { Host } from "./host.js";
import type { RestoreOptions, ResumeOptions, RunOptions, SandboxOptions, StartOptions } from "./options.js";
import { Parts } from "./parts.js";
import { Program } from "./program.js";
import type { Result } from "./result.js";
import { Run } from "./run.js";
import { decodeExactly, decodeForReading, type Data } from "./text.js";
import { takeValue, withValue, type VariableValue } from "./variables.js";

const NEED_STEPPING = ["stdinStaysOpen", "refuel", "record", "debug"] as const;

/** Absolute paths, in order. A folder's ends in `/`. */
export interface Changes {
  created: string[];
  changed: string[];
  deleted: string[];
}

/** A shell and its files, which last from run to run. It has one run at a time, and can be used only between runs. */
export class Sandbox extends FileAccess {
  readonly #parts: Parts;
  readonly #handle: Handle;
  readonly #host: Host;
  #lastRun: Run | undefined;

  constructor(options?: SandboxOptions);
  /** @internal */
  constructor(parts: Parts);
  constructor(source: SandboxOptions | Parts = {}) {
    const parts = source instanceof Parts ? source : Parts.create(source);
    super(parts.handle);
    this.#parts = parts;
    this.#handle = parts.handle;
    this.#host = parts.host;
  }

  /** Opens what `snapshot` made, in this or any other build of fuelsh. */
  static restore(snapshot: Uint8Array, options: RestoreOptions = {}): Sandbox {
    return new Sandbox(Parts.restore(snapshot, options));
  }

  /** Runs a script, giving way to the event loop every few milliseconds. A failure or a trap is in the result. */
  async execute(script: Data | Program, options: RunOptions = {}): Promise<Result> {
    return this.#startClosed(script, options).finish();
  }

  /** Runs a script without giving way. It throws if the script needs an asynchronous answer (L-WASM-002). */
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
    const started = withOptions(core, "run_options", options, startFields, begin);
    return (this.#lastRun = new Run(new Handle(core, "run", started), this.#host, options));
  }

  /**
   * Goes on from a run's `checkpoint`, with this sandbox's commands, hooks and limits. Its shell and files are replaced.
   * No command, request or output from before the checkpoint is repeated.
   */
  resume(checkpoint: Uint8Array, options: ResumeOptions = {}): Run {
    const { core, pointer } = this.#handle;
    const begin = (given: Pointer) =>
      core.wide("sandbox_resume", pointer, checkData("a checkpoint", checkpoint), given);
    const started = withOptions(core, "run_options", options, resumeFields, begin);
    return (this.#lastRun = new Run(new Handle(core, "run", started), this.#host, options));
  }

  get cwd(): string {
    return decodeExactly(this.#bytes("sandbox_cwd"));
  }

  /** Undefined if it is unset, or is worked out on each use, as `RANDOM` is. */
  getVariable(name: string): VariableValue | undefined {
    const { core, pointer } = this.#handle;
    return takeValue(core, core.wide("sandbox_variable", pointer, checkText("a variable's name", name)));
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

  /** A new shell over the same files: variables, functions, options and the working directory start again. With `user`, it is that user's. */
  resetShell(options: { user?: string } = {}): void {
    const { core, pointer } = this.#handle;
    applyFields<typeof options>("the options", options, { user: (user, field) => checkText(field, user) });
    if (options.user === undefined) core.call("sandbox_reset_shell", pointer);
    else core.call("sandbox_reset_shell_as", pointer, options.user);
  }

  /** Gives `$RANDOM`, `/dev/urandom` and temporary names a new seed, so that two forks differ. */
  reseed(seed: number | bigint): void {
    this.#handle.core.call("sandbox_reseed", this.#handle.pointer, checkWhole("a seed", seed));
  }

  /** For a model: the description of a tool that runs commands here, made from what this sandbox has. */
  describe(): string {
    return decodeForReading(this.#bytes("sandbox_describe"));
  }

  /** What differs below `root` from an earlier fork, in time proportional to the change. */
  changes(since: Sandbox, root = "/"): Changes {
    const { core, pointer } = this.#handle;
    return core.borrow("changes", core.wide("sandbox_changes", pointer, ...this.#compared(since, root)), (changes) => {
      const paths = (kind: number) => core.strings("changes_paths", changes, kind);
      return { created: paths(0), changed: paths(1), deleted: paths(2) };
    });
  }

  /** The same as a patch for `git apply`, with paths relative to `root`. `writeFile` gives its exact bytes back. */
  diff(since: Sandbox, root = "/"): string {
    return decodeExactly(this.#bytes("sandbox_diff", ...this.#compared(since, root)));
  }

  /** The files below `root` as a tar, which `docker import` takes. */
  export(root = "/"): Uint8Array {
    return this.#bytes("sandbox_export", checkText("a path", root));
  }

  /**
   * Outside a run, a method that needs what an asynchronous source has not yet given throws. This calls `use` again after
   * each such answer, as in `await box.awaitSources(() => box.readFile(path))`.
   */
  async awaitSources<T>(use: () => T): Promise<T> {
    for (;;) {
      try {
        return use();
      } catch (error) {
        const unanswered = this.#host.sources.flatMap((source) => source.unanswered);
        const mustWait = error instanceof FuelshError && error.message.includes("has not answered yet");
        if (!mustWait || unanswered.length === 0) throw error;
        await Promise.all(unanswered);
      }
    }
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
    applyFields<Hooks>("the hooks", hooks, {
      beforeCommand: check,
      afterCommand: check,
      beforeRequest: check,
      afterRequest: check,
      atExit: check,
    });
    for (const [which, name] of CORE_HOOKS.entries()) {
      core.call("sandbox_set_hook", pointer, which, hooks[name] ? core.callbacks.hook : NULL, BigInt(which), NULL);
    }
    this.#host.hooks = hooks;
  }

  /** An independent copy, with the same commands and hooks, that shares all it has not changed. */
  fork(): Sandbox {
    return new Sandbox(this.forkParts());
  }

  /** @internal */
  protected forkParts(): Parts {
    return this.#parts.fork();
  }

  /** The shell and its files. Host commands, hooks and limits are not in it. */
  snapshot(): Uint8Array {
    return this.#bytes("sandbox_snapshot");
  }

  /** Cancels any run, and frees the sandbox's memory now rather than when it is collected. */
  dispose(): void {
    this.#handle.free();
    this.#lastRun?.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #bytes(name: string, ...args: Argument[]): Uint8Array {
    const { core, pointer } = this.#handle;
    return core.takeBytes(core.wide(name, pointer, ...args));
  }

  #compared(since: Sandbox, root: string): Argument[] {
    if (!(since instanceof Sandbox)) refuse("what to compare with", "a Sandbox", since);
    return [since.#handle.pointerIn(this.#handle.core), checkText("a path", root)];
  }

  #startClosed(script: Data | Program, options: StartOptions): Run {
    const needy = NEED_STEPPING.find((name) => options[name]);
    if (needy) throw new FuelshError(`${needy} needs start(), which gives the run`);
    return this.start(script, options);
  }
}
