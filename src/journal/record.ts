import { type Failure, SkillwinchError } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import { keysIn } from "../base/key-formats.ts";
import { addUsage } from "../model/tokens.ts";
import type { TokenUsage } from "../model/types.ts";
import { childAddress, locate, type Place, skillSteps } from "../plan/addresses.ts";
import type { Plan, Question, SkillStep } from "../plan/types.ts";
import { type Access, mergeAccess } from "../skill/access.ts";
import type { ErrorResult, FileRef, SkillResult } from "../skill/result.ts";
import { dataSeen } from "./dry-run.ts";
import type { Dropped, EventOf, Need, Pins, Routing, RunEvent, RunStart, Wait } from "./events.ts";
import { RunKeys, typedIn } from "./keys/run-keys.ts";
import type { RunStatus } from "./store.ts";
import { WaitLedger } from "./waits.ts";

export interface StepRecord {
  started?: EventOf<"step_started">;
  opened?: EventOf<"step_opened"> & { at: number };
  /** A person's latest decision about the step, kept until the step acts on it. */
  decision?: EventOf<"step_decided">;
  /** The exact parameters that a person approved. */
  approved?: JsonObject;
  result?: SkillResult;
  /** Why the last try could not end, for a cause outside the plan. */
  stalled?: ErrorResult;
  /** What went wrong before a replan tried this step again. */
  previousError?: Failure;
  /** For an agent's tool call that runs as a step: that step, and the workspace's files that it names. */
  planned?: EventOf<"child_planned">;
  /** The wait that `decision` answers. */
  decided?: Wait;
}

/** All that is known of a run, read from its events and from nothing else. */
export class RunRecord {
  readonly runId: string;
  readonly start: RunStart;
  readonly startedAt: number;
  readonly events: RunEvent[] = [];
  /** The keys that the caller typed, where these events hold them and not their labels. */
  readonly keys = new RunKeys();
  /** The steps by their address, in the order in which they began. */
  readonly steps = new Map<string, StepRecord>();
  /** Failed steps that a replan has gone round. */
  readonly replaced = new Set<string>();
  /** The files that steps made, oldest first. */
  readonly outputs: FileRef[] = [];
  readonly usage: TokenUsage & { model_calls: number } = {
    model_calls: 0,
    prompt_tokens: 0,
    completion_tokens: 0,
  };
  /** By skill, what its agent has been allowed for always during this run, which its pin is too old to hold. */
  readonly keptAccess = new Map<string, Access>();
  /** By mounted MCP server, what it has been allowed during this run. */
  readonly serverAccess = new Map<string, Access>();
  readonly ledger: WaitLedger;
  /** The attachments given at the start and with later answers. */
  attachments: FileRef[];
  /** Local files that the caller's values or a workflow's text name, the latest first. */
  namedFiles: FileRef[];
  /** When the run last began or went on. Time limits on groups leave out the waiting before it. */
  workingSince: number;
  status: RunStatus = "running";
  routing?: Routing;
  /** After a replan: the steps that have run, then the new ones. */
  plan?: Plan;
  pins: Pins = {};
  dropped: Dropped[] = [];
  questions: Question[] = [];
  answers: EventOf<"answered">[] = [];
  replans: EventOf<"replanned">[] = [];
  notPlanned?: EventOf<"not_planned">;
  cancelled?: Failure;
  /** The answer as far as it has been streamed. */
  streamed = "";
  /** The event that the run last stopped with, while it is stopped. */
  stop?: Omit<EventOf<"run_waiting">, "waiting"> | EventOf<"run_finished">;

  /** The time that skills are told, and the `at` of the event that set it. */
  private told: { now: number; at: number };

  constructor(runId: string, first: RunEvent | undefined) {
    if (first?.type !== "run_started") {
      throw new SkillwinchError("RUN_DAMAGED", `The journal of run ${runId} doesn't begin with its start.`);
    }
    this.runId = runId;
    this.start = first;
    this.startedAt = first.at;
    this.told = { now: first.now ?? first.at, at: first.at };
    this.ledger = new WaitLedger(runId, first.at);
    this.workingSince = first.at;
    this.attachments = first.attachments;
    this.namedFiles = first.named_files;
    this.events.push(first);
    this.keys.add(keysIn(typedIn(first)));
  }

