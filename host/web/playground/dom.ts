// All that a script produces reaches the page through `textElement` or `textContent`, so it is never read as markup.

export function byId<T extends HTMLElement>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page lacks #${id}`);
  return element;
}

export function textElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** Scrolls the pane, and not the page around it, until the element is in view. `covered` is the height of a heading. */
export function reveal(element: Element, pane: Element, covered = 0): void {
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.top >= outer.top + covered && inner.bottom <= outer.top + pane.clientHeight) return;
  pane.scrollTop += inner.top - outer.top - Math.max((pane.clientHeight - inner.height) / 2, 0);
}
