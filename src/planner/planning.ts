import { SkillwinchError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { PASTED_NAME, splitPasted } from "../context/pasted.ts";
import {
  type Audit,
  auditAs,
  type Environment,
  readEnvironment,
  readUserInput,
  type UserInput,
} from "../context/views.ts";
import type { Dropped, Routing } from "../journal/events.ts";
import type { RunLog } from "../journal/log.ts";
import { openRunLibrary, type RunLibrary } from "../library/run-library.ts";
import { skillsOf, withAgentsInTurn } from "../plan/agent-steps.ts";
import { describeProblem, type PreparedPlan, preparePlan } from "../plan/prepare.ts";
import type { Plan, SkillStep } from "../plan/types.ts";
import { ASSISTANT } from "../skill/assistant.ts";
import { isRoutableFor, type Skill } from "../skill/manifest.ts";
import { closureOf, completeDependencies, connect } from "./arrange.ts";
import { allowsAssistant } from "./assistant.ts";
import { applyAttachments, applyGiven, applyPasted, fillFromText } from "./params/fill-params.ts";
import type { PlannerServices } from "./services.ts";

/** Each turn looks at the disk before its run starts, and a second scan of a large library would double its cost. */
const JUST_LOOKED_MS = 1000;
const MAX_ROUTED_PASTE = 4000;

/** One go at planning or replanning a run, with the planner's view of it. */
export class Planning {
  readonly services: PlannerServices;
  readonly log: RunLog;
  readonly signal: AbortSignal;
  readonly runLibrary: RunLibrary;
  readonly audit: Audit;
  readonly input: UserInput;
  readonly environment: Environment;

  private constructor(services: PlannerServices, log: RunLog, signal: AbortSignal, runLibrary: RunLibrary) {
    this.services = services;
    this.log = log;
    this.signal = signal;
    this.runLibrary = runLibrary;
    this.audit = auditAs("planner", log.emit);
    this.input = readUserInput(log.record, this.audit);
    this.environment = readEnvironment(log.record, this.audit);
  }

  static async open(services: PlannerServices, log: RunLog, signal: AbortSignal): Promise<Planning> {
    const { start, pins } = log.record;
    return new Planning(
      services,
      log,
      signal,
      await openRunLibrary(
        services.library,
        { role: start.role, tenant: start.tenant, drafts: start.drafts, pins },
        JUST_LOOKED_MS,
      ),
    );
  }

  async route(query: string): Promise<Routing> {
    const began = performance.now();
    const { history, brief, request, attachments } = this.input;
    const given = query === brief && {
      material: brief === request ? undefined : splitPasted(request)?.material,
      attachments: attachments.map(({ name }) => name).filter((name) => name !== PASTED_NAME),
    };
    const options = { role: this.environment.role, history, ...given };
    const routing = await this.services.router.route(this.runLibrary.snapshot, query, options);
    this.audit("environment", "read", "skills");
    this.log.emit({
      type: "routed",
      query,
      ms: Math.round((performance.now() - began) * 10) / 10,
      ...routing,
    });
    return routing;
  }

  /** Routes a part of the request or a reply by itself, and leaves no event. */
  routeAlone(text: string): Promise<Routing> {
    return this.services.router.route(this.runLibrary.snapshot, text, { role: this.environment.role });
  }

  /** The named skills with their dependencies, whose parameters a model must be able to set too. */
  offer(names: string[]): Skill[] {
    const { lookup } = this.runLibrary;
    const all = new Set(names.flatMap((name) => [...closureOf(name, lookup)]));
    const skills = [...all].flatMap((name) => lookup(name) ?? []);
    return skills.filter((skill) => isRoutableFor(skill, this.environment.role));
  }

  /** The library's skills that these steps name. */
  skillsIn(steps: SkillStep[]): Skill[] {
    const skills = steps.flatMap((step) => skillsOf(step, this.runLibrary.lookup));
    return skills.filter(({ name }) => name !== ASSISTANT);
  }

  /** The skill that the request calls as `/name`. */
  get commanded(): Skill | undefined {
    return this.runLibrary.lookup(this.log.record.start.skill ?? "");
  }

  /** Whether a model may plan a step with no skill. A request that names its skill needs none. */
  get offersAssistant(): boolean {
    const { start } = this.log.record;
    return start.skill === undefined && allowsAssistant(this.services, start);
  }

  /** The folder that the caller has named for agents to work in. */
  get workspace(): string | undefined {
    return this.log.record.start.workspace;
  }

  /** The skills that a model may choose from, and the routing that found them. */
  async candidates(first: Routing): Promise<{ routing: Routing; offered: Skill[] }> {
    const { input, commanded } = this;
    // After "Please do the following:", what looks like pasted material is the request.
    const widens = first.decision === "none" && input.brief !== input.request;
    const routing = widens ? await this.route(input.request.slice(0, MAX_ROUTED_PASTE)) : first;
    const routed = this.offer([...routing.confident, ...routing.shortlist]);
    return { routing, offered: commanded ? [...new Set([commanded, ...routed])] : routed };
  }

  /** The values that the caller has given by name, the latest winning. */
  get given(): JsonObject {
    const { start, answers } = this.log.record;
    return Object.assign({}, start.params, ...answers.map((answer) => answer.params));
  }

  readonly fill = (step: SkillStep, text = this.input.brief): SkillStep => {
    const { lookup } = this.runLibrary;
    const skill = lookup(step.skill);
    const reached = () => preparePlan({ intent: "", origin: "rules", steps: [step] }, lookup).skills.values();
    return skill ? fillFromText(step, skill, text, this.environment, reached) : step;
  };

  /** Adds what rules know: dependencies, the caller's values and a lone attachment. */
  complete(steps: SkillStep[], done: SkillStep[] = [], given = this.given): SkillStep[] {
    const { lookup } = this.runLibrary;
    const written = steps.map((step) => applyPasted(step, this.input, lookup));
    const whole = applyGiven(completeDependencies(written, done, lookup, this.fill), given, lookup);
    return applyAttachments(whole, done.length > 0 ? [] : this.input.attachments, lookup);
  }

  /** Orders the steps and checks them, after any that are `done`. */
  prepare(head: Omit<Plan, "steps">, steps: SkillStep[], done: SkillStep[] = []): PreparedPlan {
    const { lookup } = this.runLibrary;
    const connected = connect(steps, done, this.input, lookup, this.workspace !== undefined);
    const prepared = preparePlan({ ...head, steps: [...done, ...connected] }, lookup);
    return this.workspace ? { ...prepared, plan: withAgentsInTurn(prepared.plan, lookup) } : prepared;
  }
}

/** The problems that asking the user can't solve. */
export function faultsOf({ problems }: PreparedPlan): string[] {
  return problems.filter((problem) => !problem.question).map(describeProblem);
}

export function refuseFaults(prepared: PreparedPlan): void {
  const faults = faultsOf(prepared);
  if (faults.length > 0) throw new SkillwinchError("PLAN_INVALID", faults.join(" "));
}

/** A step that was dropped and then added as a dependency, or given to an agent, has not been left out after all. */
export function stillDropped(dropped: Dropped[], drafted: SkillStep[], completed: SkillStep[]): Dropped[] {
  const count = (steps: SkillStep[], name: string) => steps.filter(({ skill }) => skill === name).length;
  const isTaken = (name: string) => completed.some((step) => step.with?.includes(name));
  return dropped.filter(({ skill }) => count(completed, skill) === count(drafted, skill) && !isTaken(skill));
}
