import { withNewlySent } from "../agent/sent.ts";
import type { Failure } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { Dropped, EventBody, EventOf, Need, RunStart, StepDecision, Wait } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Run } from "../journal/run.ts";
import type { RunStatus } from "../journal/store.ts";
import { addUsage } from "../model/tokens.ts";
import { labelOf } from "../plan/addresses.ts";
import type { Plan } from "../plan/types.ts";
import type { SkillResult } from "../skill/result.ts";

/** An event's own fields, and its time. */
type Entry<Type extends EventBody["type"]> = Omit<EventOf<Type>, "type" | "update"> & { at: number };

/** One thing that an agent did. `model_call` and `tool_call` are positions in `model_calls` and `tool_calls`. */
export type AgentActivity = { at: number } & (
  | { kind: "turn"; model_call: number }
  | { kind: "tool"; call: string; tool_call: number }
  | { kind: "child"; call: string; skill: string }
  | { kind: "wait"; call: string; wait: Need }
  | { kind: "decision"; call: string; verdict: StepDecision; by?: string; note?: string }
  | { kind: "compaction" }
);

export interface StepTrace {
  /** The step's address. */
  id: string;
  skill: string;
  status: "success" | "error" | "waiting" | "running" | "skipped" | "pending";
  version?: string;
  hash?: string;
  /** As the skill got them, with placeholders filled in. */
  params?: JsonObject;
  result?: SkillResult;
  error?: Failure;
  started_at?: number;
  /** From its latest start to its end. */
  ms?: number;
  /** The earlier tries that a replan or a resume followed. One with no error was cut short. */
  earlier_tries: { params?: JsonObject; started_at?: number; error?: Failure }[];
  retries: Entry<"step_retried">[];
  logs: Entry<"step_logged">[];
  tool_calls: Entry<"tool_called">[];
  decisions: Entry<"step_decided">[];
  usage: Run["usage"];
  /** For an agent step, what it did, in order. */
  activity?: AgentActivity[];
}

export interface Trace {
  run_id: string;
  status: RunStatus;
  started_at: number;
  /** From the first event to the last, waits included. */
  ms: number;
  input: RunStart;
  /** The latest routing, with the candidates and their scores. */
  routing: Entry<"routed"> | null;
  plan: Plan | null;
  dropped: Dropped[];
  replans: Entry<"replanned">[];
  answers: Entry<"answered">[];
  /** When the run was taken up again. */
  resumed_at: number[];
  /** In the order in which they began, then those of the plan that never did. */
  steps: StepTrace[];
  /** A turn of an agent holds only what was new to its model, tool results included. */
  model_calls: Entry<"model_called">[];
  context_accesses: Entry<"context_accessed">[];
  usage: Run["usage"];
  waiting: Wait[];
  answer: string;
  output?: Json;
  error?: Failure;
  unsupported_numbers?: string[];
}

function entryOf<Event extends { type: string; seq?: number; update?: unknown }>(
  event: Event,
): Omit<Event, "type" | "seq" | "update"> {
  const { type: _type, seq: _seq, update: _update, ...entry } = event;
  return entry;
}

function restart(step: StepTrace, at: number): void {
  const { params, started_at, error } = step;
  if (started_at !== undefined) step.earlier_tries.push({ params, started_at, error });
  Object.assign(step, {
    status: "running",
    started_at: at,
    result: undefined,
    error: undefined,
    ms: undefined,
  });
}

