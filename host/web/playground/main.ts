// The page's controls, and the one run that they drive.
import { disassemble, init, Sandbox, type Result, type Run } from "../library/index.js";
import { byId, formatCount, formatSize } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { FilesPane } from "./files.js";
import { OutputPane } from "./output.js";

// A step looks at the line after each unit of fuel, and gives up on a line that goes on for this long.
const LONGEST_STEP_MS = 100;
const REDRAW_MS = 100;

const buttons = {
  run: byId("run", HTMLButtonElement),
  step: byId("step", HTMLButtonElement),
  stop: byId("stop", HTMLButtonElement),
};
const examples = byId("examples", HTMLSelectElement);
const limit = byId("limit", HTMLSelectElement);
const summary = byId("summary", HTMLElement);
const output = new OutputPane();
const files = new FilesPane();
const editor = new Editor(showBytecode);

let sandbox: Sandbox | undefined;
let run: Run | undefined;
let running = false;

function showBytecode(): void {
  let listing: string;
  try {
    listing = disassemble(editor.text);
  } catch (error) {
    listing = error instanceof Error ? error.message : String(error);
  }
  byId("bytecode", HTMLPreElement).textContent = listing;
}

function showFuel(fuel: number): void {
  byId("fuel", HTMLElement).textContent = formatCount(fuel);
  byId("gauge", HTMLMeterElement).value = fuel / Number(limit.value);
}

function showStatus(text: string, tone: "good" | "bad" | "plain" = "plain"): void {
  const status = byId("status", HTMLElement);
  status.textContent = text;
  status.dataset.tone = tone;
  const paused = running ? undefined : run;
  buttons.run.textContent = paused ? "Continue" : "Run";
  buttons.run.disabled = buttons.step.disabled = running;
  buttons.stop.disabled = !run;
  examples.disabled = limit.disabled = editor.locked = run !== undefined;
  editor.showPausedAt(paused?.line ?? 0);
  const callers = paused?.callStack.map((frame) => frame.function).reverse();
  byId("call-stack", HTMLElement).textContent = callers?.join(" › ") ?? "";
}

function clearResults(): void {
  files.clear();
  output.clear();
  editor.showFuel(null);
  summary.textContent = "";
  showFuel(0);
}

function start(): Run {
  clearResults();
  sandbox?.dispose();
  sandbox = new Sandbox({ limits: { fuel: Number(limit.value) } });
  return sandbox.start(editor.text, { profile: true, onOutput: output.write.bind(output) });
}

function showResult({ status, trap, unsupported, fuel, peakMemory, profile }: Result): void {
  run = undefined;
  output.end();
  if (trap) output.writeLine("stderr", trap.message);
  for (const { line, command, what } of unsupported) {
    output.writeLine("note", `Not supported, on line ${line}: ${command}: ${what}`);
  }
  output.draw();
  showFuel(fuel);
  editor.showFuel(profile);
  if (trap) editor.showFailureAt(trap.line);
  if (sandbox) files.show(sandbox);
  summary.textContent = `peak memory ${formatSize(peakMemory)}`;
  if (trap?.kind === "cancelled") showStatus("Stopped");
  else if (trap) showStatus(`Trapped: ${trap.kind}`, "bad");
  else showStatus(`Finished with status ${status}`, status === 0 ? "good" : "bad");
}

async function runToEnd(): Promise<void> {
  const current = (run ??= start());
  running = true;
  showStatus("Running");
  const redraw = setInterval(() => {
    showFuel(current.fuel);
    output.draw();
  }, REDRAW_MS);
  const result = await current.finish().finally(() => {
    clearInterval(redraw);
    running = false;
  });
  showResult(result);
}

function stepToNextLine(): void {
  const current = (run ??= start());
  const from = current.line;
  const deadline = performance.now() + LONGEST_STEP_MS;
  while (current.step(1) !== "done") {
    if ((current.line === from || current.line === 0) && performance.now() < deadline) continue;
    showFuel(current.fuel);
    output.draw();
    showStatus(`Paused at line ${current.line}`);
    return;
  }
  showResult(current.result);
}

async function stop(): Promise<void> {
  run?.cancel();
  if (run && !running) await runToEnd();
}

function chooseExample(): void {
  const example = EXAMPLES[examples.selectedIndex];
  if (!example) return;
  limit.value = String(example.fuel);
  editor.text = example.script;
  clearResults();
  showStatus("Ready");
}

function showFailure(error: unknown): void {
  run = undefined;
  output.writeLine("stderr", String(error));
  output.draw();
  showStatus("The playground failed", "bad");
}

function onClick(button: HTMLButtonElement, action: () => void | Promise<void>): void {
  button.addEventListener("click", () => {
    init().then(action).catch(showFailure); // `init` loads afresh if the module has crashed
  });
}

onClick(buttons.run, runToEnd);
onClick(buttons.step, stepToNextLine);
onClick(buttons.stop, stop);
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  buttons.run.click();
});
examples.append(...EXAMPLES.map(({ title }) => new Option(title)));
examples.addEventListener("change", chooseExample);
init().then(chooseExample).catch(showFailure);
