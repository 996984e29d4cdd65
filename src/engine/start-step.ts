import { SkillwinchError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { canonicalJson, type Json, type JsonObject } from "../base/json.ts";
import { answersAt, questionAt } from "../call/answers.ts";
import { StepPaused } from "../call/outcome.ts";
import type { StepView } from "../context/step-view.ts";
import { type StepAt, viewForStep } from "../context/view-for-step.ts";
import { auditAs } from "../context/views.ts";
import { isModelOutage, isOutcome } from "../journal/causes.ts";
import type { EventBody } from "../journal/events.ts";
import type { RunLog } from "../journal/log.ts";
import type { RunRecord } from "../journal/record.ts";
import { recordedModel } from "../journal/recorded-model.ts";
import { placeOf, resolveParams } from "../journal/scope.ts";
import { loadStored, storedBytesIn, withinAllowance } from "../journal/stored-values.ts";
import { isWaitStep, labelOf } from "../plan/addresses.ts";
import { MAX_MESSAGE_BYTES } from "../sandbox/worker/protocol.ts";
import { isPrompt } from "../skill/manifest.ts";
import { parseInput } from "../skill/parse-values.ts";
import { type ErrorResult, errorResult } from "../skill/result.ts";
import { answeringStep } from "../synthesizer/compose.ts";
import { phrasesFor } from "../synthesizer/notes.ts";
import type { Perform } from "./actions.ts";
import { agentHost } from "./agent-host.ts";
import { callIfKnown, skippedCall } from "./dry-run.ts";
import { askApproval, checkedParams, needsApproval, outcomeWait, settledWrite } from "./gates.ts";
import { openStep } from "./group-steps.ts";
import { refuseServerPaths } from "./remote-paths.ts";
import { modelFor } from "./run-model.ts";
import { askForHost, askForPaths, withServerAccess } from "./server-access.ts";
import type { EngineServices } from "./services.ts";
import { waitStep } from "./wait-step.ts";

export async function startStep(
  address: string,
  services: EngineServices,
  log: RunLog,
  signal: AbortSignal,
  perform: Perform,
): Promise<EventBody> {
  const { record } = log;
  const place = placeOf(record, address);
  const { step } = place;
  try {
    if (isWaitStep(step))
      return (
        askApproval(record, address, step, {}) ?? (await waitStep(address, step, place, record, services))
      );
    if (!("skill" in step))
      return askApproval(record, address, step, {}) ?? openStep(address, place, record, {});
    const pinned = await services.library.open(record.pins[step.skill] ?? "");
    // A conversation's skill got its parameters when the conversation began.
    const skill = step.continues ? { ...pinned, input_schema: undefined } : pinned;
    const resolved = resolveParams(
      record,
      place,
      step,
      skill.entry.kind === "code" ? loadForSandbox : loadStored,
    );
    const gated = needsApproval(record, address, step, skill);
    // A person is shown the parameters as the skill will get them, and never invalid ones.
    const params = gated || step.workflow ? checkedParams(skill, resolved, record.start.dry_run) : resolved;
    const at = { address, place, step, skill };
    refuseServerPaths(record, at, params);
    if (gated && !step.continues && !record.start.dry_run)
      await parseInput(services.executor.resources.hostSkills.get(skill.name), params);
    // A write that stopped to ask a question, or for access, wasn't cut off.
    const { decision, decided } = record.steps.get(address) ?? {};
    const answered = decision?.verdict === "answered" || (decision && decided?.reason === "access");
    const held =
      (answered ? undefined : settledWrite(record, at, params)) ??
      askApproval(record, address, step, params, skill);
    if (held) return held;
    const lost = (await services.revoked?.(record, skill)) ?? [];
    if (lost.length > 0) return refusedForNow(at, lost);
    const asked = skill.kind === "mcp" ? askForPaths(record, at, services) : undefined;
    if (asked) return asked;
    return step.workflow
      ? openStep(address, place, record, params)
      : await runSkill(at, params, services, log, signal, perform);
  } catch (error) {
    if (error instanceof StepPaused) return { type: "step_paused", step: address };
    if (!isOutcome(error, signal)) throw error;
    const result = errorResult(labelOf(step), error.code, error.message, error.details);
    return { type: "step_finished", step: address, result };
  }
}

/** The step stalls and doesn't fail, so no replan goes round the refusal, and a new grant lets the run go on. */
function refusedForNow({ address, skill }: StepAt, lost: string[]): EventBody {
  const message = `${skill.name} was not run, because it has lost what it had when the run began: ${lost.join("; ")}. Allow that again and resume the run, or cancel it.`;
  const result = errorResult(skill.name, "SKILL_PERMISSION_DENIED", message, { revoked: lost });
  return { type: "step_stalled", step: address, result };
}

/** Refuses what the sandbox would refuse, before it has filled the memory. */
function loadForSandbox(record: RunRecord, value: Json): Json {
  if (storedBytesIn(record, value) <= MAX_MESSAGE_BYTES) return loadStored(record, value);
  throw new SkillwinchError(
    "SKILL_INVALID_PARAMS",
    `The skill's input is over ${MAX_MESSAGE_BYTES / 2 ** 20} MB. Loop over the data, or read its items one by one from context.steps.`,
  );
}

/** The step's own limit, or what is left of that of a nested workflow around it. */
function timeLeft(record: RunRecord, { step, place, skill }: StepAt): number | undefined {
  let seconds = step.timeout_seconds;
  for (let { owner } = place; owner; ) {
    const outer = placeOf(record, owner);
    const limit = "skill" in outer.step ? outer.step.timeout_seconds : undefined;
    const since = Math.max(record.steps.get(owner)?.opened?.at ?? 0, record.workingSince);
    const left = limit === undefined ? undefined : Math.round(limit * 1000 - (Date.now() - since)) / 1000;
    if (left !== undefined && left <= 0)
      throw new SkillwinchError("SKILL_TIMEOUT", `${owner} took over ${limit} s.`);
    if (left !== undefined) seconds = Math.min(left, seconds ?? skill.execution.timeout_seconds);
    owner = outer.owner;
  }
  return seconds;
}

async function runSkill(
  at: StepAt,
  params: JsonObject,
  services: EngineServices,
  log: RunLog,
  signal: AbortSignal,
  perform: Perform,
): Promise<EventBody> {
  const { executor, files, tokenBudget } = services;
  const { record, emit } = log;
  const { address, step } = at;
  const skill = at.skill.kind === "mcp" ? withServerAccess(record, at.skill) : at.skill;
  const { runId, start } = record;
  const { name, version, hash } = skill;
  const model = modelFor(services, record, name);
  const timeoutSeconds = timeLeft(record, at);
  const write = skill.effects === "write" && !start.dry_run;
  const identity = [runId, record.startedAt, address, write ? canonicalJson(params) : ""];
  const requestId = sha256(identity.join("\n")).slice(0, 32);
  const started: EventBody = {
    type: "step_started",
    step: address,
    skill: name,
    version,
    hash,
    params,
    request_id: requestId,
    write,
    ...(isPrompt(skill) && { agent: true }),
  };
  const before = record.steps.get(address);
  const goesOn = before?.started?.agent === true && !before.result;
  if (!goesOn || before.stalled) emit(await withinAllowance(started, record, files));
  // Loaded on first use, so that a process which runs only code never pays for it.
  const agent = isPrompt(skill)
    ? (await import("../agent/agent.ts")).agentFor(agentHost(at, services, log, perform))
    : undefined;
  // A stored result knows nothing of the conversation, the user's folder or the other skills.
  const usesCache =
    !agent || !(goesOn || step.continues || step.with || start.workspace || start.memories?.length);
  const skipped = (cause: "writes" | "needsWrite") =>
    skippedCall(record, name, checkedParams(skill, params, true), cause);
  if (write) await log.flush();
  else if (skill.effects === "write")
    return { type: "step_finished", step: address, result: skipped("writes") };

  const streams = answeringStep(record) === address;
  if (streams && record.streamed) emit({ type: "answer_text", text: "", restart: true });
  const answers = answersAt(record, address);
  const call = (view: StepView) =>
    executor.execute({
      skill:
        usesCache || skill.execution.cache_seconds === 0
          ? skill
          : { ...skill, execution: { ...skill.execution, cache_seconds: 0 } },
      params,
      agent,
      runId,
      requestId,
      user: start.user,
      role: start.role,
      tenant: start.tenant,
      view,
      answers,
      model: model && recordedModel(model, emit, address),
      timeoutSeconds,
      onText: streams
        ? (text, tentative) => emit({ type: "answer_text", text, ...(tentative && { tentative }) })
        : undefined,
      signal,
    });
  const view = viewForStep(record, at, tokenBudget, emit);
  // A file that came with an answer is the step's, whatever its plan named.
  view.attachments = [...new Set([...view.attachments, ...answers.flatMap(({ files }) => files)])];
  const result =
    (await (start.dry_run ? callIfKnown(params, view, call) : call(view))) ?? skipped("needsWrite");
  if (result.status === "error") {
    const { code, message, details } = result.error;
    if (code === "INPUT_NEEDED" && !agent) return questionAt(address, name, message);
    const asked = skill.kind === "mcp" ? askForHost(record, at, result.error) : undefined;
    if (asked) return asked;
    if (code === "SKILL_OUTCOME_UNKNOWN" && write && !agent) return outcomeWait(record, address, message);
    const hasWork =
      agent && record.events.some((event) => event.type === "tool_started" && event.step === address);
    const isUnfinished = agent && (details.resumable === true || (code === "SKILL_TIMEOUT" && hasWork));
    if (
      (isUnfinished || isModelOutage(code)) &&
      (step.on_error !== "continue" || record.steps.get(address)?.planned)
    )
      return {
        type: "step_stalled",
        step: address,
        result: isUnfinished ? withWhatIsLeft(record, at, result) : result,
      };
  }
  auditAs("executor", emit)("scratchpad", "write", address);
  return { type: "step_finished", step: address, result };
}

/** Says of an agent that was stopped what its task was and how far it got. */
function withWhatIsLeft(record: RunRecord, { address, step }: StepAt, result: ErrorResult): ErrorResult {
  const own = record.events.filter((event) => "step" in event && event.step === address);
  const calls = own.filter((event) => event.type === "tool_started");
  const words = own.flatMap(
    (event) => (event.type === "model_called" && event.turn && event.reply.text.trim()) || [],
  );
  const task = (step.sub_task || record.start.brief || record.start.request).slice(0, 200);
  const last = words.at(-1)?.slice(0, 500) ?? calls.map(({ tool, summary }) => `${tool} ${summary}`).at(-1);
  const message = `${result.error.message} ${phrasesFor(record).unfinished(task, calls.length, last)}`;
  return { ...result, error: { ...result.error, message } };
}
