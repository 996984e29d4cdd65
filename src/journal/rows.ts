// What the SQLite and PostgreSQL stores keep alike.

import { InputError } from "../base/errors.ts";
import { partsOf } from "../model/content.ts";
import { type Batch, batchReader, packBatch } from "./batch.ts";
import type { RunEvent, StoredEvent } from "./events.ts";
import type { RunQuery, RunSummary } from "./store.ts";
import { valueLost } from "./store-errors.ts";
import { type SummaryUpdate, summaryUpdateOf } from "./summary.ts";

const DEFAULT_LIMIT = 50;

/** Events as they were when handed in, whatever their owner does to them while the write waits. */
export interface Entry extends Batch {
  count: number;
  progress: SummaryUpdate | undefined;
  /** The hashes of the attachments, outputs and skill versions that the events name. */
  files: string[];
  pins: string[];
}

function filesOf(event: RunEvent): ({ hash: string }[] | undefined)[] {
  const update = "update" in event ? event.update : undefined;
  const changed =
    update?.workspace?.changes.flatMap(({ before, after, overwritten }) => [before, after, overwritten]) ??
    [];
  const states = [...changed, ...Object.values(update?.files ?? {})];
  const files = states.filter((state) => state?.kind === "file");
  const common = [
    "stored" in event && event.stored ? [event.stored] : undefined,
    update?.inputs,
    files.filter(({ text, withheld }) => text === undefined && !withheld),
    files.flatMap(({ starred }) => (starred ? { hash: starred } : [])),
  ];
  switch (event.type) {
    case "run_started":
      return [event.attachments, event.named_files, event.earlier_files];
    case "planned":
      return [event.named_files];
    case "answered":
      return [event.attachments, event.named_files];
    case "step_decided":
      return [event.attachments];
    case "child_planned":
      return [event.files];
    case "tool_called":
      return [...common, event.shown];
    case "model_called":
      return [...common, event.messages.flatMap(partsOf).filter((part) => part.type !== "text")];
    case "step_finished":
      return [...common, event.result.status === "success" ? event.result.files : undefined];
    default:
      return common;
  }
}

/** The hashes of the events' attachments, outputs and workspace files. */
export function filesNamedIn(events: RunEvent[]): string[] {
  const hashes: string[] = [];
  for (const event of events)
    for (const files of filesOf(event)) for (const { hash } of files ?? []) hashes.push(hash);
  return hashes;
}

export function pinsNamedIn(events: RunEvent[]): string[] {
  return events.flatMap((event) => ("pins" in event ? Object.values(event.pins ?? {}) : []));
}

export function entryOf(events: RunEvent[]): Entry {
  const pins = pinsNamedIn(events);
  return {
    ...packBatch(events),
    count: events.length,
    progress: summaryUpdateOf(events),
    files: [...filesNamedIn(events), ...pins],
    pins,
  };
}

export type BatchRow = [lastSeq: number, body: string];

export function eventsOf(
  runId: string,
  batches: BatchRow[],
  after: number,
  loadLarge: (hash: string) => string | undefined,
): StoredEvent[] {
  const unpack = batchReader((hash) => {
    const body = loadLarge(hash);
    if (body === undefined) throw valueLost(runId);
    return body;
  });
  return batches.flatMap(([lastSeq, body]) =>
    unpack(body)
      .map((event, index, all) => ({ ...event, seq: lastSeq - all.length + 1 + index }))
      .filter((event) => event.seq > after),
  );
}

export type SummaryRow = [opening: string, progress: string];

export function summaryFrom([opening, progress]: SummaryRow): RunSummary {
  return { ...JSON.parse(opening), ...JSON.parse(progress) };
}

export function limitOf({ limit = DEFAULT_LIMIT }: RunQuery): number {
  if (Number.isSafeInteger(limit) && limit >= 0) return limit;
  throw new InputError("INVALID_LIMIT", `The number of runs to list must be a whole number, not ${limit}.`);
}

/** Keys are stored as JSON, so a prefix is that without its closing quote. */
export const storedPrefix = (prefix: string): string => JSON.stringify(prefix).slice(0, -1);
