import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { ENDLESS, FuelshError, projectPath, Sandbox } from "./support.mjs";

const SET_UP = String.raw`
  declare -A table=([é]=1); list=([5000000000]=far); declare -i big=2**62; export SHARED=yes
  greet() { echo "hello, $1"; }
  mkdir -p deep/er; cd deep; printf '\0\377' > er/bytes; chmod 750 er/bytes; ln -s er link
  set -o pipefail; sleep 1h; : $RANDOM`;
const PROBE = `
  declare -p table list big SHARED; greet you; pwd; od -An -tx1 er/bytes; stat -c '%a %y' er/bytes; readlink link
  set -o | grep pipefail; date +%T.%N; echo $RANDOM`;

// Each gives the script's output followed by its fuel, and the snapshot that it leaves.
function natively(script, snapshot = "") {
  const { error, status, stdout, stderr } = spawnSync(projectPath("build/tests/web/native_snapshot"), [script], {
    input: snapshot,
  });
  assert.ifError(error);
  assert.equal(status, 0, String(stderr));
  return { report: String(stderr), snapshot: new Uint8Array(stdout) };
}

function here(script, snapshot) {
  const box = snapshot ? Sandbox.restore(snapshot) : new Sandbox();
  const { stdout, fuel } = box.executeSync(script, { mergeOutput: true });
  return { report: stdout + fuel, snapshot: box.snapshot() };
}

test("a native snapshot opens under Node", () => {
  const { snapshot } = natively(SET_UP);
  const { report } = here(PROBE, snapshot);
  assert.match(report, /\[5000000000\]="far".*hello, you\n\/home\/user\/deep\n 00 ff\n750 /s);
  assert.equal(report, natively(PROBE, snapshot).report);
});

test("a snapshot made under Node opens natively", () => {
  assert.equal(natively(PROBE, here(SET_UP).snapshot).report, natively(PROBE, natively(SET_UP).snapshot).report);
});

test("both builds write the same bytes", () => {
  assert.deepEqual(here(SET_UP).snapshot, natively(SET_UP).snapshot);
});

test("a restored sandbox takes new limits", () => {
  assert.equal(Sandbox.restore(new Sandbox().snapshot(), { limits: { fuel: 999 } }).executeSync(ENDLESS).fuel, 999);
});

test("a damaged snapshot is refused", () => {
  const { snapshot } = here(SET_UP);
  for (const damaged of [new Uint8Array(), snapshot.subarray(0, -1), snapshot.with(0, snapshot[0] ^ 1)]) {
    assert.throws(() => Sandbox.restore(damaged), FuelshError);
  }
});
