// fuelsh: bash as a metered virtual machine.
/// <reference lib="esnext.disposable" preserve="true" />

export { analyze, disassemble, type Analysis, type Note, type Word } from "./analysis.js";
export type { Call, Command, CommandOptions, CommandResult, Reply } from "./commands.js";
export { FuelshError } from "./errors.js";
export type { FileAccess, FileAttributes, FileInfo, FileReader } from "./files.js";
export type { CommandEvent, Header, Hooks, HttpRequest, HttpResponse, OutgoingRequest, Verdict } from "./hooks.js";
export { Image } from "./image.js";
export { fuelVersion, init, version, type WasmSource } from "./load.js";
export type {
  Limits,
  NetworkOptions,
  OutputStream,
  RestoreOptions,
  ResumeOptions,
  RunOptions,
  SandboxOptions,
  StartOptions,
} from "./options.js";
export { compile, type Program } from "./program.js";
export type { Profile, ProfiledCallee, Result, StackFrame, Trap, Unsupported } from "./result.js";
export type { Halt, Run, State, Stride } from "./run.js";
export { Sandbox, type Changes } from "./sandbox.js";
export { Session } from "./session.js";
export { FileSource, type FileProvider, type SourceEntry } from "./sources.js";
export type { Data } from "./text.js";
export type { VariableValue } from "./variables.js";
