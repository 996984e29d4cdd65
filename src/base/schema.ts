import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import type { FormatsPlugin } from "ajv-formats";
import { messageOf, SkillwinchError } from "./errors.ts";
import {
  equalJson,
  holdsLong,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
  typeOfValue,
  valueAt,
} from "./json.ts";
import { type LazyLibrary, loadLibrary } from "./libraries.ts";
import { isWhole } from "./numbers.ts";
import { once } from "./package.ts";
import { compilePattern } from "./pattern.ts";
import { inCurrentDraft } from "./schema-drafts.ts";
import { StandIns, useExactBounds } from "./schema-numbers.ts";

export type JsonSchema = JsonObject;

export interface SchemaIssue {
  /** Dotted path to the value; empty for the whole. */
  path: string;
  /** A full clause that names the path. */
  message: string;
  missing: boolean;
}

const linearRegExp = Object.assign(
  (source: string) => {
    const pattern = compilePattern(source);
    return { test: (text: string) => pattern.matcher(text).find(), toString: () => source };
  },
  { code: "re2js" },
);

function validatorFor(module: LazyLibrary, exact: boolean): () => Ajv {
  return once(() => {
    const options: Options = {
      strict: false,
      allErrors: true,
      useDefaults: true,
      logger: false,
      meta: false,
      validateSchema: false,
      addUsedSchema: false,
      passContext: exact,
      code: { regExp: linearRegExp, optimize: false },
    };
    const ajv = new (loadLibrary<{ default: typeof Ajv }>(module).default)(options);
    loadLibrary<FormatsPlugin>("ajv-formats")(ajv, { mode: "fast" });
    if (exact) useExactBounds(ajv);
    return ajv;
  });
}

const draftsFor = (exact: boolean) => ({
  draft7: validatorFor("ajv", exact),
  draft2020: validatorFor("ajv/dist/2020.js", exact),
});
const [DRAFTS, EXACT_DRAFTS] = [draftsFor(false), draftsFor(true)];

interface Compiled {
  check: ValidateFunction;
  /** Present when the check can take long numbers. */
  standIns?: StandIns;
}

const compiled = new WeakMap<JsonSchema, Compiled>();

/** Generated schemas often give a text field the default `null`, which would fail every call that leaves it out. */
function withoutMisfitDefault(_key: string, node: Json): Json {
  // Under `properties`, both words may be the names of fields.
  if (!isObject(node) || node.default === undefined || isObject(node.type)) return node;
  const { default: value, ...rest } = node;
  const kind = typeOfValue(value);
  const types = typesOf(node);
  const hasType =
    types.length === 0 ||
    types.includes(kind) ||
    (kind === "null" && node.nullable === true) ||
    (types.includes("integer") && isWhole(value));
  const isListed = !Array.isArray(node.enum) || node.enum.some((each) => equalJson(each, value));
  return hasType && isListed ? node : rest;
}

function compile(schema: JsonSchema, exact: boolean): Compiled {
  const text = stringifyJson(isObject(schema) ? inCurrentDraft(schema) : schema, withoutMisfitDefault);
  const parsed = parseJson(text);
  // Ajv's own `multipleOf` divides doubles, by which 19.99 is no multiple of 0.01.
  const isExact = exact || holdsLong(parsed) || text.includes('"multipleOf"');
  const standIns = isExact ? new StandIns() : undefined;
  const usable = (standIns?.put(parsed) ?? parsed) as JsonSchema;
  const drafts = standIns ? EXACT_DRAFTS : DRAFTS;
  const ajv = /"prefixItems"|draft\/20(19|20)/.test(text) ? drafts.draft2020() : drafts.draft7();
  try {
    return { check: ajv.compile(usable), standIns };
  } catch (error) {
    throw new SkillwinchError("SCHEMA_INVALID", `The schema is invalid: ${messageOf(error)}`);
  } finally {
    ajv.removeSchema(usable);
  }
}

/** Throws `SCHEMA_INVALID` when the schema itself is wrong. */
export function checkSchema(schema: JsonSchema): void {
  compileSchema(schema, false);
}

/** `exact` is for data that holds long numbers. Not exported, since users don't have Ajv's types. */
function compileSchema(schema: JsonSchema, exact: boolean): Compiled {
  let known = compiled.get(schema);
  if (!known || (exact && !known.standIns)) {
    known = compile(schema, exact);
    compiled.set(schema, known);
  }
  return known;
}

