// What the three planners have in common. planners.ts chooses among them.
import type { Dropped, Routing } from "../journal/events.ts";
import type { PreparedPlan } from "../plan/prepare.ts";
import type { Question, SkillStep } from "../plan/types.ts";
import type { Planning } from "./planning.ts";

export interface Proposal {
  prepared: PreparedPlan;
  dropped: Dropped[];
  /** The parts of the request that no step serves. */
  unserved?: string[];
  /** Words that may have changed the task, and that no step was given. */
  unused?: string[];
  /** The model's own words to look for skills with. */
  search?: string;
}

/** A user's reply in words, the router's view of it, and the questions that are still open. */
export interface Reply {
  text: string;
  routing: Routing;
  open: Question[];
}

export interface Planner {
  /** Whether its model is relied on to judge a whole request or reply, to replan and to reword results. */
  trustsModel: boolean;
  /** Gives undefined, or a plan with no steps, if no skill fits. */
  plan(planning: Planning, routing: Routing): Promise<Proposal | undefined>;
  /** Gives the steps with the reply's values filled in, or a new plan. */
  takeReply(planning: Planning, steps: SkillStep[], reply: Reply): Promise<SkillStep[] | Proposal>;
}
