// Turns that reach one thread at the same moment begin one after another, so that each sees the one before it.
import { memo } from "../base/memo.ts";
import type { Runtime } from "./runtime.ts";

const lastInLine = memo((_runtime: Runtime) => new Map<string, Promise<void>>());

/** Waits until the thread's earlier turns have begun. Gives the function that lets the next one in. */
export async function lineUp(runtime: Runtime, thread: string): Promise<() => void> {
  const line = lastInLine(runtime);
  const before = line.get(thread);
  let letIn = () => {};
  const begun = new Promise<void>((resolve) => {
    letIn = resolve;
  });
  line.set(thread, begun);
  await before;
  return () => {
    if (line.get(thread) === begun) line.delete(thread);
    letIn();
  };
}
