// The host's hooks around a script's commands and requests.
import { checkText, refuse } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import type { Result } from "./result.js";
import type { Run } from "./run.js";

const KINDS = ["function", "builtin", "utility", "script", "hostCommand"] as const;

/** As fuelsh.h numbers them. */
export const CORE_HOOKS = ["beforeCommand", "afterCommand", "beforeRequest", "afterRequest"] as const;

export interface CommandEvent {
  kind: (typeof KINDS)[number];
  /** What the command resolved to: a copy of `rm` under any name is `rm`, and a script is its path. */
  name: string;
  args: string[];
  line: number;
  /** That the run has used so far. */
  fuel: number;
}

export type Header = [name: string, value: string];

/** One that the allowlist has passed. Each redirect is another. */
export interface HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: readonly Readonly<Header>[];
  readonly body: Uint8Array;
}

export interface OutgoingRequest extends HttpRequest {
  /** Replaces the headers of that name, or without a value removes them. The script does not see the change. */
  setHeader(name: string, value?: string): void;
}

export interface HttpResponse {
  /** 0 if the request failed before there was one. */
  status: number;
  headers: Header[];
  body: Uint8Array;
  /** Why the request failed, if it did. */
  error: string | null;
}

/** A reason to deny, or nothing to allow. The whole run waits for a promise of either. */
export type Verdict = string | void | PromiseLike<string | void>;

/**
 * An exception in a hook cancels the run, and comes out of `execute`, `executeSync` or `step`. A promise from a hook that
 * gives no verdict is awaited only by a run with `awaitCallbacks`.
 */
export interface Hooks {
  /** A denied command has status 126. */
  beforeCommand?: (event: CommandEvent, run: Run) => Verdict;
  afterCommand?: (event: CommandEvent & { status: number }, run: Run) => unknown;
  /** A denied request fails as a refused connection does. */
  beforeRequest?: (request: OutgoingRequest, run: Run) => Verdict;
  afterRequest?: (request: HttpRequest, response: HttpResponse, run: Run) => unknown;
  atExit?: (result: Result) => unknown;
}

interface HookCall {
  name: (typeof CORE_HOOKS)[number];
  returned: unknown;
  /** Each change that the hook has made by now, and all the headers after them. */
  changedHeaders?: () => { set: [string, string | undefined][]; all: Header[] };
}

function readCommand(core: Core, event: Pointer): CommandEvent {
  return {
    kind: core.choice(KINDS, "event_kind", event),
    name: core.text("event_name", event),
    args: core.strings("event_args", event),
    line: core.call("event_line", event),
    fuel: core.call("event_fuel", event),
  };
}

function readRequest(core: Core, event: Pointer) {
  const request = core.wide("event_request", event);
  return {
    method: core.text("request_method", request),
    url: core.text("request_url", request),
    headers: core.pairs("request_headers", request),
    body: core.sized("request_body", request),
  };
}

function readResponse(core: Core, event: Pointer): HttpResponse {
  const response = core.wide("event_response", event);
  return {
    status: core.call("response_status", response),
    headers: core.pairs("response_headers", response),
    body: core.sized("response_body", response),
    error: core.call("response_failure", response) === 0 ? null : core.text("response_error", response),
  };
}

function callBeforeRequest(core: Core, hooks: Hooks, event: Pointer, run: Run): HookCall {
  const set: [string, string | undefined][] = [];
  const request = {
    ...readRequest(core, event),
    setHeader(name: string, value?: string) {
      const lowered = checkText("a header's name", name).toLowerCase();
      const added: Header[] = value === undefined ? [] : [[name, checkText("a header's value", value)]];
      request.headers = [...request.headers.filter(([other]) => other.toLowerCase() !== lowered), ...added];
      set.push([name, value]);
    },
  };
  const returned = hooks.beforeRequest?.(request, run);
  return { name: "beforeRequest", returned, changedHeaders: () => ({ set, all: request.headers }) };
}

/** @internal */
export function callHook(core: Core, hooks: Hooks, which: number, event: Pointer, run: Run): HookCall {
  const name = CORE_HOOKS[which] ?? "beforeCommand";
  switch (name) {
    case "beforeCommand":
      return { name, returned: hooks[name]?.(readCommand(core, event), run) };
    case "afterCommand":
      return {
        name,
        returned: hooks[name]?.({ ...readCommand(core, event), status: core.call("event_status", event) }, run),
      };
    case "beforeRequest":
      return callBeforeRequest(core, hooks, event, run);
    case "afterRequest":
      return { name, returned: hooks[name]?.(readRequest(core, event), readResponse(core, event), run) };
  }
}

/** @internal `false` was probably meant to deny, so it must not pass for permission. */
export function checkDenial(hook: string, verdict: unknown): string | undefined {
  if (verdict === undefined || verdict === null) return undefined;
  if (typeof verdict !== "string") refuse(`what ${hook} returns`, "a reason to deny, or nothing", verdict);
  return checkText("a reason to deny", verdict);
}
