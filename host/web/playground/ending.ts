// What the page says when a run has ended.
import type { Result, Trap } from "../library/index.js";
import type { OutputPane } from "./output.js";

/** The line of the page's script that was running, even if the trap was in another. */
export function ownLine(trap: Trap): number {
  return [trap, ...trap.stack].find(({ file }) => file === "")?.line ?? 0;
}

// The library's message names a flag of the command, which is of no use here.
function explain(trap: Trap): string {
  const reason = trap.message.replace(/^fuelsh: (.*?: )?line \d+: /, "").replace(/; raise it with [^)]*/, "");
  const place = `Line ${ownLine(trap)}: ${reason}.`;
  if (trap.kind === "fuel") return `${place} Choose a higher fuel limit above, and run it again.`;
  return trap.message.includes("raise it with") ? `${place} That limit is fixed on this page.` : place;
}

export function writeEnding(output: OutputPane, { trap, unsupported, orphans }: Result): void {
  output.end();
  if (trap?.kind === "cancelled") output.writeLine("note", `Stopped on line ${ownLine(trap)}.`);
  else if (trap) output.writeLine("trap", explain(trap));
  for (const { line, command, what } of unsupported) {
    output.writeLine("note", `Not supported, on line ${line}: ${command}: ${what}`);
  }
  if (orphans > 0 && !trap) {
    const jobs = orphans === 1 ? "A background job was" : `${orphans} background jobs were`;
    output.writeLine("note", `${jobs} ended with the script. Add \`wait\` to let jobs finish.`);
  }
  output.draw();
}
