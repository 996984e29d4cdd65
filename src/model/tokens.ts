import { stringifyJson } from "../base/json.ts";
import { memo } from "../base/memo.ts";
import { partsOf } from "./content.ts";
import type { ChatMessage, ChatReply, ChatRequest, TokenUsage, ToolSpec } from "./types.ts";

const [LOWER, UPPER, DIGIT, SPACE, BREAK, MARK, ALPHABET, WIDE] = [0, 1, 2, 3, 4, 5, 6, 7];

const ASCII_KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const kind = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/].findIndex((set) =>
    set.test(String.fromCharCode(code)),
  );
  return kind < 0 ? MARK : kind;
});

/** The tokens in a run of one kind of character, which depend on what came before it. */
function costOfRun(kind: number, length: number, before: number): number {
  switch (kind) {
    case LOWER:
      return (before === UPPER ? 0 : 1) + Math.max(0, length - 6) * 0.17;
    case UPPER:
      return (before === LOWER || before === DIGIT ? 1.5 : 1.1) + (length - 1) * 0.25;
    case DIGIT:
      return Math.ceil(length / 3) + (before === SPACE ? 1 : 0) + (before <= UPPER ? 0.2 : 0);
    case SPACE:
      return length > 1 ? Math.ceil(length / 64) : 0;
    case BREAK:
      return (before === MARK ? 0.2 : 1) + Math.floor(length / 16);
    case MARK:
      return length === 1 && before <= UPPER ? 0.8 : 1 + Math.max(0, length - 3) * 0.3;
    case ALPHABET:
      return 0.3 + length * 0.35;
    default:
      return 0.4 + length * 0.83;
  }
}

/** About what o200k_base counts, erring high. One pass, with no vocabulary. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let before = BREAK;
  let kind = BREAK;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const next = code < 128 ? (ASCII_KINDS[code] as number) : code < 0x900 ? ALPHABET : WIDE;
    if (next === kind) continue;
    if (at > 0) tokens += costOfRun(kind, at - start, before);
    before = kind;
    kind = next;
    start = at;
  }
  return text ? Math.ceil(tokens + costOfRun(kind, text.length - start, before)) : 0;
}

const MESSAGE_OVERHEAD = 4;

function sizeOfCalls(calls: ChatReply["tool_calls"] = []): number {
  return calls.reduce((sum, call) => sum + estimateTokens(call.name + stringifyJson(call.input)), 0);
}

/** A full-size image on Claude, and a document of a few pages. A part doesn't say how large it is. */
export const PART_TOKENS = { image: 1600, file: 6000 };

/** The tokens in a message's text, images, files and tool calls. */
export function estimateMessage(message: ChatMessage): number {
  return partsOf(message).reduce(
    (sum, part) => sum + (part.type === "text" ? estimateTokens(part.text) : PART_TOKENS[part.type]),
    message.role === "assistant" ? sizeOfCalls(message.tool_calls) : 0,
  );
}

/** What a message takes of a prompt, with the marks that frame it. An agent asks again of each one at every turn. */
export const framedSize = memo((message: ChatMessage): number => estimateMessage(message) + MESSAGE_OVERHEAD);
const sizeOfTool = memo((tool: ToolSpec) => estimateTokens(stringifyJson(tool)));
export const toolTokens = (tools: ToolSpec[] = []): number =>
  tools.reduce((sum, tool) => sum + sizeOfTool(tool), 0);

/** Adds one call's tokens to a total. */
export function addUsage(
  total: TokenUsage,
  { prompt_tokens, completion_tokens, cached_tokens }: TokenUsage,
): void {
  total.prompt_tokens += prompt_tokens;
  total.completion_tokens += completion_tokens;
  if (cached_tokens) total.cached_tokens = (total.cached_tokens ?? 0) + cached_tokens;
}

export function estimatePrompt(request: ChatRequest): number {
  let prompt = estimateTokens(request.system) + MESSAGE_OVERHEAD + toolTokens(request.tools);
  for (const message of request.messages) prompt += framedSize(message);
  return prompt;
}

/** Stands in for the counts of a server that reports none. */
export function estimateUsage(request: ChatRequest, reply: Omit<ChatReply, "usage">): TokenUsage {
  return {
    prompt_tokens: estimatePrompt(request),
    completion_tokens: estimateTokens((reply.reasoning ?? "") + reply.text) + sizeOfCalls(reply.tool_calls),
  };
}
