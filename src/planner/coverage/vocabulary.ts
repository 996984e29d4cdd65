// The words with which skills describe themselves, against which the words of a request are held.
import { type Json, stringifyJson } from "../../base/json.ts";
import { splitCamelCase } from "../../router/index/skill-index.ts";
import { wordsOf } from "../../router/index/words.ts";

/** The terms of all the text in a value, its keys included. */
export function termsIn(texts: unknown): Set<number> {
  return new Set(wordsOf(splitCamelCase(stringifyJson(texts as Json))).map(({ term }) => term));
}

/** Whether each word of a text is a common one, or has one of these terms. */
export function isAmong(text: string, terms: Set<number>): boolean {
  return wordsOf(text).every(({ term, common }) => common || terms.has(term));
}
