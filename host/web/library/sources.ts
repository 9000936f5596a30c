// Read-only files that the host supplies as scripts ask for them.
import {
  applyFields,
  checkChoice,
  checkData,
  checkFunction,
  checkList,
  checkText,
  checkWhole,
  isPromise,
} from "./checks.js";
import { NULL, type Core, type Pointer } from "./core.js";
import { messageOf, NoRoom } from "./errors.js";
import { attributeArguments, type FileAttributes } from "./files.js";
import { Handle } from "./handle.js";
import { loadedCore } from "./load.js";
import type { Data } from "./text.js";

export interface SourceEntry extends FileAttributes {
  name: string;
  /** `file` by default. */
  type?: "file" | "directory" | "symlink";
  /** Of a file, in bytes. */
  size?: number;
  /** Of a symbolic link. */
  target?: string;
}

/** A path is relative, as `src/a.c` is, and the top folder's is empty. An exception ends the run that asked. */
export interface FileProvider {
  list(path: string): readonly SourceEntry[] | PromiseLike<readonly SourceEntry[]>;
  read(path: string): Data | PromiseLike<Data>;
}

function addEntry(core: Core, fetch: Pointer, entry: unknown): void {
  const read = () => undefined;
  applyFields<SourceEntry>("an entry", entry, {
    name: read,
    type: read,
    size: read,
    target: read,
    mode: read,
    modified: read,
  });
  const { name, type = "file", size, target, mode, modified } = entry as SourceEntry;
  const attributes = attributeArguments({ mode, modified });
  core.call(
    "fetch_add_entry",
    fetch,
    checkText("an entry's name", name),
    checkChoice("an entry's type", type, ["file", "directory", "symlink"]),
    attributes[0],
    type === "file" ? checkWhole("a file's size", size) : 0n,
    attributes[1],
    type === "symlink" ? checkText("a link's target", target) : NULL,
  );
}

/** Any number of sandboxes can show one source. Each path is asked for once, and is billed to no sandbox's memory. */
export class FileSource {
  readonly #handle: Handle;
  readonly #provider: FileProvider;
  readonly #unanswered = new Set<Promise<unknown>>();

  constructor(provider: FileProvider) {
    const core = loadedCore();
    for (const name of ["list", "read"] as const) {
      checkFunction(`a provider's ${name}`, (Object(provider) as Record<string, unknown>)[name]);
    }
    this.#provider = provider;
    const { list, read, release } = core.callbacks;
    this.#handle = new Handle(core, "source", core.wide("source_new", list, read, core.register(this), release));
  }

  /** @internal */
  get unanswered(): Promise<unknown>[] {
    return [...this.#unanswered];
  }

  /** @internal */
  pointerIn(core: Core): Pointer {
    return this.#handle.pointerIn(core);
  }

  /** @internal It must not throw. */
  fetch(kind: keyof FileProvider, fetch: Pointer): void {
    const { core } = this.#handle;
    let ended = false; // which frees it, even if the answer is refused
    const finish = (answer: unknown) => {
      if (kind === "list") for (const entry of checkList("a listing", answer)) addEntry(core, fetch, entry);
      const contents = checkData("a file's contents", kind === "read" ? answer : "");
      ended = true;
      core.call("fetch_finish", fetch, contents);
    };
    const fail = (error: unknown) => {
      if (core.crashed || (ended && !(error instanceof NoRoom))) return;
      core.call("fetch_fail", fetch, messageOf(error).replaceAll("\0", ""));
    };
    try {
      const answer = this.#provider[kind](core.text("fetch_path", fetch));
      if (!isPromise(answer)) return finish(answer);
      const answered = Promise.resolve(answer).then(finish);
      this.#unanswered.add(answered);
      void answered.catch(fail).finally(() => this.#unanswered.delete(answered));
    } catch (error) {
      fail(error);
    }
  }
}
