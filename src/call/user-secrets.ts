// Asks the application for a caller's own values of the variables that a skill declares.
import { untilAborted } from "../base/abort.ts";
import { messageOf, SkillwinchError } from "../base/errors.ts";
import { isModelKey } from "../model/catalog.ts";
import { OWN_VARIABLES, type WithVariables } from "../sandbox/variables.ts";
import type { PinnedSkill } from "../skill/manifest.ts";
import { errorResult } from "../skill/result.ts";
import type { Middleware, SkillCall } from "./types.ts";

type Secret = string | null | undefined;
type Caller = Pick<SkillCall, "skill" | "user" | "tenant" | "signal">;

/** `undefined` leaves the variable to the environment, and `null` says that this user has none. */
export type Secrets = (asked: { name: string; user?: string; tenant?: string }) => Secret | Promise<Secret>;

async function fetchSecret(secrets: Secrets, name: string, { user, tenant }: Caller): Promise<Secret> {
  try {
    const value = await secrets({ name, user, tenant });
    if (value === undefined || value === null || typeof value === "string") return value;
    throw new TypeError(`it gave a value of type ${typeof value}, not text`);
  } catch (error) {
    const message = `The secrets function failed for ${name}: ${messageOf(error)}`;
    throw new SkillwinchError("SKILL_DEPENDENCY_UNAVAILABLE", message);
  }
}

/** Gives skills a caller's values for one step, in which each variable is asked for once. */
export function secretsFor(secrets: Secrets | undefined, call: Caller) {
  const asked = new Map<string, Promise<Secret> | Secret>(
    Object.entries((call.skill as WithVariables)[OWN_VARIABLES] ?? {}),
  );
  return async (skill: PinnedSkill): Promise<PinnedSkill & WithVariables> => {
    const { allow, plain } = skill.permissions.env;
    const names = [...allow, ...plain].filter((name) => !isModelKey(name));
    if (!secrets || names.length === 0) return skill;
    const entries = names.map(async (name) => {
      if (!asked.has(name)) asked.set(name, fetchSecret(secrets, name, call));
      return [name, await asked.get(name)];
    });
    return {
      ...skill,
      [OWN_VARIABLES]: Object.fromEntries(await untilAborted(Promise.all(entries), call.signal)),
    };
  };
}

export function fetchSecrets(secrets: Secrets): Middleware {
  return async (call, next) => {
    let skill: PinnedSkill;
    try {
      skill = await secretsFor(secrets, call)(call.skill);
    } catch (error) {
      call.signal.throwIfAborted();
      return errorResult(call.skill.name, "SKILL_DEPENDENCY_UNAVAILABLE", messageOf(error));
    }
    return next({ ...call, skill });
  };
}
