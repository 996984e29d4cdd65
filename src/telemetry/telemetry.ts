import { messageOf } from "../base/errors.ts";
import type { Settings } from "../config/settings.ts";
import type { DriveOptions, Driver, OnUnfollowed } from "../engine/driver.ts";
import type { RunEvent, RunStart, StoredEvent } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Exporter } from "./spans.ts";

/** Where the OpenTelemetry API keeps an application's SDK, so it can be seen without loading anything. */
const API = Symbol.for("opentelemetry.js.api.1");
const hasSdk = () => (globalThis as { [API]?: { trace?: unknown } })[API]?.trace !== undefined;

/** How a run stood when a stretch of work on it began. */
interface Beginning {
  start: RunStart;
  before: RunEvent[];
}

/** Turns each stretch of work on a run into spans, once there is somewhere to send them. */
export function traced(open: (onUnfollowed?: OnUnfollowed) => Driver, { env }: Settings): Driver {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none") return open();
  const hasEndpoint = Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT);
  const content = /^(true|span_only|span_and_event)$/i.test(
    env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "",
  );
  const reporting = new Set<Promise<void>>();
  let own: Promise<Exporter> | undefined;

  async function exporter(): Promise<Exporter> {
    if (hasSdk()) return (await import("./sdk.ts")).sdkExporter();
    own ??= import("./otlp.ts").then(({ otlpExporter }) => otlpExporter(env));
    return own;
  }

  function report(runId: string, { start, before }: Beginning, events: RunEvent[]): void {
    const reported = import("./spans.ts")
      .then(async ({ spansOf }) => (await exporter()).add(spansOf(runId, start, before, events, content)))
      .catch((error) => process.emitWarning(`Spans were lost: ${messageOf(error)}`))
      .finally(() => reporting.delete(reported));
    reporting.add(reported);
  }

  const driver = open(({ runId, keys, start, events }, from) => {
    if (!hasEndpoint && !hasSdk()) return;
    report(runId, keys.mask({ start, before: events.slice(0, from) }), keys.mask(events.slice(from)));
  });

  async function watched<T>(
    runId: string,
    options: DriveOptions,
    startOf: () => Beginning | undefined,
    work: (options: DriveOptions) => Promise<T>,
  ): Promise<T> {
    if (!hasEndpoint && !hasSdk()) return work(options);
    const events: StoredEvent[] = [];
    try {
      return await work({
        ...options,
        onEvent(event, id) {
          events.push(event);
          options.onEvent?.(event, id);
        },
      });
    } finally {
      const start = startOf();
      if (start && events.length > 0) report(runId, start, events);
    }
  }

  return {
    ...driver,
    start: (runId, events, options) =>
      watched(
        runId,
        options,
        () => ({ start: events[0], before: [] }),
        (given) => driver.start(runId, events, given),
      ),
    proceed(runId, decide, options) {
      let start: (() => Beginning) | undefined;
      const deciding = (record: RunRecord) => {
        const { length } = record.events;
        start = () => record.keys.mask({ start: record.start, before: record.events.slice(0, length) });
        return decide(record);
      };
      return watched(
        runId,
        options,
        () => start?.(),
        (given) => driver.proceed(runId, deciding, given),
      );
    },
    async close() {
      await driver.close();
      // The runs that were just stopped hand in their spans first.
      if (hasEndpoint || hasSdk()) await new Promise(setImmediate);
      await Promise.all(reporting);
      await own?.then(
        (sender) => sender.flush(),
        () => {},
      );
    },
  };
}
