// Which files make up a skill, and the hash of their content.
import { readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { SkillwinchError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { isInside, realPathOf, statOf } from "../base/paths.ts";
import type { Skill } from "../skill/manifest.ts";
import { dotfilesFolder } from "../skill/source-files.ts";
import { childPath, IGNORED_NAMES } from "./folder.ts";
import { PLUGIN_FOLDER, pluginAround, sharedParts } from "./plugin-files.ts";
import { stampOf, stampToKeep } from "./stamp.ts";

export const MAX_BYTES = 1024 ** 3;
const MAX_ENTRIES = 50_000;
const SECRET = /^(\.env(?!\.(example|sample|template)$)([._-].*|rc|~)?|.+\.env|\.(npm|net|pypi)rc)$/i;

/** Whether a file, named with forward slashes, is of a kind that holds secrets. It is never stored or shipped. */
export function isSecretFile(name: string): boolean {
  return name.split("/").some((part) => SECRET.test(part));
}

export interface ContentFile {
  /** Relative to the skill's folder, with forward slashes. */
  name: string;
  realPath: string;
  stats: Stats;
}

/** The files that make up a skill, in a fixed order. Nothing at or under a `withheld` real path is one. */
export function contentOf(skill: Skill, withheld: string[]): ContentFile[] {
  const dir = realpathSync(skill.path);
  const files: ContentFile[] = [];
  let [bytes, entries] = [0, 0];

  function linkTarget(link: string): string | undefined {
    if (!statOf(link)) return undefined;
    const target = realpathSync(link);
    if (isInside(target, dir) || withheld.some((path) => isInside(path, target))) return undefined;
    const bounds = [dir, realpathSync(skill.root), dotfilesFolder(skill.path, skill.root)];
    return bounds.some((bound) => bound && isInside(bound, target)) ? target : undefined;
  }

  function walk(folder: string, prefix: string, ancestors: string[], only?: string[]): void {
    const listing = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of listing) {
      if (IGNORED_NAMES.has(entry.name) || (only && !only.includes(entry.name))) continue;
      const path = childPath(folder, entry.name);
      const realPath = entry.isSymbolicLink() ? linkTarget(path) : path;
      if (!realPath || withheld.includes(realPath) || ancestors.includes(realPath)) continue;
      const stats = statOf(realPath);
      bytes += stats?.isFile() ? stats.size : 0;
      if (++entries > MAX_ENTRIES || bytes > MAX_BYTES) {
        const message = `The skill "${skill.name}" is over the limit of 1 GB or ${MAX_ENTRIES} files. Move its data elsewhere, and grant it permissions.filesystem.read.`;
        throw new SkillwinchError("SKILL_TOO_LARGE", message, { path: skill.path });
      }
      if (stats?.isDirectory()) walk(realPath, `${prefix}${entry.name}/`, [...ancestors, realPath]);
      else if (stats?.isFile()) files.push({ name: prefix + entry.name, realPath, stats });
    }
  }

  walk(dir, "", [dir]);
  for (const path of skill.include ?? []) {
    const prefix = `${basename(path)}/`;
    // An installed or pinned copy of the skill already holds the folder.
    if (files.some(({ name }) => name.startsWith(prefix))) continue;
    const target = linkTarget(join(skill.path, path));
    if (!target || !statOf(target)?.isDirectory()) {
      const message = `The skill "${skill.name}" includes ${path}, which is no folder under ${skill.root}. Copy it there along with the skill.`;
      throw new SkillwinchError("SKILL_UNREADABLE", message, { path: skill.path });
    }
    walk(target, prefix, [dir, target]);
  }
  const plugin = pluginAround(dir);
  if (plugin && !files.some(({ name }) => name.startsWith(`${PLUGIN_FOLDER}/`))) {
    const parts = sharedParts(plugin, skill.body);
    const skills = parts.flatMap((part) => /^skills\/(.+)/.exec(part)?.[1] ?? []);
    if (parts.length > 0) walk(plugin, `${PLUGIN_FOLDER}/`, [plugin], parts);
    if (skills.length > 0) walk(join(plugin, "skills"), `${PLUGIN_FOLDER}/skills/`, [plugin], skills);
  }
  return files;
}

/** A skill's folder may be the project's own, which holds the state and the model keys. */
export function privatePaths({ home, projectDir }: { home: string; projectDir: string }): string[] {
  return [home, join(projectDir, ".env")].map(realPathOf);
}

/** The hash covers only names and bytes, so it is the same in a folder, an archive and a clone, on any system. */
export function contentHash(files: { name: string; hash: string }[]): string {
  const lines = files.map(({ name, hash }) => `${name}\0${hash}\n`);
  return `sha256:${sha256(lines.sort().join(""))}`;
}

/** Gives a skill's content hash as its files are now, and reads only those that changed since it last did. */
export function contentHasher(where: { home: string; projectDir: string }): (skill: Skill) => string {
  const known = new Map<string, { stamp: number; hash: string }>();
  return (skill) => {
    if (skill.entry.kind === "workflow") return contentHash([{ name: "", hash: sha256(skill.entry.source) }]);
    const readAt = Date.now();
    const files = contentOf(skill, privatePaths(where)).map(({ name, realPath, stats }) => {
      let file = known.get(realPath);
      if (file?.stamp !== stampOf(stats)) {
        file = { stamp: stampToKeep(stats, readAt), hash: sha256(readFileSync(realPath)) };
        known.set(realPath, file);
      }
      return { name, hash: file.hash };
    });
    return contentHash(files);
  };
}
