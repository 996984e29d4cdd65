import { messageOf } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../base/json.ts";
import { isNumeric } from "../base/numbers.ts";
import { compilePattern } from "../base/pattern.ts";
import { readExecution, readGrant, readRetryPolicy } from "./conduct.ts";
import { type FieldPath, FieldReader } from "./field-reader.ts";
import type { Entry, Problem, Skill } from "./manifest.ts";
import { restrictionMeant } from "./spelling.ts";
import { schemaAsMeant, withSpellings } from "./spellings.ts";
import { readTools, type SchemaReader } from "./tools.ts";

export interface ManifestOrigin
  extends Pick<Skill, "path" | "root" | "domain" | "entry" | "body" | "fingerprint"> {
  /** The file and line where a field was written. */
  locate?: (at: FieldPath) => Pick<Problem, "path" | "line">;
  /** Reads a schema that a field names by its file; undefined if there is no such file. */
  schemaFile?: (name: string) => JsonObject | undefined;
}

const OWN_FIELDS = `id name title description version owner tags priority status triggers examples not_for roles
  input_schema output_schema depends_on permissions effects idempotent approval execution retry_policy tools
  requires text_only reads_request include`;
const COMMON_FIELDS = `license compatibility metadata allowed-tools disable-model-invocation user-invocable
  argument-hint disallowed-tools when_to_use arguments model effort context agent paths shell author authors
  category homepage`;
export const KNOWN_FIELDS = `${OWN_FIELDS} ${COMMON_FIELDS}`.split(/\s+/);
const MAX_PROBLEMS = 100;
const NAME = /^[^\p{Cc}/\\]{1,128}$/u;

export function isUsableName(name: string): boolean {
  return NAME.test(name) && !/^\.+$/.test(name);
}

/** The nearest name that can be a folder's, if the text holds anything to make one of. */
export function usableName(written: string): string | undefined {
  const name = [
    ...written
      .trim()
      .replace(/\s*[\p{Cc}/\\]+\s*/gu, "-")
      .replace(/^[.-]+|-+$/g, ""),
  ]
    .slice(0, 128)
    .join("");
  return isUsableName(name) ? name : undefined;
}

function readName(fields: FieldReader): Pick<Skill, "name" | "title"> {
  const key = fields.raw("id") === undefined ? "name" : "id";
  const name = fields.required(key);
  if (name !== undefined && !isUsableName(name)) {
    fields.error(key, "is not usable as a name", "Use up to 128 characters on one line, with no slash.");
  }
  const title = fields.lenient.text("title") ?? (key === "id" ? fields.text("name") : undefined);
  return { name: name ?? "", title };
}

function readTriggers(fields: FieldReader): Pick<Skill, "keywords" | "intent_patterns"> {
  if (!isObject(fields.raw("triggers"))) {
    return { keywords: fields.names("triggers") ?? [], intent_patterns: [] };
  }
  const triggers = fields.section("triggers", ["keywords", "intent_patterns"]);
  const compiles = (pattern: string) => {
    try {
      return Boolean(compilePattern(pattern));
    } catch (error) {
      const clause = `holds ${JSON.stringify(pattern)}, which is left out: ${messageOf(error)}`;
      return triggers.warn("intent_patterns", clause, "Use RE2 syntax: no look-around or back-reference.");
    }
  };
  return {
    keywords: triggers.names("keywords") ?? [],
    intent_patterns: (triggers.list("intent_patterns") ?? []).filter(compiles),
  };
}

/** An empty `roles:` hides the skill, as an empty list does. */
function readRoles(fields: FieldReader): string[] | undefined {
  if (!fields.has("roles")) return undefined;
  const roles = fields.names("roles") ?? [];
  if (roles.length === 0 && !isObject(fields.raw("roles")))
    fields.warn("roles", "is empty, so nobody sees the skill", "List roles, or remove it.");
  return roles;
}

function readToolRules(fields: FieldReader, key: string): string[] | undefined {
  const written = fields.raw(key);
  if (typeof written !== "string") return fields.list(key);
  return written.match(/[^\s,()]+(\([^()]*\))?/g) ?? [];
}

/** Other hosts' skills may use the field's name for something else, so a value of another form is only warned of. */
function readIncluded(fields: FieldReader): string[] | undefined {
  const paths = fields.list("include");
  if (!paths || paths.every((path) => /^(\.\.\/)+[^./\\][^/\\]*(\/[^./\\][^/\\]*)*\/?$/.test(path)))
    return paths;
  fields.warn(
    "include",
    "is ignored",
    "List folders outside the skill that aren't hidden, such as ../shared.",
  );
}

/** Other runtimes keep these under `metadata`, and call programs `bins`. */
function readRequires(fields: FieldReader): Skill["requires"] {
  const metadata = fields.raw("metadata");
  const foreign = [valueAt(metadata, ["requires"]), valueAt(metadata, ["openclaw", "requires"])];
  const all = [
    fields.section("requires", ["programs", "bins", "env"]),
    ...foreign.filter(isObject).map((values) => fields.within("metadata", values)),
  ];
  const named = (...keys: string[]) => [
    ...new Set(all.flatMap((requires) => keys.flatMap((key) => requires.names(key) ?? []))),
  ];
  return { programs: named("programs", "bins"), env: named("env") };
}

