// A terminal's escape codes. Those for the 16 colours, bold, faint, italic and underline become classes of the style
// sheet, and the rest are dropped.

/* eslint-disable no-control-regex -- they are what this file reads */
const ESCAPE = /\x1b(?:\[([0-?]*)[ -/]*([@-~])|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B])/g;
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}|[()])?$/;
/* eslint-enable no-control-regex */

const EFFECTS: Record<number, [string, string]> = {
  1: ["weight", "bold"],
  2: ["weight", "faint"],
  3: ["slant", "italic"],
  4: ["line", "underline"],
  22: ["weight", ""],
  23: ["slant", ""],
  24: ["line", ""],
  39: ["fg", ""],
  49: ["bg", ""],
};

/** One stream's state, which lasts from write to write. */
export class Pen {
  readonly #classes = new Map<string, string>();
  #unfinished = "";

  /** The text without its codes, in pieces of one style each. */
  *read(more: string, last: boolean): Generator<{ style: string; text: string }> {
    const all = this.#unfinished + more;
    this.#unfinished = last ? "" : (UNFINISHED.exec(all)?.[0] ?? "");
    const text = all.slice(0, all.length - this.#unfinished.length);
    let end = 0;
    for (const code of text.matchAll(ESCAPE)) {
      yield { style: this.#style, text: text.slice(end, code.index) };
      if (code[2] === "m") this.#apply((code[1] ?? "").split(";").map(Number));
      end = code.index + code[0].length;
    }
    yield { style: this.#style, text: text.slice(end) };
  }

  get #style(): string {
    return [...this.#classes.values()].filter(Boolean).join(" ");
  }

  #apply(codes: number[]): void {
    for (let code; (code = codes.shift()) !== undefined;) {
      const layer = [3, 9].includes(Math.floor(code / 10)) ? "fg" : "bg";
      const effect = EFFECTS[code];
      if (code === 0) {
        this.#classes.clear();
      } else if (effect) {
        this.#classes.set(...effect);
      } else if (code === 38 || code === 48) {
        // `38;5;N` is one of 256 colours, which start with the 16, and `38;2;R;G;B` is any.
        const [form, index = 0] = codes.splice(0, codes[0] === 5 ? 2 : 4);
        this.#classes.set(layer, form === 5 && index < 16 ? `${layer}${index % 8}` : "");
      } else if (/^(3|4|9|10)[0-7]$/.test(String(code))) {
        this.#classes.set(layer, `${layer}${code % 10}`);
      }
    }
  }
}
