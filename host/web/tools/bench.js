// bench.js FOLDER: the download size, and the speed on the folder's scripts, beside other sandboxes for the web.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Worker } from "node:worker_threads";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { ENGINES } from "./engines.js";

const MOST_RUNS = 5;
const ENOUGH_MS = 3_000;
const PATIENCE_MS = 20_000;
const BROTLI_QUALITY = 9;

/** @type {Map<string, Worker>} */
const workers = new Map();

/** @type {(cells: string[]) => void} */
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** @type {(cells: string[]) => void} */
function printHeading(cells) {
  printRow(cells);
  console.log(`|---|${"--:|".repeat(cells.length - 1)}`);
}

function printSizes() {
  /** @type {Record<string, (bytes: Buffer) => Buffer>} */
  const encodings = {
    raw: (bytes) => bytes,
    "gzip -9": (bytes) => gzipSync(bytes, { level: 9 }),
    [`brotli -${BROTLI_QUALITY}`]: (bytes) =>
      brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY } }),
  };
  printHeading(["Download, MB", ...Object.keys(encodings)]);
  for (const [name, { download }] of Object.entries(ENGINES)) {
    const files = download.map((path) => readFileSync(path));
    const sizes = Object.values(encodings).map((encode) => files.reduce((sum, file) => sum + encode(file).length, 0));
    printRow([name, ...sizes.map((size) => (size / 1e6).toFixed(2))]);
  }
}

/** @type {(engine: string) => Promise<Worker>} */
async function workerFor(engine) {
  let worker = workers.get(engine);
  if (!worker) {
    worker = new Worker(new URL("bench_worker.js", import.meta.url), { workerData: engine });
    workers.set(engine, worker);
    await once(worker, "message");
  }
  return worker;
}

/**
 * The median in milliseconds, or why there is none.
 * @type {(engine: string, script: string, expected: string) => Promise<number | string>}
 */
async function measure(engine, script, expected) {
  const worker = await workerFor(engine);
  /** @type {number[]} */
  const times = [];
  try {
    while (times.length < MOST_RUNS && times.reduce((sum, ms) => sum + ms, 0) < ENOUGH_MS) {
      worker.postMessage(script);
      const [{ ms, stdout, stderr }] = await once(worker, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
      if (stdout !== expected) return `wrong output${stderr ? ` (${stderr.split("\n")[0].slice(0, 100)})` : ""}`;
      times.push(ms);
    }
  } catch (error) {
    workers.delete(engine);
    await worker.terminate();
    return error instanceof Error && error.name === "AbortError" ? `over ${PATIENCE_MS / 1000} s` : `failed (${error})`;
  }
  // Of an even number, the lower, since the first run also pays for warming up.
  return times.sort((a, b) => a - b)[(times.length - 1) >> 1];
}

/** @type {(path: string) => string} */
function outputOfBash(path) {
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8" };
  const { stdout, error } = spawnSync("bash", [path], { env, encoding: "utf8", timeout: PATIENCE_MS });
  if (error) throw new Error(`bash could not run ${path}: ${error.message}`);
  return stdout;
}

/** @type {(paths: string[]) => Promise<void>} */
async function printSpeeds(paths) {
  const [ours, ...peers] = Object.keys(ENGINES);
  const ratios = peers.map(() => /** @type {number[]} */ ([]));
  console.log(`\nMedians of up to ${MOST_RUNS} runs under Node ${process.versions.node}, checked against bash.\n`);
  printHeading(["Workload", ours, ...peers]);
  for (const path of paths) {
    const [script, expected] = [readFileSync(path, "utf8"), outputOfBash(path)];
    const base = await measure(ours, script, expected);
    if (typeof base === "string") process.exitCode = 1;
    const cells = [basename(path, ".sh"), typeof base === "string" ? base : `${base.toFixed(1)} ms`];
    for (const [i, peer] of peers.entries()) {
      const time = await measure(peer, script, expected);
      const ratio = typeof time === "number" && typeof base === "number" ? time / base : undefined;
      if (ratio) ratios[i].push(ratio);
      cells.push(typeof time === "string" ? time : `${time.toFixed(0)} ms${ratio ? ` (${ratio.toFixed(1)}x)` : ""}`);
    }
    printRow(cells);
  }
  printRow(["**Geometric mean**", "", ...ratios.map(geometricMean)]);
}

/** @type {(ratios: number[]) => string} */
function geometricMean(ratios) {
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  return ratios.length > 0 ? `**${mean.toFixed(1)}x** over ${ratios.length}` : "";
}

const folder = process.argv[2];
const scripts = readdirSync(folder).filter((name) => name.endsWith(".sh"));
printSizes();
await printSpeeds(scripts.sort().map((name) => join(folder, name)));
await Promise.all([...workers.values()].map((worker) => worker.terminate()));
