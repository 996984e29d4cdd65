// Records what one run's tools change in the user's folder. The folder is looked at before and after each of them,
// so that what anybody else changes in between isn't taken for the run's.
import * as fs from "node:fs";
import { unlessFailing } from "../base/unless-failing.ts";
import type { FileChange, GitChange, WorkspaceChanges } from "../journal/agent-events.ts";
import type { FileStore } from "../journal/store.ts";
import { isSameState, mergeChanges } from "./changes.ts";
import { starSecrets } from "./contents.ts";
import {
  mergeGitChanges,
  type Repositories,
  readRepositories,
  refChanges,
  stagedChanges,
} from "./git-state.ts";
import { inTurn } from "./in-turn.ts";
import { OpenWork } from "./open-work.ts";
import { envLinkTargets } from "./protected.ts";
import { type Recorded, recover } from "./recovery.ts";
import { hasLabel, hiding, renamed, renamedInGit } from "./secret-names.ts";
import { loadTree, packTree, Snapshots } from "./snapshots.ts";
import { leftOutOf, markUnread, scanFolder, type Tree } from "./tree.ts";
import { setAsideLeftBy } from "./unchecked.ts";
import { writeWhole } from "./whole-files.ts";

export interface RecorderOptions {
  /** The real path of the user's folder. */
  folder: string;
  /** The state folder. */
  home: string;
  files: FileStore;
  runId: string;
}

/** Undefined while commands have left no process behind. Otherwise a mark that stays the same while those sleep. */
export type Activity = () => string | undefined;

const FILES_AT_ONCE = 16;

export class Recorder {
  readonly work: OpenWork;
  /** One for each of the run's steps that is at work. */
  readonly activities = new Set<Activity>();
  readonly #options: RecorderOptions;
  readonly #snapshots: Snapshots;
  readonly #oneAtATime = inTurn();
  #tree: Tree | undefined;
  #repositories: Repositories | undefined;
  #isRecovered = false;
  /** The number of commands under way. */
  #commands = 0;
  /** The background's mark when the whole folder was last looked at. */
  #mark = "";
  /** What the next capture gives. */
  #own: Recorded = { changes: [], git: [] };
  /** What was left out before or after a command, which may have deleted it. */
  readonly #leftOut = new Set<string>();
  /** Every change that was seen, whoever made it. */
  #seen: FileChange[] = [];
  /** The hashes of the contents that the run left with a secret in them. */
  readonly #withheld = new Set<string>();
  #hasSecretNames = false;

  constructor(options: RecorderOptions) {
    this.#options = options;
    this.#snapshots = new Snapshots(options.home, options.folder);
    this.work = new OpenWork(this.#snapshots.openOf(options.runId));
  }

  /** Copies the folder's files, unless an earlier turn did. Each tool brings up to date what it may change. */
  start(lastEventAt: number): Promise<Tree> {
    return this.#oneAtATime.run(async () => {
      if (this.#tree) return this.#tree;
      await this.#recover(lastEventAt);
      this.#snapshots.enter(this.#options.runId);
      // The index is replaced and never written in place, so a hard link keeps it as it is without a copy.
      const [{ index }, snapshot] = [this.#snapshots, this.work.pathOf("snapshot")];
      unlessFailing(() => fs.linkSync(index, snapshot));
      const linked = loadTree(snapshot);
      const tree = linked ?? loadTree(index) ?? (await this.#scan(new Map())).tree;
      if (!linked) for (const path of [snapshot, index]) writeWhole(path, packTree(tree));
      this.#tree = tree;
      return tree;
    });
  }

  /** Whether a process of the run may have changed something since the whole folder was last looked at. */
  get mayHaveWorked(): boolean {
    return this.#commands > 0 || (this.#mark !== "" && this.#mark !== this.#activity());
  }

  /** Records a file tool's write. `path` has no link on its way. */
  write(path: string, write: () => void): Promise<void> {
    return this.#oneAtATime.run(async () => {
      this.#attribute(await this.#look([path]));
      this.work.append({ writing: path });
      try {
        write();
      } finally {
        const own = await this.#look([path]);
        this.work.append({ own });
        this.#own.changes.push(...own);
      }
    });
  }

