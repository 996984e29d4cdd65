import { isObject, type Json, type JsonObject, valueAt } from "../../src/base/json.ts";

export interface Call {
  skill: string;
  args: JsonObject;
}

export interface ListedSkill {
  name: string;
  description: string;
  input_schema?: JsonObject;
  output_schema?: JsonObject;
}

export interface Row {
  query: string;
  context?: string;
  candidates?: string[];
  /** The right calls. `accepted` lists each argument's right values, where "" means that it may be left out. */
  params?: { skill: string; args?: JsonObject; accepted?: JsonObject }[];
}

export type Planner = (query: string, skills: ListedSkill[], baseUrl: string) => Promise<Call[]>;

function loosely(value: Json): string {
  return String(value)
    .toLowerCase()
    .replace(/[\s,./_*^'"-]/g, "");
}

/** `listed` says that each field of an object is a list of right values. */
function isRight(given: Json | undefined, wanted: Json, listed: boolean): boolean {
  if (given === undefined || given === null) return wanted === "" || wanted === null;
  if (isObject(wanted) && "$from" in wanted) return true;
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(given) &&
      given.length === wanted.length &&
      wanted.every((item, index) => isRight(given[index], item, listed))
    );
  }
  if (isObject(wanted)) return isObject(given) && fieldsAreRight(given, wanted, listed);
  return typeof given !== "object" && loosely(given) === loosely(wanted);
}

function fieldsAreRight(
  given: JsonObject,
  wanted: JsonObject,
  listed: boolean,
  schema?: JsonObject,
): boolean {
  const isHarmless = (key: string) =>
    key in wanted || given[key] === valueAt(schema, ["properties", key, "default"]);
  const fits = ([key, value]: [string, Json]) =>
    (listed && Array.isArray(value) ? value : [value]).some((each) => isRight(given[key], each, listed));
  return Object.keys(given).every(isHarmless) && Object.entries(wanted).every(fits);
}

/** How many calls have the right skill and the right arguments. */
export function rightCalls({ params: expected = [] }: Row, calls: Call[], skills: ListedSkill[]): number {
  const left = [...calls];
  const matched = expected.filter(({ skill, args, accepted }) => {
    const schema = skills.find(({ name }) => name === skill)?.input_schema;
    const position = left.findIndex(
      (call) =>
        call.skill === skill &&
        fieldsAreRight(call.args, accepted ?? args ?? {}, accepted !== undefined, schema),
    );
    return position >= 0 && left.splice(position, 1);
  });
  return matched.length;
}
