// A pick needs no planning call, so no model weighs the request before the skill runs. One other word can make a short
// request another task, so this finds those that say anything that a skill's description doesn't.
import { withoutPleasantries } from "../../language/common-words.ts";
import { NEAR_TIME } from "../../language/dates.ts";
import { languageOf } from "../../language/detect.ts";
import { FRAMING } from "../../language/qualifiers.ts";
import type { Skill } from "../../skill/manifest.ts";
import type { LexicalMatch } from "../lexical-match.ts";
import { claimsOf, isShort, termsOf } from "./claims.ts";

export function differsFromDescription(skill: Skill, lexical: LexicalMatch): boolean {
  if (!isShort(lexical)) return false;
  const { sentences, declared, known } = claimsOf(skill);
  const asked = [...termsOf(withoutPleasantries(lexical.text).replace(NEAR_TIME, " ").replace(FRAMING, " "))];
  // A skill lacks every word of another language, so that shows no difference.
  if (languageOf(lexical.text) !== languageOf(skill.description) && !asked.some((term) => known.has(term)))
    return false;
  if (asked.some((term) => !known.has(term) && !lexical.values.has(term))) return true;
  // "Deletes local branches. Remote ones are left alone." has every word of "delete remote branches".
  const bySentence = sentences.map(termsOf);
  const described = asked.filter(
    (term) => !declared.has(term) && bySentence.some((terms) => terms.has(term)),
  );
  return !bySentence.some((terms) => described.every((term) => terms.has(term)));
}
