import { applyFields, checkData, checkDate, checkFlag, checkText, checkWhole, millisecondsOf } from "./checks.js";
import { NULL, type Argument } from "./core.js";
import type { Handle } from "./handle.js";
import { decodeForReading, type Data } from "./text.js";

const TYPES = ["file", "directory", "symlink", "fifo", "device"] as const;
const NO_MODE = -1;
const NO_TIME = -(2n ** 63n);

export interface FileAttributes {
  /** Permission bits, such as `0o755`. */
  mode?: number;
  modified?: Date;
}

export interface FileInfo extends Required<FileAttributes> {
  name: string;
  type: (typeof TYPES)[number];
  size: number;
}

/** @internal */
export function attributeArguments(attributes: FileAttributes): [mode: number, modified: bigint] {
  let mode = NO_MODE;
  let modified = NO_TIME;
  applyFields<FileAttributes>("the attributes", attributes, {
    mode: (value, name) => (mode = Number(checkWhole(name, value, 0o7777n))),
    modified: (value, name) => (modified = checkDate(name, value)),
  });
  return [mode, modified];
}

function locate({ core, kind, pointer }: Handle, path: string): Argument[] {
  return [core.wide(`${kind}_files`, pointer), checkText("a path", path)];
}

/** What a run offers. A relative path is from the working directory. */
export class FileReader {
  readonly #owner: Handle;

  /** @internal */
  constructor(owner: Handle) {
    this.#owner = owner;
  }

  /** As UTF-8 text. Undefined if there is no such file. */
  readFile(path: string): string | undefined {
    const bytes = this.readFileBytes(path);
    return bytes && decodeForReading(bytes);
  }

  /** Undefined if there is no such file. */
  readFileBytes(path: string): Uint8Array | undefined {
    const { core } = this.#owner;
    const bytes = core.wide("files_read", ...locate(this.#owner, path));
    return bytes === NULL ? undefined : core.takeBytes(bytes);
  }

  /** Undefined if there is no such file. */
  stat(path: string): FileInfo | undefined {
    return this.#listing("files_stat", path)[0];
  }

  /** In name order. */
  listDirectory(path: string): FileInfo[] {
    return this.#listing("files_list", path);
  }

  #listing(name: string, path: string): FileInfo[] {
    const { core } = this.#owner;
    const listing = core.wide(name, ...locate(this.#owner, path));
    if (listing === NULL) return [];
    return core.borrow("listing", listing, () =>
      core.list("listing", listing, (i) => ({
        name: core.text("listing_name", listing, i),
        type: core.choice(TYPES, "listing_type", listing, i),
        mode: core.call("listing_mode", listing, i),
        size: core.call("listing_size", listing, i),
        modified: new Date(millisecondsOf(core.wide("listing_modified_ns", listing, i))),
      })),
    );
  }
}

/** What a sandbox and a host command's call both offer. */
export class FileAccess extends FileReader {
  readonly #owner: Handle;

  /** @internal */
  constructor(owner: Handle) {
    super(owner);
    this.#owner = owner;
  }

  /** Makes any missing folders. */
  writeFile(path: string, contents: Data, attributes: FileAttributes = {}): void {
    const data = checkData("a file's contents", contents);
    this.#owner.core.call("files_write", ...locate(this.#owner, path), data, ...attributeArguments(attributes));
  }

  /** Makes any missing folders above it too. */
  makeDirectory(path: string, attributes: FileAttributes = {}): void {
    this.#owner.core.call("files_make_directory", ...locate(this.#owner, path), ...attributeArguments(attributes));
  }

  /** Replaces text that must occur exactly once, or with `all` at least once. Gives how often it did. */
  editFile(path: string, old: Data, replacement: Data, options: { all?: boolean } = {}): number {
    applyFields<typeof options>("the options", options, { all: (on, field) => checkFlag(field, on) });
    const texts = [checkData("the old text", old), checkData("the new text", replacement)];
    return this.#owner.core.call("files_edit", ...locate(this.#owner, path), ...texts, Number(options.all ?? false));
  }

  /** Removes a file or an empty folder. False if it was not there. */
  remove(path: string): boolean {
    return this.#owner.core.call("files_remove", ...locate(this.#owner, path)) === 1;
  }
}
