import { resolve } from "node:path";
import { sha256 } from "../../base/hash.ts";
import type { Json } from "../../base/json.ts";
import { type FileFolder, openFileStore } from "../files.ts";
import type { Store, ValueStore } from "../store.ts";
import { checkStore } from "./check.ts";
import { Database } from "./database.ts";
import { deleteRuns } from "./deletion.ts";
import { leasesOn } from "./leases.ts";
import { fileLocks, type Locks } from "./locks.ts";
import { listRuns, readEvents, readSummary } from "./queries.ts";
import { valuesOn } from "./values.ts";

/** A lock's row names its last holder, and means nothing once that has let go. */
const LOCK_ROW_SECONDS = 3600;
export const LOCK_ROWS = "locks";

async function tryLock(values: ValueStore, locks: Locks, name: string) {
  let token: string | undefined;
  let isTaken = false;
  const unlock = async () => {
    if (token) locks.drop(token);
  };
  const take = (holder?: Json): Json => {
    isTaken = typeof holder === "string" && locks.isHeld(holder);
    if (isTaken) return holder ?? null;
    if (holder) locks.drop(String(holder));
    token ??= locks.take();
    return token;
  };
  await values.update(LOCK_ROWS, sha256(name), take, LOCK_ROW_SECONDS).catch(async (error) => {
    await unlock();
    throw error;
  });
  return isTaken ? unlock().then(() => undefined) : unlock;
}

export function storeOn(database: Database, locks: Locks, files: FileFolder): Store {
  const summary = (runId: string) => database.read((sql) => readSummary(sql, runId));
  const values = valuesOn(database);
  return {
    ...leasesOn(database, locks),
    tryLock: (name) => tryLock(values, locks, name),
    summary,
    read: async (runId, after = 0) => (await database.read((sql) => readEvents(sql, runId, after))) ?? [],
    list: async (query = {}) => (await database.read((sql) => listRuns(sql, query))) ?? [],
    async requestCancel(runId) {
      if (!(await summary(runId))) return;
      await database.write((sql) =>
        sql.run("UPDATE runs SET cancel = 1 WHERE id = ? AND status IN ('running', 'waiting')", runId),
      );
    },
    delete: (which) => deleteRuns(database, locks, files, which),
    check: () => checkStore(database, files),
    files,
    values,
    async close() {
      await database.close();
      locks.dropAll();
    },
  };
}

/** The store in the folder `home`, which many processes may share. Only a write creates anything. */
export function openSqliteStore(home: string, options: { lockWaitSeconds?: number } = {}): Store {
  const filesDir = resolve(home, "files");
  return storeOn(
    new Database(resolve(home, "journal.db"), options.lockWaitSeconds),
    fileLocks(resolve(home, "locks")),
    openFileStore(() => filesDir, true),
  );
}
