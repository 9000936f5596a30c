// One run of the page's script. It stops only on the script's own lines, and not in a file that the script sources.
import { Sandbox, type Halt, type OutputStream, type Run, type VariableValue } from "../library/index.js";
import type { Work } from "./work.js";

export class Execution {
  readonly work: Work;
  /** The sandbox as it was before the run. */
  readonly origin: Sandbox;
  readonly sandbox: Sandbox;
  readonly run: Run;
  done = false;

  constructor(work: Work, onOutput: (stream: OutputStream, bytes: Uint8Array) => void) {
    this.work = work;
    this.origin = new Sandbox({ linux: work.linux, limits: { fuel: work.fuel } });
    this.sandbox = this.origin.fork();
    this.run = this.sandbox.start(work.script, { profile: true, debug: true, onOutput });
  }

  /** The library's count for the line before this one or, once the run is over, for its last. 0 if there is none. */
  get previousStop(): number {
    return this.run.linesReached - (this.done ? 0 : 1);
  }

  async toBreakpoint(): Promise<void> {
    this.#note(await this.run.proceed());
  }

  async toNextLine(): Promise<void> {
    do this.#note(await this.run.proceed("into"));
    while (!this.done && this.run.file !== "");
  }

  /**
   * A run always does the same, so a new one can go to where an earlier one was. If that stop was in another file, this
   * gives the last before it that was not, which takes yet another run to reach.
   */
  async toStop(stop: number): Promise<number | undefined> {
    let last: number;
    do {
      last = this.run.linesReached;
      await this.toNextLine();
    } while (!this.done && this.run.linesReached < stop);
    const passed = this.done ? this.run.result.trap?.kind !== "cancelled" : this.run.linesReached > stop;
    return passed && last > 0 ? last : undefined;
  }

  variables(): Record<string, VariableValue> {
    if (!this.done) return this.run.variables();
    const probe = this.sandbox.start(""); // only a run can list them
    try {
      return probe.variables();
    } finally {
      probe.dispose();
    }
  }

  dispose(): void {
    this.sandbox.dispose();
    this.origin.dispose();
  }

  #note(halt: Halt): void {
    this.done = halt === "done";
  }
}
