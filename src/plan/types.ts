import type { Json, JsonObject } from "../base/json.ts";
import type { Skill } from "../skill/manifest.ts";

interface StepBase {
  id: string;
  /** The steps that must have ended before this one starts. When absent, all earlier ones. */
  after?: string[];
  /** A later step to jump to, or `end`. */
  next?: string;
  on_error?: "continue";
  approval?: boolean | "other";
  /** After this long with no decision, the approval counts as denied. */
  approval_timeout_seconds?: number;
  /** Where a workflow file declares the step. */
  line?: number;
}

export interface SkillStep extends StepBase {
  skill: string;
  params: JsonObject;
  /** The parameters that a caller gave. They are values, so nothing in them is a placeholder. */
  literal?: string[];
  /** The parameters for which the request says something that couldn't be read. Each is asked for, even if optional. */
  unread?: string[];
  sub_task?: string;
  confidence?: number;
  /** The earlier steps whose results it is shown, and the attachments that it is given. */
  needs?: string[];
  timeout_seconds?: number;
  adjustable?: string[];
  /** For each adjustable parameter, the workflow input that replaces it when given. */
  adjusted_by?: Record<string, string>;
  then?: "replan";
  /** More skills for the same agent step. */
  with?: string[];
  /** The step gets no built-in tools. */
  text_only?: boolean;
  /** It is `text_only` because its model is too small for tools, although its task may call for them. */
  tools_withheld?: true;
  /** The step goes on with the thread's conversation. */
  continues?: true;
  /** The skill's own steps, where it is a workflow. Filled in when the plan is prepared. */
  workflow?: Plan;
}

export interface ParallelStep extends StepBase {
  parallel: Step[];
  /** The branches run one after another. A failed one still doesn't stop the rest. */
  in_turn?: true;
}

export interface SwitchStep extends StepBase {
  switch: { condition: string; next: string }[];
  default_next?: string;
}

export interface ForEachStep extends StepBase {
  /** A list, or a placeholder for one. */
  for_each: Json;
  /** The variable that holds the item. */
  as: string;
  /** Filled in when the plan is prepared, if the workflow gives none. */
  concurrency?: number;
  step: Step;
}

/** Each value is a duration or a time, or a placeholder for one. */
export type TimerStep = StepBase & ({ sleep: Json } | { until: Json; before?: Json });

export interface EventStep extends StepBase {
  wait_for: { event: string; key?: Json; timeout?: Json; schema?: JsonObject };
}

export type WaitStep = TimerStep | EventStep;
export type Step = SkillStep | ParallelStep | SwitchStep | ForEachStep | WaitStep;

/** What the engine runs, whether a model, a rule or a workflow file made it. */
export interface Plan {
  intent: string;
  origin: "model" | "rules" | "workflow" | "call";
  steps: Step[];
  output?: Json;
  output_line?: number;
}

export interface SkillLookup {
  (name: string): Skill | undefined;
  /** A sentence on why a name gives nothing, or on what it may be a misspelling of. */
  hint?(name: string): string;
}

/** A required value that nobody has given, or one that couldn't be read. */
export interface Question {
  step: string;
  skill: string;
  param: string;
  title?: string;
  description?: string;
}