  /** The time that skills and models are told: that of the start, or of the last timer or outside event. */
  get now(): number {
    return this.told.now;
  }

  get skillSteps(): SkillStep[] {
    return [...skillSteps(this.plan?.steps ?? [])];
  }

  /** Where a step stands, be it of the plan or one that an agent chose. */
  locate(address: string): Place | undefined {
    return this.plan && locate(this.plan, address, (at) => this.steps.get(at)?.planned?.child);
  }

  /** The steps that agents chose, from this one outwards. */
  chosenAround(address: string): EventOf<"child_planned">[] {
    const keys = address.split(".");
    return keys.flatMap((_, up) => this.steps.get(keys.slice(0, keys.length - up).join("."))?.planned ?? []);
  }

  /** Whether the router or a model chose the step, and not the caller or a workflow's author. */
  wasChosen(address: string): boolean {
    return (
      this.start.kind === "ask" || this.start.model_chose === true || this.chosenAround(address).length > 0
    );
  }

  resultOf(address: string): SkillResult | undefined {
    return this.steps.get(address)?.result;
  }

  /** Whether the run is over for good. One that waits, or that can be resumed, is not. */
  get hasEnded(): boolean {
    return this.stop?.type === "run_finished" && !this.stop.resumable;
  }

  /** The waits that nobody has answered, even if the run has ended without them. */
  get waits(): Wait[] {
    const { ledger, steps } = this;
    return [...ledger.questions, ...[...steps.keys()].flatMap((step) => ledger.at(step) ?? [])];
  }

  apply(event: RunEvent): void {
    this.events.push(event);
    switch (event.type) {
      case "run_resumed":
        this.goOn();
        break;
      case "routed":
        this.routing = event;
        break;
      case "planned":
        ({ plan: this.plan, pins: this.pins, dropped: this.dropped, questions: this.questions } = event);
        this.namedFiles = [...this.namedFiles, ...(event.named_files ?? [])];
        this.ledger.ask(event.questions);
        break;
      case "not_planned":
        this.notPlanned = event;
        this.dropped = event.dropped;
        break;
      case "answered":
        this.keys.add(keysIn(typedIn(event)));
        this.answers.push(event);
        this.namedFiles = [...event.named_files, ...this.namedFiles];
        this.attachments = [...this.attachments, ...event.attachments];
        this.goOn();
        break;
      case "replanned":
        this.replan(event);
        break;
      case "step_started":
        Object.assign(this.step(event.step), { started: event, decision: undefined, stalled: undefined });
        break;
      case "step_opened":
        this.step(event.step).opened = event;
        break;
      case "step_waiting":
        this.step(event.step).decision = undefined;
        this.ledger.open(event.step, this.withTimeout(event.wait, event.at));
        break;
      case "step_decided":
        this.keys.add(keysIn(typedIn(event)));
        if (event.now !== undefined) this.told = { now: event.now, at: event.at };
        this.decide(event);
        break;
      case "child_planned":
        this.step(event.step).planned = event;
        this.pins = { ...this.pins, ...event.pins };
        break;
      case "tool_started":
        // A decision is good for one try, so a call that is cut off again is asked about again.
        if (event.write && this.steps.has(event.call)) this.step(event.call).decision = undefined;
        break;
      case "tool_called":
        if (event.pins) this.pins = { ...this.pins, ...event.pins };
        break;
      case "step_stalled":
        this.step(event.step).stalled = event.result;
        break;
      case "step_finished":
        this.finishStep(event);
        break;
      case "model_called":
        if (event.pins) this.pins = { ...this.pins, ...event.pins };
        if (event.update?.heard) this.keys.add(keysIn(event.update.said));
        this.usage.model_calls += 1;
        addUsage(this.usage, event.reply.usage);
        break;
      case "answer_text":
        this.streamed = (event.restart ? "" : this.streamed) + event.text;
        break;
      case "run_cancelled":
        this.cancelled = event.error;
        this.goOn();
        break;
      case "run_waiting":
        this.stop = event;
        this.status = "waiting";
        break;
      case "run_finished":
        this.stop = event;
        this.status = event.status;
        break;
    }
  }

