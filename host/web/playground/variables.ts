// The variables that the script has set or changed.
import type { VariableValue } from "../library/index.js";
import { byId, formatCount, textElement } from "./dom.js";
import type { Execution } from "./execution.js";

const KEPT_BY_THE_SHELL = /^(_|BASH_(?!REMATCH).*|FUNCNAME|PIPESTATUS)$/;
const MOST_VARIABLES = 300;
const MOST_CHARACTERS = 300;

function quoted(text: string): string {
  const start = text.slice(0, MOST_CHARACTERS);
  return /^[\w./:@%+,-]+$/.test(start) ? start : JSON.stringify(start);
}

function spell(value: VariableValue): string {
  if (typeof value === "string") return quoted(value);
  if (Array.isArray(value)) return `(${value.slice(0, MOST_CHARACTERS).map(quoted).join(" ")})`;
  const items = (value instanceof Map ? [...value] : Object.entries(value)).slice(0, MOST_CHARACTERS);
  return `(${items.map(([key, item]) => `[${quoted(String(key))}]=${quoted(item)}`).join(" ")})`;
}

export class VariablesPane {
  readonly #element = byId("variables", HTMLPreElement);

  clear(): void {
    this.#element.replaceChildren();
  }

  show(execution: Execution): void {
    const own = Object.entries(execution.variables()).filter(([name, value]) => {
      const before = execution.origin.getVariable(name);
      return !KEPT_BY_THE_SHELL.test(name) && (before === undefined || spell(before) !== spell(value));
    });
    this.clear();
    for (const [name, value] of own.slice(0, MOST_VARIABLES)) {
      const text = spell(value);
      const shown = text.length < MOST_CHARACTERS ? text : `${text.slice(0, MOST_CHARACTERS)}…`;
      this.#element.append(textElement("span", "variable", name), `=${shown}\n`);
    }
    if (own.length > MOST_VARIABLES) {
      this.#element.append(textElement("span", "note", `and ${formatCount(own.length - MOST_VARIABLES)} more`));
    }
  }
}
