// What is on disk of a stretch of work in the user's folder whose changes aren't in the journal yet. It outlasts a kill.
//
//   snapshot    the tree when the work began
//   log         what has been seen since, one entry a line
//   alive       is there while the run's processes may be at work, and its time is their heartbeat
//   protected   the protected paths that the user had
//   reports     what has been set aside, until the agent is told
//   warnings    what was set aside after a kill, until the user is told
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../base/hash.ts";
import { namesIn, statOf } from "../base/paths.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import type { FileChange, GitChange } from "../journal/agent-events.ts";
import { tempParent } from "../sandbox/process/temp-root.ts";
import type { RefsByRepository } from "./git-state.ts";
import { writeWhole } from "./whole-files.ts";

export interface LogEntry {
  /** What the run changed, and what somebody else did. */
  own?: FileChange[];
  others?: FileChange[];
  /** What a killed process had changed before the snapshot. */
  recovered?: FileChange[];
  git?: GitChange[];
  /** The refs as they were last seen. */
  refs?: RefsByRepository;
  /** A file tool is about to write this path. */
  writing?: string;
}

const HEARTBEAT_MS = 50;
/** A process works on until some moment before its next heartbeat, and its commands a moment longer. */
export const LAST_MOMENTS_MS = 2 * HEARTBEAT_MS;
const SIGN = "at-work-";

export class OpenWork {
  readonly folder: string;
  #heartbeat: NodeJS.Timeout | undefined;
  #sign: string | undefined;

  constructor(folder: string) {
    this.folder = folder;
  }

  pathOf(name: "snapshot" | "log" | "alive" | "protected" | "reports" | "warnings" | "checked"): string {
    return join(this.folder, name);
  }

  append(entry: LogEntry): void {
    fs.appendFileSync(this.pathOf("log"), `${JSON.stringify(entry)}\n`, { mode: 0o600 });
  }

  /** A line that a kill cut short is left out. */
  entries(): LogEntry[] {
    const lines = unlessFailing(() => fs.readFileSync(this.pathOf("log"), "utf8").split("\n")) ?? [];
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  restartWith(entry: LogEntry): void {
    writeWhole(this.pathOf("log"), `${JSON.stringify(entry)}\n`);
    this.processesEnded();
    fs.rmSync(this.pathOf("snapshot"), { force: true });
  }

  /** The time of the last heartbeat, if processes are at work or were when the run was killed. */
  get aliveAt(): number | undefined {
    return statOf(this.pathOf("alive"))?.mtimeMs;
  }

  processesBegin(): void {
    if (this.#heartbeat) return;
    const alive = this.pathOf("alive");
    fs.writeFileSync(alive, "");
    if (!fs.existsSync(this.#signPath)) fs.symlinkSync(this.folder, this.#signPath);
    const beat = () => unlessFailing(() => fs.utimesSync(alive, new Date(), new Date()));
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  processesEnded(): void {
    this.stopHeartbeat();
    for (const path of [this.pathOf("alive"), this.#signPath]) unlessFailing(() => fs.unlinkSync(path));
  }

  stopHeartbeat(): void {
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
  }

  remove(): void {
    this.processesEnded();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** A link to this folder, by which the user's processes with another state folder find it. */
  get #signPath(): string {
    this.#sign ??= join(tempParent(), SIGN + sha256(this.folder).slice(0, 32));
    return this.#sign;
  }
}

/** The work that is open in a state folder, and any other of this user's whose processes may be at work. */
export function allOpenWork(home: string): OpenWork[] {
  const inside = (folder: string) =>
    unlessFailing(() => namesIn(folder).map((name) => join(folder, name))) ?? [];
  const signs = (unlessFailing(() => inside(tempParent())) ?? []).filter((path) =>
    path.startsWith(join(dirname(path), SIGN)),
  );
  const signed = signs.flatMap((sign) => {
    if (!fs.existsSync(sign)) unlessFailing(() => fs.unlinkSync(sign));
    return unlessFailing(() => fs.readlinkSync(sign)) ?? [];
  });
  const own = inside(join(home, "workspaces")).flatMap((base) => inside(join(base, "open")));
  return [...new Set([...own, ...signed])].map((folder) => new OpenWork(folder));
}
