import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, isStepCount, jsonSchema, type ToolSet, tool, toolSearch } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import type { Call, Planner } from "../plans/score.ts";

const MAX_STEPS = 6;
const SEARCH_ABOVE = 30;

/** The small model never calls the search, even when told to, so the first step makes that call for it. */
function searchingFor(query: string): MockLanguageModelV4 {
  const call = {
    type: "tool-call",
    toolCallId: "search",
    toolName: "search",
    input: JSON.stringify({ query }),
  } as const;
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  const finishReason = { unified: "tool-calls", raw: undefined } as const;
  return new MockLanguageModelV4({ doGenerate: { content: [call], finishReason, usage, warnings: [] } });
}

/** The AI SDK's own tool calling. A repeated call counts once, and ends the loop. */
export const planWithTools: Planner = async (query, skills, baseUrl) => {
  const calls = new Map<string, Call>();
  let repeated = false;
  const deferLoading = skills.length > SEARCH_ABOVE;
  const tools: ToolSet = deferLoading ? { search: toolSearch() } : {};
  for (const { name, description, input_schema = { type: "object" } } of skills) {
    const execute = async (args: Call["args"]): Promise<string> => {
      const key = JSON.stringify([name, args]);
      repeated ||= calls.has(key);
      calls.set(key, { skill: name, args });
      return "Done.";
    };
    tools[name] = tool({
      deferLoading,
      description,
      inputSchema: jsonSchema<Call["args"]>(input_schema),
      execute,
    });
  }
  const model = createOpenAICompatible({ name: "bench", baseURL: baseUrl })("bench");
  const stopWhen = [isStepCount(MAX_STEPS), () => repeated];
  await generateText({
    model,
    tools,
    prompt: query,
    stopWhen,
    maxOutputTokens: 512,
    prepareStep({ stepNumber, messages }) {
      if (!deferLoading || stepNumber > 1) return {};
      // It then sees only the request and the tools found, as it would in a small library.
      return stepNumber === 0 ? { model: searchingFor(query) } : { messages: messages.slice(0, 1) };
    },
  }).catch((error: unknown) => console.error(`The AI SDK stopped: ${error}`));
  return [...calls.values()];
};
