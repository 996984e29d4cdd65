import { InputError, messageOf } from "../base/errors.ts";
import { keysIn } from "../base/key-formats.ts";
import { ownerOf } from "../base/owner.ts";
import { checkSchema, type JsonSchema } from "../base/schema.ts";
import { PASTED_NAME, splitPasted } from "../context/pasted.ts";
import { RunKeys } from "../journal/keys/run-keys.ts";
import { maskedRecord, type RunRecord } from "../journal/record.ts";
import { languageOf } from "../language/detect.ts";
import { openRunLibrary } from "../library/run-library.ts";
import type { SkillLookup } from "../plan/types.ts";
import { explain } from "../reports/explain.ts";
import type { Turn } from "../skill/context.ts";
import { skillNotFound } from "../skill/not-found.ts";
import type { AskOptions } from "./api.ts";
import { storeAttachments } from "./attachments.ts";
import { conversationFor, filesOf, givesOutput, turnsOf, workspaceFor } from "./conversation.ts";
import { isAgentQuestion, questionsToAnswer, waitClosed } from "./open-waits.ts";
import { loadRecord } from "./records.ts";
import { resume, supersede } from "./resume.ts";
import type { Runtime } from "./runtime.ts";
import { jsonInput, startRun } from "./starting.ts";
import { agentIsWorking, sendToAgent } from "./steering.ts";
import { lineUp } from "./thread-order.ts";

const MAX_REQUEST_CHARACTERS = 2_000_000;
const MAX_TURNS = 20;

/** The skill that `/name …` asks for. A path such as `/tmp/a.txt` is no such command. */
export function commandIn(request: string): string | undefined {
  return /^\s*\/([^\s/]+)(?:\s|$)/.exec(request)?.[1];
}

export function checkRequest(request: string): void {
  if (typeof request !== "string" || request.trim() === "")
    throw new InputError("REQUEST_EMPTY", "The request is empty.");
  if (request.length > MAX_REQUEST_CHARACTERS) {
    throw new InputError(
      "INPUT_TOO_LARGE",
      "A request may take up to 2 million characters. Attach a file instead.",
    );
  }
}

function checkCommand(lookup: SkillLookup, name: string, typed: boolean): void {
  const skill = lookup(name);
  if (!skill) throw skillNotFound(name, lookup.hint?.(name));
  if (typed && !skill.user_invocable)
    throw new InputError(
      "SKILL_NOT_FOUND",
      `${skill.name} sets user-invocable: false, so it has no /command.`,
    );
}

/** Whether the thread's last run has a question for this turn. A rehearsal never takes up a real run, nor a real turn a rehearsal. */
function asksThisTurn(
  { status, questions, waits, start }: RunRecord,
  { planOnly, dryRun = false }: AskOptions,
): boolean {
  if (status !== "waiting" || (questions.length === 0 && !waits.some(isAgentQuestion))) return false;
  return !planOnly && !start.plan_only && dryRun === (start.dry_run ?? false);
}

/** A turn answers the run's question unless it clearly asks for another skill. */
async function answersQuestion(runtime: Runtime, last: RunRecord, request: string): Promise<boolean> {
  const { role, tenant } = last.start;
  const planned = last.skillSteps.map(({ skill }) => skill);
  const { confident } = await runtime.router.route(await runtime.library.of(tenant).current(), request, {
    role,
  });
  return confident.every((name) => planned.includes(name));
}

/** Any words answer an agent, unless they are a command. `/tmp` is one only if a skill has that name. */
async function answersAgent(runtime: Runtime, request: string, options: AskOptions): Promise<boolean> {
  if (options.skill !== undefined) return false;
  const command = commandIn(request);
  if (command === undefined) return true;
  const { lookup } = await openRunLibrary(runtime.library, {
    role: options.role,
    tenant: options.tenant,
    drafts: options.drafts,
  });
  return !lookup(command);
}

function checkHistory(history: Turn[]): Turn[] {
  const isTurn = (turn: Turn) =>
    ["user", "assistant"].includes(turn?.role) && typeof turn.content === "string";
  if (Array.isArray(history) && history.every(isTurn))
    return history.map(({ role, content }) => ({ role, content }));
  throw new InputError(
    "INPUT_INVALID",
    'The history is a list of { role: "user" | "assistant", content: text }.',
  );
}

function checkOutput(model: unknown, given: JsonSchema): JsonSchema {
  const schema = jsonInput(given, "The output schema");
  try {
    checkSchema(schema);
  } catch (error) {
    throw new InputError("INPUT_INVALID", `The output schema can't be used: ${messageOf(error)}`);
  }
  if (model) return schema;
  throw new InputError(
    "MODEL_REQUIRED",
    "An output schema needs a model. Set one with --model provider:name.",
  );
}

