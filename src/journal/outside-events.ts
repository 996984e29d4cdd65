// Keeps the events that applications send, and says which waiting step gets which. An event goes to every step that
// waits for it when it arrives. If there is none, it goes to the first that comes to wait for it.
import { hashJson } from "../base/hash.ts";
import { cloneJson, type Json } from "../base/json.ts";
import { type JsonSchema, type SchemaIssue, validate } from "../base/schema.ts";
import { expire, sortable } from "./agenda.ts";
import type { Wait } from "./events.ts";
import type { RunRecord } from "./record.ts";
import type { ValueStore } from "./store.ts";

const EVENTS = "events";
const UNSETTLED = "unsettled-events";
const LISTENERS = "listeners";
const PAGE = 50;
/** How long an early event is kept, and an idempotency key remembered. */
export const EVENT_KEPT_MS = 7 * 86_400_000;

export type EventWait = Extract<Wait, { reason: "event" }>;

export interface Topic {
  tenant?: string;
  event: string;
  key?: string;
}

export interface Listener {
  runId: string;
  step: string;
}

export interface OutsideEvent extends Topic {
  id: string;
  data: Json;
  at: number;
  /** A hash of its key and payload, if it came with an idempotency key. */
  input?: string;
  /** The steps that were waiting for it when it arrived. */
  audience: string[];
  /** The runs that it starts, by workflow. None of them gets it a second time. */
  starts: Record<string, string>;
  /** The step that took it first. */
  taker?: string;
  /** Every run that it had to reach at its arrival has ended or waits again. */
  dispatched?: true;
  /** Nothing is left of it but its id and `input`, and no step gets it. */
  erased?: true;
}

const prefixOf = ({ tenant, event, key }: Topic): string =>
  `${hashJson([tenant ?? null, event, key ?? null]).slice(0, 32)} `;
const placeOf = (event: OutsideEvent): string => `${prefixOf(event)}${sortable(event.at)} ${event.id}`;
/** A run id can't hold a space. */
export const nameOf = ({ runId, step }: Listener): string => `${runId} ${step}`;

function topicOf({ start }: RunRecord, { event, key }: Topic): Topic {
  return { tenant: start.tenant, event, key };
}

export function payloadIssues(schema: JsonSchema | undefined, data: Json): SchemaIssue[] {
  return schema ? validate(schema, cloneJson(data)) : [];
}

export function listen(values: ValueStore, record: RunRecord, wait: Topic & { step: string }): Promise<void> {
  const listener = { runId: record.runId, step: wait.step };
  return values.set(LISTENERS, prefixOf(topicOf(record, wait)) + nameOf(listener), listener);
}

export async function listenersOf(values: ValueStore, topic: Topic): Promise<Listener[]> {
  return (await values.list(LISTENERS, prefixOf(topic))).map(({ value }) => value as unknown as Listener);
}

export function dropListener(values: ValueStore, topic: Topic, listener: Listener): Promise<void> {
  return expire(values, LISTENERS, prefixOf(topic) + nameOf(listener));
}

export async function findEvent(values: ValueStore, id: string): Promise<OutsideEvent | undefined> {
  return ((await values.get(EVENTS, id)) ?? undefined) as OutsideEvent | undefined;
}

/** Stores an event unless one has its id, and gives the one that is stored. */
export async function keepEvent(values: ValueStore, event: OutsideEvent): Promise<OutsideEvent> {
  let kept = event;
  await values.update(EVENTS, event.id, (old) => {
    kept = (old as OutsideEvent | null | undefined) ?? event;
    return kept as unknown as Json;
  });
  return kept;
}

export function amendEvent(values: ValueStore, id: string, change: Partial<OutsideEvent>): Promise<void> {
  return values.update(EVENTS, id, (old) => (old ? ({ ...(old as object), ...change } as Json) : null));
}

