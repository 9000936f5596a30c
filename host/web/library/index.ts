// fuelsh: bash as a metered virtual machine.
/// <reference lib="esnext.disposable" preserve="true" />

export { analyze, disassemble, type Analysis, type Note, type Word } from "./analysis.js";
export type { Call, Command, CommandOptions, CommandResult, Reply } from "./commands.js";
export { FuelshError } from "./errors.js";
export type { FileAccess, FileAttributes, FileInfo } from "./files.js";
export type { CommandEvent, Hooks } from "./hooks.js";
export { fuelVersion, init, version, type WasmSource } from "./load.js";
export type { Limits, OutputStream, RestoreOptions, RunOptions, SandboxOptions, StartOptions } from "./options.js";
export { compile, type Program } from "./program.js";
export type { Profile, ProfiledCallee, Result, StackFrame, Trap, Unsupported } from "./result.js";
export type { Run, State } from "./run.js";
export { Sandbox } from "./sandbox.js";
export type { Data } from "./text.js";
export type { VariableValue } from "./variables.js";
