import type { Readable, Writable } from "node:stream";
import type { Failure } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { SkillContext } from "../skill/context.ts";
import type { PinnedSkill } from "../skill/manifest.ts";
import type { Isolation, SkillResult } from "../skill/result.ts";
import type { Limits } from "./limits/watchdog.ts";
import type { GuestPaths, Shell, ShellOptions, WorkspaceMount } from "./shell/types.ts";

export interface SandboxOptions {
  home: string;
  /** Its .env files stay unreadable, and its settings unwritable, inside a declared path. */
  projectDir?: string;
  /** Where the variables that skills declare are looked up. */
  env: Record<string, string | undefined>;
  maxWorkers?: number;
  idleSeconds?: number;
  limits?: Partial<Limits>;
  /** `process` behaves as on a system with no sandbox. `external` says that the whole host is already confined. */
  isolation?: "process" | "external";
  /** Called once, before the first skill's code runs with no sandbox. */
  onUnconfined?: () => void;
}

/** What sandboxed code may ask of the host. A rejection becomes an exception inside the skill. */
export interface HostServices {
  llm?: (prompt: string, files?: string[]) => Promise<string>;
  ask: SkillContext["ask"];
  toolNames: string[];
  callTool(name: string, input: JsonObject): Promise<Json>;
  preferences: SkillContext["preferences"];
  listEarlier(): { id: string; skill: string }[];
  readEarlier(id: string): SkillResult | undefined;
  /** Gets `context.log`, what the skill prints, and the progress of installing its dependencies. */
  log(message: string): void;
}

/** The files of one call. Nothing touches the disk until it is used. */
export interface JobFolders {
  /** Hands a host file in, read-only, and gives its path as the skill sees it. */
  handIn(name: string, hostPath: string): string;
  /** Paths as the skill sees them. */
  skillDir: string;
  outputDir: string;
  /** The regular files now in the output folder, by relative name. Links are never followed. */
  outputs(): Promise<{ name: string; hostPath: string }[]>;
  /** Puts a file in the output folder, such as an image from an MCP server. Refuses a name that leaves it. */
  writeOutput(name: string, content: string | Uint8Array): Promise<void>;
  dispose(): Promise<void>;
}

interface Job {
  skill: PinnedSkill;
  /** Tells users apart across tenants. No two share a worker. */
  user: string | undefined;
  workspace: JobFolders;
  /** Aborting ends the job's processes; the promise then rejects with the signal's reason. */
  signal: AbortSignal;
  /** Called when the job has its process and the skill's code is about to run. Time limits start here. */
  onStart?: () => void;
}

export interface CodeJob extends Job {
  /** The skill's entry point, or a function that one of its files exports. */
  target:
    | { kind: "entry"; userInput?: string }
    | { kind: "function"; file: string; runtime: "node" | "python"; name: string };
  params: JsonObject;
  context: Pick<
    SkillContext,
    | "request"
    | "sub_task"
    | "language"
    | "now"
    | "zone"
    | "attachments"
    | "history"
    | "values"
    | "request_id"
    | "user"
    | "tenant"
  >;
  host: HostServices;
}

export type CodeOutcome =
  /** `value` may be an envelope. `summary` and `rendered` are made from the data inside it. */
  | { ended: "returned"; value: Json; summary?: string; rendered?: string }
  | { ended: "threw"; error: Failure }
  /** The process died or was ended for passing a limit, so a write may or may not have happened. */
  | { ended: "crashed"; error: Failure };

export interface CommandJob extends Job {
  /** Never goes through a shell unless it names one. Runs in the output folder. */
  argv: string[];
  stdin?: string;
  log(message: string): void;
}

export interface ProgramJob {
  skill: PinnedSkill;
  /** Runs in the skill's folder. */
  argv: string[];
  env?: Record<string, string>;
  /** Gets its stderr, refused connections, and the progress of installing the skill's packages. */
  log(message: string): void;
  /** Stops the wait for that install. */
  signal?: AbortSignal;
}

/** A long-lived program, such as an MCP server. It is outside the pool, and doesn't keep the host alive. */
export interface Program {
  stdin: Writable;
  stdout: Readable;
  /** Says why it ended. Never rejects. */
  ended: Promise<string>;
  /** The last connection that it was refused. */
  readonly refused?: Failure;
  kill(): void;
}

export interface Sandbox {
  readonly isolation: Exclude<Isolation, "host">;
  readonly paths: GuestPaths;
  /** With a mount, the skill's jobs work in that folder itself, so `outputs` lists nothing. */
  workspace(skill: PinnedSkill, mount?: WorkspaceMount): JobFolders;
  shell(options: ShellOptions): Shell;
  /** A unique host path, not yet made, that goes when the sandbox closes. */
  scratchPath(): string;
  /** Rejects with a `SkillwinchError` when the code could not be started, so nothing has happened. */
  call(job: CodeJob): Promise<CodeOutcome>;
  command(job: CommandJob): Promise<{ exitCode: number; stdout: string; stderr: string }>;
  start(job: ProgramJob): Promise<Program>;
  close(): Promise<void>;
}
