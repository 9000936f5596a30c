import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, compile, disassemble, ENDLESS, FuelshError, fuelVersion, Sandbox } from "./support.mjs";

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, i) => i);

test("a result has the status, both streams and the bill", () => {
  const result = new Sandbox().executeSync("echo out; echo err >&2; exit 3");
  assert.deepEqual([result.status, result.stdout, result.stderr], [3, "out\n", "err\n"]);
  assert.deepEqual([result.trap, result.unsupported, result.exited, result.profile], [null, [], true, null]);
  assert.ok(result.fuel > 0 && result.peakMemory > 0 && fuelVersion() > 0);
});

test("variables, functions, files and the directory last until the shell is reset", () => {
  const box = new Sandbox();
  box.executeSync("x=1; f() { echo f$x; }; cd /tmp; echo kept > file");
  assert.equal(box.cwd, "/tmp");
  assert.equal(box.executeSync("f; cat file").stdout, "f1\nkept\n");
  box.resetShell();
  assert.equal(box.executeSync('echo "[$x] $PWD"; cat /tmp/file').stdout, "[] /home/user\nkept\n");
});

test("a sandbox's options reach the script", () => {
  const box = new Sandbox({
    files: { "in.txt": "é\n", "empty/": "" },
    env: { GREETING: "hi" },
    cwd: "/srv",
    user: "ada",
    hostname: "engine",
    epoch: new Date("2001-02-03T04:05:06Z"),
    followSymlinks: true,
  });
  const script = 'ls; ln -s in.txt link; cat link; echo "$GREETING $PWD $(whoami) $HOSTNAME $(date +%FT%R)"';
  assert.equal(box.executeSync(script).stdout, "empty\nin.txt\né\nhi /srv ada engine 2001-02-03T04:05\n");
});

test("the seed decides what is random", () => {
  const draw = (seed) => new Sandbox({ seed }).executeSync("echo $RANDOM $RANDOM").stdout;
  assert.equal(draw(7), draw(7n));
  assert.notEqual(draw(7), draw(2n ** 64n - 1n));
});

test("a run's options reach the script", () => {
  const options = { name: "job", args: ["a b", ""], stdin: "in\n", mergeOutput: true, shellOptions: { errexit: true } };
  const result = new Sandbox().executeSync('echo "$0 $# $1" >&2; cat; false; echo unreached', options);
  assert.deepEqual([result.status, result.stdout, result.stderr], [1, "job 2 a b\nin\n", ""]);
});

test("bytes pass through stdin, files and both streams unchanged", () => {
  const box = new Sandbox({ files: { given: Buffer.from(EVERY_BYTE) } });
  const result = box.executeSync("tee copy; cat given >&2", { stdin: EVERY_BYTE });
  for (const bytes of [result.stdoutBytes, result.stderrBytes, box.readFileBytes("copy")]) {
    assert.deepEqual(bytes, EVERY_BYTE);
  }
  assert.equal(box.executeSync("printf '\\xef\\xbb\\xbf\\xff😀'").stdout, "\ufeff\ufffd😀");
});

test("a name or a value that is not UTF-8 can be handed back", () => {
  const box = new Sandbox();
  box.executeSync(String.raw`x=$'é\xff\xe2\x82😀\xef\xbf\xbd\xc3'; echo found > "$x"`);
  const [{ name }] = box.listDirectory(".");
  assert.equal(name, "é\udcff\udce2\udc82😀\ufffd\udcc3");
  assert.equal(box.readFile(name), "found\n");
  box.setVariable("y", box.getVariable("x"));
  assert.equal(box.executeSync('[[ $x == "$y" ]]').status, 0);
});

test("data larger than the module's first memory arrives whole", () => {
  const size = 40 << 20;
  const box = new Sandbox({ limits: { output: Infinity } });
  const { stdoutBytes } = box.executeSync("cat", { stdin: new Uint8Array(size).fill(7) });
  assert.deepEqual([stdoutBytes.length, stdoutBytes.at(-1)], [size, 7]);
});

