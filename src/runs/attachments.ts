import { basename, dirname, extname, posix } from "node:path";
import { checkSize, refuseFile, storePath } from "../journal/local-files.ts";
import type { FileStore } from "../journal/store.ts";
import type { FileRef } from "../skill/result.ts";
import type { Attachment } from "./api.ts";

export const MAX_ATTACHMENTS = 1000;
const MAX_PLACE_LENGTH = 1000;
/** File systems take 255, and a name that is taken gains a number. */
const MAX_NAME_BYTES = 250;

function isFileName(name: string): boolean {
  return /^[^\p{Cc}]{1,200}$/u.test(name) && !/^\.+$/.test(name);
}

async function storeOne(
  attachment: Attachment,
  files: Pick<FileStore, "add">,
  remote: boolean,
): Promise<FileRef> {
  if (typeof attachment === "string") {
    if (remote) throw refuseFile("A remote caller can't name a path. Upload the file instead.");
    return storePath(attachment, files);
  }
  const name = basename(attachment.name.replaceAll("\\", "/"));
  if (Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw refuseFile(`${JSON.stringify(name)} is too long for a file name. Shorten it.`);
  if (!isFileName(name)) throw refuseFile(`${JSON.stringify(attachment.name)} is no file name.`);
  if (!("data" in attachment)) return { name, hash: attachment.hash, size: attachment.size };
  const data = typeof attachment.data === "string" ? Buffer.from(attachment.data) : attachment.data;
  checkSize(name, data.length);
  return { name, ...(await files.add({ data })) };
}

/** Copies attachments into the store, so that the run outlives them. Each gets a name that `taken` lacks. */
export async function storeAttachments(
  attachments: Attachment[],
  files: Pick<FileStore, "add">,
  remote = false,
  taken: FileRef[] = [],
): Promise<FileRef[]> {
  if (attachments.length > MAX_ATTACHMENTS)
    throw refuseFile(`A run takes up to ${MAX_ATTACHMENTS} attachments.`);
  const stored: FileRef[] = [];
  for (const attachment of attachments) stored.push(await storeOne(attachment, files, remote));
  const places = placesOf(attachments.map((each) => (typeof each === "string" ? each : placeWanted(each))));
  return namedApart(
    stored.map((file, index) => (places[index]?.includes("/") ? { ...file, place: places[index] } : file)),
    taken,
  );
}

function placeWanted(attachment: Exclude<Attachment, string>): string {
  return ("place" in attachment && attachment.place) || attachment.name;
}

/**
 * Relative paths that keep the files' layout. Those that are absolute, or that lead out of the current folder, are
 * taken from the folder that they have in common. A path that is unsafe or clashes with an earlier one gives none.
 */
function placesOf(paths: string[]): (string | undefined)[] {
  const split = paths.map((path) => posix.normalize(path.replaceAll("\\", "/")).split("/"));
  const isOutside = ([first = ""]: string[]) => /^(|\.\.|~|[a-z]:)$/i.test(first);
  const used = new Map<string, "file" | "folder">();
  return split.map((parts) => {
    const peers = isOutside(parts) ? split.filter(([first]) => first === parts[0]) : [];
    const isShared = (part: string, at: number) =>
      peers.every((peer) => at < peer.length - 1 && peer[at] === part);
    const own = parts.slice(peers.length > 0 ? parts.findIndex((part, at) => !isShared(part, at)) : 0);
    const kept = own.filter((part) => part !== "..");
    const folders = kept.slice(0, -1).map((_, at) => kept.slice(0, at + 1).join("/"));
    const place = kept.join("/");
    const clashes = used.has(place) || folders.some((folder) => used.get(folder) === "file");
    if (clashes || place.length > MAX_PLACE_LENGTH || !kept.every(isFileName)) return undefined;
    for (const folder of folders) used.set(folder, "folder");
    used.set(place, "file");
    return place;
  });
}

/**
 * Gives each file a name that means only that file. One that was given by its bare name keeps it, and
 * others of that name take their folder's in front, so `old/r.txt` beside `r.txt` is `old-r.txt`.
 */
function namedApart(files: FileRef[], taken: FileRef[]): FileRef[] {
  const uses = new Map<string, number>();
  for (const { name } of [...taken, ...files]) uses.set(name, (uses.get(name) ?? 0) + 1);
  const names = new Set(taken.map(({ name }) => name));
  return files.map((file) => {
    const folder = uses.get(file.name) === 1 ? "." : basename(dirname(file.path ?? "."));
    const wanted = /^\.*$/.test(folder) ? file.name : `${folder}-${file.name}`;
    const extension = extname(wanted);
    let name = wanted;
    for (let copy = 2; names.has(name) || (name !== file.name && uses.has(name)); copy++)
      name = `${basename(wanted, extension)}-${copy}${extension}`;
    names.add(name);
    // Results speak of a file by its path, which mustn't read as another file's name.
    return name !== file.name && file.path === file.name
      ? { ...file, name, path: `./${file.path}` }
      : { ...file, name };
  });
}
