// The script's bytecode, with that of one line marked and in view.
import { disassemble } from "../library/index.js";
import { byId, reveal, textElement } from "./dom.js";

// The listing names a line beside the first of each run of its instructions.
const NAMES_A_LINE = /^ *\d+ {2}(?:[^"\n]|"(?:\\.|[^"\\\n])*")*? (\d+) \| /;

function listingOf(script: string): string {
  try {
    return disassemble(script);
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

export class BytecodePane {
  readonly #element = byId("bytecode", HTMLPreElement);
  #line = 0;

  show(script: string): void {
    const runs: { line: string; text: string }[] = [];
    let line = "";
    for (const row of listingOf(script).split(/(?<=\n)/)) {
      line = NAMES_A_LINE.exec(row)?.[1] ?? (row.startsWith(" ") ? line : "");
      const owner = /^ *\d/.test(row) ? line : "";
      const last = runs.at(-1);
      if (last?.line === owner) last.text += row;
      else runs.push({ line: owner, text: row });
    }
    const spans = new DocumentFragment();
    for (const run of runs) spans.appendChild(textElement("span", "", run.text)).dataset.line = run.line;
    this.#element.replaceChildren(spans);
    this.showLine(this.#line);
  }

  showLine(line: number): void {
    this.#line = line;
    for (const each of this.#element.querySelectorAll(".chosen")) each.className = "";
    const chosen = [...this.#element.querySelectorAll<HTMLElement>(`[data-line="${line}"]`)];
    for (const each of chosen) each.className = "chosen";
    // Each top-level command starts with a `Line`, which says less than what follows it.
    const first =
      chosen.find((each) => !/^ *\d+ {2}Line .*\n( *\d+ {2}Define .*\n)?$/.test(each.textContent)) ?? chosen[0];
    if (first) reveal(first, this.#element);
  }
}
