import { asText, type Json, type JsonObject } from "../../base/json.ts";
import { isNumeric } from "../../base/numbers.ts";
import { propertiesOf, requiredOf } from "../../base/schema.ts";
import type { ChatModel } from "../../model/types.ts";
import type { SkillStep } from "../../plan/types.ts";
import type { Skill } from "../../skill/manifest.ts";
import { fits, withUnread, withValues } from "../params/fill-params.ts";
import { readSaid } from "../params/said-values.ts";
import type { Planning } from "../planning.ts";
import { MAX_PLAN_STEPS } from "../step-schema.ts";
import { groundedParams } from "./grounding.ts";
import { extractEach, extractParams } from "./questions.ts";
import { laterItems, listsMore, textsOf } from "./repeats.ts";

const LONGEST_LIST = 8000;

export function missingFrom(params: JsonObject, { input_schema }: Skill): string[] {
  const properties = propertiesOf(input_schema);
  return requiredOf(input_schema).filter(
    (name) => !(name in params) && properties[name]?.default === undefined,
  );
}

/**
 * What is left of a model's parameters once they are held to the user's words and to the skill's schema.
 * A number of the user's own that doesn't fit is left too, so that they are asked for another.
 */
function checked(written: JsonObject, skill: Skill, part: string, { input }: Planning): JsonObject {
  const schema = skill.input_schema ?? {};
  const said = [
    ...input.history.map(({ content }) => content),
    part === input.brief ? input.request : part,
    ...input.replies,
    ...[...input.attachments, ...input.earlierFiles].map(({ name }) => name),
  ];
  const properties = propertiesOf(schema);
  return Object.fromEntries(
    Object.entries(groundedParams(written, skill, said.join("\n"), input.replies.at(-1)))
      .map(([name, value]) => [name, readSaid(value, properties[name])] as const)
      .filter(([name, value]) => name in properties && (isNumeric(value) || fits(schema, name, value))),
  );
}

/** Each has to be whole, and to use something of the request that no call before it has. */
async function furtherCalls(
  planning: Planning,
  model: ChatModel,
  skill: Skill,
  asked: string,
  first: JsonObject,
) {
  const { brief, request } = planning.input;
  // A list of items looks like pasted material, which the brief leaves out.
  const part = asked === brief && request.length < LONGEST_LIST ? request : asked;
  const used = new Set(textsOf(first));
  const calls: JsonObject[] = [];
  const required = requiredOf(skill.input_schema);
  /** What is said once holds for every item. */
  const shared = Object.fromEntries(Object.entries(first).filter(([name]) => required.includes(name)));
  function add(written: JsonObject): boolean {
    const params = { ...shared, ...checked(written, skill, part, planning) };
    const fresh = textsOf(params).filter((text) => !used.has(text) && part.includes(text));
    for (const text of fresh) used.add(text);
    return fresh.length > 0 && calls.push(params) > 0;
  }

  // The model does better on one item at a time, where each has sentences of its own.
  for (let rest = laterItems(first, part); rest && calls.length < MAX_PLAN_STEPS; ) {
    if (!add(await extractParams(planning, model, skill, rest))) break;
    rest = laterItems(calls.at(-1) ?? first, rest);
  }
  if (calls.length === 0 && listsMore(first, part))
    for (const written of (await extractEach(planning, model, skill, part)).slice(1)) add(written);
  return calls;
}

/** The step with what the model finds for its open parameters, and with `repeats` a copy for each further call. */
export async function fillStep(
  planning: Planning,
  model: ChatModel,
  step: SkillStep,
  { part = planning.input.brief, repeats = false } = {},
): Promise<SkillStep[]> {
  const { brief } = planning.input;
  const skill = planning.runLibrary.lookup(step.skill);
  if (!skill) return [step];
  const read = async (text: string) =>
    checked(await extractParams(planning, model, skill, text), skill, text, planning);
  // What rules took from the text holds for the first item only. A value may be spelled otherwise there.
  const isSaid = (value: Json) =>
    isNumeric(value) ||
    typeof value === "boolean" ||
    part.toLowerCase().includes(asText(value).toLowerCase());
  const ruled = Object.fromEntries(
    Object.entries(step.params).filter(([name, value]) => !(name in planning.given) && isSaid(value)),
  );
  const filled = (values: JsonObject) => {
    const open = Object.entries(values).filter(([name]) => name in ruled || !(name in step.params));
    const unread = open.flatMap(([name, value]) => (fits(skill.input_schema ?? {}, name, value) ? [] : name));
    const all = withValues(step, Object.fromEntries(open));
    const params = Object.fromEntries(Object.entries(all.params).filter(([name]) => !unread.includes(name)));
    return withUnread({ ...all, params }, unread);
  };

  const isFull = Object.keys(propertiesOf(skill.input_schema)).every((name) => name in step.params);
  if (isFull && Object.keys(ruled).length === 0) return [step];
  const first = { ...(isFull ? {} : await read(part)), ...ruled };
  const missing = missingFrom(filled(first).params, skill);
  if (missing.length === 0)
    return [first, ...(repeats ? await furtherCalls(planning, model, skill, part, first) : [])].map(filled);
  // "The same vehicle" is named in another part of the request.
  const elsewhere = Object.entries(part === brief ? {} : await read(brief)).filter(([name]) =>
    missing.includes(name),
  );
  return [filled({ ...first, ...Object.fromEntries(elsewhere) })];
}
