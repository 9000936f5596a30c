/** Misuse of the library, or an option that cannot be honoured. A script's own failures are in its result instead. */
export class FuelshError extends Error {
  override readonly name = "FuelshError";
}

/** @internal The module was never called, since an argument would not fit in its memory. */
export class NoRoom extends FuelshError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
