// Checks options, and puts them in the form that the C API takes.
import {
  applyFields,
  checkData,
  checkDate,
  checkDuration,
  checkEntries,
  checkFlag,
  checkFunction,
  checkLimit,
  checkList,
  checkText,
  checkWhole,
  kindOf,
  refuse,
  type Fields,
} from "./checks.js";
import { NULL, type Argument, type Core, type Pointer } from "./core.js";
import type { Limits, RestoreOptions, SandboxOptions, StartOptions } from "./options.js";

type Setter = (name: string, ...values: Argument[]) => void;

// The numbers here are those of the enumerations in fuelsh.h.
function limitsField(set: Setter): (limits: unknown) => void {
  const limit = (id: number, check = checkLimit) => {
    return (value: unknown, name: string) => set("set_limit", id, check(`limits.${name}`, value));
  };
  return (limits) =>
    applyFields<Limits>("limits", limits, {
      fuel: limit(0),
      memory: limit(1),
      output: limit(2),
      timeoutMs: limit(3, checkDuration),
      depth: limit(4),
      tasks: limit(5),
      files: limit(6),
      script: limit(7),
      nesting: limit(8),
    });
}

export function compileFields(set: Setter): Fields<{ limits?: Limits }> {
  return { limits: limitsField(set) };
}

export function restoreFields(set: Setter): Fields<RestoreOptions> {
  return { limits: limitsField(set), realClock: (on, name) => set("set_real_clock", checkFlag(name, on)) };
}

export function sandboxFields(set: Setter): Fields<SandboxOptions> {
  const text = (value: unknown, name: string) => set(`set_${name}`, checkText(name, value));
  return {
    ...restoreFields(set),
    files: (files, name) => {
      for (const [path, data] of checkEntries(name, files)) {
        set("add_file", checkText("a path", path), checkData(`the file ${path}`, data));
      }
    },
    env: (env, name) => {
      for (const [key, value] of checkEntries(name, env)) {
        set("add_env", checkText("a variable's name", key), checkText(`env.${key}`, value));
      }
    },
    cwd: text,
    user: text,
    hostname: text,
    epoch: (date, name) => set("set_epoch_ns", checkDate(name, date)),
    seed: (seed, name) => set("set_seed", checkWhole(name, seed)),
    followSymlinks: (on, name) => set("set_follow_symlinks", checkFlag(name, on)),
  };
}

/** `writer` is the C function that stands for `onOutput`. */
export function startFields(set: Setter, writer: Pointer): Fields<StartOptions> {
  const flag = (id: number) => (on: unknown, name: string) => set("set_flag", id, checkFlag(name, on));
  return {
    args: (args, name) => {
      for (const arg of checkList(name, args)) set("add_arg", checkText("an argument", arg));
    },
    name: (value, name) => set("set_name", checkText(name, value)),
    stdin: (data, name) => set("set_input", checkData(name, data)),
    limits: limitsField(set),
    shellOptions: (options, name) => {
      for (const [key, on] of checkEntries(name, options)) {
        set("set_shell_option", checkText("an option's name", key), checkFlag(`${name}.${key}`, on));
      }
    },
    interactive: flag(2),
    stdinStaysOpen: flag(4),
    mergeOutput: flag(5),
    profile: flag(6),
    onOutput: (callback, name) => {
      checkFunction(name, callback);
      set("set_writer", writer, NULL, NULL);
    },
    signal: (signal, name) => kindOf(signal) === "AbortSignal" || refuse(name, "an AbortSignal", signal),
  };
}

/** Lends `use` the C form of the options. */
export function withOptions<Options, T>(
  core: Core,
  kind: "options" | "run_options",
  options: Options,
  fields: (set: Setter) => Fields<Options>,
  use: (pointer: Pointer) => T,
): T {
  return core.borrow(kind, core.wide(`${kind}_new`), (pointer) => {
    const set: Setter = (name, ...values) => core.call(`${kind}_${name}`, pointer, ...values);
    applyFields("the options", options, fields(set));
    return use(pointer);
  });
}
