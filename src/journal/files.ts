import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { FileStore } from "./store.ts";
import { codeOf, fileNotStored, storeError } from "./store-errors.ts";
import { writeHashed } from "./write-hashed.ts";

const READ_PROBLEMS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path, { highWaterMark: 1 << 20 });
  } catch (error) {
    const code = codeOf(error);
    throw new InputError(
      code === "ENOENT" ? "FILE_NOT_FOUND" : "FILE_UNREADABLE",
      `Can't read ${path}: ${READ_PROBLEMS[code] ?? messageOf(error)}.`,
      { path },
    );
  }
}

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

export const isHash = (text: string): boolean => /^[0-9a-f]{64}$/.test(text);

/** Whether the file is there. Its time then tells a deletion that somebody is about to use it. */
function renew(path: string): boolean {
  if (!existsSync(path)) return false;
  const now = new Date();
  utimesSync(path, now, now);
  return true;
}

export interface FileFolder extends FileStore {
  addChunks(chunks: AsyncIterable<Uint8Array>): Promise<{ hash: string; size: number }>;
  /** Removes a file unless it was added again after `time`. Tells whether it is gone. */
  removeUnlessAddedAfter(hash: string, time: number): Promise<boolean>;
}

/** Files in one folder, named by their hashes. A file gets its name only once it is whole. */
export function openFileStore(folder: () => string, durable: boolean): FileFolder {
  async function write(dir: string, chunks: AsyncIterable<Uint8Array> | Uint8Array[]) {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const partial = join(dir, `${randomUUID()}.partial`);
    try {
      const { hash, size } = await writeHashed(partial, chunks);
      if (!renew(join(dir, hash))) {
        if (durable) await sync(partial, "r+");
        await rename(partial, join(dir, hash));
        // Windows can't open a folder to sync it.
        if (durable && process.platform !== "win32") await sync(dir, "r");
      }
      return { hash, size };
    } finally {
      await rm(partial, { force: true });
    }
  }

  async function inFolder<T>(work: (dir: string) => Promise<T>): Promise<T> {
    const dir = folder();
    return work(dir).catch((error) => {
      throw storeError(error, dir);
    });
  }

  return {
    add: (source) =>
      inFolder(async (dir) => {
        if (!("data" in source)) return write(dir, chunksOf(source.path));
        const hash = sha256(source.data);
        return renew(join(dir, hash)) ? { hash, size: source.data.length } : write(dir, [source.data]);
      }),
    addChunks: (chunks) => inFolder((dir) => write(dir, chunks)),
    async pathOf(hash) {
      const path = join(folder(), hash);
      if (isHash(hash) && existsSync(path)) return path;
      throw fileNotStored(hash);
    },
    removeUnlessAddedAfter: (hash, time) =>
      inFolder(async (dir) => {
        const stats = isHash(hash) ? statSync(join(dir, hash), { throwIfNoEntry: false }) : undefined;
        if (!stats) return true;
        if (Math.floor(stats.mtimeMs) > time) return false;
        rmSync(join(dir, hash), { force: true });
        return true;
      }),
  };
}
