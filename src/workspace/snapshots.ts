// What our state folder keeps about a user's folder: its files' contents, its index, and the runs at work in it.
//
//   workspaces/FOLDER/path           the folder's real path
//   workspaces/FOLDER/objects/HASH   a file's content
//   workspaces/FOLDER/index          the last tree, which spares the next turn reading unchanged files
//   workspaces/FOLDER/runs/RUN       marks a run that has worked there
//   workspaces/FOLDER/open/RUN/      a stretch of work whose changes aren't in the journal yet
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { SkillwinchError } from "../base/errors.ts";
import { hashChunks, sha256 } from "../base/hash.ts";
import { namesIn, realPathOf } from "../base/paths.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import type { FileChange } from "../journal/agent-events.ts";
import { MOST_BYTES_IN_MEMORY } from "./contents.ts";
import { readRegularFile } from "./files.ts";
import { isCache, isEnvName } from "./left-out.ts";
import { modeOf, type ScanRules, type Tree } from "./tree.ts";
import { writeWhole } from "./whole-files.ts";

const SET_ASIDE = "set-aside";
const MOST_FILE_BYTES = 512 * 1024 ** 2;
export const SNAPSHOT_LIMITS = { files: 250_000, bytes: 5 * 1024 ** 3 };

const nameFor = (text: string): string => sha256(text).slice(0, 32);
export const setAsideFolder = (home: string, runId: string): string => join(home, SET_ASIDE, nameFor(runId));

export function tooLarge(folder: string): string {
  const { files, bytes } = SNAPSHOT_LIMITS;
  return `${folder} holds more than ${files.toLocaleString("en")} files or ${bytes / 1024 ** 3} GiB, which is too much to keep a copy of for undo. Name the project's own folder as the workspace.`;
}

/** What the snapshot of a user's folder leaves out. `.git` is among it, since its refs and index are recorded by themselves. */
export function leftOutOfNamed(home: string): (host: string, stats: fs.Stats) => boolean {
  const state = realPathOf(home);
  return (host, stats) => {
    const name = basename(host);
    if (name === ".git" || name === ".skillwinch" || host === state) return true;
    return stats.isDirectory() ? isCache(host) : isEnvName(name) || stats.size > MOST_FILE_BYTES;
  };
}

/** A tree that is missing or damaged is undefined. */
export function loadTree(path: string): Tree | undefined {
  return unlessFailing(() => deserialize(fs.readFileSync(path)));
}

export function packTree(tree: Tree): Buffer {
  for (const listing of tree.values())
    if (typeof listing.states !== "string") listing.states = JSON.stringify(listing.states);
  return serialize(tree);
}

export class Snapshots {
  readonly index: string;
  readonly #home: string;
  readonly #folder: string;
  readonly #base: string;

  constructor(home: string, folder: string) {
    this.#home = home;
    this.#folder = folder;
    this.#base = join(home, "workspaces", nameFor(folder));
    this.index = join(this.#base, "index");
  }

  objectOf = (hash: string): string => join(this.#base, "objects", hash);
  openOf = (runId: string): string => join(this.#base, "open", nameFor(runId));

  /** Comes before a run reads the index, so that no other run drops the contents that it names. */
  enter(runId: string): void {
    for (const folder of [this.openOf(runId), join(this.#base, "objects"), join(this.#base, "runs")])
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeWhole(join(this.#base, "path"), this.#folder);
    fs.writeFileSync(join(this.#base, "runs", nameFor(runId)), "");
  }

  /** For one scan. `isSecret` names the files that are `.env` under another name. */
  rules(isSecret: (host: string) => boolean): ScanRules {
    const leavesOut = leftOutOfNamed(this.#home);
    const root = this.#folder;
    const kept = { files: 0, bytes: 0 };
    return {
      root,
      leavesOut: (path, stats) => leavesOut(join(root, path), stats) || isSecret(join(root, path)),
      keep: async (path, stats) => {
        kept.bytes += stats.size;
        if (++kept.files > SNAPSHOT_LIMITS.files || kept.bytes > SNAPSHOT_LIMITS.bytes)
          throw new SkillwinchError("WORKSPACE_INVALID", tooLarge(root));
        const host = join(root, path);
        const content =
          stats.size > MOST_BYTES_IN_MEMORY ? await this.#keepLarge(host) : this.#keepSmall(host);
        return content && { kind: "file", ...content, mode: modeOf(stats) };
      },
    };
  }

  #keepSmall(host: string) {
    const data = unlessFailing(() => readRegularFile(host));
    if (!data) return undefined;
    const hash = sha256(data);
    if (!fs.existsSync(this.objectOf(hash))) writeWhole(this.objectOf(hash), data);
    return { hash, size: data.length };
  }

  async #keepLarge(host: string) {
    if (unlessFailing(() => fs.accessSync(host, fs.constants.R_OK) ?? true) !== true) return undefined;
    const partial = this.objectOf(randomUUID());
    await copyFile(host, partial, fs.constants.COPYFILE_FICLONE);
    const content = await hashChunks(fs.createReadStream(partial));
    fs.renameSync(partial, this.objectOf(content.hash));
    return content;
  }

  /** Drops the contents that these changes replaced, unless the packed tree or another run may still need them. */
  dropReplaced(changes: FileChange[], saved: Tree): void {
    const unused = new Set(changes.flatMap(({ before }) => (before?.kind === "file" ? [before.hash] : [])));
    if (unused.size === 0) return;
    for (const { states } of saved.values()) {
      const text = states as string;
      for (let at = text.indexOf('"hash":"'); at >= 0; at = text.indexOf('"hash":"', at + 72))
        unused.delete(text.slice(at + 8, at + 72));
    }
    this.drop(unused);
  }

  /** Drops contents that the index doesn't rely on, unless another run is at work and may need them. */
  drop(hashes: Set<string>): void {
    if (hashes.size === 0 || namesIn(join(this.#base, "open")).length > 0) return;
    for (const hash of hashes) fs.rmSync(this.objectOf(hash), { force: true });
  }
}

/** The folders in which a run has a stretch of work that was never closed. */
export function foldersOpenTo(home: string, runId: string): string[] {
  return namesIn(join(home, "workspaces"))
    .map((name) => join(home, "workspaces", name))
    .filter((base) => fs.existsSync(join(base, "open", nameFor(runId))))
    .flatMap((base) => unlessFailing(() => fs.readFileSync(join(base, "path"), "utf8")) ?? []);
}

/** Clears what was kept for runs that have been deleted, and all of a folder's copy with the last of them. */
export async function forgetDeletedRuns(home: string, runIds: string[]): Promise<void> {
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  const deleted = new Set(runIds.map(nameFor));
  const removeFrom = async (folder: string) => {
    for (const run of namesIn(folder)) if (deleted.has(run)) await remove(join(folder, run));
  };
  await removeFrom(join(home, SET_ASIDE));
  for (const name of namesIn(join(home, "workspaces"))) {
    const base = join(home, "workspaces", name);
    const lists = [join(base, "open"), join(base, "runs")];
    for (const list of lists) await removeFrom(list);
    if (lists.flatMap(namesIn).length === 0) await remove(base);
  }
}
