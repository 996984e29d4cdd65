// Words a wait for the person who decides it. Every interface shows these words, the studio in a browser too.
// Only our own sentences begin a line: a model's or a skill's text is quoted, indented or behind a bar.

import { type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { visible } from "../base/visible.ts";
import { localTime } from "../base/zones.ts";
import type { Language } from "../language/detect.ts";
import { MESSAGES } from "../language/messages.ts";
import { questionFor } from "../language/questions.ts";
import { WAIT_WORDS } from "../language/waits.ts";
import { type AccessRequest, GRANT_SCOPES, type GrantScope, isOnlyPackages } from "../skill/access.ts";
import { ASSISTANT } from "../skill/assistant-name.ts";
import type { Need } from "./events.ts";

type NeedOf<Reason> = Extract<Need, { reason: Reason }>;

const linesOf = (text: string, margin: string) => text.split("\n").map((line) => margin + visible(line));
/** Runs of spaces go too, since they could push words to where a terminal wraps the line. */
export const inOneLine = (text: string): string => visible(text.replace(/\s+/g, " ").trim());

/** Nothing is cut, since an approval holds for exactly these values. */
function valueLines(name: string, value: Json): string[] {
  const label = stringifyJson(name);
  if (typeof value === "string" && value.split("\n").length > 2)
    return [`${label}:`, ...linesOf(value, "  │ ")];
  const short = stringifyJson(value);
  return `${label}: ${short.length > 60 ? stringifyJson(value, null, 2) : short}`.split("\n");
}

function parameterLines(params: JsonObject, language: Language): string[] {
  const { labelled, parameters } = WAIT_WORDS[language];
  const lines = Object.entries(params).flatMap(([name, value]) => valueLines(name, value));
  return lines.length > 0 ? [labelled(parameters, ""), ...lines.map((line) => `  ${visible(line)}`)] : [];
}

/** One line for each kind of access. */
export function reachLines(asked: AccessRequest & { tools?: string[] }, language: Language): string[] {
  const { labelled, reach, anyHost } = WAIT_WORDS[language];
  const lists: Partial<Record<keyof typeof reach, string[]>> = {
    ...asked,
    ...asked.packages,
    workspace: asked.workspace === undefined ? undefined : [asked.workspace],
  };
  return Object.entries(reach).flatMap(([kind, label]) => {
    const items = (lists[kind as keyof typeof reach] ?? []).map((item) => {
      if (kind === "hosts" && item === "*") return anyHost;
      return visible(/[\s,"、]/.test(item) ? stringifyJson(item) : item);
    });
    return items.length > 0 ? labelled(label, items.join(MESSAGES[language].and)) : [];
  });
}

/** A command is judged each time. A folder or a shared conversation belongs to a thread, and the assistant has no version. */
export function scopesFor({ skill, params }: NeedOf<"access">): readonly GrantScope[] {
  if (params.command !== undefined) return ["once"];
  // A server's call has no conversation in which a grant for the thread could be kept.
  if (params.server !== undefined) return ["once", "always"];
  const forThread = skill === ASSISTANT || params.workspace !== undefined || params.shared_by !== undefined;
  return forThread ? ["once", "thread"] : GRANT_SCOPES;
}

/** For an approval that doesn't say. A skill needs its packages in every run, so those are kept. */
export function defaultScopeOf(need: NeedOf<"access">): GrantScope {
  return isOnlyPackages(need.params) ? (scopesFor(need).at(-1) ?? "once") : "once";
}

function nameOf(skill: string, language: Language): string {
  return skill === ASSISTANT ? WAIT_WORDS[language].assistant : inOneLine(skill);
}

function accessHeading({ skill, params }: NeedOf<"access">, language: Language): string {
  const say = WAIT_WORDS[language];
  const who = nameOf(skill, language);
  if (params.server !== undefined) return say.serverAccess(inOneLine(params.server));
  if (params.command !== undefined) return say.unconfined(who);
  const others = params.shared_by?.filter((name) => name !== skill).map((name) => nameOf(name, language));
  return others ? say.sharing(who, others.join(MESSAGES[language].and)) : say.access(who);
}

/** Our sentence on what is to be decided, and the lines that go under it. */
export function describeDecision(
  wait: NeedOf<"approval" | "access" | "outcome">,
  language: Language,
): { heading: string; details: string[] } {
  const say = WAIT_WORDS[language];
  const who = nameOf(wait.skill, language);
  if (wait.reason === "access") {
    const { command } = wait.params;
    const details = [
      ...(command === undefined ? [] : [say.labelled(say.command, ""), ...linesOf(command, "  │ ")]),
      ...reachLines(wait.params, language),
      ...(wait.params.server && wait.params.hosts ? [say.callsAgain(who)] : []),
      ...(wait.why.trim() ? [say.labelled(say.reason, stringifyJson(inOneLine(wait.why)))] : []),
    ];
    return { heading: accessHeading(wait, language), details };
  }
  const parameters = parameterLines(wait.params, language);
  if (wait.reason === "outcome") {
    const details = [say.labelled(say.request, wait.request_id), ...parameters];
    return { heading: say.outcome(who, inOneLine(wait.cause)), details };
  }
  return {
    heading: say.approval(who),
    details: [...linesOf(wait.action ?? say.runs(who), ""), ...parameters, ...timeoutLines(wait, language)],
  };
}

function timeoutLines({ due_at, zone }: NeedOf<"approval" | "event">, language: Language): string[] {
  return due_at === undefined ? [] : [WAIT_WORDS[language].timesOut(localTime(due_at, zone))];
}

/** Whether the wait ends by itself, with no person to ask. */
export function isUnattended<Kind extends Need>(
  wait: Kind,
): wait is Extract<Kind, { reason: "timer" | "event" }> {
  return wait.reason === "timer" || wait.reason === "event";
}

function unattendedText(wait: NeedOf<"timer" | "event">, language: Language): string {
  const say = WAIT_WORDS[language];
  if (wait.reason === "timer") return say.timer(localTime(wait.due_at, wait.zone));
  const key = wait.key === undefined ? "" : visible(stringifyJson(wait.key));
  return [say.event(wait.event, key), ...timeoutLines(wait, language)].join(" ");
}

function questionText(wait: NeedOf<"input">, language: Language): string {
  const { skill, question, choices = [] } = wait;
  if (question === undefined) return questionFor(wait, language);
  const numbered = choices.map((choice, index) => `> ${index + 1}. ${inOneLine(choice)}`);
  const heading = WAIT_WORDS[language].asks(nameOf(skill, language));
  return [heading, ...linesOf(question.trim(), "> "), ...numbered].join("\n");
}

/** The details are indented as Markdown's code, so that a client which renders them hides and links nothing. */
export function waitText(wait: Need, language: Language): string {
  if (wait.reason === "input") return questionText(wait, language);
  if (wait.reason === "timer" || wait.reason === "event") return unattendedText(wait, language);
  const { heading, details } = describeDecision(wait, language);
  return [heading, "", ...details.map((line) => `    ${line}`)].join("\n");
}

/** The choice that a reply names by its number, or else the reply. Where choices are numbers, a number means itself. */
export function choiceIn(reply: string, choices: string[] = []): string {
  const byNumber = /^\d+$/.test(reply) && !choices.some((choice) => /^\d/.test(choice));
  return (byNumber && choices[Number(reply) - 1]) || reply;
}
