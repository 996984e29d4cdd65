import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { unlessFailing } from "../../base/unless-failing.ts";
import type { Snapshot } from "../../library/types.ts";
import { readCached, writeCached } from "./cache-files.ts";
import { indexSkills, type SkillIndex } from "./skill-index.ts";

/** Raise it whenever terms, field weights or the layout change. */
const FORMAT = 8;
const PREFIX = "routing-";
const SUFFIX = `.v${FORMAT}.index`;
/** More than one, because a project may be used with several sets of roots. */
const FILES_KEPT = 3;

/** The stored index for this snapshot, or else one that is built from `latest` or the newest stored one. */
export function cachedIndex(dir: string, snapshot: Snapshot, latest?: SkillIndex): SkillIndex {
  const file = join(dir, PREFIX + sha256(snapshot.id).slice(0, 32) + SUFFIX);
  const stored = readCached<SkillIndex>(file);
  if (stored) return stored;
  const index = indexSkills(
    snapshot,
    latest ?? readCached(newestFirst(dir).find((path) => path.endsWith(SUFFIX))),
  );
  for (const old of newestFirst(dir).slice(FILES_KEPT - 1)) unlessFailing(() => rmSync(old));
  writeCached(file, index);
  return index;
}

function newestFirst(dir: string): string[] {
  return (unlessFailing(() => readdirSync(dir)) ?? [])
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => join(dir, name))
    .map((path) => ({ path, time: unlessFailing(() => statSync(path).mtimeMs) ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ path }) => path);
}
