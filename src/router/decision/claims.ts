// What a skill says that it does, read sentence by sentence. The index knows only which words a skill has.
import { memo } from "../../base/memo.ts";
import { splitDenials } from "../../language/denials.ts";
import { splitExclusions } from "../../language/exclusions.ts";
import type { Skill } from "../../skill/manifest.ts";
import { fieldsOf } from "../index/skill-index.ts";
import type { QueryWord } from "../index/text-index.ts";
import { joinTerms, lengthOf, type Word, wordsOf } from "../index/words.ts";
import type { LexicalMatch } from "../lexical-match.ts";

/** Up to this many words, a request has no story around its task, so each word says what is wanted. */
const SHORT_REQUEST = 8;

export interface Claims {
  /** The description's sentences, without what they deny. */
  sentences: string[];
  /** The name and the first of those sentences. */
  purpose: string;
  /** All of the skill's text but its denials, and the terms of that. */
  everything: string;
  known: Set<number>;
  /** The terms of its name, triggers, examples and schemas. */
  declared: Set<number>;
  /** The units that it has only where it says no. The rest of its body can't take that back. */
  denied: Set<number>;
}

export const termsOf = (text: string): Set<number> =>
  new Set(wordsOf(text).flatMap(({ term, common }) => (common ? [] : term)));

/** What each word means something as: itself, or for a Chinese character, its pairs with its neighbours. */
export function unitsOf(words: Word[]): number[][] {
  const pair = (first?: Word, second?: Word) =>
    first?.unspaced && second?.unspaced && !first.common && !second.common
      ? [joinTerms(first.term, second.term)]
      : [];
  return words.map((word, at) => {
    if (word.unspaced) return [...pair(words[at - 1], word), ...pair(word, words[at + 1])];
    return word.common ? [] : [word.term];
  });
}

export const claimsOf = memo((skill: Skill): Claims => {
  const { affirmed, denied } = splitDenials(splitExclusions(skill.description).wanted, skill.body);
  const fields = fieldsOf(skill).flatMap(({ name, text }) =>
    name === "description" || name === "body" ? [] : text,
  );
  const unitsIn = (text: string) => unitsOf(wordsOf(text)).flat();
  const claimed = new Set([...affirmed, ...fields].flatMap(unitsIn));
  const everything = [...affirmed, ...fields, skill.body].join("\n");
  return {
    sentences: affirmed,
    purpose: `${skill.name}\n${affirmed[0] ?? ""}`,
    everything,
    known: termsOf(everything),
    declared: termsOf(fields.join("\n")),
    denied: new Set(unitsIn(denied).filter((unit) => !claimed.has(unit))),
  };
});

/** The words that say what is wanted: no common ones, and no names or numbers. */
export function subjectOf({ query, values }: LexicalMatch): QueryWord[] {
  return query.words.filter(({ word }) => !word.common && !values.has(word.term));
}

export function isShort(lexical: LexicalMatch, most = SHORT_REQUEST): boolean {
  return lengthOf(subjectOf(lexical).map(({ word }) => word)) <= most;
}
