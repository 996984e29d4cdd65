// A pick needs no planning call, so no model weighs the request before the skill runs. One other word can make a
// request another task, so this finds those that say anything that a skill's description doesn't.
import { withoutPleasantries } from "../../language/common-words.ts";
import { ANY_TIME } from "../../language/dates.ts";
import { NUMBER_PHRASE } from "../../language/numbers.ts";
import { FRAMING } from "../../language/qualifiers.ts";
import type { Skill } from "../../skill/manifest.ts";
import type { LexicalMatch } from "../lexical-match.ts";
import { claimsOf, termsOf } from "./claims.ts";

/** These go with a request for any task. */
const NEUTRAL = [ANY_TIME, FRAMING, NUMBER_PHRASE];

export function differsFromDescription(skill: Skill, lexical: LexicalMatch): boolean {
  const { sentences, declared, known } = claimsOf(skill);
  const task = NEUTRAL.reduce((left, words) => left.replace(words, " "), withoutPleasantries(lexical.text));
  const asked = [...termsOf(task)];
  if (asked.some((term) => !known.has(term) && !lexical.values.has(term))) return true;
  // "Deletes local branches. Remote ones are left alone." has every word of "delete remote branches".
  const bySentence = sentences.map(termsOf);
  const described = asked.filter(
    (term) => !declared.has(term) && bySentence.some((terms) => terms.has(term)),
  );
  return !bySentence.some((terms) => described.every((term) => terms.has(term)));
}
