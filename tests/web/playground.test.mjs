// Keeping work and stepping are tested in both browsers, and the rest of the page in Chromium.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { EXAMPLES } from "../../host/web/dist/playground/examples.js";
import { DESKTOP, usePlayground } from "./browser.mjs";
import { ENDLESS, projectPath, Sandbox } from "./support.mjs";

const count = (text) => Number(/[\d,]*/.exec(text)[0].replaceAll(",", ""));

function testKeepingWork(ui) {
  const reload = () => ui.page.reload().then(() => ui.status("Ready"));

  test("a script and its settings outlast a reload, an example, and an edit of that example", async () => {
    await ui.enter("echo mine é", "10,000");
    await ui.page.check("#linux");
    await reload();
    assert.deepEqual(
      [await ui.script(), await ui.page.inputValue("#limit"), await ui.page.isChecked("#linux")],
      ["echo mine é", "10000", true],
    );
    await ui.page.selectOption("#examples", { label: EXAMPLES[0].title });
    assert.equal(await ui.text("#notice"), "The fuel limit is now 100,000. --linux is now off.");
    await ui.page.fill("#source", "echo another");
    await ui.page.selectOption("#examples", { label: "echo mine é" });
    assert.equal(await ui.script(), "echo mine é");
    await ui.page.uncheck("#linux");
  });

  test("a link carries the script, does not run it, and gives way to a later edit", async () => {
    const script = "echo 'a+b & 100% #1'\n\techo \"ü😀\"\n";
    await ui.enter(script, "unlimited");
    await ui.press("Copy link");
    await ui.page.locator("#notice", { hasText: "The link is" }).waitFor();
    const link = await ui.page.evaluate(() => location.href);
    await ui.enter("echo later");
    await reload();
    assert.equal(await ui.script(), "echo later");
    await ui.page.evaluate(() => [localStorage, sessionStorage].forEach((each) => each.clear()));
    await ui.page.evaluate((href) => history.replaceState(null, "", href), link);
    await reload();
    assert.deepEqual(
      [await ui.script(), await ui.page.inputValue("#limit"), await ui.text("#output")],
      [script, "Infinity", ""],
    );
  });

  test("a link of the first version still opens, in a page that is already there", async () => {
    await ui.page.evaluate(() => (location.hash = "v=1&fuel=4321&script=echo+%24%28%286*7%29%29"));
    await ui.page.locator("#notice", { hasText: "4,321" }).waitFor();
    await ui.move("Run");
    assert.equal(await ui.text("#output"), "42\n");
  });

  test("the caret stays in view after Enter at the end of a long line", async () => {
    await ui.enter(`echo ${"wide ".repeat(80)}`);
    await ui.page.keyboard.press("End");
    await ui.page.keyboard.type("!");
    assert.ok((await ui.page.locator("#editor").evaluate((pane) => pane.scrollLeft)) > 1_000);
    await ui.page.keyboard.type("\nx");
    const [code, gutter] = await Promise.all(
      ["#painted", "#gutter"].map((each) => ui.page.locator(each).boundingBox()),
    );
    assert.ok(code.x >= gutter.x + gutter.width - 1);
  });
}

function testStepping(ui) {
  async function linesVisited(button, most = 20) {
    const lines = [];
    while (lines.length < most && /Paused/.test(await ui.move(button)))
      lines.push(Number(await ui.text("#gutter .current .number")));
    return lines;
  }

  test("Step visits each line of a loop that only assigns, and no blank or comment", async () => {
    await ui.enter("total=0\n\n# sum\nfor i in 1 2; do\n  total=$((total+i))\ndone\necho $total\n");
    assert.deepEqual(await linesVisited("Step"), [1, 4, 5, 4, 5, 7]);
    assert.equal(await ui.text("#output"), "3\n");
  });

  test("Step and Back visit only this script's lines, and not those of source or bash -c", async () => {
    await ui.enter(
      "printf '\\n\\n\\n\\n\\n\\nx=1\\ny=2' >lib\nsource lib\nbash -c $'\\n\\n\\n\\n\\n\\n\\n\\ntrue'\n. lib",
    );
    assert.deepEqual(await linesVisited("Step"), [1, 2, 3, 4]);
    assert.deepEqual(await linesVisited("Back", 4), [4, 3, 2, 1]);
    assert.equal(await ui.button("Back").getAttribute("aria-disabled"), "true");
  });

  test("a breakpoint shows the variables, the callers and the output, and Back undoes them", async () => {
    const view = () => Promise.all(["#status", "#variables", "#call-stack", "#output"].map(ui.text));
    await ui.enter("f() {\n  local n=$1\n  echo $n\n  list+=($n)\n}\nf 1\nf 2");
    await ui.page.locator("#gutter .number").nth(3).click();
    await ui.move("Run");
    await ui.move("Continue");
    assert.deepEqual(await view(), ["Paused at line 4", "list=(1)\nn=2\n", "f", "1\n2\n"]);
    await ui.move("Back");
    assert.deepEqual(await view(), ["Paused at line 3", "list=(1)\nn=2\n", "f", "1\n"]);
    await ui.page.locator("#gutter .number").nth(3).click();
    await ui.move("Continue");
    assert.deepEqual(await view(), ["Finished with status 0", "list=(1 2)\n", "", "1\n2\n"]);
  });
}

