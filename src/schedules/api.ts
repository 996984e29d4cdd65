import type { Json, JsonObject } from "../base/json.ts";
import type { Run } from "../journal/run.ts";
import type { RunStatus } from "../journal/store.ts";

export interface Schedule {
  /** The workflow's name. */
  workflow: string;
  cron: string;
  zone: string;
  input: JsonObject;
  user?: string;
  role?: string;
  tenant?: string;
  paused: boolean;
  /** Null while it is paused. A time in the past is a run that is owed. */
  next_run_at: number | null;
  /** `status` is null for a run that was deleted, or that could not start because of `error`. */
  last_run: { run_id: string; at: number; status: RunStatus | null; error?: string } | null;
}

export interface SendOptions {
  /** Which of the waiting runs it is for, such as an order's number. It must equal the `key` of their `wait_for`. */
  key?: string | number;
  data?: Json;
  /** A second delivery of this event with the same value is ignored for seven days, or refused if its `key` or `data` differs. */
  idempotencyKey?: string;
  /** By default the instance's. */
  tenant?: string;
  /** Called once the event is stored, before its runs go on. */
  onStored?(receipt: Receipt): void;
}

export interface Receipt {
  event_id: string;
  /** An earlier delivery had this idempotency key. */
  duplicate: boolean;
}

export interface Ticker {
  /** Takes up nothing more, and resolves once the runs that it took up have ended or wait. */
  stop(): Promise<void>;
}

export interface TickerOptions {
  /** How often it looks; every second by default. */
  seconds?: number;
  onError?(error: unknown): void;
}

/** Starts runs and takes them further by the clock and by outside events. */
export interface Scheduling {
  /**
   * Delivers an event, and gives the runs that it started or took further.
   * @example await winch.send("payment", { key: "A113", data: { amount: 40 } });
   */
  send(event: string, options?: SendOptions): Promise<Receipt & { runs: Run[] }>;
  /**
   * Does whatever is due, once, and gives the runs that it started or took further.
   * @example await winch.tick();
   */
  tick(): Promise<{ runs: Run[] }>;
  /**
   * Does whatever falls due in this process, until `stop` or `close`.
   * @example await winch.startTicker().stop();
   */
  startTicker(options?: TickerOptions): Ticker;
  /** @example await winch.schedules(); */
  schedules(): Promise<Schedule[]>;
  /**
   * `tenant` says whose, where several tenants have a workflow of that name.
   * @example await winch.pauseSchedule("weekly_report");
   */
  pauseSchedule(workflow: string, options?: { tenant?: string }): Promise<Schedule>;
  /**
   * The times that passed while it was paused are not made up.
   * @example await winch.resumeSchedule("weekly_report");
   */
  resumeSchedule(workflow: string, options?: { tenant?: string }): Promise<Schedule>;
}
