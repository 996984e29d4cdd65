import type { Failure } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { childAddress, labelOf, namedChildren } from "../plan/addresses.ts";
import type { Plan, Step } from "../plan/types.ts";
import type { FileRef, SkillResult } from "../skill/result.ts";
import type { Dropped, Wait } from "./events.ts";
import type { RunRecord } from "./record.ts";
import type { RunStatus } from "./store.ts";

export type StepOutcome = { id: string } & (SkillResult | { status: "skipped"; skill: string });

/** A run as callers see it. */
export interface Run<Output = Json> {
  run_id: string;
  status: RunStatus;
  answer: string;
  plan: Plan | null;
  steps: StepOutcome[];
  usage: RunRecord["usage"];
  /** A workflow's output. */
  output?: Output;
  /** The files that steps made. */
  files?: FileRef[];
  waiting?: Wait[];
  dropped?: Dropped[];
  error?: Failure;
  /** The cause lies outside the plan, so `resume` can finish the run once it is mended. */
  resumable?: boolean;
  /** Numbers that a model put in the answer, and that are in no input or result. */
  unsupported_numbers?: string[];
  thread?: string;
}

/** In the plan's order. A step counts as skipped once whatever holds it has ended without it. */
export function outcomesOf(record: RunRecord): StepOutcome[] {
  const outcomes: StepOutcome[] = [];
  const chosen = new Map<string, [address: string, step: Step][]>();
  for (const [address, { planned }] of record.steps) {
    const agent = address.slice(0, address.lastIndexOf("."));
    if (planned) chosen.set(agent, [...(chosen.get(agent) ?? []), [address, planned.child]]);
  }
  const visit = (step: Step, id: string, holderEnded: boolean): void => {
    const entry = record.steps.get(id);
    const result = entry?.result ?? entry?.stalled;
    if (entry?.opened) {
      const ended = holderEnded || result !== undefined;
      for (const child of namedChildren(step)) visit(child, childAddress(id, child.id), ended);
      if ("for_each" in step) {
        for (let index = 0; index < entry.opened.size; index++)
          visit(step.step, childAddress(id, index), ended);
      }
    }
    for (const [address, child] of chosen.get(id) ?? []) visit(child, address, result !== undefined);
    if (result) outcomes.push({ id, ...result });
    else if (holderEnded) outcomes.push({ id, status: "skipped", skill: labelOf(step) });
  };
  if (!record.start.plan_only)
    for (const step of record.plan?.steps ?? []) visit(step, step.id, record.hasEnded);
  return outcomes;
}

export function runOf(record: RunRecord): Run {
  const { stop } = record;
  const run: Run = {
    run_id: record.runId,
    status: record.status,
    answer: stop?.answer ?? record.streamed,
    plan: record.plan ?? null,
    steps: outcomesOf(record),
    usage: { ...record.usage },
  };
  if (stop?.type === "run_waiting") run.waiting = record.waits;
  if (stop?.type === "run_finished") {
    if (stop.output !== undefined) run.output = stop.output;
    if (stop.error) run.error = stop.error;
    if (stop.resumable) run.resumable = true;
    if (stop.unsupported_numbers) run.unsupported_numbers = stop.unsupported_numbers;
  }
  if (record.outputs.length > 0) run.files = [...record.outputs];
  if (record.dropped.length > 0) run.dropped = record.dropped;
  if (record.start.thread) run.thread = record.start.thread;
  return run;
}
