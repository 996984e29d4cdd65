import type { EventBody, EventOf, StoredEvent } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";

export interface DriveOptions {
  /** Aborting cancels the run. */
  signal?: AbortSignal;
  onEvent?: (event: StoredEvent, runId: string) => void;
}

export type Decide = (record: RunRecord) => EventBody[] | Promise<EventBody[]>;

/** Called when a run stops that no caller follows, because a worker woke it at the event with the index `from`. */
export type OnUnfollowed = (record: RunRecord, from: number) => void;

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
  proceed(runId: string, decide: Decide, options: DriveOptions): Promise<RunRecord>;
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

export interface WorkerSetup extends Required<WorkerOptions> {
  /** Called when one of Temporal's Schedules has fired, and again until it gives true. */
  onSchedule?(key: string, firedAt: number): Promise<boolean>;
}

/** The Schedules that a store has in Temporal, by the keys of its own schedules. */
export interface TemporalSchedules {
  /** `switchedTo` says whether it is paused, if somebody has changed that in Temporal since `put`. */
  describe(key: string): Promise<{ stamp?: string; switchedTo?: boolean; firedAt?: number } | undefined>;
  /** Makes or replaces one. `stamp` is for `describe` to give back, and `note` is for people. */
  put(
    key: string,
    schedule: { times: number[]; paused: boolean; stamp: string; note: string },
  ): Promise<void>;
  trigger(key: string): Promise<void>;
  remove(key: string): Promise<void>;
}

export interface RunningWorker {
  taskQueue: string;
  /** Resolves once it has stopped. If it fails or is forced to stop, this rejects and the process should exit. */
  ended: Promise<void>;
  stop(): Promise<void>;
}
