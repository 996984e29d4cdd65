// Decides which skills are confident matches, and whether one can be picked with no model.

import type { LexicalMatch, Scope } from "../lexical-match.ts";
import { mayAskForMore } from "../request.ts";
import { TIE } from "../semantic/similarity.ts";
import type { ConfidenceRules } from "./confident.ts";
import { mayContradict, namesAnother } from "./contradictions.ts";
import { differsFromDescription } from "./differences.ts";
import { FEW_SKILLS, isNearMiss } from "./near-miss.ts";
import { chanceFrom, type Signals, signalsFor, type View } from "./signals.ts";
import { isAuthorsWording, isMentionedOnly, isTriggered } from "./triggered.ts";
import { WEIGHTS } from "./weights.ts";

export interface DecisionContext {
  scope: Scope;
  rules: ConfidenceRules;
  /** Which weights apply: `meaning` only for the encoder that they were fitted to. */
  evidence: keyof typeof WEIGHTS;
}

export interface RouteDecision {
  confident: number[];
  unmatched: LexicalMatch[];
  isPick: boolean;
}

/** The chance that makes a pick. Those above it average over 95%, and descriptions alone need the most. */
const PICK_FROM = { words: 0.95, exemplified: 0.8, fewSkills: 0.86, guide: 0.9, described: 0.95 };
/** The chance from which a skill stays confident once the rules over words have proven it. */
const KEEP_FROM = { words: 0.7, exemplified: 0.8, fewSkills: 0.8, guide: 0.8, described: 0.88 };

/** This many examples show how else a skill is asked for. Two or three only add a few words to its description. */
const MANY_EXAMPLES = 8;

export const NO_VERDICT: RouteDecision = { confident: [], unmatched: [], isPick: false };

export function leaderOf({ lexical, semantic }: View): number | undefined {
  return (semantic ?? lexical).best[0];
}

/** The signals for the best skill, from which `weights.ts` is fitted. */
export function leaderSignals(
  { scope, rules }: DecisionContext,
  whole: View,
  clauses: View[] = [],
): Signals | undefined {
  const leader = leaderOf(whole);
  return leader === undefined ? undefined : signalsFor(scope, rules, leader, whole, clauses);
}

/** The probability that some skill applies to the request. */
export function chanceOfAny(context: DecisionContext, whole: View, clauses: View[] = []): number {
  const signals = leaderSignals(context, whole, clauses);
  const byWords = context.rules.chanceOfAny(whole.lexical);
  if (!signals || !whole.semantic) return byWords;
  const byMeaning = chanceFrom(signals, WEIGHTS.meaning.any);
  return context.evidence === "meaning" ? byMeaning : Math.max(byWords, byMeaning);
}

/** Words can mislead. A trigger is its author's word, so only the author's `not_for` overrules one. */
function meaningAllows({ rules }: DecisionContext, document: number, views: View[]): boolean {
  if (views[0]?.semantic?.refusals.has(document)) return false;
  return views.some(({ lexical, semantic }) => {
    if (!semantic || isTriggered(lexical, document)) return true;
    const top = semantic.scores[semantic.best[0] as number] as number;
    return semantic.best.some(
      (one) => (semantic.scores[one] as number) >= top - TIE && rules.areChained(document, one),
    );
  });
}

/** Whether the best skill may be picked although no rule makes it confident. */
function mayStandAlone(
  { scope, rules }: DecisionContext,
  leader: number,
  { lexical, semantic }: View,
): boolean {
  const [, second] = (semantic ?? lexical).best;
  // The steps of a chain share their subject, so only words say how far it should run.
  const isInChain = second !== undefined && rules.areChained(leader, second);
  return (
    !isInChain &&
    !(semantic ?? lexical).refusals.has(leader) &&
    !isMentionedOnly(scope.index, lexical, leader)
  );
}

export function verdictOn(context: DecisionContext, whole: View, clauses: View[]): RouteDecision {
  const { scope, rules, evidence } = context;
  const lexicalClauses = clauses.map(({ lexical }) => lexical);
  const proven = rules
    .confident(whole.lexical, lexicalClauses)
    .filter((document) => meaningAllows(context, document, [whole, ...clauses]));
  const unmatched = proven.length > 0 ? rules.unmatched(whole.lexical, lexicalClauses, proven) : [];
  const document = proven[0] ?? leaderOf(whole);
  const noPick = { confident: proven, unmatched, isPick: false };
  if (document === undefined || proven.length > 1) return noPick;
  // Rules would run a skill that is confident, so a near miss isn't even that.
  if (isNearMiss(scope, rules, document, whole, clauses)) return NO_VERDICT;

  const signals = signalsFor(scope, rules, document, whole, clauses);
  const chance = chanceFrom(signals, WEIGHTS[evidence].right);
  const kind = evidence === "words" ? "words" : kindOf(context, document, signals);
  const isLikely = chance >= PICK_FROM[kind];
  const isSettled =
    !mayContradict(rules.skill(document), whole.lexical, document) &&
    (isAuthorsWording(whole.lexical, document) || !needsReader(context, whole.lexical, document));
  if (proven.length === 0) {
    const leavesSome =
      kind !== "guide" &&
      lexicalClauses.length > 0 &&
      rules.unmatched(whole.lexical, lexicalClauses, [document]).length > 0;
    if (!isLikely || leavesSome || !mayStandAlone(context, document, whole)) return noPick;
    if (rules.contradiction(document, whole.lexical, lexicalClauses)) return noPick;
    // The encoder finds "expenses" as close to a skill for revenue as "earnings", so with no shared word a model must judge.
    const { words, trigger } = rules.evidence(whole.lexical, document);
    if (!isSettled && words === 0 && trigger !== "matched") return noPick;
    return {
      confident: [document],
      unmatched: [],
      isPick: isSettled && scope.index.required[document] === 0,
    };
  }
  const isProven =
    rules.servesAll(document, whole.lexical, lexicalClauses) &&
    (chance >= KEEP_FROM[kind] || isTriggered(whole.lexical, document));
  return { ...noPick, isPick: unmatched.length === 0 && isSettled && (isProven || isLikely) };
}

function kindOf(
  { scope, rules }: DecisionContext,
  document: number,
  { exemplified }: Signals,
): keyof typeof PICK_FROM {
  if (exemplified) return "exemplified";
  if (scope.size <= FEW_SKILLS) return "fewSkills";
  return rules.isGuide(document) && scope.index.required[document] === 0 ? "guide" : "described";
}

/** Whether only a model can tell what the request gives the skill, or that it asks for this skill and no more. */
function needsReader({ scope, rules }: DecisionContext, lexical: LexicalMatch, document: number): boolean {
  // Words can't part several values, or find one that doesn't stand out as a value.
  const leavesValuesOpen = (scope.index.required[document] as number) > Math.min(1, lexical.values.size);
  if (!isTriggered(lexical, document) && (leavesValuesOpen || mayAskForMore(lexical.text))) return true;
  const skill = rules.skill(document);
  // A near miss of one skill is often a request for another, so beating many rivals says more than beating a few.
  const hadRivals = scope.size > FEW_SKILLS;
  if (hadRivals && skill.examples.length >= MANY_EXAMPLES) return false;
  if (namesAnother(skill, lexical)) return true;
  // A guide's agent reads the request itself, which is then enough for a stray word.
  return !(hadRivals && rules.isGuide(document)) && differsFromDescription(skill, lexical);
}
