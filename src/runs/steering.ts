// A thread's turn that arrives while its agent is at work.
import type { StoredEvent } from "../journal/events.ts";
import { postMessage, removeMessage } from "../journal/inbox.ts";
import type { RunRecord } from "../journal/record.ts";
import type { AskOptions } from "./api.ts";
import { storeAttachments } from "./attachments.ts";
import { folderOf, givesOutput, realFolder, updatesOf } from "./conversation.ts";
import { driveOptions, loadRecord, proceedWhenFree, revival } from "./records.ts";
import { cancel } from "./resume.ts";
import type { Runtime } from "./runtime.ts";

/**
 * Whether the run has an agent that bears on this turn, or may be about to. Two agents side by side would each go on
 * from the same conversation, and the thread would lose the work of one. A rehearsal and a real run never meet.
 */
export async function agentIsWorking(
  runtime: Runtime,
  run: RunRecord,
  options: AskOptions,
): Promise<boolean> {
  const { status, steps, start, plan, pins } = run;
  if (status !== "running" || options.planOnly || Boolean(options.dryRun) !== Boolean(start.dry_run))
    return false;
  if ([...steps.values()].some(({ started, result, stalled }) => started?.agent && !result && !stalled))
    return true;
  if (start.plan_only || !(start.model ?? runtime.model)) return false;
  if (!plan) return true;
  for (const step of plan.steps) {
    const pin = "skill" in step && !steps.get(step.id)?.started && pins[step.skill];
    if (pin && (await runtime.library.open(pin)).kind === "instructions") return true;
  }
  return false;
}

/** A message is only words and files. A turn that asks for more, or that may do less than the run, needs its own. */
function fitsRun(run: RunRecord, { params = {}, workspace, remote, yes, output }: AskOptions): boolean {
  if (Object.keys(params).length > 0 || (remote && !run.start.remote)) return false;
  if ((remote && run.start.approve_all && !yes) || !givesOutput(run, output)) return false;
  return workspace === undefined || realFolder(workspace) === folderOf(run);
}

/**
 * Shows the caller the run's new events until it stops, and takes it up if its process has died.
 * `whileStopped` is called while nobody can go on with the run.
 */
async function followToStop(
  runtime: Runtime,
  { runId, keys, events }: RunRecord,
  options: AskOptions,
  whileStopped: () => Promise<void>,
): Promise<void> {
  const listener = driveOptions(options).onEvent;
  let seen = events.length;
  const onEvent = (event: StoredEvent): void => {
    if (event.seq <= seen) return;
    seen = event.seq;
    listener?.(event, runId);
  };
  const catchUp = async (): Promise<void> => {
    if (listener) for (const event of await runtime.store.read(runId, seen)) onEvent(keys.mask(event));
  };
  let stopped = false;
  const decide = async (record: RunRecord) => {
    await catchUp();
    if (record.status === "running") return revival(record);
    await whileStopped();
    stopped = true;
    return [];
  };
  while (!stopped)
    await proceedWhenFree(runtime, runId, { signal: options.signal, onEvent }, decide, catchUp);
}

/**
 * Waits for the run to stop, and gives it if its agent heard `text` on the way. Otherwise the turn is still to be
 * taken. Aborting cancels the run only once the message has become a part of it.
 */
export async function sendToAgent(
  runtime: Runtime,
  run: RunRecord,
  text: string | undefined,
  options: AskOptions,
): Promise<RunRecord | undefined> {
  const { runId } = run;
  const { values, files } = runtime.store;
  let id: string | undefined;
  if (text !== undefined && fitsRun(run, options)) {
    const attachments = await storeAttachments(
      options.attachments ?? [],
      files,
      options.remote,
      run.attachments,
    );
    id = await postMessage(values, runId, { text, attachments });
    options.onQueued?.(runId);
  }
  const withdraw = async (): Promise<void> => {
    if (id) await removeMessage(values, runId, id);
  };
  try {
    await followToStop(runtime, run, options, withdraw);
  } catch (error) {
    await withdraw();
    if (!options.signal?.aborted) throw error;
  }
  const record = await loadRecord(runtime, runId);
  if (!updatesOf(record).some(({ heard }) => id && heard?.includes(id))) return undefined;
  return options.signal?.aborted && record.status === "running" ? cancel(runtime, runId) : record;
}
