// What the script prints, in the order that it was written.
import type { OutputStream } from "../library/index.js";
import { Pen } from "./colours.js";
import { byId, formatCount, textElement } from "./dom.js";

// A browser takes seconds to lay out megabytes of text, or a hundred thousand changes of colour.
const MOST_CHARACTERS = 50_000;
const MOST_PIECES = 2_000;

interface Piece {
  kind: OutputStream | "note" | "trap";
  style: string;
  text: string;
}

function newStreams() {
  const stream = () => ({ decoder: new TextDecoder(), pen: new Pen() });
  return { stdout: stream(), stderr: stream() };
}

export class OutputPane {
  readonly #element = byId("output", HTMLPreElement);
  readonly #cut = byId("cut", HTMLParagraphElement);
  #streams = newStreams();
  #pieces: Piece[] = [];
  #dropped = 0;
  #stale = false;

  /** `placeholder` shows for as long as there is no output. */
  clear(placeholder: string): void {
    this.#streams = newStreams();
    this.#pieces = [];
    this.#dropped = 0;
    this.#element.replaceChildren();
    this.#element.dataset.empty = placeholder;
    this.#cut.textContent = "";
  }

  write(stream: OutputStream, bytes: Uint8Array, last = false): void {
    const { decoder, pen } = this.#streams[stream];
    for (const piece of pen.read(decoder.decode(bytes, { stream: !last }), last)) this.#add({ kind: stream, ...piece });
  }

  /** Shows any character that was left unfinished. */
  end(): void {
    for (const stream of ["stdout", "stderr"] as const) this.write(stream, new Uint8Array(), true);
    this.#element.dataset.empty = "The script gave no output.";
  }

  writeLine(kind: Piece["kind"], text: string): void {
    const last = this.#pieces.at(-1);
    if (last && !last.text.endsWith("\n")) last.text += "\n";
    this.#add({ kind, style: "", text: `${text}\n` });
  }

  draw(): void {
    if (!this.#stale) return;
    this.#stale = false;
    this.#keepOnlyTheEnd();
    const blocks: HTMLElement[] = [];
    for (const { kind, style, text } of this.#pieces) {
      if (blocks.at(-1)?.className !== kind) blocks.push(textElement("span", kind));
      blocks.at(-1)?.append(textElement("span", style, text));
    }
    if (this.#dropped > 0) this.#cut.textContent = `${formatCount(this.#dropped)} earlier characters are not shown`;
    this.#element.replaceChildren(...blocks);
    this.#element.scrollTop = this.#element.scrollHeight;
  }

  #add(piece: Piece): void {
    if (piece.text === "") return;
    const last = this.#pieces.at(-1);
    if (last?.kind === piece.kind && last.style === piece.style) last.text += piece.text;
    else this.#pieces.push(piece);
    this.#stale = true;
  }

  #keepOnlyTheEnd(): void {
    let room = MOST_CHARACTERS;
    const kept: Piece[] = [];
    for (const piece of this.#pieces.reverse()) {
      const shown = kept.length < MOST_PIECES ? Math.min(room, piece.text.length) : 0;
      if (shown > 0) kept.push({ ...piece, text: piece.text.slice(-shown) });
      room -= shown;
      this.#dropped += piece.text.length - shown;
    }
    this.#pieces = kept.reverse();
  }
}
