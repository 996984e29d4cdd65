// Starts the runs that need no planner: one skill, or a workflow.

import { existsSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { asText, type JsonObject } from "../base/json.ts";
import { tenantOf } from "../base/owner.ts";
import { mapPaths } from "../base/schema.ts";
import { checkedParams } from "../engine/gates.ts";
import { storeNamedFiles } from "../journal/local-files.ts";
import type { RunRecord } from "../journal/record.ts";
import { languageOf } from "../language/detect.ts";
import { openRunLibrary, type RunLibrary } from "../library/run-library.ts";
import { withAgentsInTurn } from "../plan/agent-steps.ts";
import { describeProblem, type PreparedPlan, preparePlan } from "../plan/prepare.ts";
import type { Step } from "../plan/types.ts";
import { freshId } from "../planner/arrange.ts";
import { refuseAssistant } from "../planner/assistant.ts";
import { pathsAmong } from "../planner/params/named-files.ts";
import { storeWrittenFiles } from "../planner/params/written-files.ts";
import { alwaysAsks, isVisibleTo, type Skill } from "../skill/manifest.ts";
import { skillNotFound } from "../skill/not-found.ts";
import { parseInput } from "../skill/parse-values.ts";
import { readWorkflow } from "../skill/read-workflow.ts";
import type { CallResult, StartOptions } from "./api.ts";
import type { Runtime } from "./runtime.ts";
import { jsonInput, type StartDetails, startRun } from "./starting.ts";

function found({ lookup }: RunLibrary, name: string, what: string): Skill {
  const skill = lookup(name);
  if (!skill) throw skillNotFound(name, lookup.hint?.(name), what);
  return skill;
}

function refuseProblems(problems: PreparedPlan["problems"]): void {
  if (problems.length === 0) return;
  const described = problems.map(describeProblem);
  throw new InputError("PLAN_INVALID", described.join(" "), { problems: described });
}

/** A path outside what the skill may write names an input, so it must be there. */
function refuseMissingFiles(skill: Skill, params: JsonObject, { attachments = [] }: StartOptions): void {
  const attached = attachments.map((each) => basename(typeof each === "string" ? each : each.name));
  mapPaths(params, skill.input_schema, (path) => {
    if (skill.permissions.filesystem.write.allow.length > 0 || attached.includes(path) || existsSync(path))
      return path;
    throw new InputError("SKILL_INVALID_PARAMS", `The file ${path} doesn't exist.`);
  });
}

async function startDetails(
  runtime: Runtime,
  runLibrary: RunLibrary,
  prepared: PreparedPlan,
  input: JsonObject,
  options: StartOptions,
): Promise<StartDetails> {
  const { plan, skills } = prepared;
  refuseAssistant(prepared, runtime, options);
  return {
    language: languageOf(Object.values(input).map(asText).join(" ")),
    named_files: options.remote
      ? []
      : await storeNamedFiles(pathsAmong(input, prepared), runtime.store.files),
    planned: {
      type: "planned",
      plan: options.workspace === undefined ? plan : withAgentsInTurn(plan, runLibrary.lookup),
      pins: await runLibrary.pin(skills.values()),
      named_files: await storeWrittenFiles(prepared, runtime),
      dropped: [],
      questions: [],
      replans: 0,
    },
  };
}

/** Runs one skill with exactly these parameters. Its `depends_on` is not added. */
export async function call(
  runtime: Runtime,
  name: string,
  given: JsonObject,
  options: StartOptions,
): Promise<CallResult> {
  const params = jsonInput(given, "The parameters");
  const record = await startRun(runtime, { kind: "call", request: name, params }, options, async () => {
    const runLibrary = await openRunLibrary(runtime.library, {
      role: options.role ?? runtime.settings.role,
      tenant: tenantOf(options, runtime.settings),
      drafts: true,
    });
    const skill = found(runLibrary, name, "skill");
    await parseInput(runtime.executor.resources.hostSkills.get(skill.name), checkedParams(skill, params));
    if (!options.remote) refuseMissingFiles(skill, params, options);
    const step = { id: freshId(skill.name, []), skill: skill.name, params, literal: Object.keys(params) };
    const prepared = preparePlan({ intent: skill.name, origin: "call", steps: [step] }, runLibrary.lookup);
    refuseProblems(prepared.problems);
    return startDetails(runtime, runLibrary, prepared, params, options);
  });
  return resultOfCall(record);
}

function resultOfCall(record: RunRecord): CallResult {
  const { runId: run_id, stop, plan } = record;
  const skill = plan?.intent ?? "";
  if (stop?.type === "run_waiting") return { run_id, status: "waiting", skill, waiting: record.waits };
  const { result, stalled } = record.steps.get(plan?.steps[0]?.id ?? "") ?? {};
  const error = stop?.error ?? { code: "RUN_INTERRUPTED", message: "The run has not ended.", details: {} };
  return { run_id, ...(result ?? stalled ?? { status: "error", skill, error }) };
}

function workflowInFile(path: string, role: string | undefined): Skill {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new InputError("SKILL_NOT_FOUND", `The file ${path} doesn't exist.`);
  const { skill, problems } = readWorkflow(resolve(path), dirname(resolve(path)));
  refuseProblems(
    problems.filter(({ severity }) => severity === "error").map((problem) => ({ ...problem, step: "" })),
  );
  if (skill && isVisibleTo(skill, role) && skill.status !== "deprecated") return skill;
  throw new InputError("SKILL_NOT_FOUND", `The workflow in ${path} is deprecated, or not open to this role.`);
}

/** Run by name, a workflow is no step of a plan, so its own `approval` goes on a first step whose denial ends it. */
function gated(steps: Step[], { approval: declared }: Skill): Step[] {
  const [first, ...rest] = steps;
  const approval = declared === "other" ? declared : true;
  if (first && !first.on_error)
    return [{ ...first, approval: first.approval === "other" ? "other" : approval }, ...rest];
  return [{ id: freshId("approval", steps), parallel: [], approval }, ...steps];
}

/** Runs a workflow, by its name or its file. */
export function run(
  runtime: Runtime,
  name: string,
  given: JsonObject,
  options: StartOptions,
): Promise<RunRecord> {
  const params = jsonInput(given, "The input");
  const role = options.role ?? runtime.settings.role;
  return startRun(runtime, { kind: "run", request: name, params }, options, async () => {
    const runLibrary = await openRunLibrary(runtime.library, {
      role,
      tenant: tenantOf(options, runtime.settings),
      drafts: options.drafts,
    });
    const workflow =
      /\.ya?ml$/i.test(name) && !options.remote
        ? workflowInFile(name, role)
        : found(runLibrary, name, "workflow");
    if (workflow.kind !== "workflow")
      throw new InputError("INPUT_INVALID", `${workflow.name} is a skill, not a workflow. Use call.`);
    const prepared = preparePlan(workflow, runLibrary.lookup);
    refuseProblems(prepared.problems);
    const input = checkedParams(prepared.skills.get(workflow.name) ?? workflow, params);
    const plan = alwaysAsks(workflow)
      ? { ...prepared.plan, steps: gated(prepared.plan.steps, workflow) }
      : prepared.plan;
    return { ...(await startDetails(runtime, runLibrary, { ...prepared, plan }, input, options)), input };
  });
}