/** Lets steps find the event. Listeners are read after this, and a step looks after it has become one. */
export async function offerEvent(values: ValueStore, event: OutsideEvent): Promise<void> {
  if (event.taker === undefined) await values.set(UNSETTLED, placeOf(event), event.id);
}

export async function forgetEvent(values: ValueStore, event: OutsideEvent): Promise<void> {
  await expire(values, UNSETTLED, placeOf(event));
  await expire(values, EVENTS, event.id);
}

/** The runs that an event was for, or that it started. */
export function runsOf({ starts, audience, taker }: OutsideEvent): string[] {
  const steps = [...audience, taker ?? []].flat();
  return [...Object.values(starts), ...steps.map((name) => name.split(" ", 1)[0] as string)];
}

/** Read in pages, since each may have a large payload. */
export async function* keptEvents(values: ValueStore): AsyncGenerator<OutsideEvent> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const from: string = after;
    // An id is hexadecimal, so all come before "g".
    const listed = await values.list(EVENTS, "", { after: from, before: "g", limit: PAGE });
    const page = listed.filter(({ key }) => key > from);
    for (const { value } of page) if (value) yield value as unknown as OutsideEvent;
    after = page.at(-1)?.key;
  }
}

/** Leaves only what tells a repeated delivery. `fromDisk` takes a sync, and clears SQLite's log of it too. */
export async function eraseEvent(values: ValueStore, event: OutsideEvent, { fromDisk = false } = {}) {
  const { id, at, input, event: name } = event;
  const stub = { id, at, event: name, data: null, audience: [], starts: {}, dispatched: true, erased: true };
  await values.update(EVENTS, id, (old) => (old ? { ...stub, ...(input && { input }) } : null));
  await (fromDisk ? values.delete(UNSETTLED, placeOf(event)) : expire(values, UNSETTLED, placeOf(event)));
}

async function* unsettled(values: ValueStore, topic: Topic): AsyncGenerator<OutsideEvent> {
  for (const { value } of await values.list(UNSETTLED, prefixOf(topic))) {
    const event = await findEvent(values, String(value));
    if (event && !event.erased) yield event;
  }
}

/** The oldest event that is this wait's to take. Asked again, as after a crash, it gives the same one. */
export async function takeEvent(
  values: ValueStore,
  record: RunRecord,
  wait: EventWait,
  now: number,
): Promise<OutsideEvent | undefined> {
  const name = nameOf({ runId: record.runId, step: wait.step });
  for await (const event of unsettled(values, topicOf(record, wait))) {
    const isInTime = event.at > now - EVENT_KEPT_MS && event.at <= (wait.due_at ?? event.at);
    if (!isInTime || Object.values(event.starts).includes(record.runId)) continue;
    if (payloadIssues(wait.schema, event.data).length > 0) continue;
    let { taker } = event;
    if (taker === undefined) {
      await values.update(EVENTS, event.id, (old) => {
        taker = (old as OutsideEvent | null | undefined)?.taker ?? name;
        return old ? { ...(old as object), taker } : null;
      });
    }
    if (taker === name || event.audience.includes(name)) return event;
  }
  return undefined;
}

/** Call it once the end of the wait is stored. An event that nobody else may take is no longer offered. */
export async function stopListening(values: ValueStore, record: RunRecord, wait: EventWait, taken?: string) {
  const topic = topicOf(record, wait);
  await dropListener(values, topic, { runId: record.runId, step: wait.step });
  const event = taken === undefined ? undefined : await findEvent(values, taken);
  if (!event) return;
  for (const name of new Set([event.taker, ...event.audience.toReversed()]))
    if (await values.get(LISTENERS, prefixOf(topic) + name)) return;
  await expire(values, UNSETTLED, placeOf(event));
  // Its id is still needed to tell a repeated delivery, but its payload only where it starts runs.
  if (Object.keys(event.starts).length === 0) await amendEvent(values, event.id, { data: null });
}
