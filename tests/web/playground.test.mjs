// Drives the playground in headless Chromium, which CHROMIUM names if it is not on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { after, afterEach, before, test } from "node:test";
import { EXAMPLES } from "../../host/web/dist/playground/examples.js";
import { serve } from "../../host/web/tools/server.js";
import { ENDLESS, projectPath, Sandbox } from "./support.mjs";

const { chromium } = createRequire(projectPath("host/web/"))("playwright-core");

let site, browser, page;
const complaints = [];

const text = (selector) => page.textContent(selector);
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const status = (expected) => page.locator("#status", { hasText: expected }).waitFor();
const fuelShown = async () => Number((await text("#fuel")).replaceAll(",", ""));

async function enter(script, limit = "1,000,000") {
  await page.selectOption("#limit", { label: limit });
  await page.fill("#source", script);
}

async function runToEnd(script) {
  await enter(script);
  await press("Run");
  await status(/Finished|Trapped/);
}

before(async () => {
  site = await serve(0);
  const executablePath = process.env.CHROMIUM ?? String(execFileSync("sh", ["-c", "command -v chromium"])).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  page = await browser.newPage({ viewport: { width: 1360, height: 860 }, colorScheme: "dark" });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(site.url) || complaints.push(request.url()));
  await page.goto(site.url);
  await status("Ready");
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(async () => {
  await browser?.close();
  site.server.close();
});

test("Run shows the output, the fuel, each line's share, the files and the bytecode", async () => {
  const box = new Sandbox();
  const { stdout, fuel, profile } = box.executeSync(EXAMPLES[0].script, { profile: true });
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);
  await press("Run");
  await status("Finished with status 0");
  await page.screenshot({ path: projectPath("build-web/playground.png") });
  assert.equal(await text("#output"), stdout);
  assert.equal(await fuelShown(), fuel);
  assert.equal(await page.locator("#gauge").evaluate((meter) => meter.value), fuel / EXAMPLES[0].fuel);
  const costs = await page.locator("#gutter .cost").allTextContents();
  for (const cost of profile.lines.filter(({ line }) => line > 0)) {
    assert.equal(costs[cost.line - 1], cost.fuel.toLocaleString("en"));
  }
  await page.getByRole("button", { name: "report.json" }).click();
  assert.equal(await text("#file-contents"), box.readFile("report.json"));
  assert.match(await text("#bytecode"), /access\.log/);
});

test("Step goes a line at a time, into functions, and Continue runs the rest", async () => {
  await enter("f() {\n  echo in\n}\necho one\nf\necho two");
  const visits = [];
  while (visits.at(-1)?.[0] !== "6") {
    await press("Step");
    await status("Paused");
    visits.push([await text("#gutter .current .number"), await text("#call-stack"), await text("#output")]);
  }
  assert.deepEqual(visits.slice(-4), [
    ["4", "", ""],
    ["5", "", "one\n"],
    ["2", "f", "one\n"],
    ["6", "", "one\nin\n"],
  ]);
  await press("Continue");
  await status("Finished");
  assert.equal(await text("#output"), "one\nin\ntwo\n");
});

test("an endless loop leaves the page responsive, whether it is run or stepped", async () => {
  await enter(ENDLESS, "unlimited");
  await press("Run");
  await status("Running");
  const shown = await text("#fuel");
  await page.waitForFunction((earlier) => document.querySelector("#fuel").textContent !== earlier, shown);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await press("Stop");
  await status("Stopped");
  await press("Step");
  await press("Step");
  await status("Paused at line 1");
  await press("Stop");
  await status("Stopped");
});

test("a flood of output is cut to its end, and says so", async () => {
  await runToEnd("seq 30000");
  assert.match(await text("#output"), /^[\d,]+ earlier characters are not shown\n.*\n30000\n$/s);
});

test("running out of fuel fills the gauge and marks the line", async () => {
  await runToEnd(`echo start\n${ENDLESS}`);
  assert.match(await text("#output"), /^start\nfuelsh: line 2: out of fuel/);
  assert.deepEqual([await fuelShown(), await text("#gutter .failed .number")], [1_000_000, "2"]);
});

test("the script, its output, its files and their names are shown as text", async () => {
  const markup = "<img src=x onerror=alert(1)><b>bold";
  await runToEnd(`echo '${markup}' | tee '${markup}' /dev/stderr; '${markup}'`);
  for (const pane of ["#painted", "#output", "#files", "#file-contents", "#bytecode"]) {
    assert.ok((await text(pane)).includes(markup), pane);
  }
  assert.equal(await page.locator("main img, main b").count(), 0);
});

test("a syntax error is shown", async () => {
  await runToEnd("if then");
  assert.match(await text("#output"), /syntax error/);
  assert.match(await text("#bytecode"), /syntax error/);
});

test("each example comes to the end that it is meant to", async () => {
  const endings = [/status 0/, /status 0/, /status 0/, /Trapped: fuel/, /Trapped: (tasks|memory)/];
  assert.equal(endings.length, EXAMPLES.length);
  for (const [index, ending] of endings.entries()) {
    await page.selectOption("#examples", { index });
    await press("Run");
    await status(ending);
  }
});
