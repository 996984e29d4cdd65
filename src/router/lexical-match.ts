import { type IntentPattern, matchPatterns, type PatternMatch } from "./index/patterns.ts";
import { matchPhrases, type PhraseMatch } from "./index/phrases.ts";
import type { SkillIndex } from "./index/skill-index.ts";
import { bestOf, matchOf, parseQuery, type Query, type QueryWord, scoreTexts } from "./index/text-index.ts";
import { wordsOf } from "./index/words.ts";
import { valuesIn } from "./request.ts";

/** The skills that a request may be routed to. */
export interface Scope {
  index: SkillIndex;
  allowed: Uint8Array;
  /** How many are allowed. */
  size: number;
  /** The shares of those that have a body or a schema, and that are described in Chinese. */
  documented: number;
  chinese: number;
  priorities: number[];
  patterns: [number, IntentPattern[]][];
}

/** How the skills match one text: a request, a clause of it or an earlier turn. */
export interface LexicalMatch {
  text: string;
  query: Query;
  /** By document, and 0 outside the scope. Ranking sees a text only through these. */
  scores: Float32Array;
  best: number[];
  /** The terms that look like parameters rather than the subject. */
  values: Set<number>;
  phrases: PhraseMatch[];
  patterns: Map<number, PatternMatch>;
  refusals: Map<number, Refusal>;
}

/** A skill says that it is not for this text. */
export interface Refusal {
  unwanted: string;
  /** How far that holds the skill back, up to 1. A long request may name it only in passing. */
  extent: number;
}

const BEST_KEPT = 20;
const TRIGGER_SCORE = { keyword: 1, example: 3, pattern: 3 };
/** The share of its score that a refused skill loses, in full where the unwanted words are this much of the text. */
const REFUSED = { loss: 0.8, shareOfText: 0.4 };
const REFUSAL_OVERLAP = 0.6;
const NEAR_MISS_OVERLAP = 0.35;

export function weightOf(words: QueryWord[]): number {
  return words.reduce((sum, { weight }) => sum + weight, 0);
}

export function matchWords(
  { index, allowed, priorities, patterns: patternsInScope }: Scope,
  text: string,
): LexicalMatch {
  const query = parseQuery(index.text, text);
  const scores = scoreTexts(index.text, query);
  const phrases = matchPhrases(
    index.phrases,
    query.words.map(({ word }) => word),
  );
  for (const { kind, from, to, documents } of phrases) {
    const size = kind === "example" ? 1 : Math.min(2, 0.5 + weightOf(query.words.slice(from, to)) / 2);
    for (const document of documents) (scores[document] as number) += TRIGGER_SCORE[kind] * size;
  }
  const patterns = matchPatterns(patternsInScope, text);
  for (const document of patterns.keys()) (scores[document] as number) += TRIGGER_SCORE.pattern;
  for (let document = 0; document < scores.length; document++) if (!allowed[document]) scores[document] = 0;

  const best = bestOf(scores, BEST_KEPT, priorities);
  const refusals = new Map<number, Refusal>();
  for (const document of best) {
    const [refusal] = (index.notFor.get(document) ?? [])
      .filter((unwanted) => resembles(index, query, unwanted, document, REFUSAL_OVERLAP))
      .map((unwanted) => ({ unwanted, extent: extentOf(query, unwanted) }))
      .sort((one, other) => other.extent - one.extent);
    if (!refusal) continue;
    refusals.set(document, refusal);
    (scores[document] as number) *= 1 - REFUSED.loss * refusal.extent;
  }
  return {
    text,
    query,
    scores,
    best: refusals.size > 0 ? bestOf(scores, BEST_KEPT, priorities) : best,
    values: valuesIn(text),
    phrases,
    patterns,
    refusals,
  };
}

function extentOf(query: Query, unwanted: string): number {
  const terms = new Set(wordsOf(unwanted).map(({ term }) => term));
  const telling = query.words.filter(({ word }) => !word.common);
  const share = weightOf(telling.filter(({ word }) => terms.has(word.term))) / (weightOf(telling) || 1);
  return Math.min(1, share / REFUSED.shareOfText);
}

/** The text holds most of an unwanted request, and most of what sets that apart from the skill's own words. */
function resembles(
  index: SkillIndex,
  query: Query,
  unwanted: string,
  document: number,
  overlap: number,
): boolean {
  const asked = new Set(query.words.map(({ word }) => word.term));
  const all = parseQuery(index.text, unwanted).words;
  const words = all.filter(({ word }) => !word.common);
  // A Chinese word may differ from its opposite only by a common character, as "unlist" does from "list".
  if (all.length === 2 && words.length === 1 && all.every(({ word }) => word.unspaced))
    return query.words.some((_, at) =>
      all.every(({ word }, next) => query.words[at + next]?.word.term === word.term),
    );
  const foreign = words.filter((word) => matchOf(index.text, word, document) < 0.25);
  const holds = (some: QueryWord[], share: number): boolean =>
    weightOf(some.filter(({ word }) => asked.has(word.term))) >= share * weightOf(some);
  if (words.length === 0) return false;
  return foreign.length > 0
    ? holds(words, overlap) && holds(foreign, Math.min(0.5, overlap))
    : holds(words, 1);
}

/** Whether the text has some of what the skill is not for, though too little to hold the skill back. */
export function nearsUnwanted(index: SkillIndex, { query }: LexicalMatch, document: number): boolean {
  const unwanted = index.notFor.get(document) ?? [];
  return unwanted.some((one) => resembles(index, query, one, document, NEAR_MISS_OVERLAP));
}

export function phrasesOf(lexical: LexicalMatch, document: number): PhraseMatch[] {
  return lexical.phrases.filter(({ documents }) => documents.includes(document));
}

/** For each word of the text, how well the skill accounts for it, from 0 to 1. A trigger does so fully. */
export function matchesOf(index: SkillIndex, lexical: LexicalMatch, document: number): number[] {
  const phrases = phrasesOf(lexical, document);
  const inPattern = new Set(wordsOf(lexical.patterns.get(document)?.text ?? "").map((word) => word.term));
  return lexical.query.words.map((word, at) =>
    inPattern.has(word.word.term) || phrases.some(({ from, to }) => from <= at && at < to)
      ? 1
      : Math.min(1, 2 * matchOf(index.text, word, document)),
  );
}

export function topScore({ scores, best }: Pick<LexicalMatch, "scores" | "best">): number {
  return scores[best[0] ?? -1] ?? 0;
}
