// Finds the requests that share their most striking words with a skill, and still ask for something else.

import { splitCamelCase } from "../index/skill-index.ts";
import { wordsOf } from "../index/words.ts";
import { type LexicalMatch, nearsUnwanted, type Scope } from "../lexical-match.ts";
import { isShort } from "./claims.ts";
import type { ConfidenceRules } from "./confident.ts";
import type { View } from "./signals.ts";
import { equalsExample, isTriggered } from "./triggered.ts";

/** In a request of up to this many words, a skill that fits leaves few of them unexplained. */
const VERY_SHORT = 6;
/** Among this few, a skill has no close rival, so being far ahead says little. */
export const FEW_SKILLS = 30;
/** The share of the request's subject that a skill must then account for. */
const LEAST_SUBJECT = 0.7;
/** A rival has this share of the leader's score, and this many words of the request in its name. */
const RIVAL = { score: 0.45, nameWords: 2 };

/** "Delete the GIF that I posted" has the object of a skill that makes GIFs, and an action that it doesn't know. */
function leavesMuch(
  { size }: Scope,
  rules: ConfidenceRules,
  lexical: LexicalMatch,
  document: number,
): boolean {
  return (
    (isShort(lexical, VERY_SHORT) || size <= FEW_SKILLS) &&
    rules.evidence(lexical, document).subject < LEAST_SUBJECT
  );
}

/** A skill that posts articles may hold more words of "this Markdown article as HTML", but markdown-to-html is named. */
function namesRival(
  rules: ConfidenceRules,
  { best, scores, query }: LexicalMatch,
  document: number,
): boolean {
  const asked = new Set(query.words.flatMap(({ word }) => (word.common ? [] : word.term)));
  const namedIn = (one: number) =>
    wordsOf(splitCamelCase(rules.card(one).name)).flatMap(({ term }) => (asked.has(term) ? term : []));
  const own = namedIn(document);
  return best.some(
    (other) =>
      (scores[other] as number) >= RIVAL.score * (scores[document] as number) &&
      !rules.areChained(document, other) &&
      namedIn(other).filter((term) => !own.includes(term)).length >= Math.max(RIVAL.nameWords, own.length),
  );
}

/** A skill's own examples are never near misses. */
export function isNearMiss(
  scope: Scope,
  rules: ConfidenceRules,
  document: number,
  whole: View,
  clauses: View[],
): boolean {
  if (equalsExample(whole.lexical, document)) return false;
  // A clause such as "give me advice" lacks its subject, so its meaning alone proves nothing.
  if (whole.semantic?.nearMisses.has(document)) return true;
  if ([whole, ...clauses].some(({ lexical }) => nearsUnwanted(scope.index, lexical, document))) return true;
  // A guide needs a model to follow it, so doubting one costs only a planning call. A trigger is its author's word.
  if (!rules.isGuide(document) || isTriggered(whole.lexical, document)) return false;
  return leavesMuch(scope, rules, whole.lexical, document) || namesRival(rules, whole.lexical, document);
}
