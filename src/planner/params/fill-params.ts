import { InputError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { compilePattern } from "../../base/pattern.ts";
import { coerce, hasFormat, type JsonSchema, propertiesOf, typesOf, validate } from "../../base/schema.ts";
import { didYouMean } from "../../base/suggest.ts";
import { PASTED_NAME, splitPasted } from "../../context/pasted.ts";
import type { Environment, UserInput } from "../../context/views.ts";
import { URL_BEFORE_CHINESE } from "../../language/detect.ts";
import type { SkillLookup, SkillStep } from "../../plan/types.ts";
import { readsProse, type Skill } from "../../skill/manifest.ts";
import type { FileRef } from "../../skill/result.ts";
import { datesIn, daysNamedIn } from "./dates.ts";
import { readSaid } from "./said-values.ts";

const URL_IN_TEXT = /https?:\/\/[^\s<>"`“”‘’，。：；！？、（）「」【】《》]+/g;

export const readsWords = (skill: Skill): boolean => skill.reads_request || readsProse(skill);

export function isFileParam(schema: JsonSchema): boolean {
  return hasFormat(schema, "path") || hasFormat(schema.items, "path");
}

/** The step with values that came from a person, which are never read as placeholders. */
export function withValues(step: SkillStep, values: JsonObject): SkillStep {
  const names = Object.keys(values);
  if (names.length === 0) return step;
  return {
    ...step,
    params: { ...step.params, ...values },
    literal: [...new Set([...(step.literal ?? []), ...names])],
  };
}

/** The step with parameters that the user is to be asked for, unless something else fills them. */
export function withUnread(step: SkillStep, names: string[]): SkillStep {
  return names.length === 0 ? step : { ...step, unread: [...new Set([...(step.unread ?? []), ...names])] };
}

export function fits(schema: JsonSchema, name: string, value: Json): boolean {
  return !validate(schema, { [name]: value }).some((issue) => `${issue.path}.`.startsWith(`${name}.`));
}

function urlsIn(text: string): string[] {
  const trimmed = (found: string): string => {
    const url = URL_BEFORE_CHINESE.exec(found)?.[0] ?? found;
    const closing = url.includes("(") ? ".,;:!?'" : ".,;:!?')]";
    let end = url.length;
    while (closing.includes(url.charAt(end - 1)) && end > 0) end--;
    return url.slice(0, end);
  };
  return [...new Set(text.match(URL_IN_TEXT)?.map(trimmed))];
}

/** One parameter of a kind takes one value of that kind, or all of them if it is a list. Anything else is a guess. */
function loneMatch(params: [string, JsonSchema][], found: () => string[]): JsonObject {
  const [[name, schema] = [], other] = params;
  const values = name === undefined || other ? [] : found();
  if (name === undefined || values.length === 0) return {};
  if (typesOf(schema).includes("array")) return { [name]: values };
  return values.length === 1 ? { [name]: values[0] ?? "" } : {};
}

/** What the named groups of the skill's first matching pattern hold. */
function patternValues(skill: Skill, text: string): JsonObject {
  for (const source of skill.intent_patterns) {
    const pattern = compilePattern(source, { ignoreCase: true });
    const matcher = pattern.matcher(text);
    const names = matcher.find() ? Object.keys(pattern.namedGroups()) : [];
    const groups = names
      .map((name) => [name, matcher.group(name)?.trim() ?? ""])
      .filter(([, value]) => value);
    if (groups.length > 0) return Object.fromEntries(groups);
  }
  return {};
}

/** Fills a step's open parameters from what the text says beyond doubt, and notes those that it leaves in doubt. */
export function fillFromText(
  step: SkillStep,
  skill: Skill,
  text: string,
  { now, zone }: Environment,
  reached: () => Iterable<Skill> = () => [],
): SkillStep {
  const schema = skill.input_schema ?? {};
  const properties = propertiesOf(schema);
  const all = Object.entries(properties);
  const ofFormat =
    (...formats: string[]) =>
    (property: JsonSchema) =>
      hasFormat(property, ...formats) || hasFormat(property.items, ...formats);
  const urls = all.filter(([name, property]) => ofFormat("uri", "url")(property) || /(^|_)urls?$/.test(name));
  const dates = all.filter(
    ([name, property]) => ofFormat("date")(property) || (name === "date" && !property.format),
  );
  const dateOf = (name: string, value: Json) => {
    const ofName = dates.filter(([each]) => each === name);
    return loneMatch(ofName, () => datesIn(String(value), now, zone))[name] ?? value;
  };
  const found = {
    ...loneMatch(urls, () => urlsIn(text)),
    ...loneMatch(dates, () => datesIn(text.replace(URL_IN_TEXT, " "), now, zone)),
    ...patternValues(skill, text),
  };
  const isOpen = (name: string) => !(name in step.params) && (all.length === 0 || name in properties);
  const usable = Object.entries(found)
    .map(([name, value]) => [name, readSaid(dateOf(name, value), properties[name])] as const)
    .filter(([name, value]) => isOpen(name) && (all.length === 0 || fits(schema, name, value)));
  const filled = withValues(step, Object.fromEntries(usable));
  const said = Object.keys(found);
  if (dates.length === 1 && !dates.some(([name]) => name in filled.params)) {
    const values = Object.values(found).flat().map(String);
    const rest = values.reduce((left, value) => left.replace(value, " "), text.replace(URL_IN_TEXT, " "));
    // A skill that reads the request finds its own day there, inside a workflow too.
    if (daysNamedIn(rest).length > 0 && ![...reached()].some(readsWords))
      said.push(...dates.map(([name]) => name));
  }
  return withUnread(
    filled,
    said.filter((name) => isOpen(name) && !(name in filled.params)),
  );
}

/** Applies the caller's values, named `param`, `step.param` or `skill.param`. One that no step takes is an error. */
export function applyGiven(steps: SkillStep[], given: JsonObject, lookup: SkillLookup): SkillStep[] {
  const unused = new Set(Object.keys(given));
  const offered: string[] = [];
  const filled = steps.map((step) => {
    const properties = propertiesOf(lookup(step.skill)?.input_schema);
    const names = Object.keys(properties);
    offered.push(...names);
    const values = Object.entries(given).flatMap(([key, value]) => {
      const prefix = [`${step.id}.`, `${step.skill}.`].find((each) => key.startsWith(each)) ?? "";
      const name = key.slice(prefix.length);
      if (names.length > 0 ? !names.includes(name) : !prefix && key.includes(".")) return [];
      unused.delete(key);
      return [[name, coerce(value, properties[name])] as const];
    });
    return withValues(step, Object.fromEntries(values));
  });
  const [stray] = unused;
  if (stray === undefined || steps.length === 0) return filled;
  throw new InputError(
    "SKILL_INVALID_PARAMS",
    `No step takes the parameter "${stray}".${didYouMean(stray, offered)}`,
  );
}

/** A model names pasted material as a file. A parameter that takes text gets the text itself. */
export function applyPasted(step: SkillStep, input: UserInput, lookup: SkillLookup): SkillStep {
  const properties = propertiesOf(lookup(step.skill)?.input_schema);
  const names = Object.keys(step.params).filter(
    (name) =>
      [PASTED_NAME, `[${PASTED_NAME}]`].some((written) => written === step.params[name]) &&
      properties[name] &&
      !isFileParam(properties[name]),
  );
  if (names.length === 0) return step;
  const said = [
    ...input.history.flatMap(({ role, content }) => (role === "user" ? content : [])),
    input.request,
  ];
  const material = said.map(splitPasted).findLast(Boolean)?.material;
  return material ? withValues(step, Object.fromEntries(names.map((name) => [name, material]))) : step;
}

/** A lone attachment fills the plan's lone file parameter. */
export function applyAttachments(
  steps: SkillStep[],
  attachments: FileRef[],
  lookup: SkillLookup,
): SkillStep[] {
  const slots = steps.flatMap((step) =>
    Object.entries(propertiesOf(lookup(step.skill)?.input_schema))
      .filter(([, schema]) => isFileParam(schema))
      .map((param) => ({ step, param })),
  );
  const open = slots.filter(({ step, param }) => !(param[0] in step.params));
  const used = slots.flatMap(({ step, param }) => step.params[param[0]]);
  const spare = attachments.map(({ name }) => name).filter((name) => !used.includes(name));
  const values = loneMatch(
    open.map(({ param }) => param),
    () => spare,
  );
  return steps.map((step) => (step === open[0]?.step ? withValues(step, values) : step));
}