function schemaReader({ schemaFile }: ManifestOrigin): SchemaReader {
  return (fields, key) => {
    const written = fields.raw(key);
    const schema = typeof written === "string" ? schemaFile?.(written) : fields.mapping(key);
    if (typeof written === "string" && !schema) {
      return fields.error(
        key,
        `names "${written}", which doesn't exist`,
        "Add the file, or write it inline.",
      );
    }
    if (schema && Object.keys(schema).length > 0 && !Object.keys(schema).some(isSchemaKeyword)) {
      fields.warn(key, "is no JSON Schema, so it checks nothing", 'Use "type: object" and "properties".');
    }
    return schema && schemaAsMeant(schema);
  };
}

function isSchemaKeyword(key: string): boolean {
  return /^(\$ref|type|properties|required|items|enum|const|(any|one|all)Of|additionalProperties)$/.test(key);
}

/** A skill that calls a model, or other skills, needs longer than code does. */
function defaultTimeout(entry: Entry): number {
  if (entry.kind === "workflow") return 86_400;
  if (entry.kind === "instructions") return 3600;
  const callsModel = entry.kind === "code" ? entry.convention === "executor" : entry.kind !== "host";
  return callsModel ? 600 : 60;
}

function versionIn(metadata: Json | undefined): string | undefined {
  const value = isObject(metadata) ? withSpellings(metadata).version : undefined;
  return typeof value === "string" || isNumeric(value) ? String(value) : undefined;
}

/** Checks a manifest's fields and fills in their defaults. An error means no skill; a warning doesn't. */
export function skillFrom(
  written: JsonObject,
  place: ManifestOrigin,
): { skill?: Skill; problems: Problem[] } {
  const problems: Problem[] = [];
  const values = { ...written };
  const respelt = new Map<string, string>();
  for (const key of Object.keys(written)) {
    const meant = KNOWN_FIELDS.includes(key) ? undefined : restrictionMeant(key, values);
    if (!meant) continue;
    values[meant] = written[key] ?? null;
    respelt.set(key, meant);
  }
  const fields = new FieldReader(values, (at, severity, message, fix) => {
    // Finding a line takes a pass over the file, so a flood of faults is cut off, though never its first error.
    if (problems.length >= MAX_PROBLEMS && (severity === "warning" || problems.length > MAX_PROBLEMS)) return;
    problems.push({ ...(place.locate?.(at) ?? { path: place.path }), severity, message, fix });
  }).allow(respelt.size > 0 ? [...KNOWN_FIELDS, ...respelt.keys()] : KNOWN_FIELDS);
  for (const [key, meant] of respelt) fields.warn(key, `is read as "${meant}"`, "Spell it that way.");
  const { lenient } = fields;
  const { entry } = place;
  const readSchema = schemaReader(place);
  const { name, title } = readName(fields);
  const description = entry.kind === "workflow" ? fields.text("description") : fields.required("description");
  const skill: Skill = {
    name,
    title,
    description: [description, lenient.list("when_to_use")].flat().filter(Boolean).join(" "),
    path: place.path,
    root: place.root,
    domain: place.domain,
    fingerprint: place.fingerprint,
    kind: entry.kind,
    entry,
    body: place.body,
    version: lenient.text("version") ?? versionIn(values.metadata),
    owner: lenient.text("owner"),
    tags: lenient.names("tags") ?? [],
    priority: lenient.number("priority", { min: -1_000_000, max: 1_000_000 }) ?? 0,
    status: fields.choice("status", ["draft", "active", "deprecated"]) ?? "active",
    roles: readRoles(fields),
    model_invocable: !fields.flag("disable-model-invocation") && description !== undefined,
    user_invocable: fields.flag("user-invocable") ?? true,
    ...readTriggers(lenient),
    examples: lenient.list("examples") ?? [],
    not_for: lenient.list("not_for") ?? [],
    depends_on: [...new Set(fields.names("depends_on"))],
    input_schema: readSchema(fields, "input_schema"),
    output_schema: readSchema(fields, "output_schema"),
    tools: readTools(fields, readSchema),
    arguments: lenient.names("arguments")?.flatMap((names) => names.split(/\s+/)),
    allowed_tools: readToolRules(fields, "allowed-tools"),
    disallowed_tools: readToolRules(fields, "disallowed-tools"),
    text_only: fields.flag("text_only") || undefined,
    reads_request: fields.flag("reads_request") || undefined,
    include: readIncluded(lenient),
    requires: readRequires(lenient),
    trusted: true,
    ...readGrant(fields),
    effects_stated: fields.raw("effects") === undefined ? undefined : true,
    execution: readExecution(fields, {
      timeout_seconds: defaultTimeout(entry),
      memory_mb: 512,
      cache_seconds: 0,
    }),
    retry_policy: readRetryPolicy(fields),
  };
  for (const problem of problems) {
    if (name) problem.skill = name;
    if (skill.roles?.length) problem.roles = skill.roles;
  }
  return problems.some((problem) => problem.severity === "error") ? { problems } : { skill, problems };
}
