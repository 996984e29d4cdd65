// Finds what has changed in a folder. As git's index does, it reads a file only when its times, size or inode differ.
import { lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { unlessFailing } from "../base/unless-failing.ts";
import type { FileChange, FileState } from "../journal/agent-events.ts";
import { byPath, changeOf, isSameState, wayTo } from "./changes.ts";

/** `null` stands for an entry that is there, but is left out of the record. */
type Recorded = FileState | null;

/** One folder's entries, laid out so that tens of thousands are loaded and compared in milliseconds. */
export interface Listing {
  /** The folder's own change time when it was listed. While that stays, so do the names. */
  changedAt: number;
  names: string[];
  /** Four numbers for each name. */
  stamps: Float64Array;
  /** One for each name. They stay JSON from loading until something in the folder has changed. */
  states: Recorded[] | string;
  folders: string[];
  leftOut: string[];
}

/** Listings by their folder's path. The root's is "". */
export type Tree = Map<string, Listing>;

export interface Scanned {
  tree: Tree;
  changes: FileChange[];
}

export interface ScanRules {
  root: string;
  /** Asked about a file that has changed, and about a folder when it is first seen. */
  leavesOut(path: string, stats: Stats): boolean;
  /** Keeps a file's content, unless it is that of `old`. Gives undefined if it can't be read. */
  keep(path: string, stats: Stats, old: FileState | undefined): Promise<FileState | undefined>;
}

const YIELD_EVERY_MS = 25;
const NO_THROW = { throwIfNoEntry: false };

export const modeOf = (stats: Stats): number => stats.mode & 0o7777;
export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export function lstatOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, NO_THROW);
  } catch {
    return undefined;
  }
}

/** A second change within one tick of the file system's clock leaves the time as it is, so a fresh time proves nothing. */
function settledTime({ ctimeMs }: Stats, now: number): number {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return now - ctimeMs > tickMs ? ctimeMs : Number.NaN;
}

export function statesOf(listing: Listing | undefined): Recorded[] {
  const states = listing?.states ?? [];
  return typeof states === "string" ? JSON.parse(states) : states;
}

/** Makes the next scan read the files with these contents again. */
export function markUnread(tree: Tree, hashes: Set<string>): void {
  if (hashes.size === 0) return;
  for (const listing of tree.values())
    for (const [at, state] of statesOf(listing).entries())
      if (state?.kind === "file" && hashes.has(state.hash)) listing.stamps[at * 4] = Number.NaN;
}

export function leftOutOf(tree: Tree): string[] {
  return [...tree].flatMap(([folder, { leftOut }]) => leftOut.map((name) => childOf(folder, name))).sort();
}

class Scan {
  readonly tree: Tree;
  readonly changes: FileChange[] = [];
  readonly #rules: ScanRules;
  readonly #only: Set<string>;
  readonly #ways: Set<string>;
  #yieldedAt = Date.now();

  constructor(rules: ScanRules, tree: Tree, only: string[]) {
    this.#rules = rules;
    this.tree = new Map(tree);
    this.#only = new Set(only);
    this.#ways = new Set(only.flatMap(wayTo));
  }

