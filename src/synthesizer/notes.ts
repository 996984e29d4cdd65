import { stringifyJson } from "../base/json.ts";
import { forAnswer } from "../journal/discretion.ts";
import type { Wait } from "../journal/events.ts";
import { childrenLeftFailed } from "../journal/failed-children.ts";
import type { RunRecord } from "../journal/record.ts";
import { waitText } from "../journal/wait-text.ts";
import type { Language } from "../language/detect.ts";
import { MESSAGES } from "../language/messages.ts";
import { questionFor } from "../language/questions.ts";
import { WAIT_WORDS } from "../language/waits.ts";
import { labelOf } from "../plan/addresses.ts";
import { APPROVAL_DENIED } from "../skill/result.ts";

const MAX_LISTED = 10;

export function phrasesFor({ start }: RunRecord): (typeof MESSAGES)[Language] {
  return MESSAGES[start.language];
}

/** In an application's voice no skill is named. Whoever decides a wait finds its details in the run's `waiting`. */
function forCustomer(wait: Wait, language: Language): string {
  if (wait.reason === "timer" || wait.reason === "event") return MESSAGES[language].onHold.later;
  if (wait.reason !== "input") return MESSAGES[language].onHold[wait.reason];
  if (wait.question === undefined) return questionFor(wait, language);
  return [wait.question, ...(wait.choices ?? []).map((choice, index) => `${index + 1}. ${choice}`)].join(
    "\n",
  );
}

/** What a waiting run says. `unlisted` counts the later timers and events that are not among `waits`. */
export function askFor(record: RunRecord, waits: Wait[], unlisted: number): string {
  const { instructions, language } = record.start;
  const params = [
    ...new Set(
      waits.flatMap((wait) => (wait.reason === "input" && wait.question === undefined ? wait.param : [])),
    ),
  ];
  const form = params.map((param) => `${param}=…`).join(", ");
  return [
    ...(instructions
      ? new Set(waits.map((wait) => forCustomer(wait, language)))
      : waits.map((wait) => waitText(wait, language))),
    ...(unlisted > 0 && !instructions ? [WAIT_WORDS[language].more(unlisted)] : []),
    ...(params.length > 1 ? [phrasesFor(record).several(form)] : []),
  ].join(waits.every((wait) => wait.reason === "input" && wait.question === undefined) ? "\n" : "\n\n");
}

export function describePlan(record: RunRecord): string {
  const lines = (record.plan?.steps ?? []).map((step, index) => {
    const params =
      "skill" in step && Object.keys(step.params).length > 0 ? ` ${stringifyJson(step.params)}` : "";
    const skills = [labelOf(step), ...(("with" in step && step.with) || [])].join(" + ");
    return `${index + 1}. ${skills}${params}${"skill" in step && step.sub_task ? `: ${step.sub_task}` : ""}`;
  });
  return [phrasesFor(record).plan, ...lines].join("\n");
}

export function noSkillAnswer(record: RunRecord): string {
  const say = phrasesFor(record);
  if (record.start.instructions) return say.cannotHelp;
  const { shortlist = [], candidates = [] } = record.routing ?? {};
  // Beside a skill that matches, one that doesn't is not near. If none matches, all are in another language.
  const matching = candidates.flatMap(({ skill, score }) => (score > 0 ? skill : []));
  const near = shortlist.filter((skill) => matching.length === 0 || matching.includes(skill));
  return say.noSkill + (near.length > 0 ? say.nearest(near.slice(0, 3).join(say.and)) : "");
}

/** What a reader must know besides the results: what a dry run skipped, what failed, what never ran, and where the files are. */
export function notesOn(record: RunRecord, stoppedEarly: boolean): string[] {
  const say = phrasesFor(record);
  const leftFailed = childrenLeftFailed(record);
  const failures = [...record.steps].flatMap(([address, { result, stalled, opened, started }]) => {
    const outcome = result ?? stalled;
    // A group's error repeats that of the step inside it.
    if (outcome?.status !== "error" || (opened && outcome.error.details.step)) return [];
    const chosen = record.chosenAround(address).map(({ step }) => step);
    const isLeft = chosen.some((child) => leftFailed.includes(child));
    if (!isLeft && chosen.some((child) => record.resultOf(child)?.status === "error")) return [];
    // In an application's voice, the agent words a failed read itself. A write that was left undone is always said.
    const isWrite = started?.write || outcome.error.code === APPROVAL_DENIED;
    if (!isWrite && chosen.length > 0 && (!isLeft || record.start.instructions)) return [];
    const { message } = forAnswer(record.start, outcome.error);
    // In an application's voice a step is named only where there is another to tell it from.
    if (record.start.instructions && record.steps.size === 1) return say.didNotWork(message);
    return say.failed(address === outcome.skill ? address : `${address} (${outcome.skill})`, message);
  });
  const steps = record.plan?.steps ?? [];
  const notRun = stoppedEarly ? steps.filter((step) => !record.steps.has(step.id)).map(({ id }) => id) : [];
  const files = record.outputs.flatMap((file) => (file.scratch ? [] : (file.path ?? file.name)));
  const list = (items: string[], phrase: (joined: string) => string): string[] =>
    items.length === 0
      ? []
      : [phrase(items.slice(0, MAX_LISTED).join(say.and) + (items.length > MAX_LISTED ? "…" : ""))];
  const rehearsed = [...record.steps.values()].flatMap(({ result }) =>
    result?.status === "success" && result.meta.dry_run ? result.summary : [],
  );
  // A small model may say that it did what it had no tool for, and can't be asked whether it needs one.
  const hadNoTools = steps.some(
    (step) => "tools_withheld" in step && record.resultOf(step.id)?.status === "success",
  );
  return [
    ...(hadNoTools ? [say.hadNoTools] : []),
    ...rehearsed,
    ...failures.slice(0, MAX_LISTED),
    ...(failures.length > MAX_LISTED ? [say.more(failures.length - MAX_LISTED)] : []),
    ...list(notRun, say.notRun),
    ...(record.replans.at(-1)?.error && failures.length === 0 ? [say.noReplan] : []),
    ...list(files, say.files),
  ];
}
