// Writes changes as a unified diff.
import { isUtf8 } from "node:buffer";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { FileChange, FileState } from "../journal/agent-events.ts";
import type { FileStore } from "../journal/store.ts";
import { contentOf } from "./contents.ts";

const MOST_BYTES_COMPARED = 2 * 1024 ** 2;
/** Comparing takes time by the square of the number of lines that differ. */
const MOST_EDITS = 3000;

const sizeOf = (state: FileState | undefined) => (state?.kind === "file" ? state.size : 0);

/** Undefined for content that isn't shown as text. */
async function textOf(state: FileState | undefined, files: FileStore): Promise<string | undefined> {
  if (state?.kind === "link") return `link to ${state.target}\n`;
  if (state?.kind !== "file") return "";
  if (state.size > MOST_BYTES_COMPARED) return undefined;
  const data = await contentOf({ ...state, hash: state.starred ?? state.hash }, files).catch(() => undefined);
  return data && isUtf8(data) && !data.includes(0) ? data.toString() : undefined;
}

async function diffOfOne({ path, before, after }: FileChange, files: FileStore): Promise<string> {
  const [from, to] = [before, after].map((state) =>
    state && "mode" in state ? state.mode.toString(8) : undefined,
  );
  const mode = from && to && from !== to ? `Mode of ${path} changed from ${from} to ${to}\n` : "";
  if (before?.kind === "file" && after?.kind === "file" && before.hash === after.hash) return mode;
  const [oldText, newText] = [await textOf(before, files), await textOf(after, files)];
  const sizes = `${sizeOf(before)} bytes before, ${sizeOf(after)} after`;
  if (oldText === undefined || newText === undefined)
    return `${mode}Content of ${path} is not shown: ${sizes}\n`;
  if (oldText === newText) return mode;
  const [oldName, newName] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const options = {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
    maxEditLength: oldText && newText ? MOST_EDITS : 1e9,
  };
  const patch = createTwoFilesPatch(oldName, newName, oldText, newText, undefined, undefined, options);
  return mode + (patch ?? `Content of ${path} differs in too many lines to show: ${sizes}\n`);
}

export async function diffOf(changes: FileChange[], files: FileStore): Promise<string> {
  let diff = "";
  for (const change of changes) diff += await diffOfOne(change, files);
  return diff;
}
