// The events with which a run pauses or ends, for both drivers. The synthesizer gives their words.

import { type Failure, failureOf } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { isModelOutage, isOutcome } from "../journal/causes.ts";
import { forAnswer } from "../journal/discretion.ts";
import { wasSkipped } from "../journal/dry-run.ts";
import type { Abandonment, EventBody, EventOf, Wait } from "../journal/events.ts";
import { unhandledChild } from "../journal/failed-children.ts";
import type { RunLog } from "../journal/log.ts";
import { workflowOutput } from "../journal/output.ts";
import type { RunRecord } from "../journal/record.ts";
import { isUnattended } from "../journal/wait-text.ts";
import { dueAt } from "../journal/waits.ts";
import { spoken } from "../language/questions.ts";
import { shortfallOf } from "../planner/coverage/shortfall.ts";
import { plannerFor } from "../planner/planners.ts";
import type { PlannerServices } from "../planner/services.ts";
import { errorResult } from "../skill/result.ts";
import { composeAnswer, resultsSoFar } from "../synthesizer/compose.ts";
import { notDone } from "../synthesizer/not-done.ts";
import { askFor, describePlan, noSkillAnswer, notesOn, phrasesFor } from "../synthesizer/notes.ts";
import { writeOutput } from "../synthesizer/output.ts";
import { writeQuestion } from "../synthesizer/questions.ts";
import { type Writer, writePlainReply } from "../synthesizer/write.ts";
import type { EngineServices } from "./services.ts";

const UNATTENDED_WAITS_LISTED = 3;

type Ending = Omit<EventOf<"run_finished">, "type" | "answer">;

/** Joins the parts, and streams whatever of them hasn't been streamed. */
function say(log: RunLog, parts: string[]): string {
  const answer = parts.filter((part) => part.trim()).join("\n\n");
  const { streamed } = log.record;
  if (log.record.keys.any || !answer.startsWith(streamed))
    log.emit({ type: "answer_text", text: answer, restart: true });
  else if (answer !== streamed) log.emit({ type: "answer_text", text: answer.slice(streamed.length) });
  return answer;
}

function end(log: RunLog, parts: string[], ending: Ending): EventBody {
  return { type: "run_finished", answer: say(log, parts), ...ending };
}

/** Ends with an error that no step's note tells of. A chat client or a customer is shown nothing but the answer. */
function endFailed(log: RunLog, parts: string[], error: Failure | undefined, resumable?: true): EventBody {
  const { record } = log;
  const { remote, instructions } = record.start;
  const cause = error && (remote || instructions) ? forAnswer(record.start, error).message : undefined;
  const told = cause === undefined ? [] : [phrasesFor(record).didNotWork(cause)];
  return end(log, [...parts, ...told], { status: "error", error, ...(resumable && { resumable }) });
}

/**
 * A loop's timers and events end one at a time, and the run stops again after each. If every stop listed all that are
 * left, the journal would grow with their square. An agent's conversation tells of its own waits, so those stay.
 */
function waitsToList(record: RunRecord, waits: Wait[]): Wait[] {
  const due = (wait: Wait) => dueAt(wait) ?? Number.MAX_SAFE_INTEGER;
  const later = new Set(
    waits
      .filter((wait) => isUnattended(wait) && record.chosenAround(wait.step).length === 0)
      .sort((a, b) => due(a) - due(b))
      .slice(UNATTENDED_WAITS_LISTED),
  );
  return waits.filter((wait) => !later.has(wait));
}

/** Stops until a person answers or, after an `outage`, until they resume. */
export function pauseRun(log: RunLog, outage?: Failure): EventBody {
  const { record } = log;
  const open = outage ? [] : record.waits;
  if (open.length > 0) {
    const waiting = waitsToList(record, open);
    const words = askFor(record, forAnswer(record.start, waiting), open.length - waiting.length);
    return { type: "run_waiting", waiting, answer: say(log, [words]) };
  }
  const error = outage ?? [...record.steps.values()].find((step) => step.stalled)?.stalled?.error;
  return endFailed(log, [resultsSoFar(record)], error, true);
}

/** Pauses, with the plan's questions worded by the model where there is one that can be relied on. */
export async function pauseAndAsk(
  services: PlannerServices,
  log: RunLog,
  signal: AbortSignal,
): Promise<EventBody> {
  const { model, tokenBudget } = services;
  const { start, questions, waits: waiting } = log.record;
  const onlyQuestions = questions.length > 0 && questions.length === waiting.length;
  const byModel = model && onlyQuestions && start.kind === "ask" && plannerFor(services).trustsModel;
  const question = byModel && (await writeQuestion({ model, tokenBudget, log, signal }));
  return question ? { type: "run_waiting", waiting, answer: say(log, [question]) } : pauseRun(log);
}

/** Whether an agent's last tool call was a write, and was cut off. */
function hasOpenWrite({ events }: RunRecord, step: string): boolean {
  const last = events.findLast(
    (event) => (event.type === "tool_started" || event.type === "tool_called") && event.step === step,
  );
  return last?.type === "tool_started" && last.write === true;
}

