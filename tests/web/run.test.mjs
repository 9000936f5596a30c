import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { ENDLESS, FuelshError, Sandbox } from "./support.mjs";

const UNLIMITED = { limits: { fuel: Infinity } };
const PIPELINE = "seq 3000 | sort -r | awk '{ s += $1 } END { print s }'";

test("slicing changes nothing in the result", async () => {
  const expected = new Sandbox().executeSync(PIPELINE);
  assert.equal(expected.stdout, "4501500\n");
  assert.deepEqual(await new Sandbox().execute(PIPELINE), expected);
  for (const slice of [13, 1000]) {
    const run = new Sandbox().start(PIPELINE);
    for (let granted = slice; run.step(slice) === "paused"; granted += slice) assert.ok(run.fuel <= granted);
    assert.deepEqual(run.result, expected);
  }
});

test("a paused run shows its line and its callers, and holds its sandbox", () => {
  const box = new Sandbox();
  const run = box.start(`inner() {\n${ENDLESS}\n}\nouter() { inner; }\nouter`);
  assert.equal(run.step(5_000), "paused");
  assert.equal(run.line, 2);
  assert.deepEqual(run.callStack, [
    { function: "inner", line: 4, file: "" },
    { function: "outer", line: 5, file: "" },
  ]);
  assert.throws(() => run.result, /has not finished/);
  assert.throws(() => box.executeSync(":"), FuelshError);
  run[Symbol.dispose]();
  assert.deepEqual([run.result.trap.kind, run.result.trap.stack.length, run.step()], ["cancelled", 2, "done"]);
  assert.equal(box.executeSync("echo free").stdout, "free\n");
});

test("fuel can be added to a run", () => {
  const run = new Sandbox({ limits: { fuel: 1_000 } }).start(ENDLESS);
  run.step(500);
  run.addFuel(2_000);
  assert.deepEqual([run.step(), run.fuel], ["done", 3_000]);
});

test("timers fire during an endless loop, and a signal ends it with its output kept", async () => {
  const controller = new AbortController();
  let ticks = 0;
  const timer = setInterval(() => ++ticks === 3 && controller.abort(), 1);
  const result = await new Sandbox(UNLIMITED).execute(`echo begun; ${ENDLESS}`, { signal: controller.signal });
  clearInterval(timer);
  assert.deepEqual([result.status, result.stdout, result.trap.kind], [125, "begun\n", "cancelled"]);
  assert.deepEqual(getEventListeners(controller.signal, "abort"), []);
});

test("a signal that is already aborted lets nothing run", async () => {
  const box = new Sandbox();
  assert.equal((await box.execute("> made", { signal: AbortSignal.abort() })).trap.kind, "cancelled");
  assert.equal(box.stat("made"), undefined);
});

test("an endless run leaves room for another sandbox, and ends when its own is disposed of", async () => {
  const busy = new Sandbox(UNLIMITED);
  const endless = busy.execute(ENDLESS);
  assert.equal((await new Sandbox().execute(PIPELINE)).stdout, "4501500\n");
  await assert.rejects(busy.execute(":"), FuelshError);
  busy[Symbol.dispose]();
  busy.dispose();
  assert.equal((await endless).trap.kind, "cancelled");
  assert.throws(() => busy.readFile("x"), /sandbox has been disposed of/);
});

test("on the real clock a run sleeps", async () => {
  const box = new Sandbox({ realClock: true });
  const run = box.start("sleep 1000");
  assert.equal(run.step(), "sleeping");
  run.dispose();
  const before = Date.now();
  assert.ok(Number((await box.execute("sleep 0.05; date +%s%3N")).stdout) >= before + 49);
});

test("input can be fed to a run that waits for it", async () => {
  const run = new Sandbox().start("tr a-z A-Z", { stdinStaysOpen: true });
  assert.equal(run.step(), "waiting");
  const finished = run.finish();
  run.feed("one ");
  setTimeout(() => {
    run.feed(Buffer.from("two"));
    run.closeInput();
  });
  assert.equal((await finished).stdout, "ONE TWO");
});

test("output can be streamed, in order", () => {
  const pieces = [];
  const onOutput = (stream, bytes) => pieces.push([stream, ...bytes]);
  const { stdout } = new Sandbox().executeSync("printf '\\0'; printf '\\377' >&2; printf a", { onOutput });
  assert.deepEqual([stdout, ...pieces], ["", ["stdout", 0], ["stderr", 255], ["stdout", 97]]);
});

test("an exception in a callback ends the run, and reaches the caller", async () => {
  const box = new Sandbox();
  const thrown = new Error("full");
  const onOutput = () => {
    throw thrown;
  };
  await assert.rejects(box.execute("echo; > after", { onOutput }), (error) => error === thrown);
  assert.equal(box.stat("after"), undefined);
});

test("a sandbox can be disposed of from its own callback", () => {
  const box = new Sandbox(UNLIMITED);
  assert.equal(box.executeSync(`echo; ${ENDLESS}`, { onOutput: () => box.dispose() }).trap.kind, "cancelled");
});
