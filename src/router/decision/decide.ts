// Routes one request: matches it, ranks the skills and says how sure the result is.
import { scriptOf } from "../../language/detect.ts";
import type { Snapshot } from "../../library/types.ts";
import type { Turn } from "../../skill/context.ts";
import type { SkillCard } from "../../skill/manifest.ts";
import { explain } from "../explain.ts";
import { likelyPatterns } from "../index/patterns.ts";
import { type Scope, topScore } from "../lexical-match.ts";
import {
  NEAR_TIE,
  type Ranked,
  rank,
  refuses,
  shortlistOf,
  USUAL_COUNT,
  weightedClauses,
} from "../ranking.ts";
import { clausesOf, hasPleasantry, isSmallTalk, partsOf, repeatsEarlier, withAllGiven } from "../request.ts";
import type { MeaningIndex } from "../semantic/meaning-index.ts";
import type { RouteResult } from "../types.ts";
import { backgroundOf, viewsOf } from "../views.ts";
import { ConfidenceRules } from "./confident.ts";
import { reasonsFor, rounded } from "./reasons.ts";
import {
  chanceOfAny,
  type DecisionContext,
  leaderOf,
  leaderSignals,
  NO_VERDICT,
  verdictOn,
} from "./route-decision.ts";
import type { Signals, View } from "./signals.ts";

export interface RouteQuery {
  snapshot: Snapshot;
  scope: Scope;
  request: string;
  history: Turn[];
  material?: string;
  attachments: string[];
  limit?: number;
  /** The documents to explain, or true for the candidates. */
  explained?: true | number[];
  /** Is given the best skill and its signals, for fitting the weights. */
  observe?: (skill: string, signals: Signals, whole: View) => void;
}

/** With the encoder it rises with the library, since among many skills something always looks a little alike. */
const NONE_BELOW = { words: 0.12, least: 0.08, most: 0.25, perDoubling: 0.045, fromSkills: 15 };
/** A clause's best skill is shortlisted from about one telling word on, or a clear likeness. */
const CLAUSE_WANTS = { score: 1, similarity: 0.3 };
const MOST_SHOWN = 20;
const FEW_SKILLS = 12;
/** What each older turn counts for, beside the one after it. */
const FADING = 0.9;
/** The least that an unclear turn's best skill counts for, beside that of the clearest turn. */
const FOLLOW_UP = { weight: 0.5, unclearBelow: 0.5 };

