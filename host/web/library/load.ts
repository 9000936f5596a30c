// Loading the WebAssembly module, of which there is one for all sandboxes.
import { Core } from "./core.js";
import { FuelshError, messageOf } from "./errors.js";
import createModule from "./fuelsh.mjs";

/** A `WebAssembly.Module`, for which Node's own declarations have no name. */
type CompiledModule = object;

/** The file `fuelsh/fuelsh.wasm`: its URL, its bytes, or the result of compiling it. */
export type WasmSource = string | URL | Uint8Array | ArrayBuffer | CompiledModule;

let core: Core | undefined;
let loading: Promise<void> | undefined;

interface NodeFiles {
  readFile(url: URL): Promise<Uint8Array>;
}

async function download(url: string | URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url}: HTTP status ${response.status}`);
  // Streaming compiles during the download, but insists on a content type that not every server sends.
  if (response.headers.get("content-type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

async function compileWasm(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source as BufferSource);
  if (!String(source).startsWith("file:")) return download(source);
  const files = "node:fs/promises"; // not a literal, so that bundlers leave it alone
  const node = (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)) as NodeFiles;
  return compileWasm(await node.readFile(new URL(source)));
}

async function load(source: WasmSource): Promise<void> {
  try {
    const compiled = await compileWasm(source);
    core = new Core(
      await new Promise((resolve, reject) => {
        createModule({
          instantiateWasm(imports, receive) {
            WebAssembly.instantiate(compiled, imports)
              .then((instance) => receive(instance, compiled))
              .catch(reject);
          },
        }).then(resolve, reject);
      }),
    );
  } catch (cause) {
    throw new FuelshError(`cannot load fuelsh's WebAssembly module: ${messageOf(cause)}`, { cause });
  } finally {
    loading = undefined;
  }
}

/** Loads the WebAssembly module, by default from beside this file. Await it before any other use; again is harmless. */
export async function init(wasm?: WasmSource): Promise<void> {
  if (!core || core.crashed) await (loading ??= load(wasm ?? new URL("./fuelsh.wasm", import.meta.url)));
}

/** @internal */
export function loadedCore(): Core {
  if (!core) throw new FuelshError("fuelsh is not loaded yet: await init() first");
  return core;
}

export function version(): string {
  return loadedCore().text("version");
}

/** Goes up when a release changes what work costs. */
export function fuelVersion(): number {
  return loadedCore().call("fuel_version");
}
