// Serves the built playground to this machine alone. Any static server will do as well.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const SITE = new URL("../dist/", import.meta.url);
const TYPES = new Map([
  [".css", "text/css"],
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript"],
  [".mjs", "text/javascript"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

/** @type {import("node:http").RequestListener} */
async function answer(request, response) {
  try {
    const { pathname } = new URL(request.url ?? "/", "http://localhost"); // which resolves any `..`
    const file = new URL(pathname === "/" ? "index.html" : `.${pathname}`, SITE);
    const body = await readFile(file);
    response.writeHead(200, { "content-type": TYPES.get(extname(file.pathname)) ?? "text/plain" }).end(body);
  } catch {
    response.writeHead(404, { "content-type": "text/plain" }).end("Not found\n");
  }
}

/**
 * @param {number} port 0 for any that is free
 * @returns {Promise<{ server: import("node:http").Server, url: string }>}
 */
export async function serve(port) {
  const server = createServer(answer).listen(port, "127.0.0.1");
  await once(server, "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${address.port}/` };
}
