// The host's own commands.
import { applyFields, checkData, checkWhole, kindOf } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { messageOf } from "./errors.js";
import { FileAccess } from "./files.js";
import { Handle } from "./handle.js";
import { decodeExactly, decodeForReading, type Data } from "./text.js";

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
  readonly #handle: Handle;
  readonly #abandonment = new AbortController();

  /** @internal */
  constructor(core: Core, borrowed: Pointer) {
    const handle = new Handle(core, "call", core.wide("call_keep", borrowed));
    super(handle);
    this.#handle = handle;
    this.name = core.text("call_name", borrowed);
    this.args = core.strings("call_args", borrowed);
    const env = core.wide("call_env", borrowed);
    const part = (name: string, i: bigint) => decodeExactly(core.sized(name, env, i));
    this.env = Object.fromEntries(core.list("pairs", env, (i) => [part("pairs_name", i), part("pairs_value", i)]));
    this.cwd = core.text("call_cwd", borrowed);
    this.line = core.call("call_line", borrowed);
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

  /** @internal */
  abortIfAbandoned(): void {
    if (this.#handle.core.call("call_abandoned", this.#handle.pointer) === 1) this.#abandonment.abort();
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
