// Takes in an outside event, and brings it to the runs that wait for it and the workflows that it starts.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { isObject, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { keysIn } from "../base/key-formats.ts";
import { tenantOf } from "../base/owner.ts";
import { listIssues } from "../base/schema.ts";
import { addJob } from "../journal/agenda.ts";
import {
  amendEvent,
  dropListener,
  EVENT_KEPT_MS,
  eraseEvent,
  findEvent,
  keepEvent,
  listenersOf,
  nameOf,
  type OutsideEvent,
  offerEvent,
  payloadIssues,
  runsOf,
  type Topic,
} from "../journal/outside-events.ts";
import { type RunRecord, recordOf } from "../journal/record.ts";
import { openRunLibrary } from "../library/run-library.ts";
import { A_KEY, AN_EVENT_NAME, isEventName, keyOf } from "../plan/wait-steps.ts";
import type { Runtime } from "../runs/runtime.ts";
import { jsonInput } from "../runs/starting.ts";
import type { Receipt, SendOptions } from "./api.ts";
import { inBatches, type Work } from "./batches.ts";
import { isReplaced, triggeredWorkflows } from "./triggered.ts";
import { startOnce, type Woken, wake } from "./wake.ts";

const MAX_PAYLOAD_CHARACTERS = 1_000_000;
/** The sender has this long to itself before other processes help with its event. */
const HEAD_START_MS = 2000;
/** A run is mostly busy for the moment in which it pauses. One that stays so looks for its events when it does. */
const BUSY_WAITS_MS = [20, 80, 300];

/** A run or a workflow that an event is for, and why the payload won't do for it. */
interface Target {
  name: string;
  refusal?: string;
}

async function waitingSteps({ store, values }: Runtime, topic: Topic, data: Json): Promise<Target[]> {
  const targets: Target[] = [];
  for (const listener of await listenersOf(values, topic)) {
    const events = await store.read(listener.runId);
    const record = events.length > 0 ? recordOf(listener.runId, events) : undefined;
    const wait = record?.ledger.at(listener.step);
    if (!record || record.hasEnded) await dropListener(values, topic, listener);
    else if (wait?.reason === "event")
      targets.push({ name: nameOf(listener), refusal: listIssues(payloadIssues(wait.schema, data)) });
  }
  return targets;
}

async function startedBy(runtime: Runtime, { event, tenant }: Topic) {
  const own = runtime.settings.tenant;
  const all = await triggeredWorkflows(runtime, { tenants: tenant ? [tenant] : [] });
  return all
    .filter(({ on_event }) => on_event?.event === event && (on_event.tenant ?? own ?? tenant) === tenant)
    .filter((each) => !isReplaced(each, tenant, all));
}

async function listeningWorkflows(runtime: Runtime, topic: Topic, data: Json): Promise<Target[]> {
  const targets: Target[] = [];
  for (const { workflow, on_event } of await startedBy(runtime, topic)) {
    const { lookup } = await openRunLibrary(runtime.library, {
      role: on_event?.role ?? runtime.settings.role,
      tenant: topic.tenant,
    });
    const issues = payloadIssues((lookup(workflow.name) ?? workflow).input_schema, data);
    targets.push({
      name: workflow.name,
      refusal: isObject(data) ? listIssues(issues) : "it must be an object",
    });
  }
  return targets;
}

function checkedPayload(event: string, { key, data = {}, idempotencyKey }: SendOptions): Json {
  const refuse = (message: string) => new InputError("INPUT_INVALID", message);
  if (!isEventName(event)) throw refuse(`An event has ${AN_EVENT_NAME}.`);
  if (key !== undefined && keyOf(key) === undefined) throw refuse(`An event's key is ${A_KEY}.`);
  if (idempotencyKey === "") throw refuse("The idempotency key is empty.");
  const payload = jsonInput({ data }, "The payload").data ?? null;
  if (stringifyJson(payload).length <= MAX_PAYLOAD_CHARACTERS) return payload;
  throw new InputError("INPUT_TOO_LARGE", "An event's payload may take up to a million characters.");
}

