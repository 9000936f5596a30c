// A script gives the same output, status and fuel in WebAssembly as in the native build: every case of spec_cases/, and
// those of port_cases.mjs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { portCases } from "./port_cases.mjs";
import { projectPath, Sandbox } from "./support.mjs";

// The default, which each job must state once the batch's own ceiling is lifted.
const DEPTH = 10_000;

// `linux sh=bash`, whose names are both a job's fields and a sandbox's options.
function optionsOf(words) {
  return Object.fromEntries(words.map((word) => word.split("=")).map(([name, value = true]) => [name, value]));
}

// What the cases expect is not read here: the native tests check that.
function scriptsOf(file) {
  const text = readFileSync(projectPath(`spec_cases/${file}`), "utf8");
  return [...text.matchAll(/^### (.*)\n([^]*?)^### (?:expect\n[^]*?^### )?end$/gm)].map(([, name, body]) => ({
    name,
    script: body.replace(/^### .*\n/gm, ""),
    options: optionsOf(/^### options: (.*)/m.exec(body)?.[1].split(" ") ?? []),
  }));
}

function runNatively(cases) {
  const input = cases.map(({ script, limits, options }) => JSON.stringify({ script, ...options, limits: { depth: DEPTH, ...limits } }) + "\n").join("");
  const lines = execFileSync(projectPath("build/fuelsh"), ["batch", "--max-depth", "unlimited", "-"], { input, maxBuffer: Infinity });
  return lines.toString().trimEnd().split("\n").map(JSON.parse).map((result) => {
    const bytes = (name) => Buffer.from(result[name] ?? result[`${name}_base64`], name in result ? "utf8" : "base64");
    return summary(result, bytes("stdout"), bytes("stderr"));
  });
}

function runHere({ script, limits, options }) {
  const sandbox = new Sandbox({ limits, ...options });
  try {
    const result = sandbox.executeSync(script);
    return summary(result, Buffer.from(result.stdoutBytes), Buffer.from(result.stderrBytes));
  } finally {
    sandbox.dispose();
  }
}

// When memory runs out depends on the sizes of the standard library's own types, and so does the fuel by then.
function summary({ status, fuel, trap }, stdout, stderr) {
  return {
    status,
    trap: trap?.kind,
    fuel: trap?.kind === "memory" ? undefined : Number(fuel),
    stdout: stdout.toString("latin1"),
    stderr: stderr.toString("latin1"),
  };
}

function assertSameAsNative(cases) {
  assert.ok(cases.length > 0);
  const native = runNatively(cases);
  const byName = (results) => cases.map(({ name }, i) => ({ name, ...results[i] }));
  assert.deepEqual(byName(cases.map(runHere)), byName(native));
}

for (const file of readdirSync(projectPath("spec_cases"), { recursive: true }).sort()) {
  if (file.endsWith(".cases")) test(file, () => assertSameAsNative(scriptsOf(file)));
}

for (const each of portCases) test(each.name, () => assertSameAsNative([each]));
