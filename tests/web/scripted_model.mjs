import { MockLanguageModelV3 } from "ai/test";

/** For the Vercel AI SDK: calls the tool `bash` with all these inputs at once, and then says what it was told. */
export function scriptedModel(inputs) {
  const reply = (unified, content) => ({
    content,
    finishReason: { unified },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  });
  const calls = inputs.map((input, i) => ({
    type: "tool-call",
    toolCallId: `${i}`,
    toolName: "bash",
    input: JSON.stringify(input),
  }));
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const { role, content } = prompt.at(-1);
      if (role !== "tool") return reply("tool-calls", calls);
      return reply("stop", [{ type: "text", text: content.map(({ output }) => output.value).join("") }]);
    },
  });
}