/** Stores the event. One that fits nothing of what listens for it is refused, so its sender can mend it. */
export async function receive(runtime: Runtime, name: string, options: SendOptions) {
  const { values, clock, settings } = runtime;
  const data = checkedPayload(name, options);
  const topic = { tenant: tenantOf(options, settings), event: name, key: keyOf(options.key) };
  const id = hashJson([topic.tenant ?? null, name, options.idempotencyKey ?? randomUUID()]).slice(0, 32);
  const at = clock();
  // The idempotency key isn't stored, so with it in the hash an erased payload can't be found by guessing.
  const input = options.idempotencyKey && hashJson([options.idempotencyKey, topic.key ?? null, data]);
  const repeated = (event: OutsideEvent) => {
    if ((event.input ?? input) === input) return { event, duplicate: true };
    const message = `This idempotency key was used for ${name} with another key or payload.`;
    throw new InputError("IDEMPOTENCY_KEY_REUSED", message);
  };
  const known = await findEvent(values, id);
  if (known) return repeated(known);
  const steps = await waitingSteps(runtime, topic, data);
  const workflows = await listeningWorkflows(runtime, topic, data);
  const [first, ...others] = [...steps, ...workflows];
  if (first?.refusal && others.every(({ refusal }) => refusal))
    throw new InputError("EVENT_INVALID", `The payload of ${name} doesn't fit its schema: ${first.refusal}.`);
  const fitting = (targets: Target[]) => targets.flatMap((each) => (each.refusal ? [] : each.name));
  const runIdFor = (workflow: string) => `event-${hashJson([id, at, workflow]).slice(0, 20)}`;
  const starts = Object.fromEntries(fitting(workflows).map((workflow) => [workflow, runIdFor(workflow)]));
  const own: OutsideEvent = { ...topic, id, data, at, input, audience: fitting(steps), starts };
  await addJob(values, "agenda", at + EVENT_KEPT_MS, { forget: id });
  await addJob(values, "agenda", clock() + HEAD_START_MS, { dispatch: id });
  const event = await keepEvent(values, own);
  return event === own ? { event, duplicate: false } : repeated(event);
}

async function wakeSoon(runtime: Runtime, runId: string, waits: number[]): Promise<Woken> {
  let woken = await wake(runtime, runId);
  for (const ms of waits) if (woken === "busy") woken = await sleep(ms).then(() => wake(runtime, runId));
  return woken;
}

/** May be done any number of times. */
export async function dispatch(
  runtime: Runtime,
  event: OutsideEvent,
  waits: number[] = [],
): Promise<Woken[]> {
  const { store, values } = runtime;
  if (event.dispatched) return [];
  await offerEvent(values, event);
  const runIds = new Set((await listenersOf(values, event)).map(({ runId }) => runId));
  // A run that got the event, and whose process then died, is no listener any more.
  for (const runId of runsOf({ ...event, starts: {} }))
    if ((await store.summary(runId))?.status === "running") runIds.add(runId);
  const work: Work<Woken>[] = [...runIds].map((runId) => () => wakeSoon(runtime, runId, waits));
  const starts = Object.keys(event.starts).length > 0 ? await startedBy(runtime, event) : [];
  for (const { workflow, on_event } of starts) {
    const runId = Object.hasOwn(event.starts, workflow.name) ? event.starts[workflow.name] : undefined;
    // The payload comes from outside, so none of its values may name a file on this machine.
    const caller = { user: on_event?.user, role: on_event?.role, tenant: event.tenant ?? "", remote: true };
    if (runId)
      work.push(() => startOnce(runtime, workflow.name, event.data as JsonObject, { ...caller, runId }));
  }
  const woken = await inBatches(work);
  if (woken.includes("busy")) return woken;
  // The runs that it started keep an API key for as long as they need it, and nothing else may keep it longer.
  if (starts.length > 0 && keysIn(event.data).size > 0) await eraseEvent(values, event, { fromDisk: true });
  else await amendEvent(values, event.id, { dispatched: true });
  return woken;
}

export async function send(
  runtime: Runtime,
  name: string,
  options: SendOptions,
): Promise<Receipt & { runs: RunRecord[] }> {
  const { event, duplicate } = await receive(runtime, name, options);
  const receipt = { event_id: event.id, duplicate };
  options.onStored?.(receipt);
  // A repeated delivery may follow one whose process died, and then finishes its work.
  const woken = await dispatch(runtime, event, BUSY_WAITS_MS);
  return { ...receipt, runs: woken.filter((each) => typeof each === "object") };
}
