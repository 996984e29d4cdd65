// The activity that begins a turn, which is a stretch of time for which workers hold a run.

import { setTimeout as sleep } from "node:timers/promises";
import { hashJson } from "../../base/hash.ts";
import { ownerKey } from "../../base/owner.ts";
import type { EventBody, RunEvent } from "../../journal/events.ts";
import { withKeys } from "../../journal/keys/kept-keys.ts";
import type { PostgresStore } from "../../journal/postgres/store.ts";
import { recordOf } from "../../journal/record.ts";
import { wakeTime } from "../../journal/waits.ts";
import { cancelEvent, runCancelled } from "../cancel.ts";
import { callBackByTicker, dueDecisions, stopsOf, type Timing } from "../due.ts";
import { replay, scheduleAll } from "../scheduler.ts";
import type { Activities } from "./protocol.ts";
import { strip } from "./strip.ts";

/** Whoever signals holds the run until their events are stored, which mostly takes moments. */
const WAITS_MS = [5, 10, 20, 40, 80];

export function turnOpener(
  store: PostgresStore,
  timing: Timing,
  timeoutSeconds: number,
): Activities["openTurn"] {
  const { turns } = store;
  return async (runId, turn, interruption, timerFired) => {
    const open = () => turns.open(runId, turn, interruption === "cancel" || timerFired);
    let opened = await open();
    for (const wait of WAITS_MS) opened ??= await sleep(wait).then(open);
    if (!opened) return { kind: (await store.summary(runId)) ? "busy" : "ended" };
    const { number } = opened;
    let { outcomes } = opened;
    const events = await store.read(runId);
    if (events.length === 0) return { kind: "ended" };
    const record = recordOf(runId, await withKeys(store.values, runId, events));
    const append = async (key: string, bodies: EventBody[]): Promise<void> => {
      const added = bodies.map((body): RunEvent => ({ ...body, at: Date.now(), by_worker: true }));
      for (const event of added) record.apply(event);
      const attempt = await turns.begin({ runId, number, turn }, key, 1);
      await attempt.append(record.keys.mask(added), true);
      outcomes = attempt.outcome?.ordinal ?? outcomes;
    };
    const due =
      timerFired && record.status === "waiting" && !interruption ? await dueDecisions(timing, record) : [];
    if (due.length > 0) {
      await callBackByTicker(timing, runId, stopsOf(record).length);
      await append(`due ${events.length}`, due);
    }
    const { stop, start } = record;
    const msLeft =
      start.deadline_seconds && Math.ceil(record.workingSince + start.deadline_seconds * 1000 - Date.now());
    const late = !stop && (interruption === "deadline" || (msLeft !== undefined && msLeft <= 0));
    const cancels =
      late || (interruption === "cancel" && !record.hasEnded) || (!stop && opened.cancelRequested);
    if (cancels && !record.cancelled) {
      const reason = runCancelled(late ? start.deadline_seconds : undefined);
      await append("cancel", [cancelEvent(reason)]);
    }
    if (record.stop) {
      await turns.end(runId, turn);
      return record.status === "waiting"
        ? { kind: "waiting", wakeAt: wakeTime(record.waits) }
        : { kind: "ended" };
    }
    return {
      kind: "work",
      ...scheduleAll(replay(record.events.map(strip)), [{ type: "run_resumed" }]),
      number,
      outcomes,
      cancelled: record.cancelled !== undefined,
      msLeft: record.cancelled ? undefined : msLeft,
      timeoutSeconds,
      fairnessKey: hashJson([await store.database.storeId(), ownerKey(start)]).slice(0, 16),
    };
  };
}
