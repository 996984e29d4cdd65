// Stores the user's consent to the permissions that a project's skills ask for.
import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { hashJson, sha256 } from "../../base/hash.ts";
import { isObject } from "../../base/json.ts";
import { realPathOf } from "../../base/paths.ts";
import { type Access, mergeAccess } from "../../skill/access.ts";
import type { Skill } from "../../skill/manifest.ts";
import { exclusively } from "../exclusive.ts";
import type { RootOptions } from "../roots.ts";
import { damaged, readStored, writeStored } from "../stored-json.ts";

const FORMAT = 1;

/** What a person has allowed in one project. */
export interface Consent {
  /** Absolute folders whose skills get what they declare, whatever they become. */
  trusted: string[];
  /** Skills that get what they declare for as long as their files have this hash. */
  grants: { skill: string; hash: string }[];
  /** What an agent may reach besides, for as long as its skill has this hash. */
  access: { skill: string; hash: string; access: Access }[];
}

type ConsentLocation = Pick<RootOptions, "projectDir" | "userDir">;

/** The consent file lies outside the project, and no setting names it, so that nothing in a clone can stand in for it. */
export function consentPath({ projectDir, userDir = homedir() }: ConsentLocation): string {
  const name = `${sha256(realPathOf(projectDir)).slice(0, 32)}.json`;
  return join(userDir, ".config", "skillwinch", "consent", name);
}

export function readConsent(where: ConsentLocation): Consent {
  const path = consentPath(where);
  const { trusted = [], grants = [], access = [] } = readStored(path, FORMAT) ?? {};
  const hasFolders = Array.isArray(trusted) && trusted.every((folder) => typeof folder === "string");
  if (!hasFolders || !Array.isArray(grants) || !grants.every(isObject))
    throw damaged(path, '"trusted" must list folders, and "grants" skills');
  if (!Array.isArray(access) || !access.every((kept) => isObject(kept) && isObject(kept.access)))
    throw damaged(path, '"access" must list skills, each with its access');
  return { trusted, grants: grants as Consent["grants"], access: access as Consent["access"] };
}

export async function changeConsent(
  where: ConsentLocation,
  change: (old: Consent) => Partial<Consent>,
): Promise<void> {
  const path = consentPath(where);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await exclusively(path, () => {
    const old = readConsent(where);
    return writeStored(path, { format: FORMAT, project: where.projectDir, ...old, ...change(old) });
  });
}

export function isGranted({ grants }: Consent, skill: string, hash: string): boolean {
  return grants.some((grant) => grant.skill === skill && grant.hash === hash);
}

export async function addGrants(where: ConsentLocation, added: Consent["grants"]): Promise<void> {
  if (added.length === 0) return;
  await changeConsent(where, (old) => ({
    grants: [...old.grants, ...added.filter(({ skill, hash }) => !isGranted(old, skill, hash))],
  }));
}

/** The name that a grant of access is kept under. The tools of a mounted MCP server share the server's. */
export function holderOf({ kind, name, domain }: Pick<Skill, "kind" | "name" | "domain">): string {
  return kind === "mcp" ? (domain[0] ?? name) : name;
}

/** The hash that a grant of access is kept for. A skill that is defined in code has no files to hash. */
export function versionOf(skill: Skill, contentHash: (skill: Skill) => string): string {
  if (skill.entry.kind === "mcp") return hashJson(skill.entry.server);
  return skill.path === "" ? hashJson([skill.body, skill.entry, skill.tools]) : contentHash(skill);
}

export async function addAccess(where: ConsentLocation, added: Consent["access"][number]): Promise<void> {
  await changeConsent(where, ({ access }) => {
    const earlier = access.find(({ skill, hash }) => skill === added.skill && hash === added.hash);
    const whole = { ...added, access: mergeAccess([earlier?.access ?? {}, added.access]) };
    return { access: [...access.filter((kept) => kept !== earlier), whole] };
  });
}

export function hasGrants({ grants, access }: Consent, name: string): boolean {
  return [...grants, ...access].some(({ skill }) => skill === name);
}

export async function revokeGrants(where: ConsentLocation, name: string): Promise<void> {
  if (!hasGrants(readConsent(where), name)) return;
  const isOther = ({ skill }: { skill: string }) => skill !== name;
  await changeConsent(where, ({ grants, access }) => ({
    grants: grants.filter(isOther),
    access: access.filter(isOther),
  }));
}
