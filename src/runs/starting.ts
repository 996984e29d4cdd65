import { randomUUID } from "node:crypto";
import { systemClock } from "../base/clock.ts";
import { InputError } from "../base/errors.ts";
import { isContainer, isObject, type JsonObject, parseJson, stringifyJson } from "../base/json.ts";
import { isSameOwner, ownerOf } from "../base/owner.ts";
import { once } from "../base/package.ts";
import { auditAs } from "../context/views.ts";
import { DISCREET } from "../journal/discretion.ts";
import type { EventBody, EventOf, RunStart } from "../journal/events.ts";
import { listMemories } from "../journal/memories.ts";
import type { RunRecord } from "../journal/record.ts";
import { LANGUAGES } from "../language/detect.ts";
import { jsonFault } from "../sandbox/worker/json-fault.ts";
import type { StartOptions } from "./api.ts";
import { storeAttachments } from "./attachments.ts";
import { driveOptions, loadRecord, proceedWhenFree, revival } from "./records.ts";
import type { Runtime } from "./runtime.ts";
import { type Identity, inputDifferences, ownInstructions } from "./same-input.ts";
import { workspacesOf } from "./workspace-options.ts";

const MAX_INPUT_CHARACTERS = 32_000_000;
const MAX_INPUT_DEPTH = 100;

/** What only the kind of run knows. `plan` is given where no planner is needed. */
export type StartDetails = Partial<RunStart> & Pick<RunStart, "language"> & { planned?: EventOf<"planned"> };

function isShallow(value: unknown, depth = 0): boolean {
  if (!isContainer(value)) return true;
  return depth < MAX_INPUT_DEPTH && Object.values(value).every((item) => isShallow(item, depth + 1));
}

/** The value as the journal will hold it, so a resumed run sees the same as a fresh one. */
export function jsonInput(value: unknown, what: string): JsonObject {
  if (!isObject(value)) throw new InputError("INPUT_INVALID", `${what} must be a JSON object.`);
  if (!isShallow(value))
    throw new InputError("INPUT_TOO_LARGE", `${what} may be nested up to ${MAX_INPUT_DEPTH} deep.`);
  const fault = jsonFault(value, "");
  if (fault) throw new InputError("INPUT_INVALID", `${what} can't be stored: ${fault.replace(/^[. ]/, "")}.`);
  const text = stringifyJson(value);
  if (text.length > MAX_INPUT_CHARACTERS) {
    throw new InputError(
      "INPUT_TOO_LARGE",
      `${what} may take up to 32 million characters. Attach a file instead.`,
    );
  }
  return parseJson<JsonObject>(text);
}

export function newRunId(): string {
  return `r${Date.now().toString(36)}${randomUUID().slice(0, 8)}`;
}

function zoneOf(zone: string | undefined): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  } catch {
    throw new InputError("INPUT_INVALID", `"${zone}" is no IANA time zone, such as Asia/Shanghai.`);
  }
}

function instructionsFor(ofInstance: string | undefined, ofRun: string | undefined): string | undefined {
  if (ofRun !== undefined && typeof ofRun !== "string")
    throw new InputError("INPUT_INVALID", "The instructions must be text.");
  return [ofInstance, ofRun?.trim()].filter(Boolean).join("\n\n") || undefined;
}

const machineZone = once(() => zoneOf(undefined));

/** The run that already has this id, once nobody is working on it. One that was killed goes on. */
async function sameRun(
  runtime: Runtime,
  runId: string,
  identity: Identity,
  options: StartOptions,
): Promise<RunRecord> {
  const record = await loadRecord(runtime, runId);
  const { role = runtime.settings.role, zone } = options;
  const owner = ownerOf(options, runtime.settings);
  const context = jsonInput(options.context ?? {}, "The context");
  const given = { ...options, ...owner, role, context, zone: zone && zoneOf(zone) };
  const differences = await inputDifferences(record, identity, given);
  if (differences.length > 0) {
    // Somebody else learns nothing about the run, not even which of their guesses were right.
    const parts = isSameOwner(record.start, owner) ? ` It differs in: ${differences.join(", ")}.` : "";
    throw new InputError("RUN_ID_TAKEN", `The run id ${runId} is taken by a run with other input.${parts}`);
  }
  return proceedWhenFree(runtime, runId, options, revival);
}

/** Starts a run and takes it as far as it goes. `startDetails` is only asked for a run that is really new. */
export async function startRun(
  runtime: Runtime,
  identity: Identity,
  options: StartOptions,
  startDetails: () => Promise<StartDetails>,
): Promise<RunRecord> {
  const { settings, store, driver } = runtime;
  const runId = options.runId ?? newRunId();
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.:@-]{0,127}$/u.test(runId)) {
    throw new InputError(
      "INPUT_INVALID",
      "A run id is up to 128 letters, digits and _ . : @ -, and begins with a letter or digit.",
    );
  }
  const workspaces = await workspacesOf(options, settings);
  if (options.runId && (await store.summary(runId))) return sameRun(runtime, runId, identity, options);
  const deadline = options.deadlineSeconds ?? settings.deadlineSeconds;
  if (deadline !== undefined && !(deadline > 0))
    throw new InputError("INPUT_INVALID", "A deadline is a number of seconds above 0.");
  const zone = options.zone === undefined ? (settings.zone ?? machineZone()) : zoneOf(options.zone);
  const { language } = options;
  if (language !== undefined && !LANGUAGES.includes(language))
    throw new InputError("INPUT_INVALID", `The language is ${LANGUAGES.join(" or ")}, not "${language}".`);
  const values = jsonInput(options.context ?? {}, "The context");
  const trusted = Object.keys(values).filter(
    (name) => options.trustedContext?.includes(name) ?? !options.remote,
  );
  const instructions = instructionsFor(settings.instructions, options.instructions);
  if (options.model !== undefined) runtime.models.named(options.model);
  const memories = settings.memory ? await listMemories(store.values, ownerOf(options, settings)) : undefined;
  const { planned, attachments: made = [], ...own } = await startDetails();
  const start: EventOf<"run_started"> = {
    type: "run_started",
    ...identity,
    zone,
    values,
    trusted_values: trusted.length > 0 ? trusted : undefined,
    instructions,
    own_instructions: ownInstructions(options),
    model: options.model,
    memories: memories?.map(({ text }) => text),
    ...ownerOf(options, settings),
    role: options.role ?? settings.role,
    attachments: [
      ...(await storeAttachments(options.attachments ?? [], store.files, options.remote, made)),
      ...made,
    ],
    named_files: [],
    history: [],
    approve_all: options.yes,
    drafts: options.drafts,
    dry_run: options.dryRun,
    remote: options.remote,
    discreet: DISCREET in options || undefined,
    model_chose: options.modelChose,
    deadline_seconds: deadline,
    approval_timeout_seconds: settings.approvalTimeoutSeconds,
    now: runtime.clock === systemClock ? undefined : runtime.clock(),
    ...workspaces,
    ...own,
    ...(language && { language, language_chosen: true }),
  };
  const events: EventBody[] = [];
  const audit = auditAs("coordinator", (event) => events.push(event));
  audit(
    "user_input",
    "write",
    "request",
    ...(start.attachments.length > 0 ? ["attachments"] : []),
    ...(start.history.length > 0 ? ["history"] : []),
  );
  audit("environment", "write", "role", "time");
  if (planned) events.push(planned);
  const record = await driver.start(runId, [start, ...events], driveOptions(options));
  return record ?? sameRun(runtime, runId, identity, options);
}
