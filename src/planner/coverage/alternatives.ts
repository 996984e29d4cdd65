import { canonicalJson } from "../../base/json.ts";
import { requiredOf } from "../../base/schema.ts";
import type { SkillStep } from "../../plan/types.ts";
import { partsOf } from "../../router/request.ts";
import type { Planning } from "../planning.ts";
import { readAgainst } from "./reading.ts";

/** Leaves open a value of a write that the request only offers, as in "pay Ann or Bob", so that the user is asked. */
export function withChoicesOpen(steps: SkillStep[], { input, runLibrary, given }: Planning): SkillStep[] {
  const open = steps.map((step) => {
    const skill = runLibrary.lookup(step.skill);
    if (skill?.effects !== "write") return step;
    const { lists, wordsAt } = readAgainst(partsOf(input.brief).asked, [step], [skill]);
    const offered = lists.flatMap(({ members, hasChoice }) =>
      hasChoice ? members.map((each) => wordsAt(each).toLowerCase()) : [],
    );
    const isOffered = (name: string) =>
      !(name in given) &&
      requiredOf(skill.input_schema).includes(name) &&
      offered.includes(String(step.params[name]).toLowerCase());
    if (!Object.keys(step.params).some(isOffered)) return step;
    const params = Object.fromEntries(Object.entries(step.params).filter(([name]) => !isOffered(name)));
    return { ...step, params };
  });
  // A small model may have made one step for each alternative, and the user is asked only once.
  const sameness = (step: SkillStep) => canonicalJson([step.skill, step.params]);
  return open.filter(
    (step, at) => step === steps[at] || open.findIndex((other) => sameness(other) === sameness(step)) === at,
  );
}
