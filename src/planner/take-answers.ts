import { coerce, propertiesOf } from "../base/schema.ts";
import type { Dropped } from "../journal/events.ts";
import { skillSteps } from "../plan/addresses.ts";
import type { PreparedPlan } from "../plan/prepare.ts";
import type { Plan, Question, SkillStep } from "../plan/types.ts";
import { fits, isFileParam, withValues } from "./fill-params.ts";
import { fillStep } from "./guided/fill.ts";
import { type Proposal, planWithModel } from "./model-plan.ts";
import type { Planning } from "./planning.ts";

const LABEL = /(?<=^|[\s,;，；])([\p{L}\p{N}_-]+)[ \t]?[=:：]/gu;

/** Goes on from a plan that asked for values. Only a reply in words takes a model. */
export async function takeAnswers(planning: Planning, plan: Plan, dropped: Dropped[]): Promise<Proposal> {
  const { record } = planning.log;
  const { model, router, guided } = planning.services;
  const prepare = (steps: SkillStep[]): PreparedPlan => planning.prepare(plan, planning.complete(steps));
  const steps = [...skillSteps(plan.steps)].map((step) => withNewAttachments(step, planning));
  const named = prepare(steps);
  const reply = record.answers.at(-1)?.reply;
  const open = named.problems.flatMap((problem) => problem.question ?? []);
  if (reply === undefined || open.length === 0) return { prepared: named, dropped };
  if (model && guided) {
    const filled: SkillStep[] = [];
    for (const step of steps) {
      const asked = open.some((question) => question.step === step.id);
      filled.push(...(asked ? await fillStep(planning, model, planning.fill(step, reply)) : [step]));
    }
    return { prepared: prepare(filled), dropped };
  }
  const routing = await router.route(planning.shelf.snapshot, reply, { role: planning.environment.role });
  if (model) {
    // The user may have turned to something else, which the planned skills alone couldn't serve.
    const others = planning.offer(routing.decision === "none" ? [] : routing.shortlist);
    const planned = steps.flatMap((step) => planning.shelf.lookup(step.skill) ?? []);
    const proposal = await planWithModel(planning, model, [...new Set([...planned, ...others])]);
    return proposal.prepared.plan.steps.length > 0 ? proposal : { prepared: named, dropped };
  }
  const values = valuesIn(reply, open, routing.confident.length > 0);
  const answered = steps.map((step) => {
    const filled = planning.fill(step, reply);
    const schema = planning.shelf.lookup(step.skill)?.input_schema ?? {};
    const usable = open.flatMap(({ step: asker, param }) => {
      const [text, property = {}] = [values.get(param), propertiesOf(schema)[param]];
      if (asker !== step.id || param in filled.params || !text || isFileParam(property)) return [];
      const value = coerce(text, property);
      return fits(schema, param, value) ? [[param, value] as const] : [];
    });
    return withValues(filled, Object.fromEntries(usable));
  });
  return { prepared: prepare(answered), dropped };
}

/** Each `name=value` in a reply, or else all of it for a lone question, unless it only asks for the skill again. */
function valuesIn(reply: string, open: Question[], isRequest: boolean): Map<string, string> {
  const params = [...new Set(open.map(({ param }) => param))];
  const labels = [...reply.matchAll(LABEL)].filter(([, name = ""]) => params.includes(name));
  const [only, other] = params;
  if (labels.length === 0) return new Map(only && !other && !isRequest ? [[only, reply.trim()]] : []);
  return new Map(
    labels.map(({ 0: label, 1: name = "", index }, position) => {
      const text = reply.slice(index + label.length, labels[position + 1]?.index).trim();
      return [name, text.replace(/[,;，；]$/, "")];
    }),
  );
}

/** A file attached with the answer goes to the steps that asked. */
function withNewAttachments(step: SkillStep, { log }: Planning): SkillStep {
  const { questions, answers } = log.record;
  if (!questions.some((question) => question.step === step.id)) return step;
  return {
    ...step,
    needs: [...(step.needs ?? []), ...(answers.at(-1)?.attachments ?? []).map(({ name }) => name)],
  };
}
