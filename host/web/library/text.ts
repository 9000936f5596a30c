// Between JavaScript's strings and the shell's bytes.

/** Text, which travels as UTF-8, or bytes. */
export type Data = string | Uint8Array;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

// In names, arguments and variables, a byte that is not UTF-8 stands as a lone surrogate, as it does in Python, so
// that a name from `listDirectory` always opens.
const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function encode(text: string): Uint8Array {
  if (!ESCAPED_BYTE.test(text)) return encoder.encode(text);
  const parts = text.split(ESCAPED_BYTE);
  return Uint8Array.from(
    parts.flatMap((part, i) => (i % 2 === 1 ? part.charCodeAt(0) - ESCAPE_BASE : [...encoder.encode(part)])),
  );
}

/** What is not UTF-8 becomes U+FFFD. */
export function decodeForReading(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** `encode` gives the same bytes back. */
export function decodeExactly(bytes: Uint8Array): string {
  const readable = decoder.decode(bytes);
  if (!readable.includes("\ufffd")) return readable;
  let text = "";
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at] ?? 0;
    const sequence = bytes.subarray(at, at + Math.max(Math.clz32(~lead << 24), 1));
    const character = decoder.decode(sequence);
    const valid = !character.includes("\ufffd") || sequence.join() === "239,191,189"; // U+FFFD itself
    text += valid ? character : String.fromCharCode(ESCAPE_BASE + lead);
    at += valid ? sequence.length : 1;
  }
  return text;
}

/** `fetch` has a character for each byte of a header. */
export function decodeLatin1(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

/** The text that `encode` turns into those bytes. */
export function encodeLatin1(header: string): string {
  return header.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPE_BASE + byte.charCodeAt(0)));
}
