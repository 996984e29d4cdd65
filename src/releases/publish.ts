import { lstatSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError, SkillwinchError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { JsonObject } from "../base/json.ts";
import { statOf } from "../base/paths.ts";
import { exclusively } from "../library/exclusive.ts";
import { replaceFile } from "../library/replace-file.ts";
import { writeStored } from "../library/stored-json.ts";
import type { Skill } from "../skill/manifest.ts";
import { isStandardName } from "../skill/specification.ts";
import { filesIn, hashOfFiles, manifestIn, type SkillFile, unsafe } from "./files.ts";
import { passGate } from "./gate.ts";
import type { ReleaseServices } from "./services.ts";
import { pack } from "./sources/archive.ts";
import { clone, commit, git } from "./sources/git.ts";
import { type Location, locate } from "./sources/location.ts";
import {
  type Artifact,
  compareVersions,
  emptyIndex,
  entriesOf,
  INDEX_PATH,
  parseIndex,
  REGISTRY_FOLDER,
} from "./sources/registry-index.ts";
import type { Gate, Published } from "./types.ts";

const PUSH_ATTEMPTS = 5;
const MAX_DESCRIPTION = 1024;

interface Release {
  skill: Skill;
  version: string;
  hash: string;
  files: SkillFile[];
  gate: Gate;
}

/** The archive is written before the index names it, so a reader never meets half of a release. */
async function addTo(folder: string, registry: string, release: Release): Promise<Published["action"]> {
  const { skill, version, hash, files, gate } = release;
  const { name } = skill;
  const indexPath = join(folder, INDEX_PATH);
  const index = statOf(indexPath) ? parseIndex(await readFile(indexPath), registry) : emptyIndex();
  const entry = entriesOf(index).find((each) => each.name === name);
  const { name: _name, versions: listed, ...latest } = entry ?? {};
  const versions = listed ?? (entry ? [latest as Artifact] : []);
  const same = versions.find((each) => each.version === version);
  if (same?.content_hash === hash) return "unchanged";
  if (same) {
    const message = `${name} ${version} is already published, with other files. A version never changes: raise "version".`;
    throw new SkillwinchError("VERSION_TAKEN", message);
  }
  const archive = pack(files);
  const file = `${sha256(archive).slice(0, 24)}.tar.gz`;
  const artifact: Artifact = {
    type: "archive",
    description: [...skill.description].slice(0, MAX_DESCRIPTION).join(""),
    url: `${encodeURIComponent(name)}/${file}`,
    digest: `sha256:${sha256(archive)}`,
    version,
    content_hash: hash,
    published_at: new Date().toISOString(),
    gate,
  };
  await replaceFile(join(folder, REGISTRY_FOLDER, name, file), archive, { shared: true, durable: true });
  const isBackport = (compareVersions(version, entry?.version) ?? 0) < 0;
  const updated = { name, ...(isBackport ? latest : artifact), versions: [...versions, artifact] };
  const skills = [...index.skills.filter((each) => each.name !== name), updated as unknown as JsonObject];
  skills.sort((a, b) => (String(a.name) < String(b.name) ? -1 : 1));
  await writeStored(indexPath, { ...index, skills }, true);
  return "published";
}

function subjectOf({ skill, version }: Release): string {
  return `Publish ${skill.name} ${version}`;
}

async function pushTo({ url, ref, text }: Location & { kind: "git" }, release: Release) {
  for (let attempt = 1; ; attempt++) {
    const dir = await mkdtemp(join(tmpdir(), "skillwinch-registry-"));
    try {
      await clone(url, ref, dir);
      const places = [".well-known", REGISTRY_FOLDER, INDEX_PATH, `${REGISTRY_FOLDER}/${release.skill.name}`];
      if (places.some((place) => lstatSync(join(dir, place), { throwIfNoEntry: false })?.isSymbolicLink()))
        throw unsafe(`${text} has a link where its registry should be.`);
      if ((await addTo(dir, text, release)) === "unchanged") return "unchanged";
      await commit(dir, REGISTRY_FOLDER, subjectOf(release));
      try {
        await git(dir, ["push", "--quiet", "origin", "HEAD"]);
        return "published";
      } catch (error) {
        // Somebody else may have published since the clone.
        if (attempt === PUSH_ATTEMPTS) throw error;
      }
    } finally {
      await rm(dir, { recursive: true, force: true });
    }
  }
}

function writeTo(folder: string, text: string, release: Release): Promise<Published["action"]> {
  return exclusively(join(folder, INDEX_PATH), async () => {
    const action = await addTo(folder, text, release);
    if (action === "published" && statOf(join(folder, ".git")))
      await commit(folder, REGISTRY_FOLDER, subjectOf(release));
    return action;
  });
}

function writableRegistry(named: string | undefined, { registries, projectDir }: ReleaseServices) {
  const registry = named ?? (registries.length === 1 ? registries[0] : undefined);
  if (!registry) throw new InputError("INPUT_INVALID", "Name the registry to publish to, with --registry.");
  const location = locate(registry, projectDir);
  if (location.kind === "http" || location.kind === "tree") {
    const message = `${registry} can only be read. Publish to the folder or the git repository behind it.`;
    throw new InputError("INPUT_INVALID", message);
  }
  if (location.kind === "path" && statOf(location.path)?.isDirectory() === false)
    throw new InputError("INPUT_INVALID", `${registry} is a file, not a folder.`);
  // Git refuses a push to the branch that a working copy has checked out.
  const isWorkingCopy = location.kind === "git" && !location.ref && statOf(join(location.url, ".git"));
  return isWorkingCopy ? ({ kind: "path", path: location.url, text: location.text } as const) : location;
}

function warningsFor({ name, body }: Skill, files: SkillFile[]): string[] {
  const lacks = [
    ...(isStandardName(name) ? [] : ["a name of lower-case letters, digits and hyphens"]),
    ...(files.some((file) => file.name === "SKILL.md") ? [] : ["a SKILL.md"]),
  ];
  const outside = /\]\((\.\.\/[^)\s]+)/.exec(body)?.[1];
  return [
    ...lacks.map((what) => `Other Agent Skills clients may refuse ${name}, because it lacks ${what}.`),
    ...(outside
      ? [`The instructions link to ${outside}, which is outside the folder and isn't shipped.`]
      : []),
  ];
}

