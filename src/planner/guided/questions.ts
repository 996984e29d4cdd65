// The two questions that a small model answers well: which of a few skills, and which values for one.
import { SkillwinchError } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { type JsonSchema, propertiesOf, requiredOf } from "../../base/schema.ts";
import { recordedModel } from "../../journal/recorded-model.ts";
import { askForJson } from "../../model/structured.ts";
import type { ChatModel } from "../../model/types.ts";
import type { Skill } from "../../skill/manifest.ts";
import type { Planning } from "../planning.ts";
import { joinBlocks, planningBlocks, planningMessage } from "../prompt.ts";
import { MAX_PLAN_STEPS, skeleton } from "../step-schema.ts";

const CHOOSE = `Classify the request. Reply as {"skill": NAME}, or {"skill": "none"} if no skill can do it.`;
const VALUES = `Copy values as the user wrote them, in the format that each param asks for. Use null for a param that the request doesn't give.`;
const FILL = `Extract the skill's params from the user's request, as JSON on one line. ${VALUES}`;
const FILL_EACH = `The user's request needs the skill several times. Extract the params for each time, as JSON on one line: {"calls": [{...}, {...}]}. ${VALUES}`;
const EXAMPLES =
  /[,，]? ?[(（]?(?:\b(?:e\.g\.|such as|for example|for instance|examples?:|like ['"])|例如|比如|如[：:'"“]).*/is;
const MAX_REPLY_TOKENS = 1024;

function closed(properties: JsonObject): JsonSchema {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** Every key must be written, if only as null: a small model that may close an object does so too soon. */
function everyKey(shape: JsonSchema, declared: Json | undefined): JsonSchema {
  if (isObject(shape.items))
    return { ...shape, items: everyKey(shape.items, valueAt(declared, ["items"])), maxItems: 100 };
  if (!shape.properties || shape.additionalProperties) return shape;
  const required = requiredOf(isObject(declared) ? declared : undefined);
  const fields = Object.entries(propertiesOf(shape)).map(([name, field]) => {
    const inner = everyKey(field, propertiesOf(declared)[name]);
    return [name, required.includes(name) ? inner : { anyOf: [inner, { type: "null" }] }];
  });
  return closed(Object.fromEntries(fields));
}

/** Gives an empty object where the model gives nothing usable. */
async function ask(
  planning: Planning,
  model: ChatModel,
  { system, content, schema }: { system: string; content: string; schema: JsonSchema },
): Promise<JsonObject> {
  const reply = await askForJson(
    recordedModel(model, planning.log.emit),
    {
      purpose: "plan",
      system,
      messages: [{ role: "user", content }],
      schema: { name: "reply", schema },
      maxOutputTokens: MAX_REPLY_TOKENS,
      signal: planning.signal,
    },
    { attempts: 2, checkSchema: { type: "object" } },
  ).catch((error: unknown) => {
    if (!(error instanceof SkillwinchError && error.code === "MODEL_INVALID_REPLY")) throw error;
  });
  return isObject(reply) ? reply : {};
}

export async function chooseSkill(
  planning: Planning,
  model: ChatModel,
  skills: Skill[],
  part: string,
): Promise<Skill | undefined> {
  const described = skills.map((skill) => ({ ...skill, input_schema: undefined }));
  const { skill: chosen } = await ask(planning, model, {
    system: CHOOSE,
    content: planningMessage(planning, described, { part }),
    schema: closed({ skill: { enum: [...skills.map(({ name }) => name), "none"] } }),
  });
  return skills.find(({ name }) => name === chosen);
}

/** A small model would give a parameter's examples or its default, whatever the request says. */
function withoutExamples({ default: _, ...schema }: JsonSchema): JsonSchema {
  const properties = Object.entries(propertiesOf(schema)).map(([name, each]) => [
    name,
    withoutExamples(each),
  ]);
  if (properties.length > 0) schema.properties = Object.fromEntries(properties);
  if (isObject(schema.items)) schema.items = withoutExamples(schema.items);
  if (typeof schema.description === "string") schema.description = schema.description.replace(EXAMPLES, "");
  return schema;
}

/** The skill stays out of the user's message, from which the model copies. */
function extraction(planning: Planning, skill: Skill, part: string, task: string) {
  const { input_schema = {} } = skill;
  const shown = { ...skill, input_schema: withoutExamples(input_schema) };
  const { head, rest } = planningBlocks(planning, [shown], { part });
  return {
    system: joinBlocks([task, ...head]),
    content: joinBlocks(rest),
    schema: everyKey(skeleton(input_schema, 5), input_schema),
  };
}

export function extractParams(
  planning: Planning,
  model: ChatModel,
  skill: Skill,
  part: string,
): Promise<JsonObject> {
  return ask(planning, model, extraction(planning, skill, part, FILL));
}

/** The parameters for each time that the skill is wanted. */
export async function extractEach(
  planning: Planning,
  model: ChatModel,
  skill: Skill,
  part: string,
): Promise<JsonObject[]> {
  const { schema: items, ...prompt } = extraction(planning, skill, part, FILL_EACH);
  const schema = closed({ calls: { type: "array", items, minItems: 1, maxItems: MAX_PLAN_STEPS } });
  const { calls } = await ask(planning, model, { ...prompt, schema });
  return Array.isArray(calls) ? calls.filter(isObject) : [];
}
