import type { Json, JsonObject } from "../base/json.ts";
import type { AnySchema, InputOf, OutputOf, StandardSchema } from "../base/standard-schema.ts";
import type { Language } from "../language/detect.ts";
import type { SkillContext } from "./context.ts";

/** A skill that the application defines in code. It runs in the application's own process. */
export interface HostSkill<Params = JsonObject, Data = Json> {
  name: string;
  description: string;
  version?: string;
  tags?: string[];
  priority?: number;
  status?: "draft" | "active" | "deprecated";
  triggers?: string[] | { keywords?: string[]; intent_patterns?: string[] };
  examples?: string[];
  not_for?: string[];
  roles?: string[];
  /** A JSON Schema, or a Standard Schema such as Zod's. */
  input_schema?: AnySchema;
  output_schema?: AnySchema;
  depends_on?: string[];
  effects?: "none" | "read" | "write";
  idempotent?: boolean;
  approval?: "always" | "other" | "never";
  execution?: { timeout_seconds?: number; concurrency?: number; cache_seconds?: number };
  retry_policy?: { max_retries?: number; backoff_seconds?: number };
  /** The names of tools defined in code that it may call. */
  tools?: string[];
  /** The skill as code, in place of `instructions`. It gets checked parameters, and a throw fails the step. */
  run?(params: Params, context: SkillContext): Data | Promise<Data>;
  instructions?: string;
  /** The model that follows `instructions` gets no built-in tools. */
  text_only?: boolean;
  /** `run` takes from `context.request` what its parameters leave open, so no word of a request counts as unused. */
  reads_request?: boolean;
  /** The built-in tools that its agent is refused, such as `Bash` or `write_file`. */
  "disallowed-tools"?: string[];
  /** Gives the short text that stands in for the data when a prompt has no room. A throw is only logged. */
  summarize_result?(data: Data): string | Promise<string>;
  /** Gives the text that the user reads for this data. A throw is logged, and the step still succeeds. */
  render?(data: Data, language: Language): string | Promise<string>;
}

/** A tool that the application defines in code. A skill gets it by naming it under `tools`. */
export interface HostTool<Input = JsonObject> {
  name: string;
  description: string;
  input_schema?: AnySchema;
  output_schema?: AnySchema;
  /** `write` by default, which makes a write of each skill that names the tool and doesn't say otherwise. */
  effects?: "none" | "read" | "write";
  /** Gets checked input and gives JSON. A throw reaches the skill as an error. Stop when `signal` aborts. */
  run(
    input: Input,
    call: { user?: string; role?: string; tenant?: string; request_id: string; signal: AbortSignal },
  ): unknown;
}

/** A skill whose name, parameters and data the compiler knows, so that `call` is checked. */
export interface TypedSkill<Name extends string = string, Params = unknown, Data = unknown>
  extends HostSkill {
  name: Name;
  /** Exists only for the compiler. */
  readonly types?: { params: Params; data: Data };
}

type WithSchemas<Name, Params, Returned, Data> = Omit<
  HostSkill<Params, Data>,
  "name" | "run" | "input_schema" | "output_schema"
> & {
  name: Name;
  run?(params: Params, context: SkillContext): Returned | Promise<Returned>;
};

/**
 * Standard Schemas type the functions and `call`. With JSON Schemas, give `Params` and `Data` yourself.
 * @example defineSkill({ name: "ping", description: "Says pong.", run: () => "pong" });
 */
export function defineSkill<
  const Name extends string,
  Input extends StandardSchema,
  Output extends StandardSchema,
>(
  skill: WithSchemas<Name, OutputOf<Input>, InputOf<Output>, OutputOf<Output>> & {
    input_schema: Input;
    output_schema: Output;
  },
): TypedSkill<Name, InputOf<Input>, OutputOf<Output>>;
export function defineSkill<const Name extends string, Input extends StandardSchema, Data = Json>(
  skill: WithSchemas<Name, OutputOf<Input>, Data, Data> & { input_schema: Input; output_schema?: JsonObject },
): TypedSkill<Name, InputOf<Input>, Data>;
export function defineSkill<Params = JsonObject, Data = Json>(skill: HostSkill<Params, Data>): HostSkill;
export function defineSkill(skill: object): HostSkill {
  return skill as HostSkill;
}

/** @example defineTool({ name: "now", description: "The time.", effects: "none", run: Date.now }); */
export function defineTool<Input extends StandardSchema>(
  tool: HostTool<OutputOf<Input>> & { input_schema: Input },
): HostTool;
export function defineTool<Input = JsonObject>(tool: HostTool<Input>): HostTool;
export function defineTool(tool: object): HostTool {
  return tool as HostTool;
}
