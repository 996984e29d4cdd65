// The remember tool. A memory is whole sentences that the user wrote, so no file, page or model can put words in it.
import { stringifyJson } from "../base/json.ts";
import type { RunStart } from "../journal/events.ts";
import { addMemory, listMemories } from "../journal/memories.ts";
import type { RunRecord } from "../journal/record.ts";
import type { ValueStore } from "../journal/store.ts";
import type { ToolSpec } from "../model/types.ts";
import { splitPasted } from "./pasted.ts";

const MOST_MEMORIES = 50;
const LONGEST_MEMORY = 400;
/** The `/skill` before a request is no part of its first sentence. */
const COMMAND = /^\s*\/[^\s/]+\s+/;

export const REMEMBER: ToolSpec = {
  name: "remember",
  description:
    "Keeps a lasting fact or preference of the user's for their later conversations. quote is the sentence in which they said it, word for word.",
  input_schema: { type: "object", properties: { quote: { type: "string" } }, required: ["quote"] },
};

/** Empty if nothing is remembered. It belongs in a message, since it has no more standing than the user has. */
export function describeMemories({ memories = [] }: RunStart): string {
  if (memories.length === 0) return "";
  return `What the user said in earlier conversations, oldest first:\n${memories.map((text) => `- ${stringifyJson(text)}`).join("\n")}`;
}

/** What the user typed in this conversation, less what they pasted or quoted. */
function ownWords({ start, events }: RunRecord): string[] {
  if (start.kind !== "ask" || start.model_chose) return [];
  const replies = events.flatMap((event) => {
    if (event.type === "answered") return event.reply ?? [];
    if (event.type === "step_decided" && event.verdict === "answered") return event.note ?? [];
    const heard = event.type === "model_called" && event.update?.heard?.length;
    return (heard && event.update?.said?.slice(-heard)) || [];
  });
  const earlier = start.history.flatMap(({ role, content }) => (role === "user" ? content : []));
  return [start.request, ...replies, ...earlier].map((text) =>
    (splitPasted(text)?.brief ?? text).replace(COMMAND, "").replace(/```[\s\S]*?(```|$)|^[ \t]*>.*$/gm, "\n"),
  );
}

/** The sentences around a quote, so that "never post it" isn't remembered as "post it". */
function sentencesWith(text: string, quote: string): string | undefined {
  const from = text.indexOf(quote);
  if (from < 0) return undefined;
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(text);
  const [first, last] = [sentences.containing(from), sentences.containing(from + quote.length - 1)];
  return first && last && text.slice(first.index, last.index + last.segment.length).trim();
}

/** Gives what the model is told. */
export async function remember(
  values: ValueStore,
  record: RunRecord,
  given: unknown,
): Promise<{ text: string; failed?: true }> {
  const refused = (why: string) => ({ text: `Nothing was remembered: ${why}.`, failed: true as const });
  const quote = typeof given === "string" ? given.trim() : "";
  const words =
    quote &&
    ownWords(record)
      .map((text) => sentencesWith(text, quote))
      .find(Boolean);
  if (!words)
    return refused("quote must be the user's own words in this conversation, exactly as they wrote them");
  if (words.length > LONGEST_MEMORY) return refused(`the sentences may have ${LONGEST_MEMORY} characters`);
  if (record.start.dry_run || record.start.plan_only) return refused("this is a dry run");
  if ((await listMemories(values, record.start)).length >= MOST_MEMORIES)
    return refused(`${MOST_MEMORIES} things are remembered already, and the user must erase one first`);
  await addMemory(values, record.start, words, record.runId);
  return { text: `Remembered: ${stringifyJson(words)}` };
}
