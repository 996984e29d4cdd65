// A thread's own workspace, which any worker can build from the journal.
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { join } from "node:path";
import { SkillwinchError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import type { FileChange, FileState, WorkspaceChanges } from "../journal/agent-events.ts";
import type { FileStore } from "../journal/store.ts";
import { wayTo } from "./changes.ts";
import { create, MOST_BYTES_IN_MEMORY, type RegularFile, starSecrets } from "./contents.ts";
import { pathFrom, readIn, readRegularFile, writeIn } from "./files.ts";
import { inTurn } from "./in-turn.ts";
import { isCache, isEnvName } from "./left-out.ts";
import { childOf, leftOutOf, lstatOf, modeOf, type ScanRules, scanFolder, type Tree } from "./tree.ts";
import type { PrivateWorkspace } from "./types.ts";

export interface PrivateOptions {
  /** Where it is to be. The folder isn't made yet. */
  root: string;
  files: FileStore;
  /** `null` stands for a file of `copyOf` that was deleted. */
  state: Record<string, FileState | null>;
  /** A skill's folder, whose files are there as writable copies. They are changes only once they are changed. */
  copyOf?: string;
}

/** A text up to this size travels in its event, which saves the file store's sync to the disk. */
const MOST_TEXT_BYTES = 8192;
const MOST_FILE_BYTES = 2 * 1024 ** 3 - 1;

function stateOf(data: Buffer, mode: number): RegularFile {
  const isText = data.length <= MOST_TEXT_BYTES && isUtf8(data) && !data.includes(0);
  return {
    kind: "file",
    hash: sha256(data),
    size: data.length,
    mode,
    ...(isText && { text: data.toString() }),
  };
}

/** A download is often saved under the end of its address, where a token may stand. */
function withNamesStarred(change: FileChange, secrets: string[]): FileChange {
  const starred = (name: string): string => {
    const bytes = Buffer.from(name);
    return starSecrets(bytes, secrets) ? bytes.toString() : name;
  };
  const masked = { ...change, path: starred(change.path) };
  for (const side of ["before", "after"] as const) {
    const state = change[side];
    if (state?.kind === "link") masked[side] = { ...state, target: starred(state.target) };
  }
  return masked;
}

/** A command may have left folders that can't be written to, such as Go's module cache. */
function removeTree(host: string): void {
  if (lstatOf(host)?.isDirectory()) {
    fs.chmodSync(host, 0o700);
    for (const entry of fs.readdirSync(host, { withFileTypes: true }))
      if (entry.isDirectory()) removeTree(join(host, entry.name));
  }
  fs.rmSync(host, { recursive: true, force: true, maxRetries: 2 });
}

export function openPrivateWorkspace({
  root: given,
  files,
  state,
  copyOf,
}: PrivateOptions): PrivateWorkspace {
  const oneAtATime = inTurn();
  const initial = new Map(Object.entries(state));
  /** The skill's files whose content isn't in the file store, by hash. */
  const originals = new Map<string, string>();
  const written = new Set<string>();
  let root = given;
  let tree: Tree = new Map();
  let prepared: Promise<void> | undefined;

  const rules = (keep: ScanRules["keep"]): ScanRules => ({
    root,
    keep,
    leavesOut: (path, stats) =>
      stats.isDirectory() ? isCache(join(root, path)) : stats.size > MOST_FILE_BYTES,
  });

  function copySkill(source: string, folder: string, copied: Map<string, FileState | null>): void {
    for (const entry of fs.readdirSync(join(source, folder), { withFileTypes: true })) {
      const path = childOf(folder, entry.name);
      const [from, to] = [join(source, path), join(root, path)];
      if (entry.isDirectory()) {
        if ([".git", ".skillwinch"].includes(entry.name) || isCache(from)) continue;
        fs.mkdirSync(to);
        copySkill(source, path, copied);
      } else if (initial.has(path) || isEnvName(entry.name)) continue;
      else if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
      else if (entry.isFile()) {
        const data = fs.readFileSync(from);
        const copy = stateOf(data, (modeOf(fs.statSync(from)) & 0o777) | 0o600);
        fs.writeFileSync(to, data);
        fs.chmodSync(to, copy.mode);
        copied.set(path, copy);
        if (copy.text === undefined) originals.set(copy.hash, from);
      }
    }
  }

  /** Whatever is in the way is replaced, so that nothing is written through a link. */
  async function place(states: Map<string, FileState | null>): Promise<void> {
    const paths = [...states.keys()].sort();
    for (const path of paths) {
      if (path.split(/[/\\]/).includes("..") || pathFrom(root, join(root, path)) !== path || !path)
        throw new SkillwinchError("WORKSPACE_INVALID", `${path} is not a path inside the workspace.`);
      const wanted = states.get(path);
      for (const step of wayTo(path)) {
        const host = join(root, step);
        const next = step === path ? wanted : ({ kind: "folder", mode: 0 } as const);
        if (next?.kind === "folder" && lstatOf(host)?.isDirectory()) continue;
        if (!wanted && step !== path) break;
        removeTree(host);
        if (next) await create(host, next, files);
      }
    }
    for (const path of paths.reverse()) {
      const folder = states.get(path);
      if (folder?.kind === "folder") fs.chmodSync(join(root, path), folder.mode);
    }
  }

  /** Takes files into the record as they are, without their being changes. */
  async function adopt(states: Map<string, FileState | null>, only?: string[]): Promise<void> {
    const known = rules(async (path) => states.get(path) ?? undefined);
    ({ tree } = await scanFolder(known, tree, only));
  }

  async function build(): Promise<void> {
    removeTree(given);
    fs.mkdirSync(given, { recursive: true, mode: 0o700 });
    root = fs.realpathSync.native(given);
    const copied = new Map<string, FileState | null>();
    if (copyOf) copySkill(copyOf, "", copied);
    await place(initial);
    await adopt(new Map([...copied, ...initial]));
  }

  const keepMasked =
    (secrets: string[]): ScanRules["keep"] =>
    async (path, stats, old) => {
      const host = join(root, path);
      if (stats.size > MOST_BYTES_IN_MEMORY && secrets.length === 0)
        return { kind: "file", ...(await files.add({ path: host })), mode: modeOf(stats) };
      const data = unlessFailing(() => readRegularFile(host));
      if (!data) return undefined;
      const same = (next: RegularFile) =>
        old?.kind === "file" && old.hash === next.hash && old.mode === next.mode;
      let next = stateOf(data, modeOf(stats));
      if (!same(next) && secrets.length > 0) {
        starSecrets(data, secrets);
        next = stateOf(data, next.mode);
      }
      if (same(next)) return old;
      if (next.text === undefined) await files.add({ data });
      return next;
    };

  async function capture(
    paths: string[] | undefined,
    secrets: string[],
  ): Promise<WorkspaceChanges | undefined> {
    const only = paths && [...paths.map((path) => pathFrom(root, join(root, path))), ...written];
    written.clear();
    const scan = await scanFolder(rules(keepMasked(secrets)), tree, only);
    for (const { before } of scan.changes) {
      const original = before?.kind === "file" && originals.get(before.hash);
      if (original) await files.add({ path: original });
    }
    const [leftBefore, leftOut] = [new Set(leftOutOf(tree)), leftOutOf(scan.tree)];
    tree = scan.tree;
    if (scan.changes.length === 0 && leftOut.every((path) => leftBefore.has(path))) return undefined;
    const changes = scan.changes.map((change) => withNamesStarred(change, secrets));
    return { changes, ...(leftOut.length > 0 && { left_out: leftOut }) };
  }

  const prepare = () => {
    prepared ??= oneAtATime.run(build);
    return prepared;
  };

  return {
    mount: { host: given, named: false },
    prepare,
    restrictions: () => ({ hidden: [], readOnly: [], revision: 0 }),
    track: (work) => work(),
    takeReports: () => [],
    async add(more) {
      const states = new Map(Object.entries(more));
      for (const [path, each] of prepared ? [] : states) initial.set(path, each);
      if (!prepared) return;
      await prepared;
      await oneAtATime.run(() => place(states).then(() => adopt(states, [...states.keys()])));
    },
    async read(path) {
      await prepare();
      return readIn(root, path);
    },
    async write(path, data) {
      await prepare();
      written.add(writeIn(root, path, data));
    },
    capture: async ({ paths, secrets = [] } = {}) =>
      prepared && oneAtATime.run(() => capture(paths, secrets)),
    close: async () => prepared && oneAtATime.run(async () => removeTree(given)),
  };
}
