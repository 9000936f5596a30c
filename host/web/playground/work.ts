// A script with its settings, in the one form that links and the browser's storage both hold.

export interface Work {
  script: string;
  fuel: number;
  linux: boolean;
}

const DEFAULT_FUEL = 1_000_000;

/** `v=1&fuel=1000000&linux=1&script=echo+hi`. Later versions may add fields, and must keep the meaning of these. */
export function encodeWork({ script, fuel, linux }: Work): string {
  return String(new URLSearchParams({ v: "1", fuel: String(fuel), ...(linux && { linux: "1" }), script }));
}

export function decodeWork(text: string): Work | undefined {
  const fields = new URLSearchParams(text);
  const script = fields.get("script");
  const fuel = Math.floor(Number(fields.get("fuel")));
  if (script === null) return undefined;
  return {
    script,
    fuel: fuel > 0 && (fuel < 2 ** 53 || fuel === Infinity) ? fuel : DEFAULT_FUEL,
    linux: fields.get("linux") === "1",
  };
}
