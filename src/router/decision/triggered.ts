// Decides when a skill's own keywords or intent patterns settle a request.
import { ON_A_TOPIC } from "../../language/clauses.ts";
import type { SkillIndex } from "../index/skill-index.ts";
import { wordsOf } from "../index/words.ts";
import { type LexicalMatch, matchesOf, phrasesOf } from "../lexical-match.ts";

/** How many times a triggered skill's score another one needs, to take the text from it. */
const CLEARLY_AHEAD = 1.25;

export function isTriggered(lexical: LexicalMatch, document: number): boolean {
  return lexical.patterns.has(document) || phrasesOf(lexical, document).length > 0;
}

export function equalsExample(lexical: LexicalMatch, document: number): boolean {
  return phrasesOf(lexical, document).some(({ kind }) => kind === "example");
}

/** A pattern or an example says how the skill is asked for, where a keyword names only its topic. */
export function isAuthorsWording(lexical: LexicalMatch, document: number): boolean {
  return lexical.patterns.has(document) || equalsExample(lexical, document);
}

/** Whether the skill's keywords are only the topic of something that it doesn't make, as in "a poem about rain". */
export function isMentionedOnly(index: SkillIndex, lexical: LexicalMatch, document: number): boolean {
  const phrases = phrasesOf(lexical, document);
  if (phrases.length === 0 || lexical.patterns.has(document)) return false;
  const found = ON_A_TOPIC.map((pattern) => pattern.exec(lexical.text)?.groups).find(Boolean);
  if (!found) return false;
  const [thing, topic] = [found.thing, found.topic].map(
    (text = "") => new Set(wordsOf(text).map(({ term }) => term)),
  ) as [Set<number>, Set<number>];
  const { words } = lexical.query;
  const matches = matchesOf(index, lexical, document);
  return (
    phrases.every(({ from, to }) => words.slice(from, to).every(({ word }) => topic.has(word.term))) &&
    words.every(({ word }, at) => word.common || !thing.has(word.term) || (matches[at] as number) < 0.5)
  );
}

/** Whether a trigger of the skill rests on words that no trigger of the other one claims. */
function hasOwnTrigger(lexical: LexicalMatch, document: number, other: number): boolean {
  const theirs = phrasesOf(lexical, other);
  const pattern = lexical.patterns.get(document)?.text;
  if (pattern !== undefined && !lexical.patterns.get(other)?.text.includes(pattern)) return true;
  return phrasesOf(lexical, document).some(
    ({ from, to }) => !theirs.some((their) => their.from <= from && to <= their.to),
  );
}

/** A trigger is its author's word on what the skill is for, so it holds unless a rival has a better claim. */
export function triggerHolds(lexical: LexicalMatch, document: number, rivals: number[]): boolean {
  if (!isTriggered(lexical, document) || lexical.refusals.has(document)) return false;
  const score = lexical.scores[document] as number;
  return rivals.every((rival) => {
    const theirs = lexical.scores[rival] as number;
    if (lexical.refusals.has(rival)) return true;
    if (!isTriggered(lexical, rival)) return theirs < CLEARLY_AHEAD * score;
    return hasOwnTrigger(lexical, document, rival) || score >= CLEARLY_AHEAD * theirs;
  });
}
