import { createReadStream } from "node:fs";
import { chmod, open } from "node:fs/promises";
import { SHORTEST_IN_BINARY, secretPattern } from "../../base/masking.ts";
import type { FileStore } from "../../journal/store.ts";
import { HostFolders } from "./host-folders.ts";

/** Where any of the secrets stands in a file, as pairs of offset and length. */
async function placesOf(secrets: string[], path: string): Promise<[number, number][]> {
  // Latin-1 has one character for each byte, so a match's index is its offset.
  const sought = secrets.map((secret) => Buffer.from(secret).toString("latin1"));
  const pattern = secretPattern(sought);
  // Each window reaches past a match on both sides, to see whether it is part of a word.
  const reach = Math.max(...sought.map(({ length }) => length)) + 2;
  const places: [number, number][] = [];
  let [window, offset, searched, binary] = ["", 0, 0, false];
  const search = (until: number): void => {
    pattern.lastIndex = searched - offset;
    for (const { 0: found, index } of window.matchAll(pattern)) {
      if (offset + index < until) places.push([offset + index, found.length]);
    }
    searched = Math.max(searched, until);
  };
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20, encoding: "latin1" })) {
    const kept = window.slice(-2 * reach);
    offset += window.length - kept.length;
    window = kept + chunk;
    binary ||= chunk.includes("\0");
    search(offset + window.length - reach);
  }
  search(offset + window.length);
  return binary ? places.filter(([, length]) => length >= SHORTEST_IN_BINARY) : places;
}

/**
 * Stores a file with one star for each byte of a secret, so that the offsets in a binary file still hold.
 * The stars go into a copy, since the file may be another name for one of the user's own.
 */
export async function storeMasked(
  store: FileStore,
  path: string,
  secrets: string[],
): Promise<{ hash: string; size: number; masked?: true }> {
  const places = secrets.length > 0 ? await placesOf(secrets, path) : [];
  if (places.length === 0) return store.add({ path });
  const spare = new HostFolders();
  try {
    const copy = spare.handIn("copy", path);
    await chmod(copy, 0o600);
    const file = await open(copy, "r+");
    try {
      for (const [offset, length] of places) await file.write("*".repeat(length), offset);
    } finally {
      await file.close();
    }
    return { ...(await store.add({ path: copy })), masked: true };
  } finally {
    await spare.dispose();
  }
}
