// Turns a file's state back into bytes, or into a file.
import { chmodSync, constants, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { secretsInBytes } from "../base/masking.ts";
import type { FileState } from "../journal/agent-events.ts";
import type { FileStore } from "../journal/store.ts";

export type RegularFile = Extract<FileState, { kind: "file" }>;

/** A larger file is streamed, so that it takes little memory. */
export const MOST_BYTES_IN_MEMORY = 16 * 1024 ** 2;

export async function contentOf(state: RegularFile, files: FileStore): Promise<Buffer> {
  return state.text === undefined ? readFile(await files.pathOf(state.hash)) : Buffer.from(state.text);
}

/** Puts a star in the place of each byte of a secret, and tells whether there was any. */
export function starSecrets(data: Buffer, secrets: string[]): boolean {
  const places = secretsInBytes(data, secrets);
  for (const [start, end] of places) data.fill("*", start, end);
  return places.length > 0;
}

/** Makes it where nothing is. A folder's mode is left to the caller, who may have files to put in it first. */
export async function create(host: string, state: FileState, files: FileStore): Promise<void> {
  if (state.kind === "link") return symlinkSync(state.target, host);
  if (state.kind === "folder") return void mkdirSync(host);
  if (state.text !== undefined) writeFileSync(host, state.text, { flag: "wx" });
  else
    await copyFile(
      await files.pathOf(state.hash),
      host,
      constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE,
    );
  chmodSync(host, state.mode);
}
