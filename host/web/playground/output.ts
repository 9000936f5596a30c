// What the script prints, in the order that it was written.
import type { OutputStream } from "../library/index.js";
import { byId, formatCount, textElement } from "./dom.js";

// A browser takes seconds to lay out megabytes of text, or a hundred thousand changes of colour.
const MOST_CHARACTERS = 50_000;
const MOST_PIECES = 2_000;

interface Piece {
  kind: OutputStream | "note";
  text: string;
}

export class OutputPane {
  readonly #element = byId("output", HTMLPreElement);
  #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  #pieces: Piece[] = [];
  #dropped = 0;
  #stale = false;

  clear(): void {
    this.#pieces = [];
    this.#dropped = 0;
    this.#element.replaceChildren();
  }

  write(stream: OutputStream, bytes: Uint8Array): void {
    this.#add(stream, this.#decoders[stream].decode(bytes, { stream: true }));
  }

  /** Shows any character that was left unfinished. */
  end(): void {
    for (const stream of ["stdout", "stderr"] as const) this.#add(stream, this.#decoders[stream].decode());
  }

  writeLine(kind: Piece["kind"], text: string): void {
    const midLine = this.#pieces.at(-1)?.text.endsWith("\n") === false;
    this.#add(kind, `${midLine ? "\n" : ""}${text}\n`);
  }

  draw(): void {
    if (!this.#stale) return;
    this.#stale = false;
    this.#keepOnlyTheEnd();
    const spans = this.#pieces.map(({ kind, text }) => textElement("span", kind, text));
    if (this.#dropped > 0) {
      spans.unshift(textElement("span", "note", `${formatCount(this.#dropped)} earlier characters are not shown\n`));
    }
    this.#element.replaceChildren(...spans);
    this.#element.scrollTop = this.#element.scrollHeight;
  }

  #add(kind: Piece["kind"], text: string): void {
    if (text === "") return;
    const last = this.#pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.#pieces.push({ kind, text });
    this.#stale = true;
  }

  #keepOnlyTheEnd(): void {
    let room = MOST_CHARACTERS;
    const kept: Piece[] = [];
    for (const { kind, text } of this.#pieces.reverse()) {
      const shown = kept.length < MOST_PIECES ? Math.min(room, text.length) : 0;
      if (shown > 0) kept.push({ kind, text: text.slice(-shown) });
      room -= shown;
      this.#dropped += text.length - shown;
    }
    this.#pieces = kept.reverse();
  }
}
