// A small model that is offered tools calls them for nothing, so it gets them only where a step has a use for them.
import { ownFiles } from "../../call/files/skill-files.ts";
import type { Pins } from "../../journal/events.ts";
import { hasAgentTools } from "../../plan/agent-steps.ts";
import type { Plan, Step } from "../../plan/types.ts";
import type { Planning } from "../planning.ts";

export async function withoutNeedlessTools(plan: Plan, pins: Pins, planning: Planning): Promise<Plan> {
  if (planning.workspace) return plan;
  const settle = async (step: Step): Promise<Step> => {
    if (!("skill" in step) || step.continues || !hasAgentTools(step, planning.runLibrary.lookup)) return step;
    const skill = await planning.services.library.open(pins[step.skill] ?? "");
    const { tools, allowed_tools = [], requires, permissions } = skill;
    const { read, write } = permissions.filesystem;
    const uses = [ownFiles(skill), tools, allowed_tools, requires.programs, read.allow, write.allow];
    return uses.some(({ length }) => length > 0) ? step : { ...step, text_only: true, tools_withheld: true };
  };
  return { ...plan, steps: await Promise.all(plan.steps.map(settle)) };
}
