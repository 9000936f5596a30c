// Refuelling, inspecting, saving and debugging a run, and the callbacks that make it wait.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { ENDLESS, FuelshError, Sandbox } from "./support.mjs";

const PIPELINE = "seq 3000 | sort -r | awk '{ s += $1 } END { print s }'";

test("a starved run that is refuelled gives an unbroken run's output and bill", () => {
  const run = new Sandbox().start(PIPELINE, { limits: { fuel: 10 }, refuel: true });
  for (let granted = 10; run.step() === "outOfFuel"; granted += 1_000)
    assert.ok(run.fuel <= granted && run.addFuel(1_000));
  const { stdout, fuel } = new Sandbox().executeSync(PIPELINE);
  assert.deepEqual([run.result.stdout, run.result.fuel, run.addFuel(1)], [stdout, fuel, false]);
});

test("proceed stops at an empty tank, and finish makes it a trap", async () => {
  const run = new Sandbox().start(ENDLESS, { limits: { fuel: 500 }, refuel: true });
  assert.deepEqual([await run.proceed(), run.fuelLeft], ["outOfFuel", 0]);
  assert.equal((await run.finish()).trap.kind, "fuel");
  await assert.rejects(new Sandbox().execute(":", { refuel: true }), /refuel needs start\(\)/);
});

test("variables and files can be read between steps and in a hook, for no fuel", () => {
  const box = new Sandbox();
  const seen = [];
  box.setHooks({
    beforeCommand: ({ name }, run) => void (name === "cat" && seen.push(run.getVariable("x"), run.readFile("f"))),
  });
  const run = box.start(`cd /tmp; f() { local x=inner; echo a >f; cat f; list=(1 2); ${ENDLESS}; }; x=outer; f`);
  run.step(5_000);
  const { fuel } = run;
  assert.deepEqual(
    [...seen, run.variables().list, run.cwd, run.stat("f").size],
    ["inner", "a\n", ["1", "2"], "/tmp", 2],
  );
  assert.deepEqual([run.locals(), run.fuel], [{ x: "inner" }, fuel]);
  run.dispose();
  assert.throws(() => run.variables(), /run is over/);
});

test("a checkpoint resumes elsewhere, and repeats no command, request or output", async () => {
  const calls = [];
  const equip = (approve) => {
    const box = new Sandbox({
      allowNet: ["https://a.test"],
      fetch: async (url) => (calls.push(url), new Response("7")),
    });
    box.command("approve", approve, { readsStdin: false });
    return box;
  };
  const script = "n=$(curl -s https://a.test/n); echo asking; approve && echo $((n * 6))";
  const unbroken = await equip(() => "").execute(script);
  let asked;
  const asking = new Promise((resolve) => (asked = resolve));
  const first = equip(() => (asked(), new Promise(() => {}))).start(script, { record: true });
  const ended = first.finish();
  await asking;
  const saved = first.checkpoint();
  first.cancel();
  await ended;
  calls.length = 0;
  let output = "";
  const resumed = equip((call) => void calls.push(call.resumed)).resume(saved, {
    onOutput: (_, bytes) => (output += Buffer.from(bytes)),
  });
  assert.deepEqual([(await resumed.finish()).fuel, output, calls], [unbroken.fuel, "42\n", [true]]);
  assert.throws(() => new Sandbox().resume(saved.subarray(0, -1)), FuelshError);
});

test("a waiting run is not polled", async () => {
  const box = new Sandbox();
  box.command("slow", () => delay(200, "done"));
  const run = box.start("slow");
  let steps = 1;
  for (; run.step() !== "done"; ++steps) await run.wait();
  assert.deepEqual([steps, run.result.stdout], [2, "done"]);
});

test("a parked run can be spared its time-out", async () => {
  const run = new Sandbox().start(PIPELINE, { limits: { timeoutMs: 1_000 }, timeoutWhileStepping: true });
  run.step(100);
  await delay(1_050);
  assert.equal((await run.finish()).trap, null);
});

