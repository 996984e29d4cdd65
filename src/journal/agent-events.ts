// What an agent step adds to the journal. Its conversation, skills, grants and files are all read back from these.
import type { ToolSpec } from "../model/types.ts";
import type { Access } from "../skill/access.ts";
import type { FileRef } from "../skill/result.ts";

/** A small text is held in `text`. Any other content is in the file store, under `hash`. */
export type FileState =
  | {
      kind: "file";
      hash: string;
      size: number;
      mode: number;
      text?: string;
      /** For a file of the user's that holds a secret: the hash of a copy with stars, which is the one to show. */
      starred?: string;
      /** Only that copy is stored. */
      withheld?: true;
    }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number };

export interface FileChange {
  /** From the workspace's root, with forward slashes. */
  path: string;
  /** Absent for a path that was added. */
  before?: FileState;
  /** Absent for a path that was deleted. */
  after?: FileState;
  /** Somebody else has changed it too, so `undo` leaves it alone. */
  conflict?: true;
  /** It changed while a command ran, when the user may have edited it too, so `undo` keeps what it replaces. */
  by_command?: true;
  /** What somebody else had put there between two of the run's own changes. */
  overwritten?: FileState;
}

/** What a command did to a repository in the user's folder. */
export interface GitChange {
  /** The path of its `.git`. */
  repository: string;
  /** `HEAD`, a ref, `:PATH` for an entry of the index, or `.git` for a repository that was made or removed. */
  name: string;
  before?: string;
  after?: string;
  conflict?: true;
}

/** What changed in a workspace while an agent worked. */
export interface WorkspaceChanges {
  /** The user's folder. Absent for a private workspace. */
  folder?: string;
  changes: FileChange[];
  git?: GitChange[];
  /** Caches and dependency folders, whose changes aren't recorded. */
  left_out?: string[];
}

/** An agent step of an earlier run, whose conversation a thread's next turn goes on with. */
export interface ConversationLink {
  run_id: string;
  step: string;
}

/** A skill whose instructions are in force in a conversation. Its version is in the run's pins. */
export interface ActiveSkill {
  name: string;
  /** What `$ARGUMENTS` stood for when it was loaded. */
  arguments: string;
  /** The hash of the body that the model was given. */
  body: string;
  /** A person approved what it may do outside the workspace. */
  approved?: true;
}

/** How an event changes a conversation's state. It is part of that event, so that both are stored or neither. */
export interface AgentUpdate {
  /** All of the active skills, oldest first. */
  skills?: ActiveSkill[];
  /** What a person has granted for the thread, and for this turn alone. Each is the whole of its kind. */
  granted?: Access;
  granted_once?: Access;
  /** The user's folder, from when it becomes the workspace. */
  folder?: string;
  /** Files that are put in a private workspace, and are no change of the agent's. */
  files?: Record<string, FileState>;
  /** What earlier turns deleted from a private workspace, so that the first skill's files don't come back. */
  deleted?: string[];
  /** Read-only files beside the workspace: attachments, and outputs that were too long to show. */
  inputs?: FileRef[];
  workspace?: WorkspaceChanges;
  /** `workspace` puts back what this run had changed. */
  undoes?: string;
  /** The user's own words, which compaction keeps. */
  said?: string[];
  /** The ids of the messages that were sent while the agent worked, and that it has now been shown. */
  heard?: string[];
  /** What the model was last told of the date, its folders and its access. */
  environment?: string;
  /** The hash of what the model was last told of the application's instructions and values. */
  briefing?: string;
  /** What it was last told of the user's memories. */
  memories?: string;
  /** The commands that were left running in the background. */
  background?: string[];
}

/** Marks a model call as a turn of an agent. Such a call holds only the messages that are in no earlier event. */
export interface AgentTurn {
  /** Present when the turn begins the step's conversation, as is the call's `system`. */
  opening?: { tools: ToolSpec[]; continues?: ConversationLink };
  /** The address of each tool call in the reply. */
  calls: string[];
}
