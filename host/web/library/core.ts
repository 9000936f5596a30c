// Calls to the C API of fuelsh.h, whose functions are named here without their `fuelsh_`.
//
// The module has x86-64's sizes: pointers, sizes and indices are bigints, and only an `int` is a number.
import { FuelshError, messageOf, NoRoom } from "./errors.js";
import type { Module } from "./fuelsh.mjs";
import { decodeExactly, encode } from "./text.js";

export type Pointer = bigint;
export const NULL: Pointer = 0n;

/** A string is passed as a C string, and an array as a pointer and a length. */
export type Argument = number | bigint | string | Uint8Array | Int32Array;

/** The types that have a `_free`. */
export type HandleKind =
  | "bytes"
  | "call"
  | "changes"
  | "deferral"
  | "image"
  | "listing"
  | "options"
  | "program"
  | "run"
  | "run_options"
  | "sandbox"
  | "source"
  | "stack"
  | "value"
  | "variables";

/** Takes a run's callbacks during its step, and must not throw. False ends the run at once, and fails the step. */
export interface Listener {
  write(fd: number, bytes: Uint8Array): boolean;
  hook(which: number, event: Pointer): boolean;
  command(call: Pointer): void;
  resolve(host: string, addresses: Pointer): void;
  send(request: Pointer, response: Pointer): void;
  idle(): void;
}

/** Takes the callbacks that may come outside any step, and must not throw. */
export interface Addressee {
  fetch?(kind: "list" | "read", fetch: Pointer): void;
  wake?(): void;
}

