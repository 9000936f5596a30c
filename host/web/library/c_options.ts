// Checks options, and puts them in the form that the C API takes.
import {
  applyFields,
  checkChoice,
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
import { Image } from "./image.js";
import type { Limits, RestoreOptions, ResumeOptions, SandboxOptions, StartOptions } from "./options.js";
import { FileSource } from "./sources.js";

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

function addSource(set: Setter, core: Core, path: string, given: unknown): void {
  const shown = (given instanceof FileSource ? { source: given } : given) as { source: unknown; overlay?: boolean };
  applyFields<typeof shown>(`the source at ${path}`, shown, {
    source: () => undefined,
    overlay: (on, name) => checkFlag(name, on),
  });
  if (!(shown.source instanceof FileSource)) refuse("a source", "a FileSource", shown.source);
  set("add_source", shown.source.pointerIn(core), checkText("a path", path), Number(shown.overlay ?? false));
}

export function restoreFields(set: Setter, core: Core): Fields<RestoreOptions> {
  const { callbacks } = core;
  return {
    limits: limitsField(set),
    realClock: (on, name) => set("set_real_clock", checkFlag(name, on)),
    truncateOutput: (on, name) => set("set_truncate_output", checkFlag(name, on)),
    sources: (sources, name) =>
      checkEntries(name, sources).forEach(([path, given]) => addSource(set, core, path, given)),
    allowNet: (urls, name) => {
      for (const url of checkList(name, urls)) set("allow_net", checkText("an allowed URL", url));
      set("set_transport", callbacks.resolve, callbacks.send, NULL, NULL);
    },
    fetch: (fetch, name) => checkFunction(name, fetch),
    resolve: (resolve, name) => checkFunction(name, resolve),
  };
}

export function sandboxFields(set: Setter, core: Core): Fields<SandboxOptions> {
  const text = (value: unknown, name: string) => set(`set_${name}`, checkText(name, value));
  return {
    ...restoreFields(set, core),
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
    linux: (on, name) => set("set_linux", checkFlag(name, on)),
    sh: (shell, name) => set("set_sh", checkChoice(name, shell, ["bash", "dash"])),
    image: (image, name) =>
      set("set_image", image instanceof Image ? image.pointerIn(core) : refuse(name, "an Image", image)),
  };
}

function flagField(set: Setter, id: number): (on: unknown, name: string) => void {
  return (on, name) => set("set_flag", id, checkFlag(name, on));
}

/** Those that a run takes whether it is started or resumed. */
function runFields(set: Setter, { callbacks }: Core): Fields<Omit<ResumeOptions, "replayInSteps">> {
  return {
    limits: limitsField(set),
    profile: flagField(set, 6),
    refuel: flagField(set, 16),
    record: flagField(set, 17),
    debug: flagField(set, 18),
    timeoutWhileStepping: flagField(set, 19),
    onOutput: (callback, name) => {
      checkFunction(name, callback);
      set("set_writer", callbacks.write, NULL, NULL);
    },
    awaitCallbacks: (on, name) => checkFlag(name, on),
    signal: (signal, name) => kindOf(signal) === "AbortSignal" || refuse(name, "an AbortSignal", signal),
  };
}

export function resumeFields(set: Setter, core: Core): Fields<ResumeOptions> {
  return { ...runFields(set, core), replayInSteps: flagField(set, 20) };
}

export function startFields(set: Setter, core: Core): Fields<StartOptions> {
  return {
    args: (args, name) => {
      for (const arg of checkList(name, args)) set("add_arg", checkText("an argument", arg));
    },
    name: (value, name) => set("set_name", checkText(name, value)),
    stdin: (data, name) => set("set_input", checkData(name, data)),
    shellOptions: (options, name) => {
      for (const [key, on] of checkEntries(name, options)) {
        set("set_shell_option", checkText("an option's name", key), checkFlag(`${name}.${key}`, on));
      }
    },
    interactive: flagField(set, 2),
    stdinStaysOpen: flagField(set, 4),
    mergeOutput: flagField(set, 5),
    truncateOutput: (on, name) => set("set_truncate_output", checkFlag(name, on)),
    ...runFields(set, core),
  };
}

/** Lends `use` the C form of the options. */
export function withOptions<Options, T>(
  core: Core,
  kind: "options" | "run_options",
  options: Options,
  fields: (set: Setter, core: Core) => Fields<Options>,
  use: (pointer: Pointer) => T,
): T {
  return core.borrow(kind, core.wide(`${kind}_new`), (pointer) => {
    const set: Setter = (name, ...values) => core.call(`${kind}_${name}`, pointer, ...values);
    applyFields("the options", options, fields(set, core));
    return use(pointer);
  });
}
