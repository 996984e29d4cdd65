import { SkillwinchError } from "../base/errors.ts";
import type { EventBody, EventOf, StoredEvent } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Lease } from "../journal/store.ts";

const CANCEL_POLL_MS = 200;

export interface DriveOptions {
  /** Aborting cancels the run. */
  signal?: AbortSignal;
  onEvent?: (event: StoredEvent, runId: string) => void;
}

/** Takes a run as far as it can go: to its end, or until it needs a person. */
export interface Driver {
  /** Gives undefined if the id is taken. */
  start(
    runId: string,
    events: [EventOf<"run_started">, ...EventBody[]],
    options: DriveOptions,
  ): Promise<RunRecord | undefined>;
  /**
   * Goes on with a run. `decide` sees its record while nobody else can change it, and gives the
   * events to go on with. Throws `RUN_BUSY` while the run is being worked on elsewhere.
   */
  proceed(
    runId: string,
    decide: (record: RunRecord) => EventBody[] | Promise<EventBody[]>,
    options: DriveOptions,
  ): Promise<RunRecord>;
  /** Stops working. Unfinished runs can be resumed. */
  close(): Promise<void>;
}

export interface WorkerOptions {
  /** How many steps it runs at once; 16 by default. */
  slots?: number;
  /** How long a worker may be silent before its steps go to another; 10 by default. */
  timeoutSeconds?: number;
  /** How long `stop` lets steps finish before it hands them back; 25 by default. */
  graceSeconds?: number;
}

export interface RunningWorker {
  taskQueue: string;
  /** Resolves once it has stopped. If it fails or is forced to stop, this rejects and the process should exit. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

export function runCancelled(deadlineSeconds?: number): SkillwinchError {
  return deadlineSeconds === undefined
    ? new SkillwinchError("RUN_CANCELLED", "The run was cancelled.")
    : new SkillwinchError("RUN_DEADLINE", `The run passed its deadline of ${deadlineSeconds} s.`);
}

export function isCancellation(reason: unknown): boolean {
  return reason instanceof SkillwinchError && ["RUN_CANCELLED", "RUN_DEADLINE"].includes(reason.code);
}

/** Aborts `stop` on the caller's signal, a request from another process or the deadline. Gives the way to stop watching. */
export function watchForCancel(
  stop: AbortController,
  lease: Lease,
  deadlineSeconds: number | undefined,
  signal: AbortSignal | undefined,
): () => void {
  const cancel = (): void => stop.abort(runCancelled());
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const poll = setInterval(() => {
    lease.cancelRequested().then(
      (requested) => requested && cancel(),
      // A store that can't be read now fails the next append too, with a clearer error.
      () => {},
    );
  }, CANCEL_POLL_MS);
  const deadline =
    deadlineSeconds === undefined
      ? undefined
      : setTimeout(
          () => stop.abort(runCancelled(deadlineSeconds)),
          Math.min(deadlineSeconds * 1000, 2 ** 31 - 1),
        );
  return () => {
    signal?.removeEventListener("abort", cancel);
    clearInterval(poll);
    clearTimeout(deadline);
  };
}