export async function publish(
  services: ReleaseServices,
  given: string,
  registry?: string,
): Promise<Published> {
  const location = writableRegistry(registry, services);
  const dir = resolve(services.projectDir, given);
  if (!statOf(dir)?.isDirectory()) throw new InputError("SOURCE_NOT_FOUND", `There is no folder ${given}.`);
  const skipped = [
    services.home,
    ...(location.kind === "path" ? [location.path, join(location.path, ".well-known")] : []),
  ];
  // Skills of one library may share files through links.
  const root = (await services.library.skillFolders()).find(({ path }) => path === dir)?.root;
  const skill = manifestIn(dir, given, root);
  const rules = { skipped, root, include: skill.include };
  const { files, secrets } = filesIn(dir, rules);
  const hash = hashOfFiles(files);
  const gate = await passGate(services, skill);
  if (hashOfFiles(filesIn(dir, rules).files) !== hash)
    throw new SkillwinchError("HASH_MISMATCH", `${given} changed while its cases ran. Publish it again.`);
  const version = skill.version ?? `sha-${hash.slice("sha256:".length).slice(0, 12)}`;
  const release = { skill, version, hash, files, gate };
  const { text } = location;
  const action = await (location.kind === "git"
    ? pushTo(location, release)
    : writeTo(location.path, text, release));
  const warnings = warningsFor(skill, files);
  return { skill: skill.name, version, hash, registry: text, action, gate, left_out: secrets, warnings };
}
