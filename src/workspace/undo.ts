// Puts changes back, on the disk or in a private workspace's record. What has changed since is left alone.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { hashChunks } from "../base/hash.ts";
import type { FileChange, FileState } from "../journal/agent-events.ts";
import type { FileStore } from "../journal/store.ts";
import { byPath, changeOf, isSameState, wayTo } from "./changes.ts";
import { create } from "./contents.ts";
import { lstatOf, modeOf } from "./tree.ts";

export interface Undone {
  /** The changes that undoing made. */
  reversed: FileChange[];
  conflicts: string[];
  /** Whether any content was copied to `keepIn`. */
  hasKept?: boolean;
}

interface Target {
  stateAt(path: string): Promise<FileState | undefined>;
  /** Rejects, with nothing changed, where something is in the way. */
  put(path: string, from: FileState | undefined, to: FileState | undefined): Promise<void>;
}

async function undoIn(target: Target, changes: FileChange[]): Promise<Undone> {
  const undone: Undone = { reversed: [], conflicts: [] };
  async function revert({ path, before, after, conflict }: FileChange): Promise<void> {
    try {
      const now = await target.stateAt(path);
      if (isSameState(now, before)) return;
      if (conflict || !isSameState(now, after)) return void undone.conflicts.push(path);
      await target.put(path, after, before);
      undone.reversed.push(changeOf(path, after, before));
    } catch {
      undone.conflicts.push(path);
    }
  }
  // What the turn made is taken away from the inside out, and then what it took away is made from the outside in.
  const sorted = changes.toSorted(byPath);
  for (const change of sorted.toReversed()) if (change.after) await revert(change);
  for (const change of sorted) if (!change.after) await revert(change);
  return { reversed: undone.reversed.sort(byPath), conflicts: undone.conflicts.sort() };
}

export function undoInRecord(state: Map<string, FileState>, changes: FileChange[]): Promise<Undone> {
  const isOtherThanFolder = (path: string) => (state.get(path)?.kind ?? "folder") !== "folder";
  const target: Target = {
    stateAt: async (path) => state.get(path),
    async put(path, from, to) {
      const empties = from?.kind === "folder" && to?.kind !== "folder";
      if (empties && [...state.keys()].some((other) => other.startsWith(`${path}/`)))
        throw new Error("The folder isn't empty.");
      if (wayTo(path).slice(0, -1).some(isOtherThanFolder))
        throw new Error("A file is in the folder's place.");
      if (to) state.set(path, to);
      else state.delete(path);
    },
  };
  return undoIn(target, changes);
}

/** What may be the user's own work is copied to `keepIn` first: under `replaced/`, or under `overwritten/`. */
export async function undoOnDisk(
  root: string,
  changes: FileChange[],
  files: FileStore,
  keepIn: string,
): Promise<Undone> {
  const byCommand = new Set(changes.flatMap(({ path, by_command }) => (by_command ? path : [])));
  let hasKept = false;

  async function keep(kind: string, path: string, state: FileState | undefined): Promise<void> {
    if (state?.kind !== "file") return;
    const copy = join(keepIn, kind, path);
    fs.mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    fs.rmSync(copy, { force: true });
    const mode = state.mode | 0o600;
    // The store lacks what was withheld, but that is still in the folder.
    if (state.withheld) fs.writeFileSync(copy, fs.readFileSync(join(root, path)), { mode });
    else await create(copy, { ...state, mode }, files);
    hasKept = true;
  }

  /** Folders stay open to their owner while files are put in them, and get these modes at the end. */
  const modes = new Map<string, number>();

  function setFolderMode(path: string, mode: number): void {
    fs.chmodSync(join(root, path), mode | 0o700);
    modes.set(path, mode);
  }

  /** Whether the way to a path is made of real folders, so that no link is followed. */
  function reach(path: string): boolean {
    return ["", ...wayTo(path).slice(0, -1)].every((folder) => {
      const stats = lstatOf(join(root, folder));
      if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) setFolderMode(folder, modeOf(stats));
      return stats?.isDirectory();
    });
  }

  async function hashOf(host: string, mode: number) {
    if (mode & 0o400) return hashChunks(fs.createReadStream(host));
    fs.chmodSync(host, mode | 0o400);
    return hashChunks(fs.createReadStream(host)).finally(() => fs.chmodSync(host, mode));
  }

  const target: Target = {
    async stateAt(path) {
      const host = join(root, path);
      const stats = reach(path) ? lstatOf(host) : undefined;
      if (!stats) return undefined;
      if (stats.isSymbolicLink()) return { kind: "link", target: fs.readlinkSync(host) };
      if (stats.isDirectory()) return { kind: "folder", mode: modes.get(path) ?? modeOf(stats) };
      if (!stats.isFile()) throw new Error("It is not a regular file.");
      return { kind: "file", ...(await hashOf(host, modeOf(stats))), mode: modeOf(stats) };
    },
    async put(path, from, to) {
      const host = join(root, path);
      if (!reach(path)) throw new Error("Its folder is gone.");
      if (from?.kind === "folder" && to?.kind === "folder") return setFolderMode(path, to.mode);
      if (byCommand.has(path)) await keep("replaced", path, from);
      // What is to be there is made whole beside its place first, so that a failure loses nothing.
      const partial = join(dirname(host), `.undo-${randomUUID()}`);
      try {
        if (to) await create(partial, to, files);
        if (from?.kind === "folder") fs.rmdirSync(host);
        else if (from && (!to || to.kind === "folder")) fs.unlinkSync(host);
        if (to) fs.renameSync(partial, host);
      } finally {
        fs.rmSync(partial, { recursive: true, force: true });
      }
      modes.delete(path);
      if (to?.kind === "folder") setFolderMode(path, to.mode);
    },
  };
  try {
    for (const { path, overwritten } of changes) await keep("overwritten", path, overwritten);
    return { ...(await undoIn(target, changes)), hasKept };
  } finally {
    for (const path of [...modes.keys()].sort().reverse())
      fs.chmodSync(join(root, path), modes.get(path) as number);
  }
}
