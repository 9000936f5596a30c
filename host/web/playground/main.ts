// The page's controls, and the one run that they drive.
import { init } from "../library/index.js";
import { BytecodePane } from "./bytecode.js";
import { byId, formatCount, formatSize } from "./dom.js";
import { Editor } from "./editor.js";
import { ownLine, writeEnding } from "./ending.js";
import { Execution } from "./execution.js";
import { FilesPane } from "./files.js";
import { share } from "./link.js";
import { OutputPane } from "./output.js";
import { formatLimit, Settings } from "./settings.js";
import { Shelf } from "./shelf.js";
import { VariablesPane } from "./variables.js";
import type { Work } from "./work.js";

const REDRAW_MS = 100;
const BREAKPOINT_HINT = "click a line's number, or press F9, for a breakpoint";

const buttons = {
  run: byId("run", HTMLButtonElement),
  back: byId("back", HTMLButtonElement),
  step: byId("step", HTMLButtonElement),
  stop: byId("stop", HTMLButtonElement),
};
const output = new OutputPane();
const files = new FilesPane();
const variables = new VariablesPane();
const bytecode = new BytecodePane();
const settings = new Settings(keepWork);
const shelf = new Shelf(open);
const editor = new Editor({ onEdit: edited, onCaret: (line) => bytecode.showLine(line) });

let loaded = false;
let execution: Execution | undefined;
let running = false;

function say(id: string, text: string): void {
  byId(id, HTMLElement).textContent = text;
}

function currentWork(): Work {
  return { script: editor.text, ...settings.chosen };
}

function keepWork(): void {
  say("notice", shelf.save(currentWork()) ? "" : "This browser will not keep the script. Copy a link to it instead.");
}

function edited(): void {
  keepWork();
  say("script-note", BREAKPOINT_HINT);
  showControls();
  if (loaded) bytecode.show(editor.text);
}

function open(work: Work): void {
  editor.text = work.script;
  say("notice", settings.choose(work));
  forgetRun();
  output.clear("Press Run, or Step through the script.");
  showFuel(0, work.fuel);
  if (!loaded) return;
  bytecode.show(editor.text);
  showStatus("Ready");
}

function showFuel(fuel: number, limit: number): void {
  say("fuel", formatCount(fuel));
  say("of", formatLimit(limit));
  byId("gauge", HTMLMeterElement).value = fuel / limit;
}

// A button that is `disabled` loses the keyboard's focus, so these only say that they are.
function showControls(): void {
  const underWay = execution?.done === false;
  const canGoBack = !running && execution?.work.script === editor.text && execution.previousStop > 0;
  buttons.run.textContent = underWay && !running ? "Continue" : "Run";
  buttons.run.ariaDisabled = buttons.step.ariaDisabled = String(running || !loaded);
  buttons.back.ariaDisabled = String(!canGoBack);
  buttons.stop.ariaDisabled = String(!underWay);
  shelf.locked = settings.locked = editor.locked = underWay;
}

function showStatus(text: string, tone: "good" | "bad" | "plain" = "plain"): void {
  say("status", text);
  byId("status", HTMLElement).dataset.tone = tone;
  showControls();
  const paused = running || execution?.done ? undefined : execution?.run;
  editor.showPausedAt(paused?.line ?? 0);
  say(
    "call-stack",
    paused?.callStack
      .map((frame) => frame.function)
      .reverse()
      .join(" › ") ?? "",
  );
}

function forgetRun(): void {
  files.clear("Files appear when a run ends.");
  variables.clear();
  editor.showFuel(null);
  say("summary", "");
  say("script-note", BREAKPOINT_HINT);
  execution?.dispose();
  execution = undefined;
}

function start(work: Work): Execution {
  forgetRun();
  output.clear("No output so far.");
  return (execution = new Execution(work, (stream, bytes) => output.write(stream, bytes)));
}

function showProgress({ run, work }: Execution): void {
  showFuel(run.fuel, work.fuel);
  output.draw();
}

function showResult({ run: { result }, sandbox, origin }: Execution): void {
  const { status, trap, fuel, peakMemory, profile } = result;
  writeEnding(output, result);
  say("script-note", `${formatCount(fuel - editor.showFuel(profile))} more fuel is on no line, such as for compiling`);
  say("summary", `peak memory ${formatSize(peakMemory)}`);
  files.show(sandbox, origin);
  if (trap?.kind === "cancelled") showStatus("Stopped");
  else if (trap) showStatus(`Trapped: ${trap.kind}`, "bad");
  else showStatus(`Finished with status ${status}`, status === 0 ? "good" : "bad");
  if (trap) editor.showFailureAt(ownLine(trap));
}

/** Keeps the page up to date while the run moves, and then shows where it has come to. */
async function move<T>(current: Execution, go: () => Promise<T>): Promise<T> {
  const heedBreakpoints = () => current.run.setBreakpoints(editor.breakpoints);
  heedBreakpoints();
  running = true;
  showStatus("Running");
  const redraw = setInterval(() => {
    heedBreakpoints();
    showProgress(current);
  }, REDRAW_MS);
  const outcome = await go().finally(() => {
    clearInterval(redraw);
    running = false;
  });
  showProgress(current);
  variables.show(current);
  if (current.done) {
    showResult(current);
  } else {
    bytecode.showLine(current.run.line);
    showStatus(`Paused at line ${current.run.line}`);
  }
  return outcome;
}

function goForwards(how: "toBreakpoint" | "toNextLine"): Promise<void> {
  const current = execution?.done === false ? execution : start(currentWork());
  return move(current, () => current[how]());
}

async function goBack(): Promise<void> {
  for (let stop = execution?.previousStop; execution && stop !== undefined;) {
    const current = start(execution.work);
    const wanted: number = stop;
    stop = await move(current, () => current.toStop(wanted));
  }
}

async function stop(): Promise<void> {
  execution?.run.cancel();
  if (!running) await goForwards("toBreakpoint");
}

function showFailure(error: unknown): void {
  execution = undefined;
  output.writeLine("stderr", String(error));
  output.draw();
  showStatus("The playground failed", "bad");
}

function onClick(button: HTMLButtonElement, action: () => Promise<void>): void {
  const act = () => (button.ariaDisabled === "true" ? undefined : action());
  button.addEventListener("click", () => {
    if (loaded) init().then(act).catch(showFailure); // `init` loads afresh if the module has crashed
  });
}

function becomeReady(): void {
  loaded = true;
  bytecode.show(editor.text);
  showStatus("Ready");
}

onClick(buttons.run, () => goForwards("toBreakpoint"));
onClick(buttons.step, () => goForwards("toNextLine"));
onClick(buttons.back, goBack);
onClick(buttons.stop, stop);
byId("share", HTMLButtonElement).addEventListener("click", () => {
  void share(currentWork()).then((outcome) => say("notice", outcome));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  buttons.run.click();
});

// The editor takes typing before this script has arrived.
if (editor.text === "") {
  shelf.openFirst();
  say("notice", "");
} else {
  open(currentWork());
  keepWork();
}
init().then(becomeReady).catch(showFailure);
