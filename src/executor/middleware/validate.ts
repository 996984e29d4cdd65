import { failureOf } from "../../base/errors.ts";
import { cloneJson, type Json } from "../../base/json.ts";
import { type JsonSchema, listIssues, validate } from "../../base/schema.ts";
import type { Middleware } from "../../call/types.ts";
import { type ErrorResult, errorResult, type SkillErrorCode } from "../../skill/result.ts";

function refusal(
  skill: string,
  code: SkillErrorCode,
  opening: string,
  schema: JsonSchema,
  value: Json,
): ErrorResult | undefined {
  try {
    const issues = validate(schema, value);
    if (issues.length === 0) return undefined;
    return errorResult(skill, code, `${opening} ${skill}: ${listIssues(issues)}.`, {
      issues: issues.map((issue) => ({ ...issue })),
    });
  } catch (error) {
    return { status: "error", skill, error: failureOf(error, code) };
  }
}

export const checkParams: Middleware = (call, next) => {
  const { name, input_schema: schema } = call.skill;
  if (!schema) return next(call);
  // Validation fills defaults in, so it gets a copy.
  const filled = { ...call, params: cloneJson(call.params) };
  const refused = refusal(name, "SKILL_INVALID_PARAMS", "Wrong parameters for", schema, filled.params);
  return refused ? Promise.resolve(refused) : next(filled);
};

export const checkOutput: Middleware = (call, next) => {
  const { name, output_schema: schema } = call.skill;
  if (!schema) return next(call);
  return next(call).then((result) => {
    if (result.status !== "success") return result;
    return refusal(name, "SKILL_INVALID_OUTPUT", "Wrong output from", schema, result.data) ?? result;
  });
};
