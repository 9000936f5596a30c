// Looking at a script without running it.
import { compileFields, withOptions } from "./c_options.js";
import { checkData } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { takeJson } from "./json.js";
import { loadedCore } from "./load.js";
import type { Limits } from "./options.js";
import { decodeForReading, type Data } from "./text.js";

/** Null for a word that is not wholly literal. */
export type Word = string | null;

export interface Note {
  line: number;
  message: string;
}

export interface Analysis {
  commands: { line: number; name: Word; args: Word[]; function: string | null }[];
  redirections: { line: number; mode: "read" | "write" | "append" | "read_write"; path: Word }[];
  functions: { line: number; name: string }[];
  /** The script can run something that `commands` does not show. */
  opaque: boolean;
  opaqueReasons: Note[];
  syntaxError: Note | null;
}

function report(core: Core, name: string, script: Data, options: { limits?: Limits }): Pointer {
  const look = (given: Pointer) => core.wide(name, checkData("a script", script), given);
  return withOptions(core, "options", options, compileFields, look);
}

/** Of the limits, only `script` and `nesting` matter here. */
export function analyze(script: Data, options: { limits?: Limits } = {}): Analysis {
  const core = loadedCore();
  return takeJson(core, report(core, "analyze", script, options)) as Analysis;
}

/** The script's bytecode, as `fuelsh disasm` prints it. */
export function disassemble(script: Data, options: { limits?: Limits } = {}): string {
  const core = loadedCore();
  return decodeForReading(core.takeBytes(report(core, "disassemble", script, options)));
}
