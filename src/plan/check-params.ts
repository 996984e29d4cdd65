import { messageOf } from "../base/errors.ts";
import { cloneJson } from "../base/json.ts";
import { type JsonSchema, propertiesOf, type SchemaIssue, validate } from "../base/schema.ts";
import { didYouMean } from "../base/suggest.ts";
import type { Skill } from "../skill/manifest.ts";
import { referencesOf } from "./references.ts";
import { mismatch, shapeAt } from "./shapes.ts";
import type { Question, SkillStep } from "./types.ts";

/** What a placeholder's path will hold. Undefined where it is no placeholder, but text. */
export type ShapeOf = (path: string[], optional?: boolean) => ReturnType<typeof shapeAt> | undefined;

export function checkParams(
  step: SkillStep,
  skill: Skill,
  shapeOf: ShapeOf,
  report: (message: string, question?: Question) => void,
): void {
  const schema = skill.input_schema ?? {};
  const properties = propertiesOf(schema);
  const known = Object.keys(properties);
  const closed = known.length > 0 && !schema.additionalProperties && !schema.patternProperties;
  const unknown = closed
    ? [...Object.keys(step.params), ...(step.adjustable ?? [])].filter((name) => !known.includes(name))
    : [];
  for (const name of unknown) {
    report(
      `${skill.name} has no parameter "${name}".${didYouMean(name, known) || ` It takes ${known.join(", ")}.`}`,
    );
  }

  const undecided: string[] = [];
  for (const { at, path, whole, optional } of referencesOf(step)) {
    const shape = shapeOf(path, optional);
    if (!shape) continue;
    undecided.push(at.join("."));
    const wanted = shapeAt(schema, "", at);
    if ("problem" in shape) report(`{{${path.join(".")}}}: ${shape.problem}`);
    else if ("schema" in wanted) {
      const wrong = mismatch(whole ? shape.schema : { type: "string" }, wanted.schema);
      if (wrong) report(`${at.join(".")} of ${skill.name} takes ${wrong} as {{${path.join(".")}}} gives.`);
    }
  }

  // A value that a placeholder will fill can't be judged yet, nor can a choice of forms that holds it.
  const isDecided = (issue: SchemaIssue): boolean =>
    !undecided.some(
      (path) =>
        `${issue.path}.`.startsWith(`${path}.`) || issue.path === "" || path.startsWith(`${issue.path}.`),
    );
  for (const issue of issuesOf(step, skill.input_schema, report).filter(isDecided)) {
    if (unknown.includes(issue.path)) continue;
    const { title, description } = properties[issue.path] ?? {};
    const isPlain = !issue.path.includes(".") && !schema.anyOf && !schema.oneOf;
    const askable = issue.missing && (isPlain || step.unread?.includes(issue.path));
    const question = {
      step: step.id,
      skill: skill.name,
      param: issue.path,
      title: title?.toString(),
      description: description?.toString(),
    };
    report(`For ${skill.name}, ${issue.message}.`, askable ? question : undefined);
  }
}

function issuesOf(
  step: SkillStep,
  schema: JsonSchema | undefined,
  report: (message: string) => void,
): SchemaIssue[] {
  try {
    const issues = schema ? validate(schema, cloneJson(step.params)) : [];
    const unread = (step.unread ?? [])
      .filter((name) => !(name in step.params) && !issues.some(({ path }) => path === name))
      .map((path) => ({ path, message: `${path} couldn't be read`, missing: true }));
    return [...issues, ...unread];
  } catch (error) {
    report(`${step.skill}: ${messageOf(error)}`);
    return [];
  }
}
