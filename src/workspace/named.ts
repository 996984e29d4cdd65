// The user's own folder as a workspace.
import { realPathOf } from "../base/paths.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import { readIn, spelledPath, writeIn } from "./files.ts";
import { Protection, type ProtectionOptions } from "./protected.ts";
import { type Activity, Recorder, type RecorderOptions } from "./recorder.ts";
import { setAsideFolder } from "./snapshots.ts";
import type { Workspace } from "./types.ts";
import { guardAgainstKill, keepReports, noteProtected, takeReports } from "./unchecked.ts";

export interface NamedOptions extends RecorderOptions, Omit<ProtectionOptions, "setAsideIn"> {
  /** The time of the run's last event before this stretch of work, in milliseconds. */
  lastEventAt: number;
  activity?: Activity;
}

interface SharedByRun {
  recorder: Recorder;
  protection: Protection;
  steps: number;
  uncaptured: number;
  /** How often the user has been found to have protected paths that weren't known. */
  revision: number;
  stopWatching?: () => void;
}

const WATCH_MS = 50;

/** The user's git, or their editor's, may run at any moment: in the middle of a command, or after we are killed. */
function watchCommands({ recorder, protection }: SharedByRun): () => void {
  const guard = guardAgainstKill(recorder.work);
  const look = () =>
    keepReports(
      recorder.work,
      "reports",
      protection.setAsideInRepositories(() => recorder.mayHaveWorked),
    );
  // What can't be moved now fails the look that follows the command.
  const timer = setInterval(() => unlessFailing(look), WATCH_MS).unref();
  return () => {
    clearInterval(timer);
    guard.kill("SIGKILL");
  };
}

/** The steps of one run share a recorder, so that no change is given twice or taken for the user's. */
const shared = new Map<string, SharedByRun>();

export function openNamedWorkspace(given: NamedOptions): Workspace {
  const { home, runId, lastEventAt, activity } = given;
  const folder = realPathOf(given.folder);
  const options = { ...given, folder, setAsideIn: setAsideFolder(home, runId) };
  const key = JSON.stringify([home, folder, runId]);
  const run: SharedByRun = shared.get(key) ?? {
    recorder: new Recorder(options),
    protection: new Protection(options),
    steps: 0,
    uncaptured: 0,
    revision: 0,
  };
  shared.set(key, run);
  run.steps++;
  const { recorder, protection } = run;
  if (activity) recorder.activities.add(activity);
  const reports: string[] = [];
  let prepared: Promise<void> | undefined;
  let [captured, closed] = [false, false];

  const workspace: Workspace = {
    mount: { host: folder, named: true },
    prepare() {
      captured = false;
      prepared ??= recorder.start(lastEventAt).then((tree) => protection.learnListings(tree));
      return prepared;
    },
    restrictions() {
      const { known, ...paths } = protection.restrictions({ adopt: !recorder.mayHaveWorked });
      if (known) {
        noteProtected(recorder.work, options, known);
        run.revision++;
      }
      return { ...paths, revision: run.revision };
    },
    read: async (path) => readIn(folder, path, protection.guard("read")),
    async write(path, data) {
      await workspace.prepare();
      const guard = protection.guard("write");
      await recorder.write(spelledPath(folder, path, guard), () => writeIn(folder, path, data, guard));
    },
    async track(work) {
      await workspace.prepare();
      if (run.revision === 0) workspace.restrictions();
      run.stopWatching ??= watchCommands(run);
      return recorder.track(work, () => reports.push(...protection.setAside()));
    },
    async capture({ secrets = [] } = {}) {
      if (recorder.mayHaveWorked) reports.push(...protection.setAside());
      const changes = await recorder.capture(lastEventAt, secrets);
      captured = true;
      return changes;
    },
    takeReports: () => [...takeReports(recorder.work), ...reports.splice(0)],
    async close() {
      if (closed) return;
      closed = true;
      if (activity) recorder.activities.delete(activity);
      // A step that is closed with no capture was cut off, and its log stays for whoever goes on with the run.
      if (!captured) run.uncaptured++;
      if (--run.steps > 0) return;
      shared.delete(key);
      run.stopWatching?.();
      if (run.uncaptured === 0) recorder.discard();
      else recorder.work.stopHeartbeat();
    },
  };
  return workspace;
}