test("the host reads, writes, lists and removes files", () => {
  const box = new Sandbox();
  const modified = new Date("2020-01-02T03:04:05.678Z");
  box.writeFile("bin/hello", "echo hello\n", { mode: 0o755, modified });
  box.makeDirectory("bin/deep/er");
  assert.equal(box.executeSync("bin/hello").stdout, "hello\n");
  assert.deepEqual(box.stat("bin/hello"), { name: "hello", type: "file", mode: 0o755, size: 11, modified });
  assert.deepEqual(
    box.listDirectory("bin").map(({ name, type }) => `${name} ${type}`),
    ["deep directory", "hello file"],
  );
  assert.deepEqual([box.remove("bin/hello"), box.remove("bin/hello")], [true, false]);
  assert.deepEqual([box.readFile("bin/hello"), box.stat("bin/hello")], [undefined, undefined]);
  assert.throws(() => box.readFile("bin"), { name: "FuelshError", message: /Is a directory/ });
});

test("each kind of variable goes in and comes out", () => {
  const box = new Sandbox();
  const values = {
    text: "a b",
    list: ["x", "y"],
    gaps: new Map([[2n ** 62n, "far"]]),
    table: { key: "value", ["__proto__"]: "plain" },
  };
  for (const [name, value] of Object.entries(values)) {
    box.setVariable(name, value, { exported: name === "text" });
    assert.deepEqual(box.getVariable(name), value);
  }
  const script = 'printenv text; echo "${list[1]} ${!gaps[@]} ${table[key]}"; readonly list';
  assert.equal(box.executeSync(script).stdout, `a b\ny ${2n ** 62n} value\n`);
  assert.throws(() => box.setVariable("list", "z"), FuelshError);
  box.unsetVariable("text");
  assert.equal(box.getVariable("text"), undefined);
});

for (const [kind, limits, script] of [
  ["fuel", { fuel: 10_000 }, ENDLESS],
  ["memory", { memory: 1 << 20 }, "x=x; while :; do x=$x$x; done"],
  ["output", { output: 100 }, "yes"],
  ["timeout", { timeoutMs: 20, fuel: Infinity }, ENDLESS],
  ["depth", {}, "f() { f; }; f"],
  ["tasks", {}, "while :; do sleep 9 & done"],
  ["files", { files: 3 }, "touch {1..9}"],
]) {
  test(`passing the limit on ${kind} is a trap, and the sandbox lives on`, () => {
    const box = new Sandbox();
    const { status, stdout, trap } = box.executeSync(`echo kept\n${script}`, { limits });
    assert.deepEqual([status, stdout.slice(0, 5), trap.kind, trap.line], [125, "kept\n", kind, 2]);
    assert.equal(box.executeSync("echo again").stdout, "again\n");
  });
}

test("a run's limits lie over the sandbox's", () => {
  const box = new Sandbox({ limits: { fuel: 5_000, nesting: 3 } });
  assert.equal(box.executeSync(ENDLESS, { limits: { output: 1 } }).fuel, 5_000);
  assert.equal(box.executeSync(ENDLESS, { limits: { fuel: 9_000 } }).fuel, 9_000);
  assert.equal(box.executeSync("{ { { { { :; }; }; }; }; }", { limits: { fuel: 50_000 } }).status, 2);
  assert.equal(box.executeSync("echo too long", { limits: { script: 5 } }).status, 2);
});

test("what fuelsh lacks is listed, and orphans are counted", () => {
  const { unsupported, orphans } = new Sandbox().executeSync("sleep 99 &\npython3 2>/dev/null");
  assert.deepEqual([unsupported.map(({ line, command }) => [line, command]), orphans], [[[2, "python3"]], 1]);
});

test("l_no_mounts", () => {
  assert.throws(() => new Sandbox({ mounts: {} }), /unknown field "mounts"/);
  const { status, unsupported } = new Sandbox().executeSync("curl http://127.0.0.1/ 2>/dev/null");
  assert.deepEqual([status, unsupported.map(({ command }) => command)], [7, ["curl"]]);
});

test("sleep, timeout and background jobs share the virtual clock", () => {
  const script = "(sleep 2h; echo late) & (sleep 1h; echo early) & wait; timeout 5 sleep 1d; echo $? $(date +%T)";
  assert.equal(new Sandbox().executeSync(script).stdout, "early\nlate\n124 02:00:05\n");
});

