import type { FileState, WorkspaceChanges } from "../journal/agent-events.ts";
import type { WorkspaceMount } from "../sandbox/shell/types.ts";

/** The folder that an agent works in, from when a step begins or goes on until it ends or waits. */
export interface Workspace {
  /** How a sandbox is given the folder. It is known before anything is on disk. */
  readonly mount: Pick<WorkspaceMount, "host" | "named">;
  /**
   * Puts a private workspace on disk, or takes the snapshot of the user's folder that `capture` compares with.
   * Call it before anything changes the folder, and before reading a private one. Later calls cost nothing.
   */
  prepare(): Promise<void>;
  /**
   * The host paths inside it that a sandbox must hide, and those that it must keep read-only. `revision` changes
   * when the user has made more of them. Call `prepare` first.
   */
  restrictions(): Pick<WorkspaceMount, "hidden" | "readOnly"> & { revision: number };
  /** A file's bytes, or a folder's entries with `/` after each folder. Follows no link out of the workspace. */
  read(path: string): Promise<{ data: Buffer } | { entries: string[] } | undefined>;
  /** Makes or replaces a file and the folders above it, and keeps the mode of one that is there. */
  write(path: string, data: Uint8Array | string): Promise<void>;
  /**
   * What has changed since the last capture, with the contents stored. `paths` says that nothing else can have
   * changed. A secret's bytes are stored as stars, except in what undo must put back in the user's folder.
   */
  capture(options?: { paths?: string[]; secrets?: string[] }): Promise<WorkspaceChanges | undefined>;
  /**
   * Does work whose processes may change any file. In the user's folder, only this and `write` make changes of the
   * run's, and the settings, skills and git hooks that the work makes are set aside.
   */
  track<T>(work: () => Promise<T>): Promise<T>;
  /** A sentence about each path that has been set aside since the last call. */
  takeReports(): string[];
  /** Removes a private workspace, or a named one's snapshot, from the disk. Call it once the last capture is in the journal. */
  close(): Promise<void>;
}

export interface PrivateWorkspace extends Workspace {
  /** Puts more files there, before or after `prepare`, without their being changes. */
  add(states: Record<string, FileState>): Promise<void>;
}