  async visit(folder: string, own: Stats, whole: boolean): Promise<void> {
    if (Date.now() - this.#yieldedAt > YIELD_EVERY_MS) this.#yieldedAt = await setImmediate().then(Date.now);
    const now = Date.now();
    const old = this.tree.get(folder);
    const host = `${this.#rules.root}/${folder}${folder && "/"}`;
    const names = old?.changedAt === own.ctimeMs ? old.names : this.#list(host, old, whole);
    const oldPlaces = names === old?.names ? undefined : new Map(old?.names.map((name, at) => [name, at]));
    const stamps = new Float64Array(names.length * 4);
    const folders = new Map<string, Stats>();
    /** The entries that need a closer look, by their place in `names`. */
    const suspects = new Map<number, Stats | undefined>();
    for (let at = 0; at < names.length; at++) {
      const name = names[at] as string;
      const was = (oldPlaces ? (oldPlaces.get(name) ?? -1) : at) * 4;
      if (whole || this.#ways.has(childOf(folder, name))) {
        const stats = lstatOf(host + name);
        if (stats?.isDirectory()) folders.set(name, stats);
        const same =
          stats &&
          old?.stamps[was] === stats.ctimeMs &&
          old.stamps[was + 1] === stats.mtimeMs &&
          old.stamps[was + 2] === stats.size &&
          old.stamps[was + 3] === stats.ino;
        if (!same) {
          suspects.set(at, stats);
          if (stats) stamps.set([settledTime(stats, now), stats.mtimeMs, stats.size, stats.ino], at * 4);
          continue;
        }
      }
      for (let part = 0; part < 4; part++) stamps[at * 4 + part] = old?.stamps[was + part] ?? Number.NaN;
    }
    if (oldPlaces || suspects.size > 0) {
      const changedAt = whole ? settledTime(own, now) : Number.NaN;
      await this.#relist(folder, { changedAt, names, stamps }, suspects);
    }
    for (const name of this.tree.get(folder)?.folders ?? []) {
      const [path, stats] = [childOf(folder, name), folders.get(name)];
      if (stats) await this.visit(path, stats, whole || this.#only.has(path));
    }
  }

  #list(host: string, old: Listing | undefined, whole: boolean): string[] {
    const found = unlessFailing(() => readdirSync(host)) ?? old?.names ?? [];
    return whole ? found : [...new Set([...(old?.names ?? []), ...found])];
  }

  async #relist(
    folder: string,
    seen: Pick<Listing, "changedAt" | "names" | "stamps">,
    suspects: Map<number, Stats | undefined>,
  ): Promise<void> {
    const old = this.tree.get(folder);
    const before = new Map(statesOf(old).map((state, at) => [old?.names[at] as string, state]));
    const stamps = new Float64Array(seen.stamps.length);
    const [names, states, folders, leftOut]: [string[], Recorded[], string[], string[]] = [[], [], [], []];
    for (const [at, name] of seen.names.entries()) {
      const path = childOf(folder, name);
      const was = before.get(name);
      const state = suspects.has(at) ? await this.#stateOf(path, suspects.get(at), was) : was;
      before.delete(name);
      if (state !== was) this.#note(path, was, state);
      if (state === undefined) continue;
      stamps.set(seen.stamps.subarray(at * 4, at * 4 + 4), names.length * 4);
      names.push(name);
      states.push(state);
      if (state === null) leftOut.push(name);
      else if (state.kind === "folder") folders.push(name);
    }
    for (const [name, was] of before) this.#note(childOf(folder, name), was, undefined);
    this.tree.set(folder, { changedAt: seen.changedAt, names, stamps, states, folders, leftOut });
  }

  async #stateOf(path: string, stats: Stats | undefined, was?: Recorded): Promise<Recorded | undefined> {
    const host = `${this.#rules.root}/${path}`;
    if (!stats) {
      try {
        // A name that isn't UTF-8 is listed with replacement characters, and can't be opened by them.
        return lstatSync(host, NO_THROW) || !path.includes("\ufffd") ? undefined : null;
      } catch {
        // Its folder can't be entered, which says nothing about whether it is still there.
        return was ?? null;
      }
    }
    if (stats.isDirectory()) {
      const closed = was?.kind !== "folder" && !unlessFailing(() => readdirSync(host));
      const leftOut = was?.kind !== "folder" && (closed || this.#rules.leavesOut(path, stats));
      return leftOut ? null : { kind: "folder", mode: modeOf(stats) };
    }
    if (this.#rules.leavesOut(path, stats)) return null;
    if (stats.isSymbolicLink()) return unlessFailing(() => ({ kind: "link", target: readlinkSync(host) }));
    if (!stats.isFile()) return null;
    const state = await this.#rules.keep(path, stats, was ?? undefined);
    return state ?? (was?.kind === "file" ? { ...was, mode: modeOf(stats) } : null);
  }

  #note(path: string, was: Recorded | undefined, state: Recorded | undefined): void {
    const inside = was?.kind === "folder" && state?.kind !== "folder" ? this.tree.get(path) : undefined;
    if (inside) {
      this.tree.delete(path);
      for (const [at, child] of statesOf(inside).entries())
        this.#note(childOf(path, inside.names[at] as string), child, undefined);
    }
    // What was left out can't be put back, and must not pass for something that was added.
    if (was === null || isSameState(was, state ?? undefined)) return;
    this.changes.push({
      ...changeOf(path, was, state ?? undefined),
      ...(state === null && { conflict: true }),
    });
  }
}

/** Compares the folder with `tree`, which stays as it is. With `only`, nothing but those paths is looked at. */
export async function scanFolder(rules: ScanRules, tree: Tree, only?: string[]): Promise<Scanned> {
  const scan = new Scan(rules, tree, only ?? []);
  await scan.visit("", lstatSync(rules.root), !only);
  return { tree: scan.tree, changes: scan.changes.sort(byPath) };
}
