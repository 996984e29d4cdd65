// What a run did to its workspace, and undoing it.
import { Conversation } from "../agent/conversation.ts";
import { InputError } from "../base/errors.ts";
import { mapTexts } from "../base/masking.ts";
import { statOf } from "../base/paths.ts";
import type { FileChange, GitChange } from "../journal/agent-events.ts";
import type { EventBody, RunEvent } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { kindOfChange, mergeChanges, wayTo } from "../workspace/changes.ts";
import { mergeGitChanges } from "../workspace/git-state.ts";
import { gitViews, undoGit } from "../workspace/git-undo.ts";
import { Recorder } from "../workspace/recorder.ts";
import { hasLabel, hiding, renamed, renamedInGit, revealing } from "../workspace/secret-names.ts";
import { foldersOpenTo, setAsideFolder } from "../workspace/snapshots.ts";
import { type Undone, undoInRecord, undoOnDisk } from "../workspace/undo.ts";
import type { RunChanges, UndoResult } from "../workspace/views.ts";
import { loadRecord, proceed } from "./records.ts";
import { secretsOfRun } from "./run-secrets.ts";
import type { Runtime } from "./runtime.ts";

export type { RunChanges, UndoResult };

export interface WorkspaceAccess {
  /** The caller is on another machine, so a run that worked in a folder of this one is refused. */
  remote?: boolean;
}

export interface ChangesOptions extends WorkspaceAccess {
  /** Only what one tool call did to a private workspace, by the call's address, such as `s1.7`. */
  call?: string;
}

/** How far back a thread is searched for its latest conversation. */
const MOST_LATER_TURNS = 200;

/** A run's changes to one workspace: the user's `folder`, or else the private one of `step`. */
interface Changed {
  step: string;
  folder?: string;
  changes: FileChange[];
  git?: GitChange[];
  left_out?: string[];
}

const updateOf = (event: RunEvent) => ("update" in event ? event.update : undefined);

export function lastAgentStep({ events }: RunRecord): string | undefined {
  const last = events.findLast((event) => ("turn" in event && event.turn) || updateOf(event));
  return last && "step" in last ? last.step : undefined;
}

/** The changes of a process that was killed or is still at work, which the journal lacks. */
async function unjournalled(runtime: Runtime, record: RunRecord) {
  const [{ home }, { files }] = [runtime.settings, runtime.store];
  const { runId, events } = record;
  const found = foldersOpenTo(home, runId).map(async (folder) => {
    const recorder = new Recorder({ folder, home, files, runId });
    const recorded = await recorder.unjournalled(events.at(-1)?.at ?? 0, await secretsOfRun(runtime, record));
    return { recorder, step: lastAgentStep(record) ?? "", folder, ...recorded };
  });
  return Promise.all(found);
}

export function changedBy(record: RunRecord, more: Changed[], { remote, call }: ChangesOptions): Changed[] {
  const journalled = record.events.flatMap((event): Changed[] => {
    if (call !== undefined && !("call" in event && event.call === call)) return [];
    const { workspace, undoes } = updateOf(event) ?? {};
    return workspace && !undoes && "step" in event ? [{ step: event.step ?? "", ...workspace }] : [];
  });
  const byWorkspace = new Map<string, Changed[]>();
  for (const each of [...journalled, ...more]) {
    if (remote && each.folder)
      throw new InputError(
        "FORBIDDEN",
        `Run ${record.runId} worked in a folder on the server, which only a person there may see or undo.`,
      );
    const key = each.folder ?? each.step;
    byWorkspace.set(key, byWorkspace.get(key) ?? []);
    byWorkspace.get(key)?.push(each);
  }
  return [...byWorkspace.values()].map((parts) => ({
    ...(parts.at(-1) as Changed),
    changes: mergeChanges(parts.flatMap(({ changes }) => changes)),
    git: mergeGitChanges(parts.flatMap(({ git }) => git ?? [])),
    left_out: parts.flatMap(({ left_out }) => left_out ?? []),
  }));
}

/** A folder that came or went with its files goes without saying. */
function worthNaming(changes: FileChange[]): FileChange[] {
  const above = new Set(changes.flatMap(({ path }) => wayTo(path).slice(0, -1)));
  return changes.filter(({ path, before, after }) => (before && after) || !above.has(path));
}

export function listed(changed: Changed[]): RunChanges["changes"] {
  return changed
    .flatMap((each) => worthNaming(each.changes))
    .map((change) => ({
      path: change.path,
      kind: kindOfChange(change),
      ...(change.conflict && { conflict: true }),
    }));
}

export async function changesOf(
  runtime: Runtime,
  runId: string,
  options: ChangesOptions,
): Promise<RunChanges> {
  const record = await loadRecord(runtime, runId);
  const more = options.call === undefined ? await unjournalled(runtime, record) : [];
  const changed = changedBy(record, more, options);
  const changes = changed.flatMap((each) => worthNaming(each.changes));
  const folder = changed.findLast((each) => each.folder)?.folder;
  const git = gitViews(changed.flatMap((each) => each.git ?? []));
  const { diffOf } = await import("../workspace/diff.ts");
  return {
    changes: listed(changed),
    ...(folder && { folder }),
    left_out: [...new Set(changed.flatMap(({ left_out }) => left_out ?? []))].sort(),
    ...(git.length > 0 && { git }),
    diff: record.keys.mask(await diffOf(changes, runtime.store.files)),
  };
}

