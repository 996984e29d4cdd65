// Finds the clauses of a request that a plan has no step for, so that the answer can name them.

import { leaves, stringifyJson } from "../../base/json.ts";
import { withoutKeys } from "../../base/key-formats.ts";
import { hasFormat, propertiesOf } from "../../base/schema.ts";
import {
  ASKS_FOR_REMOVAL,
  BEFORE_NEXT_TASK,
  FOR_THE_ANSWER,
  OPENS_TASK,
  SPEAKS_OF_REMOVAL,
} from "../../language/clauses.ts";
import { withoutPleasantries } from "../../language/common-words.ts";
import { FURTHER_TASKS } from "../../language/further-tasks.ts";
import { numbersSaid } from "../../language/numbers.ts";
import { DO_IT } from "../../language/qualifiers.ts";
import { skillSteps } from "../../plan/addresses.ts";
import { hasAgentTools } from "../../plan/agent-steps.ts";
import type { Plan, SkillStep } from "../../plan/types.ts";
import { wordsOf } from "../../router/index/words.ts";
import { allClausesOf, clausesOf, isSmallTalk, partsOf, valuesIn } from "../../router/request.ts";
import { readsProse, type Skill } from "../../skill/manifest.ts";
import { daysNamedIn } from "../params/dates.ts";
import type { Planning } from "../planning.ts";
import { isAmong, termsIn } from "./vocabulary.ts";

/** The share of a clause's words that a step must account for. */
const SERVED_SHARE = 0.5;
const SURE = 0.75;
const MOST_ROUTED = 40;
const COMMA = /, |，/;

function subjectOf(text: string): number[] {
  const values = valuesIn(text);
  return wordsOf(withoutPleasantries(text)).flatMap(({ term, common }) =>
    common || values.has(term) ? [] : term,
  );
}

function textsOf(skill: Skill | undefined): unknown[] {
  const { name, description, keywords, examples, intent_patterns, input_schema, output_schema } = skill ?? {};
  return [name, description, keywords, examples, intent_patterns, input_schema, output_schema];
}

/** Whether a clause is no more than values that the steps were given, as the end of a list is. */
export function holdsOnlyValues(clause: string, steps: SkillStep[]): boolean {
  return isAmong(clause, termsIn(steps.map(({ params }) => params)));
}

/** Whether a clause is only an amount or a day, such as "90 minutes", for a skill that takes its values from the user's words. */
export function isValueFor(clause: string, skills: Skill[]): boolean {
  const schemas = skills.flatMap(({ reads_request, input_schema }) => (reads_request ? [input_schema] : []));
  if (schemas.length === 0) return false;
  const takesDay = schemas.some((schema) =>
    Object.values(propertiesOf(schema)).some((each) => hasFormat(each, "date")),
  );
  const rest = (takesDay ? daysNamedIn(clause) : []).reduce((left, day) => left.replace(day, " "), clause);
  const others = wordsOf(rest).flatMap(({ text }) => (numbersSaid(text).length ? [] : text));
  return others.length < wordsOf(clause).length && isAmong(others.join(" "), termsIn(schemas));
}

/** An agent with tools takes what its task names, or the whole request where it has no task of its own. */
export function notTakenByAgents(parts: string[], { steps }: Plan, { runLibrary }: Planning): string[] {
  const tasks = [...skillSteps(steps)].flatMap((step) =>
    hasAgentTools(step, runLibrary.lookup) ? (step.sub_task ?? "").toLowerCase() : [],
  );
  return parts.filter((part) => !tasks.some((task) => !task || task.includes(part.trim().toLowerCase())));
}

/** The phrases that ask for something which no step's skill speaks of, and from which no step took a value. */
function furtherTasks(asked: string, steps: SkillStep[], skills: (Skill | undefined)[]): string[] {
  const found = FURTHER_TASKS.flatMap((pattern) => [...asked.matchAll(pattern)]);
  if (found.length === 0) return [];
  const known = termsIn([...new Set(skills)].map(textsOf));
  const removes = skills.some((skill) => SPEAKS_OF_REMOVAL.test(stringifyJson(textsOf(skill))));
  const lower = asked.toLowerCase();
  const values = steps.flatMap(({ params }) =>
    [...leaves(params)].map(([, value]) => String(value).toLowerCase()),
  );
  // A skill's patterns and choices name values that it could have been given, and not what it has done.
  const promised = [...new Set(skills)].map((skill) => [
    skill?.description,
    skill?.keywords,
    skill?.output_schema,
  ]);
  const gives = termsIn(promised);
  const isIn = (words: Set<number>, terms: number[]) =>
    terms.filter((term) => words.has(term)).length > terms.length * SERVED_SHARE;
  return found.flatMap(({ 0: phrase, index, groups: { verb = "" } = {} }) => {
    const givesValue = values.some((value) => {
      const at = value ? lower.indexOf(value) : -1;
      return at >= 0 && at < index + phrase.length && at + value.length > index;
    });
    const isAll = isSmallTalk(asked.replace(phrase, ""));
    const doesVerb =
      isIn(
        known,
        wordsOf(verb).map(({ term }) => term),
      ) ||
      (removes && SPEAKS_OF_REMOVAL.test(verb));
    return givesValue || isAll || doesVerb || isIn(verb ? known : gives, subjectOf(phrase))
      ? []
      : phrase.trim();
  });
}

