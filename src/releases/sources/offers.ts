// Lists the skills and versions that a registry or a folder has.
import { readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { SkillwinchError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { isInside, statOf } from "../../base/paths.ts";
import { IGNORED_NAMES } from "../../library/folder.ts";
import type { Gate } from "../../library/lock.ts";
import { usableName } from "../../skill/fields.ts";
import { isSkillFile, readSkill } from "../../skill/read.ts";
import { filesIn, hashOfFiles, type SkillFile, tooLarge, unsafe } from "../files.ts";
import { unpack } from "./archive.ts";
import { hasServers, linkedFiles, pluginFiles, takesServers, textFile } from "./carried.ts";
import { download, readLimited } from "./download.ts";
import type { Plugin } from "./plugins.ts";
import { type Artifact, entriesOf, INDEX_PATH, type Index } from "./registry-index.ts";

const MAX_FOLDERS = 50_000;

/** One version of a skill that a source has. */
export interface Offer {
  name: string;
  description: string;
  version: string | null;
  /** Where the source tells it before the download. */
  hash?: string;
  gate?: Gate;
  files(): Promise<SkillFile[]>;
  /** The files of its folder alone, without what it brings from the rest of the source. */
  ownFiles?(): SkillFile[];
  /** The names of the source's plugins that it is part of. */
  plugins?: string[];
  /** What it can't bring, which is known once `files` has been called. */
  notTaken?: string[];
}

/** Each skill's versions, the latest first. */
export type Offers = Map<string, Offer[]>;

export function wrongHash(what: string, expected: string, found: string): SkillwinchError {
  const message = `${what} has the hash ${found}, not ${expected}, so it was refused.`;
  return new SkillwinchError("HASH_MISMATCH", message, { expected, found });
}

/** `base` is the index's URL, or the folder that a static host would serve. */
async function bytesAt(reference: string, base: URL | string, signal?: AbortSignal): Promise<Buffer> {
  const url = new URL(reference, typeof base === "string" ? `file:///${INDEX_PATH}` : base);
  if (/^https?:$/.test(url.protocol)) return (await download(url, signal)).bytes;
  if (typeof base === "string" && url.protocol === "file:") {
    const path = join(base, decodeURIComponent(url.pathname));
    if (!statOf(path)?.isFile())
      throw new SkillwinchError(
        "SOURCE_UNAVAILABLE",
        `The registry lacks ${reference}, which its index names.`,
      );
    if (isInside(realpathSync(base), realpathSync(path))) return readLimited(path);
  }
  throw unsafe(`The index names ${reference}, which is outside the registry.`);
}

export function registryOffers(index: Index, base: URL | string, signal?: AbortSignal): Offers {
  function offerOf(name: string, artifact: Artifact): Offer {
    const { type, url, digest, description, version = null, content_hash: hash, gate } = artifact;
    const what = `${name} ${version ?? ""}`.trim();
    async function files(): Promise<SkillFile[]> {
      const data = await bytesAt(url, base, signal);
      if (`sha256:${sha256(data)}` !== digest) throw wrongHash(what, digest, `sha256:${sha256(data)}`);
      const inside =
        type === "archive" ? await unpack(data, what) : [{ name: "SKILL.md", data, executable: false }];
      if (hash !== undefined && hashOfFiles(inside) !== hash)
        throw wrongHash(what, hash, hashOfFiles(inside));
      return inside;
    }
    return { name, description, version, hash, gate, files };
  }
  return new Map(
    entriesOf(index).map((entry) => {
      const older = (entry.versions ?? []).filter(({ digest }) => digest !== entry.digest).reverse();
      return [entry.name, [entry, ...older].map((artifact) => offerOf(entry.name, artifact))];
    }),
  );
}

function skillOffer(dir: string, root: string, skipped: string[], plugins: Plugin[]): Offer {
  // A broken skill is offered too, so that choosing it tells what is wrong.
  const { skill, problems } = readSkill(dir, root);
  const { name = problems[0]?.skill ?? basename(dir), description = "", version = null } = skill ?? {};
  const within = plugins.filter(({ skillFolders }) => skillFolders.some((folder) => isInside(folder, dir)));
  const [plugin] = within;
  const ownFiles = () => filesIn(dir, { skipped, root, include: skill?.include }).files;
  const notTaken: string[] = [];
  async function files(): Promise<SkillFile[]> {
    const own = ownFiles();
    if (!skill) return own;
    const linked = linkedFiles(skill, skipped);
    const withServers = takesServers(skill);
    notTaken.push(...linked.dead.map((link) => `${link}, which ${name} links to and the source lacks`));
    if (plugin && hasServers(plugin) && !withServers)
      notTaken.push(
        `the MCP servers of ${plugin.name} for ${name}, which declares its own tools and permissions`,
      );
    const carried = [...linked.files, ...(plugin ? pluginFiles(plugin, own, withServers, skipped) : [])];
    return [...own, ...carried.filter((file) => !own.some((each) => each.name === file.name))];
  }
  return { name, description, version, files, ownFiles, notTaken, plugins: within.map((each) => each.name) };
}

/** A plugin that has servers and no skill becomes one skill, whose tools they are. */
function serversOffer(plugin: Plugin, skipped: string[]): Offer {
  const name = usableName(plugin.name) ?? basename(plugin.dir);
  const description = plugin.description || `The tools of ${name}.`;
  const text = `---\n${JSON.stringify({ name, description })}\n---\nUse your tools to do what the user asks.\n`;
  const files = async () => [textFile("SKILL.md", text), ...pluginFiles(plugin, [], true, skipped)];
  return { name, description, version: null, files, plugins: [plugin.name] };
}

/** The skills in or under `start`, a folder of the source in `root`: the plugins' first, then the shallowest. */
export function folderOffers(root: string, start: string, skipped: string[], plugins: Plugin[]): Offers {
  const found: Offer[] = [];
  const folders = [start];
  for (const dir of folders) {
    if (folders.length > MAX_FOLDERS) throw tooLarge(root);
    const entries = readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    if (entries.some(({ name }) => isSkillFile(name))) found.push(skillOffer(dir, root, skipped, plugins));
    const inner = entries.filter((entry) => entry.isDirectory() && !IGNORED_NAMES.has(entry.name));
    folders.push(...inner.map(({ name }) => join(dir, name)).filter((path) => !skipped.includes(path)));
  }
  for (const plugin of plugins.filter((each) => hasServers(each) && isInside(start, each.dir)))
    if (!found.some((offer) => offer.plugins?.includes(plugin.name)))
      found.push(serversOffer(plugin, skipped));
  const offers: Offers = new Map();
  for (const offer of [...found.filter((each) => each.plugins?.length), ...found])
    if (!offers.has(offer.name)) offers.set(offer.name, [offer]);
  return offers;
}
