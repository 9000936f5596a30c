// fuelsh/ai: a session as a tool of the Vercel AI SDK.
import { jsonSchema, tool, type Tool } from "ai";
import type { Session } from "../library/index.js";
import { answer, BASH_PARAMETERS } from "./turns.js";

/** For `tools: { bash: bashTool(session) }`. */
export function bashTool(session: Session): Tool<{ command: string }, string> {
  return tool({
    description: session.describe(),
    inputSchema: jsonSchema<{ command: string }>(BASH_PARAMETERS),
    execute: (input, { abortSignal }) => answer(session, input, abortSignal),
  });
}
