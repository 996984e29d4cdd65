import { isStory } from "../../language/background.ts";
import type { Snapshot } from "../../library/types.ts";
import type { Skill, SkillCard } from "../../skill/manifest.ts";
import type { SkillIndex } from "../index/skill-index.ts";
import { type LexicalMatch, matchesOf, weightOf } from "../lexical-match.ts";
import { chanceOfAny, type Evidence, evidenceFor, isCertain } from "./certainty.ts";
import { contradiction } from "./contradictions.ts";
import { onlySharesTopic } from "./topic-only.ts";
import { equalsExample, isMentionedOnly, isTriggered, triggerHolds } from "./triggered.ts";

/** A clause this short, such as "and summarise", takes its subject from the rest of the request. */
const SELF_CONTAINED_WORDS = 2;
/** A clause that goes on with a chain needs less evidence than one that stands alone. */
const CONTINUING = { subject: 0.7, shareOfBest: 0.6 };
const INVITED_COVERAGE = 0.8;

const OWN_LEADER = 0.35;
const BEYOND = { share: 0.5, shareIfClaimed: 0.8, weight: 0.15 };

/** Finds the skills that a request asks for beyond reasonable doubt. */
export class ConfidenceRules {
  readonly #snapshot: Snapshot;
  readonly #index: SkillIndex;
  readonly #closures = new Map<number, Set<SkillCard>>();

  constructor(snapshot: Snapshot, index: SkillIndex) {
    this.#snapshot = snapshot;
    this.#index = index;
  }

