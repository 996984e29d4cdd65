import type { Json } from "../base/json.ts";
import type { FinalStatus, RunEvent, RunStart, StoredEvent } from "./events.ts";

export type RunStatus = FinalStatus | "waiting" | "running";

/** A row of the list of runs, which the store keeps up from the events appended. */
export interface RunSummary {
  run_id: string;
  kind: RunStart["kind"];
  /** `running` also for a run whose process died. */
  status: RunStatus;
  request: string;
  answer?: string;
  dry_run?: boolean;
  plan_only?: boolean;
  /** The code of the error that it ended with, such as `RUN_CANCELLED`. */
  error_code?: string;
  /** Its user dropped it when it asked for a value. */
  withdrawn?: true;
  user?: string;
  /** Absent for the default tenant. */
  tenant?: string;
  thread?: string;
  started_at: number;
  updated_at: number;
}

export interface RunQuery {
  /** `null` asks for the runs that have no user. */
  user?: string | null;
  /** `""` is the default tenant. Without one, a `user` is the default tenant's, and other queries span all tenants. */
  tenant?: string;
  thread?: string;
  status?: RunStatus;
  /** The id of the last run on the previous page. */
  before?: string;
  /** The most runs to list; 50 by default. */
  limit?: number;
}

/** The right to append to one run. A run has at most one live lease. */
export interface Lease {
  /**
   * Stores the events as one unit and gives the `seq` of the first. They survive the death of the
   * process, and with `durable` a power cut too. Throws `RUN_TAKEN_OVER` once the lease is stale.
   * Appends are stored in the order of the calls. Once a write has failed, all later ones fail too:
   * release the lease, and claim the run again.
   */
  append(events: RunEvent[], durable?: boolean): Promise<number>;
  cancelRequested(): Promise<boolean>;
  release(): Promise<void>;
}

/** Files by the SHA-256 of their content. */
export interface FileStore {
  /** Streams a path, so a file of any size takes little memory. Replaces a damaged copy. */
  add(source: { path: string } | { data: Uint8Array }): Promise<{ hash: string; size: number }>;
  /** A path on this machine that holds the content, never a damaged one. It must not be written to. */
  pathOf(hash: string): Promise<string>;
}

/** The first `limit` keys that lie between two others. All are short, and of ASCII letters, digits, spaces and dashes. */
export interface KeyRange {
  after: string;
  before: string;
  limit: number;
}

/** Small values outside any run, such as preferences and cached results. */
export interface ValueStore {
  get(space: string, key: string): Promise<Json | undefined>;
  set(space: string, key: string, value: Json, ttlSeconds?: number): Promise<void>;
  /** Replaces a value in one step, whoever else is updating it. `change` may be called more than once. */
  update(
    space: string,
    key: string,
    change: (old: Json | undefined) => Json,
    ttlSeconds?: number,
  ): Promise<void>;
  /** In the order of the keys. */
  list(space: string, keyPrefix?: string, range?: KeyRange): Promise<{ key: string; value: Json }[]>;
  /** Gives the number of values deleted. */
  delete(space: string, keyPrefix?: string): Promise<number>;
}

/** One run, or all that ended before a time. A `running` run is never among them. */
export type Deletion = { runId: string } | { endedBefore: number; user?: string; tenant?: string };

export interface Store {
  /** Begins a run whose first event is `run_started`; undefined if the id is taken. */
  create(runId: string, events: RunEvent[]): Promise<Lease | undefined>;
  /** Throws `RUN_BUSY` while a live process holds the run, or `RUN_NOT_FOUND`. A dead owner's run is taken at once. */
  claim(runId: string): Promise<Lease>;
  /**
   * Takes the lock of this name, unless a live process holds it, and gives the function that lets it go, which never
   * fails. A store that several processes share needs it, to keep the turns of a thread in order.
   */
  tryLock?(name: string): Promise<(() => Promise<void>) | undefined>;
  /** The events after `after`; none for an unknown run. */
  read(runId: string, after?: number): Promise<StoredEvent[]>;
  summary(runId: string): Promise<RunSummary | undefined>;
  /** The runs that match, the newest first. */
  list(query?: RunQuery): Promise<RunSummary[]>;
  /** Asks whoever holds the run to cancel it. */
  requestCancel(runId: string): Promise<void>;
  /**
   * Deletes runs, expired values, and the runs' files that nothing else uses. By age, it also deletes all other unused
   * files and skill versions of that age. Gives the runs' ids and the number of files, apart from skills' own.
   */
  delete(which: Deletion): Promise<{ runs: string[]; files: number }>;
  /** Throws if the store is damaged or can't be written. Gives the hashes of files that are damaged or lost. */
  check?(): Promise<string[]>;
  files: FileStore;
  values: ValueStore;
  close(): Promise<void>;
}

/** What a copy of the embedded store into PostgreSQL did. */
export interface CopyReport {
  runs: { copied: number; already_there: number };
  files: { copied: number; already_there: number };
  /** `kept` were set in PostgreSQL, and stay as they are there. */
  values: { copied: number; kept: number };
  /** Runs that were left alone, because PostgreSQL has other events under their ids. */
  conflicts: string[];
}
