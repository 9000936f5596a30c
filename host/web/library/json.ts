import type { Core, Pointer } from "./core.js";
import { decodeForReading } from "./text.js";

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Takes a `fuelsh_bytes` of JSON, and gives its fields JavaScript's kind of name. */
export function takeJson(core: Core, bytes: Pointer): unknown {
  return JSON.parse(decodeForReading(core.takeBytes(bytes)), (_, value: unknown) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [camelCase(name), field]));
  });
}