  private step(address: string): StepRecord {
    let step = this.steps.get(address);
    if (!step) {
      step = {};
      this.steps.set(address, step);
    }
    return step;
  }

  /** Steps and agents ask for approval in several places, and all get their time-out here. */
  private withTimeout(need: Need, at: number): Need {
    if (need.reason !== "approval") return need;
    const { approval_timeout_seconds: usual, zone } = this.start;
    const seconds = this.locate(need.step)?.step.approval_timeout_seconds ?? usual;
    if (seconds === undefined) return need;
    return { ...need, zone, due_at: Math.round(this.told.now + at - this.told.at + seconds * 1000) };
  }

  private goOn(): void {
    this.status = "running";
    this.workingSince = this.events.at(-1)?.at ?? this.workingSince;
    this.stop = undefined;
    this.streamed = "";
  }

  private decide(event: EventOf<"step_decided">): void {
    const step = this.step(event.step);
    const wait = this.ledger.at(event.step);
    if (event.verdict === "approved" && wait?.reason === "approval") step.approved = wait.params;
    if (event.scope === "always" && wait?.reason === "access")
      this.keptAccess.set(wait.skill, mergeAccess([this.keptAccess.get(wait.skill) ?? {}, wait.params]));
    if (event.verdict === "approved" && wait?.reason === "access" && wait.params.server) {
      const { server } = wait.params;
      this.serverAccess.set(server, mergeAccess([this.serverAccess.get(server) ?? {}, wait.params]));
    }
    step.decision = event;
    step.decided = wait;
    if (event.attachments) this.attachments = [...this.attachments, ...event.attachments];
    this.ledger.close(event.step);
    this.goOn();
  }

  private finishStep({ step: address, result, gather }: EventOf<"step_finished">): void {
    const step = this.step(address);
    this.ledger.close(address);
    step.stalled = undefined;
    step.result = result;
    if (result.status !== "success") return;
    if (result.files) this.outputs.push(...result.files);
    if (gather === undefined) return;
    const dataOf = (key: string | number): Json => {
      const at = childAddress(address, key);
      const child = this.resultOf(at);
      return child?.status === "success" ? dataSeen(at, child) : null;
    };
    const data = Array.isArray(gather)
      ? Object.fromEntries(gather.map((key) => [key, dataOf(key)]))
      : Array.from({ length: gather }, (_, index) => dataOf(index));
    step.result = { ...result, data };
  }

  private replan(event: EventOf<"replanned">): void {
    this.replans.push(event);
    this.pins = { ...this.pins, ...event.pins };
    this.dropped = [...this.dropped, ...event.dropped];
    if (!this.plan || event.choice === "stop") return;
    const renewed = new Set(event.steps.map((step) => step.id));
    const kept = this.plan.steps.filter((step) => this.steps.has(step.id) && !renewed.has(step.id));
    this.plan = { ...this.plan, steps: [...kept, ...event.steps] };
    for (const { id } of kept) if (this.resultOf(id)?.status === "error") this.replaced.add(id);
    for (const id of renewed) this.replaced.delete(id);
    for (const [address, { result, started }] of [...this.steps]) {
      if (result?.status !== "success") this.ledger.supersede(address);
      if (!renewed.has(address.split(".", 1)[0] ?? "")) continue;
      // A write made inside a nested workflow stays on record, so that the retry doesn't repeat it.
      if (result?.status === "success" && started?.write) continue;
      this.steps.delete(address);
      this.ledger.close(address);
      if (result?.status === "error") this.steps.set(address, { previousError: result.error });
    }
  }
}

/** The record as anybody outside the engine may see it. */
export function maskedRecord(record: RunRecord): RunRecord {
  return record.keys.any ? recordOf(record.runId, record.keys.mask(record.events)) : record;
}

export function recordOf(runId: string, events: readonly RunEvent[]): RunRecord {
  const record = new RunRecord(runId, events[0]);
  for (const event of events.slice(1)) record.apply(event);
  return record;
}
