import { resolve } from "node:path";
import type { Store } from "../store.ts";
import { Database, indexable } from "./database.ts";
import { filesOn, type PostgresFiles } from "./files.ts";
import { leasesOn } from "./leases.ts";
import { Locks } from "./locks.ts";
import { listRuns, readEvents, readSummary } from "./queries.ts";
import { Turns } from "./turns.ts";
import { checkStore, deleteAndSweep } from "./upkeep.ts";
import { valuesOn } from "./values.ts";

export interface PostgresStore extends Store {
  database: Database;
  locks: Locks;
  turns: Turns;
  files: PostgresFiles;
}

/** The store in a database, which many machines may share. `home` holds only copies of its files. */
export function openPostgresStore(url: string, home: string): PostgresStore {
  const database = new Database(url);
  const locks = new Locks(database);
  const files = filesOn(database, resolve(home, "cache", "files"));
  return {
    ...leasesOn(database, locks),
    async tryLock(name) {
      const key = await locks.takeOneOf(name, 1);
      return key === undefined ? undefined : () => locks.drop(key);
    },
    read: (runId, after = 0) => readEvents(database, runId, after),
    summary: (runId) => readSummary(database, runId),
    list: (query = {}) => listRuns(database, query),
    async requestCancel(runId) {
      await database.rows(
        "UPDATE runs SET cancel = true WHERE id = $1 AND NOT cancel AND status IN ('running', 'waiting')",
        indexable(runId),
      );
    },
    delete: (which) => deleteAndSweep(database, files, which),
    check: () => checkStore(database, files),
    files,
    values: valuesOn(database),
    database,
    locks,
    turns: new Turns(database),
    async close() {
      await database.close();
      await locks.close();
    },
  };
}

export function isPostgres(store: Store): store is PostgresStore {
  return "turns" in store && store.turns instanceof Turns;
}
