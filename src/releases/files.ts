// Which files of a skill are shipped, and the limits on their names and sizes.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { InputError, SkillwinchError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { isInside, statOf } from "../base/paths.ts";
import { contentHash, isSecretFile } from "../library/content.ts";
import { IGNORED_NAMES } from "../library/folder.ts";
import type { Skill } from "../skill/manifest.ts";
import { readSkill } from "../skill/read.ts";

export const MAX_BYTES = 256 * 1024 * 1024;
export const MAX_FILES = 20_000;
const CLUTTER = /^(\.DS_Store|__MACOSX)$/;

export interface SkillFile {
  /** Relative to the folder, with forward slashes. */
  name: string;
  data: Uint8Array;
  executable: boolean;
}

export function unsafe(message: string): SkillwinchError {
  return new SkillwinchError("SOURCE_UNSAFE", message);
}

export function tooLarge(what: string): SkillwinchError {
  return new SkillwinchError("SOURCE_TOO_LARGE", `${what} is over the limit of 256 MB or 20,000 files.`);
}

function isClutter(part: string): boolean {
  return IGNORED_NAMES.has(part) || CLUTTER.test(part);
}

export function isShipped(name: string): boolean {
  return !name.split("/").some(isClutter) && !isSecretFile(name);
}

/** The name in its plain form, unless it could lead out of the folder on some system. */
export function confinedName(name: string, what: string): string {
  const parts = name.split("/").filter((part) => part !== "" && part !== ".");
  if (/^(\/|[a-z]:)|[\\\p{Cc}]/iu.test(name) || parts.includes(".."))
    throw unsafe(`${what} holds the path ${JSON.stringify(name)}, which could lead outside its folder.`);
  return parts.join("/");
}

export interface ShippingRules {
  /** Absolute paths in the folder that are no part of the skill. */
  skipped?: string[];
  /** Links to other places in this folder are shipped as copies. Without it, every link is refused. */
  root?: string;
  /** The folders that the skill includes. Each is shipped as a link to it would be. */
  include?: string[];
}

/** Where a path leads, if that is a part of `root` which may be shipped, and doesn't hold the folder `from`. */
function sharedTarget(path: string, from: string, root: string | undefined): string | undefined {
  if (root === undefined || !statOf(path)) return undefined;
  const [bound, target] = [realpathSync(root), realpathSync(path)];
  const isShared = isInside(bound, target) && isShipped(relative(bound, target).replaceAll(sep, "/"));
  return isShared && !isInside(target, realpathSync(from)) ? target : undefined;
}

/** A skill's folder as it is shipped, and the files that were left out because they tend to hold secrets. */
export function filesIn(dir: string, { skipped = [], root, include = [] }: ShippingRules = {}) {
  const found: { name: string; path: string; executable: boolean }[] = [];
  const secrets: string[] = [];
  let bytes = 0;
  const folders = [{ prefix: "", folder: dir }];
  for (const path of include.filter((each) => !statOf(join(dir, basename(each))))) {
    const folder = sharedTarget(join(dir, path), dir, root);
    if (!folder)
      throw unsafe(`The skill includes ${path}, which its source lacks. Name a source that holds both.`);
    folders.push({ prefix: `${basename(path)}/`, folder });
  }
  for (const { prefix, folder } of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )) {
      const [name, place] = [prefix + entry.name, join(folder, entry.name)];
      if (isSecretFile(entry.name)) secrets.push(name);
      if (!isShipped(entry.name) || skipped.includes(place)) continue;
      confinedName(name, "The skill");
      const path = entry.isSymbolicLink() ? sharedTarget(place, folder, root) : place;
      if (!path) throw unsafe(`${name} is a link, which can't be shipped. Put a copy in its place.`);
      const stats = statSync(path);
      if (stats.isDirectory()) folders.push({ prefix: `${name}/`, folder: path });
      else if (stats.isFile()) found.push({ name, path, executable: (stats.mode & 0o100) !== 0 });
      else throw unsafe(`${name} is not a regular file.`);
      bytes += stats.isFile() ? stats.size : 0;
      if (bytes > MAX_BYTES || found.length + folders.length > MAX_FILES) throw tooLarge("The skill");
    }
  }
  const files = found.map(({ path, ...file }): SkillFile => ({ ...file, data: readFileSync(path) }));
  return { files, secrets };
}

export function hashOfFiles(files: SkillFile[]): string {
  return contentHash(files.map(({ name, data }) => ({ name, hash: sha256(data) })));
}

export async function writeFiles(dir: string, files: SkillFile[]): Promise<void> {
  for (const folder of new Set([dir, ...files.map(({ name }) => dirname(join(dir, name)))]))
    await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const { name, data, executable } of files)
    await writeFile(join(dir, name), data, { flag: "wx", mode: executable ? 0o700 : 0o600 });
}

/** The manifest in a skill's own folder, which may lean on nothing outside `root`. */
export function manifestIn(dir: string, what: string, root = dir): Skill {
  const { skill, problems } = readSkill(dir, root);
  if (skill) return skill;
  const { line, message } = problems.find(({ severity }) => severity === "error") ?? {};
  throw new InputError(
    "SKILL_INVALID",
    `${what} is no usable skill. ${line ? `Line ${line}: ` : ""}${message}`,
  );
}