function stepsOf(record: RunRecord): StepTrace[] {
  const steps = new Map<string, StepTrace>();
  function stepAt(id: string, status: StepTrace["status"]): StepTrace {
    const known = steps.get(id);
    if (known) return known;
    const place = record.locate(id);
    const step: StepTrace = {
      id,
      skill: place ? labelOf(place.step) : "",
      status,
      earlier_tries: [],
      retries: [],
      logs: [],
      tool_calls: [],
      decisions: [],
      usage: { model_calls: 0, prompt_tokens: 0, completion_tokens: 0 },
    };
    steps.set(id, step);
    return step;
  }

  /** The agent that made each call, by the call's address. */
  const callers = new Map<string, StepTrace>();
  const children = new Set<string>();
  let modelCalls = 0;
  for (const event of record.events) {
    if (event.type === "model_called") modelCalls++;
    if (!("step" in event) || event.step === undefined) continue;
    const { at, step: call } = event;
    const caller = callers.get(call);
    if (event.type === "child_planned") {
      children.add(call);
      caller?.activity?.push({ kind: "child", at, call, skill: event.child.skill });
    } else if (caller && event.type === "step_waiting") {
      caller.activity?.push({ kind: "wait", at, call, wait: event.wait });
    } else if (caller && event.type === "step_decided") {
      const { verdict, by, note } = event;
      caller.activity?.push({ kind: "decision", at, call, verdict, by, note });
      if (!children.has(call)) caller.decisions.push(entryOf(event));
    }
    // A call has an address so that it can wait there, and is a step only if it was planned as one.
    if (caller && !children.has(call)) continue;
    const step = stepAt(event.step, "running");
    switch (event.type) {
      case "step_started":
        restart(step, event.at);
        if (event.agent) step.activity ??= [];
        ({ skill: step.skill, version: step.version, hash: step.hash, params: step.params } = event);
        break;
      case "step_opened":
        restart(step, event.at);
        break;
      case "step_waiting":
        step.status = "waiting";
        if ("params" in event.wait) step.params ??= event.wait.params;
        break;
      case "step_decided":
        step.status = "pending";
        step.decisions.push(entryOf(event));
        break;
      case "step_stalled":
      case "step_finished":
        // The record has a group's data put together.
        step.result = (event.result.status === "success" && record.resultOf(step.id)) || event.result;
        step.skill = event.result.skill;
        step.status = event.result.status;
        step.error = event.result.status === "error" ? event.result.error : undefined;
        if (step.started_at !== undefined) step.ms = event.at - step.started_at;
        break;
      case "step_retried":
        step.retries.push(entryOf(event));
        break;
      case "step_logged":
        step.logs.push(entryOf(event));
        break;
      case "step_paused":
        step.status = "waiting";
        break;
      case "conversation_compacted":
        step.activity?.push({ kind: "compaction", at });
        break;
      case "tool_started":
        step.status = "running";
        break;
      case "tool_called":
        step.status = "running";
        if (event.call)
          step.activity?.push({ kind: "tool", at, call: event.call, tool_call: step.tool_calls.length });
        step.tool_calls.push(entryOf(event));
        break;
      case "model_called":
        if (event.turn) step.activity?.push({ kind: "turn", at, model_call: modelCalls - 1 });
        for (const address of event.turn?.calls ?? []) callers.set(address, step);
        step.usage.model_calls += 1;
        addUsage(step.usage, event.reply.usage);
        break;
    }
  }
  for (const { id } of record.plan?.steps ?? [])
    stepAt(id, record.hasEnded && !record.start.plan_only ? "skipped" : "pending");
  return [...steps.values()];
}

/** All that happened in a run, as one document. */
export function traceOf(record: RunRecord): Trace {
  const { stop } = record;
  const events = withNewlySent(record.events);
  const all = <Type extends EventBody["type"]>(type: Type) =>
    events.filter((event) => event.type === type).map(entryOf) as Entry<Type>[];
  const { at: _at, ...input } = all("run_started")[0] as Entry<"run_started">;
  const end = stop?.type === "run_finished" ? stop : undefined;
  return {
    run_id: record.runId,
    status: record.status,
    started_at: record.startedAt,
    ms: (events.at(-1)?.at ?? record.startedAt) - record.startedAt,
    input,
    routing: all("routed").at(-1) ?? null,
    plan: record.plan ?? null,
    dropped: record.dropped,
    replans: all("replanned"),
    answers: all("answered"),
    resumed_at: all("run_resumed").map(({ at }) => at),
    steps: stepsOf(record),
    model_calls: all("model_called"),
    context_accesses: all("context_accessed"),
    usage: record.usage,
    waiting: stop?.type === "run_waiting" ? record.waits : [],
    answer: stop?.answer ?? record.streamed,
    output: end?.output,
    error: end?.error,
    unsupported_numbers: end?.unsupported_numbers,
  };
}
