// The files that a run left in its home and in /tmp.
import type { FileInfo, Sandbox } from "../library/index.js";
import { byId, formatSize, textElement } from "./dom.js";

const ROOTS = { "/home/user": "~", "/tmp": "/tmp" };
const MOST_ENTRIES = 500;
const MOST_BYTES = 20_000;

interface Entry {
  path: string;
  label: string;
  info: FileInfo;
}

function* walk(sandbox: Sandbox, folder: string, folderLabel: string): Generator<Entry> {
  for (const info of sandbox.listDirectory(folder)) {
    const entry = { path: `${folder}/${info.name}`, label: `${folderLabel}/${info.name}`, info };
    yield entry;
    if (info.type === "directory") yield* walk(sandbox, entry.path, entry.label);
  }
}

function preview(bytes: Uint8Array): HTMLElement[] {
  const start = bytes.subarray(0, MOST_BYTES);
  if (start.includes(0)) return [textElement("span", "note", `Binary, ${formatSize(bytes.length)}`)];
  const rest = bytes.length > MOST_BYTES ? `\n${formatSize(bytes.length - MOST_BYTES)} more is not shown` : "";
  return [textElement("span", "", new TextDecoder().decode(start)), textElement("span", "note", rest)];
}

export class FilesPane {
  readonly #list = byId("files", HTMLUListElement);
  readonly #contents = byId("file-contents", HTMLPreElement);

  clear(): void {
    this.#list.replaceChildren();
    this.#contents.replaceChildren();
  }

  /** The sandbox is read again when a file is chosen, so it must last until `clear`. */
  show(sandbox: Sandbox): void {
    this.clear();
    try {
      this.#listEntries(sandbox);
    } catch (error) {
      this.#list.append(textElement("li", "note", String(error))); // such as a path too long to name
    }
    this.#list.querySelector<HTMLButtonElement>("button:enabled")?.click();
  }

  #listEntries(sandbox: Sandbox): void {
    for (const [root, label] of Object.entries(ROOTS)) {
      if (sandbox.stat(root)?.type !== "directory") continue;
      for (const entry of walk(sandbox, root, label)) {
        if (this.#list.childElementCount === MOST_ENTRIES) {
          this.#list.append(textElement("li", "note", `Only the first ${MOST_ENTRIES} are shown`));
          return;
        }
        this.#list.appendChild(textElement("li", "")).append(this.#button(sandbox, entry));
      }
    }
  }

  #button(sandbox: Sandbox, { path, label, info }: Entry): HTMLButtonElement {
    const button = textElement("button", "");
    button.title = path;
    button.disabled = info.type !== "file";
    button.append(
      textElement("span", "name", label),
      textElement("span", "size", info.type === "file" ? formatSize(info.size) : info.type),
    );
    button.addEventListener("click", () => {
      for (const each of this.#list.querySelectorAll("button")) each.ariaPressed = String(each === button);
      this.#contents.replaceChildren(...preview(sandbox.readFileBytes(path) ?? new Uint8Array()));
    });
    return button;
  }
}
