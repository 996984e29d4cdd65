// What a plan leaves of its request, when the plan is made. shortfall.ts judges again by the steps as they ran.

import { withoutKeys } from "../../base/key-formats.ts";
import { FOR_THE_ANSWER, isStatement, sentencesIn } from "../../language/clauses.ts";
import { withoutPleasantries } from "../../language/common-words.ts";
import { FRAMING } from "../../language/qualifiers.ts";
import { skillSteps } from "../../plan/addresses.ts";
import type { PreparedPlan } from "../../plan/prepare.ts";
import { lengthOf, wordsOf } from "../../router/index/words.ts";
import { isSmallTalk, partsOf } from "../../router/request.ts";
import { readsWords } from "../params/fill-params.ts";
import type { Planning } from "../planning.ts";
import { type Leftover, leftoversIn } from "./leftovers.ts";
import { isValueFor, unservedClauses } from "./unserved.ts";
import { isAmong, termsIn } from "./vocabulary.ts";

/** In words, with two Chinese characters to a word. */
const SHORT_REQUEST = 8;

const overlaps = (one: string, other: string) => one.includes(other) || other.includes(one);

/** The words that neither became a value nor describe one of the plan's skills. */
export function wordsBeyond({ input }: Planning, { plan, skills }: PreparedPlan): Leftover[] {
  const { asked } = partsOf(withoutKeys(input.brief));
  return leftoversIn(asked, [...skillSteps(plan.steps)], [...skills.values()], plan.origin).filter(
    ({ text }) => !input.attachments.some(({ name }) => overlaps(name, text)),
  );
}

/** Those outside the `parts` that are named already. A skill that reads the user's own words may have used any of them. */
function leftoversOf(planning: Planning, prepared: PreparedPlan, parts: string[]): Leftover[] {
  const replans = [...skillSteps(prepared.plan.steps)].some((step) => step.then);
  if ([...prepared.skills.values()].some(readsWords) || planning.log.record.start.skill || replans) return [];
  return wordsBeyond(planning, prepared).filter(({ text }) => !parts.some((part) => overlaps(part, text)));
}

const textsOf = (leftovers: Leftover[]) => [...new Set(leftovers.map(({ text }) => text))];

/** For a plan that no capable model has judged. `unmatched` are the clauses for which the router found no skill. */
export async function coverageOf(
  planning: Planning,
  prepared: PreparedPlan,
  planner: "rules" | "guided",
  unmatched: string[] = [],
): Promise<{ unserved: string[]; unused: string[] }> {
  const steps = [...skillSteps(prepared.plan.steps)];
  const others = await unservedClauses(planning, steps, planner);
  const said = termsIn([steps.map(({ params }) => params), steps.map(({ skill }) => skill)]);
  const holdsOnlyFraming = (part: string) =>
    isAmong(withoutPleasantries(part).replace(FRAMING, " "), unmatched.includes(part) ? said : new Set());
  // "Go ahead and" only frames the request. A part with no subject at all, such as "do it", was found for its sense.
  const clauses = [
    ...unmatched,
    ...others.filter((part) => !unmatched.some((each) => each.includes(part))),
  ].filter(
    (part) =>
      isSmallTalk(part) || !(holdsOnlyFraming(part) || isValueFor(part, [...prepared.skills.values()])),
  );
  const leftovers = leftoversOf(planning, prepared, clauses);
  const isNamed = ({ kind }: Leftover): boolean => {
    if (kind === "item") return false;
    if (kind === "addition" || kind === "value" || planner === "rules") return true;
    // A small model has put most of a wordy request into values, in other words.
    return lengthOf(wordsOf(planning.input.brief)) <= SHORT_REQUEST;
  };
  return {
    unserved: [...clauses, ...textsOf(leftovers.filter(({ kind }) => kind === "item"))],
    unused: textsOf(leftovers.filter(isNamed)),
  };
}

/** The parts that a model's whole plan seems to have overlooked. The model has weighed conditions and facts itself. */
export async function doubtsAbout(planning: Planning, prepared: PreparedPlan): Promise<string[]> {
  const steps = [...skillSteps(prepared.plan.steps)];
  const clauses = await unservedClauses(planning, steps, "whole");
  const isAsked = (text: string) =>
    sentencesIn(planning.input.brief).some((sentence) => sentence.includes(text) && !isStatement(sentence));
  const doubted = leftoversOf(planning, prepared, clauses).filter(
    ({ text, kind }) =>
      kind === "item" ||
      (kind === "addition" && steps.length === 1 && isAsked(text) && !FOR_THE_ANSWER.test(text)),
  );
  return [...clauses, ...textsOf(doubted)];
}