export function conversationOf({ events }: RunRecord, step: string): Conversation {
  const conversation = new Conversation(step);
  for (const event of events) conversation.apply(event);
  return conversation;
}

/** The run whose conversation the thread's next turn goes on with. */
async function latestConversation(runtime: Runtime, record: RunRecord): Promise<string> {
  const { thread, user, tenant, role } = record.start;
  const turns = thread
    ? await runtime.store.list({ thread, user: user ?? null, tenant, limit: MOST_LATER_TURNS })
    : [];
  for (const { run_id } of turns) {
    if (run_id === record.runId) break;
    const later = await loadRecord(runtime, run_id);
    if (later.start.role === role && !later.start.dry_run && lastAgentStep(later)) return run_id;
  }
  return record.runId;
}

/** Adds to `result` what only the user's folder has: its repositories, and the copies that were kept. */
async function undoInFolder(
  runtime: Runtime,
  record: RunRecord,
  { folder, changes, git = [] }: Changed & { folder: string },
  result: UndoResult,
): Promise<Undone> {
  if (!statOf(folder)?.isDirectory())
    throw new InputError("WORKSPACE_INVALID", `The run worked in ${folder}, which isn't there.`);
  const keepIn = setAsideFolder(runtime.settings.home, record.runId);
  const secrets = hasLabel([changes, git]) ? await secretsOfRun(runtime, record) : [];
  const [hide, reveal] = [hiding(secrets), revealing(secrets)];
  const onDisk = renamed(changes, reveal);
  // A secret that has changed since leaves its label, and no way to tell which file is meant.
  const unknown = onDisk.filter(hasLabel).map(({ path }) => path);
  const known = onDisk.filter((change) => !hasLabel(change));
  const undone = await undoOnDisk(folder, known, runtime.store.files, keepIn);
  if (undone.hasKept) result.kept = keepIn;
  const inGit = mapTexts(undoGit(folder, renamedInGit(git, reveal)), hide);
  if (inGit.length > 0) result.git = inGit;
  const stuck = inGit.filter(({ left }) => left && left !== "made" && left !== "stashed");
  result.conflicts.push(...new Set(stuck.map(({ repository }) => repository)));
  return { reversed: renamed(undone.reversed, hide), conflicts: [...undone.conflicts, ...unknown].map(hide) };
}

/** Holds the run and the thread's latest conversation meanwhile, so that no agent works in the files being put back. */
export async function undo(runtime: Runtime, runId: string, access: WorkspaceAccess): Promise<UndoResult> {
  const result: UndoResult = { restored: [], conflicts: [] };
  let killed: Awaited<ReturnType<typeof unjournalled>> = [];

  /** Gives the events for the run's own journal, and those for the latest conversation's. */
  async function revert(own: RunRecord, latest: RunRecord): Promise<[EventBody[], EventBody[]]> {
    killed = await unjournalled(runtime, own);
    const ownEvents = killed
      .filter(({ changes, git }) => changes.length + git.length > 0)
      .map(
        ({ step, folder, changes, git }): EventBody => ({
          type: "agent_updated",
          step,
          update: { workspace: { folder, changes, git } },
        }),
      );
    const latestEvents: EventBody[] = [];
    for (const changed of changedBy(own, killed, access)) {
      const { step, folder, changes } = changed;
      const latestStep = lastAgentStep(latest) ?? step;
      const current = conversationOf(latest, latestStep);
      // A run's other agent steps have private workspaces of their own, which the thread doesn't go on with.
      const carriedOn = folder || (step === lastAgentStep(own) && (latest === own || current.continues));
      const { reversed, conflicts } = folder
        ? await undoInFolder(runtime, own, { ...changed, folder }, result)
        : await undoInRecord((carriedOn ? current : conversationOf(own, step)).files, changes);
      result.restored.push(...worthNaming(reversed).map(({ path }) => path));
      result.conflicts.push(
        ...worthNaming(changes.filter(({ path }) => conflicts.includes(path))).map(({ path }) => path),
      );
      // The thread's next turn is told of a repository that was put back as it is of a file.
      for (const path of new Set(result.git?.flatMap(({ repository, left }) => (left ? [] : repository))))
        if (folder) reversed.push({ path });
      if (reversed.length === 0) continue;
      const update = { undoes: runId, workspace: { ...(folder && { folder }), changes: reversed } };
      (carriedOn ? latestEvents : ownEvents).push({
        type: "agent_updated",
        step: carriedOn ? latestStep : step,
        update,
      });
    }
    return [ownEvents, latestEvents];
  }

  await proceed(runtime, runId, {}, async (own) => {
    const latestId = await latestConversation(runtime, own);
    if (latestId === runId) return (await revert(own, own)).flat();
    let events: [EventBody[], EventBody[]] = [[], []];
    await proceed(runtime, latestId, {}, async (latest) => {
      events = await revert(own, latest);
      return events[1];
    });
    return events[0];
  });
  for (const { recorder } of killed) recorder.discard();
  return result;
}
