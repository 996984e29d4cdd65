import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { isNumeric, type Numeric } from "../base/numbers.ts";
import { didYouMean } from "../base/suggest.ts";
import { ASSISTANT } from "../skill/assistant.ts";
import type { PlanProblem } from "./check.ts";
import { A_DURATION, durationOf } from "./times.ts";
import { readTriggers, type Triggers } from "./triggers.ts";
import type { Plan, Step } from "./types.ts";
import { readWaitFor } from "./wait-steps.ts";
import { nameAdjustables } from "./workflow-input.ts";
import { type Located, parseWorkflowYaml } from "./workflow-yaml.ts";

const MAX_STEPS = 10_000;
const MAX_NESTING = 16;
const COMMON_KEYS = ["id", "next", "on_error", "approval", "description"];
export const STEP_KEYS = {
  for_each: ["for_each", "as", "concurrency", "step"],
  parallel: ["parallel", "timeout_seconds"],
  switch: ["switch", "default_next"],
  sleep: ["sleep"],
  until: ["until", "before"],
  wait_for: ["wait_for"],
  skill: ["skill", "params", "sub_task", "with", "text_only", "needs", "timeout_seconds", "adjustable"],
};
type Kind = keyof typeof STEP_KEYS;
type Path = (string | number)[];

const isText = (value: Json): value is string => typeof value === "string";
const isNames = (value: Json): value is string[] => Array.isArray(value) && value.every(isText);
const isList = (value: Json): value is Json[] => Array.isArray(value) && value.length > 0;
const isPositive = (value: Json): value is number => typeof value === "number" && value > 0 && value <= 2e6;
const isCount = (value: Json): value is number => isPositive(value) && Number.isInteger(value);
const isFlag = (value: Json): value is boolean => typeof value === "boolean";
const isName = (value: Json): value is string | Numeric => isText(value) || isNumeric(value);

/** Reads a workflow file's steps into a plan. Whether they fit together is for `checkPlan` to say. */
export function readWorkflowPlan(
  name: string,
  source: string,
): { plan: Plan; problems: PlanProblem[]; triggers?: Triggers } {
  const plan: Plan = { intent: name, origin: "workflow", steps: [] };
  const file = parseWorkflowYaml(source);
  if ("problem" in file) return { plan, problems: [{ step: "", line: file.line, message: file.problem }] };
  const reader = new StepReader(file);
  const top = isObject(file.value) ? file.value : {};
  if (!isList(top.steps ?? null))
    reader.report(["steps"], "A workflow needs `steps`, a list of at least one.");
  else plan.steps = reader.steps(top.steps as Json[], ["steps"]);
  if (top.output !== undefined)
    Object.assign(plan, { output: top.output, output_line: file.lineOf(["output"]) });
  nameAdjustables(plan);
  const sound = reader.problems.length;
  const triggers = readTriggers(top, (at, message) => reader.report(at, message));
  return { plan, problems: reader.problems, ...(reader.problems.length === sound && { triggers }) };
}

class StepReader {
  readonly problems: PlanProblem[] = [];
  private readonly file: Located;
  private count = 0;

  constructor(file: Located) {
    this.file = file;
  }

  report(at: Path, message: string): undefined {
    this.problems.push({ step: "", line: this.file.lineOf(at), message });
  }

  steps(list: Json[], at: Path, timeout?: number): Step[] {
    return list.flatMap((raw, index) => this.step(raw, [...at, index], timeout) ?? []);
  }

