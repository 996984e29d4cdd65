import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../../base/errors.ts";
import type { Middleware } from "../../call/types.ts";
import type { Skill } from "../../skill/manifest.ts";

const LONGEST_WAIT_MS = 86_400_000;

/** The same call would fail in the same way. */
const LASTING = new Set([
  "SKILL_NOT_FOUND",
  "SKILL_INVALID_PARAMS",
  "SKILL_PERMISSION_DENIED",
  "INPUT_NEEDED",
  "SCHEMA_INVALID",
  "CONTEXT_TOO_LARGE",
]);
const PASSING_MODEL_FAULT =
  /^MODEL_(UNREACHABLE|UNAVAILABLE|TIMEOUT|RATE_LIMITED|STREAM_CUT|FAILED|INVALID_REPLY|EMPTY_REPLY)$/;

function mayChange({ code, details }: Failure): boolean {
  if (details.retryable === false || LASTING.has(code)) return false;
  return !code.startsWith("MODEL_") || PASSING_MODEL_FAULT.test(code);
}

/** A write goes again only after a failure that says that nothing was done. */
function isSafeToRepeat(skill: Skill, { code, details }: Failure, toolWrote: boolean): boolean {
  if (skill.idempotent) return true;
  if (code === "SKILL_OUTCOME_UNKNOWN") return false;
  if (skill.effects !== "write") return true;
  if (toolWrote || code === "SKILL_INVALID_OUTPUT") return false;
  const { kind } = skill.entry;
  if (kind === "mcp") return code === "SKILL_DEPENDENCY_UNAVAILABLE";
  // A prompt writes only through its tools. Code may fail after its write, as when the reply is lost.
  return kind === "instructions" || kind === "template" || details.retryable === true;
}

/** Each attempt gets fresh folders, a whole time limit and the same `requestId`. */
export const retry: Middleware = (call, next) =>
  call.skill.retry_policy.max_retries === 0 ? next(call) : inAttempts(call, next);

const inAttempts: Middleware = async (call, next) => {
  const { skill, view, signal, onText } = call;
  let { previousError } = view;
  for (let attempt = 1; ; attempt++) {
    let [toolWrote, streamed] = [false, false];
    const result = await next({
      ...call,
      view: { ...view, previousError },
      observe(access) {
        toolWrote ||= access.kind === "write";
        call.observe?.(access);
      },
      onText:
        onText &&
        ((piece, tentative) => {
          streamed = true;
          onText(piece, tentative);
        }),
    });
    const again =
      result.status === "error" &&
      attempt <= skill.retry_policy.max_retries &&
      mayChange(result.error) &&
      isSafeToRepeat(skill, result.error, toolWrote);
    if (!again)
      return { ...result, meta: { cost_ms: 0, truncated: false, ...result.meta, attempts: attempt } };

    previousError = result.error;
    const waitMs = Math.min(skill.retry_policy.backoff_seconds * 1000 * 2 ** (attempt - 1), LONGEST_WAIT_MS);
    view.emit({ type: "step_retried", step: view.step, attempt, error: result.error, wait_ms: waitMs });
    if (streamed) view.emit({ type: "answer_text", text: "", restart: true });
    await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
};
