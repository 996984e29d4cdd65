// A provider's client reads and writes with native JSON, and some providers hold every number as a double.
import { holdsLong, isObject, type Json, leaves, mapLeaves, stringifyJson } from "../base/json.ts";
import type { IsData } from "../base/json-transit.ts";
import { isLong } from "../base/numbers.ts";
import type { JsonSchema } from "../base/schema.ts";
import { textOf } from "./content.ts";
import type { ChatRequest } from "./types.ts";

/** Anthropic, Google and Ollama send a tool call's input as an object, under these names. */
export const isToolInput: IsData = (path) => path.some((key) => ["input", "args", "arguments"].includes(key));

/** As text, a long number gets through any client to its model. */
export function quotedLongs<Value>(value: Value): Value {
  return mapLeaves(value as Json, (leaf) => (isLong(leaf) ? String(leaf) : leaf)) as Value;
}

const EXACT_KEYWORDS = ["enum", "const", "default", "examples"];

/** Values that hold a long number move to the description, and bounds are rounded. The reply is checked against the original. */
export function portableSchema(schema: JsonSchema): JsonSchema {
  if (!holdsLong(schema)) return schema;
  const text = stringifyJson(schema, (key, node) => {
    if (isLong(node)) return Number(node);
    if (!isObject(node) || key === "properties") return node;
    const moved = EXACT_KEYWORDS.filter((keyword) => holdsLong(node[keyword]));
    if (moved.length === 0) return node;
    const notes = moved.map((keyword) => `${keyword}: ${stringifyJson(node[keyword])}`);
    const rest = Object.entries(node).filter(([keyword]) => !moved.includes(keyword));
    return { ...Object.fromEntries(rest), description: [node.description ?? [], notes].flat().join(" ") };
  });
  return JSON.parse(text);
}

/** Says so if a reply holds the rounded form of a long number that the model was shown, and was never shown that form. */
export function roundingIn(
  reply: Json,
  { system, messages, tools, schema }: ChatRequest,
): string | undefined {
  let shown: string[] | undefined;
  for (const [, leaf] of leaves(reply)) {
    if (typeof leaf !== "number" || Math.abs(leaf) <= Number.MAX_SAFE_INTEGER) continue;
    const size = Math.abs(leaf);
    const texts = messages.filter(({ role }) => role !== "assistant").map(textOf);
    shown ??= stringifyJson([system, texts, tools, schema]).match(/\d{16,}/g) ?? [];
    const alike = shown.filter((digits) => Number(digits) === size);
    if (alike.length > 0 && !alike.includes(String(size)))
      return "a long number in it arrived rounded, so write each long number in quotes, with every digit";
  }
  return undefined;
}