function describe({ instancePath, keyword, params, message }: ErrorObject, standIns?: StandIns): SchemaIssue {
  const path = [...instancePath.split("/").slice(1), params.missingProperty ?? params.additionalProperty]
    .filter((part) => part !== undefined)
    .join(".");
  const clauses: Record<string, string> = {
    required: "is required",
    additionalProperties: "is not a known field",
    enum: `must be one of ${stringifyJson(standIns?.restore(params.allowedValues) ?? params.allowedValues)}`,
  };
  return {
    path,
    message: `${path || "the value"} ${clauses[keyword] ?? message}`,
    missing: keyword === "required",
  };
}

/** Fills the schema's defaults into `value`, in place, and lists what is wrong with it. */
export function validate(schema: JsonSchema, value: Json): SchemaIssue[] {
  const { check, standIns: ofSchema } = compileSchema(schema, holdsLong(value));
  const standIns = ofSchema && new StandIns(ofSchema);
  const checked = standIns?.put(value) ?? value;
  const fits = check.call(standIns, checked);
  standIns?.copyDefaults(checked, value);
  return fits ? [] : (check.errors ?? []).slice(0, 20).map((error) => describe(error, standIns));
}

export function listIssues(issues: SchemaIssue[]): string {
  return issues.map((issue) => issue.message).join("; ");
}

export function propertiesOf(schema: Json | undefined): Record<string, JsonSchema> {
  if (!isObject(schema) || !isObject(schema.properties)) return {};
  return Object.fromEntries(
    Object.entries(schema.properties).map(([name, property]) => [name, isObject(property) ? property : {}]),
  );
}

export function requiredOf(schema: JsonSchema | undefined): string[] {
  return Array.isArray(schema?.required) ? schema.required.map(String) : [];
}

/** The types that a schema allows; empty when it doesn't say. */
export function typesOf(schema: Json | undefined): string[] {
  if (!isObject(schema)) return [];
  if (schema.type) return [schema.type].flat().map(String);
  const options = schema.anyOf ?? schema.oneOf;
  const types = Array.isArray(options) ? options.map(typesOf) : [];
  return types.some((option) => option.length === 0) ? [] : types.flat();
}

/** Reads text as the type that its schema wants: `"3"` as a number, `"[1,2]"` as an array. */
export function coerce(value: Json, schema: Json | undefined): Json {
  if (!isObject(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => coerce(item, schema.items));
  if (isObject(value)) {
    const properties = propertiesOf(schema);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, coerce(item, properties[key])]),
    );
  }
  const types = typesOf(schema);
  if (typeof value !== "string" || types.length === 0 || types.includes("string")) return value;
  try {
    const parsed = parseJson(value);
    return typeof parsed === "string" ? value : coerce(parsed, schema);
  } catch {
    return value;
  }
}

/** A schema and every form that it stands for through `anyOf`, `oneOf`, `allOf` and local `$ref`s. */
function formsOf(
  schema: Json | undefined,
  root: Json | undefined,
  found = new Set<JsonSchema>(),
): Set<JsonSchema> {
  if (!isObject(schema) || found.has(schema)) return found;
  found.add(schema);
  const { $ref, anyOf, oneOf, allOf } = schema;
  const target =
    typeof $ref === "string" && $ref.startsWith("#") ? valueAt(root, $ref.split("/").slice(1)) : null;
  for (const form of [target, anyOf, oneOf, allOf].flat()) formsOf(form, root, found);
  return found;
}

/** Replaces each string that the schema marks `format: path`. */
export function mapPaths(value: Json, root: Json | undefined, change: (path: string) => Json): Json {
  const visit = (item: Json, schemas: (Json | undefined)[]): Json => {
    const forms = schemas.flatMap((schema) => [...formsOf(schema, root)]);
    if (forms.length === 0) return item;
    if (typeof item === "string") return forms.some(({ format }) => format === "path") ? change(item) : item;
    if (Array.isArray(item)) {
      const itemOf = ({ prefixItems, items }: JsonSchema, index: number) =>
        valueAt(prefixItems, [index]) ?? (Array.isArray(items) ? items[index] : items);
      return item.map((each, index) =>
        visit(
          each,
          forms.map((form) => itemOf(form, index)),
        ),
      );
    }
    if (!isObject(item)) return item;
    const fieldOf = (form: JsonSchema, key: string) =>
      valueAt(form.properties, [key]) ?? form.additionalProperties;
    return Object.fromEntries(
      Object.entries(item).map(([key, each]) => [
        key,
        visit(
          each,
          forms.map((form) => fieldOf(form, key)),
        ),
      ]),
    );
  };
  return visit(value, [root]);
}

export function hasFormat(schema: Json | undefined, ...formats: string[]): boolean {
  return [...formsOf(schema, schema)].some(({ format }) => formats.includes(String(format)));
}
