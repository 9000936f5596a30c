import assert from "node:assert/strict";
import { test } from "node:test";
import { FuelshError, Image, Sandbox } from "./support.mjs";

const run = (options, script) => new Sandbox(options).executeSync(script).stdout;

test("linux enforces modes, but not on root", () => {
  const script = "echo a >f; chmod a-w f; echo b >f; cat f; id -u";
  assert.deepEqual([run({ linux: true }, script), run({ linux: true, user: "root" }, script)], ["a\n1000\n", "b\n0\n"]);
});

test("sh is dash with linux, unless it is named", () => {
  const script = "sh -c 'echo ${BASH_VERSION:+bash}'";
  assert.deepEqual(
    [{}, { linux: true }, { linux: true, sh: "bash" }, { sh: "dash" }].map((each) => run(each, script)),
    ["bash\n", "\n", "bash\n", "\n"],
  );
  assert.throws(() => new Sandbox({ sh: "zsh" }), /sh must be one of bash, dash, not zsh/);
});

test("a checker can outrank a submission", () => {
  const box = new Sandbox({ linux: true });
  assert.notEqual(box.executeSync("echo 'exit 0' >/usr/bin/diff").status, 0);
  box.resetShell({ user: "root" });
  assert.equal(box.executeSync("whoami; diff <(echo a) <(echo b) >/dev/null; echo $?").stdout, "root\n1\n");
});

test("an image is shared by sandboxes that outlive it, and a damaged one is refused", () => {
  const tar = new Sandbox().executeSync("mkdir -p app; echo base >app/data; tar --zstd -cf - app").stdoutBytes;
  const image = Image.fromTar(tar);
  const [first, second] = [1, 2].map(() => new Sandbox({ image, linux: true, user: "root" }));
  image.dispose();
  assert.equal(first.executeSync("echo more >>/app/data; cat /app/data").stdout, "base\nmore\n");
  assert.equal(second.executeSync("cat /app/data").stdout, "base\n");
  assert.throws(() => Image.fromTar(tar.subarray(0, 40)), FuelshError);
  assert.throws(() => new Sandbox({ image: tar }), /image must be an Image/);
});
