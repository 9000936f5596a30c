// A link carries the script after its `#`, which no server is sent.
import { decodeWork, encodeWork, type Work } from "./work.js";

const LONGEST_LINK = 1_000_000; // Firefox opens none longer than 1 MiB

export function linkedWork(): Work | undefined {
  return decodeWork(location.hash.slice(1));
}

/** Puts the link in the address bar, and on the clipboard if the browser allows. Says what it did. */
export async function share(work: Work): Promise<string> {
  const hash = `#${encodeWork(work)}`;
  if (hash.length > LONGEST_LINK) return "This script is too long for a link.";
  history.replaceState(null, "", hash);
  try {
    await navigator.clipboard.writeText(location.href);
    return "The link is copied.";
  } catch {
    return "The link is in the address bar.";
  }
}
