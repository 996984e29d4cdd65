// The planner that needs no model: one skill with its dependencies, filled in from the request's own words.

import { SkillwinchError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { propertiesOf } from "../base/schema.ts";
import type { Routing } from "../journal/events.ts";
import type { SkillLookup, SkillStep } from "../plan/types.ts";
import { closureOf, freshId } from "./arrange.ts";
import { withChoicesOpen } from "./coverage/alternatives.ts";
import { coverageOf, wordsBeyond } from "./coverage/coverage.ts";
import { missedItems } from "./coverage/missed-items.ts";
import { withListedItems } from "./coverage/repeat-steps.ts";
import { holdsOnlyValues } from "./coverage/unserved.ts";
import { fits, isFileParam, readsWords, withValues } from "./params/fill-params.ts";
import { readSaid } from "./params/said-values.ts";
import type { Planner, Proposal } from "./planner.ts";
import type { Planning } from "./planning.ts";
import { valuesIn } from "./replies/labels.ts";

/** The confident skill whose `depends_on` closure holds all the other confident ones. */
function ruleTarget({ confident }: Routing, lookup: SkillLookup): string | undefined {
  return confident.find((name) => {
    const closure = closureOf(name, lookup);
    return confident.every((other) => closure.has(other));
  });
}

/**
 * Whether a model could add nothing to the rules' plan. It could if the request may ask for more, or
 * may give in words a parameter that the rules left open, even an optional one.
 */
function rulesSettle(steps: SkillStep[], routing: Routing, given: JsonObject, lookup: SkillLookup): boolean {
  if (
    routing.unmatched?.length ||
    (routing.decision !== "pick" && routing.confident.length < 2 && steps.length < 2)
  )
    return false;
  return steps.every((step) => {
    const skill = lookup(step.skill);
    if (!skill) return false;
    const open = Object.entries(propertiesOf(skill.input_schema)).filter(
      ([name]) => !(name in step.params || name in given),
    );
    return open.every(([, schema]) => isFileParam(schema));
  });
}

function stepsFor(planning: Planning, skill: string, given = planning.given): SkillStep[] {
  const step = planning.fill({ id: freshId(skill, []), skill, params: {}, confidence: 1 });
  return planning.complete(withListedItems(withChoicesOpen([step], planning), planning), [], given);
}

export const planByRules = (planning: Planning, routing: Routing, skill: string): Promise<Proposal> =>
  proposalOf(planning, routing, stepsFor(planning, skill));

async function proposalOf(planning: Planning, routing: Routing, steps: SkillStep[]): Promise<Proposal> {
  const prepared = planning.prepare({ intent: planning.input.brief.slice(0, 200), origin: "rules" }, steps);
  const unmatched = (routing.unmatched ?? []).filter((part) => !holdsOnlyValues(part, steps));
  return { prepared, dropped: [], ...(await coverageOf(planning, prepared, "rules", unmatched)) };
}

/** The rules' plan, if a model could add nothing to it. */
export async function settledByRules(planning: Planning, routing: Routing): Promise<Proposal | undefined> {
  const { input, runLibrary, given } = planning;
  const target = ruleTarget(routing, runLibrary.lookup);
  // Only a model can tell whether a follow-up means a file of an earlier turn.
  if (!target || (input.attachments.length === 0 && input.earlierFiles.length > 0)) return undefined;
  if (!rulesSettle(stepsFor(planning, target, {}), routing, given, runLibrary.lookup)) return undefined;
  const steps = stepsFor(planning, target);
  const proposal = await proposalOf(planning, routing, steps);
  const params = steps.map((step) => step.params);
  const left = [
    ...(proposal.unserved ?? []),
    ...(proposal.unused ?? []),
    ...missedItems(input.request, params),
  ];
  if (left.length > 0) return undefined;
  // A skill that reads the request may have a use for any word, but only a pick shows that it is the right skill.
  const isDoubted = routing.decision !== "pick" && [...proposal.prepared.skills.values()].some(readsWords);
  return isDoubted && wordsBeyond(planning, proposal.prepared).length > 0 ? undefined : proposal;
}

export const rulesPlanner: Planner = {
  trustsModel: false,
  async plan(planning, routing) {
    const target = ruleTarget(routing, planning.runLibrary.lookup);
    if (target) return planByRules(planning, routing, target);
    if (routing.confident.length === 0) return undefined;
    throw new SkillwinchError(
      "MODEL_REQUIRED",
      `This request needs a model to plan with ${routing.confident.join(", ")}. Set one with --model provider:name or SKILLWINCH_MODEL, or call one skill as /name.`,
    );
  },
  async takeReply(planning, steps, { text: reply, routing, open }) {
    const values = valuesIn(reply, open, routing.confident.length > 0);
    return steps.map((step) => {
      const filled = planning.fill(step, reply);
      const schema = planning.runLibrary.lookup(step.skill)?.input_schema ?? {};
      const usable = open.flatMap(({ step: asker, param }) => {
        const [text, property = {}] = [values.get(param), propertiesOf(schema)[param]];
        if (asker !== step.id || param in filled.params || !text || isFileParam(property)) return [];
        const value = readSaid(text, property);
        return fits(schema, param, value) ? [[param, value] as const] : [];
      });
      return withValues(filled, Object.fromEntries(usable));
    });
  },
};
