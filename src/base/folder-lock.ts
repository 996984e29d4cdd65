import { setTimeout as sleep } from "node:timers/promises";
import { check, lock } from "proper-lockfile";
import signalExit from "signal-exit";

// The library's signal handlers would end an application in the middle of its own `process.once` handler.
(signalExit as unknown as { unload(): void }).unload();

const LAPSE_MS = 10_000;

type Release = () => Promise<void>;

/**
 * Waits for a lock between processes, which is the folder `path`, and gives the function that frees it.
 * A dead process's lock lapses in 10 seconds. `onBusy` is called at each wait, and throws to give up.
 */
export async function lockFolder(path: string, onBusy: () => void): Promise<Release> {
  for (; ; await sleep(20)) {
    const release = (await tryLock(path, Infinity)) ?? (await takeOver(path));
    if (release) return release;
    onBusy();
  }
}

/** Waiters take turns at this. Otherwise one that saw the lapsed lock would remove the lock that replaced it. */
async function takeOver(path: string): Promise<Release | undefined> {
  if (await check(path, optionsFor(path, LAPSE_MS))) return undefined;
  const endTurn = await tryLock(`${path}.turn`, LAPSE_MS);
  return endTurn && tryLock(path, LAPSE_MS).finally(endTurn);
}

/** Replaces a lock that hasn't been renewed for `lapseMs`, and gives nothing if another holds it. */
async function tryLock(path: string, lapseMs: number): Promise<Release | undefined> {
  try {
    const release = await lock(path, optionsFor(path, lapseMs));
    return () => release().catch(() => {});
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}

function optionsFor(path: string, lapseMs: number) {
  // By default, a lock that lapsed while its holder was suspended throws where nothing can catch it.
  return { lockfilePath: path, realpath: false, stale: lapseMs, update: 1000, onCompromised() {} };
}