export async function decide(query: RouteQuery, meanings?: MeaningIndex): Promise<RouteResult> {
  const { snapshot, scope, request, history, limit, explained } = query;
  const nameOf = (document: number): string => snapshot.cards[document]?.name as string;
  const parts = partsOf(request);
  const { asked } = parts;
  const withMaterial = withAllGiven(parts, query.material, query.attachments);
  const pieces = clausesOf(asked);
  const narrowed = { ...scope, patterns: likelyPatterns(scope.patterns, asked) };
  const [whole, ...clauses] = await viewsOf(
    narrowed,
    asked.trim() ? meanings : undefined,
    asked,
    pieces.length > 1 ? pieces : [],
  );
  const rules = new ConfidenceRules(snapshot, scope.index);
  const context: DecisionContext = {
    scope,
    rules,
    evidence: whole.semantic && meanings?.encoder.calibrated ? "meaning" : "words",
  };
  const signals = query.observe && leaderSignals(context, whole, clauses);
  if (signals) query.observe?.(nameOf(leaderOf(whole) as number), signals, whole);

  // "Do it again" has no subject either, but unlike "thanks" it goes on with the conversation.
  const lacksSubject =
    isSmallTalk(asked) && isSmallTalk(withMaterial ?? "") && !rules.isInvited(whole.lexical);
  const isChat = lacksSubject && hasPleasantry(asked);
  const repeats = history.length > 0 && repeatsEarlier(asked);
  const { confident, unmatched, isPick } =
    lacksSubject || repeats ? NO_VERDICT : verdictOn(context, whole, clauses);
  const background =
    isChat || confident.length > 0 ? [] : await backgroundOf(scope, meanings, withMaterial, history);
  const ownChance = lacksSubject ? 0 : chanceOfAny(context, whole, clauses);
  const backgroundChances = background.map((view) => chanceOfAny(context, view));
  const confidence = Math.max(
    ownChance,
    ...[whole, ...clauses]
      .filter(({ lexical }) => confident.includes(lexical.best[0] ?? -1))
      .map((view) => (view.semantic ? chanceOfAny(context, view) : rules.chanceOfAny(view.lexical))),
    ...backgroundChances,
  );

  const followsUp =
    background.some(({ source }) => source === "earlier turn") &&
    (repeats || ownChance < FOLLOW_UP.unclearBelow);
  const worth = (chance: number) => Math.max(FOLLOW_UP.weight, Math.sqrt(chance / (confidence || 1)));
  const ranked = rank(
    scope,
    { ...whole, weight: followsUp ? worth(repeats ? 0 : ownChance) : 1 },
    [
      ...(followsUp ? [] : weightedClauses(narrowed, whole, clauses)),
      // An earlier "and for May?" has a best skill too, which means nothing.
      ...background.map((view, age) => ({
        ...view,
        weight: FADING ** (age + 1) * worth(backgroundChances[age] as number),
      })),
    ],
    confident,
    Array.isArray(explained) ? scope.size : limit,
  );
  const isLost = confident.length === 0 && confidence < noneBelow(context);
  const unreadable =
    isLost && !lacksSubject && !whole.semantic ? inAnotherLanguage(snapshot, ranked, asked) : [];
  const wanted = [...confident, ...unreadable, ...clauses.flatMap(wantedBy)];
  const eligible = ranked.filter(({ document }) => wanted.includes(document) || !refuses(whole, document));
  const isNone = (isLost && unreadable.length === 0) || eligible.length === 0;
  const shortlist = isNone ? [] : shortlistOf(eligible, wanted);

  const isSure = (isPick || confident.length > 1) && unmatched.length === 0;
  // Even `none` gets its lines, since a skill that the model never sees is lost.
  const further =
    lacksSubject || isSure
      ? []
      : ranked
          .filter(({ document, score }) => score > 0 && !shortlist.includes(document))
          .slice(0, Math.max(0, MOST_SHOWN - shortlist.length));

  const [first, second] = ranked;
  const isNearTie =
    !isLost && confident.length === 0 && first && second && second.score >= NEAR_TIE * first.score;
  // A leader that was held back stays listed, so that its reason can be read.
  const isNotable = (document: number) =>
    shortlist.includes(document) || (document === leaderOf(whole) && refuses(whole, document));
  const listed = ranked.filter(({ document }, place) =>
    limit === undefined ? place < USUAL_COUNT || isNotable(document) : place < limit,
  );
  const doubtsOn = (document: number) => {
    if (isNone || confident.length > 0 || document !== leaderOf(whole)) return [];
    const asks = rules.contradiction(
      document,
      whole.lexical,
      clauses.map(({ lexical }) => lexical),
    );
    return asks ? [`near miss: ${asks}`] : [];
  };
  const explanationOf = (document: number) => {
    const at = ranked.findIndex((one) => one.document === document);
    const place = { rank: at < 0 ? null : at + 1, of: scope.size, score: rounded(ranked[at]?.score ?? 0) };
    return explain(scope.index, whole, document, snapshot.peek(snapshot.cards[document] as SkillCard), place);
  };
  const toExplain = explained === true ? listed.map(({ document }) => document) : explained;
  return {
    decision: isPick ? "pick" : isNone ? "none" : "shortlist",
    confidence: rounded(confidence),
    candidates: listed.map(({ document, score }) => ({
      skill: nameOf(document),
      score: rounded(score),
      reasons: [...reasonsFor(scope, whole, [...clauses, ...background], document), ...doubtsOn(document)],
    })),
    shortlist: shortlist.map(nameOf),
    ...(further.length > 0 && { further: further.map(({ document }) => nameOf(document)) }),
    confident: confident.map(nameOf),
    unmatched: unmatched.map((clause) => clause.text),
    ...(isNearTie && { hesitation: [nameOf(first.document), nameOf(second.document)] }),
    ...(toExplain && { explanations: toExplain.map(explanationOf) }),
  };
}

function noneBelow({ evidence, scope }: DecisionContext): number {
  const { words, least, most, perDoubling, fromSkills } = NONE_BELOW;
  if (evidence === "words") return words;
  return Math.min(most, least + perDoubling * Math.max(0, Math.log2(scope.size / fromSkills)));
}

function wantedBy(clause: View): number[] {
  const leader = leaderOf(clause);
  if (leader === undefined || refuses(clause, leader)) return [];
  const isLike = (clause.semantic?.similarities[leader] ?? 0) >= CLAUSE_WANTS.similarity;
  return isLike || topScore(clause.lexical) >= CLAUSE_WANTS.score ? [leader] : [];
}

/** In a small library, the skills whose words can say nothing about this request. A model can still read them. */
function inAnotherLanguage(snapshot: Snapshot, ranked: Ranked[], text: string): number[] {
  if (ranked.length >= FEW_SKILLS) return [];
  const language = scriptOf(text);
  return ranked
    .map(({ document }) => document)
    .filter((document) => {
      const { description, keywords, examples } = snapshot.load(snapshot.cards[document] as SkillCard);
      return [description, ...keywords, ...examples].every((own) => scriptOf(own) !== language);
    });
}