/** Gives each step that a cancellation cut short its result. A write among them may have happened. */
function endUnfinishedSteps({ record, emit }: RunLog, { code, message }: Failure): void {
  for (const [step, { started, result, decision }] of [...record.steps]) {
    if (!started || result) continue;
    const asked = record.ledger.at(step)?.reason === "input" || decision?.verdict === "answered";
    const wrote = started.agent
      ? hasOpenWrite(record, step)
      : started.write && !asked && decision?.verdict !== "did_not_happen";
    const ended = wrote
      ? errorResult(
          started.skill,
          "SKILL_OUTCOME_UNKNOWN",
          `${message} This write may or may not have happened.`,
        )
      : errorResult(started.skill, code, message);
    emit({ type: "step_finished", step, result: ended });
  }
}

function failureAt(record: RunRecord, address: string | undefined): Failure | undefined {
  const result = address === undefined ? undefined : record.resultOf(address);
  if (result?.status !== "error") return undefined;
  const { code, message, details } = result.error;
  return {
    code,
    message: `Step ${address} failed: ${message}`,
    details: { ...details, step: address ?? "" },
  };
}

function endAbandoned(log: RunLog, why: Abandonment): EventBody {
  const { questions } = log.record;
  const phrases = phrasesFor(log.record);
  const named = (name: string) => (log.record.start.instructions ? spoken(name) : name);
  const all = (key: "skill" | "param") =>
    [...new Set(questions.map((each) => named(each[key])))].join(phrases.and);
  const message = phrases.abandoned[why](all("skill"), all("param"));
  if (why !== "unanswered") return end(log, [message], { status: "no_skill", withdrawn: true });
  return end(log, [message], {
    status: "error",
    error: { code: "QUESTION_UNANSWERED", message, details: {} },
  });
}

/** Writes the answer and ends the run. `failed` is the step that stopped it, if one did. */
export async function finishRun(
  failed: string | undefined,
  services: EngineServices,
  log: RunLog,
  signal: AbortSignal,
): Promise<EventBody> {
  const { record } = log;
  const { start, cancelled, notPlanned } = record;
  const { model, tokenBudget } = services;
  const writer = model && start.kind === "ask" ? { model, tokenBudget, log, signal } : undefined;
  if (cancelled) {
    endUnfinishedSteps(log, cancelled);
    return end(log, [resultsSoFar(record), ...notesOn(record, true)], { status: "error", error: cancelled });
  }
  if (start.explanation) return end(log, [start.explanation], { status: "success" });
  if (notPlanned?.abandoned) return endAbandoned(log, notPlanned.abandoned);
  if (notPlanned?.error) return endFailed(log, [], notPlanned.error);
  const lastReplan = record.replans.at(-1);
  const stopped = failureAt(record, failed) ?? lastReplan?.error;
  const { trustsModel } = plannerFor(services);
  const undone = notDone(record, shortfallOf(record, trustsModel));
  const notes = [...notesOn(record, stopped !== undefined || lastReplan?.choice === "stop"), ...undone.lines];
  const inChild = failureAt(record, unhandledChild(record));
  const error = stopped ?? (notPlanned ? undefined : (undone.failure ?? inChild));
  const status = error ? "error" : notPlanned ? "no_skill" : "success";
  if (start.plan_only && !notPlanned) return end(log, [describePlan(record), ...notes], { status, error });
  if (start.kind === "run" && !error) return finishWorkflow(services, log, notes);
  const withoutModel = () => (notPlanned ? noSkillAnswer(record) : resultsSoFar(record));
  const finishWith = async (parts: string[]) => {
    const shaped = writer && status === "success" ? await shapeOutput(writer) : {};
    return end(log, [...parts, ...notes], { status, error, ...shaped });
  };
  try {
    if (notPlanned) {
      const reply =
        writer && !start.plan_only
          ? await writePlainReply(writer, services.executor.resources.store.values)
          : "";
      return end(log, [reply.trim() ? reply : withoutModel(), ...notes], { status });
    }
    const parts = await composeAnswer(record, writer, undone.lines, { quoteResults: !trustsModel });
    return await finishWith(parts);
  } catch (thrown) {
    if (!isOutcome(thrown, signal)) throw thrown;
    // The results stand without the prose. Only a model that is down makes the run fail.
    if (!isModelOutage(thrown.code)) return finishWith([withoutModel()]);
    return endFailed(log, [notPlanned ? "" : withoutModel(), ...notes], failureOf(thrown, thrown.code), true);
  }
}

/** The output that the caller of an `ask` wants. Without it the run fails, and keeps its answer. */
async function shapeOutput(writer: Writer): Promise<Partial<Ending>> {
  const schema = writer.log.record.start.output_schema;
  try {
    return schema ? { output: await writeOutput(writer, schema) } : {};
  } catch (thrown) {
    if (!isOutcome(thrown, writer.signal)) throw thrown;
    const error = failureOf(thrown, thrown.code);
    return { status: "error", error, resumable: isModelOutage(error.code) || undefined };
  }
}

async function finishWorkflow(
  { library }: PlannerServices,
  log: RunLog,
  notes: string[],
): Promise<EventBody> {
  const { record } = log;
  const { plan, pins } = record;
  const made = plan
    ? workflowOutput(record, plan, "", await library.open(pins[plan.intent] ?? ""))
    : { data: null as Json };
  if ("error" in made) return endFailed(log, [resultsSoFar(record), ...notes], made.error);
  // A dry run mustn't answer with the workflow's words for what it didn't do, such as "The order is placed".
  const rehearsed = [...record.steps.values()].some(({ result }) => wasSkipped(result));
  const words =
    plan?.output !== undefined && typeof made.data === "string" && !rehearsed
      ? made.data
      : resultsSoFar(record);
  return end(log, [words, ...notes], { status: "success", output: made.data });
}
