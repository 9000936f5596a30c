// What a run comes to.
import { NULL, type Core, type Pointer } from "./core.js";
import { takeJson } from "./json.js";
import { decodeForReading } from "./text.js";

/** A function, or a sourced file, that is running. */
export interface StackFrame {
  function: string;
  /** Of the call. */
  line: number;
  /** The path of the file that holds that line, or "" for the run's own script. */
  file: string;
}

export interface Trap {
  kind: "fuel" | "memory" | "output" | "timeout" | "depth" | "tasks" | "files" | "deadlock" | "cancelled";
  line: number;
  /** As in a frame. */
  file: string;
  message: string;
  /** Innermost first. */
  stack: StackFrame[];
}

/** Something real that the script asked for and fuelsh lacks. */
export interface Unsupported {
  line: number;
  command: string;
  what: string;
}

export interface ProfiledCallee {
  name: string;
  /** Its own. */
  fuel: number;
  /** With what it called. */
  totalFuel: number;
  calls: number;
}

/** Where a run's fuel went. That of `lines`, `functions`, `builtins` and `stacks` each sums to the run's. */
export interface Profile {
  /** Line 0 has what belongs to none, such as compiling. */
  lines: { line: number; fuel: number; hits: number }[];
  neverRan: number[];
  functions: ProfiledCallee[];
  builtins: ProfiledCallee[];
  /** Frames are outermost first. */
  stacks: { fuel: number; frames: string[] }[];
  /** The script with its fuel beside it, as `fuelsh profile` prints it. */
  annotatedSource: string;
  /** As `fuelsh profile --flamegraph` writes it. */
  flameGraph: string;
  /** Which lines ran, as `genhtml` reads it. */
  lcov: string;
}

export interface Result {
  /** 125 after a trap. */
  status: number;
  /** As UTF-8, with U+FFFD for what is not. */
  stdout: string;
  stderr: string;
  stdoutBytes: Uint8Array;
  stderrBytes: Uint8Array;
  fuel: number;
  peakMemory: number;
  trap: Trap | null;
  /** It survives `2>/dev/null`, and so tells a gap of fuelsh's from a mistake of the script's. */
  unsupported: Unsupported[];
  /** Background jobs that were ended with the script. */
  orphans: number;
  /** Those that go on after a session's turn. */
  jobs: number;
  /** Bytes that `truncateOutput` cut. */
  dropped: number;
  /** Of a session's turn: what to show a model. It has the output, and notes on the status and what was unsupported. */
  text: string | null;
  /** It ended by `exit` or a fatal error, rather than at its end. */
  exited: boolean;
  /** With the option `profile`. */
  profile: Profile | null;
}

/** @internal */
export function readStack(core: Core, stack: Pointer): StackFrame[] {
  return core.list("stack", stack, (i) => ({
    function: core.text("stack_function", stack, i),
    line: core.call("stack_line", stack, i),
    file: core.text("stack_file", stack, i),
  }));
}

function readTrap(core: Core, outcome: Pointer): Trap | null {
  if (core.wide("outcome_trap_kind", outcome) === NULL) return null;
  return {
    kind: core.text("outcome_trap_kind", outcome) as Trap["kind"],
    line: core.call("outcome_trap_line", outcome),
    file: core.text("outcome_trap_file", outcome),
    message: core.text("outcome_trap_message", outcome),
    stack: readStack(core, core.wide("outcome_trap_stack", outcome)),
  };
}

function readProfile(core: Core, outcome: Pointer): Profile {
  const formats = { text: 0, json: 1, flameGraph: 2, lcov: 3 };
  const report = (format: number) => core.wide("outcome_profile", outcome, format);
  const { lines, neverRan, functions, builtins, stacks } = takeJson(core, report(formats.json)) as Profile;
  const annotatedSource = decodeForReading(core.takeBytes(report(formats.text)));
  const flameGraph = decodeForReading(core.takeBytes(report(formats.flameGraph)));
  const lcov = decodeForReading(core.takeBytes(report(formats.lcov)));
  return { lines, neverRan, functions, builtins, stacks, annotatedSource, flameGraph, lcov };
}

/** @internal */
export function readResult(core: Core, outcome: Pointer, profiled = false, isTurn = false): Result {
  const stdoutBytes = core.sized("outcome_stdout", outcome);
  const stderrBytes = core.sized("outcome_stderr", outcome);
  return {
    status: core.call("outcome_status", outcome),
    stdout: decodeForReading(stdoutBytes),
    stderr: decodeForReading(stderrBytes),
    stdoutBytes,
    stderrBytes,
    fuel: core.call("outcome_fuel", outcome),
    peakMemory: core.call("outcome_peak_memory", outcome),
    trap: readTrap(core, outcome),
    unsupported: core.list("outcome_unsupported", outcome, (i) => ({
      line: core.call("outcome_unsupported_line", outcome, i),
      command: core.text("outcome_unsupported_command", outcome, i),
      what: core.text("outcome_unsupported_what", outcome, i),
    })),
    orphans: core.call("outcome_orphans", outcome),
    jobs: core.call("outcome_jobs", outcome),
    dropped: core.call("outcome_dropped", outcome),
    text: isTurn ? decodeForReading(core.takeBytes(core.wide("outcome_text", outcome))) : null,
    exited: core.call("outcome_exited", outcome) === 1,
    profile: profiled ? readProfile(core, outcome) : null,
  };
}