  /** Records work that may change anything. `check` is called once it has ended, before the folder is looked at. */
  async track<T>(work: () => Promise<T>, check: () => void): Promise<T> {
    await this.#oneAtATime.run(async () => {
      await this.#lookAtAll();
      this.work.processesBegin();
      this.#commands++;
    });
    try {
      return await work();
    } finally {
      await this.#oneAtATime.run(async () => {
        try {
          const mark = this.#activity();
          check();
          await this.#lookAtAll();
          this.#mark = mark;
          if (this.#commands === 1 && !mark) this.work.processesEnded();
        } finally {
          this.#commands--;
        }
      });
    }
  }

  /** A step that never started gets only what a killed process left. */
  capture(lastEventAt: number, secrets: string[]): Promise<WorkspaceChanges | undefined> {
    return this.#oneAtATime.run(async () => {
      await this.#recover(lastEventAt);
      // A change that somebody has made on top of the run's is known as a conflict from here on.
      if (this.#tree && this.mayHaveWorked) await this.#lookAtAll();
      else if (this.#tree) this.#attribute(await this.#look(this.#own.changes.map(({ path }) => path)));
      const now = new Map(this.#seen.map(({ path, after }) => [path, after]));
      const merged = mergeChanges(this.#own.changes).map((change): FileChange => {
        const isOvertaken = now.has(change.path) && !isSameState(now.get(change.path), change.after);
        return isOvertaken ? { ...change, conflict: true } : change;
      });
      const own = { changes: merged, git: mergeGitChanges(this.#own.git) };
      const { changes, git } = await this.#publish(own, secrets);
      this.#own = { changes: [], git: [] };
      const leftOut = new Set([...this.#leftOut, ...leftOutOf(this.#tree ?? new Map())]);
      const left_out = [...leftOut].map(hiding(secrets)).sort();
      if (changes.length + git.length + left_out.length === 0) return undefined;
      const { folder } = this.#options;
      return { folder, changes, ...(git.length > 0 && { git }), ...(left_out.length > 0 && { left_out }) };
    });
  }

  /** Call it once all that was captured is in the journal. */
  discard(): void {
    if (this.#tree) markUnread(this.#tree, this.#withheld);
    if (this.#tree) writeWhole(this.#snapshots.index, packTree(this.#tree));
    // The index only spares a scan. It mustn't name a secret, nor rely on contents that are about to be dropped.
    if (this.#hasSecretNames || (!this.#tree && this.#withheld.size > 0))
      fs.rmSync(this.#snapshots.index, { force: true });
    this.work.remove();
    if (this.#tree) this.#snapshots.dropReplaced(this.#seen, this.#tree);
    this.#snapshots.drop(this.#withheld);
  }

  /** The changes of a process that was killed, or is still at work, which aren't in the journal. */
  async unjournalled(lastEventAt: number, secrets: string[]): Promise<Recorded> {
    return this.#publish(await this.#leftBehind(lastEventAt), secrets);
  }

  #leftBehind(lastEventAt: number): Promise<Recorded> {
    setAsideLeftBy(this.work);
    return recover(this.work, this.#options.folder, lastEventAt, (tree) => this.#scan(tree));
  }

  async #recover(lastEventAt: number): Promise<void> {
    if (!this.#isRecovered && fs.existsSync(this.work.folder)) {
      this.#own = await this.#leftBehind(lastEventAt);
      this.work.restartWith({ recovered: this.#own.changes, git: this.#own.git });
    }
    this.#isRecovered = true;
  }

  #activity(): string {
    return [...this.activities].map((activity) => activity() ?? "").join("");
  }

  #scan(tree: Tree, only?: string[]) {
    const secrets = envLinkTargets(this.#options.folder, tree);
    const rules = this.#snapshots.rules((host) => secrets.includes(host));
    return scanFolder(rules, tree, only);
  }

  async #look(only?: string[]): Promise<FileChange[]> {
    const { tree, changes } = await this.#scan(this.#tree as Tree, only);
    this.#tree = tree;
    for (const change of changes) this.#seen.push(change);
    return changes;
  }

  #attribute(changes: FileChange[]): void {
    if (changes.length === 0) return;
    const own = this.mayHaveWorked && changes.map((change): FileChange => ({ ...change, by_command: true }));
    this.work.append(own ? { own } : { others: changes });
    if (own) this.#own.changes = this.#own.changes.concat(own);
  }

  async #lookAtAll(): Promise<void> {
    this.#attribute(await this.#look());
    for (const path of leftOutOf(this.#tree as Tree)) this.#leftOut.add(path);
    const { folder } = this.#options;
    const before = this.#repositories;
    const after = readRepositories(folder, this.#tree as Tree, before);
    this.#repositories = after;
    const moved = refChanges(before?.refs ?? {}, after.refs);
    let git: GitChange[] = [];
    if (before && this.#commands > 0)
      git = [...moved, ...stagedChanges(folder, before, after, this.work.folder)];
    // A commit beside a background command is far likelier the user's than that command's.
    else if (before && this.mayHaveWorked) git = moved.map((change) => ({ ...change, conflict: true }));
    if (moved.length + git.length > 0) this.work.append({ refs: after.refs, git });
    this.#own.git = this.#own.git.concat(git);
  }

  /** Puts each change's contents in the file store. One whose earlier content is lost or damaged can't be undone. */
  async #publish({ changes, git }: Recorded, secrets: string[]): Promise<Recorded> {
    const { files } = this.#options;
    const publish = async (change: FileChange): Promise<FileChange> => {
      const published = { ...change };
      for (const side of ["before", "after", "overwritten"] as const) {
        const state = change[side];
        if (state?.kind !== "file") continue;
        const path = this.#snapshots.objectOf(state.hash);
        if (!fs.existsSync(path)) {
          published.conflict = true;
          continue;
        }
        const data = secrets.length > 0 ? await fs.promises.readFile(path) : undefined;
        const starred = data && starSecrets(data, secrets) ? (await files.add({ data })).hash : undefined;
        // Undo never puts back what the run left, so that needn't be stored with its secret.
        if (starred && side === "after") {
          published.after = { ...state, starred, withheld: true };
          this.#withheld.add(state.hash);
          continue;
        }
        if (starred) published[side] = { ...state, starred };
        if ((await files.add({ path })).hash !== state.hash) published.conflict = true;
      }
      return published;
    };
    const limit = inTurn(FILES_AT_ONCE);
    const stored = await Promise.all(changes.map((change) => limit.run(() => publish(change))));
    const hide = hiding(secrets);
    const hidden = { changes: renamed(stored, hide), git: renamedInGit(git, hide) };
    this.#hasSecretNames ||= secrets.length > 0 && hasLabel(hidden);
    return hidden;
  }
}
