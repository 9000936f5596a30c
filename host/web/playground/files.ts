// The files that a run made or changed.
import type { FileInfo, Sandbox } from "../library/index.js";
import { byId, formatSize, textElement } from "./dom.js";

const HOME = /^\/home\/user(?=\/)/;
const MOST_ENTRIES = 500;
const MOST_BYTES = 20_000;

function preview(bytes: Uint8Array): HTMLElement[] {
  const start = bytes.subarray(0, MOST_BYTES);
  if (start.includes(0)) return [textElement("span", "note", `Binary, ${formatSize(bytes.length)}`)];
  const rest = bytes.length > MOST_BYTES ? `\n${formatSize(bytes.length - MOST_BYTES)} more is not shown` : "";
  return [textElement("span", "", new TextDecoder().decode(start)), textElement("span", "note", rest)];
}

export class FilesPane {
  readonly #list = byId("files", HTMLUListElement);
  readonly #contents = byId("file-contents", HTMLPreElement);

  clear(placeholder: string): void {
    this.#list.dataset.empty = placeholder;
    this.#list.replaceChildren();
    this.#contents.replaceChildren();
  }

  /** The sandbox is read again when a file is chosen, so it must last until `clear`. */
  show(sandbox: Sandbox, origin: Sandbox): void {
    this.clear("None.");
    try {
      this.#listEntries(sandbox, origin);
    } catch (error) {
      this.#list.append(textElement("li", "note", String(error))); // such as a path too long to name
    }
    this.#list.querySelector<HTMLButtonElement>("button:enabled")?.click();
  }

  #listEntries(sandbox: Sandbox, origin: Sandbox): void {
    const { created, changed } = sandbox.changes(origin);
    const paths = [...created, ...changed].sort();
    for (const path of paths.slice(0, MOST_ENTRIES)) {
      this.#list.appendChild(textElement("li", "")).append(this.#button(sandbox, path, sandbox.stat(path)));
    }
    if (paths.length > MOST_ENTRIES) {
      this.#list.append(textElement("li", "note", `Only the first ${MOST_ENTRIES} are shown`));
    }
  }

  #button(sandbox: Sandbox, path: string, info: FileInfo | undefined): HTMLButtonElement {
    const button = textElement("button", "");
    button.title = path;
    button.disabled = info?.type !== "file";
    button.append(
      textElement("span", "name", path.replace(HOME, "~")),
      textElement("span", "size", info?.type === "file" ? formatSize(info.size) : info?.type),
    );
    button.addEventListener("click", () => {
      for (const each of this.#list.querySelectorAll("button")) each.ariaPressed = String(each === button);
      this.#contents.replaceChildren(...preview(sandbox.readFileBytes(path) ?? new Uint8Array()));
    });
    return button;
  }
}
