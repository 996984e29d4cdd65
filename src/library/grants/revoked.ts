// A pin freezes a skill with what it was allowed. This tells how much of that has been taken back since.
import { basename, dirname } from "node:path";
import { isInside, realPathOf } from "../../base/paths.ts";
import { type Access, mergeAccess } from "../../skill/access.ts";
import type { PinnedSkill, Skill } from "../../skill/manifest.ts";
import { readSkill } from "../../skill/read.ts";
import { isSharedRoot, resolvePath, trustTest } from "../roots.ts";
import type { SnapshotOptions } from "../snapshot.ts";
import type { Library } from "../types.ts";
import { holderOf, isGranted, readConsent } from "./consent.ts";
import { applyGrants } from "./grants.ts";
import { accessIn, lostBetween } from "./requests.ts";

/** A loop's steps share one look at the library. */
const JUST_LOOKED_MS = 1000;

/** Workflows and skills defined in code declare nothing that a person grants. */
function declaresGrants({ dir, kind }: PinnedSkill): boolean {
  return dir !== "" || kind === "mcp";
}

/** `since` is what its agent has been allowed for always since it was pinned. */
export function isRevocable(pinned: PinnedSkill, since?: Access): boolean {
  return declaresGrants(pinned) || pinned.access !== undefined || since !== undefined;
}

export function revocationReader(
  options: SnapshotOptions & { home: string },
  current: Library["current"],
): Library["revoked"] {
  const project = realPathOf(options.projectDir);
  const declared = new WeakMap<PinnedSkill, Skill | undefined>();
  const lasting = new WeakMap<PinnedSkill, string[] | undefined>();

  /** Pins of the first release don't say where they were made, so the skill's own place has to. */
  function originOf({ origin, path, root, trusted }: PinnedSkill): PinnedSkill["origin"] {
    if (origin) return realPathOf(origin.project) === project ? origin : undefined;
    if (root === "") return undefined;
    const ours = isSharedRoot(root) || [options.projectDir, options.home].some((dir) => isInside(dir, path));
    return ours ? { project: options.projectDir, trusted_root: trusted && !isSharedRoot(root) } : undefined;
  }

  async function settingsOf({ name }: Skill) {
    const entries = Object.entries(options.settings);
    if (entries.length === 0) return undefined;
    // Only aliases are looked up, so any earlier look at the disk will do.
    const snapshot = await current(Number.POSITIVE_INFINITY);
    const own = entries.filter(([key]) => key === name || snapshot.find(key)?.name === name);
    return Object.assign({}, ...own.map(([, settings]) => settings));
  }

  async function compare(pinned: PinnedSkill, projectDir: string, trusted: boolean, granted: boolean) {
    if (pinned.trusted && !trusted) return [`trust in the folder ${basename(dirname(pinned.path))}`];
    if (!declared.has(pinned)) declared.set(pinned, readSkill(pinned.dir, dirname(pinned.dir)).skill);
    const skill = declared.get(pinned);
    if (!skill) return pinned.granted_for && !granted ? ["its grant"] : [];
    // A tool of the application's that this process doesn't define mustn't make the skill count as a writer.
    const unknown = skill.tools.map(({ name }) => [name, "none"] as const);
    const present = applyGrants(skill, {
      trusted,
      granted,
      settings: await settingsOf(pinned),
      hostTools: new Map([...unknown, ...(options.hostTools ?? [])]),
      resolvePath: (path) => resolvePath(path, { ...options, projectDir }),
    });
    return lostBetween(pinned, present);
  }

  /** A mounted server's permissions are in the settings, and so in the library as it is now. */
  async function compareMounted(pinned: PinnedSkill): Promise<string[]> {
    const snapshot = await current(JUST_LOOKED_MS);
    const card = snapshot.find(pinned.name);
    return card?.kind === "mcp" ? lostBetween(pinned, snapshot.load(card)) : ["its MCP server"];
  }

  async function lostGrants(pinned: PinnedSkill): Promise<string[] | undefined> {
    if (!declaresGrants(pinned)) return [];
    if (lasting.has(pinned)) return lasting.get(pinned);
    const origin = originOf(pinned);
    if (origin && pinned.kind === "mcp") return compareMounted(pinned);
    if (!origin || origin.trusted_root) {
      // Nothing that this depends on changes while the process lives.
      lasting.set(pinned, origin && (await compare(pinned, origin.project, true, false)));
      return lasting.get(pinned);
    }
    const consent = readConsent(options);
    const isTrusted = trustTest({ ...options, trust: [...options.trust, ...consent.trusted] });
    const granted = pinned.granted_for !== undefined && isGranted(consent, pinned.name, pinned.granted_for);
    return compare(pinned, origin.project, isTrusted(pinned.path, pinned.root), granted);
  }

  return async (pinned, since) => {
    const lost = await lostGrants(pinned);
    if (!lost || !(pinned.access || since)) return lost;
    const kept = readConsent(options).access.flatMap(({ skill, access }) =>
      skill === holderOf(pinned) ? accessIn(access) : [],
    );
    const had = accessIn(mergeAccess([pinned.access ?? {}, since ?? {}]));
    return [...lost, ...had.filter((allowed) => !kept.includes(allowed))];
  };
}
