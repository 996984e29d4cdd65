import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openFileStore } from "./files.ts";
import { Database, IN_MEMORY } from "./sqlite/database.ts";
import type { Locks } from "./sqlite/locks.ts";
import { storeOn } from "./sqlite/store.ts";
import type { Store } from "./store.ts";
import { storeClosed } from "./store-errors.ts";

function memoryLocks(): Locks {
  const held = new Set<string>();
  return {
    take() {
      const token = randomUUID();
      held.add(token);
      return token;
    },
    isHeld: (token) => held.has(token),
    count: () => held.size,
    drop: (token) => void held.delete(token),
    dropAll: () => held.clear(),
  };
}

/** A store that ends with `close`. Skills open files by path, so those wait in a temporary folder. */
export function openMemoryStore(): Store {
  const database = new Database(IN_MEMORY);
  let folder: string | undefined;
  const files = openFileStore(() => {
    if (database.closed) throw storeClosed();
    folder ??= mkdtempSync(join(tmpdir(), "skillwinch-files-"));
    return folder;
  }, false);
  const store = storeOn(database, memoryLocks(), files);
  const adding = new Set<Promise<unknown>>();
  return {
    ...store,
    files: {
      ...files,
      add(source) {
        const added = files.add(source).finally(() => adding.delete(added));
        adding.add(added);
        return added;
      },
    },
    async close() {
      await store.close();
      await Promise.allSettled(adding);
      if (folder) await rm(folder, { recursive: true, force: true });
    },
  };
}