/**
 * Who made the plan decides what counts against it. The router has already judged the clauses that it
 * read for `rules`, and a model that wrote the `whole` plan is doubted only about a plainly separate task.
 */
export async function unservedClauses(
  planning: Planning,
  steps: SkillStep[],
  planner: "rules" | "guided" | "whole",
): Promise<string[]> {
  const { input, runLibrary, log } = planning;
  if (log.record.start.skill || steps.length === 0 || steps.some((step) => step.then)) return [];
  const { asked } = partsOf(withoutKeys(input.brief));
  const clauses = allClausesOf(asked);
  const pieces = clauses.flatMap((clause) =>
    clause.split(COMMA).map((text, at) => ({ text, clause, leads: at === 0, subject: subjectOf(text) })),
  );
  const skills = steps.map(({ skill }) => runLibrary.lookup(skill));
  if (planner !== "whole" && skills.every((skill) => skill?.effects === "read" && !readsProse(skill))) {
    const removals = clauses.filter((clause) => ASKS_FOR_REMOVAL.test(clause));
    // A keyword finds the skill that reads leases for "delete my lease" too.
    if (removals.length > 0 && !skills.some((skill) => SPEAKS_OF_REMOVAL.test(stringifyJson(textsOf(skill)))))
      return removals;
  }
  const hasProse = skills.some((skill) => skill && readsProse(skill));
  // A capable model may have given a task to a skill that describes itself in other words.
  const isDoubted = !hasProse && (planner !== "whole" || steps.length === 1);
  const further = isDoubted ? furtherTasks(asked, steps, skills) : [];
  if (isDoubted && skills.every((skill) => skill?.effects !== "write"))
    further.push(...(asked.match(DO_IT) ?? []));
  if (pieces.length < 2 || (planner === "whole" && (hasProse || steps.length >= clauses.length)))
    return further;

  const served = new Set<(typeof pieces)[number] | undefined>();
  const vocabularies = new Map<string, Set<number>>();
  for (const [at, step] of steps.entries()) {
    // A value serves the piece that first gives it: Oslo's weather books no flight to Oslo.
    for (const [, value] of leaves(step.params)) {
      const wanted = String(value).toLowerCase();
      if (wanted) served.add(pieces.find(({ text }) => text.toLowerCase().includes(wanted)));
    }
    if (vocabularies.has(step.skill)) continue;
    const known = termsIn(textsOf(skills[at]));
    vocabularies.set(step.skill, known);
    const shares = pieces.map(
      ({ subject }) => subject.filter((term) => known.has(term)).length / (subject.length || 1),
    );
    const best = shares.indexOf(shares.reduce((a, b) => Math.max(a, b)));
    for (const [index, share] of shares.entries()) if (share >= SERVED_SHARE) served.add(pieces[index]);
    if (shares[best] || served.size === 0) served.add(pieces[best]);
  }

  const judged = planner === "rules" ? clausesOf(asked) : [];
  const unserved: string[] = [];
  const open = pieces.filter((piece) => !served.has(piece) && piece.subject.length > 0);
  for (const [count, { text, clause, leads }] of open.entries()) {
    const isWhole = !pieces.some((piece) => piece.clause === clause && served.has(piece));
    if (isWhole && (!leads || judged.includes(clause))) continue;
    const part = isWhole ? clause : text;
    const isTask = OPENS_TASK.test(part) || BEFORE_NEXT_TASK.test(asked.slice(0, asked.indexOf(part)));
    if (planner === "whole" && (!isTask || FOR_THE_ANSWER.test(part))) continue;
    const routing = count < MOST_ROUTED ? await planning.routeAlone(part) : undefined;
    const leader = routing && routing.confidence >= SURE ? routing.candidates[0]?.skill : undefined;
    if (leader && vocabularies.has(leader)) continue;
    const wantsOther = routing?.confident.some((name) => !vocabularies.has(name));
    // A prose step reads all of the request, and what follows a comma mostly says more about the same task.
    if (isTask || wantsOther || (isWhole && !hasProse)) unserved.push(part);
  }
  return [
    ...unserved,
    ...further.filter((task) => !unserved.some((part) => part.includes(task) || task.includes(part))),
  ];
}
