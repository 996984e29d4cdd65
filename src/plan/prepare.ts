import { cloneJson, deepFreeze } from "../base/json.ts";
import { memo } from "../base/memo.ts";
import { listIssues, validate } from "../base/schema.ts";
import type { Skill } from "../skill/manifest.ts";
import { asWanted } from "../skill/spellings.ts";
import { isWaitStep } from "./addresses.ts";
import { checkPlan, type PlanProblem } from "./check.ts";
import type { Triggers } from "./triggers.ts";
import type { Plan, SkillLookup, SkillStep, Step } from "./types.ts";
import { readWorkflowPlan } from "./workflow-file.ts";
import { inputSchemaOf } from "./workflow-input.ts";

const MAX_DEPTH = 16;
const ITEMS_AT_ONCE = 4;
const ALL_ITEMS = 100_000;

export interface PreparedPlan {
  /** With every skill under its own name, and every nested workflow's steps filled in. */
  plan: Plan;
  /** Every skill that it can reach. */
  skills: Map<string, Skill>;
  /** `path` is the workflow file that a problem lies in. */
  problems: (PlanProblem & { path?: string })[];
}

const readPlans = new WeakMap<Skill, ReturnType<typeof readWorkflowPlan>>();

function readOnce(skill: Skill): ReturnType<typeof readWorkflowPlan> {
  const read =
    readPlans.get(skill) ??
    readWorkflowPlan(skill.name, skill.entry.kind === "workflow" ? skill.entry.source : "");
  readPlans.set(skill, read);
  return read;
}

/** What starts a workflow by itself. A trigger with a fault starts nothing. */
export function triggersOf(workflow: Skill): Triggers {
  return readOnce(workflow).triggers ?? {};
}

/** The same lookup, in which each workflow has the input schema that its steps imply. */
export function withWorkflowInputs(lookup: SkillLookup): SkillLookup {
  const known = new Map<string, Skill>();
  const find = (name: string): Skill | undefined => {
    const skill = lookup(name);
    if (skill?.kind !== "workflow") return skill;
    if (!known.has(skill.name)) {
      // Set first, so that a cycle ends here and is reported by the check.
      known.set(skill.name, skill);
      known.set(skill.name, withInput(skill, find));
    }
    return known.get(skill.name);
  };
  return Object.assign(find, { hint: lookup.hint });
}

function withInput(workflow: Skill, lookup: SkillLookup): Skill {
  const read = readOnce(workflow);
  const whole = { ...workflow, input_schema: inputSchemaOf(read.plan, workflow.input_schema, lookup) };
  readPlans.set(whole, read);
  return whole;
}

const waitsWithin = memo((plan: Plan): boolean => plan.steps.some(waitsForClockOrEvent));

function waitsForClockOrEvent(step: Step): boolean {
  if ("parallel" in step) return step.parallel.some(waitsForClockOrEvent);
  if ("for_each" in step) return waitsForClockOrEvent(step.step);
  return "skill" in step ? step.workflow !== undefined && waitsWithin(step.workflow) : isWaitStep(step);
}

class Preparer {
  readonly skills = new Map<string, Skill>();
  readonly problems: PreparedPlan["problems"] = [];
  private readonly workflows = new Map<string, Plan>();
  private readonly lookup: SkillLookup;

  constructor(lookup: SkillLookup) {
    this.lookup = lookup;
  }

  plan(plan: Plan, within: Skill[]): Plan {
    const workflow = within.at(-1);
    const prepared = { ...plan, steps: plan.steps.map((step) => this.step(step, within)) };
    const found = checkPlan(prepared, this.lookup, workflow?.input_schema);
    // Only the caller's own steps can be completed by asking; in a workflow file a gap is a mistake.
    this.problems.push(
      ...(workflow ? found.map((each) => ({ ...each, path: workflow.path, question: undefined })) : found),
    );
    return prepared;
  }

