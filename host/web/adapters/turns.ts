// What the adapters share. Frameworks call tools side by side, and a session takes one turn at a time.
import type { Result, RunOptions, Session } from "../library/index.js";

export const BASH_PARAMETERS = {
  type: "object" as const,
  properties: { command: { type: "string" as const, description: "The bash command to run." } },
  required: ["command" as const],
  additionalProperties: false as const,
};

const queues = new WeakMap<Session, Promise<unknown>>();

/** Calls `use` once the earlier users of the session have finished. */
export function inTurn<T>(session: Session, use: () => T | PromiseLike<T>): Promise<T> {
  const turn = (queues.get(session) ?? Promise.resolve()).then(use);
  queues.set(session, Promise.allSettled([turn]));
  return turn;
}

export function play(session: Session, command: string, options: RunOptions = {}): Promise<Result> {
  return inTurn(session, () => session.execute(command, { mergeOutput: true, ...options }));
}

/** Answers a call of the tool `bash`. A framework does not check a model's input against a JSON schema. */
export async function answer(session: Session, input: unknown, signal?: AbortSignal): Promise<string> {
  const { command } = Object(input) as { command?: unknown };
  if (typeof command !== "string") throw new TypeError('this tool takes {"command": STRING}');
  return (await play(session, command, { signal })).text ?? "";
}
