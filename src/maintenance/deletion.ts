// Deletes runs together with what lies outside the store: uploads' holds, outside events, outputs and skills' copies.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { releaseUploads } from "../access/uploads.ts";
import { InputError } from "../base/errors.ts";
import { folderName } from "../call/files/paths.ts";
import { eraseEvent, keptEvents, listenersOf, type OutsideEvent, runsOf } from "../journal/outside-events.ts";
import { isPostgres } from "../journal/postgres/store.ts";
import { filesNamedIn, pinsNamedIn } from "../journal/rows.ts";
import { forgetValuesOf } from "../journal/run-values.ts";
import type { Deletion, Store } from "../journal/store.ts";
import { removeCopies } from "../library/pins/pinned-copies.ts";
import type { Runtime } from "../runs/runtime.ts";

const ALL = Number.MAX_SAFE_INTEGER;

export const outputsOf = (home: string, runId: string): string => join(home, "out", folderName(runId));

/** A run that can't be read must not stop a deletion, least of all its own. */
const eventsIfAny = (store: Store, runId: string) => store.read(runId).catch(() => []);

/** Gives the way to let go of the uploads that go with a deletion. A run's can only be told while it is there. */
async function uploadsOf(store: Store, which: Deletion): Promise<() => Promise<boolean>> {
  if ("endedBefore" in which) return () => releaseUploads(store, which, which.endedBefore);
  const summary = await store.summary(which.runId);
  const hashes = filesNamedIn(await eventsIfAny(store, which.runId));
  const owner = { user: summary?.user ?? null, tenant: summary?.tenant };
  return () => releaseUploads(store, owner, (summary?.updated_at ?? 0) + 1, hashes);
}

async function removeOldCopies(
  { store, library, settings: { home } }: Runtime,
  before: number,
): Promise<void> {
  const inUse = new Set<string>();
  for (const { run_id } of await store.list({ status: "running", limit: ALL }))
    for (const pin of pinsNamedIn(await eventsIfAny(store, run_id))) inUse.add(pin);
  await library.removeCopies(before, [...inUse]);
  if (!isPostgres(store)) return;
  // Another machine may have deleted runs whose outputs were made here.
  const kept = (await store.list({ limit: ALL })).map(({ run_id }) => outputsOf(home, run_id));
  await removeCopies(join(home, "out"), before, kept);
}

/** Erases the events that deleted runs got, and by age those that no run got. Tells whether there were any. */
async function eraseEvents(
  { store, values }: Runtime,
  which: Deletion,
  deleted: Set<string>,
): Promise<boolean> {
  const isOld = ({ at, tenant = "" }: OutsideEvent) =>
    "endedBefore" in which && at < which.endedBefore && !which.user && (which.tenant ?? tenant) === tenant;
  let erased = false;
  for await (const event of keptEvents(values)) {
    const runs = runsOf(event);
    const isLeft = runs.length > 0 ? runs.some((runId) => deleted.has(runId)) : !event.erased && isOld(event);
    if (!isLeft || !(await hasArrived(store, event, deleted))) continue;
    await eraseEvent(values, event);
    erased = true;
  }
  return erased;
}

/** Whether no run that remains is still to be given the event. */
async function hasArrived(store: Store, event: OutsideEvent, deleted: Set<string>): Promise<boolean> {
  const remaining = runsOf(event).filter((runId) => !deleted.has(runId));
  if (!event.dispatched) return remaining.length === 0 && runsOf(event).length > 0;
  return !(await listenersOf(store.values, event)).some(({ runId }) => remaining.includes(runId));
}

async function deleteWithOutputs({ store, settings }: Runtime, which: Deletion): ReturnType<Store["delete"]> {
  const deleted = await store.delete(which);
  for (const runId of deleted.runs)
    await rm(outputsOf(settings.home, runId), { recursive: true, force: true });
  await forgetValuesOf(store.values, deleted.runs);
  const { forgetDeletedRuns } = await import("../workspace/snapshots.ts");
  await forgetDeletedRuns(settings.home, deleted.runs);
  return deleted;
}

export async function deleteRuns(runtime: Runtime, which: Deletion): ReturnType<Store["delete"]> {
  const release = await uploadsOf(runtime.store, which);
  const deleted = await deleteWithOutputs(runtime, which);
  if ("runId" in which && deleted.runs.length === 0)
    throw new InputError("RUN_NOT_ENDED", `Run ${which.runId} is running. Cancel it first.`);
  if ("endedBefore" in which) await removeOldCopies(runtime, which.endedBefore);
  // These writes need room, so they come after the deletion. What they free then takes a second one.
  const freed = [await release(), await eraseEvents(runtime, which, new Set(deleted.runs))];
  if (!freed.includes(true)) return deleted;
  const more = await deleteWithOutputs(runtime, which);
  return { runs: [...deleted.runs, ...more.runs], files: deleted.files + more.files };
}