  workflow(skill: Skill, within: Skill[]): Plan {
    const known = this.workflows.get(skill.name);
    if (known) return known;
    const { plan, problems } = readOnce(skill);
    this.skills.set(skill.name, skill);
    this.problems.push(...problems.map((problem) => ({ ...problem, path: skill.path })));
    const prepared = problems.length > 0 ? plan : this.plan(plan, [...within, skill]);
    this.workflows.set(skill.name, prepared);
    return prepared;
  }

  /** Nobody is there to be asked for a value when a schedule starts a run. */
  checkSchedule(workflow: Skill): void {
    const { schedule } = triggersOf(workflow);
    const schema = this.skills.get(workflow.name)?.input_schema;
    const issues = schedule && schema ? validate(schema, cloneJson(schedule.input)) : [];
    if (issues.length > 0)
      this.problems.push({
        step: "",
        path: workflow.path,
        message: `The schedule's input doesn't fit: ${listIssues(issues)}.`,
      });
  }

  private step(step: Step, within: Skill[]): Step {
    if ("parallel" in step)
      return { ...step, parallel: step.parallel.map((branch) => this.step(branch, within)) };
    if ("for_each" in step) {
      const body = this.step(step.step, within);
      // An item that queued behind waiting ones would begin its own timer late.
      const usual = waitsForClockOrEvent(body) ? ALL_ITEMS : ITEMS_AT_ONCE;
      return { ...step, step: body, concurrency: step.concurrency ?? usual };
    }
    const skill = "skill" in step ? this.lookup(step.skill) : undefined;
    if (!skill || !("skill" in step)) return step;
    const workflow = this.reach(skill, step, within);
    const others = step.with?.map((name) => {
      const other = this.lookup(name);
      if (other) this.reach(other, step, within);
      return other?.name ?? name;
    });
    return {
      ...step,
      skill: skill.name,
      params: asWanted(step.params, skill.input_schema),
      ...(others && { with: [...new Set(others)].filter((name) => name !== skill.name) }),
      ...(workflow && { workflow }),
    };
  }

  /** Adds a skill that the step names to those of the plan, and gives its steps if it is a workflow. */
  private reach(skill: Skill, step: SkillStep, within: Skill[]): Plan | undefined {
    this.skills.set(skill.name, skill);
    if (skill.kind !== "workflow") return undefined;
    const chain = [...within, skill].map(({ name }) => name);
    const cycle = within.some(({ name }) => name === skill.name);
    if (!cycle && within.length < MAX_DEPTH) return this.workflow(skill, within);
    const fault = cycle ? "call one another in a cycle" : `are nested over ${MAX_DEPTH} deep`;
    const message = `These workflows ${fault}: ${chain.join(" → ")}.`;
    this.problems.push({ step: step.id, line: step.line, path: within.at(-1)?.path, message });
    return undefined;
  }
}

const checked = new WeakMap<Plan | Skill, { lookup: SkillLookup; prepared: PreparedPlan }>();

/** The one way into the engine, for a plan from any source. It may run only if there are no problems. */
export function preparePlan(source: Plan | Skill, lookup: SkillLookup): Readonly<PreparedPlan> {
  const known = checked.get(source);
  if (known?.lookup === lookup) return known.prepared;
  const preparer = new Preparer(lookup);
  const plan =
    "steps" in source ? preparer.plan(source, []) : preparer.workflow(withInput(source, lookup), []);
  if (!("steps" in source)) preparer.checkSchedule(source);
  const prepared = { plan, skills: preparer.skills, problems: preparer.problems };
  // A workflow's plan serves every run of it, so a caller that is handed one can't be let change it.
  if (!("steps" in source))
    checked.set(source, { lookup, prepared: { ...prepared, plan: deepFreeze(plan) } });
  return prepared;
}

export function describeProblem({ path, line, step, message }: PreparedPlan["problems"][number]): string {
  return path ? `${path}:${line ?? 1}: ${message}` : `Step ${step}: ${message}`;
}
