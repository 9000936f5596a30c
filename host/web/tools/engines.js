// The engines of the benchmark, each with its limits raised so that long scripts can finish.
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const LIBRARY = fileURLToPath(new URL("../dist/library", import.meta.url));
const PEERS = join(process.env.FUELSH_PEERS ?? ".", "node_modules");
const BASHKIT = join(PEERS, "@everruns/bashkit-wasm");
const JUST_BASH = join(PEERS, "just-bash/dist/bundle");
const MANY = 2_000_000_000;

/**
 * @typedef {object} Engine
 * @property {string[]} download The files that a page must fetch.
 * @property {() => Promise<(script: string) => Promise<{ stdout: string, stderr: string }>>} load
 *   Gives a function that runs a script in a fresh sandbox, with the engine's own asynchronous call.
 */

/** @type {(folder: string) => string[]} */
const codeIn = (folder) =>
  readdirSync(folder)
    .filter((name) => /\.(m?js|wasm)$/.test(name))
    .map((name) => join(folder, name));

/** @type {Record<string, Engine>} */
export const ENGINES = {
  fuelsh: {
    download: codeIn(LIBRARY),
    async load() {
      const { init, Sandbox } = await import("../dist/library/index.js");
      await init();
      return (script) => {
        const sandbox = new Sandbox();
        return sandbox.execute(script).finally(() => sandbox.dispose());
      };
    },
  },
  "bashkit-wasm": {
    download: codeIn(BASHKIT),
    async load() {
      const { Bash, initBashkit } = await import(pathToFileURL(join(BASHKIT, "index.js")).href);
      await initBashkit(await readFile(join(BASHKIT, "bashkit_wasm_bg.wasm")));
      const limits = { profile: "interactive", maxCommands: MANY, maxLoopIterations: MANY, timeoutMs: MANY };
      return (script) => new Bash(limits).execute(script);
    },
  },
  "just-bash": {
    download: [join(JUST_BASH, "browser.js")],
    async load() {
      const { Bash } = await import(pathToFileURL(join(JUST_BASH, "index.js")).href);
      const counts = ["CommandCount", "LoopIterations", "AwkIterations", "SedIterations", "JqIterations", "WorkUnits"];
      const executionLimits = Object.fromEntries([...counts, "ArrayElements"].map((count) => [`max${count}`, MANY]));
      return (script) => new Bash({ executionLimits }).exec(script, { rawScript: true });
    },
  },
};
