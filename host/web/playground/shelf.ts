// The scripts that the page can open: the user's own, which the browser keeps, the examples, and one from a link.
import { byId } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { linkedWork } from "./link.js";
import { decodeWork, encodeWork, type Work } from "./work.js";

// Each of the user's scripts has a key of its own, so that two tabs do not write over each other's.
const DRAFT = "fuelsh.script.";
const LAST_OPENED = "fuelsh.opened";
const LINK = "link";
const LONGEST_TITLE = 32;

function titleOf({ script }: Work): string {
  const line = /^(?!#!).*\S.*$/m.exec(script)?.[0].trim() ?? "(blank)";
  return line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE)}…` : line;
}

/** Storage throws when it is full or turned off. */
function ifStorageWorks<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function storedDraft(key: string): Work | undefined {
  return decodeWork(ifStorageWorks(() => localStorage.getItem(key)) ?? "");
}

function draftKeys(): string[] {
  const keys = ifStorageWorks(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter((key) => key.startsWith(DRAFT))
    .sort()
    .reverse();
}

export class Shelf {
  readonly #menu = byId("examples", HTMLSelectElement);
  readonly #onOpen: (work: Work) => void;
  #key = "";
  #lastSeen: Work | undefined;

  constructor(onOpen: (work: Work) => void) {
    this.#onOpen = onOpen;
    this.#menu.addEventListener("change", () => this.#open(this.#menu.value));
    addEventListener("hashchange", () => this.#menu.disabled || this.#open(LINK));
  }

  set locked(locked: boolean) {
    this.#menu.disabled = locked;
  }

  /** Opens the link's script, or else what this tab or this browser last had open. */
  openFirst(): void {
    const earlier = ifStorageWorks(() => [sessionStorage, localStorage].map((each) => each.getItem(LAST_OPENED)));
    [LINK, ...(earlier ?? []), "0"].some((key) => key !== null && this.#open(key));
  }

  /** Keeps the work as one of the user's scripts. False if the browser would not. */
  save(work: Work): boolean {
    const own = this.#key.startsWith(DRAFT);
    if (!own && work.script === this.#lastSeen?.script) return true;
    const changedElsewhere = own && storedDraft(this.#key)?.script !== this.#lastSeen?.script;
    const key = own && !changedElsewhere ? this.#key : `${DRAFT}${Date.now()}`;
    const saved = ifStorageWorks(() => {
      if (work.script === "") localStorage.removeItem(key);
      else localStorage.setItem(key, encodeWork(work));
      return true;
    });
    if (saved) this.#select(key, work);
    return saved ?? false;
  }

  #find(key: string): Work | undefined {
    if (key === LINK) return linkedWork();
    if (key.startsWith(DRAFT)) return storedDraft(key);
    const example = EXAMPLES[Number(key)];
    return example && { linux: false, ...example };
  }

  #open(key: string): boolean {
    const work = this.#find(key);
    if (!work) return false;
    this.#select(key, work);
    this.#onOpen(work);
    return true;
  }

  #select(key: string, work: Work): void {
    this.#key = key;
    this.#lastSeen = work;
    // Or a reload would bring the link's script back in place of this one.
    if (key !== LINK && location.hash) history.replaceState(null, "", location.pathname + location.search);
    ifStorageWorks(() => [sessionStorage, localStorage].forEach((each) => each.setItem(LAST_OPENED, key)));
    this.#listAll(work);
  }

  #listAll(opened: Work): void {
    const group = (label: string, options: HTMLOptionElement[]) => {
      const element = Object.assign(document.createElement("optgroup"), { label });
      element.append(...options);
      return options.length > 0 ? [element] : [];
    };
    const keys = new Set([...(this.#key.startsWith(DRAFT) ? [this.#key] : []), ...draftKeys()]);
    this.#menu.replaceChildren(
      ...(this.#key === LINK ? [new Option("From the link", LINK)] : []),
      ...group(
        "Examples",
        EXAMPLES.map(({ title }, index) => new Option(title, String(index))),
      ),
      ...group(
        "Your scripts",
        [...keys].map((key) => new Option(titleOf(storedDraft(key) ?? opened), key)),
      ),
    );
    this.#menu.value = this.#key;
  }
}
