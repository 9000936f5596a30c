// Drives the playground in a headless browser, which CHROMIUM or FIREFOX names if it is not on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, before } from "node:test";
import { chromium, firefox } from "playwright-core";
import { serve } from "../../host/web/tools/server.js";

const onPath = (name) => String(execFileSync("sh", ["-c", 'command -v "$0"', name])).trim();

// Neither browser looks up a name, so neither can call home.
const LAUNCHERS = {
  Chromium: () =>
    chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    }),
  // This channel speaks WebDriver BiDi, which an unpatched Firefox understands. Playwright 1.66 asks more of it than
  // Debian's has.
  Firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
      firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5 },
    }),
};

export const DESKTOP = { width: 1360, height: 860 };

/** Opens the page for the tests of the enclosing suite, each of which fails if the page logs an error. */
export function usePlayground(browserName) {
  let site, browser;
  const complaints = [];
  const ui = {
    page: undefined,
    url: undefined,
    text: (selector) => ui.page.textContent(selector),
    button: (name) => ui.page.getByRole("button", { name, exact: true }),
    press: (name) => ui.button(name).click(),
    status: (expected) => ui.page.locator("#status", { hasText: expected }).waitFor(),
    script: () => ui.page.inputValue("#source"),
    async enter(script, limit = "1,000,000") {
      await ui.page.selectOption("#limit", { label: limit });
      await ui.page.fill("#source", script);
    },
    /** Presses the button, and gives the status at which the run comes to rest. */
    async move(name) {
      await ui.page.locator("#status").evaluate((status) => status.replaceChildren());
      await ui.press(name);
      await ui.status(/Paused|Finished|Trapped|Stopped|failed/);
      return ui.text("#status");
    },
    async runToEnd(script, limit) {
      await ui.enter(script, limit);
      assert.match(await ui.move("Run"), /Finished|Trapped/);
    },
    /** Whether the start of the element can be seen inside the pane. */
    inView: (selector, pane) =>
      ui.page
        .locator(selector)
        .first()
        .evaluate((element, outer) => {
          const { top } = element.getBoundingClientRect();
          const box = element.closest(outer).getBoundingClientRect();
          return top >= box.top && top + 10 <= box.bottom;
        }, pane),
  };
  before(async () => {
    site = await serve(0);
    ui.url = site.url;
    browser = await LAUNCHERS[browserName]();
    const page = (ui.page = await (await browser.newContext({ viewport: DESKTOP })).newPage());
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => request.url().startsWith(site.url) || complaints.push(request.url()));
    await page.goto(site.url);
    await ui.status("Ready");
  });
  afterEach(async () => {
    if (await ui.page.locator('#stop[aria-disabled="false"]').count()) await ui.move("Stop");
    assert.deepEqual(complaints.splice(0), []);
  });
  after(async () => {
    await browser?.close();
    site.server.closeAllConnections();
    site.server.close();
  });
  return ui;
}
