import { InputError } from "../base/errors.ts";

/** `hint` is a further sentence, with the space before it. */
export function skillNotFound(name: string, hint = "", what = "skill"): InputError {
  return new InputError("SKILL_NOT_FOUND", `There is no ${what} "${name}".${hint}`);
}
