// The planner for capable models, which write a whole plan in one call.

import { asText, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import type { ChatModel } from "../model/types.ts";
import { skillSteps } from "../plan/addresses.ts";
import type { SkillStep } from "../plan/types.ts";
import type { Skill } from "../skill/manifest.ts";
import { planForAssistant } from "./assistant-plan.ts";
import { doubtsAbout } from "./coverage/coverage.ts";
import { readDraft } from "./draft.ts";
import type { Planner, Proposal } from "./planner.ts";
import { faultsOf, type Planning, stillDropped } from "./planning.ts";
import { askPlanner, planningMessage, stepRules } from "./prompt.ts";
import { planByRules } from "./rules.ts";
import { shownSkills } from "./shown-skills.ts";
import { LOOSE_STEPS, stepsSchema, takesParams } from "./step-schema.ts";

const WITHOUT_ASSISTANT = `If no skill fits, give no steps; for a task, add "search" with other keywords, in English too.`;
const WITH_ASSISTANT = `A task that no skill fits gets a step with no "skill"; also add "search" with other keywords, in English too. Small talk gets no steps.`;
const CONFIRM = `The steps will run, and an answer will be written from their results. Give as JSON {not_done} those of the parts that neither the steps nor the answer can do.`;

function systemFor(planning: Planning, skills: Skill[]): string {
  return `Plan the request as JSON {intent, steps}, with the fewest listed skills that serve all of it.
${stepRules(planning, skills)}
Quote in "not_done" any task that gets no step.
${planning.offersAssistant ? WITH_ASSISTANT : WITHOUT_ASSISTANT}`;
}

/** A model may give no step for a task on the user's files, though an agent could do it. Small talk has no such signs. */
function orAssistant(planning: Planning, proposal: Proposal): Proposal {
  const { prepared, search, unserved = [], dropped } = proposal;
  if (prepared.plan.steps.length > 0 || !planning.offersAssistant) return proposal;
  const isTask = search !== undefined || unserved.length + dropped.length > 0;
  const hasWork = planning.input.attachments.length > 0 || (isTask && planning.workspace !== undefined);
  return hasWork ? planForAssistant(planning) : proposal;
}

export const wholePlanner = (model: ChatModel): Planner => ({
  trustsModel: true,
  async plan(planning, routing) {
    const { offered, routing: widened } = await planning.candidates(routing);
    const { full, brief } = shownSkills(planning, widened, offered);
    const first = await planWithModel(planning, model, full, brief);
    if (planning.skillsIn([...skillSteps(first.prepared.plan.steps)]).length > 0) return first;
    if (planning.commanded) return planByRules(planning, routing, planning.commanded.name);
    const found = first.search ? planning.offer((await planning.route(first.search)).shortlist) : [];
    if (found.every((skill) => offered.includes(skill))) return orAssistant(planning, first);
    const second = await planWithModel(planning, model, found);
    const isEmpty = ({ prepared }: Proposal) => prepared.plan.steps.length === 0;
    return orAssistant(
      planning,
      isEmpty(second) && !isEmpty(first) ? first : { ...second, search: first.search },
    );
  },
  takeReply(planning, steps, { routing }) {
    // The user may have turned to something else, which the planned skills alone couldn't serve.
    const others = planning.offer(routing.decision === "none" ? [] : routing.shortlist);
    const planned = planning.skillsIn(steps);
    return planWithModel(planning, model, [...new Set([...planned, ...others])]);
  },
});

/** One call gives the whole plan. A plan that fails the check goes back to the model, a bounded number of times. */
async function planWithModel(
  planning: Planning,
  model: ChatModel,
  full: Skill[],
  brief: Skill[] = [],
): Promise<Proposal> {
  const skills = [...full, ...brief];
  const chosenIn = (value: Json): string[] =>
    readDraft((value as JsonObject).steps, skills, { assistant: true }).steps.flatMap((step) => [
      step.skill,
      ...(step.with ?? []),
    ]);
  /** Whether the plan has a skill whose parameters, or whose dependencies' parameters, the model hasn't seen. */
  const needsSchemas = (value: Json): boolean =>
    brief.length > 0 &&
    planning
      .offer(chosenIn(value))
      .some((skill) => takesParams(skill) && !full.some(({ name }) => name === skill.name));
  const read = (value: Json): Proposal & { complaints: string[] } => {
    const { intent, steps, search, not_done } = value as JsonObject;
    const draft = readDraft(steps, skills, { assistant: planning.offersAssistant });
    const completed = planning.complete(draft.steps);
    const prepared = planning.prepare({ intent: asText(intent ?? ""), origin: "model" }, completed);
    return {
      prepared,
      dropped: stillDropped(draft.dropped, draft.steps, completed),
      unserved: Array.isArray(not_done) ? not_done.map(asText).filter((part) => part.trim()) : [],
      search: typeof search === "string" && search.trim() ? search : undefined,
      complaints: [...draft.complaints, ...faultsOf(prepared)],
    };
  };
  const properties = {
    intent: { type: "string" },
    steps: stepsSchema(full, planning.input.request, planning.offersAssistant, brief),
    not_done: { type: "array", items: { type: "string" } },
    search: { type: "string" },
  };
  const question = {
    name: "plan",
    system: systemFor(planning, skills),
    content: planningMessage(planning, full, { brief }),
    properties,
  };
  const reply = await askPlanner(
    planning,
    model,
    { ...question, required: ["intent", "steps"] },
    {
      checkSchema: { type: "object", required: ["steps"], properties: { steps: LOOSE_STEPS } },
      check: (value) => (needsSchemas(value) ? [] : read(value).complaints),
    },
  );
  if (needsSchemas(reply))
    return planWithModel(
      planning,
      model,
      planning.offer([...chosenIn(reply), ...full.map(({ name }) => name)]),
    );
  const proposal = read(reply);
  if (proposal.unserved?.length || proposal.dropped.length > 0) return proposal;
  const steps = [...skillSteps(proposal.prepared.plan.steps)];
  const doubted = await doubtsAbout(planning, proposal.prepared);
  return doubted.length === 0
    ? proposal
    : { ...proposal, unserved: await confirmUnserved(planning, model, steps, doubted) };
}

/** Wording only raises a doubt about a part of the request. The model says whether its plan leaves that part undone. */
async function confirmUnserved(planning: Planning, model: ChatModel, steps: SkillStep[], parts: string[]) {
  const properties = { not_done: { type: "array", items: { enum: parts } } };
  const content = stringifyJson({
    request: planning.input.brief,
    steps: steps.map(({ skill, sub_task, params }) => ({ skill, sub_task, params })),
    parts,
  });
  const question = { name: "not_done", system: CONFIRM, content, properties };
  // The plan has named nothing as left out, and a reply that names nothing either is no reason to fail the run.
  const checkSchema = { type: "object", properties };
  const reply = await askPlanner(planning, model, question, { checkSchema });
  return (reply as { not_done?: string[] }).not_done ?? [];
}
