// The script's text, with its line numbers, the fuel of each line, the breakpoints and the line that is next to run.
import type { Profile } from "../library/index.js";
import { byId, formatCount, reveal, textElement } from "./dom.js";

const CARET_MARGIN = 30;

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

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Where the marked lines are after an edit. Those inside the part that changed stay if they still exist. */
function followEdit(lines: Set<number>, before: string[], after: string[]): Set<number> {
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) ++head;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) ++tail;
  const moved = (line: number) => {
    if (line > before.length - tail) return [line + after.length - before.length];
    return line <= after.length - tail ? [line] : [];
  };
  return new Set([...lines].flatMap(moved));
}

export interface EditorEvents {
  onEdit: () => void;
  onCaret: (line: number) => void;
}

export class Editor {
  readonly #pane = byId("editor", HTMLDivElement);
  readonly #source = byId("source", HTMLTextAreaElement);
  readonly #painted = byId("painted", HTMLPreElement);
  readonly #gutter = byId("gutter", HTMLDivElement);
  readonly #code = byId("code", HTMLDivElement);
  #lines: string[] = [];
  #breakpoints = new Set<number>();

  constructor({ onEdit, onCaret }: EditorEvents) {
    this.#source.addEventListener("input", () => {
      this.#redraw();
      this.#revealCaret();
      onEdit();
    });
    this.#source.addEventListener("selectionchange", () => {
      if (document.activeElement !== this.#source) return;
      if (this.#source.selectionStart === this.#source.selectionEnd) this.#revealCaret();
      onCaret(this.#caretLine);
    });
    this.#source.addEventListener("keydown", ({ key }) => key === "F9" && this.#toggleBreakpoint(this.#caretLine));
    this.#gutter.addEventListener("click", ({ target }) => {
      const line = [...this.#gutter.children].findIndex((row) => row.contains(target as Node)) + 1;
      this.#toggleBreakpoint(line);
      onCaret(line);
    });
    this.#redraw();
  }

  get text(): string {
    return this.#source.value;
  }

  set text(text: string) {
    this.#source.value = text;
    this.#breakpoints.clear();
    this.#redraw();
    this.#pane.scrollTo(0, 0);
  }

  get breakpoints(): number[] {
    return [...this.#breakpoints];
  }

  set locked(locked: boolean) {
    this.#source.readOnly = locked;
  }

  /** Draws the gutter afresh, with each line's fuel if there is a profile. Gives the sum that it shows. */
  showFuel(profile: Profile | null): number {
    const costs = new Map(profile?.lines.filter(({ line }) => line > 0).map((cost) => [cost.line, cost]));
    const dearest = [...costs.values()].reduce((most, { fuel }) => Math.max(most, fuel), 1);
    let sum = 0;
    const rows = new DocumentFragment();
    for (let line = 1; line <= this.#lines.length; ++line) {
      const cost = costs.get(line);
      const bar = textElement("span", "cost", cost ? formatCount(cost.fuel) : "");
      if (cost) {
        sum += cost.fuel;
        bar.title = `${formatCount(cost.fuel)} fuel in ${formatCount(cost.hits)} visits`;
        bar.style.setProperty("--share", `${(100 * cost.fuel) / dearest}%`);
      }
      const row = rows.appendChild(textElement("div", this.#breakpoints.has(line) ? "breakpoint" : ""));
      row.append(bar, textElement("span", "number", String(line)));
    }
    this.#gutter.replaceChildren(rows);
    return sum;
  }

  /** Line 0 is none. */
  showPausedAt(line: number): void {
    this.#gutter.querySelector(".current")?.classList.remove("current");
    this.#code.classList.toggle("paused", this.#mark(line, "current"));
    this.#code.style.setProperty("--paused-line", String(line));
  }

  showFailureAt(line: number): void {
    this.#mark(line, "failed");
  }

  get #caretLine(): number {
    return lineAt(this.text, this.#source.selectionEnd);
  }

  #mark(line: number, className: string): boolean {
    const row = this.#gutter.children[line - 1];
    row?.classList.add(className);
    if (row) reveal(row, this.#pane, this.#gutter.offsetTop);
    return row !== undefined;
  }

  #toggleBreakpoint(line: number): void {
    if (this.#gutter.children[line - 1]?.classList.toggle("breakpoint")) this.#breakpoints.add(line);
    else this.#breakpoints.delete(line);
  }

  // A browser keeps the caret inside the pane, and does not know that the gutter covers some of that.
  #revealCaret(): void {
    const caret = new Range();
    const texts = document.createTreeWalker(this.#painted, NodeFilter.SHOW_TEXT);
    for (let left = this.#source.selectionEnd, text; (text = texts.nextNode() as Text | null); left -= text.length) {
      if (left >= text.length) continue;
      caret.setStart(text, left);
      caret.setEnd(text, left + 1);
      break;
    }
    const { left } = caret.getBoundingClientRect();
    const from = this.#gutter.getBoundingClientRect().right + CARET_MARGIN;
    const to = this.#pane.getBoundingClientRect().left + this.#pane.clientWidth - CARET_MARGIN;
    this.#pane.scrollLeft += Math.min(left - from, 0) + Math.max(left - to, 0);
  }

  #redraw(): void {
    const lines = this.text.split("\n");
    this.#breakpoints = followEdit(this.#breakpoints, this.#lines, lines);
    this.#lines = lines;
    this.#painted.replaceChildren(paint(this.text));
    this.#source.scrollTo(0, 0); // typing past the edge scrolled it before the painted copy had grown
    this.showFuel(null);
  }
}
