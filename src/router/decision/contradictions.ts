// Finds the requests that have a skill's words and ask for what it denies, for its opposite, or for its reverse.
import { memo } from "../../base/memo.ts";
import { hasNegation } from "../../language/denials.ts";
import { goesBothWays, sidesOf } from "../../language/direction.ts";
import { asksForOpposite, reverseOf } from "../../language/opposites.ts";
import type { Skill } from "../../skill/manifest.ts";
import { type LexicalMatch, weightOf } from "../lexical-match.ts";
import { claimsOf, isShort, subjectOf, termsOf } from "./claims.ts";

/** The share of a request's subject from which a denial matters. Below it, the words are used in passing. */
const DENIED_SHARE = 0.15;

/** A request that says no itself, such as "my data doesn't fit", may be just what the skill's sentence describes. */
function isDenied(skill: Skill, lexical: LexicalMatch, document: number): boolean {
  if (hasNegation(lexical.text)) return false;
  const { denied } = claimsOf(skill);
  const inPattern = termsOf(lexical.patterns.get(document)?.text ?? "");
  const telling = lexical.query.words.filter(({ word }) => !word.common);
  const found = telling.filter(({ word }) => denied.has(word.term) && !inPattern.has(word.term));
  return weightOf(found) > DENIED_SHARE * weightOf(subjectOf(lexical));
}

function isOpposite(skill: Skill, lexical: LexicalMatch): boolean {
  const { purpose, everything, known } = claimsOf(skill);
  const verb = subjectOf(lexical)[0]?.word;
  const isUndoing =
    verb &&
    !known.has(verb.term) &&
    !verb.unspaced &&
    [...termsOf(reverseOf(verb.text))].some((term) => termsOf(purpose).has(term));
  return isUndoing || asksForOpposite(lexical.text, purpose, everything);
}

/** The terms that these sentences have only as a source, and only as a target. */
function endsOf(sentences: string[]): Record<"source" | "target", number[]> {
  const sides = sentences.map(sidesOf);
  const source = termsOf(sides.map((one) => one.source).join("\n"));
  const target = termsOf(sides.map((one) => one.target).join("\n"));
  return {
    source: [...source].filter((term) => !target.has(term)),
    target: [...target].filter((term) => !source.has(term)),
  };
}

/** Only its purpose gives a skill a direction, though anything else that it says can take that back. */
const directionOf = memo((skill: Skill) => {
  const { sentences, purpose } = claimsOf(skill);
  const said = [...sentences, skill.name, ...skill.keywords, ...skill.examples];
  return endsOf(said.some(goesBothWays) || !sidesOf(purpose).target ? [] : said);
});

function isReversed(skill: Skill, { text }: LexicalMatch): boolean {
  const [offered, asked] = [directionOf(skill), endsOf([text])];
  return (
    asked.source.some((term) => offered.target.includes(term)) &&
    asked.target.some((term) => offered.source.includes(term))
  );
}

export const isTurnedRound = (skill: Skill, lexical: LexicalMatch): boolean =>
  isOpposite(skill, lexical) || isReversed(skill, lexical);

/** A long text tells a story, in which an opposite action or another direction may well have a part. */
export function contradicts(skill: Skill, lexical: LexicalMatch, document: number): boolean {
  return isDenied(skill, lexical, document) || (isShort(lexical) && isTurnedRound(skill, lexical));
}
