import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { messageOf, SkillwinchError } from "../../base/errors.ts";
import { once, packagePath } from "../../base/package.ts";
import type { PostgresStore } from "../../journal/postgres/store.ts";
import { codeOf } from "../../journal/store-errors.ts";
import type { Library } from "../../library/types.ts";
import type { Perform } from "../actions.ts";
import { runCancelled } from "../cancel.ts";
import type { OnUnfollowed, RunningWorker, WorkerSetup } from "../driver.ts";
import type { Timing } from "../due.ts";
import { createAttempter, SKILL_BUSY } from "./attempt.ts";
import { loadTemporal, type TemporalSettings, taskQueueOf, unreachable } from "./connection.ts";
import { POLL_MS, startHeartbeats } from "./heartbeat.ts";
import { turnOpener } from "./open-turn.ts";
import type { Activities } from "./protocol.ts";

const LAST_REPORT_MS = 15_000;
const ZIP_ABOVE_BYTES = 64 * 1024;

const sdk = once(async () => {
  const [worker, activity] = await loadTemporal(() =>
    Promise.all([
      import(/* webpackIgnore: true */ /* @vite-ignore */ "@temporalio/worker"),
      import(/* webpackIgnore: true */ /* @vite-ignore */ "@temporalio/activity"),
    ]),
  );
  const logger = new worker.DefaultLogger("WARN");
  try {
    worker.Runtime.install({ logger, shutdownSignals: [] });
  } catch (error) {
    // An application with Temporal workers of its own has a runtime already.
    if (!(error instanceof worker.IllegalStateError)) throw error;
  }
  const workflowsPath = packagePath("dist", "workflow.js");
  return {
    ...worker,
    ...activity,
    workflowBundle: await worker.bundleWorkflowCode({ workflowsPath, logger }),
  };
});

interface Payload {
  metadata?: Record<string, Uint8Array> | null;
  data?: Uint8Array | null;
}

/** Temporal takes 2 MB in a payload. The outline of a huge plan or a wide loop shrinks tenfold. */
const zipCodec = {
  encode: (payloads: Payload[]) =>
    Promise.all(
      payloads.map(async ({ metadata, data }) =>
        data && data.length > ZIP_ABOVE_BYTES
          ? { metadata: { ...metadata, gzip: Buffer.from("1") }, data: await promisify(gzip)(data) }
          : { metadata, data },
      ),
    ),
  decode: (payloads: Payload[]) =>
    Promise.all(
      payloads.map(async ({ metadata, data }) => ({
        metadata,
        data: metadata?.gzip && data ? await promisify(gunzip)(data) : data,
      })),
    ),
};

export interface WorkerParts {
  store: PostgresStore;
  library: Library;
  perform: Perform;
  timing: Timing;
  onUnfollowed?: OnUnfollowed;
  settings: TemporalSettings;
}

export async function startWorker(parts: WorkerParts, options: WorkerSetup): Promise<RunningWorker> {
  const { store, settings } = parts;
  const {
    ApplicationFailure,
    CancelledFailure,
    Context,
    GracefulShutdownPeriodExpiredError,
    NativeConnection,
    Worker,
    workflowBundle,
  } = await sdk();
  const taskQueue = taskQueueOf(settings, await store.database.storeId());
  const attemptOnce = createAttempter(store, parts.library, parts.perform, parts.onUnfollowed);
  const openTurn = turnOpener(store, parts.timing, options.timeoutSeconds);

  /** A message may quote users' data, so only its code goes into the history. */
  function retryable(error: unknown): Error {
    const type = codeOf(error) || "WORKER_FAILED";
    if (type === SKILL_BUSY)
      return ApplicationFailure.create({ type, category: "BENIGN", nextRetryDelay: "500 ms" });
    if (type !== "RUN_INTERRUPTED") process.emitWarning(`An action will be tried again. ${messageOf(error)}`);
    return ApplicationFailure.create({ type, message: type, category: "BENIGN" });
  }

  const activities: Activities = {
    openTurn: (...args) => openTurn(...args).catch((error: unknown) => Promise.reject(retryable(error))),
    async fireSchedule(key, firedAt) {
      const done = await options
        .onSchedule?.(key, firedAt)
        .catch((error) => Promise.reject(retryable(error)));
      if (!done) throw ApplicationFailure.create({ type: "RUN_OWED", category: "BENIGN" });
    },
    async perform(turn, action, deadlineAt) {
      const context = Context.current();
      const { activityId: key, attempt, heartbeatTimeoutMs: timeoutMs = 0 } = context.info;
      const stop = new AbortController();
      const interrupt = () =>
        stop.abort(
          context.cancellationDetails?.cancelRequested
            ? runCancelled()
            : new SkillwinchError("RUN_INTERRUPTED", "The worker gave the step up."),
        );
      context.cancellationSignal.addEventListener("abort", interrupt);
      const watched = { turn, timeoutMs, deadlineAt: deadlineAt ?? undefined };
      const endHeartbeats = startHeartbeats(store.turns, watched, () => context.heartbeat());
      try {
        return await attemptOnce({ turn, action, key, attempt, stop });
      } catch (error) {
        if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure("cancelled");
        if (codeOf(error) === "RUN_TAKEN_OVER") return null;
        throw retryable(error);
      } finally {
        endHeartbeats();
      }
    },
  };

  const connection = await NativeConnection.connect(settings.connection).catch((error: unknown) => {
    throw unreachable(settings, error);
  });
  const worker = await Worker.create({
    connection,
    namespace: settings.namespace,
    taskQueue,
    activities,
    workflowBundle,
    dataConverter: { payloadCodecs: [zipCodec] },
    maxConcurrentActivityTaskExecutions: options.slots,
    // A frozen worker's open polls each swallow a task until it times out.
    maxConcurrentActivityTaskPolls: Math.min(options.slots, 2),
    maxConcurrentWorkflowTaskPolls: 4,
    // A workflow task that takes 10 s is thrown away and done again. A busy worker that began the
    // SDK's 40 at once would finish none in time, and would get the same 40 back.
    maxConcurrentWorkflowTaskExecutions: Math.max(8, Math.ceil(options.slots / 2)),
    stickyQueueScheduleToStartTimeout: "2 s",
    // The SDK would hold back the heartbeats that ask for a cancellation.
    maxHeartbeatThrottleInterval: POLL_MS,
    shutdownGraceTime: Math.max(options.graceSeconds * 1000, 1),
    // With its servers down, a worker can never report what it was doing, and would wait for ever.
    shutdownForceTime: options.graceSeconds * 1000 + LAST_REPORT_MS,
  }).catch(async (error: unknown) => {
    await connection.close();
    throw unreachable(settings, error);
  });
  const ended = worker
    .run()
    .finally(() => connection.close())
    .catch((error: unknown) => {
      if (!(error instanceof GracefulShutdownPeriodExpiredError)) throw unreachable(settings, error);
      const message = `The worker was stopped by force, ${LAST_REPORT_MS / 1000} s after its grace, as PostgreSQL or Temporal didn't answer. Its steps go to another worker.`;
      throw new SkillwinchError("WORKER_FORCED", message);
    });
  const settled = ended.catch(() => {});
  return {
    taskQueue,
    ended,
    async stop() {
      if (worker.getState() === "RUNNING") worker.shutdown();
      await settled;
    },
  };
}
