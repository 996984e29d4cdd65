// Finds the requests that have a skill's words and ask for what it denies, its opposite, its reverse or another product.
import { memo } from "../../base/memo.ts";
import { propertiesOf } from "../../base/schema.ts";
import { markBackground } from "../../language/background.ts";
import { ANY_TIME } from "../../language/dates.ts";
import { hasNegation } from "../../language/denials.ts";
import { goesBothWays, sidesOf } from "../../language/direction.ts";
import { asksForOpposite, reverseOf } from "../../language/opposites.ts";
import type { Skill } from "../../skill/manifest.ts";
import type { QueryWord } from "../index/text-index.ts";
import { lengthOf, wordsOf } from "../index/words.ts";
import { type LexicalMatch, phrasesOf, weightOf } from "../lexical-match.ts";
import { claimsOf, isShort, subjectOf, termsOf, unitsOf } from "./claims.ts";
import { isTriggered } from "./triggered.ts";

/** The share of a request's subject from which a denial matters. Below it, the words are used in passing. */
const DENIED_SHARE = 0.15;

const takesValues = (skill: Skill): boolean => Object.keys(propertiesOf(skill.input_schema)).length > 0;

/** What a pattern matches is its author's business. */
function outsidePattern(lexical: LexicalMatch, document: number, words = lexical.query.words): QueryWord[] {
  const inPattern = termsOf(lexical.patterns.get(document)?.text ?? "");
  return words.filter(({ word }) => !inPattern.has(word.term));
}

/**
 * The words that surely name the task. A story before it doesn't, and what follows a keyword may be a value with an
 * action and an object of its own, as in "remind me to cancel my subscription".
 */
function taskOf(skill: Skill, lexical: LexicalMatch, document: number): QueryWord[] {
  const inStory = markBackground(lexical.text).flatMap(({ phrase, isBackground }) =>
    wordsOf(phrase).map(() => isBackground),
  );
  const { words } = lexical.query;
  const keywordEnd = Math.min(
    ...phrasesOf(lexical, document).flatMap(({ from, to }) => (inStory[from] ? [] : to)),
  );
  const after = words.slice(keywordEnd).flatMap(({ word }) => (word.common ? [] : word));
  const task = takesValues(skill) && lengthOf(after) >= 2 ? words.slice(0, keywordEnd) : words;
  return outsidePattern(
    lexical,
    document,
    task.filter((_, at) => !inStory[at]),
  );
}

/** A request that says no itself, such as "my data doesn't fit", may be just what the skill's sentence describes. */
function isDenied(skill: Skill, lexical: LexicalMatch, words: QueryWord[]): boolean {
  if (hasNegation(lexical.text)) return false;
  const { denied } = claimsOf(skill);
  const units = unitsOf(words.map(({ word }) => word));
  const found = words.filter((_, at) => units[at]?.some((unit) => denied.has(unit)));
  return weightOf(found) > DENIED_SHARE * weightOf(subjectOf(lexical));
}

function isOpposite(skill: Skill, words: QueryWord[]): boolean {
  const { purpose, everything, known } = claimsOf(skill);
  const task = words.map(({ word }) => word);
  const verb = task.find(({ common }) => !common);
  const isUndoing =
    verb &&
    !known.has(verb.term) &&
    !verb.unspaced &&
    [...termsOf(reverseOf(verb.text))].some((term) => termsOf(purpose).has(term));
  const asked = task.map(({ text, unspaced }) => (unspaced ? text : `${text} `)).join("");
  return isUndoing || asksForOpposite(asked, purpose, everything);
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

/** Whether any of the request contradicts the skill, even where that may be only a story or a value. */
export function mayContradict(skill: Skill, lexical: LexicalMatch, document: number): boolean {
  const words = outsidePattern(lexical, document);
  return isDenied(skill, lexical, words) || isOpposite(skill, words) || isReversed(skill, lexical);
}

/** A product or a format: a capitalised word inside an English sentence, or any Latin one in a Chinese sentence. */
const PROPER_NAME =
  /(?<=\w )[A-Z][\w+#.]*|(?<=\p{sc=Han} ?)[a-zA-Z][\w+#.]*|^[a-zA-Z][\w+#.]*(?= ?\p{sc=Han})/gu;

const namesIn = (text = "") => [...termsOf(text.match(PROPER_NAME)?.join(" ").replace(ANY_TIME, " ") ?? "")];

/** A name is a value, as Paris is for the weather, unless it stands in place of the skill's own: Pulsar for Kafka. */
export function namesAnother(skill: Skill, { text }: LexicalMatch): boolean {
  const { sentences, known } = claimsOf(skill);
  const asked = termsOf(text);
  return (
    namesIn(sentences[0]).some((term) => !asked.has(term)) && namesIn(text).some((term) => !known.has(term))
  );
}

/** What the request asks for that the skill plainly doesn't do, if anything. */
export function contradiction(skill: Skill, lexical: LexicalMatch, document: number): string | undefined {
  const task = taskOf(skill, lexical, document);
  if (isDenied(skill, lexical, task)) return "something that it rules out";
  // A long text tells a story, in which an opposite action or another direction may well have a part.
  if (isShort(lexical) && isOpposite(skill, task)) return "the opposite action";
  if (isShort(lexical) && isReversed(skill, lexical)) return "the other direction";
  // A skill with no parameter has no way to take the other name as a value.
  const isOpenToNames = takesValues(skill) || skill.examples.length > 0 || isTriggered(lexical, document);
  return !isOpenToNames && namesAnother(skill, lexical) ? "another product" : undefined;
}
