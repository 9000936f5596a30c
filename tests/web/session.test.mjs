import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { ENDLESS, FileSource, FuelshError, Sandbox, Session } from "./support.mjs";

const TREE = { "": ["README", "src/"], src: ["a.c"] };
const CONTENTS = { README: "hello\n", "src/a.c": "int a;\n" };

/** `through` is given each answer, and may make a promise of it. */
function repository(through = (answer) => answer) {
  const asked = [];
  const entry = (folder, name) =>
    name.endsWith("/")
      ? { name: name.slice(0, -1), type: "directory" }
      : { name, size: CONTENTS[folder ? `${folder}/${name}` : name].length };
  const source = new FileSource({
    list: (path) => (asked.push(`list ${path}`), through(TREE[path].map((name) => entry(path, name)))),
    read: (path) => (asked.push(`read ${path}`), through(CONTENTS[path])),
  });
  return { source, asked };
}

test("a session keeps its jobs and descriptors, and outlasts exit, an open quote and a trap", async () => {
  const session = new Session({ limits: { fuel: 100_000 } });
  assert.equal((await session.execute("cd /tmp; exec 3>log; (sleep 5; echo late >&3) &")).jobs, 1);
  assert.equal((await session.execute('echo "open')).status, 2);
  assert.equal((await session.execute("wait; cat log")).stdout, "late\n");
  assert.equal((await session.execute(ENDLESS)).trap.kind, "fuel");
  assert.equal((await session.execute("v=1; exit 3")).status, 3);
  assert.equal((await session.execute("echo ${v-unset}; cat /tmp/log")).stdout, "unset\nlate\n");
});

test("a turn waits for its jobs' host commands and requests", async () => {
  const session = new Session({ allowNet: ["https://a.test"], fetch: () => delay(5, new Response("page")) });
  session.command("slow", () => delay(5, "answer "), { readsStdin: false });
  await session.execute("slow >a & curl -so b https://a.test &");
  assert.equal(session.executeSync("cat a b").stdout, "answer page");
});

test("long output loses its middle, and the text for a model says what happened", () => {
  const { stdout, dropped, status, text } = new Session().executeSync("seq 100000; gcc; exit 4", { mergeOutput: true });
  assert.match(stdout, /^1\n2\n.*\n100000\n/s);
  assert.ok(stdout.length < 70_000 && dropped > 500_000 && status === 4);
  assert.match(text.slice(-400), /gcc/);
  const limits = { output: 100 };
  assert.equal(new Sandbox({ limits }).executeSync("seq 1000", { truncateOutput: true }).trap, null);
  assert.equal(new Session({ limits, truncateOutput: false }).executeSync("seq 1000").trap.kind, "output");
});

test("a session's fork and its restored snapshot are sessions", () => {
  const session = new Session();
  session.executeSync("v=kept");
  for (const copy of [session.fork(), Session.restore(session.snapshot())]) {
    assert.ok(copy instanceof Session);
    assert.equal(copy.executeSync("sleep 1 &").jobs, 1);
    assert.match(copy.executeSync("echo $v").text, /^kept/);
  }
});

test("the description names what this sandbox has", () => {
  const session = new Session({ allowNet: ["https://a.test/v1"] });
  session.command("deploy", () => "");
  for (const word of ["deploy", "https://a.test/v1", "awk"]) assert.ok(session.describe().includes(word), word);
});

test("changes, a patch and a tar", () => {
  const before = new Sandbox({ cwd: "/repo", files: { edited: "a a b\n", gone: "x\n" } });
  const box = before.fork();
  box.executeSync("rm gone; echo new >made");
  assert.throws(() => box.editFile("edited", "a", "c"), FuelshError);
  assert.equal(box.editFile("edited", "a", "c", { all: true }), 2);
  assert.deepEqual(box.changes(before), {
    created: ["/repo/made"],
    changed: ["/repo/edited"],
    deleted: ["/repo/gone"],
  });
  const patched = before.fork().executeSync("patch -sp1; head *", { stdin: box.diff(before, "/repo") });
  assert.equal(patched.stdout, "==> edited <==\nc c b\n\n==> made <==\nnew\n");
  assert.equal(String(execFileSync("tar", ["-xO", "--wildcards", "*made"], { input: box.export("/repo") })), "new\n");
  assert.throws(() => box.changes({}), TypeError);
});

test("a source is asked once for what is used, by all its sandboxes, at one price however it answers", async () => {
  const script = "cat /repo/src/a.c; ls /repo";
  const expected = new Sandbox({ sources: { "/repo": repository().source } }).executeSync(script);
  assert.equal(expected.stdout, "int a;\nREADME\nsrc\n");
  const { source, asked } = repository((answer) => delay(2, answer));
  const results = await Promise.all([1, 2, 3].map(() => new Sandbox({ sources: { "/repo": source } }).execute(script)));
  for (const { stdout, fuel } of results) assert.deepEqual([stdout, fuel], [expected.stdout, expected.fuel]);
  assert.deepEqual(asked.sort(), ["list ", "list src", "read src/a.c"]);
});

test("a source is read-only, unless it has an overlay, whose patch can be awaited", async () => {
  const { source } = repository((answer) => delay(1, answer));
  assert.match((await new Sandbox({ sources: { "/repo": source } }).execute("> /repo/new")).stderr, /Read-only/);
  const before = new Sandbox({ sources: { "/repo": { source, overlay: true } } });
  const box = before.fork();
  await box.execute("rm /repo/README");
  assert.throws(() => box.readFile("/repo/src/a.c"), FuelshError);
  assert.equal(await box.awaitSources(() => box.readFile("/repo/src/a.c")), "int a;\n");
  assert.match(await box.awaitSources(() => box.diff(before, "/repo")), /^-hello$/m);
});

test("a source's failure reaches the caller, and leaves the sandbox usable", async () => {
  for (const [list, message] of [
    [() => Promise.reject(new Error("offline")), /offline/],
    [() => [{ name: "a" }], /a file's size must be/],
    [() => [{ name: "../a", size: 1 }], /\.\.\/a/],
  ]) {
    const box = new Sandbox({ sources: { "/repo": new FileSource({ list, read: () => "" }) } });
    await assert.rejects(box.execute("ls /repo"), message);
    await assert.rejects(
      box.awaitSources(() => box.listDirectory("/repo")),
      message,
    );
    assert.equal(box.executeSync("echo fine").stdout, "fine\n");
  }
  const waiting = new Sandbox({ sources: { "/repo": repository(() => new Promise(() => {})).source } });
  assert.throws(() => waiting.executeSync("ls /repo"), /use execute\(\)/);
});
