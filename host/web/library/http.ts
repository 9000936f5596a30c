// HTTP through the host's `fetch`. The allowlist, redirects, cookies and metering stay with the core.
import { checkList, checkText, millisecondsOf, refuse } from "./checks.js";
import type { Core, Pointer } from "./core.js";
import { messageOf } from "./errors.js";
import type { Header } from "./hooks.js";
import type { NetworkOptions } from "./options.js";
import { decodeLatin1, encodeLatin1 } from "./text.js";

// The numbers here are those of fuelsh.h and host/net/trips.h.
const FAILURES = { connect: 1, tls: 3, tooLarge: 4, other: 5 } as const;
const REASON = 1;
const TRIP = { underWay: 0, ready: 1, late: 2 } as const;

// `fetch` writes these itself, and Node's refuses a request that has some of them.
const FETCHS_OWN_HEADERS = new Set(["connection", "content-length", "expect", "host", "keep-alive"]);
const UNPACKED_BY_FETCH = /^(gzip|x-gzip|deflate|br)$/i;
// Stands for an address that only `fetch` will know. It is kept for documentation, so the core takes it as public.
const UNKNOWN_ADDRESS = "192.0.2.1";

type Answer =
  | { failure: keyof typeof FAILURES; message: string }
  | { status: number; reason: string; headers: Header[]; chunks: Uint8Array[]; real: boolean };

interface Trip {
  abandon(): void;
  outcome?: unknown;
}

function requestInit(core: Core, request: Pointer): RequestInit {
  const given = core.pairs("request_headers", request, decodeLatin1);
  const headers = given.filter(([name]) => !FETCHS_OWN_HEADERS.has(name.toLowerCase()));
  if (!headers.some(([name]) => name.toLowerCase() === "accept-encoding"))
    headers.push(["Accept-Encoding", "identity"]);
  const body = core.sized("request_body", request) as Uint8Array<ArrayBuffer>;
  return {
    method: core.text("request_method", request),
    headers,
    body: body.length > 0 ? body : null,
    redirect: "manual", // each hop must pass the allowlist
    credentials: "omit",
    referrerPolicy: "no-referrer",
  };
}

function failureOf(error: unknown): Answer {
  // Node says only "fetch failed", and gives the reason as the cause.
  const { cause } = Object(error) as { cause?: { code?: unknown } };
  const message = messageOf(cause instanceof Error && cause.message ? cause : error);
  return { failure: /CERT|SSL|TLS|SIGNATURE/.test(String(cause?.code)) ? "tls" : "connect", message };
}

async function receive(response: Response, mostBytes: number, arrived: (bytes: number) => void): Promise<Answer> {
  if (typeof response?.status !== "number") refuse("what fetch gives", "a Response", response);
  if (response.type === "opaqueredirect") {
    return { failure: "other", message: "the server redirects, and a browser hides where to (L-WASM-008)" };
  }
  if (response.redirected) return { failure: "other", message: "the host's fetch followed a redirect by itself" };
  const chunks: Uint8Array[] = [];
  const reader = response.body?.getReader();
  for (let size = 0, next; reader && !(next = await reader.read()).done;) {
    size += next.value.length;
    if (size > mostBytes) return { failure: "tooLarge", message: "" };
    chunks.push(next.value);
    arrived(size);
  }
  const unpacked = UNPACKED_BY_FETCH.test(response.headers.get("content-encoding") ?? "");
  const headers: Header[] = [];
  response.headers.forEach((value, name) => {
    if (!unpacked || (name !== "content-encoding" && name !== "content-length")) headers.push([name, value]);
  });
  return { status: response.status, reason: response.statusText, headers, chunks, real: response.type !== "default" };
}

function deliver(core: Core, response: Pointer, answer: Answer): void {
  if ("failure" in answer) {
    core.call("response_fail", response, FAILURES[answer.failure], answer.message.replaceAll("\0", ""));
    return;
  }
  core.call("response_set_status", response, answer.status);
  core.call("response_set_detail", response, REASON, encodeLatin1(answer.reason));
  for (const header of answer.headers) core.call("response_add_header", response, ...header.map(encodeLatin1));
  for (const chunk of answer.chunks) core.call("response_add_body", response, chunk);
  if (answer.real) core.unchecked("trip_was_real");
}

/** @internal One sandbox's transport. The core calls it to start each trip, and again for the answer. */
export class Transport {
  readonly #core: Core;
  readonly #options: NetworkOptions;
  readonly #trips = new Map<bigint, Trip>();

  constructor(core: Core, options: NetworkOptions) {
    this.#core = core;
    this.#options = options;
  }

  resolve(host: string, addresses: Pointer): void {
    const add = (found: string[]) => found.forEach((each) => this.#core.call("addresses_add", addresses, each));
    const { resolve } = this.#options;
    if (!resolve) return add([/(^|\.)localhost\.?$/.test(host) ? "127.0.0.1" : UNKNOWN_ADDRESS]);
    const lookUp = async () => checkList("addresses", await resolve(host)).map((each) => checkText("an address", each));
    this.#carry(() => lookUp().catch(() => []), add);
  }

  send(request: Pointer, response: Pointer): void {
    const core = this.#core;
    const { fetch = globalThis.fetch } = this.#options;
    const exchange = async (signal: AbortSignal, arrived: (bytes: number) => void) => {
      const mostBytes = core.call("request_most_bytes", request);
      const url = core.text("request_url", request);
      return receive(await fetch(url, { ...requestInit(core, request), signal }), mostBytes, arrived);
    };
    this.#carry(
      (signal, arrived) => exchange(signal, arrived).catch(failureOf),
      (answer) => deliver(core, response, answer),
    );
  }

  /** A wait between requests, which only its time-out ends. */
  idle(): void {
    this.#carry(
      () => new Promise(() => undefined),
      () => undefined,
    );
  }

  abortAbandoned(): void {
    for (const [number, trip] of this.#trips) {
      if (this.#core.unchecked("trip_abandoned", number) === 1) trip.abandon();
    }
  }

  #carry<T>(work: (signal: AbortSignal, arrived: (bytes: number) => void) => Promise<T>, give: (outcome: T) => void) {
    const core = this.#core;
    const number = core.unchecked("trip_current") as bigint;
    const ready = this.#trips.get(number);
    if (ready) {
      ready.abandon();
      return give(ready.outcome as T);
    }
    const abandonment = new AbortController();
    const report = (state: number, bytes = 0) => {
      if (abandonment.signal.aborted || core.crashed) return;
      core.unchecked("trip_report", number, state, BigInt(bytes));
    };
    const giveUp = () => {
      report(TRIP.late);
      trip.abandon();
    };
    const timer = setTimeout(giveUp, millisecondsOf(core.unchecked("trip_defer") as bigint));
    const trip: Trip = {
      abandon: () => {
        clearTimeout(timer);
        this.#trips.delete(number);
        abandonment.abort();
      },
    };
    this.#trips.set(number, trip);
    void work(abandonment.signal, (bytes) => report(TRIP.underWay, bytes)).then((outcome) => {
      clearTimeout(timer);
      trip.outcome = outcome;
      report(TRIP.ready);
    });
  }
}
