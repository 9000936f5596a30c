// The host's hooks around a script's commands.
import { checkText, refuse } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import type { Result } from "./result.js";

const KINDS = ["function", "builtin", "utility", "script", "hostCommand"] as const;

/** As fuelsh.h numbers them. */
export const COMMAND_HOOKS = ["beforeCommand", "afterCommand"] as const;

export interface CommandEvent {
  kind: (typeof KINDS)[number];
  /** What the command resolved to: a copy of `rm` under any name is `rm`, and a script is its path. */
  name: string;
  args: string[];
  line: number;
  /** That the run has used so far. */
  fuel: number;
}

/** Hooks are synchronous. An exception in one cancels the run, and comes out of `execute`, `executeSync` or `step`. */
export interface Hooks {
  /** Returns a reason to deny the command, which then has status 126, or nothing to allow it. */
  beforeCommand?: (event: CommandEvent) => string | void;
  afterCommand?: (event: CommandEvent & { status: number }) => void;
  atExit?: (result: Result) => void;
}

/** @internal */
export function callHook(core: Core, hooks: Hooks, which: number, pointer: Pointer): void {
  const event = {
    kind: core.choice(KINDS, "event_kind", pointer),
    name: core.text("event_name", pointer),
    args: core.strings("event_args", pointer),
    line: core.call("event_line", pointer),
    fuel: core.call("event_fuel", pointer),
  };
  if (COMMAND_HOOKS[which] === "afterCommand") {
    hooks.afterCommand?.({ ...event, status: core.call("event_status", pointer) });
    return;
  }
  // `false` or a promise was probably meant to deny, so it must not pass for permission.
  const denial: unknown = hooks.beforeCommand?.(event) ?? undefined;
  if (denial === undefined) return;
  if (typeof denial !== "string") refuse("what beforeCommand returns", "a reason to deny, or nothing", denial);
  core.call("event_deny", pointer, checkText("a reason to deny", denial));
}
