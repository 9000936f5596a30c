// The options of sandboxes and runs.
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

/** What a snapshot does not hold. */
export interface RestoreOptions {
  limits?: Limits;
  /** Use the wall clock, so that `sleep` takes real time and runs no longer repeat exactly. */
  realClock?: boolean;
}

export interface SandboxOptions extends RestoreOptions {
  /** Paths and contents. A path that ends in `/` is a folder. */
  files?: Record<string, Data>;
  /** Exported variables, over the defaults. The host's environment is never inherited. */
  env?: Record<string, string>;
  /** Made if it is missing. */
  cwd?: string;
  user?: string;
  hostname?: string;
  /** Where the virtual clock starts. The first moment of 2026 by default. */
  epoch?: Date;
  /** For `$RANDOM`, temporary names and pids. */
  seed?: number | bigint;
  followSymlinks?: boolean;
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
  onOutput?: (stream: OutputStream, bytes: Uint8Array) => void;
  /** Ends the run with the trap `cancelled`. */
  signal?: AbortSignal;
}

export interface StartOptions extends RunOptions {
  /** More input may come from `Run.feed`, until `Run.closeInput`. */
  stdinStaysOpen?: boolean;
}
