// The packed tarball, installed in an empty project outside the checkout.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { projectPath, version } from "./support.mjs";

const project = mkdtempSync(join(tmpdir(), "fuelsh-package-"));

function run(command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: project, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function examplesIn(path) {
  return [...readFileSync(path, "utf8").matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
}

// Each example prints what its comments promise.
function checkExamples(path) {
  const code = examplesIn(path).join("\n");
  const promised = [...code.matchAll(/console\.log\(.*\); +\/\/ (.*)/g)].map(([, line]) => line);
  writeFileSync(join(project, "example.js"), code);
  assert.ok(promised.length > 0);
  assert.deepEqual(run(process.execPath, "example.js").split("\n").filter(Boolean), promised);
}

before(() => {
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", projectPath(`build-web/fuelsh-${version()}.tgz`));
});
after(() => rmSync(project, { recursive: true }));

test("it brings its licence, and no other package", () => {
  assert.deepEqual(readdirSync(join(project, "node_modules")), [".package-lock.json", "fuelsh"]);
  assert.deepEqual(readdirSync(join(project, "node_modules/fuelsh")), ["LICENSE", "README.md", "dist", "package.json"]);
  assert.match(readFileSync(join(project, "node_modules/fuelsh/dist/library/NOTICES.txt"), "utf8"), /==== pcre2 10\.\S+ ====/);
});

test("the example in its README runs", () => checkExamples(join(project, "node_modules/fuelsh/README.md")));

test("the examples in the guide run", () => checkExamples(projectPath("docs/web.md")));

test("CommonJS can import it, and find its WebAssembly", () => {
  const code = `import("fuelsh").then(async ({ init, Sandbox }) => {
    await init(require("node:fs").readFileSync(require.resolve("fuelsh/fuelsh.wasm")));
    process.stdout.write(new Sandbox().executeSync("echo $((6 * 7))").stdout);
  })`;
  assert.equal(run(process.execPath, "--input-type=commonjs", "-e", code), "42\n");
});

test("its declarations accept good use, and refuse bad", () => {
  const code = `import { init, Sandbox, type Result } from "fuelsh";
    await init();
    using box = new Sandbox({ limits: { fuel: 1e6 } });
    box.command("upper", async (call) => call.stdin.toUpperCase());
    box.setHooks({ beforeCommand: ({ name }) => (name === "rm" ? "no" : undefined) });
    const result: Result = await box.execute("echo hi | upper");
    console.log(result.stdout.trim(), result.trap?.kind);
    // @ts-expect-error: limits go under their own field
    export const misuse = () => new Sandbox({ fuel: 1 });`;
  writeFileSync(join(project, "typed.ts"), code);
  const tsc = projectPath("host/web/node_modules/typescript/bin/tsc");
  run(process.execPath, tsc, "--strict", "--target", "es2022", "--module", "nodenext", "typed.ts");
  assert.equal(run(process.execPath, "typed.js"), "HI undefined\n");
});

test("the project's README adds it to the Vercel AI SDK", () => {
  symlinkSync(projectPath("host/web/node_modules/ai"), join(project, "node_modules/ai"));
  copyFileSync(projectPath("tests/web/scripted_model.mjs"), join(project, "scripted_model.mjs"));
  const code = `import { scriptedModel } from "./scripted_model.mjs";
    const model = scriptedModel([{ command: "awk -F, '{ n += $2 } END { print n }' orders.csv" }]);
    ${examplesIn(projectPath("README.md")).find((example) => example.includes("fuelsh/ai"))}`;
  writeFileSync(join(project, "agent.js"), code);
  assert.match(run(process.execPath, "agent.js"), /^7\n/);
});

test("each adapter is exported", () => {
  const code = `for (const name of ["ai", "deepagents", "openai-agents"]) fs.accessSync(require.resolve("fuelsh/" + name))`;
  run(process.execPath, "--input-type=commonjs", "-e", code);
});
