import type { JsonObject } from "../base/json.ts";
import type { JsonSchema } from "../base/schema.ts";
import type { Access } from "./access.ts";

/** What is kept in memory for every skill: enough to list it, order it and decide who may see it. */
export interface SkillCard {
  name: string;
  description: string;
  /** The skill's folder, a workflow's file, or empty for a skill defined in code. */
  path: string;
  version?: string;
  kind: Entry["kind"];
  /** The folders between the root and the skill. */
  domain: string[];
  status: "draft" | "active" | "deprecated";
  roles?: string[];
  priority: number;
  depends_on: string[];
  /** Whether the router and the planner may choose it. */
  model_invocable: boolean;
  /** Whether a person may call it as `/name`. */
  user_invocable: boolean;
  /** Changes whenever the text that describes the skill may have changed. */
  fingerprint: string;
}

/** One skill, whichever layout it was read from. Plain JSON, with every default filled in. */
export interface Skill extends SkillCard {
  title?: string;
  owner?: string;
  tags: string[];
  keywords: string[];
  intent_patterns: string[];
  examples: string[];
  not_for: string[];
  body: string;
  entry: Entry;
  /** The root that it was found under; its body may link to other files there. */
  root: string;
  input_schema?: JsonSchema;
  output_schema?: JsonSchema;
  tools: ToolDeclaration[];
  /** The names by which its body refers to its arguments, in their order. */
  arguments?: string[];
  allowed_tools?: string[];
  disallowed_tools?: string[];
  /** Its model gets no built-in tools. */
  text_only?: boolean;
  /** Its code takes from the user's own words what its parameters leave open. */
  reads_request?: boolean;
  /** Folders elsewhere in its root that count as its own, each under its last name. */
  include?: string[];
  /** What a person has granted its agent for as long as its files stay the same. */
  access?: Access;
  requires: { programs: string[]; env: string[] };
  /** Whether its code may run where the operating system has no sandbox. */
  trusted: boolean;
  /** What it has been granted. `effects`, `idempotent` and `approval` are the granted ones too. */
  permissions: Permissions;
  /** The tools of the application's own that it has been granted. A trusted skill gets all that it names. */
  host_tools?: string[];
  /** What it asks for, while no person has granted that. */
  requested?: Grant;
  /** The content hash for which a person granted what it asks for. */
  granted_for?: string;
  /** It is the last good version of a skill whose files now have an error. */
  stands_in?: boolean;
  effects: "none" | "read" | "write";
  /** Whether the manifest gave `effects`. If not, its permissions and tools decide. */
  effects_stated?: boolean;
  idempotent: boolean;
  /** `other` always waits, for somebody other than the one who asked. */
  approval?: "always" | "other" | "never";
  execution: { timeout_seconds: number; concurrency?: number; memory_mb: number; cache_seconds: number };
  retry_policy: { max_retries: number; backoff_seconds: number };
}

export type Grant = Pick<Skill, "permissions" | "host_tools" | "effects" | "idempotent" | "approval">;

/** A skill frozen at one content hash, which a run keeps from its start to its end. */
export interface PinnedSkill extends Skill {
  hash: string;
  /** An unchanging copy of its folder, under the folder's own name. Empty where it has no folder. */
  dir: string;
  /** An unchanging copy of its own node_modules. Absent where its packages are to be installed, or it has none. */
  modules?: string;
  /** The hashes of the stored files that its prose links to, by their paths from its folder. */
  linked?: Record<string, string>;
  /** The folder of the project that pinned it, and whether it lay in one of the roots that are always trusted. */
  origin?: { project: string; trusted_root: boolean };
}

export type Entry =
  | { kind: "code"; convention: "main" | "handler" | "executor"; runtime: "node" | "python"; file: string }
  | { kind: "template"; template: string }
  | { kind: "instructions" }
  /** `source` is the workflow file's text, which plan/ reads. */
  | { kind: "workflow"; source: string }
  /** Defined in the host application's code, and run in its process. */
  | { kind: "host" }
  | { kind: "mcp"; server: McpServer; tool: string };

export interface Permissions {
  network: { allow: string[]; deny: string[] };
  env: { allow: string[]; plain: string[] };
  /** Absolute paths. */
  filesystem: { read: { allow: string[] }; write: { allow: string[] } };
}

export type McpServer = (
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; headers?: Record<string, string> }
) & {
  /** Whether the server is told that it may ask the user questions. */
  elicitation?: boolean;
};

export interface ToolDeclaration {
  name: string;
  description: string;
  input_schema?: JsonSchema;
  output_schema?: JsonSchema;
  source:
    | { kind: "http"; url: string; method?: string; headers?: Record<string, string>; body?: JsonObject }
    | { kind: "script"; file: string }
    | { kind: "knowledge"; folder: string }
    | { kind: "mcp"; server: McpServer; tool?: string }
    /** A function that `file` exports; its arguments are the input schema's properties. */
    | { kind: "function"; file: string; runtime: "node" | "python" }
    /** A tool that the host application defines in code under this name. */
    | { kind: "host" };
}

export interface Problem {
  path: string;
  line?: number;
  severity: "error" | "warning";
  message: string;
  fix?: string;
  skill?: string;
  /** A cycle or a missing skill in `depends_on`. */
  code?: "DEPENDENCY";
  /** Who may hear of it: those who may see every skill that it names. */
  roles?: string[];
}

/** The roles that see all of these skills, or undefined if everyone does. */
export function rolesOfAll(cards: Pick<SkillCard, "roles">[]): string[] | undefined {
  const restricted = cards.find((card) => card.roles);
  return restricted?.roles?.filter((role) => cards.every((card) => isVisibleTo(card, role)));
}

export function alwaysAsks({ approval }: Pick<Skill, "approval">): boolean {
  return approval === "always" || approval === "other";
}

export function isVisibleTo(card: Pick<SkillCard, "roles">, role: string | undefined): boolean {
  return card.roles === undefined || (role !== undefined && card.roles.includes(role));
}

export function isRoutableFor(card: SkillCard, role: string | undefined): boolean {
  return card.status === "active" && card.model_invocable && isVisibleTo(card, role);
}

/** Whether a model carries the skill out, in a conversation. */
export function isPrompt({ entry }: Skill): boolean {
  return entry.kind === "template" || entry.kind === "instructions";
}

/** Whether a thread's next turn can go on with the skill's agent. */
export function holdsConversation({ kind, text_only, output_schema }: Skill): boolean {
  return kind === "instructions" && !text_only && !output_schema;
}

/** Whether the skill takes its input as text, so that earlier results reach it without a parameter. */
export function readsProse(skill: Skill): boolean {
  return skill.entry.kind === "code" ? skill.entry.convention === "executor" : isPrompt(skill);
}

/** What `skillwinch.yaml` sets for one skill. */
export type SkillSettings = Partial<Omit<Grant, "permissions" | "host_tools">> & {
  permissions?: unknown;
  execution?: Partial<Skill["execution"]>;
};
