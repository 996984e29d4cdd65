// The planner for models too small to write a plan: the router finds the steps, and the model fills in one at a time.
import { propertiesOf } from "../../base/schema.ts";
import type { Dropped, Routing } from "../../journal/events.ts";
import type { ChatModel } from "../../model/types.ts";
import type { SkillStep } from "../../plan/types.ts";
import { readsProse } from "../../skill/manifest.ts";
import { freshId } from "../arrange.ts";
import { planForAssistant } from "../assistant-plan.ts";
import { withChoicesOpen } from "../coverage/alternatives.ts";
import { coverageOf } from "../coverage/coverage.ts";
import { withListedItems } from "../coverage/repeat-steps.ts";
import type { Planner, Proposal } from "../planner.ts";
import type { Planning } from "../planning.ts";
import { fillStep, missingFrom } from "./fill.ts";
import { findIntents, type Intent } from "./intents.ts";
import { chooseSkill, isTask } from "./questions.ts";

/** A required value that nobody gave comes from an earlier step whose result has a field of that name. */
function withEarlierResults(step: SkillStep, earlier: SkillStep[], { runLibrary }: Planning): SkillStep {
  const skill = runLibrary.lookup(step.skill);
  const references = (skill ? missingFrom(step.params, skill) : []).flatMap((name) => {
    const source = earlier.findLast(
      (each) => name in propertiesOf(runLibrary.lookup(each.skill)?.output_schema),
    );
    return source ? [[name, `{{steps.${source.id}.data.${name}}}`]] : [];
  });
  return { ...step, params: { ...step.params, ...Object.fromEntries(references) } };
}

/** A doubtful skill for which the request gives nothing that it needs was most likely only mentioned. */
function isUnfounded({ skill: name, params }: SkillStep, { runLibrary }: Planning): boolean {
  const skill = runLibrary.lookup(name);
  return skill !== undefined && Object.keys(params).length === 0 && missingFrom(params, skill).length > 0;
}

export const guidedPlanner = (model: ChatModel): Planner => ({
  trustsModel: false,
  plan: (planning, routing) => planGuided(planning, model, routing),
  async takeReply(planning, steps, { text, open }) {
    const filled: SkillStep[] = [];
    for (const step of steps) {
      const asked = open.some((question) => question.step === step.id);
      filled.push(...(asked ? await fillStep(planning, model, planning.fill(step, text)) : [step]));
    }
    return filled;
  },
});

async function planGuided(planning: Planning, model: ChatModel, first: Routing): Promise<Proposal> {
  const { routing, offered } = await planning.candidates(first);
  const chosen: SkillStep[] = [];
  const intents = new Map<string, Intent>();
  for (const intent of await findIntents(planning, routing, offered)) {
    const skill = intent.certain
      ? intent.skills[0]
      : await chooseSkill(planning, model, intent.skills, intent.text);
    if (!skill || chosen.some((step) => step.skill === skill.name)) continue;
    const step: SkillStep = { id: freshId(skill.name, chosen), skill: skill.name, params: {} };
    if (readsProse(skill) && intent.text !== planning.input.brief) step.sub_task = intent.text;
    chosen.push(planning.fill(step, intent.text));
    intents.set(step.id, intent);
  }

  if (chosen.length === 0 && planning.offersAssistant) {
    const { input, workspace } = planning;
    if (input.attachments.length > 0 || (workspace && (await isTask(planning, model))))
      return planForAssistant(planning);
  }

  const steps: SkillStep[] = [];
  const dropped: Dropped[] = [];
  const outline = planning.complete(chosen);
  for (const step of outline) {
    const intent = intents.get(step.id);
    const calls = (await fillStep(planning, model, step, { part: intent?.text, repeats: true })).map((call) =>
      withEarlierResults(call, steps, planning),
    );
    if (
      intent &&
      !intent.certain &&
      chosen.length - dropped.length > 1 &&
      isUnfounded(calls[0] ?? step, planning)
    ) {
      dropped.push({ skill: step.skill, sub_task: intent.text, confidence: 0 });
      continue;
    }
    for (const call of calls)
      steps.push(call === calls[0] ? call : { ...call, id: freshId(step.id, [...outline, ...steps]) });
  }
  const head = { intent: planning.input.brief.slice(0, 200), origin: "model" } as const;
  const whole = planning.complete(withListedItems(withChoicesOpen(steps, planning), planning));
  const prepared = planning.prepare(head, whole);
  const { unserved, unused } = await coverageOf(planning, prepared, "guided");
  const isUnnamed = (part: string) => !dropped.some(({ sub_task }) => sub_task.includes(part));
  return { prepared, dropped, unserved: unserved.filter(isUnnamed), unused: unused.filter(isUnnamed) };
}
