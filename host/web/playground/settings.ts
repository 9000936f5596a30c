// The fuel limit and the --linux switch, which apply to the next run.
import { byId, formatCount } from "./dom.js";
import type { Work } from "./work.js";

type Chosen = Omit<Work, "script">;

export function formatLimit(fuel: number): string {
  return fuel === Infinity ? "unlimited" : formatCount(fuel);
}

export class Settings {
  readonly #limit = byId("limit", HTMLSelectElement);
  readonly #linux = byId("linux", HTMLInputElement);

  constructor(onChange: () => void) {
    for (const control of [this.#limit, this.#linux]) control.addEventListener("change", onChange);
  }

  get chosen(): Chosen {
    return { fuel: Number(this.#limit.value), linux: this.#linux.checked };
  }

  set locked(locked: boolean) {
    this.#limit.disabled = this.#linux.disabled = locked;
  }

  /** Says what that changed, if anything. */
  choose({ fuel, linux }: Chosen): string {
    const before = this.chosen;
    const listed = [...this.#limit.options].some(({ value }) => Number(value) === fuel);
    if (!listed) this.#limit.add(new Option(formatLimit(fuel), String(fuel)));
    this.#limit.value = String(fuel);
    this.#linux.checked = linux;
    return [
      fuel === before.fuel ? "" : `The fuel limit is now ${formatLimit(fuel)}.`,
      linux === before.linux ? "" : `--linux is now ${linux ? "on" : "off"}.`,
    ]
      .join(" ")
      .trim();
  }
}
