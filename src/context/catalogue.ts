import { asText, isObject, type Json, stringifyJson } from "../base/json.ts";
import { hasFormat, type JsonSchema, propertiesOf, requiredOf, typesOf } from "../base/schema.ts";
import { estimateTokens } from "../model/tokens.ts";
import type { Skill } from "../skill/manifest.ts";

const MAX_DEPTH = 4;
const BRIEF_TOKENS = 24;
const MAX_DESCRIPTION = 1500;

function oneLine(text: Json): string {
  return asText(text).replace(/\s+/g, " ").trim().slice(0, MAX_DESCRIPTION);
}

function typeText(schema: JsonSchema, depth: number, described: boolean): string {
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => stringifyJson(value)).join("|");
  if (hasFormat(schema, "path")) return "file";
  if (isObject(schema.items)) return `[${typeText(schema.items, depth, described)}]`;
  if (depth > 0 && Object.keys(propertiesOf(schema)).length > 0)
    return `{${fields(schema, depth - 1, described).join("; ")}}`;
  return asText(schema.format ?? (typesOf(schema).join("|") || "any"));
}

/** Fields as short signatures, which take under half the tokens of their JSON Schema. */
function fields(schema: JsonSchema | undefined, depth: number, described: boolean): string[] {
  const required = requiredOf(schema);
  return Object.entries(propertiesOf(schema)).map(([name, property]) => {
    const type = typeText(property, depth, described);
    if (!described) return `${name}: ${type}`;
    const fallback = property.default === undefined ? "" : ` = ${stringifyJson(property.default)}`;
    const note = property.description ? ` (${oneLine(property.description)})` : "";
    return `${name}${required.includes(name) ? "" : "?"}: ${type}${fallback}${note}`;
  });
}

const markOf = ({ kind }: Skill): string => (kind === "instructions" ? " [guide]" : "");

/** The description is cut by tokens, so that a line costs the same in any language. */
function briefLine(skill: Skill, mark: string): string {
  const whole = oneLine(skill.description);
  const length = Math.floor((whole.length * BRIEF_TOKENS) / estimateTokens(whole));
  const text =
    length >= whole.length ? whole : `${whole.slice(0, length).replace(/ \w*$/, "").toWellFormed()}…`;
  return `- ${skill.name}${mark}: ${text}`;
}

/** What a planner is told about the skills that it may choose. The `brief` ones get a line each. */
export function describeSkills(skills: Skill[], brief: Skill[] = []): string {
  const anyTakesParams = skills.some((skill) => skill.input_schema?.properties);
  const entries = skills.map((skill) => {
    const lines = {
      params: fields(skill.input_schema, MAX_DEPTH, true).join("; "),
      data: anyTakesParams && skills.length > 1 ? fields(skill.output_schema, 0, false).join("; ") : "",
      "runs after": skill.depends_on.join(", "),
      "not for": skill.not_for.slice(0, 3).map(oneLine).join("; "),
    };
    const details = Object.entries(lines).flatMap(([label, text]) => (text ? `\n  ${label}: ${text}` : []));
    return `- ${skill.name}${markOf(skill)}: ${oneLine(skill.description)}${details.join("")}`;
  });
  const areGuides = brief.every(markOf);
  const heading = areGuides
    ? "More skills in brief, each a [guide]:"
    : "More skills, in brief and without their params:";
  const lines = brief.map((skill) => briefLine(skill, areGuides ? "" : markOf(skill)));
  const more = brief.length > 0 ? [heading, ...lines] : [];
  return `Skills:\n${[...entries, ...more].join("\n") || "(none found)"}`;
}
