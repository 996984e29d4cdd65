// Turns that reach one thread at the same moment begin one after another, so that each sees the one before it.
import { setTimeout as sleep } from "node:timers/promises";
import { memo } from "../base/memo.ts";
import type { Store } from "../journal/store.ts";
import type { Runtime } from "./runtime.ts";

const POLL_MS = 20;
const lastInLine = memo((_runtime: Runtime) => new Map<string, Promise<void>>());

/** Keeps other processes' turns out. */
async function lockThread(store: Store, thread: string, signal?: AbortSignal) {
  if (!store.tryLock) return async () => {};
  for (;;) {
    const unlock = await store.tryLock(`thread ${thread}`);
    if (unlock) return unlock;
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** Waits until the thread's earlier turns have begun. Gives the function that lets the next one in. */
export async function lineUp(runtime: Runtime, thread: string, signal?: AbortSignal): Promise<() => void> {
  const line = lastInLine(runtime);
  const before = line.get(thread);
  let letIn = () => {};
  const called = new Promise<void>((resolve) => {
    letIn = resolve;
  });
  const locked = Promise.resolve(before).then(() => lockThread(runtime.store, thread, signal));
  const begun: Promise<void> = locked
    .then(
      (unlock) => called.then(unlock),
      () => {},
    )
    .then(() => {
      if (line.get(thread) === begun) line.delete(thread);
    });
  line.set(thread, begun);
  await locked;
  return letIn;
}