export async function ask(runtime: Runtime, request: string, options: AskOptions): Promise<RunRecord> {
  checkRequest(request);
  if (!options.thread) return takeTurn(runtime, request, options, () => {});
  const { user, tenant } = ownerOf(options, runtime.settings);
  const begun = await lineUp(runtime, JSON.stringify([tenant, user, options.thread]), options.signal);
  const onEvent: AskOptions["onEvent"] = (...stored) => {
    begun();
    options.onEvent?.(...stored);
  };
  return takeTurn(runtime, request, { ...options, onEvent }, begun).finally(begun);
}

/** `stepAside` lets the thread's next turn begin, while this one only follows another run. */
async function takeTurn(
  runtime: Runtime,
  request: string,
  options: AskOptions,
  stepAside: () => void,
): Promise<RunRecord> {
  const { store, settings } = runtime;
  const { thread, role = settings.role } = options;
  const { user, tenant } = ownerOf(options, settings);
  const params = jsonInput(options.params ?? {}, "The parameters");
  const output = options.output && checkOutput(options.model ?? runtime.model, options.output);
  const listed = thread ? await store.list({ thread, user: user ?? null, tenant, limit: MAX_TURNS }) : [];
  const turns = await Promise.all(listed.toReversed().map(({ run_id }) => loadRecord(runtime, run_id)));
  // Another role's answers and files may come from skills that this one can't see.
  const earlier = turns.filter(({ start }) => start.role === role);
  const last = earlier.at(-1);
  const continues = last && !listed.some(({ run_id }) => run_id === options.runId);
  if (options.waitId !== undefined && !last) throw waitClosed(options.waitId);
  if (options.waitId !== undefined && continues) questionsToAnswer(last, options.waitId);
  const asking = continues && asksThisTurn(last, options) ? last : undefined;
  const waitId = options.waitId ?? asking?.waits.find(({ reason }) => reason === "input")?.id;
  const agentAsks = asking?.waits.some(isAgentQuestion);
  const command = options.skill ?? commandIn(request);
  if (last && !continues) stepAside();
  if (continues && (await agentIsWorking(runtime, last, options))) {
    stepAside();
    const isWords =
      command === undefined || (await answersAgent(runtime, request, { ...options, role, tenant }));
    const steered = await sendToAgent(runtime, last, isWords ? request : undefined, options);
    if (steered) return steered;
    if (!options.signal?.aborted) return ask(runtime, request, options);
  }
  const answers = async (run: RunRecord) =>
    agentAsks
      ? answersAgent(runtime, request, { ...options, role, tenant })
      : command === undefined && answersQuestion(runtime, run, request);
  if (asking && (await answers(asking))) {
    if (!givesOutput(asking, output))
      throw new InputError(
        "INPUT_INVALID",
        "This turn answers a question, so it can't change its run's output schema.",
      );
    return resume(runtime, asking.runId, { ...options, params, reply: request, waitId });
  }

  const turn = { ...options, workspace: workspaceFor(earlier, options) };
  return startRun(runtime, { kind: "ask", request, params, skill: command }, turn, async () => {
    const { lookup } = await openRunLibrary(runtime.library, { role, tenant, drafts: options.drafts });
    if (command !== undefined) checkCommand(lookup, command, options.skill === undefined);
    // An agent's question stays open, since ending its run would throw away the work so far.
    if (asking && !agentAsks) await supersede(runtime, asking.runId, waitId);
    const pasted = splitPasted(request);
    const asked = pasted?.brief ?? request;
    const isPlain = command === undefined && !output && !options.planOnly && !options.attachments?.length;
    const history = checkHistory(options.history ?? []);
    return {
      thread,
      brief: pasted?.brief,
      // A turn with no words in it, such as a number, keeps the conversation's language.
      language: last && !/\p{L}/u.test(asked) ? last.start.language : languageOf(asked),
      explanation: isPlain
        ? explain(request, earlier.map(maskedRecord), options.language ?? languageOf(asked))
        : undefined,
      plan_only: options.planOnly,
      output_schema: output,
      history: [...earlier.flatMap(turnsOf), ...history],
      conversation: await conversationFor(runtime, earlier, { ...turn, history }),
      attachments: await storeAttachments(
        pasted ? [{ name: PASTED_NAME, data: new RunKeys(keysIn(request)).mask(pasted.material) }] : [],
        store.files,
      ),
      earlier_files: filesOf(earlier),
      last_skills: last && [...new Set(last.skillSteps.map(({ skill }) => skill))],
    };
  });
}