  confident(whole: LexicalMatch, clauses: LexicalMatch[]): number[] {
    const found = new Set<number>();
    for (const lexical of [whole, ...clauses]) {
      const leader = this.#leader(lexical);
      if (leader === undefined) continue;
      const evidence = this.evidence(lexical, leader);
      const standsAlone =
        lexical === whole || evidence.trigger === "matched" || evidence.words >= SELF_CONTAINED_WORDS;
      if (standsAlone && isCertain(evidence)) found.add(this.#earliestThatServes(lexical, leader));
    }
    for (const lexical of clauses.length > 0 ? clauses : [whole]) {
      for (const document of lexical.best.filter(
        (one) => isTriggered(lexical, one) && !whole.refusals.has(one),
      )) {
        if ([...found].some((other) => this.areChained(document, other))) continue;
        if (triggerHolds(lexical, document, this.#rivals(lexical, document)))
          found.add(this.#earliestThatServes(lexical, document));
      }
    }
    for (const lexical of clauses) {
      const next = this.#continuation(lexical, [...found]);
      if (next !== undefined) found.add(next);
    }
    for (const document of whole.best) {
      if (this.#isCalledOn(whole, document, [...found])) found.add(document);
    }
    return [...found].filter((document) => {
      if (this.contradiction(document, whole, clauses)) return false;
      const triggering = [whole, ...clauses].filter((lexical) => isTriggered(lexical, document));
      return (
        triggering.length === 0 ||
        !triggering.every((lexical) => isMentionedOnly(this.#index, lexical, document))
      );
    });
  }

  /** What the parts of a request that lead to a skill ask for, and it plainly doesn't do. */
  contradiction(document: number, whole: LexicalMatch, clauses: LexicalMatch[]): string | undefined {
    const skill = this.skill(document);
    const own = clauses.filter(({ best, text }) => best[0] === document && !isStory(text));
    return (
      (own.length > 0 ? own : [whole])
        .map((lexical) => contradiction(skill, lexical, document))
        .find(Boolean) ?? onlySharesTopic(skill, whole, document)
    );
  }

  chanceOfAny(lexical: LexicalMatch): number {
    const [leader] = lexical.best;
    return leader === undefined ? 0 : chanceOfAny(this.evidence(lexical, leader));
  }

  /** Whether a skill's own triggers or examples ask for this text, as a greeting skill's do for small talk. */
  isInvited(lexical: LexicalMatch): boolean {
    const [leader] = lexical.best;
    if (leader === undefined) return false;
    const { trigger, coverage } = this.evidence(lexical, leader);
    if (trigger !== "none declared") return trigger === "matched";
    return coverage >= INVITED_COVERAGE && this.skill(leader).examples.length > 0;
  }

  /** The parts of a request that these skills leave out. A triggered part is one only if it says far more. */
  unmatched(whole: LexicalMatch, clauses: LexicalMatch[], found: number[]): LexicalMatch[] {
    return (clauses.length > 0 ? clauses : [whole]).filter((lexical) => {
      const isClaimed = lexical === whole || found.some((document) => isTriggered(lexical, document));
      return this.#isBeyond(lexical, found, isClaimed ? BEYOND.shareIfClaimed : BEYOND.share);
    });
  }

  /** Whether a clause has a subject that these skills and those they depend on leave out. */
  #isBeyond(clause: LexicalMatch, found: number[], share: number): boolean {
    const chain = [
      ...found,
      ...clause.best.filter((other) => found.some((document) => this.#runs(document, other))),
    ];
    const matches = chain.map((document) => matchesOf(this.#index, clause, document));
    const words = clause.query.words.map((word) =>
      word.word.common || clause.values.has(word.word.term) ? { ...word, weight: 0 } : word,
    );
    const left = words.reduce(
      (sum, { weight }, at) => sum + weight * (1 - Math.max(...matches.map((match) => match[at] as number))),
      0,
    );
    return left > share * weightOf(words) && left >= BEYOND.weight;
  }

  /** Whether more than a passing trigger speaks for the skill, and no clause has a clear leader of its own. */
  servesAll(document: number, whole: LexicalMatch, clauses: LexicalMatch[]): boolean {
    const isProven = (lexical: LexicalMatch): boolean =>
      lexical.best[0] !== undefined &&
      this.areChained(document, lexical.best[0]) &&
      isCertain(this.evidence(lexical, lexical.best[0]));
    if (![whole, ...clauses].some(isProven)) return false;
    return [whole, ...clauses].every((lexical) => {
      const [leader] = lexical.best;
      if (leader === undefined || this.areChained(document, leader)) return true;
      return lexical !== whole && evidenceFor(this.#index, lexical, leader, document).lead < OWN_LEADER;
    });
  }

  evidence(lexical: LexicalMatch, document: number): Evidence {
    return evidenceFor(this.#index, lexical, document, this.#rivals(lexical, document)[0]);
  }

  /** Skills of one chain share their subject, so they aren't each other's rivals. */
  #rivals(lexical: LexicalMatch, document: number): number[] {
    return lexical.best.filter(
      (other) => !this.areChained(document, other) && !this.#outranks(lexical, document, other),
    );
  }

  /** An agent follows a guide with the whole request before it, so no clause is lost to a pick of one. */
  isGuide(document: number): boolean {
    return this.card(document).kind === "instructions" && this.#index.documented[document] === 1;
  }

  areChained(one: number, other: number): boolean {
    return this.#runs(one, other) || this.#runs(other, one);
  }

  /** Whether `other` is the skill itself or something that it depends on. */
  #runs(document: number, other: number): boolean {
    let closure = this.#closures.get(document);
    if (!closure) {
      closure = new Set([this.card(document)]);
      for (const card of closure) {
        for (const needed of card.depends_on.map((name) => this.#snapshot.find(name)))
          if (needed) closure.add(needed);
      }
      this.#closures.set(document, closure);
    }
    return closure.has(this.card(other));
  }

  card(document: number): SkillCard {
    return this.#snapshot.cards[document] as SkillCard;
  }

  skill(document: number): Skill {
    return this.#snapshot.load(this.card(document));
  }

  #outranks({ scores }: LexicalMatch, document: number, other: number): boolean {
    return scores[document] === scores[other] && this.card(document).priority > this.card(other).priority;
  }

  #leader({ best, refusals }: LexicalMatch): number | undefined {
    return best[0] === undefined || refusals.has(best[0]) ? undefined : best[0];
  }

  /** Whether the text has a word that the skill accounts for and none of the others does. */
  #adds(lexical: LexicalMatch, document: number, others: number[]): boolean {
    const theirs = others.map((other) => matchesOf(this.#index, lexical, other));
    return matchesOf(this.#index, lexical, document).some(
      (match, at) =>
        !lexical.query.words[at]?.word.common && theirs.every((their) => match - (their[at] as number) > 0.5),
    );
  }

  /** A later step is asked for only by words that an earlier one doesn't account for. */
  #earliestThatServes(lexical: LexicalMatch, leader: number): number {
    if (equalsExample(lexical, leader)) return leader;
    return lexical.best.reduce(
      (chosen, other) =>
        this.#runs(chosen, other) && !lexical.refusals.has(other) && !this.#adds(lexical, leader, [other])
          ? other
          : chosen,
      leader,
    );
  }

  #continuation(clause: LexicalMatch, found: number[]): number | undefined {
    const next = clause.best.find((document) => found.some((other) => this.areChained(document, other)));
    if (next === undefined || clause.refusals.has(next)) return undefined;
    const { subject, lead } = this.evidence(clause, next);
    const isClose = 1 - lead <= 1 / CONTINUING.shareOfBest;
    return subject >= CONTINUING.subject && isClose ? this.#earliestThatServes(clause, next) : undefined;
  }

  /** Another step of a chain that is already asked for needs only a trigger of its own. */
  #isCalledOn(whole: LexicalMatch, document: number, found: number[]): boolean {
    return (
      found.some((other) => other !== document && this.areChained(document, other)) &&
      !whole.refusals.has(document) &&
      isTriggered(whole, document) &&
      this.#adds(whole, document, found)
    );
  }
}
