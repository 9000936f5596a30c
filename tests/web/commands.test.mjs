import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { ENDLESS, Sandbox } from "./support.mjs";

function withCommand(command, options) {
  const box = new Sandbox();
  box.command("host", command, options);
  return box;
}

test("a command sees its call, and its reply joins the pipeline", () => {
  let seen;
  const box = withCommand(({ name, args, env, cwd, line, stdin }) => {
    seen = [name, args, env.KEY, cwd, line, stdin];
    return { stdout: "b\na\n", stderr: Uint8Array.of(255), status: 4 };
  });
  const result = box.executeSync('cd /tmp\necho in | KEY=v host "x y" "" | sort; echo ${PIPESTATUS[1]}');
  assert.deepEqual(seen, ["host", ["x y", ""], "v", "/tmp", 2, "in\n"]);
  assert.deepEqual([result.stdout, result.stderrBytes], ["a\nb\n4\n", Uint8Array.of(255)]);
});

test("input that a command does not read stays for the next", () => {
  for (const readsStdin of [true, false]) {
    assert.equal(withCommand(() => {}, { readsStdin }).executeSync("host; cat", { stdin: "left" }).stdout, "left");
  }
});

test("a command uses the files, but only until it has answered", async () => {
  let kept;
  const box = withCommand(async (call) => {
    await delay(1);
    call.writeFile("out", call.readFile("in").toUpperCase());
    kept = call;
  });
  assert.equal((await box.execute("cd /tmp; echo text > in; host; cat out")).stdout, "TEXT\n");
  assert.throws(() => kept.readFile("in"), /call is over/);
});

test("a command's charge is billed, and a run that cannot pay gets no reply", () => {
  const box = withCommand((call) => {
    call.charge(Number(call.args[0]));
    return "paid";
  });
  assert.equal(box.fork().executeSync("host 9000").fuel - box.fork().executeSync("host 1000").fuel, 8_000);
  const { stdout, trap } = box.executeSync("host 9000", { limits: { fuel: 5_000 } });
  assert.deepEqual([stdout, trap.kind], ["", "fuel"]);
});

test("an exception, a rejection or a malformed reply is the command's failure", async () => {
  for (const [command, message] of [
    [() => JSON.parse("{"), /^host: .*JSON/],
    [() => Promise.reject(new Error("no route")), /^host: no route\n$/],
    [() => ({ exitCode: 1 }), /^host: unknown field "exitCode" in the reply/],
    [async () => 5, /^host: stdout must be a string or a Uint8Array, not 5/],
  ]) {
    const { stdout, stderr } = await withCommand(command).execute("host; echo $?");
    assert.equal(stdout, "1\n");
    assert.match(stderr, message);
  }
});

test("asynchronous commands overlap", async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const box = withCommand(({ args }) => (args[0] === "wait" ? released : release("released\n")));
  assert.equal((await box.execute("host wait & host release; wait")).stdout, "released\n");
});

test("a loop of commands that answer at once still gives way to timers", async () => {
  const options = { signal: AbortSignal.timeout(20), limits: { fuel: Infinity } };
  assert.equal((await withCommand(async () => {}).execute("while :; do host; done", options)).trap.kind, "cancelled");
});

test("a command is told when the script stops waiting, and its late answer is dropped", async () => {
  let answered;
  const box = withCommand((call) => (answered = once(call.signal, "abort").then(() => "late")));
  const { stdout, trap } = await box.execute("host", { limits: { timeoutMs: 200 } });
  assert.deepEqual([stdout, trap.kind, await answered], ["", "timeout", "late"]);
  assert.equal(box.executeSync("echo next").stdout, "next\n");
});

test("l_execute_sync_refuses_an_asynchronous_command", async () => {
  let started = false;
  for (const command of [async () => (started = true), () => Promise.reject(new Error("unheard"))]) {
    const box = withCommand(command);
    assert.throws(() => box.executeSync("host 2>/dev/null; > after"), {
      name: "FuelshError",
      message: /asynchronous host command "host"; use execute\(\) \(L-WASM-002\)/,
    });
    await delay(1);
    assert.equal(box.executeSync("ls; echo usable").stdout, "usable\n");
  }
  assert.equal(started, false);
});

test("a command may run another sandbox, which has commands of its own", () => {
  const inner = withCommand(() => "inner\n");
  const outer = withCommand(({ args }) => inner.executeSync(args[0]).stdout);
  assert.equal(outer.executeSync("host 'host | rev'; host host | tr a-z A-Z").stdout, "renni\nINNER\n");
});

test("a fork keeps the commands, and may replace its own", () => {
  const parent = withCommand(() => "parent");
  const child = parent.fork();
  assert.equal(child.executeSync("host").stdout, "parent");
  child.command("host", () => "child");
  assert.deepEqual([parent.executeSync("host").stdout, child.executeSync("host").stdout], ["parent", "child"]);
  assert.throws(() => parent.command("cd", () => ""), /cd is a shell builtin/);
});

test("hooks see commands, deny them, and can be removed", () => {
  const box = new Sandbox({ files: { file: "" } });
  const seen = [];
  box.setHooks({
    beforeCommand: ({ name }) => (name === "rm" ? "not today" : undefined),
    afterCommand: ({ kind, name, args, line, status }) => seen.push([kind, name, args, line, status]),
    atExit: ({ status }) => seen.push(status),
  });
  assert.match(box.executeSync("grep x file\nrm file").stderr, /rm: denied by the host: not today/);
  box.setHooks({});
  assert.equal(box.executeSync("rm file").status, 0);
  assert.deepEqual(seen, [["utility", "grep", ["x", "file"], 1, 1], 126]);
});

test("a hook that throws, or gives no clear answer, allows nothing", () => {
  for (const beforeCommand of [() => assert.fail("broken"), () => false, async () => "no"]) {
    const box = new Sandbox({ files: { file: "kept" } });
    box.setHooks({ beforeCommand });
    assert.throws(() => box.executeSync(`rm file; ${ENDLESS}`), /broken|what beforeCommand returns must be|cannot wait for the hook/);
    assert.equal(box.readFile("file"), "kept");
  }
});