  private step(raw: Json, at: Path, timeout?: number, defaultId?: string): Step | undefined {
    if (++this.count === MAX_STEPS + 1) this.report(at, `A workflow may have up to ${MAX_STEPS} steps.`);
    if (at.length > MAX_NESTING * 2) return this.report(at, `Steps may be nested up to ${MAX_NESTING} deep.`);
    const kinds = Object.keys(STEP_KEYS) as Kind[];
    const isAgent = isObject(raw) && ("sub_task" in raw || "with" in raw);
    const kind = kinds.find((each) => isObject(raw) && each in raw) ?? (isAgent ? "skill" : undefined);
    if (!isObject(raw) || !kind)
      return this.report(at, `A step needs one of ${kinds.join(", ")}, or a sub_task for an agent.`);
    // `for_each` beside `skill` is the short form of a loop over one skill.
    const inline = kind === "for_each" && !("step" in raw);
    const allowed = [...COMMON_KEYS, ...STEP_KEYS[kind], ...(inline ? STEP_KEYS.skill : [])];
    for (const key of Object.keys(raw).filter((each) => !allowed.includes(each))) {
      this.report([...at, key], `"${key}" doesn't belong in a ${kind} step.${didYouMean(key, allowed)}`);
    }
    const field = <T extends Json>(
      key: string,
      fits: (value: Json) => value is T,
      expected: string,
    ): T | undefined => {
      const value = raw[key] ?? null;
      if (value === null) return undefined;
      return fits(value) ? value : this.report([...at, key], `${key} must be ${expected}.`);
    };
    const name = (key: string) => field(key, isName, "a name")?.toString();
    const onError = field(
      "on_error",
      (value) => value === "continue" || value === "fail",
      "continue or fail",
    );
    const isWait = kind === "sleep" || kind === "until" || kind === "wait_for";
    const id = name("id") ?? defaultId ?? (kind === "skill" ? name("skill") : isWait ? kind : undefined);
    if (id === undefined) return this.report(at, "This step needs an `id`.");
    const base = {
      id,
      line: this.file.lineOf(at),
      next: name("next"),
      ...(isObject(raw.approval)
        ? this.timedApproval(raw.approval, [...at, "approval"])
        : {
            approval:
              raw.approval === "other"
                ? ("other" as const)
                : field("approval", isFlag, "true or false, other, or {timeout: DURATION}"),
          }),
      on_error: onError === "continue" ? onError : undefined,
    };
    if (kind === "sleep") return { ...base, sleep: raw.sleep ?? null };
    if (kind === "until") return { ...base, until: raw.until ?? null, before: raw.before };
    if (kind === "wait_for") {
      const report = (message: string) => this.report([...at, kind], message);
      return { ...base, wait_for: readWaitFor(raw.wait_for ?? null, report) };
    }
    const seconds = inline
      ? undefined
      : (field("timeout_seconds", isPositive, "a number of seconds") ?? timeout);

    if (kind === "skill") {
      return {
        ...base,
        skill: "skill" in raw ? (name("skill") ?? "") : ASSISTANT,
        params: field("params", isObject, "a mapping") ?? {},
        sub_task: field("sub_task", isText, "text"),
        with: field("with", isNames, "a list of skill names"),
        text_only: field("text_only", isFlag, "true or false"),
        needs: field("needs", isNames, "a list of step ids"),
        adjustable: field("adjustable", isNames, "a list of parameter names"),
        timeout_seconds: seconds,
      };
    }
    if (kind === "for_each") {
      const own = [...STEP_KEYS.skill, "on_error", "approval"];
      const body = inline
        ? Object.fromEntries(Object.entries(raw).filter(([key]) => own.includes(key)))
        : raw.step;
      const step = this.step(body ?? null, inline ? at : [...at, "step"], timeout, id);
      const items = field(
        "for_each",
        (value) => isText(value) || Array.isArray(value),
        "a list or a placeholder",
      );
      const loop = {
        for_each: items ?? [],
        as: name("as") ?? "item",
        concurrency: field("concurrency", isCount, "a whole number"),
      };
      return step && { ...base, ...(inline && { approval: undefined, on_error: undefined }), ...loop, step };
    }
    const list = field(kind, isList, "a list of at least one") ?? [];
    if (kind === "parallel") return { ...base, parallel: this.steps(list, [...at, kind], seconds) };
    const cases = list.flatMap((each, index) => this.switchCase(each, [...at, kind, index]) ?? []);
    return { ...base, switch: cases, default_next: name("default_next") };
  }

  private timedApproval({ timeout, ...rest }: JsonObject, at: Path) {
    const ms = durationOf(timeout);
    if (!ms || Object.keys(rest).length > 0) this.report(at, `approval takes only a timeout, ${A_DURATION}.`);
    return { approval: true, approval_timeout_seconds: ms && ms / 1000 };
  }

  private switchCase(raw: Json, at: Path): { condition: string; next: string } | undefined {
    const { condition = null, next = null, ...rest }: JsonObject = isObject(raw) ? raw : {};
    if ((isText(condition) || isFlag(condition)) && isName(next) && Object.keys(rest).length === 0) {
      return { condition: String(condition), next: String(next) };
    }
    return this.report(at, "A case has a `condition` and a `next`, and nothing else.");
  }
}
