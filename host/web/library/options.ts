// The options of sandboxes and runs.
import type { Image } from "./image.js";
import type { FileSource } from "./sources.js";
import type { Data } from "./text.js";

/** Each applies to one run, and may be `Infinity`. Passing one ends the run with a trap. */
export interface Limits {
  /** Work. 2,000,000,000 by default. */
  fuel?: number;
  /** Bytes of all that the sandbox holds. 256 MiB by default. */
  memory?: number;
  /** Bytes of stdout plus stderr. 16 MiB by default. */
  output?: number;
  /** Wall time, as a backstop. None by default. */
  timeoutMs?: number;
  /** Nesting of calls, substitutions, `eval` and `source`. 10,000 by default. */
  depth?: number;
  /** Live pipeline stages and background jobs. 1,024 by default. */
  tasks?: number;
  /** Entries that the script adds to the file system. 100,000 by default. */
  files?: number;
  /** Bytes of a script; more is a syntax error. 16 MiB by default. */
  script?: number;
  /** Depth of a script's syntax; more is a syntax error. 500 by default. */
  nesting?: number;
}

/** For `curl`, `wget` and `http`, which reach nothing that `allowNet` does not list. */
export interface NetworkOptions {
  /** Each is a scheme, a host, and perhaps a port and the start of a path, such as `https://api.example.com/v1`. */
  allowNet?: readonly string[];
  /** Carries each request that the list allows, and must heed `init.redirect`. The global `fetch` by default. */
  fetch?: (url: string, init: RequestInit) => Response | PromiseLike<Response>;
  /** Gives a name's addresses, so that one that leads to a private address is refused (L-WASM-008). */
  resolve?: (host: string) => readonly string[] | PromiseLike<readonly string[]>;
}

/** What a snapshot does not hold. */
export interface RestoreOptions extends NetworkOptions {
  limits?: Limits;
  /** Use the wall clock, so that `sleep` takes real time and runs no longer repeat exactly. */
  realClock?: boolean;
  /** Past the output limit, keep the start and the end, and let the script go on. */
  truncateOutput?: boolean;
  /** Where to show each source. It is read-only, unless `overlay` lets scripts change this sandbox's view of it. */
  sources?: Record<string, FileSource | { source: FileSource; overlay?: boolean }>;
}

export interface SandboxOptions extends RestoreOptions {
  /** Paths and contents. A path that ends in `/` is a folder. */
  files?: Record<string, Data>;
  /** Exported variables, over the defaults. The host's environment is never inherited. */
  env?: Record<string, string>;
  /** Made if it is missing. */
  cwd?: string;
  /** Who runs the scripts, such as `root`. */
  user?: string;
  hostname?: string;
  /** Where the virtual clock starts. The first moment of 2026 by default. */
  epoch?: Date;
  /** For `$RANDOM`, temporary names and pids. */
  seed?: number | bigint;
  followSymlinks?: boolean;
  /** Behave as a Debian 12 container does: links, modes, users, signals, job control and `/proc`. */
  linux?: boolean;
  /** Which shell `sh` is: by default bash, or dash with `linux`. */
  sh?: "bash" | "dash";
  /** The whole root file system, under `files`. */
  image?: Image;
}

export type OutputStream = "stdout" | "stderr";

export interface RunOptions {
  /** `$1` and on. */
  args?: readonly string[];
  /** `$0` */
  name?: string;
  stdin?: Data;
  /** Over the sandbox's. */
  limits?: Limits;
  /** Names that `set -o` or `shopt` knows. */
  shellOptions?: Record<string, boolean>;
  /** Keep going after errors, as at a prompt. */
  interactive?: boolean;
  /** Send stderr into stdout, in the order of writing. */
  mergeOutput?: boolean;
  /** Fill in the result's `profile`. */
  profile?: boolean;
  /** Receives the output as it is written, in place of the result. A character may be split between two calls. */
  onOutput?: (stream: OutputStream, bytes: Uint8Array) => unknown;
  /** Wait for a promise from `onOutput`, `afterCommand`, `afterRequest` or `atExit`. */
  awaitCallbacks?: boolean;
  /** In place of the sandbox's. */
  truncateOutput?: boolean;
  /** Count towards `timeoutMs` only the time spent in steps, so that the run can be parked. */
  timeoutWhileStepping?: boolean;
  /** Ends the run with the trap `cancelled`. */
  signal?: AbortSignal;
}

export interface StartOptions extends RunOptions {
  /** More input may come from `Run.feed`, until `Run.closeInput`. */
  stdinStaysOpen?: boolean;
  /** An empty tank is the state `outOfFuel`, and not a trap. */
  refuel?: boolean;
  /** Keep what `Run.checkpoint` needs. */
  record?: boolean;
  /** Allow breakpoints and stepping by line. */
  debug?: boolean;
}

/** The script, its arguments and its input are the checkpoint's. */
export interface ResumeOptions extends Pick<
  StartOptions,
  | "limits"
  | "profile"
  | "onOutput"
  | "awaitCallbacks"
  | "timeoutWhileStepping"
  | "signal"
  | "refuel"
  | "record"
  | "debug"
> {
  /** Give the run at its start, and let its steps do the replay. */
  replayInSteps?: boolean;
}