const OK = 0;
const ERROR = -1;

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export class Core {
  /**
   * The only C functions that are ever made. They go to the run that is being stepped, or to an addressee that is held
   * weakly. So the module holds no reference to a user's closure, and a sandbox that is dropped can be collected.
   */
  readonly callbacks: Record<keyof Listener | "list" | "read" | "wake" | "drained" | "release", Pointer>;
  readonly #module: Module;
  readonly #sizeSlot: number;
  readonly #addressees = new Map<Pointer, WeakRef<Addressee>>();
  #registered = 0n;
  #listener: Listener | undefined;
  #crash: FuelshError | undefined;

  constructor(module: Module) {
    this.#module = module;
    this.#sizeSlot = module._malloc(BigUint64Array.BYTES_PER_ELEMENT);
    const write = (_user: Pointer, fd: number, data: Pointer, size: bigint) =>
      this.#listener?.write(fd, this.#copy(data, size)) ? OK : ERROR;
    const hook = (which: Pointer, event: Pointer) => (this.#listener?.hook(Number(which), event) ? OK : ERROR);
    const command = (_user: Pointer, call: Pointer) => this.#listener?.command(call);
    const resolve = (_user: Pointer, host: Pointer, found: Pointer) =>
      this.#listener?.resolve(this.#textAt(host), found);
    const send = (_user: Pointer, request: Pointer, response: Pointer) => this.#listener?.send(request, response);
    const addressee = (user: Pointer) => this.#addressees.get(user)?.deref();
    const fetch = (kind: "list" | "read") => (user: Pointer, asked: Pointer) => addressee(user)?.fetch?.(kind, asked);
    this.callbacks = {
      write: BigInt(module.addFunction(write, "ijijj")),
      hook: BigInt(module.addFunction(hook, "ijj")),
      command: BigInt(module.addFunction(command, "vjj")),
      resolve: BigInt(module.addFunction(resolve, "vjjj")),
      send: BigInt(module.addFunction(send, "vjjj")),
      idle: BigInt(module.addFunction(() => this.#listener?.idle(), "v")),
      list: BigInt(module.addFunction(fetch("list"), "vjj")),
      read: BigInt(module.addFunction(fetch("read"), "vjj")),
      wake: BigInt(module.addFunction((user: Pointer) => addressee(user)?.wake?.(), "vj")),
      drained: BigInt(module.addFunction((user: Pointer) => addressee(user)?.wake?.(), "vjj")),
      release: BigInt(module.addFunction((user: Pointer) => this.#addressees.delete(user), "vj")),
    };
    this.unchecked("trip_set_idler", this.callbacks.idle);
  }

  get crashed(): boolean {
    return this.#crash !== undefined;
  }

  /** Calls a function whose result is a number, and throws its error. */
  call(name: string, ...args: Argument[]): number {
    return Number(this.#checked(name, args));
  }

  /** The same, for a pointer or any other result that needs all 64 bits. */
  wide(name: string, ...args: Argument[]): bigint {
    return this.#checked(name, args) as bigint;
  }

  /** The same, for a result that is one of an enumeration. */
  choice<T>(choices: readonly T[], name: string, ...args: Argument[]): T {
    return choices[this.call(name, ...args)] as T;
  }

  /** The same, for a C string. */
  text(name: string, ...args: Argument[]): string {
    return this.#textAt(this.wide(name, ...args));
  }

  /** The same, for bytes whose size is stored through a last argument. */
  sized(name: string, ...args: Argument[]): Uint8Array {
    const data = this.wide(name, ...args, BigInt(this.#sizeSlot));
    return this.#copy(data, new DataView(this.#module.wasmMemory.buffer).getBigUint64(this.#sizeSlot, true));
  }

  /** The same, for a `fuelsh_strings`. */
  strings(name: string, ...args: Argument[]): string[] {
    const strings = this.wide(name, ...args);
    return this.list("strings", strings, (i) => decodeExactly(this.sized("strings_at", strings, i)));
  }

  /** The same, for a `fuelsh_pairs`. */
  pairs(name: string, owner: Pointer, decode = decodeExactly): [string, string][] {
    const pairs = this.wide(name, owner);
    const part = (which: string, i: bigint) => decode(this.sized(which, pairs, i));
    return this.list("pairs", pairs, (i) => [part("pairs_name", i), part("pairs_value", i)]);
  }

  /** Calls a function without looking for an error. */
  unchecked(name: string, ...words: (number | bigint)[]): unknown {
    return this.#invoke(name, words);
  }

  /** The items of anything that has a `_count`. */
  list<T>(kind: string, container: Pointer, item: (i: bigint) => T): T[] {
    return Array.from({ length: this.call(`${kind}_count`, container) }, (_, i) => item(BigInt(i)));
  }

  /** Copies a `fuelsh_bytes`, and frees it. */
  takeBytes(bytes: Pointer): Uint8Array {
    const copy = () => this.#copy(this.wide("bytes_data", bytes), this.wide("bytes_size", bytes));
    return this.borrow("bytes", bytes, copy);
  }

  /** Frees the object after its use. */
  borrow<T>(kind: HandleKind, pointer: Pointer, use: (pointer: Pointer) => T): T {
    try {
      return use(pointer);
    } finally {
      this.free(kind, pointer);
    }
  }

  free(kind: HandleKind, pointer: Pointer): void {
    if (!this.crashed) this.#invoke(`${kind}_free`, [pointer]);
  }

  /** Gives the `user` pointer to pass with a callback for this addressee, and with `release`. */
  register(addressee: Addressee): Pointer {
    this.#addressees.set(++this.#registered, new WeakRef(addressee));
    return this.#registered;
  }

  /** Runs `step` with the listener taking the callbacks, which may themselves step another run. */
  listening<T>(listener: Listener, step: () => T): T {
    const outer = this.#listener;
    this.#listener = listener;
    try {
      return step();
    } finally {
      this.#listener = outer;
    }
  }

  #checked(name: string, args: Argument[]): unknown {
    const copies: number[] = [];
    const place = (bytes: Uint8Array) => {
      const address = this.#place(bytes);
      copies.push(address);
      return BigInt(address);
    };
    try {
      const words: (number | bigint)[] = [];
      for (const arg of args) {
        if (typeof arg === "string") words.push(place(encode(arg)));
        else if (typeof arg === "object") words.push(place(bytesOf(arg)), BigInt(arg.length));
        else words.push(arg);
      }
      const result = this.#invoke(name, words);
      const error = this.#invoke("error", []) as Pointer;
      if (error !== NULL) throw new FuelshError(this.#textAt(error));
      return result;
    } finally {
      if (!this.crashed) for (const address of copies) this.#module._free(address);
    }
  }

  #invoke(name: string, words: (number | bigint)[]): unknown {
    if (this.#crash) throw this.#crash;
    const exported = this.#module[`_fuelsh_${name}`];
    if (!exported) throw new FuelshError(`the WebAssembly module lacks fuelsh_${name}: is it of another version?`);
    try {
      return exported(...words);
    } catch (cause) {
      // The C API throws nothing, so its frames were torn down from outside, and its memory cannot be trusted.
      const advice = "its sandboxes are lost, and init() loads another";
      this.#crash = new FuelshError(`the WebAssembly module crashed (${messageOf(cause)}); ${advice}`, { cause });
      throw this.#crash;
    }
  }

  /** Copies the bytes in, with a NUL after them. */
  #place(bytes: Uint8Array): number {
    if (this.#crash) throw this.#crash;
    const address = this.#module._malloc(bytes.length + 1);
    if (address === 0) throw new NoRoom(`the WebAssembly module has no room for ${bytes.length} more bytes`);
    const memory = this.#memory;
    memory.set(bytes, address);
    memory[address + bytes.length] = 0;
    return address;
  }

  #copy(data: Pointer, size: bigint): Uint8Array {
    return this.#memory.slice(Number(data), Number(data + size));
  }

  #textAt(text: Pointer): string {
    const memory = this.#memory;
    return decodeExactly(memory.subarray(Number(text), memory.indexOf(0, Number(text))));
  }

  // A view does not survive the memory's growth.
  get #memory(): Uint8Array {
    return new Uint8Array(this.#module.wasmMemory.buffer);
  }
}
