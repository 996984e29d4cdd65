// "It never deletes events" holds every word of "delete my events", so such words must not prove a skill.

import { memo } from "../../base/memo.ts";
import { hasNegation, splitDenials } from "../../language/denials.ts";
import { splitExclusions } from "../../language/exclusions.ts";
import type { Skill } from "../../skill/manifest.ts";
import { fieldsOf } from "../index/skill-index.ts";
import { wordsOf } from "../index/words.ts";
import { type LexicalMatch, weightOf } from "../lexical-match.ts";

/** The share of a request's telling words from which a denial matters. Below it, they are named in passing. */
const LEAST_SHARE = 0.15;

const termsOf = (text: string) => new Set(wordsOf(text).map(({ term }) => term));

/** The terms that a skill has only where it says no. The rest of its body can't take that back. */
const deniedTerms = memo((skill: Skill): Set<number> => {
  const { affirmed, denied } = splitDenials(splitExclusions(skill.description).wanted, skill.body);
  const others = fieldsOf(skill).flatMap(({ name, text }) =>
    name === "description" || name === "body" ? [] : text,
  );
  const claimed = termsOf([affirmed, ...others].join("\n"));
  return new Set([...termsOf(denied)].filter((term) => !claimed.has(term)));
});

/** A request that says no itself, such as "my data doesn't fit", may be just what the skill's sentence describes. */
export function asksForDenied(
  skill: Skill,
  { text, query, values, patterns }: LexicalMatch,
  document: number,
): boolean {
  if (hasNegation(text)) return false;
  const [denied, inPattern] = [deniedTerms(skill), termsOf(patterns.get(document)?.text ?? "")];
  const telling = query.words.filter(({ word }) => !word.common && !values.has(word.term));
  const found = telling.filter(({ word }) => denied.has(word.term) && !inPattern.has(word.term));
  return weightOf(found) > LEAST_SHARE * weightOf(telling);
}
