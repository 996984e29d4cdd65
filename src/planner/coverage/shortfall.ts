// What of a request a run's steps have left undone.
import { type JsonObject, leaves, stringifyJson } from "../../base/json.ts";
import { PASTED_NAME } from "../../context/pasted.ts";
import type { RunRecord } from "../../journal/record.ts";
import { isStatement } from "../../language/clauses.ts";
import { ASSISTANT } from "../../skill/assistant.ts";
import { stepLimit } from "../step-schema.ts";
import { missedItems } from "./missed-items.ts";

export type Shortfall = ReturnType<typeof shortfallOf>;

/** Judged by the steps as they ran, so that it holds after answers and replans too. */
function itemsLeft(record: RunRecord, judged: boolean): string[] {
  const { request, brief = request } = record.start;
  const steps = record.skillSteps;
  if (record.start.plan_only && steps.some(({ then }) => then)) return [];
  // An agent with open-ended work reads the whole request, and goes through its items itself.
  if (steps.some((step) => step.continues || step.with?.length || step.skill === ASSISTANT)) return [];
  const params = steps.map((step): JsonObject => {
    const { result, started } = record.steps.get(step.id) ?? {};
    // A prose step serves whatever its task names.
    const task = result?.status === "success" && result.meta.prose ? step.sub_task || request : [];
    return { planned: step.params, started: started?.params ?? {}, task };
  });
  // Pasted material is a list of things to do only if the steps took their values from it, and not the file itself.
  const values = steps.flatMap((step) => Object.values(step.params));
  const isData = values.some(
    (value) => value === PASTED_NAME || (typeof value === "string" && brief.includes(value)),
  );
  return missedItems(isData ? brief : request, params, judged).map(({ text }) => text);
}

/** Whether a part is itself a value that a step was started with, as a name that an earlier step looked up is. */
function wasGiven(part: string, { steps }: RunRecord): boolean {
  return [...steps.values()].some(({ started }) =>
    [...leaves(started?.params ?? {})].some(([, value]) => value === part),
  );
}

/** `parts` are tasks and items that got no step. `facts` are statements and conditions that no step used. */
export function shortfallOf(record: RunRecord, trustsModel: boolean) {
  const { start, plan, replans, events } = record;
  if (start.kind !== "ask") return undefined;
  const covered = events.findLast((event) => event.type === "planned" && event.unserved);
  const { unserved = [], unused = [] } = covered?.type === "planned" ? covered : {};
  const judged = plan?.origin === "model" && trustsModel;
  const statements = judged ? [] : unserved.filter(isStatement);
  const clauses = unserved.filter((part) => !statements.includes(part));
  const items = itemsLeft(record, judged).filter((item) => !clauses.some((part) => part.includes(item)));
  const parts = [...clauses, ...items]
    .filter((part) => !wasGiven(part, record))
    .sort((a, b) => start.request.indexOf(a) - start.request.indexOf(b));
  // An answer to a question may since have given a step one of the unused words.
  const named = stringifyJson([parts, record.skillSteps.map(({ params }) => params)]).toLowerCase();
  const facts = [...statements, ...unused.filter((words) => !named.includes(words.toLowerCase()))];
  const last = plan?.steps.at(-1);
  const awaitsReplan =
    last && "then" in last && !start.plan_only && record.resultOf(last.id)?.status === "success";
  const outOfSteps = judged && parts.length === 0 && plan.steps.length === stepLimit(start.request);
  return { parts, facts, outOfSteps, outOfReplans: awaitsReplan && replans.at(-1)?.choice !== "stop" };
}
