// Keeps the values of a skill's declared secrets out of whatever the skill gives out.

import { type Json, stringifyJson } from "../base/json.ts";
import { formsOfSecret, mapTexts, secretPattern, secretsInBytes } from "../base/masking.ts";
import { memo } from "../base/memo.ts";
import { isNumeric } from "../base/numbers.ts";
import { type Environment, variableFor } from "../sandbox/variables.ts";
import type { Skill } from "../skill/manifest.ts";
import type { SkillResult } from "../skill/result.ts";
import { changeResult } from "./rewrite.ts";
import type { Middleware, SkillCall } from "./types.ts";

export type Mask = <Value extends Json>(value: Value) => Value;
/** Gives nothing for a skill that has no secrets. */
export type MaskFor = (skill: Skill) => Mask | undefined;

const labelOf = (name: string): string => `[secret ${name}]`;

/** From each form of each of a skill's secrets to its label. */
export function secretsOf(skill: Skill, env: Environment): Map<string, string> {
  const labels = new Map<string, string>();
  for (const name of skill.permissions.env.allow) {
    const secret = variableFor(skill, env, name) ?? "";
    if (secret.trim() === "") continue;
    for (const form of formsOfSecret(secret)) labels.set(form, labelOf(name));
  }
  return labels;
}

/** The labels of the secrets that a file's bytes hold. */
export function secretsInFile(data: Buffer, labels: Map<string, string>): string[] {
  const found = secretsInBytes(data, [...labels.keys()]);
  return [...new Set(found.flatMap(([start, end]) => labels.get(data.toString("utf8", start, end)) ?? []))];
}

/** A mask that puts each label in the place of its text. */
export function maskOf(labels: Map<string, string>): Mask | undefined {
  if (labels.size === 0) return undefined;
  // A label is matched too, and kept, since text may be masked more than once on its way out.
  const pattern = secretPattern([...labels.keys(), ...new Set(labels.values())]);
  const hide = (text: string) => text.replace(pattern, (found) => labels.get(found) ?? found);
  const hideNumber = (leaf: Json) => (isNumeric(leaf) && labels.get(String(leaf))) || leaf;
  return ((value: Json) => mapTexts(value, hide, hideNumber)) as Mask;
}

export function secretMasks(env: Environment): MaskFor {
  return memo((skill: Skill) => maskOf(secretsOf(skill, env)));
}

/** Masks a result, and says so, since the value may have been ordinary data that only equals a variable. */
export function maskResults(maskFor: MaskFor): Middleware {
  return (call, next) => {
    const mask = maskFor(call.skill);
    return mask
      ? next(call).then((result) => withMaskingNoted(changeResult(result, mask), call))
      : next(call);
  };
}

function withMaskingNoted(result: SkillResult, { skill, view }: SkillCall): SkillResult {
  if (result.status === "error") return result;
  const text = stringifyJson([result.data, result.summary, result.rendered ?? ""]);
  const masked = skill.permissions.env.allow.filter((name) => text.includes(labelOf(name)));
  if (masked.length === 0) return result;
  const message = `The value of ${masked.join(", ")} was masked in the result. List a variable that is no secret under permissions.env.plain.`;
  view.emit({ type: "step_logged", step: view.step, message });
  return { ...result, meta: { ...result.meta, masked } };
}
