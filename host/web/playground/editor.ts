// The script's text, with its line numbers, the fuel of each line and the line that is next to run.
import type { Profile } from "../library/index.js";
import { byId, formatCount, textElement } from "./dom.js";

// Only for colour, so a rough reading will do. Each group's name is a class of the style sheet.
const TOKENS = new RegExp(
  [
    String.raw`\\.`,
    String.raw`(?<comment>(?<![^\s;])#.*)`,
    String.raw`(?<string>'[^']*'|"(?:\\.|[^"\\])*")`,
    String.raw`(?<variable>\$(?:\w+|\{[^}\n]*\}|[#?@*!$]))`,
    String.raw`(?<keyword>(?<![^\s;(])(?:if|then|elif|else|fi|for|in|while|until|do|done|case|esac)(?![^\s;)]))`,
  ].join("|"),
  "g",
);

function paint(text: string): DocumentFragment {
  const painted = new DocumentFragment();
  let end = 0;
  for (const token of text.matchAll(TOKENS)) {
    const kind = Object.entries(token.groups ?? {}).find(([, matched]) => matched)?.[0] ?? "";
    painted.append(text.slice(end, token.index), textElement("span", kind, token[0]));
    end = token.index + token[0].length;
  }
  painted.append(`${text.slice(end)}\n`);
  return painted;
}

export class Editor {
  readonly #source = byId("source", HTMLTextAreaElement);
  readonly #painted = byId("painted", HTMLPreElement);
  readonly #gutter = byId("gutter", HTMLDivElement);
  readonly #code = byId("code", HTMLDivElement);
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#source.addEventListener("input", () => {
      this.#changed();
    });
  }

  get text(): string {
    return this.#source.value;
  }

  set text(text: string) {
    this.#source.value = text;
    this.#changed();
  }

  set locked(locked: boolean) {
    this.#source.readOnly = locked;
  }

  /** Draws the gutter afresh, with each line's fuel if there is a profile. */
  showFuel(profile: Profile | null): void {
    const costs = new Map(profile?.lines.filter(({ line }) => line > 0).map((cost) => [cost.line, cost]));
    const dearest = [...costs.values()].reduce((most, { fuel }) => Math.max(most, fuel), 1);
    const rows = new DocumentFragment();
    for (const index of this.text.split("\n").keys()) {
      const cost = costs.get(index + 1);
      const bar = textElement("span", "cost", cost ? formatCount(cost.fuel) : "");
      if (cost) {
        bar.title = `${formatCount(cost.fuel)} fuel in ${formatCount(cost.hits)} visits`;
        bar.style.setProperty("--share", `${(100 * cost.fuel) / dearest}%`);
      }
      rows.appendChild(textElement("div", "")).append(bar, textElement("span", "number", String(index + 1)));
    }
    this.#gutter.replaceChildren(rows);
  }

  /** Line 0 is none. */
  showPausedAt(line: number): void {
    this.#gutter.querySelector(".current")?.classList.remove("current");
    const row = this.#gutter.children[line - 1];
    row?.classList.add("current");
    row?.scrollIntoView({ block: "nearest" });
    this.#code.classList.toggle("paused", row !== undefined);
    this.#code.style.setProperty("--paused-line", String(line));
  }

  showFailureAt(line: number): void {
    this.#gutter.children[line - 1]?.classList.add("failed");
  }

  #changed(): void {
    this.#painted.replaceChildren(paint(this.text));
    this.#source.scrollTo(0, 0); // typing past the edge scrolled it before the painted copy had grown
    this.showFuel(null);
    this.#onChange();
  }
}
