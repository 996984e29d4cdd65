import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { hashJson, sha256 } from "../../base/hash.ts";
import { mapPaths } from "../../base/schema.ts";
import { wallClock } from "../../base/zones.ts";
import { readChoices } from "../../call/preferences.ts";
import type { Read, SkillCall } from "../../call/types.ts";
import type { ValueStore } from "../../journal/store.ts";
import { variableFor } from "../../sandbox/variables.ts";
import type { SkillResult } from "../../skill/result.ts";
import type { Resources } from "../../tools/resources.ts";

const MAX_DECLARED_FILES = 10_000;
/** Larger files are told apart by their times. */
const MAX_HASHED_BYTES = 64 * 1024;
/** A file changed this recently could change again and keep its times. */
const RECENT_MS = 2000;

/** A result without what differs between two runs of the same work. */
export function substanceOf(result: SkillResult | undefined): unknown {
  return result ? { ...result, meta: null } : null;
}

/** The state of every file under the paths, or nothing if it can't be told. */
function filesUnder(paths: string[], home: string): string[] | undefined {
  const states: string[] = [];
  const folders = new Set<string>();
  const left = [...paths];
  try {
    for (let path = left.pop(); path !== undefined; path = left.pop()) {
      if (states.length + left.length > MAX_DECLARED_FILES) return undefined;
      const stats = path === home ? undefined : statSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        if (!folders.has(`${stats.dev} ${stats.ino}`))
          left.push(...readdirSync(path).map((name) => join(path, name)));
        folders.add(`${stats.dev} ${stats.ino}`);
        states.push(path);
      } else if (stats) {
        const small = stats.size <= MAX_HASHED_BYTES;
        if (!stats.isFile() || (!small && Date.now() - stats.ctimeMs < RECENT_MS)) return undefined;
        states.push(`${path} ${small ? sha256(readFileSync(path)) : [stats.ino, stats.size, stats.ctimeMs]}`);
      }
    }
  } catch {
    return undefined;
  }
  return states.sort();
}

/** Covers all that a skill is handed. Gives nothing where that can't be done. */
export function cacheKey(call: SkillCall, { env, home, hostSkills }: Resources): string | undefined {
  const { skill, view, params } = call;
  const { filesystem, env: variables } = skill.permissions;
  const declared = filesUnder([...filesystem.read.allow, ...filesystem.write.allow], home);
  if (!declared) return undefined;
  const named: unknown[] = [];
  mapPaths(params, skill.input_schema, (value) => named.push(view.findFile(value)));
  return hashJson([
    skill.hash,
    String(hostSkills.get(skill.name)?.run),
    params,
    [call.user, call.tenant, call.role, call.model?.id],
    [view.request, view.subTask, view.history, view.values, view.previousError],
    [view.language, view.languageChosen, view.briefing],
    // An answer about "today" mustn't outlive the day.
    [view.zone, wallClock(new Date(view.now), view.zone).date],
    view.needed.map(({ id, result }) => [id, substanceOf(result)]),
    [view.attachments, named, declared],
    [...variables.allow, ...variables.plain].map((name) => variableFor(skill, env, name)),
  ]);
}

/** What the skill would get if it made this read now. */
export async function stateOf([what, name]: Read, call: SkillCall, values: ValueStore): Promise<unknown> {
  switch (what) {
    case "steps":
      return call.view.listEarlier();
    case "step":
      return substanceOf(call.view.readEarlier(name));
    case "preference":
      return readChoices(values, call, name);
  }
}