test("a fork is independent, and outlives its parent", () => {
  const parent = new Sandbox({ files: { file: "old\n" } });
  parent.executeSync("x=1");
  const child = parent.fork();
  parent.executeSync("x=2; echo new > file");
  parent.dispose();
  assert.equal(child.executeSync("echo $x; cat file").stdout, "1\nold\n");
});

test("a compiled program runs anywhere, for the fuel of its text", () => {
  const script = 'echo "$1" | tr a-z A-Z';
  const program = compile(script);
  assert.deepEqual([program.source, program.hasSyntaxError, compile("if").hasSyntaxError], [script, false, true]);
  const result = new Sandbox().executeSync(program, { args: ["up"] });
  assert.deepEqual([result.stdout, result.fuel], ["UP\n", new Sandbox().executeSync(script, { args: ["up"] }).fuel]);
  program.dispose();
  assert.throws(() => new Sandbox().executeSync(program), /program has been disposed of/);
});

test("analysis and disassembly run nothing", () => {
  assert.deepEqual(analyze('f() { rm -r "$1"; }\nf x >> log'), {
    commands: [
      { line: 1, name: "rm", args: ["-r", null], function: "f" },
      { line: 2, name: "f", args: ["x"], function: null },
    ],
    redirections: [{ line: 2, mode: "append", path: "log" }],
    functions: [{ line: 1, name: "f" }],
    opaque: false,
    opaqueReasons: [],
    syntaxError: null,
  });
  assert.equal(analyze('eval "$x"').opaqueReasons[0].line, 1);
  assert.equal(analyze("echo\nfi").syntaxError.line, 2);
  assert.match(disassemble("echo unheard"), /unheard/);
});

test("a profile accounts for all the fuel, and costs none", () => {
  const script = "f() { seq 1000 | sort; }\nf > /dev/null\nif false; then\n  echo never\nfi";
  const { fuel, profile } = new Sandbox().executeSync(script, { profile: true });
  assert.equal(fuel, new Sandbox().executeSync(script).fuel);
  for (const part of [profile.lines, profile.functions, profile.builtins, profile.stacks]) {
    assert.equal(fuel, part.reduce((sum, item) => sum + item.fuel, 0));
  }
  assert.deepEqual(profile.neverRan, [4]);
  assert.ok(profile.functions.find(({ name }) => name === "f").totalFuel > fuel / 2);
  assert.match(profile.annotatedSource, /echo never/);
  assert.match(profile.flameGraph, /<svg/);
});

test("bad input is refused by name, and harms nothing", () => {
  const box = new Sandbox();
  for (const [attempt, message] of [
    [() => new Sandbox({ fuel: 10 }), /unknown field "fuel" in the options; there are limits/],
    [() => new Sandbox({ limits: { fule: 10 } }), /unknown field "fule" in limits/],
    [() => new Sandbox({ limits: { fuel: -1 } }), /limits.fuel must be a whole number, 0 or more, not -1/],
    [() => new Sandbox({ limits: { memory: "1M" } }), /limits.memory must be .*, not string/],
    [() => new Sandbox({ limits: { timeoutMs: NaN } }), /limits.timeoutMs must be/],
    [() => new Sandbox({ files: new Map([["a", "b"]]) }), /files must be a plain object, not Map/],
    [() => new Sandbox({ env: { N: 1 } }), /env.N must be a string, not 1/],
    [() => new Sandbox({ epoch: new Date("3000-01-01") }), /epoch must lie between/],
    [() => box.executeSync(), /a script must be a string or a Uint8Array, not undefined/],
    [() => box.executeSync(":", { args: "ab" }), /args must be an array/],
    [() => box.executeSync(":", { shellOptions: { nope: true } }), /nope: invalid option name/],
    [() => box.executeSync("cat", { stdinStaysOpen: true }), /needs start\(\)/],
    [() => box.writeFile("a\0b", ""), /a path cannot hold a NUL/],
    [() => box.setVariable("x", 1), /a value must be a string/],
  ]) {
    assert.throws(attempt, message);
  }
  assert.equal(box.executeSync("ls; echo fine").stdout, "fine\n");
});
