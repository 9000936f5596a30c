// `fuelsh mcp`, through the official client.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const root = fileURLToPath(new URL("../..", import.meta.url));

async function connect(t, server, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(new StdioClientTransport({ ...server, env: { PATH: join(root, "build") } }));
  t.after(() => client.close());
  const call = async (name, args, settings) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, settings);
    return (isError ? "ERROR " : "") + content[0].text;
  };
  return { client, call, bash: (command) => call("bash", { command }) };
}

const mcp = (...args) => ({ command: "fuelsh", args: ["mcp", ...args] });

function project(t) {
  const folder = mkdtempSync(join(tmpdir(), "fuelsh-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "src"));
  writeFileSync(join(folder, "src/a.txt"), "one\n");
  return folder;
}

test("the README's lines add it to a client", async (t) => {
  const folder = project(t);
  const lines = /```json\n(\{"mcpServers".*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8"))[1];
  const { bash } = await connect(t, JSON.parse(lines.replace("/path/to/project", folder)).mcpServers.fuelsh);
  assert.equal(await bash("echo two >> src/a.txt; cat src/a.txt"), "one\ntwo\n");
  assert.equal(readFileSync(join(folder, "src/a.txt"), "utf8"), "one\n");
});

for (const options of [[], ["--isolate"]]) {
  test(`the tools share one session ${options}`, async (t) => {
    const { client, call, bash } = await connect(t, mcp("--max-output", "1k", ...options));
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name), ["bash", "read_file", "write_file", "edit_file"]);
    assert.match(tools[0].description, / awk .*no network.*1 KiB/s);

    assert.equal(await bash("cd /tmp; (sleep 60; echo é > late) &"), "[no output]\n");
    assert.equal(await call("write_file", { path: "d/f", content: 'a "b"\na\n' }), "Wrote d/f");
    assert.match(await call("edit_file", { path: "d/f", old_string: "a", new_string: "c" }), /^ERROR .*more than once/);
    await call("edit_file", { path: "d/f", old_string: "a", new_string: "c", replace_all: true });
    assert.equal(await bash("wait; cat d/f late; seq 1000 > long"), 'c "b"\nc\né\n');
    assert.equal(await call("read_file", { path: "long", offset: 9, limit: 2 }),
      "9\n10\n[lines 9 to 10 of 1000; give offset 11 for more]");
    assert.match(await call("read_file", { path: "long" }), /^1\n.*\n283\n\[lines 1 to 283 of 1000/s);
    assert.match(await bash("cat long"), /^1\n.*bytes dropped.*\n1000\n\[the output was too long/s);
  });
}

test("the model hears what went wrong", async (t) => {
  const { call, bash } = await connect(t, mcp("--fuel", "100k"));
  assert.match(await bash("v=1; gcc a.c"), /^ERROR .*\[unsupported in this sandbox: gcc: .*\[exit status 127\]/s);
  assert.match(await bash("while :; do :; done"), /^ERROR .*stopped by the sandbox \(fuel\)/s);
  assert.match(await bash("echo 'open"), /^ERROR .*unexpected EOF/);
  assert.equal(await call("bash", { script: "ls" }), "ERROR bash has no argument script");
  assert.equal(await call("read_file", { path: "/tmp" }), "ERROR cannot read /tmp: Is a directory");
  assert.match(await call("write_file", { path: "~/f", content: "" }), /^ERROR path: ~ is not expanded/);
  assert.equal(await bash("cat; echo $v"), "1\n");
});

test("the file tools have no more rights than the shell", async (t) => {
  const { call } = await connect(t, mcp("--linux"));
  assert.equal(await call("write_file", { path: "/etc/x", content: "" }), "ERROR cannot write /etc/x: Permission denied");
  assert.equal(await call("write_file", { path: "/tmp/x", content: "" }), "Wrote /tmp/x");
});

test("a call that the client gives up is cancelled", async (t) => {
  const { call, bash } = await connect(t, mcp("--fuel", "unlimited", "--timeout", "unlimited"));
  await assert.rejects(call("bash", { command: "while :; do :; done" }, { timeout: 100 }));
  assert.equal(await bash("echo $?"), "125\n");
});

test("it may write to the host, and serve a client that first asks for a newer protocol", async (t) => {
  const folder = project(t);
  const { call } = await connect(t, mcp("--mount-rw", `${folder}:/w`), { versionNegotiation: { mode: "auto" } });
  await call("edit_file", { path: "/w/src/a.txt", old_string: "one", new_string: "two" });
  assert.equal(readFileSync(join(folder, "src/a.txt"), "utf8"), "two\n");
});
