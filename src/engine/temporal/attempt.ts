// A worker's attempt at one action of a run.
import { setTimeout as sleep } from "node:timers/promises";
import { type Failure, failureOf, SkillwinchError } from "../../base/errors.ts";
import type { EventBody, RunEvent } from "../../journal/events.ts";
import { forgetKeysIfEnded } from "../../journal/keys/kept-keys.ts";
import { RunLog } from "../../journal/log.ts";
import type { PostgresStore } from "../../journal/postgres/store.ts";
import type { Attempt, Turn } from "../../journal/postgres/turns.ts";
import type { RunRecord } from "../../journal/record.ts";
import { placeOf } from "../../journal/scope.ts";
import { codeOf, takenOver } from "../../journal/store-errors.ts";
import type { Library } from "../../library/types.ts";
import { labelOf } from "../../plan/addresses.ts";
import type { Action, Perform } from "../actions.ts";
import type { OnUnfollowed } from "../driver.ts";
import { stopsOf } from "../due.ts";
import type { Outcome } from "./protocol.ts";
import { recordCache, type SharedRecord } from "./records.ts";
import { strip } from "./strip.ts";

/** An action that takes its worker down with it mustn't take down every other in turn. */
const MAX_TRIES = 5;
const SLOT_POLL_MS = 25;
const SLOT_POLLS = 20;
/** The skill is at its concurrency limit. The action goes back to the queue, and leaves room for others. */
export const SKILL_BUSY = "SKILL_BUSY";

export interface Task {
  turn: Turn;
  action: Action;
  /** Identifies the action, and so is the same for all attempts at it. */
  key: string;
  attempt: number;
  stop: AbortController;
}

/** The outcome of an action that can't be carried out for a cause outside the plan. `resume` tries it again. */
function stalled(action: Action, record: RunRecord, error: Failure): EventBody {
  if (!("step" in action))
    return { type: "run_finished", status: "error", answer: record.streamed, error, resumable: true };
  const skill = labelOf(placeOf(record, action.step).step);
  return { type: "step_stalled", step: action.step, result: { status: "error", skill, error } };
}

/** Gives a function that makes one attempt at an action. However many are made, one outcome is stored. */
export function createAttempter(
  store: PostgresStore,
  library: Library,
  perform: Perform,
  onUnfollowed?: OnUnfollowed,
) {
  const records = recordCache(store);

  /** Taken before the step begins, so that a write which only waited has no unknown outcome. */
  async function takeSlot(action: Action, record: RunRecord, signal: AbortSignal, mostPolls: number) {
    const step = action.type === "start_step" ? placeOf(record, action.step).step : undefined;
    if (!step || !("skill" in step) || step.workflow) return undefined;
    // A skill that can't be opened fails its step, in `perform`.
    const skill = await library.open(record.pins[step.skill] ?? "").catch(() => undefined);
    const limit = skill?.execution.concurrency;
    if (!skill || limit === undefined) return undefined;
    for (let polls = 0; polls < mostPolls; polls++) {
      const slot = await store.locks.takeOneOf(`skill ${skill.name}`, limit);
      if (slot) return slot;
      await sleep(SLOT_POLL_MS, undefined, { signal });
    }
    throw new SkillwinchError(SKILL_BUSY, "The skill is at its concurrency limit.");
  }

  /** An agent's child can't go back to the queue without its agent, so it waits here for as long as it takes. */
  const performChild: Perform = async (action, log, signal) => {
    const slot = await takeSlot(action, log.record, signal, Number.POSITIVE_INFINITY);
    try {
      return await perform(action, log, signal, performChild);
    } finally {
      if (slot) await store.locks.drop(slot);
    }
  };

  async function carryOut({ action, stop }: Task, attempt: Attempt, shared: SharedRecord, record: RunRecord) {
    let outcome: EventBody | undefined;
    const last: RunEvent[] = [];
    const append = async (events: RunEvent[]): Promise<number> => {
      // What is left at the end goes in one append with the outcome.
      if (outcome) return last.push(...events);
      return shared.append(attempt, events).catch((error: unknown) => {
        stop.abort(error);
        throw error;
      });
    };
    const log = new RunLog(record, { append });
    try {
      stop.signal.throwIfAborted();
      if (attempt.tries > MAX_TRIES)
        throw new SkillwinchError("WORKER_LOST", `${MAX_TRIES} workers in a row were lost while at this.`);
      outcome = await perform(action, log, stop.signal, performChild);
    } catch (error) {
      if (stop.signal.aborted || /^STORE_(UNAVAILABLE|CLOSED)$/.test(codeOf(error))) {
        await log.close();
        throw error;
      }
      outcome = stalled(action, record, failureOf(error, "WORKER_FAILED"));
    }
    await log.close();
    await shared.append(attempt, last, { ...outcome, at: Date.now() });
    return outcome;
  }

  async function attemptOnce(task: Task): Promise<Outcome> {
    const { turn } = task;
    let shared = records.of(turn);
    let record = await shared.catchUp();
    const slot = await takeSlot(task.action, record, task.stop.signal, SLOT_POLLS);
    try {
      const attempt = await store.turns.begin(turn, task.key, task.attempt);
      let event: EventBody | undefined;
      if (attempt.outcome) {
        [event] = await store.read(turn.runId, attempt.outcome.seq - 1);
      } else {
        if (attempt.tries > 1) {
          // Only now, with the earlier attempt fenced, is it certain what that one has stored.
          records.forget(turn);
          shared = records.of(turn);
          record = await shared.catchUp();
        }
        event = await carryOut(task, attempt, shared, record).catch((error: unknown) => {
          // The record may hold events that were never stored.
          records.forget(turn);
          throw error;
        });
      }
      if (!event || !attempt.outcome) throw takenOver(turn.runId);
      if (event.type === "run_waiting" || event.type === "run_finished") {
        records.forget(turn);
        // Whoever started the run may have stopped following it.
        await forgetKeysIfEnded(store.values, record);
        await store.turns.end(turn.runId, turn.turn);
        const from = (stopsOf(record).at(-2) ?? -1) + 1;
        if (record.events[from]?.by_worker) onUnfollowed?.(record, from);
      }
      return { ordinal: attempt.outcome.ordinal, event: strip(event) };
    } finally {
      if (slot) await store.locks.drop(slot);
    }
  }

  return attemptOnce;
}
