// fuelsh/openai-agents: a session as a tool of the OpenAI Agents SDK.
import { tool, type Shell, type ShellOutputResult, type Tool } from "@openai/agents";
import type { Session } from "../library/index.js";
import { answer, BASH_PARAMETERS, inTurn } from "./turns.js";

/** The function tool `bash`, which any model can call. */
export function bashTool(session: Session): Tool {
  return tool({
    name: "bash",
    description: session.describe(),
    parameters: BASH_PARAMETERS,
    execute: (input, _context, details) => answer(session, input, details?.signal),
  });
}

/** For `shellTool({ shell })`, the tool that some of OpenAI's models have built in. The session's limits bound it. */
export function sessionShell(session: Session): Shell {
  const runAll = async (commands: string[]) => {
    const output: ShellOutputResult[] = [];
    for (const command of commands) {
      const { stdout, stderr, status, trap, unsupported } = await session.execute(command);
      const gaps = unsupported.map((gap) => `not supported in this sandbox: ${gap.command}: ${gap.what}\n`);
      const outcome =
        trap?.kind === "timeout" ? { type: "timeout" as const } : { type: "exit" as const, exitCode: status };
      output.push({ stdout, stderr: stderr + gaps.join(""), outcome });
    }
    return output;
  };
  return {
    run: async ({ commands, maxOutputLength }) => ({
      output: await inTurn(session, () => runAll(commands)),
      maxOutputLength,
    }),
  };
}
