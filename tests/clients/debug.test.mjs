// `fuelsh debug`, as an editor sees it.
import { DebugClient } from "@vscode/debugadapter-testsupport";
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const FUELSH = fileURLToPath(new URL("../../build/fuelsh", import.meta.url));
const THREAD = { threadId: 1 };

const MAIN = `#!/bin/bash
. ./lib.sh
total=0

for n in "$@"; do
  add "$n"
  echo "total: $total"
done
echo 'made=1' > made.sh; . ./made.sh
exit 3
`;
const LIBRARY = `add() {
  local amount=$1 parts=(a "b c")
  total=$((total + amount))
}
`;

function debugging(name, body) {
  test(name, { timeout: 60_000 }, async () => {
    const folder = mkdtempSync(join(tmpdir(), "fuelsh débug "));
    const write = (file, text) => (writeFileSync(join(folder, file), text), join(folder, file));
    const client = new DebugClient(FUELSH, "debug", "fuelsh");
    client.defaultTimeout = 30_000;
    const editor = {
      client,
      folder,
      write,
      program: write("main.sh", MAIN),
      library: write("lib.sh", LIBRARY),
      output: "",
      async launch(options, breakpoints = {}) {
        await Promise.all([client.waitForEvent("initialized"), client.initializeRequest()]);
        for (const [path, lines] of Object.entries(breakpoints)) await this.setBreakpoints(path, lines);
        await client.launchRequest({ program: this.program, args: ["2", "5"], ...options });
      },
      async setBreakpoints(path, lines) {
        const request = { source: { path }, breakpoints: lines.map((line) => ({ line })) };
        return (await client.setBreakpointsRequest(request)).body.breakpoints;
      },
      frames: async () => (await client.stackTraceRequest(THREAD)).body.stackFrames,
      // Gives "reason file:line" once the request has led to a stop.
      async move(request) {
        const [stop] = await Promise.all([client.waitForEvent("stopped"), client.send(request, THREAD)]);
        const [top] = await this.frames();
        return `${stop.body.reason} ${top.source.name}:${top.line}`;
      },
      value: async (expression) => (await client.evaluateRequest({ expression, frameId: 1 })).body.result,
      variables: async (variablesReference) => (await client.variablesRequest({ variablesReference })).body.variables,
      async finish(request = "continue") {
        const events = ["exited", "terminated"].map((event) => client.waitForEvent(event));
        return (await Promise.all([...events, client.send(request, THREAD)]))[0].body.exitCode;
      },
    };
    client.on("output", (event) => (editor.output += event.body.output));
    await client.start();
    try {
      await body(editor);
    } finally {
      await client.stop();
      rmSync(folder, { recursive: true });
    }
  });
}

debugging("the client's own check of a breakpoint passes", ({ client, program }) =>
  client.hitBreakpoint({ program }, { path: program, line: 3 }),
);

debugging("a breakpoint in a sourced file shows the stack and the variables", async (editor) => {
  await editor.launch({}, { [editor.library]: [3] });
  assert.equal(await editor.move("configurationDone"), "breakpoint lib.sh:3");
  const frames = (await editor.frames()).map((frame) => [frame.name, frame.source.path, frame.line]);
  assert.deepEqual(frames, [
    ["add", editor.library, 3],
    ["(script)", editor.program, 6],
  ]);
  const [locals, args] = (await editor.client.scopesRequest({ frameId: 1 })).body.scopes;
  const [amount, parts] = await editor.variables(locals.variablesReference);
  assert.deepEqual([amount.name, amount.value, parts.value], ["amount", "2", "(2 elements)"]);
  assert.equal((await editor.variables(parts.variablesReference))[1].value, "b c");
  assert.equal((await editor.variables(args.variablesReference))[0].value, "2");
  assert.equal(await editor.move("continue"), "breakpoint lib.sh:3");
  assert.equal(await editor.value("${total}"), "2");
  await assert.rejects(editor.value("$(touch x)"), /not the name of a variable/);
  assert.equal(await editor.finish(), 3);
  assert.equal(editor.output, "total: 2\ntotal: 7\n");
  assert.ok(!existsSync(join(editor.folder, "made.sh")));
});

