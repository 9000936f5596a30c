// curl, wget and http over `fetch`: the real one against a loopback server, and mocks for names.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, beforeEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { FuelshError, Sandbox } from "./support.mjs";

const seen = [];
const routes = {
  "/api/echo": (response, { method, headers, body }) =>
    response.end(`${method} ${headers["x-note"]} ${body.toString("hex")}`),
  "/api/inside": (response) => response.writeHead(302, { location: "/api/echo", "set-cookie": ["a=1", "b=2"] }).end(),
  "/api/outside": (response) => response.writeHead(302, { location: "/admin" }).end(),
  "/api/packed": (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("plain")),
  "/api/busy": (response) => response.writeHead(seen.length > 1 ? 200 : 429, { "retry-after": "1" }).end("done"),
  "/api/silent": (response) => server.emit("held", response),
  "/api/endless": function pour(response) {
    response.write(Buffer.alloc(65_536), (error) => error || pour(response));
  },
};
const server = createServer(async (request, response) => {
  const { url, method, headers } = request;
  seen.push({ url, method, headers, body: await buffer(request), at: performance.now() });
  (routes[url] ?? (() => response.writeHead(404).end()))(response, seen.at(-1));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const API = `http://127.0.0.1:${server.address().port}/api`;

const online = (options) => new Sandbox({ allowNet: [API], env: { API }, ...options });
const mocked = (fetch, options) => new Sandbox({ allowNet: ["https://a.test"], fetch, ...options });

beforeEach(() => void seen.splice(0));
after(() => {
  server.closeAllConnections();
  server.close();
});

test("a request's method, headers and bytes arrive, from each command", async () => {
  const { stdout, stderr } = await online().execute(String.raw`
    printf '\0\377' | curl -sS -X PUT -H 'X-Note: hi' --data-binary @- $API/echo; echo
    wget -qO- --post-data=a $API/echo; echo
    http --ignore-stdin -b $API/echo X-Note:there; echo
    curl -s -w '%{http_code}' $API/missing`);
  assert.deepEqual([stdout, stderr], ["PUT hi 00ff\nPOST undefined 61\nGET there \n404", ""]);
});

test("what the list does not allow is never sent, even by way of a redirect", async () => {
  const script =
    "for path in /../admin /%2e%2e/admin /.%2E/admin '/..\\admin' 2 /outside; do curl -sL $API$path; echo $?; done";
  const { stdout, unsupported } = await online().execute(script);
  assert.equal(stdout, "7\n".repeat(6));
  assert.deepEqual([seen.map(({ url }) => url), unsupported[0].command], [["/api/outside"], "curl"]);
});

test("a redirect is followed with its cookies, and a packed body is unpacked once", async () => {
  const { stdout } = await online().execute("curl -sL -b '' $API/inside; curl -s --compressed $API/packed");
  assert.deepEqual([stdout, seen[1].headers.cookie.split("; ").sort()], ["GET undefined plain", ["a=1", "b=2"]]);
});

test("a retry waits for as long as a real server asks, and does not wait for a mock", async () => {
  assert.equal((await online().execute("curl -fs --retry 2 $API/busy")).stdout, "done");
  assert.ok(seen[1].at - seen[0].at >= 990);
  const busy = () => new Response("", { status: 429, headers: { "retry-after": "300" } });
  assert.equal((await mocked(busy).execute("curl -fs --retry 1 https://a.test; date +%M")).stdout, "05\n");
});

test("a time-out and a cancel each close the connection", async () => {
  const closed = () => once(server, "held").then(([response]) => once(response, "close"));
  const [{ status }] = await Promise.all([online().execute("curl -sm 1 $API/silent"), closed()]);
  const controller = new AbortController();
  server.once("held", () => controller.abort());
  const [{ trap }] = await Promise.all([
    online().execute("curl -s $API/silent", { signal: controller.signal }),
    closed(),
  ]);
  assert.deepEqual([status, trap.kind], [28, "cancelled"]);
});

test("an endless response meets the limits", async () => {
  assert.equal((await online({ limits: { memory: 2 ** 21 } }).execute("curl -s $API/endless")).trap.kind, "memory");
  assert.equal((await online({ limits: { fuel: 200_000 } }).execute("curl -s $API/endless")).trap.kind, "fuel");
  assert.equal((await online().execute("curl -s --max-filesize 100000 $API/endless")).status, 63);
});

test("the bill does not depend on how a response arrives", async () => {
  const bill = async (sizes) => {
    const pull = (stream) =>
      new Promise(setImmediate).then(() =>
        sizes.length ? stream.enqueue(new Uint8Array(sizes.pop())) : stream.close(),
      );
    const { stdout, fuel } = await mocked(() => new Response(new ReadableStream({ pull }))).execute(
      "curl -s https://a.test | wc -c",
    );
    return [stdout, fuel];
  };
  assert.deepEqual(await bill([1, 99_999, 7, 3, 99_990]), await bill([200_000]));
});

test("requests overlap, and a fork and a restored sandbox can make them", async () => {
  const waiting = [];
  const fetch = (url) =>
    new Promise((resolve) => waiting.push(() => resolve(new Response(url))) % 2 || waiting.splice(0).map((go) => go()));
  const box = mocked(fetch);
  for (const each of [box.fork(), Sandbox.restore(box.snapshot(), { allowNet: ["https://a.test"], fetch })]) {
    const { stdout } = await each.execute(
      "curl -so 1 https://me:pw@a.test/1 & curl -so 2 https://a.test/2; wait; cat 1 2",
    );
    assert.equal(stdout, "https://a.test/1https://a.test/2");
  }
});

test("a failure of fetch is the request's, and says why", async () => {
  const failing = (code) => () =>
    Promise.reject(new TypeError("fetch failed", { cause: Object.assign(new Error("no way"), { code }) }));
  for (const [fetch, status, message] of [
    [failing("ECONNREFUSED"), 7, /no way/],
    [failing("CERT_HAS_EXPIRED"), 35, /no way/],
    [() => assert.fail("thrown"), 7, /thrown/],
    [() => "text", 7, /fetch gives must be a Response, not string/],
  ]) {
    const result = await mocked(fetch).execute("curl -sS https://a.test");
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
  }
});

test("l_names_are_looked_up_only_by_the_hosts_resolver", async () => {
  const status = async (url, resolve) => {
    const box = mocked(() => new Response(), { allowNet: [url], resolve });
    return (await box.execute("curl -s $1", { args: [url] })).status;
  };
  assert.equal(await status("https://a.test"), 0);
  assert.equal(await status("http://localhost"), 7);
  assert.equal(await status("https://a.test", async () => ["203.0.113.1"]), 0);
  assert.equal(await status("https://a.test", async () => ["203.0.113.1", "10.0.0.1"]), 7);
  assert.equal(await status("https://a.test", () => Promise.reject(new Error("unknown"))), 6);
});

test("hooks deny a request, add a header that the script never sees, and see the response", async () => {
  const box = online();
  const answers = [];
  box.setHooks({
    beforeRequest: (request) => (request.method === "GET" ? request.setHeader("X-Note", "secret") : "read only"),
    afterRequest: ({ url }, { status, body }) => void answers.push([url, status, Buffer.from(body).toString()]),
  });
  const { stderr } = await box.execute("curl -sv $API/echo; curl -sS -d a $API/echo");
  assert.deepEqual([answers, seen.length], [[[`${API}/echo`, 200, "GET secret "]], 1]);
  assert.match(stderr, /denied by the host: read only/);
  assert.doesNotMatch(stderr, /secret/);
});

test("executeSync sends nothing, and a bad entry is refused", () => {
  assert.throws(() => mocked(assert.fail).executeSync("curl -s https://a.test"), /an HTTP request; use execute\(\)/);
  assert.throws(() => new Sandbox({ allowNet: ["a.test"] }), FuelshError);
});