test("the run waits for a hook's verdict, and a rejection allows nothing", async () => {
  const box = new Sandbox({ files: { file: "kept" } });
  box.setHooks({ beforeCommand: ({ name }) => delay(1, name === "rm" ? "ask first" : undefined) });
  assert.match(
    (await box.execute("cat file; rm file", { mergeOutput: true })).stdout,
    /^kept.*denied by the host: ask first/,
  );
  for (const [beforeCommand, message] of [
    [() => Promise.reject(new Error("away")), /away/],
    [async () => false, /must be a reason/],
  ]) {
    box.setHooks({ beforeCommand });
    await assert.rejects(box.execute("rm file"), message);
  }
  assert.equal(box.readFile("file"), "kept");
});

test("an asynchronous hook can add a header", async () => {
  const fetch = (_, { headers }) =>
    new Response(["token", "x-own"].map((name) => new Headers(headers).get(name)).join());
  const box = new Sandbox({ allowNet: ["https://a.test"], fetch });
  box.setHooks({ beforeRequest: async (request) => request.setHeader("Token", await delay(1, "fresh")) });
  assert.equal((await box.execute("curl -s -H 'X-Own: 1' -H 'token: stale' https://a.test")).stdout, "fresh,1");
});

test("other callbacks are awaited only on request", async () => {
  const log = [];
  const slowly = (what) => () => (log.push(what), delay(1).then(() => log.push("done")));
  const box = new Sandbox();
  box.setHooks({ atExit: slowly("exit") });
  await box.execute("echo; echo >&2", { onOutput: slowly("output"), awaitCallbacks: true });
  assert.deepEqual(log.splice(0), ["output", "done", "output", "done", "exit", "done"]);
  box.executeSync("echo; echo >&2", { onOutput: slowly("output") });
  assert.deepEqual(log, ["output", "output", "exit"]);
});

test("a command streams until its reader has had enough", async () => {
  const box = new Sandbox();
  let stopped;
  box.command(
    "count",
    (call) =>
      (stopped = (async () => {
        for (let n = 1; await call.write(`${n}\n`); ++n);
      })()),
    { readsStdin: false },
  );
  assert.equal((await box.execute("count | head -3")).stdout, "1\n2\n3\n");
  await stopped;
});

test("a command can tell that the run cannot pay", () => {
  const box = new Sandbox({ limits: { fuel: 100_000 } });
  box.command("buy", (call) => `${call.tryCharge(60_000)} ${call.fuelLeft < 40_000}\n`);
  assert.equal(box.executeSync("buy; buy").stdout, "true true\nfalse true\n");
});

test("stepping by line goes into, over and out of a sourced file's function, and changes no bill", async () => {
  const box = new Sandbox({ files: { lib: "f() {\n  a=1\n  b=2\n}" } });
  const script = ". ./lib\nf\nf\necho end";
  const { fuel } = box.fork().executeSync(script);
  const run = box.start(script, { debug: true });
  const visit = (stride) => (assert.equal(run.stepLine(stride), "stopped"), `${run.file}:${run.line}`);
  assert.deepEqual(["into", "over", "into", "out"].map(visit), [":1", ":2", "/home/user/lib:2", ":3"]);
  run.setBreakpoints([3], "/home/user/lib");
  assert.deepEqual(
    [await run.proceed(), run.line, run.callStack],
    ["stopped", 3, [{ function: "f", line: 3, file: "" }]],
  );
  assert.match(run.source(run.file), /^f\(\) \{/);
  assert.equal((await run.finish()).fuel, fuel);
  assert.throws(() => box.start(":").stepLine(), FuelshError);
});

test("a replay in steps goes backwards", () => {
  const run = new Sandbox().start("x=1\nx=2\nx=3", { debug: true, record: true });
  for (let i = 0; i < 3; ++i) run.stepLine();
  const earlier = new Sandbox().resume(run.checkpoint(), { debug: true, replayInSteps: true });
  while (earlier.linesReached < run.linesReached - 1) earlier.stepLine();
  assert.deepEqual([run.getVariable("x"), earlier.getVariable("x"), earlier.line], ["2", "1", 2]);
});

test("a reseeded fork differs, and a profile has coverage", () => {
  const box = new Sandbox();
  const [same, other] = [box.fork(), box.fork()];
  other.reseed(7);
  const random = (each) => each.executeSync("od -N8 /dev/urandom").stdout;
  assert.equal(new Set([box, same, other].map(random)).size, 2);
  assert.match(box.executeSync("if false; then\n  echo no\nfi", { profile: true }).profile.lcov, /^DA:2,0$/m);
});
