// Checks of what callers pass, who may have no type checker. Each returns the value in the form that the C API takes.
import { encode } from "./text.js";

const NO_LIMIT = 2n ** 64n - 1n;
const NS_PER_MS = 1_000_000;

/** What `typeof` would say if it told objects apart, in a way that holds across frames. */
export function kindOf(value: unknown): string {
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return typeof value === "object" || typeof value === "function" ? tag : typeof value;
}

export function refuse(what: string, expected: string, value: unknown): never {
  const given = typeof value === "number" || typeof value === "bigint" || value === null ? value : kindOf(value);
  throw new TypeError(`${what} must be ${expected}, not ${given}`);
}

export function checkText(what: string, value: unknown): string {
  if (typeof value !== "string") refuse(what, "a string", value);
  if (value.includes("\0")) throw new TypeError(`${what} cannot hold a NUL character`);
  return value;
}

export function checkData(what: string, value: unknown): Uint8Array {
  if (typeof value === "string") return encode(value);
  return kindOf(value) === "Uint8Array" ? (value as Uint8Array) : refuse(what, "a string or a Uint8Array", value);
}

export function checkFlag(what: string, value: unknown): number {
  return typeof value === "boolean" ? Number(value) : refuse(what, "true or false", value);
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== "function") refuse(what, "a function", value);
}

/** Gives the value's place among the choices. */
export function checkChoice(what: string, value: unknown, choices: readonly string[]): number {
  const index = choices.indexOf(value as string);
  if (index < 0) throw new TypeError(`${what} must be one of ${choices.join(", ")}, not ${String(value)}`);
  return index;
}

export function isPromise<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";
}

export function checkWhole(what: string, value: unknown, most: bigint = NO_LIMIT): bigint {
  const whole = typeof value === "bigint" || Number.isInteger(value) ? BigInt(value as number | bigint) : -1n;
  if (whole < 0n) refuse(what, "a whole number, 0 or more", value);
  return whole <= most ? whole : refuse(what, `at most ${most}`, value);
}

export function checkLimit(what: string, value: unknown): bigint {
  return value === Infinity ? NO_LIMIT : checkWhole(what, value);
}

/** Milliseconds, as nanoseconds. */
export function checkDuration(what: string, value: unknown): bigint {
  if (typeof value !== "number" || !(value >= 0)) refuse(what, "a number, 0 or more", value);
  return value * NS_PER_MS >= NO_LIMIT ? NO_LIMIT : BigInt(Math.round(value * NS_PER_MS));
}

/** A date, as nanoseconds since 1970. */
export function checkDate(what: string, value: unknown): bigint {
  const ms = kindOf(value) === "Date" ? (value as Date).getTime() : refuse(what, "a Date", value);
  const ns = Number.isNaN(ms) ? undefined : BigInt(ms) * BigInt(NS_PER_MS);
  if (ns === undefined || BigInt.asIntN(64, ns) !== ns) throw new TypeError(`${what} must lie between 1678 and 2261`);
  return ns;
}

export function millisecondsOf(ns: bigint): number {
  return Number(ns / 1000n) / 1000;
}

export function checkList(what: string, value: unknown): unknown[] {
  return Array.isArray(value) ? value : refuse(what, "an array", value);
}

/** The entries of a plain object, but for those that are undefined. */
export function checkEntries(what: string, value: unknown): [string, unknown][] {
  if (kindOf(value) !== "Object") refuse(what, "a plain object", value);
  return Object.entries(value as object).filter(([, item]) => item !== undefined);
}

/** What to do with each field that an object of options may have. */
export type Fields<Options> = Record<keyof Options, (value: unknown, name: string) => unknown>;

/** An unknown field is an error, since a misspelt limit would otherwise be no limit. */
export function applyFields<Options>(what: string, options: unknown, fields: Fields<Options>): void {
  for (const [name, value] of checkEntries(what, options)) {
    if (!Object.hasOwn(fields, name)) {
      throw new TypeError(`unknown field "${name}" in ${what}; there are ${Object.keys(fields).join(", ")}`);
    }
    fields[name as keyof Options](value, name);
  }
}
