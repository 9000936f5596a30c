// Loading the WebAssembly module, and giving back its memory. The tests share one module, and so run in order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { init, Sandbox, version } from "../../host/web/dist/library/index.js";

const WASM = new URL("../../host/web/dist/library/fuelsh.wasm", import.meta.url);
const MIB = 1 << 20;

let memory;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  memory = Object.values(instance.exports).find((exported) => exported instanceof WebAssembly.Memory);
  return instance;
};

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

// How far the module's memory grows over many rounds, once the first few have made room.
async function growthOver(round) {
  for (let i = 0; i < 4; ++i) await round();
  const before = memory.buffer.byteLength;
  for (let i = 0; i < 40; ++i) await round();
  return memory.buffer.byteLength - before;
}

test("use before init, and a failed init, say what is wrong", async () => {
  assert.throws(() => new Sandbox(), /await init\(\) first/);
  await assert.rejects(init(new URL("missing.wasm", WASM)), /cannot load .*missing\.wasm/);
  await assert.rejects(init(Uint8Array.of(1, 2, 3)), /cannot load fuelsh's WebAssembly module/);
});

test("init takes a compiled module, and loads only once", async () => {
  await Promise.all([init(new WebAssembly.Module(readFileSync(WASM))), init()]);
  const first = memory;
  await init();
  assert.equal(memory, first);
  assert.equal(version(), JSON.parse(readFileSync(new URL("../../package.json", WASM))).version);
});

test("disposing of a sandbox frees all that it and its calls held", async () => {
  const data = new Uint8Array(4 * MIB).fill(65);
  const growth = await growthOver(async () => {
    const box = new Sandbox({ files: { data } });
    box.command("host", async (call) => call.stdinBytes);
    await box.execute("host", { stdin: box.readFileBytes("data") });
    box.start("while :; do :; done", { stdin: data }).step(1_000);
    box.dispose();
  });
  assert.ok(growth < 40 * MIB, `it grew by ${growth}`);
});

test("a sandbox that is only dropped is freed too, even if its command refers to it", async () => {
  const data = new Uint8Array(8 * MIB);
  const growth = await growthOver(async () => {
    (() => {
      const box = new Sandbox({ files: { data } });
      box.command("host", () => box.cwd);
      box.start("while :; do :; done").step(1_000);
    })();
    collectGarbage();
    await delay(1);
  });
  assert.ok(growth < 80 * MIB, `it grew by ${growth}`);
});
