// Looking at a script without running it.
import { compileFields, withOptions } from "./c_options.js";
import { checkData } from "./checks.js";
import type { Pointer } from "./core.js";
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

/** Of the limits, only `script` and `nesting` matter here. */
export function analyze(script: Data, options: { limits?: Limits } = {}): Analysis {
  const core = loadedCore();
  const look = (given: Pointer) => core.wide("analyze", checkData("a script", script), given);
  return takeJson(core, withOptions(core, "options", options, compileFields, look)) as Analysis;
}

/** The script's bytecode, as `fuelsh disasm` prints it. */
export function disassemble(script: Data): string {
  const core = loadedCore();
  return decodeForReading(core.takeBytes(core.wide("disassemble", checkData("a script", script))));
}
