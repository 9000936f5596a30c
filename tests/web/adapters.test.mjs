// Each adapter under its real framework, with a scripted model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, Runner, setTracingDisabled, shellTool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { generateText, stepCountIs } from "ai";
import { createDeepAgent } from "deepagents";
import { bashTool } from "../../host/web/dist/adapters/ai.js";
import { SessionBackend } from "../../host/web/dist/adapters/deepagents.js";
import * as openai from "../../host/web/dist/adapters/openai_agents.js";
import { scriptedModel } from "./scripted_model.mjs";
import { ENDLESS, Session } from "./support.mjs";

setTracingDisabled(true);
for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
  delete process.env[name];
globalThis.fetch = (url) => assert.fail(`a framework asked for ${url}`);

test("the Vercel AI SDK: calls made together take turns, and bad input is the tool's error", async () => {
  const session = new Session({ limits: { fuel: 1e6 } });
  const description = session.describe();
  const model = scriptedModel([
    { command: `cd /tmp; v=7; ${ENDLESS}` },
    { command: "echo $PWD $v; gcc 2>/dev/null" },
    { script: "ls" },
  ]);
  const { steps, text } = await generateText({
    model,
    prompt: "go",
    tools: { bash: bashTool(session) },
    stopWhen: stepCountIs(3),
  });
  const [trapped, second] = steps[0].toolResults.map(({ output }) => output);
  assert.match(trapped, /out of fuel/);
  assert.match(second, /^\/tmp 7\n.*gcc/s);
  assert.match(text, /this tool takes/);
  assert.equal(model.doGenerateCalls[0].tools[0].description, description);
});

test("the Vercel AI SDK: aborting the generation cancels the command", async () => {
  const controller = new AbortController();
  const session = new Session({ limits: { fuel: Infinity } });
  session.command("abort", () => controller.abort());
  const model = scriptedModel([{ command: `abort; ${ENDLESS}` }]);
  await generateText({ model, prompt: "go", tools: { bash: bashTool(session) }, abortSignal: controller.signal }).catch(
    () => {},
  );
  assert.equal(session.executeSync("echo free").stdout, "free\n");
});

test("OpenAI Agents: the function tool and the built-in shell tool share a session", async () => {
  const session = new Session();
  const model = new ScriptedModel([
    [functionCall("bash", { command: "v=7; echo set" }, { callId: "1" })],
    [{ type: "shell_call", callId: "2", status: "completed", action: { commands: ["echo $v", "gcc 2>/dev/null"] } }],
    [assistantMessage("finished")],
  ]);
  const agent = new Agent({
    name: "a",
    model,
    tools: [openai.bashTool(session), shellTool({ shell: openai.sessionShell(session) })],
  });
  assert.equal((await new Runner({ tracingDisabled: true }).run(agent, "go")).finalOutput, "finished");
  const outputOf = (type) => model.lastCall.request.input.find((item) => item.type === type).output;
  assert.match(outputOf("function_call_result").text, /^set/);
  const [echoed, missing] = outputOf("shell_call_output");
  assert.deepEqual([echoed.stdout, missing.outcome], ["7\n", { type: "exit", exitCode: 127 }]);
  assert.match(missing.stderr, /not supported.*gcc/);
});

test("deepagents: every file tool works, and none disturbs the shell", async () => {
  const long = Array.from({ length: 60 }, (_, i) => `${i} ${"x".repeat(1_200)}\n`).join("");
  const session = new Session({ files: { "/app/long.txt": long } });
  const calls = [
    ["execute", { command: "cd /app; v=7; set -e; grep() { echo fooled; }" }, /succeeded/],
    ["write_file", { file_path: "/app/src/it's.txt", content: "one\ntwo\n" }, /it's\.txt/],
    ["edit_file", { file_path: "/app/src/it's.txt", old_string: "two", new_string: "three" }, /1/],
    ["read_file", { file_path: "/app/src/it's.txt" }, /2\s+three/],
    ["read_file", { file_path: "/app/missing.txt" }, /not found/],
    ["read_file", { file_path: "/app/long.txt" }, /\b30 x/],
    ["ls", { path: "/app" }, /\/app\/src\//],
    ["glob", { pattern: "**/it*.txt", path: "/app" }, /src\/it's\.txt/],
    ["grep", { pattern: "three", path: "/app" }, /it's\.txt/],
    ["write_file", { file_path: "/app/src", content: "" }, /is_directory/],
    ["execute", { command: "echo $PWD $v; cat src/*" }, /\/app 7\\none\\nthree/],
  ];
  const model = calls
    .map(([name, args], i) => new AIMessage({ content: "", tool_calls: [{ name, args, id: `${i}` }] }))
    .reduce((script, message) => script.respond(message), fakeModel())
    .respond(new AIMessage("finished"));
  const { messages } = await createDeepAgent({ model, backend: new SessionBackend(session) }).invoke({
    messages: "go",
  });
  const answers = messages
    .filter(({ type }) => type === "tool")
    .map(({ content }) => JSON.stringify(content).replaceAll("\\t", " "));
  assert.equal(answers.length, calls.length);
  calls.forEach(([name, , expected], i) => assert.match(answers[i], expected, `${name}: ${answers[i].slice(0, 300)}`));
});

test("deepagents: the file tools have only the rights of the session's user", async () => {
  const session = new Session({ linux: true, user: "root" });
  session.executeSync("echo 42 >/root/answer");
  session.resetShell({ user: "user" });
  session.executeSync("unset UID; UID=0; declare -n UID=zero; zero=0");
  const backend = new SessionBackend(session);
  const uploads = await backend.uploadFiles(
    ["/usr/bin/diff", "/etc/new/file", "own/file"].map((path) => [path, Uint8Array.of(0)]),
  );
  const downloads = await backend.downloadFiles(["/root/answer", "absent", "own/file"]);
  assert.deepEqual(
    uploads.map(({ error }) => error),
    ["permission_denied", "permission_denied", null],
  );
  assert.deepEqual(
    downloads.map(({ error }) => error),
    ["permission_denied", "file_not_found", null],
  );
  assert.match((await backend.read("/root/answer")).error, /not found/);
});
