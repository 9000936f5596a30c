// Times one engine, on a thread that can be ended if a script takes too long.
import { parentPort, workerData } from "node:worker_threads";
import { ENGINES } from "./engines.js";

const run = await ENGINES[workerData].load();
await run("echo warm");
parentPort?.postMessage("ready");
parentPort?.on("message", async (/** @type {string} */ script) => {
  const start = performance.now();
  const { stdout, stderr } = await run(script).catch((error) => ({ stdout: "", stderr: String(error) }));
  parentPort?.postMessage({ ms: performance.now() - start, stdout, stderr });
});
