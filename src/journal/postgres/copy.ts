import { statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import type { RunEvent, StoredEvent } from "../events.ts";
import { openFileStore } from "../files.ts";
import { Database } from "../sqlite/database.ts";
import { readEvents } from "../sqlite/queries.ts";
import { LOCK_ROWS } from "../sqlite/store.ts";
import type { CopyReport, RunSummary } from "../store.ts";
import { codeOf } from "../store-errors.ts";
import type { PostgresStore } from "./store.ts";
import { copyValue, type EntryRow } from "./values.ts";

const EVENTS_A_BATCH = 1000;
const PAGE = 500;

const withoutSeq = ({ seq: _seq, ...event }: StoredEvent): RunEvent => event;

/** Adds the events that the target lacks. A run that has gone further there is already whole. */
async function copyRun(target: PostgresStore, runId: string, events: StoredEvent[]) {
  const own = events.map(withoutSeq);
  let lease = await target.create(runId, own.slice(0, EVENTS_A_BATCH));
  try {
    let have = EVENTS_A_BATCH;
    if (!lease) {
      const there = await target.read(runId);
      have = Math.min(there.length, own.length);
      if (stringifyJson(there.slice(0, have)) !== stringifyJson(events.slice(0, have))) return "conflict";
      if (have === own.length) return "already_there";
      lease = await target.claim(runId);
      if ((await lease.append([])) !== have + 1) return "conflict";
    }
    for (; have < own.length; have += EVENTS_A_BATCH)
      await lease.append(own.slice(have, have + EVENTS_A_BATCH));
    return "copied";
  } catch (error) {
    if (codeOf(error) === "RUN_BUSY") return "conflict";
    throw error;
  } finally {
    await lease?.release();
  }
}

async function* rowsOf<Row extends (string | number | null)[]>(
  source: Database,
  columns: string,
  table: string,
) {
  const select = `SELECT rowid, ${columns} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE}`;
  for (let after = 0; ; ) {
    const page = (await source.read((sql) => sql.rows<[number, ...Row]>(select, after))) ?? [];
    if (page.length === 0) return;
    for (const [rowid, ...row] of page) {
      after = rowid;
      yield row;
    }
  }
}

/** Copies the embedded store in `home`, which it only reads. Again, it copies what is new since. */
export async function copyEmbeddedStore(home: string, target: PostgresStore): Promise<CopyReport> {
  const source = new Database(join(home, "journal.db"));
  const report: CopyReport = {
    runs: { copied: 0, already_there: 0 },
    files: { copied: 0, already_there: 0 },
    values: { copied: 0, kept: 0 },
    conflicts: [],
  };
  const files = openFileStore(() => join(home, "files"), false);
  const seen = new Set<string>();
  async function copyFiles(): Promise<void> {
    for (const hash of await files.hashes()) {
      if (seen.has(hash)) continue;
      seen.add(hash);
      const path = await files.pathOf(hash);
      const { size, mtimeMs } = statSync(path);
      const isNew = await target.files.upload(path, hash, size, Math.floor(mtimeMs));
      report.files[isNew ? "copied" : "already_there"]++;
    }
  }
  try {
    if (!(await source.read(() => true)))
      throw new InputError(
        "STORE_NOT_FOUND",
        `There is no embedded store in ${home}. Name its folder with --home.`,
      );
    await copyFiles();
    for await (const [opening] of rowsOf<[string]>(source, "opening", "runs")) {
      const runId = (JSON.parse(opening) as RunSummary).run_id;
      const events = (await source.read((sql) => readEvents(sql, runId, 0))) ?? [];
      const result = events.length > 0 && (await copyRun(target, runId, events));
      if (result === "conflict") report.conflicts.push(runId);
      else if (result) report.runs[result]++;
    }
    for await (const entry of rowsOf<EntryRow>(source, "space, key, expires_at, value", "entries"))
      if (entry[0] !== LOCK_ROWS)
        report.values[(await copyValue(target.database, entry)) ? "copied" : "kept"]++;
    // A process that is still using the store may have added some.
    await copyFiles();
    return report;
  } finally {
    await source.close();
  }
}
