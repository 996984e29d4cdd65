import type { EventBody, Routing } from "../journal/events.ts";
import type { RunLog } from "../journal/log.ts";
import { skillSteps } from "../plan/addresses.ts";
import { refuseAssistant } from "./assistant.ts";
import { continuation, needsPlan } from "./continuation.ts";
import { notTakenByAgents } from "./coverage/unserved.ts";
import { withoutNeedlessTools } from "./guided/text-only.ts";
import { storeGivenFiles } from "./params/named-files.ts";
import { storeWrittenFiles } from "./params/written-files.ts";
import type { Proposal } from "./planner.ts";
import { plannerFor } from "./planners.ts";
import { Planning, refuseFaults } from "./planning.ts";
import { takeAnswers } from "./replies/take-answers.ts";
import { settledByRules } from "./rules.ts";
import type { PlannerServices } from "./services.ts";

/** Turns the request into a checked plan, with the questions that must be answered before it runs. */
export async function planRequest(
  services: PlannerServices,
  log: RunLog,
  signal: AbortSignal,
): Promise<EventBody> {
  if (log.record.start.explanation) return { type: "not_planned", dropped: [] };
  const planning = await Planning.open(services, log, signal);
  const { plan, dropped } = log.record;
  const proposal = plan ? await takeAnswers(planning, plan) : await planAfresh(planning);
  if (typeof proposal === "string") return { type: "not_planned", dropped, abandoned: proposal };
  if (!proposal || proposal.prepared.plan.steps.length === 0) {
    return { type: "not_planned", dropped: proposal?.dropped ?? [] };
  }
  const { prepared } = proposal;
  refuseFaults(prepared);
  refuseAssistant(prepared, services, log.record.start);
  planning.audit("user_input", "write", "intent", "plan");
  const pins = await planning.runLibrary.pin(prepared.skills.values());
  const { trustsModel } = plannerFor(services);
  const isGuided = services.model && !trustsModel;
  const final = isGuided ? await withoutNeedlessTools(prepared.plan, pins, planning) : prepared.plan;
  return {
    type: "planned",
    plan: final,
    pins,
    named_files: [
      ...(await storeGivenFiles(planning, prepared)),
      ...(await storeWrittenFiles(prepared, services)),
    ],
    dropped: proposal.dropped,
    unserved: proposal.unserved && notTakenByAgents(proposal.unserved, final, planning),
    unused: proposal.unused?.length ? proposal.unused : undefined,
    questions: prepared.problems.flatMap((problem) => problem.question ?? []),
    replans: trustsModel ? services.maxReplans : 0,
  };
}

function certainOf(skill: string): Routing {
  const candidates = [{ skill, score: 1, reasons: ["called by name"] }];
  return { decision: "pick", confidence: 1, candidates, shortlist: [skill], confident: [skill] };
}

async function planAfresh(planning: Planning): Promise<Proposal | undefined> {
  const { input, services, commanded } = planning;
  const routing = commanded ? certainOf(commanded.name) : await planning.route(input.brief);
  const continued = continuation(planning);
  if (continued && !needsPlan(planning, routing)) return continued;
  const settled = services.model && (await settledByRules(planning, routing));
  const proposal = settled ?? (await plannerFor(services).plan(planning, routing));
  // The router's pick was wrong if the plan has no use for any skill, and then the turn is the conversation's.
  const usesSkills = planning.skillsIn([...skillSteps(proposal?.prepared.plan.steps ?? [])]).length > 0;
  return usesSkills || Object.keys(planning.given).length > 0 ? proposal : (continued ?? proposal);
}