debugging("it steps in, over and out", async (editor) => {
  await editor.launch({ stopOnEntry: true });
  const moves = ["configurationDone", "next", "next", "next", "stepIn", "stepOut", "next", "next", "next"];
  const places = [];
  for (const move of moves) places.push((await editor.move(move)).replace("main.sh:", ""));
  assert.equal(places.join(), "entry 2,step 3,step 5,step 6,step lib.sh:2,step 7,step 5,step 6,step 7");
});

debugging("it steps backwards, and repeats no output on its way forwards again", async (editor) => {
  await editor.launch({}, { [editor.program]: [10] });
  assert.equal(await editor.move("configurationDone"), "breakpoint main.sh:10");
  editor.write("lib.sh", LIBRARY.replace("+", "-")); // the past stays as it was
  assert.equal(await editor.move("stepBack"), "step main.sh:9");
  assert.equal(await editor.move("stepBack"), "step main.sh:7");
  assert.equal(await editor.value("total"), "7");
  assert.equal(await editor.move("stepBack"), "step main.sh:6");
  assert.equal(await editor.value("total"), "2");
  await editor.setBreakpoints(editor.program, [3, 7]);
  assert.equal(await editor.move("reverseContinue"), "breakpoint main.sh:7");
  assert.equal(await editor.value("n"), "2");
  assert.equal(await editor.move("reverseContinue"), "breakpoint main.sh:3");
  assert.equal(await editor.move("reverseContinue"), "step main.sh:2");
  await editor.setBreakpoints(editor.program, []);
  assert.equal(await editor.finish(), 3);
  assert.equal(editor.output, "total: 2\ntotal: 7\n");
});

debugging("a file that is only in the sandbox is given by reference", async (editor) => {
  await editor.launch({}, { [editor.program]: [9] });
  await editor.move("configurationDone");
  assert.equal(await editor.move("stepIn"), "step made.sh:1");
  const [{ source }] = await editor.frames();
  assert.equal((await editor.client.sourceRequest(source)).body.content, "made=1\n");
});

debugging("a breakpoint moves down to a line that can run", async (editor) => {
  await editor.launch({});
  const placed = await editor.setBreakpoints(editor.program, [1, 4, 99]);
  assert.deepEqual(
    placed.map((each) => each.verified && each.line),
    [2, 5, false],
  );
});

debugging("an endless script can be paused and ended", async (editor) => {
  const program = editor.write("spin.sh", "while :; do\n  ((++i))\ndone\n");
  await editor.launch({ program });
  await editor.client.configurationDoneRequest();
  assert.match(await editor.move("pause"), new RegExp(`^pause ${basename(program)}:[12]$`));
  assert.equal(await editor.finish("terminate"), 125);
});

debugging("a bad request is refused with its cause, and the session goes on", async (editor) => {
  await assert.rejects(editor.launch({ program: join(editor.folder, "missing.sh") }), /missing\.sh/);
  await assert.rejects(editor.client.nextRequest(THREAD), /not stopped/);
  await assert.rejects(editor.client.send("disassemble"), /does not support/);
  await editor.client.launchRequest({ program: editor.write("in.sh", "\uFEFFcat; echo $A"), stdin: "in ", env: { A: "a" } });
  assert.equal(await editor.finish("configurationDone"), 0);
  assert.equal(editor.output, "in a\n");
});

test("input that is not the protocol is refused", () => {
  const { status, stderr } = spawnSync(FUELSH, ["debug"], { input: "echo hi\n", encoding: "utf8" });
  assert.equal(status, 2);
  assert.match(stderr, /Debug Adapter Protocol/);
});
