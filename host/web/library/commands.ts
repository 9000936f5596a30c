// The host's own commands.
import { applyFields, checkChoice, checkData, checkWhole, kindOf } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { messageOf } from "./errors.js";
import { FileAccess } from "./files.js";
import { Handle } from "./handle.js";
import type { OutputStream } from "./options.js";
import { decodeForReading, type Data } from "./text.js";

export interface Reply {
  stdout?: Data;
  stderr?: Data;
  /** From 0, the default, to 255. */
  status?: number;
}

/** Text or bytes alone are the command's stdout. */
export type CommandResult = Reply | Data | void;

/** An exception or a rejection is the command's failure: status 1, and its message on stderr. */
export type Command = (call: Call) => CommandResult | PromiseLike<CommandResult>;

export interface CommandOptions {
  /** Standard input is read to its end before the call. Turn this off for a command that takes none. */
  readsStdin?: boolean;
}

/** One call of a host command. Its input, its files and `charge` can be used until the command has answered. */
export class Call extends FileAccess {
  readonly name: string;
  /** After the name. */
  readonly args: string[];
  /** The exported variables. */
  readonly env: Record<string, string>;
  readonly cwd: string;
  readonly line: number;
  /** It was unfinished at a checkpoint, and is being offered again. */
  readonly resumed: boolean;
  readonly #handle: Handle;
  readonly #abandonment = new AbortController();
  readonly #writers: ((taken: boolean) => void)[] = [];

  /** @internal */
  constructor(core: Core, borrowed: Pointer) {
    const handle = new Handle(core, "call", core.wide("call_keep", borrowed));
    super(handle);
    this.#handle = handle;
    this.name = core.text("call_name", borrowed);
    this.args = core.strings("call_args", borrowed);
    this.env = Object.fromEntries(core.pairs("call_env", borrowed));
    this.cwd = core.text("call_cwd", borrowed);
    this.line = core.call("call_line", borrowed);
    this.resumed = core.call("call_resumed", borrowed) === 1;
  }

  /** All of standard input. If neither this nor `stdinBytes` is read, the input stays for the next command. */
  get stdin(): string {
    return decodeForReading(this.stdinBytes);
  }

  get stdinBytes(): Uint8Array {
    return this.#handle.core.sized("call_input", this.#handle.pointer);
  }

  /** Aborted when the script stops waiting: its run is over, or the command was killed. */
  get signal(): AbortSignal {
    return this.#abandonment.signal;
  }

  /** Adds to the run's bill. It is paid before the reply is written, so a run that cannot pay traps without it. */
  charge(fuel: number): void {
    this.#handle.core.call("call_charge", this.#handle.pointer, checkWhole("fuel", fuel));
  }

  /** The same, but if the run cannot pay, this charges nothing and gives false. */
  tryCharge(fuel: number): boolean {
    return this.#handle.core.call("call_try_charge", this.#handle.pointer, checkWhole("fuel", fuel)) === 1;
  }

  /** What the run has left, after all that its calls have charged. */
  get fuelLeft(): number {
    return this.#handle.core.call("call_fuel_left", this.#handle.pointer);
  }

  /** Streams output ahead of the reply. It resolves when the script has taken it, or to false if it never will. */
  write(data: Data, stream: OutputStream = "stdout"): Promise<boolean> {
    const { core, pointer } = this.#handle;
    const fd = 1 + checkChoice("a stream", stream, ["stdout", "stderr"]);
    if (core.call("call_write", pointer, fd, checkData("the output", data)) === 0) return Promise.resolve(false);
    const taken = new Promise<boolean>((resolve) => this.#writers.push(resolve));
    if (this.#writers.length === 1) {
      core.call("call_when_drained", pointer, core.callbacks.drained, core.register(this), core.callbacks.release);
    }
    return taken;
  }

  /** @internal */
  wake(taken = true): void {
    for (const resolve of this.#writers.splice(0)) resolve(taken);
  }

  /** @internal */
  abortIfAbandoned(): void {
    if (this.#handle.core.call("call_abandoned", this.#handle.pointer) === 0) return;
    this.wake(false);
    this.#abandonment.abort();
  }

  /** @internal */
  finish(result: CommandResult = {}): void {
    const reply = { status: 0, stdout: new Uint8Array() as Uint8Array, stderr: new Uint8Array() as Uint8Array };
    applyFields<Reply>("the reply", kindOf(result) === "Object" ? result : { stdout: result }, {
      stdout: (value, name) => (reply.stdout = checkData(name, value)),
      stderr: (value, name) => (reply.stderr = checkData(name, value)),
      status: (value, name) => (reply.status = Number(checkWhole(name, value, 255n))),
    });
    this.#handle.core.call("call_finish", this.#handle.pointer, reply.status, reply.stdout, reply.stderr);
    this.#handle.free();
  }

  /** @internal */
  fail(error: unknown): void {
    this.#handle.core.call("call_fail", this.#handle.pointer, messageOf(error).replaceAll("\0", ""));
    this.#handle.free();
  }
}
