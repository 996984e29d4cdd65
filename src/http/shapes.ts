// Zod schemas of the API's requests and replies, for validation and for the OpenAPI document.
import { z } from "zod";
import { RIGHTS } from "../access/principal.ts";
import type { Json, JsonObject } from "../base/json.ts";

/** Bodies are parsed from JSON, so their values need no walk to prove it. */
export const json = z.unknown() as z.ZodType<Json>;
export const object = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;
export const label = z.string().min(1).max(200);
export const whole = z.coerce.number().int().min(0);
export const limit = z.coerce.number().int().min(1).max(500).default(50);
export const rights = z.array(z.enum(RIGHTS));
export const turns = z
  .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.string() }))
  .max(1000);
export const status = z.enum(["success", "error", "no_skill", "waiting", "running"]);

const text = z.string();
const int = z.number().int();
/** Replies may gain fields. */
export const reply = z.looseObject;

export const Failure = reply({ code: text, message: text, details: object });
export const File = reply({
  name: text,
  hash: text,
  size: int,
  scratch: z.literal(true).optional().describe("An agent made it on the way, and it is no deliverable"),
});
export const waitId = label
  .optional()
  .describe("The id of the wait that this answers. A closed one is a 409");
export const Wait = reply({
  id: text,
  reason: z.enum(["input", "approval", "access", "outcome", "timer", "event"]),
  step: text,
  skill: text.optional(),
  params: object
    .optional()
    .describe(
      "The exact parameters. For access: hosts, read, write, env, packages, workspace, command, shared_by or server",
    ),
  action: text.optional().describe("What an approval lets happen, in the run's language"),
  by_other: z.literal(true).optional().describe("Somebody other than the one who asked must approve"),
  why: text.optional().describe("An agent's reason for wanting access, in its own words"),
  param: text.optional().describe("The parameter that needs a value"),
  question: text.optional().describe("An agent's question, in its own words. Answer it with resume's reply"),
  choices: z.array(text).optional(),
  due_at: int.optional().describe("When a timer ends or a wait times out, in milliseconds since the epoch"),
  zone: text.optional().describe("The run's time zone, to show due_at in"),
  event: text.optional().describe("The name of the event that it waits for"),
  key: text.optional(),
  schema: object.optional().describe("What the event's payload must fit"),
});
export const Plan = reply({ intent: text, steps: z.array(reply({ id: text })) });
const Usage = reply({
  model_calls: int,
  prompt_tokens: int,
  completion_tokens: int,
  cached_tokens: int.optional(),
});
const Step = reply({
  id: text,
  skill: text,
  status: z.enum(["success", "error", "skipped"]),
  data: json.optional(),
  summary: text.optional(),
  error: Failure.optional(),
});
export const Run = reply({
  run_id: text,
  status,
  answer: text,
  plan: Plan.nullable(),
  steps: z.array(Step),
  usage: Usage,
  output: json.optional(),
  files: z.array(File).optional(),
  waiting: z.array(Wait).optional(),
  error: Failure.optional(),
  resumable: z.boolean().optional(),
  thread: text.optional(),
});
export const Accepted = reply({ run_id: text, status });
export const RunSummary = reply({
  run_id: text,
  kind: z.enum(["ask", "call", "run"]),
  status,
  request: text,
  answer: text.optional(),
  user: text.optional(),
  tenant: text.optional(),
  thread: text.optional(),
  started_at: int,
  updated_at: int,
  waiting: z.array(Wait).optional(),
});
export const Trace = reply({
  run_id: text,
  status,
  input: object,
  plan: Plan.nullable(),
  steps: z.array(reply({ id: text, skill: text, status: text })),
  model_calls: z.array(object),
  context_accesses: z.array(object),
  usage: Usage,
  answer: text,
});
export const Why = reply({
  chain: z.array(reply({ step: text, skill: text, field: text, value: json, from: z.array(int) })),
  unresolved: z.array(object),
  reason: text.optional(),
});
export const Problem = reply({
  path: text,
  line: int.optional(),
  severity: z.enum(["error", "warning"]),
  message: text,
  fix: text.optional(),
  skill: text.optional(),
});
export const SkillCard = reply({
  name: text,
  description: text,
  version: text.optional(),
  kind: text,
  status: z.enum(["draft", "active", "deprecated"]),
  domain: z.array(text),
  depends_on: z.array(text),
});
export const Skill = SkillCard.extend({
  body: text,
  input_schema: object.optional(),
  output_schema: object.optional(),
  permissions: object,
  effects: z.enum(["none", "read", "write"]),
  problems: z.array(Problem),
});
export const Routing = reply({
  decision: z.enum(["pick", "shortlist", "none"]),
  confidence: z.number(),
  candidates: z.array(reply({ skill: text, score: z.number(), reasons: z.array(text) })),
  shortlist: z.array(text),
});
export const Token = reply({
  id: text,
  user: text,
  role: text.nullable(),
  tenant: text.optional(),
  rights,
  created_at: int,
  expires_at: int.nullable(),
});
export const Refusal = reply({ error: Failure });

/** The shapes that the OpenAPI document names. */
export const NAMED = {
  Failure,
  File,
  Wait,
  Plan,
  Usage,
  Step,
  Run,
  Accepted,
  RunSummary,
  Trace,
  Why,
  Problem,
  SkillCard,
  Skill,
  Routing,
  Token,
  Refusal,
};