describe("in Firefox", () => {
  const ui = usePlayground("Firefox");
  testKeepingWork(ui);
  testStepping(ui);
});

describe("in Chromium", () => {
  const ui = usePlayground("Chromium");
  const { text, status, press, enter, runToEnd } = ui;

  test("Run shows the output, the fuel, each line's share, the files and the bytecode", async () => {
    const box = new Sandbox();
    const { stdout, fuel, profile } = box.executeSync(EXAMPLES[0].script, { profile: true });
    assert.equal(await ui.page.evaluate(() => crossOriginIsolated), false);
    assert.equal(await ui.move("Run"), "Finished with status 0");
    await ui.page.screenshot({ path: projectPath("build-web/playground.png") });
    assert.deepEqual([await text("#output"), count(await text("#fuel"))], [stdout, fuel]);
    assert.equal(await ui.page.locator("#gauge").evaluate((meter) => meter.value), fuel / EXAMPLES[0].fuel);
    const costs = (await ui.page.locator("#gutter .cost").allTextContents()).map(count);
    for (const cost of profile.lines.filter(({ line }) => line > 0)) assert.equal(costs[cost.line - 1], cost.fuel);
    assert.equal(
      costs.reduce((sum, each) => sum + each, count(await text("#script-note"))),
      fuel,
    );
    await ui.page.getByRole("button", { name: "report.json" }).click();
    assert.equal(await text("#file-contents"), box.readFile("report.json"));
    assert.match(await text("#bytecode"), /access\.log/);
  });

  testKeepingWork(ui);
  testStepping(ui);

  test("what is typed while the page loads is kept", async () => {
    for (const slow of ["main.js", "fuelsh.wasm"]) {
      let release;
      const typed = new Promise((resolve) => (release = resolve));
      await ui.page.route(`**/${slow}`, (route) => typed.then(() => route.continue()), { times: 1 });
      await ui.page.goto(ui.url, { waitUntil: slow === "main.js" ? "commit" : "load" });
      await ui.page.fill("#source", `echo before ${slow}`);
      release();
      await status("Ready");
      assert.equal(await ui.script(), `echo before ${slow}`);
    }
  });

  test("F9 sets a breakpoint, which follows its line through an edit", async () => {
    await enter("a=1\nb=2");
    await ui.page.keyboard.press("F9");
    await enter("new=0\na=1\nb=2");
    assert.equal(await ui.move("Run"), "Paused at line 3");
    await ui.page.locator("#gutter .breakpoint").click();
  });

  test("an endless loop leaves the page responsive, and Stop keeps the keyboard's focus", async () => {
    await enter(`sh -c '${ENDLESS}'`, "unlimited");
    await ui.move("Step");
    for (const button of ["Step", "Run"]) {
      await press(button);
      await status("Running");
      await ui.page.waitForFunction(
        (earlier) => document.querySelector("#fuel").textContent !== earlier,
        await text("#fuel"),
      );
      await ui.button("Stop").press("Enter");
      await status("Stopped");
      assert.equal(await ui.page.evaluate(() => document.activeElement.id), "stop");
    }
  });

  test("a flood of output is cut to its end, under a note that stays in view", async () => {
    await runToEnd("seq 30000");
    assert.match(await text("#output"), /\n30000\n$/);
    assert.match(await text("#cut"), /^[\d,]+ earlier characters are not shown/);
    assert.ok(await ui.inView("#cut", ".panel"));
  });

  test("a trap in a child shell marks this script's line, in view, with advice for this page", async () => {
    await runToEnd(`echo start${"\n".repeat(59)}sh -c '${ENDLESS}'`, "10,000");
    assert.match(await text("#output"), /^start\nLine 60: out of fuel \(limit 10000\)\. Choose a higher fuel limit/);
    assert.equal(await text("#gutter .failed .number"), "60");
    assert.ok(await ui.inView("#gutter .failed", "#editor"));
    await ui.page.selectOption("#limit", { label: "100,000,000" });
    assert.match(await ui.page.innerText(".reading"), /Trapped: fuel\s+10,000 of 10,000 fuel/);
  });

  test("the caret's line has its bytecode in view", async () => {
    await enter(`${"echo filler\n".repeat(30)}echo sought`);
    await ui.page.locator("#bytecode .chosen", { hasText: "sought" }).waitFor();
    assert.ok(await ui.inView("#bytecode .chosen", "#bytecode"));
  });

  test("no output, a file outside the home, and an ended job are each reported", async () => {
    await runToEnd("mkdir -p /srv/out; >/srv/out/a.txt");
    assert.match(await ui.page.getAttribute("#output", "data-empty"), /no output/);
    assert.match(await text("#files"), /\/srv\/out\/a\.txt/);
    await runToEnd("sleep 9 &");
    assert.match(await text("#output"), /background job was ended/);
  });

  test("colour codes give colours, even when split, and stderr has a label", async () => {
    await runToEnd(String.raw`printf '\e[1;3'; printf '2mgo\e[0m\e[K \e[38;5;200;4mon\e[m\n'; echo oops >&2`);
    assert.deepEqual(await Promise.all(["#output", "#output .bold.fg2", "#output .underline"].map(text)), [
      "go on\noops\n",
      "go",
      "on",
    ]);
    const label = await ui.page
      .locator("#output .stderr")
      .evaluate((block) => getComputedStyle(block, "::before").content);
    assert.equal(label, '"stderr"');
  });

  test("the script, its output, its variables, its files and their names are shown as text", async () => {
    const markup = "<img src=x onerror=alert(1)><b>bold";
    await runToEnd(`v='${markup}'; echo "$v" | tee "$v" /dev/stderr; "$v"`);
    for (const pane of ["#painted", "#output", "#variables", "#files", "#file-contents", "#bytecode"]) {
      assert.ok((await text(pane)).includes(markup), pane);
    }
    assert.equal(await ui.page.locator("main img, main b, select img").count(), 0);
  });

  test("an open quote is reported on the line where it starts", async () => {
    await runToEnd('a=1\nb=2\necho "x\nc=3');
    assert.match(await text("#output"), /line 3: unexpected EOF/);
    assert.match(await text("#bytecode"), /unexpected EOF/);
  });

  test("on a phone, messages wrap and the gutter is narrow", async () => {
    await ui.page.setViewportSize({ width: 390, height: 800 });
    await runToEnd(`echo "a line that is wider than any phone's screen can show at once"\n${ENDLESS}`);
    await ui.page.screenshot({ path: projectPath("build-web/playground-phone.png"), fullPage: true });
    for (const pane of ["html", "#output"])
      assert.ok(await ui.page.locator(pane).evaluate((each) => each.scrollWidth <= each.clientWidth));
    assert.ok((await ui.page.locator("#gutter").boundingBox()).width < 90);
    await ui.page.setViewportSize(DESKTOP);
  });

  test("each example comes to the end that it is meant to", async () => {
    const endings = [
      /status 0/,
      /status 0/,
      /status 0/,
      /status 0.*cleaning up.*still says kept/s,
      /Trapped: fuel/,
      /Trapped: (tasks|memory)/,
    ];
    assert.equal(endings.length, EXAMPLES.length);
    for (const [index, ending] of endings.entries()) {
      await ui.page.selectOption("#examples", { label: EXAMPLES[index].title });
      assert.match((await ui.move("Run")) + (await text("#output")), ending);
    }
  });
});
